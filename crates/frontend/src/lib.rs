//! Turns a recording into what CosyVoice3 needs to speak in its voice: speech tokens, a mel and a speaker vector.
//!
//! The features are computed here. The two networks run on ONNX Runtime, which is embedded in this crate and
//! loaded only when a [`Frontend`] or a [`SpeechTokenizer`] is.

mod encoder;
mod error;
mod features;
mod files;
mod mel;
mod network;
mod runtime;

pub use encoder::{Encoded, FEATURE_RATE, Frontend, MAX_SECONDS, MIN_SECONDS, SpeechTokenizer};
pub use error::{Error, Result};
pub use features::{MEL_BINS, kaldi_fbank, prompt_mel, whisper_log_mel};
pub use files::{FrontendFiles, OnnxFile};
pub use runtime::{disable_telemetry, set_cache_dir, unpack_runtime};
