//! Cuts a spoken sentence to the model's limit: at a clause if it can, else between words, else between letters.

use std::ops::Range;

use crate::chars::{is_clause_mark, is_closer, is_stop, is_unspaced, listed};
use crate::cursor::Cursor;
use crate::traced::Traced;
use crate::{Pause, tags};

/// No text averages more bytes a token, which bounds how much is counted for one cut.
const MOST_BYTES_A_TOKEN: usize = 7;
const CONJUNCTIONS: &str =
    "and but or because which while when although so that und aber oder weil et mais ou y pero ma и но";

pub struct Limit<'a> {
    pub count_tokens: &'a dyn Fn(&str) -> usize,
    pub max_tokens: usize,
}

pub struct Piece {
    /// Ends with a stop.
    pub text: String,
    pub range: Range<usize>,
    pub pause_after: Pause,
}

impl Limit<'_> {
    pub fn fits(&self, text: &str) -> bool {
        self.count(text).is_none_or(|tokens| tokens <= self.max_tokens)
    }

    /// `None` for a text that is sure to fit, as most sentences are: a token is at least a byte.
    fn count(&self, text: &str) -> Option<usize> {
        (text.len() > self.max_tokens).then(|| (self.count_tokens)(text).max(1))
    }

    pub fn split(&self, sentence: &Traced, pause_after: Pause, stop: char) -> Vec<Piece> {
        let text = sentence.text().trim_end();
        let mut pieces = Vec::new();
        let mut start = 0;
        let widest = self.max_tokens.saturating_mul(MOST_BYTES_A_TOKEN);
        let mut reach = widest;
        while start < text.len() {
            let is_last = reach >= text.len() - start;
            let (end, pause) = if is_last { (text.len(), pause_after) } else { cut(sentence, start, start + reach) };
            let piece = with_stop(&text[start..end], stop);
            let length = end - start;
            let tokens = self.count(&piece);
            if let Some(tokens) = tokens.filter(|&tokens| tokens > self.max_tokens && reach > 0) {
                // Aiming at equal parts keeps the last one from being a stub.
                let even = if is_last { length / tokens.div_ceil(self.max_tokens.max(1)) * 5 / 4 } else { length };
                reach = (length.saturating_mul(self.max_tokens) / tokens).min(even).min(reach - 1);
                continue;
            }
            if tags::is_audible(&piece) {
                pieces.push(Piece {
                    text: piece,
                    range: start..start + text[start..end].trim_end().len(),
                    pause_after: pause,
                });
            } else if let Some(Piece { pause_after, .. }) = pieces.last_mut() {
                *pause_after = pause.max(*pause_after);
            }
            start = text.len() - text[end..].trim_start().len();
            // Counting is the slow part, so the next cut aims where this text's density says that it will just fit.
            let fitting = tokens.map_or(reach + reach / 8 + 1, |tokens| length * self.max_tokens / tokens * 15 / 16);
            reach = if text.len() - start < 2 * fitting { text.len() - start } else { fitting.min(widest) };
        }
        pieces
    }
}

/// The best place to cut after `start` and no later than `limit`, or the first possible one past it.
fn cut(sentence: &Traced, start: usize, limit: usize) -> (usize, Pause) {
    let text = sentence.text();
    let limit = text.floor_char_boundary(limit);
    let backwards = |share: usize| {
        let floor = text.ceil_char_boundary(start + (limit - start) / share).min(limit);
        text[floor..limit].char_indices().rev().map(move |(offset, c)| (floor + offset + c.len_utf8(), c))
    };
    let is_space = |at: usize| text[at..].starts_with(' ');
    let is_whole = |at: usize| !sentence.is_inside_replacement(at);

    let clause = backwards(4).find(|&(at, c)| {
        let ends_clause = |c| is_clause_mark(c) || is_stop(c);
        let closes_clause =
            is_closer(c) && text[..at - c.len_utf8()].ends_with(|c| is_clause_mark(c) || is_unspaced(c));
        let stands_free =
            is_space(at) || (!c.is_ascii() && !text[at..].starts_with(|c| is_closer(c) || ends_clause(c)));
        (ends_clause(c) && c != '.' || closes_clause) && stands_free && is_whole(at)
    });
    if let Some((at, _)) = clause {
        return (at, Pause::Clause);
    }
    let starts_with_conjunction = |at: usize| {
        let next = &text[at + 1..text.floor_char_boundary(at + 12)];
        next.split_once(' ').is_some_and(|(word, _)| word.len() > 1 && listed(CONJUNCTIONS, word))
    };
    let word = backwards(2)
        .find(|&(at, _)| is_space(at) && is_whole(at) && starts_with_conjunction(at))
        .or_else(|| backwards(2).find(|&(at, c)| (is_space(at) || is_unspaced(c)) && is_whole(at)))
        .or_else(|| backwards(usize::MAX).find(|&(at, c)| is_space(at) || is_unspaced(c)));
    (word.map_or_else(|| letter_cut(text, start, limit), |(at, _)| at), Pause::None)
}

/// A cut inside an endless word, which still keeps tags whole.
fn letter_cut(text: &str, start: usize, limit: usize) -> usize {
    let mut cursor = Cursor::new(&text[start..]);
    let mut end = start;
    while let Some(c) = cursor.peek() {
        if tags::take(&mut cursor).is_none() {
            cursor.advance(c.len_utf8());
        }
        if start + cursor.at() > limit && end > start {
            break;
        }
        end = start + cursor.at();
    }
    end
}

/// `text` ending with a stop, which replaces a trailing comma or the like. The model trails off without one.
pub fn with_stop(text: &str, stop: char) -> String {
    let text = text.trim_end_matches(|c| c == ' ' || c == '-' || is_clause_mark(c));
    let mut bare = text.trim_end_matches(|c| c == ' ' || c == '“' || c == '«' || is_closer(c));
    while let Some(inner) = tags::SPANS.iter().find_map(|(_, close)| bare.strip_suffix(close)) {
        bare = inner.trim_end_matches(|c| c == ' ' || is_closer(c));
    }
    let mut ended = String::with_capacity(text.len() + stop.len_utf8());
    ended.push_str(text);
    if !bare.ends_with(is_stop) {
        ended.push(stop);
    }
    ended
}
