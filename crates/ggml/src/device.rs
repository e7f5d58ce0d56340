//! Where graphs run: the CPU, or a GPU with the CPU behind it for any op that the GPU lacks.

use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ggml_sys::*;

use crate::backends::Backends;
use crate::guard::{text, watch};
use crate::{Error, Result, Tuning, exit, modules};

/// The kind of device that the user asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A GPU if there is one.
    #[default]
    Auto,
    Cpu,
    Metal,
    Cuda,
    Vulkan,
}

impl DeviceChoice {
    /// Every choice.
    pub const ALL: [Self; 5] = [Self::Auto, Self::Cpu, Self::Metal, Self::Cuda, Self::Vulkan];
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for DeviceChoice {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|choice| choice.to_string().eq_ignore_ascii_case(name));
        found.ok_or_else(|| "expected auto, cpu, metal, cuda or vulkan".into())
    }
}

/// How to open a [`Device`].
#[derive(Clone, Copy, Debug)]
pub struct DeviceOptions {
    pub choice: DeviceChoice,
    /// CPU threads. The default is one a physical core, and there are never more than the machine can run at once.
    pub threads: Option<usize>,
    /// The CPU kernels to use in place of ggml's. The default is the best available.
    pub tuning: Option<Tuning>,
}

impl Default for DeviceOptions {
    fn default() -> Self {
        Self { choice: DeviceChoice::Auto, threads: None, tuning: Tuning::available().pop() }
    }
}

/// An open device. Clones share it, and it runs one graph at a time.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

struct Shared {
    name: String,
    kind: DeviceChoice,
    threads: usize,
    thread_limit: AtomicUsize,
    threads_in_use: AtomicUsize,
    tuning: Option<Tuning>,
    total_memory: usize,
    backends: Arc<Mutex<Backends>>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        exit::close(&self.backends);
    }
}

impl Device {
    /// Opens the best device of the chosen kind.
    pub fn open(options: DeviceOptions) -> Result<Self> {
        if let Some(tuning) = options.tuning.filter(|tuning| !Tuning::available().contains(tuning)) {
            return Err(Error::NoDevice { kind: format!("{tuning:?}"), cause: "the processor lacks it".into() });
        }
        let open = |kind: DeviceChoice| {
            Self::open_kind(kind, options).map_err(|cause| Error::NoDevice { kind: kind.to_string(), cause })
        };
        match options.choice {
            DeviceChoice::Auto => (DeviceChoice::Auto.installed_gpus().into_iter().find_map(|kind| open(kind).ok()))
                .map_or_else(|| open(DeviceChoice::Cpu), Ok),
            kind => open(kind),
        }
    }

    fn open_kind(kind: DeviceChoice, options: DeviceOptions) -> Result<Self, String> {
        let threads = options.threads.unwrap_or_else(|| num_cpus::get_physical().min(16)).clamp(1, num_cpus::get());
        let (cpu, main) = (modules::device(DeviceChoice::Cpu)?, modules::device(kind)?);
        let is_cpu = kind == DeviceChoice::Cpu;
        let backends = if is_cpu {
            Arc::new(Mutex::new(Backends::start(None, cpu, threads, true)?))
        } else {
            exit::open(|| Backends::start(Some(main), cpu, threads, kind == DeviceChoice::Metal))?
        };
        let (mut free, mut total_memory) = (0, 0);
        watch(|| unsafe { ggml_backend_dev_memory(main.0, &mut free, &mut total_memory) });
        let (name, tuning) = (unsafe { text(ggml_backend_dev_description(main.0)) }, options.tuning.filter(|_| is_cpu));
        let [thread_limit, threads_in_use] = [threads; 2].map(AtomicUsize::new);
        Ok(Self(Arc::new(Shared { name, kind, threads, thread_limit, threads_in_use, tuning, total_memory, backends })))
    }

    /// Never [`Auto`](DeviceChoice::Auto).
    pub fn kind(&self) -> DeviceChoice {
        self.0.kind
    }

    /// The processor's or the card's own name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Whether there is no GPU in front of the CPU.
    pub fn is_cpu(&self) -> bool {
        self.0.kind == DeviceChoice::Cpu
    }

    /// How many CPU threads graphs use.
    pub fn threads(&self) -> usize {
        self.0.threads
    }

    /// Makes graphs that start from now on use at most `count` of the threads, leaving cores for other work.
    pub fn limit_threads(&self, count: usize) {
        self.0.thread_limit.store(count.clamp(1, self.threads()), Ordering::Relaxed);
    }

    /// How many threads the latest graph was given.
    pub fn threads_in_use(&self) -> usize {
        self.0.threads_in_use.load(Ordering::Relaxed)
    }

    /// The threads for a graph that is starting.
    pub(crate) fn take_threads(&self) -> usize {
        let count = self.0.thread_limit.load(Ordering::Relaxed);
        self.0.threads_in_use.store(count, Ordering::Relaxed);
        count
    }

    /// The tuned kernels in use, if any.
    pub fn tuning(&self) -> Option<Tuning> {
        self.0.tuning
    }

    /// The device's memory, in bytes.
    pub fn total_memory(&self) -> usize {
        self.0.total_memory
    }

    /// Whether it is an NVIDIA card under CUDA.
    pub fn is_cuda(&self) -> bool {
        self.0.kind == DeviceChoice::Cuda
    }

    /// The ops that this GPU has so far left to the CPU.
    pub fn fallbacks(&self) -> Vec<String> {
        self.lock().fallbacks.iter().cloned().collect()
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Backends> {
        if !self.is_cpu() {
            exit::stop_if_exiting();
        }
        lock(&self.0.backends)
    }

    pub(crate) fn out_of_memory(&self) -> Error {
        Error::OutOfMemory { device: self.name().into() }
    }

    pub(crate) fn failed(&self, cause: String) -> Error {
        Error::Compute { device: self.name().into(), cause }
    }
}

fn lock(backends: &Mutex<Backends>) -> MutexGuard<'_, Backends> {
    backends.lock().unwrap_or_else(PoisonError::into_inner)
}
