//! `cosy dictionary`

use cosy_studio::{Result, dictionary};

use crate::context::Context;
use crate::report;

const EXAMPLES: &str = "Examples:
  cosy dictionary add Nginx \"engine x\"
  cosy dictionary add Worcester \"W UH1 S T ER0\"
  cosy dictionary add 重庆 \"chong2 qing4\"
  cosy dictionary list
  cosy dictionary remove Nginx
  cosy dictionary path";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Set how a word or phrase is said
    Add {
        /// As it is typed; quote a phrase
        word: String,
        /// A respelling, CMU phones or pinyin
        #[arg(required = true)]
        pronunciation: Vec<String>,
    },
    /// Show every entry
    List,
    /// Delete an entry
    Remove {
        /// As `list` shows it
        word: String,
    },
    /// Show where the file is, to edit it yourself
    Path,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let home = &context.home;
    match args.action {
        Action::Add { word, pronunciation } => dictionary::set(home, &word, &pronunciation.join(" "))?,
        Action::Remove { word } => dictionary::remove(home, &word)?,
        Action::List if context.json => dictionary::entries(home)?.iter().for_each(report::json),
        Action::List => dictionary::entries(home)?.iter().for_each(|entry| report::line(entry.to_line())),
        Action::Path if context.json => {
            report::json(&serde_json::json!({ "path": dictionary::path(home).to_string_lossy() }))
        }
        Action::Path => report::line(dictionary::path(home).display()),
    }
    Ok(())
}
