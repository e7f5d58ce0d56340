//! Metal's host code and shaders, as far as they go without a Mac.

use std::fs;
use std::process::Command;

use cosyvoice::{Cancel, Mode, ModelFiles, Options, Precision, Synthesizer, Utterance, Voice};

use crate::native::{BUILT, OURS, includes, metal, output_of};
use crate::{NOTICES, TestGpu, on_gpu, shortened, speak};

#[test]
fn metals_pad_kernel_equals_the_cpu_op() {
    assert_eq!(output_of(&mut Command::new(BUILT.join("pad_check"))), "200");
}

/// Metal picks its kernels by the number of rows, so this goes through every small number and some large ones.
fn run_every_shape(synthesizer: &Synthesizer, voice: &Voice) {
    let (cancel, utterance) = (Cancel::default(), Utterance { text: "Hi.", voice, mode: Mode::CrossLingual, seed: 0 });
    speak(synthesizer, voice, "Good morning.");
    let mut decoder = synthesizer.decoder(16).unwrap();
    for count in 1..=16 {
        decoder.start(&utterance, &cancel).unwrap();
        decoder.step(&cancel).unwrap();
        let voice = shortened(voice.clone(), 1);
        synthesizer.render(&voice, &vec![7; count], 1.0, cosyvoice::Delivery::Whole, &cancel, &mut |_| {}).unwrap();
    }
}

#[test]
fn metal_has_every_op_and_kernel_that_the_graphs_need() {
    let Some(gpu) = TestGpu::in_own_process() else { return };
    let voice = gpu.preset_voice();
    let (mini, full) = (ModelFiles::mini(), ModelFiles::synthetic());
    for (files, precision) in [(&mini, Precision::Mixed), (&mini, Precision::F32), (&full, Precision::Mixed)] {
        let synthesizer =
            gpu.load("metal", files, Options { precision, steps: 1, forced_tokens: Some(40), ..on_gpu() });
        run_every_shape(&synthesizer, &voice);
        assert_eq!((NOTICES.take(), synthesizer.fallbacks().concat()), (vec![], vec![]));
    }
    let kernels = gpu.lines("kernels");
    println!("{} kernels: {}", kernels.len(), kernels.join(" "));
    assert!(kernels.iter().all(|kernel| !kernel.contains("bf16")), "old shader languages have no BF16");

    for kernel in ["kernel_pad_f32", "kernel_mul_mm_q8_0_f32"] {
        let options = Options { steps: 1, forced_tokens: Some(10), ..on_gpu() };
        speak(&gpu.load(&format!("metal {kernel}"), &mini, options), &voice, "Good morning.");
        let notices = NOTICES.take();
        assert!(!notices.is_empty() && notices.iter().all(|notice| notice.contains(kernel)), "{notices:?}");
    }
}

#[test]
fn the_patched_objective_c_compiles() {
    let headers = tempfile::tempdir().unwrap();
    for framework in ["Foundation", "Metal"] {
        fs::create_dir(headers.path().join(framework)).unwrap();
        let header = headers.path().join(format!("{framework}/{framework}.h"));
        fs::write(header, format!("#include \"{OURS}/apple.h\"\n")).unwrap();
    }
    let mut clang = Command::new("clang");
    clang.args(["-fsyntax-only", "-w", "-fblocks", "-fobjc-runtime=macosx", "-DGGML_METAL_EMBED_LIBRARY", "-I"]);
    output_of(
        clang.arg(headers.path()).args(includes()).args(["ggml-metal-device.m", "ggml-metal-context.m"].map(metal)),
    );
}
