//! Seeded random scripts: what is written is read back, and damage never panics.

use fastrand::Rng;

use crate::{documents, read, subtitles, tables, texts};

fn words(rng: &mut Rng, count: usize, pool: &[&str]) -> String {
    (0..count).map(|_| pool[rng.usize(..pool.len())]).collect::<Vec<_>>().join(" ")
}

#[test]
fn any_quoted_table_is_read_back() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let pool = ["a,b", "c;d", "\"q\"", "5\"", "é", "雨", "=1+1", "x|y", "text"];
        let cells: Vec<_> = (0..rng.usize(1..6)).map(|_| words(rng, 3, &pool)).collect();
        let (separator, newline) = ([",", ";", "\t", "|"][rng.usize(..4)], ["\n", "\r\n", "\r"][rng.usize(..3)]);
        let mut table = format!("id{separator}text");
        for (id, cell) in cells.iter().enumerate() {
            let quoted = cell.replace('"', "\"\"").replacen(" a", &format!("{newline}a"), 1);
            table += &format!("{}{id}{separator}\"{quoted}\"", newline.repeat(rng.usize(1..3)));
        }
        assert_eq!(texts(&read("t.csv", &table).unwrap()), cells, "seed {seed}");
    }
}

#[test]
fn any_subtitles_are_read_back_with_their_times() {
    let clock =
        |ms: u64| format!("{:02}:{:02}:{:02},{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000);
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (mut file, mut expected, mut end) = (String::new(), Vec::new(), 0);
        for number in 1..rng.usize(2..8) {
            let start = end + rng.u64(..2_000_000);
            end = start + rng.u64(1..9000);
            let count = rng.usize(1..4);
            let text = words(rng, count, &["7", "a<b", "雨", "10:30", "NOTE", "&"]);
            file += &format!(
                "{number}\n{} --> {}\n<i>{text}</i>{}",
                clock(start),
                clock(end),
                "\n".repeat(rng.usize(1..4))
            );
            expected.push((start, end, text));
        }
        let lines = read("s.srt", &file).unwrap().lines.into_iter();
        let found: Vec<_> =
            lines.map(|line| (line.cue.unwrap().start_ms, line.cue.unwrap().end_ms, line.text)).collect();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn plain_text_loses_no_character() {
    let pool = ["Chapter 2", "word", "End.", "\n", "\n\n", "Anna:", "雨。", "[pause]", "第三章", &"é".repeat(900)];
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let text = words(rng, 60, &pool) + "x";
        let script = cosy_script::from_text("t", &text).unwrap();
        assert_eq!(texts(&script).concat().replace(' ', ""), text.replace([' ', '\n'], ""), "seed {seed}");
    }
}

#[test]
fn damaged_files_give_a_sound_script_or_problems() {
    let marks = ["\"", "\n", "<", ">", "[voice", "]", "-->", ":", "雨", "&", "{\\", "---\n", "#", "9999999999", "/"];
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let mut damage = |clean: &str| {
            let mut text = clean.to_string();
            for _ in 0..4 {
                let at = text.floor_char_boundary(rng.usize(..=text.len()));
                let end = text.floor_char_boundary(at + rng.usize(..3));
                text.replace_range(at..end, marks[rng.usize(..marks.len())]);
            }
            text
        };
        let results = [
            read("f.csv", damage("id,text,speed\na,\"Hi, you.\",1\nb,Bye.,2")),
            read("f.jsonl", damage("{\"text\":\"Hi.\"}\n{\"text\":\"Bye.\",\"seed\":3}")),
            read("f.srt", damage(subtitles::CLEAN)),
            read("f.md", damage("# A\n\n[voice: b] *Hi*\n\n<div>x</div>\n\n- y")),
            read("f.epub", documents::book(&damage(documents::PAGE))),
            read("f.xlsx", tables::workbook(&damage(&tables::sheet_rows("")))),
        ];
        for result in results {
            match result {
                Ok(script) => assert!(texts(&script).iter().all(|text| !text.is_empty() && !text.contains('\n'))),
                Err(problems) => assert!(!problems.0.is_empty(), "seed {seed}"),
            }
        }
    }
}
