//! The app's few choices about an export, as a job's settings.

use std::path::Path;

use cosy_audio::{Format, Target};
use serde::{Deserialize, Serialize};

use super::Projects;
use crate::Result;
use crate::batch::{ExportSettings, Scope};
use crate::speech::Cancel;

/// How loud exported files are.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub enum Loudness {
    Unchanged,
    Speech,
    Podcast,
    /// Also brings the rate and the margins that audiobook shops ask for.
    Audiobook,
}

/// What to export.
#[derive(Clone, Debug, PartialEq, Deserialize, specta::Type)]
pub struct ProjectExport {
    /// A file for each row or chapter.
    pub files: bool,
    /// Everything as one file.
    pub track: bool,
    pub subtitles: bool,
    #[specta(type = String)]
    pub format: Format,
    pub loudness: Loudness,
    /// Replace files that Cosy did not write.
    pub overwrite: bool,
}

/// What an export came to.
#[derive(Clone, Debug, PartialEq, Serialize, specta::Type)]
pub struct ProjectExported {
    pub files: u32,
    /// The audio files left out because some of their lines are not spoken yet.
    pub waiting: u32,
    /// The ids of the lines that outlast their subtitles.
    pub overruns: Vec<String>,
}

impl ProjectExport {
    fn settings(&self) -> ExportSettings {
        let levelled = |loudness| ExportSettings { loudness, ..ExportSettings::default() };
        let base = match self.loudness {
            Loudness::Unchanged => levelled(None),
            Loudness::Speech => levelled(Some(Target::SPEECH)),
            Loudness::Podcast => levelled(Some(Target::PODCAST)),
            Loudness::Audiobook => ExportSettings::audiobook(),
        };
        let Self { files, track: join, subtitles, format, overwrite, .. } = *self;
        // Opus has no 44.1 kHz.
        let sample_rate = base.sample_rate.filter(|_| format != Format::Opus);
        ExportSettings { files, join, subtitles, format, sample_rate, overwrite, manifest: false, ..base }
    }
}

impl Projects {
    pub(crate) fn export(
        &self,
        id: &str,
        choice: &ProjectExport,
        folder: &Path,
        cancel: &Cancel,
    ) -> Result<ProjectExported> {
        let plan = self.plan(id)?;
        let job = plan.whole_job()?;
        let exported = job.export(&choice.settings(), folder, cancel, &mut drop)?;
        let overruns = job.summary(&Scope::default(), 0)?.overruns.into_iter().map(|overrun| overrun.id).collect();
        Ok(ProjectExported { files: exported.files.len() as u32, waiting: exported.waiting as u32, overruns })
    }
}
