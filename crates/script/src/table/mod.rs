//! Tables: a header that names the columns, then a line for each row.

pub(crate) mod delimited;
pub(crate) mod json_lines;
pub(crate) mod workbook;

use crate::draft::one_line;
use crate::limits::HEADER_ROWS;
use crate::{Draft, Line};

/// What a spreadsheet saves in place of a formula that failed.
const FORMULA_ERRORS: [&str; 7] = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"];
/// What game and localisation sheets call their ids, without spaces.
const SPARE_IDS: [&str; 2] = ["lineid", "stringid"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Id,
    /// Stands in for a missing `id` column.
    SpareId,
    Text,
    Voice,
    Speaker,
    Instruct,
    Speed,
    Seed,
}

impl Column {
    fn named(name: &str) -> Option<Self> {
        let name = name.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        Some(match name.as_str() {
            "id" => Self::Id,
            "text" => Self::Text,
            "voice" => Self::Voice,
            "speaker" | "character" => Self::Speaker,
            "instruct" | "instruction" | "instructions" => Self::Instruct,
            "speed" => Self::Speed,
            "seed" => Self::Seed,
            _ if SPARE_IDS.contains(&name.replace([' ', '_', '-'], "").as_str()) => Self::SpareId,
            _ => return None,
        })
    }
}

/// The columns that mean something, by their position. Any others are the user's own notes.
struct Header(Vec<(usize, Column)>);

impl Header {
    /// The header that these cells make, if one of them is `text`.
    fn of<'a>(cells: impl IntoIterator<Item = (usize, &'a str)>) -> Option<Self> {
        let columns: Vec<_> = cells.into_iter().filter_map(|(at, name)| Some((at, Column::named(name)?))).collect();
        columns.iter().any(|(_, column)| *column == Column::Text).then_some(Self(columns))
    }

    /// Whether no column is named twice; reports it if one is.
    fn check(&self, row: usize, draft: &mut Draft) -> bool {
        let repeats = |at: usize| self.0[..at].iter().any(|(_, earlier)| *earlier == self.0[at].1);
        let repeated = (0..self.0.len()).find(|at| repeats(*at));
        if let Some(at) = repeated {
            draft.problem(row, format!("column {} repeats an earlier column; rename one of them", self.0[at].0 + 1));
        }
        repeated.is_none()
    }

    /// Adds the line in a row below the header.
    fn read_row<'a>(&self, row: usize, cell: impl Fn(usize) -> Option<&'a str>, draft: &mut Draft) {
        let repeats_header =
            self.0.len() > 1 && self.0.iter().all(|(at, column)| cell(*at).and_then(Column::named) == Some(*column));
        if !repeats_header {
            read_cells(row, self.0.iter().filter_map(|(at, column)| Some((*column, cell(*at)?))), draft);
        }
    }
}

fn no_header() -> String {
    format!("none of the first {HEADER_ROWS} rows names a \"text\" column; add a header row such as: id,text,voice")
}

fn read_cells<'a>(row: usize, cells: impl Iterator<Item = (Column, &'a str)>, draft: &mut Draft) {
    let mut line = Line::default();
    let mut is_blank = true;
    for (column, cell) in cells.map(|(column, cell)| (column, one_line(cell))).filter(|(_, cell)| !cell.is_empty()) {
        is_blank = false;
        match column {
            Column::SpareId if !line.id.is_empty() => {}
            Column::Id | Column::SpareId => line.id = cell,
            Column::Text => line.text = cell,
            Column::Voice => line.voice = Some(cell),
            Column::Speaker => line.speaker = Some(cell),
            Column::Instruct => line.instruct = Some(cell),
            Column::Speed => match speed(&cell) {
                None => draft.problem(row, format!("the speed {cell:?} is not a number; write it as 1.2")),
                speed => line.speed = speed,
            },
            Column::Seed => match seed(&cell) {
                None => draft.problem(row, format!("the seed {cell:?} is not a whole number; use digits only")),
                seed => line.seed = seed,
            },
        }
    }
    if FORMULA_ERRORS.contains(&line.text.as_str()) {
        draft.problem(row, format!("the text is the error {}; fix its formula", line.text));
    } else if !line.text.is_empty() {
        draft.push(row, line);
    } else if !is_blank {
        draft.problem(row, "the text is empty; fill it in or remove the row");
    }
}

/// Speeds lie near 1, so a comma can only be a decimal mark.
fn speed(cell: &str) -> Option<f32> {
    let number = |text: &str| text.trim().replace(',', ".").parse::<f32>().ok().filter(|speed| speed.is_finite());
    match cell.strip_suffix('%') {
        Some(percent) => number(percent).map(|percent| percent / 100.0),
        None => number(cell.trim_end_matches(['x', 'X', '×'])),
    }
}

/// Takes "42.0", as a column formatted with decimals is saved, but not "42.000", which may be a thousand times more.
fn seed(cell: &str) -> Option<u64> {
    [".0", ",0", ".00", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros)).unwrap_or(cell).parse().ok()
}
