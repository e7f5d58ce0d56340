//! How long a text should take to say.

use cosy_text::Segment;
use cosyvoice::TOKENS_PER_SECOND;

use super::Fault;

/// Silence around the words of a segment.
const MARGIN_SECONDS: f64 = 0.3;
/// A tag may be one phone or a long laugh.
const TAG_SECONDS: f64 = 0.1;
const LONGEST_TAG_SECONDS: f64 = 2.0;

/// Roughly how long these segments last, pauses included.
pub fn estimate_seconds(segments: &[Segment], speed: f32) -> f64 {
    let seconds = |segment: &Segment| {
        let (words, tags) = measure(&segment.text);
        let pauses = segment.pause_before + segment.pause_after.duration();
        (words + tags * TAG_SECONDS + MARGIN_SECONDS) / f64::from(speed) + pauses.as_secs_f64()
    };
    segments.iter().map(seconds).sum()
}

/// Whether a segment holds a tag such as `[breath]` or `<strong>`.
pub(crate) fn has_tags(text: &str) -> bool {
    measure(text).1 > 0.0
}

/// Fails a take whose length no speaker would give this text. An instruction may ask for an extreme pace.
pub(super) fn check_length(text: &str, speech_tokens: usize, is_instructed: bool) -> Result<(), Fault> {
    let (words, tags) = measure(text);
    let (fastest, slowest) = if is_instructed { (0.3, 4.0) } else { (0.4, 2.5) };
    match speech_tokens as f64 / f64::from(TOKENS_PER_SECOND) {
        seconds if seconds == 0.0 || seconds < words * fastest => Err(Fault::TooShort),
        seconds if seconds > words * slowest + (tags + 1.0) * LONGEST_TAG_SECONDS => Err(Fault::TooLong),
        _ => Ok(()),
    }
}

/// The seconds that the words take at an ordinary pace, and the number of tags.
fn measure(text: &str) -> (f64, f64) {
    let (mut seconds, mut tags) = (0.0, 0.0);
    for piece in text.split_inclusive([']', '>']) {
        let tag =
            piece.rfind(['[', '<']).filter(|&at| piece.ends_with([']', '>']) && !piece[at..].contains([' ', '|']));
        tags += f64::from(u8::from(tag.is_some()));
        seconds += piece[..tag.unwrap_or(piece.len())].chars().map(character_seconds).sum::<f64>();
    }
    (seconds, tags)
}

fn character_seconds(character: char) -> f64 {
    match character {
        '\u{3041}'..='\u{30ff}' => 0.12,
        '\u{ac00}'..='\u{d7a3}' => 0.16,
        '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}' => 0.22,
        _ if character.is_numeric() => 0.3,
        // Capitals may be spelled out.
        _ if character.is_uppercase() => 0.1,
        _ if character.is_alphabetic() => 0.07,
        _ => 0.0,
    }
}
