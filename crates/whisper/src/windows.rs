//! Where to cut a long recording. Whisper loses words at a window's edge and invents them in silence.

use std::ops::Range;

use crate::SAMPLE_RATE;

/// Samples are silence below this, and below this share of the recording's peak.
const SILENCE: f32 = 1e-4;
const SILENT_SHARE: f32 = 0.005;
/// The length of a gap to cut in, and of the silence kept before speech.
const GAP: usize = SAMPLE_RATE as usize / 5;

pub struct Windows<'a> {
    samples: &'a [f32],
    longest: usize,
    silence: f32,
}

impl<'a> Windows<'a> {
    pub fn new(samples: &'a [f32], longest: usize) -> Self {
        let peak = samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
        Self { samples, longest, silence: SILENCE.max(peak * SILENT_SHARE) }
    }

    /// The window that holds the first sound from `offset` on. It ends with the recording or in its quietest late gap.
    pub fn from(&self, offset: usize) -> Option<Range<usize>> {
        let quiet = self.samples[offset..].iter().position(|sample| sample.abs() > self.silence)?;
        let start = offset + quiet.saturating_sub(GAP);
        if self.samples.len() - start <= self.longest {
            return Some(start..self.samples.len());
        }
        let energy =
            |at: &usize| self.samples[at - GAP / 2..at + GAP / 2].iter().map(|sample| sample * sample).sum::<f32>();
        let cuts = (start + self.longest * 2 / 3..start + self.longest - GAP / 2).rev().step_by(GAP / 4);
        Some(start..cuts.min_by(|a, b| energy(a).total_cmp(&energy(b)))?)
    }
}

#[cfg(test)]
mod tests {
    use super::Windows;

    #[test]
    fn windows_skip_silence_and_end_in_a_gap() {
        let samples =
            [[0.0; 16_000].repeat(3), vec![0.5; 24_000], vec![0.01; 4000], vec![0.5; 20_000], vec![0.0; 900]].concat();
        let windows = Windows::new(&samples, 32_000);
        let first = windows.from(0).unwrap();
        assert!(first.start == 44_800 && (72_000..76_000).contains(&first.end), "{first:?}");
        assert_eq!(windows.from(first.end), Some(first.end..samples.len()));
        assert_eq!(windows.from(96_000), None);
    }
}
