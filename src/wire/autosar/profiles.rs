//! What sets the fourteen profiles apart, and the two formats in which vsomeip departs from them.

use super::layout::{DataId, Layout, Spec};
use super::{Framing, report};
use crate::crc::{self, Algorithm, Coverage, Distances};
use crate::crc::{Crc8, Crc8H2f, Crc16, Crc32, Crc32P4, Crc64};
use crate::error::require;
use crate::{Error, MAX_MESSAGE_LEN, Verdict};

/// An AUTOSAR E2E profile. A program links the code and the CRC table of those that it names.
pub struct Profile {
    name: &'static str,
    /// Its place in `ALL` and then `VSOMEIP`.
    pub(crate) number: u8,
    pub(crate) layout: Layout,
    top_counter: u32,
    distances: Distances,
    pub(super) write: fn(&Framing, &mut [u8], u32) -> Result<(), Error>,
    pub(super) read: fn(&Framing, &[u8], &mut Verdict) -> bool,
}

impl Profile {
    /// The profile with this name, such as "4m", "04M", "PROFILE_04m" or "vsomeip_5". This links
    /// them all.
    pub fn by_name(name: &str) -> Option<&'static Self> {
        if let Some(own) = Self::VSOMEIP.iter().find(|own| own.name.eq_ignore_ascii_case(name)) {
            return Some(own);
        }
        let number = name.trim_start_matches(|c: char| !c.is_ascii_digit());
        let prefix = name[..name.len() - number.len()].trim_end_matches(['_', ' ']);
        let is_known = ["", "p", "profile"].iter().any(|known| prefix.eq_ignore_ascii_case(known));
        let number = number.strip_prefix('0').unwrap_or(number);
        Self::ALL
            .iter()
            .copied()
            .find(|profile| is_known && profile.name.eq_ignore_ascii_case(number))
    }

    /// Its name, such as "4m".
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Whether AUTOSAR defines it. The others are vsomeip's, and no CAN bus takes them.
    pub const fn is_standard(&self) -> bool {
        (self.number as usize) < STANDARD_COUNT
    }

    /// Whether all frames of a channel have one length.
    pub const fn has_fixed_length(&self) -> bool {
        self.layout.has_fixed_length()
    }

    /// The counter after which the next is 0. It is 0 if there is no counter.
    #[inline(always)]
    pub const fn top_counter(&self) -> u32 {
        self.top_counter
    }

    /// The counter of a sender's first frame.
    pub const fn first_counter(&self) -> u32 {
        self.layout.first_counter()
    }

    /// Whether the counter check is that of profiles 1 and 2, which has a probation.
    #[inline(always)]
    pub const fn synchronizes(&self) -> bool {
        self.layout.synchronizes
    }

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
        require(
            (self.layout.shortest()..=self.max_len()).contains(&frame_len),
            Error::WrongLength,
        )?;
        let (before, after) = self.layout.implicit_lens();
        Ok(crc::hamming_distance(self.distances, before + frame_len - self.layout.crc_len + after))
    }
}

impl core::fmt::Debug for Profile {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        write!(formatter, "profile {}", self.name)
    }
}

macro_rules! profiles {
    ($($(#[$doc:meta])* $name:ident, $spec:ident, $text:literal: $crc:ty = $layout:expr;)*) => {
        impl Profile {
            /// Every profile of the standard.
            pub const ALL: &[&Self] = [$($name),*].split_at(STANDARD_COUNT).0;
            /// The formats that vsomeip has besides.
            pub const VSOMEIP: &[&Self] = [$($name),*].split_at(STANDARD_COUNT).1;
        }
        enum Number {
            $($spec),*
        }
        $(
        pub(crate) struct $spec;
        impl $spec {
            pub const NUMBER: u8 = Number::$spec as u8;
        }
        impl Spec for $spec {
            const LAYOUT: Layout = Layout { crc_len: <$crc>::PARAMETERS.width as usize / 8, ..$layout };
        }
        impl Coverage for $spec {
            type Crc = $crc;
            const LEAD_LEN: usize = (Self::LAYOUT.implicit_lens().0 > 0) as usize;
            const HEADER_LEN: usize = Self::LAYOUT.fields_len();
            const TRAILER_LEN: usize = Self::LAYOUT.implicit_lens().1;
        }
        $(#[$doc])*
        pub const $name: &Profile = {
            static PROFILE: Profile = Profile {
                name: $text,
                number: $spec::NUMBER,
                layout: $spec::LAYOUT,
                top_counter: $spec::LAYOUT.top_counter(),
                distances: <$crc>::DISTANCES,
                write: report::write::<$spec>,
                read: report::read::<$spec>,
            };
            &PROFILE
        };
    )*};
}

/// Writes and reads nothing, and links no table.
#[cfg(feature = "ffi")]
pub(crate) static NO_PROFILE: Profile = Profile {
    name: "",
    number: 0,
    layout: LIKE_22,
    top_counter: 0,
    distances: &[],
    write: |_, _, _| Err(Error::BadProfile),
    read: |_, _, _| false,
};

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

const STANDARD_COUNT: usize = Vsomeip05::NUMBER as usize;
const LIKE_4: Layout = Layout { crc_at: 8, ..layout(2, 2, DataId::Sent, 4096) };
const LIKE_5: Layout = layout(0, 1, DataId::AfterLowFirst, 4096);
const LIKE_7: Layout = layout(4, 4, DataId::Sent, MAX_MESSAGE_LEN);
const LIKE_22: Layout = layout(0, 0, DataId::Listed, 256);

profiles! {
    /// Profile 1: an 8-bit CRC and a 4-bit counter, for CAN.
    PROFILE_01, P01, "1": Crc8 = Layout { synchronizes: true, ..layout(0, 0, DataId::Before { every_mode: true }, 30) };
    /// Profile 2: an 8-bit CRC, a 4-bit counter and a data ID for each counter value.
    PROFILE_02, P02, "2": Crc8H2f = Layout { synchronizes: true, ..LIKE_22 };
    /// Profile 4: a 32-bit CRC, for up to 4 KiB.
    PROFILE_04, P04, "4": Crc32P4 = LIKE_4;
    /// Profile 4m: profile 4 with a method word.
    PROFILE_04M, P04m, "4m": Crc32P4 = Layout { has_method: true, ..LIKE_4 };
    /// Profile 5: a 16-bit CRC and an 8-bit counter, for a fixed length.
    PROFILE_05, P05, "5": Crc16 = Layout { crc_is_little_endian: true, ..LIKE_5 };
    /// Profile 6: a 16-bit CRC and an 8-bit counter, for a variable length.
    PROFILE_06, P06, "6": Crc16 = layout(2, 1, DataId::AfterHighFirst, 4096);
    /// Profile 7: a 64-bit CRC, for long messages.
    PROFILE_07, P07, "7": Crc64 = LIKE_7;
    /// Profile 7m: profile 7 with a method word.
    PROFILE_07M, P07m, "7m": Crc64 = Layout { has_method: true, ..LIKE_7 };
    /// Profile 8: profile 7's fields with a 32-bit CRC.
    PROFILE_08, P08, "8": Crc32P4 = LIKE_7;
    /// Profile 8m: profile 8 with a method word.
    PROFILE_08M, P08m, "8m": Crc32P4 = Layout { has_method: true, ..LIKE_7 };
    /// Profile 11: profile 1's bytes with the simpler counter check.
    PROFILE_11, P11, "11": Crc8 = layout(0, 0, DataId::Before { every_mode: false }, 32);
    /// Profile 22: profile 2's bytes with the simpler counter check.
    PROFILE_22, P22, "22": Crc8H2f = LIKE_22;
    /// Profile 44: profile 4 for up to 65,535 bytes.
    PROFILE_44, P44, "44": Crc32P4 = Layout { longest: 65_535, ..LIKE_4 };
    /// Profile 44m: profile 44 with a method word.
    PROFILE_44M, P44m, "44m": Crc32P4 = Layout { longest: 65_535, has_method: true, ..LIKE_4 };
    /// Profile 5 as vsomeip sends it, with the CRC's high byte first.
    PROFILE_VSOMEIP_05, Vsomeip05, "vsomeip_5": Crc16 = LIKE_5;
    /// vsomeip's "CRC32": zlib's CRC of what follows it. Without a counter or a data ID, it cannot
    /// tell a repeat, a loss or another channel's message.
    PROFILE_VSOMEIP_CRC32, VsomeipCrc32, "vsomeip_crc32": Crc32 = layout(0, 0, DataId::Absent, MAX_MESSAGE_LEN);
}
