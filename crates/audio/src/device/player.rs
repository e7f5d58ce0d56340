use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cpal::traits::DeviceTrait;
use cpal::{FromSample, OutputCallbackInfo, SizedSample, Stream, StreamConfig};

use super::queue::{PlayState, Playback, Queue};
use super::{Direction, Health, lock, with_sample_type};
use crate::Result;

const POLL: Duration = Duration::from_millis(10);

/// Plays audio while it is still being generated.
///
/// It measures how fast audio arrives and starts as soon as it can play to the end without a gap: at once on a fast
/// machine, and after a wait on a slow one. Clones control the same sound, and dropping the last one stops it.
#[derive(Clone)]
pub struct Player {
    shared: Arc<Mutex<Shared>>,
    stream: Arc<Mutex<Option<Stream>>>,
    opened: Instant,
}

struct Shared {
    queue: Queue,
    health: Health,
}

impl Player {
    /// Opens the output with this [id](crate::Device::id), or the default one, for audio at `rate`.
    pub fn open(device_id: Option<&str>, rate: u32) -> Result<Self> {
        let (device, supported) = Direction::Output.find(device_id)?;
        let queue = Queue::new(rate, supported.sample_rate());
        let shared = Arc::new(Mutex::new(Shared { queue, health: Health::new() }));
        let opened = Instant::now();
        let stream = Direction::Output.start(&supported, |config| {
            with_sample_type!(supported.sample_format(), build_stream(&device, config, &shared, opened))
        })?;
        Ok(Self { shared, stream: Arc::new(Mutex::new(Some(stream))), opened })
    }

    /// Says that generation starts now, and roughly how much audio it will give in all.
    pub fn expect_seconds(&self, seconds: f64) {
        lock(&self.shared).queue.expect(seconds, self.opened.elapsed().as_secs_f64());
    }

    /// Appends audio without waiting. Fails once the device has gone.
    pub fn push(&self, samples: &[f32]) -> Result<()> {
        let now = self.opened.elapsed().as_secs_f64();
        // A block at a time, so that the device never waits long for the lock.
        samples.chunks(1 << 16).for_each(|block| lock(&self.shared).queue.push(block, now));
        self.status().map(drop)
    }

    /// Says that no more audio is coming, so whatever is waiting can play.
    pub fn finish(&self) {
        lock(&self.shared).queue.finished = true;
    }

    /// Finishes, and blocks until everything has been heard or `cancelled` returns true, which stops the sound.
    pub fn wait(&self, cancelled: impl Fn() -> bool) -> Result<()> {
        self.finish();
        while self.status()?.state != PlayState::Ended {
            if cancelled() {
                self.stop();
            }
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    /// Falls silent, keeping the place.
    pub fn pause(&self) {
        lock(&self.shared).queue.paused = true;
    }

    /// Goes on from where it was paused.
    pub fn resume(&self) {
        lock(&self.shared).queue.paused = false;
    }

    /// Moves to a place in the audio given so far, even after the end was reached.
    pub fn seek(&self, seconds: f64) {
        lock(&self.shared).queue.seek(seconds);
    }

    /// Stops for good, dropping even what the device had been given, and releases the device.
    pub fn stop(&self) {
        lock(&self.shared).queue.stopped = true;
        lock(&self.stream).take();
    }

    /// Where playback stands. Fails once the device has gone.
    pub fn status(&self) -> Result<Playback> {
        let mut shared = lock(&self.shared);
        let playback = shared.queue.status();
        if playback.state != PlayState::Ended {
            shared.health.check()?;
        }
        Ok(playback)
    }
}

fn build_stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    shared: &Arc<Mutex<Shared>>,
    opened: Instant,
) -> Result<Stream, cpal::Error> {
    let channels = usize::from(config.channels);
    let (for_sound, for_errors) = (Arc::clone(shared), Arc::clone(shared));
    let mut mono = Vec::new();
    let fill = move |output: &mut [T], info: &OutputCallbackInfo| {
        let latency = info.timestamp().playback.saturating_duration_since(info.timestamp().callback);
        mono.resize(output.len() / channels, 0.0);
        let mut shared = lock(&for_sound);
        shared.health.heard_from_device();
        shared.queue.fill(&mut mono, latency.as_secs_f64(), opened.elapsed().as_secs_f64());
        for (frame, sample) in output.chunks_mut(channels).zip(&mono) {
            // Speech belongs on the front pair of a surround system.
            let (front, others) = frame.split_at_mut(channels.min(2));
            front.fill(T::from_sample(sample.clamp(-1.0, 0.9999)));
            others.fill(T::EQUILIBRIUM);
        }
    };
    device.build_output_stream(config, fill, move |error| lock(&for_errors).health.report(&error), None)
}
