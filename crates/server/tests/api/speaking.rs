use std::io::Read;
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};
use cosy_audio::{Clip, Format, encode};
use cosy_server::Config;
use cosy_studio::speech::{Cancel, Delivery, Planner, Request, SAMPLE_RATE};
use cosy_studio::voices::Library;
use serde_json::{Value, json};

use crate::{Running, start};

const TEXT: &str = "Please close the window.";

/// What the render path gives with no server and nobody else.
fn alone(server: &Running, text: &str, voice: &str, seed: u64) -> Vec<u8> {
    let (model, mut samples) = (server.speaker.model(), Vec::new());
    let voice = Library::new(&server.home).load(voice, &model.files).unwrap().voice;
    let segments = Planner::new(&server.home, model).unwrap().plan(text, None, voice.transcript.as_deref()).unwrap();
    let request = Request { segments: &segments, voice: &voice, instruct: None, speed: 1.0, seed };
    server.speaker.speak(&request, Delivery::Whole, &Cancel::default(), &mut samples).unwrap();
    encode(&samples, SAMPLE_RATE, &Format::Pcm.into()).unwrap()
}

/// Rounding differs with the size of a batch, so the loudness of each tenth of a second is compared.
#[track_caller]
fn assert_same_speech(ours: &[u8], expected: &[u8]) {
    let level = |pcm: &[u8]| {
        let samples = pcm.as_chunks().0.iter().map(|&bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0);
        cosy_audio::rms(&samples.collect::<Vec<_>>())
    };
    assert_eq!(ours.len(), expected.len());
    assert!(ours.chunks(4800).zip(expected.chunks(4800)).all(|(a, b)| (level(a) - level(b)).abs() < 0.01));
}

/// Takes minutes unless it is cancelled.
fn long_order() -> Value {
    json!({ "input": "The morning train left the station on time.\n\n".repeat(90), "speed": 0.25 })
}

#[test]
fn every_framing_and_format_carries_the_same_speech() {
    let server = start(Config::default());
    let expected = alone(&server, TEXT, "alto", 5);
    let speak = |format: &str, field: &str, value: Value| {
        server.speak(&json!({ "model": "tts-1", "input": TEXT, "seed": 5, "response_format": format, field: value }))
    };

    let whole = speak("pcm", "stream", json!(false));
    assert_eq!(whole.headers["content-length"], expected.len().to_string());
    assert_eq!(whole.headers["x-cosy-seed"], "5");
    assert_same_speech(&whole.audio(), &expected);
    assert_same_speech(&speak("pcm", "stream_format", json!("audio")).audio(), &expected);

    let mut events = speak("pcm", "stream_format", json!("sse")).events();
    let done = events.pop().unwrap();
    assert_eq!(done["type"], "speech.audio.done");
    assert_eq!(done["usage"]["output_tokens"], expected.len() / 1920);
    assert!(events.len() > 1 && events.iter().all(|event| event["type"] == "speech.audio.delta"));
    let audio = events.iter().flat_map(|event| BASE64_STANDARD.decode(event["audio"].as_str().unwrap()).unwrap());
    assert_same_speech(&audio.collect::<Vec<_>>(), &expected);

    for (format, kind) in [("mp3", "mpeg"), ("opus", "ogg"), ("aac", "aac"), ("flac", "flac"), ("wav", "wav")] {
        let answer = speak(format, "voice", json!("alloy"));
        assert_eq!(answer.headers["content-type"], format!("audio/{kind}"));
        let seconds = Clip::from_bytes(answer.audio()).unwrap().seconds();
        assert!((seconds - expected.len() as f64 / 48_000.0).abs() < 0.15, "{format}: {seconds}");
    }
}

#[test]
fn concurrent_requests_get_their_own_speech_while_another_hangs_up() {
    let server = start(Config { parallel: 4, ..Config::default() });
    let orders = [(TEXT, "alto", 1), (TEXT, "bass", 2), ("Good morning.\n\nIt rained all day.", "alto", 3)];
    let expected = orders.map(|(text, voice, seed)| alone(&server, text, voice, seed));

    let leaver = server.open("1.1", &long_order());
    server.wait_for(1, 1);
    thread::scope(|scope| {
        let clients: Vec<_> = (0..6)
            .map(|client| {
                let (server, (input, voice, seed), stream) = (&server, orders[client % 3], client < 3);
                let order =
                    json!({ "input": input, "voice": voice, "seed": seed, "response_format": "pcm", "stream": stream });
                scope.spawn(move || server.speak(&order).audio())
            })
            .collect();
        let mut leaver = Some(leaver);
        for (client, expected) in clients.into_iter().zip(expected.iter().cycle()) {
            assert_same_speech(&client.join().unwrap(), expected);
            leaver.take();
        }
    });
    server.wait_for(0, 0);
}

#[test]
fn a_full_queue_refuses_until_somebody_hangs_up() {
    let server = start(Config { parallel: 1, queue: 1, ..Config::default() });
    let mut speaking = server.open("1.1", &long_order());
    speaking.read_exact(&mut [0; 1]).unwrap();
    let waiting = server.open("1.1", &long_order());
    server.wait_for(2, 1);

    let refusal = server.speak(&json!({ "input": TEXT }));
    refusal.refused(429, "queue_full");
    assert_eq!(refusal.headers["retry-after"], "1");

    drop(waiting);
    server.wait_for(1, 1);
    drop(speaking);
    server.wait_for(0, 0);
    server.speak(&json!({ "input": TEXT })).audio();
}

#[test]
fn a_failure_in_mid_stream_never_looks_like_success() {
    let server = start(Config::default());
    // The pause is sent before the model finds that the instructions do not fit.
    let mut order =
        json!({ "input": "[pause 1s] Hello.", "instructions": "龘".repeat(4096), "response_format": "pcm" });

    let chunks = server.speak(&order);
    assert!(chunks.status == 200 && !chunks.body.is_empty() && chunks.ending.is_err());

    let mut unchunked = String::new();
    server.open("1.0", &order).read_to_string(&mut unchunked).unwrap();
    assert!(unchunked.starts_with("HTTP/1.0 400"), "{unchunked}");

    order["stream_format"] = json!("sse");
    let events = server.speak(&order);
    assert!(events.ending.is_err());
    let last = events.events().pop().unwrap();
    assert!(last["type"] == "error" && last["error"]["message"].as_str().unwrap().contains("too long"), "{last}");
}
