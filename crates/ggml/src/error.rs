/// What can go wrong on a device.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no usable {kind} device, because {cause}; try --device auto")]
    NoDevice { kind: String, cause: String },
    #[error("there is not enough memory on {device}; close other programs, or use a shorter voice clip")]
    OutOfMemory { device: String },
    #[error("{device} failed while computing ({cause}); try --device cpu")]
    Compute { device: String, cause: String },
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// What happened, without the advice.
    pub fn cause(&self) -> String {
        match self {
            Self::NoDevice { cause, .. } => cause.clone(),
            Self::OutOfMemory { device } => format!("there is not enough memory on {device}"),
            Self::Compute { device, cause } => format!("{device} failed ({cause})"),
            Self::Cancelled => self.to_string(),
        }
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
