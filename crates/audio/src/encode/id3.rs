//! The metadata of MP3 and AAC files.

use id3::frame::{Chapter, Comment, TableOfContents};
use id3::{Frame, Tag, TagLike, Version};

use super::format::SOFTWARE;
use super::{Encoding, SYNTHETIC_NOTICE};
use crate::{Error, Result};

/// A table of contents counts its entries in one byte.
const MAX_TABLE_ENTRIES: usize = 255;
const UNUSED_OFFSET: u32 = u32::MAX;

/// The tag for a recording of this many samples, which do not change the tag's length.
pub(super) fn tag(encoding: &Encoding, samples: u64, rate: u32) -> Result<Vec<u8>> {
    let mut tag = Tag::new();
    tag.set_text("TSSE", SOFTWARE);
    tag.add_frame(Comment { lang: "eng".into(), description: String::new(), text: SYNTHETIC_NOTICE.into() });
    if let Some(title) = &encoding.title {
        tag.set_title(title);
    }
    add_chapters(&mut tag, &encoding.chapters, (samples * 1000 / u64::from(rate)) as u32);
    let mut bytes = Vec::new();
    tag.write_to(&mut bytes, Version::Id3v23).map_err(Error::encoding)?;
    Ok(bytes)
}

fn add_chapters(tag: &mut Tag, chapters: &[super::Chapter], total_millis: u32) {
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
        ids = ids.chunks(MAX_TABLE_ENTRIES).map(|part| add_table(format!("from-{}", part[0]), part, false)).collect();
    }
    if !ids.is_empty() {
        add_table("contents".to_owned(), &ids, true);
    }
}
