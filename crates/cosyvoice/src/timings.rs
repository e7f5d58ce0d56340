use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Time spent in each stage. Stages that ran side by side each count the time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timings {
    pub llm: Duration,
    pub flow: Duration,
    pub hift: Duration,
}

#[derive(Default)]
pub(crate) struct Clock {
    llm: Mutex<Duration>,
    flow: Mutex<Duration>,
    hift: Mutex<Duration>,
}

/// Adds its lifetime to a total.
pub(crate) struct Timer<'a>(&'a Mutex<Duration>, Instant);

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        *self.0.lock() += self.1.elapsed();
    }
}

impl Clock {
    pub fn llm(&self) -> Timer<'_> {
        Timer(&self.llm, Instant::now())
    }

    pub fn flow(&self) -> Timer<'_> {
        Timer(&self.flow, Instant::now())
    }

    pub fn hift(&self) -> Timer<'_> {
        Timer(&self.hift, Instant::now())
    }

    pub fn take(&self) -> Timings {
        let [llm, flow, hift] = [&self.llm, &self.flow, &self.hift].map(|total| std::mem::take(&mut *total.lock()));
        Timings { llm, flow, hift }
    }
}
