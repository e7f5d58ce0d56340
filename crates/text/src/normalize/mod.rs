//! Rewrites one sentence as it is spoken.
//!
//! One pass tries each rule where a word, number or symbol starts. What no rule takes is copied, so nothing is lost.

mod chinese;
mod english;
mod european;
mod figures;
mod japanese_korean;
mod symbols;
mod units;
mod web;

use std::ops::Range;

pub use self::english::is_abbreviation as is_english_abbreviation;
pub use self::european::is_german_ordinal;
use crate::chars::{is_han, is_kana, is_letter, is_letter_or_digit, is_unspaced};
use crate::cursor::Cursor;
use crate::traced::Traced;
use crate::{Dictionary, Error, JapaneseReader, Language, tags};

#[derive(Clone, Copy)]
pub struct Normalizer<'a> {
    pub language: Option<Language>,
    pub dictionary: Option<&'a Dictionary>,
    pub japanese: Option<&'a JapaneseReader>,
}

impl Normalizer<'_> {
    pub fn speak(&self, sentence: &str) -> Result<Traced, Error> {
        // Kana show that a quotation inside another language is Japanese too.
        let has_japanese = match self.language {
            Some(Language::Japanese) => true,
            Some(Language::Chinese) => false,
            _ => sentence.contains(is_kana),
        };
        let mut spoken = Traced::default();
        let mut cursor = Cursor::new(sentence);
        let mut after_replacement = false;
        while let Some(c) = cursor.peek() {
            let start = cursor.at();
            let replacement = if c.is_whitespace() {
                cursor.advance(c.len_utf8());
                let is_inside_chinese = self.language == Some(Language::Chinese)
                    && spoken.last().is_some_and(is_unspaced)
                    && (cursor.sees_digit() || (after_replacement && cursor.sees(is_unspaced)));
                if !is_inside_chinese {
                    spoken.space(start..cursor.at());
                }
                continue;
            } else if tags::take(&mut cursor).is_some() {
                None
            } else if let Some(entry) = self.dictionary.and_then(|dictionary| dictionary.take(&mut cursor)) {
                Some(Self { dictionary: None, ..*self }.speak(entry)?.text().to_owned())
            } else if let Some(words) = self.language.and_then(|language| by_rule(&mut cursor, language)) {
                Some(words)
            } else if has_japanese && (is_han(c) || is_kana(c)) {
                self.read_japanese(&mut cursor, &mut spoken)?;
                after_replacement = true;
                continue;
            } else if c == '_' {
                spoken.space(start..start + cursor.advance(1).len());
                continue;
            } else {
                if cursor.word().is_empty() && cursor.digits(1..=usize::MAX).is_none() {
                    cursor.advance(c.len_utf8());
                }
                None
            };
            let text = replacement.as_deref().unwrap_or(&sentence[start..cursor.at()]);
            if replacement.is_some() || after_replacement {
                self.separate(&mut spoken, text, start);
            }
            after_replacement = replacement.is_some();
            if after_replacement { spoken.replace(text, start..cursor.at()) } else { spoken.copy(text, start) }
        }
        Ok(spoken)
    }

    /// Puts a space before `next` where it would otherwise run into the previous word.
    fn separate(&self, spoken: &mut Traced, next: &str, at: usize) {
        let is_word = |c| is_letter_or_digit(c) || (self.language == Some(Language::Japanese) && is_kana(c));
        if spoken.last().is_some_and(is_word) && next.starts_with(is_word) {
            spoken.space(at..at);
        }
    }

    /// Takes kana and kanji up to the next word that the user has a pronunciation for.
    fn read_japanese(&self, cursor: &mut Cursor, spoken: &mut Traced) -> Result<(), Error> {
        let (start, rest) = (cursor.at(), cursor.rest());
        let after_number = cursor.follows(|c| c.is_ascii_digit());
        while let Some(c) = cursor.peek().filter(|&c| is_han(c) || is_kana(c)) {
            cursor.advance(c.len_utf8());
            if self.dictionary.is_some_and(|dictionary| cursor.look(|c| dictionary.take(c)).is_some()) {
                break;
            }
        }
        let run = &rest[..cursor.at() - start];
        let is_katakana = run.chars().all(|c| matches!(c, 'ァ'..='ー'));
        match self.japanese.filter(|_| !is_katakana) {
            Some(reader) => {
                for (Range { start: from, end: to }, reading) in reader.read(run, after_number)? {
                    self.separate(spoken, &reading, start + from);
                    spoken.replace(&reading, start + from..start + to);
                }
            }
            None if run.contains(is_han) => return Err(Error::NeedsJapaneseDictionary),
            None => {
                self.separate(spoken, run, start);
                spoken.copy(run, start);
            }
        }
        Ok(())
    }
}

fn by_rule(cursor: &mut Cursor, language: Language) -> Option<String> {
    let c = cursor.peek()?;
    if is_unspaced(c) && !matches!(c, '～' | '〜') {
        return None;
    }
    let in_language = |cursor: &mut Cursor| match language {
        Language::English => english::read(cursor),
        Language::Chinese => chinese::read(cursor),
        Language::Japanese | Language::Korean => japanese_korean::read(cursor, language),
        _ => european::read(cursor, language),
    };
    cursor
        .attempt(|c| web::address(c, language))
        .or_else(|| cursor.attempt(in_language))
        .or_else(|| cursor.attempt(|cursor| (!is_letter(c)).then(|| symbols::read(cursor, language))?))
}
