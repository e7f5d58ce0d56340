//! What is kept on disk because it is slow to make: prepared weights, and each voice's Flow state.
//!
//! Every file can be made again, so a failure to write one is not an error.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ggml::{Arena, Weights};
use parking_lot::Mutex;

use crate::{Error, ModelFiles, Result};

/// Part of every file's name. Raise it when a network prepares its weights or its state differently.
const VERSION: u32 = 1;
const MOST_BYTES_A_KIND: u64 = 6 << 30;
/// A partial file this old was left by a process that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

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

    pub fn load_weights(&self, weights: Weights<Error>, label: &str) -> Result<()> {
        let folder = self.folder.as_ref().map(|folder| folder.join("weights"));
        let identity = format!("{} {label}", self.identity);
        if weights.load(folder.as_deref().map(|folder| (folder, identity.as_str())))? {
            folder.as_deref().map(trim);
        }
        Ok(())
    }

    fn state_path(&self, key: &str) -> Option<PathBuf> {
        let hash = blake3::hash(format!("{} {key}", self.identity).as_bytes());
        Some(self.folder.as_ref()?.join("voices").join(format!("{}.state", &hash.to_hex()[..32])))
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
            path.parent().map(trim);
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

fn trim(folder: &Path) {
    trim_to(folder, MOST_BYTES_A_KIND);
}

/// Removes abandoned files, and the least recently used ones past `limit`.
fn trim_to(folder: &Path, limit: u64) {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?.elapsed().unwrap_or_default(), metadata.len(), entry.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe).collect();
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
        let files =
            [("new.state", 1), ("old.state", 2), ("live.partial", 1), ("dead.partial", 9000), ("notes.txt", 9000)];
        for (name, age) in files {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(10).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        trim_to(folder.path(), 15);
        assert_eq!(files.map(|(name, _)| folder.path().join(name).exists()), [true, false, true, false, true]);
    }
}
