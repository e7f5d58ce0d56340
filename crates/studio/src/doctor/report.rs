//! Tries everything that speech depends on.

use std::env::consts::{ARCH, OS};
use std::fmt::Display;
use std::time::Instant;

use cosy_audio::Clip;
use cosy_frontend::{FEATURE_RATE, Frontend};
use cosyvoice::{Cancel, Delivery, ModelFiles, Options, Probe, SAMPLE_RATE, Stage, Trial};
use serde::Serialize;

use super::child::{Verdict, is_served};
use super::placement::complete;
use super::supervisor::Findings;
use crate::models::{Model, Models};
use crate::speech::{Planner, Request, Speaker};
use crate::transcribe::Transcriber;
use crate::voices::{DEFAULT_VOICE, Library};
use crate::{Error, Home, Result};

const SENTENCE: &str = "The old man walked home along the river in the evening.";

/// What was found, or the sentence that says what went wrong.
pub type Outcome<T> = Result<T, String>;

/// The state of this installation. Its `Display` is the text to paste.
#[derive(Debug, Serialize)]
pub struct Report {
    /// Cosy's version, the system and the processor's kernels.
    pub program: String,
    /// The model that was tried.
    pub model: String,
    pub installed_models: Outcome<Vec<String>>,
    /// One trial a stage.
    pub cpu: Outcome<Vec<Trial>>,
    pub gpus: Vec<Gpu>,
    pub onnx_runtime: Outcome<()>,
    pub audio_outputs: Outcome<Vec<String>>,
    pub audio_inputs: Outcome<Vec<String>>,
    pub cloning: Outcome<Cloning>,
}

/// One kind of GPU that this installation has code for.
#[derive(Debug, Serialize)]
pub struct Gpu {
    pub kind: String,
    /// One verdict a stage, or why there is no such device.
    pub stages: Outcome<Vec<Verdict>>,
}

/// A sentence spoken in a preset voice, as any other would be.
#[derive(Debug, Serialize)]
pub struct Cloning {
    pub text: String,
    pub device: String,
    /// Seconds of speech.
    pub seconds: f64,
    /// Seconds of speech a second.
    pub speed: f64,
    /// The cosine between the speaker vectors of the speech and of the preset's clip.
    pub likeness: f32,
    /// What Whisper heard, if it is installed.
    pub heard: Option<String>,
}

impl Cloning {
    /// Unrelated speakers, and noise, fall below this.
    const LEAST_LIKENESS: f32 = 0.5;

    /// Whether it sounds like the preset, and at least half of its words were heard.
    pub fn is_good(&self) -> bool {
        let has_the_words = |heard: &String| {
            let (said, heard) = (cosy_text::words(&self.text), cosy_text::words(heard));
            2 * said.iter().filter(|word| heard.contains(word)).count() >= said.len()
        };
        self.likeness >= Self::LEAST_LIKENESS && self.heard.as_ref().is_none_or(has_the_words)
    }
}

impl Report {
    /// Whether speech can be made and cloned. A GPU that fails, or no sound card, does not prevent that.
    pub fn is_healthy(&self) -> bool {
        self.cpu.is_ok() && self.onnx_runtime.is_ok() && self.cloning.as_ref().is_ok_and(Cloning::is_good)
    }
}

fn outcome<T>(result: Result<T, impl Display>) -> Outcome<T> {
    result.map_err(|error| error.to_string())
}

/// Checks every GPU afresh, and then speaks. It takes some seconds, and fails only if it is cancelled.
pub fn examine(home: &Home, model: &Model, options: &Options, cancel: &Cancel) -> Result<Report> {
    let (mut gpus, mut on_cpu) = (Vec::new(), None);
    for kind in options.device.installed_gpus().into_iter().filter(|_| is_served()) {
        let stages = outcome(complete(Findings::default(), home, model, options, kind, cancel)).and_then(|findings| {
            on_cpu = on_cpu.take().or(Some(findings.on_cpu).filter(|trials| !trials.is_empty()));
            findings.absence.map_or(Ok(findings.verdicts.into_iter().flatten().collect()), Err)
        });
        gpus.push(Gpu { kind: kind.to_string(), stages });
    }
    let probe = || outcome(Probe::new(&model.files, options, cancel));
    let names = |devices: Vec<cosy_audio::Device>| devices.into_iter().map(|device| device.name).collect();
    let models = outcome(Models::new(home).list());
    let kernels = options.tuning.map_or("ggml's".into(), |tuning| format!("{tuning:?}"));
    let report = Report {
        program: format!("Cosy {} on {OS} {ARCH}, {kernels} kernels", env!("CARGO_PKG_VERSION")),
        model: model.name.clone(),
        installed_models: models.map(|all| all.into_iter().filter(|one| one.installed).map(|one| one.name).collect()),
        cpu: on_cpu.map_or_else(|| probe().map(|probe| Stage::ALL.map(|stage| probe.on_cpu(stage).clone()).into()), Ok),
        gpus,
        onnx_runtime: outcome(ModelFiles::mini().frontend())
            .and_then(|files| outcome(Frontend::load(&files)))
            .map(drop),
        audio_outputs: outcome(cosy_audio::output_devices()).map(names),
        audio_inputs: outcome(cosy_audio::input_devices()).map(names),
        cloning: outcome(clone_preset(home, model, options, cancel)),
    };
    if cancel.is_cancelled() { Err(Error::cancelled()) } else { Ok(report) }
}

fn clone_preset(home: &Home, model: &Model, options: &Options, cancel: &Cancel) -> Result<Cloning> {
    let voice = Library::new(home).load(DEFAULT_VOICE, &model.files)?.voice;
    let segments = Planner::new(home, model)?.plan(SENTENCE, None, None)?;
    let speaker = Speaker::load(home, model, options)?;
    speaker.prepare(&voice, cancel)?;
    let request = Request { segments: &segments, voice: &voice, instruct: None, speed: 1.0, seed: 0 };
    let (mut samples, started) = (Vec::new(), Instant::now());
    let seconds = speaker.speak(&request, Delivery::Whole, cancel, &mut samples)?.seconds();
    let speed = seconds / started.elapsed().as_secs_f64();

    let clip = Clip { samples, rate: SAMPLE_RATE };
    let spoken =
        Frontend::load(&model.files.frontend()?)?.encode(&clip.resampled(FEATURE_RATE).samples, &clip.samples)?;
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let (ours, preset) = (&spoken.speaker, &voice.speaker);
    let likeness = dot(ours, preset) / (dot(ours, ours) * dot(preset, preset)).sqrt();
    let hear = |whisper: Transcriber| whisper.transcribe(&clip.samples, SAMPLE_RATE, None, cancel);
    let heard = Transcriber::installed(home)?.map(hear).transpose()?.map(|transcript| transcript.text());
    Ok(Cloning { text: SENTENCE.into(), device: speaker.device_name(), seconds, speed, likeness, heard })
}
