//! The public API, on the miniature.

use std::path::Path;

use cosyvoice::*;

const TEXT: &str = "Please close the window before you leave the room, and turn off the light.";

fn voice() -> Voice {
    Voice::from_gguf(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/files/bass-voice.gguf")).unwrap()
}

fn load(options: Options) -> Synthesizer {
    Synthesizer::load(&ModelFiles::mini(), &Options { device: DeviceChoice::Cpu, ..options }).unwrap()
}

/// The tokens, and the samples as they were handed over.
fn speak(
    synthesizer: &Synthesizer,
    mode: Mode,
    seed: u64,
    speed: f32,
    delivery: Delivery,
) -> (Vec<u32>, Vec<Vec<f32>>) {
    let (utterance, mut pieces) = (Utterance { text: TEXT, voice: &voice(), mode, seed }, Vec::new());
    let tokens =
        synthesizer.speak(&utterance, speed, delivery, &Cancel::default(), &mut |piece| pieces.push(piece.into()));
    (tokens.unwrap(), pieces)
}

fn samples(synthesizer: &Synthesizer, seed: u64) -> Vec<f32> {
    speak(synthesizer, Mode::ZeroShot, seed, 1.0, Delivery::Whole).1.concat()
}

/// ggml's own ops round differently for different batch sizes; the tuned ones do not.
fn assert_same_to_rounding(ours: &[f32], expected: &[f32]) {
    assert_eq!(ours.len(), expected.len());
    if Options::default().tuning.is_some() {
        assert!(ours == expected);
    } else {
        let energy = |samples: &[f32]| samples.iter().map(|sample| sample * sample).sum::<f32>();
        assert!(
            ours.chunks(4800)
                .zip(expected.chunks(4800))
                .all(|(a, b)| (energy(a) - energy(b)).abs() < 0.1 * energy(b) + 0.1)
        );
    }
}

#[test]
fn a_seed_gives_one_take_and_another_seed_another() {
    let synthesizer = load(Options::default());
    let first = samples(&synthesizer, 1);
    assert!(first == samples(&load(Options::default()), 1) && first != samples(&synthesizer, 2));
    assert_same_to_rounding(&samples(&load(Options { threads: Some(1), ..Options::default() }), 1), &first);
}

#[test]
fn streamed_samples_are_the_whole_ones_at_any_speed() {
    let synthesizer = load(Options::default());
    for speed in [1.0, 0.8, 1.7] {
        let [(tokens, whole), (_, streamed)] = [Delivery::Whole, Delivery::Streamed]
            .map(|delivery| speak(&synthesizer, Mode::ZeroShot, 1, speed, delivery));
        assert_eq!(whole.concat().len(), (2.0 * tokens.len() as f64 / f64::from(speed)) as usize * 480);
        assert!(streamed.len() > 3);
        assert_same_to_rounding(&streamed.concat(), &whole.concat());
    }
}

#[test]
fn takes_decoded_together_are_those_decoded_alone() {
    let (synthesizer, voice, cancel) =
        (load(Options { precision: Precision::F32, ..Options::default() }), voice(), Cancel::default());
    let texts = ["Good evening.", TEXT, "No.", "A cold wind blew across the empty field."];
    let utterances: Vec<_> = (0..19)
        .map(|seed| Utterance { text: texts[seed % 4], voice: &voice, mode: Mode::ZeroShot, seed: seed as u64 })
        .collect();
    let alone = utterances.chunks(1).flat_map(|one| synthesizer.generate(one, &cancel).unwrap());
    assert_eq!(synthesizer.generate(&utterances, &cancel).unwrap(), alone.collect::<Vec<_>>());
}

#[test]
fn instructions_change_the_pace() {
    let synthesizer = load(Options::default());
    let [slow, fast] = ["Speak slowly.", "Speak quickly."]
        .map(|instruction| speak(&synthesizer, Mode::Instruct(instruction.into()), 1, 1.0, Delivery::Whole).0.len());
    assert!(slow * 10 > fast * 12, "{slow} and {fast} tokens");
}

#[test]
fn a_cache_on_disk_changes_nothing_even_when_it_is_cut_short() {
    let folder = tempfile::tempdir().unwrap();
    let cached = || samples(&load(Options { cache_dir: Some(folder.path().into()), ..Options::default() }), 1);
    let expected = samples(&load(Options::default()), 1);
    assert!(cached() == expected && cached() == expected);
    for (kind, count) in ModelFiles::mini().cache_folders(folder.path()).iter().zip([5, 1]) {
        let files: Vec<_> = kind.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        assert_eq!(files.len(), count);
        files.iter().for_each(|path| std::fs::write(path, b"short").unwrap());
    }
    assert!(cached() == expected);
}

#[test]
fn cancelling_from_the_sink_stops_the_take() {
    let (synthesizer, cancel, mut heard) = (load(Options::default()), Cancel::default(), 0);
    let utterance = Utterance { text: TEXT, voice: &voice(), mode: Mode::ZeroShot, seed: 1 };
    let outcome = synthesizer.speak(&utterance, 1.0, Delivery::Streamed, &cancel, &mut |piece| {
        heard += piece.len();
        cancel.cancel();
    });
    assert!(matches!(outcome, Err(Error::Cancelled)) && heard <= SAMPLE_RATE as usize);
    assert!(samples(&synthesizer, 1) == samples(&load(Options::default()), 1));
}

#[test]
fn requests_outside_the_limits_are_refused() {
    let (synthesizer, sound, cancel) = (load(Options::default()), voice(), Cancel::default());
    let render = |voice: &Voice, tokens: &[u32], speed| {
        synthesizer.render(voice, tokens, speed, Delivery::Whole, &cancel, &mut |_| {})
    };
    let long = Utterance { text: &TEXT.repeat(20), voice: &sound, mode: Mode::ZeroShot, seed: 0 };
    for outcome in [
        render(&sound, &[SPEECH_TOKENS], 1.0),
        render(&sound, &[7; 7500], 1.0),
        render(&sound, &[7], f32::NAN),
        render(&Voice { mel: vec![0.0; 80], ..sound.clone() }, &[7], 1.0),
        render(&Voice { speaker: vec![f32::NAN; 192], ..sound.clone() }, &[7], 1.0),
        synthesizer.generate(&[long], &cancel).map(drop),
    ] {
        assert!(matches!(outcome, Err(Error::Input(_))), "{outcome:?}");
    }
}
