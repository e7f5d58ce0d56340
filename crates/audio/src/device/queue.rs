//! What a player does, apart from the device: keep the audio, and decide what is heard next.

use std::collections::VecDeque;

use serde::Serialize;

use super::pacing::Pacing;
use crate::Resampler;
use crate::level::quantize;

/// Audio is kept in pages, so that growing never copies it while the device waits for the lock.
const PAGE: usize = 1 << 16;
/// How many samples are resampled at a time.
const STEP: usize = 256;

/// What a player is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlayState {
    /// Waiting for enough audio to play without stuttering.
    Buffering,
    Playing,
    Paused,
    /// Everything was heard, or the player was stopped.
    Ended,
}

/// A player's state at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Playback {
    pub state: PlayState,
    /// The place being heard, in seconds.
    pub position: f64,
    /// The seconds of audio given so far.
    pub available: f64,
}

pub(super) struct Queue {
    rate: f64,
    device_rate: f64,
    /// 16-bit, as an exported file is, which halves the memory of a long reading.
    pages: Vec<Vec<i16>>,
    len: usize,
    /// The next sample to resample.
    cursor: usize,
    resampler: Resampler,
    resampled: VecDeque<f32>,
    /// How far the device has been fed, and how far it has played, in seconds of the audio.
    fed: f64,
    heard: f64,
    /// Seconds of silence fed since the last sound.
    silence: f64,
    pacing: Pacing,
    buffering: bool,
    drained: bool,
    pub(super) paused: bool,
    pub(super) finished: bool,
    pub(super) stopped: bool,
}

impl Queue {
    pub(super) fn new(rate: u32, device_rate: u32) -> Self {
        Self {
            rate: rate.into(),
            device_rate: device_rate.into(),
            pages: Vec::new(),
            len: 0,
            cursor: 0,
            resampler: Resampler::new(rate, device_rate),
            resampled: VecDeque::new(),
            fed: 0.0,
            heard: 0.0,
            silence: 0.0,
            pacing: Pacing::default(),
            buffering: true,
            drained: false,
            paused: false,
            finished: false,
            stopped: false,
        }
    }

    pub(super) fn expect(&mut self, seconds: f64, now: f64) {
        self.pacing.expect(seconds, now);
    }

    pub(super) fn push(&mut self, samples: &[f32], now: f64) {
        if samples.is_empty() || self.stopped {
            return;
        }
        for &sample in samples {
            if self.len.is_multiple_of(PAGE) {
                self.pages.push(Vec::with_capacity(PAGE));
            }
            self.pages[self.len / PAGE].push(quantize(sample, 16) as i16);
            self.len += 1;
        }
        self.pacing.receive(samples.len() as f64 / self.rate, now);
    }

    pub(super) fn seek(&mut self, seconds: f64) {
        self.cursor = ((seconds * self.rate) as usize).min(self.len);
        self.resampler.reset();
        self.resampled.clear();
        self.fed = self.cursor as f64 / self.rate;
        self.heard = self.fed;
        self.drained = false;
    }

    pub(super) fn status(&self) -> Playback {
        let state = match self {
            Self { stopped: true, .. } | Self { drained: true, .. } => PlayState::Ended,
            Self { paused: true, .. } => PlayState::Paused,
            Self { buffering: true, .. } => PlayState::Buffering,
            _ => PlayState::Playing,
        };
        let available = self.len as f64 / self.rate;
        Playback { state, position: self.heard.min(available), available }
    }

    /// Fills the device's next buffer, which will be heard `latency` seconds from `now`.
    pub(super) fn fill(&mut self, output: &mut [f32], latency: f64, now: f64) {
        let unplayed = (self.len - self.cursor) as f64 / self.rate;
        self.buffering &= !self.finished && unplayed < self.pacing.needed(now);
        self.heard = self.heard.max(self.fed - (latency - self.silence).max(0.0));

        let mut filled = 0;
        if !(self.buffering || self.paused || self.stopped) {
            self.resample_at_least(output.len());
            filled = output.len().min(self.resampled.len());
            output.iter_mut().zip(self.resampled.drain(..filled)).for_each(|(slot, sample)| *slot = sample);
            self.buffering = filled < output.len() && !self.finished;
            self.drained |= filled == 0 && self.finished && self.silence >= latency;
        }
        output[filled..].fill(0.0);
        self.fed += filled as f64 / self.device_rate;
        self.silence = if filled > 0 { 0.0 } else { self.silence } + (output.len() - filled) as f64 / self.device_rate;
    }

    fn resample_at_least(&mut self, wanted: usize) {
        while self.resampled.len() < wanted && self.cursor < self.len {
            let page = &self.pages[self.cursor / PAGE][self.cursor % PAGE..];
            let step: Vec<f32> = page.iter().take(STEP).map(|&sample| f32::from(sample) / 32_768.0).collect();
            self.cursor += step.len();
            self.resampled.extend(self.resampler.push(&step));
        }
        if self.resampled.len() < wanted && self.finished {
            self.resampled.extend(self.resampler.finish());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resample;

    /// Three seconds that never touch zero, on the 16-bit grid.
    fn sound() -> Vec<f32> {
        (0..72_000).map(|i| (8000 + i % 4000) as f32 / 32_768.0).collect()
    }

    fn play(queue: &mut Queue, buffers: usize, now: f64) -> Vec<f32> {
        let mut heard = vec![1.0; buffers * 480];
        heard.chunks_mut(480).for_each(|buffer| queue.fill(buffer, 0.05, now));
        heard
    }

    fn queue_with_all_of_it(device_rate: u32) -> Queue {
        let mut queue = Queue::new(24_000, device_rate);
        queue.push(&sound(), 0.0);
        queue.finished = true;
        queue
    }

    #[test]
    fn everything_is_heard_at_the_devices_rate_before_it_ends() {
        let mut queue = queue_with_all_of_it(48_000);
        assert_eq!(play(&mut queue, 300, 0.0), resample(&sound(), 24_000, 48_000));
        play(&mut queue, 2, 0.0);
        assert_eq!(queue.status().state, PlayState::Playing, "the device still holds 30 ms");
        play(&mut queue, 5, 0.0);
        assert_eq!(queue.status().state, PlayState::Ended);
        assert!((queue.status().position - 3.0).abs() < 1e-6);
    }

    #[test]
    fn running_dry_waits_and_loses_nothing() {
        let (sound, mut queue) = (sound(), Queue::new(24_000, 24_000));
        queue.push(&sound[..24_000], 0.1);
        let mut heard = play(&mut queue, 60, 0.1);
        assert_eq!(queue.status().state, PlayState::Buffering);

        queue.push(&sound[24_000..30_000], 3.0);
        assert!(play(&mut queue, 5, 3.0).iter().all(|&sample| sample == 0.0), "a scrap is not worth starting for");
        queue.push(&sound[30_000..], 4.0);
        queue.finished = true;
        heard.extend(play(&mut queue, 100, 4.0));
        heard.retain(|&sample| sample != 0.0);
        assert_eq!(heard, sound);
    }

    #[test]
    fn pausing_keeps_the_place_and_seeking_moves_it() {
        let (sound, mut queue) = (sound(), queue_with_all_of_it(24_000));
        play(&mut queue, 50, 0.0);
        queue.paused = true;
        assert_eq!(play(&mut queue, 10, 0.0), [0.0; 4800]);
        assert!((queue.status().position - 1.0).abs() < 1e-6);
        queue.paused = false;
        assert_eq!(play(&mut queue, 1, 0.0), sound[24_000..24_480]);

        play(&mut queue, 200, 0.0);
        queue.seek(0.25);
        assert_eq!(queue.status(), Playback { state: PlayState::Playing, position: 0.25, available: 3.0 });
        assert_eq!(play(&mut queue, 1, 0.0), sound[6000..6480]);
    }
}
