//! The takes of a job on disk. Each is written once and atomically, so processes can share the folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::plan::Speech;
use super::verify::Hearing;
use super::{HIDDEN, Shard};
use crate::files::{self, Lock};
use crate::speech::{Recording, Take};
use crate::{Code, Error, Result};

const VERSION: u32 = 1;
const SAMPLE_BYTES: u64 = 4;

/// What became of a take.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// How many seeds have been used up.
    pub tries: u32,
    /// The best that came of them, with its speech tokens.
    pub take: Option<Take>,
    /// What Whisper made of that, if it has listened.
    pub hearing: Option<Hearing>,
    /// Why there is no take.
    pub failure: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Choices {
    /// The lines that use another take than their first.
    takes: BTreeMap<String, u32>,
}

pub(super) struct Store {
    root: PathBuf,
    choices: Mutex<Choices>,
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        let store = Self { root: folder.join(HIDDEN), choices: Mutex::default() };
        *store.choices() = store.read("choices.json")?.unwrap_or_default();
        Ok(store)
    }

    /// Keeps a second process from doing the same work, and clears away what a killed one left.
    pub fn lock_run(&self, shard: Option<Shard>) -> Result<Lock> {
        let name = shard.map_or("all".into(), |shard| format!("{}-of-{}", shard.number, shard.count));
        let busy = || Error::new(Code::Busy, "this job is already running; wait for it, or split the job with --shard");
        let lock = Lock::try_take(&self.root.join("locks").join(name))?.ok_or_else(busy)?;
        ["", "takes", "audio"].iter().for_each(|folder| files::sweep(&self.root.join(folder)));
        Ok(lock)
    }

    /// The number of the take that a line is exported with.
    pub fn chosen(&self, speech: &Speech) -> u32 {
        self.choices().takes.get(&speech.choice_key()).copied().unwrap_or(1)
    }

    pub fn choose(&self, speech: &Speech, take: u32) -> Result<()> {
        let _writing = Lock::wait(&self.root.join("locks/choices"))?;
        let mut choices: Choices = self.read("choices.json")?.unwrap_or_default();
        choices.takes.insert(speech.choice_key(), take);
        files::write_versioned(&self.root.join("choices.json"), VERSION, &choices)?;
        *self.choices() = choices;
        Ok(())
    }

    /// A damaged record counts as none, since the take can be made again.
    pub fn record(&self, key: &str) -> Result<Option<Record>> {
        match self.read(&format!("takes/{key}.json")) {
            Err(error) if error.code() == Code::Damaged => Ok(None),
            record => record,
        }
    }

    /// Call it after [`Store::save_audio`], so that a crash between the two leaves no record without its audio.
    pub fn save_record(&self, key: &str, record: &Record) -> Result<()> {
        files::write_versioned(&self.root.join(format!("takes/{key}.json")), VERSION, record)
    }

    pub fn save_audio(&self, key: &str, recording: &Recording) -> Result<()> {
        let bytes: Vec<u8> = recording.samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
        files::write(&self.audio_path(key, &recording.take), &bytes)
    }

    pub fn has_audio(&self, key: &str, take: &Take) -> bool {
        fs::metadata(self.audio_path(key, take)).is_ok_and(|found| found.len() == take.samples * SAMPLE_BYTES)
    }

    pub fn samples(&self, key: &str, take: &Take) -> Result<Vec<f32>> {
        let path = self.audio_path(key, take);
        let bytes = fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?;
        Ok(bytes.as_chunks().0.iter().map(|sample| f32::from_le_bytes(*sample)).collect())
    }

    fn audio_path(&self, key: &str, take: &Take) -> PathBuf {
        self.root.join(format!("audio/{key}-{}.f32", take.seed))
    }

    fn read<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        // A folder that cannot be made is reported by the check for that, with the script's other faults.
        if self.root.is_dir() { files::read_versioned(&self.root.join(name), VERSION) } else { Ok(None) }
    }

    fn choices(&self) -> MutexGuard<'_, Choices> {
        self.choices.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
