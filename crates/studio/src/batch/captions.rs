//! SRT and VTT, timed to exported audio.

use super::Job;
use super::brackets::without_tags;
use super::timeline::Timeline;
use crate::speech::SAMPLE_RATE;

/// Two rows of the usual width.
const CAPTION_COLUMNS: usize = 84;

struct Caption {
    start: u64,
    end: u64,
    text: String,
}

pub(super) fn srt(job: &Job, timeline: &Timeline) -> String {
    // SRT has no escapes, so what a player would take for markup becomes its look-alike.
    let cue = |(number, caption): (usize, Caption)| {
        let text = caption.text.replace('<', "‹").replace('>', "›").replace("{\\", "{ \\");
        format!("{number}\n{} --> {}\n{text}\n\n", clock(caption.start, ','), clock(caption.end, ','))
    };
    (1..).zip(captions(job, timeline)).map(cue).collect()
}

pub(super) fn vtt(job: &Job, timeline: &Timeline) -> String {
    let cue = |caption: Caption| {
        let text = caption.text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        format!("{} --> {}\n{text}\n\n", clock(caption.start, '.'), clock(caption.end, '.'))
    };
    ["WEBVTT\n\n".into()].into_iter().chain(captions(job, timeline).into_iter().map(cue)).collect()
}

fn clock(sample: u64, decimal_mark: char) -> String {
    let ms = sample * 1000 / u64::from(SAMPLE_RATE);
    format!("{:02}:{:02}:{:02}{decimal_mark}{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
}

/// The words as they were typed. A segment's times are exact; a long one's captions share them by their lengths.
fn captions(job: &Job, timeline: &Timeline) -> Vec<Caption> {
    let mut captions = Vec::new();
    for placed in &timeline.placed {
        let Some(speech) = job.speech(placed.task.line) else { continue };
        for (segment, spoken) in speech.segments.iter().zip(&placed.audio.take.segments) {
            let texts = split(&without_tags(&speech.text[segment.source.clone()]));
            let total: usize = texts.iter().map(String::len).sum();
            let at =
                |shown: usize| placed.start + spoken.start + (spoken.end - spoken.start) * shown as u64 / total as u64;
            let mut shown = 0;
            for text in texts {
                let start = at(shown);
                shown += text.len();
                captions.push(Caption { start, end: at(shown), text });
            }
        }
    }
    captions.sort_by_key(|caption| caption.start);
    captions
}

/// Cuts text into captions of about equal width, between words where there are any.
fn split(text: &str) -> Vec<String> {
    let is_wide = |c: char| ('\u{3000}'..='\u{9fff}').contains(&c) || ('\u{ff00}'..='\u{ffef}').contains(&c);
    let columns = |text: &str| text.chars().map(|c| 1 + usize::from(is_wide(c))).sum::<usize>();
    let width = columns(text).div_ceil(columns(text).div_ceil(CAPTION_COLUMNS).max(1));
    let mut captions: Vec<String> = Vec::new();
    for word in text.split_inclusive(|c| c == ' ' || is_wide(c)) {
        match captions.last_mut() {
            Some(caption) if columns(caption) < width || !word.contains(char::is_alphanumeric) => {
                caption.push_str(word)
            }
            _ => captions.push(word.into()),
        }
    }
    captions.iter().map(|caption| caption.trim().into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_sentence_is_shown_in_even_parts() {
        let text = "word ".repeat(40);
        assert_eq!(split(text.trim()).iter().map(String::len).collect::<Vec<_>>(), [69, 69, 59]);
        assert_eq!(split(&"雨".repeat(50)), ["雨".repeat(25), "雨".repeat(25)]);
    }
}
