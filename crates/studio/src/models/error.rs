//! What can go wrong while finding, downloading or importing a model.

use std::path::PathBuf;

use super::size_in_words;
use crate::{Code, Error};

/// A failure that concerns models as a whole rather than the content of their files.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    /// Only the demo model is at hand, and it cannot do this.
    #[error("{0} needs CosyVoice3; get it with `cosy model pull`, or try the demo model with `--model mini`")]
    BeyondDemo(String),
    /// A catalogue entry was asked for before it was downloaded.
    #[error("{0} is not installed; get it with `cosy model pull {0}`, or try the demo model with `--model mini`")]
    NotInstalled(&'static str),
    /// Neither a name nor a path.
    #[error("there is no model named \"{0}\" and no such path; see `cosy model list`")]
    Unknown(String),
    /// The saved default has gone, perhaps with its disk.
    #[error("the default model {0} is not there; connect its disk, or choose another with `cosy model use`")]
    DefaultGone(String),
    /// A transcriber or a dictionary was asked to speak.
    #[error("{0} does not speak; choose a speech model from `cosy model list`")]
    NotSpeech(String),
    /// The demo model is part of the program.
    #[error("mini is built in, so there is nothing to download or remove")]
    BuiltIn,
    /// The name is taken, or reserved.
    #[error("there is already a model named {0}; give another name with --name")]
    NameTaken(String),
    /// Another process holds the model's lock.
    #[error("another Cosy is downloading or changing {0}; wait for it to finish")]
    Busy(String),
    /// Found before any work.
    #[error("{} needs {} more and has {} free; free some space or set COSY_HOME to another disk",
            .0.display(), size_in_words(*.1), size_in_words(*.2))]
    NoRoom(PathBuf, u64, u64),
    /// The server or the network failed.
    #[error("cannot download {url} ({reason}); {way_out}")]
    Download {
        /// What was asked for.
        url: String,
        /// What happened.
        reason: String,
        /// What to do about it.
        way_out: &'static str,
    },
    /// An imported file has a known file's name and size, and other content.
    #[error("{} is damaged (its SHA-256 is wrong); download it again", .0.display())]
    WrongHash(PathBuf),
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        use ModelError::*;
        let code = match error {
            BeyondDemo(_) | NotInstalled(_) => Code::ModelNeeded,
            Unknown(_) | DefaultGone(_) => Code::NotFound,
            NotSpeech(_) | BuiltIn => Code::InvalidInput,
            NameTaken(_) => Code::AlreadyExists,
            Busy(_) => Code::Busy,
            NoRoom(..) => Code::DiskFull,
            Download { .. } => Code::Download,
            WrongHash(_) => Code::BadModel,
        };
        Self::new(code, error)
    }
}
