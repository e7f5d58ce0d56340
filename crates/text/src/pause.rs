use std::time::Duration;

use crate::Error;
use crate::cursor::{Cursor, require};

const UNSTATED: Duration = Duration::from_millis(500);
const LONGEST_SECONDS: f64 = 600.0;
const UNITS: [(&[&str], f64); 3] = [
    (&["ms", "msec", "millisecond", "milliseconds", "毫秒"], 0.001),
    (&["s", "sec", "secs", "second", "seconds", "秒"], 1.0),
    (&["m", "min", "mins", "minute", "minutes", "分钟"], 60.0),
];

/// The silence after a segment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pause {
    /// The end of the text, or a cut between two words of a long clause.
    None,
    /// A cut at a comma or the like.
    Clause,
    /// The end of a sentence or a line.
    Sentence,
    /// The end of a paragraph or a heading.
    Paragraph,
    /// What `[pause 800ms]` asked for.
    Exact(Duration),
}

impl Pause {
    /// How long the silence lasts.
    pub fn duration(self) -> Duration {
        match self {
            Self::None => Duration::ZERO,
            Self::Clause => Duration::from_millis(120),
            Self::Sentence => Duration::from_millis(300),
            Self::Paragraph => Duration::from_millis(700),
            Self::Exact(duration) => duration,
        }
    }

    /// The silence where two pauses meet: typed ones add up, and outrank the others.
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Exact(first), Self::Exact(second)) => Self::Exact(first + second),
            _ => self.max(other),
        }
    }
}

/// Takes `[pause]` or `[pause 800ms]`. A direction with no figure in it, such as `[pause for effect]`, is text.
pub(crate) fn take(cursor: &mut Cursor) -> Option<Result<Duration, Error>> {
    let typed = cursor.rest();
    cursor.attempt(|c| {
        c.eat("[")?;
        c.space();
        c.eat_ignoring_case("pause")?;
        require(!c.sees(char::is_alphabetic))?;
        let inside = c.take_while(|c| !matches!(c, '[' | ']' | '\n'));
        c.eat("]")?;
        let length = inside.trim_matches([' ', ':', '=', '：']);
        if length.is_empty() {
            return Some(Ok(UNSTATED));
        }
        require(length.contains(|c: char| c.is_ascii_digit()))?;
        let tag = &typed[..typed.len() - c.rest().len()];
        Some(duration(length).ok_or_else(|| Error::BadPause(tag.chars().take(40).collect())))
    })
}

fn duration(length: &str) -> Option<Duration> {
    let mut cursor = Cursor::new(length.strip_prefix("for ").unwrap_or(length));
    let figure = cursor.take_while(|c| c.is_ascii_digit() || c == '.' || c == ',');
    let unit = cursor.rest().trim().to_lowercase();
    let (_, seconds_each) = UNITS.iter().find(|(names, _)| names.contains(&unit.as_str()))?;
    // A comma groups thousands in "1,500ms" and marks decimals in "1,5s".
    let figure = figure.replace(',', if *seconds_each < 1.0 { "" } else { "." });
    let seconds = figure.parse::<f64>().ok()? * seconds_each;
    (seconds <= LONGEST_SECONDS).then(|| Duration::from_micros((seconds * 1e6).round() as u64))
}
