use std::cell::Cell;
use std::time::{Duration, Instant};

/// Time spent in each stage.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timings {
    pub llm: Duration,
    pub flow: Duration,
    pub hift: Duration,
}

#[derive(Default)]
pub(crate) struct Clock {
    llm: Cell<Duration>,
    flow: Cell<Duration>,
    hift: Cell<Duration>,
}

/// Adds its lifetime to a total.
pub(crate) struct Timer<'a>(&'a Cell<Duration>, Instant);

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() + self.1.elapsed());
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
        Timings { llm: self.llm.take(), flow: self.flow.take(), hift: self.hift.take() }
    }
}
