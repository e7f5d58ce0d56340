//! From a segment to speech tokens that passed their checks: modes, seeds and retries.

use std::ops::RangeInclusive;

use cosy_text::{Language, Segment, detect_language};
use cosyvoice::{Cancel, Mode, Utterance, Voice};

use super::engine::Engine;
use super::length::check_length;
use super::{Fault, Request, TakeError};
use crate::{Error, Result};

const MAX_ATTEMPTS: u32 = 5;
/// A short text after a long transcript often fails however it is seeded, so later attempts leave the transcript out.
const ZERO_SHOT_ATTEMPTS: u32 = 3;
/// Outside this many speech tokens to a text token, a transcript cannot be that of its clip.
const PLAUSIBLE_TRANSCRIPT: RangeInclusive<usize> = 2..=20;

/// One try at one segment.
#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    pub request: &'a Request<'a>,
    pub index: usize,
    /// Counted from 1.
    pub number: u32,
    pub transcript: Option<Transcript>,
}

/// A voice's transcript that fits its clip, as judged once for a request.
#[derive(Clone, Copy)]
pub(super) struct Transcript {
    language: Option<Language>,
}

impl Transcript {
    fn of(voice: &Voice, engine: &dyn Engine) -> Option<Self> {
        let text = voice.transcript.as_deref()?;
        let ratio = voice.tokens.len().checked_div(engine.count_tokens(text))?;
        PLAUSIBLE_TRANSCRIPT.contains(&ratio).then(|| Self { language: detect_language(text) })
    }

    /// Continuing a clip in another language would carry its accent over.
    fn leads_into(self, segment: &Segment) -> bool {
        self.language.zip(segment.language).is_none_or(|(own, other)| own == other)
    }
}

/// Speech tokens of a believable length, yet to be rendered.
pub(super) struct Draft<'a> {
    pub attempt: Attempt<'a>,
    pub tokens: Vec<u32>,
    /// Its audio, if that was made ahead.
    pub samples: Option<Vec<f32>>,
}

impl<'a> Attempt<'a> {
    /// The first try at each segment.
    pub fn firsts(request: &'a Request<'a>, engine: &dyn Engine) -> impl Iterator<Item = Self> + use<'a> {
        let transcript = Transcript::of(request.voice, engine);
        (0..request.segments.len()).map(move |index| Self { request, index, number: 1, transcript })
    }

    pub fn segment(&self) -> &'a Segment {
        &self.request.segments[self.index]
    }

    /// The very first attempt uses the request's seed as it is. Hashing the others keeps seeds 1 and 2 from sharing takes.
    pub fn seed(&self) -> u64 {
        if (self.index, self.number) == (0, 1) {
            return self.request.seed;
        }
        let hash = blake3::hash(
            [self.request.seed, self.index as u64, self.number.into()].map(u64::to_le_bytes).as_flattened(),
        );
        u32::from_le_bytes(hash.as_bytes().as_chunks().0[0]).into()
    }

    pub fn utterance(&self) -> Utterance<'a> {
        let can_continue = self.transcript.is_some_and(|transcript| transcript.leads_into(self.segment()));
        let mode = match self.request.instruction() {
            Some(instruction) => Mode::Instruct(instruction.into()),
            None if self.number <= ZERO_SHOT_ATTEMPTS && can_continue => Mode::ZeroShot,
            None => Mode::CrossLingual,
        };
        Utterance { text: &self.segment().text, voice: self.request.voice, mode, seed: self.seed() }
    }

    pub fn check(&self, engine: &dyn Engine, tokens: Vec<u32>) -> Result<Vec<u32>, Fault> {
        if engine.has_forced_length() {
            return Ok(tokens);
        }
        check_length(&self.segment().text, tokens.len(), self.request.instruction().is_some()).map(|()| tokens)
    }

    /// The attempt to make after this one failed.
    pub fn retry(self, fault: Fault) -> Result<Self> {
        if self.number < MAX_ATTEMPTS {
            return Ok(Self { number: self.number + 1, ..self });
        }
        Err(TakeError::Exhausted { text: self.segment().text.clone(), attempts: self.number, fault }.into())
    }
}

/// Decodes all the attempts together, and then all their retries, until each has passed or run out.
fn draft_all<'a>(
    engine: &dyn Engine,
    attempts: &[Attempt<'a>],
    cancel: &Cancel,
) -> Result<Vec<Result<Draft<'a>, Error>>> {
    let mut pending: Vec<(usize, Attempt)> = attempts.iter().copied().enumerate().collect();
    let mut settled = Vec::new();
    while !pending.is_empty() {
        let utterances: Vec<_> = pending.iter().map(|(_, attempt)| attempt.utterance()).collect();
        let outcomes = engine.generate(&utterances, cancel)?;
        for ((place, attempt), outcome) in std::mem::take(&mut pending).into_iter().zip(outcomes) {
            match outcome.map_err(Fault::Engine).and_then(|tokens| attempt.check(engine, tokens)) {
                Ok(tokens) => settled.push((place, Ok(Draft { attempt, tokens, samples: None }))),
                Err(fault) => match attempt.retry(fault) {
                    Ok(next) => pending.push((place, next)),
                    Err(error) => settled.push((place, Err(error))),
                },
            }
        }
    }
    settled.sort_by_key(|(place, _)| *place);
    let mut drafts: Vec<_> = settled.into_iter().map(|(_, draft)| draft).collect();
    render_ahead(engine, &mut drafts, cancel);
    Ok(drafts)
}

/// A draft that fails here is rendered again in its turn, which reports the failure.
fn render_ahead(engine: &dyn Engine, drafts: &mut [Result<Draft>], cancel: &Cancel) {
    let good = drafts.iter().flatten();
    let takes: Vec<_> = good.map(|it| (it.attempt.request.voice, &it.tokens[..], it.attempt.request.speed)).collect();
    let rendered = engine.render_together(&takes, cancel).unwrap_or_default();
    drafts.iter_mut().flatten().zip(rendered).for_each(|(draft, samples)| draft.samples = samples.ok());
}

pub(super) fn draft<'a>(engine: &dyn Engine, attempt: Attempt<'a>, cancel: &Cancel) -> Result<Draft<'a>> {
    draft_all(engine, &[attempt], cancel)?.remove(0)
}

/// Drafts for a series of attempts, decoded `batch` at a time as they are needed.
pub(super) fn drafts<'a>(
    engine: &dyn Engine,
    mut attempts: impl Iterator<Item = Attempt<'a>>,
    batch: usize,
    cancel: &Cancel,
) -> impl Iterator<Item = Result<Draft<'a>>> {
    let next_batch = move || {
        let attempts: Vec<_> = attempts.by_ref().take(batch).collect();
        let failed = |error: Error| attempts.iter().map(|_| Err(error.clone())).collect();
        (!attempts.is_empty()).then(|| draft_all(engine, &attempts, cancel).unwrap_or_else(failed))
    };
    std::iter::from_fn(next_batch).flatten()
}
