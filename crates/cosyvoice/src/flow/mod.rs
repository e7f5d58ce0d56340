//! Speech tokens to mel frames, by flow matching.

mod dit;
mod encoder;
#[cfg(test)]
mod magnitude_tests;
mod modulation;
mod piece;
mod replay;
mod stream;
#[cfg(test)]
mod tests;

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;
use std::sync::Arc;

use dit::Dit;
use encoder::Encoder;
use ggml::{Arena, Cancel, Device, Graph};
use modulation::Modulation;
use parking_lot::Mutex;
use piece::{Piece, StepState};
use replay::Replayer;
pub use stream::{FlowStream, PreparedVoice};

use crate::checkpoint::Target;
use crate::checkpoint::config::{FRAMES_PER_TOKEN, FlowConfig};
use crate::checkpoint::tensor::Tensors;
use crate::error::ensure_finite;
use crate::{Attention, MEL_BINS, Result, noise};

/// With the conditioning, and without.
const BRANCHES: usize = 2;

pub struct Flow {
    pub device: Device,
    config: FlowConfig,
    attention: Attention,
    encoder: Encoder,
    dit: Dit,
    /// One more than the steps.
    times: Vec<f32>,
    modulations: Vec<Modulation>,
    /// `None` on a device that gains nothing from it.
    replayer: Option<Mutex<Option<Replayer>>>,
}

/// What later frames need of earlier ones, at every step. Under the chunked mask it never changes.
struct State {
    arena: Arc<Arena>,
    steps: Vec<StepState>,
    frames: usize,
}

/// Where a run of frames stands among the states.
#[derive(Clone, Copy)]
struct History<'a> {
    /// Finished states, in order.
    earlier: &'a [&'a State],
    /// The state that the frames follow on from and are added to, if they are kept.
    kept_in: Option<&'a State>,
}

impl Flow {
    pub fn load(
        target: &Target,
        tensors: &Tensors,
        config: FlowConfig,
        attention: Attention,
        steps: usize,
    ) -> Result<Self> {
        let (encoder, dit) = target.load(tensors, "flow", |loader| {
            Ok((Encoder::load(loader)?, Dit::load(&loader.at("decoder.estimator"), config)?))
        })?;
        let times: Vec<f32> = (0..=steps).map(|step| 1.0 - (step as f32 / steps as f32 * FRAC_PI_2).cos()).collect();
        let modulations = target.load(tensors, &format!("modulation {steps}"), |loader| {
            Modulation::load(&loader.at("decoder.estimator"), config.depth, dit.width, &times[..steps])
        })?;
        let replayer = target.device.is_cuda().then(Mutex::default);
        Ok(Self { device: target.device.clone(), config, attention, encoder, dit, times, modulations, replayer })
    }

    /// A state that is reserved but not yet filled.
    fn state(&self, capacity: usize) -> State {
        let mut arena = Arena::new(&self.device);
        let steps = self.modulations.iter().map(|_| self.dit.state(&mut arena, capacity)).collect();
        State { arena: Arc::new(arena), steps, frames: 0 }
    }

    /// The whole chunks' worth of frames whose state fits in `bytes`.
    fn frames_within(&self, bytes: usize) -> usize {
        // A multiple of the caches' granularity, so that the size a frame is exact.
        const SAMPLE: usize = 64;
        let frame_bytes = self.dit.cache_bytes(&self.device, SAMPLE) * self.modulations.len() / SAMPLE;
        let chunk_frames = self.config.chunk_tokens * FRAMES_PER_TOKEN;
        bytes / frame_bytes / chunk_frames * chunk_frames
    }

    /// The DiT's input for the frames of `range`, which indexes `tokens`: the voice's, then the new ones.
    /// Each row is x, the voice's mel, mu and the speaker; the second branch has x alone.
    fn start(&self, voice: &PreparedVoice, tokens: &[u32], range: Range<usize>, cancel: &Cancel) -> Result<Vec<f32>> {
        let mu = self.encoder.mu(&self.device, tokens, range.clone(), cancel)?;
        let frames = range.start * FRAMES_PER_TOKEN..range.end * FRAMES_PER_TOKEN;
        let mut input = vec![0.0; BRANCHES * frames.len() * dit::INPUTS];
        let (guided, unguided) = input.split_at_mut(frames.len() * dit::INPUTS);
        for ((frame, guided), unguided) in
            frames.zip(guided.chunks_mut(dit::INPUTS)).zip(unguided.chunks_mut(dit::INPUTS))
        {
            let [x, mel, token, speaker] = guided.as_chunks_mut::<MEL_BINS>().0 else { unreachable!() };
            x.iter_mut().zip(noise::flow_start(frame)).for_each(|(x, value)| *x = value);
            *mel = voice.mel.as_chunks().0.get(frame).copied().unwrap_or([0.0; MEL_BINS]);
            *token = mu.as_chunks().0[frame / FRAMES_PER_TOKEN - range.start];
            speaker.copy_from_slice(&voice.speaker);
            unguided[..MEL_BINS].copy_from_slice(x);
        }
        Ok(input)
    }

    /// Describes `count` frames, which come right after `history`, to one step's graph.
    fn piece<'a>(&self, step: usize, count: usize, history: History<'a>) -> Piece<'a> {
        let run = |state: &'a State| (&state.steps[step], state.frames);
        let chunk_frames = self.config.chunk_tokens * FRAMES_PER_TOKEN;
        Piece {
            frames: count,
            earlier: history.earlier.iter().copied().filter(|state| state.frames > 0).map(run).collect(),
            kept_in: history.kept_in.map(run),
            chunk_frames: (self.attention == Attention::Chunked).then_some(chunk_frames),
        }
    }

    /// Carries [`start`](Self::start)'s noise to mel frames.
    fn solve(&self, input: Vec<f32>, history: History, cancel: &Cancel) -> Result<Vec<f32>> {
        let count = input.len() / dit::INPUTS / BRANCHES;
        let first = self.piece(0, count, history);
        let Some(idle) = self.replayer.as_ref().filter(|_| Replayer::suits(&first)) else {
            return self.integrate(input, history, |input, modulation, piece| {
                let g = Graph::new(&self.device);
                let x = g.input(input, &[dit::INPUTS, count, BRANCHES]);
                Ok(g.evaluate(self.dit.velocity(&g, x, modulation, piece, &self.dit.places(&g, piece)), cancel)?)
            });
        };
        let mut idle = idle.lock();
        let replayer = Replayer::ready_for(self, &first, idle.take())?;
        let mel =
            self.integrate(input, history, |x, modulation, piece| replayer.velocity(x, modulation, piece, cancel))?;
        // Only now is it certain that no value in its scratch area would get past a mask as a NaN.
        *idle = Some(replayer);
        Ok(mel)
    }

    /// Euler steps along the guided velocity.
    fn integrate(
        &self,
        mut input: Vec<f32>,
        history: History,
        velocity: impl Fn(&[f32], &Modulation, &Piece) -> Result<Vec<f32>>,
    ) -> Result<Vec<f32>> {
        let count = input.len() / dit::INPUTS / BRANCHES;
        let guidance = self.config.guidance;
        for (step, modulation) in self.modulations.iter().enumerate() {
            let velocity = velocity(&input, modulation, &self.piece(step, count, history))?;
            let interval = self.times[step + 1] - self.times[step];
            let (guided, unguided) = velocity.split_at(count * MEL_BINS);
            for (row, input) in input.chunks_mut(dit::INPUTS).enumerate() {
                let at = row % count * MEL_BINS;
                for ((x, guided), unguided) in input[..MEL_BINS].iter_mut().zip(&guided[at..]).zip(&unguided[at..]) {
                    *x += interval * ((1.0 + guidance) * guided - guidance * unguided);
                }
            }
        }
        let mel: Vec<_> = input.chunks(dit::INPUTS).take(count).flat_map(|row| &row[..MEL_BINS]).copied().collect();
        ensure_finite(&mel)?;
        Ok(mel)
    }
}
