//! Speaking, playing and exporting a project.

use std::path::Path;

use serde::Serialize;

use super::Session;
use crate::batch::Event;
use crate::projects::{LineStatus, ProjectExport, ProjectExported};
use crate::speech::SAMPLE_RATE;
use crate::{Code, Error, Result};

/// News of the project that is being spoken.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum ProjectProgress {
    Line { id: String, state: LineStatus },
    TimeLeft { seconds: Option<f64> },
}

impl Session {
    /// Speaks the lines that are missing, or only the one given, until they are done or it is paused.
    ///
    /// It gives way to anything else that needs the model, and takes up changes made to the project meanwhile.
    pub fn run_project(&self, id: &str, only: Option<String>, report: &mut dyn FnMut(ProjectProgress)) -> Result<()> {
        let paused = self.running.start();
        self.engine.interrupt();
        let only = only.as_ref().map(std::slice::from_ref);
        let mut forward = |event| match event {
            Event::Line { id, state, .. } => report(ProjectProgress::Line { id, state: state.into() }),
            Event::Progress { seconds_left, .. } => report(ProjectProgress::TimeLeft { seconds: seconds_left }),
            _ => {}
        };
        while !paused.is_cancelled() && !self.engine.is_closed() {
            let outcome = self.engine.behind(&self.models.resolve(None)?, |speaker, interrupted| {
                if !paused.is_cancelled() {
                    self.projects.plan(id)?.job()?.run(speaker, only, interrupted, &mut forward)?;
                }
                // A change may have come just as the last line was finished.
                if interrupted.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
            });
            if !outcome.as_ref().is_err_and(|error| error.code() == Code::Cancelled) {
                return outcome;
            }
        }
        Ok(())
    }

    /// Ends the run. Finished lines are kept, so running again resumes it.
    pub fn pause_project(&self) {
        self.running.cancel();
        self.engine.interrupt();
    }

    /// Plays a finished line.
    pub fn play_line(&self, id: &str, line: &str) -> Result<()> {
        self.deck.play(&self.projects.shown_plan(id)?.job()?.samples(line)?, SAMPLE_RATE, 0.0)
    }

    /// Writes a project's finished files into a folder.
    pub fn export_project(&self, id: &str, choice: &ProjectExport, folder: &Path) -> Result<ProjectExported> {
        self.projects.export(id, choice, folder, &self.exporting.start())
    }

    /// Stops the export. Files that are whole stay.
    pub fn cancel_export(&self) {
        self.exporting.cancel();
    }
}
