//! Attention over packed keys and values, as fast for one query or a 50-frame chunk as for a long sequence.

use std::cell::Cell;
use std::f32::consts::LOG2_E;
use std::mem::MaybeUninit;

use ggml_sys::ggml_tensor;

use super::float::{self, Float};
use super::keys::{LARGEST_HEAD, Packing, Storage};
use super::math::{exp2, rough_exp2};
use super::q8::{self, ActivationBlock};
use super::simd::{MOST_LANES, MOST_TILE_ROWS, Simd};
use super::{CACHE_LINE, Kernel, PANEL, row};

pub const MOST_KEYS: usize = 16_384;
const TASK_ROWS: usize = 200;
/// With room for a last panel. An odd number of cache lines keeps the rows in different cache sets.
const SCORE_ROW: usize = MOST_KEYS + PANEL + MOST_LANES;

/// Sources: the queries, how many keys each of them sees, and then the packed runs of keys in order.
pub struct Attend {
    pub packing: Packing,
    /// The length of each run. All but the last are even.
    pub lengths: Vec<usize>,
    /// Query heads that share a key head.
    pub group: usize,
    pub queries: usize,
    pub lanes: usize,
}

/// One tile's rows. Their fixed lengths spare the products a register for each, and unused pages cost nothing.
#[repr(C, align(64))]
struct Scratch {
    queries: [[f32; LARGEST_HEAD]; MOST_TILE_ROWS],
    sums: [[f32; LARGEST_HEAD]; MOST_TILE_ROWS],
    scores: [[f32; SCORE_ROW]; MOST_TILE_ROWS],
    quantized: [[ActivationBlock; LARGEST_HEAD / q8::BLOCK * MOST_TILE_ROWS]; 2],
}

thread_local! {
    static SCRATCH: Cell<Option<Box<MaybeUninit<Scratch>>>> = const { Cell::new(None) };
}

/// The products of one head.
struct Products {
    storage: Storage,
    size: usize,
    scratch: *mut Scratch,
}

impl Products {
    #[inline(always)]
    unsafe fn scores(&self, r: usize) -> *mut f32 {
        (&raw mut (*self.scratch).scores[r]).cast()
    }

    /// The 8-bit product takes a tile as two halves.
    #[inline(always)]
    fn half_rows<S: Simd>() -> usize {
        S::FLOAT_ROWS.div_ceil(2)
    }

    /// Scales a query so that its scores are powers of two.
    #[inline(always)]
    unsafe fn set_query<S: Simd>(&self, r: usize, from: *const f32) {
        let scale = LOG2_E / (self.size as f32).sqrt();
        if let Some(float) = self.storage.keys {
            let to = (&raw mut (*self.scratch).queries[r]).cast();
            for at in (0..self.size).step_by(S::LANES) {
                float.store_operand::<S>(to, at, S::mul(S::load(from.add(at)), S::splat(scale)), S::LANES);
            }
        } else {
            let half = (&raw mut (*self.scratch).quantized[r / Self::half_rows::<S>()]).cast();
            q8::quantize_row::<S>(from, self.size, scale, half, r % Self::half_rows::<S>());
        }
    }

    /// The scores of `rows` queries against a panel of keys, the first of which is key `at`.
    #[inline(always)]
    unsafe fn score<S: Simd>(&self, rows: usize, panel: *const u8, at: usize) {
        let out_stride = SCORE_ROW * size_of::<f32>();
        if let Some(float) = self.storage.keys {
            let tile = float::Tile {
                float,
                left: (&raw const (*self.scratch).queries).cast(),
                left_stride: LARGEST_HEAD * size_of::<f32>(),
                taps: 1,
                tap_stride: 0,
                steps: self.size / float.values_per_step(),
                panel,
                step_stride: PANEL * float.bytes() * float.values_per_step(),
                out: self.scores(0).add(at),
                out_stride,
                accumulate: false,
            };
            return tile.multiply::<S>(rows);
        }
        for (half, first) in (0..rows).step_by(Self::half_rows::<S>()).enumerate() {
            let tile = q8::Tile {
                activations: (&raw const (*self.scratch).quantized[half]).cast(),
                blocks: self.size / q8::BLOCK,
                panel,
                upcoming: panel,
                upcoming_lines: 0,
                out: self.scores(first).add(at),
                out_stride,
            };
            tile.multiply::<S>(Self::half_rows::<S>().min(rows - first));
        }
    }

    /// Replaces `visible` scores by their softmax weights, not yet divided by the sum that is returned, and follows
    /// them with zeros until past `seen`.
    #[inline(always)]
    unsafe fn exponentiate<S: Simd>(&self, r: usize, visible: usize, seen: usize) -> f32 {
        let (scores, float) = (self.scores(r), self.storage.values);
        S::store(scores.add(visible), S::splat(f32::NEG_INFINITY));
        let mut largest = S::splat(f32::NEG_INFINITY);
        for at in (0..visible).step_by(S::LANES) {
            largest = S::max(largest, S::load(scores.add(at)));
        }
        let largest = S::splat(S::largest(largest));
        let mut total = S::splat(0.0);
        for at in (0..visible).step_by(S::LANES) {
            let power = S::sub(S::load(scores.add(at)), largest);
            let weights = if float == Float::Bf16 { rough_exp2::<S>(power) } else { exp2::<S>(power) };
            total = S::add(total, weights);
            float.store_operand::<S>(scores.cast(), at, weights, S::LANES);
        }
        for at in (visible..=seen).step_by(S::LANES) {
            float.store_operand::<S>(scores.cast(), at, S::splat(0.0), S::LANES);
        }
        S::sum(total)
    }

    /// Adds to the sums `count` weighted values, the first of which belongs to key `start`.
    #[inline(always)]
    unsafe fn weigh<S: Simd>(&self, rows: usize, values: *const u8, start: usize, count: usize) {
        let float = self.storage.values;
        let step_bytes = float.bytes() * float.values_per_step();
        for at in (0..self.size).step_by(PANEL) {
            let tile = float::Tile {
                float,
                left: self.scores(0).cast::<u8>().add(start * float.operand_bytes()),
                left_stride: SCORE_ROW * size_of::<f32>(),
                taps: 1,
                tap_stride: 0,
                steps: count.div_ceil(float.values_per_step()),
                panel: values.add(at * step_bytes),
                step_stride: self.size * step_bytes,
                out: &raw mut (*self.scratch).sums[0][at],
                out_stride: LARGEST_HEAD * size_of::<f32>(),
                accumulate: start > 0,
            };
            tile.multiply::<S>(rows);
        }
    }

    #[inline(always)]
    unsafe fn store_mean<S: Simd>(&self, r: usize, total: f32, to: *mut f32) {
        let (sums, inverse) = ((&raw const (*self.scratch).sums[r]).cast::<f32>(), S::splat(1.0 / total));
        for at in (0..self.size).step_by(S::LANES) {
            S::store(to.add(at), S::mul(S::load(sums.add(at)), inverse));
        }
    }
}

impl Attend {
    fn blocks(&self) -> usize {
        (self.queries * self.group).div_ceil(TASK_ROWS)
    }

    /// A task's head, lane and block of rows. The first heads, whose arithmetic is slower, come first.
    fn place(&self, task: usize) -> [usize; 3] {
        [task / self.blocks() / self.lanes, task / self.blocks() % self.lanes, task % self.blocks()]
    }

    /// For each run that starts among the first `seen` keys: its source, its first key, and how many it has of them.
    #[inline(always)]
    fn runs(&self, seen: usize) -> impl Iterator<Item = [usize; 3]> {
        self.lengths.iter().enumerate().scan(0, move |end, (run, &length)| {
            let start = std::mem::replace(end, *end + length);
            (start < seen).then(|| [2 + run, start, length.min(seen - start)])
        })
    }
}

impl Kernel for Attend {
    fn tasks(&self) -> usize {
        self.blocks() * self.packing.heads * self.lanes
    }

    #[inline(always)]
    unsafe fn run<S: Simd>(&self, node: &ggml_tensor, task: usize, next: Option<usize>) {
        let ([head, lane, block], [next_head, next_lane, _]) = (self.place(task), self.place(next.unwrap_or(task)));
        let (q, visible) = (&*node.src[0], (*node.src[1]).data.cast::<i32>().add(lane * self.queries));
        let size = self.packing.head_size;
        let mut scratch = SCRATCH.take().unwrap_or_else(Box::new_uninit);
        let products = Products { storage: self.packing.storage(head), size, scratch: scratch.as_mut_ptr() };

        let rows = block * TASK_ROWS..(self.queries * self.group).min((block + 1) * TASK_ROWS);
        let ([key_bytes, _], next_bytes) = (self.packing.panel_bytes(head), self.packing.panel_bytes(next_head));
        let tile_lines = next_bytes.map(|bytes| (bytes / CACHE_LINE).div_ceil(rows.len().div_ceil(S::FLOAT_ROWS)));
        for (tile, first) in rows.clone().step_by(S::FLOAT_ROWS).enumerate() {
            let count = S::FLOAT_ROWS.min(rows.end - first);
            let mut targets = [(std::ptr::null_mut(), 0); MOST_TILE_ROWS];
            let mut seen = 0;
            for (r, target) in targets.iter_mut().enumerate().take(count) {
                let (query_head, index) = (head * self.group + (first + r) % self.group, (first + r) / self.group);
                let from = row::<f32>(q, query_head, index, lane);
                *target = (row::<f32>(node, index, lane, 0).add(query_head * size), *visible.add(index) as usize);
                seen = seen.max(target.1);
                products.set_query::<S>(r, from);
                for at in (0..size).step_by(CACHE_LINE / size_of::<f32>()) {
                    S::prefetch(from.add(at).wrapping_byte_add(count * q.nb[2]).cast());
                    S::prefetch(target.0.add(at).cast());
                }
            }

            for [source, start, length] in self.runs(seen) {
                let [keys, _] = self.packing.locate(&*node.src[source], head, lane);
                let upcoming = self.packing.locate(&*node.src[source], next_head, next_lane);
                for panel in 0..length.div_ceil(PANEL) {
                    // Each tile fetches its share of the next head.
                    for ((upcoming, bytes), lines) in upcoming.into_iter().zip(next_bytes).zip(tile_lines) {
                        for line in tile * lines..(tile + 1) * lines {
                            S::prefetch(upcoming.wrapping_add(panel * bytes + line * CACHE_LINE));
                        }
                    }
                    products.score::<S>(count, keys.add(panel * key_bytes), start + panel * PANEL);
                }
            }
            let mut totals = [0.0; MOST_TILE_ROWS];
            for (r, total) in totals.iter_mut().enumerate().take(count) {
                *total = products.exponentiate::<S>(r, targets[r].1, seen);
            }
            for [source, start, length] in self.runs(seen) {
                products.weigh::<S>(count, self.packing.locate(&*node.src[source], head, lane)[1], start, length);
            }
            for (r, &total) in totals.iter().enumerate().take(count) {
                products.store_mean::<S>(r, total, targets[r].0);
            }
        }
        SCRATCH.set(Some(scratch));
    }
}
