//! What can go wrong while encoding a clip.

use std::io;
use std::path::PathBuf;

use crate::{MAX_SECONDS, MIN_SECONDS};

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to load the frontend or to encode a clip.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A model file cannot be read.
    #[error("cannot read {file} ({cause}); download or import the model again")]
    Unreadable {
        /// The file's path.
        file: String,
        /// The system's reason.
        cause: io::Error,
    },
    /// A model file is damaged, or holds another network.
    #[error("{file} is not a working {role} ({reason}); download or import the model again")]
    BadModel {
        /// The file's path.
        file: String,
        /// What the file should be.
        role: &'static str,
        /// What is wrong with it.
        reason: String,
    },
    /// The clip is too short or too long.
    #[error("the clip lasts {0:.2} s; give one of {MIN_SECONDS} to {MAX_SECONDS} s")]
    Length(f64),
    /// The clip holds NaN or infinite samples.
    #[error("the clip has samples that are not numbers; export it again")]
    NonFinite,
    /// ONNX Runtime cannot be written to the cache.
    #[error("cannot unpack ONNX Runtime to {} ({cause}); free some space or set COSY_HOME", folder.display())]
    Unpack {
        /// Where it was to go.
        folder: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// ONNX Runtime cannot be started.
    #[error("cannot start ONNX Runtime ({0}); put a working {LIBRARY} beside the program", LIBRARY = crate::runtime::LIBRARY)]
    Runtime(String),
}
