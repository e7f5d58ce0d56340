//! Choices that the program and the app share.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::files::{self, Lock};
use crate::{Home, Result};

const FORMAT_VERSION: u32 = 1;

/// The user's saved choices; `None` leaves the choice to Cosy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The default model: an installed name, or a path that is used in place.
    pub model: Option<String>,
    /// The default voice.
    pub voice: Option<String>,
    /// The compute device, as `--device` names it.
    pub device: Option<String>,
    /// The number of CPU threads.
    pub threads: Option<usize>,
    /// The id of the playback device.
    pub audio_output: Option<String>,
    /// The id of the microphone.
    pub audio_input: Option<String>,
    /// The app's own choices, and any from a later release, kept as they are.
    #[serde(flatten)]
    pub other: serde_json::Map<String, serde_json::Value>,
}

impl Settings {
    /// The saved settings, or the defaults if there are none.
    pub fn load(home: &Home) -> Result<Self> {
        Ok(files::read_versioned(&path(home), FORMAT_VERSION)?.unwrap_or_default())
    }

    /// Changes the saved settings without losing another process's change, and returns them.
    pub fn update(home: &Home, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let _lock = Lock::wait(&home.root().join(".settings.lock"))?;
        let mut settings = Self::load(home)?;
        change(&mut settings);
        files::write_versioned(&path(home), FORMAT_VERSION, &settings)?;
        Ok(settings)
    }
}

fn path(home: &Home) -> PathBuf {
    home.root().join("settings.json")
}
