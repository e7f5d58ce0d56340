//! Files that appear whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::{Code, Error, Result};

const PREFIX: &str = ".cosy-";
const SUFFIX: &str = ".tmp";

static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a temporary file listed for [`remove_unfinished`].
#[derive(Debug)]
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

/// A file written under a temporary name and renamed when it is committed. Dropping it writes nothing.
#[derive(Debug)]
pub struct AtomicFile {
    temporary: NamedTempFile,
    target: PathBuf,
    _listed: Listed,
}

impl AtomicFile {
    /// Starts a file, creating its folder. Succeeding here shows that the place can be written.
    pub fn create(path: &Path) -> Result<Self> {
        // Renaming over a device or a pipe would destroy it.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            let message = format!("{} is not a regular file; give the name of a file to write", path.display());
            return Err(Error::new(Code::InvalidInput, message));
        }
        let temporary = tempfile::Builder::new()
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .make_in(super::create_parent(path)?, |name| File::create_new(name))
            .map_err(|cause| Error::io("write", path, cause))?;
        // The lock only tells `sweep` that the writer is alive, so a file system without locks is no obstacle.
        let _ = temporary.as_file().try_lock();
        unfinished().insert(temporary.path().to_owned());
        Ok(Self { _listed: Listed(temporary.path().to_owned()), temporary, target: path.to_owned() })
    }

    /// Puts the file in place, replacing any that is there.
    pub fn commit(self) -> Result<()> {
        self.sync()?;
        self.temporary.persist(&self.target).map(drop).map_err(|failed| Error::io("write", &self.target, failed.error))
    }

    /// Puts the file in place, or fails with [`Code::AlreadyExists`].
    pub fn commit_new(self) -> Result<()> {
        self.sync()?;
        self.temporary.persist_noclobber(&self.target).map(drop).map_err(|failed| match failed.error.kind() {
            io::ErrorKind::AlreadyExists => Error::new(
                Code::AlreadyExists,
                format!("{} already exists; remove it or choose another name", self.target.display()),
            ),
            _ => Error::io("write", &self.target, failed.error),
        })
    }

    fn sync(&self) -> Result<()> {
        self.temporary.as_file().sync_all().map_err(|cause| Error::io("write", &self.target, cause))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.temporary.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.temporary.as_file_mut().flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.temporary.as_file_mut().seek(position)
    }
}

/// Writes a whole file atomically.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes).map_err(|cause| Error::io("write", path, cause))?;
    file.commit()
}

/// Removes this process's uncommitted files, just before it exits without unwinding.
pub fn remove_unfinished() {
    for path in unfinished().iter() {
        let _ = fs::remove_file(path);
    }
}

/// Removes the temporary files that killed processes left in `folder`.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_temporary = entry.file_name().to_str().is_some_and(|n| n.starts_with(PREFIX) && n.ends_with(SUFFIX));
        if is_temporary && is_abandoned(&entry.path()).unwrap_or(false) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_abandoned(path: &Path) -> io::Result<bool> {
    let file = File::options().write(true).open(path)?;
    let found = file.metadata()?;
    // A new, empty file may belong to a writer that is about to lock it.
    let is_settled = found.len() > 0 || found.modified()?.elapsed().is_ok_and(|age| age > Duration::from_secs(60));
    Ok(is_settled && file.try_lock().is_ok())
}
