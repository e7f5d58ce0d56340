//! Plain text, hard-wrapped or with a paragraph on each line.

use super::{Document, SENTENCE_ENDS, TITLE_CHARACTERS};
use crate::Draft;
use crate::draft::is_wide;

/// The columns at which editors wrap text.
const WRAP_WIDTHS: std::ops::RangeInclusive<usize> = 40..=120;
const CHAPTER_WORDS: [&str; 8] = ["chapter", "kapitel", "chapitre", "capítulo", "capitolo", "глава", "part", "book"];
const NUMBER_WORDS: &str = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety";

pub(crate) fn read(text: &str, draft: &mut Draft) {
    let mut document = Document::new(draft);
    let mut lines = (1..).zip(text.lines().map(str::trim)).peekable();
    while lines.peek().is_some() && !document.draft.is_full() {
        let block: Vec<_> = lines.by_ref().take_while(|(_, line)| !line.is_empty()).collect();
        read_block(&block, &mut document);
    }
    document.finish();
}

/// Reads the numbered lines between two blank ones.
fn read_block(mut block: &[(usize, &str)], document: &mut Document) {
    let width = block.iter().map(|(_, line)| columns(line)).max().unwrap_or(0);
    let is_full_line = |line: &str| columns(line) * 3 >= width * 2;
    let is_wrapped = WRAP_WIDTHS.contains(&width)
        && block.iter().rev().skip(1).any(|(_, line)| is_full_line(line) && !ends_sentence(line));
    let continues = |line: &str, next: &str| {
        (is_wrapped && is_full_line(line)) || (!ends_sentence(line) && next.starts_with(char::is_lowercase))
    };
    while let Some((row, first)) = block.first() {
        let heading = is_chapter_heading(first);
        let mut length = 1;
        while !heading && length < block.len() && continues(block[length - 1].1, block[length].1) {
            length += 1;
        }
        if heading {
            document.chapter(first);
        }
        let lines: Vec<_> = block[..length].iter().map(|(_, line)| *line).collect();
        document.paragraph(*row, &lines.join("\n"), heading);
        block = &block[length..];
    }
}

fn columns(line: &str) -> usize {
    line.chars().map(|c| 1 + usize::from(is_wide(c))).sum()
}

fn ends_sentence(line: &str) -> bool {
    line.trim_end_matches(['"', '\'', '”', '’', '»', ')', ']', '」', '』']).ends_with(SENTENCE_ENDS)
}

/// "Chapter 3", "CHAPTER IV. The Storm" or "第三章", but not "Chapter one was dull."
fn is_chapter_heading(line: &str) -> bool {
    if line.chars().count() > TITLE_CHARACTERS {
        return false;
    }
    if let Some(rest) = line.strip_prefix('第') {
        let after = rest.trim_start_matches(|c: char| c.is_numeric() || " 〇零一二两三四五六七八九十百千".contains(c));
        return after.len() < rest.len() && after.starts_with(['章', '回', '話']) && !ends_sentence(line);
    }
    let Some((word, rest)) = line.split_once(' ') else { return false };
    let rest = rest.trim_start();
    let (number, title) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()));
    let is_number = number.chars().all(|c| c.is_ascii_digit() || "IVXLC".contains(c))
        || NUMBER_WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(number));
    let runs_on = title.starts_with([',', '\'', '’']) || title.trim_start().starts_with(char::is_lowercase);
    CHAPTER_WORDS.contains(&word.to_lowercase().as_str()) && !number.is_empty() && is_number && !runs_on
}
