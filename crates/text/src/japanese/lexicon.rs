//! Finds the likeliest words of a text in a compiled MeCab dictionary.
//!
//! The compiled form is used as downloaded, whereas the Rust analysers must first build their own from its sources.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use crate::chars::is_han;

const HEADER_BYTES: usize = 72;
const TRIE_NODE_BYTES: usize = 8;
const ENTRY_BYTES: usize = 16;
const LARGEST_FILE: u64 = 64 << 20;
/// IPAdic's context ids for common nouns and numerals, and the column of its pronunciations.
const NOUN: u16 = 1285;
const NUMERAL: u16 = 1295;
const PRONUNCIATION_COLUMN: usize = 8;
/// The costs of words that the dictionary lacks, which it should take only as a last resort.
const UNKNOWN_KATAKANA_COST: i64 = 9_500;
const UNKNOWN_CHARACTER_COST: i64 = 30_000;
const LONGEST_UNKNOWN_WORD: usize = 24;

pub struct Lexicon {
    /// `sys.dic`: a header, a double-array trie, entries, then their descriptions.
    words: Vec<u8>,
    entries_at: usize,
    descriptions_at: usize,
    /// `matrix.bin`: its two sizes, then the cost of each context following each other.
    connections: Vec<u8>,
}

pub struct Word<'a> {
    pub range: Range<usize>,
    pub pronunciation: Option<&'a str>,
    pub is_numeral: bool,
}

#[derive(Clone, Copy)]
struct Candidate {
    length: usize,
    left_context: u16,
    right_context: u16,
    cost: i64,
    description: Option<usize>,
}

/// The cheapest way to reach the end of one candidate.
#[derive(Clone, Copy)]
struct Step {
    word: Candidate,
    total_cost: i64,
    /// The index of the step before, among those that end where this one starts.
    previous: usize,
}

impl Lexicon {
    pub fn load(archive: &Path) -> io::Result<Self> {
        let mut archive = tar::Archive::new(flate2::bufread::GzDecoder::new(BufReader::new(File::open(archive)?)));
        let (mut words, mut connections) = (Vec::new(), Vec::new());
        for file in archive.entries()? {
            let file = file?;
            let contents = match file.path()?.file_name().and_then(|name| name.to_str()) {
                Some("sys.dic") => &mut words,
                Some("matrix.bin") => &mut connections,
                _ => continue,
            };
            contents.reserve(file.size().min(LARGEST_FILE) as usize);
            file.take(LARGEST_FILE).read_to_end(contents)?;
        }
        Self::new(words, connections).ok_or_else(|| io::Error::other("it holds no whole MeCab dictionary"))
    }

    fn new(words: Vec<u8>, connections: Vec<u8>) -> Option<Self> {
        let entries_at = HEADER_BYTES + u32_at(&words, 24)? as usize;
        let descriptions_at = entries_at + u32_at(&words, 28)? as usize;
        let contexts = usize::from(u16_at(&connections, 0)?) * usize::from(u16_at(&connections, 2)?);
        let is_whole =
            words.len() == descriptions_at + u32_at(&words, 32)? as usize && connections.len() == 4 + 2 * contexts;
        is_whole.then_some(Self { words, entries_at, descriptions_at, connections })
    }

    /// Splits `text` into the words whose own costs and connection costs have the least sum.
    pub fn words(&self, text: &str, after_number: bool) -> Vec<Word<'_>> {
        let edge = |context| Candidate {
            length: 0,
            left_context: context,
            right_context: context,
            cost: 0,
            description: None,
        };
        let mut ending_at = vec![Vec::new(); text.len() + 1];
        ending_at[0].push(Step { word: edge(if after_number { NUMERAL } else { 0 }), total_cost: 0, previous: 0 });
        let mut candidates = Vec::new();
        for (start, _) in text.char_indices() {
            self.find_candidates(&text[start..], &mut candidates);
            for word in candidates.drain(..) {
                let step = self.cheapest(&ending_at[start], word);
                ending_at[start + word.length].extend(step);
            }
        }
        let mut words = Vec::new();
        let (mut end, mut index) =
            (text.len(), self.cheapest(&ending_at[text.len()], edge(0)).map_or(0, |step| step.previous));
        while end > 0 {
            let Step { word, previous, .. } = ending_at[end][index];
            let pronunciation = word.description.and_then(|at| self.pronunciation(at));
            words.push(Word { range: end - word.length..end, pronunciation, is_numeral: word.left_context == NUMERAL });
            (end, index) = (end - word.length, previous);
        }
        words.reverse();
        words
    }

    fn cheapest(&self, before: &[Step], word: Candidate) -> Option<Step> {
        let row = usize::from(u16_at(&self.connections, 0)?) * usize::from(word.left_context);
        let steps = before.iter().enumerate().map(|(previous, step)| {
            let connection = u16_at(&self.connections, 4 + 2 * (row + usize::from(step.word.right_context)));
            Step { word, total_cost: step.total_cost + i64::from(connection.unwrap_or(0) as i16) + word.cost, previous }
        });
        steps.min_by_key(|step| step.total_cost)
    }

    /// Lists the words that `text` may start with. One of them is always a single character, so a path always exists.
    fn find_candidates(&self, text: &str, candidates: &mut Vec<Candidate>) {
        let unknown =
            |length, cost| Candidate { length, left_context: NOUN, right_context: NOUN, cost, description: None };
        let first = text.chars().next().unwrap_or_default();
        candidates.push(unknown(first.len_utf8(), UNKNOWN_CHARACTER_COST * (1 + i64::from(is_han(first)))));
        let katakana = text.chars().take(LONGEST_UNKNOWN_WORD).take_while(|c| matches!(c, 'ァ'..='ー'));
        let length = katakana.map(char::len_utf8).sum();
        if length > first.len_utf8() {
            candidates.push(unknown(length, UNKNOWN_KATAKANA_COST));
        }

        let Some((mut base, _)) = self.trie_node(0) else { return };
        for (at, byte) in text.bytes().enumerate() {
            let child = self.trie_node(base as usize + usize::from(byte) + 1).filter(|&(_, parent)| parent == base);
            let Some((next, _)) = child else { return };
            base = next;
            // A word's end is a child with no byte, whose negated base packs its first entry and their count.
            let end = self.trie_node(base as usize).filter(|&(value, parent)| parent == base && (value as i32) < 0);
            if let Some((value, _)) = end.filter(|_| text.is_char_boundary(at + 1)) {
                let (first, count) = ((!value >> 8) as usize, (!value & 0xFF) as usize);
                candidates.extend((first..first + count).filter_map(|index| self.entry(index, at + 1)));
            }
        }
    }

    fn trie_node(&self, index: usize) -> Option<(u32, u32)> {
        let (trie, at) = (&self.words[HEADER_BYTES..self.entries_at], index * TRIE_NODE_BYTES);
        Some((u32_at(trie, at)?, u32_at(trie, at + 4)?))
    }

    fn entry(&self, index: usize, length: usize) -> Option<Candidate> {
        let entry = self.words.get(self.entries_at + index * ENTRY_BYTES..)?;
        Some(Candidate {
            length,
            left_context: u16_at(entry, 0)?,
            right_context: u16_at(entry, 2)?,
            cost: i64::from(u16_at(entry, 6)? as i16),
            description: Some(u32_at(entry, 8)? as usize),
        })
    }

    fn pronunciation(&self, description: usize) -> Option<&str> {
        let description =
            std::ffi::CStr::from_bytes_until_nul(self.words.get(self.descriptions_at + description..)?).ok()?;
        description.to_str().ok()?.split(',').nth(PRONUNCIATION_COLUMN).filter(|column| !matches!(*column, "" | "*"))
    }
}

fn u16_at(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn u32_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}
