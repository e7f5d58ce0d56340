//! Vector forms of the activations, accurate to a few units in the last place.

use std::f32::consts::{FRAC_1_PI, LN_2, LOG2_E, PI};

use super::simd::Simd;

/// An activation, with any parameters as addresses.
#[derive(Clone, Copy)]
pub enum Function {
    Identity,
    Gelu,
    Mish,
    Elu,
    LeakyRelu(f32),
    Snake { alpha: *const f32, inverse: *const f32 },
}

impl Function {
    /// `x` holds at most `count` channels, from `channel` on.
    #[inline(always)]
    pub unsafe fn apply<S: Simd>(self, x: S::F, channel: usize, count: usize) -> S::F {
        let (zero, one) = (S::splat(0.0), S::splat(1.0));
        match self {
            Self::Identity => x,
            // The tanh form, as x·sigmoid(2u).
            Self::Gelu => {
                let slope = S::fma(S::mul(x, x), S::splat(-GELU_SCALE * GELU_CUBIC), S::splat(-GELU_SCALE));
                S::div(x, S::add(one, exp::<S>(S::mul(x, slope))))
            }
            // tanh(ln(1 + e)) = n / (n + 2), where n = e·(e + 2).
            Self::Mish => {
                let e = exp::<S>(S::min(S::splat(20.0), x));
                let n = S::mul(e, S::add(e, S::splat(2.0)));
                S::mul(x, S::div(n, S::add(n, S::splat(2.0))))
            }
            Self::Elu => S::add(S::max(zero, x), S::sub(exp::<S>(S::min(zero, x)), one)),
            Self::LeakyRelu(slope) => S::fma(S::min(zero, x), S::splat(slope), S::max(zero, x)),
            Self::Snake { alpha, inverse } => {
                let angle = S::mul(x, S::load_up_to(alpha.add(channel), count));
                S::fma(sine_squared::<S>(angle), S::load_up_to(inverse.add(channel), count), x)
            }
        }
    }
}

/// 2·sqrt(2/π).
pub const GELU_SCALE: f32 = 1.595_769;
pub const GELU_CUBIC: f32 = 0.044_715;

#[inline(always)]
unsafe fn exp<S: Simd>(x: S::F) -> S::F {
    exp2::<S>(S::min(S::splat(LARGEST_POWER), S::mul(x, S::splat(LOG2_E))))
}

/// Powers of two saturate here, far from the subnormal numbers that some CPUs crawl on.
const LARGEST_POWER: f32 = 86.0;

/// 2^x, for x up to [`LARGEST_POWER`]. The coefficients here and below are minimax fits on ±0.5.
#[inline(always)]
pub unsafe fn exp2<S: Simd>(x: S::F) -> S::F {
    power_of_two::<S, 6>(x, [0.001_326_472_7, 0.009_671_513, 0.055_507_336, 0.240_222_42, LN_2, 1.0])
}

/// The same within 1e-4, a twentieth of what BF16 rounds away.
#[inline(always)]
pub unsafe fn rough_exp2<S: Simd>(x: S::F) -> S::F {
    power_of_two::<S, 4>(x, [0.055_008_933, 0.242_210_97, 0.693_282_9, 1.0])
}

#[inline(always)]
unsafe fn power_of_two<S: Simd, const N: usize>(x: S::F, coefficients: [f32; N]) -> S::F {
    let x = S::max(S::splat(-LARGEST_POWER), x);
    let whole = S::round(x);
    S::scale_by_power_of_two(polynomial::<S, N>(S::sub(x, whole), coefficients), whole)
}

#[inline(always)]
unsafe fn sine_squared<S: Simd>(x: S::F) -> S::F {
    const PI_LOW: f32 = (std::f64::consts::PI - PI as f64) as f32;
    const SERIES: [f32; 6] = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    let half_turns = S::round(S::mul(x, S::splat(FRAC_1_PI)));
    let rest = S::fma(half_turns, S::splat(-PI_LOW), S::fma(half_turns, S::splat(-PI), x));
    let sine = S::mul(rest, polynomial::<S, 6>(S::mul(rest, rest), SERIES));
    S::mul(sine, sine)
}

/// Coefficients run from the highest power down.
#[inline(always)]
unsafe fn polynomial<S: Simd, const N: usize>(x: S::F, coefficients: [f32; N]) -> S::F {
    let mut value = S::splat(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        value = S::fma(value, x, S::splat(coefficient));
    }
    value
}
