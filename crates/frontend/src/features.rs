//! The three spectral features. Each network was trained on its own recipe, so they differ in every detail.

use crate::mel::{Filters, Spectrum, hann, reflect_pad};

/// The width of [`kaldi_fbank`] and [`prompt_mel`].
pub const MEL_BINS: usize = 80;

/// 25 ms frames every 10 ms, at 16 kHz.
const FRAME: usize = 400;
const HOP: usize = 160;

/// Whisper's log-mel of 16 kHz samples, as `[bins][samples / 160]`. It is not padded to 30 s.
pub fn whisper_log_mel(samples: &[f32], bins: usize) -> Vec<f32> {
    let frames = samples.len() / HOP;
    let filters = Filters::slaney(bins, FRAME, 16_000.0);
    let mut spectrum = Spectrum::new(hann(FRAME, FRAME), FRAME);
    let mut mel = vec![0.0; bins * frames];
    for (time, frame) in reflect_pad(samples, FRAME / 2).windows(FRAME).step_by(HOP).take(frames).enumerate() {
        for (bin, energy) in filters.apply(spectrum.power(widened(frame))).enumerate() {
            mel[bin * frames + time] = energy.max(1e-10).log10() as f32;
        }
    }
    let floor = mel.iter().copied().fold(f32::MIN, f32::max) - 8.0;
    mel.into_iter().map(|value| (value.max(floor) + 4.0) / 4.0).collect()
}

/// Kaldi's filter bank of 16 kHz samples, as `[frames][80]`, with each bin's mean removed.
pub fn kaldi_fbank(samples: &[f32]) -> Vec<f32> {
    const FFT_SIZE: usize = 512;
    const PRE_EMPHASIS: f64 = 0.97;
    let filters = Filters::kaldi(MEL_BINS, FFT_SIZE, 16_000.0);
    let mut spectrum = Spectrum::new(hann(FRAME, FRAME - 1).iter().map(|weight| weight.powf(0.85)).collect(), FFT_SIZE);
    let mut fbank = Vec::new();
    for frame in samples.windows(FRAME).step_by(HOP) {
        let mean = widened(frame).sum::<f64>() / FRAME as f64;
        let previous = widened(&frame[..1]).chain(widened(frame));
        let emphasised = widened(frame).zip(previous).map(|(now, before)| now - mean - PRE_EMPHASIS * (before - mean));
        fbank.extend(filters.apply(spectrum.power(emphasised)).map(|energy| energy.max(f32::EPSILON.into()).ln()));
    }
    let frames = (fbank.len() / MEL_BINS) as f64;
    let means: Vec<f64> =
        (0..MEL_BINS).map(|bin| fbank.iter().skip(bin).step_by(MEL_BINS).sum::<f64>() / frames).collect();
    fbank.iter().zip(means.iter().cycle()).map(|(value, mean)| (value - mean) as f32).collect()
}

/// The mel that Flow continues, of 24 kHz samples, as `[samples / 480][80]`.
pub fn prompt_mel(samples: &[f32]) -> Vec<f32> {
    const FRAME: usize = 1920;
    const HOP: usize = 480;
    let filters = Filters::slaney(MEL_BINS, FRAME, 24_000.0);
    let mut spectrum = Spectrum::new(hann(FRAME, FRAME), FRAME);
    let mut mel = Vec::new();
    for frame in reflect_pad(samples, (FRAME - HOP) / 2).windows(FRAME).step_by(HOP) {
        let magnitudes = spectrum.power(widened(frame));
        magnitudes.iter_mut().for_each(|power| *power = (*power + 1e-9).sqrt());
        mel.extend(filters.apply(magnitudes).map(|energy| energy.max(1e-5).ln() as f32));
    }
    mel
}

fn widened(samples: &[f32]) -> impl Iterator<Item = f64> {
    samples.iter().map(|&sample| sample.into())
}
