//! 8-bit products. The values are Q8_0's, one scale per 32, in an order that dot-product instructions can read.

use ggml_sys::ggml_tensor;
use half::f16;

use super::simd::Simd;
use super::{CACHE_LINE, Kernel, PANEL, is_amd, row};

pub const BLOCK: usize = 32;
/// A panel's share of one block: eight groups of four weights a column, offset by 128, then an F16 scale a column.
const WEIGHT_BLOCK_BYTES: usize = PANEL * (BLOCK + 2);
/// A multiple of every tile height.
const ROW_GROUP: usize = 12;

#[repr(C)]
pub struct ActivationBlock {
    values: [i8; BLOCK],
    scale: f32,
    /// −128 times the sum of the values.
    correction: i32,
}

impl ActivationBlock {
    /// Takes [`BLOCK`] values, times `factor`.
    #[inline(always)]
    unsafe fn fill<S: Simd>(to: *mut Self, from: *const f32, factor: f32) {
        let mut largest = S::abs(S::load(from));
        for at in (S::LANES..BLOCK).step_by(S::LANES) {
            largest = S::max(largest, S::abs(S::load(from.add(at))));
        }
        let largest = S::largest(largest);
        let inverse = S::splat(127.0 / largest.max(1e-30));
        let mut sum = S::splat(0.0);
        for at in (0..BLOCK).step_by(S::LANES) {
            let values = S::round(S::mul(S::load(from.add(at)), inverse));
            S::store_i8(&raw mut (*to).values[at], values);
            sum = S::add(sum, values);
        }
        (*to).scale = largest * (factor / 127.0);
        (*to).correction = S::sum(sum) as i32 * -128;
    }
}

/// Makes row `index` of a tile's activations from `inputs` values, times `factor`.
#[inline(always)]
pub unsafe fn quantize_row<S: Simd>(
    from: *const f32,
    inputs: usize,
    factor: f32,
    tile: *mut ActivationBlock,
    index: usize,
) {
    for block in 0..inputs / BLOCK {
        ActivationBlock::fill::<S>(tile.add(block * S::Q8_ROWS + index), from.add(block * BLOCK), factor);
    }
}

/// Makes one column of a panel from `inputs` values that a graph has computed.
#[inline(always)]
pub unsafe fn pack_column<S: Simd>(from: *const f32, inputs: usize, panel: *mut u8, column: usize) {
    for index in 0..inputs / BLOCK {
        let mut block = ActivationBlock { values: [0; BLOCK], scale: 0.0, correction: 0 };
        ActivationBlock::fill::<S>(&mut block, from.add(index * BLOCK), 1.0);
        let to = std::slice::from_raw_parts_mut(panel.add(index * WEIGHT_BLOCK_BYTES), WEIGHT_BLOCK_BYTES);
        place(f16::from_f32(block.scale), block.values, to, column);
    }
}

pub fn panel_bytes(inputs: usize) -> usize {
    inputs / BLOCK * WEIGHT_BLOCK_BYTES
}

/// A block's scale and values, as Q8_0 defines them.
pub fn quantize_block(values: &[f32]) -> (f16, [i8; BLOCK]) {
    let scale = values.iter().fold(0.0f32, |largest, value| largest.max(value.abs())) / 127.0;
    let inverse = if scale > 0.0 { 1.0 / scale } else { 0.0 };
    let round = |value: f32| (value + 0.5f32.copysign(value)) as i8;
    (f16::from_f32(scale), std::array::from_fn(|i| round(values[i] * inverse).max(-127)))
}

/// Packs up to [`PANEL`] rows of `inputs` weights.
pub fn pack_panel(weights: &[f32], inputs: usize, panel: &mut [u8]) {
    for (column, weights) in weights.chunks(inputs).enumerate() {
        for (weights, block) in weights.chunks(BLOCK).zip(panel.chunks_mut(WEIGHT_BLOCK_BYTES)) {
            let (scale, values) = quantize_block(weights);
            place(scale, values, block, column);
        }
    }
}

#[inline(always)]
fn place(scale: f16, values: [i8; BLOCK], block: &mut [u8], column: usize) {
    for (group, values) in bytemuck::cast::<_, [u32; BLOCK / 4]>(values).into_iter().enumerate() {
        block[(group * PANEL + column) * 4..][..4].copy_from_slice(&(values ^ 0x8080_8080).to_ne_bytes());
    }
    block[PANEL * BLOCK + 2 * column..][..2].copy_from_slice(&scale.to_le_bytes());
}

/// Turns F32 rows into [`ActivationBlock`]s. The rows of a tile are interleaved, so that it reads one stream.
pub struct Quantize {
    pub rows: usize,
}

impl Quantize {
    const TASK_ROWS: usize = ROW_GROUP;

    /// The shape of the result, in bytes.
    pub fn shape(&self, inputs: usize) -> [usize; 2] {
        [inputs / BLOCK * size_of::<ActivationBlock>(), self.rows.next_multiple_of(ROW_GROUP)]
    }
}

impl Kernel for Quantize {
    fn tasks(&self) -> usize {
        self.rows.div_ceil(Self::TASK_ROWS)
    }

    #[inline(always)]
    unsafe fn run<S: Simd>(&self, node: &ggml_tensor, task: usize, _: Option<usize>) {
        let x = &*node.src[0];
        for index in task * Self::TASK_ROWS..self.rows.min((task + 1) * Self::TASK_ROWS) {
            let in_tile = index % S::Q8_ROWS;
            quantize_row::<S>(row(x, index, 0, 0), x.ne[0] as usize, 1.0, row(node, index - in_tile, 0, 0), in_tile);
        }
    }
}

/// Some rows of activations against one panel.
#[derive(Clone, Copy)]
pub struct Tile {
    pub activations: *const ActivationBlock,
    pub blocks: usize,
    pub panel: *const u8,
    /// Where to fetch from for the next panel, and how many cache lines of it with each block.
    pub upcoming: *const u8,
    pub upcoming_lines: usize,
    /// Receives [`PANEL`] values a row.
    pub out: *mut f32,
    /// In bytes.
    pub out_stride: usize,
}

impl Tile {
    /// The lines to fetch with each block so that `tiles` tiles bring in a whole panel. A lone tile reads one plain
    /// stream, which AMD's processors follow a quarter faster unaided, and Intel's a tenth slower.
    pub fn lines_for(tiles: usize) -> usize {
        if tiles == 1 && is_amd() { 0 } else { (WEIGHT_BLOCK_BYTES / CACHE_LINE).div_ceil(tiles) }
    }

    pub fn bytes_fetched(&self) -> usize {
        self.blocks * self.upcoming_lines * CACHE_LINE
    }

    #[inline(always)]
    pub unsafe fn multiply<S: Simd>(self, rows: usize) {
        match rows {
            6 if S::Q8_ROWS >= 6 => self.fixed::<S, 6>(),
            5 if S::Q8_ROWS >= 5 => self.fixed::<S, 5>(),
            4 if S::Q8_ROWS >= 4 => self.fixed::<S, 4>(),
            3 => self.fixed::<S, 3>(),
            2 => self.fixed::<S, 2>(),
            _ => self.fixed::<S, 1>(),
        }
    }

    #[inline(always)]
    #[allow(clippy::needless_range_loop)] // Indexed loops over fixed arrays are what unrolls into registers.
    unsafe fn fixed<S: Simd, const ROWS: usize>(self) {
        let mut upcoming = self.upcoming;
        let upcoming_lines = self.upcoming_lines.div_ceil(PANEL / (2 * S::LANES));
        for column in (0..PANEL).step_by(2 * S::LANES) {
            let mut totals = [[S::splat(0.0); 2]; ROWS];
            for block in 0..self.blocks {
                let weights = self.panel.add(block * WEIGHT_BLOCK_BYTES);
                let activations = self.activations.add(block * S::Q8_ROWS);
                for _ in 0..upcoming_lines {
                    S::prefetch(upcoming);
                    upcoming = upcoming.wrapping_add(CACHE_LINE);
                }
                let mut sums = [[S::splat_int(0); 2]; ROWS];
                for r in 0..ROWS {
                    sums[r] = [S::first_sum((*activations.add(r)).correction); 2];
                }
                for group in 0..BLOCK / 4 {
                    let weights = weights.add((group * PANEL + column) * 4);
                    let weights = [S::load_int(weights), S::load_int(weights.add(S::LANES * 4))];
                    for r in 0..ROWS {
                        let four = S::splat_int(activations.add(r).cast::<i32>().add(group).read());
                        sums[r] = [S::dot_i8(sums[r][0], weights[0], four), S::dot_i8(sums[r][1], weights[1], four)];
                    }
                }
                let scales = weights.add(PANEL * BLOCK).cast::<u16>().add(column);
                let scales = [S::load_f16(scales), S::load_f16(scales.add(S::LANES))];
                for r in 0..ROWS {
                    let scale = S::splat((*activations.add(r)).scale);
                    for v in 0..2 {
                        totals[r][v] = S::fma(S::mul(S::to_float(sums[r][v]), scales[v]), scale, totals[r][v]);
                    }
                }
            }
            for r in 0..ROWS {
                for v in 0..2 {
                    S::store(self.out.byte_add(r * self.out_stride).add(column + v * S::LANES), totals[r][v]);
                }
            }
        }
    }
}
