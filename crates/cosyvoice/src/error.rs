/// Why a take cannot be used. Another seed will often do better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadTake {
    #[error("the model produced no speech")]
    Empty,
    #[error("the model tried to stop before it had spoken the text")]
    EndedEarly,
    #[error("the model kept talking past the end of the text")]
    Runaway,
    #[error("the model produced values that are not numbers")]
    NonFinite,
}

/// Everything that can go wrong in loading or speaking.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A model or voice file is missing, damaged, or not what it should be.
    #[error("cannot use {file}: {cause}")]
    File { file: String, cause: String },
    /// A request is outside the model's limits.
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    BadTake(#[from] BadTake),
    #[error("cancelled")]
    Cancelled,
    #[error(transparent)]
    Device(ggml::Error),
}

impl Error {
    pub(crate) fn file(file: impl ToString, cause: impl ToString) -> Self {
        Self::File { file: file.to_string(), cause: cause.to_string() }
    }
}

impl From<ggml::Error> for Error {
    fn from(error: ggml::Error) -> Self {
        match error {
            ggml::Error::Cancelled => Self::Cancelled,
            other => Self::Device(other),
        }
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Turns what a parser says into an error that names the file.
pub(crate) trait InFile<T> {
    fn in_file(self, file: impl ToString) -> Result<T>;
}

impl<T, E: ToString> InFile<T> for Result<T, E> {
    fn in_file(self, file: impl ToString) -> Result<T> {
        self.map_err(|cause| Error::file(file, cause))
    }
}

pub(crate) fn ensure_finite(values: &[f32]) -> Result<(), BadTake> {
    // Not `all`, whose early exit stops the loop from vectorising.
    if values.iter().fold(true, |all, value| all & value.is_finite()) { Ok(()) } else { Err(BadTake::NonFinite) }
}
