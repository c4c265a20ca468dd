//! The CRC algorithms, and the choice between the portable path and a vector kernel.
#![cfg_attr(not(feature = "safety-e2e"), allow(dead_code, reason = "user data needs one CRC only"))]

mod algorithms;
mod portable;
#[cfg(test)]
mod tests;

#[cfg_attr(not(feature = "safety-e2e"), allow(unused_imports))]
pub(crate) use algorithms::*;
pub(crate) use portable::checksum as portable_checksum;
#[cfg(feature = "benchmarks")]
pub use vector::use_vectors_of;

cfg_select! {
    all(feature = "std", target_endian = "little", any(target_arch = "x86_64", target_arch = "aarch64")) => {
        #[allow(unsafe_code)]
        mod vector;
    }
    _ => {
        /// Stands in for the kernels on targets that have none.
        mod vector {
            pub(super) use super::portable::{checksum, short_checksum};

            #[cfg(test)]
            pub(super) fn kernels<C: super::Coverage>() -> std::vec::Vec<super::tests::Path> {
                std::vec::Vec::new()
            }
        }
    }
}

/// The parameters of a CRC. Input and output are reflected alike in all that we use.
#[allow(dead_code, reason = "a build without the vector kernel reads only some of them")]
pub(crate) struct Parameters {
    pub width: u32,
    pub polynomial: u64,
    pub init: u64,
    pub reflected: bool,
    pub xor_out: u64,
}

pub(crate) trait Algorithm: 'static {
    const PARAMETERS: Parameters;
    /// Each Hamming distance above 2, highest first, with the most covered bits it holds for.
    const DISTANCES: Distances;

    type Register: Copy + Into<u64> + 'static;
    fn narrow(wide: u64) -> Self::Register;
    fn tables() -> &'static [[Self::Register; 256]; portable::COUNT];
    fn bit_by_bit(register: Self::Register, bytes: &[u8]) -> Self::Register;
}

pub(crate) type Distances = &'static [(u32, u64)];

/// The fewest flipped bits that can pass unnoticed in `covered_len` bytes and their CRC.
pub(crate) fn hamming_distance(distances: Distances, covered_len: usize) -> u32 {
    let bits = covered_len as u64 * 8;
    distances.iter().find(|&&(_, most_bits)| bits <= most_bits).map_or(2, |&(distance, _)| distance)
}

/// A format's algorithm, and how many bytes of each fixed part of [`Covered`] it uses.
pub(crate) trait Coverage: 'static {
    type Crc: Algorithm;
    const LEAD_LEN: usize = 0;
    const HEADER_LEN: usize = 0;
    const TRAILER_LEN: usize = 0;
}

/// What a CRC covers, in order.
///
/// The short parts are values, so that a kernel takes them from registers. Loading a vector from
/// fields that were just stored one by one would stall for longer than the CRC takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Covered<'a> {
    pub lead: [u8; 2],
    pub prefix: &'a [u8],
    pub header: [u8; 16],
    pub payload: &'a [u8],
    pub trailer: [u8; 2],
}

#[inline(always)]
pub(crate) fn checksum<C: Coverage>(covered: &Covered) -> u64 {
    vector::checksum::<C>(covered)
}

/// The same for a classic CAN frame, whose payload has a constant length of 5 or 7 bytes.
#[inline(always)]
pub(crate) fn short_checksum<C: Coverage>(covered: &Covered) -> u64 {
    vector::short_checksum::<C>(covered)
}
