use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use positioned_io::{RandomAccessFile, ReadAt, Size, SizeCursor};

use crate::error::InFile;
use crate::{Error, Result};

/// No configuration, vocabulary or pickle comes near this.
pub const MOST_TEXT_BYTES: u64 = 32 << 20;

/// A file on disk or in the program. It is read, not mapped, so that an unplugged disk is an error and not a crash.
#[derive(Clone)]
pub struct Blob {
    pub name: Arc<str>,
    pub len: u64,
    pub modified: Option<SystemTime>,
    bytes: Arc<dyn ReadAt + Send + Sync>,
}

impl Blob {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display();
        if !path.is_file() {
            return Err(Error::file(name, "there is no such file"));
        }
        let file = File::open(path).in_file(&name)?;
        let metadata = file.metadata().in_file(&name)?;
        let bytes = Arc::new(RandomAccessFile::try_new(file).in_file(&name)?);
        Ok(Self { name: name.to_string().into(), len: metadata.len(), modified: metadata.modified().ok(), bytes })
    }

    pub fn from_bytes(name: &str, bytes: impl ReadAt + AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { name: name.into(), len: bytes.as_ref().len() as u64, modified: None, bytes: Arc::new(bytes) }
    }

    pub fn error(&self, cause: impl ToString) -> Error {
        Error::file(&self.name, cause)
    }

    pub fn read_into(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.read_exact_at(offset, buffer).in_file(&self.name)
    }

    pub fn reader(&self) -> impl Read + Seek {
        BufReader::new(SizeCursor::new(self.clone()))
    }

    pub fn text(&self) -> Result<String> {
        if self.len > MOST_TEXT_BYTES {
            return Err(self.error("it is far too large to be the file that its name says"));
        }
        let text = io::read_to_string(self.reader()).in_file(&self.name)?;
        Ok(text.trim_start_matches('\u{FEFF}').into())
    }

    /// Hashes the length, pieces from all over, and the end, where an archive lists its members' checksums.
    pub fn sample_into(&self, hasher: &mut blake3::Hasher) -> Result<()> {
        const PIECES: u64 = 32;
        hasher.update(&self.len.to_le_bytes());
        let spread = (0..PIECES).map(|piece| (self.len / PIECES * piece, 4096));
        for (offset, length) in spread.chain([(self.len.saturating_sub(65_536), 65_536)]) {
            let mut piece = vec![0; (self.len - offset).min(length) as usize];
            self.read_into(offset, &mut piece)?;
            hasher.update(&piece);
        }
        Ok(())
    }
}

impl ReadAt for Blob {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read_at(offset, buffer)
    }
}

impl Size for Blob {
    fn size(&self) -> io::Result<Option<u64>> {
        Ok(Some(self.len))
    }
}
