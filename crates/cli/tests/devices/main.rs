//! GPUs that lack ops, crash, hang or give noise, played by a test module; and what Linux can check of Metal.

#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;
mod fallback;
mod metal;
mod native;
mod self_check;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use cosy_studio::Home;
use cosy_studio::voices::Library;
use cosyvoice::{Cancel, Delivery, DeviceChoice, Mode, ModelFiles, Options, Synthesizer, Utterance, Voice};

/// The folder of a test GPU, which passes for a Metal one. native/test_gpu.cpp lists its faults.
struct TestGpu(PathBuf);

impl TestGpu {
    fn install(folder: &Path) -> Self {
        fs::copy(native::BUILT.join("test_gpu.so"), folder.join("cosy-metal.so")).unwrap();
        Self(folder.into())
    }

    /// Modules are found once a process, so this runs the calling test again in a process that has the GPU.
    /// There it returns the GPU; in the first process it returns `None` once the second has passed.
    fn in_own_process() -> Option<Self> {
        if env::var_os("COSY_TEST_IS_CHILD").is_some() {
            return env::var_os("COSY_MODULES").map(|folder| Self(folder.into()));
        }
        let folder = tempfile::tempdir().unwrap();
        let gpu = Self::install(folder.path());
        let mut test = Command::new(env::current_exe().unwrap());
        test.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
        print!("{}", native::output_of(test.env("COSY_MODULES", &gpu.0).env("COSY_TEST_IS_CHILD", "1")));
        assert_eq!(gpu.lines("buffers"), ["0"]);
        None
    }

    fn set_fault(&self, fault: &str) {
        fs::write(self.0.join("fault"), fault).unwrap();
    }

    fn lines(&self, file: &str) -> Vec<String> {
        fs::read_to_string(self.0.join(file)).unwrap_or_default().lines().map(Into::into).collect()
    }

    fn load(&self, fault: &str, files: &ModelFiles, options: Options) -> Synthesizer {
        self.set_fault(fault);
        let notify = |notice: &str| NOTICES.with_borrow_mut(|notices| notices.push(notice.into()));
        let options = Options { notify, threads: Some(1), cache_dir: Some(self.0.join("cache")), ..options };
        Synthesizer::load(files, &options).unwrap()
    }

    fn preset_voice(&self) -> Voice {
        cosy_studio::models::Models::new(&Home::at(&self.0));
        Library::new(&Home::at(&self.0)).load("alto", &ModelFiles::mini()).unwrap().voice
    }
}

thread_local! {
    static NOTICES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn on_gpu() -> Options {
    Options { device: DeviceChoice::Metal, ..Options::default() }
}

/// The tokens and samples of a streamed text.
fn speak(synthesizer: &Synthesizer, voice: &Voice, text: &str) -> (Vec<u32>, Vec<f32>) {
    let (utterance, mut samples) = (Utterance { text, voice, mode: Mode::ZeroShot, seed: 1 }, Vec::new());
    let tokens =
        synthesizer.speak(&utterance, 1.0, Delivery::Streamed, &Cancel::default(), &mut |more| samples.extend(more));
    (tokens.unwrap(), samples)
}

/// The first tokens of a voice, which is enough where nobody listens.
fn shortened(mut voice: Voice, tokens: usize) -> Voice {
    voice.tokens.truncate(tokens);
    voice.mel.truncate(2 * tokens * cosyvoice::MEL_BINS);
    voice
}
