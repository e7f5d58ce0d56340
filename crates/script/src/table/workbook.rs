//! XLSX: every visible sheet that has a `text` column.

use std::borrow::Cow;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::{Column, Header, no_header};
use crate::Draft;
use crate::limits::HEADER_ROWS;
use crate::source::Unreadable;

/// From here on a spreadsheet rounds numbers, so a seed or an id would be another one.
const FIRST_ROUNDED: f64 = 1e15;
/// Longer cells are not looked at for a column's name.
const LONGEST_NAME: usize = 40;

type Cells<'a> = Vec<(usize, DataRef<'a>)>;

pub(crate) fn read(path: &Path, draft: &mut Draft) -> Result<(), Unreadable> {
    let mut workbook = Xlsx::new(BufReader::new(File::open(path)?)).map_err(Unreadable::damaged)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let file = draft.file.clone();
    let mut found = false;
    for sheet in &sheets {
        if sheets.len() > 1 {
            draft.file = format!("{file}, sheet {}", sheet.name);
        }
        found |= read_sheet(&mut workbook, &sheet.name, draft).map_err(Unreadable::damaged)?;
    }
    draft.file = file;
    if !found {
        draft.problem(0, no_header());
    }
    Ok(())
}

/// Returns whether the sheet has a header. Cells are streamed, since one stray cell can make a sheet's grid huge.
fn read_sheet(workbook: &mut Xlsx<BufReader<File>>, name: &str, draft: &mut Draft) -> Result<bool, XlsxError> {
    let mut reader = workbook.worksheet_cells_reader(name)?;
    let mut ahead = reader.next_cell()?;
    let mut next_row = || -> Result<Option<(usize, Cells)>, XlsxError> {
        let Some(row) = ahead.as_ref().map(|cell| cell.get_position().0) else { return Ok(None) };
        let mut cells = Vec::new();
        while let Some(cell) = ahead.take_if(|cell| cell.get_position().0 == row) {
            if *cell.get_value() != DataRef::Empty {
                cells.push((cell.get_position().1 as usize, cell.get_value().clone()));
            }
            ahead = reader.next_cell()?;
        }
        Ok(Some((row as usize + 1, cells)))
    };

    let top: Vec<_> = std::iter::from_fn(|| next_row().transpose()).take(HEADER_ROWS).collect::<Result<_, _>>()?;
    let headers = top.iter().enumerate().filter_map(|(index, (_, cells))| Some((index, header(cells)?)));
    let Some((index, header)) = headers.min_by_key(|(_, header)| std::cmp::Reverse(header.0.len())) else {
        return Ok(false);
    };
    if header.check(top[index].0, draft) {
        let mut buffered = top.into_iter().skip(index + 1);
        while !draft.is_full() {
            let Some((row, cells)) = buffered.next().map_or_else(&mut next_row, |row| Ok(Some(row)))? else { break };
            read_row(&header, row, &cells, draft);
        }
    }
    Ok(true)
}

fn header(cells: &Cells) -> Option<Header> {
    let names: Vec<_> = cells.iter().filter_map(|(at, value)| Some((*at, text(value, Column::Text).ok()?))).collect();
    Header::of(names.iter().map(|(at, name)| (*at, name.as_ref())).filter(|(_, name)| name.len() <= LONGEST_NAME))
}

fn read_row(header: &Header, row: usize, cells: &Cells, draft: &mut Draft) {
    let mut texts = Vec::new();
    for (at, column) in &header.0 {
        match cells.iter().find(|(position, _)| position == at).map(|(_, value)| text(value, *column)) {
            Some(Ok(text)) => texts.push((*at, text)),
            Some(Err(cause)) => {
                let column = at + 1;
                return draft
                    .problem(row, format!("column {column} holds {cause}; format it as text and type it again"));
            }
            None => {}
        }
    }
    header.read_row(row, |at| texts.iter().find(|cell| cell.0 == at).map(|cell| cell.1.as_ref()), draft);
}

/// A cell as it was typed, or what it holds instead.
fn text<'a>(value: &'a DataRef, column: Column) -> Result<Cow<'a, str>, String> {
    Ok(match value {
        DataRef::Empty => "".into(),
        DataRef::String(text) => text.into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Int(number) => number.to_string().into(),
        DataRef::Float(number) if *number >= FIRST_ROUNDED && column != Column::Speed => {
            return Err("a number too long to be kept exactly".into());
        }
        DataRef::Float(number) => number.to_string().into(),
        DataRef::Bool(value) => value.to_string().into(),
        DataRef::Error(error) => return Err(format!("the error {error}")),
        DataRef::DateTime(_) | DataRef::DateTimeIso(_) | DataRef::DurationIso(_) => {
            return Err("a date or a time".into());
        }
    })
}
