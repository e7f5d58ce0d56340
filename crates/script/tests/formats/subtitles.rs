use cosy_script::Cue;

use crate::{read, texts, without_rows};

pub const CLEAN: &str = "1\n00:00:01,000 --> 00:00:02,500\nTom & I left.\n\n2\n00:01:03,000 --> 00:01:04,000\n42\n\n";

#[test]
fn subtitles_as_editors_save_them_give_the_clean_result() {
    let clean = without_rows(read("s.srt", CLEAN).unwrap());
    assert_eq!(texts(&clean), ["Tom & I left.", "42"]);
    assert_eq!(clean.lines[1].cue, Some(Cue { start_ms: 63_000, end_ms: 64_000 }));
    assert_eq!((clean.lines[1].chapter, &*clean.chapters[0].id), (Some(0), "s"));
    let saved = [
        ("s.srt", format!("\u{feff}{}", CLEAN.trim_end().replace('\n', "\r\n"))),
        ("s.srt", CLEAN.replace('\n', "\n\n").replace("\n\n42", "\n42")),
        ("s.srt", CLEAN.replace("\n\n", "\n")),
        ("s.srt", CLEAN.replace("Tom & I", "{\\an8}<font color=\"red\"><i>Tom</i></font> &amp;\n- I")),
        (
            "s.vtt",
            "WEBVTT - Film\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nlast\n01:03.000 --> 01:04.000\n42\n\n\
            NOTE not\nspoken\n\nfirst\n00:01.000 --> 00:02.5 align:start\n<c.loud>Tom</c> & <00:01.500>I left."
                .into(),
        ),
    ];
    for (name, text) in saved {
        assert_eq!(without_rows(read(name, &text).unwrap()), clean, "{text}");
    }
}

#[test]
fn speakers_in_one_cue_share_its_time() {
    let script = read("s.vtt", "WEBVTT\n\n00:00.000 --> 00:03.000\n<v Anna>Hi, <b Bob.\n<v.loud Bob>Hullo").unwrap();
    let turns: Vec<_> = script.lines.iter().map(|line| (line.speaker.as_deref().unwrap(), &*line.text)).collect();
    assert_eq!(turns.last(), Some(&("Bob", "Hullo")), "{turns:?}");
    assert_eq!(turns[0], ("Anna", "Hi, <b Bob."));
    let [first, second] = [0, 1].map(|index| script.lines[index].cue.unwrap());
    assert_eq!((first.start_ms, first.end_ms, second.end_ms), (0, second.start_ms, 3000));
}

#[test]
fn a_speakers_dash_is_dropped_and_a_minus_sign_is_not() {
    let script = read("s.srt", "0:01 --> 0:02\n-Anna: How cold?\n-Bob: Very.\n\n0:03 --> 0:04\n-5 at most.").unwrap();
    assert_eq!(texts(&script), ["Anna: How cold?", "Bob: Very.", "-5 at most."]);
}

#[test]
fn broken_times_are_reported_and_not_spoken() {
    let broken = format!("{CLEAN}3\n00:02:00,000 -> 00:02:01,000\nA.\n\n4\n00:03:00,000 --> 00:02:59,000\nB.");
    let problems = read("s.srt", broken).unwrap_err().0;
    assert_eq!(problems.iter().map(|problem| problem.place.row).collect::<Vec<_>>(), [10, 14]);
    assert!(read("s.srt", "1\n99:00:00,000 --> 99:00:01,000\nA.").unwrap_err().to_string().contains("24 hours"));
}
