//! How each line stands, as read from the job's folder.

use std::collections::BTreeSet;

use serde::Serialize;

use super::plan::Speech;
use super::store::Record;
use super::{Failure, Job, Overrun, Scope, Summary, digest};
use crate::Result;
use crate::speech::{SAMPLE_RATE, SPEEDS, Take};

/// How much faster than asked a subtitle may be spoken to fit its cue.
const MOST_HURRY: f64 = 1.3;
/// A take ends in more silence than this.
const OVERRUN_TOLERANCE_SECONDS: f64 = 0.05;

/// How a line stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum LineState {
    /// The next run will speak it.
    Waiting,
    /// It passed its checks.
    Done {
        /// Its length.
        seconds: f64,
        /// The seed that gives this take again.
        seed: u64,
        /// Whether it outlasts its cue. JSON has an event for that.
        #[serde(skip)]
        overruns: bool,
    },
    /// The next run will try it with other seeds.
    Failed {
        /// The cause and the way out.
        reason: String,
    },
    /// It has no words, and stands for a pause.
    Skipped,
}

impl LineState {
    /// The state in a word, as JSON has it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Done { .. } => "done",
            Self::Failed { .. } => "failed",
            Self::Skipped => "skipped",
        }
    }
}

/// One take of one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Task {
    pub line: usize,
    /// Counted from 1.
    pub take: u32,
}

/// Stored audio that is ready for export.
pub(super) struct Audio {
    pub key: String,
    pub take: Take,
    pub speed: f32,
}

pub(super) struct Standing {
    pub state: LineState,
    /// A line that Whisper doubts has failed, yet has audio: its closest take.
    pub audio: Option<Audio>,
    pub heard: Option<String>,
}

impl Job {
    /// How each of the script's lines stands.
    pub fn states(&self) -> Result<Vec<LineState>> {
        (0..self.lines.len()).map(|index| self.state(index)).collect()
    }

    /// How the line at `index` stands.
    pub fn state(&self, index: usize) -> Result<LineState> {
        Ok(self.standing(self.chosen(index))?.state)
    }

    pub(super) fn speech(&self, line: usize) -> Option<&Speech> {
        self.lines.get(line)?.speech.as_ref()
    }

    /// The take that a line is exported with.
    pub(super) fn chosen(&self, line: usize) -> Task {
        Task { line, take: self.speech(line).map_or(1, |speech| self.store.chosen(speech)) }
    }

    /// The takes of a line that are made to choose from.
    pub(super) fn alternatives(&self, line: usize) -> impl Iterator<Item = Task> + use<> {
        let count = if self.settings.takes > 1 && self.speech(line).is_some() { self.settings.takes } else { 0 };
        (1..=count).map(move |take| Task { line, take })
    }

    pub(super) fn standing(&self, task: Task) -> Result<Standing> {
        let without_audio = |state| Ok(Standing { state, audio: None, heard: None });
        let Some(speech) = self.speech(task.line) else { return without_audio(LineState::Skipped) };
        let key = speech.key(task.take);
        let Record { take, hearing, failure, .. } = self.store.record(&key)?.unwrap_or_default();
        let Some(take) = take else {
            return without_audio(failure.map_or(LineState::Waiting, |reason| LineState::Failed { reason }));
        };
        let audio = match self.fitting(task, &take) {
            Some((key, speed)) => {
                self.store.record(&key)?.and_then(|record| Some(Audio { key, take: record.take?, speed }))
            }
            None => Some(Audio { key, take, speed: speech.speed }),
        };
        let audio = audio.filter(|audio| self.store.has_audio(&audio.key, &audio.take));
        let Some(audio) = audio.filter(|_| hearing.is_some() || !self.settings.verify) else {
            return without_audio(LineState::Waiting);
        };
        let state = match hearing.as_ref().and_then(|hearing| hearing.complaint()).filter(|_| self.settings.verify) {
            Some(reason) => LineState::Failed { reason },
            None => {
                let overruns = self.overrun_of(task.line, &audio.take).is_some();
                LineState::Done { seconds: audio.take.seconds(), seed: audio.take.seed, overruns }
            }
        };
        Ok(Standing { state, audio: Some(audio), heard: hearing.map(|hearing| hearing.heard) })
    }

    /// The key and speed of the faster rendering that a take needs to fit its cue, if it needs one.
    pub(super) fn fitting(&self, task: Task, take: &Take) -> Option<(String, f32)> {
        let speech = self.speech(task.line)?;
        let excess = self.excess(task.line, take).filter(|excess| *excess > 0.0)?;
        // Pauses keep their length.
        let samples: u64 = take.segments.iter().map(|segment| segment.end - segment.start).sum();
        let seconds = samples as f64 / f64::from(SAMPLE_RATE);
        let needed = seconds / (seconds - excess).max(f64::EPSILON);
        let hurry = ((needed * 100.0).ceil() / 100.0).min(MOST_HURRY);
        let speed = (speech.speed * hurry as f32).min(*SPEEDS.end());
        Some((digest(&(speech.key(task.take), take.seed, speed.to_bits())), speed))
    }

    /// By how many seconds a finished line outlasts its cue, if it does.
    pub(super) fn overrun(&self, line: usize, standing: &Standing) -> Option<f64> {
        self.overrun_of(line, &standing.audio.as_ref()?.take)
    }

    fn overrun_of(&self, line: usize, take: &Take) -> Option<f64> {
        self.excess(line, take).filter(|excess| *excess > OVERRUN_TOLERANCE_SECONDS)
    }

    fn excess(&self, line: usize, take: &Take) -> Option<f64> {
        let cue = self.script.lines[line].cue?;
        Some(take.seconds() - cue.end_ms.saturating_sub(cue.start_ms) as f64 / 1000.0)
    }

    pub(super) fn tasks(&self, scope: &Scope) -> Result<BTreeSet<Task>> {
        let lines: Vec<usize> = match &scope.only {
            Some(ids) => ids.iter().map(|id| self.index_of(id)).collect::<Result<_>>()?,
            None => (0..self.lines.len()).collect(),
        };
        let is_ours = |speech: &Speech| scope.shard.is_none_or(|shard| shard.owns(speech.original));
        let lines = lines.into_iter().filter(|line| self.speech(*line).is_some_and(is_ours));
        Ok(lines.flat_map(|line| self.alternatives(line).chain([self.chosen(line)])).collect())
    }

    pub(super) fn pending(&self, scope: &Scope) -> Result<Vec<Task>> {
        let mut pending = Vec::new();
        for task in self.tasks(scope)? {
            if !matches!(self.standing(task)?.state, LineState::Done { .. }) {
                pending.push(task);
            }
        }
        Ok(pending)
    }

    pub(crate) fn summary(&self, scope: &Scope, spoken: usize) -> Result<Summary> {
        let mut summary = Summary { spoken, ..Summary::default() };
        for task in self.tasks(scope)? {
            let (standing, is_chosen) = (self.standing(task)?, task == self.chosen(task.line));
            let line = &self.script.lines[task.line];
            if let Some(seconds) = self.overrun(task.line, &standing).filter(|_| is_chosen) {
                summary.overruns.push(Overrun { id: line.id.clone(), place: line.place.clone(), seconds });
            }
            match standing.state {
                LineState::Done { seconds, .. } if is_chosen => {
                    summary.done += 1;
                    summary.seconds += seconds;
                }
                LineState::Failed { reason } => {
                    let reason = if is_chosen { reason } else { format!("take {}: {reason}", task.take) };
                    summary.failed.push(Failure { id: line.id.clone(), place: line.place.clone(), reason });
                }
                _ => {}
            }
        }
        Ok(summary)
    }
}
