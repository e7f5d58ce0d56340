//! What the program prints: results on stdout, everything else on stderr.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cosy_studio::{Code, Error};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

static STDOUT_CARRIES_AUDIO: AtomicBool = AtomicBool::new(false);

/// Sends results to stderr from now on.
pub fn reserve_stdout() {
    STDOUT_CARRIES_AUDIO.store(true, Ordering::Relaxed);
}

/// Prints a result. A reader that has gone, as `head` does, is not an error.
pub fn line(text: impl Display) {
    if STDOUT_CARRIES_AUDIO.load(Ordering::Relaxed) {
        note(text);
    } else {
        let _ = writeln!(stdout().lock(), "{text}");
    }
}

/// Prints a result as one line of JSON.
pub fn json(value: &impl Serialize) {
    match serde_json::to_string(value) {
        Ok(json) => line(json),
        Err(cause) => note(format_args!("cosy: cannot write JSON: {cause}")),
    }
}

/// Prints a remark.
pub fn note(text: impl Display) {
    let _ = writeln!(stderr().lock(), "{text}");
}

/// A progress bar that is drawn only on a terminal, and removed when it is dropped.
pub fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("templates are constants").progress_chars("=> ");
    let bar = ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}

/// Prints an error and gives the exit status for it.
pub fn failure(error: &Error, as_json: bool) -> ExitCode {
    note(format_args!("cosy: {error}"));
    if as_json {
        json(&serde_json::json!({ "error": error }));
    }
    if error.code() == Code::Cancelled { crate::interrupt::EXIT_STATUS.into() } else { ExitCode::FAILURE }
}
