//! A project's job. Unlike the command line, the app keeps a script with faults open, so that they can be mended.

use std::collections::BTreeMap;
use std::path::Path;

use cosy_script::{Line, Place, Problems, Script};

use super::Project;
use crate::batch::Job;
use crate::models::Models;
use crate::speech::engine_options;
use crate::{Error, Home, Result, Settings};

pub(crate) struct Plan {
    pub(super) project: Project,
    /// Why the script as a whole cannot be planned.
    pub(super) refusal: Option<Error>,
    faults: BTreeMap<Place, String>,
    /// The job of the lines that are not at fault, so that they still show and play their takes.
    job: Result<Job>,
}

impl Plan {
    pub(super) fn new(project: Project, folder: &Path, home: &Home) -> Self {
        let plan = |script: Script| {
            let (model, options) = (Models::new(home).resolve(None)?, engine_options(&Settings::load(home)?)?);
            Job::plan(script, project.settings.clone(), folder, home, &model, &options)
        };
        let mut job = plan(project.script.clone());
        let refusal = job.as_ref().err().cloned();
        let problems = refusal.iter().filter_map(Error::cause::<Problems>).flat_map(|problems| &problems.0);
        let faults: BTreeMap<_, _> = problems.map(|problem| (problem.place.clone(), problem.message.clone())).collect();
        if !faults.is_empty() {
            let mut sound = project.script.clone();
            sound.lines.retain(|line| !faults.contains_key(&line.place));
            job = plan(sound);
        }
        Self { project, refusal, faults, job }
    }

    pub(super) fn fault_of(&self, line: &Line) -> Option<&String> {
        self.faults.get(&line.place)
    }

    /// The job of the lines that can be spoken.
    pub(crate) fn job(&self) -> Result<&Job> {
        self.job.as_ref().map_err(Error::clone)
    }

    /// The job, only if it leaves no line out.
    pub(super) fn whole_job(&self) -> Result<&Job> {
        self.refusal.clone().map_or_else(|| self.job(), Err)
    }
}
