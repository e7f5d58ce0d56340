//! JSON Lines: an object on each line, with a key for each column.

use serde_json::{Map, Value};

use super::{Column, read_cells};
use crate::Draft;

pub(crate) fn read(text: &str, draft: &mut Draft) {
    for (row, line) in (1..).zip(text.lines()) {
        // Files that were joined keep a byte-order mark at each seam.
        let line = line.trim_start_matches('\u{feff}').trim();
        if draft.is_full() {
            break;
        } else if !line.is_empty() {
            match cells(line) {
                Ok(cells) => read_cells(row, cells.iter().map(|(column, cell)| (*column, cell.as_str())), draft),
                Err(message) => draft.problem(row, message),
            }
        }
    }
}

fn cells(line: &str) -> Result<Vec<(Column, String)>, String> {
    let object: Map<String, Value> = serde_json::from_str(line).map_err(|error| {
        format!(
            "the JSON is wrong at column {}; write one object on each line, as {{\"text\": \"Hi\"}}",
            error.column()
        )
    })?;
    let mut cells = Vec::new();
    for (key, value) in object {
        let Some(column) = Column::named(&key) else { continue };
        match value {
            Value::Null => {}
            Value::String(text) => cells.push((column, text)),
            Value::Number(number) => cells.push((column, number.to_string())),
            _ => return Err(format!("{key:?} is not a string or a number; make it one")),
        }
    }
    if !cells.iter().any(|(column, _)| *column == Column::Text) {
        return Err("the object has no \"text\"; add it or remove the row".into());
    }
    Ok(cells)
}
