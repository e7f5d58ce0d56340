//! CSV and TSV, with whichever separator makes a header.

use csv::StringRecord;

use super::{Header, no_header};
use crate::Draft;
use crate::limits::HEADER_ROWS;

/// The first is for a table of one column, whose commas are part of the text. It wins ties.
const SEPARATORS: [u8; 5] = [0, b',', b';', b'\t', b'|'];

struct Record {
    /// The row as a spreadsheet shows it, in which a line break inside a cell does not count.
    row: usize,
    cells: StringRecord,
    /// A quotation mark that is never closed swallows the rows below it.
    has_open_quote: bool,
}

pub(crate) fn read(text: &str, draft: &mut Draft) {
    let candidates = SEPARATORS.into_iter().flat_map(|separator| {
        records(text, separator).take(HEADER_ROWS).filter_map(move |record| {
            let is_one_column = separator == 0;
            if is_one_column && record.cells.iter().any(|cell| cell.contains([',', ';', '\t', '|'])) {
                return None;
            }
            Some((Header::of(record.cells.iter().enumerate())?, record, separator))
        })
    });
    let best = candidates.min_by_key(|(header, record, _)| (std::cmp::Reverse(header.0.len()), record.row));
    let Some((header, top, separator)) = best else { return draft.problem(0, no_header()) };
    if !header.check(top.row, draft) {
        return;
    }
    for Record { row, cells, has_open_quote } in records(text, separator).filter(|record| record.row > top.row) {
        if draft.is_full() {
            break;
        } else if has_open_quote {
            draft.problem(row, "a quotation mark opens a cell and is not closed; close it or remove it");
        } else if cells.iter().skip(top.cells.len()).any(|cell| !cell.trim().is_empty()) {
            let separator = char::from(separator);
            draft
                .problem(row, format!("the row has more cells than the header; put text with {separator:?} in quotes"));
        } else {
            header.read_row(row, |at| cells.get(at), draft);
        }
    }
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut row = 0;
    std::iter::from_fn(move || {
        let start = reader.position().byte() as usize;
        let mut cells = StringRecord::new();
        // Valid text in memory, split at ASCII bytes, leaves the reader nothing to fail on.
        reader.read_record(&mut cells).ok().filter(|more| *more)?;
        let raw = &text.as_bytes()[start..reader.position().byte() as usize];
        row += 1 + raw.iter().take_while(|byte| **byte == b'\n').count();
        let quotes = raw.iter().filter(|byte| **byte == b'"').count();
        let has_open_quote = quotes % 2 == 1 && cells.iter().any(|cell| cell.contains('\n'));
        Some(Record { row, cells, has_open_quote })
    })
}
