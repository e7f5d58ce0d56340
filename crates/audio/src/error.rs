use std::io;

use crate::{Format, MAX_CLIP_SECONDS};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong with audio. A `name` is a file's path, or "the audio" for bytes in memory.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {name}: {cause}")]
    Read { name: String, cause: io::Error },
    #[error("{name} is not audio that Cosy can read; use WAV, FLAC, MP3, M4A, Ogg Vorbis or Opus")]
    NotAudio { name: String },
    #[error("{name} uses an encoding that Cosy cannot read ({detail}); convert it to WAV or FLAC")]
    Unsupported { name: String, detail: String },
    #[error("{name} is damaged ({detail}); copy or export it again")]
    Damaged { name: String, detail: String },
    #[error("{name} holds no audio; record or export it again")]
    Empty { name: String },
    #[error("{name} is longer than {} minutes; cut out the part that you need", MAX_CLIP_SECONDS / 60)]
    TooLong { name: String },
    #[error("\"{0}\" is not an audio format that Cosy writes; use wav, wav24, wav-float, flac, mp3, opus, aac or pcm")]
    UnknownFormat(String),
    #[error("cannot tell the audio format from the name {0}; end it with .wav, .flac, .mp3, .opus, .aac or .pcm")]
    UnknownExtension(String),
    #[error("{format} cannot be written at {rate} Hz; use a rate such as 24000, 44100 or 48000")]
    UnsupportedRate { format: Format, rate: u32 },
    #[error("the speech holds values that are not numbers; make it again with another seed")]
    NonFinite,
    #[error("cannot encode the audio ({0}); try WAV")]
    Encode(String),
    #[error("cannot write the audio: {0}")]
    Write(#[source] io::Error),
    #[error("no sound output is available ({0}); connect speakers or headphones, or save to a file")]
    NoOutput(String),
    #[error("no microphone is available ({0}); connect one and allow Cosy to use it, or use a recording")]
    NoInput(String),
    #[error("the sound device \"{0}\" is not connected; plug it in or choose another")]
    UnknownDevice(String),
    #[error("the sound device stopped working ({0}); plug it in again or choose another")]
    DeviceLost(String),
    #[error("the microphone gave only silence; unmute it and allow Cosy to use it in the system's privacy settings")]
    MutedInput,
}

impl Error {
    pub(crate) fn encoding(cause: impl std::fmt::Display) -> Self {
        Self::Encode(cause.to_string())
    }
}
