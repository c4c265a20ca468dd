//! What sets the fourteen profiles apart.

use super::channel::{self, Channel};
use super::{Config, Receiver, Sender, engine};
use crate::crc::{self, Algorithm, Coverage, Crc8, Crc8H2f, Crc16, Crc32P4, Crc64, Distances};
use crate::error::require;
use crate::{Error, MAX_MESSAGE_LEN, TypeCheck, Verdict};

/// How the data ID gets into the CRC.
#[derive(Clone, Copy, Debug)]
pub(super) enum DataId {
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
}

/// A header is a CRC among big-endian fields that always come in one order: length, counter,
/// data ID, method word. In the nibble profiles it is the CRC alone, and the counter lies apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub crc_at: usize,
    pub crc_len: usize,
    pub crc_is_little_endian: bool,
    pub length_len: usize,
    /// 0 where the counter is a nibble.
    pub counter_len: usize,
    pub data_id: DataId,
    pub has_method: bool,
    pub longest: usize,
    /// Whether the counter check is that of profiles 1 and 2.
    pub synchronizes: bool,
}

impl Layout {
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
    pub const fn has_nibbles(&self) -> bool {
        self.counter_len == 0
    }

    #[inline(always)]
    pub const fn has_fixed_length(&self) -> bool {
        self.length_len == 0
    }

    #[inline(always)]
    pub const fn payload_offset(&self, offset: usize) -> usize {
        if self.has_nibbles() { 0 } else { offset + self.header_len() }
    }

    #[inline(always)]
    pub const fn top_counter(&self) -> u32 {
        match self.data_id {
            DataId::Before { .. } => 14,
            DataId::Listed => 15,
            _ => u32::MAX >> (32 - 8 * self.counter_len),
        }
    }

    #[inline(always)]
    pub const fn first_counter(&self) -> u32 {
        matches!(self.data_id, DataId::Listed) as u32
    }

    #[inline(always)]
    pub const fn successor(&self, counter: u32) -> u32 {
        if counter == self.top_counter() { 0 } else { counter + 1 }
    }

    /// The bytes that the CRC covers before and after the frame.
    const fn implicit_lens(&self) -> (usize, usize) {
        match self.data_id {
            DataId::Sent => (0, 0),
            DataId::AfterLowFirst | DataId::AfterHighFirst => (0, 2),
            DataId::Before { .. } => (2, 0),
            DataId::Listed => (0, 1),
        }
    }
}

/// A layout as a type, so that the engine is compiled for it.
pub(super) trait Spec: Coverage {
    const LAYOUT: Layout;
}

/// An AUTOSAR E2E profile. A program links the code and the CRC table of those that it names.
pub struct Profile {
    pub(super) layout: Layout,
    distances: Distances,
    pub(super) resolve: fn(&Config) -> Result<Channel, Error>,
    pub(super) protect: fn(&mut Sender, &mut [u8]) -> Result<(), Error>,
    pub(super) check: fn(&mut Receiver, &[u8], TypeCheck, &mut Verdict),
}

impl Profile {
    /// How many whole bytes the header takes. In profiles 1, 2, 11 and 22 that is the CRC's one.
    pub const fn header_len(&self) -> usize {
        self.layout.header_len()
    }

    /// The longest frame.
    pub const fn max_len(&self) -> usize {
        self.layout.longest
    }

    /// The fewest flipped bits that can pass the CRC of a frame of this length, header included.
    ///
    /// Where the counter picks the data ID (profiles 2 and 22, and mode ALT), the figure holds for
    /// damage that spares the counter.
    pub fn hamming_distance(&self, frame_len: usize) -> Result<u32, Error> {
        let shortest = self.header_len() + usize::from(self.layout.has_nibbles());
        require((shortest..=self.max_len()).contains(&frame_len), Error::WrongLength)?;
        let (before, after) = self.layout.implicit_lens();
        Ok(crc::hamming_distance(self.distances, before + frame_len - self.layout.crc_len + after))
    }
}

impl core::fmt::Debug for Profile {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        self.layout.fmt(formatter)
    }
}

macro_rules! profiles {
    ($($(#[$doc:meta])* $name:ident: $crc:ty = $layout:expr;)*) => {$(
        $(#[$doc])*
        pub const $name: &Profile = {
            struct This;
            impl Spec for This {
                const LAYOUT: Layout = Layout { crc_len: <$crc>::PARAMETERS.width as usize / 8, ..$layout };
            }
            impl Coverage for This {
                type Crc = $crc;
                const LEAD_LEN: usize = Self::LAYOUT.implicit_lens().0;
                const HEADER_LEN: usize = Self::LAYOUT.fields_len();
                const TRAILER_LEN: usize = Self::LAYOUT.implicit_lens().1;
            }
            static PROFILE: Profile = Profile {
                layout: This::LAYOUT,
                distances: <$crc>::DISTANCES,
                resolve: channel::resolve::<This>,
                protect: engine::protect::<This>,
                check: engine::check::<This>,
            };
            &PROFILE
        };
    )*};
}

const fn layout(length_len: usize, counter_len: usize, data_id: DataId, longest: usize) -> Layout {
    Layout {
        crc_at: 0,
        crc_len: 0,
        crc_is_little_endian: false,
        length_len,
        counter_len,
        data_id,
        has_method: false,
        longest,
        synchronizes: false,
    }
}

const LIKE_4: Layout = Layout { crc_at: 8, ..layout(2, 2, DataId::Sent, 4096) };
const LIKE_7: Layout = layout(4, 4, DataId::Sent, MAX_MESSAGE_LEN);
const LIKE_22: Layout = layout(0, 0, DataId::Listed, 256);

profiles! {
    /// Profile 1: an 8-bit CRC and a 4-bit counter, for CAN.
    PROFILE_01: Crc8 = Layout { synchronizes: true, ..layout(0, 0, DataId::Before { every_mode: true }, 30) };
    /// Profile 2: an 8-bit CRC, a 4-bit counter and a data ID for each counter value.
    PROFILE_02: Crc8H2f = Layout { synchronizes: true, ..LIKE_22 };
    /// Profile 4: a 32-bit CRC, for up to 4 KiB.
    PROFILE_04: Crc32P4 = LIKE_4;
    /// Profile 4m: profile 4 with a method word.
    PROFILE_04M: Crc32P4 = Layout { has_method: true, ..LIKE_4 };
    /// Profile 5: a 16-bit CRC and an 8-bit counter, for a fixed length.
    PROFILE_05: Crc16 = Layout { crc_is_little_endian: true, ..layout(0, 1, DataId::AfterLowFirst, 4096) };
    /// Profile 6: a 16-bit CRC and an 8-bit counter, for a variable length.
    PROFILE_06: Crc16 = layout(2, 1, DataId::AfterHighFirst, 4096);
    /// Profile 7: a 64-bit CRC, for long messages.
    PROFILE_07: Crc64 = LIKE_7;
    /// Profile 7m: profile 7 with a method word.
    PROFILE_07M: Crc64 = Layout { has_method: true, ..LIKE_7 };
    /// Profile 8: profile 7's fields with a 32-bit CRC.
    PROFILE_08: Crc32P4 = LIKE_7;
    /// Profile 8m: profile 8 with a method word.
    PROFILE_08M: Crc32P4 = Layout { has_method: true, ..LIKE_7 };
    /// Profile 11: profile 1's bytes with the simpler counter check.
    PROFILE_11: Crc8 = layout(0, 0, DataId::Before { every_mode: false }, 32);
    /// Profile 22: profile 2's bytes with the simpler counter check.
    PROFILE_22: Crc8H2f = LIKE_22;
    /// Profile 44: profile 4 for up to 65,535 bytes.
    PROFILE_44: Crc32P4 = Layout { longest: 65_535, ..LIKE_4 };
    /// Profile 44m: profile 44 with a method word.
    PROFILE_44M: Crc32P4 = Layout { longest: 65_535, has_method: true, ..LIKE_4 };
}
