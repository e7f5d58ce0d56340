//! The model that will speak, and the limits of the demo model when nobody asked for it.

use cosy_text::{Language, Segment};
use cosyvoice::ModelFiles;

use super::ModelError;
use crate::Result;

/// The only instructions that the demo model was trained on, without their final stops.
const DEMO_INSTRUCTIONS: [&str; 4] =
    ["speak slowly", "speak quickly", "请用尽可能慢地语速说一句话", "请用尽可能快地语速说一句话"];

/// A speech model that has been found but not loaded.
#[derive(Clone)]
pub struct Model {
    /// Its installed name, or its path.
    pub name: String,
    /// Its files.
    pub files: ModelFiles,
    /// This is the demo model, serving only because no other is installed. It refuses what it would do badly.
    pub is_stand_in: bool,
}

impl Model {
    /// A stand-in knows only its own voices.
    pub fn check_voice(&self, is_preset: bool) -> Result<()> {
        if is_preset { Ok(()) } else { self.require_real("cloning a voice") }
    }

    /// A stand-in knows only English, and no tags.
    pub fn check_segments(&self, segments: &[Segment]) -> Result<()> {
        let is_foreign_letter = |character: char| character.is_alphabetic() && character > '\u{24f}';
        segments.iter().try_for_each(|segment| match segment.language {
            Some(language) if language != Language::English => self.require_real(&format!("speaking {language}")),
            _ if segment.text.contains(is_foreign_letter) => self.require_real("speaking this language"),
            _ if crate::speech::has_tags(&segment.text) => self.require_real("a sound or pronunciation tag"),
            _ => Ok(()),
        })
    }

    /// A stand-in knows only how to be slow and quick.
    pub fn check_instruction(&self, instruction: Option<&str>) -> Result<()> {
        let wording = instruction.unwrap_or("").trim().trim_end_matches(['.', '。']).to_lowercase();
        let is_known = wording.is_empty() || DEMO_INSTRUCTIONS.contains(&wording.as_str());
        if is_known { Ok(()) } else { self.require_real("following this instruction") }
    }

    /// A stand-in cannot follow a person's speech.
    pub fn check_conversion(&self) -> Result<()> {
        self.require_real("converting a recording")
    }

    pub(crate) fn require_real(&self, purpose: &str) -> Result<()> {
        if self.is_stand_in { Err(ModelError::BeyondDemo(purpose.into()).into()) } else { Ok(()) }
    }
}
