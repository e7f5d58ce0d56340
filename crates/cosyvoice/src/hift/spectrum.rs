//! The short Fourier transforms on either side of the generator. At 16 points a table beats an FFT.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use ggml::Device;

use crate::checkpoint::config::{FFT_HOP, FFT_SIZE};
use crate::host;

pub const BINS: usize = FFT_SIZE / 2 + 1;
const PADDING: usize = FFT_SIZE / 2;

/// Real parts, then imaginary ones.
pub type Spectrum = [f32; 2 * BINS];

fn hann(n: usize) -> f32 {
    0.5 - 0.5 * (TAU * n as f32 / FFT_SIZE as f32).cos()
}

/// What sample `n` adds to one part of a spectrum.
fn basis(part: usize, n: usize) -> f32 {
    let angle = TAU * (part % BINS * n % FFT_SIZE) as f32 / FFT_SIZE as f32;
    hann(n) * if part < BINS { angle.cos() } else { -angle.sin() }
}

/// The spectrum centred on sample `FFT_HOP · index`. The signal is mirrored at both ends.
pub fn analyse(signal: &[f32], index: usize) -> Spectrum {
    static FORWARD: LazyLock<[Spectrum; FFT_SIZE]> =
        LazyLock::new(|| std::array::from_fn(|n| std::array::from_fn(|part| basis(part, n))));
    let mut spectrum = [0.0; 2 * BINS];
    for (n, weights) in FORWARD.iter().enumerate() {
        let at = (index * FFT_HOP + n).abs_diff(PADDING);
        let sample = signal[at.min(2 * (signal.len() - 1) - at)];
        spectrum.iter_mut().zip(weights).for_each(|(part, weight)| *part += sample * weight);
    }
    spectrum
}

/// The inverse transform, of the generator's log magnitudes and phases, as they arrive.
pub struct Synthesis {
    limit: f32,
    inverse: [[f32; FFT_SIZE]; 2 * BINS],
    squared_window: [f32; FFT_SIZE],
    /// The overlapping frames' sum, and their squared windows' sum, from the next sample on.
    sums: [f32; FFT_SIZE],
    envelope: [f32; FFT_SIZE],
    padding_left: usize,
}

impl Synthesis {
    pub fn new(limit: f32) -> Self {
        // Every bin but the first and the last also stands for its mirror image.
        let share = |part: usize| if [0, BINS - 1].contains(&(part % BINS)) { 1.0 } else { 2.0 } / FFT_SIZE as f32;
        Self {
            limit,
            inverse: std::array::from_fn(|part| std::array::from_fn(|n| share(part) * basis(part, n))),
            squared_window: std::array::from_fn(|n| hann(n).powi(2)),
            sums: [0.0; FFT_SIZE],
            envelope: [0.0; FFT_SIZE],
            padding_left: PADDING,
        }
    }

    /// The samples that no later row changes.
    pub fn push(&mut self, device: &Device, rows: &[Spectrum], is_last: bool) -> Vec<f32> {
        let mut samples = Vec::with_capacity((rows.len() + 1) * FFT_HOP);
        for frame in host::map(device, rows.len(), |row| self.windowed_frame(&rows[row])) {
            self.sums.iter_mut().zip(frame).for_each(|(sum, value)| *sum += value);
            self.envelope.iter_mut().zip(self.squared_window).for_each(|(sum, weight)| *sum += weight);
            self.advance(&mut samples);
        }
        if is_last {
            self.advance(&mut samples);
        }
        samples
    }

    fn windowed_frame(&self, row: &Spectrum) -> [f32; FFT_SIZE] {
        let mut frame = [0.0; FFT_SIZE];
        for bin in 0..BINS {
            let (magnitude, (sin, cos)) = (row[bin].exp().min(100.0), row[BINS + bin].sin().sin_cos());
            for (n, sum) in frame.iter_mut().enumerate() {
                *sum += magnitude * (cos * self.inverse[bin][n] + sin * self.inverse[BINS + bin][n]);
            }
        }
        frame
    }

    fn advance(&mut self, samples: &mut Vec<f32>) {
        match self.padding_left.checked_sub(FFT_HOP) {
            Some(left) => self.padding_left = left,
            None => {
                samples.extend((0..FFT_HOP).map(|n| (self.sums[n] / self.envelope[n]).clamp(-self.limit, self.limit)))
            }
        }
        for values in [&mut self.sums, &mut self.envelope] {
            values.copy_within(FFT_HOP.., 0);
            values[FFT_SIZE - FFT_HOP..].fill(0.0);
        }
    }
}
