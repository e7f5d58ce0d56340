//! The CosyVoice3 text-to-speech model, on ggml.
//!
//! ```text
//! text ─ BPE ─▶ LLM ─ speech tokens, 25/s ─▶ Flow ─ mel, 50 frames/s ─▶ HiFT ─▶ 24 kHz mono
//! ```
//!
//! A [`Synthesizer`] speaks one segment of normalised text at a time, in a [`Voice`] made from a short clip. This
//! example uses the miniature model that is built in; [`ModelFiles::open`] takes the folder of the real one.
//!
//! ```
//! use cosyvoice::{Cancel, Delivery, Mode, ModelFiles, Options, SAMPLE_RATE, Synthesizer, Utterance, Voice};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/files")).unwrap();
//! let synthesizer = Synthesizer::load(&ModelFiles::mini(), &Options::default())?;
//! let voice = Voice::from_gguf("bass-voice.gguf".as_ref())?;
//! let utterance = Utterance { text: "Please close the window.", voice: &voice, mode: Mode::ZeroShot, seed: 1 };
//!
//! let mut samples: Vec<f32> = Vec::new();
//! synthesizer.speak(&utterance, 1.0, Delivery::Streamed, &Cancel::default(), &mut |chunk| samples.extend(chunk))?;
//! assert!(samples.len() > SAMPLE_RATE as usize);
//! # Ok::<(), cosyvoice::Error>(())
//! ```

mod cache;
mod checkpoint;
mod error;
mod flow;
mod hift;
mod host;
mod llm;
mod noise;
mod options;
mod probe;
#[cfg(test)]
mod reference;
mod renderer;
mod speak;
mod stage;
mod stretch;
mod synthesizer;
mod timings;
mod tokenizer;
mod voice;

use std::ops::RangeInclusive;

pub use checkpoint::{MINI_VOICES, ModelFiles, PresetClip};
pub use cosy_frontend::MEL_BINS;
pub use error::{BadTake, Error, Result};
pub use ggml::{Cancel, DeviceChoice, Error as DeviceError, Tuning, release_gpus};
pub use llm::{Decoder, Mode, Progress, Utterance};
pub use options::{Attention, Options, Precision};
pub use probe::{Probe, Trial};
pub use renderer::{Delivery, Renderer};
pub use stage::Stage;
pub use synthesizer::Synthesizer;
pub use timings::Timings;
pub use tokenizer::Tokenizer;
pub use voice::Voice;

/// Samples a second.
pub const SAMPLE_RATE: u32 = 24_000;
/// Speech tokens a second.
pub const TOKENS_PER_SECOND: u32 = 25;
/// Speech tokens are below this.
pub const SPEECH_TOKENS: u32 = 6561;
/// The length of a speaker vector.
pub const SPEAKER_SIZE: usize = 192;
/// The most text tokens that the model speaks reliably at once.
pub const MAX_TEXT_TOKENS: usize = 80;
/// The speeds that speech can be given.
pub const SPEEDS: RangeInclusive<f32> = 0.25..=4.0;
