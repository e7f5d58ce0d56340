//! The same words in another voice.

use std::path::Path;

use cosy_audio::{Reader, speech_spans};
use cosy_frontend::{FEATURE_RATE, MIN_SECONDS, SpeechTokenizer};
use cosyvoice::{Cancel, Delivery, TOKENS_PER_SECOND, Voice};

use super::engine::{Engine, Pace};
use super::finish::{Track, Treatment};
use super::perform::LEVEL_RANGE_DB;
use super::{Fault, Sink, Speaker, TakeError, check_speed};
use crate::{Code, Error, Result};

/// About the length of a long sentence. Flow's cost grows with the square of it.
const PIECE_SECONDS: f64 = 15.0;

impl Speaker {
    /// Says what a recording of any length says, with its timing, in another voice. Returns the number of samples.
    pub fn convert(&self, clip: &Path, voice: &Voice, speed: f32, cancel: &Cancel, sink: &mut dyn Sink) -> Result<u64> {
        check_speed(speed)?;
        self.model().check_conversion()?;
        let reader = Reader::open(clip)?;
        let mut tokenizer = SpeechTokenizer::load(&self.model().files.frontend()?.speech_tokenizer)?;
        let mut track = Track::new(sink, cancel);
        let (mut seconds, mut token_count, mut has_speech) = (0.0, 0, false);
        for (index, piece) in reader.pieces(PIECE_SECONDS).enumerate() {
            let piece = piece?.resampled(FEATURE_RATE);
            seconds += piece.seconds();
            // Counting from the start keeps rounding from drifting a long recording out of step with its picture.
            let wanted = (seconds * f64::from(TOKENS_PER_SECOND)).round() as usize - token_count;
            token_count += wanted;
            if piece.seconds() < MIN_SECONDS || speech_spans(&piece.samples, piece.rate).is_empty() {
                track.pause(std::time::Duration::from_secs_f32(wanted as f32 / TOKENS_PER_SECOND as f32 / speed))?;
                continue;
            }
            has_speech = true;
            let mut tokens = tokenizer.tokens(&piece.samples)?;
            tokens.resize(wanted, tokens.last().copied().unwrap_or_default());
            let pace = Pace { speed, delivery: Delivery::Whole };
            // A piece may hold one word and a long pause.
            let treatment = Treatment { index, delivery: pace.delivery, range_db: LEVEL_RANGE_DB, may_be_silent: true };
            let render = |cancel: &Cancel, sink: &mut dyn FnMut(&[f32])| {
                self.engine.render(voice, &tokens, pace, cancel, sink).map(Ok)
            };
            track.record(treatment, render)?.map_err(TakeError::Unrenderable)?;
        }
        if !has_speech {
            let message = format!("{} is silent or too short; give a recording of speech", clip.display());
            return Err(Error::new(Code::BadClip, message));
        }
        if track.has_sound { Ok(track.position) } else { Err(TakeError::Unrenderable(Fault::Silent).into()) }
    }
}
