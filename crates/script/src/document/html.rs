//! The paragraphs of an XHTML page.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

const BLOCKS: &[&str] = &[
    "p",
    "div",
    "li",
    "dt",
    "dd",
    "tr",
    "blockquote",
    "section",
    "article",
    "aside",
    "figcaption",
    "caption",
    "pre",
    "hr",
    "body",
    "header",
    "footer",
    "table",
    "ul",
    "ol",
];
const UNSPOKEN: &[&str] = &["head", "script", "style", "svg", "rt", "rp"];
/// Page numbers and footnote marks, which would be read in the middle of a sentence.
const UNSPOKEN_ROLES: &[&str] = &["pagebreak", "doc-pagebreak", "pagenum", "noteref", "doc-noteref"];

/// What a page holds, in order.
pub(super) enum Block<'a> {
    /// An element that a table of contents can point at.
    Anchor(&'a str),
    Text {
        row: usize,
        text: &'a str,
        heading: bool,
    },
}

pub(super) fn read(page: &str, found: &mut dyn FnMut(Block)) -> Result<(), quick_xml::Error> {
    let mut reader = Reader::from_str(page);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
    config.expand_empty_elements = true;

    let (mut words, mut heading) = (String::new(), false);
    let (mut row, mut counted) = (1, 0);
    loop {
        let position = reader.buffer_position() as usize;
        if words.is_empty() {
            row += page.as_bytes()[counted..position].iter().filter(|byte| **byte == b'\n').count();
            counted = position;
        }
        let mut end_paragraph = |words: &mut String, heading: bool| {
            found(Block::Text { row, text: &std::mem::take(words), heading });
        };
        match reader.read_event()? {
            Event::Start(element) => {
                let name = element.local_name().as_ref().to_lowercase();
                match name.as_str() {
                    "br" => words.push('\n'),
                    "td" | "th" if !words.trim_end().is_empty() => words.push_str(", "),
                    name if is_heading(name) || BLOCKS.contains(&name) => {
                        end_paragraph(&mut words, heading);
                        heading |= is_heading(name);
                    }
                    _ => {}
                }
                if let Some(id) = attribute(&element, "id").or_else(|| attribute(&element, "name")) {
                    found(Block::Anchor(&id));
                }
                if UNSPOKEN.contains(&name.as_str()) || (!BLOCKS.contains(&name.as_str()) && is_mark(&element)) {
                    reader.read_to_end(element.name())?;
                }
            }
            Event::End(element) => {
                let name = element.local_name().as_ref().to_lowercase();
                if is_heading(&name) || BLOCKS.contains(&name.as_str()) {
                    end_paragraph(&mut words, heading);
                    heading &= !is_heading(&name);
                }
            }
            Event::Text(text) => words.push_str(&text),
            Event::CData(text) => words.push_str(&text),
            Event::GeneralRef(name) => words.push_str(&html_escape::decode_html_entities(&format!("&{};", &*name))),
            Event::Eof => {
                end_paragraph(&mut words, heading);
                return Ok(());
            }
            _ => {}
        }
    }
}

fn is_heading(name: &str) -> bool {
    matches!(name.as_bytes(), [b'h', b'1'..=b'6'])
}

fn is_mark(element: &BytesStart) -> bool {
    let mut roles = ["epub:type", "role", "class"].into_iter().filter_map(|name| attribute(element, name));
    roles.any(|roles| roles.split_whitespace().any(|role| UNSPOKEN_ROLES.contains(&role)))
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = element.html_attributes();
    let found = attributes.with_checks(false).flatten().find(|attribute| attribute.key.as_ref() == name);
    found.map(|attribute| attribute.value.into_owned())
}
