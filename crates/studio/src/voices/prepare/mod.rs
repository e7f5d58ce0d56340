//! From a recording as people bring it to a clip and transcript that the model can continue from.

mod phrases;
mod quality;
mod transcript;

use std::ops::Range;

use cosy_audio::{Clip, Envelope, Target, normalize};
use cosyvoice::SAMPLE_RATE;

use super::file::tidy;
use super::{Advice, VoiceError};
use crate::Result;
use phrases::Phrases;
pub(super) use transcript::fits as transcript_fits;

const MIN_SECONDS: f64 = 0.7;
/// A longer clip is slower and no better, but is kept whole if that saves its transcript. With the silence that
/// encoding adds, it must stay within the speech tokenizer's 30 s.
const MAX_TRANSCRIBED_SECONDS: f64 = 29.0;
const LEVEL: Target = Target { lufs: -20.0, ceiling_db: -1.0 };

/// Writes down what a clip says, or gives `None` if there is nothing to do it with.
pub(super) type Listener<'a> = &'a dyn Fn(&Clip) -> Result<Option<String>>;

/// A prepared recording, to be looked over and then [added](super::Library::add).
#[derive(Clone, Debug)]
pub struct Draft {
    /// Trimmed and levelled, at 24 kHz.
    pub clip: Clip,
    /// The part of the recording that it comes from, in seconds.
    pub span: Range<f64>,
    /// What exactly this clip says.
    pub transcript: Option<String>,
    pub advice: Vec<Advice>,
}

pub(super) fn prepare(recording: &Clip, transcript: Option<&str>, listen: Listener) -> Result<Draft> {
    if recording.seconds() < MIN_SECONDS {
        return Err(VoiceError::TooShort(recording.seconds()).into());
    }
    let envelope = Envelope::of(&recording.samples, recording.rate);
    let all = Phrases::find(recording, &envelope);
    if all.is_empty() {
        return Err(VoiceError::Silent.into());
    }
    if quality::is_steady(&envelope) {
        return Err(VoiceError::NoSpeech.into());
    }
    if all.speech_seconds() < MIN_SECONDS {
        return Err(VoiceError::TooShort(all.speech_seconds()).into());
    }

    let mut advice = Vec::new();
    let mut given = tidy(transcript);
    if given.take_if(|given| !transcript::fits(given, all.seconds())).is_some() {
        advice.push(Advice::TranscriptMismatch);
    }
    let whole_words = all.without_broken_word(&envelope);
    let usable = whole_words.as_ref().unwrap_or(&all);
    let limit = if given.is_some() { MAX_TRANSCRIBED_SECONDS } else { phrases::BEST_SECONDS.end };
    let best = (usable.seconds() > limit).then(|| usable.best());
    let chosen = best.as_ref().unwrap_or(usable);
    let mut clip = chosen.join().resampled(SAMPLE_RATE);
    normalize(&mut clip.samples, SAMPLE_RATE, LEVEL);

    let cut = best.as_ref().map(|_| Advice::Shortened).or(whole_words.as_ref().map(|_| Advice::CutInsideWord));
    advice.extend(cut);
    advice.extend(quality::assess(chosen.source(), recording.rate, clip.seconds()));

    let fits = |heard: &String| transcript::fits(heard, clip.seconds());
    let hear = || listen(&clip).map(|heard| tidy(heard.as_deref()).filter(fits));
    let transcript = match (given, cut) {
        (Some(given), None) => Some(given),
        // If Whisper and the user disagree about the last word, the cut is not between words and neither is used.
        (Some(given), Some(Advice::CutInsideWord)) => {
            let kept = hear()?.and_then(|heard| transcript::as_far_as_heard(&given, &heard));
            let kept = kept.or_else(|| transcript::up_to_pause(&given, all.speech_seconds(), chosen.pause_after()?));
            advice.extend(kept.is_none().then_some(Advice::TranscriptDropped));
            kept
        }
        (given, _) => {
            let heard = hear()?;
            advice.extend(given.map(|_| Advice::TranscriptDropped));
            advice.extend(heard.as_ref().map(|_| Advice::Transcribed));
            heard
        }
    };
    advice.extend(transcript.is_none().then_some(Advice::NoTranscript));
    Ok(Draft { clip, span: chosen.span(), transcript, advice })
}

#[cfg(test)]
mod tests;
