//! The three networks, joined.

use std::cell::RefCell;
use std::sync::Arc;

use ggml::{Cancel, Device, DeviceChoice, DeviceOptions};

use crate::cache::Cache;
use crate::checkpoint::Target;
use crate::checkpoint::config::Sampling;
use crate::flow::{Flow, PreparedVoice};
use crate::hift::Hift;
use crate::llm::Llm;
use crate::timings::Clock;
use crate::{
    BadTake, Decoder, Delivery, Error, ModelFiles, Options, Progress, Renderer, Result, Timings, Tokenizer, Utterance,
    Voice,
};

const MOST_LANES: usize = 16;
const MOST_STATE_BYTES: usize = 4 << 30;
const MOST_RECENT_VOICES: usize = 16;

/// A loaded model.
pub struct Synthesizer {
    pub(crate) tokenizer: Tokenizer,
    pub(crate) llm: Llm,
    pub(crate) flow: Flow,
    pub(crate) hift: Hift,
    pub(crate) sampling: Sampling,
    pub(crate) forced_tokens: Option<usize>,
    pub(crate) state_budget: usize,
    pub(crate) clock: Clock,
    cache: Cache,
    /// Everything but the model and the voice that a voice's state depends on. A GPU keeps none on disk, since
    /// it computes one faster than it could read it.
    state_kind: Option<String>,
    /// The most recently used comes last.
    recent_voices: RefCell<Vec<(blake3::Hash, Arc<PreparedVoice>)>>,
}

/// `cache` is `None` to check the files without loading them.
fn load_networks(files: &ModelFiles, options: &Options, cache: Option<&Cache>) -> Result<(Llm, Flow, Hift)> {
    let on = |choice| Device::open(DeviceOptions { choice, threads: options.threads, tuning: options.tuning });
    let device = on(options.device)?;
    let cpu = if device.is_cpu() { device.clone() } else { on(DeviceChoice::Cpu)? };
    let [target, cpu] = [&device, &cpu].map(|device| Target { device, precision: options.precision, cache });
    let (files, config) = (&files.0, &files.0.config);
    Ok((
        target.load(&files.llm, "llm", |loader| Llm::load(loader, config.llm, &device))?,
        Flow::load(&target, &files.flow, config.flow, options.attention, options.steps)?,
        Hift::load(&target, &cpu, &files.hift, &config.hift)?,
    ))
}

fn check_vocabulary(files: &ModelFiles, tokenizer: &Tokenizer, llm: &Llm) -> Result<()> {
    // The table is only padded past the vocabulary, by 12 rows in the released model.
    const MOST_PADDING: usize = 1024;
    let (tokens, rows) = (tokenizer.largest_id as usize + 1, llm.text_tokens());
    if tokens > rows || (rows > tokens + MOST_PADDING && !files.is_synthetic()) {
        return Err(files
            .0
            .llm
            .error(format!("it knows {rows} text tokens, but the vocabulary beside it has {tokens}")));
    }
    Ok(())
}

impl ModelFiles {
    /// Makes sure that every tensor is there with the right shape, without reading the weights.
    pub fn check(&self) -> Result<()> {
        let options = Options { device: DeviceChoice::Cpu, threads: Some(1), ..Options::default() };
        check_vocabulary(self, &self.tokenizer()?, &load_networks(self, &options, None)?.0)
    }
}

impl Synthesizer {
    /// Loads a model. The first time, its weights are prepared for the device, which takes some seconds.
    pub fn load(files: &ModelFiles, options: &Options) -> Result<Self> {
        if !(1..=100).contains(&options.steps) {
            return Err(Error::Input("the number of steps must be from 1 to 100".into()));
        }
        let cache = Cache::new(options.cache_dir.as_deref(), files);
        let (networks, tokenizer) = std::thread::scope(|scope| {
            let tokenizer = scope.spawn(|| files.tokenizer());
            (load_networks(files, options, Some(&cache)), tokenizer.join().expect("the tokenizer does not panic"))
        });
        let ((llm, flow, hift), tokenizer) = (networks?, tokenizer?);
        check_vocabulary(files, &tokenizer, &llm)?;
        let device = &llm.device;
        Ok(Self {
            sampling: files.0.config.sampling,
            forced_tokens: options.forced_tokens,
            state_budget: options.state_budget.unwrap_or((device.total_memory() / 5 * 2).min(MOST_STATE_BYTES)),
            state_kind: device.is_cpu().then(|| format!("{:?}", (options.steps, options.precision, device.tuning()))),
            clock: Clock::default(),
            recent_voices: RefCell::default(),
            cache,
            tokenizer,
            llm,
            flow,
            hift,
        })
    }

    /// The processor or card that the networks run on.
    pub fn device_name(&self) -> String {
        self.llm.device.name().into()
    }

    /// How many CPU threads it uses.
    pub fn threads(&self) -> usize {
        self.llm.device.threads()
    }

    /// How many text tokens a text has.
    pub fn count_tokens(&self, text: &str) -> usize {
        self.tokenizer.count(text)
    }

    /// The time that each stage has taken since this was last called.
    pub fn take_timings(&self) -> Timings {
        self.clock.take()
    }

    /// Does a voice's share of the work ahead of its first utterance, and returns once that is saved.
    pub fn prepare(&self, voice: &Voice, cancel: &Cancel) -> Result<()> {
        self.prepared(voice, cancel)?;
        self.cache.finish_saving();
        Ok(())
    }

    pub(crate) fn prepared(&self, voice: &Voice, cancel: &Cancel) -> Result<Arc<PreparedVoice>> {
        voice.check()?;
        let hash = voice.sound_hash();
        let mut recent = self.recent_voices.borrow_mut();
        let prepared = match recent.iter().position(|(other, _)| *other == hash) {
            Some(index) => recent.remove(index).1,
            None => {
                let bytes =
                    |recent: &[(_, Arc<PreparedVoice>)]| recent.iter().map(|(_, voice)| voice.bytes()).sum::<usize>();
                while recent.len() >= MOST_RECENT_VOICES || bytes(&recent) > self.state_budget / 4 {
                    recent.remove(0);
                }
                let key = self.state_kind.as_ref().map(|kind| format!("{kind} {hash}"));
                let saved = key.as_deref().map(|key| (&self.cache, key));
                Arc::new(self.flow.prepare(voice, self.state_budget, saved, cancel)?)
            }
        };
        recent.push((hash, prepared.clone()));
        Ok(prepared)
    }

    /// Speaks one segment to `sink`, as mono samples at [`SAMPLE_RATE`](crate::SAMPLE_RATE), and returns its speech
    /// tokens. When streaming, a take can turn out bad after `sink` has had some of it.
    pub fn speak(
        &self,
        utterance: &Utterance,
        speed: f32,
        delivery: Delivery,
        cancel: &Cancel,
        sink: &mut dyn FnMut(&[f32]),
    ) -> Result<Vec<u32>> {
        let mut renderer = self.renderer(utterance.voice, speed, delivery, cancel)?;
        let (mut decoder, mut tokens) = (self.decoder(1)?, Vec::new());
        decoder.start(utterance, cancel)?;
        while !decoder.is_idle() {
            for (_, progress) in decoder.step(cancel)? {
                match progress {
                    Progress::Token(token) => {
                        tokens.push(token);
                        renderer.push(&[token], cancel, sink)?;
                    }
                    Progress::Finished(verdict) => verdict?,
                }
            }
        }
        drop(decoder);
        renderer.finish(cancel, sink)?;
        Ok(tokens)
    }

    /// The speech tokens of many segments, which costs little more than those of one.
    pub fn generate(&self, utterances: &[Utterance], cancel: &Cancel) -> Result<Vec<Result<Vec<u32>, BadTake>>> {
        let mut decoder = self.decoder(utterances.len().min(MOST_LANES))?;
        let mut takes = vec![Ok(Vec::new()); utterances.len()];
        let (mut waiting, mut in_lane) = (utterances.iter().enumerate(), [0; MOST_LANES]);
        loop {
            while decoder.has_room()
                && let Some((index, utterance)) = waiting.next()
            {
                in_lane[decoder.start(utterance, cancel)?] = index;
            }
            if decoder.is_idle() {
                return Ok(takes);
            }
            for (lane, progress) in decoder.step(cancel)? {
                match (progress, &mut takes[in_lane[lane]]) {
                    (Progress::Token(token), Ok(tokens)) => tokens.push(token),
                    (Progress::Finished(Err(fault)), take) => *take = Err(fault),
                    _ => {}
                }
            }
        }
    }

    /// Speaks speech tokens in a voice. With another clip's tokens this is voice conversion.
    pub fn render(
        &self,
        voice: &Voice,
        tokens: &[u32],
        speed: f32,
        delivery: Delivery,
        cancel: &Cancel,
        sink: &mut dyn FnMut(&[f32]),
    ) -> Result<()> {
        let mut renderer = self.renderer(voice, speed, delivery, cancel)?;
        renderer.push(tokens, cancel, sink)?;
        renderer.finish(cancel, sink)
    }

    /// The LLM alone, for callers that interleave several takes themselves.
    pub fn decoder(&self, lanes: usize) -> Result<Decoder<'_>> {
        Decoder::new(self, lanes)
    }

    /// Flow and HiFT alone, for one segment.
    pub fn renderer(&self, voice: &Voice, speed: f32, delivery: Delivery, cancel: &Cancel) -> Result<Renderer<'_>> {
        Renderer::new(self, voice, speed, delivery, cancel)
    }
}
