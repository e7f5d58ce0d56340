//! The program, on a GPU that the self-check must catch.

use std::fs;
use std::process::{Command, Output};
use std::time::Duration;

use crate::TestGpu;
use crate::common::Sandbox;

struct Computer {
    sandbox: Sandbox,
    gpu: TestGpu,
}

impl Computer {
    fn with(fault: &str) -> Self {
        let sandbox = Sandbox::new();
        let gpu = TestGpu::install(&sandbox.path(""));
        gpu.set_fault(fault);
        Self { sandbox, gpu }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.command(arguments);
        command.env("COSY_MODULES", &self.gpu.0).arg("--json");
        command
    }

    fn say(&self) -> Command {
        self.command(&["say", "Good morning.", "--seed", "1", "--steps", "2", "-o", "out.wav"])
    }
}

/// The result, and what the user was told.
fn succeeds(command: &mut Command) -> (serde_json::Value, String) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let told = String::from_utf8(stderr).unwrap();
    assert!(status.success(), "{told}{}", String::from_utf8_lossy(&stdout));
    (serde_json::from_slice(&stdout).unwrap(), told)
}

fn gpu_stages(result: &serde_json::Value) -> usize {
    result["device"].as_str().unwrap().matches("on the test GPU").count()
}

#[test]
fn a_crash_or_noise_moves_only_its_own_stage_and_is_remembered() {
    for (fault, notice) in [
        ("crash RMS_NORM", "The LLM stage runs on the CPU: the GPU's check crashed (signal: 6"),
        ("noise NORM", "The Flow stage runs on the CPU: the test GPU gave noise"),
    ] {
        let computer = Computer::with(fault);
        for is_first in [true, false] {
            let (result, told) = succeeds(&mut computer.say());
            assert!(told.contains(notice) && told.contains("Checking") == is_first, "{told}");
            assert_eq!(gpu_stages(&result), 2);
        }
    }
}

#[test]
fn a_hang_is_cut_short() {
    let computer = Computer::with("hang RMS_NORM");
    let (_, told) = succeeds(computer.say().env("COSY_SELF_CHECK_SECONDS", "5"));
    assert!(told.contains("The LLM stage runs on the CPU: the GPU hung"), "{told}");
}

#[test]
fn the_check_runs_again_after_a_shortage_of_memory_and_after_an_update() {
    let computer = Computer::with("full");
    let (_, told) = succeeds(&mut computer.say());
    assert_eq!(told.matches("runs on the CPU: there is not enough memory on the test GPU").count(), 3, "{told}");

    computer.gpu.set_fault("");
    let (result, told) = succeeds(&mut computer.say());
    assert!(result["device"] == "the test GPU" && told.contains("Checking"), "{told}");

    TestGpu::install(&computer.gpu.0).set_fault("noise SIN");
    let (result, told) = succeeds(&mut computer.say());
    assert!(gpu_stages(&result) == 2 && told.contains("The HiFT stage runs on the CPU"), "{told}");
}

#[test]
fn a_module_in_the_working_folder_or_a_broken_one_is_not_used() {
    let computer = Computer::with("");
    for folder in [None, Some(".")] {
        let mut say = computer.say();
        say.env_remove("COSY_MODULES").envs(folder.map(|folder| ("COSY_MODULES", folder)));
        assert!(succeeds(&mut say).0["device"] != "the test GPU" && computer.gpu.lines("buffers").is_empty());
    }
    fs::write(computer.gpu.0.join("cosy-metal.so"), "not a library").unwrap();
    succeeds(&mut computer.say());
    let refused = computer.say().args(["--device", "metal"]).output().unwrap();
    assert!(refused.status.code() == Some(1) && String::from_utf8_lossy(&refused.stderr).contains("does not load"));
}

#[test]
fn doctor_reports_agreement_fallbacks_and_a_cloned_preset() {
    let computer = Computer::with("refuse PAD");
    let (report, _) = succeeds(&mut computer.command(&["doctor"]));
    let stages = report["gpus"][0]["stages"]["Ok"].as_array().unwrap();
    let fallbacks: Vec<_> = stages.iter().map(|stage| stage["works"]["fallbacks"].to_string()).collect();
    assert_eq!(fallbacks, ["[]", r#"["PAD"]"#, r#"["PAD"]"#]);
    assert!(
        stages.iter().all(|stage| (1e-6..0.1).contains(&stage["works"]["difference"].as_f64().unwrap())),
        "{report}"
    );
    assert_eq!(report["cloning"]["Ok"]["device"], "the test GPU");
}

#[test]
fn ctrl_c_leaves_no_buffer_alive() {
    let computer = Computer::with("");
    // Nobody reads the audio, so the program is soon blocked where it cannot notice the signal.
    let text = "The old man walked home along the river in the evening.";
    let mut child = computer.command(&["say", text, "--steps", "2", "-o", "-"]).spawn().unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0; 1000]).unwrap();
    while computer.gpu.lines("buffers").first().is_none_or(|count| count == "0") {
        assert!(child.try_wait().unwrap().is_none(), "it ended without being interrupted");
        std::thread::sleep(Duration::from_millis(5));
    }
    Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    assert_eq!((child.wait().unwrap().code(), computer.gpu.lines("buffers")), (Some(130), vec!["0".into()]));
}
