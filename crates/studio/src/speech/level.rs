//! Brings each segment to the same loudness while it streams.

use cosy_audio::{LoudnessMeter, Target, amplitude, rms};
use cosyvoice::SAMPLE_RATE;

/// 100 ms, the step of the loudness meter.
const STEP: usize = SAMPLE_RATE as usize / 10;
/// The gain knows this many steps ahead, so that it has heard a word or two before the first one begins.
const LOOK_AHEAD: usize = 4;
/// Quieter sound before the first word is a breath or the room, which must not be turned up.
const SPEECH_DB: f64 = -42.0;

/// A gain that follows the loudness of everything heard so far, and so settles within the first words.
///
/// The output does not depend on how the input is divided.
pub(super) struct Leveller {
    max_gain: f32,
    meter: LoudnessMeter,
    held: Vec<f32>,
    measured: usize,
    /// `None` until the speech begins.
    gain: Option<f32>,
}

impl Leveller {
    /// Changes the level by at most `range_db` either way.
    pub fn new(range_db: f64) -> Self {
        let meter = LoudnessMeter::new(SAMPLE_RATE);
        Self { max_gain: amplitude(range_db), meter, held: Vec::new(), measured: 0, gain: None }
    }

    pub fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        self.held.extend_from_slice(samples);
        let mut given = 0;
        while let Some(step) = self.held.get(self.measured..self.measured + STEP) {
            self.meter.push(step);
            self.measured += STEP;
            if self.measured - given > LOOK_AHEAD * STEP {
                self.apply(given);
                given += STEP;
            }
        }
        self.measured -= given;
        self.held.drain(..given).collect()
    }

    pub fn finish(&mut self) -> Vec<f32> {
        self.meter.push(&self.held[std::mem::take(&mut self.measured)..]);
        (0..self.held.len()).step_by(STEP).for_each(|start| self.apply(start));
        std::mem::take(&mut self.held)
    }

    /// Ramps the gain across the step that begins at `start`.
    fn apply(&mut self, start: usize) {
        let end = self.held.len().min(start + STEP);
        let step = &mut self.held[start..end];
        if self.gain.is_none() && rms(step) < amplitude(SPEECH_DB) {
            return;
        }
        let to = self.meter.loudness().gain_to(Target::SPEECH.lufs).clamp(self.max_gain.recip(), self.max_gain);
        let from = self.gain.replace(to).unwrap_or(to.min(1.0));
        for (index, sample) in step.iter_mut().enumerate() {
            *sample *= from + (to - from) * index as f32 / STEP as f32;
        }
    }
}
