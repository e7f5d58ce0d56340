//! The flags that every command takes, and what follows from them.

use std::io::{IsTerminal, Write, stderr, stdin};
use std::num::NonZeroU16;

use cosy_studio::models::{DEFAULT_MODEL, JAPANESE_DICTIONARY, Model, ModelError, Models, size_in_words};
use cosy_studio::speech::{Speaker, engine_options};
use cosy_studio::{Code, Error, Home, Result, Settings};
use cosyvoice::{Attention, Cancel, DeviceChoice, Options};

use crate::report;

#[derive(clap::Args)]
#[command(next_help_heading = "For every command")]
pub struct GlobalArgs {
    /// An installed model, `mini` for the demo model, or a folder or GGUF file
    #[arg(long, global = true, value_name = "NAME|PATH")]
    model: Option<String>,
    /// Where to compute [default: auto]
    #[arg(long, global = true, value_name = "auto|cpu|metal|cuda|vulkan")]
    device: Option<DeviceChoice>,
    /// How many CPU threads to use [default: one a core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// Print results and errors as JSON, one object a line
    #[arg(long, global = true)]
    pub json: bool,
    /// Make every segment this many speech tokens long, for timing made-up weights
    #[arg(long, global = true, hide = true)]
    forced_tokens: Option<NonZeroU16>,
}

/// The flags of commands that make audio.
#[derive(clap::Args)]
pub struct EngineArgs {
    /// `chunked` streams and is faster; `full` lets each sound depend on its whole sentence [default: chunked]
    #[arg(long, value_name = "chunked|full")]
    attention: Option<Attention>,
    /// Steps of refinement; fewer are faster and rougher [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=50))]
    steps: Option<u8>,
    /// `draft` takes 6 steps: faster, and a little rougher
    #[arg(long, default_value = "best", conflicts_with = "steps")]
    quality: Quality,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Quality {
    Best,
    Draft,
}

/// Published tests on the real weights put 6 steps close to 10, and lose words at 4.
const DRAFT_STEPS: u8 = 6;

impl EngineArgs {
    /// The context's options with these flags applied.
    pub fn options(&self, context: &Context) -> Result<Options> {
        let mut options = context.engine_options()?;
        options.attention = self.attention.unwrap_or(options.attention);
        options.steps =
            self.steps.or((self.quality == Quality::Draft).then_some(DRAFT_STEPS)).map_or(options.steps, usize::from);
        Ok(options)
    }

    /// Loads a model with these flags applied.
    pub fn speaker(&self, context: &Context, model: &Model) -> Result<Speaker> {
        Speaker::load(&context.home, model, &self.options(context)?)
    }
}

pub struct Context {
    pub home: Home,
    pub json: bool,
    /// Cancelled by Ctrl-C.
    pub cancel: Cancel,
    global: GlobalArgs,
}

impl Context {
    pub fn new(global: GlobalArgs, cancel: Cancel) -> Result<Self> {
        Ok(Self { home: Home::locate()?, json: global.json, cancel, global })
    }

    /// The model that `--model` names, or the default.
    pub fn model(&self) -> Result<Model> {
        Models::new(&self.home).resolve(self.global.model.as_deref())
    }

    /// The saved choices, overridden by the global flags.
    pub fn engine_options(&self) -> Result<Options> {
        let mut settings = Settings::load(&self.home)?;
        settings.device.take_if(|_| self.global.device.is_some());
        let mut options = engine_options(&settings)?;
        options.notify = |notice| report::note(notice);
        options.device = self.global.device.unwrap_or(options.device);
        options.threads = self.global.threads.map(|count| count.get().into()).or(options.threads);
        options.forced_tokens = self.global.forced_tokens.map(|count| count.get().into());
        Ok(options)
    }

    /// Runs `prepare` with the model. If it needs a download and somebody is at the terminal, offers it and runs again.
    pub fn with_model<T>(&self, mut prepare: impl FnMut(&Model) -> Result<T>) -> Result<T> {
        loop {
            match self.model().and_then(|model| Ok((prepare(&model)?, model.is_stand_in))) {
                Ok((prepared, is_stand_in)) => {
                    if is_stand_in {
                        report::note("This is the small demo model; `cosy model pull` downloads CosyVoice3.");
                    }
                    return Ok(prepared);
                }
                Err(error) => self.offer_download(error)?,
            }
        }
    }

    fn offer_download(&self, error: Error) -> Result<()> {
        let (name, reason) = match (error.code(), error.cause()) {
            (_, Some(ModelError::NotInstalled(name))) => (*name, format!("The model {name} is not installed")),
            (Code::ModelNeeded, _) => (DEFAULT_MODEL, "This needs CosyVoice3, not the demo model".into()),
            (Code::DictionaryNeeded, _) => (JAPANESE_DICTIONARY, "Kanji need the Japanese dictionary".into()),
            _ => return Err(error),
        };
        let models = Models::new(&self.home);
        let can_offer = !self.json && stdin().is_terminal() && stderr().is_terminal() && models.folder(name).is_none();
        match models.entry(name) {
            Some(entry)
                if can_offer && agrees(&format!("{reason}. Download it now ({})?", size_in_words(entry.bytes()))) =>
            {
                crate::model::pull(name, self)
            }
            _ => Err(error),
        }
    }
}

fn agrees(question: &str) -> bool {
    let _ = write!(stderr(), "{question} [Y/n] ");
    let answer = stdin().lines().next().and_then(Result::ok);
    answer.is_some_and(|answer| matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes"))
}
