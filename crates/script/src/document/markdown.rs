//! Markdown: the words without the markup, in chapters by heading.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::{Document, html};
use crate::Draft;

fn parser(text: &str) -> Parser<'_> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_GFM
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_HEADING_ATTRIBUTES;
    Parser::new_ext(&text[front_matter_length(text)..], options)
}

/// The parser's own option would also take a scene between two rules, further down, for metadata.
fn front_matter_length(text: &str) -> usize {
    let Some((_, body)) = text.trim_start().split_once('\n').filter(|(first, _)| first.trim_end() == "---") else {
        return 0;
    };
    let opens_with_key = body
        .lines()
        .next()
        .and_then(|line| line.split_once(':'))
        .is_some_and(|(key, _)| key.starts_with(|c: char| c.is_ascii_lowercase()) && !key.contains(' '));
    body.find("\n---").filter(|_| opens_with_key).map_or(0, |end| text.len() - body.len() + end + "\n---".len())
}

/// The deepest heading that starts a chapter: the top level, or the one below a lone title.
fn chapter_level(text: &str) -> HeadingLevel {
    let levels = parser(text).filter_map(|event| match event {
        Event::Start(Tag::Heading { level, .. }) => Some(level),
        _ => None,
    });
    let mut levels: Vec<_> = levels.collect();
    levels.sort();
    levels.get(1).copied().unwrap_or(HeadingLevel::H1)
}

pub(crate) fn read(text: &str, draft: &mut Draft) {
    let chapter_level = chapter_level(text);
    let skipped = front_matter_length(text);
    let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut document = Document::new(draft);
    let (mut words, mut row, mut images) = (String::new(), 0, 0);
    for (event, span) in parser(text).into_offset_iter() {
        if words.is_empty() {
            row = line_ends.partition_point(|end| *end < skipped + span.start) + 1;
        }
        match event {
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            _ if images > 0 => {}
            Event::Text(text) | Event::Code(text) | Event::Html(text) => words.push_str(&text),
            Event::InlineHtml(tag) if tag.starts_with("<br") => words.push('\n'),
            Event::SoftBreak | Event::HardBreak => words.push('\n'),
            Event::Start(Tag::TableCell) if !words.is_empty() => words.push_str(", "),
            Event::End(TagEnd::Heading(level)) => {
                if level <= chapter_level {
                    document.chapter("");
                }
                document.paragraph(row, &std::mem::take(&mut words), true);
            }
            Event::End(TagEnd::HtmlBlock) => {
                let markup = std::mem::take(&mut words);
                let read = html::read(&markup, &mut |block| {
                    if let html::Block::Text { text, heading, .. } = block {
                        document.paragraph(row, text, heading);
                    }
                });
                if let Err(error) = read {
                    document.draft.problem(row, format!("the HTML is broken ({error}); fix it or remove it"));
                }
            }
            // An item of a tight list has no paragraph of its own to end before a nested block.
            Event::Start(
                Tag::List(_) | Tag::CodeBlock(_) | Tag::BlockQuote(_) | Tag::Heading { .. } | Tag::HtmlBlock,
            )
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::CodeBlock | TagEnd::TableHead | TagEnd::TableRow) =>
            {
                document.paragraph(row, &std::mem::take(&mut words), false);
            }
            _ => {}
        }
    }
    document.finish();
}
