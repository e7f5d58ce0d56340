//! Voices: making one from a recording, keeping it, and handing it to a model.
//!
//! A recording becomes a [`Draft`] (trimmed, levelled, with a transcript and [`Advice`]), which the [`Library`]
//! keeps as one file. The file holds the clip itself, so it serves any model: each frontend encodes it once.

mod advice;
mod changes;
mod encode;
mod error;
mod file;
mod library;
mod prepare;

pub use advice::Advice;
pub use encode::Loaded;
pub use error::VoiceError;
pub use library::{Library, VoiceInfo};
pub use prepare::Draft;

/// The voice that speaks when none is chosen.
pub const DEFAULT_VOICE: &str = "alto";
/// The extension of a voice file.
pub const EXTENSION: &str = "cosyvoice";

/// Whether this is the name of a built-in voice.
pub fn is_preset(name: &str) -> bool {
    preset(name).is_some()
}

fn preset(name: &str) -> Option<&'static cosyvoice::PresetClip> {
    cosyvoice::MINI_VOICES.iter().find(|preset| same_name(preset.name, name))
}

/// Names ignore case, as the file systems of macOS and Windows do.
fn same_name(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}
