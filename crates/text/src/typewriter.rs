//! English in the few signs that a small model knows.

use unicode_normalization::UnicodeNormalization;

use crate::chars::{is_clause_mark, is_closer, is_stop};
use crate::cursor::Cursor;
use crate::{split, tags};

/// A segment with straight quotes and bare letters, and commas for its dashes and ellipses. Tags stay as they are.
pub fn typewritten(segment: &str) -> String {
    let mut plain = String::with_capacity(segment.len());
    let mut cursor = Cursor::new(segment);
    while let Some(c) = cursor.peek() {
        if let Some(tag) = tags::take(&mut cursor) {
            plain.push_str(tag);
        } else if cursor.eat_any(&["—", "–", "--", "…", ".."]).is_some() {
            cursor.take_while(|c| "—–-…. ".contains(c));
            mark_break(&mut plain, cursor.rest());
        } else {
            cursor.advance(c.len_utf8());
            plain.push(match c {
                '‘' | '’' | 'ʼ' => '\'',
                '“' | '”' | '„' | '«' | '»' => '"',
                '[' => '(',
                ']' => ')',
                'À'..='ɏ' => c.nfd().next().unwrap_or(c),
                _ => c,
            });
        }
    }
    split::with_stop(&plain, '.')
}

/// Only a break between words needs a comma, and only where no other mark stands.
fn mark_break(plain: &mut String, rest: &str) {
    let is_mark = |c| is_stop(c) || is_clause_mark(c);
    if !tags::is_audible(plain) {
        return;
    }
    plain.truncate(plain.trim_end().len());
    if tags::is_audible(rest) && !rest.starts_with(is_mark) {
        let has_mark = plain.trim_end_matches(is_closer).ends_with(is_mark);
        plain.push_str(if has_mark { " " } else { ", " });
    }
}
