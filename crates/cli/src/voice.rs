//! `cosy voice`

use std::path::{Path, PathBuf};

use cosy_audio::Clip;
use cosy_studio::voices::{Advice, DEFAULT_VOICE, EXTENSION, Library, VoiceInfo};
use cosy_studio::{Code, Error, Result, Settings, files};
use serde_json::json;

use crate::context::Context;
use crate::report;

const EXAMPLES: &str = "Examples:
  cosy voice add me memo.m4a --text \"What I say in the recording.\"
  cosy say \"Hello there.\" --voice me
  cosy voice list
  cosy voice transcript me \"What I really say in the recording.\"
  cosy voice use me
  cosy voice export me me.cosyvoice
  cosy voice rename me narrator
  cosy voice import me.cosyvoice
  cosy voice remove narrator
  cosy voice restore narrator";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the presets and the saved voices
    List,
    /// Make a voice from a recording of somebody who has agreed to it
    Add {
        name: String,
        /// WAV, FLAC, MP3, M4A, Ogg Vorbis or Opus; 5 to 15 seconds of one speaker are best
        clip: PathBuf,
        /// What is said in the recording [default: Whisper's transcript, if it is installed]
        #[arg(long)]
        text: Option<String>,
        /// Replace a voice of the same name
        #[arg(long)]
        replace: bool,
    },
    /// Show a voice's transcript, or correct it; "" takes it away
    Transcript { name: String, text: Option<String> },
    /// Give a voice another name
    Rename { name: String, new_name: String },
    /// Choose the voice that speaks by default
    Use { name: String },
    /// Remove a voice; `restore` brings it back for 30 days
    Remove {
        name: String,
        /// Delete its file now
        #[arg(long)]
        forever: bool,
    },
    /// Bring back a removed voice
    Restore { name: String },
    /// Copy in a voice file of Cosy or of cosyvoice.cpp
    Import {
        file: PathBuf,
        /// What to call it [default: the name that it came with]
        #[arg(long)]
        name: Option<String>,
        /// Replace a voice of the same name
        #[arg(long)]
        replace: bool,
    },
    /// Write a voice to a file that can be shared, or its clip to a .wav file
    Export {
        name: String,
        /// A file or a folder [default: NAME.cosyvoice]
        file: Option<PathBuf>,
        /// Replace the file if it exists
        #[arg(long)]
        replace: bool,
    },
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let library = Library::new(&context.home);
    match args.action.unwrap_or(Action::List) {
        Action::List => list(&library, context)?,
        Action::Add { name, clip, text, replace } => {
            library.check_name(&name, replace)?;
            let model = context.model()?;
            let draft = library.draft(Clip::open(&clip)?, text.as_deref())?;
            let voice = library.add(&name, &draft, (!model.is_stand_in).then_some(&model.files), replace)?;
            announce(context, "added", &voice, &draft.advice);
            if model.is_stand_in {
                report::note("Speaking in this voice needs CosyVoice3; `cosy model pull` downloads it.");
            }
        }
        Action::Transcript { name, text: None } if context.json => report::json(&library.info(&name)?),
        Action::Transcript { name, text: None } => library.info(&name)?.transcript.into_iter().for_each(report::line),
        Action::Transcript { name, text } => {
            announce(context, "changed", &library.set_transcript(&name, text.as_deref())?, &[]);
        }
        Action::Rename { name, new_name } => announce(context, "renamed", &library.rename(&name, &new_name)?, &[]),
        Action::Use { name } => {
            library.info(&name)?;
            // A voice file must be found again from any folder.
            let file = Path::new(&name).extension().and_then(|_| std::fs::canonicalize(&name).ok());
            let chosen = file.map_or(name, |file| file.to_string_lossy().into_owned());
            Settings::update(&context.home, |settings| settings.voice = Some(chosen.clone()))?;
            confirm(context, "default", &chosen, "is now the default");
        }
        Action::Remove { name, forever: true } => {
            library.erase(&name)?;
            confirm(context, "removed", &name, "is deleted");
        }
        Action::Remove { name, forever: false } => {
            library.remove(&name)?;
            confirm(context, "removed", &name, "is removed; `cosy voice restore` brings it back for 30 days");
        }
        Action::Restore { name } => announce(context, "restored", &library.restore(&name)?, &[]),
        Action::Import { file, name, replace } => {
            let voice = library.import(&file, name.as_deref(), replace)?;
            announce(context, "imported", &voice, if voice.has_clip { &[] } else { &[Advice::NoClip] });
        }
        Action::Export { name, file, replace } => {
            let path = export(&library, &name, file.unwrap_or_default(), replace)?;
            if context.json {
                report::json(&json!({ "event": "exported", "name": name, "file": path.to_string_lossy() }));
            } else {
                report::line(path.display());
            }
        }
    }
    Ok(())
}

fn export(library: &Library, name: &str, mut path: PathBuf, replace: bool) -> Result<PathBuf> {
    if path.as_os_str().is_empty() || path.is_dir() {
        path.push(format!("{}.{EXTENSION}", files::safe_name(&library.info(name)?.name)));
    }
    if path.exists() && !replace {
        let message = format!("{} already exists; choose another name, or add --replace", path.display());
        return Err(Error::new(Code::AlreadyExists, message));
    }
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wav")) {
        files::write(&path, &library.clip(name)?.to_wav())?;
    } else {
        library.export(name, &path)?;
    }
    Ok(path)
}

fn list(library: &Library, context: &Context) -> Result<()> {
    let voices = library.list()?;
    if context.json {
        voices.iter().for_each(report::json);
        return Ok(());
    }
    let default = Settings::load(&context.home)?.voice.unwrap_or_else(|| DEFAULT_VOICE.into()).to_lowercase();
    let width = voices.iter().map(|voice| voice.name.chars().count()).max().unwrap_or_default();
    for voice in &voices {
        let mark = if voice.name.to_lowercase() == default { '*' } else { ' ' };
        let kind = match voice {
            VoiceInfo { damaged: Some(_), .. } => "damaged",
            VoiceInfo { preset: true, .. } => "preset",
            VoiceInfo { has_clip: false, .. } => "no clip",
            _ => "saved",
        };
        let about = voice.damaged.as_deref().or(voice.transcript.as_deref()).unwrap_or("(no transcript)");
        report::line(format_args!("{mark} {:width$}  {kind:7}  {:4.1} s  {about}", voice.name, voice.seconds));
    }
    Ok(())
}

fn announce(context: &Context, event: &str, voice: &VoiceInfo, advice: &[Advice]) {
    if context.json {
        let advice: Vec<_> = advice.iter().map(|code| json!({ "code": code, "message": code.to_string() })).collect();
        report::json(&json!({ "event": event, "voice": voice, "advice": advice }));
    } else {
        let transcript = voice.transcript.as_ref().map_or("no transcript".into(), |text| format!("\"{text}\""));
        report::line(format_args!("{} is {event}: {:.1} s, {transcript}", voice.name, voice.seconds));
        advice.iter().for_each(report::note);
    }
}

fn confirm(context: &Context, event: &str, name: &str, sentence: &str) {
    if context.json {
        report::json(&json!({ "event": event, "name": name }));
    } else {
        report::line(format_args!("{name} {sentence}."));
    }
}
