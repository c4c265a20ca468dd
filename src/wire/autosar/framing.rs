//! A configuration with its defaults filled in: where a channel's header lies, and what it holds.

use super::method::MethodWord;
use super::{Config, Method, Placement, Profile, SomeipCoverage, someip};
use crate::error::require;
use crate::wire::someip::HEADER_LEN;
use crate::{Error, Status, Verdict};
use core::ops::Range;

/// Reads and writes the headers of one channel.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    pub(super) profile: &'static Profile,
    pub(super) placement: Placement,
    /// The data ID list, or the key in little-endian order.
    pub(super) data_ids: [u8; 16],
    pub(super) someip: Option<SomeipCoverage>,
    pub(super) is_classic: bool,
}

/// What a frame holds. Unless `fault` is `None`, the others may hold anything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fields {
    /// The first check that failed, with what it expected and what it received.
    pub fault: Option<(Status, u64, u64)>,
    /// The counter.
    pub counter: u32,
    /// The data ID, where the profile sends one.
    pub data_id: u32,
    /// The source ID of a method word.
    pub source_id: u32,
    /// Where the payload lies.
    pub payload: Range<usize>,
    /// Where the data before the header lies, if that is not the payload itself.
    pub leading: Range<usize>,
}

impl Framing {
    /// The error names the field that cannot work.
    #[inline]
    pub fn new(config: &Config) -> Result<Self, Error> {
        config.check()?;
        let framing = Self::of_checked(config);
        config.someip.map_or(Ok(framing), |coverage| framing.within_someip(coverage))
    }

    #[inline(always)]
    pub(crate) fn of_checked(config: &Config) -> Self {
        let (profile, placement) = (config.profile, Placement::of(config));
        let data_ids = u128::from_le_bytes(config.data_id_list) | u128::from(config.key());
        let (data_ids, is_classic) =
            (data_ids.to_le_bytes(), placement.is_classic(&profile.layout));
        Self { profile, placement, data_ids, someip: config.someip, is_classic }
    }

    /// The same for whole SOME/IP messages, if the header then stays clear of SOME/IP's.
    pub fn within_someip(&self, coverage: SomeipCoverage) -> Result<Self, Error> {
        let Placement { offset, counter_nibble, data_id_nibble, .. } = self.placement;
        let first_nibble = u32::from(counter_nibble.min(data_id_nibble));
        let first =
            if self.profile.layout.has_nibbles() { offset.min(first_nibble / 2) } else { offset };
        require(coverage.start() + first as usize >= HEADER_LEN, Error::BadOffsetBits)?;
        Ok(Self { someip: Some(coverage), ..*self })
    }

    /// The profile.
    pub fn profile(&self) -> &'static Profile {
        self.profile
    }

    /// Sets the method word to write, or to expect.
    pub fn set_method(&mut self, method: Method) -> Result<(), Error> {
        require(self.profile.layout.has_method, Error::NotAMethodProfile)?;
        method.check().map(|()| self.placement.method = MethodWord::new(method).0)
    }

    /// Fills in the header of `frame`.
    pub fn write(&self, frame: &mut [u8], counter: u32) -> Result<(), Error> {
        require(counter <= self.profile.top_counter(), Error::BadCounter)?;
        self.write_valid(frame, counter)
    }

    #[inline(always)]
    pub(crate) fn write_valid(&self, frame: &mut [u8], counter: u32) -> Result<(), Error> {
        match self.someip {
            None => (self.profile.write)(self, frame, counter),
            Some(coverage) => someip::write(*self, coverage, frame, counter),
        }
    }

    /// Reads a frame, and checks all but its counter's place in the sequence.
    pub fn read(&self, frame: &[u8]) -> Fields {
        let mut verdict = Verdict::default();
        let is_intact = self.read_into(frame, &mut verdict);
        Fields {
            fault: (!is_intact).then_some((verdict.status, verdict.expected, verdict.received)),
            counter: verdict.counter as u32,
            data_id: verdict.data_id,
            source_id: verdict.source_id,
            payload: verdict.payload_range(),
            leading: verdict.leading_range(),
        }
    }

    /// Puts the header's fields into the verdict, and says whether the frame is intact and meant for
    /// this channel. If not, the verdict is finished.
    #[inline(always)]
    pub(crate) fn read_into(&self, frame: &[u8], verdict: &mut Verdict) -> bool {
        match self.someip {
            None => (self.profile.read)(self, frame, verdict),
            Some(coverage) => someip::read(*self, coverage, frame, verdict),
        }
    }

    /// Where the header goes into a payload of this length, and how many bytes it takes there.
    /// If the payload cannot be holding the data before the header, those are zeros.
    pub(crate) fn room(&self, payload_len: usize) -> (usize, usize) {
        let (layout, Placement { offset, min_len, max_len, .. }) =
            (&self.profile.layout, self.placement);
        let (offset, header_len) = (offset as usize, layout.header_len());
        match self.someip {
            _ if layout.has_nibbles() => (0, 0),
            Some(coverage) => (coverage.start() + offset, header_len),
            None if self.placement.ends_with_header(layout) && payload_len > 0 => {
                (offset, header_len)
            }
            None if min_len == max_len && payload_len + header_len == max_len as usize => {
                (offset, header_len)
            }
            None => (0, offset + header_len),
        }
    }

    /// The length of the shortest message, SOME/IP's header included.
    pub(crate) fn shortest(&self) -> usize {
        let Placement { offset, min_len, .. } = self.placement;
        let covered = (min_len as usize).max(offset as usize + self.profile.layout.header_len());
        self.someip.map_or(0, SomeipCoverage::start) + covered
    }

    /// Whether its frames are a method profile's responses.
    pub(crate) fn is_for_responses(&self) -> bool {
        !MethodWord(self.placement.method).is_request()
    }

    /// Makes the length in SOME/IP's own header that of `message`, which has grown by `room`.
    pub(crate) fn note_growth(&self, message: &mut [u8]) {
        if self.someip.is_some() {
            someip::set_length(message);
        }
    }
}
