//! Rewritten text that remembers where each part came from.

use std::ops::Range;

#[derive(Default)]
pub struct Traced {
    text: String,
    parts: Vec<Part>,
}

struct Part {
    start: usize,
    source: Range<usize>,
    /// Whether each byte of the part stands for one byte of the source.
    copied: bool,
}

impl Traced {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn last(&self) -> Option<char> {
        self.text.chars().next_back()
    }

    /// Appends text that stands unchanged at `start` in the source.
    pub fn copy(&mut self, text: &str, start: usize) {
        match self.parts.last_mut() {
            Some(last) if last.copied && last.source.end == start => last.source.end += text.len(),
            _ => self.parts.push(Part { start: self.text.len(), source: start..start + text.len(), copied: true }),
        }
        self.text.push_str(text);
    }

    /// Appends text that stands for `source` as a whole.
    pub fn replace(&mut self, text: &str, source: Range<usize>) {
        if !text.is_empty() {
            self.parts.push(Part { start: self.text.len(), source, copied: false });
            self.text.push_str(text);
        }
    }

    /// Appends a space, unless the text is empty or ends with one.
    pub fn space(&mut self, source: Range<usize>) {
        match self.last() {
            None | Some(' ') => {}
            Some(_) if source.len() == 1 => self.copy(" ", source.start),
            Some(_) => self.replace(" ", source),
        }
    }

    /// The part of the source that a non-empty range of the text came from.
    pub fn source(&self, range: Range<usize>) -> Range<usize> {
        let (first, last) = (self.part_at(range.start), self.part_at(range.end - 1));
        let start = first.source.start + if first.copied { range.start - first.start } else { 0 };
        let end = if last.copied { last.source.start + range.end - last.start } else { last.source.end };
        start..end
    }

    /// Whether a cut at `offset` would part the words that stand for one thing, such as a number.
    pub fn is_inside_replacement(&self, offset: usize) -> bool {
        let part = self.part_at(offset);
        !part.copied && part.start < offset
    }

    fn part_at(&self, offset: usize) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.start <= offset) - 1]
    }
}
