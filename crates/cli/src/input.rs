//! Text from an argument, a file or stdin.

use std::fs::File;
use std::io::{IsTerminal, Read, stdin};
use std::path::{Path, PathBuf};

use cosy_script::limits::TEXT_BYTES;
use cosy_studio::models::size_in_words;
use cosy_studio::{Code, Error, Result};

use crate::report;

/// Scripts whose times or packing would be spoken, or choked on, as text.
const BATCH_EXTENSIONS: [&str; 4] = ["srt", "vtt", "xlsx", "epub"];

#[derive(clap::Args)]
pub struct TextArgs {
    /// The text; without it or -f, it is read from stdin
    #[arg(allow_negative_numbers = true)]
    text: Vec<String>,
    /// Read the text from a file
    #[arg(short, long, conflicts_with = "text")]
    pub file: Option<PathBuf>,
}

impl TextArgs {
    pub fn read(&self) -> Result<String> {
        match &self.file {
            Some(path) if path != "-" => read(File::open(path).map_err(|cause| Error::io("read", path, cause))?, path),
            None if !self.text.is_empty() && self.text != ["-"] => Ok(self.text.join(" ")),
            _ => {
                if stdin().is_terminal() {
                    let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
                    report::note(format_args!("Type the text, then {end} on a line of its own."));
                }
                read(stdin(), "the input".as_ref())
            }
        }
    }
}

fn read(source: impl Read, name: &Path) -> Result<String> {
    let refused = |reason: String| Error::new(Code::InvalidInput, format!("cannot read {}: {reason}", name.display()));
    if name.extension().is_some_and(|found| BATCH_EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known))) {
        return Err(refused("it is a script and not plain text; give it to `cosy batch`".into()));
    }
    let mut bytes = Vec::new();
    source.take(TEXT_BYTES + 1).read_to_end(&mut bytes).map_err(|cause| Error::io("read", name, cause))?;
    if bytes.len() as u64 > TEXT_BYTES {
        return Err(refused(format!("it is over the limit of {}; split it", size_in_words(TEXT_BYTES))));
    }
    cosy_script::decode_text(&bytes).map_err(|problem| refused(problem.message))
}
