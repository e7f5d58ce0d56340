//! The flags that `say` and `convert` share: who speaks, and how fast.

use std::path::{Path, PathBuf};

use cosy_studio::models::Model;
use cosy_studio::speech::check_speed;
use cosy_studio::voices::{DEFAULT_VOICE, Library};
use cosy_studio::{Result, Settings};
use cosyvoice::Voice;

use crate::context::Context;
use crate::report;

#[derive(clap::Args)]
pub struct SpeakingArgs {
    /// A preset (alto, bass), a saved voice or a voice file
    #[arg(long, value_name = "NAME|FILE", group = "speaker")]
    voice: Option<String>,
    /// Clone the voice in this recording, without saving it
    #[arg(long = "ref", value_name = "CLIP", group = "speaker")]
    pub reference: Option<PathBuf>,
    /// What is said in the --ref recording
    #[arg(long, value_name = "TEXT", requires = "reference", conflicts_with = "voice")]
    ref_text: Option<String>,
    /// From 0.25 to 4
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = parse_speed)]
    pub speed: f32,
}

pub fn parse_speed(text: &str) -> Result<f32, String> {
    let speed = text.parse().map_err(|_| "give a number such as 1.2")?;
    check_speed(speed).map(|()| speed).map_err(|error| error.to_string())
}

impl SpeakingArgs {
    /// Checks, without any slow work, that the voice is there and suits the model. Gives its transcript, if known.
    pub fn check(&self, context: &Context, model: &Model) -> Result<Option<String>> {
        let (is_preset, transcript) = match &self.reference {
            Some(clip) => {
                cosy_audio::Reader::open(clip)?;
                (is_preset_clip(clip), self.ref_text.clone())
            }
            None => Library::new(&context.home)
                .info(&voice_name(&self.voice, context)?)
                .map(|info| (info.preset, info.transcript))?,
        };
        model.check_voice(is_preset).map(|()| transcript)
    }

    pub fn load(&self, context: &Context, model: &Model) -> Result<Voice> {
        let library = Library::new(&context.home);
        let loaded = match &self.reference {
            Some(clip) => library.load_reference(clip, self.ref_text.as_deref(), &model.files)?,
            None => library.load(&voice_name(&self.voice, context)?, &model.files)?,
        };
        loaded.notes.iter().for_each(report::note);
        Ok(loaded.voice)
    }
}

/// The voice that was asked for, or else the default.
pub fn voice_name(requested: &Option<String>, context: &Context) -> Result<String> {
    Ok(requested.clone().or(Settings::load(&context.home)?.voice).unwrap_or_else(|| DEFAULT_VOICE.into()))
}

fn is_preset_clip(clip: &Path) -> bool {
    cosyvoice::MINI_VOICES.iter().any(|preset| {
        clip.metadata().is_ok_and(|found| found.len() == preset.wav.len() as u64)
            && std::fs::read(clip).is_ok_and(|bytes| bytes == preset.wav)
    })
}
