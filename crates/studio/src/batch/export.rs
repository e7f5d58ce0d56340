//! Writing a job's takes out as the files that the user asked for.

use std::io::Write;
use std::path::{Path, PathBuf};

use cosy_audio::{Encoding, Writer};
use cosy_script::{Place, Problem, Problems};
use cosyvoice::Cancel;

use super::ledger::Ledger;
use super::manifest::{self, Manifest};
use super::outputs::{self, Countdown, Kind, Output, TAKES_FOLDER};
use super::run::Events;
use super::state::Task;
use super::timeline::Timeline;
use super::{Event, ExportSettings, HIDDEN, Job, captions, digest};
use crate::files::{self, AtomicFile};
use crate::speech::SAMPLE_RATE;
use crate::{Code, Error, Result};

/// Marks a file that lacks a line, so that it is not taken for the real one.
const INCOMPLETE: &str = ".incomplete";

/// What an export came to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exported {
    /// The files that are up to date, whether they were written now or before.
    pub files: Vec<PathBuf>,
    /// How many audio files were left out because they have lines that are not spoken yet.
    pub waiting: usize,
}

/// A file to write.
struct Piece {
    name: String,
    /// Identifies what it is made from.
    key: String,
    /// `None` for audio.
    text: Option<String>,
}

impl Piece {
    fn text(name: String, text: String) -> Self {
        Self { name, key: digest(&text), text: Some(text) }
    }
}

pub(super) struct Exporter<'a> {
    job: &'a Job,
    settings: &'a ExportSettings,
    ledger: Ledger<'a>,
    outputs: Vec<Output>,
}

impl Job {
    /// The audio files that an export gives, by their paths inside its folder.
    pub fn file_names(&self, settings: &ExportSettings) -> Vec<String> {
        let extension = settings.format.extension();
        outputs::outputs(self, settings).iter().map(|output| format!("{}.{extension}", output.stem)).collect()
    }
}

impl<'a> Exporter<'a> {
    pub fn new(job: &'a Job, settings: &'a ExportSettings, folder: &'a Path) -> Result<Self> {
        settings.check()?;
        let ledger = Ledger { folder, overwrite: settings.overwrite };
        Ok(Self { job, settings, ledger, outputs: outputs::outputs(job, settings) })
    }

    pub fn countdown(&self, pending: &[Task]) -> Countdown<'_> {
        Countdown::new(&self.outputs, pending)
    }

    /// All that would stop the export, found before any work. Not even `overwrite` lets it replace the `script`.
    pub fn check(&self, script: Option<&Path>) -> Result<Problems> {
        let mut problems = outputs::collisions(self.job, &self.outputs);
        let folder = self.ledger.folder;
        let existing = folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
        if let Err(cause) = tempfile::tempfile_in(existing) {
            // The cause names a temporary file, which would only puzzle.
            let message = Error::io("write to", folder, cause.kind().into()).to_string();
            problems.0.push(Problem { place: Place::default(), message });
            return Ok(problems);
        }
        // A shard that is writing has a file in place a moment before its receipt.
        let _reading = folder.join(HIDDEN).is_dir().then(|| self.ledger.lock()).transpose()?;
        let script = script.and_then(|script| script.canonicalize().ok());
        let mut check = |place: Place, name: &str, key: Option<&str>| {
            let path = folder.join(name);
            let message = match self.ledger.check(name, key) {
                _ if script.is_some() && path.canonicalize().ok() == script => {
                    format!("{} is the script and would be replaced; write to another folder", path.display())
                }
                Err(error) if error.code() == Code::AlreadyExists => error.to_string(),
                checked => return checked,
            };
            problems.0.push(Problem { place, message });
            Ok(())
        };
        for output in &self.outputs {
            let timeline = Timeline::of(self.job, output, self.settings)?.filter(|timeline| !timeline.is_incomplete);
            let pieces = timeline.map(|timeline| self.pieces(output, &timeline)).unwrap_or_default();
            for (index, name) in self.names(output, "").iter().enumerate() {
                check(output.place(self.job), name, pieces.get(index).map(|piece| piece.key.as_str()))?;
            }
        }
        for name in manifest::NAMES.iter().filter(|_| self.settings.manifest) {
            check(Place::default(), name, None)?;
        }
        Ok(problems)
    }

    /// Whichever shard gets here last finds every line finished, and so completes the job.
    pub fn write_all(&self, cancel: &Cancel, events: Events) -> Result<Exported> {
        let _writing = self.ledger.lock()?;
        self.ledger.sweep();
        files::sweep(&self.ledger.folder.join(TAKES_FOLDER));
        let mut exported = Exported::default();
        let mut manifest = Manifest::default();
        for output in &self.outputs {
            match self.write_locked(output, cancel, events)? {
                Some((timeline, pieces)) => {
                    manifest.locate(&timeline, pieces.first().filter(|_| self.has_audio()).map(|piece| &*piece.name));
                    exported.files.extend(pieces.iter().map(|piece| self.ledger.folder.join(&piece.name)));
                }
                None => exported.waiting += 1,
            }
        }
        if self.settings.manifest {
            for (name, text) in manifest::NAMES.into_iter().zip(manifest.render(self.job)?) {
                self.put(&Piece::text(name.into(), text), events, |_| Ok(()))?;
                exported.files.push(self.ledger.folder.join(name));
            }
        }
        Ok(exported)
    }

    /// Writes one output's files if its lines are finished.
    pub fn write(&self, output: &Output, cancel: &Cancel, events: Events) -> Result<()> {
        let _writing = self.ledger.lock()?;
        self.write_locked(output, cancel, events).map(drop)
    }

    fn write_locked(&self, output: &Output, cancel: &Cancel, events: Events) -> Result<Option<(Timeline, Vec<Piece>)>> {
        let Some(timeline) = Timeline::of(self.job, output, self.settings)? else { return Ok(None) };
        let pieces = self.pieces(output, &timeline);
        for piece in &pieces {
            self.put(piece, events, |file| {
                let (title, chapters) = (Some(output.title.clone()), timeline.marks.clone());
                let encoding = Encoding { title, chapters, ..self.settings.encoding() };
                let mut writer = Writer::seekable(file, SAMPLE_RATE, &encoding)?;
                timeline.write(self.job, self.settings.loudness, cancel, &mut writer)?;
                Ok(writer.finish()?)
            })?;
        }
        if !timeline.is_incomplete && output.tasks.len() > 1 {
            self.names(output, INCOMPLETE).iter().try_for_each(|name| self.ledger.remove(name))?;
        }
        Ok(Some((timeline, pieces)))
    }

    fn put(&self, piece: &Piece, events: Events, audio: impl FnOnce(&mut AtomicFile) -> Result<()>) -> Result<()> {
        let path = self.ledger.folder.join(&piece.name);
        let fill = |file: &mut AtomicFile| match &piece.text {
            Some(text) => file.write_all(text.as_bytes()).map_err(|cause| Error::io("write", &path, cause)),
            None => audio(file),
        };
        if self.ledger.write(&piece.name, &piece.key, fill)? {
            events(Event::File { path });
        }
        Ok(())
    }

    fn has_audio(&self) -> bool {
        self.settings.files || self.settings.join
    }

    /// An output's audio file and then its subtitles, as far as they are wanted.
    fn names(&self, output: &Output, mark: &str) -> Vec<String> {
        let audio = self.has_audio().then(|| self.settings.format.extension());
        let subtitles =
            ["srt", "vtt"].into_iter().filter(|_| self.settings.subtitles && output.kind != Kind::Alternative);
        audio.into_iter().chain(subtitles).map(|extension| format!("{}{mark}.{extension}", output.stem)).collect()
    }

    fn pieces(&self, output: &Output, timeline: &Timeline) -> Vec<Piece> {
        let ExportSettings { format, sample_rate, loudness, .. } = self.settings;
        let piece = |name: String| match name.rsplit('.').next() {
            Some("srt") => Piece::text(name, captions::srt(self.job, timeline)),
            Some("vtt") => Piece::text(name, captions::vtt(self.job, timeline)),
            _ => {
                Piece { name, key: digest(&(timeline.key(), &output.title, format, sample_rate, loudness)), text: None }
            }
        };
        self.names(output, if timeline.is_incomplete { INCOMPLETE } else { "" }).into_iter().map(piece).collect()
    }
}
