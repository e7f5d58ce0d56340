//! Writing down speech with the Whisper that is installed.

use cosy_text::Language;
pub use cosy_whisper::{Phrase, Transcript};
use cosy_whisper::{SAMPLE_RATE, Whisper};
use cosyvoice::Cancel;
use ggml::DeviceOptions;

use crate::models::Models;
use crate::{Code, Error, Home, Result, Settings};

/// A loaded Whisper.
pub struct Transcriber(Whisper);

impl Transcriber {
    /// Loads the most accurate Whisper that is installed, or gives `None` if there is none.
    pub fn installed(home: &Home) -> Result<Option<Self>> {
        let Some(folder) = Models::new(home).whisper() else { return Ok(None) };
        // It is quick enough on the CPU, which leaves a GPU's memory to the speech model.
        let threads = Settings::load(home)?.threads;
        let device = DeviceOptions { choice: ggml::DeviceChoice::Cpu, threads, ..DeviceOptions::default() };
        Ok(Some(Self(Whisper::load(&folder, device)?)))
    }

    /// What mono `samples` of any length and rate say. With no `language`, it is detected.
    pub fn transcribe(
        &self,
        samples: &[f32],
        rate: u32,
        language: Option<Language>,
        cancel: &Cancel,
    ) -> Result<Transcript> {
        let samples = cosy_audio::resample(samples, rate, SAMPLE_RATE);
        Ok(self.0.transcribe(&samples, language.map(Language::code), cancel)?)
    }
}

impl From<cosy_whisper::Error> for Error {
    fn from(error: cosy_whisper::Error) -> Self {
        use cosy_whisper::Error::*;
        let code = match error {
            Device(ggml::Error::Cancelled) => return Self::cancelled(),
            Device(_) => Code::Engine,
            File { .. } | UnknownLanguage(_) => Code::BadModel,
            NonFinite => Code::BadClip,
        };
        Self::new(code, error)
    }
}
