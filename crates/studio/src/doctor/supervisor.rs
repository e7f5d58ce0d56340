//! Runs the self-check's process, and makes a verdict of its crash or its silence.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use cosyvoice::{Cancel, DeviceChoice, Options, Precision, Stage, Trial};
use serde::{Deserialize, Serialize};

use super::child::{FLAG, News, Task, Verdict};
use crate::models::Model;
use crate::{Code, Error, Home, Result};

/// A GPU's first use can compile its shaders for a minute.
const PATIENCE_SECONDS: u64 = 120;
const POLL: Duration = Duration::from_millis(50);

/// What is known of one kind of GPU.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Findings {
    /// Why the computer has no such device.
    pub absence: Option<String>,
    /// One a stage.
    pub verdicts: [Option<Verdict>; 3],
    pub on_cpu: Vec<Trial>,
}

impl Findings {
    pub fn untried(&self) -> Vec<Stage> {
        let is_untried = |stage: &Stage| self.absence.is_none() && self.verdicts[*stage as usize].is_none();
        Stage::ALL.into_iter().filter(is_untried).collect()
    }

    /// Tries every untried stage. One that takes its process down leaves the rest to another.
    pub fn complete(
        &mut self,
        home: &Home,
        model: &Model,
        options: &Options,
        kind: DeviceChoice,
        cancel: &Cancel,
    ) -> Result<()> {
        while let stages @ [_, ..] = &self.untried()[..] {
            let task = Task {
                home: home.root().into(),
                model: model.name.clone(),
                cache_dir: Some(options.cache_dir.clone().unwrap_or_else(|| home.cache())),
                threads: options.threads,
                is_f32: options.precision == Precision::F32,
                kind: kind.to_string(),
                stages: stages.into(),
            };
            let unstarted =
                |cause| Error::new(Code::Engine, format!("cannot check the GPU ({cause}); try --device cpu"));
            self.follow(&mut Check::start(&task).map_err(unstarted)?, stages, options, cancel)?;
        }
        Ok(())
    }

    fn follow(&mut self, check: &mut Check, mut stages: &[Stage], options: &Options, cancel: &Cancel) -> Result<()> {
        let seconds = env::var("COSY_SELF_CHECK_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
        let (patience, started) = (Duration::from_secs(seconds.unwrap_or(PATIENCE_SECONDS)), Instant::now());
        let (mut limit, mut is_ready) = (patience, false);
        while let [stage, rest @ ..] = stages {
            match check.next(limit, cancel)? {
                Ok(News::Opened(Err(cause))) => (self.absence, stages) = (Some(cause), &[]),
                Ok(News::Opened(Ok(device))) => {
                    (options.notify)(&format!("Checking {device} against the CPU, which is done once."));
                    limit = Duration::MAX;
                }
                // A computer that is slow to prepare weights for the CPU is as slow for the GPU.
                Ok(News::Ready(Ok(on_cpu))) => {
                    (self.on_cpu, limit, is_ready) = (on_cpu, patience + started.elapsed(), true)
                }
                Ok(News::Ready(Err(cause))) => return Err(Error::new(Code::BadModel, cause)),
                Ok(News::Tried(verdict)) => (self.verdicts[*stage as usize], stages) = (Some(verdict), rest),
                Err(verdict) => {
                    let blamed = if is_ready { &stages[..1] } else { stages };
                    blamed.iter().for_each(|&stage| self.verdicts[stage as usize] = Some(verdict.clone()));
                    break;
                }
            }
        }
        Ok(())
    }
}

struct Check {
    child: Child,
    news: Receiver<News>,
}

impl Check {
    fn start(task: &Task) -> io::Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.args([FLAG, &serde_json::to_string(task)?]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (lines, (sender, news)) = (BufReader::new(child.stdout.take().expect("it is piped")), mpsc::channel());
        thread::spawn(move || {
            let mut news = lines.split(b'\n').map_while(Result::ok).flat_map(|line| serde_json::from_slice(&line));
            news.try_for_each(|news| sender.send(news))
        });
        Ok(Self { child, news })
    }

    /// The next news, or the verdict on there being none.
    fn next(&mut self, limit: Duration, cancel: &Cancel) -> Result<Result<News, Verdict>> {
        let started = Instant::now();
        while !cancel.is_cancelled() {
            match self.news.recv_timeout(POLL) {
                Ok(news) => return Ok(Ok(news)),
                Err(RecvTimeoutError::Timeout) if started.elapsed() < limit => {}
                Err(RecvTimeoutError::Timeout) => {
                    return Ok(Err(Verdict::Fails(format!("the GPU hung for {} s in its check", limit.as_secs()))));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Ok(Err(match self.child.wait() {
                        Ok(status) if !was_stopped(status) => {
                            Verdict::Fails(format!("the GPU's check crashed ({status})"))
                        }
                        _ => Verdict::Postponed("the GPU's check was stopped".into()),
                    }));
                }
            }
        }
        Err(Error::cancelled())
    }
}

impl Drop for Check {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// By Ctrl-C, `kill` or a shortage of memory, none of which is the GPU's fault.
fn was_stopped(status: ExitStatus) -> bool {
    #[cfg(unix)]
    return matches!(std::os::unix::process::ExitStatusExt::signal(&status), Some(1 | 2 | 9 | 15));
    #[cfg(not(unix))]
    return status.code() == Some(0xC000_013A_u32.cast_signed());
}
