//! The harmonic signal that excites the generator.

use std::f64::consts::TAU;

use ggml::Device;

use crate::checkpoint::Loader;
use crate::checkpoint::config::{HiftConfig, SAMPLES_PER_FRAME};
use crate::noise::Uniform;
use crate::{Result, SAMPLE_RATE, host};

pub struct Source {
    /// One a harmonic.
    weights: Vec<f32>,
    bias: f32,
    config: HiftConfig,
}

impl Source {
    pub fn load(loader: &Loader, config: &HiftConfig) -> Result<Self> {
        let [_, harmonics] = loader.shape("l_linear.weight")?;
        let weights = loader.tensor("l_linear.weight", [1, harmonics])?.read()?;
        Ok(Self { weights, bias: loader.tensor("l_linear.bias", [1])?.read()?[0], config: config.clone() })
    }
}

pub struct Oscillator<'a> {
    source: &'a Source,
    /// Each harmonic's phase, in turns.
    phases: Vec<f64>,
}

impl<'a> Oscillator<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, phases: vec![0.0; source.weights.len()] }
    }

    /// Adds the samples of more frames to those made so far.
    pub fn extend(&mut self, device: &Device, f0: &[f32], samples: &mut Vec<f32>) {
        let Source { weights, bias, config } = self.source;
        let mut frames = Vec::new();
        for &f0 in f0 {
            // The phase holds still across a frame. That is odd, but it is what the weights were trained on.
            let mut tone = 0.0;
            for ((phase, weight), harmonic) in self.phases.iter_mut().zip(weights).zip(1..) {
                let turns_a_sample = f64::from(f0 * harmonic as f32 / SAMPLE_RATE as f32);
                *phase = (*phase + turns_a_sample * SAMPLES_PER_FRAME as f64).fract();
                tone += weight * config.sine_amplitude * (TAU * *phase).sin() as f32;
            }
            let is_voiced = f0 > config.voiced_threshold;
            frames.push(if is_voiced { (tone, config.voiced_noise) } else { (0.0, config.sine_amplitude / 3.0) });
        }
        let (noise, first) = (Uniform::named("hift.noise"), samples.len());
        samples.extend(host::map(device, frames.len() * SAMPLES_PER_FRAME, |sample| {
            let (tone, hiss) = frames[sample / SAMPLES_PER_FRAME];
            let mixed =
                weights.iter().zip((first + sample) * weights.len()..).map(|(weight, at)| weight * noise.at(at));
            (bias + tone + hiss * mixed.sum::<f32>()).tanh()
        }));
    }
}
