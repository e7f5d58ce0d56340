//! Errors as the app shows them.

use serde::Serialize;

use crate::{Code, Error};

/// A script may have a fault in each of its thousands of rows.
const MOST_LINES: usize = 20;

/// The failures for which the app has words and a way out in each of its languages.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub enum FailureCode {
    Cancelled,
    Speaker,
    Microphone,
    DiskFull,
    Model,
    ModelNeeded,
    DictionaryNeeded,
    Download,
    NothingToSpeak,
    Take,
    Clip,
    Script,
    Other,
}

/// A code that chooses the app's headline, and the error's own sentence.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
pub struct Failure {
    pub code: FailureCode,
    pub message: String,
}

impl Failure {
    /// The same failure, met while recording: the sound device at fault is the microphone.
    pub fn while_recording(self) -> Self {
        if self.code == FailureCode::Speaker { Self { code: FailureCode::Microphone, ..self } } else { self }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error.code() {
            Code::Cancelled => FailureCode::Cancelled,
            Code::AudioDevice => FailureCode::Speaker,
            Code::DiskFull => FailureCode::DiskFull,
            Code::BadModel | Code::Engine => FailureCode::Model,
            Code::ModelNeeded => FailureCode::ModelNeeded,
            Code::DictionaryNeeded => FailureCode::DictionaryNeeded,
            Code::Download => FailureCode::Download,
            Code::NothingToSpeak => FailureCode::NothingToSpeak,
            Code::BadTake => FailureCode::Take,
            Code::BadClip => FailureCode::Clip,
            Code::BadScript => FailureCode::Script,
            _ => FailureCode::Other,
        };
        Self { code, message: error.to_string().lines().take(MOST_LINES).collect::<Vec<_>>().join("\n") }
    }
}
