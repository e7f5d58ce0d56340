//! Where the two networks are, and which they are.

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::PathBuf;

use crate::{Error, Result};

const SAMPLE_COUNT: u64 = 64;
const SAMPLE_BYTES: u64 = 1024;

/// One ONNX model.
#[derive(Clone)]
pub enum OnnxFile {
    /// A file on disk.
    Path(PathBuf),
    /// A file built into the program.
    Embedded(&'static [u8]),
}

/// The two networks that encode a clip.
#[derive(Clone, Debug)]
pub struct FrontendFiles {
    /// `speech_tokenizer_v3.onnx`.
    pub speech_tokenizer: OnnxFile,
    /// `campplus.onnx`, the speaker encoder.
    pub campplus: OnnxFile,
}

impl FrontendFiles {
    /// Identifies the networks by their sizes and by bytes sampled evenly across them, wherever they are stored.
    ///
    /// Voice files record this value, so the recipe must not change.
    pub fn fingerprint(&self) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        for file in [&self.speech_tokenizer, &self.campplus] {
            match file {
                OnnxFile::Path(path) => File::open(path).and_then(|file| sample(file, &mut hasher)),
                OnnxFile::Embedded(bytes) => sample(Cursor::new(bytes), &mut hasher),
            }
            .map_err(|cause| Error::Unreadable { file: file.to_string(), cause })?;
        }
        Ok(hasher.finalize().to_hex()[..32].to_owned())
    }
}

fn sample(mut content: impl Read + Seek, hasher: &mut blake3::Hasher) -> io::Result<()> {
    let length = content.seek(SeekFrom::End(0))?;
    hasher.update(&length.to_le_bytes());
    for index in 0..SAMPLE_COUNT {
        content.seek(SeekFrom::Start(length / SAMPLE_COUNT * index))?;
        io::copy(&mut content.by_ref().take(SAMPLE_BYTES), hasher)?;
    }
    Ok(())
}

impl fmt::Display for OnnxFile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(formatter),
            Self::Embedded(_) => formatter.write_str("the built-in ONNX model"),
        }
    }
}

impl fmt::Debug for OnnxFile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
