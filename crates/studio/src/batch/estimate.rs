//! How much work is left, and how long it will take.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::state::Task;
use super::{Event, Job, Scope};
use crate::speech::{SAMPLE_RATE, estimate_seconds};
use crate::{Result, files};

const VERSION: u32 = 1;
/// A shorter run is mostly warming up.
const TELLING_SECONDS: f64 = 10.0;

/// What a run would do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The takes that are done.
    pub done: usize,
    /// The takes to make.
    pub to_speak: usize,
    /// Roughly how long those are.
    pub audio_seconds: f64,
    /// Roughly how much room they need in the job's folder, beside the exported files.
    pub take_bytes: u64,
    /// How long making them takes at the pace of this model's last job here, if it has had one.
    pub work_seconds: Option<f64>,
    /// How many lines each voice speaks.
    pub voices: BTreeMap<String, usize>,
    /// The characters who have no voice of their own.
    pub uncast: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    seconds_a_second: f64,
}

impl Job {
    /// What running these lines would take.
    pub fn estimate(&self, scope: &Scope) -> Result<Estimate> {
        let pending = self.pending(scope)?;
        let audio_seconds = self.seconds(&pending);
        let pace = files::read_versioned::<Remembered>(&self.pace_path(), VERSION).ok().flatten();
        let mut voices = BTreeMap::new();
        for speech in self.lines.iter().filter_map(|line| line.speech.as_ref()) {
            *voices.entry(speech.voice.clone()).or_default() += 1;
        }
        Ok(Estimate {
            done: self.tasks(scope)?.len() - pending.len(),
            to_speak: pending.len(),
            audio_seconds,
            take_bytes: (audio_seconds * f64::from(SAMPLE_RATE)) as u64 * size_of::<f32>() as u64,
            work_seconds: pace.map(|pace| pace.seconds_a_second * audio_seconds),
            voices,
            uncast: self.uncast(),
        })
    }

    /// The characters who have no voice of their own.
    pub fn uncast(&self) -> BTreeSet<String> {
        let is_uncast = |index: &usize| self.speech(*index).is_some_and(|speech| !speech.is_cast);
        (0..self.lines.len()).filter(is_uncast).filter_map(|index| self.script.lines[index].speaker.clone()).collect()
    }

    fn seconds(&self, tasks: &[Task]) -> f64 {
        let speeches = tasks.iter().filter_map(|task| self.speech(task.line));
        speeches.fold(0.0, |sum, speech| sum + estimate_seconds(&speech.segments, speech.speed))
    }

    fn pace_path(&self) -> PathBuf {
        self.home.cache().join(format!("batch-pace-{}-{}.json", self.engine, self.settings.verify))
    }
}

/// Times a run against the length of what it has spoken.
pub(super) struct Pace<'a> {
    job: &'a Job,
    started: Instant,
    done: usize,
    total: usize,
    seconds_done: f64,
    seconds_total: f64,
}

impl<'a> Pace<'a> {
    pub fn start(job: &'a Job, tasks: &[Task]) -> Self {
        let (total, seconds_total) = (tasks.len(), job.seconds(tasks));
        Self { job, started: Instant::now(), done: 0, total, seconds_done: 0.0, seconds_total }
    }

    pub fn advance(&mut self, task: Task) -> Event {
        self.done += 1;
        self.seconds_done += self.job.seconds(&[task]);
        let seconds_left = self.seconds_a_second().map(|pace| pace * (self.seconds_total - self.seconds_done).max(0.0));
        Event::Progress { done: self.done, total: self.total, seconds_left }
    }

    /// Notes the pace for later estimates, which can do without it.
    pub fn remember(&self) {
        if let Some(seconds_a_second) = self.seconds_a_second() {
            let _ = files::write_versioned(&self.job.pace_path(), VERSION, &Remembered { seconds_a_second });
        }
    }

    fn seconds_a_second(&self) -> Option<f64> {
        (self.seconds_done >= TELLING_SECONDS).then(|| self.started.elapsed().as_secs_f64() / self.seconds_done)
    }
}
