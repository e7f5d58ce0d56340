//! Brings each segment to the same loudness while it streams.

use cosy_audio::{amplitude, rms};

/// 20 ms, the step at which the level is measured.
pub(super) const BLOCK: usize = 480;
/// The gain knows this many blocks ahead, so that it is right by the time the first word begins.
const LOOK_AHEAD: usize = 12;
/// The level of the louder syllables that gives about -18 LUFS.
const TARGET_DB: f64 = -16.0;
/// Until there is speech to measure, this many imaginary blocks at the target keep a breath from being turned up.
const PRIOR_BLOCKS: f32 = 1.5;

/// A gain that follows the level of everything heard so far, and so settles within the first words.
///
/// Blocks count in proportion to their amplitude, which leaves pauses out without a threshold. The output does not
/// depend on how the input is divided.
pub(super) struct Leveller {
    max_gain: f32,
    held: Vec<f32>,
    measured: usize,
    weighted_power: f32,
    weight: f32,
    gain: Option<f32>,
}

impl Leveller {
    /// Changes the level by at most `range_db` either way.
    pub fn new(range_db: f64) -> Self {
        let target = amplitude(TARGET_DB);
        Self {
            max_gain: amplitude(range_db),
            held: Vec::new(),
            measured: 0,
            weighted_power: PRIOR_BLOCKS * target.powi(3),
            weight: PRIOR_BLOCKS * target,
            gain: None,
        }
    }

    pub fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        self.held.extend_from_slice(samples);
        let mut given = 0;
        while let Some(block) = self.held.get(self.measured..self.measured + BLOCK) {
            let level = rms(block);
            self.weighted_power += level.powi(3);
            self.weight += level;
            self.measured += BLOCK;
            if self.measured - given > LOOK_AHEAD * BLOCK {
                self.apply(given, given + BLOCK);
                given += BLOCK;
            }
        }
        self.measured -= given;
        self.held.drain(..given).collect()
    }

    pub fn finish(&mut self) -> Vec<f32> {
        self.apply(0, self.held.len());
        self.measured = 0;
        std::mem::take(&mut self.held)
    }

    fn apply(&mut self, start: usize, end: usize) {
        let level = (self.weighted_power / self.weight).sqrt();
        let to = (amplitude(TARGET_DB) / level).clamp(self.max_gain.recip(), self.max_gain);
        let from = self.gain.replace(to).unwrap_or(to);
        for (step, sample) in self.held[start..end].iter_mut().enumerate() {
            *sample *= from + (to - from) * step as f32 / (end - start) as f32;
        }
    }
}
