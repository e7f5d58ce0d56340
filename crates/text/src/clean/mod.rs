//! Removes layout and decoration, leaving words, punctuation and single spaces.
//!
//! This reads plain text first and Markdown second. A CommonMark parser would swallow list numbers, anything in angle
//! brackets and the signs of `2*3*4`.

mod inline;

use crate::chars::{is_clause_mark, is_closer, is_letter, is_stop, is_unspaced};
use crate::cursor::{Cursor, require};
use crate::traced::Traced;

/// Ends a line that is a sentence of its own.
pub const LINE_END: char = '\n';
/// Ends a paragraph.
pub const PARAGRAPH_END: char = '\u{2029}';

/// Text is not hard-wrapped at fewer or more columns than these.
const WRAP_COLUMNS: std::ops::RangeInclusive<usize> = 36..=120;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Indented,
    Heading,
    Item,
    TableRow,
}

struct Line<'a> {
    /// The line without its leading marks.
    text: &'a str,
    start: usize,
    kind: Kind,
    columns: usize,
}

pub fn clean(typed: &str) -> Traced {
    let mut cleaned = Traced::default();
    let mut block = Vec::new();
    let mut cursor = Cursor::new(typed);
    while cursor.peek().is_some() {
        let start = cursor.at();
        let text = cursor.take_while(|c| !matches!(c, '\n' | '\r' | '\u{C}' | '\u{85}' | '\u{2028}' | PARAGRAPH_END));
        let ending = cursor.eat("\r\n").or_else(|| cursor.peek().map(|c| cursor.advance(c.len_utf8())));
        let line = Line::read(text, start);
        let ends_block = line.is_none() || cursor.peek().is_none() || matches!(ending, Some("\u{C}" | "\u{2029}"));
        block.extend(line);
        if ends_block {
            write_block(&block, &mut cleaned);
            block.clear();
        }
    }
    cleaned
}

impl<'a> Line<'a> {
    /// `None` for a line that only parts blocks: a blank, a rule, a code fence.
    fn read(line: &'a str, start: usize) -> Option<Self> {
        let mut cursor = Cursor::new(line.trim_end());
        cursor.eat("\u{FEFF}");
        let indent = cursor.take_while(char::is_whitespace);
        while cursor.attempt(|c| c.eat(">").filter(|_| !c.sees_digit())).is_some() {
            cursor.take_while(char::is_whitespace);
        }
        let rest = cursor.rest();
        let is_fence = ["```", "~~~"].iter().filter_map(|fence| rest.strip_prefix(fence)).any(|info| {
            info.len() < 12 && info.chars().all(|c| c.is_ascii_lowercase() || matches!(c, '`' | '+' | '#'))
        });
        require(!is_fence && !rest.chars().all(|c| "-=*_#|:+ ".contains(c)))?;

        let marker = |cursor: &mut Cursor, is_mark: fn(char) -> bool| {
            cursor.attempt(|c| require(!c.take_while(is_mark).is_empty() && c.one_of(" \t").is_some())).is_some()
        };
        let kind = if marker(&mut cursor, |c| c == '#') {
            Kind::Heading
        } else if marker(&mut cursor, |c| matches!(c, '-' | '*' | '+' | '•' | '◦' | '▪')) {
            cursor.eat_any(&["[ ] ", "[x] ", "[X] "]);
            Kind::Item
        } else if cursor.look(|c| c.digits(1..=2).and(c.eat_any(&[". ", ") ", "、"]))).is_some() {
            Kind::Item
        } else if cursor.eat("|").is_some() {
            Kind::TableRow
        } else if indent.len() > 1 || indent == "\t" {
            Kind::Indented
        } else {
            Kind::Text
        };
        let text = match kind {
            Kind::Heading => cursor.rest().trim_end_matches('#').strip_suffix(' ').unwrap_or(cursor.rest()),
            Kind::TableRow => cursor.rest().trim_end_matches('|'),
            _ => cursor.rest(),
        };
        let columns = line.chars().map(|c| 1 + usize::from(is_unspaced(c))).sum();
        Some(Self { text, start: start + cursor.at(), kind, columns })
    }

    /// What ends this line, or `None` where it runs on into `next`.
    fn ending(&self, next: &Line, block_columns: usize) -> Option<char> {
        let has_stop = self.text.trim_end_matches(is_closer).ends_with(is_stop);
        let starts_paragraph =
            next.kind == Kind::Indented && (self.kind == Kind::Text || self.text.ends_with(is_unspaced));
        if self.kind == Kind::Heading || next.kind == Kind::Heading {
            return Some(PARAGRAPH_END);
        }
        if self.kind == Kind::TableRow || matches!(next.kind, Kind::Item | Kind::TableRow) {
            return Some(LINE_END);
        }
        if has_stop && (starts_paragraph || block_columns > *WRAP_COLUMNS.end()) {
            return Some(PARAGRAPH_END);
        }
        let next_word = next.text.chars().take_while(|&c| c != ' ' && !is_unspaced(c)).count();
        let is_full = block_columns >= *WRAP_COLUMNS.start()
            && self.columns <= *WRAP_COLUMNS.end()
            && self.columns + 1 + next_word > block_columns.min(72) * 7 / 8;
        let runs_on = is_full || self.text.ends_with(is_clause_mark) || next.text.starts_with(char::is_lowercase);
        (!runs_on).then_some(LINE_END)
    }
}

fn write_block(block: &[Line], cleaned: &mut Traced) {
    let columns = block.iter().map(|line| line.columns).max().unwrap_or(0);
    for (index, line) in block.iter().enumerate() {
        inline::write(line.text, line.start, line.kind == Kind::TableRow, cleaned);
        let end = line.start + line.text.len();
        let next = block.get(index + 1);
        if let Some(ending) = next.map_or(Some(PARAGRAPH_END), |next| line.ending(next, columns)) {
            cleaned.replace(ending.encode_utf8(&mut [0; 4]), end..end);
        } else {
            let is_hyphenated = line.text.strip_suffix('-').is_some_and(|word| word.ends_with(is_letter));
            if !is_hyphenated && !line.text.ends_with(is_unspaced) {
                cleaned.space(end..end);
            }
        }
    }
}
