//! Generates speech tokens for several utterances at once. The weights are read once a step, however many there are.

use std::ops::Range;

use ggml::{Cancel, KvCache, Tensor};
use parking_lot::Mutex;

use super::network::{LOGITS, Llm, Pass, Token};
use super::prompt::{Prompt, Utterance};
use super::sampler::{Draw, Length, Sampler};
use crate::{BadTake, Error, Result, Synthesizer, host};

/// Room for a 30 s voice, its transcript, and a runaway on twice the advised text.
const LANE_POSITIONS: usize = 5120;
const PREFILL_BATCH: usize = 480;
/// A step's graph is reused until a lane passes the next multiple of this.
const SPAN_STEP: usize = 256;

/// What became of one lane in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The next speech token.
    Token(u32),
    /// The take has ended, and the lane is free.
    Finished(Result<(), BadTake>),
}

struct Lane {
    sampler: Sampler,
    /// What the cache holds.
    read: Vec<Token>,
    next: Next,
}

impl Lane {
    fn draw(&mut self) -> Result<Draw, BadTake> {
        let Next::Sample(logits) = &self.next else { unreachable!("every busy lane has just been read") };
        self.sampler.next(logits)
    }
}

enum Next {
    Sample(Vec<f32>),
    Read(u32),
}

struct Step {
    lanes: Range<usize>,
    span: usize,
    pass: Pass,
    logits: Tensor,
}

/// Lanes that utterances can enter and leave between steps. A take does not depend on what the other lanes hold.
pub struct Decoder<'a> {
    synthesizer: &'a Synthesizer,
    /// Where the caches are.
    llm: &'a Llm,
    caches: Vec<KvCache>,
    lanes: Vec<Option<Lane>>,
    step: Option<Step>,
}

impl<'a> Decoder<'a> {
    pub(crate) fn new(synthesizer: &'a Synthesizer, lanes: usize) -> Result<Self> {
        let lanes = (0..lanes.max(1)).map(|_| None).collect();
        let mut decoder = Self { synthesizer, llm: &synthesizer.llm, caches: Vec::new(), lanes, step: None };
        decoder.fill_caches(&Cancel::default()).or_else(|error| decoder.recover(error, &Cancel::default()))?;
        Ok(decoder)
    }

    fn fill_caches(&mut self, cancel: &Cancel) -> Result<()> {
        self.caches = self.llm.caches(LANE_POSITIONS, self.lanes.len())?;
        for (index, lane) in self.lanes.iter().enumerate() {
            if let Some(lane) = lane {
                self.llm.prefill(&self.caches, index, &lane.read, PREFILL_BATCH, cancel)?;
            }
        }
        Ok(())
    }

    /// Carries every lane over to the CPU, if `error` is the GPU's.
    fn recover(&mut self, error: Error, cancel: &Cancel) -> Result<()> {
        self.llm = self.synthesizer.llm.recover(self.llm, error, &self.synthesizer.origin)?;
        self.step = None;
        self.fill_caches(cancel)
    }

    /// Whether [`start`](Self::start) has a lane to use.
    pub fn has_room(&self) -> bool {
        self.lanes.iter().any(Option::is_none)
    }

    /// Whether every lane is free.
    pub fn is_idle(&self) -> bool {
        self.lanes.iter().all(Option::is_none)
    }

    /// Reads an utterance's prompt into a free lane, and returns that lane's number.
    pub fn start(&mut self, utterance: &Utterance, cancel: &Cancel) -> Result<usize> {
        let synthesizer = self.synthesizer;
        let _timer = synthesizer.clock.llm();
        let full = || Error::Input("every lane is in use".into());
        let lane = self.lanes.iter().position(Option::is_none).ok_or_else(full)?;
        let Prompt { tokens, length } = Prompt::new(utterance, &synthesizer.tokenizer)?;
        let length = synthesizer.forced_tokens.map_or(length, Length::Forced);
        if tokens.len().saturating_add(length.most()) > LANE_POSITIONS {
            return Err(Error::Input("the segment, transcript or instruction is too long; shorten or split it".into()));
        }
        let prefill = |decoder: &Self| decoder.llm.prefill(&decoder.caches, lane, &tokens, PREFILL_BATCH, cancel);
        let logits = prefill(self).or_else(|error| self.recover(error, cancel).and_then(|()| prefill(self)))?;
        let sampler = Sampler::new(synthesizer.sampling, length, utterance.seed);
        self.lanes[lane] = Some(Lane { sampler, read: tokens, next: Next::Sample(logits) });
        Ok(lane)
    }

    /// Frees a lane whose take is no longer wanted.
    pub fn abandon(&mut self, lane: usize) {
        self.lanes[lane] = None;
    }

    /// Moves every busy lane on by one token. A lane in the middle of a long silence reports nothing.
    pub fn step(&mut self, cancel: &Cancel) -> Result<Vec<(usize, Progress)>> {
        let _timer = self.synthesizer.clock.llm();
        if let Err(error) = self.read_tokens(cancel) {
            self.recover(error, cancel)?;
            self.read_tokens(cancel)?;
        }
        let lanes: Vec<_> = self.lanes.iter_mut().map(Mutex::new).collect();
        let draws = host::map(&self.llm.device, lanes.len(), |lane| lanes[lane].lock().as_mut().map(Lane::draw));
        let mut news = Vec::new();
        for (index, (slot, draw)) in self.lanes.iter_mut().zip(draws).enumerate() {
            let (Some(Lane { next, .. }), Some(draw)) = (&mut *slot, draw) else { continue };
            match draw {
                Ok(Draw::Speech { id, is_heard }) => {
                    *next = Next::Read(id);
                    news.extend(is_heard.then_some((index, Progress::Token(id))));
                }
                ending => {
                    *slot = None;
                    news.push((index, Progress::Finished(ending.map(drop))));
                }
            }
        }
        Ok(news)
    }

    /// Gives logits to the lanes that have a token to read.
    fn read_tokens(&mut self, cancel: &Cancel) -> Result<()> {
        let waits = |lane: &Option<Lane>| matches!(lane, Some(Lane { next: Next::Read(_), .. }));
        let (Some(first), Some(last)) = (self.lanes.iter().position(waits), self.lanes.iter().rposition(waits)) else {
            return Ok(());
        };
        // A lane in between with nothing to read writes a filler where its next token will go.
        let (tokens, positions): (Vec<_>, Vec<_>) = (self.lanes[first..=last].iter())
            .map(|lane| match lane {
                Some(Lane { next: Next::Read(id), read, .. }) => (Token::Speech(*id), read.len()),
                other => (Token::Speech(0), other.as_ref().map_or(0, |lane| lane.read.len())),
            })
            .unzip();
        let lanes = first..last + 1;
        let span = (positions.iter().fold(0, |most, &position| position.max(most)) + 1).next_multiple_of(SPAN_STEP);

        let llm = self.llm;
        self.step.take_if(|step| step.lanes != lanes || step.span != span);
        let step = self.step.get_or_insert_with(|| {
            let pass = llm.pass(&self.caches, lanes.clone(), 1, span);
            Step { lanes: lanes.clone(), span, logits: llm.logits(&pass), pass }
        });
        llm.run(&step.pass, &tokens, &positions, cancel)?;
        for (slot, logits) in self.lanes[lanes].iter_mut().zip(step.pass.graph.read(step.logits).chunks(LOGITS)) {
            if let Some(Lane { next, read, .. }) = slot
                && let Next::Read(id) = *next
            {
                read.push(Token::Speech(id));
                *next = Next::Sample(logits.into());
            }
        }
        Ok(())
    }
}
