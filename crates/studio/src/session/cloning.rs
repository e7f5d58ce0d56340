//! From a file or the microphone to a saved voice, and the library as the app lists it.

use std::path::Path;
use std::sync::Mutex;

use cosy_audio::{Clip, Recorder};
use serde::Serialize;

use super::{Session, lock, outline, unless_blank};
use crate::models::Models;
use crate::voices::{Advice, Draft, Library, VoiceInfo};
use crate::{Code, Error, Home, Result, Settings};

const DRAWN_PEAKS: usize = 400;
/// Of a longer recording, only this much around the best span is offered for trimming, so the handles stay usable.
const TRIMMED_SECONDS: f64 = 120.0;

/// One voice of the library.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub struct VoiceSummary {
    pub name: String,
    pub transcript: Option<String>,
    pub seconds: f64,
    pub preset: bool,
    pub has_clip: bool,
    /// Why its file cannot be read.
    pub damaged: Option<String>,
}

/// Something about a clip that could be better.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
pub struct ClipAdvice {
    #[specta(type = String)]
    pub code: Advice,
    pub message: String,
}

/// A recording, and the part of it that would become the voice. Times are in seconds.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
pub struct ClipDraft {
    pub seconds: f64,
    pub peaks: Vec<u8>,
    pub start: f64,
    pub end: f64,
    pub transcript: Option<String>,
    pub advice: Vec<ClipAdvice>,
}

/// A reading for the microphone's meter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, specta::Type)]
pub struct InputLevel {
    pub peak: f32,
    pub seconds: f64,
}

/// The voice that is being added.
pub struct Cloning {
    home: Home,
    recorder: Mutex<Option<Recorder>>,
    /// The recording, and the draft that was cut from it.
    clip: Mutex<Option<(Clip, Draft)>>,
}

impl Cloning {
    pub(super) fn new(home: &Home) -> Self {
        Self { home: home.clone(), recorder: Mutex::default(), clip: Mutex::default() }
    }

    /// Starts from a recording in a file.
    pub fn open(&self, path: &Path) -> Result<ClipDraft> {
        self.review(Clip::open(path)?, None)
    }

    /// Opens the microphone that the settings name.
    pub fn start_recording(&self) -> Result<()> {
        *lock(&self.recorder) = Some(Recorder::start(Settings::load(&self.home)?.audio_input.as_deref())?);
        Ok(())
    }

    /// Fails if the microphone has gone.
    pub fn level(&self) -> Result<InputLevel> {
        let level = lock(&self.recorder).as_ref().ok_or_else(nothing_recorded)?.level()?;
        Ok(InputLevel { peak: level.peak, seconds: level.seconds })
    }

    /// Starts from what the microphone heard. Without Whisper, that is taken to be the sentence that was to be read.
    pub fn finish_recording(&self, sentence: String) -> Result<ClipDraft> {
        let recorder = lock(&self.recorder).take().ok_or_else(nothing_recorded)?;
        let has_whisper = Models::new(&self.home).whisper().is_some();
        self.review(recorder.finish()?, (!has_whisper).then_some(sentence))
    }

    /// Cuts the draft from another part of the recording.
    pub fn trim(&self, start: f64, end: f64) -> Result<ClipDraft> {
        let mut current = lock(&self.clip);
        let (source, draft) = current.as_mut().ok_or_else(nothing_recorded)?;
        *draft = Library::new(&self.home).draft(part(source, start, end), None)?;
        draft.span = draft.span.start + start..draft.span.end + start;
        Ok(describe(source, draft))
    }

    /// Closes the microphone and forgets the recording.
    pub fn discard(&self) {
        *lock(&self.recorder) = None;
        *lock(&self.clip) = None;
    }

    fn review(&self, recording: Clip, transcript: Option<String>) -> Result<ClipDraft> {
        let mut draft = Library::new(&self.home).draft(recording.clone(), transcript.as_deref())?;
        let centred = (draft.span.start + draft.span.end - TRIMMED_SECONDS) / 2.0;
        let offset = centred.min(recording.seconds() - TRIMMED_SECONDS).max(0.0);
        let source = part(&recording, offset, offset + TRIMMED_SECONDS);
        draft.span = draft.span.start - offset..draft.span.end - offset;
        let described = describe(&source, &draft);
        *lock(&self.clip) = Some((source, draft));
        Ok(described)
    }

    fn draft(&self) -> Result<Draft> {
        Ok(lock(&self.clip).as_ref().ok_or_else(nothing_recorded)?.1.clone())
    }
}

impl Session {
    /// Plays the draft as it would be saved.
    pub fn play_draft(&self) -> Result<()> {
        self.play_clip(&self.cloning.draft()?.clip)
    }

    /// Saves the draft, and returns the name as the library spells it.
    pub fn save_voice(&self, name: &str, transcript: &str) -> Result<String> {
        let draft = Draft { transcript: unless_blank(transcript).map(Into::into), ..self.cloning.draft()? };
        // A model that cannot be opened must not cost the recording: the voice is then encoded when it first speaks.
        let model = self.models.resolve(None).ok();
        Ok(self.voices.add(name, &draft, model.as_ref().map(|model| &model.files), false)?.name)
    }

    /// The presets, then the user's voices.
    pub fn list_voices(&self) -> Result<Vec<VoiceSummary>> {
        let summarise = |VoiceInfo { name, transcript, seconds, preset, has_clip, damaged, .. }| VoiceSummary {
            name,
            transcript,
            seconds,
            preset,
            has_clip,
            damaged,
        };
        Ok(self.voices.list()?.into_iter().map(summarise).collect())
    }

    /// Plays the clip that a voice was made from.
    pub fn play_voice(&self, name: &str) -> Result<()> {
        self.play_clip(&self.voices.clip(name)?)
    }

    /// Renames a voice and corrects its transcript. Returns the name as the library spells it.
    pub fn edit_voice(&self, name: &str, new_name: &str, transcript: &str) -> Result<String> {
        if self.voices.info(name)?.transcript.as_deref() != unless_blank(transcript) {
            self.voices.set_transcript(name, unless_blank(transcript))?;
        }
        if name == new_name {
            return Ok(name.into());
        }
        let renamed = self.voices.rename(name, new_name)?.name;
        self.projects.rename_voice(name, &renamed)?;
        Ok(renamed)
    }

    fn play_clip(&self, clip: &Clip) -> Result<()> {
        self.deck.play(&clip.samples, clip.rate, 0.0)
    }
}

fn part(clip: &Clip, start: f64, end: f64) -> Clip {
    let sample = |seconds: f64| ((seconds * f64::from(clip.rate)) as usize).min(clip.samples.len());
    Clip { samples: clip.samples[sample(start)..sample(end.max(start))].to_vec(), rate: clip.rate }
}

fn describe(source: &Clip, draft: &Draft) -> ClipDraft {
    // The transcript is in a field beside the advice, where it speaks for itself.
    let about_the_sound =
        draft.advice.iter().filter(|advice| !matches!(advice, Advice::Transcribed | Advice::NoTranscript));
    ClipDraft {
        seconds: source.seconds(),
        peaks: outline(&source.samples, DRAWN_PEAKS),
        start: draft.span.start,
        end: draft.span.end,
        transcript: draft.transcript.clone(),
        advice: about_the_sound.map(|&code| ClipAdvice { code, message: code.to_string() }).collect(),
    }
}

fn nothing_recorded() -> Error {
    Error::new(Code::NotFound, "there is no recording; choose a file or record again")
}
