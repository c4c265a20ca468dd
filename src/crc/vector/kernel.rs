//! The folding kernel, written once over vectors of one or more 128-bit lanes.
//!
//! The running state is a lane that is congruent to the message so far. A slice's first, partial
//! block is loaded right-aligned, so that the last block ends with the slice and no tail remains.
//!
//! Every `unsafe fn` here asks one thing of its caller: that the processor has the instructions
//! of the vector type. All are inlined into a function that enables them.

use super::constants::Constants;
use super::lanes::{Lane, Vector};
use crate::crc::{Algorithm, Coverage, Covered};
use core::hint::cold_path;

/// The short parts of [`Covered`] as little-endian integers, which travel in registers.
pub(super) struct Words {
    pub header: u128,
    /// The lead, then the trailer.
    pub ends: u32,
}

impl Words {
    #[inline(always)]
    pub fn of(covered: &Covered) -> Self {
        let ([a, b], [c, d]) = (covered.lead, covered.trailer);
        Self { header: u128::from_le_bytes(covered.header), ends: u32::from_le_bytes([a, b, c, d]) }
    }

    pub fn to_covered<'a>(&self, prefix: &'a [u8], payload: &'a [u8]) -> Covered<'a> {
        let [a, b, c, d] = self.ends.to_le_bytes();
        Covered {
            lead: [a, b],
            prefix,
            header: self.header.to_le_bytes(),
            payload,
            trailer: [c, d],
        }
    }
}

/// The lane that ends with the first `len` bytes of the little-endian `word`.
#[inline(always)]
fn lane_of<A: Algorithm>(word: u128, len: usize) -> u128 {
    let right_aligned = word.checked_shl(128 - 8 * len as u32).unwrap_or(0);
    if A::PARAMETERS.reflected { right_aligned } else { right_aligned.swap_bytes() }
}

#[inline(always)]
unsafe fn fold<V: Vector>(value: V, multipliers: V) -> V {
    // SAFETY: the caller vouches for the instructions.
    unsafe { V::xor(V::multiply_low(value, multipliers), V::multiply_high(value, multipliers)) }
}

#[inline(always)]
unsafe fn in_order<A: Algorithm, V: Vector>(block: V) -> V {
    // SAFETY: the caller vouches for the instructions.
    if A::PARAMETERS.reflected { block } else { unsafe { V::reverse_lane_bytes(block) } }
}

/// Multiplies each lane by its entry among the last of `multipliers`, and adds the products.
#[inline(always)]
unsafe fn gather<V: Vector>(value: V, multipliers: &[u128; 4]) -> V::Lane {
    // SAFETY: the caller vouches for the instructions, and no vector is wider than four lanes.
    unsafe {
        V::xor_lanes(fold(value, V::load(multipliers.as_ptr().add(4 - V::BYTES / 16).cast())))
    }
}

/// A vector congruent to `state` followed by `bytes`.
#[inline(always)]
unsafe fn absorb<A: Algorithm, V: Vector>(state: V::Lane, bytes: &[u8]) -> V {
    // SAFETY: the caller vouches for the instructions. `next..end` is always a whole number of
    // vectors inside `bytes`, and each load is preceded by a check that enough of them remain.
    unsafe {
        if bytes.is_empty() {
            cold_path();
            return V::from_last(state);
        }
        let first_len = (bytes.len() - 1) % V::BYTES + 1;
        let advance = V::Lane::load((&raw const Constants::<A>::ADVANCE[first_len]).cast());
        let first = in_order::<A, V>(V::load_first(bytes, first_len));
        let mut sum = V::xor(first, V::from_last(fold(state, advance)));

        let (mut next, end) = (bytes.as_ptr().add(first_len), bytes.as_ptr_range().end);
        macro_rules! block {
            () => {{
                let block = in_order::<A, V>(V::load(next));
                next = next.add(V::BYTES);
                block
            }};
        }
        macro_rules! advanced {
            ($value:expr, $blocks:literal) => {
                fold($value, V::splat(const { Constants::<A>::advance($blocks * V::BYTES) }))
            };
        }
        if bytes.len() > 3 * V::BYTES {
            // Only short messages would notice the jump.
            cold_path();
            // Four independent sums hide the multiplier's latency.
            let [mut a, mut b, mut c, mut d] = [sum, block!(), block!(), block!()];
            while end.offset_from_unsigned(next) >= 4 * V::BYTES {
                a = V::xor(advanced!(a, 4), block!());
                b = V::xor(advanced!(b, 4), block!());
                c = V::xor(advanced!(c, 4), block!());
                d = V::xor(advanced!(d, 4), block!());
            }
            sum = V::xor(V::xor(advanced!(a, 3), advanced!(b, 2)), V::xor(advanced!(c, 1), d));
        }
        while next != end {
            sum = V::xor(advanced!(sum, 1), block!());
        }
        sum
    }
}

/// Barrett's reduction of `lane` modulo the widened polynomial, as the finished CRC.
#[inline(always)]
unsafe fn reduce<A: Algorithm, L: Lane>(lane: L) -> u64 {
    let crc = A::PARAMETERS;
    let [reciprocal, polynomial] = Constants::<A>::BARRETT;
    // SAFETY: the caller vouches for the instructions.
    let remainder = unsafe {
        if crc.reflected {
            let quotient = L::multiply_low(lane, L::splat(reciprocal));
            let product = L::multiply_low(quotient, L::splat(polynomial));
            // The reflected factor has no room for the constant term, which only width 64 has.
            let constant_term = if crc.width == 64 { L::to_int(quotient) as u64 } else { 0 };
            (L::to_int(L::xor(lane, product)) >> 64) as u64 ^ constant_term
        } else {
            let quotient = L::xor(lane, L::multiply_high(lane, L::splat(reciprocal)));
            let product = L::multiply_high(quotient, L::splat(polynomial));
            L::to_int(L::xor(lane, product)) as u64 >> (64 - crc.width)
        }
    };
    remainder ^ crc.xor_out
}

#[inline(always)]
pub(super) unsafe fn checksum<C: Coverage, V: Vector>(
    header: u128,
    payload: &[u8],
    prefix: &[u8],
    ends: u32,
) -> u64 {
    let header = lane_of::<C::Crc>(header, C::HEADER_LEN);
    let lead = lane_of::<C::Crc>(ends.into(), C::LEAD_LEN);
    let trailer = lane_of::<C::Crc>((ends >> 16).into(), C::TRAILER_LEN);
    let trailer = if C::Crc::PARAMETERS.reflected { trailer >> 64 } else { trailer << 64 };

    // SAFETY: the caller vouches for the instructions.
    unsafe {
        let state = if C::LEAD_LEN == 0 && prefix.is_empty() {
            V::Lane::splat(header ^ const { Constants::<C::Crc>::start(C::HEADER_LEN) })
        } else {
            let start = V::Lane::splat(lead ^ const { Constants::<C::Crc>::start(C::LEAD_LEN) });
            let sum = absorb::<C::Crc, V>(start, prefix);
            let past_header = const { &Constants::<C::Crc>::gather(C::HEADER_LEN) };
            V::Lane::xor(gather(sum, past_header), V::Lane::splat(header))
        };
        let sum = absorb::<C::Crc, V>(state, payload);
        let lane =
            gather(sum, const { &Constants::<C::Crc>::gather_for_reduction(C::TRAILER_LEN) });
        reduce::<C::Crc, V::Lane>(V::Lane::xor(lane, V::Lane::splat(trailer)))
    }
}
