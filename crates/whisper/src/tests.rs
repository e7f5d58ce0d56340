//! The network is checked on made-up weights; the search and the windows on scripted tokens.

use std::collections::HashMap;
use std::path::Path;

use ggml::{Cancel, DeviceChoice, DeviceOptions, Tuning};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};

use crate::{Error, Phrase, Transcript, Whisper, search};

/// The tensor shapes of a 64-wide Whisper, and the logits that `transformers` gives with [`made_up`] weights.
const REFERENCE: &str = include_str!("../testdata/reference.json");
const END: usize = 8;
const ENGLISH: usize = 10;
const TIME: usize = 16;

/// Values in [-0.25, 0.25) that follow from a tensor's name alone.
fn made_up(name: &str, count: usize) -> Vec<f32> {
    let mut state = name.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    let next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) as f32 / 131_072.0 - 0.25 + f32::from(name.ends_with("norm.weight"))
    };
    std::iter::repeat_with(next).take(count).collect()
}

fn write_model(folder: &Path) {
    let reference: Value = serde_json::from_str(REFERENCE).unwrap();
    let shapes: HashMap<String, Vec<usize>> = serde_json::from_value(reference["shapes"].clone()).unwrap();
    let bytes = |name, shape: &[usize]| {
        made_up(name, shape.iter().product()).iter().flat_map(|value| value.to_le_bytes()).collect()
    };
    let data: Vec<(_, _, Vec<u8>)> = shapes.iter().map(|(name, shape)| (name, shape, bytes(name, shape))).collect();
    let tensors =
        data.iter().map(|(name, shape, bytes)| (name, TensorView::new(Dtype::F32, shape.to_vec(), bytes).unwrap()));
    std::fs::write(folder.join("model.safetensors"), safetensors::serialize(tensors, None).unwrap()).unwrap();
    let generation = json!({
        "eos_token_id": END, "decoder_start_token_id": 9, "lang_to_id": {"<|en|>": ENGLISH, "<|de|>": 11},
        "task_to_id": {"transcribe": 12}, "prev_sot_token_id": 13, "no_timestamps_token_id": TIME - 1, "suppress_tokens": [7],
    });
    let vocabulary = json!({"Ġone": 0, "Ġtwo": 1, "Ġcaf": 2, "Ã": 3, "©": 4, ".": 5, "Ġ": 6, "âĻª": 7});
    for (name, contents) in
        [("config", &reference["config"]), ("generation_config", &generation), ("vocab", &vocabulary)]
    {
        std::fs::write(folder.join(format!("{name}.json")), contents.to_string()).unwrap();
    }
}

fn load(tuning: Option<Tuning>) -> (Whisper, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    write_model(folder.path());
    let device = DeviceOptions { choice: DeviceChoice::Auto, threads: Some(1), tuning };
    (Whisper::load(folder.path(), device).unwrap(), folder)
}

#[test]
fn logits_match_transformers_with_every_kernel() {
    let reference: Value = serde_json::from_str(REFERENCE).unwrap();
    let steps: Vec<(usize, Vec<f32>)> = serde_json::from_value(reference["steps"].clone()).unwrap();
    for tuning in Tuning::available().into_iter().map(Some).chain([None]) {
        let (whisper, _folder) = load(tuning);
        let (mut decoder, cancel) = (whisper.network.decoder().unwrap(), Cancel::default());
        // The first pass must leave nothing behind that changes the second.
        for (audio, is_compared) in [("other", false), ("audio", true)] {
            decoder.listen(&made_up(audio, 24_000), &cancel).unwrap();
            for (position, (token, expected)) in steps.iter().enumerate() {
                let logits = decoder.step(*token, position, &cancel).unwrap();
                let is_close = logits.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.004);
                assert_eq!(is_close, is_compared, "{tuning:?} at {position}: {logits:?}");
            }
        }
    }
}

/// Searches with a decoder that favours the token that `wish` gives for each position after the prompt.
fn search_with(whisper: &Whisper, wish: impl Fn(usize) -> usize) -> search::Found {
    let mut step = |_, position: usize| {
        let mut logits = vec![0.0; TIME + 101];
        logits[5] = 10.0;
        logits[wish(position.saturating_sub(2))] = 40.0;
        Ok(logits)
    };
    let opening = search::opening(&whisper.tokens, &mut step).unwrap();
    search::best(&whisper.tokens, &[], ENGLISH, &opening, &mut step).unwrap().unwrap()
}

#[test]
fn the_search_keeps_to_the_grammar_and_reports_loops() {
    let (whisper, _folder) = load(None);
    // A suppressed token, a timestamp that goes backwards and a special token each give way to the runner-up.
    let wishes = [TIME + 9, 0, 7, TIME + 2, ENGLISH, TIME + 30, END];
    let found = search_with(&whisper, |index| wishes[index]);
    assert_eq!((found.tokens, found.is_reliable), (vec![TIME + 9, 0, 5, 5, 5, TIME + 30], true));
    assert!(!search_with(&whisper, |index| if index == 0 { TIME } else { index % 2 }).is_reliable);
}

#[test]
fn a_phrase_that_a_window_cuts_is_left_for_the_next() {
    let (whisper, _folder) = load(None);
    let extend = |chosen: &[usize], is_last| {
        let mut transcript = Transcript { phrases: Vec::new(), language: None, is_reliable: true };
        let settled = transcript.extend(chosen, 32_000..64_000, is_last, &whisper.tokens, &whisper.vocabulary);
        (transcript, settled)
    };
    let cut = [TIME + 25, 2, 3, 4, TIME + 75, TIME + 80, 1];
    let (transcript, settled) = extend(&cut, false);
    assert_eq!((transcript.phrases, settled), (vec![Phrase { text: " café".into(), start: 2.5, end: 3.5 }], 24_000));
    let (transcript, settled) = extend(&cut, true);
    assert_eq!((transcript.text().as_str(), settled), ("café two", 32_000));
    assert_eq!(extend(&cut[..6], false).1, 24_000);
    assert_eq!(extend(&cut[..5], false).1, 32_000);
}

#[test]
fn any_audio_gives_ordered_phrases_or_a_named_error() {
    let (whisper, _folder) = load(Tuning::available().pop());
    let cancel = Cancel::default();
    for silence in [&[][..], &[0.0; 50_000]] {
        assert_eq!(whisper.transcribe(silence, None, &cancel).unwrap().text(), "");
    }
    let phrases = whisper.transcribe(&made_up("audio", 70_001), Some("de"), &cancel).unwrap().phrases;
    assert!(
        !phrases.is_empty() && phrases.iter().flat_map(|phrase| [phrase.start, phrase.end]).chain([4.376]).is_sorted()
    );
    assert!(matches!(whisper.transcribe(&[f32::NAN], None, &cancel), Err(Error::NonFinite)));
    assert!(matches!(whisper.transcribe(&[0.5], Some("xx"), &cancel), Err(Error::UnknownLanguage(_))));
    cancel.cancel();
    assert!(matches!(whisper.transcribe(&[0.5], None, &cancel), Err(Error::Device(ggml::Error::Cancelled))));
}

#[test]
fn a_damaged_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["config.json", "generation_config.json", "vocab.json", "model.safetensors"] {
        write_model(folder.path());
        let whole = std::fs::read(folder.path().join(name)).unwrap();
        for damaged in [&whole[..0], &whole[..whole.len() / 2], &whole[..whole.len() - 1], &whole[3..]] {
            std::fs::write(folder.path().join(name), damaged).unwrap();
            let error = Whisper::load(folder.path(), DeviceOptions::default()).err().unwrap();
            assert!(matches!(&error, Error::File { path, .. } if path.ends_with(name)), "{error}");
        }
    }
}
