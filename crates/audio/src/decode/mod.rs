//! Audio files to mono samples, a block at a time.

mod codec;
mod wav;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use symphonia::core::errors::Error as MediaError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};

use crate::pauses::Pieces;
use crate::{Clip, Error, Result};
use codec::Codec;

const SIGNATURES: [&[u8]; 8] = [b"WAVE", b"fLaC", b"OggS", b"ID3", b"ftyp", b"FORM", b"caff", b"\x1A\x45\xDF\xA3"];
const RATES: RangeInclusive<u32> = 4_000..=384_000;
/// Lossy files often start or end with a broken frame. Any more would lose words.
const MAX_BAD_PACKETS: u32 = 3;
/// Float files may pass full scale, and some are scaled like 16-bit integers, but none goes further.
const MAX_MAGNITUDE: f32 = 65_536.0;

/// Decodes a recording of any length in constant memory, as an iterator over blocks of mono samples.
///
/// It reads WAV (PCM, float, A-law, µ-law, ADPCM; RF64; unknown length), AIFF, CAF, FLAC, MP3, M4A (AAC-LC, ALAC),
/// Ogg and WebM (Vorbis, Opus), at 4 to 384 kHz.
pub struct Reader {
    name: String,
    container: Box<dyn FormatReader>,
    codec: Codec,
    stated_seconds: Option<f64>,
    first_block: Option<Vec<f32>>,
    rate: u32,
    decoded: u64,
    bad_packets: u32,
    ended: bool,
}

impl Reader {
    /// Opens a file or a pipe. The format comes from the contents, not the name.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        match File::open(path) {
            Ok(file) => Self::new(name, Box::new(file)),
            Err(cause) => Err(Error::Read { name, cause }),
        }
    }

    /// Reads the contents of an audio file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::new("the audio".to_owned(), Box::new(Cursor::new(bytes)))
    }

    fn new(name: String, source: Box<dyn MediaSource>) -> Result<Self> {
        let mut start = Vec::new();
        let (source, wav_seconds) = prepare(source, &mut start).map_err(|error| describe(&name, error))?;
        let stream = MediaSourceStream::new(source, Default::default());
        let container = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, Default::default(), Default::default())
            .map_err(|error| {
                // Symphonia searches a whole file for a marker, and in text it may find one by chance.
                let has_signature = SIGNATURES.iter().any(|mark| start.windows(mark.len()).any(|bytes| bytes == *mark));
                if has_signature { describe(&name, error) } else { Error::NotAudio { name: name.clone() } }
            })?;
        let codec = Codec::new(container.as_ref()).map_err(|error| describe(&name, error))?;
        let stated_seconds = wav_seconds.or_else(|| track_seconds(container.as_ref()));
        let mut reader = Self {
            name,
            container,
            codec,
            stated_seconds,
            first_block: None,
            rate: 0,
            decoded: 0,
            bad_packets: 0,
            ended: false,
        };
        // Containers can misstate the rate, so it is taken from the first decoded block.
        reader.first_block = reader.next().transpose()?;
        if reader.first_block.is_none() { Err(Error::Empty { name: reader.name }) } else { Ok(reader) }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Samples a second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// The length that the file states, if it does.
    pub fn seconds(&self) -> Option<f64> {
        self.stated_seconds
    }

    /// Cuts the recording at pauses into pieces of at most `max_seconds`. Joined, they are the whole recording.
    pub fn pieces(self, max_seconds: f64) -> impl Iterator<Item = Result<Clip>> + Send {
        Pieces::new(self.rate, max_seconds, self)
    }

    fn next_block(&mut self) -> Result<Option<Vec<f32>>, MediaError> {
        loop {
            let mut packet = match self.container.next_packet() {
                Ok(Some(packet)) => packet,
                Ok(None) => return self.check_complete().map(|()| None),
                Err(MediaError::IoError(cause)) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                    return self.check_complete().map(|()| None);
                }
                // Ogg files can be chained end to end.
                Err(MediaError::ResetRequired) => {
                    self.codec = Codec::new(self.container.as_ref())?;
                    continue;
                }
                Err(error) => return Err(error),
            };
            match self.codec.decode(&mut packet) {
                Ok(Some(block)) if !block.samples.is_empty() => return self.accept(block).map(Some),
                Ok(_) => {}
                Err(MediaError::DecodeError(_)) if self.bad_packets < MAX_BAD_PACKETS => self.bad_packets += 1,
                Err(error) => return Err(error),
            }
        }
    }

    fn accept(&mut self, block: Clip) -> Result<Vec<f32>, MediaError> {
        check_rate(block.rate)?;
        if self.decoded > 0 && block.rate != self.rate {
            return Err(MediaError::Unsupported("its sample rate changes part way"));
        }
        if !block.samples.iter().all(|sample| sample.abs() <= MAX_MAGNITUDE) {
            return Err(MediaError::DecodeError("it holds impossible sample values"));
        }
        self.rate = block.rate;
        self.decoded += block.samples.len() as u64;
        Ok(block.samples)
    }

    /// Notices a file that was cut short, in the containers whose stated length is more than a guess.
    fn check_complete(&self) -> Result<(), MediaError> {
        let is_exact = matches!(self.container.format_info().short_name, "flac" | "isomp4");
        let seconds = self.decoded as f64 / f64::from(self.rate.max(1));
        if is_exact && self.stated_seconds.is_some_and(|stated| seconds < stated * 0.99 - 0.25) {
            return Err(MediaError::DecodeError("part of it is missing"));
        }
        Ok(())
    }
}

impl Iterator for Reader {
    type Item = Result<Vec<f32>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        if let Some(block) = self.first_block.take() {
            return Some(Ok(block));
        }
        let block = self.next_block().map_err(|error| describe(&self.name, error)).transpose();
        self.ended = !matches!(block, Some(Ok(_)));
        block
    }
}

/// Mends a WAV header and gives the length in seconds that it implies; other formats pass through.
/// Leaves the first bytes in `start`.
fn prepare(
    mut source: Box<dyn MediaSource>,
    start: &mut Vec<u8>,
) -> Result<(Box<dyn MediaSource>, Option<f64>), MediaError> {
    source.by_ref().take(wav::SIGNATURE_LEN).read_to_end(start)?;
    if wav::is_wav(start) {
        return wav::mend(source);
    }
    if source.is_seekable() {
        source.rewind()?;
        return Ok((source, None));
    }
    Ok((Box::new(ReadOnlySource::new(Cursor::new(start.clone()).chain(source))), None))
}

fn track_seconds(container: &dyn FormatReader) -> Option<f64> {
    let track = container.default_track(TrackType::Audio)?;
    let tick = track.time_base?;
    Some(track.duration?.get() as f64 * f64::from(tick.numer.get()) / f64::from(tick.denom.get()))
}

fn check_rate(rate: u32) -> Result<(), MediaError> {
    if RATES.contains(&rate) { Ok(()) } else { Err(MediaError::Unsupported("a sample rate outside 4 to 384 kHz")) }
}

fn describe(name: &str, error: MediaError) -> Error {
    let name = name.to_owned();
    match error {
        MediaError::IoError(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            Error::Damaged { name, detail: "it ends too soon".to_owned() }
        }
        MediaError::IoError(cause) => Error::Read { name, cause },
        MediaError::Unsupported(detail) if !detail.contains("missing") => {
            Error::Unsupported { name, detail: detail.to_owned() }
        }
        MediaError::Unsupported(detail) | MediaError::DecodeError(detail) => {
            Error::Damaged { name, detail: detail.to_owned() }
        }
        error => Error::Damaged { name, detail: error.to_string() },
    }
}
