//! Reads Japanese as spaced katakana, the only form in which the model does not take kanji for Chinese.

mod lexicon;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use self::lexicon::Lexicon;
use crate::Error;
use crate::chars::is_han;
use crate::cursor::Cursor;
use crate::numerals::japanese::{counted, kanji_value};

/// The readings of Japanese words, from the downloaded IPAdic archive.
pub struct JapaneseReader {
    path: PathBuf,
    lexicon: OnceLock<Result<Lexicon, String>>,
}

impl JapaneseReader {
    /// Costs nothing: the archive is read when Japanese is first met.
    pub fn new(archive: impl Into<PathBuf>) -> Self {
        Self { path: archive.into(), lexicon: OnceLock::new() }
    }

    /// The words of a run of kana and kanji, each with its katakana.
    pub(crate) fn read(&self, run: &str, after_number: bool) -> Result<Vec<(Range<usize>, String)>, Error> {
        let lexicon = self.lexicon.get_or_init(|| Lexicon::load(&self.path).map_err(|error| error.to_string()));
        let lexicon = lexicon
            .as_ref()
            .map_err(|cause| Error::JapaneseDictionary { path: self.path.clone(), cause: cause.clone() })?;
        let words = lexicon.words(run, after_number);
        let mut readings: Vec<(Range<usize>, String)> = Vec::new();
        let mut rest = words.as_slice();
        while let [word, ..] = rest {
            let numerals = rest.iter().take(32).take_while(|word| word.is_numeral).count();
            let (end, reading) = match number(run, &rest[..numerals], rest) {
                Some(number) => number,
                None => {
                    let typed = &run[word.range.clone()];
                    let reading = match word.pronunciation {
                        Some(pronunciation) if !pronunciation.contains(is_han) => pronunciation.to_owned(),
                        _ if typed.contains(is_han) => return Err(Error::UnknownKanji(typed.to_owned())),
                        _ => typed.chars().map(katakana).collect(),
                    };
                    (word.range.end, reading)
                }
            };
            match readings.last_mut() {
                // The う of ましょう only lengthens the vowel before it.
                Some((range, before)) if &run[word.range.start..end] == "う" => {
                    range.end = end;
                    before.push('ー');
                }
                _ => readings.push((word.range.start..end, reading)),
            }
            rest = &rest[rest.iter().take_while(|word| word.range.end <= end).count()..];
        }
        Ok(readings)
    }
}

/// Reads kanji numerals together with their counter, since the lexicon knows nothing of how their sounds merge.
fn number(run: &str, numerals: &[lexicon::Word], words: &[lexicon::Word]) -> Option<(usize, String)> {
    let range = numerals.first()?.range.start..numerals.last()?.range.end;
    let value = kanji_value(&run[range.clone()])?;
    let mut cursor = Cursor::new(&run[range.end..]);
    let reading = counted(value, &mut cursor);
    let end = range.end + cursor.at();
    let ends_a_word = words.iter().take_while(|word| word.range.end <= end).any(|word| word.range.end == end);
    Some(if ends_a_word { (end, reading) } else { (range.end, counted(value, &mut Cursor::new(""))) })
}

fn katakana(c: char) -> char {
    let shift = u32::from('ァ') - u32::from('ぁ');
    if matches!(c, 'ぁ'..='ゖ') { char::from_u32(u32::from(c) + shift).unwrap_or(c) } else { c }
}
