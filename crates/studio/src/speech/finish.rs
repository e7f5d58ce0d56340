//! From the vocoder's samples to a sink: checks, loudness, fades and pauses.

use std::time::Duration;

use cosy_audio::{Fader, Limiter, Target, amplitude, rms};
use cosyvoice::{BadTake, Cancel, Delivery, SAMPLE_RATE};

use super::engine::Samples;
use super::level::Leveller;
use super::{Fault, Sink};
use crate::{Error, Result};

/// 5 ms: enough to remove a click, too short to soften a consonant.
const FADE: usize = 120;
/// 20 ms, the stretch that is judged audible or not.
const BLOCK: usize = 480;
const AUDIBLE_DB: f64 = -50.0;
/// A take is silent if less than one part in this many can be heard.
const AUDIBLE_SHARE: usize = 10;

/// How one stretch of speech is treated.
#[derive(Clone, Copy)]
pub(super) struct Treatment {
    /// The index that the sink is told.
    pub index: usize,
    /// `Streamed` passes audio on once there is something to hear; `Whole`, once all of it has passed its checks.
    pub delivery: Delivery,
    /// How far the level may be changed.
    pub range_db: f64,
    /// Whether silence is as it should be.
    pub may_be_silent: bool,
}

/// The output of one request.
pub(super) struct Track<'a> {
    pub sink: &'a mut dyn Sink,
    pub cancel: &'a Cancel,
    /// How many samples the sink has had.
    pub position: u64,
    /// Whether any of them can be heard.
    pub has_sound: bool,
}

impl<'a> Track<'a> {
    pub fn new(sink: &'a mut dyn Sink, cancel: &'a Cancel) -> Self {
        Self { sink, cancel, position: 0, has_sound: false }
    }

    pub fn pause(&mut self, length: Duration) -> Result<()> {
        const SILENCE: [f32; 2400] = [0.0; 2400];
        let samples = (length.as_secs_f64() * f64::from(SAMPLE_RATE)).round() as usize;
        (0..samples)
            .step_by(SILENCE.len())
            .try_for_each(|done| self.write(&SILENCE[..SILENCE.len().min(samples - done)]))
    }

    /// Runs `produce` and passes its audio on. After a fault, `position` has moved only if some of it got out.
    pub fn record<T>(
        &mut self,
        treatment: Treatment,
        produce: impl FnOnce(&Cancel, Samples) -> cosyvoice::Result<Result<T, Fault>>,
    ) -> Result<Result<T, Fault>> {
        let mut stretch = Stretch::new(treatment);
        let mut failure = None;
        let produced = produce(self.cancel, &mut |samples| {
            if failure.is_some() {
                return;
            }
            if !samples.iter().all(|sample| sample.is_finite()) {
                failure = Some(Ok(Fault::Engine(BadTake::NonFinite)));
            } else if stretch.push(samples) {
                failure = self.release(&mut stretch).err().map(Err);
            }
        });
        match (failure, produced) {
            (Some(failure), _) => failure.map(Err),
            (None, Err(cosyvoice::Error::BadTake(bad))) => Ok(Err(Fault::Engine(bad))),
            (None, Err(error)) => Err(error.into()),
            (None, Ok(Err(fault))) => Ok(Err(fault)),
            (None, Ok(Ok(_))) if stretch.is_silent() && !treatment.may_be_silent => Ok(Err(Fault::Silent)),
            (None, Ok(Ok(value))) => {
                stretch.finish();
                self.release(&mut stretch).map(|()| Ok(value))
            }
        }
    }

    fn release(&mut self, stretch: &mut Stretch) -> Result<()> {
        if !std::mem::replace(&mut stretch.has_started, true) {
            self.sink.segment_started(stretch.treatment.index, self.position);
        }
        self.has_sound |= stretch.audible > 0;
        self.write(&std::mem::take(&mut stretch.ready))
    }

    fn write(&mut self, samples: &[f32]) -> Result<()> {
        if self.cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        self.position += samples.len() as u64;
        self.sink.write(samples)
    }
}

/// One attempt's audio on its way out.
struct Stretch {
    treatment: Treatment,
    leveller: Leveller,
    limiter: Limiter,
    fader: Fader,
    ready: Vec<f32>,
    total: usize,
    audible: usize,
    has_started: bool,
}

impl Stretch {
    fn new(treatment: Treatment) -> Self {
        Self {
            treatment,
            leveller: Leveller::new(treatment.range_db),
            limiter: Limiter::new(SAMPLE_RATE, 1.0, Target::SPEECH.ceiling_db),
            fader: Fader::new(FADE),
            ready: Vec::new(),
            total: 0,
            audible: 0,
            has_started: false,
        }
    }

    /// Returns whether what is ready should go out now.
    fn push(&mut self, samples: &[f32]) -> bool {
        let audible = samples.chunks(BLOCK).filter(|block| rms(block) > amplitude(AUDIBLE_DB));
        self.audible += audible.map(<[f32]>::len).sum::<usize>();
        self.total += samples.len();
        self.ready.extend(self.fader.push(&self.limiter.push(&self.leveller.push(samples))));
        matches!(self.treatment.delivery, Delivery::Streamed) && self.audible > 0 && !self.ready.is_empty()
    }

    fn finish(&mut self) {
        let limited = [self.limiter.push(&self.leveller.finish()), self.limiter.finish()].concat();
        self.ready.extend([self.fader.push(&limited), self.fader.finish()].concat());
    }

    fn is_silent(&self) -> bool {
        self.audible * AUDIBLE_SHARE <= self.total
    }
}
