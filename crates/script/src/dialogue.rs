//! The two ways in which running text changes voice: a speaker's label and a voice tag.

const LONGEST_NAME: usize = 30;
const LONGEST_TAG: usize = 300;

/// Splits "Anna: Hello." into the name and the words.
pub(crate) fn label(text: &str) -> Option<(&str, &str)> {
    let (at, colon) = text.char_indices().take(LONGEST_NAME + 1).find(|(_, c)| matches!(c, ':' | '：'))?;
    let (name, rest) = (text[..at].trim(), &text[at + colon.len_utf8()..]);
    let is_name = name.starts_with(char::is_alphabetic)
        && name.split_whitespace().count() <= 3
        && name.chars().all(|c| c.is_alphanumeric() || " .'-_".contains(c));
    let is_set_off = colon == '：' || rest.starts_with(char::is_whitespace);
    (is_name && is_set_off && !rest.trim().is_empty()).then(|| (name, rest.trim()))
}

/// Splits lines into speakers' turns. Text that does not open with a label is one turn.
pub(crate) fn turns(text: &str) -> Vec<String> {
    if label(text.trim_start()).is_none() {
        return vec![text.into()];
    }
    let mut turns: Vec<String> = Vec::new();
    for line in text.split_inclusive('\n') {
        match turns.last_mut() {
            Some(turn) if label(line.trim_start()).is_none() => turn.push_str(line),
            _ => turns.push(line.into()),
        }
    }
    turns
}

/// Finds the first `[voice: NAME]`, or the `[voice]` that ends it: the text before, the name and the text after.
pub(crate) fn voice_tag(text: &str) -> Option<(&str, Option<&str>, &str)> {
    text.match_indices('[').find_map(|(open, _)| {
        let inside = &text[open + 1..];
        let rest = inside.get(..5).filter(|word| word.eq_ignore_ascii_case("voice")).map(|_| &inside[5..])?;
        let close = rest.bytes().take(LONGEST_TAG).position(|byte| byte == b']')?;
        let name = match rest[..close].trim() {
            "" => "",
            setting => setting.strip_prefix([':', '：', '='])?.trim(),
        };
        Some((&text[..open], Some(name).filter(|name| !name.is_empty()), &rest[close + 1..]))
    })
}
