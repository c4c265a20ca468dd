//! What a profile's header is made of.

use crate::crc::Coverage;
use crate::{AutosarStatus, Status};

/// How the data ID gets into the CRC.
#[derive(Clone, Copy, Debug)]
pub(crate) enum DataId {
    /// Four bytes in the header.
    Sent,
    /// Two bytes after the frame.
    AfterLowFirst,
    AfterHighFirst,
    /// Up to two bytes before the frame, as the mode says.
    Before {
        every_mode: bool,
    },
    /// After the frame, the entry of a list that the counter picks.
    Listed,
    /// Not at all. The header is the CRC alone, which covers only what follows it.
    Absent,
}

/// A header is a CRC among big-endian fields that always come in one order: length, counter,
/// data ID, method word. In the nibble profiles it is the CRC alone, and the counter lies apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub crc_at: usize,
    pub crc_len: usize,
    pub crc_is_little_endian: bool,
    pub length_len: usize,
    /// 0 where the counter is a nibble, or there is none.
    pub counter_len: usize,
    pub data_id: DataId,
    pub has_method: bool,
    pub longest: usize,
    /// Whether the counter check is that of profiles 1 and 2.
    pub synchronizes: bool,
}

impl Layout {
    /// Where the length field ends in the header.
    pub const fn length_end(&self) -> usize {
        self.length_len + if self.crc_at == 0 { self.crc_len } else { 0 }
    }

    #[inline(always)]
    pub const fn data_id_at(&self) -> usize {
        self.length_len + self.counter_len
    }

    #[inline(always)]
    pub const fn data_id_len(&self) -> usize {
        if matches!(self.data_id, DataId::Sent) { 4 } else { 0 }
    }

    #[inline(always)]
    pub const fn method_at(&self) -> usize {
        self.data_id_at() + self.data_id_len()
    }

    /// The header's length without its CRC.
    #[inline(always)]
    pub const fn fields_len(&self) -> usize {
        self.method_at() + if self.has_method { 4 } else { 0 }
    }

    #[inline(always)]
    pub const fn header_len(&self) -> usize {
        self.fields_len() + self.crc_len
    }

    #[inline(always)]
    pub const fn is_bare_crc(&self) -> bool {
        matches!(self.data_id, DataId::Absent)
    }

    #[inline(always)]
    pub const fn has_nibbles(&self) -> bool {
        matches!(self.data_id, DataId::Before { .. } | DataId::Listed)
    }

    #[inline(always)]
    pub const fn has_fixed_length(&self) -> bool {
        self.length_len == 0 && !self.is_bare_crc()
    }

    /// The shortest frame.
    #[inline(always)]
    pub const fn shortest(&self) -> usize {
        self.header_len() + self.has_nibbles() as usize
    }

    /// Whether a frame can be a classic CAN frame of a fixed length.
    #[inline(always)]
    pub const fn has_classic_form(&self) -> bool {
        self.has_fixed_length()
    }

    #[inline(always)]
    pub const fn top_counter(&self) -> u32 {
        match self.data_id {
            DataId::Before { .. } => 14,
            DataId::Listed => 15,
            DataId::Absent => 0,
            _ => u32::MAX >> (32 - 8 * self.counter_len),
        }
    }

    #[inline(always)]
    pub const fn first_counter(&self) -> u32 {
        matches!(self.data_id, DataId::Listed) as u32
    }

    /// The bytes that the CRC covers before and after the frame.
    pub const fn implicit_lens(&self) -> (usize, usize) {
        match self.data_id {
            DataId::Sent | DataId::Absent => (0, 0),
            DataId::AfterLowFirst | DataId::AfterHighFirst => (0, 2),
            DataId::Before { .. } => (2, 0),
            DataId::Listed => (0, 1),
        }
    }
}

/// What the standard calls a frame that has failed a check.
#[inline(always)]
pub(crate) fn refusal(status: Status, synchronizes: bool) -> AutosarStatus {
    match status {
        Status::SchemaViolation | Status::MalformedHeader => AutosarStatus::InputError,
        _ if synchronizes => AutosarStatus::WrongCrc,
        _ => AutosarStatus::Error,
    }
}

/// A layout as a type, so that the engine is compiled for it.
pub(crate) trait Spec: Coverage {
    const LAYOUT: Layout;
}
