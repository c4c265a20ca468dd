//! CRCs without vector instructions, in the table setting that the build chose.
//!
//! The `crc` crate computes the tables, and is the whole algorithm where there are none. Its table
//! loops load single bytes, which on a 32-bit core costs a third more instructions than words do.

use super::{Algorithm, Coverage, Covered};

#[cfg(feature = "crc-no-table")]
macro_rules! portable_crc {
    ($register:ty, $catalogue:expr, $parts:expr) => {{
        let crc = const { &crc::Crc::<$register, crc::NoTable>::new(&$catalogue) };
        let mut digest = crc.digest();
        for part in $parts {
            digest.update(part);
        }
        digest.finalize().into()
    }};
}

#[cfg(not(feature = "crc-no-table"))]
macro_rules! portable_crc {
    ($register:ty, $catalogue:expr, $parts:expr) => {{
        const COUNT: usize = if cfg!(feature = "crc-fast-tables") { 4 } else { 1 };
        static TABLES: [[$register; 256]; COUNT] = {
            let crc = crc::Crc::<$register, crc::Table<16>>::new(&$catalogue);
            let mut tables = *crc.table().first_chunk::<COUNT>().unwrap();
            let mut index = 0;
            while !$catalogue.refin && index < 256 * COUNT {
                tables[index / 256][index % 256] = tables[index / 256][index % 256].swap_bytes();
                index += 1;
            }
            tables
        };
        super::portable::by_words::<Self, $register>(&TABLES, |wide| wide as $register, $parts)
    }};
}

pub(super) use portable_crc;

/// Takes four bytes at a time: through one table in turn, or through four at once. In either bit
/// order, register and tables hold lowest the byte that leaves next.
#[cfg(not(feature = "crc-no-table"))]
#[inline(always)]
pub(super) fn by_words<A: Algorithm, R: Copy + Into<u64>>(
    tables: &[[R; 256]],
    narrow: impl Fn(u64) -> R,
    parts: &[&[u8]],
) -> u64 {
    let super::Parameters { width, init, reflected, xor_out, .. } = A::PARAMETERS;
    let entry = |table: usize, index: u64| tables[table][index as usize & 0xff].into();
    let step = |register: u64| entry(0, register) ^ register >> 8;

    // All of our start values are all zeros or all ones, so they need no reordering.
    let mut register = narrow(init);
    for part in parts {
        let (words, rest) = part.as_chunks::<4>();
        for &word in words {
            let x = register.into() ^ u64::from(u32::from_le_bytes(word));
            register = narrow(if tables.len() == 1 {
                step(step(step(step(x))))
            } else {
                entry(3, x) ^ entry(2, x >> 8) ^ entry(1, x >> 16) ^ entry(0, x >> 24) ^ x >> 32
            });
        }
        for &byte in rest {
            register = narrow(step(register.into() ^ u64::from(byte)));
        }
    }
    let register = register.into();
    xor_out ^ if reflected { register } else { register.swap_bytes() >> (64 - width) }
}

/// One copy of the loop serves every format that shares an algorithm.
#[inline(never)]
fn shared<A: Algorithm>(parts: &[&[u8]]) -> u64 {
    A::portable(parts)
}

#[inline(always)]
pub(super) fn with_parts<C: Coverage>(covered: &Covered, crc: impl FnOnce(&[&[u8]]) -> u64) -> u64 {
    // Copies, so that only the parts that a format has are ever put into memory.
    let Covered { lead, prefix, header, payload, trailer } = *covered;
    let header = if C::HEADER_LEN > 0 { &header[..C::HEADER_LEN] } else { &[] };
    match (C::LEAD_LEN, C::HEADER_LEN, C::TRAILER_LEN) {
        (0, 0, 0) => crc(&[prefix, payload]),
        (0, _, 0) => crc(&[prefix, header, payload]),
        (0, ..) => crc(&[prefix, header, payload, &trailer[..C::TRAILER_LEN]]),
        _ => crc(&[&lead[..C::LEAD_LEN], prefix, header, payload, &trailer[..C::TRAILER_LEN]]),
    }
}

#[inline(always)]
pub(super) fn checksum<C: Coverage>(covered: &Covered) -> u64 {
    with_parts::<C>(covered, shared::<C::Crc>)
}
