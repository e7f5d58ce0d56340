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

#[cfg(test)]
mod tests {
    use cosy_audio::Clip;

    use super::*;

    #[test]
    #[ignore = "needs `cosy model pull whisper-tiny`"]
    fn the_real_model_hears_a_long_recording_in_step() {
        let transcriber = Transcriber::installed(&Home::locate().unwrap()).unwrap().expect("Whisper is installed");
        let clips = cosyvoice::MINI_VOICES.map(|preset| Clip::from_bytes(preset.wav.to_vec()).unwrap());
        let (rate, silence) = (clips[0].rate, vec![0.0; 28 * clips[0].rate as usize]);
        let samples = [&silence, &clips[0].samples, &silence, &clips[1].samples].map(Vec::as_slice).concat();
        let transcript = transcriber.transcribe(&samples, rate, None, &Cancel::default()).unwrap();
        assert_eq!(transcript.text(), cosyvoice::MINI_VOICES.map(|preset| preset.transcript.trim()).join(" "));
        assert_eq!((transcript.language.as_deref(), transcript.is_reliable), (Some("en"), true));
        assert!((transcript.phrases[0].start - 28.0).abs() < 0.5, "{transcript:?}");
    }
}
