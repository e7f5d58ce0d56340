//! The script being read: it gathers lines and problems, names lines and holds the limits.

use crate::limits::{LINES, TEXT_BYTES, megabytes};
use crate::{Chapter, Line, Place, Problem, Problems, Script};

#[derive(Default)]
pub(crate) struct Draft {
    pub script: Script,
    /// The name that problems and lines are reported under.
    pub file: String,
    /// The current file's name without its extension.
    pub stem: String,
    /// Whether several files are read, so that the names made up for lines and chapters must say which.
    pub in_folder: bool,
    problems: Vec<Problem>,
    lines_before_file: usize,
    bytes: u64,
    full: bool,
}

impl Draft {
    pub fn begin_file(&mut self, name: &str, stem: &str) {
        self.file = name.into();
        self.stem = stem.into();
        self.script.title = stem.into();
        self.lines_before_file = self.script.lines.len();
    }

    /// Whether a limit was passed, after which readers stop.
    pub fn is_full(&self) -> bool {
        self.full
    }

    pub fn problem(&mut self, row: usize, message: impl Into<String>) {
        let message = message.into();
        if self.admit(message.len()) {
            self.problems.push(Problem { place: Place { file: self.file.clone(), row }, message });
        }
    }

    /// Adds a line, numbering it if it has no id.
    pub fn push(&mut self, row: usize, mut line: Line) {
        if line.id.is_empty() {
            line.id = self.qualified(&format!("{:04}", self.script.lines.len() - self.lines_before_file + 1));
        }
        line.place = Place { file: self.file.clone(), row };
        let settings = [&line.voice, &line.speaker, &line.instruct].into_iter().flatten();
        if self.admit(settings.chain([&line.id, &line.text, &self.file]).map(String::len).sum()) {
            self.script.lines.push(line);
        }
    }

    /// Adds a chapter and returns its index.
    pub fn chapter(&mut self, id: String, title: String) -> usize {
        self.script.chapters.push(Chapter { id, title });
        self.script.chapters.len() - 1
    }

    /// A made-up name, kept apart from those of the other files in a folder.
    pub fn qualified(&self, name: &str) -> String {
        if self.in_folder { format!("{}-{name}", self.stem) } else { name.into() }
    }

    pub fn finish(mut self, name: &str) -> (Script, Problems) {
        if self.script.lines.is_empty() && self.problems.is_empty() {
            self.file = name.into();
            self.problem(0, "there is nothing to speak; add some text");
        }
        (self.script, Problems(self.problems))
    }

    fn admit(&mut self, bytes: usize) -> bool {
        self.bytes += bytes as u64;
        if !self.full && (self.bytes > TEXT_BYTES || self.script.lines.len() + self.problems.len() >= LINES) {
            self.full = true;
            let size = megabytes(TEXT_BYTES);
            let message = format!("the script is over the limit of {LINES} lines or {size} MB of text; split it");
            self.problems.push(Problem { place: Place { file: self.file.clone(), row: 0 }, message });
        }
        !self.full
    }
}

/// Whether a character belongs to a script that is written without spaces, in cells two columns wide.
pub(crate) fn is_wide(c: char) -> bool {
    matches!(c, '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}

/// Text on one line, with single spaces. A line break inside Chinese or Japanese leaves none.
pub(crate) fn one_line(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for line in without_colours(text).lines() {
        let words = line.split(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}'));
        for (index, word) in words.filter(|word| !word.is_empty()).enumerate() {
            let runs_on = index == 0 && joined.ends_with(is_wide) && word.starts_with(is_wide);
            if !joined.is_empty() && !runs_on {
                joined.push(' ');
            }
            joined.push_str(word);
        }
    }
    joined
}

/// Text copied from a terminal may carry codes such as `ESC[32m`, whose digits would be read out.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next();
    let rest = pieces.map(|piece| {
        piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m').unwrap_or(piece)
    });
    first.into_iter().chain(rest).collect()
}
