//! The hidden folder in which a model is assembled, and the progress of filling it.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use cosyvoice::Cancel;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{ModelError, RemoteFile};
use crate::files::{self, Lock};
use crate::{Error, Home, Result};

/// How far a download or an import has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Progress {
    /// The file in hand.
    pub file: String,
    /// Bytes that are in place, of all files.
    pub done: u64,
    /// Bytes in all.
    pub total: u64,
}

/// Reports progress through several files, and notices cancellation as it does.
pub(super) struct Meter<'a> {
    pub cancel: &'a Cancel,
    listener: &'a mut dyn FnMut(Progress),
    file: String,
    file_start: u64,
    file_end: u64,
    total: u64,
}

impl<'a> Meter<'a> {
    pub fn new(total: u64, cancel: &'a Cancel, listener: &'a mut dyn FnMut(Progress)) -> Self {
        Self { cancel, listener, file: String::new(), file_start: 0, file_end: 0, total }
    }

    pub fn next_file(&mut self, name: &str, bytes: u64) {
        (self.file, self.file_start, self.file_end) = (name.into(), self.file_end, self.file_end + bytes);
    }

    /// The file in hand has reached `bytes`.
    pub fn reach(&mut self, bytes: u64) -> Result<()> {
        let done = (self.file_start + bytes).min(self.file_end);
        (self.listener)(Progress { file: self.file.clone(), done, total: self.total });
        if self.cancel.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Passes a file's content to `take`, a block at a time.
    pub fn read(&mut self, path: &Path, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<u64> {
        let unreadable = |cause| Error::io("read", path, cause);
        let mut file = File::open(path).map_err(unreadable)?;
        let (mut block, mut length) = (vec![0; 1 << 20], 0);
        loop {
            match file.read(&mut block).map_err(unreadable)? {
                0 => return Ok(length),
                count => {
                    take(&block[..count])?;
                    length += count as u64;
                    self.reach(length)?;
                }
            }
        }
    }

    /// The length of a file and the state of its hash.
    pub fn hash(&mut self, path: &Path) -> Result<(u64, Sha256)> {
        let mut hasher = Sha256::new();
        let length = self.read(path, |block| {
            hasher.update(block);
            Ok(())
        })?;
        Ok((length, hasher))
    }

    /// Whether `path` holds exactly this file.
    pub fn verify(&mut self, path: &Path, file: &RemoteFile) -> Result<bool> {
        Ok(size(path) == file.bytes && hex::encode(self.hash(path)?.1.finalize()) == file.sha256)
    }
}

/// The sole right to change one model.
pub(super) struct Staging {
    pub folder: PathBuf,
    pub target: PathBuf,
    removed: PathBuf,
    _lock: Lock,
}

pub(super) fn folder(home: &Home, name: &str) -> PathBuf {
    home.models().join(format!(".{}.partial", name.to_lowercase()))
}

/// The size of a file, or zero if there is none.
pub(super) fn size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |found| found.len())
}

impl Staging {
    /// `name` must be a safe file name.
    pub fn lock(home: &Home, name: &str) -> Result<Self> {
        let folder = folder(home, name);
        let lock = Lock::try_take(&folder.with_extension("lock"))?.ok_or_else(|| ModelError::Busy(name.into()))?;
        let removed = folder.with_extension("removed");
        remove_folder(&removed)?;
        Ok(Self { folder, target: home.models().join(name.to_lowercase()), removed, _lock: lock })
    }

    pub fn check_room(&self, needed: u64) -> Result<()> {
        let library = self.target.parent().unwrap_or(&self.target);
        match fs4::available_space(library) {
            Ok(free) if free < needed => Err(ModelError::NoRoom(library.into(), needed, free).into()),
            // Some network disks cannot say; a full one is then reported when it is written.
            _ => Ok(()),
        }
    }

    /// Where a file of the model is assembled, with its folder made.
    pub fn place(&self, relative: impl AsRef<Path>) -> Result<PathBuf> {
        let path = self.folder.join(relative);
        files::create_parent(&path)?;
        Ok(path)
    }

    pub fn install(&self) -> Result<()> {
        rename(&self.folder, &self.target)
    }

    pub fn discard(&self) -> Result<()> {
        remove_folder(&self.folder)
    }

    pub fn uninstall(self) -> Result<()> {
        if self.target.exists() {
            rename(&self.target, &self.removed)?;
        }
        remove_folder(&self.removed).and_then(|()| self.discard())
    }
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<()> {
    files::create_parent(to)?;
    fs::rename(from, to).map_err(|cause| Error::io("write", to, cause))
}

pub(super) fn remove_folder(path: &Path) -> Result<()> {
    match fs::remove_dir_all(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::io("remove", path, cause)),
        _ => Ok(()),
    }
}
