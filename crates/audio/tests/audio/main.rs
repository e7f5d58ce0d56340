//! The crate as its callers see it. One test program, since each takes a while to link.

mod decoding;
mod encoding;
mod processing;

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

use cosy_audio::{Clip, decibels, rms};

const RATE: u32 = 24_000;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn alto() -> Vec<f32> {
    Clip::open(&repository("models/mini/voices/alto.wav")).unwrap().samples
}

fn tone(hertz: u32, rate: u32, len: usize) -> Vec<f32> {
    let turns = |i: usize| (i as u64 * u64::from(hertz) % u64::from(rate)) as f32 / rate as f32;
    (0..len).map(|i| 0.5 * (TAU * turns(i)).sin()).collect()
}

/// How far the signal stands above its difference from the copy, in decibels, over their common length.
fn fidelity(signal: &[f32], copy: &[f32]) -> f64 {
    let difference: Vec<f32> = signal.iter().zip(copy).map(|(a, b)| a - b).collect();
    decibels(rms(signal) / rms(&difference))
}

/// Divides samples into blocks of random lengths, empty ones included.
fn random_blocks(mut samples: &[f32], seed: u64) -> Vec<&[f32]> {
    let (mut random, mut blocks) = (fastrand::Rng::with_seed(seed), Vec::new());
    while !samples.is_empty() {
        let longest = 1 << random.usize(..14);
        blocks.extend(samples.split_off(..random.usize(..longest).min(samples.len())));
    }
    blocks
}
