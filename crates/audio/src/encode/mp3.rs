//! MP3 through LAME, with an ID3 tag in front.

use std::num::NonZeroU32;

use id3::frame::{Chapter, Comment, TableOfContents};
use id3::{Frame, Tag, TagLike, Version};
use mp3lame_encoder::{Bitrate, Builder, FlushGap, Mode, MonoPcm, Quality, max_required_buffer_size};

use super::format::SOFTWARE;
use super::{Encoder, Encoding, SYNTHETIC_NOTICE};
use crate::{Error, Result};

/// A table of contents counts its entries in one byte.
const MAX_TABLE_ENTRIES: usize = 255;
const UNUSED_OFFSET: u32 = u32::MAX;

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

    /// The ID3 tag. Its length does not depend on how much has been encoded.
    fn tag(&self) -> Result<Vec<u8>> {
        let mut tag = Tag::new();
        tag.set_text("TSSE", SOFTWARE);
        tag.add_frame(Comment { lang: "eng".into(), description: String::new(), text: SYNTHETIC_NOTICE.into() });
        if let Some(title) = &self.encoding.title {
            tag.set_title(title);
        }
        self.add_chapters(&mut tag);
        let mut bytes = Vec::new();
        tag.write_to(&mut bytes, Version::Id3v23).map_err(Error::encoding)?;
        Ok(bytes)
    }

    fn add_chapters(&self, tag: &mut Tag) {
        let chapters = &self.encoding.chapters;
        let total_millis = (self.samples * 1000 / u64::from(self.lame.sample_rate())) as u32;
        let mut ids: Vec<String> = (0..chapters.len()).map(|index| format!("chapter{index}")).collect();
        for (index, chapter) in chapters.iter().enumerate() {
            let start_time = chapter.start_millis();
            tag.add_frame(Chapter {
                element_id: ids[index].clone(),
                start_time,
                end_time: chapters.get(index + 1).map_or(total_millis, |next| next.start_millis()).max(start_time),
                start_offset: UNUSED_OFFSET,
                end_offset: UNUSED_OFFSET,
                frames: vec![Frame::text("TIT2", &chapter.title)],
            });
        }
        let mut add_table = |element_id: String, elements: &[String], top_level| {
            let (id, elements) = (element_id.clone(), elements.to_vec());
            tag.add_frame(TableOfContents { element_id, top_level, ordered: true, elements, frames: Vec::new() });
            id
        };
        while ids.len() > MAX_TABLE_ENTRIES {
            ids =
                ids.chunks(MAX_TABLE_ENTRIES).map(|part| add_table(format!("from-{}", part[0]), part, false)).collect();
        }
        if !ids.is_empty() {
            add_table("contents".to_owned(), &ids, true);
        }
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
