use std::path::{Path, PathBuf};

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no transcript.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// One of the model's files is missing, damaged or of another kind.
    #[error("cannot use Whisper's file {}: {problem}; remove the model and pull it again", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// The model has no token for the language.
    #[error("Whisper does not know the language \"{0}\"; leave the language to be detected")]
    UnknownLanguage(String),
    /// A sample is infinite or not a number.
    #[error("the recording holds values that are not numbers; export it again")]
    NonFinite,
    /// The device failed, or the work was cancelled.
    #[error(transparent)]
    Device(#[from] ggml::Error),
}

impl Error {
    pub(crate) fn file(path: &Path, problem: impl ToString) -> Self {
        Self::File { path: path.to_owned(), problem: problem.to_string() }
    }
}
