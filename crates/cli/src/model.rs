//! `cosy model`

use std::io::{IsTerminal, stderr};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use cosy_studio::Result;
use cosy_studio::models::{DEFAULT_MODEL, ModelInfo, Models, Progress, size_in_words};
use serde_json::json;

use crate::context::Context;
use crate::report;

const EXAMPLES: &str = "Examples:
  cosy model list
  cosy model pull
  cosy model pull whisper-base
  cosy model import Fun-CosyVoice3-0.5B --name mine
  cosy model use mine
  cosy model remove mine";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show what is installed and what can be downloaded
    List,
    /// Download a model, finish a download, or check and repair an installed one
    Pull {
        #[arg(default_value = DEFAULT_MODEL)]
        name: String,
    },
    /// Copy a model's folder or GGUF file into the library, with no network
    Import {
        path: PathBuf,
        /// What to call it [default: the folder's or file's name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Choose the model that speaks by default; a path is used where it is
    Use {
        #[arg(value_name = "NAME|PATH")]
        name: String,
    },
    /// Delete a model or an unfinished download
    Remove { name: String },
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let models = Models::new(&context.home);
    let (event, name, sentence) = match args.action.unwrap_or(Action::List) {
        Action::List => return list(&models, context),
        Action::Pull { name } => pull(&name, context).map(|()| ("installed", name, "is installed"))?,
        Action::Import { path, name } => {
            let name = models.import(&path, name.as_deref(), &context.cancel, &mut show_progress(context))?;
            ("installed", name, "is installed")
        }
        Action::Use { name } => models.set_default(&name).map(|()| ("default", name, "is now the default"))?,
        Action::Remove { name } => models.remove(&name).map(|()| ("removed", name, "is removed"))?,
    };
    if context.json {
        report::json(&json!({ "event": event, "name": name }));
    } else {
        report::line(format_args!("{name} {sentence}."));
    }
    Ok(())
}

/// Downloads a catalogue entry, showing progress.
pub fn pull(name: &str, context: &Context) -> Result<()> {
    Models::new(&context.home).pull(name, &context.cancel, &mut show_progress(context))
}

fn list(models: &Models, context: &Context) -> Result<()> {
    let rows = models.list()?;
    if context.json {
        report::json(&rows);
        return Ok(());
    }
    let width = rows.iter().map(|row| row.name.chars().count()).max().unwrap_or(0);
    for row in &rows {
        let mark = if row.default { '*' } else { ' ' };
        let size = if row.bytes == 0 { String::new() } else { size_in_words(row.bytes) };
        report::line(format_args!("{mark} {:width$}  {size:>7}  {:14}  {}", row.name, state(row), row.description));
    }
    Ok(())
}

fn state(row: &ModelInfo) -> String {
    match row {
        ModelInfo { built_in: true, .. } => "built in".into(),
        ModelInfo { installed: true, .. } => "installed".into(),
        ModelInfo { downloaded: 0, .. } => "not installed".into(),
        _ => format!("{}% downloaded", row.downloaded * 100 / row.bytes.max(1)),
    }
}

/// A bar on a terminal; elsewhere a line or an event now and then.
fn show_progress(context: &Context) -> impl FnMut(Progress) {
    let template =
        "[{bar:30}] {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left {wide_msg}";
    let mut bar = None;
    let mut last_line = Instant::now();
    move |Progress { file, done, total }| {
        if stderr().is_terminal() && !context.json {
            let bar = bar.get_or_insert_with(|| report::progress_bar(total, template));
            bar.set_position(done);
            bar.set_message(file);
        } else if last_line.elapsed() > Duration::from_secs(if context.json { 1 } else { 10 }) {
            last_line = Instant::now();
            if context.json {
                report::json(&json!({ "event": "progress", "file": file, "done": done, "total": total }));
            } else {
                report::note(format_args!("{} of {}", size_in_words(done), size_in_words(total)));
            }
        }
    }
}
