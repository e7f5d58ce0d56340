//! Which parts of a recording to keep.

use std::ops::Range;

use cosy_audio::{Clip, Envelope, amplitude, decibels, fade_in, fade_out, rms};

use super::quality;

/// How long the part chosen from a long recording is.
pub(super) const BEST_SECONDS: Range<f64> = 5.0..15.0;
/// Long enough for a good likeness; every further second slows the start of speech.
const IDEAL_SECONDS: f64 = 10.0;
/// Speech that runs on for longer is divided at its quietest moments, to have places to cut.
const MAX_PHRASE_SECONDS: f64 = 9.0;
/// The quiet kept on each side of a phrase. Longer pauses shrink to twice this, or the voice would imitate them.
const PAUSE_MARGIN_SECONDS: f64 = 0.35;
/// The quiet kept at the two ends of the clip, where soft consonants hide.
const END_MARGIN_SECONDS: f64 = 0.15;
const FADE_SECONDS: f64 = 0.01;
/// A finished word dies away. A recording whose last moment is within this of its speech level was cut off.
const BROKEN_END_DB: f64 = -16.0;
const LAST_MOMENT_SECONDS: f64 = 0.02;
/// Where to look for the start of a broken word when no pause is near, counted back from the end.
const BROKEN_WORD_SECONDS: Range<f64> = 0.1..0.7;
/// A shorter gap may be a soft consonant, inside a word.
const SURE_PAUSE_SECONDS: f64 = 0.2;
/// Going back to a pause must leave this share of the speech.
const MIN_KEPT_SHARE: f64 = 0.5;

/// A stretch of speech, and the quiet around it. All are in samples.
#[derive(Clone)]
struct Phrase {
    sound: Range<usize>,
    quiet_before: usize,
    quiet_after: usize,
}

/// Consecutive phrases of a recording.
pub(super) struct Phrases<'a> {
    recording: &'a Clip,
    list: Vec<Phrase>,
}

impl<'a> Phrases<'a> {
    pub fn find(recording: &'a Clip, envelope: &Envelope) -> Self {
        let mut phrases = Self { recording, list: Vec::new() };
        let longest = phrases.samples(MAX_PHRASE_SECONDS);
        let mut sounds = Vec::new();
        for mut sound in envelope.spans() {
            while sound.len() > longest {
                let cut = envelope.quietest(sound.start + longest / 3..sound.start + longest * 5 / 6);
                sounds.push(sound.start..cut);
                sound.start = cut;
            }
            sounds.push(sound);
        }
        for (index, sound) in sounds.iter().enumerate() {
            let previous = index.checked_sub(1).map_or(0, |index| sounds[index].end);
            let next = sounds.get(index + 1).map_or(recording.samples.len(), |next| next.start);
            let (quiet_before, quiet_after) = (sound.start - previous, next - sound.end);
            phrases.list.push(Phrase { sound: sound.clone(), quiet_before, quiet_after });
        }
        phrases
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The length without any pauses.
    pub fn speech_seconds(&self) -> f64 {
        self.in_seconds(self.list.iter().map(|phrase| phrase.sound.len()).sum())
    }

    /// The length once [joined](Self::join).
    pub fn seconds(&self) -> f64 {
        self.in_seconds(self.kept().iter().map(Range::len).sum())
    }

    /// Where they lie in the recording, in seconds.
    pub fn span(&self) -> Range<f64> {
        let extent = self.extent();
        self.in_seconds(extent.start)..self.in_seconds(extent.end)
    }

    /// That part of the recording, untouched.
    pub fn source(&self) -> &'a [f32] {
        &self.recording.samples[self.extent()]
    }

    /// The seconds of speech, if a true pause follows them.
    pub fn pause_after(&self) -> Option<f64> {
        self.list.last().filter(|last| last.quiet_after > 0).map(|_| self.speech_seconds())
    }

    /// The phrases as one clip, without long pauses or a constant offset.
    pub fn join(&self) -> Clip {
        let mut samples = Vec::new();
        for range in self.kept() {
            let part = &self.recording.samples[range];
            let offset = (part.iter().map(|&sample| f64::from(sample)).sum::<f64>() / part.len() as f64) as f32;
            let start = samples.len();
            samples.extend(part.iter().map(|sample| sample - offset));
            fade_in(&mut samples[start..], self.samples(FADE_SECONDS));
            fade_out(&mut samples[start..], self.samples(FADE_SECONDS));
        }
        Clip { samples, rate: self.recording.rate }
    }

    /// If the recording stops inside a word, the phrases without it. The model would finish that word first.
    pub fn without_broken_word(&self, envelope: &Envelope) -> Option<Self> {
        let Clip { samples, rate } = self.recording;
        let (last, earlier) = self.list.split_last()?;
        // Lossy encoders add a few hundredths of a second of silence.
        let moment = self.samples(LAST_MOMENT_SECONDS);
        let ending = Envelope::of(&samples[last.sound.end.saturating_sub(2 * moment)..last.sound.end], *rate);
        if last.quiet_after > 3 * moment || ending.speech_level() < envelope.speech_level() * amplitude(BROKEN_END_DB) {
            return None;
        }
        let pause = earlier.iter().rposition(|phrase| phrase.quiet_after >= self.samples(SURE_PAUSE_SECONDS));
        let mut whole = self.with(&earlier[..pause.map_or(0, |index| index + 1)]);
        if whole.speech_seconds() < MIN_KEPT_SHARE * self.speech_seconds() {
            let back = |seconds| last.sound.end.saturating_sub(self.samples(seconds)).max(last.sound.start + moment);
            let cut = envelope.quietest(back(BROKEN_WORD_SECONDS.end)..back(BROKEN_WORD_SECONDS.start));
            whole = self.with(earlier);
            whole.list.push(Phrase { sound: last.sound.start..cut, quiet_after: 0, ..*last });
        }
        Some(whole)
    }

    /// The run of phrases that makes the best voice: unclipped, well above the noise, even, and between clear pauses.
    pub fn best(&self) -> Self {
        let measures: Vec<Measure> = self.list.iter().map(|phrase| self.measure(phrase)).collect();
        let mut best = (f64::NEG_INFINITY, 0..1);
        for start in 0..self.list.len() {
            for end in start + 1..=self.list.len() {
                let run = self.with(&self.list[start..end]);
                if run.seconds() > BEST_SECONDS.end {
                    break;
                }
                let score = run.score(&measures[start..end]);
                if score > best.0 {
                    best = (score, start..end);
                }
            }
        }
        self.with(&self.list[best.1])
    }

    /// Roughly in decibels of clarity.
    fn score(&self, measures: &[Measure]) -> f64 {
        let (seconds, speech) = (self.seconds(), self.speech_seconds());
        let mean = |value: &dyn Fn(&Measure) -> f64| {
            let weighted = self.list.iter().zip(measures).map(|(p, m)| self.in_seconds(p.sound.len()) * value(m));
            weighted.sum::<f64>() / speech
        };
        let level = mean(&|measure| measure.level_db);
        let clear_pause = |quiet: usize| (self.in_seconds(quiet) / PAUSE_MARGIN_SECONDS).min(1.0);
        let edges =
            clear_pause(self.list[0].quiet_before) + 2.0 * clear_pause(self.list[self.list.len() - 1].quiet_after);
        mean(&|measure| measure.clarity_db) + 10.0 * speech / seconds + 2.0 * edges
            - mean(&|measure| (measure.level_db - level).abs())
            - 30.0 * mean(&|measure| f64::from(measure.is_clipped))
            - 0.5 * (seconds - IDEAL_SECONDS).abs()
            - if seconds < BEST_SECONDS.start { 100.0 } else { 0.0 }
    }

    fn measure(&self, phrase: &Phrase) -> Measure {
        let sound = &self.recording.samples[phrase.sound.clone()];
        let surroundings = Envelope::of(self.with(std::slice::from_ref(phrase)).source(), self.recording.rate);
        Measure {
            level_db: decibels(rms(sound).max(f32::EPSILON)),
            clarity_db: quality::clarity_db(&surroundings),
            is_clipped: quality::is_clipped(sound),
        }
    }

    /// The ranges of the recording that go into the clip.
    fn kept(&self) -> Vec<Range<usize>> {
        let margin = self.samples(PAUSE_MARGIN_SECONDS);
        let mut kept = vec![self.extent()];
        for pair in self.list.windows(2).filter(|pair| pair[0].quiet_after > 2 * margin) {
            let rest = kept.pop().unwrap_or_default();
            kept.extend([rest.start..pair[0].sound.end + margin, pair[1].sound.start - margin..rest.end]);
        }
        kept
    }

    fn extent(&self) -> Range<usize> {
        let (Some(first), Some(last)) = (self.list.first(), self.list.last()) else { return 0..0 };
        // Towards another phrase, a margin stops well short of its first soft sound.
        let margin = |quiet: usize, reaches_end: bool| {
            self.samples(END_MARGIN_SECONDS).min(if reaches_end { quiet } else { quiet / 2 })
        };
        let before = margin(first.quiet_before, first.quiet_before == first.sound.start);
        let after = margin(last.quiet_after, last.sound.end + last.quiet_after == self.recording.samples.len());
        first.sound.start - before..last.sound.end + after
    }

    fn with(&self, list: &[Phrase]) -> Self {
        Self { recording: self.recording, list: list.to_vec() }
    }

    fn samples(&self, seconds: f64) -> usize {
        (seconds * f64::from(self.recording.rate)) as usize
    }

    fn in_seconds(&self, samples: usize) -> f64 {
        samples as f64 / f64::from(self.recording.rate)
    }
}

struct Measure {
    level_db: f64,
    clarity_db: f64,
    is_clipped: bool,
}
