//! Whisper listens to a take, and its words are compared with the line's.

use cosy_text::Language;
use cosyvoice::{Cancel, SAMPLE_RATE};
use serde::{Deserialize, Serialize};

use super::plan::Speech;
use crate::models::Models;
use crate::speech::Recording;
use crate::transcribe::Transcriber;
use crate::{Code, Error, Home, Result};

/// Whisper spells names and homophones its own way, so one letter in this many may differ,
const LETTERS_A_SLIP: usize = 10;
/// but never so many in a segment that a phrase could be missing.
const MOST_SLIPS: usize = 6;
/// "No" may be heard as "know".
const FEWEST_SLIPS: usize = 2;

/// What Whisper made of a take.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Hearing {
    pub heard: String,
    /// How many letters differ in the segments that differ too much.
    errors: usize,
    /// What was heard in the first such segment.
    misheard: Option<String>,
}

impl Hearing {
    pub fn passes(&self) -> bool {
        self.misheard.is_none()
    }

    pub fn is_closer_than(&self, other: &Self) -> bool {
        self.errors < other.errors
    }

    pub fn complaint(&self) -> Option<String> {
        let heard = self.misheard.as_ref()?;
        Some(format!("Whisper heard \"{heard}\" in the closest take; listen to it, then reword the line or run again"))
    }
}

type Transcribe = dyn Fn(&[f32], Option<Language>, &Cancel) -> Result<String>;

pub(super) struct Listener(pub Box<Transcribe>);

impl Listener {
    pub fn load(home: &Home) -> Result<Self> {
        let transcriber = Transcriber::installed(home)?.ok_or_else(not_installed)?;
        Ok(Self(Box::new(move |samples, language, cancel| {
            Ok(transcriber.transcribe(samples, SAMPLE_RATE, language, cancel)?.text())
        })))
    }

    pub fn hear(&self, speech: &Speech, recording: &Recording, cancel: &Cancel) -> Result<Hearing> {
        let mut hearing = Hearing::default();
        let mut heard = Vec::new();
        for (segment, spoken) in speech.segments.iter().zip(&recording.take.segments) {
            let samples = &recording.samples[spoken.start as usize..spoken.end as usize];
            let text = self.0(samples, segment.language, cancel)?;
            // Whisper may write a word as it was typed or as it was spoken: in kanji, or as its dictionary entry.
            let spellings = [&speech.text[segment.source.clone()], &segment.text];
            let errors = spellings.map(|expected| errors(expected, &text)).into_iter().min().unwrap_or(0);
            if errors > 0 {
                hearing.errors += errors;
                hearing.misheard.get_or_insert_with(|| text.clone());
            }
            heard.push(text);
        }
        Ok(Hearing { heard: heard.join(" "), ..hearing })
    }
}

pub(super) fn check_installed(home: &Home) -> Result<()> {
    Models::new(home).whisper().map(drop).ok_or_else(not_installed)
}

fn not_installed() -> Error {
    Error::new(Code::NotFound, "verifying needs Whisper; run `cosy model pull whisper-base`")
}

/// How many letters differ, or 0 if few enough. Spaces do not count, so "any one" is "anyone".
fn errors(expected: &str, heard: &str) -> usize {
    let words = [expected, heard].map(cosy_text::words);
    let [expected, heard] = words.each_ref().map(|words| words.concat());
    let (length, distance) = (expected.chars().count(), strsim::levenshtein(&expected, &heard));
    // A lost "not" is few letters, and no matter of spelling.
    let lacks_or_adds_word = words[0].len() != words[1].len() && length.abs_diff(heard.chars().count()) >= FEWEST_SLIPS;
    let allowed = (length / LETTERS_A_SLIP).clamp(FEWEST_SLIPS, MOST_SLIPS);
    if distance > allowed || lacks_or_adds_word || heard.is_empty() { distance } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::errors;

    #[test]
    fn spelling_passes_and_other_words_do_not() {
        assert_eq!(errors("Any one of the 12 grey boats.", "anyone of the twelve gray boats"), 0);
        assert_eq!(errors("No.", "Know."), 0);
        assert_eq!(errors("No.", ""), 2);
        assert_eq!(errors("We left before dawn.", "We left at noon."), 8);
        assert_eq!(
            errors("They did not leave the harbour before the storm.", "They did leave the harbour before the storm."),
            3
        );
        assert_eq!(errors("We left.", "We left, we left."), 6);
    }
}
