//! The kernel's vectors on AArch64.

use super::kernel;
use super::lanes::{self, Vector};
use super::{NARROW, NONE};
use crate::crc::Coverage;
use core::arch::aarch64::*;
use core::mem::transmute;

pub(super) fn detect() -> u8 {
    // Rust's `aes` feature includes PMULL.
    if std::arch::is_aarch64_feature_detected!("aes") { NARROW } else { NONE }
}

#[target_feature(enable = "neon,aes")]
pub(super) fn narrow<C: Coverage>(header: u128, payload: &[u8], prefix: &[u8], ends: u32) -> u64 {
    // SAFETY: this function enables all that `uint8x16_t` uses.
    unsafe { kernel::checksum::<C, uint8x16_t>(header, payload, prefix, ends) }
}

impl lanes::Lane for uint8x16_t {
    lanes::operations! {
        to_int(a: Self) -> u128 = transmute::<Self, u128>(a);
        shuffle(a: Self, indices: Self) -> Self = vqtbl1q_u8(a, indices);
    }
}

impl Vector for uint8x16_t {
    const BYTES: usize = 16;
    type Lane = Self;

    lanes::operations! {
        load(from: *const u8) -> Self = vld1q_u8(from);
        load_first(bytes: &[u8], len: usize) -> Self = lanes::load_first_lane(bytes, len);
        splat(lane: u128) -> Self = transmute::<u128, Self>(lane);
        from_last(lane: Self) -> Self = lane;
        xor_lanes(a: Self) -> Self = a;
        reverse_lane_bytes(a: Self) -> Self = vqtbl1q_u8(a, Self::splat(lanes::REVERSE_BYTES));
        xor(a: Self, b: Self) -> Self = veorq_u8(a, b);
        multiply_low(a: Self, b: Self) -> Self = vreinterpretq_u8_p128(vmull_p64(
            vgetq_lane_p64::<0>(vreinterpretq_p64_u8(a)),
            vgetq_lane_p64::<0>(vreinterpretq_p64_u8(b)),
        ));
        multiply_high(a: Self, b: Self) -> Self =
            vreinterpretq_u8_p128(vmull_high_p64(vreinterpretq_p64_u8(a), vreinterpretq_p64_u8(b)));
    }
}
