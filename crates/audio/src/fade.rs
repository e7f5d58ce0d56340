//! Short ramps that keep the ends of a sound from clicking.

use std::f32::consts::FRAC_PI_2;

/// Raises the first `len` samples from silence.
pub fn fade_in(samples: &mut [f32], len: usize) {
    apply(samples.iter_mut(), 0, len);
}

/// Lowers the last `len` samples to silence.
pub fn fade_out(samples: &mut [f32], len: usize) {
    apply(samples.iter_mut().rev(), 0, len);
}

fn apply<'a>(samples: impl Iterator<Item = &'a mut f32>, from: usize, len: usize) {
    for (sample, step) in samples.zip(from..len) {
        *sample *= (FRAC_PI_2 * step as f32 / len as f32).sin().powi(2);
    }
}

/// Fades a stream in and out, giving what [`fade_in`] and [`fade_out`] would give for the whole.
pub struct Fader {
    len: usize,
    seen: usize,
    held: Vec<f32>,
}

impl Fader {
    /// Each fade lasts `len` samples.
    pub fn new(len: usize) -> Self {
        Self { len, seen: 0, held: Vec::new() }
    }

    /// Takes more input and gives all but the last `len` samples so far, which may turn out to be the end.
    pub fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        let start = self.held.len();
        self.held.extend_from_slice(samples);
        apply(self.held[start..].iter_mut(), self.seen, self.len);
        self.seen = self.seen.saturating_add(samples.len());
        self.held.drain(..self.held.len().saturating_sub(self.len)).collect()
    }

    /// Gives the faded end and starts afresh.
    pub fn finish(&mut self) -> Vec<f32> {
        self.seen = 0;
        fade_out(&mut self.held, self.len);
        std::mem::take(&mut self.held)
    }
}
