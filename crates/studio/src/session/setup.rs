//! What Settings does: models, the compute device and the sound devices.

use serde::Serialize;

use super::{Session, lock};
use crate::models::{Kind, ModelInfo};
use crate::speech::{Cancel, engine_options};
use crate::{Result, Settings, doctor};

/// A download reports about this many times, which is all that a progress bar can show.
const DOWNLOAD_STEPS: u64 = 2000;

/// What a model is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub enum ModelKind {
    Demo,
    Speech,
    Transcription,
    Dictionary,
}

/// One row of the list of models.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
pub struct ModelSummary {
    /// Its name, or its path if it is used in place.
    pub name: String,
    pub kind: ModelKind,
    pub bytes: f64,
    /// The bytes that an unfinished download has brought.
    pub downloaded: f64,
    pub installed: bool,
    /// It is the one that speaks.
    pub active: bool,
    pub downloadable: bool,
    pub removable: bool,
}

/// A speaker or a microphone.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
pub struct SoundDevice {
    pub id: String,
    pub name: String,
}

/// The connected devices of one direction, and the id of the chosen one unless the system chooses.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
pub struct DeviceList {
    pub chosen: Option<String>,
    pub all: Vec<SoundDevice>,
}

/// Speakers and microphones.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
pub struct SoundDevices {
    pub output: DeviceList,
    pub input: DeviceList,
}

impl Session {
    /// The demo model, the downloads and the user's own.
    pub fn list_models(&self) -> Result<Vec<ModelSummary>> {
        let summarise = |info: ModelInfo| ModelSummary {
            kind: match info.kind {
                Kind::Speech if info.built_in => ModelKind::Demo,
                Kind::Speech => ModelKind::Speech,
                Kind::Whisper => ModelKind::Transcription,
                Kind::Dictionary => ModelKind::Dictionary,
            },
            bytes: info.bytes as f64,
            downloaded: info.downloaded as f64,
            installed: info.installed,
            active: info.default,
            downloadable: self.models.entry(&info.name).is_some(),
            removable: !info.built_in && (info.installed || info.default || info.downloaded > 0),
            name: info.name,
        };
        Ok(self.models.list()?.into_iter().map(summarise).collect())
    }

    /// Loads the default model unless it is loaded, and names the device that it runs on.
    pub fn load_model(&self) -> Result<String> {
        self.engine.now(&self.models.resolve(None)?, |speaker| Ok(speaker.device_name()))
    }

    /// The doctor's report, as text to paste. The doctor loads the model itself, so the app's copy is freed for it.
    pub fn examine(&self) -> Result<String> {
        let (model, options) = (self.models.resolve(None)?, engine_options(&Settings::load(&self.home)?)?);
        let cancel = self.examining.start();
        self.engine.unloaded(|| Ok(doctor::examine(&self.home, &model, &options, &cancel)?.to_string()))
    }

    /// Downloads a model or the rest of it, reporting the bytes so far.
    pub fn download_model(&self, name: &str, report: &mut dyn FnMut(f64)) -> Result<()> {
        let cancel = Cancel::default();
        lock(&self.downloads).insert(name.into(), cancel.clone());
        let mut reported = 0;
        self.models.pull(name, &cancel, &mut |progress| {
            if progress.done.abs_diff(reported) > progress.total / DOWNLOAD_STEPS {
                reported = progress.done;
                report(reported as f64);
            }
        })
    }

    /// Stops a download, keeping what has arrived.
    pub fn pause_download(&self, name: &str) {
        lock(&self.downloads).get(name).inspect(|cancel| cancel.cancel());
    }

    /// Deletes a model. Windows cannot delete a file that is mapped, so nothing may be loaded meanwhile.
    pub fn remove_model(&self, name: &str) -> Result<()> {
        self.engine.unloaded(|| self.models.remove(name))
    }

    /// The sound devices. A computer with no sound system has empty lists.
    pub fn sound_devices(&self) -> Result<SoundDevices> {
        let settings = Settings::load(&self.home)?;
        let list = |chosen, found: cosy_audio::Result<Vec<cosy_audio::Device>>| DeviceList {
            chosen,
            all: found.into_iter().flatten().map(|device| SoundDevice { id: device.id, name: device.name }).collect(),
        };
        Ok(SoundDevices {
            output: list(settings.audio_output, cosy_audio::output_devices()),
            input: list(settings.audio_input, cosy_audio::input_devices()),
        })
    }
}
