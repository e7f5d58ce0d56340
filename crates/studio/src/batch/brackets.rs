//! Text in brackets that is for the voice alone, or for the eye alone.

/// Drops `[pause 1s]`, `[breath]` and `<strong>`, which direct the voice and are not shown.
pub(super) fn without_tags(text: &str) -> String {
    without(text, |[_, bracketed, _]| is_tag(bracketed))
}

/// Drops `[door slams]`, with which a subtitle describes what is not said. Words inside a sentence are kept.
pub(super) fn without_descriptions(text: &str) -> String {
    without(text, |[before, bracketed, after]| {
        let is_in_sentence =
            before.trim_end().ends_with(char::is_alphanumeric) || after.trim_start().starts_with(char::is_lowercase);
        bracketed.starts_with('[') && bracketed.ends_with(']') && !is_tag(bracketed) && !is_in_sentence
    })
}

/// `is_unwanted` gets the text before some brackets, the brackets, and the text after.
fn without(text: &str, is_unwanted: impl Fn([&str; 3]) -> bool) -> String {
    let mut after = text;
    let words = text.split_inclusive([']', '>']).map(|piece| {
        after = &after[piece.len()..];
        match piece.rfind(['[', '<']) {
            Some(at) if piece.ends_with([']', '>']) && is_unwanted([&piece[..at], &piece[at..], after]) => &piece[..at],
            _ => piece,
        }
    });
    words.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_tag(bracketed: &str) -> bool {
    cosy_text::words(bracketed).is_empty() && bracketed.contains(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directions_are_not_shown() {
        assert_eq!(without_tags("Wait [pause 1s] <strong>now</strong>, [breath] 1 < 2 [sic]"), "Wait now, 1 < 2 [sic]");
    }

    #[test]
    fn descriptions_are_not_said() {
        let tagged = "[sigh] I [R][EH1][D] [pause 1s] <strong>it</strong> (twice).";
        assert_eq!(without_descriptions(&format!("[DOOR SLAMS] {tagged} [sobs]")), tagged);
    }

    #[test]
    fn bracketed_words_of_a_sentence_are_said() {
        for sentence in ["Press [Enter]", "[He] said so.", "Then, [the mayor] left.", "请按[确定]键"] {
            assert_eq!(without_descriptions(sentence), sentence);
        }
    }
}
