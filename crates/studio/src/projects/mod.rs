//! The app's projects: a script and its settings, saved at every change, beside the takes of its batch job.
//!
//! The job finds its own progress in the folder, so a project is as ready after a crash as after a pause.

mod edit;
mod export;
mod plan;
mod view;

use std::path::Path;
use std::sync::{Arc, Mutex};

use cosy_script::{Line, Script};
use serde::{Deserialize, Serialize};

pub use edit::LineEdit;
pub use export::{Loudness, ProjectExport, ProjectExported};
pub(crate) use plan::Plan;
pub use view::{LineStatus, LineView, ProjectSettings, ProjectSummary, ProjectView, Role};

use crate::batch::JobSettings;
use crate::session::{Errand, lock};
use crate::shelf::{Shelf, since_1970};
use crate::{Code, Error, Home, Result, files};

const FORMAT_VERSION: u32 = 1;
const RECORD: &str = "project.json";

#[derive(Clone, Serialize, Deserialize)]
struct Project {
    script: Script,
    settings: JobSettings,
}

/// The projects of one [`Home`].
pub struct Projects {
    home: Home,
    pub(crate) shelf: Shelf,
    /// Cancelled at every change, so that a run starts over from the project as it now is.
    run: Arc<Errand>,
    /// Held from reading a project to saving it.
    editing: Mutex<()>,
    /// The plan behind the last view, by its project's id. Playing a line need not plan thousands again.
    shown: Mutex<Option<(String, Arc<Plan>)>>,
    /// Deleted lines, with their project's id and their place in it, for Undo.
    removed: Mutex<Vec<(String, usize, Line)>>,
}

impl Projects {
    pub(crate) fn new(home: &Home, run: Arc<Errand>) -> Self {
        let (editing, shown, removed) = Default::default();
        Self { home: home.clone(), shelf: Shelf(home.projects()), run, editing, shown, removed }
    }

    /// Every project, the last changed first. One that cannot be read is listed by its id, and says why when opened.
    pub fn list(&self) -> Vec<ProjectSummary> {
        let summarise = |id: String| {
            let modified = self.shelf.folder(&id).join(RECORD).metadata().and_then(|file| file.modified()).ok()?;
            let script = self.load(&id).map(|project| project.script);
            let (title, lines) = script.map_or((id.clone(), 0), |script| (script.title, script.lines.len() as u32));
            Some(ProjectSummary { id, title, lines, modified: since_1970(modified).as_secs_f64() })
        };
        let mut all: Vec<_> = self.shelf.ids().into_iter().filter_map(summarise).collect();
        all.sort_by(|a, b| b.modified.total_cmp(&a.modified));
        all
    }

    /// Makes a project from a copy of a script file, or of a folder of them.
    pub fn import(&self, path: &Path) -> Result<ProjectView> {
        self.create(cosy_script::read(path))
    }

    /// Makes a project from text, a paragraph to a line.
    pub fn paste(&self, title: &str, text: &str) -> Result<ProjectView> {
        self.create(cosy_script::from_text(title, text))
    }

    /// A project as it stands with today's model, voices and dictionary.
    pub fn open(&self, id: &str) -> Result<ProjectView> {
        let plan = Arc::new(self.plan(id)?);
        *lock(&self.shown) = Some((id.into(), plan.clone()));
        view::of(id, &plan)
    }

    /// Deletes a project with its takes. It can be restored until the app ends.
    pub fn remove(&self, id: &str) -> Result<()> {
        self.shelf.remove(id)
    }

    /// Undoes [`remove`](Self::remove).
    pub fn restore(&self, id: &str) -> Result<()> {
        self.shelf.restore(id)
    }

    /// Has a line spoken again, with a new seed, by the next run or the one under way.
    pub fn redo(&self, id: &str, line: &str) -> Result<ProjectView> {
        let plan = self.shown_plan(id)?;
        plan.job()?.redo(line)?;
        self.run.cancel();
        view::of(id, &plan)
    }

    pub(crate) fn plan(&self, id: &str) -> Result<Plan> {
        Ok(Plan::new(self.load(id)?, &self.shelf.folder(id), &self.home))
    }

    pub(crate) fn shown_plan(&self, id: &str) -> Result<Arc<Plan>> {
        let shown = lock(&self.shown).clone().filter(|(shown, _)| shown == id);
        shown.map_or_else(|| self.plan(id).map(Arc::new), |(_, plan)| Ok(plan))
    }

    fn create(&self, script: Result<Script, cosy_script::Problems>) -> Result<ProjectView> {
        let script = script.map_err(|problems| Error::new(Code::BadScript, problems))?;
        // The voice is named now, so that a later change of default does not undo finished lines.
        let voice = crate::Settings::load(&self.home)?.voice.unwrap_or_else(|| crate::voices::DEFAULT_VOICE.into());
        let id = Shelf::new_id();
        self.save(&id, &Project { script, settings: JobSettings { voice: Some(voice), ..JobSettings::default() } })?;
        self.open(&id)
    }

    fn load(&self, id: &str) -> Result<Project> {
        let gone = || Error::new(Code::NotFound, "this project has been deleted; open its script again");
        files::read_versioned(&self.shelf.folder(id).join(RECORD), FORMAT_VERSION)?.ok_or_else(gone)
    }

    fn save(&self, id: &str, project: &Project) -> Result<()> {
        files::write_versioned(&self.shelf.folder(id).join(RECORD), FORMAT_VERSION, project)
    }
}
