//! Speakers and microphones, through cpal.

mod health;
mod pacing;
mod player;
mod queue;
mod recorder;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, Stream, StreamConfig, SupportedBufferSize, SupportedStreamConfig};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};
use health::Health;
pub use player::Player;
pub use queue::{PlayState, Playback};
pub use recorder::{Level, MAX_RECORDING_SECONDS, Recorder};

/// ALSA's default period can be a few milliseconds, too short while a model keeps every core busy.
const ALSA_PERIOD_SECONDS: f64 = 0.06;

/// A sound output or input.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Device {
    /// Stable across runs, so it can be kept in settings.
    pub id: String,
    pub name: String,
    pub is_default: bool,
}

/// The devices that can play, the default first.
pub fn output_devices() -> Result<Vec<Device>> {
    Direction::Output.list()
}

/// The devices that can record, the default first.
pub fn input_devices() -> Result<Vec<Device>> {
    Direction::Input.list()
}

#[derive(Clone, Copy)]
enum Direction {
    Output,
    Input,
}

impl Direction {
    fn unavailable(self, cause: cpal::Error) -> Error {
        let cause = match cause.kind() {
            ErrorKind::DeviceNotAvailable => "none is connected".to_owned(),
            _ => clause(&cause),
        };
        match self {
            Self::Output => Error::NoOutput(cause),
            Self::Input => Error::NoInput(cause),
        }
    }

    fn default_device(self, host: &cpal::Host) -> Option<cpal::Device> {
        match self {
            Self::Output => host.default_output_device(),
            Self::Input => host.default_input_device(),
        }
    }

    fn config(self, device: &cpal::Device) -> Result<SupportedStreamConfig> {
        let config = match self {
            Self::Output => device.default_output_config(),
            Self::Input => device.default_input_config(),
        };
        config.map_err(|cause| self.unavailable(cause))
    }

    fn list(self) -> Result<Vec<Device>> {
        let host = host();
        let all = match self {
            Self::Output => host.output_devices(),
            Self::Input => host.input_devices(),
        };
        let default = self.default_device(&host);
        let default_id = default.as_ref().and_then(|device| device.id().ok());
        let mut devices: Vec<Device> = Vec::new();
        for device in default.into_iter().chain(all.map_err(|cause| self.unavailable(cause))?) {
            let (Ok(id), Ok(description)) = (device.id(), device.description()) else { continue };
            // ALSA lists plug-ins that lead nowhere, and one that discards its input.
            let is_real = id.id() != "null" && self.config(&device).is_ok();
            if is_real && devices.iter().all(|listed| listed.id != id.to_string()) {
                let is_default = Some(&id) == default_id.as_ref();
                devices.push(Device { id: id.to_string(), name: description.name().to_owned(), is_default });
            }
        }
        Ok(devices)
    }

    /// The device with this id, or the default one, and the format that it prefers.
    fn find(self, id: Option<&str>) -> Result<(cpal::Device, SupportedStreamConfig)> {
        let host = host();
        let device = match id {
            Some(id) => (id.parse().ok().and_then(|id| host.device_by_id(&id)))
                .ok_or_else(|| Error::UnknownDevice(id.to_owned()))?,
            None => self.default_device(&host).ok_or_else(|| self.unavailable(ErrorKind::DeviceNotAvailable.into()))?,
        };
        let config = self.config(&device)?;
        Ok((device, config))
    }

    /// Starts a stream with a buffer that suits us, or failing that with the device's own.
    fn start(
        self,
        supported: &SupportedStreamConfig,
        build: impl Fn(StreamConfig) -> Result<Stream, cpal::Error>,
    ) -> Result<Stream> {
        let mut preferred = supported.config();
        if let (true, &SupportedBufferSize::Range { min, max }) = (cfg!(target_os = "linux"), supported.buffer_size()) {
            let period = (ALSA_PERIOD_SECONDS * f64::from(supported.sample_rate())) as u32;
            preferred.buffer_size = BufferSize::Fixed(period.max(min).min(max));
        }
        let stream = build(preferred).or_else(|_| build(supported.config()));
        stream.and_then(|stream| stream.play().map(|()| stream)).map_err(|cause| self.unavailable(cause))
    }
}

/// Calls a function that is generic over the sample type with the type that the device uses.
macro_rules! with_sample_type {
    ($format:expr, $function:ident($($argument:expr),*)) => {
        match $format {
            cpal::SampleFormat::F64 => $function::<f64>($($argument),*),
            cpal::SampleFormat::I32 => $function::<i32>($($argument),*),
            cpal::SampleFormat::I24 => $function::<cpal::I24>($($argument),*),
            cpal::SampleFormat::I16 => $function::<i16>($($argument),*),
            cpal::SampleFormat::U8 => $function::<u8>($($argument),*),
            _ => $function::<f32>($($argument),*),
        }
    };
}
use with_sample_type;

fn host() -> cpal::Host {
    // Left alone, ALSA prints a dozen lines about its configuration for each device that is not there.
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
    cpal::default_host()
}

/// cpal's messages are sentences; ours quote them in brackets.
fn clause(cause: &cpal::Error) -> String {
    cause.to_string().trim_end_matches('.').to_owned()
}

/// The state behind these locks stays valid if a holder panics, and an audio callback must not panic in turn.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
