//! Generates speech tokens for several utterances at once. The weights are read once a step, however many there are.

use std::ops::Range;

use ggml::{Cancel, KvCache, Tensor};

use super::network::{LOGITS, Pass, Token};
use super::prompt::{Prompt, Utterance};
use super::sampler::{Draw, Length, Sampler};
use crate::{BadTake, Error, Result, Synthesizer};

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
    /// How many positions the cache holds.
    position: usize,
    next: Next,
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
    caches: Vec<KvCache>,
    lanes: Vec<Option<Lane>>,
    step: Option<Step>,
}

impl<'a> Decoder<'a> {
    pub(crate) fn new(synthesizer: &'a Synthesizer, lanes: usize) -> Result<Self> {
        let caches = synthesizer.llm.caches(LANE_POSITIONS, lanes.max(1))?;
        Ok(Self { synthesizer, caches, lanes: (0..lanes.max(1)).map(|_| None).collect(), step: None })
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
        let logits = synthesizer.llm.prefill(&self.caches, lane, &tokens, PREFILL_BATCH, cancel)?;
        let sampler = Sampler::new(synthesizer.sampling, length, utterance.seed);
        self.lanes[lane] = Some(Lane { sampler, position: tokens.len(), next: Next::Sample(logits) });
        Ok(lane)
    }

    /// Frees a lane whose take is no longer wanted.
    pub fn abandon(&mut self, lane: usize) {
        self.lanes[lane] = None;
    }

    /// Moves every busy lane on by one token. A lane in the middle of a long silence reports nothing.
    pub fn step(&mut self, cancel: &Cancel) -> Result<Vec<(usize, Progress)>> {
        let _timer = self.synthesizer.clock.llm();
        self.read_tokens(cancel)?;
        let mut news = Vec::new();
        for (index, slot) in self.lanes.iter_mut().enumerate() {
            let Some(Lane { sampler, next, .. }) = slot else { continue };
            let Next::Sample(logits) = next else { unreachable!("every busy lane has just been read") };
            match sampler.next(logits) {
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
                Some(Lane { next: Next::Read(id), position, .. }) => (Token::Speech(*id), *position),
                other => (Token::Speech(0), other.as_ref().map_or(0, |lane| lane.position)),
            })
            .unzip();
        let lanes = first..last + 1;
        let span = (positions.iter().fold(0, |most, &position| position.max(most)) + 1).next_multiple_of(SPAN_STEP);

        let llm = &self.synthesizer.llm;
        self.step.take_if(|step| step.lanes != lanes || step.span != span);
        let step = self.step.get_or_insert_with(|| {
            let pass = llm.pass(&self.caches, lanes.clone(), 1, span);
            Step { lanes: lanes.clone(), span, logits: llm.logits(&pass), pass }
        });
        llm.run(&step.pass, &tokens, &positions, cancel)?;
        for (slot, logits) in self.lanes[lanes].iter_mut().zip(step.pass.graph.read(step.logits).chunks(LOGITS)) {
            if let Some(Lane { next: next @ Next::Read(_), position, .. }) = slot {
                (*next, *position) = (Next::Sample(logits.into()), *position + 1);
            }
        }
        Ok(())
    }
}
