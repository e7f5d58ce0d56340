//! `cosy convert`

use std::path::PathBuf;

use cosy_audio::Reader;
use cosy_studio::Result;
use cosy_studio::speech::SAMPLE_RATE;

use crate::context::{Context, EngineArgs};
use crate::output::OutputArgs;
use crate::report;
use crate::speaking::SpeakingArgs;

const EXAMPLES: &str = "Examples:
  cosy convert interview.mp3 --voice bass -o interview-bass.wav
  cosy convert line.wav --ref actor.m4a -o line-actor.flac";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("speaker").required(true))]
pub struct Args {
    /// The recording, of any length
    clip: PathBuf,
    #[command(flatten)]
    speaking: SpeakingArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    args.output.claim_stdout();
    let speed = args.speaking.speed;
    let expected = Reader::open(&args.clip)?.seconds().unwrap_or_default() / f64::from(speed);
    let inputs = [Some(args.clip.as_path()), args.speaking.reference.as_deref()];
    let (model, output) = context.with_model(|model| {
        args.speaking.check(context, model)?;
        model.check_conversion()?;
        Ok((model.clone(), args.output.open(context, &inputs)?))
    })?;
    let voice = args.speaking.load(context, &model)?;
    let speaker = args.engine.speaker(context, &model)?;
    let samples = output
        .deliver(context, expected, |_, sink| speaker.convert(&args.clip, &voice, speed, &context.cancel, sink))?;

    let seconds = samples as f64 / f64::from(SAMPLE_RATE);
    if context.json {
        let output = args.output.output.as_ref().map(|path| path.to_string_lossy());
        let device = speaker.device_name();
        report::json(
            &serde_json::json!({ "output": output, "model": model.name, "device": device, "seconds": seconds }),
        );
    } else {
        report::line(format_args!("{}: {seconds:.1} s", args.output.name()));
    }
    Ok(())
}
