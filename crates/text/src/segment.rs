//! The whole path from typed text to segments.

use std::ops::Range;
use std::time::Duration;

use crate::chars::{is_hangul, is_unspaced};
use crate::normalize::Normalizer;
use crate::split::Limit;
use crate::tags::{OpenSpans, SPANS};
use crate::{Dictionary, Error, JapaneseReader, Language, Pause, clean, detect, sentences};

/// The model garbles segments with fewer letters than this, so they are joined to a neighbour.
const FEWEST_LETTERS: usize = 16;

/// How to read a text.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The language of the whole text, in place of detection.
    pub language: Option<Language>,
    /// The language to assume where the text gives no sign of one, such as the voice's.
    pub likely_language: Option<Language>,
    /// The user's pronunciations.
    pub dictionary: Option<&'a Dictionary>,
    /// Without it, Japanese with kanji is refused.
    pub japanese: Option<&'a JapaneseReader>,
    /// Counts a text's tokens, of which there are never more than it has bytes.
    pub count_tokens: &'a dyn Fn(&str) -> usize,
    /// The most tokens in a segment.
    pub max_tokens: usize,
}

impl<'a> Options<'a> {
    /// Detects the language and uses no dictionaries.
    pub fn new(count_tokens: &'a dyn Fn(&str) -> usize, max_tokens: usize) -> Self {
        Self { language: None, likely_language: None, dictionary: None, japanese: None, count_tokens, max_tokens }
    }
}

/// What the model speaks in one go.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Segment {
    /// The words to speak, ending with a stop.
    pub text: String,
    /// `None` where the language is unclear; digits are then left as typed.
    pub language: Option<Language>,
    /// The bytes of the typed text that it stands for. Ranges are in order and never overlap.
    pub source: Range<usize>,
    /// Silence before the first segment of a text that opens with `[pause]`; otherwise zero.
    pub pause_before: Duration,
    /// Silence after the segment.
    pub pause_after: Pause,
}

/// What will be spoken for `typed`: at least one segment, or the reason why there is none.
pub fn segments(typed: &str, options: &Options) -> Result<Vec<Segment>, Error> {
    let cleaned = clean::clean(typed);
    let text = cleaned.text();
    let sentences = sentences::find(text)?;
    let languages = match options.language {
        Some(language) => vec![Some(language); sentences.list.len()],
        None => detect::languages(text, &sentences.list, options.likely_language),
    };
    let spans_used = SPANS.iter().filter(|(open, _)| text.contains(open));
    let reserved: usize = spans_used.map(|(open, close)| (options.count_tokens)(&format!("{open}{close}"))).sum();
    let limit = Limit { count_tokens: options.count_tokens, max_tokens: options.max_tokens.saturating_sub(reserved) };

    let mut segments: Vec<Segment> = Vec::new();
    for (sentence, language) in sentences.list.iter().zip(languages) {
        let normalizer = Normalizer { language, dictionary: options.dictionary, japanese: options.japanese };
        let spoken = normalizer.speak(&text[sentence.range.clone()])?;
        let stop = if matches!(language, Some(Language::Chinese | Language::Japanese)) { '。' } else { '.' };
        for piece in limit.split(&spoken, sentence.pause_after, stop) {
            let within = spoken.source(piece.range);
            let source = cleaned.source(sentence.range.start + within.start..sentence.range.start + within.end);
            let source = with_emphasis_marks(typed, source, segments.last().map_or(0, |last| last.source.end));
            let segment = Segment {
                text: piece.text,
                language,
                source,
                pause_before: Duration::ZERO,
                pause_after: piece.pause_after,
            };
            if !segments.last_mut().is_some_and(|last| last.join(&segment, &limit)) {
                segments.push(segment);
            }
        }
    }

    let mut spans = OpenSpans::default();
    for segment in &mut segments {
        spans.balance(&mut segment.text);
        if segment.pause_after == Pause::Paragraph {
            spans = OpenSpans::default();
        }
    }
    segments.first_mut().ok_or(Error::NothingToSpeak)?.pause_before = sentences.leading_pause;
    if let Some(last) = segments.last_mut().filter(|last| !matches!(last.pause_after, Pause::Exact(_))) {
        last.pause_after = Pause::None;
    }
    Ok(segments)
}

impl Segment {
    /// Takes in the sentence that follows, if either is too short alone and both fit.
    fn join(&mut self, next: &Self, limit: &Limit) -> bool {
        // A short sentence waits for the one after it, unless nothing can follow.
        let is_needed = self.is_short() || (next.is_short() && next.pause_after != Pause::Sentence);
        if self.pause_after != Pause::Sentence || self.language != next.language || !is_needed {
            return false;
        }
        let length = self.text.len();
        if !self.text.ends_with(is_unspaced) {
            self.text.push(' ');
        }
        self.text.push_str(&next.text);
        let fits = limit.fits(&self.text);
        if fits {
            self.source.end = next.source.end;
            self.pause_after = next.pause_after;
        } else {
            self.text.truncate(length);
        }
        fits
    }

    fn is_short(&self) -> bool {
        let letters = self.text.chars().filter(|c| c.is_alphanumeric()).take(FEWEST_LETTERS);
        // A syllable is about three letters.
        letters.map(|c| if is_unspaced(c) || is_hangul(c) { 3 } else { 1 }).sum::<usize>() < FEWEST_LETTERS
    }
}

/// Widens `source` over the Markdown marks that touch it, but not back past `floor`.
fn with_emphasis_marks(typed: &str, source: Range<usize>, floor: usize) -> Range<usize> {
    const MARKS: [char; 4] = ['*', '_', '`', '~'];
    let start = floor + typed[floor..source.start.max(floor)].trim_end_matches(MARKS).len();
    start..typed.len() - typed[source.end.max(floor)..].trim_start_matches(MARKS).len()
}
