//! Phrases and their times.

use std::ops::Range;

use crate::config::Tokens;
use crate::vocabulary::Vocabulary;
use crate::{SAMPLE_RATE, SAMPLES_A_POSITION};

const SECOND: usize = SAMPLE_RATE as usize;

/// What a recording says.
#[derive(Clone, Debug, PartialEq)]
pub struct Transcript {
    /// In order. None for silence.
    pub phrases: Vec<Phrase>,
    /// A code such as `en`, if anything was said.
    pub language: Option<String>,
    /// False if Whisper was guessing, or kept repeating itself, anywhere in it.
    pub is_reliable: bool,
}

/// A sentence or a clause.
#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    /// It starts with a space in languages that have them.
    pub text: String,
    /// Seconds from the start of the recording.
    pub start: f32,
    /// Likewise. Whisper often rounds times to a second.
    pub end: f32,
}

impl Transcript {
    /// All the phrases as one line.
    pub fn text(&self) -> String {
        self.phrases.iter().map(|phrase| phrase.text.as_str()).collect::<String>().trim().to_owned()
    }

    /// Adds the phrases that were chosen for a window of samples, and returns how many of its samples they settle.
    /// A phrase that the window cuts short is left for the next window to start with.
    pub(crate) fn extend(
        &mut self,
        chosen: &[usize],
        window: Range<usize>,
        is_last: bool,
        tokens: &Tokens,
        vocabulary: &Vocabulary,
    ) -> usize {
        let sample_of =
            |token: &usize| Some((token.checked_sub(tokens.first_timestamp())? * SAMPLES_A_POSITION).min(window.len()));
        let seconds = |sample: usize| (window.start + sample) as f32 / SAMPLE_RATE as f32;
        let (mut start, mut settled) = (0, 0);
        for run in chosen.split_inclusive(|token| sample_of(token).is_some()) {
            let end = run.last().and_then(sample_of);
            let words = &run[..run.len() - usize::from(end.is_some())];
            if end.is_none() && !is_last && settled >= SECOND {
                return settled;
            }
            let end = end.unwrap_or(window.len());
            if !words.is_empty() {
                self.phrases.push(Phrase { text: vocabulary.decode(words), start: seconds(start), end: seconds(end) });
                settled = end;
            }
            start = end;
        }
        // Ending on a phrase's opening timestamp means that more speech follows.
        let is_unfinished = matches!(chosen, [.., a, b] if sample_of(a).and(sample_of(b)).is_some());
        let has_more = is_unfinished && settled >= SECOND && (!is_last || window.len() - settled >= SECOND);
        if has_more { settled } else { window.len() }
    }
}
