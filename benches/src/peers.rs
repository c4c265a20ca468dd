//! The bare CRCs that users could get elsewhere.

use crate::messages::Messages;
use crate::stopwatch::Stopwatch;
use crc_fast::CrcAlgorithm;
use std::hint::black_box;

#[link(name = "isal")]
unsafe extern "C" {
    fn crc16_t10dif(init: u16, data: *const u8, len: u64) -> u16;
    fn crc32_gzip_refl(init: u32, data: *const u8, len: u64) -> u32;
    fn crc64_ecma_refl(init: u64, data: *const u8, len: u64) -> u64;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Crc {
    Bits8,
    Bits16,
    Bits32,
    Bits32P4,
    Bits64,
}

fn time(
    stopwatch: &mut Stopwatch,
    name: &str,
    messages: &mut Messages,
    crc: impl Fn(&[u8]) -> u64,
) -> f64 {
    stopwatch.time(name, |calls| messages.cycle(calls, |bytes, _| _ = black_box(crc(bytes))))
}

impl Crc {
    /// The crate `crc` with one 256-entry table.
    pub fn one_table(self, stopwatch: &mut Stopwatch, messages: &mut Messages) -> f64 {
        macro_rules! with {
            ($register:ty, $algorithm:ident) => {{
                static CRC: crc::Crc<$register> = crc::Crc::<$register>::new(&crc::$algorithm);
                time(stopwatch, "one table", messages, |bytes| CRC.checksum(bytes).into())
            }};
        }
        match self {
            Self::Bits8 => {
                // The crate's byte-wide register makes each call wait for the one before it.
                static TABLE: [u8; 256] = crc::Crc::<u8>::new(&crc::CRC_8_AUTOSAR).table()[0];
                let step =
                    |crc: usize, &byte: &u8| usize::from(TABLE[(crc ^ usize::from(byte)) & 0xff]);
                let wide = time(stopwatch, "wide register", messages, |bytes| {
                    bytes.iter().fold(black_box(0xff), step) as u64
                });
                wide.min(with!(u8, CRC_8_AUTOSAR))
            }
            Self::Bits16 => with!(u16, CRC_16_IBM_3740),
            Self::Bits32 => with!(u32, CRC_32_ISO_HDLC),
            Self::Bits32P4 => with!(u32, CRC_32_AUTOSAR),
            Self::Bits64 => with!(u64, CRC_64_XZ),
        }
    }

    pub fn crc_fast(self, stopwatch: &mut Stopwatch, messages: &mut Messages) -> f64 {
        let algorithm = match self {
            Self::Bits8 => panic!("crc-fast has no 8-bit CRC"),
            Self::Bits16 => CrcAlgorithm::Crc16Ibm3740,
            Self::Bits32 => CrcAlgorithm::Crc32IsoHdlc,
            Self::Bits32P4 => CrcAlgorithm::Crc32Autosar,
            Self::Bits64 => CrcAlgorithm::Crc64Xz,
        };
        time(stopwatch, "crc-fast", messages, |bytes| crc_fast::checksum(algorithm, bytes))
    }

    /// ISA-L's CRC of the same width and bit order. It lacks AUTOSAR's polynomials.
    pub fn isa_l(self, stopwatch: &mut Stopwatch, messages: &mut Messages) -> f64 {
        // SAFETY: each function reads the `len` bytes at `data`.
        time(stopwatch, "ISA-L", messages, |bytes| unsafe {
            let (data, len) = (bytes.as_ptr(), bytes.len() as u64);
            match self {
                Self::Bits16 => crc16_t10dif(0, data, len).into(),
                Self::Bits64 => crc64_ecma_refl(0, data, len),
                _ => crc32_gzip_refl(0, data, len).into(),
            }
        })
    }
}
