//! [`Simd`] for x86-64, and the entry points that switch each instruction set on.

use std::arch::x86_64::*;
use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::sync::LazyLock;

use ggml_sys::{ggml_custom_op_t, ggml_tensor};

use super::simd::Simd;
use super::{Kernel, Tuning, work};

/// By the start of "AuthenticAMD".
pub static IS_AMD: LazyLock<bool> = LazyLock::new(|| __cpuid(0).ebx.to_le_bytes() == *b"Auth");

pub fn is_available(tuning: Tuning) -> bool {
    use std::arch::is_x86_feature_detected as has;
    match tuning {
        Tuning::Avx2 => has!("avx2") && has!("fma") && has!("f16c"),
        Tuning::AvxVnni => is_available(Tuning::Avx2) && has!("avxvnni"),
        Tuning::Avx512 => has!("avx512bw") && has!("avx512dq") && has!("avx512vl") && has!("avx512vnni"),
        Tuning::Avx512Bf16 => is_available(Tuning::Avx512) && has!("avx512bf16"),
    }
}

pub fn entry<K: Kernel>(tuning: Tuning) -> ggml_custom_op_t {
    macro_rules! entry {
        ($simd:ty, $features:literal) => {{
            #[target_feature(enable = $features)]
            unsafe extern "C" fn run<K: Kernel>(node: *mut ggml_tensor, ith: c_int, nth: c_int, job: *mut c_void) {
                work::<K, $simd>(&*node, ith as usize, nth as usize, &*job.cast());
            }
            run::<K>
        }};
    }
    match tuning {
        Tuning::Avx2 => entry!(Avx2<false>, "avx2,fma,f16c"),
        Tuning::AvxVnni => entry!(Avx2<true>, "avx2,fma,f16c,avxvnni"),
        Tuning::Avx512 => entry!(Avx512<false>, "avx512bw,avx512dq,avx512vl,avx512vnni"),
        Tuning::Avx512Bf16 => entry!(Avx512<true>, "avx512bw,avx512dq,avx512vl,avx512vnni,avx512bf16"),
    }
}

/// Lets each instruction stand on one line.
macro_rules! inlined {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        $(#[inline(always)] unsafe fn $name($($argument: $type),*) $(-> $result)? $body)*
    };
}

const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT;

struct Avx512<const BF16: bool>;

impl<const BF16: bool> Simd for Avx512<BF16> {
    type F = __m512;
    type I = __m512i;
    const LANES: usize = 16;
    const Q8_ROWS: usize = 6;
    const FLOAT_ROWS: usize = 10;
    const HAS_BF16: bool = BF16;

    inlined! {
        fn splat(value: f32) -> __m512 { _mm512_set1_ps(value) }
        fn load(from: *const f32) -> __m512 { _mm512_loadu_ps(from) }
        fn store(to: *mut f32, x: __m512) { _mm512_storeu_ps(to, x) }
        fn load_f16(from: *const u16) -> __m512 { _mm512_cvtph_ps(_mm256_loadu_si256(from.cast())) }
        fn store_f16(to: *mut u16, x: __m512) { _mm256_storeu_si256(to.cast(), _mm512_cvtps_ph::<NEAREST>(x)) }
        fn store_bf16(to: *mut u16, x: __m512) { to.cast::<__m256bh>().write_unaligned(_mm512_cvtneps_pbh(x)) }
        fn add(a: __m512, b: __m512) -> __m512 { _mm512_add_ps(a, b) }
        fn sub(a: __m512, b: __m512) -> __m512 { _mm512_sub_ps(a, b) }
        fn mul(a: __m512, b: __m512) -> __m512 { _mm512_mul_ps(a, b) }
        fn div(a: __m512, b: __m512) -> __m512 { _mm512_div_ps(a, b) }
        fn fma(a: __m512, b: __m512, c: __m512) -> __m512 { _mm512_fmadd_ps(a, b, c) }
        fn max(a: __m512, b: __m512) -> __m512 { _mm512_max_ps(a, b) }
        fn min(a: __m512, b: __m512) -> __m512 { _mm512_min_ps(a, b) }
        fn abs(x: __m512) -> __m512 { _mm512_abs_ps(x) }
        fn round(x: __m512) -> __m512 { _mm512_roundscale_ps::<NEAREST>(x) }
        fn scale_by_power_of_two(x: __m512, n: __m512) -> __m512 { _mm512_scalef_ps(x, n) }
        fn sum(x: __m512) -> f32 { _mm512_reduce_add_ps(x) }
        fn largest(x: __m512) -> f32 {
            Avx2::<false>::largest(_mm256_max_ps(_mm512_castps512_ps256(x), _mm512_extractf32x8_ps::<1>(x)))
        }
        fn store_i8(to: *mut i8, x: __m512) { _mm_storeu_si128(to.cast(), _mm512_cvtepi32_epi8(_mm512_cvtps_epi32(x))) }
        fn load_int(from: *const u8) -> __m512i { _mm512_loadu_si512(from.cast()) }
        fn splat_int(value: i32) -> __m512i { _mm512_set1_epi32(value) }
        fn to_float(x: __m512i) -> __m512 { _mm512_cvtepi32_ps(x) }
        fn first_sum(correction: i32) -> __m512i { _mm512_set1_epi32(correction) }
        fn dot_i8(sum: __m512i, weights: __m512i, activations: __m512i) -> __m512i {
            _mm512_dpbusd_epi32(sum, weights, activations)
        }
        fn dot_bf16(sum: __m512, a: __m512, b: __m512) -> __m512 {
            _mm512_dpbf16_ps(sum, transmute::<__m512, __m512bh>(a), transmute::<__m512, __m512bh>(b))
        }
        fn prefetch(address: *const u8) { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}

struct Avx2<const VNNI: bool>;

impl<const VNNI: bool> Simd for Avx2<VNNI> {
    type F = __m256;
    type I = __m256i;
    const LANES: usize = 8;
    const Q8_ROWS: usize = if VNNI { 4 } else { 3 };
    const FLOAT_ROWS: usize = 5;
    const HAS_BF16: bool = false;

    inlined! {
        fn splat(value: f32) -> __m256 { _mm256_set1_ps(value) }
        fn load(from: *const f32) -> __m256 { _mm256_loadu_ps(from) }
        fn store(to: *mut f32, x: __m256) { _mm256_storeu_ps(to, x) }
        fn load_f16(from: *const u16) -> __m256 { _mm256_cvtph_ps(_mm_loadu_si128(from.cast())) }
        fn store_f16(to: *mut u16, x: __m256) { _mm_storeu_si128(to.cast(), _mm256_cvtps_ph::<NEAREST>(x)) }
        fn store_bf16(_to: *mut u16, _x: __m256) { unreachable!("AVX2 has no BF16") }
        fn add(a: __m256, b: __m256) -> __m256 { _mm256_add_ps(a, b) }
        fn sub(a: __m256, b: __m256) -> __m256 { _mm256_sub_ps(a, b) }
        fn mul(a: __m256, b: __m256) -> __m256 { _mm256_mul_ps(a, b) }
        fn div(a: __m256, b: __m256) -> __m256 { _mm256_div_ps(a, b) }
        fn fma(a: __m256, b: __m256, c: __m256) -> __m256 { _mm256_fmadd_ps(a, b, c) }
        fn max(a: __m256, b: __m256) -> __m256 { _mm256_max_ps(a, b) }
        fn min(a: __m256, b: __m256) -> __m256 { _mm256_min_ps(a, b) }
        fn abs(x: __m256) -> __m256 { _mm256_andnot_ps(_mm256_set1_ps(-0.0), x) }
        fn round(x: __m256) -> __m256 { _mm256_round_ps::<NEAREST>(x) }
        fn scale_by_power_of_two(x: __m256, n: __m256) -> __m256 {
            let exponent = _mm256_add_epi32(_mm256_cvtps_epi32(n), _mm256_set1_epi32(127));
            _mm256_mul_ps(x, _mm256_castsi256_ps(_mm256_slli_epi32::<23>(exponent)))
        }
        fn sum(x: __m256) -> f32 {
            let x = _mm_add_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps::<1>(x));
            let x = _mm_add_ps(x, _mm_movehl_ps(x, x));
            _mm_cvtss_f32(_mm_add_ss(x, _mm_movehdup_ps(x)))
        }
        fn largest(x: __m256) -> f32 {
            let x = _mm_max_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps::<1>(x));
            let x = _mm_max_ps(x, _mm_movehl_ps(x, x));
            _mm_cvtss_f32(_mm_max_ss(x, _mm_movehdup_ps(x)))
        }
        fn store_i8(to: *mut i8, x: __m256) {
            let words = _mm256_cvtps_epi32(x);
            let halves = _mm_packs_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256::<1>(words));
            _mm_storel_epi64(to.cast(), _mm_packs_epi16(halves, halves))
        }
        fn load_int(from: *const u8) -> __m256i { _mm256_loadu_si256(from.cast()) }
        fn splat_int(value: i32) -> __m256i { _mm256_set1_epi32(value) }
        fn to_float(x: __m256i) -> __m256 { _mm256_cvtepi32_ps(x) }
        fn first_sum(correction: i32) -> __m256i { _mm256_set1_epi32(if VNNI { correction } else { 0 }) }
        fn dot_i8(sum: __m256i, weights: __m256i, activations: __m256i) -> __m256i {
            if VNNI {
                return _mm256_dpbusd_avx_epi32(sum, weights, activations);
            }
            // Offset weights would overflow the 16-bit pair sums, so their sign moves to the activations.
            let signed = _mm256_xor_si256(weights, _mm256_set1_epi8(i8::MIN));
            let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(signed), _mm256_sign_epi8(activations, signed));
            _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
        }
        fn dot_bf16(_sum: __m256, _a: __m256, _b: __m256) -> __m256 { unreachable!("AVX2 has no BF16") }
        fn prefetch(address: *const u8) { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}
