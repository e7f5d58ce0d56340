//! CPU kernels that stand in for ggml's where those leave most of the processor idle.
//!
//! Each runs as a custom ggml node on ggml's threads. A row's result never depends on which rows are computed with
//! it, nor on the thread count, so batched, streamed and whole runs agree to the bit.

// Kernels are unsafe throughout: they rely on the shapes that the layers check when they build a node.
#![allow(unsafe_op_in_unsafe_fn)]
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]

pub mod attention;
pub mod float;
pub mod keys;
pub mod math;
pub mod product;
pub mod q8;
pub mod rows;
mod simd;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::atomic::{AtomicUsize, Ordering};

use ggml_sys::{ggml_custom_op_t, ggml_tensor};
use simd::Simd;

/// Packed matrices are stored in panels of this many output columns.
pub const PANEL: usize = 32;
const CACHE_LINE: usize = 64;

/// An instruction set that the tuned kernels are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tuning {
    /// AVX2, FMA and F16C.
    Avx2,
    /// AVX2 with 8-bit dot products.
    AvxVnni,
    /// AVX-512 with 8-bit dot products.
    Avx512,
    /// The same, with BF16 dot products.
    Avx512Bf16,
}

impl Tuning {
    /// Those that this CPU can run, slowest first.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        return [Self::Avx2, Self::AvxVnni, Self::Avx512, Self::Avx512Bf16]
            .into_iter()
            .filter(|&tuning| x86::is_available(tuning))
            .collect();
        #[cfg(not(target_arch = "x86_64"))]
        Vec::new()
    }

    pub(crate) fn entry<K: Kernel>(self) -> ggml_custom_op_t {
        #[cfg(target_arch = "x86_64")]
        return x86::entry::<K>(self);
        #[cfg(not(target_arch = "x86_64"))]
        unreachable!("a device accepts only available tunings")
    }
}

fn is_amd() -> bool {
    #[cfg(target_arch = "x86_64")]
    return *x86::IS_AMD;
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// A node's work, cut into tasks that write to separate memory.
pub trait Kernel: 'static {
    fn tasks(&self) -> usize;
    /// `next` is this thread's next task, whose data can be fetched meanwhile.
    unsafe fn run<S: Simd>(&self, node: &ggml_tensor, task: usize, next: Option<usize>);
}

/// Threads draw tasks as they come free, which suits unequal cores and busy machines.
pub struct Job<K> {
    kernel: K,
    tickets: AtomicUsize,
}

impl<K> Job<K> {
    pub fn new(kernel: K) -> Self {
        Self { kernel, tickets: AtomicUsize::new(0) }
    }
}

#[inline(always)]
unsafe fn work<K: Kernel, S: Simd>(node: &ggml_tensor, thread: usize, threads: usize, job: &Job<K>) {
    let (tasks, mut task) = (job.kernel.tasks(), thread);
    while task < tasks {
        // Each task draws the one after it. The last draw readies the job for the graph's next run.
        let ticket = job.tickets.fetch_add(1, Ordering::Relaxed);
        if ticket + 1 == tasks {
            job.tickets.store(0, Ordering::Relaxed);
        }
        let next = threads + ticket;
        job.kernel.run::<S>(node, task, (next < tasks).then_some(next));
        task = next;
    }
}

/// The address of a row.
#[inline(always)]
unsafe fn row<T>(tensor: &ggml_tensor, i1: usize, i2: usize, i3: usize) -> *mut T {
    tensor.data.byte_add(i1 * tensor.nb[1] + i2 * tensor.nb[2] + i3 * tensor.nb[3]).cast()
}
