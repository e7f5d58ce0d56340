//! Windows, power spectra and mel filters: the parts that the three features share.

use std::f64::consts::TAU;
use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

/// A Hann window: periodic when `period` is its length, symmetric when it is one less.
pub fn hann(length: usize, period: usize) -> Vec<f64> {
    (0..length).map(|index| 0.5 - 0.5 * (TAU * index as f64 / period as f64).cos()).collect()
}

/// Mirrors `padding` samples at each end, without repeating the end sample.
pub fn reflect_pad(samples: &[f32], padding: usize) -> Vec<f32> {
    if samples.is_empty() {
        return Vec::new();
    }
    let period = (2 * samples.len() as isize - 2).max(1);
    (-(padding as isize)..(samples.len() + padding) as isize)
        .map(|position| position.rem_euclid(period))
        .map(|position| samples[position.min(period - position) as usize])
        .collect()
}

/// Computes the power spectrum of one frame after another.
pub struct Spectrum {
    fft: Arc<dyn RealToComplex<f64>>,
    window: Vec<f64>,
    frame: Vec<f64>,
    bins: Vec<Complex<f64>>,
    power: Vec<f64>,
}

impl Spectrum {
    /// Frames as long as `window`, padded with zeros to `size`.
    pub fn new(window: Vec<f64>, size: usize) -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(size);
        Self { window, frame: fft.make_input_vec(), bins: fft.make_output_vec(), power: Vec::new(), fft }
    }

    pub fn power(&mut self, samples: impl Iterator<Item = f64>) -> &mut [f64] {
        self.frame.fill(0.0);
        for ((slot, sample), weight) in self.frame.iter_mut().zip(samples).zip(&self.window) {
            *slot = sample * weight;
        }
        self.fft.process(&mut self.frame, &mut self.bins).expect("the plan made these buffers");
        self.power.clear();
        self.power.extend(self.bins.iter().map(Complex::norm_sqr));
        &mut self.power
    }
}

/// Triangular filters over a spectrum, each stored as its first bin and its non-zero weights.
pub struct Filters(Vec<(usize, Vec<f64>)>);

impl Filters {
    /// From 0 Hz to half the rate on the Slaney scale, each of unit area.
    pub fn slaney(count: usize, fft_size: usize, rate: f64) -> Self {
        const LINEAR_HZ: f64 = 200.0 / 3.0;
        const KNEE: f64 = 15.0;
        let log_step = 6.4f64.ln() / 27.0;
        let top = KNEE + (rate / 2.0 / (KNEE * LINEAR_HZ)).ln() / log_step;
        let to_hz = |mel: f64| LINEAR_HZ * if mel < KNEE { mel } else { KNEE * (log_step * (mel - KNEE)).exp() };
        let corners: Vec<f64> = spaced(0.0, top, count + 2).map(to_hz).collect();
        let bins: Vec<f64> = spaced(0.0, rate / 2.0, fft_size / 2 + 1).collect();
        Self::triangles(&corners, &bins, |width| 2.0 / width)
    }

    /// From 20 Hz to half the rate, straight-sided on Kaldi's mel scale, each of unit height.
    pub fn kaldi(count: usize, fft_size: usize, rate: f64) -> Self {
        let to_mel = |hz: f64| 1127.0 * (hz / 700.0).ln_1p();
        let corners: Vec<f64> = spaced(to_mel(20.0), to_mel(rate / 2.0), count + 2).collect();
        let bins: Vec<f64> = spaced(0.0, rate / 2.0, fft_size / 2 + 1).map(to_mel).collect();
        Self::triangles(&corners, &bins, |_| 1.0)
    }

    fn triangles(corners: &[f64], bins: &[f64], height: fn(f64) -> f64) -> Self {
        let triangle = |&[left, centre, right]: &[f64; 3]| {
            let first = bins.partition_point(|&bin| bin <= left);
            let weights = bins[first..].iter().take_while(|&&bin| bin < right).map(|bin| {
                height(right - left) * ((bin - left) / (centre - left)).min((right - bin) / (right - centre))
            });
            (first, weights.collect())
        };
        Self(corners.array_windows().map(triangle).collect())
    }

    pub fn apply(&self, spectrum: &[f64]) -> impl Iterator<Item = f64> {
        self.0.iter().map(|(first, weights)| weights.iter().zip(&spectrum[*first..]).map(|(a, b)| a * b).sum())
    }
}

fn spaced(first: f64, last: f64, count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |index| first + (last - first) * index as f64 / (count - 1) as f64)
}
