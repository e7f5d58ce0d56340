//! Writing files so that a crash, a full disk or a second process never leaves one damaged.

mod atomic;
mod lock;
mod names;
mod versioned;

use std::path::Path;

pub use atomic::{AtomicFile, remove_unfinished, sweep, write};
pub use lock::Lock;
pub use names::safe_name;
pub use versioned::{read_versioned, write_versioned};

use crate::{Error, Result};

/// Creates a folder and its parents, if they are not there.
pub fn create_dir(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).map_err(|cause| Error::io("create the folder", path, cause))
}

/// Creates the folder that `path` lies in, and returns it.
pub(crate) fn create_parent(path: &Path) -> Result<&Path> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    create_dir(parent)?;
    Ok(parent)
}
