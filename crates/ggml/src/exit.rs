//! Frees every GPU's memory when the process exits, whichever thread ends it and whatever the others are doing.
//!
//! The backends' static destructors expect that. Threads that still want a GPU afterwards wait until the process is gone.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};

use crate::backends::Backends;

/// How long to wait for a running graph.
const PATIENCE: Duration = Duration::from_secs(2);

static EXITING: AtomicBool = AtomicBool::new(false);
static OPEN: Mutex<Vec<Arc<Mutex<Backends>>>> = Mutex::new(Vec::new());

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// Opens a GPU with `start`, which no exit can interrupt.
pub(crate) fn open<E>(start: impl FnOnce() -> Result<Backends, E>) -> Result<Arc<Mutex<Backends>>, E> {
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    let backends = Arc::new(Mutex::new(start()?));
    // Handlers run last to first, so ours must come after the destructors of whichever backend has just started.
    atexit(release_gpus);
    open.push(backends.clone());
    Ok(backends)
}

/// Keeps our handler ahead of the destructors that a backend registers when it first uses something. Doubling the
/// interval keeps the list of handlers short.
pub(crate) fn note_graph_run() {
    static RUNS: AtomicUsize = AtomicUsize::new(1);
    if RUNS.fetch_add(1, Ordering::Relaxed).is_power_of_two() {
        atexit(release_gpus);
    }
}

/// Frees what [`open`] returned, if it did.
pub(crate) fn close(backends: &Arc<Mutex<Backends>>) {
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(index) = open.iter().position(|other| Arc::ptr_eq(other, backends)) {
        unsafe { open.swap_remove(index).lock().unwrap_or_else(PoisonError::into_inner).close() };
    }
}

/// Frees every GPU's memory, for good. `exit` does this by itself; call it before ending the process in another way.
pub extern "C" fn release_gpus() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        EXITING.store(true, Ordering::Relaxed);
        let deadline = Instant::now() + PATIENCE;
        let Some(open) = lock_before(&OPEN, deadline) else { return };
        for mut backends in open.iter().filter_map(|backends| lock_before(backends, deadline)) {
            unsafe { backends.close() };
            std::mem::forget(backends);
        }
        std::mem::forget(open);
    });
}

/// Keeps a busy thread from taking a GPU again and again while the exit waits for it.
pub(crate) fn stop_if_exiting() {
    while EXITING.load(Ordering::Relaxed) {
        std::thread::park();
    }
}

fn lock_before<T>(mutex: &Mutex<T>, deadline: Instant) -> Option<MutexGuard<'_, T>> {
    loop {
        match mutex.try_lock() {
            Ok(guard) => return Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => return Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(1)),
            Err(TryLockError::WouldBlock) => return None,
        }
    }
}
