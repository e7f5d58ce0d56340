//! Finds the samples in a WAV file whose header cannot be taken at its word.
//!
//! Programs that write to a pipe, or crash, leave sizes of zero or of some large number, and RF64 keeps them
//! elsewhere. Symphonia refuses most of these, so it is given a fresh header and exactly the sample bytes.

use std::io::{self, Cursor, Read};

use symphonia::core::errors::Error as MediaError;
use symphonia::core::io::{MediaSource, ReadOnlySource};

use super::check_rate;

pub(super) const SIGNATURE_LEN: u64 = 12;
const UNKNOWN: [u8; 4] = [0xFF; 4];
/// Sizes from here up are what streaming writers put for "unknown".
const PLACEHOLDER_SIZES: u64 = 0x7FFF_0000;
/// More than any real `fmt ` or `ds64` chunk.
const MAX_KEPT_CHUNK: u64 = 4096;

pub(super) fn is_wav(start: &[u8]) -> bool {
    [b"RIFF", b"RF64", b"BW64"].iter().any(|tag| start.starts_with(*tag)) && start.ends_with(b"WAVE")
}

/// Takes a source positioned after the signature. Returns a well-formed stream and, if known, its seconds.
pub(super) fn mend(mut source: Box<dyn MediaSource>) -> Result<(Box<dyn MediaSource>, Option<f64>), MediaError> {
    let (mut format, mut sizes_64) = (Vec::new(), Vec::new());
    let stated_len = loop {
        let mut head = [0; 8];
        source.read_exact(&mut head)?;
        let len = little_endian(&head[4..]);
        let mut body = source.by_ref().take(len.next_multiple_of(2));
        match &head[..4] {
            b"data" => break len,
            b"fmt " if format.is_empty() => body.by_ref().take(MAX_KEPT_CHUNK).read_to_end(&mut format)?,
            b"ds64" if sizes_64.is_empty() => body.by_ref().take(MAX_KEPT_CHUNK).read_to_end(&mut sizes_64)?,
            _ => 0,
        };
        io::copy(&mut body, &mut io::sink())?;
    };
    if format.len() < 16 {
        return Err(MediaError::DecodeError("its header does not describe the samples"));
    }
    check_rate(little_endian(&format[4..8]) as u32)?;

    let known_len = match sizes_64.get(8..16) {
        Some(size) => Some(little_endian(size)),
        None => Some(stated_len).filter(|&len| len < PLACEHOLDER_SIZES),
    };
    let len = known_len.filter(|&len| len > 0).unwrap_or(u64::MAX);
    let bytes_a_second = little_endian(&format[8..12]);
    let seconds = source
        .byte_len()
        .filter(|_| source.is_seekable() && bytes_a_second > 0)
        .map(|file_len| len.min(file_len) as f64 / bytes_a_second as f64);

    let format_len = (format.len() as u32).to_le_bytes();
    let header = [b"RIFF", &UNKNOWN[..], b"WAVEfmt ", &format_len, &format, b"data", &UNKNOWN].concat();
    Ok((Box::new(ReadOnlySource::new(Cursor::new(header).chain(source.take(len)))), seconds))
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
