//! Remembers which files in a folder Cosy wrote, and from what, so that it replaces no other and rewrites none in vain.

use std::fs::{self, File};
use std::io::Seek;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{HIDDEN, digest};
use crate::files::{self, AtomicFile, Lock};
use crate::{Code, Error, Result};

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Receipt {
    /// What the file was made from.
    key: String,
    /// The hash of its bytes.
    content: String,
    /// The length of a replacement that was about to be moved into place, in case the process died just then.
    arriving: Option<u64>,
}

#[derive(PartialEq, Eq)]
enum Found {
    Nothing,
    /// Made from the same things. If the user has touched it up since, so much the better.
    Current,
    Outdated,
    Foreign,
}

pub(super) struct Ledger<'a> {
    pub folder: &'a Path,
    pub overwrite: bool,
}

impl Ledger<'_> {
    /// Makes other processes wait to write here.
    pub fn lock(&self) -> Result<Lock> {
        Lock::wait(&self.folder.join(HIDDEN).join("locks/export"))
    }

    /// Clears away what killed processes left.
    pub fn sweep(&self) {
        files::sweep(self.folder);
        files::sweep(&self.folder.join(HIDDEN).join("written"));
    }

    /// Fails if writing this file would lose one that is not Cosy's. `key` is `None` while it cannot be known.
    pub fn check(&self, name: &str, key: Option<&str>) -> Result<()> {
        self.permit(name, &self.find(name, key)?)
    }

    /// Has `fill` write the file unless it is current, and returns whether it did. Hold [`Ledger::lock`].
    pub fn write(&self, name: &str, key: &str, fill: impl FnOnce(&mut AtomicFile) -> Result<()>) -> Result<bool> {
        let found = self.find(name, Some(key))?;
        self.permit(name, &found)?;
        if found == Found::Current {
            return Ok(false);
        }
        let path = self.folder.join(name);
        let mut file = AtomicFile::create(&path)?;
        fill(&mut file)?;
        let length = file.stream_position().map_err(|cause| Error::io("write", &path, cause))?;
        self.save(name, &Receipt { key: String::new(), arriving: Some(length), ..self.receipt(name)? })?;
        file.commit()?;
        self.save(name, &Receipt { key: key.into(), content: content(&path)?, arriving: None })?;
        Ok(true)
    }

    /// Removes a file if it is as Cosy wrote it.
    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        match self.find(name, None)? {
            Found::Outdated => fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause)),
            _ => Ok(()),
        }
    }

    fn permit(&self, name: &str, found: &Found) -> Result<()> {
        let path = self.folder.join(name);
        let fault = match found {
            Found::Foreign if path.is_dir() => "is a folder; move it away",
            Found::Foreign if !self.overwrite => "is not as Cosy wrote it; move it away, or allow --overwrite",
            _ => return Ok(()),
        };
        Err(Error::new(Code::AlreadyExists, format!("{} {fault}", path.display())))
    }

    fn find(&self, name: &str, key: Option<&str>) -> Result<Found> {
        let path = self.folder.join(name);
        let Ok(file) = fs::symlink_metadata(&path) else { return Ok(Found::Nothing) };
        let receipt = self.receipt(name)?;
        let is_untouched = || -> Result<bool> {
            Ok(receipt.arriving == Some(file.len())
                || (!receipt.content.is_empty() && receipt.content == content(&path)?))
        };
        Ok(match file.is_file() {
            true if key == Some(&receipt.key) && (!self.overwrite || is_untouched()?) => Found::Current,
            true if is_untouched()? => Found::Outdated,
            _ => Found::Foreign,
        })
    }

    fn receipt(&self, name: &str) -> Result<Receipt> {
        Ok(files::read_versioned(&self.receipt_path(name), VERSION)?.unwrap_or_default())
    }

    fn save(&self, name: &str, receipt: &Receipt) -> Result<()> {
        files::write_versioned(&self.receipt_path(name), VERSION, receipt)
    }

    fn receipt_path(&self, name: &str) -> PathBuf {
        self.folder.join(HIDDEN).join(format!("written/{}.json", digest(&name.to_lowercase())))
    }
}

fn content(path: &Path) -> Result<String> {
    let hashed = File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
    hashed.map(|hash| hash.to_hex().to_string()).map_err(|cause| Error::io("read", path, cause))
}
