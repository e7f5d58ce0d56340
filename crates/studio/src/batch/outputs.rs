//! The audio files that a job comes to, and their names.

use std::collections::HashMap;

use cosy_script::{Place, Problem, Problems};

use super::state::Task;
use super::{ExportSettings, Job};
use crate::files::safe_name;

/// Where the takes to choose from are written.
pub(super) const TAKES_FOLDER: &str = "takes";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A table row, a chapter or a subtitle track.
    Part,
    /// The whole script.
    Joined,
    /// One of several takes of a line.
    Alternative,
}

pub(super) struct Output {
    pub kind: Kind,
    /// Its path inside the folder, without an extension.
    pub stem: String,
    pub title: String,
    pub tasks: Vec<Task>,
}

pub(super) fn outputs(job: &Job, settings: &ExportSettings) -> Vec<Output> {
    let script = &job.script;
    let extension = format!(".{}", settings.format.extension());
    let stem = |id: &str| safe_name(id.strip_suffix(&extension).unwrap_or(id));
    let mut outputs: Vec<Output> = Vec::new();
    let mut of_chapter = HashMap::new();
    for (index, line) in script.lines.iter().enumerate() {
        let chapter = line.chapter.and_then(|chapter| Some((chapter, script.chapters.get(chapter)?)));
        let at = chapter.map_or(outputs.len(), |(chapter, _)| *of_chapter.entry(chapter).or_insert(outputs.len()));
        if at == outputs.len() {
            let (id, title) = chapter.map_or((&line.id, &line.id), |(_, chapter)| (&chapter.id, &chapter.title));
            outputs.push(Output { kind: Kind::Part, stem: stem(id), title: title.clone(), tasks: Vec::new() });
        }
        outputs[at].tasks.push(job.chosen(index));
    }
    // A wordless row is a fault of the script, and keeps its output so that its other faults are found too.
    let counts = |task: &Task| job.speech(task.line).is_some() || script.lines[task.line].chapter.is_none();
    outputs.retain(|output| output.tasks.iter().any(counts));

    let is_one_chapter = outputs.len() == 1 && !script.chapters.is_empty();
    let tasks = outputs.iter().flat_map(|output| output.tasks.iter().copied()).collect();
    let mut joined = Output { kind: Kind::Joined, stem: safe_name(&script.title), title: script.title.clone(), tasks };
    if !settings.files {
        outputs.clear();
    } else if outputs.iter().any(|output| output.stem.to_lowercase() == joined.stem.to_lowercase()) {
        joined.stem.push_str("-joined");
    }
    if !settings.files || (settings.join && !is_one_chapter) {
        outputs.push(joined);
    }
    for task in (0..script.lines.len()).flat_map(|line| job.alternatives(line)).filter(|_| settings.files) {
        let id = &script.lines[task.line].id;
        let stem = format!("{TAKES_FOLDER}/{}.take{}", stem(id), task.take);
        outputs.push(Output { kind: Kind::Alternative, stem, title: id.clone(), tasks: vec![task] });
    }
    outputs
}

/// Different ids can give one file name, more so where the file system ignores case.
pub(super) fn collisions(job: &Job, outputs: &[Output]) -> Problems {
    let mut first_with_name = HashMap::new();
    let mut problems = Vec::new();
    for output in outputs.iter().filter(|output| !output.tasks.is_empty()) {
        let line = &job.script.lines[output.tasks[0].line];
        // The same id twice is the script's own fault, and is reported as that.
        if let Some(first) =
            first_with_name.insert(output.stem.to_lowercase(), line).filter(|first| first.id != line.id)
        {
            let message =
                format!("its file name {:?} is also that of {}; rename one of them", output.stem, first.place);
            problems.push(Problem { place: line.place.clone(), message });
        }
    }
    Problems(problems)
}

impl Output {
    /// Where its first line is, if it has a place of its own.
    pub fn place(&self, job: &Job) -> Place {
        let first = self.tasks.first().filter(|_| self.kind != Kind::Joined);
        first.map(|task| job.script.lines[task.line].place.clone()).unwrap_or_default()
    }
}

/// Says when a run has finished all that it has to do for an output.
pub(super) struct Countdown<'a> {
    outputs: &'a [Output],
    waiting_for: HashMap<Task, Vec<usize>>,
    left: Vec<usize>,
}

impl<'a> Countdown<'a> {
    pub fn new(outputs: &'a [Output], pending: &[Task]) -> Self {
        let mut waiting_for: HashMap<_, _> = pending.iter().map(|task| (*task, Vec::new())).collect();
        let mut left = vec![0; outputs.len()];
        for (index, output) in outputs.iter().enumerate().filter(|(_, output)| output.kind != Kind::Joined) {
            for task in &output.tasks {
                if let Some(waiting) = waiting_for.get_mut(task) {
                    waiting.push(index);
                    left[index] += 1;
                }
            }
        }
        Self { outputs, waiting_for, left }
    }

    /// The outputs for which this was the last task.
    pub fn finished(&mut self, task: Task) -> Vec<&'a Output> {
        let waiting = self.waiting_for.remove(&task).unwrap_or_default();
        waiting.iter().for_each(|index| self.left[*index] -= 1);
        waiting.into_iter().filter(|index| self.left[*index] == 0).map(|index| &self.outputs[index]).collect()
    }
}
