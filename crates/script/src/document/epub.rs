//! EPUB: the pages in reading order, in chapters by the table of contents.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rbook::Epub;

use super::Document;
use super::html::{self, Block};
use crate::Draft;
use crate::draft::one_line;
use crate::source::{self, Unreadable};

/// Chapter titles by the page, and the anchor in it, where each starts.
type Contents<'a> = HashMap<(&'a str, Option<&'a str>), &'a str>;

pub(crate) fn read(path: &Path, draft: &mut Draft) -> Result<(), Unreadable> {
    let book = Epub::options().strict(false).open(path).map_err(Unreadable::damaged)?;
    if let Some(title) = book.metadata().title().map(|title| one_line(title.value())).filter(|title| !title.is_empty())
    {
        draft.script.title = title;
    }
    let contents = contents(&book);
    let file = draft.file.clone();
    let mut document = Document::new(draft);
    let mut seen = HashSet::new();
    for entry in book.spine().iter().filter(|entry| entry.is_linear()) {
        let page = entry.manifest_entry().ok_or_else(|| Unreadable::damaged(format!("no page {:?}", entry.idref())))?;
        let name = page.href().path().as_str();
        let is_prose = page.media_type().contains("html") && !page.properties().has_property("nav");
        if !is_prose || !seen.insert(name) || document.draft.is_full() {
            continue;
        }
        document.draft.file = format!("{file}, {}", name.trim_start_matches('/'));
        // Publishers split a long chapter into pages, so one that the contents leave out goes on with the last.
        if let Some(title) = contents.get(&(name, None)).or(contents.is_empty().then_some(&"")) {
            document.chapter(title);
        }
        let bytes = page.read_bytes().map_err(Unreadable::damaged)?;
        let markup = source::decode(&bytes).map_err(|_| Unreadable::damaged("a page is encrypted or not text"))?;
        let read = html::read(&markup, &mut |block| match block {
            Block::Anchor(id) => contents.get(&(name, Some(id))).into_iter().for_each(|title| document.chapter(title)),
            Block::Text { row, text, heading } => document.paragraph(row, text, heading),
        });
        read.map_err(Unreadable::damaged)?;
    }
    document.finish();
    Ok(())
}

/// An entry below the chapters' level starts a chapter only if it opens another page. The rest are sections.
fn contents(book: &Epub) -> Contents<'_> {
    let entries: Vec<_> = book.toc().contents().map(|root| root.flatten().collect()).unwrap_or_default();
    let mut depths: Vec<_> = entries.iter().map(|entry| entry.depth()).collect();
    depths.sort_unstable();
    let chapter_depth = depths.get(1).copied().unwrap_or(usize::MAX);
    let mut pages = HashSet::new();
    let mut contents = Contents::new();
    for entry in entries {
        let Some(href) = entry.href() else { continue };
        let page = href.path().as_str();
        if pages.insert(page) || entry.depth() <= chapter_depth {
            contents.insert((page, href.fragment()), entry.label());
        }
    }
    contents
}
