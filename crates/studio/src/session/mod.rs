//! Everything that lives as long as the desktop app: one loaded model, one sound output, and the work under way.
//!
//! Methods block, and may be called from many threads at once. The types that they take and give
//! describe themselves to the app's binding generator.

mod cloning;
mod deck;
mod engine;
mod failure;
mod projects;
mod setup;
mod speaking;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use cloning::{ClipAdvice, ClipDraft, Cloning, InputLevel, VoiceSummary};
pub use deck::{Deck, PlayState, Playback};
pub use failure::{Failure, FailureCode};
pub use projects::ProjectProgress;
pub use setup::{DeviceList, ModelKind, ModelSummary, SoundDevice, SoundDevices};
pub use speaking::TakeProgress;

use crate::Home;
use crate::models::Models;
use crate::projects::Projects;
use crate::speech::Cancel;
use crate::takes::Takes;
use crate::voices::Library;
use engine::Engine;

/// The app's state.
pub struct Session {
    pub home: Home,
    pub models: Models,
    pub voices: Library,
    pub takes: Takes,
    pub projects: Projects,
    pub deck: Deck,
    pub cloning: Cloning,
    engine: Engine,
    preparing: Errand,
    speaking: Errand,
    running: Errand,
    exporting: Errand,
    examining: Errand,
    downloads: Mutex<HashMap<String, Cancel>>,
}

impl Session {
    /// Reads and loads nothing yet.
    pub fn new(home: Home) -> Self {
        let background = Arc::<Errand>::default();
        Self {
            models: Models::new(&home),
            voices: Library::new(&home),
            takes: Takes::new(&home),
            projects: Projects::new(&home, background.clone()),
            deck: Deck::new(&home),
            cloning: Cloning::new(&home),
            engine: Engine::new(&home, background),
            preparing: Errand::default(),
            speaking: Errand::default(),
            running: Errand::default(),
            exporting: Errand::default(),
            examining: Errand::default(),
            downloads: Mutex::default(),
            home,
        }
    }

    /// Stops all work and frees the model. It must be called before the process ends, or Metal aborts.
    pub fn close(&self) {
        self.deck.stop();
        [&self.preparing, &self.speaking, &self.running, &self.exporting, &self.examining]
            .into_iter()
            .for_each(Errand::cancel);
        lock(&self.downloads).values().for_each(Cancel::cancel);
        self.engine.close();
        self.cloning.discard();
        self.takes.0.empty_bin();
        self.projects.shelf.empty_bin();
    }
}

/// Work of which only the latest counts: starting it again cancels the one before.
#[derive(Default)]
pub(crate) struct Errand(Mutex<Cancel>);

impl Errand {
    fn start(&self) -> Cancel {
        let cancel = Cancel::default();
        std::mem::replace(&mut *lock(&self.0), cancel.clone()).cancel();
        cancel
    }

    pub(crate) fn cancel(&self) {
        lock(&self.0).cancel();
    }
}

/// A panic in one command must not make every later one fail.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The text without surrounding space, unless nothing is left.
pub(crate) fn unless_blank(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

/// Peaks as the app draws them, with 255 for full scale.
fn outline(samples: &[f32], buckets: usize) -> Vec<u8> {
    cosy_audio::peaks(samples, buckets).into_iter().map(|peak| (peak * 255.0) as u8).collect()
}
