//! Speaking a request's segments in order.

use std::{iter, slice};

use cosyvoice::{Cancel, Delivery, SAMPLE_RATE};

use super::draft::{Attempt, Draft, draft, drafts};
use super::engine::{Engine, Pace};
use super::finish::{Track, Treatment};
use super::{Fault, Recording, Request, Sink, SpokenSegment, Take, TakeError, estimate_seconds};
use crate::{Code, Error, Result};

/// How many segments the LLM decodes at once when nobody is listening yet.
const BATCH: usize = 16;
/// On a machine that keeps up, decoding a segment takes at most this share of its length.
const DECODING_SHARE: f64 = 0.5;
pub(super) const LEVEL_RANGE_DB: f64 = 12.0;
/// An instruction may ask for a whisper or a shout, which levelling must not undo.
const INSTRUCTED_LEVEL_RANGE_DB: f64 = 4.0;

pub(super) fn speak(
    engine: &dyn Engine,
    request: &Request,
    delivery: Delivery,
    cancel: &Cancel,
    sink: &mut dyn Sink,
) -> Result<Take> {
    let mut performance = Performance::new(engine, request, delivery, Track::new(sink, cancel))?;
    if matches!(delivery, Delivery::Whole) && request.segments.len() > 1 {
        return performance.finish(drafts(engine, Attempt::firsts(request, engine), BATCH, cancel));
    }
    let started = engine.now();
    for attempt in Attempt::firsts(request, engine) {
        // Decoding first lets a bad take be retried unheard, but the listener must have enough to hear meanwhile.
        let delivered = performance.track.position as f64 / f64::from(SAMPLE_RATE);
        let in_hand = delivered - (engine.now() - started).as_secs_f64();
        let has_time = in_hand > DECODING_SHARE * estimate_seconds(slice::from_ref(attempt.segment()), 1.0);
        if has_time || engine.is_contended() {
            performance.render_until_good(draft(engine, attempt, cancel)?)?;
        } else {
            performance.speak_until_good(attempt)?;
        }
    }
    performance.finish(iter::empty())
}

pub(super) fn speak_many(
    engine: &dyn Engine,
    requests: &[Request],
    cancel: &Cancel,
    done: &mut dyn FnMut(usize, Result<Recording>) -> Result<()>,
) -> Result<()> {
    let mut all = drafts(engine, requests.iter().flat_map(|request| Attempt::firsts(request, engine)), BATCH, cancel);
    for (index, request) in requests.iter().enumerate() {
        let mut own = all.by_ref().take(request.segments.len());
        let mut samples = Vec::new();
        let take =
            Performance::new(engine, request, Delivery::Whole, Track::new(&mut samples, cancel))?.finish(&mut own);
        match take {
            Err(error) if error.code() != Code::BadTake => return Err(error),
            take => done(index, take.map(|take| Recording { take, samples }))?,
        }
        own.for_each(drop);
    }
    Ok(())
}

pub(super) fn render_again(
    engine: &dyn Engine,
    request: &Request,
    take: &Take,
    cancel: &Cancel,
    sink: &mut dyn Sink,
) -> Result<Take> {
    if !take.segments.iter().map(|spoken| &spoken.text).eq(request.segments.iter().map(|segment| &segment.text)) {
        return Err(Error::new(Code::InvalidInput, "the take is of another text; speak this one afresh"));
    }
    let request = Request { seed: take.seed, ..*request };
    let mut performance = Performance::new(engine, &request, Delivery::Whole, Track::new(sink, cancel))?;
    for (first, spoken) in Attempt::firsts(&request, engine).zip(&take.segments) {
        let draft = Draft {
            attempt: Attempt { number: spoken.attempts, ..first },
            tokens: spoken.tokens.clone(),
            samples: None,
        };
        performance.render(draft)?.map_err(TakeError::Unrenderable)?;
    }
    performance.finish(iter::empty())
}

/// One request being spoken.
struct Performance<'a> {
    engine: &'a dyn Engine,
    request: &'a Request<'a>,
    delivery: Delivery,
    track: Track<'a>,
    spoken: Vec<SpokenSegment>,
}

impl<'a> Performance<'a> {
    fn new(engine: &'a dyn Engine, request: &'a Request, delivery: Delivery, mut track: Track<'a>) -> Result<Self> {
        track.pause(request.segments.first().ok_or(cosy_text::Error::NothingToSpeak)?.pause_before)?;
        Ok(Self { engine, request, delivery, track, spoken: Vec::new() })
    }

    fn finish<'b>(mut self, drafts: impl Iterator<Item = Result<Draft<'b>>>) -> Result<Take> {
        for draft in drafts {
            self.render_until_good(draft?)?;
        }
        Ok(Take { seed: self.request.seed, segments: self.spoken, samples: self.track.position })
    }

    fn render_until_good(&mut self, mut current: Draft) -> Result<()> {
        loop {
            let attempt = current.attempt;
            let Err(fault) = self.render(current)? else { return Ok(()) };
            current = draft(self.engine, attempt.retry(fault)?, self.track.cancel)?;
        }
    }

    /// Speaks a segment while its tokens are still being decoded.
    fn speak_until_good(&mut self, mut attempt: Attempt) -> Result<()> {
        loop {
            let (engine, pace, start) = (self.engine, self.pace(), self.track.position);
            let outcome = self.track.record(self.treatment(attempt), |cancel, sink| {
                Ok(attempt.check(engine, engine.speak(&attempt.utterance(), pace, cancel, sink)?))
            })?;
            match self.conclude(attempt, start, outcome)? {
                Ok(()) => return Ok(()),
                Err(fault) => attempt = attempt.retry(fault)?,
            }
        }
    }

    fn render(&mut self, Draft { attempt, tokens, samples }: Draft) -> Result<Result<(), Fault>> {
        let (engine, voice, start) = (self.engine, self.request.voice, self.track.position);
        let pace = self.pace();
        let outcome = self.track.record(self.treatment(attempt), |cancel, sink| {
            match samples {
                Some(samples) => sink(&samples),
                None => engine.render(voice, &tokens, pace, cancel, sink)?,
            }
            Ok(Ok(tokens))
        })?;
        self.conclude(attempt, start, outcome)
    }

    /// Notes a good attempt and adds its pause. Gives back a fault only if nothing of the attempt was heard.
    fn conclude(
        &mut self,
        attempt: Attempt,
        start: u64,
        outcome: Result<Vec<u32>, Fault>,
    ) -> Result<Result<(), Fault>> {
        let segment = attempt.segment();
        let (text, end) = (segment.text.clone(), self.track.position);
        let tokens = match outcome {
            Ok(tokens) => tokens,
            Err(fault) if end == start => return Ok(Err(fault)),
            Err(fault) => return Err(TakeError::Interrupted { text, fault }.into()),
        };
        let (source, seed, attempts) = (segment.source.clone(), attempt.seed(), attempt.number);
        let spoken = SpokenSegment { text, source, seed, attempts, tokens, start, end };
        self.track.sink.segment_finished(attempt.index, &spoken);
        self.spoken.push(spoken);
        let before_next = self.request.segments.get(attempt.index + 1).map(|next| next.pause_before);
        self.track.pause(segment.pause_after.duration() + before_next.unwrap_or_default()).map(Ok)
    }

    fn pace(&self) -> Pace {
        Pace { speed: self.request.speed, delivery: self.delivery }
    }

    fn treatment(&self, attempt: Attempt) -> Treatment {
        let range_db = if self.request.instruction().is_some() { INSTRUCTED_LEVEL_RANGE_DB } else { LEVEL_RANGE_DB };
        Treatment { index: attempt.index, delivery: self.delivery, range_db, may_be_silent: false }
    }
}
