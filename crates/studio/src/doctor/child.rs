//! The self-check's own process, which a broken driver can crash or hang at no cost to the program.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, process, thread};

use cosyvoice::{Cancel, DeviceError, Options, Precision, Probe, Stage, Trial};
use ggml::{Device, DeviceOptions};
use serde::{Deserialize, Serialize};

use crate::Home;
use crate::models::Models;

pub(super) const FLAG: &str = "--self-check";

static IS_SERVED: AtomicBool = AtomicBool::new(false);

#[derive(Serialize, Deserialize)]
pub(super) struct Task {
    pub home: PathBuf,
    pub model: String,
    pub cache_dir: Option<PathBuf>,
    pub threads: Option<usize>,
    pub is_f32: bool,
    pub kind: String,
    pub stages: Vec<Stage>,
}

/// What came of a stage on a GPU.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It agrees with the CPU.
    Works(Trial),
    /// It crashed, hung, failed or gave noise.
    Fails(String),
    /// It did not run this time, for want of memory, say. The next run tries again.
    Postponed(String),
}

/// A line from the child. They come in this order.
#[derive(Serialize, Deserialize)]
pub(super) enum News {
    /// The device's name, or why there is none.
    Opened(Result<String, String>),
    /// How the stages did on the CPU, or why they did not run.
    Ready(Result<Vec<Trial>, String>),
    /// One for each of the task's stages.
    Tried(Verdict),
}

/// Call this first in `main`. If this process was started as a self-check, it does that and exits.
///
/// A program that never calls it uses GPUs unchecked.
pub fn serve_self_check() {
    IS_SERVED.store(true, Ordering::Relaxed);
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == FLAG)
        && let Some(Ok(task)) = arguments.next().map(|task| serde_json::from_slice(task.as_encoded_bytes()))
    {
        // The input closes when the parent goes, however it goes.
        thread::spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            process::abort();
        });
        check(&task);
        process::exit(0);
    }
}

pub(super) fn is_served() -> bool {
    IS_SERVED.load(Ordering::Relaxed)
}

fn tell(news: &News) {
    // On a line of its own, whatever a driver has printed.
    let _ = writeln!(io::stdout(), "\n{}", serde_json::json!(news));
}

fn check(task: &Task) -> Option<()> {
    let kind = task.kind.parse().ok()?;
    let device = Device::open(DeviceOptions { choice: kind, threads: Some(1), ..DeviceOptions::default() });
    tell(&News::Opened(device.as_ref().map(|device| device.name().into()).map_err(DeviceError::cause)));
    device.ok()?;

    let precision = if task.is_f32 { Precision::F32 } else { Precision::Mixed };
    let options = Options { threads: task.threads, cache_dir: task.cache_dir.clone(), precision, ..Options::default() };
    let model = Models::new(&Home::at(&task.home)).resolve(Some(&task.model));
    let probe = model.and_then(|model| Ok(Probe::new(&model.files, &options, &Cancel::default())?));
    let on_cpu = |probe: &Probe| Stage::ALL.map(|stage| probe.on_cpu(stage).clone()).into();
    tell(&News::Ready(probe.as_ref().map(on_cpu).map_err(ToString::to_string)));

    let mut probe = probe.ok()?;
    for &stage in &task.stages {
        tell(&News::Tried(judge(probe.try_on(stage, kind))));
    }
    Some(())
}

fn judge(trial: cosyvoice::Result<Trial>) -> Verdict {
    use cosyvoice::Error::{BadTake, Device};
    match trial {
        Ok(trial) if trial.difference <= Trial::MOST_DIFFERENCE => Verdict::Works(trial),
        Ok(Trial { device, difference, .. }) => {
            Verdict::Fails(format!("{device} gave noise, {:.0}% away from the CPU's result", 100.0 * difference))
        }
        Err(BadTake(_)) => Verdict::Fails("the GPU gave values that are not numbers".into()),
        Err(Device(error @ DeviceError::OutOfMemory { .. })) => Verdict::Postponed(error.cause()),
        Err(Device(error)) => Verdict::Fails(error.cause()),
        Err(error) => Verdict::Postponed(error.to_string()),
    }
}
