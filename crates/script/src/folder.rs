//! A folder of scripts, read in the order in which a file manager lists them.

use std::fs;
use std::path::Path;

use crate::{Draft, EXTENSIONS, extension, read_file, source::Unreadable};

/// Files that hold text but cannot be read. Passing over one in silence would leave a chapter out.
const UNREAD_DOCUMENTS: &[&str] = &["doc", "docx", "odt", "rtf", "pdf", "xls", "ods", "ass", "ssa"];

pub(crate) fn read(folder: &Path, draft: &mut Draft) {
    draft.in_folder = true;
    read_below(folder, "", draft);
}

fn read_below(folder: &Path, prefix: &str, draft: &mut Draft) {
    let mut entries = match fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(entries) => entries,
        Err(error) => {
            draft.file = folder.display().to_string();
            return draft.problem(0, Unreadable::Io(error).to_string());
        }
    };
    entries.sort_by(|a, b| {
        let (a, b) = (a.file_name(), b.file_name());
        natord::compare_ignore_case(&a.to_string_lossy(), &b.to_string_lossy()).then(a.cmp(&b))
    });
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        // Office keeps a `~$` lock file beside an open document.
        if name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX" || draft.is_full() {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let is_job_output = path.join(".cosy").is_dir();
            if !is_job_output {
                read_below(&path, &format!("{prefix}{name}/"), draft);
            }
        } else if EXTENSIONS.iter().chain(UNREAD_DOCUMENTS).any(|known| *known == extension(&path)) {
            read_file(&path, &format!("{prefix}{name}"), draft);
        }
    }
}
