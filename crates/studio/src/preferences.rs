//! What only the app remembers: its looks, what it has asked already, and the text in its editor.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::takes::SpeechRequest;
use crate::{Home, Result, files};

const FORMAT_VERSION: u32 = 1;

/// Light or dark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

/// The language of the app's own words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub enum Locale {
    #[default]
    System,
    English,
    Chinese,
}

/// The app's own state. It is written as the user types, so it has a file apart from the shared settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub struct Preferences {
    pub theme: Theme,
    pub locale: Locale,
    /// The user is past the first screen.
    pub welcomed: bool,
    /// The user has agreed to clone only voices that they may.
    pub may_clone: bool,
    /// The project to return to at the next start.
    pub open_project: Option<String>,
    /// What is in the editor.
    pub draft: SpeechRequest,
}

impl Preferences {
    /// The saved preferences, or the defaults if there are none.
    pub fn load(home: &Home) -> Result<Self> {
        Ok(files::read_versioned(&path(home), FORMAT_VERSION)?.unwrap_or_default())
    }

    /// Replaces the saved preferences.
    pub fn save(&self, home: &Home) -> Result<()> {
        files::write_versioned(&path(home), FORMAT_VERSION, self)
    }
}

fn path(home: &Home) -> PathBuf {
    home.root().join("app.json")
}
