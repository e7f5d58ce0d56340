//! A folder of things that the app keeps, each in a folder of its own, with a bin for Undo.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::files::{create_dir, safe_name};
use crate::{Error, Result};

const BIN: &str = ".bin";

pub(crate) struct Shelf(pub(crate) PathBuf);

impl Shelf {
    /// A fresh id. Later ones sort after earlier ones.
    pub(crate) fn new_id() -> String {
        format!("{:020}", since_1970(SystemTime::now()).as_nanos())
    }

    pub(crate) fn folder(&self, id: &str) -> PathBuf {
        self.0.join(safe_name(id))
    }

    /// The ids on the shelf, newest first.
    pub(crate) fn ids(&self) -> Vec<String> {
        let names = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|item| item.file_name());
        let mut ids: Vec<_> =
            names.filter_map(|name| name.into_string().ok()).filter(|id| !id.starts_with('.')).collect();
        ids.sort_by(|a, b| b.cmp(a));
        ids
    }

    pub(crate) fn remove(&self, id: &str) -> Result<()> {
        create_dir(&self.bin().0)?;
        rename("delete", &self.folder(id), &self.bin().folder(id))
    }

    pub(crate) fn restore(&self, id: &str) -> Result<()> {
        rename("restore", &self.bin().folder(id), &self.folder(id))
    }

    pub(crate) fn empty_bin(&self) {
        // Whatever cannot be deleted now is tried again next time.
        let _ = fs::remove_dir_all(self.bin().0);
    }

    fn bin(&self) -> Self {
        Self(self.0.join(BIN))
    }
}

pub(crate) fn since_1970(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

fn rename(action: &str, from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(|cause| Error::io(action, from, cause))
}
