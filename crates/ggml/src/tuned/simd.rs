//! The vector instructions that the kernels are written against, once, for every instruction set.

/// Every method needs the implementor's CPU features, and pointers that are valid for a whole vector.
pub trait Simd {
    type F: Copy;
    type I: Copy;
    const LANES: usize;
    /// Rows of a tile, as many as the registers hold.
    const Q8_ROWS: usize;
    const FLOAT_ROWS: usize;
    const HAS_BF16: bool;

    unsafe fn splat(value: f32) -> Self::F;
    unsafe fn load(from: *const f32) -> Self::F;
    unsafe fn store(to: *mut f32, x: Self::F);
    unsafe fn load_f16(from: *const u16) -> Self::F;
    unsafe fn store_f16(to: *mut u16, x: Self::F);
    unsafe fn store_bf16(to: *mut u16, x: Self::F);

    unsafe fn add(a: Self::F, b: Self::F) -> Self::F;
    unsafe fn sub(a: Self::F, b: Self::F) -> Self::F;
    unsafe fn mul(a: Self::F, b: Self::F) -> Self::F;
    unsafe fn div(a: Self::F, b: Self::F) -> Self::F;
    /// `a * b + c`.
    unsafe fn fma(a: Self::F, b: Self::F, c: Self::F) -> Self::F;
    /// A NaN in `b` survives, here and in `min`.
    unsafe fn max(a: Self::F, b: Self::F) -> Self::F;
    unsafe fn min(a: Self::F, b: Self::F) -> Self::F;
    unsafe fn abs(x: Self::F) -> Self::F;
    unsafe fn round(x: Self::F) -> Self::F;
    /// `x * 2^n`, for whole `n` in -126..=127.
    unsafe fn scale_by_power_of_two(x: Self::F, n: Self::F) -> Self::F;
    unsafe fn sum(x: Self::F) -> f32;
    unsafe fn largest(x: Self::F) -> f32;

    /// Stores whole numbers in -127..=127 as bytes.
    unsafe fn store_i8(to: *mut i8, x: Self::F);
    unsafe fn load_int(from: *const u8) -> Self::I;
    unsafe fn splat_int(value: i32) -> Self::I;
    unsafe fn to_float(x: Self::I) -> Self::F;
    /// What a block's sums start from, given the term that undoes the weights' offset of 128.
    unsafe fn first_sum(correction: i32) -> Self::I;
    /// Adds, in each lane, four products of offset weights and signed activations.
    unsafe fn dot_i8(sum: Self::I, weights: Self::I, activations: Self::I) -> Self::I;
    /// Adds, in each lane, two products of BF16 values.
    unsafe fn dot_bf16(sum: Self::F, a: Self::F, b: Self::F) -> Self::F;
    unsafe fn prefetch(address: *const u8);

    /// Loads `count` values, or a whole vector if there are more, and fills the rest with zeros.
    #[inline(always)]
    unsafe fn load_up_to(from: *const f32, count: usize) -> Self::F {
        if count >= Self::LANES {
            return Self::load(from);
        }
        let mut lanes = [0.0; MOST_LANES];
        from.copy_to_nonoverlapping(lanes.as_mut_ptr(), count);
        Self::load(lanes.as_ptr())
    }

    #[inline(always)]
    unsafe fn store_up_to(to: *mut f32, x: Self::F, count: usize) {
        if count >= Self::LANES {
            return Self::store(to, x);
        }
        let mut lanes = [0.0; MOST_LANES];
        Self::store(lanes.as_mut_ptr(), x);
        to.copy_from_nonoverlapping(lanes.as_ptr(), count);
    }
}

pub const MOST_LANES: usize = 16;
pub const MOST_TILE_ROWS: usize = 10;
