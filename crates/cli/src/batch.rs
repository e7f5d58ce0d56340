//! `cosy batch`

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use cosy_audio::{Format, Target};
use cosy_script::Problems;
use cosy_studio::batch::{Event, ExportSettings, Exported, Job, JobSettings, Scope, Shard, Summary};
use cosy_studio::models::size_in_words;
use cosy_studio::{Code, Error, Result};
use cosy_text::Language;
use indicatif::{HumanDuration, ProgressBar};
use serde_json::json;

use crate::context::{Context, EngineArgs};
use crate::report;
use crate::speaking::parse_speed;

const EXAMPLES: &str = "Examples:
  cosy batch lines.xlsx -o audio
  cosy batch book.epub -o book --voice bass --audiobook
  cosy batch film.srt -o dub --cast Anna=alto --cast Bob=bass
  cosy batch lines.xlsx -o audio --redo greeting-2";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A CSV, TSV, XLSX, JSON Lines, text, Markdown, SRT, VTT or EPUB file, or a folder of them
    script: PathBuf,
    /// The folder to write to. Running again does only what is missing or changed
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Check the script and print the plan, without speaking or writing anything
    #[arg(long, conflicts_with_all = ["redo", "pick"])]
    dry_run: bool,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    speech: SpeechArgs,
    #[command(flatten)]
    export: ExportArgs,
    /// Speak only the line with this id; may be repeated
    #[arg(long, value_name = "ID", help_heading = "Lines", allow_hyphen_values = true)]
    only: Vec<String>,
    /// Speak this line again with a new seed; may be repeated
    #[arg(long, value_name = "ID", help_heading = "Lines", allow_hyphen_values = true, conflicts_with_all = ["shard", "only"])]
    redo: Vec<String>,
    /// Use take N of this line; may be repeated
    #[arg(long, value_name = "ID=N", help_heading = "Lines", allow_hyphen_values = true, value_parser = pair::<u32>)]
    pick: Vec<(String, u32)>,
    /// Speak share I of N, beside other processes that write to the same folder
    #[arg(long, value_name = "I/N", help_heading = "Lines")]
    shard: Option<Shard>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Speech")]
struct SpeechArgs {
    /// The voice of lines that name none: a preset, a saved voice or a voice file
    #[arg(long, value_name = "NAME|FILE")]
    voice: Option<String>,
    /// Give a character a voice; may be repeated
    #[arg(long, value_name = "NAME=VOICE", value_parser = pair::<String>)]
    cast: Vec<(String, String)>,
    /// How to speak lines that do not say
    #[arg(long, value_name = "TEXT")]
    instruct: Option<String>,
    /// The script's language: en, zh, ja, ko, de, es, fr, it or ru [default: detected]
    #[arg(long)]
    language: Option<Language>,
    /// The speed of lines that give none, from 0.25 to 4
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = parse_speed)]
    speed: f32,
    /// Another number gives other takes of the lines that have no seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Make this many takes of each line, in DIR/takes
    #[arg(long, value_name = "N", default_value_t = 1)]
    takes: u32,
    /// Have Whisper listen to each take, and redo lines whose words differ
    #[arg(long)]
    verify: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Files")]
struct ExportArgs {
    /// wav, wav24, wav-float, flac, mp3, opus or aac [default: wav]
    #[arg(long)]
    format: Option<Format>,
    /// The sample rate to write [default: 24000]
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
    /// Bring each file to this loudness, such as -16
    #[arg(long, value_name = "LUFS", allow_negative_numbers = true)]
    loudness: Option<f64>,
    /// MP3 at 44.1 kHz and -20 LUFS, with peaks under -3 dB and silence at both ends
    #[arg(long)]
    audiobook: bool,
    /// Also write the whole script as one file, with chapter marks
    #[arg(long)]
    join: bool,
    /// The pause between lines that share a file
    #[arg(long, value_name = "MS", default_value_t = ExportSettings::default().pause_ms)]
    pause: u32,
    /// Write SRT and VTT beside each audio file
    #[arg(long)]
    subtitles: bool,
    /// Replace files that Cosy did not write, or that were changed since
    #[arg(long)]
    overwrite: bool,
}

fn pair<T: std::str::FromStr>(text: &str) -> Result<(String, T), String> {
    let pair = text.rsplit_once('=').and_then(|(name, value)| Some((name.trim().into(), value.trim().parse().ok()?)));
    pair.ok_or_else(|| "give a name and a value with = between them".into())
}

impl SpeechArgs {
    fn settings(self) -> JobSettings {
        let Self { voice, cast, instruct, language, speed, seed, takes, verify } = self;
        JobSettings { voice, cast: BTreeMap::from_iter(cast), instruct, language, speed, seed, takes, verify }
    }
}

impl ExportArgs {
    fn settings(self) -> ExportSettings {
        let preset = if self.audiobook { ExportSettings::audiobook() } else { ExportSettings::default() };
        let loudness = self.loudness.map(|lufs| Target { lufs, ..preset.loudness.unwrap_or(Target::SPEECH) });
        ExportSettings {
            format: self.format.unwrap_or(preset.format),
            sample_rate: self.rate.or(preset.sample_rate),
            loudness: loudness.or(preset.loudness),
            join: self.join,
            pause_ms: self.pause,
            subtitles: self.subtitles,
            overwrite: self.overwrite,
            ..preset
        }
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (settings, export) = (args.speech.settings(), args.export.settings());
    let options = args.engine.options(context)?;
    let planned = context.with_model(|model| {
        let job = Job::open(&args.script, settings.clone(), (&args.output, &export), &context.home, model, &options)?;
        Ok((job, model.clone()))
    });
    let (job, model) = planned.map_err(|error| list_problems(error, context))?;
    let scope = Scope { only: Some(args.only).filter(|ids| !ids.is_empty()), shard: args.shard };
    if args.dry_run {
        return print_plan(&job, &scope, &export, context);
    }
    args.pick.iter().try_for_each(|(id, take)| job.pick(id, *take))?;
    args.redo.iter().try_for_each(|id| job.redo(id))?;
    uncast(&job.uncast()).into_iter().for_each(report::note);

    let bar = report::progress_bar(0, "{spinner} [{bar:30}] {pos}/{len} {wide_msg}");
    let load = || args.engine.speaker(context, &model);
    let show = &mut |event| if context.json { report::json(&event) } else { show(&bar, &event) };
    let (summary, exported) = job.produce(load, &scope, &export, &context.cancel, show)?;
    drop(bar);
    if context.json {
        let (files, waiting) = (exported.files.len(), exported.waiting);
        report::json(&json!({ "event": "finished", "summary": summary, "files": files, "files_waiting": waiting }));
    } else {
        print_summary(&summary, &exported, &args.output);
    }
    match summary.failed.len() {
        0 => Ok(()),
        failed => Err(Error::new(Code::BadTake, format!("{} failed; run again to retry", count(failed, "line")))),
    }
}

/// Prints a script's faults one to a line, and leaves one sentence as the error.
fn list_problems(error: Error, context: &Context) -> Error {
    let Some(Problems(problems)) = error.cause() else { return error };
    for problem in problems.iter().filter(|_| context.json) {
        report::json(&json!({ "event": "problem", "place": problem.place, "message": problem.message }));
    }
    if problems.len() == 1 {
        return error;
    }
    problems.iter().for_each(report::note);
    Error::new(error.code(), format!("nothing was spoken; fix the {} problems above", problems.len()))
}

fn show(bar: &ProgressBar, event: &Event) {
    match event {
        Event::Started { total } => bar.set_length(*total as u64),
        Event::Progress { done, total, seconds_left } => {
            bar.set_position(*done as u64);
            let left = seconds_left.map(|seconds| format!("about {} left", duration(seconds))).unwrap_or_default();
            bar.set_message(if done == total { "writing files".into() } else { left });
        }
        Event::Line { .. } | Event::File { .. } | Event::Overrun { .. } => {}
    }
}

fn print_plan(job: &Job, scope: &Scope, export: &ExportSettings, context: &Context) -> Result<()> {
    let (estimate, files, script) = (job.estimate(scope)?, job.file_names(export), job.script());
    let states = job.states()?;
    if context.json {
        let lines = script.lines.iter().zip(&states).enumerate();
        let lines: Vec<_> = lines
            .map(|(index, (line, state))| json!({ "line": line, "voice": job.voice_of(index), "status": state }))
            .collect();
        report::json(&json!({ "event": "plan", "lines": lines, "files": files, "estimate": estimate }));
        return Ok(());
    }
    for (index, (line, state)) in script.lines.iter().zip(states).enumerate() {
        let speed = line.speed.map(|speed| format!(" x{speed}")).unwrap_or_default();
        let voice = job.voice_of(index).unwrap_or("-");
        report::line(format_args!("{}\t{}\t{voice}{speed}\t{}", line.id, state.name(), line.text));
    }
    let voices: Vec<_> = estimate.voices.iter().map(|(voice, lines)| format!("{voice} ({lines})")).collect();
    report::line(format_args!("\nVoices: {}", voices.join(", ")));
    uncast(&estimate.uncast).into_iter().for_each(report::line);
    match &files[..] {
        [first, .., last] => report::line(format_args!("Files: {}, from {first} to {last}", files.len())),
        only => report::line(format_args!("File: {}", only.concat())),
    }
    let (takes, audio) = (count(estimate.to_speak, "take"), duration(estimate.audio_seconds));
    let room = size_in_words(estimate.take_bytes);
    report::line(format_args!(
        "To speak: {takes} ({} done), about {audio} of audio and {room} of takes",
        estimate.done
    ));
    match estimate.work_seconds {
        Some(seconds) => report::line(format_args!("Time: about {}, at the pace of the last job", duration(seconds))),
        None => report::line("Time: known once this model has run a job on this machine"),
    }
    Ok(())
}

/// A mistyped `--cast` would otherwise go unnoticed until the audio is heard.
fn uncast(characters: &BTreeSet<String>) -> Option<String> {
    let names = Vec::from_iter(characters.iter().map(String::as_str)).join(", ");
    (!names.is_empty()).then(|| format!("Without a voice (see --cast): {names}"))
}

fn print_summary(summary: &Summary, exported: &Exported, folder: &std::path::Path) {
    for overrun in &summary.overruns {
        let (place, id, seconds) = (&overrun.place, &overrun.id, overrun.seconds);
        report::note(format_args!(
            "{place}: line {id} runs {seconds:.2} s past its cue; shorten it or lengthen the cue"
        ));
    }
    for failure in &summary.failed {
        report::note(format_args!("{}: line {}: {}", failure.place, failure.id, failure.reason));
    }
    let (lines, audio, files) =
        (count(summary.done, "line"), duration(summary.seconds), count(exported.files.len(), "file"));
    report::line(format_args!("{}: {lines} done ({} spoken now), {audio}, {files}", folder.display(), summary.spoken));
    if exported.waiting > 0 {
        report::note(format_args!("Not written until their lines are spoken: {}.", count(exported.waiting, "file")));
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn duration(seconds: f64) -> HumanDuration {
    HumanDuration(Duration::from_secs_f64(seconds))
}
