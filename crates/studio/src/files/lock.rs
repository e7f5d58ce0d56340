//! Locks between processes.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::{Error, Result};

/// An exclusive lock on a file, held until it is dropped or the process dies. The file itself stays.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Waits for the lock.
    pub fn wait(path: &Path) -> Result<Self> {
        let file = open(path)?;
        file.lock().map_err(|cause| Error::io("lock", path, cause))?;
        Ok(Self(file))
    }

    /// Takes the lock, or returns `None` if it is held.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::io("lock", path, cause)),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread is starting still shares the descriptor.
        let _ = self.0.unlock();
    }
}

fn open(path: &Path) -> Result<File> {
    super::create_parent(path)?;
    File::options().create(true).truncate(false).write(true).open(path).map_err(|cause| Error::io("write", path, cause))
}
