//! CRCs without vector instructions, in the table setting that the build chose.
//!
//! The `crc` crate computes the tables, and is the whole algorithm where there are none. Its table
//! loops load single bytes, which on a 32-bit core takes more instructions than words do. In either bit
//! order, register and tables hold lowest the byte that leaves next.

use super::{Algorithm, Coverage, Covered};

/// How many tables each CRC has.
pub(super) const COUNT: usize = match () {
    () if cfg!(feature = "crc-no-table") => 0,
    () if cfg!(feature = "crc-fast-tables") => 4,
    () => 1,
};

/// The part of [`Algorithm`] that needs the register's type.
macro_rules! register_and_tables {
    ($register:ty, $catalogue:expr) => {
        type Register = $register;

        #[inline(always)]
        fn narrow(wide: u64) -> $register {
            wide as $register
        }

        #[inline(always)]
        fn tables() -> &'static [[$register; 256]; COUNT] {
            static TABLES: [[$register; 256]; COUNT] = {
                let crc = crc::Crc::<$register, crc::Table<16>>::new(&$catalogue);
                let mut tables = *crc.table().first_chunk::<COUNT>().unwrap();
                let mut index = 0;
                while !$catalogue.refin && index != 256 * COUNT {
                    let entry = &mut tables.as_flattened_mut()[index];
                    *entry = entry.swap_bytes();
                    index += 1;
                }
                tables
            };
            &TABLES
        }

        #[inline(always)]
        fn bit_by_bit(register: $register, bytes: &[u8]) -> $register {
            const BARE: crc::Algorithm<$register> = crc::Algorithm { xorout: 0, ..$catalogue };
            let crc = const { &crc::Crc::<$register, crc::NoTable>::new(&BARE) };
            let start = if BARE.refin { register.reverse_bits() } else { register.swap_bytes() };
            let mut digest = crc.digest_with_initial(start);
            digest.update(bytes);
            if BARE.refin { digest.finalize() } else { digest.finalize().swap_bytes() }
        }
    };
}

pub(super) use register_and_tables;

/// Shifts the lowest byte out. It needs a table.
#[inline(always)]
fn step<A: Algorithm>(register: u64) -> u64 {
    let entry = A::tables().first().map_or(0, |table| table[register as usize & 0xff].into());
    entry ^ register >> 8
}

/// Four bytes that the processor loads at once.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "aligned-access", repr(align(4)))]
#[repr(C)]
struct Word([u8; 4]);

/// Takes four bytes at a time: through one table in turn, or through four at once. One copy serves
/// every format that shares an algorithm.
#[inline(never)]
fn absorb<A: Algorithm>(mut register: A::Register, bytes: &[u8]) -> A::Register {
    if COUNT == 0 {
        return A::bit_by_bit(register, bytes);
    }
    // Several tables each get a register, or every look-up would add its table's offset. A
    // 64-bit CRC has no registers to spare.
    let mut tables = A::tables().each_ref();
    if COUNT == 4 && A::PARAMETERS.width < 64 {
        tables = core::hint::black_box(tables);
    }
    // Not a closure, which a build for size would not inline.
    macro_rules! words {
        ($($word:expr),*) => {$(
            let x = register.into() ^ u64::from(u32::from_le_bytes($word.0));
            register = A::narrow(if let [a, b, c, d] = tables[..] {
                let byte = |place: u32| (x >> (8 * place)) as usize & 0xff;
                d[byte(0)].into() ^ c[byte(1)].into() ^ b[byte(2)].into() ^ a[byte(3)].into() ^ x >> 32
            } else {
                step::<A>(step::<A>(step::<A>(step::<A>(x))))
            });
        )*};
    }
    macro_rules! singly {
        ($bytes:expr) => {
            for &byte in $bytes {
                register = A::narrow(step::<A>(register.into() ^ u64::from(byte)));
            }
        };
    }
    #[allow(unsafe_code)]
    // SAFETY: any four bytes are a word.
    let (first, mut words, rest) = unsafe { bytes.align_to::<Word>() };
    singly!(first);
    while COUNT == 4
        && let Some((&[a, b, c, d], later)) = words.split_first_chunk()
    {
        words!(a, b, c, d);
        words = later;
    }
    for &word in words {
        words!(word);
    }
    singly!(rest);
    register
}

/// The same without a loop or a call, for the lowest bytes of a word. Their number is a constant.
#[inline(always)]
fn absorb_few<A: Algorithm>(register: A::Register, word: u32, len: usize) -> A::Register {
    if COUNT == 0 && len > 0 {
        return absorb::<A>(register, &word.to_le_bytes()[..len]);
    }
    let mut x = register.into() ^ u64::from(word) & !(u64::MAX << (8 * len));
    macro_rules! unrolled {
        ($($at:literal)*) => {$(
            if $at < len {
                x = step::<A>(x);
            }
        )*};
    }
    unrolled!(0 1 2 3);
    A::narrow(x)
}

/// All of our start values are all zeros or all ones, so they need no reordering.
#[inline(always)]
fn start<A: Algorithm>() -> A::Register {
    A::narrow(A::PARAMETERS.init)
}

#[inline(always)]
fn finish<A: Algorithm>(register: A::Register) -> u64 {
    let (super::Parameters { width, reflected, xor_out, .. }, register) =
        (A::PARAMETERS, register.into());
    xor_out ^ if reflected { register } else { register.swap_bytes() >> (64 - width) }
}

#[inline(always)]
fn pair([low, high]: [u8; 2]) -> u32 {
    u16::from_le_bytes([low, high]).into()
}

/// The register after all that comes before the payload.
#[inline(always)]
fn before_payload<C: Coverage>(covered: &Covered) -> <C::Crc as Algorithm>::Register {
    // A copy, so that a header is put into memory only where it is long.
    let Covered { lead, prefix, header: header @ [a, b, c, d, ..], .. } = *covered;
    let mut register = absorb_few::<C::Crc>(start::<C::Crc>(), pair(lead), C::LEAD_LEN);
    if !prefix.is_empty() {
        register = absorb::<C::Crc>(register, prefix);
    }
    if C::HEADER_LEN < 4 {
        absorb_few::<C::Crc>(register, u32::from_le_bytes([a, b, c, d]), C::HEADER_LEN)
    } else {
        absorb::<C::Crc>(register, &header[..C::HEADER_LEN])
    }
}

#[inline(always)]
pub(crate) fn checksum<C: Coverage>(covered: &Covered) -> u64 {
    let register = absorb::<C::Crc>(before_payload::<C>(covered), covered.payload);
    finish::<C::Crc>(absorb_few::<C::Crc>(register, pair(covered.trailer), C::TRAILER_LEN))
}

#[cfg_attr(feature = "std", allow(dead_code, reason = "most hosts have something quicker"))]
#[inline(always)]
pub(super) fn short_checksum<C: Coverage>(covered: &Covered) -> u64 {
    let (mut register, trailer) = (before_payload::<C>(covered), pair(covered.trailer));
    macro_rules! bytes {
        ($($byte:ident)*) => {{$(register = absorb_few::<C::Crc>(register, $byte.into(), 1);)*}};
    }
    finish::<C::Crc>(match *covered.payload {
        // An 8-bit register gains nothing from words.
        [a, b, c, d, e, f, g] if COUNT != 0 => {
            bytes!(a b c d e f g);
            absorb_few::<C::Crc>(register, trailer, C::TRAILER_LEN)
        }
        [_, _, _, _, last] if COUNT != 0 => {
            let word = u32::from_le_bytes(covered.payload.as_chunks().0[0]);
            register = absorb_few::<C::Crc>(register, word, 4);
            absorb_few::<C::Crc>(register, u32::from(last) | trailer << 8, 1 + C::TRAILER_LEN)
        }
        _ => return checksum::<C>(covered),
    })
}
