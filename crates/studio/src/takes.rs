//! The history of what the app has spoken: each take's audio, and all that is needed to make it again.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cosy_audio::{Encoding, Format, Reader, Writer};
use serde::{Deserialize, Serialize};

use crate::files::{self, AtomicFile};
use crate::shelf::{Shelf, since_1970};
use crate::speech::SAMPLE_RATE;
use crate::voices::DEFAULT_VOICE;
use crate::{Home, Result};

const FORMAT_VERSION: u32 = 1;
const RECORD: &str = "take.json";
const AUDIO: &str = "take.wav";

/// What the user asked to hear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct SpeechRequest {
    pub text: String,
    pub voice: String,
    /// Empty for the voice's own manner.
    pub instruction: String,
    pub speed: f32,
    /// Without one, each take gets a new seed. In a take, only a converted recording has none.
    pub seed: Option<u32>,
    /// A language code. Without one, the language is detected.
    pub language: Option<String>,
}

impl Default for SpeechRequest {
    fn default() -> Self {
        let voice = DEFAULT_VOICE.into();
        Self { text: String::new(), voice, instruction: String::new(), speed: 1.0, seed: None, language: None }
    }
}

/// Where a stretch of the text is heard.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct Sentence {
    /// Seconds into the audio.
    pub start: f64,
    /// Its start in the text, in UTF-16 units as JavaScript counts them.
    pub from: u32,
    /// Its end in the text.
    pub to: u32,
}

/// One finished piece of speech.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct Take {
    pub id: String,
    /// Seconds since 1970.
    pub created: f64,
    pub request: SpeechRequest,
    /// The name of the model that spoke it.
    pub model: String,
    pub seconds: f64,
    /// Its outline, with 255 for full scale.
    pub peaks: Vec<u8>,
    pub sentences: Vec<Sentence>,
}

/// The takes of one [`Home`].
pub struct Takes(pub(crate) Shelf);

impl Takes {
    pub fn new(home: &Home) -> Self {
        Self(Shelf(home.takes()))
    }

    /// Every take that can be read, newest first.
    pub fn list(&self) -> Vec<Take> {
        let read = |id: &String| files::read_versioned(&self.0.folder(id).join(RECORD), FORMAT_VERSION).ok()?;
        self.0.ids().iter().filter_map(read).collect()
    }

    /// Keeps the take that `make` describes and the audio that it writes. If it fails, nothing is kept.
    pub fn record(&self, make: impl FnOnce(&mut Writer) -> Result<Take>) -> Result<Take> {
        let id = Shelf::new_id();
        let folder = self.0.folder(&id);
        let kept = write_audio(&folder.join(AUDIO), Format::Wav, make).and_then(|take| {
            let take = Take { id, created: since_1970(SystemTime::now()).as_secs_f64(), ..take };
            files::write_versioned(&folder.join(RECORD), FORMAT_VERSION, &take).map(|()| take)
        });
        if kept.is_err() {
            let _ = std::fs::remove_dir_all(folder);
        }
        kept
    }

    /// A take's samples, a block at a time.
    pub fn audio(&self, id: &str) -> Result<Reader> {
        Ok(Reader::open(&self.0.folder(id).join(AUDIO))?)
    }

    /// Writes a take in the format that the name of `path` asks for. Returns the path, with `.wav` if it had no ending.
    pub fn export(&self, id: &str, path: &Path) -> Result<PathBuf> {
        let mut path = path.to_owned();
        if path.extension().is_none() {
            path.set_extension(Format::Wav.extension());
            // The save dialog asked about replacing only the name that was typed.
            if path.exists() {
                let message = format!("{} exists already; choose it by its full name to replace it", path.display());
                return Err(crate::Error::new(crate::Code::AlreadyExists, message));
            }
        }
        let mut audio = self.audio(id)?;
        write_audio(&path, Format::from_path(&path)?, |writer| Ok(audio.try_for_each(|block| writer.write(&block?))?))?;
        Ok(path)
    }

    /// Deletes a take. It can be restored until the app ends.
    pub fn remove(&self, id: &str) -> Result<()> {
        self.0.remove(id)
    }

    /// Undoes [`remove`](Self::remove).
    pub fn restore(&self, id: &str) -> Result<()> {
        self.0.restore(id)
    }
}

fn write_audio<T>(path: &Path, format: Format, fill: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
    let mut file = AtomicFile::create(path)?;
    let mut writer = Writer::seekable(&mut file, SAMPLE_RATE, &Encoding::from(format))?;
    let result = fill(&mut writer)?;
    writer.finish()?;
    file.commit()?;
    Ok(result)
}
