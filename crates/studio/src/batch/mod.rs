//! Batch jobs: a script is planned, its lines are spoken into takes, and the takes are exported as files.
//!
//! All progress lives in the job's folder, under names made from what produced it. So there is nothing to resume:
//! planning the same script again finds what is done, whether the last run ended, was paused or was killed.

mod awake;
mod brackets;
mod captions;
mod estimate;
mod event;
mod export;
mod ledger;
mod manifest;
mod outputs;
mod plan;
mod run;
mod settings;
mod state;
mod store;
#[cfg(test)]
mod tests;
mod timeline;
mod verify;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use cosy_script::{Problems, Script};
use cosyvoice::{Cancel, Options};

pub use estimate::Estimate;
pub use event::{Event, Failure, Overrun, Summary};
pub use export::Exported;
pub use settings::{ExportSettings, JobSettings, Scope, Shard};
pub use state::LineState;

use crate::models::Model;
use crate::speech::Speaker;
use crate::{Code, Error, Home, Result};
use export::Exporter;
use plan::PlannedLine;
use store::Store;

/// Cosy's own folder inside a job's or an export's.
const HIDDEN: &str = ".cosy";

/// A script whose every line has been checked and given a voice.
pub struct Job {
    script: Script,
    settings: JobSettings,
    /// One for each line of the script.
    lines: Vec<PlannedLine>,
    indexes: HashMap<String, usize>,
    folder: PathBuf,
    store: Store,
    home: Home,
    model: Model,
    /// Identifies the weights and the options that change the sound.
    engine: String,
}

impl Job {
    /// Plans a job that keeps its takes in `folder`. It loads no weights and writes nothing.
    ///
    /// Faults in the script are one error, [`Code::BadScript`], whose cause is their [`Problems`].
    pub fn plan(
        script: Script,
        settings: JobSettings,
        folder: &Path,
        home: &Home,
        model: &Model,
        options: &Options,
    ) -> Result<Self> {
        plan::plan(script, settings, folder, home, model, options)?.checked(Problems::default())
    }

    /// Reads and plans a script that will be exported to `folder`, with the faults of all three steps in one error.
    pub fn open(
        script: &Path,
        settings: JobSettings,
        (folder, export): (&Path, &ExportSettings),
        home: &Home,
        model: &Model,
        options: &Options,
    ) -> Result<Self> {
        if script.canonicalize().is_ok_and(|script| folder.canonicalize().is_ok_and(|folder| folder == script)) {
            let message = "the output would be read as part of the script next time; write to another folder";
            return Err(Error::new(Code::InvalidInput, message));
        }
        let (read, mut problems) = cosy_script::read_partly(script);
        let planned = plan::plan(read, settings, folder, home, model, options)?;
        problems.merge(Exporter::new(&planned.job, export, folder)?.check(Some(script))?);
        planned.checked(problems)
    }

    /// The script as it was planned.
    pub fn script(&self) -> &Script {
        &self.script
    }

    /// The voice that speaks a line, or `None` if the line has no words.
    pub fn voice_of(&self, index: usize) -> Option<&str> {
        self.lines.get(index)?.speech.as_ref().map(|speech| speech.voice.as_str())
    }

    /// Gives a line a take that it has not had yet, which the next run speaks. Its earlier takes are kept.
    pub fn redo(&self, id: &str) -> Result<()> {
        let speech = self.speech_of(id)?;
        let mut number = self.store.chosen(speech) + 1;
        while self.store.record(&speech.key(number))?.is_some() {
            number += 1;
        }
        self.store.choose(speech, number)
    }

    /// Makes one of a line's takes, counted from 1, the one that is exported.
    pub fn pick(&self, id: &str, take: u32) -> Result<()> {
        let speech = self.speech_of(id)?;
        if self.store.record(&speech.key(take))?.is_none() {
            return Err(Error::new(Code::NotFound, format!("line {id:?} has no take {take}; make more takes first")));
        }
        self.store.choose(speech, take)
    }

    /// A finished line's audio, at [`SAMPLE_RATE`](crate::speech::SAMPLE_RATE).
    pub fn samples(&self, id: &str) -> Result<Vec<f32>> {
        let missing = || Error::new(Code::NotFound, format!("line {id:?} has not been spoken yet; run the job first"));
        let audio = self.standing(self.chosen(self.index_of(id)?))?.audio.ok_or_else(missing)?;
        self.store.samples(&audio.key, &audio.take)
    }

    /// Speaks the lines that are waiting or failed, or those of them in `only`. A failure does not stop the rest.
    ///
    /// To pause, cancel; to resume, run again.
    pub fn run(
        &self,
        speaker: &Speaker,
        only: Option<&[String]>,
        cancel: &Cancel,
        events: &mut dyn FnMut(Event),
    ) -> Result<Summary> {
        let scope = Scope { only: only.map(Vec::from), shard: None };
        let _running = self.store.lock_run(None)?;
        let _awake = awake::keep();
        let spoken = run::speak(self, speaker, &self.pending(&scope)?, cancel, events, &mut |_, _| Ok(()))?;
        self.summary(&scope, spoken)
    }

    /// Writes the files whose lines are all finished into `folder`, leaving those that are up to date.
    pub fn export(
        &self,
        settings: &ExportSettings,
        folder: &Path,
        cancel: &Cancel,
        events: &mut dyn FnMut(Event),
    ) -> Result<Exported> {
        let exporter = Exporter::new(self, settings, folder)?;
        refuse(exporter.check(None)?)?;
        let _awake = awake::keep();
        exporter.write_all(cancel, events)
    }

    /// Runs and exports into the job's folder, writing each file as soon as its lines are finished.
    ///
    /// The model is loaded only if there is something to speak.
    pub fn produce(
        &self,
        load: impl FnOnce() -> Result<Speaker>,
        scope: &Scope,
        settings: &ExportSettings,
        cancel: &Cancel,
        events: &mut dyn FnMut(Event),
    ) -> Result<(Summary, Exported)> {
        let exporter = Exporter::new(self, settings, &self.folder)?;
        let _running = self.store.lock_run(scope.shard)?;
        let _awake = awake::keep();
        let pending = self.pending(scope)?;
        let mut spoken = 0;
        if !pending.is_empty() {
            let mut countdown = exporter.countdown(&pending);
            spoken = run::speak(self, &load()?, &pending, cancel, events, &mut |task, events| {
                countdown.finished(task).into_iter().try_for_each(|output| exporter.write(output, cancel, events))
            })?;
        }
        Ok((self.summary(scope, spoken)?, exporter.write_all(cancel, events)?))
    }

    fn index_of(&self, id: &str) -> Result<usize> {
        let unknown = || Error::new(Code::NotFound, format!("no line has the id {id:?}; the manifest lists the ids"));
        self.indexes.get(id).copied().ok_or_else(unknown)
    }

    fn speech_of(&self, id: &str) -> Result<&plan::Speech> {
        let wordless = || Error::new(Code::NothingToSpeak, format!("line {id:?} has no words; choose another line"));
        self.lines[self.index_of(id)?].speech.as_ref().ok_or_else(wordless)
    }
}

fn refuse(problems: Problems) -> Result<()> {
    if problems.0.is_empty() { Ok(()) } else { Err(Error::new(Code::BadScript, problems)) }
}

/// A name for whatever `parts` describe. Stored takes are found by it, so what goes into it must stay as it is.
fn digest(parts: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(parts).expect("strings, numbers and lists of them are always JSON");
    blake3::hash(&json).to_hex()[..32].into()
}
