//! Changes to a project. Each is on disk before it is answered.

use cosy_script::{Cue, Line, Place, Script};
use serde::Deserialize;

use super::{Project, ProjectSettings, ProjectView, Projects, view};
use crate::session::{lock, unless_blank};
use crate::speech::check_speed;
use crate::{Code, Error, Result};

/// How long the cue of a line added to subtitles lasts.
const NEW_CUE_MS: u64 = 3000;

/// What the user can change about a line.
#[derive(Clone, Debug, PartialEq, Deserialize, specta::Type)]
pub struct LineEdit {
    pub text: String,
    pub voice: Option<String>,
    pub instruction: String,
    pub speed: f32,
}

impl Projects {
    /// Changes the title, and how lines are spoken where they do not say.
    pub fn configure(&self, id: &str, chosen: ProjectSettings) -> Result<ProjectView> {
        check_speed(chosen.speed)?;
        self.change(id, |Project { script, settings }| {
            script.title = chosen.title;
            settings.voice = chosen.voice;
            settings.instruct = unless_blank(&chosen.instruction).map(Into::into);
            settings.speed = chosen.speed;
            settings.verify = chosen.verify;
            settings.cast = chosen.cast.into_iter().filter_map(|role| Some((role.name, role.voice?))).collect();
            Ok(())
        })
    }

    /// Changes a line. Where it agrees with the project, it goes on following the project.
    pub fn edit_line(&self, id: &str, line: &str, edit: LineEdit) -> Result<ProjectView> {
        check_speed(edit.speed)?;
        self.change(id, |Project { script, settings }| {
            let index = index_of(script, line)?;
            let line = &mut script.lines[index];
            let instruction = edit.instruction.trim();
            line.text = edit.text.split_whitespace().collect::<Vec<_>>().join(" ");
            line.voice = edit.voice;
            line.instruct = (instruction != settings.instruct.as_deref().unwrap_or("")).then(|| instruction.into());
            line.speed = (edit.speed != settings.speed).then_some(edit.speed);
            Ok(())
        })
    }

    /// Adds an empty line after another, in its voice and chapter.
    pub fn insert_line(&self, id: &str, after: &str) -> Result<ProjectView> {
        self.change(id, |Project { script, .. }| {
            let index = index_of(script, after)?;
            let is_taken = |id: &String| script.lines.iter().any(|line| line.id.eq_ignore_ascii_case(id));
            let id = (2..).map(|number| format!("{after}-{number}")).find(|id| !is_taken(id)).unwrap_or_default();
            let Line { voice, chapter, cue, .. } = script.lines[index].clone();
            let cue = cue.map(|cue| Cue { start_ms: cue.end_ms, end_ms: cue.end_ms + NEW_CUE_MS });
            // Faults find their line by its place, so it needs one of its own.
            let place = Place { file: id.clone(), row: 0 };
            script.lines.insert(index + 1, Line { id, voice, chapter, cue, place, ..Line::default() });
            Ok(())
        })
    }

    /// Deletes a line. It can be restored, with its take, until the app ends.
    pub fn remove_line(&self, id: &str, line: &str) -> Result<ProjectView> {
        self.change(id, |Project { script, .. }| {
            let index = index_of(script, line)?;
            lock(&self.removed).push((id.into(), index, script.lines.remove(index)));
            Ok(())
        })
    }

    /// Undoes [`remove_line`](Self::remove_line).
    pub fn restore_line(&self, id: &str, line: &str) -> Result<ProjectView> {
        let found = lock(&self.removed).iter().rfind(|(project, _, gone)| project == id && gone.id == line).cloned();
        let (_, index, restored) = found.ok_or_else(|| no_such_line(line))?;
        self.change(id, |Project { script, .. }| {
            if index_of(script, line).is_ok() {
                return Err(Error::new(
                    Code::AlreadyExists,
                    format!("there is a line {line:?} again; delete it first"),
                ));
            }
            script.lines.insert(index.min(script.lines.len()), restored);
            Ok(())
        })
    }

    /// Has every project that uses a voice follow it to its new name.
    pub(crate) fn rename_voice(&self, old: &str, new: &str) -> Result<()> {
        let _editing = lock(&self.editing);
        let is_old = |name: &String| name.to_lowercase() == old.to_lowercase();
        for id in self.shelf.ids() {
            let Ok(mut project) = self.load(&id) else { continue };
            let before = project.settings.clone();
            let named = view::cast(&project).into_iter().filter(|role| role.voice.is_none() && is_old(&role.name));
            let settings = &mut project.settings;
            settings.cast.extend(named.map(|role| (role.name, new.into())));
            settings
                .cast
                .values_mut()
                .chain(&mut settings.voice)
                .filter(|voice| is_old(voice))
                .for_each(|voice| *voice = new.into());
            if project.settings != before {
                self.save(&id, &project)?;
            }
        }
        Ok(())
    }

    fn change(&self, id: &str, change: impl FnOnce(&mut Project) -> Result<()>) -> Result<ProjectView> {
        let _editing = lock(&self.editing);
        let mut project = self.load(id)?;
        change(&mut project)?;
        self.save(id, &project)?;
        self.run.cancel();
        self.open(id)
    }
}

fn index_of(script: &Script, line: &str) -> Result<usize> {
    script.lines.iter().position(|known| known.id == line).ok_or_else(|| no_such_line(line))
}

fn no_such_line(line: &str) -> Error {
    Error::new(Code::NotFound, format!("the project has no line {line:?}; open it again"))
}
