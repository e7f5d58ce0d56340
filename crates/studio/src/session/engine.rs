//! The one loaded model, shared between the user's requests and a project that runs behind them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use super::{Errand, lock};
use crate::models::Model;
use crate::speech::{Cancel, Speaker, engine_options};
use crate::{Error, Home, Result, Settings};

/// What a loaded model depends on. When any of it changes, the model is loaded again.
#[derive(PartialEq)]
struct Recipe {
    weights: String,
    is_stand_in: bool,
    device: Option<String>,
    threads: Option<usize>,
}

type Slot = Option<(Recipe, Speaker)>;

pub(super) struct Engine {
    home: Home,
    loaded: Mutex<Slot>,
    /// Held by whoever is next in line, so that interrupted work cannot take the model back first.
    queue: Mutex<()>,
    background: Arc<Errand>,
    closed: AtomicBool,
}

impl Engine {
    pub(super) fn new(home: &Home, background: Arc<Errand>) -> Self {
        let (loaded, queue, closed) = Default::default();
        Self { home: home.clone(), loaded, queue, background, closed }
    }

    /// Does something that the user is waiting for, interrupting background work.
    pub(super) fn now<T>(&self, model: &Model, work: impl FnOnce(&Speaker) -> Result<T>) -> Result<T> {
        work(self.load(&mut self.seize(), model)?)
    }

    /// Does work that gives way: its [`Cancel`] fires when something else needs the model.
    pub(super) fn behind<T>(&self, model: &Model, work: impl FnOnce(&Speaker, &Cancel) -> Result<T>) -> Result<T> {
        let queue = lock(&self.queue);
        let mut slot = lock(&self.loaded);
        let cancel = self.background.start();
        drop(queue);
        work(self.load(&mut slot, model)?, &cancel)
    }

    pub(super) fn interrupt(&self) {
        self.background.cancel();
    }

    /// Frees the model, and keeps it from being loaded again until `work` is done.
    pub(super) fn unloaded<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut slot = self.seize();
        *slot = None;
        work()
    }

    pub(super) fn close(&self) {
        self.unloaded(|| self.closed.store(true, Ordering::Relaxed));
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    fn seize(&self) -> MutexGuard<'_, Slot> {
        let _queue = lock(&self.queue);
        self.interrupt();
        lock(&self.loaded)
    }

    fn load<'a>(&self, slot: &'a mut Slot, model: &Model) -> Result<&'a Speaker> {
        if self.is_closed() {
            return Err(Error::cancelled());
        }
        let settings = Settings::load(&self.home)?;
        let options = engine_options(&settings)?;
        let Settings { device, threads, .. } = settings;
        let recipe = Recipe { weights: model.files.fingerprint(), is_stand_in: model.is_stand_in, device, threads };
        // The old model goes first: two may not fit in memory.
        let loaded = match slot.take().filter(|(known, _)| *known == recipe) {
            Some(loaded) => loaded,
            None => (recipe, Speaker::load(&self.home, model, &options)?),
        };
        Ok(&slot.insert(loaded).1)
    }
}
