//! The part of the synthesizer that the render path uses, as a trait so that tests can make it fail.

use std::time::Instant;

use cosyvoice::{BadTake, Cancel, Delivery, Result, Synthesizer, Utterance, Voice};

pub(super) type Samples<'a> = &'a mut dyn FnMut(&[f32]);

pub(super) trait Engine {
    fn count_tokens(&self, text: &str) -> usize;

    /// Whether every take has a length that was set for timing, whatever its text.
    fn has_forced_length(&self) -> bool;

    /// Whether other requests want the device too, so that decoding is best done in their batch.
    fn is_contended(&self) -> bool {
        false
    }

    fn now(&self) -> Instant {
        Instant::now()
    }

    /// All three stages side by side. Returns the speech tokens.
    fn speak(&self, utterance: &Utterance, pace: Pace, cancel: &Cancel, sink: Samples) -> Result<Vec<u32>>;

    fn generate(&self, utterances: &[Utterance], cancel: &Cancel) -> Result<Vec<Result<Vec<u32>, BadTake>>>;

    fn render(&self, voice: &Voice, tokens: &[u32], pace: Pace, cancel: &Cancel, sink: Samples) -> Result<()>;

    /// Each take's samples, where that is faster than rendering them in turn.
    fn render_together(&self, _takes: &[(&Voice, &[u32], f32)], _cancel: &Cancel) -> Option<Vec<Result<Vec<f32>>>> {
        None
    }
}

/// How fast the speech is, and whether it is handed over in pieces.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub speed: f32,
    pub delivery: Delivery,
}

pub(super) struct Loaded {
    pub synthesizer: Synthesizer,
    pub has_forced_length: bool,
}

impl Engine for Loaded {
    fn render_together(&self, takes: &[(&Voice, &[u32], f32)], cancel: &Cancel) -> Option<Vec<Result<Vec<f32>>>> {
        self.synthesizer.render_together(takes, cancel)
    }

    fn has_forced_length(&self) -> bool {
        self.has_forced_length
    }

    fn count_tokens(&self, text: &str) -> usize {
        self.synthesizer.count_tokens(text)
    }

    fn speak(&self, utterance: &Utterance, pace: Pace, cancel: &Cancel, sink: Samples) -> Result<Vec<u32>> {
        self.synthesizer.speak(utterance, pace.speed, pace.delivery, cancel, sink)
    }

    fn generate(&self, utterances: &[Utterance], cancel: &Cancel) -> Result<Vec<Result<Vec<u32>, BadTake>>> {
        self.synthesizer.generate(utterances, cancel)
    }

    fn render(&self, voice: &Voice, tokens: &[u32], pace: Pace, cancel: &Cancel, sink: Samples) -> Result<()> {
        self.synthesizer.render(voice, tokens, pace.speed, pace.delivery, cancel, sink)
    }
}
