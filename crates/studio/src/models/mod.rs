//! The models that are installed, and the ways to get more.
//!
//! Each model is one folder. It is assembled under a hidden name and then renamed, so a folder that is visible is whole.

mod catalogue;
mod download;
mod error;
mod import;
mod model;
mod pull;
mod staging;

use std::fs;
use std::path::{Path, PathBuf};

use cosyvoice::ModelFiles;
use serde::Serialize;

pub use catalogue::{CATALOGUE, DEFAULT_MODEL, Entry, JAPANESE_DICTIONARY, Kind, MINI, RemoteFile, SYNTHETIC, Source};
pub use download::Hub;
pub use error::ModelError;
pub use model::Model;
pub use staging::Progress;

use crate::files::safe_name;
use crate::{Code, Error, Home, Result, Settings};
use staging::Staging;

/// One row of the list of models.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ModelInfo {
    /// What `--model` takes.
    pub name: String,
    /// What it is for.
    pub kind: Kind,
    /// A few words about it.
    pub description: String,
    /// Its size on disk, once installed.
    pub bytes: u64,
    /// How much an unfinished download has brought.
    pub downloaded: u64,
    /// Whether it is ready for use.
    pub installed: bool,
    /// Whether it speaks when no model is named.
    pub default: bool,
    /// Whether it is part of the program.
    pub built_in: bool,
}

/// The models of one [`Home`].
#[derive(Clone, Debug)]
pub struct Models {
    home: Home,
    catalogue: &'static [Entry],
    hub: Hub,
}

impl Models {
    /// Touches neither the disk nor the network.
    pub fn new(home: &Home) -> Self {
        Self::with_catalogue(home, CATALOGUE, Hub::from_environment())
    }

    /// Downloads other things, or from elsewhere.
    pub fn with_catalogue(home: &Home, catalogue: &'static [Entry], hub: Hub) -> Self {
        cosy_frontend::set_cache_dir(home.cache());
        Self { home: home.clone(), catalogue, hub }
    }

    /// The demo model, the catalogue, what was imported, and a default that is used in place.
    pub fn list(&self) -> Result<Vec<ModelInfo>> {
        let default = self.default_name()?.unwrap_or_else(|| MINI.into());
        let row = |name: &str, description: &str, bytes| ModelInfo {
            name: name.into(),
            kind: Kind::Speech,
            description: description.into(),
            bytes,
            downloaded: 0,
            installed: true,
            default: name == default,
            built_in: name == MINI,
        };
        let mut rows = vec![row(MINI, "A small demo model: English, in two voices", 0)];
        rows.extend(self.catalogue.iter().map(|entry| ModelInfo {
            kind: entry.kind,
            downloaded: bytes_under(&staging::folder(&self.home, entry.name)),
            installed: self.folder(entry.name).is_some(),
            ..row(entry.name, entry.description, entry.bytes())
        }));
        rows.extend(
            self.imported().iter().map(|name| row(name, "Imported", bytes_under(&self.home.models().join(name)))),
        );
        if !rows.iter().any(|row| row.default) {
            rows.push(ModelInfo { installed: Path::new(&default).exists(), ..row(&default, "Used in place", 0) });
        }
        Ok(rows)
    }

    /// The catalogue entry of this name.
    pub fn entry(&self, name: &str) -> Option<&'static Entry> {
        self.catalogue.iter().find(|entry| entry.name.eq_ignore_ascii_case(name))
    }

    /// The folder of an installed model.
    pub fn folder(&self, name: &str) -> Option<PathBuf> {
        (safe_name(name) == name).then(|| self.home.models().join(name.to_lowercase())).filter(|folder| folder.is_dir())
    }

    /// The folder of the most accurate Whisper that is installed.
    pub fn whisper(&self) -> Option<PathBuf> {
        self.installed(Kind::Whisper).and_then(|entry| self.folder(entry.name))
    }

    /// The file of the Japanese dictionary, if it is installed.
    pub fn japanese_dictionary(&self) -> Option<PathBuf> {
        let entry = self.installed(Kind::Dictionary)?;
        Some(self.folder(entry.name)?.join(entry.files.first()?.path))
    }

    /// The model of this name or path; with none, the default; with no default, the demo model as a stand-in.
    pub fn resolve(&self, requested: Option<&str>) -> Result<Model> {
        if let Some(requested) = requested {
            return self.open(requested);
        }
        match self.default_name()? {
            Some(name) => self.open(&name).map_err(|error| match error.cause() {
                Some(ModelError::Unknown(_)) => ModelError::DefaultGone(name).into(),
                _ => error,
            }),
            None => Ok(Model { is_stand_in: true, ..self.open(MINI)? }),
        }
    }

    /// Makes a model the default. A path is remembered, and its files are used where they are.
    pub fn set_default(&self, name_or_path: &str) -> Result<()> {
        let model = self.open(name_or_path)?;
        model.files.check()?;
        self.remember(&model.name)
    }

    /// Deletes a model with its part of the cache, or what an unfinished download of it has brought. A default used in
    /// place keeps its own files.
    pub fn remove(&self, name: &str) -> Result<()> {
        if name.eq_ignore_ascii_case(MINI) {
            return Err(ModelError::BuiltIn.into());
        }
        let is_this = |default: &mut String| default.to_lowercase() == name.to_lowercase();
        let is_here =
            self.folder(name).is_some() || safe_name(name) == name && staging::folder(&self.home, name).exists();
        if !is_here && !Settings::load(&self.home)?.model.as_mut().is_some_and(is_this) {
            let message = format!("no model named \"{name}\" is installed; see `cosy model list`");
            return Err(Error::new(Code::NotFound, message));
        }
        let staging = is_here.then(|| Staging::lock(&self.home, name)).transpose()?;
        Settings::update(&self.home, |settings| drop(settings.model.take_if(is_this)))?;
        // What a damaged model left cannot be found, and goes when the cache is full.
        let cached = self.open(name).map(|model| model.files.cache_folders(&self.home.cache())).unwrap_or_default();
        staging.map_or(Ok(()), Staging::uninstall)?;
        cached.iter().try_for_each(|folder| staging::remove_folder(folder))
    }

    fn open(&self, name: &str) -> Result<Model> {
        let (name, files) = match (self.entry(name), self.folder(name)) {
            _ if name.eq_ignore_ascii_case(MINI) => (MINI.into(), ModelFiles::mini()),
            _ if name == SYNTHETIC => (name.into(), ModelFiles::synthetic()),
            (Some(entry), _) if entry.kind != Kind::Speech => return Err(ModelError::NotSpeech(name.into()).into()),
            (_, Some(folder)) => (name.to_lowercase(), ModelFiles::open(&folder)?),
            _ if Path::new(name).exists() => {
                let path = std::path::absolute(name).map_err(|cause| Error::io("read", name.as_ref(), cause))?;
                (path.display().to_string(), ModelFiles::open(&path)?)
            }
            (Some(entry), None) => return Err(ModelError::NotInstalled(entry.name).into()),
            (None, None) => return Err(ModelError::Unknown(name.into()).into()),
        };
        Ok(Model { name, files, is_stand_in: false })
    }

    fn remember(&self, name: &str) -> Result<()> {
        Settings::update(&self.home, |settings| settings.model = Some(name.into())).map(drop)
    }

    fn default_name(&self) -> Result<Option<String>> {
        let any_installed =
            || self.installed(Kind::Speech).map(|entry| entry.name.to_owned()).or_else(|| self.imported().pop());
        Ok(Settings::load(&self.home)?.model.or_else(any_installed))
    }

    fn installed(&self, kind: Kind) -> Option<&'static Entry> {
        self.catalogue.iter().find(|entry| entry.kind == kind && self.folder(entry.name).is_some())
    }

    fn imported(&self) -> Vec<String> {
        let found = fs::read_dir(self.home.models()).into_iter().flatten().flatten();
        let mut names: Vec<String> = found.filter_map(|item| item.file_name().into_string().ok()).collect();
        names.retain(|name| name != MINI && self.entry(name).is_none() && self.folder(name).is_some());
        names.sort();
        names
    }
}

/// A size as people say it: "152 MB", "2.0 GB".
pub fn size_in_words(bytes: u64) -> String {
    match bytes {
        ..1_000_000_000 => format!("{} MB", bytes.div_ceil(1_000_000)),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

fn bytes_under(folder: &Path) -> u64 {
    let size = |item: fs::DirEntry| match item.metadata() {
        Ok(found) if found.is_dir() => bytes_under(&item.path()),
        found => found.map_or(0, |found| found.len()),
    };
    fs::read_dir(folder).into_iter().flatten().flatten().map(size).sum()
}
