//! Loudness as ITU-R BS.1770 measures it.

use std::convert::Infallible;

use ebur128::{EbuR128, Mode};
use serde::{Deserialize, Serialize};

use crate::{Limiter, amplitude};

/// The standard's measuring block.
const BLOCK_SECONDS: f64 = 0.4;
/// The standard's absolute gate.
const SILENCE_LUFS: f64 = -70.0;
const CLOSE_ENOUGH_LU: f64 = 0.2;
const MAX_PASSES: usize = 5;
/// The least loudness that a decibel of gain is taken to bring, which bounds the squeezing for a target out of reach.
const MIN_RESPONSE: f64 = 0.3;

/// How loud a recording is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Loudness {
    /// Integrated loudness; `None` for silence.
    pub lufs: Option<f64>,
    /// The true peak, which counts peaks between samples, as an amplitude.
    pub peak: f32,
}

impl Loudness {
    /// Measures a whole recording.
    pub fn of(samples: &[f32], rate: u32) -> Self {
        let mut meter = LoudnessMeter::new(rate);
        meter.push(samples);
        meter.loudness()
    }

    /// The factor that brings the recording to `lufs`; 1 for silence.
    pub fn gain_to(&self, lufs: f64) -> f32 {
        self.lufs.map_or(1.0, |measured| amplitude(lufs - measured))
    }
}

/// Measures a stream of any length in constant memory.
pub struct LoudnessMeter {
    meter: EbuR128,
    samples: u64,
}

impl LoudnessMeter {
    /// # Panics
    /// If `rate` is not an audio rate (16 Hz to 2.8 MHz).
    pub fn new(rate: u32) -> Self {
        let meter = EbuR128::new(1, rate, Mode::I | Mode::HISTOGRAM | Mode::TRUE_PEAK).expect("an audio rate");
        Self { meter, samples: 0 }
    }

    /// Takes more input.
    pub fn push(&mut self, samples: &[f32]) {
        self.meter.add_frames_f32(samples).expect("mono samples are always whole frames");
        self.samples += samples.len() as u64;
    }

    /// The loudness of everything so far.
    pub fn loudness(&self) -> Loudness {
        let seconds = self.samples as f64 / f64::from(self.meter.rate());
        // A single word can be shorter than a block: measure the block, and discount its empty part.
        let lufs = if seconds < BLOCK_SECONDS {
            self.meter.loudness_momentary().map(|lufs| lufs + 10.0 * (BLOCK_SECONDS / seconds).log10())
        } else {
            self.meter.loudness_global()
        };
        Loudness {
            lufs: lufs.ok().filter(|&lufs| lufs > SILENCE_LUFS),
            peak: self.meter.true_peak(0).unwrap_or_default() as f32,
        }
    }
}

/// A loudness to reach, and a level that no peak may pass.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub lufs: f64,
    /// The highest true peak, in decibels relative to full scale.
    pub ceiling_db: f64,
}

impl Target {
    /// A comfortable level for speech on its own.
    pub const SPEECH: Self = Self { lufs: -18.0, ceiling_db: -1.0 };
    /// What podcast platforms ask for.
    pub const PODCAST: Self = Self { lufs: -16.0, ceiling_db: -1.5 };
    /// Inside ACX's limits: RMS from −23 to −18 dB, and peaks under −3 dB.
    pub const AUDIOBOOK: Self = Self { lufs: -20.0, ceiling_db: -3.2 };

    /// Finds the gain that reaches this loudness. `measure` gives the loudness after a gain and a [`Limiter`];
    /// it is called first with 1, and last with the gain that is returned.
    pub fn find_gain<E>(self, mut measure: impl FnMut(f32) -> Result<Option<f64>, E>) -> Result<f32, E> {
        let (mut gain_db, mut response, mut reached) = (0.0, 1.0, measure(1.0)?);
        // Limiting takes back part of the gain, so each pass corrects it by how much the last one achieved.
        for _ in 0..MAX_PASSES {
            let Some(before) = reached.filter(|lufs| (lufs - self.lufs).abs() >= CLOSE_ENOUGH_LU) else { break };
            let step = (self.lufs - before) / response;
            gain_db += step;
            reached = measure(amplitude(gain_db))?;
            response = reached.map_or(1.0, |after| ((after - before) / step).clamp(MIN_RESPONSE, 1.0));
        }
        Ok(amplitude(gain_db))
    }
}

/// Brings a recording to the target's loudness, limiting the peaks that would pass its ceiling. Silence stays silent.
pub fn normalize(samples: &mut [f32], rate: u32, target: Target) {
    let mut limited = Vec::new();
    let Ok(_) = target.find_gain(|gain| {
        let mut limiter = Limiter::new(rate, gain, target.ceiling_db);
        limited = limiter.push(samples);
        limited.extend(limiter.finish());
        Ok::<_, Infallible>(Loudness::of(&limited, rate).lufs)
    });
    samples.copy_from_slice(&limited);
}
