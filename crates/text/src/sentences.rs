//! Finds the sentences of cleaned text, and the pause after each.

use std::ops::Range;
use std::time::Duration;

use crate::chars::{is_clause_mark, is_closer, is_letter, is_stop, is_unspaced, listed};
use crate::clean::{LINE_END, PARAGRAPH_END};
use crate::cursor::Cursor;
use crate::normalize::{is_english_abbreviation, is_german_ordinal};
use crate::{Error, Pause, pause, tags};

/// Abbreviations of the other languages that stand before a name or a number.
const FOREIGN_ABBREVIATIONS: &str = "Nr Hr Fr bzw ca vgl ggf evtl Sra Srta Dra Ud Uds Mme Mlle Sig Dott ул им г";
/// Words that show, when capitalised, that a new sentence has begun.
const OPENERS: &str = "The A An He She It We They I You This That These There But And So Then What Why How When If In \
                       His Her My Our Please Der Die Das Er Sie Es Le La Il Elle El";
const AFTER_A_TIME: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday Eastern Central Pacific";

pub struct Sentence {
    pub range: Range<usize>,
    pub pause_after: Pause,
    pub ends_paragraph: bool,
}

#[derive(Default)]
pub struct Sentences {
    pub leading_pause: Duration,
    pub list: Vec<Sentence>,
}

pub fn find(text: &str) -> Result<Sentences, Error> {
    let mut found = Sentences::default();
    let mut cursor = Cursor::new(text);
    let mut start = 0;
    loop {
        cursor.take_while(|c| !is_stop(c) && !matches!(c, '[' | LINE_END | PARAGRAPH_END));
        let mut end = cursor.at();
        let pause = match cursor.peek() {
            None => Pause::None,
            Some('[') => match pause::take(&mut cursor) {
                Some(duration) => Pause::Exact(duration?),
                None => {
                    cursor.advance(1);
                    continue;
                }
            },
            Some(c @ (LINE_END | PARAGRAPH_END)) => {
                cursor.advance(c.len_utf8());
                if c == LINE_END { Pause::Sentence } else { Pause::Paragraph }
            }
            Some(_) if take_stops(&mut cursor) => {
                end = cursor.at();
                Pause::Sentence
            }
            Some(_) => continue,
        };
        found.push(text, start..end, pause);
        start = cursor.at();
        if pause == Pause::None {
            return Ok(found);
        }
    }
}

impl Sentences {
    fn push(&mut self, text: &str, range: Range<usize>, pause: Pause) {
        let piece = text[range.clone()].trim_start_matches(|c| c == ' ' || is_clause_mark(c));
        let start = range.end - piece.len();
        let piece = piece.trim_end();
        if tags::is_audible(piece) {
            let range = start..start + piece.len();
            self.list.push(Sentence { range, pause_after: Pause::None, ends_paragraph: false });
        } else if let Some(last) =
            self.list.last_mut().filter(|last| last.range.end + 1 >= start && piece.contains("</"))
        {
            last.range.end = start + piece.len();
        }
        match (self.list.last_mut(), pause) {
            (Some(last), _) => {
                last.pause_after = last.pause_after.and(pause);
                last.ends_paragraph |= pause == Pause::Paragraph;
            }
            (None, Pause::Exact(duration)) => self.leading_pause += duration,
            (None, _) => {}
        }
    }
}

/// Takes a run of stops and what closes after them, and tells whether the sentence ends there.
fn take_stops(cursor: &mut Cursor) -> bool {
    let at_stop = *cursor;
    let stops = cursor.take_while(is_stop);
    let at_closers = cursor.at();
    // German closes a quotation with the mark that opens one in Chinese.
    let closes = |c| is_closer(c) || (matches!(c, '“' | '«') && stops.is_ascii());
    while !cursor.take_while(closes).is_empty() || tags::take_span_end(cursor).is_some() || cursor.eat(" »").is_some()
    {
    }

    if stops.contains(is_unspaced) {
        let is_quoted_by_a_verb = cursor.at() > at_closers && cursor.rest().starts_with(['と', 'っ']);
        return !is_quoted_by_a_verb;
    }
    if cursor.sees(is_unspaced) {
        return !stops.contains('…') && (stops != "." || at_stop.follows(is_unspaced));
    }
    let mut next = *cursor;
    if !next.space() || next.sees(char::is_lowercase) {
        return false;
    }
    stops != "." || cursor.at() > at_closers || period_ends_sentence(at_stop, next)
}

fn period_ends_sentence(at_period: Cursor, next: Cursor) -> bool {
    let before = at_period.before();
    let word = &before[before.trim_end_matches(is_letter).len()..];
    let next_word = next.next_word();
    let ends_with = |ending: &str| {
        before.get(before.len().saturating_sub(ending.len())..).is_some_and(|end| end.eq_ignore_ascii_case(ending))
    };
    if word.is_empty() {
        let lead = before.trim_end_matches(|c: char| c.is_ascii_digit());
        let numbers_a_list_item =
            lead.len() < before.len() && (lead.is_empty() || lead.ends_with([LINE_END, PARAGRAPH_END]));
        return !numbers_a_list_item && !is_german_ordinal(at_period);
    }
    if ends_with("e.g") || ends_with("i.e") || word == "vs" || word == "v" {
        return false;
    }
    if ends_with("a.m") || ends_with("p.m") || word == "etc" {
        let is_time_zone = next_word.len() == 3 && next_word.chars().all(|c| c.is_ascii_uppercase());
        return !next_word.is_empty() && !is_time_zone && !listed(AFTER_A_TIME, next_word);
    }
    let lead = before[..before.len() - word.len()].chars().next_back();
    let is_initial =
        word.chars().count() == 1 && lead.is_none_or(|c| matches!(c, ' ' | '.' | '(' | LINE_END | PARAGRAPH_END));
    if (is_initial && word != "I") || is_english_abbreviation(word, next) || listed(FOREIGN_ABBREVIATIONS, word) {
        return listed(OPENERS, next_word) && !next.rest()[next_word.len()..].starts_with('.');
    }
    true
}
