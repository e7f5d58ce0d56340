//! What is kept on disk because it is slow to make: prepared weights, and each voice's Flow state.
//!
//! Each kind has a folder, and each model a folder in that. Every file can be made again, so a failure to write one
//! is not an error.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ggml::{Arena, Weights};
use parking_lot::Mutex;

use crate::{Error, ModelFiles, Result};

/// Part of every model's folder name. Raise it when a network prepares its weights or its state differently.
const VERSION: u32 = 1;
const MOST_BYTES_A_KIND: u64 = 6 << 30;
/// A partial file this old was left by a process that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);
const WEIGHTS: &str = "weights";
const VOICES: &str = "voices";

pub struct Cache {
    folder: Option<PathBuf>,
    identity: String,
    saving: Mutex<Option<JoinHandle<()>>>,
}

impl Cache {
    pub fn new(folder: Option<&Path>, files: &ModelFiles) -> Self {
        // The fingerprint only samples the files, so their times count too.
        let times: Vec<_> = files.0.blobs.iter().map(|blob| blob.modified).collect();
        let identity = format!("{VERSION} {} {times:?}", files.fingerprint());
        Self { folder: folder.map(Into::into), identity, saving: Mutex::default() }
    }

    fn own_folder(&self, kind: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(kind).join(short_hash(&self.identity)))
    }

    pub fn load_weights(&self, weights: Weights<Error>, label: &str) -> Result<()> {
        let folder = self.own_folder(WEIGHTS);
        if weights.load(folder.as_deref().map(|folder| (folder, label)))? {
            folder.as_deref().map(trim_beside);
        }
        Ok(())
    }

    fn state_path(&self, key: &str) -> Option<PathBuf> {
        Some(self.own_folder(VOICES)?.join(format!("{}.state", short_hash(key))))
    }

    /// Fills `arena` with the state saved under `key`, and says whether there was one.
    pub fn open_state(&self, key: &str, arena: &Arena) -> Result<bool> {
        self.state_path(key).map_or(Ok(false), |path| Ok(arena.open(&path)?))
    }

    /// Saves a finished state while speech goes on.
    pub fn save_state(&self, key: &str, arena: Arc<Arena>) {
        let Some(path) = self.state_path(key) else { return };
        self.finish_saving();
        self.saving.lock().replace(thread::spawn(move || {
            arena.save(&path).ok();
            path.parent().map(trim_beside);
        }));
    }

    pub fn finish_saving(&self) {
        self.saving.lock().take().map(JoinHandle::join);
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.finish_saving();
    }
}

impl ModelFiles {
    /// The folders under [`Options::cache_dir`](crate::Options::cache_dir) that only this model uses.
    pub fn cache_folders(&self, cache_dir: &Path) -> Vec<PathBuf> {
        let cache = Cache::new(Some(cache_dir), self);
        [WEIGHTS, VOICES].iter().filter_map(|kind| cache.own_folder(kind)).collect()
    }
}

fn short_hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..32].into()
}

/// All models share one limit for a kind.
fn trim_beside(own_folder: &Path) {
    if let Some(kind) = own_folder.parent() {
        trim_to(kind, MOST_BYTES_A_KIND);
    }
}

/// Removes abandoned files, and the least recently used ones past `limit`.
fn trim_to(folder: &Path, limit: u64) {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?.elapsed().unwrap_or_default(), metadata.len(), entry.path()))
    };
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let with_contents = |entry: fs::DirEntry| entries(&entry.path()).chain([entry]);
    let mut files: Vec<_> = entries(folder).flat_map(with_contents).filter_map(describe).collect();
    files.sort();
    let mut total = 0;
    for (age, bytes, path) in files {
        let is_unwanted = match path.extension().and_then(|extension| extension.to_str()) {
            Some("partial") => age > ABANDONED_AFTER,
            Some("weights" | "state") => {
                total += bytes;
                total > limit
            }
            _ => false,
        };
        if is_unwanted {
            fs::remove_file(path).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn trimming_keeps_recent_files_and_strangers() {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("a/new.state", 1),
            ("b/old.state", 2),
            ("a/live.partial", 1),
            ("dead.partial", 9000),
            ("notes.txt", 9000),
        ];
        for (name, age) in files {
            fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(10).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        trim_to(folder.path(), 15);
        assert_eq!(files.map(|(name, _)| folder.path().join(name).exists()), [true, false, true, false, true]);
    }
}
