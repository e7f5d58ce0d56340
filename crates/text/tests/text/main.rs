//! What is spoken for what is typed.

mod dictionary;
mod japanese;
mod layout;
mod properties;
mod reading;
mod transcripts;
mod typewriter;

use cosy_text::{Options, Segment, segments};

/// A stand-in for the tokenizer: four bytes a token.
fn count_tokens(text: &str) -> usize {
    text.len().div_ceil(4)
}

fn options() -> Options<'static> {
    Options::new(&count_tokens, 80)
}

fn split(typed: &str) -> Vec<Segment> {
    segments(typed, &options()).unwrap()
}

fn texts(typed: &str) -> Vec<String> {
    split(typed).into_iter().map(|segment| segment.text).collect()
}

fn spoken_with(typed: &str, options: &Options) -> String {
    let segments = segments(typed, options).unwrap_or_else(|error| panic!("{typed}: {error}"));
    segments.into_iter().map(|segment| segment.text).collect::<Vec<_>>().join(" ")
}

fn spoken(typed: &str) -> String {
    spoken_with(typed, &options())
}
