//! Floating-point products with F32 sums, shared by linear layers, convolutions and attention.
//!
//! The right-hand matrix is a panel of steps. A step holds one value a column, or for BF16 a pair of consecutive
//! values. The left-hand rows are F32, or BF16 against BF16, so each step takes four bytes from each of them.

use half::{bf16, f16};

use super::PANEL;
use super::simd::{MOST_LANES, Simd};

const UNROLL: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float {
    F32,
    F16,
    Bf16,
}

impl Float {
    pub fn bytes(self) -> usize {
        if self == Self::F32 { 4 } else { 2 }
    }

    pub fn values_per_step(self) -> usize {
        if self == Self::Bf16 { 2 } else { 1 }
    }

    /// The size of a left-hand value.
    pub fn operand_bytes(self) -> usize {
        4 / self.values_per_step()
    }

    /// Packs up to [`PANEL`] rows of `inputs` weights.
    pub fn pack_panel(self, weights: &[f32], inputs: usize, panel: &mut [u8]) {
        let per_step = self.values_per_step();
        for (column, weights) in weights.chunks(inputs).enumerate() {
            for (k, &weight) in weights.iter().enumerate() {
                let at = ((k / per_step * PANEL + column) * per_step + k % per_step) * self.bytes();
                self.encode(weight, &mut panel[at..]);
            }
        }
    }

    pub fn encode(self, value: f32, to: &mut [u8]) {
        match self {
            Self::F32 => to[..4].copy_from_slice(&value.to_le_bytes()),
            Self::F16 => to[..2].copy_from_slice(&f16::from_f32(value).to_le_bytes()),
            Self::Bf16 => to[..2].copy_from_slice(&bf16::from_f32(value).to_le_bytes()),
        }
    }

    /// Writes at most `count` values to a left-hand row, from `index` on.
    #[inline(always)]
    pub unsafe fn store_operand<S: Simd>(self, row: *mut u8, index: usize, x: S::F, count: usize) {
        if !(S::HAS_BF16 && self == Self::Bf16) {
            S::store_up_to(row.cast::<f32>().add(index), x, count);
        } else if count >= S::LANES {
            S::store_bf16(row.cast::<u16>().add(index), x);
        } else {
            let mut lanes = [0; MOST_LANES];
            S::store_bf16(lanes.as_mut_ptr(), x);
            row.cast::<u16>().add(index).copy_from_nonoverlapping(lanes.as_ptr(), count);
        }
    }
}

/// Some left-hand rows against one panel. Strides are in bytes.
#[derive(Clone, Copy)]
pub struct Tile {
    pub float: Float,
    pub left: *const u8,
    pub left_stride: usize,
    /// A convolution reads each row as several runs of `steps`, `tap_stride` apart.
    pub taps: usize,
    pub tap_stride: usize,
    pub steps: usize,
    pub panel: *const u8,
    pub step_stride: usize,
    /// Receives [`PANEL`] values a row.
    pub out: *mut f32,
    pub out_stride: usize,
    /// Carries on from the sums already in `out`.
    pub accumulate: bool,
}

impl Tile {
    #[inline(always)]
    pub unsafe fn multiply<S: Simd>(self, rows: usize) {
        match self.float {
            Float::Bf16 if S::HAS_BF16 => self.cover::<S, { Float::Bf16 as u8 }>(rows),
            Float::F32 => self.cover::<S, { Float::F32 as u8 }>(rows),
            _ => self.cover::<S, { Float::F16 as u8 }>(rows),
        }
    }

    #[inline(always)]
    unsafe fn cover<S: Simd, const FLOAT: u8>(mut self, mut rows: usize) {
        while rows > 0 {
            let done = match rows {
                10.. if S::FLOAT_ROWS >= 10 => self.fixed::<S, FLOAT, 10>(),
                7.. if S::FLOAT_ROWS >= 7 => self.fixed::<S, FLOAT, 7>(),
                5.. => self.fixed::<S, FLOAT, 5>(),
                2.. => self.fixed::<S, FLOAT, 2>(),
                _ => self.fixed::<S, FLOAT, 1>(),
            };
            rows -= done;
            self.left = self.left.wrapping_add(done * self.left_stride);
            self.out = self.out.wrapping_byte_add(done * self.out_stride);
        }
    }

    #[inline(always)]
    #[allow(clippy::needless_range_loop)] // Indexed loops over fixed arrays are what unrolls into registers.
    unsafe fn fixed<S: Simd, const FLOAT: u8, const ROWS: usize>(self) -> usize {
        for column in (0..PANEL).step_by(2 * S::LANES) {
            let out = self.out.add(column);
            let mut sums = [[S::splat(0.0); 2]; ROWS];
            if self.accumulate {
                for r in 0..ROWS {
                    let out = out.byte_add(r * self.out_stride);
                    sums[r] = [S::load(out), S::load(out.add(S::LANES))];
                }
            }
            let mut panel = self.panel;
            for tap in 0..self.taps {
                let left = self.left.add(tap * self.tap_stride).cast::<f32>();
                // Unrolled, the rows' addresses are worked out once for several steps.
                let unrolled = if ROWS == S::FLOAT_ROWS { self.steps / UNROLL * UNROLL } else { 0 };
                for first in (0..unrolled).step_by(UNROLL) {
                    for step in 0..UNROLL {
                        self.step::<S, FLOAT, ROWS>(&mut sums, left.add(first + step), &mut panel, column);
                    }
                }
                for step in unrolled..self.steps {
                    self.step::<S, FLOAT, ROWS>(&mut sums, left.add(step), &mut panel, column);
                }
            }
            for r in 0..ROWS {
                for v in 0..2 {
                    S::store(out.byte_add(r * self.out_stride).add(v * S::LANES), sums[r][v]);
                }
            }
        }
        ROWS
    }

    #[inline(always)]
    #[allow(clippy::needless_range_loop)] // As above.
    unsafe fn step<S: Simd, const FLOAT: u8, const ROWS: usize>(
        &self,
        sums: &mut [[S::F; 2]; ROWS],
        left: *const f32,
        panel: &mut *const u8,
        column: usize,
    ) {
        let right = if FLOAT == Float::F16 as u8 {
            let right = panel.cast::<u16>().add(column);
            [S::load_f16(right), S::load_f16(right.add(S::LANES))]
        } else {
            let right = panel.cast::<f32>().add(column);
            [S::load(right), S::load(right.add(S::LANES))]
        };
        *panel = panel.wrapping_add(self.step_stride);
        for r in 0..ROWS {
            let value = S::splat(left.byte_add(r * self.left_stride).read());
            for v in 0..2 {
                sums[r][v] = match FLOAT == Float::Bf16 as u8 {
                    true => S::dot_bf16(sums[r][v], value, right[v]),
                    false => S::fma(value, right[v], sums[r][v]),
                };
            }
        }
    }
}
