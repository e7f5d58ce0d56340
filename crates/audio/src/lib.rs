//! Speech audio in and out: decoding, resampling, loudness, encoding, playback and recording.
//!
//! Samples are always mono `f32`, with full scale at ±1. Everything that can meet a long recording has a
//! streaming form that works in constant memory.
//!
//! ```
//! use cosy_audio::{Clip, Format, encode};
//!
//! let hum: Vec<f32> = (0..24_000).map(|i| 0.3 * (i as f32 * 0.05).sin()).collect();
//! let flac = encode(&hum, 24_000, &Format::Flac.into())?;
//! assert_eq!(Clip::from_bytes(flac)?.resampled(16_000).samples.len(), 16_000);
//! # Ok::<(), cosy_audio::Error>(())
//! ```

mod clip;
mod decode;
mod device;
mod encode;
mod error;
mod fade;
mod level;
mod limiter;
mod loudness;
mod pauses;
mod resample;

pub use clip::{Clip, MAX_CLIP_SECONDS};
pub use decode::Reader;
pub use device::{
    Device, Level, MAX_RECORDING_SECONDS, PlayState, Playback, Player, Recorder, input_devices, output_devices,
};
pub use encode::{Chapter, Encoding, Format, SYNTHETIC_NOTICE, Writer, encode};
pub use error::{Error, Result};
pub use fade::{Fader, fade_in, fade_out};
pub use level::{amplitude, decibels, peak, peaks, rms};
pub use limiter::Limiter;
pub use loudness::{Loudness, LoudnessMeter, Target, normalize};
pub use pauses::{Envelope, speech_spans};
pub use resample::{Resampler, resample};
