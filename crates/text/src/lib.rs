//! Turns typed text into what the model will speak.
//!
//! [`segments`] cleans the text, finds its sentences and their languages, spells out numbers and abbreviations, and
//! cuts the result to the model's limit.
//!
//! ```
//! let count_tokens = |text: &str| text.split(' ').count();
//! let segments = cosy_text::segments("**Only** £1 each", &cosy_text::Options::new(&count_tokens, 80))?;
//! assert_eq!(segments[0].text, "Only one pound each.");
//! # Ok::<(), cosy_text::Error>(())
//! ```

mod chars;
mod clean;
mod cursor;
mod detect;
mod dictionary;
mod error;
mod japanese;
mod language;
mod normalize;
mod numerals;
mod pause;
mod phones;
mod segment;
mod sentences;
mod split;
mod tags;
mod traced;
mod transcript;
mod typewriter;

pub use detect::detect_language;
pub use dictionary::{Dictionary, Entry};
pub use error::Error;
pub use japanese::JapaneseReader;
pub use language::Language;
pub use pause::Pause;
pub use segment::{Options, Segment, segments};
pub use transcript::{tidy_transcript, words};
pub use typewriter::typewritten;
