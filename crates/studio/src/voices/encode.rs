//! From a stored voice to what a model needs. Each frontend encodes a clip once.

use std::path::{Path, PathBuf};

use cosy_audio::Clip;
use cosy_frontend::{Encoded, FEATURE_RATE, Frontend, FrontendFiles};
use cosy_text::JapaneseReader;
use cosyvoice::{ModelFiles, SAMPLE_RATE, TOKENS_PER_SECOND, Voice};

use super::file::{UNKNOWN_FRONTEND, VoiceFile};
use super::library::Origin;
use super::{Advice, EXTENSION, Library};
use crate::models::Models;
use crate::{Code, Error, Result, files};

const SAMPLES_PER_TOKEN: usize = (SAMPLE_RATE / TOKENS_PER_SECOND) as usize;
/// Flow works in chunks of this many tokens, each of which looks a few tokens ahead.
const CHUNK_TOKENS: usize = 25;
const LOOK_AHEAD_TOKENS: usize = 3;

/// A voice ready to speak, and what its user should be told.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub voice: Voice,
    pub notes: Vec<Advice>,
}

impl Library {
    /// Loads a preset, a saved voice or a voice file. ONNX is loaded only the first time that a frontend meets it.
    pub fn load(&self, name_or_file: &str, model: &ModelFiles) -> Result<Loaded> {
        self.load_found(self.find(name_or_file)?, model)
    }

    /// As [`load`](Self::load), for a name from somebody who may not read this computer's files.
    pub fn load_by_name(&self, name: &str, model: &ModelFiles) -> Result<Loaded> {
        self.load_found(self.find_by_name(name)?.ok_or_else(|| self.unknown(name))?, model)
    }

    fn load_found(&self, (file, origin): (VoiceFile, Origin), model: &ModelFiles) -> Result<Loaded> {
        // Other programs' voices come from the released frontend, almost always.
        let notes = if file.wav.is_none() && model.is_mini() { vec![Advice::NoClip] } else { Vec::new() };
        Ok(Loaded { voice: self.voice(file, &origin, model)?, notes })
    }

    /// Makes a voice from a recording, exactly as adding it would, but leaves the library alone.
    pub fn load_reference(&self, recording: &Path, transcript: Option<&str>, model: &ModelFiles) -> Result<Loaded> {
        let draft = self.draft(Clip::open(recording)?, transcript)?;
        let voice = self.voice(VoiceFile::new("", &draft.clip, draft.transcript), &Origin::Outside, model)?;
        let notes = draft.advice.into_iter().filter(|&advice| advice != Advice::Transcribed).collect();
        Ok(Loaded { voice, notes })
    }

    fn voice(&self, file: VoiceFile, origin: &Origin, model: &ModelFiles) -> Result<Voice> {
        let Encoded { tokens, mel, speaker } = self.encoding(&file, origin, model)?;
        Ok(Voice { tokens, mel, speaker, transcript: file.transcript.map(|transcript| self.as_spoken(transcript)) })
    }

    fn encoding(&self, file: &VoiceFile, origin: &Origin, model: &ModelFiles) -> Result<Encoded> {
        if let (None, Some(encoded)) = (&file.wav, file.encodings.get(UNKNOWN_FRONTEND)) {
            return Ok(encoded.clone());
        }
        let frontend = match model.frontend() {
            Ok(frontend) => frontend,
            Err(missing) => return without_frontend(file, model)?.ok_or_else(|| missing.into()),
        };
        let key = frontend.fingerprint()?;
        if let Some(encoded) = file.encodings.get(&key) {
            return Ok(encoded.clone());
        }
        // A cached encoding is a voice file with no clip, whose name says which clip and frontend made it.
        let cache = self.cache_path(file, &key);
        if let Some(encoded) = VoiceFile::read(&cache).ok().and_then(|cached| cached.encodings.into_values().next()) {
            return Ok(encoded);
        }
        let encoded = encode(&file.clip()?, &frontend)?;
        // Keeping it only saves time, so a full or read-only disk must not stop the speech.
        if !matches!(origin, Origin::Saved(path) if self.keep_in(path, file, key, &encoded).is_ok()) {
            let encodings = [(UNKNOWN_FRONTEND.to_owned(), encoded.clone())].into();
            let _ = files::write(&cache, &VoiceFile { encodings, ..VoiceFile::default() }.to_bytes());
        }
        Ok(encoded)
    }

    /// Adds an encoding to a saved voice, unless another process has given it another clip in the meantime.
    fn keep_in(&self, path: &Path, encoded_from: &VoiceFile, frontend: String, encoded: &Encoded) -> Result<()> {
        let _lock = self.lock()?;
        let mut file = VoiceFile::read(path)?;
        if file.wav != encoded_from.wav {
            return Err(Error::new(Code::Busy, "the voice has been replaced"));
        }
        file.encodings.insert(frontend, encoded.clone());
        files::write(path, &file.to_bytes())
    }

    fn cache_path(&self, file: &VoiceFile, frontend: &str) -> PathBuf {
        self.home.cache().join("encodings").join(format!("{}-{frontend}.{EXTENSION}", file.sound_hash()))
    }

    /// The transcript in the form that text is spoken in, with its numbers as words.
    fn as_spoken(&self, transcript: String) -> String {
        let japanese = Models::new(&self.home).japanese_dictionary().map(JapaneseReader::new);
        let options = cosy_text::Options { japanese: japanese.as_ref(), ..cosy_text::Options::new(&str::len, 1 << 20) };
        match cosy_text::segments(&transcript, &options) {
            Ok(segments) => segments.into_iter().map(|segment| segment.text).collect::<Vec<_>>().join(" "),
            Err(_) => transcript,
        }
    }
}

/// A model with no ONNX files beside it can still use what a frontend of its own kind has encoded.
fn without_frontend(file: &VoiceFile, model: &ModelFiles) -> Result<Option<Encoded>> {
    let mini = ModelFiles::mini().frontend()?.fingerprint()?;
    Ok(file.encodings.iter().find(|(key, _)| (**key == mini) == model.is_mini()).map(|(_, encoded)| encoded.clone()))
}

/// Encodes a clip, followed by just enough silence to fill Flow's last chunk: every chunk of the voice can then be
/// computed once and reused for all that it says.
pub(super) fn encode(clip: &Clip, frontend: &FrontendFiles) -> Result<Encoded> {
    let mut clip = clip.resampled(SAMPLE_RATE);
    let tokens = clip.samples.len().div_ceil(SAMPLES_PER_TOKEN);
    let padded = tokens.saturating_sub(LOOK_AHEAD_TOKENS).next_multiple_of(CHUNK_TOKENS) + LOOK_AHEAD_TOKENS;
    clip.samples.resize(padded * SAMPLES_PER_TOKEN, 0.0);
    Ok(Frontend::load(frontend)?.encode(&clip.resampled(FEATURE_RATE).samples, &clip.samples)?)
}
