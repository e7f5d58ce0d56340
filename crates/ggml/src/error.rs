/// What can go wrong on a device.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this computer has no {0} device that this build can use; try --device auto")]
    NoDevice(String),
    #[error("there is not enough memory on {device}; close other programs, or use a shorter voice clip")]
    OutOfMemory { device: String },
    #[error("{device} failed while computing (status {status}); try --device cpu")]
    Compute { device: String, status: i32 },
    #[error("cancelled")]
    Cancelled,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
