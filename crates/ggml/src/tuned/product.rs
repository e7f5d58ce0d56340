//! The kernel behind linear layers and convolutions: packed products with bias, activation, gate and residual fused.

use std::ops::Range;

use ggml_sys::ggml_tensor;

use super::float::{self, Float};
use super::math::Function;
use super::simd::{MOST_TILE_ROWS, Simd};
use super::{Kernel, PANEL, q8, row};

/// Few enough that their activations stay in the second-level cache while panels stream past.
const MOST_TASK_ROWS: usize = 240;
const TASKS_PER_THREAD: usize = 6;

/// A packed matrix that makes a run of the output's columns. Part `i` multiplies the node's source `i`.
pub struct Part {
    pub weights: *const u8,
    /// `None` for 8-bit values.
    pub float: Option<Float>,
    pub columns: Range<usize>,
}

pub struct Shape {
    /// Input channels that one output reads at each tap.
    pub inputs: usize,
    /// Output columns that read the same inputs.
    pub group_outputs: usize,
    pub taps: usize,
    pub dilation: usize,
    pub rows: usize,
    pub batch: usize,
}

/// `residual + gate · function(product + bias)`.
pub struct Finish {
    pub bias: Option<*const f32>,
    pub function: Function,
    pub gate: Option<*const f32>,
    /// The residual is the source after the parts'.
    pub has_residual: bool,
}

pub struct Product {
    parts: Vec<Part>,
    shape: Shape,
    finish: Finish,
    task_rows: usize,
    /// A part and a run of its panels.
    slices: Vec<(usize, Range<usize>)>,
}

pub fn panel_bytes(float: Option<Float>, depth: usize) -> usize {
    float.map_or_else(|| q8::panel_bytes(depth), |float| depth * PANEL * float.bytes())
}

impl Product {
    pub fn new(parts: Vec<Part>, shape: Shape, finish: Finish, threads: usize) -> Self {
        // A multiple of 60 is a whole number of tiles of every height.
        let task_rows = shape.rows.div_ceil(shape.rows.div_ceil(MOST_TASK_ROWS)).next_multiple_of(60);
        let row_blocks = shape.rows.div_ceil(task_rows) * shape.batch;
        let panels = |part: &Part| part.columns.len().div_ceil(PANEL);
        let wanted_slices = (threads * TASKS_PER_THREAD).div_ceil(row_blocks);
        let mut left: usize = parts.iter().map(panels).sum();
        let mut slices = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let mut first = 0;
            while first < panels(part) {
                // Slices shrink towards the end, so that the threads finish together.
                let count = (2 * left).div_ceil(wanted_slices).min(panels(part) - first);
                slices.push((index, first..first + count));
                (first, left) = (first + count, left - count);
            }
        }
        Self { parts, shape, finish, task_rows, slices }
    }

    fn first_panel(&self, task: usize) -> *const u8 {
        let (index, panels) = &self.slices[task % self.slices.len()];
        let part = &self.parts[*index];
        part.weights.wrapping_add(panels.start * panel_bytes(part.float, self.shape.inputs * self.shape.taps))
    }

    /// `residual` and `out` are the tile's first row, and the bytes from one row to the next.
    #[inline(always)]
    unsafe fn finish_tile<S: Simd>(
        &self,
        sums: *const f32,
        rows: usize,
        columns: &Range<usize>,
        residual: (*const f32, usize),
        out: (*mut f32, usize),
    ) {
        let Finish { bias, function, gate, has_residual } = self.finish;
        for column in columns.clone().step_by(S::LANES) {
            let count = columns.end - column;
            let (mut bias_values, mut gate_values) = (S::splat(0.0), S::splat(1.0));
            if let Some(bias) = bias {
                bias_values = S::load_up_to(bias.add(column), count);
            }
            if let Some(gate) = gate {
                gate_values = S::load_up_to(gate.add(column), count);
            }
            for r in 0..rows {
                let y = S::add(S::load(sums.add(r * PANEL + column - columns.start)), bias_values);
                let mut y = function.apply::<S>(y, column, count);
                if has_residual {
                    y = S::fma(y, gate_values, S::load_up_to(residual.0.byte_add(r * residual.1).add(column), count));
                } else if gate.is_some() {
                    y = S::mul(y, gate_values);
                }
                S::store_up_to(out.0.byte_add(r * out.1).add(column), y, count);
            }
        }
    }
}

#[repr(align(64))]
struct Sums([f32; MOST_TILE_ROWS * PANEL]);

impl Kernel for Product {
    fn tasks(&self) -> usize {
        self.shape.rows.div_ceil(self.task_rows) * self.shape.batch * self.slices.len()
    }

    #[inline(always)]
    unsafe fn run<S: Simd>(&self, node: &ggml_tensor, task: usize, next: Option<usize>) {
        let shape = &self.shape;
        let (part_index, panels) = &self.slices[task % self.slices.len()];
        let (block, row_blocks) = (task / self.slices.len(), shape.rows.div_ceil(self.task_rows));
        let (item, first_row) = (block / row_blocks, block % row_blocks * self.task_rows);
        let rows = first_row..shape.rows.min(first_row + self.task_rows);

        let (part, x) = (&self.parts[*part_index], &*node.src[*part_index]);
        let residual = if self.finish.has_residual { &*node.src[self.parts.len()] } else { node };
        let panel_bytes = panel_bytes(part.float, shape.inputs * shape.taps);
        let tile_rows = if part.float.is_some() { S::FLOAT_ROWS } else { S::Q8_ROWS };
        let upcoming_lines = q8::Tile::lines_for(rows.len().div_ceil(tile_rows));
        let mut sums = Sums([0.0; MOST_TILE_ROWS * PANEL]);
        let (out, out_stride) = (sums.0.as_mut_ptr(), PANEL * size_of::<f32>());

        for index in panels.clone() {
            let first_column = part.columns.start + index * PANEL;
            let columns = first_column..part.columns.end.min(first_column + PANEL);
            let panel = part.weights.add(index * panel_bytes);
            let mut upcoming = match next {
                _ if index + 1 < panels.end => panel.add(panel_bytes),
                Some(next) => self.first_panel(next),
                None => panel,
            };
            for first in rows.clone().step_by(tile_rows) {
                let count = tile_rows.min(rows.end - first);
                let (from, to) = (row::<f32>(residual, first, item, 0), row::<f32>(node, first, item, 0));
                for r in 0..count {
                    for column in [first_column, columns.end - 1] {
                        S::prefetch(to.byte_add(r * node.nb[1]).add(column).cast());
                        if self.finish.has_residual {
                            S::prefetch(from.byte_add(r * residual.nb[1]).add(column).cast());
                        }
                    }
                }
                let left = row::<u8>(x, first, item, 0);
                if let Some(float) = part.float {
                    let group = first_column / shape.group_outputs;
                    let tile = float::Tile {
                        float,
                        left: left.add(group * shape.inputs * float.operand_bytes()),
                        left_stride: x.nb[1],
                        taps: shape.taps,
                        tap_stride: shape.dilation * x.nb[1],
                        steps: shape.inputs / float.values_per_step(),
                        panel,
                        step_stride: PANEL * float.bytes() * float.values_per_step(),
                        out,
                        out_stride,
                        accumulate: false,
                    };
                    tile.multiply::<S>(count);
                } else {
                    let blocks = shape.inputs / q8::BLOCK;
                    let activations = left.cast();
                    let tile = q8::Tile { activations, blocks, panel, upcoming, upcoming_lines, out, out_stride };
                    tile.multiply::<S>(count);
                    upcoming = upcoming.wrapping_add(tile.bytes_fetched());
                }
                self.finish_tile::<S>(out, count, &columns, (from, residual.nb[1]), (to, node.nb[1]));
            }
        }
    }
}
