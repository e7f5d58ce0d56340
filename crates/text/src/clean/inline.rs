//! Cleans the inside of one line.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::chars::{is_clause_mark, is_invisible, is_letter_or_digit, is_picture, is_stop, is_unspaced, listed};
use crate::cursor::{Cursor, require};
use crate::tags;
use crate::traced::Traced;

const HTML_STYLES: &str = "a b br code del div em h1 h2 h3 i li mark ol p s small span sub sup u ul";
const ENTITIES: [(&str, &str); 7] = [
    ("&amp;", "&"),
    ("&nbsp;", " "),
    ("&quot;", "\""),
    ("&apos;", "'"),
    ("&#39;", "'"),
    ("&mdash;", "—"),
    ("&ndash;", "–"),
];

/// Appends `line`, which starts at `offset` in the typed text.
pub fn write(line: &str, offset: usize, is_table_row: bool, out: &mut Traced) {
    let mut cursor = Cursor::new(line);
    let mut gap = Gap::default();
    let mut link_end = None;
    while let Some(c) = cursor.peek() {
        let start = cursor.at();
        let mut replacement = None;
        if let Some((_, target_end)) = link_end.take_if(|(label_end, _)| start >= *label_end) {
            cursor.advance(usize::saturating_sub(target_end, start));
            gap.has_mark = true;
            continue;
        } else if c.is_whitespace() || c.is_control() {
            cursor.advance(c.len_utf8());
            gap.has_space = true;
            continue;
        } else if is_invisible(c) {
            cursor.advance(c.len_utf8());
            continue;
        } else if let Some(tag) = tags::take(&mut cursor) {
            replacement = Some(tag.to_owned());
        } else if let Some(link) = cursor.attempt(link) {
            link_end = Some(link);
            gap.has_mark = true;
            continue;
        } else if let Some(text) = cursor.attempt(|c| stand_in(c, is_table_row)) {
            gap.has_space = (gap.has_space && text != ",") || text == " ";
            if text == " " {
                continue;
            }
            replacement = Some(text.to_owned());
        } else if cursor.attempt(mark).is_some() {
            gap.has_mark = true;
            continue;
        } else {
            cursor.advance(c.len_utf8());
            if !cursor.take_while(joins_previous).is_empty() || is_styled(c) {
                let typed = line[start..cursor.at()].chars().filter(|&c| !is_invisible(c));
                let plain: String = if is_styled(c) { typed.nfkc().collect() } else { typed.nfc().collect() };
                replacement = Some(if matches!(c, '①'..='⑳') { plain + ", " } else { plain });
            }
        }
        let source = offset + start..offset + cursor.at();
        let first = replacement.as_ref().and_then(|text| text.chars().next()).unwrap_or(c);
        if std::mem::take(&mut gap).parts(out.last(), first) {
            let is_one_space = line[..start].ends_with(' ');
            out.space(source.start - usize::from(is_one_space)..source.start);
        }
        match replacement {
            Some(text) => out.replace(&text, source),
            None => out.copy(&line[start..cursor.at()], source.start),
        }
    }
}

/// What has been skipped since the last character that was kept.
#[derive(Default)]
struct Gap {
    has_space: bool,
    has_mark: bool,
}

impl Gap {
    /// Whether a space must stand for the gap.
    fn parts(&self, before: Option<char>, after: char) -> bool {
        let Some(before) = before.filter(|c| !c.is_whitespace()) else { return false };
        if !self.has_mark {
            self.has_space
        } else if self.has_space {
            !(is_stop(after) || is_clause_mark(after) || (is_unspaced(before) && is_unspaced(after)))
        } else {
            is_letter_or_digit(after) && (is_letter_or_digit(before) || is_stop(before))
        }
    }
}

/// Full-width and mathematical letters, half-width kana, ligatures and the like, which have a plain form.
fn is_styled(c: char) -> bool {
    matches!(c,
        '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '％' | '＄' | '＆' | '＋' | '－' | '／' | '＝' | '＠' | '＃' | '．' | '［' | '］'
        | '\u{FF61}'..='\u{FF9F}' | '￠' | '￡' | '￥' | '￦' | 'ﬀ'..='ﬆ' | '\u{1D400}'..='\u{1D7FF}' | '℃' | '℉'
        | '①'..='⑳' | 'Ⅰ'..='Ⅻ' | '\u{2F00}'..='\u{2FD5}' | '\u{3300}'..='\u{33FF}' | '\u{F900}'..='\u{FAFF}' | '₀'..='₉')
}

fn joins_previous(c: char) -> bool {
    !c.is_ascii() && (is_combining_mark(c) || matches!(c, '\u{1160}'..='\u{11FF}' | '\u{FF9E}' | '\u{FF9F}'))
}

/// Takes the opening of `[label](target)` or `![label](target)`, and returns where the label and the target end.
fn link(cursor: &mut Cursor) -> Option<(usize, usize)> {
    cursor.eat_any(&["![", "["])?;
    require(!cursor.rest().starts_with("pause"))?;
    cursor.look(|c| {
        c.take_while(|c| c != '[' && c != ']');
        let label_end = c.at();
        c.eat("](")?;
        let target = c.take_while(|c| !matches!(c, ' ' | '[' | '(' | ')'));
        require(target.contains(['/', '.', '#', ':']))?;
        c.attempt(nested);
        c.attempt(|c| c.eat(" \"").map(|_| c.take_while(|c| c != '"' && c != '[')).and_then(|_| c.eat("\"")));
        c.eat(")")?;
        Some((label_end, c.at()))
    })
}

/// Takes a bracketed part of an address, as in `/wiki/Rust_(language)`.
fn nested(cursor: &mut Cursor) -> Option<()> {
    cursor.eat("(")?;
    cursor.take_while(|c| !matches!(c, ' ' | '[' | ')'));
    cursor.eat(")").map(drop)
}

/// Takes markup that stands for something, and returns that.
fn stand_in(cursor: &mut Cursor, is_table_row: bool) -> Option<&'static str> {
    match cursor.peek()? {
        '&' => ENTITIES.iter().find_map(|(entity, text)| cursor.eat(entity).map(|_| *text)),
        '|' if is_table_row => cursor.eat("|").map(|_| ","),
        '*' => {
            let before = cursor.before();
            cursor.eat("*");
            let is_spaced = cursor.look(Cursor::space);
            let operand = if is_spaced { before.strip_suffix(' ')? } else { before };
            let after = &cursor.rest()[usize::from(is_spaced)..];
            (operand.ends_with(|c: char| c.is_ascii_digit()) && after.starts_with(|c: char| c.is_ascii_digit()))
                .then_some("×")
        }
        _ => None,
    }
}

/// Takes something that is seen but not spoken.
fn mark(cursor: &mut Cursor) -> Option<()> {
    let c = cursor.peek()?;
    let after_word = cursor.follows(is_letter_or_digit);
    match c {
        // An underscore inside a name or an address is not emphasis.
        '_' => {
            cursor.take_while(|c| c == '_');
            require(!(after_word && cursor.sees(is_letter_or_digit)))
        }
        '<' | '|' if cursor.eat_any(&["<|", "|>"]).is_some() => Some(()),
        '<' => html_style(cursor),
        '~' => cursor.eat("~~").map(drop),
        '-' | '=' => cursor.eat_any(&["->", "=>"]).map(drop),
        '\\' => cursor.eat("\\").filter(|_| cursor.peek().is_none_or(|c| c.is_ascii_punctuation())).map(drop),
        '[' => cursor.eat("[^").and(cursor.digits(1..=3)).and(cursor.eat_any(&["]:", "]"])).map(drop),
        _ => (matches!(c, '*' | '`' | '|') || is_picture(c)).then(|| cursor.advance(c.len_utf8())).map(drop),
    }
}

fn html_style(cursor: &mut Cursor) -> Option<()> {
    cursor.eat_any(&["</", "<"])?;
    require(listed(HTML_STYLES, cursor.take_while(|c| c.is_ascii_alphanumeric())))?;
    let attributes = cursor.take_while(|c| c != '<' && c != '>');
    require(attributes.trim_matches([' ', '/']).is_empty() || attributes.contains("=\""))?;
    cursor.eat(">").map(drop)
}
