//! `cosy say`

use cosy_studio::Result;
use cosy_studio::speech::{Planner, Request, SAMPLE_RATE, SpokenSegment, estimate_seconds, random_seed};
use cosy_text::Language;
use serde_json::json;

use crate::context::{Context, EngineArgs};
use crate::input::TextArgs;
use crate::output::OutputArgs;
use crate::report;
use crate::speaking::SpeakingArgs;

const EXAMPLES: &str = "Examples:
  cosy say \"Hello there.\"
  cosy say \"Hello there.\" --ref me.wav --ref-text \"What I say in the clip.\" -o hello.wav
  cosy say -f chapter.txt --voice bass --speed 1.1 -o chapter.mp3
  echo \"Wait. [pause 800ms] Now.\" | cosy say -o - > wait.wav";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    text: TextArgs,
    #[command(flatten)]
    speaking: SpeakingArgs,
    /// How to speak, in a few words, such as "Speak slowly."
    #[arg(long, value_name = "TEXT")]
    instruct: Option<String>,
    /// The text's language: en, zh, ja, ko, de, es, fr, it or ru [default: detected]
    #[arg(long)]
    language: Option<Language>,
    /// Repeat a take exactly [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    args.output.claim_stdout();
    let text = args.text.read()?;
    let instruct = args.instruct.as_deref();
    let inputs = [args.text.file.as_deref(), args.speaking.reference.as_deref()];
    let (model, segments, output) = context.with_model(|model| {
        let transcript = args.speaking.check(context, model)?;
        model.check_instruction(instruct)?;
        let segments = Planner::new(&context.home, model)?.plan(&text, args.language, transcript.as_deref())?;
        Ok((model.clone(), segments, args.output.open(context, &inputs)?))
    })?;
    let voice = args.speaking.load(context, &model)?;
    let speaker = args.engine.speaker(context, &model)?;
    // Done apart, so that the player does not take this one-off work for the pace of generation.
    speaker.prepare(&voice, &context.cancel)?;

    let (speed, seed) = (args.speaking.speed, args.seed.unwrap_or_else(random_seed));
    let request = Request { segments: &segments, voice: &voice, instruct, speed, seed };
    let take = output.deliver(context, estimate_seconds(&segments, speed), |delivery, sink| {
        speaker.speak(&request, delivery, &context.cancel, sink)
    })?;

    if context.json {
        report::json(&json!({
            "output": args.output.output.as_ref().map(|path| path.to_string_lossy()),
            "model": model.name,
            "device": speaker.device_name(),
            "seed": seed,
            "seconds": take.seconds(),
            "segments": take.segments.iter().map(segment_json).collect::<Vec<_>>(),
        }));
    } else {
        report::line(format_args!("{}: {:.1} s, seed {seed}", args.output.name(), take.seconds()));
    }
    Ok(())
}

fn segment_json(segment: &SpokenSegment) -> serde_json::Value {
    let seconds = |sample: u64| sample as f64 / f64::from(SAMPLE_RATE);
    json!({
        "text": segment.text,
        "start": seconds(segment.start),
        "end": seconds(segment.end),
        "seed": segment.seed,
        "attempts": segment.attempts,
    })
}
