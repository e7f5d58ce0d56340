use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// A language that the model speaks. It is stored as its ISO 639-1 code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
#[allow(missing_docs)]
pub enum Language {
    English,
    Chinese,
    Japanese,
    Korean,
    German,
    Spanish,
    French,
    Italian,
    Russian,
}

impl Language {
    /// Every language, in the order to list them.
    pub const ALL: [Self; 9] = [
        Self::English,
        Self::Chinese,
        Self::Japanese,
        Self::Korean,
        Self::German,
        Self::Spanish,
        Self::French,
        Self::Italian,
        Self::Russian,
    ];

    /// The ISO 639-1 code, such as `de`.
    pub fn code(self) -> &'static str {
        ["en", "zh", "ja", "ko", "de", "es", "fr", "it", "ru"][self as usize]
    }

    pub(crate) fn is_written_in_latin(self) -> bool {
        matches!(self, Self::English | Self::German | Self::Spanish | Self::French | Self::Italian)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl FromStr for Language {
    type Err = Error;

    /// Accepts a code, a locale such as `de-AT`, or the English name, in any case.
    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().split(['-', '_']).next().unwrap_or_default();
        Self::ALL
            .into_iter()
            .find(|language| {
                name.eq_ignore_ascii_case(language.code()) || name.eq_ignore_ascii_case(&language.to_string())
            })
            .ok_or_else(|| Error::UnknownLanguage(text.to_owned()))
    }
}

impl From<Language> for &'static str {
    fn from(language: Language) -> Self {
        language.code()
    }
}

impl TryFrom<String> for Language {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}
