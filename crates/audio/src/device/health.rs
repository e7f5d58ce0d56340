//! Whether a running stream's device is still there.
//!
//! An error alone does not tell: PulseAudio reports I/O errors in passing and plays on. Nor does the lack of one,
//! since some devices just stop asking for sound. A device is gone when it has stopped asking.

use std::time::{Duration, Instant};

use super::clause;
use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(5);
const PATIENCE_AFTER_ERROR: Duration = Duration::from_secs(1);
/// A long gap between checks may be this process being suspended, so it counts for no more than this.
const LONGEST_GAP: Duration = Duration::from_millis(500);

pub(super) struct Health {
    /// What the device has reported since it last asked for sound or gave any.
    error: Option<String>,
    last_check: Instant,
    stalled_for: Duration,
}

impl Health {
    pub(super) fn new() -> Self {
        Self { error: None, last_check: Instant::now(), stalled_for: Duration::ZERO }
    }

    pub(super) fn heard_from_device(&mut self) {
        *self = Self::new();
    }

    pub(super) fn report(&mut self, error: &cpal::Error) {
        self.error.get_or_insert_with(|| clause(error));
    }

    pub(super) fn check(&mut self) -> Result<()> {
        self.check_at(Instant::now())
    }

    fn check_at(&mut self, now: Instant) -> Result<()> {
        self.stalled_for += now.saturating_duration_since(self.last_check).min(LONGEST_GAP);
        self.last_check = now;
        match &self.error {
            Some(error) if self.stalled_for >= PATIENCE_AFTER_ERROR => Err(Error::DeviceLost(error.clone())),
            None if self.stalled_for >= PATIENCE => Err(Error::DeviceLost("it no longer responds".to_owned())),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks once an hour, and counts the checks that pass.
    fn checks_passed(health: &mut Health) -> usize {
        (0..100).take_while(|_| health.check_at(health.last_check + Duration::from_secs(3600)).is_ok()).count()
    }

    #[test]
    fn an_error_is_fatal_only_if_the_device_then_stays_silent() {
        let (mut health, error) = (Health::new(), cpal::ErrorKind::BackendError.into());
        health.report(&error);
        assert_eq!(checks_passed(&mut health), 1);
        health.heard_from_device();
        assert_eq!(checks_passed(&mut health), 9);
    }
}
