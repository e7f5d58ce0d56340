use std::path::Path;

use crate::checkpoint::blob::Blob;
use crate::checkpoint::config::FRAMES_PER_TOKEN;
use crate::checkpoint::gguf;
use crate::error::{InFile, ensure_finite};
use crate::{Error, MEL_BINS, Result, SPEAKER_SIZE, SPEECH_TOKENS, TOKENS_PER_SECOND};

/// The speech tokenizer ends at 30 s.
const MOST_TOKENS: usize = 30 * TOKENS_PER_SECOND as usize;

/// What the model needs to know of a reference clip. `cosy_frontend` makes the first three fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Voice {
    /// The clip's speech tokens.
    pub tokens: Vec<u32>,
    /// Two frames of 80 values a token.
    pub mel: Vec<f32>,
    /// The 192-value speaker vector.
    pub speaker: Vec<f32>,
    /// What the clip says, if that is known.
    pub transcript: Option<String>,
}

impl Voice {
    /// Reads a voice file of cosyvoice.cpp.
    pub fn from_gguf(path: &Path) -> Result<Self> {
        let tensors = gguf::read(&Blob::open(path)?)?.tensors;
        let read = |name: &str| match tensors.by_name.get(name) {
            Some(tensor) => tensor.read(),
            None => Err(tensors.error(format!("it has no tensor {name}, so it is not a voice file"))),
        };
        // A negative token becomes a large one, which `check` refuses.
        let mut tokens: Vec<u32> = read("tokens")?.into_iter().map(|token| token as i32 as u32).collect();
        let mut mel = read("feat")?;
        tokens.truncate(mel.len() / (FRAMES_PER_TOKEN * MEL_BINS));
        mel.truncate(tokens.len() * FRAMES_PER_TOKEN * MEL_BINS);
        let text = if tensors.by_name.contains_key("text") { read("text")? } else { Vec::new() };
        let text = String::from_utf8(text.into_iter().map(|byte| byte as i8 as u8).collect()).in_file(&tensors.file)?;
        let transcript = Some(text).filter(|text| !text.trim().is_empty());
        let voice = Self { tokens, mel, speaker: read("embedding")?, transcript };
        voice.check().in_file(&tensors.file)?;
        Ok(voice)
    }

    /// Makes sure that the parts fit each other and the model.
    pub fn check(&self) -> Result<()> {
        if !(1..=MOST_TOKENS).contains(&self.tokens.len()) {
            return Err(Error::Input("a voice must come from a clip of at most 30 s, and not an empty one".into()));
        }
        let is_sound = self.mel.len() == self.tokens.len() * FRAMES_PER_TOKEN * MEL_BINS
            && self.speaker.len() == SPEAKER_SIZE
            && self.tokens.iter().all(|&token| token < SPEECH_TOKENS)
            && ensure_finite(&self.mel).and(ensure_finite(&self.speaker)).is_ok();
        if is_sound { Ok(()) } else { Err(Error::Input("the voice is damaged; make it again from its clip".into())) }
    }

    /// Identifies what Flow sees of the voice.
    pub(crate) fn sound_hash(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(bytemuck::cast_slice(&self.tokens));
        hasher.update(bytemuck::cast_slice(&self.mel));
        hasher.update(bytemuck::cast_slice(&self.speaker));
        hasher.finalize()
    }
}
