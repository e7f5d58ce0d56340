//! Where graphs run: the CPU, or a GPU with the CPU behind it for any op that the GPU lacks.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fmt;
use std::ptr::{null, null_mut};
use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};

use ggml_sys::*;

use crate::graph::MOST_NODES;
use crate::{Cancel, Error, Result, Tuning};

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

    fn accepts(self, backend: &str) -> bool {
        match self {
            Self::Auto => true,
            Self::Cpu => false,
            Self::Metal => backend == "MTL",
            Self::Cuda => backend == "CUDA",
            Self::Vulkan => backend == "Vulkan",
        }
    }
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
    is_cpu: bool,
    threads: usize,
    tuning: Option<Tuning>,
    total_memory: usize,
    backends: Mutex<Backends>,
}

impl Device {
    /// Opens the best device of the chosen kind.
    pub fn open(options: DeviceOptions) -> Result<Self> {
        static START: Once = Once::new();
        START.call_once(|| unsafe { ggml_log_set(log_errors, null_mut()) });

        let cpu = devices_of(GGML_BACKEND_DEVICE_TYPE_CPU).next().ok_or_else(|| Error::NoDevice("cpu".into()))?;
        let gpu =
            devices_of(GGML_BACKEND_DEVICE_TYPE_GPU).chain(devices_of(GGML_BACKEND_DEVICE_TYPE_IGPU)).find(|&gpu| {
                options.choice.accepts(&unsafe { text(ggml_backend_reg_name(ggml_backend_dev_backend_reg(gpu))) })
            });
        if gpu.is_none() && !matches!(options.choice, DeviceChoice::Auto | DeviceChoice::Cpu) {
            return Err(Error::NoDevice(options.choice.to_string()));
        }
        if let Some(tuning) = options.tuning.filter(|tuning| !Tuning::available().contains(tuning)) {
            return Err(Error::NoDevice(format!("{tuning:?}")));
        }
        let threads = options.threads.unwrap_or_else(|| num_cpus::get_physical().min(16)).clamp(1, num_cpus::get());
        let main = gpu.unwrap_or(cpu);
        let (mut free, mut total_memory) = (0, 0);
        unsafe { ggml_backend_dev_memory(main, &mut free, &mut total_memory) };
        Ok(Self(Arc::new(Shared {
            name: unsafe { text(ggml_backend_dev_description(main)) },
            is_cpu: gpu.is_none(),
            threads,
            tuning: options.tuning.filter(|_| gpu.is_none()),
            total_memory,
            backends: Mutex::new(unsafe { Backends::start(gpu, cpu, threads) }?),
        })))
    }

    /// The processor's or the card's own name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Whether there is no GPU in front of the CPU.
    pub fn is_cpu(&self) -> bool {
        self.0.is_cpu
    }

    /// How many CPU threads graphs use.
    pub fn threads(&self) -> usize {
        self.0.threads
    }

    /// The tuned kernels in use, if any.
    pub fn tuning(&self) -> Option<Tuning> {
        self.0.tuning
    }

    /// The device's memory, in bytes.
    pub fn total_memory(&self) -> usize {
        self.0.total_memory
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Backends> {
        self.0.backends.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn out_of_memory(&self) -> Error {
        Error::OutOfMemory { device: self.name().into() }
    }
}

/// ggml's handles, which one thread at a time may use.
pub(crate) struct Backends {
    /// In order of preference, so the CPU is last.
    all: Vec<*mut ggml_backend>,
    threadpool: *mut ggml_threadpool,
    free_threadpool: ggml_threadpool_free_t,
    set_abort_callback: ggml_backend_set_abort_callback_t,
    /// A scheduler keeps its compute buffers, so the next graph pays no page faults.
    pub idle_schedulers: Vec<*mut ggml_backend_sched>,
}

unsafe impl Send for Backends {}

impl Backends {
    unsafe fn start(
        gpu: Option<*mut ggml_backend_device>,
        cpu: *mut ggml_backend_device,
        threads: usize,
    ) -> Result<Self> {
        unsafe {
            let mut all = Vec::new();
            for device in gpu.into_iter().chain([cpu]) {
                let backend = ggml_backend_dev_init(device, null());
                if backend.is_null() {
                    return Err(Error::NoDevice(text(ggml_backend_dev_description(device))));
                }
                all.push(backend);
            }
            let mut parameters = ggml_threadpool_params_default(threads as c_int);
            // Workers spin for about a millisecond between graphs, and then sleep.
            parameters.poll = 1;
            let threadpool = function::<ggml_threadpool_new_t>(cpu, c"ggml_threadpool_new")(&mut parameters);
            let backend = all[all.len() - 1];
            function::<ggml_backend_set_n_threads_t>(cpu, c"ggml_backend_set_n_threads")(backend, threads as c_int);
            function::<ggml_backend_cpu_set_threadpool_t>(cpu, c"ggml_backend_cpu_set_threadpool")(backend, threadpool);
            Ok(Self {
                all,
                threadpool,
                free_threadpool: function(cpu, c"ggml_threadpool_free"),
                set_abort_callback: function(cpu, c"ggml_backend_set_abort_callback"),
                idle_schedulers: Vec::new(),
            })
        }
    }

    pub fn main(&self) -> *mut ggml_backend {
        self.all[0]
    }

    pub fn take_scheduler(&mut self) -> *mut ggml_backend_sched {
        self.idle_schedulers.pop().unwrap_or_else(|| unsafe {
            ggml_backend_sched_new(self.all.as_mut_ptr(), null_mut(), self.all.len() as c_int, MOST_NODES, false, false)
        })
    }

    pub unsafe fn compute(
        &self,
        scheduler: *mut ggml_backend_sched,
        graph: *mut ggml_cgraph,
        cancel: &Cancel,
    ) -> c_int {
        unsafe extern "C" fn is_cancelled(cancel: *mut c_void) -> bool {
            unsafe { &*cancel.cast::<Cancel>() }.is_cancelled()
        }
        let cpu = self.all[self.all.len() - 1];
        unsafe {
            (self.set_abort_callback)(cpu, Some(is_cancelled), std::ptr::from_ref(cancel).cast_mut().cast());
            ggml_backend_sched_graph_compute(scheduler, graph)
        }
    }
}

impl Drop for Backends {
    fn drop(&mut self) {
        unsafe {
            self.idle_schedulers.iter().for_each(|&scheduler| ggml_backend_sched_free(scheduler));
            self.all.iter().for_each(|&backend| ggml_backend_free(backend));
            (self.free_threadpool)(self.threadpool);
        }
    }
}

fn devices_of(kind: c_int) -> impl Iterator<Item = *mut ggml_backend_device> {
    let all = (0..ggml_backend_dev_count()).map(|index| unsafe { ggml_backend_dev_get(index) });
    all.filter(move |&device| unsafe { ggml_backend_dev_type(device) } == kind)
}

/// One of a backend's own functions, whose type is `F`.
unsafe fn function<F>(device: *mut ggml_backend_device, name: &CStr) -> F {
    let address = unsafe { ggml_backend_reg_get_proc_address(ggml_backend_dev_backend_reg(device), name.as_ptr()) };
    assert!(!address.is_null(), "ggml's CPU backend lacks {name:?}");
    unsafe { std::mem::transmute_copy(&address) }
}

pub(crate) unsafe fn text(from: *const c_char) -> String {
    unsafe { CStr::from_ptr(from) }.to_string_lossy().trim().into()
}

unsafe extern "C" fn log_errors(level: c_int, message: *const c_char, _: *mut c_void) {
    if level == GGML_LOG_LEVEL_ERROR {
        eprintln!("{}", unsafe { text(message) });
    }
}
