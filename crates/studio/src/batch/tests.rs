//! What needs a stand-in for Whisper or a made-up take. The program's own tests run real jobs.

use std::cell::Cell;
use std::fs;
use std::rc::Rc;

use cosy_audio::{Clip, Loudness, Target};
use tempfile::TempDir;

use super::run::Workbench;
use super::store::Record;
use super::verify::Listener;
use super::*;
use crate::models::{MINI, Models};
use crate::speech::{Recording, SpokenSegment, Take};

fn options() -> Options {
    Options { threads: Some(1), steps: 2, ..Options::default() }
}

fn plan(folder: &TempDir, name: &str, text: &str) -> Job {
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    let home = Home::at(folder.path().join("home"));
    let model = Models::new(&home).resolve(Some(MINI)).unwrap();
    let script = cosy_script::read(&path).unwrap();
    Job::plan(script, JobSettings::default(), &folder.path().join("out"), &home, &model, &options()).unwrap()
}

/// Stores a tone as a line's take.
fn make_up(job: &Job, line: usize, seconds: u64) {
    let (speech, end) = (job.speech(line).unwrap(), seconds * 24_000);
    let segment =
        SpokenSegment { text: String::new(), source: 0..0, seed: 1, attempts: 1, tokens: vec![], start: 0, end };
    let take = Take { seed: 1, segments: vec![segment], samples: end };
    let samples = (0..end).map(|at| 0.1 * (at as f32 * 0.1).sin()).collect();
    job.store.save_audio(&speech.key(1), &Recording { take: take.clone(), samples }).unwrap();
    job.store.save_record(&speech.key(1), &Record { take: Some(take), ..Record::default() }).unwrap();
}

fn export(job: &Job, settings: &ExportSettings) -> Exported {
    job.export(settings, &job.folder, &Cancel::default(), &mut drop).unwrap()
}

fn read(job: &Job, name: &str) -> String {
    fs::read_to_string(job.folder.join(name)).unwrap()
}

#[test]
fn only_subtitles_describe_sounds() {
    let folder = TempDir::new().unwrap();
    let film = plan(&folder, "f.srt", "0:01 --> 0:02\n[door slams]\n\n0:03 --> 0:04\n[gasps] Who is it?");
    assert!(film.speech(0).is_none());
    assert_eq!(film.speech(1).unwrap().segments[0].text, "Who is it?");
    assert_eq!(plan(&folder, "b.txt", "He [the king] left.").speech(0).unwrap().text, "He [the king] left.");
}

#[test]
fn a_joined_book_has_its_pauses_marks_captions_and_loudness() {
    let folder = TempDir::new().unwrap();
    let job = plan(&folder, "b.md", "# One\n\nTom & 3 <3.\n\n[pause 3s]\n\nEnd.\n\n# Two");
    [0, 1, 3, 4].into_iter().for_each(|line| make_up(&job, line, 1));
    let loudness = Some(Target::PODCAST);
    export(&job, &ExportSettings { join: true, subtitles: true, pause_ms: 500, loudness, ..ExportSettings::default() });

    let captions = "WEBVTT\n\n00:00:00.000 --> 00:00:01.000\nOne\n\n00:00:02.000 --> 00:00:03.000\nTom &amp; 3 &lt;3.\n\n\
        00:00:06.000 --> 00:00:07.000\nEnd.\n\n00:00:08.500 --> 00:00:09.500\nTwo\n\n";
    assert_eq!(read(&job, "b.vtt"), captions);
    let clip = Clip::open(&job.folder.join("b.wav")).unwrap();
    assert_eq!(clip.seconds(), 9.5);
    assert!((Loudness::of(&clip.samples, clip.rate).lufs.unwrap() + 16.0).abs() < 0.3);
    assert_eq!(Clip::open(&job.folder.join("01-one.wav")).unwrap().seconds(), 7.0);
    let joined = outputs::outputs(&job, &ExportSettings { files: false, ..ExportSettings::default() }).remove(0);
    let marks = timeline::Timeline::of(&job, &joined, &ExportSettings::default()).unwrap().unwrap().marks;
    assert_eq!(marks.iter().map(|mark| (&*mark.title, mark.start)).collect::<Vec<_>>(), [("One", 0.0), ("Two", 9.5)]);
}

#[test]
fn a_chapter_that_lacks_a_line_says_so_in_its_name_until_it_is_whole() {
    let folder = TempDir::new().unwrap();
    let job = plan(&folder, "a.txt", "One.\n\nTwo.");
    let settings = ExportSettings::default();
    make_up(&job, 0, 1);
    assert_eq!(export(&job, &settings).waiting, 1);

    let failed = Record { tries: 1, failure: Some("it was silent".into()), ..Record::default() };
    job.store.save_record(&job.speech(1).unwrap().key(1), &failed).unwrap();
    assert_eq!(export(&job, &settings).files[0], job.folder.join("a.incomplete.wav"));
    assert_eq!(job.summary(&Scope::default(), 0).unwrap().failed[0].place.row, 3);
    assert!(read(&job, "manifest.csv").contains("\"failed\""));

    make_up(&job, 1, 1);
    assert_eq!(export(&job, &settings).files[0], job.folder.join("a.wav"));
    assert!(!job.folder.join("a.incomplete.wav").exists());
}

#[test]
fn a_misheard_line_is_spoken_again_and_its_closest_take_is_kept() {
    let folder = TempDir::new().unwrap();
    let mut job = plan(&folder, "a.csv", "text\nWe left before dawn.");
    job.settings.verify = true;
    let (speaker, cancel) = (Speaker::load(&job.home, &job.model, &options()).unwrap(), Cancel::default());
    let run = |answers: &'static [&str]| {
        let asked = Rc::new(Cell::new(0));
        let count = asked.clone();
        let listener = Listener(Box::new(move |_, _, _| Ok(answers[count.replace(count.get() + 1)].into())));
        let tasks = job.pending(&Scope::default()).unwrap();
        Workbench::new(&job, &speaker, Some(listener), &tasks, &cancel).unwrap().work(&tasks, &mut |_| Ok(())).unwrap();
        assert_eq!(asked.get(), answers.len());
        job.standing(job.chosen(0)).unwrap()
    };
    let speech = job.speech(0).unwrap();

    let doubted = run(&["Hello.", "We left dawn.", "We."]);
    assert!(matches!(doubted.state, LineState::Failed { reason } if reason.contains("\"We left dawn.\"")));
    assert_eq!(doubted.audio.unwrap().take.seed, speech.seed(1, 1));
    let passed = run(&["we left before dawn"]);
    assert!(matches!(passed.state, LineState::Done { seed, .. } if seed == speech.seed(1, 3)));
}

#[test]
fn twin_lines_share_a_take_until_one_is_redone() {
    let folder = TempDir::new().unwrap();
    let job = plan(&folder, "a.csv", "id,text\na,Yes.\nb,Yes.");
    make_up(&job, 0, 1);
    job.redo("b").unwrap();
    let again = plan(&folder, "a.csv", "id,text\nnew,No.\na,Yes.\nb,Yes.");
    let done = LineState::Done { seconds: 1.0, seed: 1, overruns: false };
    assert_eq!(again.states().unwrap(), [LineState::Waiting, done.clone(), LineState::Waiting]);
    again.pick("b", 1).unwrap();
    assert_eq!(again.state(2).unwrap(), done);
}

#[test]
fn a_job_folder_of_format_1_still_opens() {
    let folder = TempDir::new().unwrap();
    let job = plan(&folder, "a.csv", "id,text\na,Yes.");
    let record = r#"{"version":1,"tries":1,"hearing":null,"failure":null,"take":{"seed":7,"samples":2,"segments":
        [{"text":"Yes.","source":{"start":0,"end":4},"seed":7,"attempts":1,"tokens":[1,2],"start":0,"end":2}]}}"#;
    let key = "83c39f22177f4315d9b888ae65d77763";
    assert_eq!(job.speech(0).unwrap().key(1), key, "takes from earlier releases would no longer be found");
    crate::files::write(&job.folder.join(format!(".cosy/takes/{key}.json")), record.as_bytes()).unwrap();
    crate::files::write(&job.folder.join(format!(".cosy/audio/{key}-7.f32")), &[0, 0, 0, 63, 0, 0, 0, 191]).unwrap();
    assert_eq!(job.samples("a").unwrap(), [0.5, -0.5]);
}
