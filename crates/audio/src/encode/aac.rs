//! AAC-LC in ADTS frames, with an ID3 tag in front.
//!
//! The codec takes only whole recordings. A frame depends on nothing but the sound near it, so a stream is coded in
//! overlapping stretches, and each frame is taken from a stretch that holds enough on both sides of it.

use rusty_aac::{AacEncoder, AacEncoderConfig, AdtsHeader, write_adts_header};

use super::{Encoder, Encoding, id3};
use crate::{Error, Result};

const FRAME_LEN: usize = 1024;
/// The level that attacks are measured against forgets nine tenths of itself in each frame.
const FRAMES_BEFORE: usize = 12;
/// A frame's window depends on the attacks in the next two.
const FRAMES_AFTER: usize = 2;
/// Fewer new frames are not worth coding their surroundings again.
const FEWEST_NEW_FRAMES: usize = 4;
const BITS_A_SAMPLE: u32 = 4;
const LOW_COMPLEXITY: u8 = 2;
const HEADER_BYTES: usize = 7;

pub(super) struct Aac {
    rate: u32,
    encoding: Encoding,
    samples: u64,
    stretch: Vec<f32>,
    /// How many of the stretch's frames have been written.
    written: usize,
}

impl Aac {
    pub(super) fn new(rate: u32, encoding: Encoding) -> Self {
        Self { rate, encoding, samples: 0, stretch: Vec::new(), written: 0 }
    }

    fn write_frames(&self, count: usize, bytes: &mut Vec<u8>) -> Result<()> {
        let mut codec = AacEncoder::new(AacEncoderConfig {
            bitrate_bps: self.rate * BITS_A_SAMPLE,
            // The default measures attacks against the whole recording, so stretches would disagree where they meet.
            relative_transients: false,
            ..AacEncoderConfig::default()
        });
        codec.push_pcm(&self.stretch, 1, self.rate).map_err(Error::encoding)?;
        codec.finish();
        for frame in std::iter::from_fn(|| codec.next_packet().ok()).skip(self.written).take(count) {
            bytes.extend(write_adts_header(&AdtsHeader {
                object_type: LOW_COMPLEXITY,
                sample_rate: self.rate,
                channels: 1,
                frame_length: HEADER_BYTES + frame.data.len(),
                header_len: HEADER_BYTES,
            }));
            bytes.extend(frame.data);
        }
        Ok(())
    }

    fn tag(&self) -> Result<Vec<u8>> {
        id3::tag(&self.encoding, self.samples, self.rate)
    }
}

impl Encoder for Aac {
    fn start(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.extend(self.tag()?);
        Ok(())
    }

    fn encode(&mut self, samples: &[f32], bytes: &mut Vec<u8>) -> Result<()> {
        self.samples += samples.len() as u64;
        self.stretch.extend(samples.iter().map(|sample| sample.clamp(-1.0, 1.0)));
        let settled = (self.stretch.len() / FRAME_LEN).saturating_sub(FRAMES_AFTER);
        if settled >= self.written + FEWEST_NEW_FRAMES {
            self.write_frames(settled - self.written, bytes)?;
            self.written = settled.min(FRAMES_BEFORE);
            self.stretch.drain(..(settled - self.written) * FRAME_LEN);
        }
        Ok(())
    }

    fn finish(&mut self, bytes: &mut Vec<u8>) -> Result<Vec<u8>> {
        self.write_frames(usize::MAX, bytes)?;
        self.tag()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_give_the_frames_of_the_whole_recording() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut bursts = Vec::new();
        while bursts.len() < 200_000 {
            let level = 0.001f32.powf(random.f32());
            bursts.extend((0..random.usize(100..6000)).map(|_| level * (random.f32() - 0.5)));
        }
        let [whole, streamed] = [bursts.len(), 700].map(|block| {
            let (mut aac, mut bytes) = (Aac::new(24_000, Encoding::default()), Vec::new());
            bursts.chunks(block).for_each(|block| aac.encode(block, &mut bytes).unwrap());
            aac.finish(&mut bytes).unwrap();
            bytes
        });
        assert!(whole.len() > 20_000 && whole == streamed);
    }
}
