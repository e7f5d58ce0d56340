//! The user's own pronunciations.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::chars::is_letter_or_digit;
use crate::clean::clean;
use crate::cursor::Cursor;
use crate::{Error, phones, tags};

const LONGEST_WORD: usize = 60;
const LONGEST_PRONUNCIATION: usize = 400;
/// In order of preference, so that either side may hold the later ones. The last few are what spreadsheets write.
const SEPARATORS: [&str; 12] = [" = ", "\t", "=>", "=", "＝", "->", "→", ";", ",", ":", "：", "，"];
/// Text holds these too, so a row with two kinds could be divided at either.
const COLUMN_MARKS: [(&str, &str); 4] = [("\t", "tab"), (";", "semicolon"), (",", "comma"), (": ", "colon")];

/// One word or phrase, and how to say it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// What is typed. It matches in any case, unless it is all capitals.
    pub word: String,
    /// A respelling, CMU phones (`R EH1 D`) or pinyin (`chong2 qing4`).
    pub pronunciation: String,
}

impl Entry {
    /// An entry with its spacing tidied.
    pub fn new(word: &str, pronunciation: &str) -> Self {
        let tidy = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect();
        Self { word: tidy(word), pronunciation: tidy(pronunciation) }
    }

    /// Reads `word = pronunciation`. A blank line, a comment or a table's header gives `None`.
    pub fn from_line(line: &str) -> Result<Option<Self>, Error> {
        let line = line.trim();
        let is_comment =
            line.strip_prefix('#').is_some_and(|rest| rest.starts_with([' ', '#']) || !rest.contains(" = "));
        let is_excels_hint = matches!(line, "sep=," | "sep=;");
        if is_comment || is_excels_hint || line.chars().all(|c| ",;\t\" ".contains(c)) {
            return Ok(None);
        }
        let quoted = || line.chars().take(LONGEST_WORD).collect();
        let not_an_entry = || Error::NotAnEntry(quoted());
        let line = without_padding(line);
        // A spreadsheet of one column puts the whole entry in quotes.
        let [masked, plain] = [masked(&line), line.clone()].map(|text| {
            SEPARATORS.into_iter().find(|separator| text.contains(separator)).map(|separator| (text, separator))
        });
        let (text, separator) = masked.or(plain).ok_or_else(not_an_entry)?;
        let is_table = matches!(separator, "\t" | ";" | ",");
        let from_word = if is_table { text.trim_start_matches(separator) } else { &text };
        let cells = if is_table { from_word.trim_end_matches(separator) } else { from_word };
        let (word, pronunciation) = cells.split_once(separator).ok_or_else(not_an_entry)?;
        let pronunciation = pronunciation.trim_start_matches(separator);
        let mut marks = COLUMN_MARKS.into_iter().filter(|(mark, _)| is_table && cells.contains(mark));
        if let (Some((_, first)), Some((_, second))) = (marks.next(), marks.next()) {
            return Err(Error::UnclearEntry { line: quoted(), marks: [first, second] });
        }
        let has_third_column = is_table && pronunciation.contains(separator);

        let typed = &line[text.len() - from_word.len()..][..cells.len()];
        let sides = [&typed[..word.len()], &typed[cells.len() - pronunciation.len()..]];
        let [word, pronunciation] = sides.map(|side| side.trim().trim_matches(['"', '“', '”']));
        let entry = Self::new(word, pronunciation);
        match (entry.word.to_lowercase().as_str(), entry.pronunciation.to_lowercase().as_str()) {
            ("word", "pronunciation") => Ok(None),
            ("pronunciation", "word") => Err(not_an_entry()),
            _ if has_third_column => Err(not_an_entry()),
            _ => Ok(Some(entry)),
        }
    }

    /// The line that [`Entry::from_line`] reads.
    pub fn to_line(&self) -> String {
        format!("{} = {}", self.word, self.pronunciation)
    }

    fn spoken(&self) -> Result<String, Error> {
        let spoken = if self.word.is_empty() || self.word.chars().count() > LONGEST_WORD {
            Err(format!("the word must have 1 to {LONGEST_WORD} characters"))
        } else if !tags::is_audible(&self.pronunciation) || self.pronunciation.chars().count() > LONGEST_PRONUNCIATION {
            Err(format!("give a respelling, CMU phones or pinyin of up to {LONGEST_PRONUNCIATION} characters"))
        } else {
            phones::spoken(&self.word, &self.pronunciation).map(|spoken| clean(&spoken).text().trim().to_owned())
        };
        spoken.map_err(|problem| Error::BadEntry { word: self.word.chars().take(LONGEST_WORD).collect(), problem })
    }
}

/// A tab beside another separator only lines the columns up.
fn without_padding(line: &str) -> String {
    let mut joined = String::new();
    for cell in line.split('\t').map(str::trim).filter(|cell| !cell.is_empty()) {
        if !joined.is_empty() {
            let is_padding = SEPARATORS.iter().any(|mark| joined.ends_with(mark) || cell.starts_with(mark));
            joined.push(if is_padding { ' ' } else { '\t' });
        }
        joined.push_str(cell);
    }
    joined
}

/// The line at the same length, with no separator left inside quotes.
fn masked(line: &str) -> String {
    let parts: Vec<_> = line.split('"').collect();
    let is_quoted = |index: usize| index % 2 == 1 && index + 1 < parts.len();
    let mask = |(index, part): (usize, &&str)| if is_quoted(index) { "_".repeat(part.len()) } else { (*part).into() };
    parts.iter().enumerate().map(mask).collect::<Vec<_>>().join("\"")
}

/// Pronunciations that replace whole words, the longest match first.
#[derive(Debug, Clone, Default)]
pub struct Dictionary {
    /// A trie over folded characters, whose root is node 0.
    edges: HashMap<(usize, char), usize>,
    /// The entries that end at a node, as written and as spoken. They differ only in case.
    endings: HashMap<usize, Vec<(String, String)>>,
}

impl Dictionary {
    /// Adds an entry, which replaces an earlier one for the same word.
    pub fn insert(&mut self, entry: &Entry) -> Result<(), Error> {
        let spoken = entry.spoken()?;
        let mut node = 0;
        for c in entry.word.chars() {
            let fresh = self.edges.len() + 1;
            node = *self.edges.entry((node, fold(c))).or_insert(fresh);
        }
        self.endings.entry(node).or_default().insert(0, (entry.word.clone(), spoken));
        Ok(())
    }

    /// Takes the longest entry that starts at the cursor, and returns what to speak.
    pub(crate) fn take(&self, cursor: &mut Cursor) -> Option<&str> {
        if self.edges.is_empty() || (cursor.follows(is_letter_or_digit) && cursor.sees(is_letter_or_digit)) {
            return None;
        }
        let rest = cursor.rest();
        let mut node = 0;
        let mut longest = None;
        for (at, c) in rest.char_indices() {
            let Some(&next) = self.edges.get(&(node, fold(c))) else { break };
            node = next;
            let (typed, after) = rest.split_at(at + c.len_utf8());
            if is_letter_or_digit(c) && after.starts_with(is_letter_or_digit) {
                continue;
            }
            let entries = self.endings.get(&node).map_or(&[][..], Vec::as_slice);
            let exact = entries.iter().find(|(word, _)| word == typed);
            let any_case = || {
                entries.iter().find(|(word, _)| word.contains(char::is_lowercase) || !word.contains(char::is_uppercase))
            };
            longest = exact.or_else(any_case).map(|(_, spoken)| (typed.len(), spoken.as_str())).or(longest);
        }
        let (length, spoken) = longest?;
        cursor.advance(length);
        Some(spoken)
    }
}

fn fold(c: char) -> char {
    if c == '’' { '\'' } else { c.to_lowercase().next().unwrap_or(c) }
}
