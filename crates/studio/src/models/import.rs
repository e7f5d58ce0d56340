//! Installing a model from files that the user already has.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use cosyvoice::{Cancel, ModelFiles};

use super::catalogue::SYNTHETIC;
use super::staging::{Meter, Staging, size};
use super::{Entry, Kind, MINI, ModelError, Models, Progress, RemoteFile};
use crate::files::safe_name;
use crate::{Error, Result};

/// One file to copy.
struct Item {
    from: PathBuf,
    relative: PathBuf,
    /// What it must be, if it belongs to a catalogue entry.
    pinned: Option<&'static RemoteFile>,
}

impl Models {
    /// Copies the files that a model needs into the library, with no network, and returns its name.
    ///
    /// A speech model is named after `source` unless `name` is given, and becomes the default. A Whisper or the
    /// dictionary is recognised, and takes its name from the catalogue.
    pub fn import(
        &self,
        source: &Path,
        name: Option<&str>,
        cancel: &Cancel,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<String> {
        let source = std::path::absolute(source).map_err(|cause| Error::io("read", source, cause))?;
        fs::metadata(&source).map_err(|cause| Error::io("read", &source, cause))?;
        let recognised =
            self.catalogue.iter().find_map(|entry| Some((entry.name.to_owned(), match_entry(entry, &source)?)));
        let is_speech = recognised.is_none();
        let (name, items) = match recognised {
            Some(recognised) => recognised,
            None => (self.free_name(&source, name)?, speech_items(&source)?),
        };

        let staging = Staging::lock(&self.home, &name)?;
        if staging.target.exists() {
            return Err(ModelError::NameTaken(name).into());
        }
        staging.discard()?;
        let total = items.iter().map(|item| size(&item.from)).sum();
        staging.check_room(total)?;
        let mut meter = Meter::new(total, cancel, progress);
        let installed = items.iter().try_for_each(|item| item.copy(&staging, &mut meter)).and_then(|()| {
            if is_speech {
                ModelFiles::open(&staging.folder)?.check()?;
            }
            staging.install()
        });
        staging.discard()?;
        installed?;
        if is_speech {
            self.remember(&name)?;
        }
        Ok(name)
    }

    fn free_name(&self, source: &Path, wanted: Option<&str>) -> Result<String> {
        let own = if source.is_dir() { source.file_name() } else { source.file_stem() };
        let name = safe_name(&wanted.unwrap_or(&own.unwrap_or("model".as_ref()).to_string_lossy()).to_lowercase());
        match (name == MINI || name == SYNTHETIC || self.entry(&name).is_some(), wanted) {
            (false, _) => Ok(name),
            (true, None) => Ok(format!("{name}-imported")),
            (true, Some(_)) => Err(ModelError::NameTaken(name).into()),
        }
    }
}

fn folder_of(source: &Path) -> &Path {
    if source.is_dir() { source } else { source.parent().unwrap_or(source) }
}

/// Speech models are not matched this way, since a fine-tune has the sizes of the original.
fn match_entry(entry: &'static Entry, source: &Path) -> Option<Vec<Item>> {
    let item = |file: &'static RemoteFile| {
        let from =
            if entry.files.len() == 1 && source.is_file() { source.into() } else { folder_of(source).join(file.path) };
        (size(&from) == file.bytes).then(|| Item { from, relative: file.path.into(), pinned: Some(file) })
    };
    if entry.kind == Kind::Speech { None } else { entry.files.iter().map(item).collect() }
}

fn speech_items(source: &Path) -> Result<Vec<Item>> {
    let files = ModelFiles::open(source)?;
    files.check()?;
    let item = |from: PathBuf| {
        let relative = from.strip_prefix(folder_of(source)).unwrap_or(from.file_name().unwrap_or_default().as_ref());
        Item { relative: relative.into(), from: from.clone(), pinned: None }
    };
    Ok(files.paths().into_iter().map(item).collect())
}

impl Item {
    fn copy(&self, staging: &Staging, meter: &mut Meter) -> Result<()> {
        let to = staging.place(&self.relative)?;
        let unwritable = |cause| Error::io("write", &to, cause);
        let mut output = File::create(&to).map_err(unwritable)?;
        meter.next_file(&self.relative.to_string_lossy(), size(&self.from));
        meter.read(&self.from, |block| output.write_all(block).map_err(unwritable))?;
        output.sync_all().map_err(unwritable)?;
        match self.pinned {
            Some(file) if !meter.verify(&to, file)? => Err(ModelError::WrongHash(self.from.clone()).into()),
            _ => Ok(()),
        }
    }
}
