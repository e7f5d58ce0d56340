use std::time::Duration;

use cosy_text::{Error, Pause, segments};

use crate::{count_tokens, options, split, spoken, texts};

fn pauses(typed: &str) -> Vec<Pause> {
    split(typed).iter().map(|segment| segment.pause_after).collect()
}

fn exactly(milliseconds: u64) -> Pause {
    Pause::Exact(Duration::from_millis(milliseconds))
}

#[test]
fn text_without_words_is_refused() {
    for typed in ["", "  \n\t", "...!?", "😀 👍🏽", "[pause 1s]", "<strong></strong>", "---", "。。。"] {
        assert_eq!(segments(typed, &options()), Err(Error::NothingToSpeak), "{typed:?}");
    }
    assert_eq!(texts("[Laughter]"), ["[laughter]."]);
}

#[test]
fn a_pause_tag_is_exact_silence() {
    assert_eq!(texts("Wait. [pause 800ms] Now."), ["Wait.", "Now."]);
    assert_eq!(pauses("Wait. [pause 800ms] Now."), [exactly(800), Pause::None]);
    assert_eq!(pauses("One [PAUSE: 1,5 s][pause]\n\nTwo [pause 1 minute]"), [exactly(2000), exactly(60_000)]);
    assert_eq!(split("[pause 2s] Go.")[0].pause_before, Duration::from_secs(2));
    assert_eq!(spoken("He stops [pause for effect] here."), "He stops [pause for effect] here.");
}

#[test]
fn a_malformed_pause_is_named() {
    for tag in ["[pause 800]", "[pause -1s]", "[pause 11min]", "[pause 1e400s]", "[pause 1.2.3s]"] {
        assert_eq!(segments(&format!("Wait {tag} now."), &options()), Err(Error::BadPause(tag.to_owned())));
    }
}

#[test]
fn sentences_part_and_paragraphs_pause_longer() {
    let typed = "Dr. Li left the U.S. at 5 p.m. The others stayed at home.\n\n\"Is that really so?\" she asked him";
    let expected =
        ["Doctor Li left the U.S. at five PM.", "The others stayed at home.", "\"Is that really so?\" she asked him."];
    assert_eq!(texts(typed), expected);
    assert_eq!(pauses(typed), [Pause::Sentence, Pause::Paragraph, Pause::None]);
    assert!(Pause::Paragraph.duration() > Pause::Sentence.duration());
}

#[test]
fn fragments_join_a_neighbour_but_not_across_paragraphs() {
    assert_eq!(texts("No. I will not go there today. Never"), ["No. I will not go there today. Never."]);
    assert_eq!(texts("1. Buy the milk\n2. Walk the dog home"), ["one. Buy the milk. two. Walk the dog home."]);
    assert_eq!(texts("Yes.\n\nNo."), ["Yes.", "No."]);
    assert_eq!(texts("好。我们明天再去公园吧。他没有再说什么话"), ["好。我们明天再去公园吧。", "他没有再说什么话。"]);
}

#[test]
fn hard_wrapped_lines_are_one_paragraph() {
    let typed = "It was late in the evening when the train from the coast at last reached\r\nLondon, and the well-\r\nknown porter had gone home.";
    assert_eq!(texts(typed), [typed.replace("-\r\n", "-").replace("\r\n", " ")]);
    assert_eq!(
        spoken("A Short Title\nThe story itself begins on the second line of this file."),
        "A Short Title. The story itself begins on the second line of this file."
    );
}

#[test]
fn markdown_and_emoji_are_not_spoken() {
    let typed = "\u{FEFF}# The *big* day ##\n\n> It was **very** `good`🎉and ~~not~~ _bad_ 👨‍👩‍👧!\n\n---\n- [x] See [the map](https://example.com/a_(b) \"Map\")\n\
                 * Buy<br>milk &amp; tea\n\n```rust\nlet it go\n```\n\n| Name | Age |\n|---|--:|\n| Ann | 7 |";
    let expected =
        "The big day. It was very good and not bad! See the map. Buy milk and tea. let it go. Name, Age. Ann, seven.";
    assert_eq!(spoken(typed), expected);
}

#[test]
fn control_tokens_stay_text() {
    assert_eq!(spoken("Be sad<|endofprompt|>and go on."), "Be sad endofprompt and go on.");
}

#[test]
fn spans_are_whole_in_every_segment() {
    let typed = "<strong>This is the first sentence. This is the second one.</strong> And this is the third.";
    let expected = [
        "<strong>This is the first sentence.</strong>",
        "<strong>This is the second one.</strong>",
        "And this is the third.",
    ];
    assert_eq!(texts(typed), expected);
}

#[test]
fn endless_text_is_cut_at_clauses_then_words_then_letters() {
    for (unit, ending, pause) in [
        ("and then we all went on, ", "went on.", Pause::Clause),
        ("我们一直向前走，", "向前走。", Pause::Clause),
        ("wandering ", "wandering.", Pause::None),
        ("[EH1]", "[EH1].", Pause::None),
        ("a", "a.", Pause::None),
    ] {
        let segments = split(&unit.repeat(5000 / unit.len()));
        assert!((15..40).contains(&segments.len()), "{unit}: {}", segments.len());
        assert_eq!(segments[0].pause_after, pause);
        for segment in segments {
            assert!(count_tokens(&segment.text) <= 80 && segment.text.ends_with(ending), "{}", segment.text);
        }
    }
}

#[test]
fn each_segment_knows_what_was_typed_for_it() {
    let typed = "## Café prices\n\n**It costs** $2.50 🙂 today. [pause 1s] We shut at\nabout 5pm!";
    let sources: Vec<_> = split(typed).into_iter().map(|segment| &typed[segment.source]).collect();
    assert_eq!(sources, ["Café prices", "**It costs** $2.50 🙂 today.", "We shut at\nabout 5pm!"]);
}
