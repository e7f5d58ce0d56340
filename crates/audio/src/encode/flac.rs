//! FLAC, a frame at a time.

use flacenc::bitsink::ByteSink;
use flacenc::component::{BitRepr, StreamInfo};
use flacenc::config;
use flacenc::error::{Verified, Verify};
use flacenc::source::{Context, Fill, FrameBuf};

use super::{Encoder, Encoding};
use crate::level::quantize;
use crate::{Error, Result};

const BITS: u16 = 16;
const FRAME: usize = 2048;
const STREAM_INFO_BLOCK: u8 = 0;
const LAST_AND_COMMENT_BLOCK: u8 = 0x80 | 4;

pub(super) struct Flac {
    config: Verified<config::Encoder>,
    info: StreamInfo,
    /// The frame being encoded, and the running count and checksum of the samples.
    input: (FrameBuf, Context),
    comments: Vec<u8>,
    pending: Vec<i32>,
    frames: usize,
}

impl Flac {
    pub(super) fn new(rate: u32, encoding: &Encoding) -> Result<Self> {
        let mut info = StreamInfo::new(rate as usize, 1, BITS.into()).map_err(Error::encoding)?;
        info.set_block_sizes(FRAME, FRAME).and_then(|()| info.set_frame_sizes(0, 0)).map_err(Error::encoding)?;
        Ok(Self {
            config: config::Encoder::default().into_verified().map_err(|(_, cause)| Error::encoding(cause))?,
            info,
            input: (FrameBuf::with_size(1, FRAME).map_err(Error::encoding)?, Context::new(BITS.into(), 1)),
            comments: encoding.vorbis_comments(),
            pending: Vec::new(),
            frames: 0,
        })
    }

    fn header(&self) -> Result<Vec<u8>> {
        let info = to_bytes(&self.info)?;
        Ok([b"fLaC".to_vec(), block(STREAM_INFO_BLOCK, &info)?, block(LAST_AND_COMMENT_BLOCK, &self.comments)?]
            .concat())
    }

    fn write_frame(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        self.input.fill_interleaved(&self.pending).map_err(Error::encoding)?;
        let frame = flacenc::encode_fixed_size_frame(&self.config, &self.input.0, self.frames, &self.info);
        bytes.extend(to_bytes(&frame.map_err(Error::encoding)?)?);
        self.frames += 1;
        self.pending.clear();
        Ok(())
    }
}

impl Encoder for Flac {
    fn start(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.extend(self.header()?);
        Ok(())
    }

    fn encode(&mut self, samples: &[f32], bytes: &mut Vec<u8>) -> Result<()> {
        for &sample in samples {
            self.pending.push(quantize(sample, BITS));
            if self.pending.len() == FRAME {
                self.write_frame(bytes)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self, bytes: &mut Vec<u8>) -> Result<Vec<u8>> {
        if !self.pending.is_empty() {
            self.write_frame(bytes)?;
        }
        self.info.set_total_samples(self.input.1.total_samples());
        self.info.set_md5_digest(&self.input.1.md5_digest());
        self.header()
    }
}

fn to_bytes(component: &impl BitRepr) -> Result<Vec<u8>> {
    let mut sink = ByteSink::new();
    component.write(&mut sink).map_err(Error::encoding)?;
    Ok(sink.into_inner())
}

fn block(kind: u8, body: &[u8]) -> Result<Vec<u8>> {
    match (body.len() as u32).to_be_bytes() {
        [0, len @ ..] => Ok([&[kind], &len[..], body].concat()),
        _ => Err(Error::encoding("too many chapters for FLAC")),
    }
}
