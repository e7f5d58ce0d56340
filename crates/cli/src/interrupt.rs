//! Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use cosyvoice::Cancel;
use signal_hook::consts::{SIGINT, SIGTERM};

/// What shells report for a program stopped by Ctrl-C.
pub const EXIT_STATUS: u8 = 130;

const POLL: Duration = Duration::from_millis(25);
/// How long work may take to notice that it was cancelled.
const GRACE: Duration = Duration::from_millis(250);

/// Returns a token that Ctrl-C or `kill` cancels. Work that cannot notice, such as a blocked read, is then cut short.
pub fn watch() -> Cancel {
    let cancel = Cancel::default();
    let signalled = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // Without a handler the signal still ends the program.
        let _ = signal_hook::flag::register(signal, signalled.clone());
    }
    let token = cancel.clone();
    thread::spawn(move || {
        while !signalled.load(Ordering::Relaxed) {
            thread::sleep(POLL);
        }
        token.cancel();
        thread::sleep(GRACE);
        cosy_studio::files::remove_unfinished();
        cosyvoice::release_gpus();
        // Exit handlers would tear down libraries that other threads are still using.
        signal_hook::low_level::exit(EXIT_STATUS.into());
    });
    cancel
}
