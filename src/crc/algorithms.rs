//! The six CRCs that the formats use. Each has a table of its own, linked only if it is used.

use super::portable::{COUNT, register_and_tables};
use super::{Algorithm, Distances, Parameters};

/// SAE J1850's polynomial, with the start and final values that profiles 1 and 11 come out at.
const CRC_8_PROFILE_1: crc::Algorithm<u8> =
    crc::Algorithm { init: 0, xorout: 0, check: 0x37, residue: 0, ..crc::CRC_8_SAE_J1850 };

const CRC_8: crc::Crc<u8, crc::NoTable> = crc::Crc::<u8, crc::NoTable>::new(&CRC_8_PROFILE_1);

/// One byte that does to the CRC of profiles 1 and 11 what these two do at its start.
pub(crate) const fn crc8_lead(first: u8, second: u8) -> u8 {
    CRC_8.checksum(&[first]) ^ second
}

/// What a first byte is XORed with to invert that CRC, where seven more bytes follow it.
pub(crate) const CRC8_INVERTING_LEAD: u8 = {
    let mut lead = 0;
    while CRC_8.checksum(&[lead, 0, 0, 0, 0, 0, 0, 0]) != 0xff {
        lead += 1;
    }
    lead
};

macro_rules! algorithm {
    ($name:ident, $register:ty, $catalogue:expr, $distances:expr) => {
        pub(crate) struct $name;

        impl Algorithm for $name {
            const PARAMETERS: Parameters = Parameters {
                width: $catalogue.width as u32,
                polynomial: $catalogue.poly as u64,
                init: $catalogue.init as u64,
                reflected: $catalogue.refin,
                xor_out: $catalogue.xorout as u64,
            };
            const DISTANCES: Distances = &$distances;

            register_and_tables!($register, $catalogue);
        }
    };
}

algorithm!(Crc8, u8, CRC_8_PROFILE_1, [(5, 6), (4, 13), (3, 247)]);
algorithm!(Crc8H2f, u8, crc::CRC_8_AUTOSAR, [(6, 3), (4, 119)]);
algorithm!(Crc16, u16, crc::CRC_16_IBM_3740, [(4, 32_751)]);
algorithm!(
    Crc32,
    u32,
    crc::CRC_32_ISO_HDLC,
    [(6, 268), (5, 2_974), (4, 91_607), (3, 4_294_967_263)]
);
algorithm!(Crc32P4, u32, crc::CRC_32_AUTOSAR, [(6, 32_736), (4, 65_502)]);
algorithm!(Crc64, u64, crc::CRC_64_XZ, [(6, 126_701), (4, 8_589_606_850)]);
