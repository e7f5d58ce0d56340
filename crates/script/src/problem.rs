//! Faults in a script, each with its place.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Where something stands in a script.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// The file, with the sheet or the part of a book where there are several.
    pub file: String,
    /// The row as a spreadsheet or an editor numbers it, or 0 for the file as a whole.
    pub row: usize,
}

/// One fault.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// Where it is.
    pub place: Place,
    /// Its cause and the way out.
    pub message: String,
}

/// Every fault that was found, displayed one to a line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    /// Adds more problems and puts all of them in the order of their places.
    pub fn merge(&mut self, more: Problems) {
        self.0.extend(more.0);
        self.0.sort_by(|a, b| a.place.cmp(&b.place));
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_str(), self.row) {
            (file, 0) => f.write_str(file),
            ("", row) => write!(f, "row {row}"),
            (file, row) => write!(f, "{file}, row {row}"),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.place != Place::default() {
            write!(f, "{}: ", self.place)?;
        }
        f.write_str(&self.message)
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Problems {}
