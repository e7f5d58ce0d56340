//! `cosy say`, `cosy convert` and `cosy model` on the miniature.

mod common;

use std::fs;

use common::{Sandbox, repository};
use cosy_audio::{Clip, peak, rms};

const LINE: &str = "The rain began to fall.";

#[test]
fn a_seed_repeats_a_take_from_any_input_to_any_output() {
    let cosy = Sandbox::new();
    let first = cosy.run(&["say", LINE, "--seed", "1", "-o", "new/folder/a.wav"]).succeeds();
    assert!(first.stderr.lines().count() == 1 && first.stderr.contains("demo model"), "{}", first.stderr);
    let whole = Clip::open(&cosy.path("new/folder/a.wav")).unwrap();
    assert!(whole.rate == 24_000 && (1.0..3.0).contains(&whole.seconds()) && rms(&whole.samples) > 0.05);

    let utf16: Vec<u8> = format!("\u{feff}{LINE}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(cosy.path("line.txt"), utf16).unwrap();
    cosy.run(&["say", "-f", "line.txt", "--seed", "1", "-o", "b.flac"]).succeeds();
    assert!(Clip::open(&cosy.path("b.flac")).unwrap().samples == whole.samples);

    let piped = cosy.run_with_input(&["say", "--seed", "1", "-o", "-", "--json"], LINE.as_bytes()).succeeds();
    let streamed = Clip::from_bytes(piped.stdout).unwrap().samples;
    assert_eq!(streamed.len(), whole.samples.len());
    let difference: Vec<f32> = streamed.iter().zip(&whole.samples).map(|(a, b)| a - b).collect();
    assert!(peak(&difference) < 1e-3, "{}", peak(&difference));

    cosy.run(&["say", LINE, "--seed", "1", "--speed", "2", "-o", "fast.wav"]).succeeds();
    assert!((Clip::open(&cosy.path("fast.wav")).unwrap().seconds() - whole.seconds() / 2.0).abs() < 0.05);
}

#[test]
fn a_cloned_voice_keeps_an_exact_pause() {
    let cosy = Sandbox::new();
    let (clip, text) = (repository("models/mini/voices/bass.wav"), "Wait. [pause 800ms] Now.");
    let transcript = fs::read_to_string(repository("models/mini/voices/bass.txt")).unwrap();
    let args = [
        "say",
        text,
        "--model",
        "mini",
        "--ref",
        &clip,
        "--ref-text",
        &transcript,
        "--seed",
        "2",
        "-o",
        "a.wav",
        "--json",
    ];
    let run = cosy.run(&args).succeeds();
    assert!(!run.stderr.contains("demo"));
    let sample = |time: &serde_json::Value| (time.as_f64().unwrap() * 24_000.0).round() as usize;
    let (report, samples) = (run.json(), Clip::open(&cosy.path("a.wav")).unwrap().samples);
    let pause = &samples[sample(&report["segments"][0]["end"])..sample(&report["segments"][1]["start"])];
    assert_eq!((pause.len(), peak(pause), sample(&report["seconds"])), (19_200, 0.0, samples.len()));
}

#[test]
fn the_demo_model_refuses_what_it_cannot_do_unless_it_is_named() {
    let cosy = Sandbox::new();
    let mut clip = Clip::open(repository("models/mini/voices/bass.wav").as_ref()).unwrap();
    clip.rate = 26_000;
    fs::write(cosy.path("me.wav"), clip.to_wav()).unwrap();
    let requests: [&[&str]; 6] = [
        &["say", "Guten Morgen."],
        &["say", "明日は雨です。"],
        &["say", "Well [laughter] yes."],
        &["say", LINE, "--instruct", "Sound angry."],
        &["say", LINE, "--ref", "me.wav"],
        &["convert", "me.wav", "--voice", "alto"],
    ];
    for request in requests {
        let run = cosy.run(&[request, &["-o", "a.wav", "--json"]].concat()).fails(1, "cosy model pull");
        assert!(run.stderr.contains("--model mini") && run.json()["error"]["code"] == "model-needed");
    }
    cosy.run(&["say", LINE, "--ref", "me.wav", "--model", "mini", "--seed", "1", "-o", "a.wav"]).succeeds();
}

#[test]
fn bad_requests_name_their_cause_and_touch_nothing() {
    let cosy = Sandbox::new();
    fs::write(cosy.path("kept.wav"), "not audio").unwrap();
    let cases: [(&[&str], i32, &str); 10] = [
        (&["say", "...!?", "-o", "kept.wav"], 1, "Nothing to speak"),
        (&["say", LINE, "-o", "kept.wav/a.wav"], 1, "kept.wav"),
        (&["say", LINE, "-o", "a.txt"], 1, ".flac"),
        (&["say", LINE, "--voice", "nobody", "-o", "kept.wav"], 1, "alto"),
        (&["say", LINE, "--ref", "kept.wav", "-o", "a.wav"], 1, "not audio"),
        (&["say", "-f", "missing.txt", "-o", "a.wav"], 1, "missing.txt"),
        (&["say", "-f", "kept.wav", "-o", "./kept.wav"], 1, "also an input"),
        (&["say", LINE, "--speed", "9"], 2, "0.25 to 4"),
        (&["say", LINE, "--voice", "alto", "--ref", "kept.wav"], 2, "cannot be used with"),
        (&["convert", "kept.wav", "-o", "a.wav"], 2, "--voice"),
    ];
    for (args, status, message) in cases {
        cosy.run(args).fails(status, message);
    }
    assert_eq!(fs::read(cosy.path("kept.wav")).unwrap(), b"not audio");
    assert!(!cosy.path("a.wav").exists());
}

#[test]
fn a_recording_past_the_tokenizers_limit_is_converted_in_step() {
    let cosy = Sandbox::new();
    let speech = Clip::open(repository("models/mini/voices/alto.wav").as_ref()).unwrap().samples;
    let long = Clip { samples: [&speech[..], &vec![0.0; 24_000 * 28], &speech].concat(), rate: 24_000 };
    fs::write(cosy.path("long.wav"), long.to_wav()).unwrap();
    fs::write(cosy.path("silent.wav"), Clip { samples: vec![0.0; 24_000], rate: 24_000 }.to_wav()).unwrap();
    let convert =
        |clip| cosy.run(&["convert", clip, "--model", "mini", "--voice", "bass", "--steps", "2", "-o", "a.wav"]);
    convert("silent.wav").fails(1, "silent");
    convert("long.wav").succeeds();
    let converted = Clip::open(&cosy.path("a.wav")).unwrap();
    assert!((converted.seconds() - long.seconds()).abs() <= 0.02);
    assert!(rms(&converted.samples[converted.samples.len() - speech.len()..]) > 0.05);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_file() {
    let cosy = Sandbox::new();
    let mut child = cosy.command(&["say", &format!("{LINE} ").repeat(500), "-o", "out/a.wav"]).spawn().unwrap();
    let files = || fs::read_dir(cosy.path("out")).map_or(0, Iterator::count);
    while files() == 0 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!((child.wait().unwrap().code(), files()), (Some(130), 0));
}

#[test]
fn an_imported_model_becomes_the_default_until_it_is_removed() {
    let cosy = Sandbox::new();
    let default = || {
        let list = cosy.run(&["model", "list", "--json"]).succeeds().json();
        list.as_array().unwrap().iter().find(|row| row["default"] == true).unwrap()["name"].clone()
    };
    cosy.run(&["model", "import", &repository("models/mini"), "--name", "Mine"]).succeeds();
    assert_eq!(default(), "mine");
    cosy.run(&["model", "remove", "mine"]).succeeds();
    assert_eq!(default(), "mini");
    cosy.run(&["model", "pull", "nothing"]).fails(1, "whisper-base");
}
