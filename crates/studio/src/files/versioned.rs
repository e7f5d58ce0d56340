//! JSON files that carry their format version.

use std::io::ErrorKind;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Code, Error, Result};

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// Writes `content`, which must be a struct or a map, atomically with a `version` field.
pub fn write_versioned(path: &Path, version: u32, content: &impl Serialize) -> Result<()> {
    let mut json = serde_json::to_vec_pretty(&Versioned { version, content })
        .map_err(|cause| Error::io("write", path, cause.into()))?;
    json.push(b'\n');
    super::write(path, &json)
}

/// Reads a file of at most format `version`, or returns `None` if there is no file.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, version: u32) -> Result<Option<T>> {
    let bytes = match std::fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        other => other.map_err(|cause| Error::io("read", path, cause))?,
    };
    let damaged = |cause: serde_json::Error| {
        Error::new(Code::Damaged, format!("{} is damaged ({cause}); correct it or delete it", path.display()))
    };
    // Notepad may add a byte order mark to a file that was edited by hand.
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let stored: Versioned<serde_json::Map<_, _>> = serde_json::from_slice(json).map_err(damaged)?;
    if stored.version > version {
        let message = format!("{} was written by a newer Cosy; update Cosy to open it", path.display());
        return Err(Error::new(Code::NewerFormat, message));
    }
    serde_json::from_value(stored.content.into()).map_err(damaged)
}
