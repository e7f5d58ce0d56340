//! `cosy bench`: times the render path on fixed workloads.

use std::time::{Duration, Instant};

use cosy_studio::Result;
use cosy_studio::models::{Models, SYNTHETIC};
use cosy_studio::speech::{Delivery, Request, SAMPLE_RATE, Sink, Speaker};
use cosy_text::{Pause, Segment};
use cosyvoice::{MEL_BINS, SPEAKER_SIZE, SPEECH_TOKENS, Tuning, Voice};
use serde::Serialize;

use crate::context::{Context, EngineArgs};
use crate::report;

const TRANSCRIPT_TOKENS: usize = 25;

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Workload {
    /// 3 s of speech
    Short,
    /// 8 s
    Sentence,
    /// 20 s
    Long,
    /// 16 sentences at once
    Batch,
}

impl Workload {
    /// Segments, and the text tokens and speech tokens of each.
    fn sizes(self) -> [usize; 3] {
        match self {
            Self::Short => [1, 12, 75],
            Self::Sentence => [1, 30, 200],
            Self::Long => [1, 80, 500],
            Self::Batch => [16, 30, 200],
        }
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cosy bench\n  cosy bench --workload long --stream --runs 3 --json")]
pub struct Args {
    /// What to time
    #[arg(long, default_value = "sentence")]
    workload: Workload,
    /// Deliver audio as it is made, as when playing
    #[arg(long)]
    stream: bool,
    /// Report the median of this many runs
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// The length of the made-up voice, at 25 tokens a second
    #[arg(long, value_name = "N", default_value_t = 150, value_parser = clap::value_parser!(u16).range(1..=750))]
    voice_tokens: u16,
    /// Use only Cosy's AVX2 kernels, as an older processor would
    #[arg(long)]
    avx2: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Serialize)]
struct Report {
    workload: Workload,
    stream: bool,
    model: String,
    device: String,
    threads: usize,
    load_s: f64,
    voice_s: f64,
    #[serde(flatten)]
    run: Run,
    peak_rss_mib: Option<u64>,
}

#[derive(Serialize)]
struct Run {
    rtf: f64,
    audio_s: f64,
    first_audio_s: f64,
    /// How long a listener who started at the first sample would wait in all.
    stall_s: f64,
    llm_s: f64,
    flow_s: f64,
    hift_s: f64,
}

/// Notes when audio arrives, and keeps none of it.
struct Listener {
    started: Instant,
    first: Option<Duration>,
    heard: Duration,
    stall: Duration,
}

impl Sink for Listener {
    fn write(&mut self, samples: &[f32]) -> Result<()> {
        if !samples.is_empty() {
            let now = self.started.elapsed();
            self.stall = self.stall.max(now.saturating_sub(*self.first.get_or_insert(now) + self.heard));
            self.heard += Duration::from_secs_f64(samples.len() as f64 / f64::from(SAMPLE_RATE));
        }
        Ok(())
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let mut options = args.engine.options(context)?;
    options.forced_tokens.get_or_insert(args.workload.sizes()[2]);
    options.tuning = if args.avx2 { Some(Tuning::Avx2) } else { options.tuning };
    let started = Instant::now();
    let model = context.model()?;
    // Made-up weights of the real size say more about this computer than the demo model does.
    let model = if model.is_stand_in { Models::new(&context.home).resolve(Some(SYNTHETIC))? } else { model };
    let speaker = Speaker::load(&context.home, &model, &options)?;
    let load_s = started.elapsed().as_secs_f64();
    let voice = made_up_voice(args.voice_tokens.into());
    speaker.prepare(&voice, &context.cancel)?;
    let voice_s = started.elapsed().as_secs_f64() - load_s;

    let mut runs = (0..args.runs).map(|_| time(&args, &speaker, &voice, context)).collect::<Result<Vec<_>>>()?;
    runs.sort_by(|a, b| a.rtf.total_cmp(&b.rtf));
    let report = Report {
        workload: args.workload,
        stream: args.stream,
        model: model.name,
        device: speaker.device_name(),
        threads: speaker.synthesizer().threads(),
        load_s,
        voice_s,
        run: runs.swap_remove(runs.len() / 2),
        peak_rss_mib: peak_rss_mib(),
    };
    if context.json {
        report::json(&report)
    } else {
        report::line(in_words(&report))
    }
    Ok(())
}

fn time(args: &Args, speaker: &Speaker, voice: &Voice, context: &Context) -> Result<Run> {
    let [count, text_tokens, _] = args.workload.sizes();
    let segment = |_| Segment {
        text: digits(text_tokens, &mut fastrand::Rng::new()),
        language: None,
        source: 0..0,
        pause_before: Duration::ZERO,
        pause_after: Pause::None,
    };
    let segments: Vec<_> = (0..count).map(segment).collect();
    let request = Request { segments: &segments, voice, instruct: None, speed: 1.0, seed: fastrand::u64(..) };
    let delivery = if args.stream { Delivery::Streamed } else { Delivery::Whole };

    let mut listener = Listener { started: Instant::now(), first: None, heard: Duration::ZERO, stall: Duration::ZERO };
    let audio_s = speaker.speak(&request, delivery, &context.cancel, &mut listener)?.seconds();
    let (wall, stages) = (listener.started.elapsed(), speaker.synthesizer().take_timings());
    Ok(Run {
        rtf: wall.as_secs_f64() / audio_s,
        audio_s,
        first_audio_s: listener.first.unwrap_or(wall).as_secs_f64(),
        stall_s: listener.stall.as_secs_f64(),
        llm_s: stages.llm.as_secs_f64(),
        flow_s: stages.flow.as_secs_f64(),
        hift_s: stages.hift.as_secs_f64(),
    })
}

/// Each digit is one token in every vocabulary.
fn digits(count: usize, rng: &mut fastrand::Rng) -> String {
    (0..count).map(|_| rng.digit(10)).collect()
}

fn made_up_voice(tokens: usize) -> Voice {
    let rng = &mut fastrand::Rng::with_seed(0);
    Voice {
        tokens: (0..tokens).map(|_| rng.u32(..SPEECH_TOKENS)).collect(),
        mel: (0..2 * tokens * MEL_BINS).map(|_| -8.0 * rng.f32()).collect(),
        speaker: (0..SPEAKER_SIZE).map(|_| rng.f32() - 0.5).collect(),
        transcript: Some(digits(TRANSCRIPT_TOKENS, rng)),
    }
}

/// Mapped files count. Only Linux says.
fn peak_rss_mib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kib.parse::<u64>().ok()? / 1024)
}

fn in_words(report: &Report) -> String {
    let Report { model, device, threads, load_s, voice_s, .. } = report;
    let Run { rtf, audio_s, first_audio_s, llm_s, flow_s, hift_s, .. } = report.run;
    let memory = report.peak_rss_mib.map(|mib| format!("\nPeak memory {mib} MiB")).unwrap_or_default();
    format!(
        "{model} on {device}, {threads} threads\n\
         {audio_s:.1} s of speech in {:.2} s (RTF {rtf:.3}), the first of it after {first_audio_s:.2} s\n\
         LLM {llm_s:.2} s, Flow {flow_s:.2} s, HiFT {hift_s:.2} s; beforehand, loading {load_s:.2} s and the voice \
         {voice_s:.2} s{memory}",
        rtf * audio_s
    )
}
