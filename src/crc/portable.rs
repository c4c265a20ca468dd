//! CRCs without vector instructions, in the table setting that the build chose.
//!
//! The `crc` crate computes the tables, and is the whole algorithm where there are none. Its table
//! loops load single bytes, which on a 32-bit core takes more instructions than words do.

use super::{Algorithm, Coverage, Covered, Parts, SHORT};

#[cfg(feature = "crc-no-table")]
macro_rules! portable_crc {
    ($register:ty, $catalogue:expr, $parts:expr) => {{
        let crc = const { &crc::Crc::<$register, crc::NoTable>::new(&$catalogue) };
        let mut digest = crc.digest();
        match $parts {
            Parts::Any(parts) => parts.iter().for_each(|part| digest.update(part)),
            Parts::Short(bytes, len) => digest.update(&bytes[..len]),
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
        super::portable::by_words::<Self, $register, COUNT>(
            &TABLES,
            |wide| wide as $register,
            $parts,
        )
    }};
}

pub(super) use portable_crc;

/// Takes four bytes at a time: through one table in turn, or through four at once. In either bit
/// order, register and tables hold lowest the byte that leaves next.
#[cfg(not(feature = "crc-no-table"))]
#[inline(always)]
pub(super) fn by_words<A: Algorithm, R: Copy + Into<u64>, const COUNT: usize>(
    tables: &[[R; 256]; COUNT],
    narrow: impl Fn(u64) -> R,
    parts: Parts,
) -> u64 {
    let super::Parameters { width, init, reflected, xor_out, .. } = A::PARAMETERS;
    // Several tables each get a register, or every look-up would add its table's offset. A
    // 64-bit CRC has no registers to spare.
    let tables = if COUNT == 1 || width == 64 || matches!(parts, Parts::Short(..)) {
        tables.each_ref()
    } else {
        core::hint::black_box(tables.each_ref())
    };
    let entry = |table: usize, index: u64| tables[table][index as usize & 0xff].into();
    let step = |register: u64| entry(0, register) ^ register >> 8;

    // All of our start values are all zeros or all ones, so they need no reordering.
    let mut register = narrow(init);
    // Not a closure, which a build for size would not inline.
    macro_rules! absorb {
        ($($word:expr),*) => {$(
            let x = register.into() ^ u64::from(u32::from_le_bytes($word));
            register = narrow(if COUNT == 1 {
                step(step(step(step(x))))
            } else {
                entry(3, x) ^ entry(2, x >> 8) ^ entry(1, x >> 16) ^ entry(0, x >> 24) ^ x >> 32
            });
        )*};
    }
    let parts = match parts {
        Parts::Any(parts) => parts,
        Parts::Short(bytes, len) => {
            // An 8-bit register gains nothing from words.
            let in_words = if width == 8 { 0 } else { len & !3 };
            macro_rules! unrolled {
                ($($at:literal)*) => {$(
                    if $at >= in_words && $at < len {
                        register = narrow(step(register.into() ^ u64::from(bytes[$at])));
                    } else if $at < in_words && $at % 4 == 0 {
                        absorb!(bytes.as_chunks().0[$at / 4]);
                    }
                )*};
            }
            unrolled!(0 1 2 3 4 5 6 7 8 9 10 11);
            &[]
        }
    };
    for part in parts {
        let (mut words, rest) = part.as_chunks::<4>();
        while COUNT > 1
            && let Some((&[a, b, c, d], later)) = words.split_first_chunk()
        {
            absorb!(a, b, c, d);
            words = later;
        }
        for &word in words {
            absorb!(word);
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
    A::portable(Parts::Any(parts))
}

#[inline(always)]
pub(super) fn checksum<C: Coverage>(covered: &Covered) -> u64 {
    // Copies, so that only the parts that a format has are ever put into memory.
    let Covered { lead, prefix, header, payload, trailer } = *covered;
    let header = if C::HEADER_LEN > 0 { &header[..C::HEADER_LEN] } else { &[] };
    match (C::LEAD_LEN, C::HEADER_LEN, C::TRAILER_LEN) {
        (0, 0, 0) => shared::<C::Crc>(&[prefix, payload]),
        (0, _, 0) => shared::<C::Crc>(&[prefix, header, payload]),
        (0, ..) => shared::<C::Crc>(&[prefix, header, payload, &trailer[..C::TRAILER_LEN]]),
        _ => shared::<C::Crc>(&[
            &lead[..C::LEAD_LEN],
            prefix,
            header,
            payload,
            &trailer[..C::TRAILER_LEN],
        ]),
    }
}

#[cfg_attr(feature = "std", allow(dead_code, reason = "most hosts have something quicker"))]
#[inline(always)]
pub(super) fn short_checksum<C: Coverage>(covered: &Covered) -> u64 {
    let (mut bytes, mut len) = ([0; SHORT], 0);
    macro_rules! gather {
        ($($part:expr),*) => {$(
            crate::copy_prefix(&mut bytes[len..], &$part);
            len += $part.len();
        )*};
    }
    let Covered { lead, header, payload, trailer, .. } = covered;
    gather!(lead[..C::LEAD_LEN], header[..C::HEADER_LEN], *payload, trailer[..C::TRAILER_LEN]);
    C::Crc::portable(Parts::Short(bytes, len))
}
