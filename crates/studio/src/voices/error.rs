use std::path::PathBuf;

use crate::{Code, Error};

/// What can go wrong with a voice. It is the [cause](Error::cause) of the errors that this module gives.
#[derive(Debug, thiserror::Error)]
pub enum VoiceError {
    #[error("the recording is silent; check the microphone or choose another recording")]
    Silent,
    #[error("the recording holds a steady noise but no speech; choose one with a clear voice")]
    NoSpeech,
    #[error("the recording is too short, with {0:.2} s of sound; use 5 to 15 seconds of speech")]
    TooShort(f64),
    #[error("the transcript is too long or too short for the {0:.1} s clip; give exactly the words spoken, or none")]
    TranscriptMismatch(f64),
    #[error("there is no voice or voice file {name:?}; the voices are {known}")]
    Unknown { name: String, known: String },
    #[error("a voice's name must be one line of 1 to {0} characters")]
    BadName(usize),
    #[error("there is already a voice called {0:?}; choose another name, or replace it")]
    NameTaken(String),
    #[error("the name is too like that of the voice {0:?}; choose another")]
    NameTooLike(String),
    #[error("{0:?} is a built-in voice and cannot be changed; use another name")]
    BuiltIn(String),
    #[error("no voice called {0:?} was removed lately, so there is nothing to restore")]
    NotRemoved(String),
    #[error("the voice {0:?} came without its recording; add it again from the recording")]
    NoClip(String),
    #[error("{0} is not a voice file; to use a recording, add it as a voice or give it as --ref")]
    NotAVoice(PathBuf),
    #[error("the voice file {path} is damaged ({detail}); copy it again, or make the voice again from its recording")]
    Damaged { path: PathBuf, detail: String },
    #[error("{0} was written by a newer Cosy; update Cosy to open it")]
    Newer(PathBuf),
}

impl From<VoiceError> for Error {
    fn from(error: VoiceError) -> Self {
        use VoiceError::*;
        let code = match error {
            Silent | NoSpeech | TooShort(_) => Code::BadClip,
            TranscriptMismatch(_) | BadName(_) | BuiltIn(_) | NotAVoice(_) => Code::InvalidInput,
            Unknown { .. } | NotRemoved(_) | NoClip(_) => Code::NotFound,
            NameTaken(_) | NameTooLike(_) => Code::AlreadyExists,
            Damaged { .. } => Code::Damaged,
            Newer(_) => Code::NewerFormat,
        };
        Self::new(code, error)
    }
}
