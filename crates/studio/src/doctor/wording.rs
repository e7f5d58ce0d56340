//! The report as text.

use std::fmt::{self, Display, Formatter};

use cosyvoice::{Stage, Trial};

use super::{Cloning, Outcome, Report, Verdict};

fn section<T>(f: &mut Formatter, title: &str, found: &Outcome<T>, describe: impl Fn(&T) -> String) -> fmt::Result {
    let text = found.as_ref().map_or_else(|cause| format!("unavailable: {cause}"), describe);
    writeln!(f, "{title:<14}{}", text.replace('\n', &format!("\n{:14}", "")))
}

fn list(names: &(impl AsRef<[String]> + ?Sized)) -> String {
    if names.as_ref().is_empty() { "none".into() } else { names.as_ref().join(", ") }
}

fn by_stage<T>(results: &[T], describe: impl Fn(&T) -> String) -> String {
    let lines = Stage::ALL.iter().zip(results).map(|(stage, result)| format!("{stage:<5}{}", describe(result)));
    lines.collect::<Vec<_>>().join("\n")
}

fn speed(trial: &Trial) -> String {
    format!("{:.1}x real time on {}", trial.speed, trial.device)
}

fn verdict(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Works(trial) => {
            let (percent, ops) = (100.0 * trial.difference, list(&trial.fallbacks));
            format!("{}; within {percent:.2}% of the CPU; ops left to the CPU: {ops}", speed(trial))
        }
        Verdict::Fails(cause) | Verdict::Postponed(cause) => format!("not used: {cause}"),
    }
}

fn cloning(cloning: &Cloning) -> String {
    let Cloning { text, device, seconds, speed, likeness, heard } = cloning;
    let heard = heard
        .as_ref()
        .map_or("not transcribed, as no Whisper model is installed".into(), |it| format!("heard \"{it}\""));
    let judgement = if cloning.is_good() { "good" } else { "BAD" };
    format!(
        "{judgement}: {seconds:.1} s of speech at {speed:.1}x real time, likeness to the preset {likeness:.2}\n\
         {device}\nsaid \"{text}\"\n{heard}"
    )
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}\n", self.program)?;
        section(f, "Models", &self.installed_models, |names| {
            format!("{}; this report tries {}", list(names), self.model)
        })?;
        section(f, "cpu", &self.cpu, |trials| by_stage(trials, speed))?;
        for gpu in &self.gpus {
            section(f, &gpu.kind, &gpu.stages, |verdicts| by_stage(verdicts, verdict))?;
        }
        if self.gpus.is_empty() {
            writeln!(f, "{:<14}none tried", "GPUs")?;
        }
        section(f, "ONNX Runtime", &self.onnx_runtime, |()| "works".into())?;
        section(f, "Speakers", &self.audio_outputs, list)?;
        section(f, "Microphones", &self.audio_inputs, list)?;
        section(f, "Cloning", &self.cloning, cloning)?;
        write!(f, "\n{}", if self.is_healthy() { "Cosy can speak here." } else { "Something is wrong: see above." })
    }
}
