use cosy_script::{Script, from_text};

use crate::{archive, read, texts};

fn chapters(script: &Script) -> Vec<&str> {
    script.chapters.iter().map(|chapter| chapter.id.as_str()).collect()
}

#[test]
fn hard_wrapped_text_is_one_paragraph_and_separate_lines_stay_apart() {
    let wrapped = "It was late when we reached the harbour, and the last boat had\n\
        already left for the island on the other side of the narrow bay.\nWe waited.";
    assert_eq!(texts(&from_text("t", wrapped).unwrap()), [wrapped.replace('\n', " ")]);
    assert_eq!(
        texts(&from_text("t", "Yes.\r\n\u{1b}[1;32mNo\u{1b}[0m\r\nPerhaps.").unwrap()),
        ["Yes.", "No", "Perhaps."]
    );
}

#[test]
fn plain_text_has_chapters_at_its_chapter_headings() {
    let script = from_text("t", "My Book\n\nCHAPTER I. Dawn\nChapter one was dull.\n\n第二章 雨\n下雨了。").unwrap();
    assert_eq!(chapters(&script), ["01-t", "02-chapter-i-dawn", "03-第二章-雨"]);
    assert_eq!(script.lines.iter().map(|line| &*line.id).collect::<Vec<_>>(), ["1.1", "2.1", "2.2", "3.1", "3.2"]);
    assert_eq!(chapters(&from_text("notes", "One.\n\nTwo.").unwrap()), ["notes"]);
}

#[test]
fn dialogue_switches_voices() {
    let script =
        from_text("t", "Anna: Hello.\nBob: Hi.\n\nShe said [voice: bass] no.\n\nStill. [voice] Back.").unwrap();
    assert_eq!(script.lines[1].speaker.as_deref(), Some("Bob"));
    assert_eq!((&*script.lines[1].text, script.lines[1].text_without_label()), ("Bob: Hi.", "Hi."));
    let voices: Vec<_> = script.lines[2..].iter().map(|line| (&*line.text, line.voice.as_deref())).collect();
    assert_eq!(voices, [("She said", None), ("no.", Some("bass")), ("Still.", Some("bass")), ("Back.", None)]);
}

#[test]
fn markdown_is_read_without_its_markup() {
    let text = "--- \ntitle: Hidden\n---\n# Book\n\n## One\n\nA *bold* [link](http://a.b)![alt](x.png) [pause 1s].\n\n\
        ---\nScene: two\n\n---\n\n### Section\n- a\n  - b\n\n## Two\n\n|x|y|\n|-|-|\n|1|2|\n\n<p>In &amp; out</p>\n\n<!-- no -->";
    let script = read("b.md", text).unwrap();
    let expected = [
        "Book",
        "One",
        "A bold link [pause 1s].",
        "Scene: two",
        "Section",
        "a",
        "b",
        "Two",
        "x, y",
        "1, 2",
        "In & out",
    ];
    assert_eq!(texts(&script), expected);
    assert_eq!(chapters(&script), ["01-book", "02-one", "03-two"]);
    assert_eq!((script.lines[2].place.row, script.lines[1].heading), (8, true));
}

pub fn book(first_page: &str) -> Vec<u8> {
    let package = r#"<package xmlns="http://www.idpf.org/2007/opf" version="3.0">
        <metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>The Bay</dc:title></metadata>
        <manifest><item id="n" href="nav.xhtml" media-type="application/xhtml+xml" properties="nav"/>
        <item id="b" href="b.xhtml" media-type="application/xhtml+xml"/>
        <item id="a" href="a%20a.xhtml" media-type="application/xhtml+xml"/></manifest>
        <spine><itemref idref="n"/><itemref idref="a"/><itemref idref="b"/></spine></package>"#;
    let contents = r#"<html><body><nav epub:type="toc"><ol><li><a href="a%20a.xhtml">Dawn</a></li>
        <li><a href="b.xhtml#dusk">Dusk</a></li></ol></nav></body></html>"#;
    let container = r#"<container><rootfiles><rootfile full-path="x/p.opf" media-type="application/oebps-package+xml"/>
        </rootfiles></container>"#;
    archive(&[
        ("META-INF/container.xml", container),
        ("x/p.opf", package),
        ("x/nav.xhtml", contents),
        ("x/a a.xhtml", first_page),
        ("x/b.xhtml", r#"<html><body><p>More.</p><h2><a id="dusk"/>Two</h2><div>End<br/>here.</div></body></html>"#),
    ])
}

pub const PAGE: &str = r#"<html><head><title>No</title><style>p{}</style></head><body><h1>One</h1>
    <p><span>I</span>t&#8217;s&nbsp;la<span epub:type="pagebreak">9</span>te.<a epub:type="noteref">1</a></p></body></html>"#;

#[test]
fn an_epub_follows_its_spine_and_contents() {
    let script = read("b.epub", book(PAGE)).unwrap();
    assert_eq!(texts(&script), ["One", "It’s late.", "More.", "Two", "End here."]);
    assert_eq!((&*script.title, chapters(&script)), ("The Bay", vec!["01-dawn", "02-dusk"]));
    assert_eq!(script.lines.iter().map(|line| line.chapter.unwrap()).collect::<Vec<_>>(), [0, 0, 0, 1, 1]);
    assert!(read("b.epub", book("\0\u{1}locked")).unwrap_err().to_string().contains("encrypted"));
}
