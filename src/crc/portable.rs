//! CRCs on the `crc` crate, in the table setting that the build chose.

use super::{Algorithm, Coverage, Covered};

#[cfg(any(feature = "crc-no-table", not(feature = "crc-fast-tables")))]
macro_rules! portable_crc {
    ($register:ty, $catalogue:expr, $parts:expr) => {{
        type Tables = crc::Table<{ if cfg!(feature = "crc-no-table") { 0 } else { 1 } }>;
        static CRC: crc::Crc<$register, Tables> = crc::Crc::<$register, Tables>::new(&$catalogue);
        let mut digest = CRC.digest();
        for part in $parts {
            digest.update(part);
        }
        digest.finalize().into()
    }};
}

/// Slicing by four on the crate's tables. The crate's own slicing reads single bytes, which on a
/// 32-bit core is slower than its one table.
#[cfg(all(feature = "crc-fast-tables", not(feature = "crc-no-table")))]
macro_rules! portable_crc {
    ($register:ty, $catalogue:expr, $parts:expr) => {{
        static TABLES: [[$register; 256]; 4] = {
            let all = *crc::Crc::<$register, crc::Table<16>>::new(&$catalogue).table();
            [all[0], all[1], all[2], all[3]]
        };
        super::portable::sliced::<Self, $register>(&TABLES, $parts)
    }};
}

pub(super) use portable_crc;

#[cfg(all(feature = "crc-fast-tables", not(feature = "crc-no-table")))]
#[inline(always)]
pub(super) fn sliced<A: Algorithm, R: Copy + Into<u64>>(
    tables: &[[R; 256]; 4],
    parts: &[&[u8]],
) -> u64 {
    let super::Parameters { width, init, reflected, xor_out, .. } = A::PARAMETERS;
    let mask = u64::MAX >> (64 - width);
    let entry = |table: usize, index: u32| tables[table][(index & 0xff) as usize].into();
    let word = #[inline(always)]
    |register: u64, word: [u8; 4]| {
        let (x, rest) = if reflected {
            (register as u32 ^ u32::from_le_bytes(word), register >> 32)
        } else {
            let top = (register << (64 - width) >> 32) as u32;
            (top.swap_bytes() ^ u32::from_le_bytes(word), register << 32 & mask)
        };
        rest ^ entry(3, x) ^ entry(2, x >> 8) ^ entry(1, x >> 16) ^ entry(0, x >> 24)
    };

    // All of our start values are all zeros or all ones, so they need no reflecting.
    let mut register = init;
    for part in parts {
        let (blocks, rest) = part.as_chunks::<8>();
        for &[a, b, c, d, e, f, g, h] in blocks {
            register = word(word(register, [a, b, c, d]), [e, f, g, h]);
        }
        for &byte in rest {
            register = if reflected {
                entry(0, register as u32 ^ u32::from(byte)) ^ register >> 8
            } else {
                entry(0, (register >> (width - 8)) as u32 ^ u32::from(byte)) ^ register << 8 & mask
            };
        }
    }
    register ^ xor_out
}

/// One copy of the loop serves every format that shares an algorithm.
#[inline(never)]
fn shared<A: Algorithm>(parts: &[&[u8]]) -> u64 {
    A::portable(parts)
}

#[inline(always)]
pub(super) fn with_parts<C: Coverage>(covered: &Covered, crc: impl FnOnce(&[&[u8]]) -> u64) -> u64 {
    let Covered { lead, prefix, header, payload, trailer } = covered;
    if C::LEAD_LEN > 0 {
        crc(&[
            &lead[..C::LEAD_LEN],
            prefix,
            &header[..C::HEADER_LEN],
            payload,
            &trailer[..C::TRAILER_LEN],
        ])
    } else if C::TRAILER_LEN > 0 {
        crc(&[prefix, &header[..C::HEADER_LEN], payload, &trailer[..C::TRAILER_LEN]])
    } else {
        crc(&[prefix, &header[..C::HEADER_LEN], payload])
    }
}

#[inline(always)]
pub(super) fn checksum<C: Coverage>(covered: &Covered) -> u64 {
    with_parts::<C>(covered, shared::<C::Crc>)
}
