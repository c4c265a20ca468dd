//! The kernel's vectors on x86-64.

use super::kernel;
use super::lanes::{self, REVERSE_BYTES, Vector};
use super::{MEDIUM, NARROW, NONE, WIDE};
use crate::crc::Coverage;
use core::arch::x86_64::*;
use core::mem::transmute;
use std::is_x86_feature_detected as has;

pub(super) fn detect() -> u8 {
    let narrow = has!("pclmulqdq") && has!("sse4.1");
    let medium = has!("vpclmulqdq") && has!("avx2");
    let wide = has!("avx512f")
        && has!("avx512bw")
        && has!("avx512vl")
        && has!("avx512vbmi")
        && has!("bmi2");
    match (narrow, medium, wide) {
        (true, true, true) => WIDE,
        (true, true, false) => MEDIUM,
        (true, false, _) => NARROW,
        (false, ..) => NONE,
    }
}

#[target_feature(enable = "pclmulqdq,sse4.1")]
pub(super) fn narrow<C: Coverage>(header: u128, payload: &[u8], prefix: &[u8], ends: u32) -> u64 {
    // SAFETY: this function enables all that `__m128i` uses.
    unsafe { kernel::checksum::<C, __m128i>(header, payload, prefix, ends) }
}

#[target_feature(enable = "pclmulqdq,vpclmulqdq,avx2")]
pub(super) fn medium<C: Coverage>(header: u128, payload: &[u8], prefix: &[u8], ends: u32) -> u64 {
    // SAFETY: this function enables all that `__m256i` and its lane use.
    unsafe { kernel::checksum::<C, __m256i>(header, payload, prefix, ends) }
}

#[target_feature(enable = "pclmulqdq,vpclmulqdq,avx512f,avx512bw,avx512vl,avx512vbmi,bmi2")]
pub(super) fn wide<C: Coverage>(header: u128, payload: &[u8], prefix: &[u8], ends: u32) -> u64 {
    // SAFETY: this function enables all that `__m512i` and its lane use.
    unsafe { kernel::checksum::<C, __m512i>(header, payload, prefix, ends) }
}

impl lanes::Lane for __m128i {
    lanes::operations! {
        to_int(a: Self) -> u128 = transmute::<Self, u128>(a);
        shuffle(a: Self, indices: Self) -> Self = _mm_shuffle_epi8(a, indices);
    }
}

impl Vector for __m128i {
    const BYTES: usize = 16;
    type Lane = Self;

    lanes::operations! {
        load(from: *const u8) -> Self = _mm_loadu_si128(from.cast());
        load_first(bytes: &[u8], len: usize) -> Self = lanes::load_first_lane(bytes, len);
        splat(lane: u128) -> Self = _mm_set_epi64x((lane >> 64) as i64, lane as i64);
        from_last(lane: Self) -> Self = lane;
        xor_lanes(a: Self) -> Self = a;
        reverse_lane_bytes(a: Self) -> Self = _mm_shuffle_epi8(a, Self::splat(REVERSE_BYTES));
        xor(a: Self, b: Self) -> Self = _mm_xor_si128(a, b);
        multiply_low(a: Self, b: Self) -> Self = _mm_clmulepi64_si128::<0x00>(a, b);
        multiply_high(a: Self, b: Self) -> Self = _mm_clmulepi64_si128::<0x11>(a, b);
    }
}

impl Vector for __m256i {
    const BYTES: usize = 32;
    type Lane = __m128i;

    /// AVX2 has no load that masks single bytes, so this goes lane by lane.
    #[inline(always)]
    unsafe fn load_first(bytes: &[u8], len: usize) -> Self {
        // SAFETY: each lane gets 1 to 16 bytes, and the whole one ends at `len`.
        unsafe {
            if len <= 16 {
                return Self::from_last(__m128i::load_first(bytes, len));
            }
            let last = __m128i::load(bytes.as_ptr().add(len - 16));
            _mm256_set_m128i(last, lanes::right_aligned(bytes.as_ptr(), len - 16))
        }
    }

    lanes::operations! {
        load(from: *const u8) -> Self = _mm256_loadu_si256(from.cast());
        splat(lane: u128) -> Self = _mm256_broadcastsi128_si256(__m128i::splat(lane));
        from_last(lane: __m128i) -> Self = _mm256_set_m128i(lane, _mm_setzero_si128());
        xor_lanes(a: Self) -> __m128i =
            _mm_xor_si128(_mm256_castsi256_si128(a), _mm256_extracti128_si256::<1>(a));
        reverse_lane_bytes(a: Self) -> Self = _mm256_shuffle_epi8(a, Self::splat(REVERSE_BYTES));
        xor(a: Self, b: Self) -> Self = _mm256_xor_si256(a, b);
        multiply_low(a: Self, b: Self) -> Self = _mm256_clmulepi64_epi128::<0x00>(a, b);
        multiply_high(a: Self, b: Self) -> Self = _mm256_clmulepi64_epi128::<0x11>(a, b);
    }
}

/// From index `len` on, a byte permutation that moves a vector's first `len` bytes to its end.
static ROTATE: [u8; 128] = {
    let mut permutation = [0; 128];
    let mut index = 0;
    while index < permutation.len() {
        permutation[index] = index as u8 % 64;
        index += 1;
    }
    permutation
};

impl Vector for __m512i {
    const BYTES: usize = 64;
    type Lane = __m128i;

    #[inline(always)]
    unsafe fn load_first(bytes: &[u8], len: usize) -> Self {
        const PAGE: usize = 4096;
        let start = bytes.as_ptr();
        // SAFETY: each mask selects the first `len` of `bytes`, and bytes outside a mask are not
        // accessed. `len` is at most 64, so the permutation is inside its table.
        unsafe {
            // Masked-out bytes on an unmapped page cost a microcode assist of some 200 ns, so the
            // window goes to the side on which it stays within pages that hold the data.
            if start.addr() % PAGE > PAGE - 64 {
                let window = start.wrapping_add(len).wrapping_sub(64);
                return _mm512_maskz_loadu_epi8(u64::MAX << (64 - len), window.cast());
            }
            let left_aligned = _mm512_maskz_loadu_epi8(u64::MAX >> (64 - len), start.cast());
            _mm512_permutexvar_epi8(Self::load(ROTATE.as_ptr().add(len)), left_aligned)
        }
    }

    lanes::operations! {
        load(from: *const u8) -> Self = _mm512_loadu_si512(from.cast());
        splat(lane: u128) -> Self = _mm512_broadcast_i32x4(__m128i::splat(lane));
        from_last(lane: __m128i) -> Self = _mm512_inserti32x4::<3>(_mm512_setzero_si512(), lane);
        xor_lanes(a: Self) -> __m128i =
            __m256i::xor_lanes(_mm256_xor_si256(_mm512_castsi512_si256(a), _mm512_extracti64x4_epi64::<1>(a)));
        reverse_lane_bytes(a: Self) -> Self = _mm512_shuffle_epi8(a, Self::splat(REVERSE_BYTES));
        xor(a: Self, b: Self) -> Self = _mm512_xor_si512(a, b);
        multiply_low(a: Self, b: Self) -> Self = _mm512_clmulepi64_epi128::<0x00>(a, b);
        multiply_high(a: Self, b: Self) -> Self = _mm512_clmulepi64_epi128::<0x11>(a, b);
    }
}
