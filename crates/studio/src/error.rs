//! The one error that reaches the command line, the app and the server.

use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong. Scripts and the app match on the kebab-case names, so those never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    /// The user stopped the work.
    Cancelled,
    /// An argument or setting makes no sense.
    InvalidInput,
    /// The text has no words.
    NothingToSpeak,
    /// A file, voice or model is not there.
    NotFound,
    /// Going on would replace something.
    AlreadyExists,
    /// Another process is doing the same work.
    Busy,
    /// The disk has no room.
    DiskFull,
    /// Any other failure to read or write.
    Io,
    /// A stored file cannot be understood.
    Damaged,
    /// A stored file comes from a later release.
    NewerFormat,
    /// The request needs a model that is not installed.
    ModelNeeded,
    /// The text needs the Japanese dictionary.
    DictionaryNeeded,
    /// A model's files are missing, damaged or of another kind.
    BadModel,
    /// A download failed.
    Download,
    /// A recording cannot be used.
    BadClip,
    /// A batch script has problems.
    BadScript,
    /// The model did not speak a text properly.
    BadTake,
    /// Playing or recording failed.
    AudioDevice,
    /// The engine or its device failed.
    Engine,
}

/// A [`Code`] for programs, and one sentence for people with the cause and the way out.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    code: Code,
    cause: Arc<dyn std::error::Error + Send + Sync>,
}

impl Error {
    /// Files a typed error, or a plain sentence, under a code.
    pub fn new(code: Code, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self { code, cause: cause.into().into() }
    }

    /// A failure to `action` ("read", "write", …) the file or folder at `path`.
    pub fn io(action: &str, path: &Path, cause: io::Error) -> Self {
        use io::ErrorKind::*;
        let (code, reason) = match cause.kind() {
            StorageFull | QuotaExceeded => (Code::DiskFull, "the disk is full; free some space and try again".into()),
            NotFound => (Code::NotFound, "it does not exist; check the path".into()),
            PermissionDenied | ReadOnlyFilesystem => {
                (Code::Io, format!("{}; check its permissions or choose another place", cause.kind()))
            }
            _ => (Code::Io, cause.to_string()),
        };
        Self::new(code, format!("cannot {action} {}: {reason}", path.display()))
    }

    /// The user stopped the work.
    pub fn cancelled() -> Self {
        Self::new(Code::Cancelled, "stopped")
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The typed error given to [`Error::new`], if it was a `T`.
    pub fn cause<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.cause.downcast_ref()
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Error", 2)?;
        fields.serialize_field("code", &self.code)?;
        fields.serialize_field("message", &self.to_string())?;
        fields.end()
    }
}
