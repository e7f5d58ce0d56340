use std::path::Path;

use crate::encode::plain_wav;
use crate::{Error, Reader, Result, resample};

/// The longest recording that a [`Clip`] is read from. A [`Reader`] has no limit.
pub const MAX_CLIP_SECONDS: u32 = 3600;

/// A mono recording held in memory.
#[derive(Clone, PartialEq)]
pub struct Clip {
    pub samples: Vec<f32>,
    /// Samples a second.
    pub rate: u32,
}

impl Clip {
    /// Decodes a file of any supported format, whatever its extension says, averaging its channels.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(Reader::open(path)?)
    }

    /// Decodes the contents of an audio file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::read(Reader::from_bytes(bytes)?)
    }

    fn read(reader: Reader) -> Result<Self> {
        let too_long = Error::TooLong { name: reader.name().to_owned() };
        let limit = f64::from(MAX_CLIP_SECONDS);
        if reader.seconds().is_some_and(|seconds| seconds > limit) {
            return Err(too_long);
        }
        let mut clip = Self { samples: Vec::new(), rate: reader.rate() };
        for block in reader {
            clip.samples.extend(block?);
            if clip.seconds() > limit {
                return Err(too_long);
            }
        }
        Ok(clip)
    }

    /// How long the clip lasts.
    pub fn seconds(&self) -> f64 {
        self.samples.len() as f64 / f64::from(self.rate)
    }

    /// The same sound at another rate.
    pub fn resampled(&self, rate: u32) -> Self {
        Self { samples: resample(&self.samples, self.rate, rate), rate }
    }

    /// The clip as a 16-bit WAV file with no metadata: unlike a [`Writer`](crate::Writer)'s output, it may be
    /// a real person's voice.
    pub fn to_wav(&self) -> Vec<u8> {
        plain_wav(&self.samples, self.rate)
    }
}

impl std::fmt::Debug for Clip {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Clip({} samples at {} Hz)", self.samples.len(), self.rate)
    }
}
