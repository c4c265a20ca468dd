//! Where a channel's header lies.

use super::layout::Layout;
use super::method::MethodWord;
use super::{Config, DataIdMode};

/// The length of a classic CAN frame.
pub(crate) const CLASSIC_LEN: usize = 8;

/// A configuration's places and lengths, with the defaults filled in. They count from the start of
/// what the profile covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Placement {
    /// The header's first byte.
    pub offset: u32,
    /// The shortest frame.
    pub min_len: u32,
    /// The longest frame.
    pub max_len: u32,
    /// The method word, as it is sent.
    pub method: u32,
    /// Which half byte holds the counter, where that is no field of the header.
    pub counter_nibble: u16,
    /// Which holds the data ID's part in mode NIBBLE.
    pub data_id_nibble: u16,
    /// The number of the data ID mode.
    pub data_id_mode: u8,
    /// What the CRC is XORed with at the end.
    pub crc_inversion: u8,
}

impl Placement {
    pub(crate) const NONE: Self = Self {
        offset: 0,
        min_len: 0,
        max_len: 0,
        method: 0,
        counter_nibble: 0,
        data_id_nibble: 0,
        data_id_mode: 0,
        crc_inversion: 0,
    };

    #[inline(always)]
    pub(crate) const fn of(config: &Config) -> Self {
        let (min_len, max_len) = Self::lengths(&config.profile.layout, config);
        let bits =
            [config.crc_offset_bits, config.counter_offset_bits, config.data_id_nibble_offset_bits];
        let [crc, counter, data_id] =
            if bits[0] | bits[1] | bits[2] == 0 { [0, 8, 12] } else { bits };
        let is_sent = matches!(config.data_id_mode, DataIdMode::Nibble);
        let first_nibble = config.offset_bits / 4;
        Self {
            offset: config.offset_bits / 8 + crc / 8,
            min_len: min_len as u32,
            max_len: max_len as u32,
            method: MethodWord::new(config.method).0,
            counter_nibble: (first_nibble + counter / 4) as u16,
            data_id_nibble: (first_nibble + if is_sent { data_id } else { counter } / 4) as u16,
            data_id_mode: config.data_id_mode as u8,
            crc_inversion: if config.invert_crc { 0xff } else { 0 },
        }
    }

    /// The shortest and the longest frame, with the defaults filled in.
    #[inline(always)]
    pub(super) const fn lengths(layout: &Layout, config: &Config) -> (usize, usize) {
        match (config.min_len, config.max_len) {
            (len, 0) | (0, len) if layout.has_fixed_length() => (len, len),
            (min_len, 0) => (min_len, layout.longest),
            both => both,
        }
    }

    /// Whether this is a classic CAN frame with its header in the usual place. The engine is
    /// compiled once more for those, with every place as a constant.
    pub(crate) const fn is_classic(&self, layout: &Layout) -> bool {
        let has_usual_nibbles = self.counter_nibble == 2 && self.data_id_nibble | 1 == 3;
        layout.has_classic_form()
            && self.max_len as usize == CLASSIC_LEN
            && self.offset == 0
            && has_usual_nibbles
    }

    /// The same, with all that `is_classic` has found as constants.
    #[inline(always)]
    pub(super) fn as_classic(&self) -> Self {
        let len = CLASSIC_LEN as u32;
        Self {
            offset: 0,
            min_len: len,
            max_len: len,
            counter_nibble: 2,
            data_id_nibble: 3,
            ..*self
        }
    }

    /// Whether nothing can follow the header, so that the payload is what comes before it.
    #[inline(always)]
    pub(super) fn ends_with_header(&self, layout: &Layout) -> bool {
        let covers_before = !layout.has_nibbles() && !layout.is_bare_crc();
        covers_before && self.offset + layout.header_len() as u32 == self.max_len
    }

    #[inline(always)]
    pub(crate) const fn has_mode(&self, mode: DataIdMode) -> bool {
        self.data_id_mode == mode as u8
    }

    #[inline(always)]
    pub(super) fn allows(&self, len: usize) -> bool {
        (self.min_len as usize..=self.max_len as usize).contains(&len)
    }
}
