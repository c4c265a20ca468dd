//! CRCs by carry-less multiplication: one kernel, on whichever vectors the processor has.

mod constants;
mod kernel;
mod lanes;
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod processor;

use super::{Algorithm, Coverage, Covered, portable};
use constants::Constants;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};
use kernel::Words;

const UNKNOWN: u8 = 0;
const NONE: u8 = 1;
/// One 128-bit lane: PCLMULQDQ or PMULL.
const NARROW: u8 = 2;
/// Two lanes: AVX2 with VPCLMULQDQ.
#[cfg(target_arch = "x86_64")]
const MEDIUM: u8 = 3;
/// Four lanes: AVX-512 with VPCLMULQDQ.
#[cfg(target_arch = "x86_64")]
const WIDE: u8 = 4;

static VECTORS: AtomicU8 = AtomicU8::new(UNKNOWN);

/// An 8-byte CAN frame that starts with its 8-bit CRC. Independent look-ups beat a kernel's fixed
/// cost here, and byte loads do not stall on the counter that was just stored.
#[inline(always)]
fn classic_can<C: Coverage>(covered: &Covered, data: &[u8; 7]) -> u64 {
    let crc = C::Crc::PARAMETERS;
    let tables = Constants::<C::Crc>::BYTE_TABLES;
    let bytes =
        covered.lead[..C::LEAD_LEN].iter().chain(data).chain(&covered.trailer[..C::TRAILER_LEN]);
    let start = tables[C::LEAD_LEN + data.len() + C::TRAILER_LEN - 1][crc.init as usize];
    let entries = bytes.rev().zip(tables).map(|(&byte, table)| u64::from(table[usize::from(byte)]));
    entries.fold(u64::from(start) ^ crc.xor_out, |sum, entry| sum ^ entry)
}

#[inline(always)]
pub(super) fn checksum<C: Coverage>(covered: &Covered) -> u64 {
    let Covered { prefix, payload, .. } = *covered;
    if C::Crc::PARAMETERS.width == 8
        && prefix.is_empty()
        && let Ok(data) = payload.try_into()
    {
        return classic_can::<C>(covered, data);
    }
    let Words { header, ends } = Words::of(covered);
    match VECTORS.load(Relaxed) {
        // SAFETY: `detect` found the instructions.
        #[cfg(target_arch = "x86_64")]
        WIDE => unsafe { processor::wide::<C>(header, payload, prefix, ends) },
        // SAFETY: as above.
        #[cfg(target_arch = "x86_64")]
        MEDIUM => unsafe { processor::medium::<C>(header, payload, prefix, ends) },
        // SAFETY: as above.
        NARROW => unsafe {
            #[cfg(target_arch = "x86_64")]
            core::hint::cold_path();
            processor::narrow::<C>(header, payload, prefix, ends)
        },
        _ => without_vectors::<C>(header, payload, prefix, ends),
    }
}

pub(super) use checksum as short_checksum;

/// The first call, and every call on a processor that has no carry-less multiply.
#[cold]
#[inline(never)]
fn without_vectors<C: Coverage>(header: u128, payload: &[u8], prefix: &[u8], ends: u32) -> u64 {
    let covered = Words { header, ends }.to_covered(prefix, payload);
    if VECTORS.load(Relaxed) == NONE {
        return portable::checksum::<C>(&covered);
    }
    VECTORS.store(processor::detect(), Relaxed);
    checksum::<C>(&covered)
}

/// Makes all CRCs run on vectors of this many bits, or with 0 on tables, if the processor can.
#[cfg(feature = "benchmarks")]
pub fn use_vectors_of(bits: u32) -> bool {
    let wanted = NONE + (bits / 128).bit_width() as u8;
    let is_possible = wanted <= processor::detect();
    VECTORS.store(if is_possible { wanted } else { UNKNOWN }, Relaxed);
    is_possible
}

/// Every kernel that this processor can run.
#[cfg(test)]
pub(super) fn kernels<C: Coverage>() -> std::vec::Vec<super::tests::Path> {
    type Kernel = unsafe fn(u128, &[u8], &[u8], u32) -> u64;
    let all: &[(u8, &str, Kernel)] = &[
        (NARROW, "one lane", processor::narrow::<C>),
        #[cfg(target_arch = "x86_64")]
        (MEDIUM, "two lanes", processor::medium::<C>),
        #[cfg(target_arch = "x86_64")]
        (WIDE, "four lanes", processor::wide::<C>),
    ];
    let runnable = all.iter().filter(|&&(needs, ..)| needs <= processor::detect());
    runnable
        .map(|&(_, name, kernel)| {
            super::tests::Path::new(name, move |covered| {
                let Words { header, ends } = Words::of(covered);
                // SAFETY: `detect` found the instructions.
                unsafe { kernel(header, covered.payload, covered.prefix, ends) }
            })
        })
        .collect()
}
