//! Samples to audio files and streams.

mod aac;
mod flac;
mod format;
mod id3;
mod mp3;
mod opus;
mod wav;

use std::io::{self, Cursor, Seek, SeekFrom, Write};

use crate::{Error, Resampler, Result};
pub use format::{Chapter, Encoding, Format, SYNTHETIC_NOTICE};
pub(crate) use wav::plain_wav;

/// How many samples are encoded at a time, which bounds the writer's memory.
const BLOCK: usize = 1 << 15;

/// One format's bytes. Encoders append to `bytes` and leave all I/O to the [`Writer`].
trait Encoder: Send {
    /// Appends the header, with lengths unknown.
    fn start(&mut self, bytes: &mut Vec<u8>) -> Result<()>;
    fn encode(&mut self, samples: &[f32], bytes: &mut Vec<u8>) -> Result<()>;
    /// Appends the end. Returns what should overwrite the first bytes, now that the lengths are known.
    fn finish(&mut self, bytes: &mut Vec<u8>) -> Result<Vec<u8>>;
}

trait WriteSeek: Write + Seek + Send {}
impl<T: Write + Seek + Send> WriteSeek for T {}

enum Sink<'a> {
    Seekable { file: Box<dyn WriteSeek + 'a>, start: u64 },
    Stream(Box<dyn Write + Send + 'a>),
}

/// Encodes synthetic speech as it comes, in constant memory, and labels it with [`SYNTHETIC_NOTICE`].
///
/// The output is complete only after [`finish`](Self::finish).
pub struct Writer<'a> {
    sink: Sink<'a>,
    resampler: Resampler,
    encoder: Box<dyn Encoder>,
    bytes: Vec<u8>,
}

impl<'a> Writer<'a> {
    /// Writes to a file, whose header gets the exact length. A WAV file that passes 4 GB becomes RF64.
    pub fn seekable(mut file: impl Write + Seek + Send + 'a, input_rate: u32, encoding: &Encoding) -> Result<Self> {
        let start = file.stream_position().map_err(Error::Write)?;
        Self::new(Sink::Seekable { file: Box::new(file), start }, input_rate, encoding)
    }

    /// Writes to a pipe or an HTTP body, flushing after every write. The header says that the length is unknown,
    /// and is sent with the first samples, so that nothing goes out if there never are any.
    pub fn streaming(stream: impl Write + Send + 'a, input_rate: u32, encoding: &Encoding) -> Result<Self> {
        Self::new(Sink::Stream(Box::new(stream)), input_rate, encoding)
    }

    fn new(sink: Sink<'a>, input_rate: u32, encoding: &Encoding) -> Result<Self> {
        let rate = encoding.rate.unwrap_or(input_rate);
        let coded_rate = if encoding.format == Format::Opus { opus::RATE } else { rate };
        encoding.format.check_rate(rate)?;
        let encoding = encoding.with_clean_titles();
        let seekable = matches!(sink, Sink::Seekable { .. });
        let mut encoder: Box<dyn Encoder> = match encoding.format {
            Format::Wav | Format::Wav24 | Format::WavFloat | Format::Pcm => {
                Box::new(wav::Wav::new(rate, encoding, seekable))
            }
            Format::Flac => Box::new(flac::Flac::new(rate, &encoding)?),
            Format::Mp3 => Box::new(mp3::Mp3::new(rate, encoding, seekable)?),
            Format::Aac => Box::new(aac::Aac::new(rate, encoding)),
            Format::Opus => Box::new(opus::Opus::new(rate, &encoding, seekable)?),
        };
        let mut bytes = Vec::new();
        encoder.start(&mut bytes)?;
        Ok(Self { sink, resampler: Resampler::new(input_rate, coded_rate), encoder, bytes })
    }

    /// Appends samples at the input rate.
    pub fn write(&mut self, samples: &[f32]) -> Result<()> {
        if !samples.iter().all(|sample| sample.is_finite()) {
            return Err(Error::NonFinite);
        }
        for block in samples.chunks(BLOCK) {
            self.encoder.encode(&self.resampler.push(block), &mut self.bytes)?;
            self.send().map_err(Error::Write)?;
        }
        Ok(())
    }

    /// Appends `len` samples of silence at the input rate.
    pub fn write_silence(&mut self, len: usize) -> Result<()> {
        let silence = vec![0.0; len.min(BLOCK)];
        (0..len).step_by(BLOCK).try_for_each(|done| self.write(&silence[..BLOCK.min(len - done)]))
    }

    /// Writes what the encoder still holds, and completes the header where that is possible.
    pub fn finish(mut self) -> Result<()> {
        self.encoder.encode(&self.resampler.finish(), &mut self.bytes)?;
        let header = self.encoder.finish(&mut self.bytes)?;
        self.send().and_then(|()| self.rewrite(&header)).map_err(Error::Write)
    }

    fn send(&mut self) -> io::Result<()> {
        match &mut self.sink {
            Sink::Seekable { file, .. } => file.write_all(&self.bytes)?,
            Sink::Stream(stream) => stream.write_all(&self.bytes).and_then(|()| stream.flush())?,
        }
        self.bytes.clear();
        Ok(())
    }

    fn rewrite(&mut self, header: &[u8]) -> io::Result<()> {
        let Sink::Seekable { file, start } = &mut self.sink else { return Ok(()) };
        let end = file.stream_position()?;
        file.seek(SeekFrom::Start(*start))?;
        file.write_all(header)?;
        file.seek(SeekFrom::Start(end))?;
        file.flush()
    }
}

/// Encodes a whole recording in memory.
pub fn encode(samples: &[f32], input_rate: u32, encoding: &Encoding) -> Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    let mut writer = Writer::seekable(&mut file, input_rate, encoding)?;
    writer.write(samples)?;
    writer.finish()?;
    Ok(file.into_inner())
}
