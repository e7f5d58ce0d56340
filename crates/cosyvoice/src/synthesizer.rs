//! The three networks, joined.

use std::sync::Arc;

use ggml::{Cancel, Device, DeviceChoice};
use parking_lot::Mutex;

use crate::cache::Cache;
use crate::checkpoint::config::Sampling;
use crate::flow::{Flow, PreparedVoice};
use crate::hift::Hift;
use crate::llm::Llm;
use crate::stage::{Origin, Placed};
use crate::timings::Clock;
use crate::{
    BadTake, Decoder, Delivery, Error, ModelFiles, Options, Progress, Renderer, Result, Stage, Timings, Tokenizer,
    Utterance, Voice,
};

const MOST_LANES: usize = 16;
const MOST_STATE_BYTES: usize = 4 << 30;
const MOST_RECENT_VOICES: usize = 16;

/// A loaded model.
pub struct Synthesizer {
    pub(crate) tokenizer: Tokenizer,
    pub(crate) llm: Placed<Llm>,
    pub(crate) flow: Placed<Flow>,
    pub(crate) hift: Placed<Hift>,
    pub(crate) sampling: Sampling,
    pub(crate) forced_tokens: Option<usize>,
    pub(crate) clock: Clock,
    pub(crate) origin: Origin,
    /// The most recently used comes last.
    recent_voices: Mutex<Vec<(blake3::Hash, Arc<PreparedVoice>)>>,
}

fn load_networks(origin: &Origin) -> Result<(Placed<Llm>, Placed<Flow>, Placed<Hift>)> {
    Ok((Placed::load(origin)?, Placed::load(origin)?, Placed::load(origin)?))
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
        check_vocabulary(self, &self.tokenizer()?, &load_networks(&Origin::new(self, &options, None)?)?.0)
    }
}

impl Synthesizer {
    /// Loads a model. The first time, its weights are prepared for the device, which takes some seconds.
    pub fn load(files: &ModelFiles, options: &Options) -> Result<Self> {
        if !(1..=100).contains(&options.steps) {
            return Err(Error::Input("the number of steps must be from 1 to 100".into()));
        }
        let origin = Origin::new(files, options, Some(Cache::new(options.cache_dir.as_deref(), files)))?;
        let (networks, tokenizer) = std::thread::scope(|scope| {
            let tokenizer = scope.spawn(|| files.tokenizer());
            (load_networks(&origin), tokenizer.join().expect("the tokenizer does not panic"))
        });
        let ((llm, flow, hift), tokenizer) = (networks?, tokenizer?);
        check_vocabulary(files, &tokenizer, &llm)?;
        Ok(Self {
            sampling: files.0.config.sampling,
            forced_tokens: options.forced_tokens,
            clock: Clock::default(),
            recent_voices: Mutex::default(),
            origin,
            tokenizer,
            llm,
            flow,
            hift,
        })
    }

    /// The processor or card that the networks run on, or each of them if they differ.
    pub fn device_name(&self) -> String {
        match self.devices().map(Device::name) {
            [llm, flow, hift] if llm == flow && flow == hift => llm.into(),
            names => Stage::ALL.map(|stage| format!("{stage} on {}", names[stage as usize])).join(", "),
        }
    }

    /// The ops that GPUs have so far left to the CPU, for each [`Stage`].
    pub fn fallbacks(&self) -> [Vec<String>; 3] {
        self.devices().map(Device::fallbacks)
    }

    fn devices(&self) -> [&Device; 3] {
        [&self.llm.device, &self.flow.device, &self.hift.device]
    }

    pub(crate) fn state_budget(&self) -> usize {
        self.origin.options.state_budget.unwrap_or((self.flow.device.total_memory() / 5 * 2).min(MOST_STATE_BYTES))
    }

    /// Moves Flow to the CPU if `error` is its GPU's, and forgets the voices that were prepared there.
    pub(crate) fn recover_flow(&self, failed: &Flow, error: Error) -> Result<()> {
        let mut recent = self.recent_voices.lock();
        self.flow.recover(failed, error, &self.origin)?;
        recent.clear();
        Ok(())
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
        self.origin.cache.as_ref().map(Cache::finish_saving);
        Ok(())
    }

    /// A prepared voice, and the Flow that it is for.
    pub(crate) fn prepared(&self, voice: &Voice, cancel: &Cancel) -> Result<(&Flow, Arc<PreparedVoice>)> {
        voice.check()?;
        let flow: &Flow = &self.flow;
        self.recall_or_prepare(voice, cancel).or_else(|error| {
            self.recover_flow(flow, error)?;
            self.recall_or_prepare(voice, cancel)
        })
    }

    fn recall_or_prepare(&self, voice: &Voice, cancel: &Cancel) -> Result<(&Flow, Arc<PreparedVoice>)> {
        let hash = voice.sound_hash();
        let mut recent = self.recent_voices.lock();
        let prepared = match recent.iter().position(|(other, _)| *other == hash) {
            Some(index) => recent.remove(index).1,
            None => {
                let bytes =
                    |recent: &[(_, Arc<PreparedVoice>)]| recent.iter().map(|(_, voice)| voice.bytes()).sum::<usize>();
                while recent.len() >= MOST_RECENT_VOICES || bytes(&recent) > self.state_budget() / 4 {
                    recent.remove(0);
                }
                let (options, device) = (&self.origin.options, &self.flow.device);
                let key = format!("{:?} {hash}", (options.steps, options.precision, device.tuning()));
                // A GPU computes a state faster than it could read one.
                let saved = self.origin.cache.as_ref().filter(|_| device.is_cpu()).map(|cache| (cache, key.as_str()));
                Arc::new(self.flow.prepare(voice, self.state_budget(), saved, cancel)?)
            }
        };
        recent.push((hash, prepared.clone()));
        Ok((&self.flow, prepared))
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
