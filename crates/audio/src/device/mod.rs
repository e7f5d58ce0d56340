//! Speakers and microphones, through cpal.

mod pacing;
mod player;
mod queue;
mod recorder;

use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, Stream, StreamConfig, SupportedBufferSize, SupportedStreamConfig};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};
pub use player::Player;
pub use queue::{PlayState, Playback};
pub use recorder::{Level, MAX_RECORDING_SECONDS, Recorder};

/// ALSA's default period can be a few milliseconds, too short while a model keeps every core busy.
const ALSA_PERIOD_SECONDS: f64 = 0.06;
/// A device that asks for nothing for this long has gone without saying so.
const STALL: Duration = Duration::from_secs(5);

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
    fn unavailable(self, cause: impl std::fmt::Display) -> Error {
        match self {
            Self::Output => Error::NoOutput(clause(cause)),
            Self::Input => Error::NoInput(clause(cause)),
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
        let host = cpal::default_host();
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
        let host = cpal::default_host();
        let device = match id {
            Some(id) => (id.parse().ok().and_then(|id| host.device_by_id(&id)))
                .ok_or_else(|| Error::UnknownDevice(id.to_owned()))?,
            None => self.default_device(&host).ok_or_else(|| self.unavailable("none was found"))?,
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

/// Whether a running stream's device is still there.
struct Health {
    failure: Option<String>,
    last_check: Instant,
    stalled_for: Duration,
}

impl Health {
    fn new() -> Self {
        Self { failure: None, last_check: Instant::now(), stalled_for: Duration::ZERO }
    }

    fn heard_from_device(&mut self) {
        self.stalled_for = Duration::ZERO;
    }

    fn report(&mut self, error: &cpal::Error) {
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            self.failure.get_or_insert_with(|| clause(error));
        }
    }

    fn check(&mut self) -> Result<()> {
        // One long gap between checks may be this process being suspended, so it counts for little.
        self.stalled_for += self.last_check.elapsed().min(STALL / 10);
        self.last_check = Instant::now();
        if self.stalled_for > STALL {
            self.failure.get_or_insert_with(|| "it no longer responds".to_owned());
        }
        self.failure.clone().map_or(Ok(()), |cause| Err(Error::DeviceLost(cause)))
    }
}

/// cpal's messages are sentences; ours quote them in brackets.
fn clause(cause: impl std::fmt::Display) -> String {
    cause.to_string().trim_end_matches('.').to_owned()
}

/// The state behind these locks stays valid if a holder panics, and an audio callback must not panic in turn.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
