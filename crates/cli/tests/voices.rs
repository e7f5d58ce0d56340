//! `cosy voice`, as a user meets it.

mod common;

use std::time::Duration;

use common::{Sandbox, repository};
use cosyvoice::MINI_VOICES;

const BASS: &str = MINI_VOICES[1].transcript;

fn listed(sandbox: &Sandbox) -> Vec<serde_json::Value> {
    let run = sandbox.run(&["voice", "list", "--json"]).succeeds();
    run.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_voice_is_added_shared_and_speaks_as_its_recording_does() {
    let (mine, theirs, clip) = (Sandbox::new(), Sandbox::new(), repository("models/mini/voices/bass.wav"));
    let added = mine.run(&["voice", "add", "Grandad", &clip, "--text", BASS, "--json"]).succeeds().json();
    assert_eq!((added["voice"]["transcript"].as_str(), &added["advice"]), (Some(BASS), &serde_json::json!([])));
    mine.run(&["voice", "add", "grandad", &clip]).fails(1, "already a voice called \"Grandad\"");
    mine.run(&["voice", "export", "grandad"]).succeeds();
    mine.run(&["voice", "export", "grandad"]).fails(1, "--replace");

    theirs.run(&["voice", "import", mine.path("Grandad.cosyvoice").to_str().unwrap()]).succeeds();
    theirs.run(&["voice", "use", "grandad"]).succeeds();
    assert!(theirs.run(&["voice", "list"]).text().contains("* Grandad"));

    let say = ["say", "Good day.", "--model", "mini", "--seed", "1", "--steps", "2", "-o", "-"];
    let from_recording = mine.run(&[&say[..], &["--ref", &clip, "--ref-text", BASS]].concat()).succeeds().stdout;
    assert!(theirs.run(&say).succeeds().stdout == from_recording);
}

#[test]
fn a_removed_voice_can_be_restored() {
    let sandbox = Sandbox::new();
    let added = sandbox.run(&["voice", "add", "memo", &repository("testdata/audio/alto.m4a")]).succeeds();
    assert!(added.stderr.contains("Without a transcript"), "{}", added.stderr);
    sandbox.run(&["voice", "transcript", "memo", "THE MORNING TRAIN LEFT THE STATION"]).succeeds();
    sandbox.run(&["voice", "remove", "memo"]).succeeds();
    sandbox.run(&["voice", "transcript", "memo"]).fails(1, "the voices are alto, bass");
    sandbox.run(&["voice", "restore", "memo"]).succeeds();
    assert_eq!(sandbox.run(&["voice", "transcript", "memo"]).text(), "The morning train left the station.\n");
}

#[test]
fn what_cannot_be_a_voice_is_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    let wav = |samples| cosy_audio::Clip { samples, rate: 16_000 }.to_wav();
    for (content, cause) in
        [(wav(vec![0.3; 160]), "too short"), (wav(vec![0.0; 80_000]), "silent"), (b"Hello.".to_vec(), "not audio")]
    {
        std::fs::write(sandbox.path("clip.wav"), content).unwrap();
        sandbox.run(&["voice", "add", "x", "clip.wav"]).fails(1, cause);
    }
    sandbox.run(&["voice", "import", "clip.wav"]).fails(1, "not a voice file");
    assert_eq!(listed(&sandbox).len(), 2);
}

#[test]
fn writers_killed_at_any_moment_leave_the_voice_whole() {
    let sandbox = Sandbox::new();
    sandbox.run(&["voice", "add", "x", &repository("models/mini/voices/bass.wav"), "--text", BASS]).succeeds();
    let other = "Another sentence of about that length.";
    for round in 0..12 {
        let mut writers =
            [BASS, other].map(|text| sandbox.command(&["voice", "transcript", "x", text]).spawn().unwrap());
        std::thread::sleep(Duration::from_millis(2 * round));
        for writer in &mut writers {
            writer.kill().unwrap();
            writer.wait().unwrap();
        }
        let transcript = sandbox.run(&["voice", "transcript", "x"]).succeeds();
        assert!([BASS, other].contains(&transcript.text().trim_end()));
    }
}
