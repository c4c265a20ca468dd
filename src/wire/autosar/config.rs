//! What a user says about a channel.

use super::layout::DataId;
use super::{Method, Profile};
use crate::crc::crc8_lead;
use crate::named::named_enum;

named_enum! {
    /// Which bytes of the data ID profiles 1 and 11 put into the CRC.
    #[derive(Default)]
    pub enum DataIdMode: u8 {
        #[default]
        Both = 0, "both", "The low byte, then the high byte.";
        Alt = 1, "alt", "The low byte at an even counter and the high byte at an odd one. Profile 1 only.";
        Low = 2, "low", "The low byte. Profile 1 only.";
        Nibble = 3, "nibble", "The low byte and a zero. Bits 11 to 8 are sent in a nibble of their own.";
    }
}

named_enum! {
    /// Which part of a SOME/IP message a profile covers.
    #[derive(Default)]
    pub enum SomeipCoverage: u8 {
        #[default]
        FromRequestId = 0, "from_request_id", "From byte 8, the usual way. offset_bits must be at least 64.";
        FromPayload = 1, "from_payload", "From byte 16, as some stacks do it for the method profiles.";
    }
}

/// One channel. Sender and receiver take the same one. A field left zero gives its default, and
/// one that the profile does not have must stay zero.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// The profile.
    pub profile: &'static Profile,
    /// 32 bits in profiles 4, 7, 8, 44 and their method forms; 12 in mode NIBBLE; otherwise 16.
    pub data_id: u32,
    /// Profiles 2 and 22: the data ID for each counter value.
    pub data_id_list: [u8; 16],
    /// Profiles 1 and 11.
    pub data_id_mode: DataIdMode,
    /// Where the header starts, a multiple of 8.
    pub offset_bits: u32,
    /// Profiles 1 and 11, counted from `offset_bits`. If this and the next two are all zero, they
    /// are 0, 8 and 12.
    pub crc_offset_bits: u32,
    /// Profiles 1 and 11. Bit 0 is the lowest bit of byte 0.
    pub counter_offset_bits: u32,
    /// Profiles 1 and 11, in mode NIBBLE.
    pub data_id_nibble_offset_bits: u32,
    /// The shortest frame in bytes, header included.
    pub min_len: usize,
    /// The longest frame. Profiles 1, 2, 5, 11 and 22 have one length: set either field, or both
    /// alike. In the others the default is the profile's limit.
    pub max_len: usize,
    /// The largest counter jump that is still usable. The default is 1. In profiles 1 and 2 it is
    /// MaxDeltaCounterInit, one less than that jump, and 0 means 0.
    pub max_delta_counter: u32,
    /// Profiles 1 and 2: how many frames are on probation after a break.
    pub sync_counter_init: u8,
    /// Profiles 1 and 2: the most cycles without new data that are no break. 0 means 0.
    pub max_no_new_or_repeated_data: u8,
    /// Profiles 1 and 2: INITIAL is usable and SYNC is not, as before AUTOSAR 4.2.
    pub before_release_4_2: bool,
    /// Profiles 1 and 11: every bit of the CRC is inverted, as some deployed stacks send it.
    pub invert_crc: bool,
    /// Gives exactly the standard's receiver, without the check for loops and copies. For
    /// conformance tests.
    pub standard_receiver: bool,
    /// The method profiles: what these messages are.
    pub method: Method,
    /// If set, every message is a whole SOME/IP message. The lengths count the covered part.
    pub someip: Option<SomeipCoverage>,
}

impl Config {
    /// The profile's defaults.
    pub const fn new(profile: &'static Profile) -> Self {
        Self {
            profile,
            data_id: 0,
            data_id_list: [0; 16],
            data_id_mode: DataIdMode::Both,
            offset_bits: 0,
            crc_offset_bits: 0,
            counter_offset_bits: 0,
            data_id_nibble_offset_bits: 0,
            min_len: 0,
            max_len: 0,
            max_delta_counter: 0,
            sync_counter_init: 0,
            max_no_new_or_repeated_data: 0,
            before_release_4_2: false,
            invert_crc: false,
            standard_receiver: false,
            method: Method::request(0),
            someip: None,
        }
    }

    /// The data ID as the engine takes it. In profiles 1 and 11 its upper half is the byte that the
    /// CRC starts with, at an even and at an odd counter.
    #[inline(always)]
    pub(crate) const fn key(&self) -> u32 {
        if !matches!(self.profile.layout.data_id, DataId::Before { .. }) {
            return self.data_id;
        }
        let [low, high, ..] = self.data_id.to_le_bytes();
        let (even, odd) = match self.data_id_mode {
            DataIdMode::Alt => (low, high),
            DataIdMode::Low => (low, low),
            mode => {
                let lead = crc8_lead(low, if matches!(mode, DataIdMode::Both) { high } else { 0 });
                (lead, lead)
            }
        };
        u32::from_le_bytes([low, high, even, odd])
    }
}
