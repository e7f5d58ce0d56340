//! SRT and WebVTT, read by one forgiving parser, since real files mix their habits.

use crate::draft::one_line;
use crate::{Cue, Draft, Line, dialogue};

const LONGEST_TAG: usize = 200;

struct Subtitle {
    row: usize,
    cue: Cue,
    markup: String,
}

pub(crate) fn read(text: &str, draft: &mut Draft) {
    let mut subtitles = subtitles(text, draft);
    if subtitles.is_empty() {
        return draft.problem(0, "there is no cue; each needs a line such as 00:00:01,000 --> 00:00:02,500");
    }
    subtitles.sort_by_key(|subtitle| subtitle.cue.start_ms);
    let chapter = Some(draft.chapter(draft.stem.clone(), draft.stem.clone()));
    for Subtitle { row, cue, markup } in subtitles {
        // Speakers who share a cue share its time by how much each says.
        let turns = turns(&markup);
        let total: usize = turns.iter().map(|(_, text)| text.len()).sum();
        let span = cue.end_ms as f64 - cue.start_ms as f64;
        let time_at = |said: usize| (cue.start_ms as f64 + span * said as f64 / total as f64).round() as u64;
        let mut said = 0;
        for (speaker, text) in turns {
            let cue = Some(Cue { start_ms: time_at(said), end_ms: time_at(said + text.len()) });
            said += text.len();
            draft.push(row, Line { text, speaker, chapter, cue, ..Line::default() });
        }
    }
}

fn subtitles(text: &str, draft: &mut Draft) -> Vec<Subtitle> {
    let is_vtt = text.trim_start().starts_with("WEBVTT");
    let mut subtitles: Vec<Subtitle> = Vec::new();
    let mut lines = (1..).zip(text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()));
    let (mut after_blank, mut in_comment) = (true, false);
    while let Some((row, line)) = lines.next().filter(|_| !draft.is_full()) {
        let starts_block = std::mem::replace(&mut after_blank, line.is_empty());
        if line.is_empty() {
            in_comment = false;
        } else if let Some(cue) = timing(line) {
            in_comment = false;
            subtitles.push(Subtitle { row, cue, markup: String::new() });
        } else if in_comment || (is_vtt && starts_block && opens_comment(line)) {
            in_comment = true;
        } else if looks_like_timing(line) {
            draft.problem(row, "the cue's times cannot be read; write them as 00:00:01,000 --> 00:00:02,500");
        } else if let Some(subtitle) = subtitles.last_mut() {
            let is_number = line.bytes().all(|byte| byte.is_ascii_digit());
            let mut ahead = lines.clone().map(|(_, line)| line);
            let next = if starts_block && is_number { ahead.find(|line| !line.is_empty()) } else { ahead.next() };
            let names_next_cue = (is_number || (is_vtt && starts_block)) && next.is_some_and(looks_like_timing);
            if !names_next_cue {
                subtitle.markup.extend([without_dash(line), "\n"]);
            }
        }
    }
    subtitles
}

/// A dash marks a change of speaker, unless it is a minus sign.
fn without_dash(line: &str) -> &str {
    line.strip_prefix(['-', '–']).filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(line)
}

fn opens_comment(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("NOTE" | "STYLE" | "REGION"))
}

fn looks_like_timing(line: &str) -> bool {
    let first_word = line.split([' ', '-']).next().unwrap_or_default();
    let opens_with_time = first_word.contains(',') && first_word.len() >= 12 && milliseconds(first_word).is_some();
    opens_with_time || (line.starts_with(|c: char| c.is_ascii_digit()) && line.contains(':') && line.contains("->"))
}

fn timing(line: &str) -> Option<Cue> {
    let (start, rest) = line.split_once("-->")?;
    Some(Cue { start_ms: milliseconds(start.trim())?, end_ms: milliseconds(rest.split_whitespace().next()?)? })
}

/// Reads `[hours:]minutes:seconds[,fraction]`.
fn milliseconds(time: &str) -> Option<u64> {
    let number = |digits: &str| digits.parse::<u32>().ok().map(u64::from);
    let (clock, fraction) = time.split_once([',', '.']).unwrap_or((time, "0"));
    let fraction = number(format!("{fraction:0<3}").get(..3)?)?;
    let (hours, minutes, seconds) = match clock.split(':').map(number).collect::<Option<Vec<_>>>()?[..] {
        [minutes, seconds] => (0, minutes, seconds),
        [hours, minutes, seconds] if minutes < 60 => (hours, minutes, seconds),
        _ => return None,
    };
    (seconds < 60).then_some(((hours * 60 + minutes) * 60 + seconds) * 1000 + fraction)
}

/// The words of a cue without their tags, with who says them.
fn turns(markup: &str) -> Vec<(Option<String>, String)> {
    let mut voices = vec![(None, String::new())];
    let (mut rest, mut in_reading) = (markup, false);
    while let Some(first) = rest.chars().next() {
        let tag = tag(rest);
        match tag.map(|tag| (tag.split([' ', '.']).next().unwrap_or_default(), tag.split_once(' '))) {
            Some(("v", name)) => voices.push((name.map(|(_, name)| plain(name)), String::new())),
            Some(("rt", _)) => in_reading = true,
            Some(("/rt" | "/ruby", _)) => in_reading = false,
            Some(("br" | "br/", _)) => voices.last_mut().into_iter().for_each(|(_, words)| words.push('\n')),
            None if !in_reading => voices.last_mut().into_iter().for_each(|(_, words)| words.push(first)),
            _ => {}
        }
        rest = &rest[tag.map_or(first.len_utf8(), |tag| tag.len() + 2)..];
    }
    let mut turns = Vec::new();
    for (voice, words) in voices {
        for text in dialogue::turns(&words.replace("\\N", "\n")).iter().map(|turn| plain(turn)) {
            if !text.is_empty() {
                turns.push((voice.clone().or_else(|| dialogue::label(&text).map(|(name, _)| name.into())), text));
            }
        }
    }
    turns
}

/// The inside of the `<i>` or `{\an8}` that opens the text. The brackets of "a <b and c" are no tag.
fn tag(text: &str) -> Option<&str> {
    let close = match text.as_bytes() {
        [b'<', second, ..] if second.is_ascii_alphanumeric() || *second == b'/' => b'>',
        [b'{', b'\\', ..] => b'}',
        _ => return None,
    };
    let inside = &text[1..text.bytes().take(LONGEST_TAG).position(|byte| byte == close)?];
    let name = inside.trim_start_matches('/').split([' ', '.', '/']).next()?.to_lowercase();
    let is_style = ["b", "i", "u", "s", "c", "v", "em", "br", "rt", "ruby", "lang", "font", "span"].contains(&&*name);
    (!inside.contains('<') && (close == b'}' || is_style || milliseconds(inside).is_some())).then_some(inside)
}

fn plain(text: &str) -> String {
    one_line(&html_escape::decode_html_entities(text).replace(['\u{200e}', '\u{200f}'], ""))
}
