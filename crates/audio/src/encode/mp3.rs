//! MP3 through LAME, with an ID3 tag in front.

use std::num::NonZeroU32;

use mp3lame_encoder::{Bitrate, Builder, FlushGap, Mode, MonoPcm, Quality, max_required_buffer_size};

use super::{Encoder, Encoding, id3};
use crate::{Error, Result};

pub(super) struct Mp3 {
    lame: mp3lame_encoder::Encoder,
    encoding: Encoding,
    samples: u64,
}

impl Mp3 {
    pub(super) fn new(rate: u32, encoding: Encoding, seekable: bool) -> Result<Self> {
        let bitrate = match rate {
            32_000.. => Bitrate::Kbps192,
            16_000.. => Bitrate::Kbps96,
            _ => Bitrate::Kbps48,
        };
        let builder = Builder::new().ok_or_else(|| Error::encoding("out of memory"))?;
        let configure = || {
            builder
                .with_num_channels(1)?
                .with_mode(Mode::Mono)?
                .with_sample_rate(rate)?
                .with_output_sample_rate(NonZeroU32::new(rate))?
                .with_brate(bitrate)?
                .with_quality(Quality::Good)?
                // This first frame tells players the exact length, and can only be filled in afterwards.
                .with_to_write_vbr_tag(seekable)?
                .build()
        };
        Ok(Self { lame: configure().map_err(Error::encoding)?, encoding, samples: 0 })
    }

    fn tag(&self) -> Result<Vec<u8>> {
        id3::tag(&self.encoding, self.samples, self.lame.sample_rate())
    }
}

impl Encoder for Mp3 {
    fn start(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.extend(self.tag()?);
        Ok(())
    }

    fn encode(&mut self, samples: &[f32], bytes: &mut Vec<u8>) -> Result<()> {
        self.samples += samples.len() as u64;
        let clamped: Vec<f32> = samples.iter().map(|sample| sample.clamp(-1.0, 1.0)).collect();
        bytes.reserve(max_required_buffer_size(samples.len()));
        self.lame.encode_to_vec(MonoPcm(&clamped), bytes).map(drop).map_err(Error::encoding)
    }

    fn finish(&mut self, bytes: &mut Vec<u8>) -> Result<Vec<u8>> {
        bytes.reserve(max_required_buffer_size(0));
        self.lame.flush_to_vec::<FlushGap>(bytes).map_err(Error::encoding)?;
        let mut header = self.tag()?;
        header.reserve(self.lame.lame_tag_size());
        self.lame.lame_tag_encode_to_vec(&mut header);
        Ok(header)
    }
}
