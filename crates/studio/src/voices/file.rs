//! The voice file: an uncompressed ZIP archive, whose checksums reveal damage. docs/voices.md describes it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use cosy_audio::Clip;
use cosy_frontend::Encoded;
use cosy_text::tidy_transcript;
use cosyvoice::{MEL_BINS, SPEAKER_SIZE, TOKENS_PER_SECOND, Voice};
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::VoiceError;
use crate::{Code, Error, Result};

const VERSION: u32 = 1;
const MANIFEST: &str = "voice.json";
const CLIP: &str = "clip.wav";
const ENCODINGS: &str = "encodings/";
/// The key of an encoding that came from another program.
pub(super) const UNKNOWN_FRONTEND: &str = "unknown";
/// A 30 s clip with dozens of encodings is smaller.
const MAX_BYTES: u64 = 32 << 20;
const MAX_TRANSCRIPT_BYTES: usize = 8 << 10;
const MEL_VALUES_PER_TOKEN: usize = 2 * MEL_BINS;

type Fault = Box<dyn std::error::Error>;

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    name: String,
    transcript: Option<String>,
    seconds: f64,
}

/// A voice as it is stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct VoiceFile {
    pub name: String,
    pub transcript: Option<String>,
    pub seconds: f64,
    /// The prepared clip, as a WAV file.
    pub wav: Option<Vec<u8>>,
    /// By the fingerprint of the frontend that made each.
    pub encodings: BTreeMap<String, Encoded>,
}

impl VoiceFile {
    pub fn new(name: &str, clip: &Clip, transcript: Option<String>) -> Self {
        Self { name: name.into(), transcript, seconds: clip.seconds(), wav: Some(clip.to_wav()), ..Self::default() }
    }

    /// Reads one of our files or one of cosyvoice.cpp's, whatever its extension.
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::io("read", path, cause))?;
        let read = match bytes.first_chunk() {
            _ if bytes.len() as u64 > MAX_BYTES => Err(VoiceError::NotAVoice(path.into()).into()),
            Some(b"PK\x03\x04") => Self::from_archive(&bytes, path),
            Some(b"GGUF") => Ok(Self::from_gguf(path).map_err(|cause| Error::new(Code::Damaged, cause))?),
            _ => Err(VoiceError::NotAVoice(path.into()).into()),
        };
        read.and_then(Self::checked).map_err(|fault| match fault.downcast::<VoiceError>() {
            Ok(error) => (*error).into(),
            Err(fault) => VoiceError::Damaged { path: path.into(), detail: fault.to_string() }.into(),
        })
    }

    fn from_archive(bytes: &[u8], path: &Path) -> Result<Self, Fault> {
        let mut archive = ZipArchive::new(Cursor::new(bytes))?;
        let mut entries = BTreeMap::new();
        let mut room = MAX_BYTES;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            let (name, mut content) = (String::from_utf8_lossy(entry.name_raw()).into_owned(), Vec::new());
            let len = entry.take(room + 1).read_to_end(&mut content)?;
            room = room.checked_sub(len as u64).ok_or("it unpacks to more than 32 MB")?;
            entries.insert(name, content);
        }
        let manifest = entries.remove(MANIFEST).ok_or_else(|| VoiceError::NotAVoice(path.into()))?;
        if serde_json::from_slice::<Header>(&manifest)?.version > VERSION {
            return Err(VoiceError::Newer(path.into()).into());
        }
        let Manifest { name, transcript, seconds, .. } = serde_json::from_slice(&manifest)?;
        let mut file = Self { name, transcript, seconds, wav: entries.remove(CLIP), ..Self::default() };
        for (name, content) in &entries {
            if let Some(frontend) = name.strip_prefix(ENCODINGS).filter(|frontend| !frontend.is_empty()) {
                file.encodings.insert(frontend.into(), unpack(content).ok_or("an encoding is invalid")?);
            }
        }
        Ok(file)
    }

    fn from_gguf(path: &Path) -> cosyvoice::Result<Self> {
        let Voice { tokens, mel, speaker, transcript } = Voice::from_gguf(path)?;
        Ok(Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            transcript,
            seconds: tokens.len() as f64 / f64::from(TOKENS_PER_SECOND),
            wav: None,
            encodings: [(UNKNOWN_FRONTEND.into(), Encoded { tokens, mel, speaker })].into(),
        })
    }

    fn checked(mut self) -> Result<Self, Fault> {
        if self.wav.is_none() && !self.encodings.contains_key(UNKNOWN_FRONTEND) {
            return Err("it has no clip".into());
        }
        if self.transcript.as_ref().is_some_and(|transcript| transcript.len() > MAX_TRANSCRIPT_BYTES) {
            return Err("its transcript is too long".into());
        }
        self.transcript = tidy(self.transcript.as_deref());
        Ok(self)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let write = || -> Result<Vec<u8>, Fault> {
            let (name, transcript) = (self.name.clone(), self.transcript.clone());
            let manifest = Manifest { version: VERSION, name, transcript, seconds: self.seconds };
            let mut entries = vec![(MANIFEST.to_owned(), serde_json::to_vec_pretty(&manifest)?)];
            entries.extend(self.wav.clone().map(|wav| (CLIP.to_owned(), wav)));
            entries.extend(self.encodings.iter().map(|(key, encoded)| (format!("{ENCODINGS}{key}"), pack(encoded))));
            let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
            for (name, content) in entries {
                archive.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
                archive.write_all(&content)?;
            }
            Ok(archive.finish()?.into_inner())
        };
        write().expect("small entries with distinct names can always be written to memory")
    }

    pub fn clip(&self) -> Result<Clip> {
        let wav = self.wav.clone().ok_or_else(|| VoiceError::NoClip(self.name.clone()))?;
        Ok(Clip::from_bytes(wav)?)
    }

    /// Identifies the sound, whatever the name, the transcript and the frontends that have encoded it.
    pub fn sound_hash(&self) -> String {
        let hash = match &self.wav {
            Some(wav) => blake3::hash(wav),
            None => blake3::hash(&self.encodings.values().flat_map(pack).collect::<Vec<_>>()),
        };
        hash.to_hex()[..32].to_owned()
    }
}

/// A transcript as it is stored: one tidy line, or none if it has no words.
pub(super) fn tidy(transcript: Option<&str>) -> Option<String> {
    transcript.map(tidy_transcript).filter(|transcript| !transcript.is_empty())
}

fn pack(encoded: &Encoded) -> Vec<u8> {
    let floats = encoded.speaker.iter().chain(&encoded.mel).map(|value| value.to_bits());
    floats.chain(encoded.tokens.iter().copied()).flat_map(u32::to_le_bytes).collect()
}

fn unpack(bytes: &[u8]) -> Option<Encoded> {
    let (words, []) = bytes.as_chunks() else { return None };
    let (speaker, rest) = words.split_at_checked(SPEAKER_SIZE)?;
    let (mel, tokens) = rest.split_at(rest.len() / (MEL_VALUES_PER_TOKEN + 1) * MEL_VALUES_PER_TOKEN);
    let floats = |words: &[[u8; 4]]| words.iter().copied().map(f32::from_le_bytes).collect();
    let tokens = tokens.iter().copied().map(u32::from_le_bytes).collect();
    let voice = Voice { tokens, mel: floats(mel), speaker: floats(speaker), transcript: None };
    voice.check().ok().map(|()| Encoded { tokens: voice.tokens, mel: voice.mel, speaker: voice.speaker })
}
