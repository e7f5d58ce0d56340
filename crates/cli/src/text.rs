//! `cosy text`

use cosy_studio::Result;
use cosy_studio::speech::Planner;
use cosy_studio::voices::Library;
use cosy_text::Language;
use serde_json::json;

use crate::context::Context;
use crate::input::TextArgs;
use crate::report;
use crate::speaking::voice_name;

const EXAMPLES: &str = "Examples:
  cosy text \"Dr. Li paid \\$3.50 on May 5.\"
  cosy text -f chapter.md --language de --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    text: TextArgs,
    /// The text's language: en, zh, ja, ko, de, es, fr, it or ru [default: detected]
    #[arg(long)]
    language: Option<Language>,
    /// The voice whose language is assumed where the text shows none
    #[arg(long, value_name = "NAME|FILE")]
    voice: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let text = args.text.read()?;
    let transcript = Library::new(&context.home).info(&voice_name(&args.voice, context)?)?.transcript;
    let segments = context
        .with_model(|model| Planner::new(&context.home, model)?.preview(&text, args.language, transcript.as_deref()))?;
    for segment in segments {
        if context.json {
            report::json(&json!({
                "text": segment.text,
                "language": segment.language,
                "typed": text[segment.source.clone()],
                "source": segment.source,
                "pause_before": segment.pause_before.as_secs_f64(),
                "pause_after": segment.pause_after.duration().as_secs_f64(),
            }));
        } else {
            report::line(segment.text);
        }
    }
    Ok(())
}
