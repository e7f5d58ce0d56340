//! Keeping a transcript true to its clip. The model speaks any words of it that the clip lacks, and skips text
//! when the clip has words that the transcript lacks, so no transcript is better than a doubtful one.

use std::ops::RangeInclusive;

use cosy_text::words;
use cosyvoice::TOKENS_PER_SECOND;

use crate::voices::file::tidy;

const SPEECH_TOKENS_PER_TEXT_TOKEN: RangeInclusive<f64> = 2.0..=20.0;
/// Stands in for a model's tokenizer, since a voice serves every model.
const TEXT_TOKENS_PER_WORD: f64 = 1.25;
const PUNCTUATION: [char; 14] = [',', '.', ';', ':', '!', '?', '—', '…', '，', '。', '；', '！', '？', '、'];
/// How far a pause may lie from where an even pace would put its punctuation mark.
const PACE_SLACK_SECONDS: f64 = 0.25;
const PACE_SLACK_SHARE: f64 = 0.15;
/// By how many words Whisper's count may differ from the user's.
const WORD_SLACK: usize = 2;

/// Whether anybody could say this in `seconds`.
pub(in crate::voices) fn fits(transcript: &str, seconds: f64) -> bool {
    let text_tokens = words(transcript).len() as f64 * TEXT_TOKENS_PER_WORD + 1.0;
    SPEECH_TOKENS_PER_TEXT_TOKEN.contains(&(seconds * f64::from(TOKENS_PER_SECOND) / text_tokens))
}

/// The start of `given`, up to the last word that was `heard`. The user's spelling is better than Whisper's.
pub(super) fn as_far_as_heard(given: &str, heard: &str) -> Option<String> {
    let heard = words(heard);
    let ends = given.char_indices().filter(|&(_, c)| !c.is_ascii_alphanumeric()).map(|(index, _)| index);
    let (_, end) = ends
        .map(|end| (words(&given[..end]), end))
        .filter(|(said, _)| said.last() == heard.last())
        .map(|(said, end)| (said.len().abs_diff(heard.len()), end))
        .filter(|&(difference, _)| difference <= WORD_SLACK)
        .min()?;
    tidy(Some(&given[..end]))
}

/// The start of `given`, which takes `seconds` to say, up to a pause after `pause_at` of them. It is known only if
/// exactly one punctuation mark belongs there.
pub(super) fn up_to_pause(given: &str, seconds: f64, pause_at: f64) -> Option<String> {
    let letters = |text: &str| words(text).iter().map(|word| word.chars().count()).sum::<usize>();
    let all = letters(given);
    let slack = PACE_SLACK_SECONDS + PACE_SLACK_SHARE * (seconds - pause_at);
    let mut marks: Vec<(usize, usize)> = given
        .match_indices(PUNCTUATION)
        .map(|(end, _)| (letters(&given[..end]), end))
        .filter(|&(said, _)| said < all && (seconds * said as f64 / all as f64 - pause_at).abs() < slack)
        .collect();
    marks.dedup_by_key(|(said, _)| *said);
    if let [(_, end)] = marks[..] { tidy(Some(&given[..end])) } else { None }
}
