//! ggml's handles for one open device, and everything that it has allocated.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_int, c_void};
use std::ptr::{null, null_mut};

use ggml_sys::*;

use crate::Cancel;
use crate::graph::MOST_NODES;
use crate::guard::{guarded, take_stray_error, text, watch};
use crate::modules::Handle;

/// One thread at a time may use these.
pub(crate) struct Backends {
    /// In order of preference, so the CPU is last.
    all: Vec<*mut ggml_backend>,
    threadpool: *mut ggml_threadpool,
    free_threadpool: ggml_threadpool_free_t,
    set_threads: ggml_backend_set_n_threads_t,
    set_abort_callback: ggml_backend_set_abort_callback_t,
    schedulers: Vec<*mut ggml_backend_sched>,
    /// A scheduler keeps its compute buffers, so the next graph pays no page faults.
    idle_schedulers: Vec<*mut ggml_backend_sched>,
    buffers: BTreeSet<*mut ggml_backend_buffer>,
    /// Why the GPU can no longer be used.
    failure: Option<String>,
    /// After an error CUDA and Vulkan fail again inside destructors, where no guard can catch it.
    frees_after_failure: bool,
    /// The ops that the CPU has run for the GPU.
    pub fallbacks: BTreeSet<String>,
}

unsafe impl Send for Backends {}

impl Backends {
    pub fn start(gpu: Option<Handle>, cpu: Handle, threads: usize, frees_after_failure: bool) -> Result<Self, String> {
        let mut all = Vec::new();
        for device in gpu.into_iter().chain([cpu]) {
            let (backend, logged) = watch(|| unsafe { ggml_backend_dev_init(device.0, null()) });
            all.push(backend.filter(|backend| !backend.is_null()).ok_or(logged.unwrap_or("it does not start".into()))?);
        }
        unsafe {
            let mut parameters = ggml_threadpool_params_default(threads as c_int);
            // A worker that spun between graphs would take its core from another device's graph.
            parameters.poll = 0;
            let threadpool = function::<ggml_threadpool_new_t>(cpu, c"ggml_threadpool_new")(&mut parameters);
            let backend = all[all.len() - 1];
            function::<ggml_backend_cpu_set_threadpool_t>(cpu, c"ggml_backend_cpu_set_threadpool")(backend, threadpool);
            Ok(Self {
                all,
                threadpool,
                free_threadpool: function(cpu, c"ggml_threadpool_free"),
                set_threads: function(cpu, c"ggml_backend_set_n_threads"),
                set_abort_callback: function(cpu, c"ggml_backend_set_abort_callback"),
                schedulers: Vec::new(),
                idle_schedulers: Vec::new(),
                buffers: BTreeSet::new(),
                failure: None,
                frees_after_failure,
                fallbacks: BTreeSet::new(),
            })
        }
    }

    pub fn main(&self) -> *mut ggml_backend {
        self.all[0]
    }

    /// Calls into the backend. A GPU that has failed once is not called again.
    pub fn attempt<T>(&mut self, work: impl FnOnce() -> T) -> Result<T, String> {
        if self.all.len() == 1 {
            return Ok(work());
        }
        self.failure.clone().map_or_else(|| guarded(work), Err).inspect_err(|cause| self.failure = Some(cause.clone()))
    }

    /// `None` if there is too little memory, which leaves the device usable.
    pub fn allocate(&mut self, bytes: usize) -> Result<Option<*mut ggml_backend_buffer>, String> {
        let main = self.main();
        let buffer = self.attempt(|| watch(|| unsafe { ggml_backend_alloc_buffer(main, bytes) }).0)?;
        Ok(buffer.filter(|buffer| !buffer.is_null()).inspect(|&buffer| self.buffers.extend([buffer])))
    }

    pub fn free(&mut self, buffer: *mut ggml_backend_buffer) {
        if self.may_free() && self.buffers.remove(&buffer) {
            unsafe { ggml_backend_buffer_free(buffer) };
        }
    }

    fn may_free(&self) -> bool {
        self.failure.is_none() || self.frees_after_failure
    }

    /// Gives each op to the GPU if it has that op, and otherwise to the CPU. `None` if there is too little memory.
    pub unsafe fn schedule(
        &mut self,
        graph: *mut ggml_cgraph,
        inputs: &[*mut ggml_tensor],
    ) -> Result<Option<*mut ggml_backend_sched>, String> {
        let scheduler = self.idle_schedulers.pop().unwrap_or_else(|| {
            let (all, count) = (self.all.as_mut_ptr(), self.all.len() as c_int);
            self.schedulers.push(unsafe { ggml_backend_sched_new(all, null_mut(), count, MOST_NODES, false, false) });
            self.schedulers[self.schedulers.len() - 1]
        });
        if let [gpu, _] = self.all[..] {
            let nodes = (0..unsafe { ggml_graph_n_nodes(graph) }).map(|index| unsafe { ggml_graph_node(graph, index) });
            for node in nodes.chain(inputs.iter().copied()) {
                if !unsafe { ggml_backend_supports_op(gpu, node) } {
                    self.fallbacks.insert(unsafe { text(ggml_op_desc(node)) });
                } else if unsafe { (*node).view_src }.is_null() {
                    unsafe { ggml_backend_sched_set_tensor_backend(scheduler, node, gpu) };
                }
            }
        }
        let (fits, logged) = self.attempt(|| watch(|| unsafe { ggml_backend_sched_alloc_graph(scheduler, graph) }))?;
        if fits != Some(true) {
            self.schedulers.retain(|&other| other != scheduler);
            unsafe { ggml_backend_sched_free(scheduler) };
        }
        Ok(fits.ok_or(logged.unwrap_or_default())?.then_some(scheduler))
    }

    pub unsafe fn release(&mut self, scheduler: *mut ggml_backend_sched) {
        unsafe { ggml_backend_sched_reset(scheduler) };
        self.idle_schedulers.push(scheduler);
    }

    /// Says whether it finished before it was cancelled.
    pub unsafe fn compute(
        &mut self,
        scheduler: *mut ggml_backend_sched,
        graph: *mut ggml_cgraph,
        threads: usize,
        cancel: &Cancel,
    ) -> Result<bool, String> {
        unsafe extern "C" fn is_cancelled(cancel: *mut c_void) -> bool {
            unsafe { &*cancel.cast::<Cancel>() }.is_cancelled()
        }
        let cpu = self.all[self.all.len() - 1];
        unsafe { (self.set_threads)(cpu, threads as c_int) };
        unsafe { (self.set_abort_callback)(cpu, Some(is_cancelled), std::ptr::from_ref(cancel).cast_mut().cast()) };
        match self.attempt(|| unsafe { ggml_backend_sched_graph_compute(scheduler, graph) })? {
            GGML_STATUS_SUCCESS => Ok(true),
            GGML_STATUS_ABORTED => Ok(false),
            status => Err(take_stray_error().unwrap_or(format!("status {status}"))),
        }
    }

    /// Frees all of the device's memory. Nothing may use the device afterwards.
    pub unsafe fn close(&mut self) {
        if self.may_free() {
            unsafe {
                self.schedulers.drain(..).for_each(|scheduler| ggml_backend_sched_free(scheduler));
                std::mem::take(&mut self.buffers).into_iter().for_each(|buffer| ggml_backend_buffer_free(buffer));
                self.all.drain(..).for_each(|backend| ggml_backend_free(backend));
            }
        }
    }
}

impl Drop for Backends {
    fn drop(&mut self) {
        unsafe {
            self.close();
            (self.free_threadpool)(self.threadpool);
        }
    }
}

/// One of a backend's own functions, whose type is `F`.
unsafe fn function<F>(device: Handle, name: &CStr) -> F {
    let address = unsafe { ggml_backend_reg_get_proc_address(ggml_backend_dev_backend_reg(device.0), name.as_ptr()) };
    assert!(!address.is_null(), "ggml's CPU backend lacks {name:?}");
    unsafe { std::mem::transmute_copy(&address) }
}
