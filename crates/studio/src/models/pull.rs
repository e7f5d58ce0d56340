//! Installing or repairing a catalogue entry.

use std::fs;
use std::path::{Path, PathBuf};

use cosyvoice::Cancel;

use super::staging::{Meter, Staging, rename, size};
use super::{Kind, MINI, ModelError, Models, Progress, RemoteFile};
use crate::{Code, Error, Result};

impl Models {
    /// Downloads a catalogue entry; a speech model becomes the default.
    ///
    /// Cancelling keeps what has arrived, and the next call goes on from there. If the entry is installed, its files
    /// are checked and only damaged ones are downloaded.
    pub fn pull(&self, name: &str, cancel: &Cancel, progress: &mut dyn FnMut(Progress)) -> Result<()> {
        let entry = self.entry(name).ok_or_else(|| self.not_in_catalogue(name))?;
        let staging = Staging::lock(&self.home, entry.name)?;
        staging.check_room(entry.files.iter().map(|file| self.still_needed(file, &staging)).sum())?;

        let mut meter = Meter::new(entry.bytes(), cancel, progress);
        let is_repair = staging.target.exists();
        for file in entry.files {
            meter.next_file(file.path, file.bytes);
            let installed = staging.target.join(file.path);
            if is_repair && meter.verify(&installed, file)? {
                continue;
            }
            let staged = staging.place(file.path)?;
            self.stage(file, &staged, &mut meter)?;
            if is_repair {
                rename(&staged, &installed)?;
            }
        }
        if is_repair { staging.discard() } else { staging.install() }?;
        if entry.kind == Kind::Speech { self.remember(entry.name) } else { Ok(()) }
    }

    fn stage(&self, file: &RemoteFile, staged: &Path, meter: &mut Meter) -> Result<()> {
        for twin in self.twins(file) {
            if !staged.exists() && meter.verify(&twin, file)? && fs::hard_link(&twin, staged).is_ok() {
                return Ok(());
            }
        }
        self.hub.download(file, staged, meter)
    }

    /// Installed files that should have the same content, as the official and RL models mostly do.
    fn twins(&self, file: &RemoteFile) -> impl Iterator<Item = PathBuf> {
        self.catalogue.iter().filter_map(|entry| {
            let twin = entry.files.iter().find(|other| other.sha256 == file.sha256)?;
            Some(self.folder(entry.name)?.join(twin.path)).filter(|path| size(path) == file.bytes)
        })
    }

    fn still_needed(&self, file: &RemoteFile, staging: &Staging) -> u64 {
        if self.twins(file).next().is_some() {
            0
        } else {
            file.bytes.saturating_sub(size(&staging.folder.join(file.path)))
        }
    }

    fn not_in_catalogue(&self, name: &str) -> Error {
        if name.eq_ignore_ascii_case(MINI) {
            return ModelError::BuiltIn.into();
        }
        let names: Vec<_> = self.catalogue.iter().map(|entry| entry.name).collect();
        Error::new(Code::NotFound, format!("there is no download named \"{name}\"; choose from {}", names.join(", ")))
    }
}
