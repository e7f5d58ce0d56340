//! Reads tables, documents and subtitles into one list of lines to speak.
//!
//! A table row is a [`Line`] with a file of its own. A paragraph or a subtitle cue is a line in a [`Chapter`].
//! Reading goes on past a fault, so that [`Problems`] lists them all with their rows.

mod dialogue;
mod document;
mod draft;
mod folder;
pub mod limits;
mod model;
mod problem;
mod source;
mod subtitles;
mod table;

use std::path::Path;

use draft::Draft;
pub use model::{Chapter, Cue, Line, SPEEDS, Script};
pub use problem::{Place, Problem, Problems};

/// The file name extensions that [`read`] takes.
pub const EXTENSIONS: &[&str] =
    &["csv", "tsv", "xlsx", "jsonl", "ndjson", "txt", "md", "markdown", "srt", "vtt", "epub"];

/// Reads a script file, or a folder of them.
pub fn read(path: &Path) -> Result<Script, Problems> {
    checked(read_partly(path))
}

/// Reads what it can, for a caller that has checks of its own and wants to report everything at once.
/// [`Script::check`] is left to that caller.
pub fn read_partly(path: &Path) -> (Script, Problems) {
    let mut draft = Draft::default();
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    if path.is_dir() {
        folder::read(path, &mut draft);
        draft.script.title = name.to_string();
    } else {
        read_file(path, &name, &mut draft);
    }
    draft.finish(&name)
}

/// Reads pasted text as a plain text file called `name` would be read.
pub fn from_text(name: &str, text: &str) -> Result<Script, Problems> {
    let mut draft = Draft::default();
    draft.begin_file(name, name);
    document::plain::read(&source::with_plain_newlines(text), &mut draft);
    checked(draft.finish(name))
}

/// Text from UTF-8 bytes, or UTF-16 with a byte-order mark, with `\n` for every kind of line end.
pub fn decode_text(bytes: &[u8]) -> Result<String, Problem> {
    source::decode(bytes).map_err(|error| Problem { place: Place::default(), message: error.to_string() })
}

fn checked((script, mut problems): (Script, Problems)) -> Result<Script, Problems> {
    problems.merge(script.check());
    if problems.0.is_empty() { Ok(script) } else { Err(problems) }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn read_file(path: &Path, name: &str, draft: &mut Draft) {
    draft.begin_file(name, &Path::new(name).with_extension("").to_string_lossy());
    let mut as_text = |read: fn(&str, &mut Draft)| source::text(path).map(|text| read(&text, draft));
    let result = match extension(path).as_str() {
        "csv" | "tsv" => as_text(table::delimited::read),
        "jsonl" | "ndjson" => as_text(table::json_lines::read),
        "txt" => as_text(document::plain::read),
        "md" | "markdown" => as_text(document::markdown::read),
        "srt" | "vtt" => as_text(subtitles::read),
        "xlsx" => source::check_archive(path).and_then(|()| table::workbook::read(path, draft)),
        "epub" => source::check_archive(path).and_then(|()| document::epub::read(path, draft)),
        _ if !path.exists() => Err(source::Unreadable::Missing),
        _ => Err(source::Unreadable::UnknownFormat),
    };
    if let Err(error) = result {
        draft.problem(0, error.to_string());
    }
}
