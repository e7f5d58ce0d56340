//! What is wrong with a recording.

use std::ops::Range;

use cosy_audio::{Envelope, decibels, peak};

use crate::voices::Advice;

/// Speech rises and falls by far more than this; a hum or a hiss does not.
const STEADY_DB: f64 = 6.0;
const NOISY_DB: f64 = 28.0;
/// Beyond this, less noise makes no difference.
const CLEAN_DB: f64 = 45.0;
const QUIET_DB: f64 = -42.0;
const SHORT_SECONDS: f64 = 3.0;
const MIN_FULL_RATE: u32 = 16_000;
/// Unclipped speech touches its peak a handful of times. Clipped speech piles up there, even once turned down.
const NEAR_PEAK: f32 = 0.95;
/// Lossy coding scatters samples that were clipped at full scale to both sides of it.
const FULL_SCALE_PEAKS: Range<f32> = 0.98..2.0;
const NEAR_FULL_SCALE: f32 = 0.9;
const CLIPPED_SHARE: f64 = 0.002;

/// Judges the samples that a clip of `seconds` was made from.
pub(super) fn assess(samples: &[f32], rate: u32, seconds: f64) -> impl Iterator<Item = Advice> {
    let envelope = Envelope::of(samples, rate);
    let findings = [
        (Advice::Clipped, is_clipped(samples)),
        (Advice::Noisy, clarity_db(&envelope) < NOISY_DB),
        (Advice::Quiet, decibels(envelope.speech_level()) < QUIET_DB),
        (Advice::Muffled, rate < MIN_FULL_RATE),
        (Advice::Short, seconds < SHORT_SECONDS),
    ];
    findings.into_iter().filter_map(|(advice, applies)| applies.then_some(advice))
}

/// How far the speech stands above the background.
pub(super) fn clarity_db(envelope: &Envelope) -> f64 {
    // Digital silence gives a ratio of infinity or NaN, and `min` passes over both.
    decibels(envelope.speech_level() / envelope.noise_level()).min(CLEAN_DB)
}

pub(super) fn is_steady(envelope: &Envelope) -> bool {
    clarity_db(envelope) < STEADY_DB
}

pub(super) fn is_clipped(samples: &[f32]) -> bool {
    let peak = peak(samples);
    let threshold = if FULL_SCALE_PEAKS.contains(&peak) { NEAR_FULL_SCALE } else { NEAR_PEAK * peak };
    samples.iter().filter(|sample| sample.abs() > threshold).count() as f64 > CLIPPED_SHARE * samples.len() as f64
}
