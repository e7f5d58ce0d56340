//! Attention over packed keys and values, as fast for one query or a 50-frame chunk as for a long sequence.
//!
//! One head's row of a packed tensor holds its keys, in panels of [`PANEL`] positions, and then its values by
//! position. Both are right-hand matrices as [`float`](super::float) lays them out.

use std::cell::Cell;

use ggml_sys::ggml_tensor;

use super::float::{Float, Tile};
use super::math::exp;
use super::simd::Simd;
use super::{CACHE_LINE, Kernel, PANEL, row};

pub const LARGEST_HEAD: usize = 128;
const TASK_ROWS: usize = 200;

/// How the heads are stored: the first `precise_heads` one way, the others another of the same size.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Packing {
    pub head_size: usize,
    pub precise_heads: usize,
    pub precise: Float,
    pub others: Float,
}

impl Packing {
    pub fn head_bytes(&self, capacity: usize) -> usize {
        2 * capacity.next_multiple_of(PANEL) * self.head_size * self.precise.bytes()
    }

    fn float(&self, head: usize) -> Float {
        if head < self.precise_heads { self.precise } else { self.others }
    }
}

/// The keys and the values of one head.
#[inline(always)]
unsafe fn halves(packed: &ggml_tensor, head: usize, lane: usize) -> (*mut u8, *mut u8) {
    let keys = row::<u8>(packed, head, lane, 0);
    (keys, keys.add(packed.ne[0] as usize / 2))
}

/// Packs keys and values, which are the sources from `first_source` on, at the positions that follow them, if any.
pub struct Pack {
    pub packing: Packing,
    pub heads: usize,
    pub lanes: usize,
    pub first_source: usize,
}

impl Kernel for Pack {
    fn tasks(&self) -> usize {
        self.heads * self.lanes
    }

    #[inline(always)]
    unsafe fn run<S: Simd>(&self, node: &ggml_tensor, task: usize, _: Option<usize>) {
        let (head, lane) = (task % self.heads, task / self.heads);
        let (k, v) = (&*node.src[self.first_source], &*node.src[self.first_source + 1]);
        let (keys, values) = halves(node, head, lane);
        let (size, float) = (self.packing.head_size, self.packing.float(head));
        let count = k.ne[2] as usize;
        let mut narrowed = [0u32; LARGEST_HEAD / 2];
        let narrowed = narrowed.as_mut_ptr().cast::<u16>();
        for index in 0..count {
            let position = match node.src[self.first_source + 2].as_ref() {
                Some(positions) => *positions.data.cast::<i32>().add(lane * count + index) as usize,
                None => index,
            };
            let (key, value) = (row::<f32>(k, head, index, lane), row::<f32>(v, head, index, lane));
            let next = (index + 4).min(count - 1);
            for at in (0..size).step_by(16) {
                S::prefetch(row::<f32>(k, head, next, lane).add(at).cast());
                S::prefetch(row::<f32>(v, head, next, lane).add(at).cast());
            }
            let (panel, column) = (keys.add(position / PANEL * PANEL * size * float.bytes()), position % PANEL);
            match float {
                Float::Bf16 if S::HAS_BF16 => {
                    narrow::<S>(float, key, narrowed, size);
                    scatter::<u32>(narrowed.cast(), panel, column, size / 2);
                    narrow::<S>(float, value, narrowed, size);
                    let pairs = std::slice::from_raw_parts_mut(values.cast::<u32>().add(position / 2 * size), size);
                    let pairs = pairs.iter_mut().zip(std::slice::from_raw_parts(narrowed, size));
                    // An even position clears its partner, which is multiplied, by zero, before it is written.
                    // It does so without reading, which on a fresh page would cost a second, slower fault.
                    if position % 2 == 0 {
                        pairs.for_each(|(pair, &value)| *pair = value.into());
                    } else {
                        pairs.for_each(|(pair, &value)| *pair = *pair & 0xFFFF | u32::from(value) << 16);
                    }
                }
                Float::F32 => {
                    scatter(key, panel, column, size);
                    value.copy_to_nonoverlapping(values.cast::<f32>().add(position * size), size);
                }
                _ => {
                    narrow::<S>(float, key, narrowed, size);
                    scatter(narrowed, panel, column, size);
                    narrow::<S>(float, value, values.cast::<u16>().add(position * size), size);
                }
            }
        }
    }
}

#[inline(always)]
unsafe fn narrow<S: Simd>(float: Float, from: *const f32, to: *mut u16, count: usize) {
    for at in (0..count).step_by(S::LANES) {
        match S::HAS_BF16 && float == Float::Bf16 {
            true => S::store_bf16(to.add(at), S::load(from.add(at))),
            false => S::store_f16(to.add(at), S::load(from.add(at))),
        }
    }
}

#[inline(always)]
unsafe fn scatter<T>(from: *const T, panel: *mut u8, column: usize, steps: usize) {
    for step in 0..steps {
        // Volatile keeps the compiler from using scatter instructions, which are slower than plain stores.
        panel.cast::<T>().add(step * PANEL + column).write_volatile(from.add(step).read());
    }
}

/// Sources: the queries, how many keys each of them sees, and then the packed runs of keys in order.
pub struct Attend {
    pub packing: Packing,
    /// The length of each run. All but the last are even.
    pub lengths: Vec<usize>,
    pub key_heads: usize,
    /// Query heads that share a key head.
    pub group: usize,
    pub queries: usize,
    pub lanes: usize,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(#[allow(dead_code)] [f32; 16]);

thread_local! {
    static SCRATCH: Cell<Vec<Line>> = const { Cell::new(Vec::new()) };
}

impl Attend {
    fn blocks(&self) -> usize {
        (self.queries * self.group).div_ceil(TASK_ROWS)
    }

    /// A task's head, lane and block of rows. The first heads, whose arithmetic is slower, come first.
    fn place(&self, task: usize) -> [usize; 3] {
        [task / self.blocks() / self.lanes, task / self.blocks() % self.lanes, task % self.blocks()]
    }
}

impl Kernel for Attend {
    fn tasks(&self) -> usize {
        self.blocks() * self.key_heads * self.lanes
    }

    #[inline(always)]
    unsafe fn run<S: Simd>(&self, node: &ggml_tensor, task: usize, next: Option<usize>) {
        let ([head, lane, block], [next_head, next_lane, _]) = (self.place(task), self.place(next.unwrap_or(task)));
        let (q, visible) = (&*node.src[0], (*node.src[1]).data.cast::<i32>().add(lane * self.queries));
        let (size, float) = (self.packing.head_size, self.packing.float(head));
        let per_step = float.values_per_step();
        let scale = S::splat(1.0 / (size as f32).sqrt());

        // An odd number of lines keeps the rows in different cache sets.
        let stride = ((self.lengths.iter().sum::<usize>() + PANEL).div_ceil(16) | 1) * 16;
        let mut scratch = SCRATCH.take();
        scratch.resize(scratch.len().max(S::FLOAT_ROWS * (stride + 2 * size) / 16), Line([0.0; 16]));
        let queries = scratch.as_mut_ptr().cast::<f32>();
        let (sums, scores) = (queries.add(S::FLOAT_ROWS * size), queries.add(2 * S::FLOAT_ROWS * size));
        let score_tile = Tile {
            float,
            left: queries.cast(),
            left_stride: size * 4,
            taps: 1,
            tap_stride: 0,
            steps: size / per_step,
            panel: std::ptr::null(),
            step_stride: PANEL * float.bytes() * per_step,
            out: scores,
            out_stride: stride * 4,
            accumulate: false,
        };
        let sum_tile = Tile {
            left_stride: stride * 4,
            step_stride: size * float.bytes() * per_step,
            out_stride: size * 4,
            ..score_tile
        };

        let end = (self.queries * self.group).min((block + 1) * TASK_ROWS);
        let panel_lines = PANEL * size * float.bytes() / CACHE_LINE;
        let tile_lines = panel_lines.div_ceil((end - block * TASK_ROWS).div_ceil(S::FLOAT_ROWS));
        for (tile, first) in (block * TASK_ROWS..end).step_by(S::FLOAT_ROWS).enumerate() {
            let count = S::FLOAT_ROWS.min(end - first);
            let locate = |r: usize| (head * self.group + (first + r) % self.group, (first + r) / self.group);
            let mut seen = 0;
            for r in 0..count {
                let (query_head, index) = locate(r);
                seen = seen.max(*visible.add(index) as usize);
                let from = row::<f32>(q, query_head, index, lane);
                for at in (0..size).step_by(S::LANES) {
                    let scaled = S::mul(S::load(from.add(at)), scale);
                    float.store_operand::<S>(queries.add(r * size).cast(), at, scaled, S::LANES);
                    S::prefetch(from.add(at).wrapping_byte_add(count * q.nb[2]).cast());
                    S::prefetch(row::<f32>(node, index, lane, 0).add(query_head * size + at).cast());
                }
            }

            let mut start = 0;
            for (run, &length) in self.lengths.iter().enumerate() {
                let (keys, _) = halves(&*node.src[2 + run], head, lane);
                let (next_keys, next_values) = halves(&*node.src[2 + run], next_head, next_lane);
                for at in (0..length.min(seen.saturating_sub(start))).step_by(PANEL) {
                    let offset = at * size * float.bytes();
                    // Each tile fetches its share of the next head.
                    for line in tile * tile_lines..panel_lines.min((tile + 1) * tile_lines) {
                        S::prefetch(next_keys.add(offset + line * CACHE_LINE));
                        S::prefetch(next_values.add(offset + line * CACHE_LINE));
                    }
                    let panel = keys.add(offset);
                    Tile { panel, out: scores.add(start + at), ..score_tile }.multiply::<S>(count);
                }
                start += length;
            }

            let mut totals = [0.0; 16];
            for (r, total) in totals.iter_mut().enumerate().take(count) {
                *total = exponentiate::<S>(float, scores.add(r * stride), *visible.add(locate(r).1) as usize, seen);
            }

            let mut start = 0;
            for (run, &length) in self.lengths.iter().enumerate() {
                let (_, values) = halves(&*node.src[2 + run], head, lane);
                let left = scores.cast::<u8>().add(start * float.operand_bytes());
                let steps = length.min(seen.saturating_sub(start)).div_ceil(per_step);
                for at in (0..size).step_by(PANEL) {
                    let panel = values.add(at * float.bytes() * per_step);
                    Tile { left, steps, panel, out: sums.add(at), accumulate: run > 0, ..sum_tile }
                        .multiply::<S>(count);
                }
                start += length;
            }

            for (r, total) in totals.iter().enumerate().take(count) {
                let (query_head, index) = locate(r);
                let (to, inverse) = (row::<f32>(node, index, lane, 0).add(query_head * size), S::splat(1.0 / total));
                for at in (0..size).step_by(S::LANES) {
                    S::store(to.add(at), S::mul(S::load(sums.add(r * size + at)), inverse));
                }
            }
        }
        SCRATCH.set(scratch);
    }
}

/// Replaces `visible` scores by their softmax weights, not yet divided by the sum that is returned, and follows them
/// with zeros until past `seen`.
#[inline(always)]
unsafe fn exponentiate<S: Simd>(float: Float, scores: *mut f32, visible: usize, seen: usize) -> f32 {
    S::store(scores.add(visible), S::splat(f32::NEG_INFINITY));
    let mut largest = S::splat(f32::NEG_INFINITY);
    for at in (0..visible).step_by(S::LANES) {
        largest = S::max(largest, S::load(scores.add(at)));
    }
    let largest = S::splat(S::largest(largest));
    let mut total = S::splat(0.0);
    for at in (0..visible).step_by(S::LANES) {
        let weights = exp::<S>(S::sub(S::load(scores.add(at)), largest));
        total = S::add(total, weights);
        float.store_operand::<S>(scores.cast(), at, weights, S::LANES);
    }
    for at in (visible..=seen).step_by(S::LANES) {
        float.store_operand::<S>(scores.cast(), at, S::splat(0.0), S::LANES);
    }
    S::sum(total)
}
