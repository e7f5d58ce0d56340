//! What is asked for, what comes of it, and how it can fail.

use std::ops::Range;

use cosy_text::Segment;
use cosyvoice::{BadTake, SAMPLE_RATE, SPEEDS, Voice};
use serde::{Deserialize, Serialize};

use crate::{Code, Error, Result};

/// Refuses a speed outside [`SPEEDS`].
pub fn check_speed(speed: f32) -> Result<()> {
    let message = || format!("the speed {speed} is out of range; use {} to {}", SPEEDS.start(), SPEEDS.end());
    if SPEEDS.contains(&speed) { Ok(()) } else { Err(Error::new(Code::InvalidInput, message())) }
}

/// A fresh seed, short enough to type and exact in JavaScript.
pub fn random_seed() -> u64 {
    fastrand::u32(..).into()
}

/// Something to say.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The text, from a [`Planner`](super::Planner).
    pub segments: &'a [Segment],
    /// Who says it.
    pub voice: &'a Voice,
    /// How to say it, in words.
    pub instruct: Option<&'a str>,
    /// 1 is the natural pace.
    pub speed: f32,
    /// The same request with the same seed gives the same samples on the same machine.
    pub seed: u64,
}

impl<'a> Request<'a> {
    pub(super) fn instruction(&self) -> Option<&'a str> {
        self.instruct.map(str::trim).filter(|instruction| !instruction.is_empty())
    }
}

/// One performance of a request: enough to find each segment in the audio, and to render it again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Take {
    /// The request's seed.
    pub seed: u64,
    /// One for each segment of the request.
    pub segments: Vec<SpokenSegment>,
    /// The length in samples, pauses included.
    pub samples: u64,
}

impl Take {
    /// The length, pauses included.
    pub fn seconds(&self) -> f64 {
        self.samples as f64 / f64::from(SAMPLE_RATE)
    }
}

/// One segment of a [`Take`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpokenSegment {
    /// The words as the model got them.
    pub text: String,
    /// The bytes of the typed text that they came from.
    pub source: Range<usize>,
    /// The seed of the attempt that passed.
    pub seed: u64,
    /// How many attempts were made; 1 if the first passed.
    pub attempts: u32,
    /// The speech tokens.
    pub tokens: Vec<u32>,
    /// Its first sample.
    pub start: u64,
    /// The sample after its last.
    pub end: u64,
}

/// A take with its audio.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// How it was made.
    pub take: Take,
    /// Mono, at [`SAMPLE_RATE`].
    pub samples: Vec<f32>,
}

/// What was wrong with one attempt.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The engine saw it.
    #[error("{0}")]
    Engine(BadTake),
    /// Little or nothing can be heard.
    #[error("it was silent")]
    Silent,
    /// Words must be missing.
    #[error("it was too short for its text")]
    TooShort,
    /// Something must have been added.
    #[error("it was too long for its text")]
    TooLong,
}

/// A segment that could not be spoken.
#[derive(Debug, thiserror::Error)]
pub enum TakeError {
    /// Every attempt failed.
    #[error("could not speak \"{text}\" in {attempts} attempts ({fault}); reword it or try another voice or seed")]
    Exhausted {
        /// The segment.
        text: String,
        /// How often it was tried.
        attempts: u32,
        /// What was wrong the last time.
        fault: Fault,
    },
    /// Part of it had been heard, so it could not be tried again.
    #[error("stopped because \"{text}\" went wrong after it had begun ({fault}); try again with another seed")]
    Interrupted {
        /// The segment.
        text: String,
        /// What was wrong.
        fault: Fault,
    },
    /// Stored or converted tokens did not give proper audio.
    #[error("the audio could not be rendered ({0}); try another voice or `--device cpu`")]
    Unrenderable(Fault),
}

impl From<TakeError> for Error {
    fn from(error: TakeError) -> Self {
        Self::new(Code::BadTake, error)
    }
}
