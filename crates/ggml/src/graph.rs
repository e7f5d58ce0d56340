//! Building a graph, running it through ggml's scheduler, and getting its results.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Pod;
use ggml_sys::*;

use crate::memory::Region;
use crate::tuned::{Job, Kernel};
use crate::{Cancel, Device, DeviceChoice, Error, Result, Vector, exit};

pub(crate) const MOST_NODES: usize = 8192;

/// Owns the descriptions of tensors, not their data.
pub(crate) struct Context(pub *mut ggml_context);

impl Context {
    pub fn new(tensors: usize, extra_bytes: usize) -> Self {
        let mem_size = tensors * ggml_tensor_overhead() + extra_bytes;
        Self(unsafe { ggml_init(ggml_init_params { mem_size, mem_buffer: null_mut(), no_alloc: true }) })
    }

    pub fn tensor(&self, kind: ggml_type, shape: &[usize]) -> *mut ggml_tensor {
        unsafe { ggml_new_tensor(self.0, kind, 4, extents(shape).as_ptr()) }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { ggml_free(self.0) };
    }
}

pub(crate) fn extents(shape: &[usize]) -> [i64; 4] {
    assert!(shape.len() <= 4 && !shape.contains(&0), "{shape:?} is not a tensor's shape");
    std::array::from_fn(|axis| shape.get(axis).map_or(1, |&size| size as i64))
}

/// A value in a [`Graph`]. Shapes run fastest axis first, as in ggml: usually `[channels, time, batch]`.
#[derive(Clone, Copy, Debug)]
pub struct Tensor {
    raw: *mut ggml_tensor,
    graph: u64,
    shape: [usize; 4],
    pub(crate) strides: [usize; 4],
    pub(crate) kind: ggml_type,
}

// The pointer is followed only through the graph that owns it.
unsafe impl Send for Tensor {}

impl Tensor {
    /// The size of each axis.
    pub fn shape(&self) -> [usize; 4] {
        self.shape
    }

    pub(crate) fn count(&self) -> usize {
        self.shape.iter().product()
    }
}

/// A computation. Ops run in the order in which they are added, and a graph can run again with new inputs.
///
/// Shapes that do not fit are the programmer's error, and panic.
pub struct Graph {
    id: u64,
    pub(crate) device: Device,
    pub(crate) context: Context,
    nodes: *mut ggml_cgraph,
    /// Set by the first run, after which nothing can be added.
    scheduler: Cell<Option<*mut ggml_backend_sched>>,
    /// A run reuses the inputs' memory, so each one starts by copying them in.
    inputs: RefCell<Vec<(*mut ggml_tensor, Vec<u8>)>>,
    regions: RefCell<Vec<Region>>,
    jobs: RefCell<Vec<Box<dyn Any>>>,
}

// It owns what it points to, and shares the device only under its lock.
unsafe impl Send for Graph {}

impl Graph {
    /// An empty graph.
    pub fn new(device: &Device) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let context = Context::new(MOST_NODES, ggml_graph_overhead_custom(MOST_NODES, false));
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            device: device.clone(),
            nodes: unsafe { ggml_new_graph_custom(context.0, MOST_NODES, false) },
            context,
            scheduler: Cell::new(None),
            inputs: RefCell::default(),
            regions: RefCell::default(),
            jobs: RefCell::default(),
        }
    }

    /// Where it runs.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A tensor of `values`, which [`set`](Self::set) can replace.
    pub fn input(&self, values: &[f32], shape: &[usize]) -> Tensor {
        let tensor = self.blank_input(GGML_TYPE_F32, shape);
        self.set(tensor, values);
        tensor
    }

    pub(crate) fn blank_input(&self, kind: ggml_type, shape: &[usize]) -> Tensor {
        let raw = self.context.tensor(kind, shape);
        unsafe { ggml_set_input(raw) };
        self.inputs.borrow_mut().push((raw, vec![0; unsafe { ggml_nbytes(raw) }]));
        self.node(raw)
    }

    /// Gives an input new values for the next run.
    pub fn set(&self, input: Tensor, values: &[f32]) {
        self.set_any(input, values);
    }

    pub(crate) fn set_any<T: Pod>(&self, input: Tensor, values: &[T]) {
        let mut inputs = self.inputs.borrow_mut();
        let (_, bytes) = inputs.iter_mut().find(|(raw, _)| *raw == self.raw(input)).expect("the tensor is an input");
        bytes.copy_from_slice(bytemuck::cast_slice(values));
    }

    /// Keeps a tensor's values for [`read`](Self::read), which takes the tensor that this returns.
    pub fn output(&self, x: Tensor) -> Tensor {
        let is_view = !unsafe { (*self.raw(x)).view_src }.is_null();
        let x = if is_view { self.apply(ggml_cont, x) } else { x };
        unsafe { ggml_set_output(self.raw(x)) };
        x
    }

    /// Computes every op.
    pub fn run(&self, cancel: &Cancel) -> Result<()> {
        if cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let (mut backends, inputs) = (self.device.lock(), self.inputs.borrow());
        let failed = |cause| self.device.failed(cause);
        if self.scheduler.get().is_none() {
            let inputs: Vec<_> = inputs.iter().map(|(input, _)| *input).collect();
            self.scheduler.set(unsafe { backends.schedule(self.nodes, &inputs) }.map_err(failed)?);
        }
        let scheduler = self.scheduler.get().ok_or_else(|| self.device.out_of_memory())?;
        let main = backends.main();
        let copy_in = |(input, bytes): &(*mut ggml_tensor, Vec<u8>)| match self.device.kind() {
            // Otherwise each small copy waits for the card.
            DeviceChoice::Cuda => unsafe {
                ggml_backend_tensor_set_async(main, *input, bytes.as_ptr().cast(), 0, bytes.len())
            },
            _ => unsafe { ggml_backend_tensor_set(*input, bytes.as_ptr().cast(), 0, bytes.len()) },
        };
        // An input that no op reads has no memory.
        let used = inputs.iter().filter(|(input, _)| !unsafe { (**input).data }.is_null());
        backends.attempt(|| used.for_each(copy_in)).map_err(failed)?;
        let threads = self.device.take_threads();
        let is_finished = unsafe { backends.compute(scheduler, self.nodes, threads, cancel) }.map_err(failed)?;
        if !self.device.is_cpu() {
            exit::note_graph_run();
        }
        if is_finished { Ok(()) } else { Err(Error::Cancelled) }
    }

    /// The values that the last run gave an [`output`](Self::output). If a GPU has failed since, they are not numbers,
    /// and its next run says why.
    pub fn read(&self, output: Tensor) -> Vec<f32> {
        assert!(self.scheduler.get().is_some() && output.kind == GGML_TYPE_F32, "there is nothing to read");
        let (raw, mut values) = (self.raw(output), vec![0.0f32; output.count()]);
        let copy_out =
            || unsafe { ggml_backend_tensor_get(raw, values.as_mut_ptr().cast(), 0, size_of_val(&values[..])) };
        if self.device.lock().attempt(copy_out).is_err() {
            values.fill(f32::NAN);
        }
        values
    }

    /// Runs the graph for one result.
    pub fn evaluate(&self, x: Tensor, cancel: &Cancel) -> Result<Vec<f32>> {
        let output = self.output(x);
        self.run(cancel)?;
        Ok(self.read(output))
    }

    pub(crate) fn raw(&self, x: Tensor) -> *mut ggml_tensor {
        assert_eq!(x.graph, self.id, "the tensor belongs to another graph");
        x.raw
    }

    pub(crate) fn node(&self, raw: *mut ggml_tensor) -> Tensor {
        assert!(self.scheduler.get().is_none(), "the graph has already run");
        unsafe { ggml_build_forward_expand(self.nodes, raw) };
        let tensor = unsafe { &*raw };
        Tensor { raw, graph: self.id, shape: tensor.ne.map(|n| n as usize), strides: tensor.nb, kind: tensor.type_ }
    }

    /// A tensor over memory that outlives the graph.
    pub(crate) fn stored(&self, region: &Region, kind: ggml_type, shape: &[usize]) -> Tensor {
        let raw = self.context.tensor(kind, shape);
        assert!(unsafe { ggml_nbytes(raw) } <= region.bytes, "{shape:?} does not fit its region");
        unsafe { ((*raw).buffer, (*raw).data) = region.locate(&self.device) };
        self.regions.borrow_mut().push(region.clone());
        self.node(raw)
    }

    /// Where a tuned kernel finds a region, for as long as the graph lives.
    pub(crate) fn address<T>(&self, region: &Region) -> *const T {
        self.regions.borrow_mut().push(region.clone());
        region.locate(&self.device).1.cast()
    }

    /// Where a tuned kernel finds a vector that must have `length` values.
    pub(crate) fn vector_address(&self, vector: &Vector, length: usize) -> *const f32 {
        assert_eq!(vector.len(), length, "the vector does not have a value for each channel");
        self.address(&vector.0)
    }

    /// A node that a tuned kernel computes from `sources`.
    pub(crate) fn tuned(&self, kernel: impl Kernel, kind: ggml_type, shape: &[usize], sources: &[Tensor]) -> Tensor {
        let [n0, n1, n2, n3] = extents(shape);
        let (entry, job, mut sources) = self.job(kernel, sources);
        let (count, sources) = (sources.len() as i32, sources.as_mut_ptr());
        self.node(unsafe {
            ggml_custom_4d(self.context.0, kind, n0, n1, n2, n3, sources, count, entry, GGML_N_TASKS_MAX, job)
        })
    }

    /// The same, where the kernel changes `target`, which is its first source.
    pub(crate) fn tuned_in_place(&self, kernel: impl Kernel, target: Tensor, sources: &[Tensor]) -> Tensor {
        let (entry, job, mut sources) = self.job(kernel, sources);
        let (count, sources) = (sources.len() as i32, sources.as_mut_ptr());
        self.node(unsafe {
            ggml_custom_inplace(self.context.0, self.raw(target), sources, count, entry, GGML_N_TASKS_MAX, job)
        })
    }

    fn job<K: Kernel>(
        &self,
        kernel: K,
        sources: &[Tensor],
    ) -> (ggml_custom_op_t, *mut std::ffi::c_void, Vec<*mut ggml_tensor>) {
        let entry = self.device.tuning().expect("the device has tuned kernels").entry::<K>();
        let mut jobs = self.jobs.borrow_mut();
        jobs.push(Box::new(Job::new(kernel)));
        let job = std::ptr::from_ref(&*jobs[jobs.len() - 1]).cast_mut().cast();
        (entry, job, sources.iter().map(|&source| self.raw(source)).collect())
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if let Some(scheduler) = self.scheduler.get() {
            unsafe { self.device.lock().release(scheduler) };
        }
    }
}
