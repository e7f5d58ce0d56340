//! The list of what each line became, for spreadsheets and for programs.

use std::collections::HashMap;

use serde::Serialize;

use super::state::Task;
use super::timeline::{Timeline, seconds};
use super::{Job, LineState};
use crate::{Code, Error, Result};

pub(super) const NAMES: [&str; 2] = ["manifest.csv", "manifest.json"];
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Row {
    id: String,
    take: u32,
    chosen: bool,
    verdict: &'static str,
    file: Option<String>,
    start: Option<f64>,
    seconds: Option<f64>,
    seed: Option<u64>,
    voice: Option<String>,
    speed: Option<f32>,
    instruct: Option<String>,
    text: String,
    heard: Option<String>,
    note: Option<String>,
    source: String,
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    title: &'a str,
    model: &'a str,
    lines: &'a [Row],
}

#[derive(Default)]
pub(super) struct Manifest {
    /// The file that holds each take, and its first sample there.
    locations: HashMap<Task, (String, u64)>,
}

impl Manifest {
    /// A take is listed under the first file that it is found in.
    pub fn locate(&mut self, timeline: &Timeline, file: Option<&str>) {
        let Some(file) = file else { return };
        for placed in &timeline.placed {
            self.locations.entry(placed.task).or_insert_with(|| (file.into(), placed.start));
        }
    }

    /// The contents of the files in [`NAMES`].
    pub fn render(&self, job: &Job) -> Result<[String; 2]> {
        let mut rows = Vec::new();
        for line in 0..job.lines.len() {
            let others = job.alternatives(line).filter(|task| *task != job.chosen(line));
            for task in [job.chosen(line)].into_iter().chain(others) {
                rows.push(self.row(job, task)?);
            }
        }
        let document = Document { version: VERSION, title: &job.script.title, model: &job.model.name, lines: &rows };
        let json = serde_json::to_string_pretty(&document).map_err(|cause| Error::new(Code::Io, cause))?;
        Ok([table(rows).map_err(|cause| Error::new(Code::Io, cause))?, json + "\n"])
    }

    fn row(&self, job: &Job, task: Task) -> Result<Row> {
        let (line, speech, standing) = (&job.script.lines[task.line], job.speech(task.line), job.standing(task)?);
        let (verdict, note) = match (&standing.state, job.overrun(task.line, &standing)) {
            (LineState::Waiting, _) => ("waiting", None),
            (LineState::Skipped, _) => ("no-words", None),
            (LineState::Failed { reason }, _) if standing.audio.is_some() => ("misheard", Some(reason.clone())),
            (LineState::Failed { reason }, _) => ("failed", Some(reason.clone())),
            (LineState::Done { .. }, Some(excess)) => ("overrun", Some(format!("{excess:.2} s past its cue"))),
            (LineState::Done { .. }, None) => ("ok", None),
        };
        let rounded = |samples: u64| (seconds(samples) * 1000.0).round() / 1000.0;
        let (location, audio) = (self.locations.get(&task), standing.audio.as_ref());
        Ok(Row {
            id: line.id.clone(),
            take: task.take,
            chosen: task == job.chosen(task.line),
            verdict,
            file: location.map(|(file, _)| file.clone()),
            start: location.map(|(_, start)| rounded(*start)),
            seconds: audio.map(|audio| rounded(audio.take.samples)),
            seed: audio.map(|audio| audio.take.seed),
            voice: speech.map(|speech| speech.voice.clone()),
            speed: audio.map(|audio| audio.speed).or(speech.map(|speech| speech.speed)),
            instruct: speech.and_then(|speech| speech.instruct.clone()),
            text: speech.map_or(&line.text, |speech| &speech.text).clone(),
            heard: standing.heard,
            note,
            source: line.place.to_string(),
        })
    }
}

/// CSV with the byte-order mark that tells Excel it is UTF-8, and no cell that it would run as a formula.
fn table(rows: Vec<Row>) -> Result<String, Box<dyn std::error::Error + Send + Sync>> {
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::from("\u{feff}"));
    for mut row in rows {
        let optional = [&mut row.file, &mut row.voice, &mut row.instruct, &mut row.heard, &mut row.note];
        for cell in optional.into_iter().flatten().chain([&mut row.id, &mut row.text, &mut row.source]) {
            if cell.trim_start().starts_with(['=', '+', '-', '@']) {
                cell.insert(0, '\'');
            }
        }
        writer.serialize(row)?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
