//! Changing the library. Each change holds its lock, and every step of one leaves every voice whole.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use cosyvoice::ModelFiles;

use super::file::{VoiceFile, tidy};
use super::library::{describe, name_of, named, occupant, path_for, read_saved, voice_files};
use super::prepare::transcript_fits;
use super::{Draft, Library, VoiceError, VoiceInfo, encode, is_preset, same_name};
use crate::files::{self, Lock};
use crate::{Error, Result, Settings};

const MAX_NAME_CHARS: usize = 60;
/// How long a removed voice can be restored.
const UNDO_PERIOD: Duration = Duration::from_secs(30 * 24 * 3600);

impl Library {
    /// Checks that a voice could be added under this name, before any slow work.
    pub fn check_name(&self, name: &str, replace: bool) -> Result<()> {
        self.place_for(name, replace).map(drop)
    }

    /// Saves a draft. Given a model, it is encoded now; otherwise when it first speaks.
    pub fn add(&self, name: &str, draft: &Draft, model: Option<&ModelFiles>, replace: bool) -> Result<VoiceInfo> {
        self.check_name(name, replace)?;
        let mut file = VoiceFile::new(name, &draft.clip, fitting(draft.transcript.as_deref(), draft.clip.seconds())?);
        if let Some(model) = model {
            let frontend = model.frontend()?;
            file.encodings.insert(frontend.fingerprint()?, encode::encode(&file.clip()?, &frontend)?);
        }
        self.save(file, replace)
    }

    /// Copies in a voice file of Cosy or of cosyvoice.cpp, under its own name unless another is given.
    pub fn import(&self, path: &Path, name: Option<&str>, replace: bool) -> Result<VoiceInfo> {
        let mut file = VoiceFile::read(path)?;
        if file.wav.is_some() {
            file.seconds = file.clip()?.seconds();
        }
        file.name = name.map_or(file.name, str::to_owned);
        self.save(file, replace)
    }

    /// Gives a voice another name.
    pub fn rename(&self, old: &str, new: &str) -> Result<VoiceInfo> {
        let _lock = self.lock()?;
        let from = self.saved(old)?;
        let keeps_file = occupant(&self.home.voices(), new)?.as_ref() == Some(&from);
        let to = if keeps_file { check_form(new).map(|()| from.clone())? } else { self.place_for(new, false)? };
        let file = VoiceFile { name: new.trim().into(), ..read_saved(&from)? };
        files::write(&from, &file.to_bytes())?;
        move_file(&from, &to)?;
        self.move_default(old, Some(&file.name))?;
        Ok(describe(&file, false))
    }

    /// Corrects a voice's transcript, or takes it away.
    pub fn set_transcript(&self, name: &str, transcript: Option<&str>) -> Result<VoiceInfo> {
        let _lock = self.lock()?;
        let path = self.saved(name)?;
        let mut file = read_saved(&path)?;
        file.transcript = fitting(transcript, file.seconds)?;
        files::write(&path, &file.to_bytes())?;
        Ok(describe(&file, false))
    }

    /// Removes a voice. For 30 days, [`restore`](Self::restore) brings it back.
    pub fn remove(&self, name: &str) -> Result<()> {
        let _lock = self.lock()?;
        let path = self.saved(name)?;
        files::create_dir(&self.removed())?;
        let removed = occupant(&self.removed(), name)?.unwrap_or_else(|| path_for(&self.removed(), name));
        // The time of removal starts the undo period. A read-only file keeps its own, and may go sooner.
        let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        move_file(&path, &removed)?;
        self.move_default(name, None)
    }

    /// Undoes the last removal of a voice with this name.
    pub fn restore(&self, name: &str) -> Result<VoiceInfo> {
        let _lock = self.lock()?;
        let removed = named(&self.removed(), name)?.ok_or_else(|| VoiceError::NotRemoved(name.into()))?;
        let file = read_saved(&removed)?;
        move_file(&removed, &self.place_for(&file.name, false)?)?;
        Ok(describe(&file, false))
    }

    /// Deletes a voice's file for good, whether it is in the library or waiting to be restored.
    pub fn erase(&self, name: &str) -> Result<()> {
        let _lock = self.lock()?;
        let paths: Vec<PathBuf> = match (self.saved(name), named(&self.removed(), name)?) {
            (Err(error), None) => return Err(error),
            (saved, removed) => saved.into_iter().chain(removed).collect(),
        };
        paths.iter().try_for_each(|path| fs::remove_file(path).map_err(|cause| Error::io("delete", path, cause)))?;
        self.move_default(name, None)
    }

    /// Takes the library's lock, and clears away what killed writers and old removals have left.
    pub(super) fn lock(&self) -> Result<Lock> {
        let lock = Lock::wait(&self.home.voices().join(".lock"))?;
        files::sweep(&self.home.voices());
        for path in voice_files(&self.removed())? {
            let removed_at = path.metadata().and_then(|found| found.modified());
            if removed_at.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > UNDO_PERIOD)) {
                let _ = fs::remove_file(path);
            }
        }
        Ok(lock)
    }

    fn save(&self, mut file: VoiceFile, replace: bool) -> Result<VoiceInfo> {
        let _lock = self.lock()?;
        file.name = file.name.trim().into();
        files::write(&self.place_for(&file.name, replace)?, &file.to_bytes())?;
        Ok(describe(&file, false))
    }

    fn place_for(&self, name: &str, replace: bool) -> Result<PathBuf> {
        check_form(name)?;
        let path = path_for(&self.home.voices(), name);
        // A file system may take two spellings of an accented letter for one.
        let Some(taken) = occupant(&self.home.voices(), name)?.or_else(|| path.exists().then(|| path.clone())) else {
            return Ok(path);
        };
        match name_of(&taken) {
            other if !same_name(&other, name) => Err(VoiceError::NameTooLike(other).into()),
            _ if replace => Ok(taken),
            other => Err(VoiceError::NameTaken(other).into()),
        }
    }

    fn saved(&self, name: &str) -> Result<PathBuf> {
        match named(&self.home.voices(), name)? {
            Some(path) => Ok(path),
            None if is_preset(name) => Err(VoiceError::BuiltIn(name.into()).into()),
            None => Err(self.unknown(name)),
        }
    }

    fn removed(&self) -> PathBuf {
        self.home.voices().join("removed")
    }

    /// Keeps the default voice from naming one that is gone.
    fn move_default(&self, old: &str, new: Option<&str>) -> Result<()> {
        if Settings::load(&self.home).is_ok_and(|settings| settings.voice.is_some_and(|name| same_name(&name, old))) {
            Settings::update(&self.home, |settings| settings.voice = new.map(str::to_owned))?;
        }
        Ok(())
    }
}

fn check_form(name: &str) -> Result<()> {
    let name = name.trim();
    if name.is_empty() || name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
        return Err(VoiceError::BadName(MAX_NAME_CHARS).into());
    }
    if is_preset(name) { Err(VoiceError::BuiltIn(name.into()).into()) } else { Ok(()) }
}

fn fitting(transcript: Option<&str>, seconds: f64) -> Result<Option<String>> {
    match tidy(transcript) {
        Some(transcript) if !transcript_fits(&transcript, seconds) => {
            Err(VoiceError::TranscriptMismatch(seconds).into())
        }
        transcript => Ok(transcript),
    }
}

fn move_file(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(|cause| Error::io("move", from, cause))
}
