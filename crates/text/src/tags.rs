//! The model's own tags: sounds such as `[breath]`, spans such as `<strong>`, CMU phones and pinyin.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::cursor::Cursor;

/// The tags that open and close a span.
pub const SPANS: [(&str, &str); 2] = [("<strong>", "</strong>"), ("<laughter>", "</laughter>")];

/// No tag has more bytes.
const LONGEST: usize = 18;

static TAGS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let tokens: Vec<&str> = serde_json::from_str(include_str!("../../../models/special-tokens.json"))
        .expect("the built-in token list is a JSON array");
    tokens.into_iter().filter(|token| !token.starts_with("<|")).collect()
});

pub fn is_tag(text: &str) -> bool {
    TAGS.contains(text)
}

/// Takes a tag, and returns it as the model spells it: `[Laughter]` counts, but `[B]` and `[b]` differ.
pub fn take(cursor: &mut Cursor) -> Option<&'static str> {
    let rest = cursor.rest();
    let close = match rest.as_bytes().first()? {
        b'[' => b']',
        b'<' => b'>',
        _ => return None,
    };
    let typed = &rest[..=rest.bytes().take(LONGEST).position(|byte| byte == close)?];
    let is_word = typed.len() >= "[sigh]".len();
    let tag = TAGS.get(typed).or_else(|| TAGS.get(typed.to_ascii_lowercase().as_str()).filter(|_| is_word))?;
    cursor.advance(typed.len());
    Some(tag)
}

/// Takes the end of a span.
pub fn take_span_end(cursor: &mut Cursor) -> Option<()> {
    SPANS.iter().find_map(|(_, close)| cursor.eat(close)).map(drop)
}

/// The stretches of `text` between its tags.
pub fn outside(text: &str) -> impl Iterator<Item = &str> {
    let mut cursor = Cursor::new(text);
    std::iter::from_fn(move || {
        cursor.peek()?;
        let start = cursor.at();
        loop {
            cursor.take_while(|c| c != '[' && c != '<');
            let end = cursor.at();
            if take(&mut cursor).is_some() || cursor.one_of("[<").is_none() {
                return Some(&text[start..end]);
            }
        }
    })
}

/// Whether `text` makes any sound: a word, a phone or a tag such as `[sigh]`.
pub fn is_audible(text: &str) -> bool {
    let mut cursor = Cursor::new(text);
    loop {
        cursor.take_while(|c| c != '<' && !c.is_alphanumeric());
        if take(&mut cursor).is_none() && cursor.eat("<").is_none() {
            return cursor.peek().is_some();
        }
    }
}

/// Keeps spans whole in each segment, by closing those that a cut leaves open and opening them again after it.
#[derive(Default)]
pub struct OpenSpans([bool; SPANS.len()]);

impl OpenSpans {
    pub fn balance(&mut self, segment: &mut String) {
        for (is_open, (open, close)) in self.0.iter_mut().zip(SPANS) {
            if *is_open {
                segment.insert_str(0, open);
            }
            *is_open = segment.contains('<') && segment.rfind(open) > segment.rfind(close);
            if *is_open {
                segment.push_str(close);
            }
        }
    }
}
