//! Addresses of web pages and mailboxes, and file names.

use super::{figures, symbols};
use crate::Language;
use crate::chars::listed;
use crate::cursor::{Cursor, require};
use crate::numerals::{digit_by_digit, phrase};

/// Endings that make `name.ending` an address. Those that are also common words are left out.
const ENDINGS: &str = "com org net edu gov io ai co dev app info uk de fr cn jp kr ru eu ca au ch nl tv xyz rs py js \
                       txt pdf md csv json html png jpg wav mp3 zip exe docx xlsx";
const SPELLED_OUT: &str =
    "www http https ftp io ai uk fr cn jp kr ru eu nl tv xyz rs py js txt pdf md csv html png jpg";

pub fn address(cursor: &mut Cursor, language: Language) -> Option<String> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_' | '+' | '@');
    // Starting only at the head of a name keeps the whole pass linear.
    require(cursor.sees(|c| c.is_ascii_alphanumeric()) && !cursor.follows(is_name))?;
    let typed = cursor.rest();
    let mut ahead = *cursor;
    let name = ahead.take_while(is_name).trim_end_matches(['.', '-', '+', '@']);
    let has_scheme = ahead.eat("://").is_some();
    if !has_scheme {
        let (stem, ending) = name.rsplit_once('.')?;
        let is_lower_case = ending.chars().all(|c| c.is_ascii_lowercase() || c == '3');
        let is_known = stem.contains('@') || stem.starts_with("www.") || (is_lower_case && listed(ENDINGS, ending));
        require(is_known && !stem.contains(".."))?;
    }
    let address = if has_scheme || typed[name.len()..].starts_with('/') {
        ahead.take_while(|c| is_name(c) || "/:?=&#%~".contains(c));
        typed[..ahead.at() - cursor.at()].trim_end_matches(['.', ':', '?', '-'])
    } else {
        name
    };
    cursor.advance(address.len());

    let mut parts = Cursor::new(address.trim_end_matches('/'));
    Some(phrase(std::iter::from_fn(|| {
        let sign = parts.peek()?;
        Some(if let Some(digits) = parts.digits(1..=usize::MAX) {
            if digits.len() > 2 { digit_by_digit(digits, language) } else { figures::plain(digits, language) }
        } else if sign.is_ascii_alphabetic() {
            let word = parts.word();
            if listed(SPELLED_OUT, word) {
                phrase(word.chars().map(|c| c.to_ascii_uppercase().to_string()))
            } else {
                word.to_owned()
            }
        } else {
            parts.advance(1);
            symbols::name(sign, language).unwrap_or_default().to_owned()
        })
    })))
}
