//! Making a take: it is heard, drawn and stored while it is generated.

use std::path::Path;

use cosy_audio::{Player, Reader, Writer};
use cosy_text::{Language, Segment};
use serde::Serialize;

use super::{Failure, Session, outline, unless_blank};
use crate::models::Model;
use crate::speech::{Cancel, Delivery, Planner, Request, SAMPLE_RATE, Sink, Speaker, estimate_seconds, random_seed};
use crate::takes::{Sentence, SpeechRequest, Take};
use crate::{Code, Error, Result, voices};

const SAMPLES_A_PEAK: usize = SAMPLE_RATE as usize / 50;
const STORED_PEAKS: usize = 400;

/// News of the take that is being made.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum TakeProgress {
    /// Generation has begun, and should give about this much audio.
    Started { seconds: f64 },
    /// The take cannot be heard. It is still made and kept.
    Muted { failure: Failure },
    /// The audio that follows belongs to this sentence.
    Sentence { sentence: Sentence },
    /// The outline of more audio, and the length so far.
    Audio { peaks: Vec<u8>, seconds: f64 },
}

impl Session {
    /// The words as they would be spoken, a segment at a time.
    pub fn preview(&self, request: &SpeechRequest) -> Result<Vec<String>> {
        let planner = Planner::new(&self.home, &self.models.resolve(None)?)?;
        let transcript = self.voices.info(&request.voice)?.transcript;
        let segments = planner.preview(&request.text, language(request)?, transcript.as_deref())?;
        Ok(segments.into_iter().map(|segment| segment.text).collect())
    }

    /// Does a voice's one-off work now, so that its first take starts sooner.
    pub fn prepare_voice(&self, name: &str) -> Result<()> {
        let cancel = self.preparing.start();
        let model = self.models.resolve(None)?;
        let voice = self.load_voice(&model, name)?;
        self.engine.now(&model, |speaker| speaker.prepare(&voice, &cancel))
    }

    /// Speaks aloud and keeps the take. One that is stopped or fails is not kept.
    pub fn speak(&self, mut asked: SpeechRequest, report: &mut dyn FnMut(TakeProgress)) -> Result<Take> {
        let cancel = self.speaking.start();
        let model = self.models.resolve(None)?;
        let voice = self.load_voice(&model, &asked.voice)?;
        let planner = Planner::new(&self.home, &model)?;
        let segments = planner.plan(&asked.text, language(&asked)?, voice.transcript.as_deref())?;
        let seed = (*asked.seed.get_or_insert_with(|| random_seed() as u32)).into();
        let instruct = unless_blank(&asked.instruction);
        let request = Request { segments: &segments, voice: &voice, instruct, speed: asked.speed, seed };
        let order = Order { asked: &asked, segments: &segments, seconds: estimate_seconds(&segments, asked.speed) };
        self.perform(&model, order, &cancel, report, |speaker, sink| {
            speaker.speak(&request, Delivery::Streamed, &cancel, sink).map(drop)
        })
    }

    /// Says a recording again in another voice, and keeps that as a take.
    pub fn convert(&self, recording: &Path, voice: String, report: &mut dyn FnMut(TakeProgress)) -> Result<Take> {
        let cancel = self.speaking.start();
        let model = self.models.resolve(None)?;
        let target = self.load_voice(&model, &voice)?;
        let text = recording.file_name().unwrap_or_default().display().to_string();
        let asked = SpeechRequest { text, voice, ..SpeechRequest::default() };
        let order = Order { asked: &asked, segments: &[], seconds: Reader::open(recording)?.seconds().unwrap_or(0.0) };
        self.perform(&model, order, &cancel, report, |speaker, sink| {
            speaker.convert(recording, &target, asked.speed, &cancel, sink).map(drop)
        })
    }

    /// Gives up the take that is being made.
    pub fn stop_speaking(&self) {
        self.speaking.cancel();
    }

    /// Plays a kept take, starting some seconds in.
    pub fn play_take(&self, id: &str, from: f64) -> Result<()> {
        let blocks = self.takes.audio(id)?.collect::<Result<Vec<_>, _>>()?;
        self.deck.play(&blocks.concat(), SAMPLE_RATE, from)
    }

    fn load_voice(&self, model: &Model, name: &str) -> Result<cosyvoice::Voice> {
        model.check_voice(voices::is_preset(name))?;
        Ok(self.voices.load(name, &model.files)?.voice)
    }

    fn perform(
        &self,
        model: &Model,
        order: Order,
        cancel: &Cancel,
        report: &mut dyn FnMut(TakeProgress),
        generate: impl FnOnce(&Speaker, &mut dyn Sink) -> Result<()>,
    ) -> Result<Take> {
        self.deck.stop();
        self.engine.now(model, |speaker| {
            if cancel.is_cancelled() {
                return Err(Error::cancelled());
            }
            let opened = self.deck.open(SAMPLE_RATE);
            let player = opened.map_err(|error| report(TakeProgress::Muted { failure: error.into() })).ok();
            player.as_ref().inspect(|player| player.expect_seconds(order.seconds));
            report(TakeProgress::Started { seconds: order.seconds });
            let take = self.takes.record(|file| {
                let take = Take { request: order.asked.clone(), model: model.name.clone(), ..Take::default() };
                let mut stage = Stage { order, file, player: player.as_ref(), report, take, undrawn: Vec::new() };
                generate(speaker, &mut stage)?;
                Ok(stage.finish())
            });
            player.inspect(|player| if take.is_ok() { player.finish() } else { player.stop() });
            take
        })
    }
}

fn language(request: &SpeechRequest) -> Result<Option<Language>> {
    let parsed = request.language.as_deref().map(str::parse::<Language>).transpose();
    parsed.map_err(|cause| Error::new(Code::InvalidInput, cause.to_string()))
}

/// What is known of a take before it is made.
struct Order<'a> {
    asked: &'a SpeechRequest,
    segments: &'a [Segment],
    seconds: f64,
}

/// Hands samples to the file, the sound output and the window.
struct Stage<'a, 'file> {
    order: Order<'a>,
    file: &'a mut Writer<'file>,
    player: Option<&'a Player>,
    report: &'a mut dyn FnMut(TakeProgress),
    take: Take,
    /// Samples too few to make a peak yet.
    undrawn: Vec<f32>,
}

impl Stage<'_, '_> {
    fn finish(self) -> Take {
        let group = self.take.peaks.len().div_ceil(STORED_PEAKS).max(1);
        let peaks = self.take.peaks.chunks(group).filter_map(|peaks| peaks.iter().copied().max()).collect();
        Take { peaks, ..self.take }
    }
}

impl Sink for Stage<'_, '_> {
    fn write(&mut self, samples: &[f32]) -> Result<()> {
        // An unplugged device costs the sound, not the take.
        if let Some(Err(error)) = self.player.map(|player| player.push(samples)) {
            self.player = None;
            (self.report)(TakeProgress::Muted { failure: Error::from(error).into() });
        }
        self.file.write(samples)?;
        self.undrawn.extend_from_slice(samples);
        let count = self.undrawn.len() / SAMPLES_A_PEAK;
        let peaks = outline(self.undrawn.drain(..count * SAMPLES_A_PEAK).as_slice(), count);
        self.take.peaks.extend(&peaks);
        self.take.seconds += samples.len() as f64 / f64::from(SAMPLE_RATE);
        (self.report)(TakeProgress::Audio { peaks, seconds: self.take.seconds });
        Ok(())
    }

    fn segment_started(&mut self, index: usize, start_sample: u64) {
        let Some(Segment { source, .. }) = self.order.segments.get(index) else { return };
        let units_before = |byte: usize| self.order.asked.text[..byte].encode_utf16().count() as u32;
        let start = start_sample as f64 / f64::from(SAMPLE_RATE);
        let sentence = Sentence { start, from: units_before(source.start), to: units_before(source.end) };
        self.take.sentences.push(sentence);
        (self.report)(TakeProgress::Sentence { sentence });
    }
}
