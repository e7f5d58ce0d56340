use std::sync::{Arc, Mutex};

use cpal::traits::DeviceTrait;
use cpal::{FromSample, InputCallbackInfo, SizedSample, Stream, StreamConfig};
use serde::Serialize;

use super::{Direction, Health, lock, with_sample_type};
use crate::level::mix_down;
use crate::{Clip, Error, Result, peak, rms};

/// A recording stops growing at this length, in case it was forgotten.
pub const MAX_RECORDING_SECONDS: u32 = 600;
/// The meter shows the last tenth of a second.
const METER_WINDOWS_A_SECOND: u32 = 10;

/// A reading for a level meter.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Level {
    /// As an amplitude; 1 means clipping.
    pub peak: f32,
    /// As an amplitude.
    pub rms: f32,
    /// How much has been recorded.
    pub seconds: f64,
}

/// Records from a microphone until it is finished or dropped.
pub struct Recorder {
    shared: Arc<Mutex<Shared>>,
    stream: Stream,
}

struct Shared {
    clip: Clip,
    health: Health,
}

impl Recorder {
    /// Starts recording from the input with this [id](crate::Device::id), or the default one.
    pub fn start(device_id: Option<&str>) -> Result<Self> {
        let (device, supported) = Direction::Input.find(device_id)?;
        let rate = supported.sample_rate();
        let clip = Clip { samples: Vec::with_capacity(60 * rate as usize), rate };
        let shared = Arc::new(Mutex::new(Shared { clip, health: Health::new() }));
        let stream = Direction::Input.start(&supported, |config| {
            with_sample_type!(supported.sample_format(), build_stream(&device, config, &shared))
        })?;
        Ok(Self { shared, stream })
    }

    /// The current level. Fails once the device has gone; [`finish`](Self::finish) still gives what was recorded.
    pub fn level(&self) -> Result<Level> {
        let mut shared = lock(&self.shared);
        shared.health.check()?;
        let Clip { samples, rate } = &shared.clip;
        let recent = &samples[samples.len().saturating_sub((rate / METER_WINDOWS_A_SECOND) as usize)..];
        Ok(Level { peak: peak(recent), rms: rms(recent), seconds: shared.clip.seconds() })
    }

    /// Stops, and gives the recording.
    pub fn finish(self) -> Result<Clip> {
        drop(self.stream);
        let mut shared = lock(&self.shared);
        // A system that denies the microphone to a program often gives it zeros instead of an error.
        if peak(&shared.clip.samples) == 0.0 {
            shared.health.check()?;
            return Err(Error::MutedInput);
        }
        Ok(Clip { samples: std::mem::take(&mut shared.clip.samples), rate: shared.clip.rate })
    }
}

fn build_stream<T: SizedSample>(
    device: &cpal::Device,
    config: StreamConfig,
    shared: &Arc<Mutex<Shared>>,
) -> Result<Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let channels = usize::from(config.channels);
    let (for_sound, for_errors) = (Arc::clone(shared), Arc::clone(shared));
    let mut interleaved: Vec<f32> = Vec::new();
    let keep = move |input: &[T], _: &InputCallbackInfo| {
        interleaved.clear();
        interleaved.extend(input.iter().map(|sample| sample.to_sample::<f32>()));
        let mut shared = lock(&for_sound);
        shared.health.heard_from_device();
        if shared.clip.seconds() < f64::from(MAX_RECORDING_SECONDS) {
            shared.clip.samples.extend(mix_down(&interleaved, channels));
        }
    };
    device.build_input_stream(config, keep, move |error| lock(&for_errors).health.report(&error), None)
}
