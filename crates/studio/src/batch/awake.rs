//! Keeps the machine from going to sleep while a job runs. A system that will not listen does not stop the job.

/// The machine stays awake until the value is dropped or the process dies.
#[cfg(windows)]
pub(super) fn keep() -> Option<keepawake::KeepAwake> {
    keepawake::Builder::default().idle(true).create().ok()
}

#[cfg(not(windows))]
pub(super) use unix::keep;

#[cfg(not(windows))]
mod unix {
    use std::process::{Child, Command, Stdio};

    const INHIBITOR: &[&str] = if cfg!(target_os = "macos") {
        &["/usr/bin/caffeinate", "-i"]
    } else {
        &["systemd-inhibit", "--what=idle:sleep", "--who=Cosy", "--why=Speaking a script"]
    };

    pub struct Awake(Child);

    /// The machine stays awake until the value is dropped or the process dies: either closes the input of `cat`.
    pub fn keep() -> Option<Awake> {
        let mut command = Command::new(INHIBITOR[0]);
        command.args(&INHIBITOR[1..]).arg("cat").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().ok().map(Awake)
    }

    impl Drop for Awake {
        fn drop(&mut self) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}
