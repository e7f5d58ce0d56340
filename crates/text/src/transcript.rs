//! What a recording says, as the model wants it and as it can be compared.

use crate::chars::{is_hangul, is_letter, is_stop, is_unspaced};
use crate::normalize::Normalizer;
use crate::{Language, clean, detect_language, sentences, split, tags};

const PROMPT: &str = "You are a helpful assistant.";
const PROMPT_END: &str = "<|endofprompt|>";

/// A transcript on one line, in sentence case and with a final stop; empty if it has no words.
///
/// The model garbles speech after a transcript in capitals or without a stop, and speaks its own prompt if the
/// transcript repeats it.
pub fn tidy_transcript(transcript: &str) -> String {
    let mut rest = transcript.trim_start_matches('\u{FEFF}').trim();
    while let Some(after) = rest.strip_prefix(PROMPT).or_else(|| rest.strip_prefix(PROMPT_END)) {
        rest = after.trim_start();
    }
    let cleaned = clean::clean(rest);
    let line = cleaned.text().split_whitespace().collect::<Vec<_>>().join(" ");
    if !tags::is_audible(&line) {
        return String::new();
    }
    let language = detect_language(&line);
    let letters = || tags::outside(&line).flat_map(str::chars).filter(|c| c.is_alphabetic());
    let is_shouted = letters().all(char::is_uppercase);
    let is_cased = letters().next().is_some_and(is_letter);
    let line = if is_cased { sentence_case(&line, is_shouted, language) } else { line };
    split::with_stop(&line, if matches!(language, Some(Language::Chinese | Language::Japanese)) { '。' } else { '.' })
}

fn sentence_case(line: &str, is_shouted: bool, language: Option<Language>) -> String {
    let mut starts_sentence = true;
    let words = line.split(' ').map(|word| {
        if word.contains(['[', '<']) {
            return word.to_owned();
        }
        let word = if is_shouted { word.to_lowercase() } else { word.to_owned() };
        let is_pronoun = language == Some(Language::English) && word.split(['\'', '’', ',', '.']).next() == Some("i");
        let capitalise = (starts_sentence || is_pronoun) && !word.contains(char::is_uppercase);
        starts_sentence = is_shouted && word.ends_with(is_stop);
        match word.char_indices().find(|(_, c)| c.is_alphanumeric()).filter(|_| capitalise) {
            Some((at, c)) => format!("{}{}{}", &word[..at], c.to_uppercase(), &word[at + c.len_utf8()..]),
            None => word,
        }
    });
    words.collect::<Vec<_>>().join(" ")
}

/// The words of `text` in lower case, with numbers spelled out and without tags, pauses or punctuation, so that two
/// writings of the same speech compare equal. In Chinese, Japanese and Korean each character is a word.
pub fn words(text: &str) -> Vec<String> {
    let cleaned = clean::clean(text);
    let text = cleaned.text();
    let ranges = match sentences::find(text) {
        Ok(found) => found.list.into_iter().map(|sentence| sentence.range).collect(),
        Err(_) => std::iter::once(0..text.len()).collect::<Vec<_>>(),
    };
    let normalizer = Normalizer { language: detect_language(text), dictionary: None, japanese: None };
    let mut words = Vec::new();
    for range in ranges {
        let spoken = normalizer.speak(&text[range.clone()]);
        let spoken = spoken.as_ref().map_or(&text[range], |spoken| spoken.text());
        for stretch in tags::outside(spoken) {
            let plain = stretch.replace(['\'', '’'], "").to_lowercase();
            for run in plain.split(|c: char| !c.is_alphanumeric()) {
                let is_syllable = |c| is_unspaced(c) || is_hangul(c);
                for part in run.split_inclusive(is_syllable) {
                    let (word, syllable) = part.split_at(part.trim_end_matches(is_syllable).len());
                    words.extend([word, syllable].into_iter().filter(|word| !word.is_empty()).map(str::to_owned));
                }
            }
        }
    }
    words
}
