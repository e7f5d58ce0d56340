use std::fmt;

use serde::{Deserialize, Serialize};

/// Something that a user should know about a voice. It displays as one sentence, and serialises as a stable code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Advice {
    /// The recording is distorted by too high a level.
    Clipped,
    /// The background is loud.
    Noisy,
    /// There is little speech to learn from.
    Short,
    /// The level had to be raised a long way.
    Quiet,
    /// The sample rate is a telephone's.
    Muffled,
    /// Only the best part of a long recording is used.
    Shortened,
    /// The recording stopped inside a word, which was removed.
    CutInsideWord,
    /// The given transcript is far too long or short for the recording, and is not used.
    TranscriptMismatch,
    /// The given transcript covers speech that was cut, and is not used.
    TranscriptDropped,
    /// Whisper wrote the transcript.
    Transcribed,
    /// There is no transcript, so the voice speaks in cross-lingual mode.
    NoTranscript,
    /// The voice came without its clip, so it cannot be encoded for another model.
    NoClip,
}

impl fmt::Display for Advice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Clipped => "The recording is distorted because it was too loud; record further from the microphone.",
            Self::Noisy => "The recording has background noise, which the voice will copy; a quiet room is better.",
            Self::Short => "The recording is short; 5 to 15 seconds of speech give a closer likeness.",
            Self::Quiet => "The recording is very quiet and was turned up; record closer to the microphone.",
            Self::Muffled => "The recording has telephone quality, so the voice will be muffled; 16 kHz or more is better.",
            Self::Shortened => "The recording is long, so its clearest 5 to 15 seconds are used.",
            Self::CutInsideWord => "The recording stops inside a word, so it was cut a little earlier.",
            Self::TranscriptMismatch => {
                "The transcript is too long or too short for the recording and is not used; give exactly the words spoken."
            }
            Self::TranscriptDropped => "The transcript covers speech that was cut, so it is not used.",
            Self::Transcribed => "The transcript was written automatically; correct it if a word is wrong.",
            Self::NoTranscript => {
                "Without a transcript the voice keeps its sound but less of its accent; type one, or install Whisper."
            }
            Self::NoClip => {
                "This voice has no recording, so it is right only with the model it was made for; if you can, add it again from the recording."
            }
        })
    }
}
