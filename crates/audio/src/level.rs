//! Plain measures of level.

/// The largest magnitude among the samples.
pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

/// The root of the mean square; zero for no samples.
pub fn rms(samples: &[f32]) -> f32 {
    let energy: f64 = samples.iter().map(|&sample| f64::from(sample).powi(2)).sum();
    (energy / samples.len().max(1) as f64).sqrt() as f32
}

/// The peak of each of `buckets` equal stretches, for drawing a waveform.
pub fn peaks(samples: &[f32], buckets: usize) -> Vec<f32> {
    let edge = |bucket: usize| (bucket as u64 * samples.len() as u64 / buckets as u64) as usize;
    (0..buckets).map(|bucket| peak(&samples[edge(bucket)..edge(bucket + 1)])).collect()
}

/// An amplitude in decibels relative to full scale.
pub fn decibels(amplitude: f32) -> f64 {
    20.0 * f64::from(amplitude).log10()
}

/// The inverse of [`decibels`].
pub fn amplitude(decibels: f64) -> f32 {
    10f64.powf(decibels / 20.0) as f32
}

/// Averages interleaved channels.
pub(crate) fn mix_down(interleaved: &[f32], channels: usize) -> impl Iterator<Item = f32> {
    interleaved.chunks_exact(channels.max(1)).map(|frame| frame.iter().sum::<f32>() / frame.len() as f32)
}

/// Rounds to a signed integer of `bits` bits, on the scale that decoders use, so that a round trip is exact.
pub(crate) fn quantize(sample: f32, bits: u16) -> i32 {
    let full_scale = (1 << (bits - 1)) as f32;
    (sample * full_scale).round().clamp(-full_scale, full_scale - 1.0) as i32
}
