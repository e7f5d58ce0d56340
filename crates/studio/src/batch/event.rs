//! What a job tells its caller.

use std::path::{Path, PathBuf};

use cosy_script::Place;
use serde::{Serialize, Serializer};

use super::LineState;

/// Something that happened while a job ran.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// Speaking begins.
    Started {
        /// How many takes there are to make.
        total: usize,
    },
    /// A line is finished, for better or worse, and stored.
    Line {
        /// Its place among the script's lines.
        index: usize,
        /// Its id.
        id: String,
        /// How it ended.
        #[serde(flatten)]
        state: LineState,
    },
    /// Another take is finished.
    Progress {
        /// The takes finished in this run.
        done: usize,
        /// The takes to make in this run.
        total: usize,
        /// At the pace so far.
        seconds_left: Option<f64>,
    },
    /// A file was written.
    File {
        /// Where.
        #[serde(serialize_with = "lossy")]
        path: PathBuf,
    },
    /// A subtitle's speech lasts past its cue, though it was sped up.
    Overrun {
        /// The line.
        id: String,
        /// By how much.
        seconds: f64,
    },
}

/// How the lines of a run stand at its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    /// The takes that this run spoke, as opposed to found.
    pub spoken: usize,
    /// The lines that are done.
    pub done: usize,
    /// Their length.
    pub seconds: f64,
    /// The takes that failed.
    pub failed: Vec<Failure>,
    /// The subtitles that outlast their cues.
    pub overruns: Vec<Overrun>,
}

/// A line that could not be spoken properly.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Failure {
    /// Its id.
    pub id: String,
    /// Where it is in the script.
    pub place: Place,
    /// The cause and the way out.
    pub reason: String,
}

/// A subtitle whose speech lasts past its cue.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overrun {
    /// Its id.
    pub id: String,
    /// Where it is in the script.
    pub place: Place,
    /// By how much.
    pub seconds: f64,
}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}
