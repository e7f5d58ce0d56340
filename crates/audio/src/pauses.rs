//! Where a recording has sound, and where it pauses.

use std::ops::Range;

use crate::{Clip, Result, amplitude, rms};

const FRAMES_A_SECOND: u32 = 100;
/// Shorter gaps are the closures of consonants, inside words.
const MIN_PAUSE_FRAMES: usize = 12;
/// Shorter sounds are clicks.
const MIN_SOUND_FRAMES: usize = 4;
/// Nothing this quiet is sound, however quiet the rest is.
const SILENCE_DB: f64 = -75.0;

/// The stretches of sound between pauses, as sample ranges in order.
pub fn speech_spans(samples: &[f32], rate: u32) -> Vec<Range<usize>> {
    Envelope::of(samples, rate).spans()
}

/// A recording's level every 10 ms.
pub struct Envelope {
    levels: Vec<f32>,
    frame: usize,
    len: usize,
}

impl Envelope {
    /// Measures a recording. A constant offset does not count as sound.
    pub fn of(samples: &[f32], rate: u32) -> Self {
        let frame = (rate / FRAMES_A_SECOND).max(1) as usize;
        let deviation = |frame: &[f32]| {
            let mean = frame.iter().sum::<f32>() / frame.len() as f32;
            (rms(frame).powi(2) - mean * mean).max(0.0).sqrt()
        };
        Self { levels: samples.chunks(frame).map(deviation).collect(), frame, len: samples.len() }
    }

    /// The level of the louder syllables, as an amplitude.
    pub fn speech_level(&self) -> f32 {
        // However much of a long recording is silence, its loudest second is not.
        let loud_frames = (self.levels.len() / 20).min(FRAMES_A_SECOND as usize);
        self.ranked(self.levels.len().saturating_sub(loud_frames + 1))
    }

    /// The level of the background, as an amplitude.
    pub fn noise_level(&self) -> f32 {
        self.ranked(self.levels.len() / 50)
    }

    fn ranked(&self, rank: usize) -> f32 {
        if self.levels.is_empty() { 0.0 } else { *self.levels.clone().select_nth_unstable_by(rank, f32::total_cmp).1 }
    }

    /// The stretches of sound between pauses, as sample ranges in order.
    pub fn spans(&self) -> Vec<Range<usize>> {
        let speech = self.speech_level();
        let above_noise = self.noise_level() * amplitude(8.0);
        let threshold =
            above_noise.max(speech * amplitude(-36.0)).min(speech * amplitude(-10.0)).max(amplitude(SILENCE_DB));
        let mut spans: Vec<Range<usize>> = Vec::new();
        for (index, _) in self.levels.iter().enumerate().filter(|(_, level)| **level > threshold) {
            match spans.last_mut() {
                Some(span) if index - span.end < MIN_PAUSE_FRAMES => span.end = index + 1,
                _ => spans.push(index..index + 1),
            }
        }
        spans.retain(|span| span.len() >= MIN_SOUND_FRAMES);
        spans.into_iter().map(|span| span.start * self.frame..(span.end * self.frame).min(self.len)).collect()
    }

    /// The best place to cut within a range of samples: the middle of its quietest pause-long stretch, and the
    /// latest of equals.
    pub fn quietest(&self, within: Range<usize>) -> usize {
        let around = |frame: usize| {
            let end = (frame + MIN_PAUSE_FRAMES / 2).min(self.levels.len());
            rms(&self.levels[frame.saturating_sub(MIN_PAUSE_FRAMES / 2).min(end)..end])
        };
        (within.start.div_ceil(self.frame)..=within.end / self.frame)
            .rev()
            .min_by(|&a, &b| around(a).total_cmp(&around(b)))
            .map_or(within.end, |frame| frame * self.frame)
    }
}

/// Regroups blocks of samples into pieces that end at pauses.
pub(crate) struct Pieces<Blocks> {
    blocks: Blocks,
    rate: u32,
    max_len: usize,
    pending: Vec<f32>,
}

impl<Blocks> Pieces<Blocks> {
    pub(crate) fn new(rate: u32, max_seconds: f64, blocks: Blocks) -> Self {
        Self { blocks, rate, max_len: ((max_seconds * f64::from(rate)) as usize).max(2), pending: Vec::new() }
    }
}

impl<Blocks: Iterator<Item = Result<Vec<f32>>>> Iterator for Pieces<Blocks> {
    type Item = Result<Clip>;

    fn next(&mut self) -> Option<Self::Item> {
        // Reading past the limit lets the cut avoid leaving a scrap as the last piece.
        let min_rest = self.max_len / 8;
        while self.pending.len() <= self.max_len.saturating_add(min_rest) {
            match self.blocks.next() {
                Some(Ok(block)) => self.pending.extend(block),
                Some(Err(error)) => {
                    self.pending.clear();
                    return Some(Err(error));
                }
                None => break,
            }
        }
        let len = self.pending.len();
        let cut = if len <= self.max_len {
            len
        } else {
            Envelope::of(&self.pending, self.rate).quietest(self.max_len / 2..self.max_len.min(len - min_rest))
        };
        (cut > 0).then(|| Ok(Clip { samples: self.pending.drain(..cut).collect(), rate: self.rate }))
    }
}
