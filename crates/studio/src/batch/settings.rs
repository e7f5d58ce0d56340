//! What a user chooses about a job.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use cosy_audio::{Encoding, Format, Target};
use cosy_text::Language;
use serde::{Deserialize, Serialize};

use crate::speech::check_speed;
use crate::{Code, Error, Result};

const MAX_TAKES: u32 = 20;
const MAX_PAUSE_MS: u32 = 60_000;

/// How lines are spoken where the script does not say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobSettings {
    /// A voice's name or file; `None` is the user's default voice.
    pub voice: Option<String>,
    /// The voice of each character, whose name may be in any case.
    pub cast: BTreeMap<String, String>,
    /// How to speak, in words.
    pub instruct: Option<String>,
    /// `None` detects it line by line.
    pub language: Option<Language>,
    /// 1 is the natural pace.
    pub speed: f32,
    /// Mixed with each line's text to give its seed.
    pub seed: u64,
    /// How many takes to make of each line.
    pub takes: u32,
    /// Whether Whisper listens to each take.
    pub verify: bool,
}

impl Default for JobSettings {
    fn default() -> Self {
        let cast = BTreeMap::new();
        Self { voice: None, cast, instruct: None, language: None, speed: 1.0, seed: 0, takes: 1, verify: false }
    }
}

impl JobSettings {
    pub(super) fn check(&self) -> Result<()> {
        check_speed(self.speed)?;
        require((1..=MAX_TAKES).contains(&self.takes), format!("ask for 1 to {MAX_TAKES} takes, not {}", self.takes))
    }
}

/// Which files are written, and how. Changing these never has a line spoken again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExportSettings {
    /// The kind of audio file.
    pub format: Format,
    /// `None` keeps the model's rate.
    pub sample_rate: Option<u32>,
    /// The loudness of each file; `None` keeps the level that all takes share.
    pub loudness: Option<Target>,
    /// Write a file for each table row, chapter or subtitle track.
    pub files: bool,
    /// Write the whole script as one file, with chapter marks.
    pub join: bool,
    /// Write SRT and VTT beside each audio file, or for the whole script if there is none.
    pub subtitles: bool,
    /// Write `manifest.csv` and `manifest.json`.
    pub manifest: bool,
    /// The silence between lines. It is doubled after a heading, and tripled between chapters.
    pub pause_ms: u32,
    /// The silence that opens a file.
    pub lead_ms: u32,
    /// The silence that closes a file.
    pub tail_ms: u32,
    /// Replace files that Cosy did not write, or that were changed since.
    pub overwrite: bool,
}

impl Default for ExportSettings {
    fn default() -> Self {
        Self {
            format: Format::Wav,
            sample_rate: None,
            loudness: None,
            files: true,
            join: false,
            subtitles: false,
            manifest: true,
            pause_ms: 700,
            lead_ms: 0,
            tail_ms: 0,
            overwrite: false,
        }
    }
}

impl ExportSettings {
    /// The format, level and margins that audiobook shops ask for.
    pub fn audiobook() -> Self {
        let (sample_rate, loudness) = (Some(44_100), Some(Target::AUDIOBOOK));
        Self { format: Format::Mp3, sample_rate, loudness, lead_ms: 750, tail_ms: 2000, ..Self::default() }
    }

    pub(super) fn encoding(&self) -> Encoding {
        Encoding { rate: self.sample_rate, ..self.format.into() }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.encoding().check()?;
        let longest = self.pause_ms.max(self.lead_ms).max(self.tail_ms);
        require(longest <= MAX_PAUSE_MS, format!("a pause of {longest} ms is too long; use at most {MAX_PAUSE_MS}"))?;
        let lufs = self.loudness.unwrap_or(Target::SPEECH).lufs;
        require((-40.0..=-10.0).contains(&lufs), format!("the loudness {lufs} is out of range; use -40 to -10 LUFS"))
    }
}

/// The lines that a run speaks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// Only the lines with these ids.
    pub only: Option<Vec<String>>,
    /// Only this share of the lines.
    pub shard: Option<Shard>,
}

/// One of several processes that share a job's folder, written `I/N` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(super) number: usize,
    pub(super) count: usize,
}

impl Shard {
    /// Lines are dealt out in turn, which evens out long and short ones.
    pub(super) fn owns(self, line: usize) -> bool {
        line % self.count + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let shard = parsed.filter(|(number, count)| (1..=*count).contains(number));
        let invalid = || Error::new(Code::InvalidInput, "write a shard as I/N with I from 1 to N, such as 2/8");
        shard.map(|(number, count)| Self { number, count }).ok_or_else(invalid)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

fn require(holds: bool, message: String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(Code::InvalidInput, message)) }
}
