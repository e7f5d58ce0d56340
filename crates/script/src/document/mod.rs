//! Documents: chapters of paragraphs.

pub(crate) mod epub;
mod html;
pub(crate) mod markdown;
pub(crate) mod plain;

use crate::draft::one_line;
use crate::{Draft, Line, dialogue};

/// A longer paragraph becomes several lines, so that a take is quick to redo and small in memory.
const PARAGRAPH_BYTES: usize = 3000;
const TITLE_CHARACTERS: usize = 100;
const SLUG_CHARACTERS: usize = 40;
const SENTENCE_ENDS: [char; 7] = ['.', '!', '?', '…', '。', '！', '？'];

/// Turns the paragraphs of one document into chapters and lines.
struct Document<'a> {
    draft: &'a mut Draft,
    first_chapter: usize,
    /// A chapter is made when its first line arrives, so that none is empty.
    next_title: Option<String>,
    lines_in_chapter: usize,
    voice: Option<String>,
}

impl<'a> Document<'a> {
    fn new(draft: &'a mut Draft) -> Self {
        let first_chapter = draft.script.chapters.len();
        Self { first_chapter, next_title: Some(String::new()), lines_in_chapter: 0, voice: None, draft }
    }

    /// Starts a chapter at the next line. One with no title is named after its heading or the file.
    fn chapter(&mut self, title: &str) {
        self.next_title = Some(one_line(title));
    }

    fn paragraph(&mut self, row: usize, text: &str, heading: bool) {
        for turn in dialogue::turns(text) {
            let turn = one_line(&turn);
            let mut rest = turn.as_str();
            while let Some((before, voice, after)) = dialogue::voice_tag(rest) {
                self.speech(row, before.trim(), heading);
                self.voice = voice.map(String::from);
                rest = after;
            }
            self.speech(row, rest.trim(), heading);
        }
    }

    fn speech(&mut self, row: usize, mut text: &str, heading: bool) {
        let speaker = dialogue::label(text).filter(|_| !heading).map(|(name, _)| name.to_string());
        while !text.is_empty() && !self.draft.is_full() {
            let (piece, rest) = text.split_at(piece_length(text));
            self.line(row, Line { text: piece.trim().into(), speaker: speaker.clone(), heading, ..Line::default() });
            text = rest.trim_start();
        }
    }

    fn line(&mut self, row: usize, line: Line) {
        if let Some(title) = self.next_title.take() {
            let fallback = if line.heading { &line.text } else { &self.draft.stem };
            let title = if title.is_empty() { fallback } else { &title };
            self.draft.chapter(String::new(), title.chars().take(TITLE_CHARACTERS).collect());
            self.lines_in_chapter = 0;
        }
        self.lines_in_chapter += 1;
        let chapter = self.draft.script.chapters.len() - 1;
        let id = self.draft.qualified(&format!("{}.{}", chapter - self.first_chapter + 1, self.lines_in_chapter));
        self.draft.push(row, Line { id, chapter: Some(chapter), voice: self.voice.clone(), ..line });
    }

    /// Names the chapters, now that their number is known.
    fn finish(self) {
        let count = self.draft.script.chapters.len() - self.first_chapter;
        let width = count.to_string().len().max(2);
        for (number, index) in (1..=count).zip(self.first_chapter..) {
            let name = format!("{number:0width$}-{}", slug(&self.draft.script.chapters[index].title));
            self.draft.script.chapters[index].id =
                if count == 1 { self.draft.stem.clone() } else { self.draft.qualified(name.trim_end_matches('-')) };
        }
    }
}

/// The length of the first line of a paragraph: all of it, or up to a sentence, a clause or a word.
fn piece_length(text: &str) -> usize {
    if text.len() <= PARAGRAPH_BYTES {
        return text.len();
    }
    let head = &text[..text.floor_char_boundary(PARAGRAPH_BYTES)];
    let breaks: [&[&str]; 3] = [&[". ", "! ", "? ", "。", "！", "？"], &[", ", "; ", "，"], &[" "]];
    let last_of = |marks: &[&str]| marks.iter().filter_map(|mark| Some(head.rfind(mark)? + mark.len())).max();
    breaks.into_iter().find_map(last_of).unwrap_or(head.len())
}

fn slug(title: &str) -> String {
    let title = title.to_lowercase().replace(['\'', '’'], "");
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(SLUG_CHARACTERS).collect()
}
