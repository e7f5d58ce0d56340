//! `cosy batch` on the demo model, with short lines and few steps.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};

use common::{Run, Sandbox};
use cosy_audio::{Clip, speech_spans};
use serde_json::Value;

const WORDS: [&str; 8] = ["Yes", "No", "Stop", "Wait", "Come", "Look", "Run", "Help"];

fn arguments<'a>(script: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["batch", script, "-o", "out", "--model", "mini", "--steps", "2", "--json"], more].concat()
}

fn batch(sandbox: &Sandbox, script: &str, more: &[&str]) -> Run {
    sandbox.run(&arguments(script, more))
}

fn with_script(name: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path(name), text).unwrap();
    sandbox
}

fn table(lines: usize) -> String {
    WORDS.iter().take(lines).fold("id,text\n".into(), |table, word| format!("{table}{word},{word} now.\n"))
}

/// The ids of the lines that a run finished.
fn finished(events: &str) -> Vec<String> {
    let events = events.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    events.filter(|event| event["event"] == "line").map(|event| event["id"].as_str().unwrap().into()).collect()
}

/// The visible files of the output folder.
fn files(sandbox: &Sandbox) -> BTreeMap<String, Vec<u8>> {
    let paths =
        fs::read_dir(sandbox.path("out")).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    paths.map(|path| (path.file_name().unwrap().to_str().unwrap().into(), fs::read(&path).unwrap())).collect()
}

fn manifest(sandbox: &Sandbox) -> Value {
    serde_json::from_slice::<Value>(&files(sandbox)["manifest.json"]).unwrap()["lines"].take()
}

#[test]
fn a_killed_job_and_a_sharded_one_end_with_the_same_files_and_redo_nothing() {
    let killed = with_script("s.csv", &table(8));
    let mut done = Vec::new();
    for _ in 0..2 {
        let mut child = killed.command(&arguments("s.csv", &["--join"])).spawn().unwrap();
        for event in BufReader::new(child.stdout.take().unwrap()).lines() {
            done.extend(finished(&event.unwrap()).into_iter().inspect(|_| child.kill().unwrap()));
        }
        child.wait().unwrap();
    }
    done.extend(finished(batch(&killed, "s.csv", &["--join"]).succeeds().text()));
    assert!(done.iter().all(|id| done.iter().filter(|other| *other == id).count() == 1), "{done:?}");
    assert_eq!(files(&killed).len(), 8 + 1 + 2);

    let sharded = with_script("s.csv", &table(8));
    let shards =
        ["1/2", "2/2"].map(|shard| sharded.command(&arguments("s.csv", &["--join", "--shard", shard])).spawn());
    for shard in shards {
        let output = shard.unwrap().wait_with_output().unwrap();
        assert!(output.status.success());
        assert_eq!(finished(&String::from_utf8(output.stdout).unwrap()).len(), 4);
    }
    assert!(files(&sharded) == files(&killed));
}

#[test]
fn only_what_changed_is_done_again() {
    let sandbox = with_script("s.csv", &table(3));
    let spoken = |more: &[&str]| batch(&sandbox, "s.csv", more).succeeds().json()["summary"]["spoken"].take();
    assert_eq!(spoken(&[]), 3);
    let first = files(&sandbox);
    assert!(!batch(&sandbox, "s.csv", &[]).succeeds().text().contains("\"event\":\"file\""));

    fs::remove_dir_all(sandbox.path("out/.cosy/audio")).unwrap();
    fs::remove_file(sandbox.path("out/No.wav")).unwrap();
    assert_eq!(spoken(&[]), 0);
    assert!(files(&sandbox) == first, "stored tokens give the same audio");

    assert_eq!(spoken(&["--redo", "No"]), 1);
    assert!(files(&sandbox)["No.wav"] != first["No.wav"]);
    assert_eq!(spoken(&["--only", "No", "--takes", "3"]), 1);
    assert!(fs::read(sandbox.path("out/takes/No.take1.wav")).unwrap() == first["No.wav"]);
    assert_eq!(spoken(&["--pick", "No=1"]), 0);
    assert!(files(&sandbox) == first);

    fs::write(sandbox.path("s.csv"), table(3).replace("No now", "Not now")).unwrap();
    assert_eq!(finished(batch(&sandbox, "s.csv", &[]).succeeds().text()), ["No"]);
    assert_eq!(spoken(&["--audiobook"]), 0);
    assert_eq!(Clip::open(&sandbox.path("out/Yes.mp3")).unwrap().rate, 44_100);
}

#[test]
fn the_manifests_seed_gives_the_same_audio_with_say() {
    let sandbox = with_script("s.csv", "text,voice,speed\nWe left.,bass,1.2");
    batch(&sandbox, "s.csv", &[]).succeeds();
    let seed = manifest(&sandbox)[0]["seed"].to_string();
    let say =
        ["say", "We left.", "--voice", "bass", "--speed", "1.2", "--steps", "2", "--seed", &seed, "-o", "said.wav"];
    sandbox.run(&say).succeeds();
    let [said, batched] = ["said.wav", "out/0001.wav"].map(|name| Clip::open(&sandbox.path(name)).unwrap());
    assert!(said == batched);
}

#[test]
fn every_problem_is_listed_before_any_work() {
    let sandbox = with_script("s.csv", "id,text,voice,speed\na,Hi.,nobody,\na,Hi.,,\nA,Hi.,,fast\nb,...,,\n");
    fs::write(sandbox.path("out"), "").unwrap();
    let run = batch(&sandbox, "s.csv", &[]).fails(1, "6 problems");
    for words in
        ["cannot write to out", "row 2: ", "nobody", "row 3: the id", "row 4: the speed", "row 4: its file", "row 5: "]
    {
        assert!(run.stderr.contains(words), "{words}: {}", run.stderr);
    }
}

#[test]
fn a_dry_run_writes_nothing_and_shows_who_speaks() {
    let sandbox = with_script("s.txt", "Anna: Hello.\nBass: Hi.\nNote: none.");
    let plan = batch(&sandbox, "s.txt", &["--dry-run", "--cast", "anna=bass"]).succeeds().json();
    assert_eq!(plan["estimate"]["voices"], serde_json::json!({ "alto": 1, "bass": 2 }));
    assert_eq!((&plan["estimate"]["uncast"][0], &plan["files"][0]), (&"Note".into(), &"s.wav".into()));
    assert!(!sandbox.path("out").exists());
}

#[test]
fn ids_stay_inside_the_folder_and_stay_text() {
    let sandbox = with_script("s.csv", "id,text\n../x,Yes.\na/b,Yes.\n=1+1,Yes.\nCON,Yes.");
    batch(&sandbox, "s.csv", &[]).succeeds();
    let files = files(&sandbox);
    let names = ["=1+1.wav", "_._x.wav", "_CON.wav", "a_b.wav", "manifest.csv", "manifest.json"];
    assert_eq!(files.keys().collect::<Vec<_>>(), names);
    let table = String::from_utf8_lossy(&files["manifest.csv"]);
    assert!(table.contains("\n\"'=1+1\"") && !table.contains("\"="), "{table}");
    assert_eq!(manifest(&sandbox)[2]["id"], "=1+1");
}

#[test]
fn a_file_that_is_not_cosys_is_kept() {
    let sandbox = with_script("s.csv", &table(1));
    fs::create_dir(sandbox.path("out")).unwrap();
    fs::write(sandbox.path("out/Yes.wav"), "mine").unwrap();
    batch(&sandbox, "s.csv", &[]).fails(1, "Yes.wav is not as Cosy wrote it");
    assert_eq!(files(&sandbox)["Yes.wav"], b"mine");
    batch(&sandbox, "s.csv", &["--overwrite"]).succeeds();

    fs::write(sandbox.path("out/Yes.wav"), "edited").unwrap();
    batch(&sandbox, "s.csv", &[]).succeeds();
    batch(&sandbox, "s.csv", &["--redo", "Yes"]).fails(1, "Yes.wav is not as Cosy wrote it");
    assert_eq!(files(&sandbox)["Yes.wav"], b"edited");

    fs::write(sandbox.path("out/f.srt"), "00:00:01,000 --> 00:00:02,000\nHi.").unwrap();
    batch(&sandbox, "out/f.srt", &["--subtitles", "--overwrite"]).fails(1, "is the script");
}

#[test]
fn a_character_who_was_left_without_a_voice_is_named() {
    let sandbox = with_script("s.csv", "character,text\nGuard,Move along now.\nCook,Soup is ready.");
    let run = batch(&sandbox, "s.csv", &["--cast", "Gaurd=bass", "--cast", "Cook=alto"]).succeeds();
    assert!(run.stderr.contains("Without a voice (see --cast): Guard\n"), "{}", run.stderr);
}

#[test]
fn cues_start_on_time_and_are_hurried_only_so_far() {
    let cues = |ends: [u64; 3]| {
        let cue = |(start, end): (u64, u64)| {
            format!("00:{start:02}.000 --> 00:{:02}.{:03}\nWe left before dawn.\n\n", start + end / 1000, end % 1000)
        };
        format!("WEBVTT\n\n{}", [1, 6, 11].into_iter().zip(ends).map(cue).collect::<String>())
    };
    let sandbox = with_script("f.vtt", &cues([4000; 3]));
    batch(&sandbox, "f.vtt", &[]).succeeds();
    let natural = manifest(&sandbox)[0]["seconds"].as_f64().unwrap();
    let tight = (natural * 1000.0 / 1.15) as u64;
    fs::write(sandbox.path("f.vtt"), cues([4000, tight, 300])).unwrap();
    let summary = batch(&sandbox, "f.vtt", &[]).succeeds().json()["summary"].take();

    let lines = manifest(&sandbox);
    let seconds = |line: usize| lines[line]["seconds"].as_f64().unwrap();
    assert!(seconds(1) <= tight as f64 / 1000.0 + 0.05 && lines[1]["verdict"] == "ok", "{lines}");
    assert!((natural / seconds(2) - 1.3).abs() < 0.05 && lines[2]["verdict"] == "overrun", "{lines}");
    assert_eq!((&summary["spoken"], &summary["overruns"][0]["id"]), (&0.into(), &"0003".into()));
    let track = Clip::open(&sandbox.path("out/f.wav")).unwrap();
    let starts: Vec<_> =
        speech_spans(&track.samples, track.rate).iter().map(|span| span.start as f64 / 24_000.0).collect();
    assert!([1.0, 6.0, 11.0].iter().all(|cue| starts.iter().any(|start| (start - cue).abs() < 0.3)), "{starts:?}");
}

#[test]
fn a_line_that_cannot_be_spoken_is_listed_and_the_rest_finish() {
    // The demo model reads a tag out, and this one takes far longer than any tag may.
    let sandbox = with_script("s.csv", &format!("id,text\nbad,<{}>\ngood,Yes.", "hello".repeat(16)));
    let run = batch(&sandbox, "s.csv", &[]).fails(1, "1 line failed");
    assert!(run.text().contains(r#""failed":[{"id":"bad""#), "{}", run.text());
    assert_eq!(files(&sandbox).keys().collect::<Vec<_>>(), ["good.wav", "manifest.csv", "manifest.json"]);
}
