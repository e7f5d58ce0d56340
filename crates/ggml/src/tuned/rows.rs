//! Kernels that work a row at a time: norms, rotary positions, and the input of a convolution.

use ggml_sys::ggml_tensor;

use super::float::Float;
use super::math::Function;
use super::simd::Simd;
use super::{Kernel, row};

const TASK_VALUES: usize = 8192;

pub trait RowKernel: 'static {
    /// Makes row `index` of batch item `item`.
    unsafe fn row<S: Simd>(&self, node: &ggml_tensor, index: usize, item: usize);
}

pub struct EachRow<K> {
    kernel: K,
    rows: usize,
    batch: usize,
    task_rows: usize,
}

impl<K> EachRow<K> {
    pub fn new(kernel: K, [width, rows, batch]: [usize; 3]) -> Self {
        Self { kernel, rows, batch, task_rows: TASK_VALUES.div_ceil(width) }
    }
}

impl<K: RowKernel> Kernel for EachRow<K> {
    fn tasks(&self) -> usize {
        self.rows.div_ceil(self.task_rows) * self.batch
    }

    #[inline(always)]
    unsafe fn run<S: Simd>(&self, node: &ggml_tensor, task: usize, _: Option<usize>) {
        let first = task / self.batch * self.task_rows;
        for index in first..self.rows.min(first + self.task_rows) {
            self.kernel.row::<S>(node, index, task % self.batch);
        }
    }
}

/// Layer norm, or RMS norm when there is no shift. The width is a multiple of the vector size.
pub struct Norm {
    pub epsilon: f32,
    pub scale: *const f32,
    pub shift: Option<*const f32>,
}

impl RowKernel for Norm {
    #[inline(always)]
    unsafe fn row<S: Simd>(&self, node: &ggml_tensor, index: usize, item: usize) {
        let (from, to) = (row::<f32>(&*node.src[0], index, item, 0), row::<f32>(node, index, item, 0));
        let width = node.ne[0] as usize;
        let mut mean = S::splat(0.0);
        if self.shift.is_some() {
            for at in (0..width).step_by(S::LANES) {
                mean = S::add(mean, S::load(from.add(at)));
            }
            mean = S::splat(S::sum(mean) / width as f32);
        }
        let mut squares = S::splat(0.0);
        for at in (0..width).step_by(S::LANES) {
            let centred = S::sub(S::load(from.add(at)), mean);
            squares = S::add(squares, S::mul(centred, centred));
        }
        let inverse = S::splat(1.0 / (S::sum(squares) / width as f32 + self.epsilon).sqrt());
        for at in (0..width).step_by(S::LANES) {
            let mut y = S::mul(S::mul(S::sub(S::load(from.add(at)), mean), inverse), S::load(self.scale.add(at)));
            if let Some(shift) = self.shift {
                y = S::add(y, S::load(shift.add(at)));
            }
            S::store(to.add(at), y);
        }
    }
}

/// Turns the leading heads in place. Source 1 has, for each row, a head's cosines and then its sines.
pub struct Rotate {
    pub heads: usize,
    pub adjacent_pairs: bool,
}

impl RowKernel for Rotate {
    #[inline(always)]
    unsafe fn row<S: Simd>(&self, node: &ggml_tensor, index: usize, item: usize) {
        let table = &*node.src[1];
        let size = table.ne[0] as usize;
        let (cosines, sines) = std::slice::from_raw_parts(row::<f32>(table, index, item, 0), size).split_at(size / 2);
        let turn = |a: &mut f32, b: &mut f32, (cos, sin): (&f32, &f32)| {
            (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
        };
        let heads = std::slice::from_raw_parts_mut(row::<f32>(node, index, item, 0), self.heads * size);
        for head in heads.chunks_exact_mut(size) {
            let angles = cosines.iter().zip(sines);
            if self.adjacent_pairs {
                for ([a, b], angle) in head.as_chunks_mut().0.iter_mut().zip(angles) {
                    turn(a, b, angle);
                }
            } else {
                let (first, second) = head.split_at_mut(size / 2);
                for ((a, b), angle) in first.iter_mut().zip(second).zip(angles) {
                    turn(a, b, angle);
                }
            }
        }
    }
}

/// Makes a product's left-hand rows: `context` earlier rows (source 1, or zeros), then source 0, all activated.
pub struct Operand {
    pub float: Float,
    pub function: Function,
    pub context: usize,
}

impl RowKernel for Operand {
    #[inline(always)]
    unsafe fn row<S: Simd>(&self, node: &ggml_tensor, index: usize, item: usize) {
        let (x, to) = (&*node.src[0], row::<u8>(node, index, item, 0));
        let width = x.ne[0] as usize;
        let from = match (index.checked_sub(self.context), node.src[1].as_ref()) {
            (Some(index), _) => row::<f32>(x, index, item, 0),
            (None, Some(earlier)) => row(earlier, index, item, 0),
            (None, None) => return to.write_bytes(0, width * self.float.operand_bytes()),
        };
        for at in (0..width).step_by(S::LANES) {
            let y = self.function.apply::<S>(S::load_up_to(from.add(at), width - at), at, width - at);
            self.float.store_operand::<S>(to, at, y, width - at);
        }
    }
}
