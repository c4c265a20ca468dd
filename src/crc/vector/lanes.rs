//! What the kernel needs from a processor's vectors. Each `unsafe fn` asks that the processor has
//! the vector type's instructions, besides what it says itself.

pub(super) trait Vector: Copy {
    const BYTES: usize;
    type Lane: Lane;

    /// Loads `BYTES` bytes, which `from` must have.
    unsafe fn load(from: *const u8) -> Self;
    /// Loads the first `len` of `bytes` into the vector's end, with zeros before them.
    /// `len` must be in `1..=BYTES`, and be all of `bytes` if they do not fill a vector.
    unsafe fn load_first(bytes: &[u8], len: usize) -> Self;
    unsafe fn splat(lane: u128) -> Self;
    /// `lane` as the last lane, with zeros before it.
    unsafe fn from_last(lane: Self::Lane) -> Self;
    unsafe fn xor_lanes(a: Self) -> Self::Lane;
    unsafe fn reverse_lane_bytes(a: Self) -> Self;
    unsafe fn xor(a: Self, b: Self) -> Self;
    /// In each lane, the carry-less product of the low halves.
    unsafe fn multiply_low(a: Self, b: Self) -> Self;
    unsafe fn multiply_high(a: Self, b: Self) -> Self;
}

pub(super) trait Lane: Vector<Lane = Self> {
    unsafe fn to_int(a: Self) -> u128;
    /// Picks bytes by index. An index of 0x80 gives zero.
    unsafe fn shuffle(a: Self, indices: Self) -> Self;
}

/// Defines operations that are one expression of intrinsics each.
macro_rules! operations {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        unsafe fn $name($($argument: $type),*) -> $result {
            // SAFETY: the trait's contract covers the instructions and the memory that is loaded.
            unsafe { $body }
        }
    )*};
}

pub(super) use operations;

pub(super) const REVERSE_BYTES: u128 = 0x0001_0203_0405_0607_0809_0a0b_0c0d_0e0f;

/// [`Vector::load_first`] for vectors of one lane.
#[inline(always)]
pub(super) unsafe fn load_first_lane<L: Lane>(bytes: &[u8], len: usize) -> L {
    // SAFETY: the first load has its 16 bytes, and `len` is at most 16.
    unsafe {
        if bytes.len() < 16 {
            core::hint::cold_path();
            return L::splat(short_lane(bytes));
        }
        right_aligned(bytes.as_ptr(), len)
    }
}

/// The first `len` of the 16 bytes that `from` must have, at the end of a lane.
#[inline(always)]
pub(super) unsafe fn right_aligned<L: Lane>(from: *const u8, len: usize) -> L {
    // SAFETY: `len` is at most 16, so the shuffle is inside its table.
    unsafe { L::shuffle(L::load(from), L::load(RIGHT_ALIGN.as_ptr().add(len))) }
}

/// Fewer than 16 bytes, at least one, at the end of a little-endian lane.
#[inline(always)]
fn short_lane(bytes: &[u8]) -> u128 {
    let len = bytes.len();
    let skip = 128 - 8 * len;
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from_le_bytes(first)) << skip | u128::from(u64::from_le_bytes(last)) << 64
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u32::from_le_bytes(first)) << skip | u128::from(u32::from_le_bytes(last)) << 96
    } else {
        bytes.iter().fold(0, |lane, &byte| lane >> 8 | u128::from(byte) << 120)
    }
}

/// From index `len` on, a byte shuffle that moves a lane's first `len` bytes to its end.
static RIGHT_ALIGN: [u8; 32] = {
    let mut shuffle = [0x80; 32];
    let mut index = 0;
    while index < 16 {
        shuffle[16 + index] = index as u8;
        index += 1;
    }
    shuffle
};
