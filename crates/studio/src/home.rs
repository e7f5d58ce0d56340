//! Where Cosy keeps things.

use std::path::{Path, PathBuf};

use crate::{Code, Error, Result};

/// The folder that holds a user's voices, models, projects and settings. Nothing is created until it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    root: PathBuf,
    cache: PathBuf,
}

impl Home {
    /// `COSY_HOME` if it is set, and otherwise the platform's data and cache folders.
    pub fn locate() -> Result<Self> {
        if let Some(root) = std::env::var_os("COSY_HOME").filter(|root| !root.is_empty()) {
            return Ok(Self::at(root));
        }
        let (data, cache) = dirs::data_local_dir()
            .zip(dirs::cache_dir())
            .ok_or_else(|| Error::new(Code::NotFound, "this user has no home folder; set COSY_HOME to a folder"))?;
        // On Windows the two are one folder, hence the extra level.
        Ok(Self { root: data.join("cosy"), cache: cache.join("cosy").join("cache") })
    }

    /// A home with everything, the cache included, under `root`.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        let root = root.into();
        Self { cache: root.join("cache"), root }
    }

    /// The folder itself.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Installed models, one folder each.
    pub fn models(&self) -> PathBuf {
        self.root.join("models")
    }

    /// The voice library.
    pub fn voices(&self) -> PathBuf {
        self.root.join("voices")
    }

    /// The app's projects.
    pub fn projects(&self) -> PathBuf {
        self.root.join("projects")
    }

    /// The app's history of takes.
    pub fn takes(&self) -> PathBuf {
        self.root.join("takes")
    }

    /// What can be deleted at any time and is then made again.
    pub fn cache(&self) -> PathBuf {
        self.cache.clone()
    }
}
