//! The `cosy` program: one file a command, over `cosy-studio`.

mod batch;
mod bench;
mod completions;
mod context;
mod convert;
mod dictionary;
mod doctor;
mod help;
mod input;
mod interrupt;
mod model;
mod output;
mod report;
mod say;
mod serve;
mod speaking;
mod text;
mod voice;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use cosy_studio::Result;

use context::{Context, GlobalArgs};

/// Speech in any voice, made on this computer with CosyVoice3.
#[derive(Parser)]
#[command(name = "cosy", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

const EXAMPLES: &str = "Examples:
  cosy say \"Hello there.\"
  cosy model pull
  cosy say -f chapter.txt --ref me.m4a -o chapter.mp3";

#[derive(Subcommand)]
enum Command {
    /// Speak a text, aloud or to a file
    Say(say::Args),
    /// Say what a recording says, in another voice
    Convert(convert::Args),
    /// Speak a spreadsheet, subtitles or a book into a folder
    Batch(Box<batch::Args>),
    /// Answer OpenAI's speech API over HTTP
    Serve(serve::Args),
    /// Show what would be spoken, one segment a line
    Text(text::Args),
    /// Teach Cosy how to say a word
    Dictionary(dictionary::Args),
    /// Add, list, share and remove voices
    Voice(voice::Args),
    /// List, download, import and remove models
    Model(model::Args),
    /// Measure how fast this computer speaks
    Bench(bench::Args),
    /// Check the devices, the model and the sound, and print a report
    #[command(after_help = "Examples:\n  cosy doctor\n  cosy doctor --device cpu --json")]
    Doctor,
    /// Print a script that lets a shell complete these commands
    Completions(completions::Args),
}

fn command() -> clap::Command {
    Cli::command().mut_subcommands(help::share_examples)
}

fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Say(args) => say::run(args, context),
        Command::Convert(args) => convert::run(args, context),
        Command::Batch(args) => batch::run(*args, context),
        Command::Serve(args) => serve::run(args, context),
        Command::Completions(args) => completions::run(args),
        Command::Text(args) => text::run(args, context),
        Command::Dictionary(args) => dictionary::run(args, context),
        Command::Bench(args) => bench::run(args, context),
        Command::Doctor => doctor::run(context),
        Command::Voice(args) => voice::run(args, context),
        Command::Model(args) => model::run(args, context),
    }
}

fn main() -> ExitCode {
    cosy_studio::disable_telemetry();
    cosy_studio::doctor::serve_self_check();
    let Cli { command, global } = Cli::from_arg_matches(&command().get_matches()).unwrap_or_else(|error| error.exit());
    let json = global.json;
    let cancel = interrupt::watch();
    match Context::new(global, cancel).and_then(|context| run(command, &context)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => report::failure(&error, json),
    }
}
