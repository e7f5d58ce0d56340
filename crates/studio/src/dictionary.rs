//! The pronunciation dictionary: a text file of `word = pronunciation` lines, which people also edit by hand.

use std::io::ErrorKind;
use std::path::PathBuf;

use cosy_text::Dictionary;
pub use cosy_text::Entry;

use crate::files::{self, Lock};
use crate::{Code, Error, Home, Result};

const INTRODUCTION: &str = "\
# How Cosy says words. One entry a line, as a respelling, CMU phones or pinyin:
#   Nginx = engine x
#   Worcester = W UH1 S T ER0
#   重庆 = chong2 qing4
";

/// The file, which need not exist.
pub fn path(home: &Home) -> PathBuf {
    home.root().join("dictionary.txt")
}

/// The dictionary, ready for use. A line that cannot be used is an error, so that it is never silently ignored.
pub fn load(home: &Home) -> Result<Dictionary> {
    let mut dictionary = Dictionary::default();
    each_entry(home, |entry| dictionary.insert(&entry))?;
    Ok(dictionary)
}

/// The entries in the file's order, including any whose pronunciation needs correcting.
pub fn entries(home: &Home) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    each_entry(home, |entry| {
        entries.push(entry);
        Ok(())
    })?;
    Ok(entries)
}

/// Adds an entry, or changes the one for exactly this word. Other lines stay as they are.
pub fn set(home: &Home, word: &str, pronunciation: &str) -> Result<()> {
    let entry = Entry::new(word, pronunciation);
    Dictionary::default().insert(&entry)?;
    let line = entry.to_line();
    if Entry::from_line(&line).ok().flatten().as_ref() != Some(&entry) {
        let message = format!(
            "`{line}` would not be read back as typed; leave out quotation marks, \" = \" and a leading \"# \""
        );
        return Err(Error::new(Code::InvalidInput, message));
    }
    replace(home, &entry.word, Some(&line))
}

/// Deletes the entry for exactly this word.
pub fn remove(home: &Home, word: &str) -> Result<()> {
    replace(home, &Entry::new(word, "").word, None)
}

fn replace(home: &Home, word: &str, mut replacement: Option<&str>) -> Result<()> {
    let _lock = Lock::wait(&home.root().join(".dictionary.lock"))?;
    let text = read(home)?;
    let is_for_word = |line: &str| matches!(Entry::from_line(line), Ok(Some(entry)) if entry.word == word);
    if replacement.is_none() && !lines(&text).any(is_for_word) {
        let message = format!("the dictionary has no entry for \"{word}\"; see `cosy dictionary list`");
        return Err(Error::new(Code::NotFound, message));
    }
    let mut kept: Vec<_> =
        lines(&text).filter_map(|line| if is_for_word(line) { replacement.take() } else { Some(line) }).collect();
    kept.extend(replacement);
    files::write(&path(home), (kept.join("\n") + "\n").as_bytes())
}

fn each_entry(home: &Home, mut take: impl FnMut(Entry) -> Result<(), cosy_text::Error>) -> Result<()> {
    for (index, line) in lines(&read(home)?).enumerate() {
        Entry::from_line(line).and_then(|entry| entry.map_or(Ok(()), &mut take)).map_err(|cause| {
            Error::new(Code::InvalidInput, format!("{}, line {}: {cause}", path(home).display(), index + 1))
        })?;
    }
    Ok(())
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

fn read(home: &Home) -> Result<String> {
    let path = path(home);
    match std::fs::read(&path) {
        Ok(bytes) => cosy_script::decode_text(&bytes).map_err(|problem| {
            Error::new(Code::Damaged, format!("cannot read {}: {}", path.display(), problem.message))
        }),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(INTRODUCTION.to_owned()),
        Err(cause) => Err(Error::io("read", &path, cause)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn home_with(contents: &str) -> (Home, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        std::fs::write(path(&home), contents).unwrap();
        (home, folder)
    }

    #[test]
    fn edits_keep_comments_and_order() {
        let (home, _folder) = home_with("\u{FEFF}# Mine\r\nSQL=sequel\r\n\r\ngif\tjif\r\nSQL = squeal\r\nold = new");
        set(&home, " SQL ", "S Q L").unwrap();
        set(&home, "read", "R EH1 D").unwrap();
        remove(&home, "old").unwrap();
        assert_eq!(std::fs::read_to_string(path(&home)).unwrap(), "# Mine\nSQL = S Q L\n\ngif\tjif\nread = R EH1 D\n");
        assert_eq!(remove(&home, "old").unwrap_err().code(), Code::NotFound);
    }

    #[test]
    fn what_cannot_be_read_back_is_not_written() {
        let (home, _folder) = home_with("");
        for (word, pronunciation) in [("a = b", "c"), ("# a", "b"), ("read", "R EH1 DD"), ("", "b")] {
            assert_eq!(set(&home, word, pronunciation).unwrap_err().code(), Code::InvalidInput);
        }
        assert_eq!(entries(&home).unwrap(), []);
    }

    #[test]
    fn a_bad_line_is_named_and_can_be_corrected() {
        let (home, _folder) = home_with("gif = jif\nread = R EH1 DD\n");
        assert!(load(&home).unwrap_err().to_string().contains("dictionary.txt, line 2"));
        assert_eq!(entries(&home).unwrap().len(), 2);
        set(&home, "read", "R EH1 D").unwrap();
        load(&home).unwrap();
    }

    #[test]
    fn edits_at_the_same_time_are_all_kept() {
        let folder = tempfile::tempdir().unwrap();
        let home = &Home::at(folder.path().join("new"));
        std::thread::scope(|scope| {
            for index in 0..8 {
                scope.spawn(move || set(home, &format!("w{index}"), "word").unwrap());
            }
        });
        assert_eq!(entries(home).unwrap().len(), 8);
    }
}
