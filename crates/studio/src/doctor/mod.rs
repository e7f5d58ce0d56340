//! Whether this computer's devices work: the self-check that decides where each stage runs, and a report to paste.

mod child;
mod placement;
mod report;
mod supervisor;
mod wording;

use std::sync::{Mutex, PoisonError};

pub use child::{Verdict, serve_self_check};
pub(crate) use placement::placement;
pub use report::{Cloning, Gpu, Outcome, Report, examine};

static NOTICES: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub(crate) fn keep_notice(notice: &str) {
    let mut notices = NOTICES.lock().unwrap_or_else(PoisonError::into_inner);
    if !notices.iter().any(|other| other == notice) {
        notices.push(notice.into());
    }
}

/// What the user has yet to be told about stages that have left a GPU for the CPU.
pub fn take_notices() -> Vec<String> {
    std::mem::take(&mut NOTICES.lock().unwrap_or_else(PoisonError::into_inner))
}
