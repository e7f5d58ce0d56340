//! Flat, checked access to a model's settings, whether they come from GGUF keys, YAML or JSON.

use std::collections::HashMap;
use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::sync::Arc;

use saphyr_parser::{Event, Parser};

use super::blob::Blob;
use crate::error::InFile;
use crate::{Error, Result};

const DEEPEST_NESTING: usize = 16;
const MOST_YAML_BYTES: u64 = 1 << 16;

pub enum Setting {
    Numbers(Vec<f64>),
    Texts(Vec<String>),
}

pub struct Settings {
    pub file: Arc<str>,
    pub values: HashMap<String, Setting>,
}

/// Where the YAML reader is: under a key, or at a list's index.
enum Level {
    Map(Option<String>),
    List(usize),
}

impl Settings {
    /// Reads the numbers of a HyperPyYAML or JSON file under dotted keys. Tags are ignored, so nothing is run.
    /// A list of lists has an entry `key.0`, `key.1` for each row.
    pub fn from_yaml(blob: &Blob) -> Result<Self> {
        let foreign = || blob.error("it is not a model's configuration");
        if blob.len > MOST_YAML_BYTES {
            return Err(foreign());
        }
        let mut settings = Self { file: blob.name.clone(), values: HashMap::new() };
        let mut levels: Vec<Level> = Vec::new();
        for event in Parser::new_from_str(&blob.text()?) {
            match (event.in_file(&blob.name)?.0, levels.last_mut()) {
                (Event::Scalar(key, ..), Some(Level::Map(slot @ None))) => {
                    *slot = Some(key.into());
                    continue;
                }
                (start @ (Event::MappingStart(..) | Event::SequenceStart(..)), _) => {
                    levels.push(if matches!(start, Event::MappingStart(..)) {
                        Level::Map(None)
                    } else {
                        Level::List(0)
                    });
                    if levels.len() > DEEPEST_NESTING {
                        return Err(foreign());
                    }
                    continue;
                }
                (Event::Scalar(text, ..), _) => settings.record(&levels, &text),
                (Event::MappingEnd | Event::SequenceEnd, _) => drop(levels.pop()),
                _ => {}
            }
            match levels.last_mut() {
                Some(Level::Map(key)) => *key = None,
                Some(Level::List(index)) => *index += 1,
                None => {}
            }
        }
        Ok(settings)
    }

    fn record(&mut self, levels: &[Level], text: &str) {
        // A reference, `<a> * <b>`, names earlier settings.
        let factor = |text: &str| match text.strip_prefix('<').and_then(|text| text.strip_suffix('>')) {
            Some(key) => self.numbers(key).ok()?.first().copied(),
            None => text.parse().ok(),
        };
        let Some(number) = text.split('*').map(|text| factor(text.trim())).product::<Option<f64>>() else { return };
        let levels = if let [outer @ .., Level::List(_)] = levels { outer } else { levels };
        let path = levels.iter().map(|level| match level {
            Level::Map(key) => key.clone().unwrap_or_default(),
            Level::List(index) => index.to_string(),
        });
        let entry = self.values.entry(path.collect::<Vec<_>>().join("."));
        if let Setting::Numbers(numbers) = entry.or_insert(Setting::Numbers(Vec::new())) {
            numbers.push(number);
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.values.contains_key(key)
    }

    pub fn error(&self, cause: impl ToString) -> Error {
        Error::file(&self.file, cause)
    }

    fn missing(&self, key: &str) -> Error {
        self.error(format!("it has no setting {key}, so it is not from a CosyVoice3 model"))
    }

    fn outside(&self, key: &str, found: impl Debug, allowed: impl Debug) -> Error {
        self.error(format!("its {key} is {found:?}, and Cosy can use only {allowed:?}"))
    }

    pub fn texts(&self, key: &str) -> Result<&[String]> {
        if let Some(Setting::Texts(texts)) = self.values.get(key) { Ok(texts) } else { Err(self.missing(key)) }
    }

    pub fn numbers(&self, key: &str) -> Result<&[f64]> {
        if let Some(Setting::Numbers(numbers)) = self.values.get(key) { Ok(numbers) } else { Err(self.missing(key)) }
    }

    pub fn number(&self, key: &str, allowed: RangeInclusive<f32>) -> Result<f32> {
        let number = *self.numbers(key)?.first().ok_or_else(|| self.missing(key))? as f32;
        if allowed.contains(&number) { Ok(number) } else { Err(self.outside(key, number, allowed)) }
    }

    pub fn size(&self, key: &str, allowed: RangeInclusive<usize>) -> Result<usize> {
        Ok(self.sizes(key, allowed)?[0])
    }

    /// A short list, never empty.
    pub fn sizes(&self, key: &str, allowed: RangeInclusive<usize>) -> Result<Vec<usize>> {
        let numbers = self.numbers(key).ok().filter(|numbers| (1..=4).contains(&numbers.len()));
        let size = |&number: &f64| match number as usize {
            size if size as f64 == number && allowed.contains(&size) => Ok(size),
            _ => Err(self.outside(key, number, &allowed)),
        };
        numbers.ok_or_else(|| self.missing(key))?.iter().map(size).collect()
    }
}
