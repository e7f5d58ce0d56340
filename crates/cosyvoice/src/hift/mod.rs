//! Mel frames to samples: the HiFT vocoder.

mod generator;
mod pitch;
mod source;
mod spectrum;
#[cfg(test)]
mod tests;

use std::ops::Range;

use generator::Generator;
use ggml::{Arena, Cancel, Device, Graph, Tail};
use pitch::Pitch;
use source::{Oscillator, Source};
use spectrum::{BINS, Synthesis};

use crate::checkpoint::Target;
use crate::checkpoint::config::{HiftConfig, SAMPLES_PER_FRAME};
use crate::checkpoint::tensor::Tensors;
use crate::error::ensure_finite;
use crate::{MEL_BINS, Result};

/// Frames a graph: on a CPU few enough that the activations stay in its caches, on a GPU enough to fill it.
const CPU_WINDOW_A_THREAD: usize = 14;
const GPU_WINDOW: usize = 500;

pub struct Hift {
    pitch: Pitch,
    source: Source,
    generator: Generator,
    audio_limit: f32,
    cpu: Device,
    pub device: Device,
}

impl Hift {
    /// Pitch runs on `cpu` in F32, because its errors add up as phase and GPUs round their F32 products.
    pub fn load(target: &Target, cpu: &Target, tensors: &Tensors, config: &HiftConfig) -> Result<Self> {
        let (pitch, source) = cpu.load(tensors, "pitch", |loader| {
            Ok((Pitch::load(&loader.at("f0_predictor"))?, Source::load(&loader.at("m_source"), config)?))
        })?;
        let generator = target.load(tensors, "hift", |loader| Generator::load(loader, config))?;
        let (cpu, device) = (cpu.device.clone(), target.device.clone());
        Ok(Self { pitch, source, generator, audio_limit: config.audio_limit, cpu, device })
    }
}

/// The vocoder over a growing run of frames. The samples do not depend on how the frames are divided.
pub struct HiftStream<'a> {
    pub hift: &'a Hift,
    /// Every frame so far.
    pub mel: Vec<f32>,
    /// The harmonic source of the frames whose pitch is known.
    source: Vec<f32>,
    /// How many frames have been through the generator.
    done: usize,
    pitch_tails: Vec<Tail>,
    generator_tails: Vec<Tail>,
    oscillator: Oscillator<'a>,
    synthesis: Synthesis,
}

impl<'a> HiftStream<'a> {
    pub fn new(hift: &'a Hift) -> Result<Self> {
        let (mut cpu, mut device) = (Arena::new(&hift.cpu), Arena::new(&hift.device));
        let (pitch_tails, generator_tails) = (hift.pitch.tails(&mut cpu), hift.generator.tails(&mut device));
        cpu.zero()?;
        device.zero()?;
        Ok(Self {
            hift,
            mel: Vec::new(),
            source: Vec::new(),
            done: 0,
            pitch_tails,
            generator_tails,
            oscillator: Oscillator::new(&hift.source),
            synthesis: Synthesis::new(hift.audio_limit),
        })
    }

    /// Adds frames, and gives `sink` the samples that they settle. After the last frames that is all of them.
    pub fn push(&mut self, mel: &[f32], is_last: bool, cancel: &Cancel, sink: &mut dyn FnMut(&[f32])) -> Result<()> {
        self.mel.extend(mel);
        let frames = self.mel.len() / MEL_BINS;
        let ready = |lookahead: usize| if is_last { frames } else { frames.saturating_sub(lookahead) };

        let pitched = self.source.len() / SAMPLES_PER_FRAME..ready(self.hift.pitch.lookahead());
        if !pitched.is_empty() {
            let f0 = self.f0(pitched, cancel)?;
            self.oscillator.extend(&self.hift.device, &f0, &mut self.source);
        }

        // A frame's last spectra reach into the next frame's source.
        let end = ready(self.hift.generator.lookahead().max(self.hift.pitch.lookahead() + 1));
        let device = &self.hift.device;
        let window = if device.is_cpu() { CPU_WINDOW_A_THREAD * device.threads() } else { GPU_WINDOW };
        while self.done < end {
            let count = (end - self.done).div_ceil((end - self.done).div_ceil(window));
            let spectra = self.spectra(self.done..self.done + count, cancel)?;
            ensure_finite(&spectra)?;
            self.done += count;
            sink(&self.synthesis.push(device, spectra.as_chunks::<{ 2 * BINS }>().0, is_last && self.done == end));
        }
        Ok(())
    }

    /// The mel of `frames` and of `lookahead` more, with zeros past the end.
    fn window(&self, g: &Graph, frames: &Range<usize>, lookahead: usize) -> ggml::Tensor {
        let rows = frames.len() + lookahead;
        let values = self.mel[frames.start * MEL_BINS..].iter().copied().chain(std::iter::repeat(0.0));
        g.input(&values.take(rows * MEL_BINS).collect::<Vec<_>>(), &[MEL_BINS, rows])
    }

    fn f0(&self, frames: Range<usize>, cancel: &Cancel) -> Result<Vec<f32>> {
        let (g, pitch) = (Graph::new(&self.hift.cpu), &self.hift.pitch);
        let signed = pitch.forward(&g, self.window(&g, &frames, pitch.lookahead()), &self.pitch_tails);
        Ok(g.evaluate(signed, cancel)?.into_iter().map(f32::abs).collect())
    }

    fn spectra(&self, frames: Range<usize>, cancel: &Cancel) -> Result<Vec<f32>> {
        let (g, generator) = (Graph::new(&self.hift.device), &self.hift.generator);
        let mel = self.window(&g, &frames, generator.lookahead());
        Ok(g.evaluate(generator.forward(&g, mel, &self.source, frames, &self.generator_tails), cancel)?)
    }
}
