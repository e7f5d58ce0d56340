//! Single ops, and whole stages, that go to the CPU.

use cosyvoice::{Cancel, Delivery, DeviceChoice, ModelFiles, Options, Synthesizer, Voice};

use crate::{NOTICES, TestGpu, on_gpu, shortened, speak};

/// Rounding shifts a waveform's phase, so speech is compared by its loudness in each 40 ms.
fn assert_sounds_alike(ours: &[f32], expected: &[f32], case: &str) {
    assert_eq!(ours.len(), expected.len(), "{case}");
    let norm = |values: &mut dyn Iterator<Item = f32>| values.map(|value| value * value).sum::<f32>().sqrt();
    let loudness = |samples: &[f32]| norm(&mut samples.iter().copied());
    let error = norm(&mut ours.chunks(960).zip(expected.chunks(960)).map(|(a, b)| loudness(a) - loudness(b)));
    assert!(error < 0.1 * loudness(expected), "{case}: {}", error / loudness(expected));
}

fn render(synthesizer: &Synthesizer, voice: &Voice, tokens: &[u32]) -> Vec<f32> {
    let mut samples = Vec::new();
    synthesizer
        .render(voice, tokens, 1.0, Delivery::Whole, &Cancel::default(), &mut |more| samples.extend(more))
        .unwrap();
    samples
}

#[test]
fn refusing_any_one_op_gives_the_same_speech_and_is_reported() {
    let Some(gpu) = TestGpu::in_own_process() else { return };
    let voice = shortened(gpu.preset_voice(), 4);
    // Two steps and a chunk of tokens run every kind of graph.
    let load =
        |fault: &str| gpu.load(fault, &ModelFiles::mini(), Options { steps: 2, forced_tokens: Some(25), ..on_gpu() });
    let sound = load("");
    let expected = speak(&sound, &voice, "Good morning.");
    assert_eq!(sound.fallbacks().concat(), [""; 0]);

    let ops = gpu.lines("ops");
    println!("{} ops: {}", ops.len(), ops.join(" "));
    assert!(ops.iter().any(|op| op == "PAD") && !ops.iter().any(|op| op == "IM2COL"));
    for op in ops {
        let synthesizer = load(&format!("refuse {op}"));
        let (tokens, samples) = speak(&synthesizer, &voice, "Good morning.");
        // These write to the GPU's own memory, so their whole stage has to leave it.
        if ["CPY", "SET_ROWS"].contains(&op.as_str()) {
            assert!(NOTICES.take().first().is_some_and(|notice| notice.contains(&op)), "{op}");
            assert_sounds_alike(&samples, &render(&load(""), &voice, &tokens), &op);
        } else {
            assert!((tokens, samples) == expected && NOTICES.take().is_empty(), "{op}");
            assert!(synthesizer.fallbacks().concat().contains(&op), "{op}");
        }
    }
}

#[test]
fn a_stage_that_fails_in_mid_stream_carries_on_from_the_cpu() {
    let Some(gpu) = TestGpu::in_own_process() else { return };
    let (voice, text) = (gpu.preset_voice(), "The old man walked home along the river in the evening.");
    let load = |fault: &str| gpu.load(fault, &ModelFiles::mini(), Options { steps: 2, ..on_gpu() });
    let (expected, _) = speak(&load(""), &voice, text);

    // Each fails after the first audio has gone out.
    for (stage, fault) in [("LLM", "fail RMS_NORM 40"), ("Flow", "fail NORM 6"), ("HiFT", "fail SIN 2")] {
        let synthesizer = load(fault);
        let (tokens, samples) = speak(&synthesizer, &voice, text);
        let notices = NOTICES.take();
        assert!(
            matches!(&notices[..], [only] if only.starts_with(&format!("The {stage} stage runs on the CPU"))),
            "{notices:?}"
        );
        assert_eq!(synthesizer.device_name().matches("the test GPU").count(), 2);
        assert!(
            tokens[..39] == expected[..39] && tokens.len().abs_diff(expected.len()) < expected.len() / 5,
            "{stage}"
        );
        assert_sounds_alike(&samples, &render(&load(""), &voice, &tokens), stage);
    }
}

#[test]
fn japanese_runs_at_full_size_on_the_cpu_and_on_a_gpu_without_pad() {
    let Some(gpu) = TestGpu::in_own_process() else { return };
    let voice = Voice { transcript: Some("はい。".into()), ..shortened(gpu.preset_voice(), 2) };
    for device in [DeviceChoice::Cpu, DeviceChoice::Metal] {
        let options = Options { device, steps: 2, forced_tokens: Some(6), ..Options::default() };
        let synthesizer = gpu.load("refuse PAD", &ModelFiles::synthetic(), options);
        let (tokens, samples) = speak(&synthesizer, &voice, "こんにちは、テストです。");
        assert_eq!((tokens.len(), samples.len()), (6, 6 * 960));
        assert!(samples.iter().all(|sample| sample.is_finite()) && samples.iter().any(|sample| sample.abs() > 1e-4));
        let expected: &[&str] = if device == DeviceChoice::Cpu { &[] } else { &["PAD", "PAD"] };
        assert_eq!(synthesizer.fallbacks().concat(), expected);
    }
}

#[test]
fn quitting_in_mid_speech_leaves_no_buffer_alive() {
    let Some(gpu) = TestGpu::in_own_process() else { return };
    let (synthesizer, voice) = (gpu.load("", &ModelFiles::mini(), on_gpu()), shortened(gpu.preset_voice(), 4));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            loop {
                speak(&synthesizer, &voice, "Good morning.");
            }
        });
        while gpu.lines("ops").iter().all(|op| op != "NORM") {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        std::process::exit(0)
    });
}
