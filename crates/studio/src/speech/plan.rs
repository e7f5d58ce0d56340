//! From typed text to the segments that a model will be given.

use std::sync::{Arc, Mutex, PoisonError};

use cosy_text::{Dictionary, JapaneseReader, Language, Segment, detect_language};
use cosyvoice::{MAX_TEXT_TOKENS, Tokenizer};

use crate::models::{Model, Models};
use crate::{Code, Home, Result, dictionary};

static TOKENIZER: Latest<Tokenizer> = Latest(Mutex::new(None));
static JAPANESE: Latest<JapaneseReader> = Latest(Mutex::new(None));

/// Keeps the last of something that is slow to load, since the app plans on every keystroke.
struct Latest<T>(Mutex<Option<(String, Arc<T>)>>);

impl<T> Latest<T> {
    fn get(&self, key: String, load: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match &*latest {
            Some((known, value)) if *known == key => Ok(value.clone()),
            _ => Ok(latest.insert((key, Arc::new(load()?))).1.clone()),
        }
    }
}

/// Normalises and splits text for one model, with the user's dictionary as it was when the planner was made.
#[derive(Clone)]
pub struct Planner {
    model: Model,
    tokenizer: Arc<Tokenizer>,
    dictionary: Dictionary,
    japanese: Option<Arc<JapaneseReader>>,
}

impl Planner {
    /// Loads no weights.
    pub fn new(home: &Home, model: &Model) -> Result<Self> {
        let japanese = Models::new(home).japanese_dictionary();
        let japanese = japanese.map(|path| JAPANESE.get(path.display().to_string(), || Ok(JapaneseReader::new(path))));
        Ok(Self {
            model: model.clone(),
            tokenizer: TOKENIZER.get(model.files.fingerprint(), || Ok(model.files.tokenizer()?))?,
            dictionary: dictionary::load(home)?,
            japanese: japanese.transpose()?,
        })
    }

    /// The segments to speak. The voice's `transcript` settles the language where the text leaves it open.
    ///
    /// Fails with [`Code::ModelNeeded`] if the text is beyond a stand-in model.
    pub fn plan(&self, text: &str, language: Option<Language>, transcript: Option<&str>) -> Result<Vec<Segment>> {
        let segments = self.preview(text, language, transcript);
        match &segments {
            Ok(segments) => self.model.check_segments(segments)?,
            Err(error) if error.code() == Code::DictionaryNeeded => self.model.require_real("speaking Japanese")?,
            Err(_) => {}
        }
        segments
    }

    /// The same segments, whether or not the model can speak them.
    pub fn preview(&self, text: &str, language: Option<Language>, transcript: Option<&str>) -> Result<Vec<Segment>> {
        let count_tokens = |text: &str| self.tokenizer.count(text);
        let options = cosy_text::Options {
            language,
            likely_language: transcript.and_then(detect_language),
            dictionary: Some(&self.dictionary),
            japanese: self.japanese.as_deref(),
            ..cosy_text::Options::new(&count_tokens, MAX_TEXT_TOKENS)
        };
        let mut segments = cosy_text::segments(text, &options)?;
        if self.model.files.is_mini() {
            // It reads a curly quote or a dash as a made-up word, and stops at an ellipsis.
            let english = segments.iter_mut().filter(|it| it.language.is_none_or(|it| it == Language::English));
            english.for_each(|segment| segment.text = cosy_text::typewritten(&segment.text));
        }
        Ok(segments)
    }
}
