//! A short run of each stage, by which a GPU is compared with the CPU.

use std::time::Instant;

use ggml::{Cancel, DeviceChoice};
use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::checkpoint::config::FRAMES_PER_TOKEN;
use crate::flow::{Flow, FlowStream};
use crate::hift::{Hift, HiftStream};
use crate::llm::{Llm, Prompt, Token};
use crate::noise::Uniform;
use crate::stage::{Network, Origin};
use crate::{
    BadTake, Error, MEL_BINS, Mode, ModelFiles, Options, Result, SPEAKER_SIZE, SPEECH_TOKENS, Stage, TOKENS_PER_SECOND,
    Utterance, Voice,
};

const TEXT: &str = "The morning train was late again, so we walked along the river.";
/// Two chunks of a stream and some more.
const TOKENS: usize = 56;
/// GPUs pick other kernels for a few rows than for one or for many.
const LANES: usize = 5;
const POSITIONS: usize = 256;
const STATE_BYTES: usize = 256 << 20;

/// How one stage did on one device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub device: String,
    /// The size of its difference from the CPU's result, against that result's spread.
    pub difference: f32,
    /// Seconds of speech a second.
    pub speed: f32,
    /// The ops that the GPU left to the CPU.
    pub fallbacks: Vec<String>,
}

impl Trial {
    /// Rounding to 8 bits differs by a few hundredths, and noise by about one.
    pub const MOST_DIFFERENCE: f32 = 0.2;
}

/// The CPU's results, each stage's from the one before, so that every input is like those that speech gives it.
pub struct Probe {
    origin: Origin,
    prompt: Vec<Token>,
    voice: Voice,
    tokens: Vec<u32>,
    /// Logits, mel and samples.
    expected: Vec<Vec<f32>>,
    on_cpu: Vec<Trial>,
    cancel: Cancel,
}

impl Probe {
    /// Runs every stage on the CPU. No prepared weights are saved for it, since it may never speak.
    pub fn new(files: &ModelFiles, options: &Options, cancel: &Cancel) -> Result<Self> {
        let speaker = (0..SPEAKER_SIZE).map(|index| Uniform::named("probe").at(index) - 0.5).collect();
        // One token of silence.
        let voice = Voice { tokens: vec![1], mel: vec![-10.0; FRAMES_PER_TOKEN * MEL_BINS], speaker, transcript: None };
        let utterance = Utterance { text: TEXT, voice: &voice, mode: Mode::CrossLingual, seed: 0 };
        let mut probe = Self {
            prompt: Prompt::new(&utterance, &files.tokenizer()?)?.tokens,
            origin: Origin::new(files, options, Some(Cache::new(None, files)))?,
            voice,
            tokens: Vec::new(),
            expected: Vec::new(),
            on_cpu: Vec::new(),
            cancel: cancel.clone(),
        };
        for stage in Stage::ALL {
            let (values, trial) = probe.run(stage, DeviceChoice::Cpu)?;
            probe.expected.push(values);
            probe.on_cpu.push(trial);
        }
        probe.origin.cache = Some(Cache::new(options.cache_dir.as_deref(), files));
        Ok(probe)
    }

    /// How a stage did on the CPU.
    pub fn on_cpu(&self, stage: Stage) -> &Trial {
        &self.on_cpu[stage as usize]
    }

    /// Runs a stage on a kind of GPU, with the weight types that it would speak with.
    pub fn try_on(&mut self, stage: Stage, kind: DeviceChoice) -> Result<Trial> {
        let (values, trial) = self.run(stage, kind)?;
        let difference = difference(&values, &self.expected[stage as usize]);
        if difference.is_finite() { Ok(Trial { difference, ..trial }) } else { Err(Error::BadTake(BadTake::NonFinite)) }
    }

    fn run(&mut self, stage: Stage, kind: DeviceChoice) -> Result<(Vec<f32>, Trial)> {
        match stage {
            Stage::Llm => self.time(kind, Self::logits),
            Stage::Flow => self.time(kind, Self::mel),
            Stage::Hift => self.time(kind, Self::samples),
        }
    }

    fn time<N: Network>(
        &mut self,
        kind: DeviceChoice,
        run: fn(&mut Self, &N) -> Result<Vec<f32>>,
    ) -> Result<(Vec<f32>, Trial)> {
        let device = self.origin.device(N::STAGE, kind)?;
        let network = N::load_on(&device, &self.origin)?;
        if !device.is_cpu() {
            // A GPU compiles its kernels on their first use.
            run(self, &network)?;
        }
        let start = Instant::now();
        let values = run(self, &network)?;
        let speed = TOKENS as f32 / TOKENS_PER_SECOND as f32 / start.elapsed().as_secs_f32();
        Ok((values, Trial { device: device.name().into(), difference: 0.0, speed, fallbacks: device.fallbacks() }))
    }

    /// The first run also chooses the tokens: always the likeliest that is new.
    fn logits(&mut self, llm: &Llm) -> Result<Vec<f32>> {
        let caches = llm.caches(POSITIONS, LANES)?;
        let mut logits = llm.prefill(&caches, 0, &self.prompt, POSITIONS, &self.cancel)?;
        let mut all = logits.clone();
        let [one, several] = [1, LANES].map(|lanes| llm.pass(&caches, 0..lanes, 1, POSITIONS));
        let [output, outputs] = [&one, &several].map(|pass| llm.logits(pass));
        for step in 0..TOKENS {
            if self.tokens.len() == step {
                let new = (0..SPEECH_TOKENS).filter(|id| !self.tokens.contains(id));
                self.tokens.extend(new.max_by(|&a, &b| logits[a as usize].total_cmp(&logits[b as usize])));
            }
            let (pass, output, lanes) = if step + 1 < TOKENS { (&one, output, 1) } else { (&several, outputs, LANES) };
            let (tokens, positions) =
                (vec![Token::Speech(self.tokens[step]); lanes], vec![self.prompt.len() + step; lanes]);
            llm.run(pass, &tokens, &positions, &self.cancel)?;
            logits = pass.graph.read(output);
            all.extend(&logits);
        }
        Ok(all)
    }

    fn mel(&mut self, flow: &Flow) -> Result<Vec<f32>> {
        let voice = flow.prepare(&self.voice, STATE_BYTES, None, &self.cancel)?;
        let (mut stream, mut mel) = (FlowStream::new(flow, voice.into(), STATE_BYTES), Vec::new());
        stream.push(&self.tokens)?;
        while stream.has_chunk() {
            mel.extend(stream.next_chunk(&self.cancel)?);
        }
        Ok([mel, stream.finish(&self.cancel)?].concat())
    }

    fn samples(&mut self, hift: &Hift) -> Result<Vec<f32>> {
        let (mut stream, mut samples) = (HiftStream::new(hift)?, Vec::new());
        let (first, rest) = self.expected[Stage::Flow as usize].split_at(TOKENS * MEL_BINS);
        for (mel, is_last) in [(first, false), (rest, true)] {
            stream.push(mel, is_last, &self.cancel, &mut |more| samples.extend_from_slice(more))?;
        }
        Ok(samples)
    }
}

/// Against the spread, since the mean of a log-mel would hide a large error.
fn difference(values: &[f32], expected: &[f32]) -> f32 {
    let mean = expected.iter().map(|&value| f64::from(value)).sum::<f64>() / expected.len() as f64;
    let spread: f64 = expected.iter().map(|&value| (f64::from(value) - mean).powi(2)).sum();
    let error: f64 = values.iter().zip(expected).map(|(a, b)| f64::from(a - b).powi(2)).sum();
    (error / spread).sqrt() as f32
}
