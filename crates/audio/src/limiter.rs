use std::f32::consts::PI;

use crate::amplitude;

const ATTACK_SECONDS: f32 = 0.005;
const RELEASE_SECONDS: f32 = 0.06;
/// How many samples on each side go into the estimate of a peak between two of them.
const REACH: usize = 24;
const TAPS: usize = 2 * REACH;

/// Applies a gain to a stream, and turns it down just before any true peak that would pass a ceiling.
///
/// The output is aligned with the input, has its length, and does not depend on how the input is divided.
pub struct Limiter {
    gain: f32,
    ceiling: f32,
    attack: usize,
    release: f32,
    /// Windowed sincs that read the signal a quarter, a half and three quarters of the way to the next sample.
    interpolators: [[f32; TAPS]; 3],
    recent: [f32; TAPS],
    /// Samples not yet given out, each with the most that it may be multiplied by.
    held: Vec<(f32, f32)>,
    reduction: f32,
}

impl Limiter {
    /// `gain` is a factor; `ceiling_db` is relative to full scale.
    pub fn new(rate: u32, gain: f32, ceiling_db: f64) -> Self {
        let interpolators = [0.25, 0.5, 0.75].map(|offset| {
            std::array::from_fn(|tap| {
                let x = PI * (tap as f32 - (REACH - 1) as f32 - offset);
                x.sin() / x * (0.5 * x / REACH as f32).cos().powi(2)
            })
        });
        Self {
            gain,
            ceiling: amplitude(ceiling_db),
            attack: (ATTACK_SECONDS * rate as f32).ceil() as usize,
            release: 1.0 / (RELEASE_SECONDS * rate as f32),
            interpolators,
            recent: [0.0; TAPS],
            held: Vec::new(),
            reduction: 1.0,
        }
    }

    /// Takes more input and gives all but the last 7 ms or so.
    pub fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        for &sample in samples {
            self.take(sample * self.gain);
        }
        self.give(self.held.len().saturating_sub(self.attack + TAPS))
    }

    /// Gives the rest and starts afresh.
    pub fn finish(&mut self) -> Vec<f32> {
        let len = self.held.len();
        (0..TAPS).for_each(|_| self.take(0.0));
        let output = self.give(len);
        self.held.clear();
        self.reduction = 1.0;
        output
    }

    fn take(&mut self, sample: f32) {
        self.recent.copy_within(1.., 0);
        self.recent[TAPS - 1] = sample;
        self.held.push((sample, 1.0));
        let mut peak = self.recent[REACH - 1].abs().max(self.recent[REACH].abs());
        if peak > 0.5 * self.ceiling {
            for taps in &self.interpolators {
                peak = peak.max(taps.iter().zip(&self.recent).map(|(tap, sample)| tap * sample).sum::<f32>().abs());
            }
        }
        if peak > self.ceiling {
            let needed = self.ceiling / peak;
            for (age, (_, limit)) in self.held.iter_mut().rev().take(TAPS + self.attack).enumerate() {
                let ramp = age.saturating_sub(TAPS) as f32 / self.attack as f32;
                *limit = limit.min(needed + (1.0 - needed) * ramp);
            }
        }
    }

    fn give(&mut self, len: usize) -> Vec<f32> {
        let limit_one = |(sample, limit): (f32, f32)| {
            self.reduction = limit.min(self.reduction + (1.0 - self.reduction) * self.release);
            sample * self.reduction
        };
        self.held.drain(..len).map(limit_one).collect()
    }
}
