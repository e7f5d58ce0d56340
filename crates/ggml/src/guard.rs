//! Calls into a GPU's backend, where a failed assertion, an exception or a logged error becomes an `Err`.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::{Mutex, PoisonError};

use ggml_sys::*;

thread_local! {
    /// What ggml has logged during this thread's guarded call, if it is in one.
    static LOGGED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// The last error from any other thread. Metal encodes on threads of its own.
static STRAY: Mutex<Option<String>> = Mutex::new(None);

/// Runs `work`, and returns its value and the first error that it logged. There is no value if it was cut short.
pub(crate) fn watch<T>(work: impl FnOnce() -> T) -> (Option<T>, Option<String>) {
    unsafe extern "C-unwind" fn call(work: *mut c_void) {
        unsafe { (*work.cast::<&mut dyn FnMut()>())() }
    }
    let (mut work, mut value) = (Some(work), None);
    let mut once: &mut dyn FnMut() = &mut || value = work.take().map(|work| work());
    let outer = LOGGED.replace(Some(Vec::new()));
    unsafe { cosy_guard(call, (&raw mut once).cast(), log) };
    (value, LOGGED.replace(outer).and_then(|errors| errors.into_iter().next()))
}

/// Runs `work`, for which any logged error is a failure: some backends have no other way to report one.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    match watch(work) {
        (Some(value), None) => Ok(value),
        (_, cause) => Err(cause.unwrap_or_default()),
    }
}

pub(crate) fn take_stray_error() -> Option<String> {
    STRAY.lock().unwrap_or_else(PoisonError::into_inner).take()
}

pub(crate) unsafe extern "C" fn log(level: c_int, message: *const c_char, _: *mut c_void) {
    if level != GGML_LOG_LEVEL_ERROR {
        return;
    }
    let message = unsafe { text(message) };
    // The thread may be ending, and its locals gone.
    let is_kept = LOGGED.try_with(|logged| logged.borrow_mut().as_mut().map(|errors| errors.push(message.clone())));
    if !matches!(is_kept, Ok(Some(()))) {
        *STRAY.lock().unwrap_or_else(PoisonError::into_inner) = Some(message);
    }
}

pub(crate) unsafe fn text(from: *const c_char) -> String {
    unsafe { CStr::from_ptr(from) }.to_string_lossy().trim().into()
}
