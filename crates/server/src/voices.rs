//! From the name in a request to a voice. A client's name is only ever looked up in the library, never opened as a file.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use cosy_studio::models::Model;
use cosy_studio::voices::{Library, is_preset};
use cosy_studio::{Home, Result};
use cosyvoice::Voice;

const STOCK_NAMES: [&str; 13] =
    ["alloy", "ash", "ballad", "cedar", "coral", "echo", "fable", "marin", "nova", "onyx", "sage", "shimmer", "verse"];

pub struct Voices {
    pub library: Library,
    model: Model,
    default: String,
    /// Only presets are kept, since a saved voice may be changed while the server runs.
    presets: Mutex<HashMap<String, Arc<Voice>>>,
    /// A voice's first use with a model loads the frontend, which must not happen many times at once.
    loading: Mutex<()>,
}

impl Voices {
    pub fn new(home: &Home, model: &Model, default: &str) -> Self {
        let (library, model, default) = (Library::new(home), model.clone(), default.into());
        Self { library, model, default, presets: Mutex::default(), loading: Mutex::default() }
    }

    /// The voice that a client means, if there is one. The library's own come before OpenAI's stock names.
    pub fn find(&self, requested: Option<&str>) -> Result<Option<Arc<Voice>>> {
        match requested {
            Some(name) if self.library.contains(name)? => self.load(Some(name)).map(Some),
            Some(name) if !STOCK_NAMES.iter().any(|stock| stock.eq_ignore_ascii_case(name)) => Ok(None),
            _ => self.load(None).map(Some),
        }
    }

    /// A voice of the library, or the owner's default.
    pub fn load(&self, name: Option<&str>) -> Result<Arc<Voice>> {
        let key = name.unwrap_or(&self.default).trim().to_lowercase();
        self.model.check_voice(is_preset(&key))?;
        let presets = || self.presets.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(voice) = presets().get(&key) {
            return Ok(voice.clone());
        }
        let _loading = self.loading.lock().unwrap_or_else(PoisonError::into_inner);
        let loaded = match name {
            Some(name) => self.library.load_by_name(name, &self.model.files)?,
            None => self.library.load(&self.default, &self.model.files)?,
        };
        let voice = Arc::new(loaded.voice);
        if is_preset(&key) {
            presets().insert(key, voice.clone());
        }
        Ok(voice)
    }
}
