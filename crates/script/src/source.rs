//! Opens script files, within the limits.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use crate::limits::{ARCHIVE_BYTES, TEXT_BYTES, megabytes};

/// Why none of a file could be read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("there is no such file or folder; check the path")]
    Missing,
    #[error("this kind of file is not a script; save it as one of {}", crate::EXTENSIONS.join(", "))]
    UnknownFormat,
    #[error("the file cannot be read ({0}); check its path and permissions")]
    Io(#[from] io::Error),
    #[error("the file is over the limit of {} MB; split it", megabytes(*.0))]
    TooLarge(u64),
    #[error("the file unpacks to more than the limit of {} MB; split it", megabytes(ARCHIVE_BYTES))]
    UnpacksTooLarge,
    #[error("line {0} is not UTF-8 or UTF-16 text; save the file as UTF-8 (\"CSV UTF-8\" in Excel)")]
    NotText(usize),
    #[error("the file is damaged, locked or not what its extension says ({0}); save it again without protection")]
    Damaged(String),
}

impl Unreadable {
    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

/// The text of a file, with `\n` for every kind of line end.
pub(crate) fn text(path: &Path) -> Result<String, Unreadable> {
    let mut bytes = Vec::new();
    open(path, TEXT_BYTES)?.take(TEXT_BYTES).read_to_end(&mut bytes)?;
    decode(&bytes)
}

pub(crate) fn decode(bytes: &[u8]) -> Result<String, Unreadable> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = with_plain_newlines(&text);
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        Some(at) => Err(Unreadable::NotText(text[..at].matches('\n').count() + 1)),
        None => Ok(text),
    }
}

pub(crate) fn with_plain_newlines(text: &str) -> String {
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}

/// Refuses a ZIP file that unpacks past the limit, before a parser holds any of it in memory.
pub(crate) fn check_archive(path: &Path) -> Result<(), Unreadable> {
    let file = BufReader::new(open(path, ARCHIVE_BYTES)?);
    let mut archive = zip::ZipArchive::new(file).map_err(Unreadable::damaged)?;
    if archive.decompressed_size().is_some_and(|size| size > ARCHIVE_BYTES.into()) {
        return Err(Unreadable::UnpacksTooLarge);
    }
    // The stated sizes may be false, so count the real bytes too.
    let mut room = ARCHIVE_BYTES;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(Unreadable::damaged)?;
        let size = io::copy(&mut entry.take(room + 1), &mut io::sink()).map_err(Unreadable::damaged)?;
        room = room.checked_sub(size).ok_or(Unreadable::UnpacksTooLarge)?;
    }
    Ok(())
}

fn open(path: &Path, limit: u64) -> Result<File, Unreadable> {
    let file = File::open(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Unreadable::Missing,
        _ => error.into(),
    })?;
    if file.metadata()?.len() > limit { Err(Unreadable::TooLarge(limit)) } else { Ok(file) }
}
