//! What every script format is read into.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Place, Problem, Problems, dialogue, limits};

/// The speeds that a line may ask for.
pub const SPEEDS: RangeInclusive<f32> = 0.25..=4.0;

/// Lines to speak, in order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Script {
    /// The book's title, or the file's name without its extension.
    pub title: String,
    /// Every line, in reading order.
    pub lines: Vec<Line>,
    /// The chapters that lines refer to.
    pub chapters: Vec<Chapter>,
}

/// A table row, a paragraph or a subtitle cue.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Line {
    /// Unique in the script. It is the user's text, so it is not safe as a file name.
    pub id: String,
    /// The words, on one line.
    pub text: String,
    /// The voice that must speak it.
    pub voice: Option<String>,
    /// The character who says it, who may or may not have a voice.
    pub speaker: Option<String>,
    /// How to say it.
    pub instruct: Option<String>,
    /// How fast to say it, within [`SPEEDS`].
    pub speed: Option<f32>,
    /// The seed of its first take.
    pub seed: Option<u64>,
    /// Where it was read.
    pub place: Place,
    /// An index into [`Script::chapters`], or `None` for a line with a file of its own.
    pub chapter: Option<usize>,
    /// When a subtitle is shown.
    pub cue: Option<Cue>,
    /// Whether it is a title, which a longer pause follows.
    pub heading: bool,
}

/// Lines that share one audio file: a chapter of a document, or a subtitle track.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Chapter {
    /// What its file is named after.
    pub id: String,
    /// The name for its chapter mark.
    pub title: String,
}

/// The time span of a subtitle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cue {
    /// Milliseconds from the start of the track.
    pub start_ms: u64,
    /// Milliseconds from the start of the track.
    pub end_ms: u64,
}

impl Line {
    /// The text without its speaker's label. "Note: mind the gap" looks like dialogue too, so the label stays in
    /// [`Line::text`] and is dropped only by a caller that found a voice for the speaker.
    pub fn text_without_label(&self) -> &str {
        match dialogue::label(&self.text) {
            Some((name, rest)) if self.speaker.as_deref() == Some(name) => rest,
            _ => &self.text,
        }
    }
}

impl Script {
    /// The faults that do not depend on a file's format, so that an edited script can be checked too.
    pub fn check(&self) -> Problems {
        let mut problems = Vec::new();
        let mut first_with_id = HashMap::new();
        for (index, line) in self.lines.iter().enumerate() {
            let mut report = |message: String| problems.push(Problem { place: line.place.clone(), message });
            let first = *first_with_id.entry(line.id.as_str()).or_insert(index);
            if first != index {
                let place = &self.lines[first].place;
                report(format!("the id {:?} is already used at {place}; give each line its own", line.id));
            }
            if let Some(speed) = line.speed.filter(|speed| !SPEEDS.contains(speed)) {
                report(format!("the speed {speed} is outside {} to {}; 1 is normal", SPEEDS.start(), SPEEDS.end()));
            }
            if line.text.chars().count() > limits::LINE_CHARACTERS {
                report(format!("the text is over the limit of {} characters; split it", limits::LINE_CHARACTERS));
            }
            if line.chapter.is_some_and(|chapter| chapter >= self.chapters.len()) {
                report("the line belongs to a chapter that the script lacks; move it to another".into());
            }
            match line.cue {
                Some(cue) if cue.end_ms < cue.start_ms => report("the cue ends before it starts; fix its times".into()),
                Some(cue) if cue.end_ms > limits::CUE_HOURS * 3_600_000 => {
                    report(format!("the cue is later than the limit of {} hours; fix its times", limits::CUE_HOURS));
                }
                _ => {}
            }
        }
        Problems(problems)
    }
}
