//! A project as the app shows it.

use std::collections::{BTreeMap, HashMap};

use cosy_script::Line;
use serde::{Deserialize, Serialize};

use super::{Plan, Project};
use crate::Result;
use crate::batch::LineState;
use crate::session::Failure;

/// One row of the list of projects.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
pub struct ProjectSummary {
    pub id: String,
    pub title: String,
    pub lines: u32,
    /// Seconds since 1970.
    pub modified: f64,
}

/// A project with all of its lines.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
pub struct ProjectView {
    pub id: String,
    pub settings: ProjectSettings,
    pub lines: Vec<LineView>,
    /// What must be mended before it can be spoken or exported.
    pub blocked: Option<Failure>,
}

/// How lines are spoken where they do not say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct ProjectSettings {
    pub title: String,
    pub voice: Option<String>,
    pub instruction: String,
    pub speed: f32,
    /// Whether Whisper listens to each take.
    pub verify: bool,
    pub cast: Vec<Role>,
}

/// A character or voice that the script names, and the voice that the user gave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct Role {
    pub name: String,
    pub voice: Option<String>,
}

/// One row of a project's table.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub struct LineView {
    pub id: String,
    pub text: String,
    /// The voice that the line itself names.
    pub voice: Option<String>,
    /// The voice that speaks it, once the cast and the project have had their say.
    pub spoken_by: Option<String>,
    pub instruction: String,
    pub speed: f32,
    pub state: LineStatus,
}

/// How a line stands.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum LineStatus {
    Waiting,
    Done { seconds: f64, overruns: bool },
    Failed { reason: String },
    Skipped,
}

impl From<LineState> for LineStatus {
    fn from(state: LineState) -> Self {
        match state {
            LineState::Waiting => Self::Waiting,
            LineState::Done { seconds, overruns, .. } => Self::Done { seconds, overruns },
            LineState::Failed { reason } => Self::Failed { reason },
            LineState::Skipped => Self::Skipped,
        }
    }
}

pub(super) fn of(id: &str, plan: &Plan) -> Result<ProjectView> {
    let Project { script, settings } = &plan.project;
    let mut planned = HashMap::new();
    if let Ok(job) = plan.job() {
        for (index, (line, state)) in job.script().lines.iter().zip(job.states()?).enumerate() {
            planned.insert(&line.id, (job.voice_of(index), state));
        }
    }
    let view = |line: &Line| {
        let (voice, state) = planned.remove(&line.id).unwrap_or((line.voice.as_deref(), LineState::Waiting));
        LineView {
            id: line.id.clone(),
            text: line.text.clone(),
            voice: line.voice.clone(),
            spoken_by: voice.map(Into::into),
            instruction: line.instruct.clone().or_else(|| settings.instruct.clone()).unwrap_or_default(),
            speed: line.speed.unwrap_or(settings.speed),
            state: plan.fault_of(line).map_or(state.into(), |reason| LineStatus::Failed { reason: reason.clone() }),
        }
    };
    Ok(ProjectView {
        id: id.into(),
        lines: script.lines.iter().map(view).collect(),
        blocked: plan.refusal.clone().map(Into::into),
        settings: ProjectSettings {
            title: script.title.clone(),
            voice: settings.voice.clone(),
            instruction: settings.instruct.clone().unwrap_or_default(),
            speed: settings.speed,
            verify: settings.verify,
            cast: cast(&plan.project),
        },
    })
}

/// Each name that the script uses, once whatever its case.
pub(super) fn cast(project: &Project) -> Vec<Role> {
    let given: HashMap<_, _> = project.settings.cast.iter().map(|(name, voice)| (name.to_lowercase(), voice)).collect();
    let names = project.script.lines.iter().filter_map(|line| line.voice.as_ref().or(line.speaker.as_ref()));
    let names: BTreeMap<_, _> = names.rev().map(|name| (name.to_lowercase(), name)).collect();
    names.into_iter().map(|(key, name)| Role { name: name.clone(), voice: given.get(&key).copied().cloned() }).collect()
}
