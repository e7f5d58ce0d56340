//! Whisper on ggml, read straight from the Hugging Face folders of `openai/whisper-{tiny,base,small}`.

mod checkpoint;
mod config;
mod error;
mod layers;
mod network;
mod search;
#[cfg(test)]
mod tests;
mod transcript;
mod vocabulary;
mod windows;

use std::path::Path;

pub use error::{Error, Result};
use ggml::{Cancel, Device, DeviceOptions};
pub use transcript::{Phrase, Transcript};

use crate::config::{Config, Tokens};
use crate::network::Network;
use crate::vocabulary::Vocabulary;
use crate::windows::Windows;

/// The rate of the samples that Whisper takes.
pub const SAMPLE_RATE: u32 = 16_000;
/// How many samples one encoder position, and one step of a timestamp, stands for.
const SAMPLES_A_POSITION: usize = 320;
/// "What follows is Mandarin." Without it Whisper picks simplified or traditional characters at random.
const SIMPLIFIED_CHINESE: &str = "以下是普通话的句子。";

/// A loaded model.
pub struct Whisper {
    network: Network,
    tokens: Tokens,
    vocabulary: Vocabulary,
}

impl Whisper {
    /// Loads `config.json`, `generation_config.json`, `vocab.json` and `model.safetensors` from `folder`.
    pub fn load(folder: &Path, device: DeviceOptions) -> Result<Self> {
        let config = Config::read(folder)?;
        let (tokens, vocabulary) = (Tokens::read(folder, &config)?, Vocabulary::read(folder)?);
        Ok(Self { network: Network::load(folder, config, &Device::open(device)?)?, tokens, vocabulary })
    }

    /// Writes down mono `samples` of any length at [`SAMPLE_RATE`]. `language` is a code such as `de`; with none, the
    /// first speech decides.
    pub fn transcribe(&self, samples: &[f32], language: Option<&str>, cancel: &Cancel) -> Result<Transcript> {
        if !samples.iter().all(|sample| sample.is_finite()) {
            return Err(Error::NonFinite);
        }
        let mut language = language.map(|code| self.tokens.language(code)).transpose()?;
        let mut transcript = Transcript { phrases: Vec::new(), language: None, is_reliable: true };
        let mut decoder = self.network.decoder()?;
        let windows = Windows::new(samples, self.network.window());
        let mut offset = 0;
        while let Some(window) = windows.from(offset) {
            decoder.listen(&samples[window.clone()], cancel)?;
            offset = window.end;
            let mut next = |token, position| decoder.step(token, position, cancel);
            let opening = search::opening(&self.tokens, &mut next)?;
            let spoken = language.unwrap_or(opening.language);
            let code = self.tokens.language_code(spoken);
            let context = if code == "zh" { self.vocabulary.encode(SIMPLIFIED_CHINESE) } else { Vec::new() };
            let Some(found) = search::best(&self.tokens, &context, spoken, &opening, &mut next)? else { continue };
            let is_last = window.end == samples.len();
            offset = window.start + transcript.extend(&found.tokens, window, is_last, &self.tokens, &self.vocabulary);
            transcript.is_reliable &= found.is_reliable && (language.is_some() || opening.is_language_clear);
            transcript.language = Some(code.to_owned());
            language = Some(spoken);
        }
        Ok(transcript)
    }
}
