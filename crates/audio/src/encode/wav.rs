//! WAV and raw PCM. hound describes and writes the samples; the chunks around them (metadata, cue points and
//! RF64's sizes, none of which it knows) are added here.

use std::io::Cursor;

use hound::{Sample, SampleFormat, WavSpec, WavWriter};

use super::format::SOFTWARE;
use super::{Encoder, Encoding, Format, SYNTHETIC_NOTICE};
use crate::level::quantize;
use crate::{Error, Result};

const UNKNOWN_SIZE: u32 = u32::MAX;
/// The body of a `ds64` chunk: three 64-bit sizes and an empty table.
const DS64_LEN: usize = 28;

pub(super) struct Wav {
    spec: WavSpec,
    encoding: Encoding,
    seekable: bool,
    data_len: u64,
}

impl Wav {
    pub(super) fn new(rate: u32, encoding: Encoding, seekable: bool) -> Self {
        Self { spec: spec(encoding.format, rate), encoding, seekable, data_len: 0 }
    }

    /// Everything before the samples. Its length does not depend on `data_len`.
    fn header(&self, data_len: Option<u64>) -> Vec<u8> {
        if self.encoding.format == Format::Pcm {
            return Vec::new();
        }
        let plain = self.spec.into_header_for_infinite_file();
        let format_chunk = &plain[12..plain.len() - 8];
        // A file reserves the room that RF64 would need (EBU Tech 3306).
        let mut reserved = if self.seekable { chunk(b"JUNK", &[0; DS64_LEN]) } else { Vec::new() };
        let described = [format_chunk, &self.info(), &self.cues()].concat();
        let (mut signature, mut riff_size, mut data_size) = (b"RIFF", UNKNOWN_SIZE, UNKNOWN_SIZE);
        if let Some(data_len) = data_len {
            let riff_len = (4 + reserved.len() + described.len() + 8) as u64 + data_len.next_multiple_of(2);
            if riff_len < u64::from(UNKNOWN_SIZE) {
                (riff_size, data_size) = (riff_len as u32, data_len as u32);
            } else {
                let frames = data_len / u64::from(self.spec.bits_per_sample / 8);
                let mut sizes = [riff_len, data_len, frames].map(u64::to_le_bytes).concat();
                sizes.resize(DS64_LEN, 0);
                (signature, reserved) = (b"RF64", chunk(b"ds64", &sizes));
            }
        }
        [&signature[..], &riff_size.to_le_bytes(), b"WAVE", &reserved, &described, b"data", &data_size.to_le_bytes()]
            .concat()
    }

    fn info(&self) -> Vec<u8> {
        let field = |id, text: &str| chunk(id, &[text.as_bytes(), &[0]].concat());
        let title = self.encoding.title.as_ref().map(|title| field(b"INAM", title)).unwrap_or_default();
        chunk(b"LIST", &[b"INFO".to_vec(), title, field(b"ICMT", SYNTHETIC_NOTICE), field(b"ISFT", SOFTWARE)].concat())
    }

    /// Chapters as labelled cue points, which audio editors show as markers.
    fn cues(&self) -> Vec<u8> {
        if self.encoding.chapters.is_empty() {
            return Vec::new();
        }
        let (mut count, mut points, mut labels) = (0u32, Vec::new(), b"adtl".to_vec());
        for chapter in &self.encoding.chapters {
            // A cue point has 32 bits, which end after 24 hours at 48 kHz.
            let Ok(frame) = u32::try_from((chapter.start * f64::from(self.spec.sample_rate)).round() as u64) else {
                break;
            };
            count += 1;
            let (id, frame) = (count.to_le_bytes(), frame.to_le_bytes());
            points.extend([id, frame, *b"data", [0; 4], [0; 4], frame].concat());
            labels.extend(chunk(b"labl", &[&id, chapter.title.as_bytes(), &[0]].concat()));
        }
        [chunk(b"cue ", &[&count.to_le_bytes()[..], &points].concat()), chunk(b"LIST", &labels)].concat()
    }
}

impl Encoder for Wav {
    fn start(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.extend(self.header(None));
        Ok(())
    }

    fn encode(&mut self, samples: &[f32], bytes: &mut Vec<u8>) -> Result<()> {
        let bits = self.spec.bits_per_sample;
        self.data_len += samples.len() as u64 * u64::from(bits / 8);
        let write = |&sample: &f32| match self.spec.sample_format {
            SampleFormat::Float => sample.write(bytes, bits),
            SampleFormat::Int => quantize(sample, bits).write(bytes, bits),
        };
        samples.iter().try_for_each(write).map_err(Error::encoding)
    }

    fn finish(&mut self, bytes: &mut Vec<u8>) -> Result<Vec<u8>> {
        if self.seekable && self.data_len % 2 == 1 {
            bytes.push(0);
        }
        Ok(self.header(Some(self.data_len)))
    }
}

/// A 16-bit WAV file with no metadata.
pub(crate) fn plain_wav(samples: &[f32], rate: u32) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let written = WavWriter::new(&mut file, spec(Format::Wav, rate)).and_then(|mut writer| {
        samples.iter().try_for_each(|&sample| writer.write_sample(quantize(sample, 16)))?;
        writer.finalize()
    });
    written.expect("16-bit samples can always be written to memory");
    file.into_inner()
}

fn spec(format: Format, sample_rate: u32) -> WavSpec {
    let (bits_per_sample, sample_format) = match format {
        Format::Wav24 => (24, SampleFormat::Int),
        Format::WavFloat => (32, SampleFormat::Float),
        _ => (16, SampleFormat::Int),
    };
    WavSpec { channels: 1, sample_rate, bits_per_sample, sample_format }
}

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Clip;

    #[test]
    fn past_four_gigabytes_the_header_becomes_rf64_in_the_same_room() {
        let wav = Wav::new(48_000, Format::WavFloat.into(), true);
        let data_len = 10 * 3600 * 48_000 * 4u64;
        let header = wav.header(Some(data_len));

        assert_eq!(header.len(), wav.header(None).len());
        assert_eq!(&header[..16], b"RF64\xFF\xFF\xFF\xFFWAVEds64");
        assert_eq!(header[20..28], (header.len() as u64 - 8 + data_len).to_le_bytes());
        assert_eq!(header[28..36], data_len.to_le_bytes());
        let start_of_file = [header, 0.25f32.to_le_bytes().repeat(100)].concat();
        assert_eq!(Clip::from_bytes(start_of_file).unwrap().samples, [0.25; 100]);
    }
}
