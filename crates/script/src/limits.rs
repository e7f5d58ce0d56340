//! The sizes past which a script is refused.

const MEGABYTE: u64 = 1 << 20;

/// Bytes in a text file, and in all the lines of a script together.
pub const TEXT_BYTES: u64 = 64 * MEGABYTE;
/// Bytes in an XLSX or EPUB file, packed or unpacked.
pub const ARCHIVE_BYTES: u64 = 256 * MEGABYTE;
/// Lines in a script.
pub const LINES: usize = 200_000;
/// Characters in a line. A longer paragraph of a document is split instead.
pub const LINE_CHARACTERS: usize = 10_000;
/// The latest time that a subtitle cue may have.
pub const CUE_HOURS: u64 = 24;
/// How far down a table its header may stand.
pub const HEADER_ROWS: usize = 50;

pub(crate) const fn megabytes(bytes: u64) -> u64 {
    bytes / MEGABYTE
}
