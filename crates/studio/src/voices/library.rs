//! Finding voices and reading them. Files are only ever replaced whole, so reading takes no lock.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use cosy_audio::Clip;
use cosyvoice::{Cancel, MINI_VOICES, PresetClip};
use serde::Serialize;

use super::file::VoiceFile;
use super::prepare::prepare;
use super::{Draft, EXTENSION, VoiceError, preset, same_name};
use crate::files::{self, safe_name};
use crate::transcribe::Transcriber;
use crate::{Code, Error, Home, Result};

/// How many names an error lists.
const NAMES_SHOWN: usize = 12;

/// A user's voices. Any number of threads and processes may use it at once.
#[derive(Clone, Debug)]
pub struct Library {
    pub(super) home: Home,
}

/// What a list shows of a voice.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct VoiceInfo {
    pub name: String,
    pub transcript: Option<String>,
    /// The length of its clip.
    pub seconds: f64,
    /// Built in, so it cannot be changed.
    pub preset: bool,
    /// False for a voice imported from cosyvoice.cpp.
    pub has_clip: bool,
    /// Why its file cannot be read, if so. It can still be removed.
    pub damaged: Option<String>,
}

/// Where a voice was found.
#[derive(PartialEq)]
pub(super) enum Origin {
    Preset,
    Saved(PathBuf),
    Outside,
}

impl Library {
    /// The library in `home`. Nothing is read or created yet.
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone() }
    }

    /// The presets, then the saved voices by name.
    pub fn list(&self) -> Result<Vec<VoiceInfo>> {
        let mut saved = Vec::new();
        for path in voice_files(&self.home.voices())? {
            match read_saved(&path) {
                Ok(file) => saved.push(describe(&file, false)),
                // Another process has just renamed or removed it.
                Err(error) if error.code() == Code::NotFound => {}
                Err(error) => {
                    saved.push(VoiceInfo { name: stem(&path), damaged: Some(error.to_string()), ..Default::default() });
                }
            }
        }
        saved.sort_by_cached_key(|info| info.name.to_lowercase());
        let presets = MINI_VOICES.iter().map(|preset| Ok(describe(&preset_file(preset)?, true)));
        presets.chain(saved.into_iter().map(Ok)).collect()
    }

    /// Whether a preset or a saved voice has this name. A file's path is no name.
    pub fn contains(&self, name: &str) -> Result<bool> {
        Ok(preset(name).is_some() || named(&self.home.voices(), name)?.is_some())
    }

    /// Describes a preset, a saved voice or a voice file, without loading any model.
    pub fn info(&self, name_or_file: &str) -> Result<VoiceInfo> {
        self.find(name_or_file).map(|(file, origin)| describe(&file, origin == Origin::Preset))
    }

    /// Identifies a voice's sound and transcript. Renaming it, or encoding it for another model, changes nothing.
    pub fn fingerprint(&self, name_or_file: &str) -> Result<String> {
        let (file, _) = self.find(name_or_file)?;
        let identity = file.sound_hash() + file.transcript.as_deref().unwrap_or_default();
        Ok(blake3::hash(identity.as_bytes()).to_hex()[..32].to_owned())
    }

    /// A voice's clip, to listen to.
    pub fn clip(&self, name_or_file: &str) -> Result<Clip> {
        self.find(name_or_file)?.0.clip()
    }

    /// Writes a voice to a file that can be shared, replacing any that is there.
    pub fn export(&self, name: &str, path: &Path) -> Result<()> {
        files::write(path, &self.find(name)?.0.to_bytes())
    }

    /// Prepares a recording to become a voice. Whisper, if installed, writes the transcript where one is needed.
    pub fn draft(&self, recording: Clip, transcript: Option<&str>) -> Result<Draft> {
        prepare(&recording, transcript, &|clip| self.transcribe(clip))
    }

    fn transcribe(&self, clip: &Clip) -> Result<Option<String>> {
        let Some(transcriber) = Transcriber::installed(&self.home)? else { return Ok(None) };
        let transcript = transcriber.transcribe(&clip.samples, clip.rate, None, &Cancel::default())?;
        // A wrong transcript garbles the voice, whereas one with none still speaks.
        Ok(transcript.is_reliable.then(|| transcript.text()))
    }

    pub(super) fn find(&self, name_or_file: &str) -> Result<(VoiceFile, Origin)> {
        match self.find_by_name(name_or_file)? {
            Some(found) => Ok(found),
            None if Path::new(name_or_file).is_file() => Ok((VoiceFile::read(name_or_file.as_ref())?, Origin::Outside)),
            None => Err(self.unknown(name_or_file)),
        }
    }

    pub(super) fn find_by_name(&self, name: &str) -> Result<Option<(VoiceFile, Origin)>> {
        if let Some(preset) = preset(name) {
            return Ok(Some((preset_file(preset)?, Origin::Preset)));
        }
        named(&self.home.voices(), name)?.map(|path| Ok((read_saved(&path)?, Origin::Saved(path)))).transpose()
    }

    pub(super) fn unknown(&self, name: &str) -> Error {
        let saved = voice_files(&self.home.voices()).unwrap_or_default();
        let presets = MINI_VOICES.iter().map(|preset| preset.name.to_owned());
        let mut names: Vec<String> = presets.chain(saved.iter().map(|path| name_of(path))).take(NAMES_SHOWN).collect();
        if MINI_VOICES.len() + saved.len() > NAMES_SHOWN {
            names.push("and more".into());
        }
        VoiceError::Unknown { name: name.into(), known: names.join(", ") }.into()
    }
}

pub(super) fn describe(file: &VoiceFile, preset: bool) -> VoiceInfo {
    let (name, transcript) = (file.name.clone(), file.transcript.clone());
    VoiceInfo { name, transcript, seconds: file.seconds, preset, has_clip: file.wav.is_some(), damaged: None }
}

fn preset_file(preset: &PresetClip) -> Result<VoiceFile> {
    let draft = prepare(&Clip::from_bytes(preset.wav.to_vec())?, Some(preset.transcript), &|_| Ok(None))?;
    Ok(VoiceFile::new(preset.name, &draft.clip, draft.transcript))
}

/// The voice files in a folder, in order.
pub(super) fn voice_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match std::fs::read_dir(folder) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|cause| Error::io("read", folder, cause))?,
    };
    // macOS leaves hidden `._` companions on drives that it writes to.
    let is_voice = |path: &PathBuf| path.extension().is_some_and(|e| e == EXTENSION) && !stem(path).starts_with('.');
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(is_voice).collect();
    paths.sort();
    Ok(paths)
}

/// Where a voice of this name is kept.
pub(super) fn path_for(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{}.{EXTENSION}", safe_name(name)))
}

/// The file that is in the way of a voice of this name. It may hold another voice: `a/b` and `a:b` share one.
pub(super) fn occupant(folder: &Path, name: &str) -> Result<Option<PathBuf>> {
    let safe = safe_name(name);
    Ok(voice_files(folder)?.into_iter().find(|path| same_name(&stem(path), &safe) || same_name(&stem(path), name)))
}

/// The file of the voice with this name.
pub(super) fn named(folder: &Path, name: &str) -> Result<Option<PathBuf>> {
    Ok(occupant(folder, name)?.filter(|path| same_name(&stem(path), name) || same_name(&name_of(path), name)))
}

/// Reads a file in the library. One that was copied in or renamed by hand goes by its file name.
pub(super) fn read_saved(path: &Path) -> Result<VoiceFile> {
    let mut file = VoiceFile::read(path)?;
    if !same_name(&safe_name(&file.name), &stem(path)) || file.name.contains(char::is_control) {
        file.name = stem(path);
    }
    Ok(file)
}

pub(super) fn name_of(path: &Path) -> String {
    read_saved(path).map_or_else(|_| stem(path), |file| file.name)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
