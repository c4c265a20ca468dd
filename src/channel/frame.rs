//! go-DDS's frame: an 18-byte little-endian header before the payload.
//!
//! The header has no length field, so a transport that pads the frame breaks its CRC.

use super::{Outgoing, Protect, Protected, Recheck, Validate};
use crate::error::require;
use crate::sequence::stamped::{self, Intact, Numbering};
use crate::wire::frame::{Header, checksum, diagnose};
use crate::{Arrival, Error, Limits, MAX_MESSAGE_LEN, Message, Source, Status, TypeCheck, Verdict};

pub use crate::wire::frame::{HEADER_LEN, MAX_PAYLOAD_LEN, hamming_distance};

/// How many senders a receiver follows without a table.
pub const SLOTS: usize = 1;
/// How many senders it remembers after they have lost their slots.
const DEPARTED: usize = 4;

static NUMBERING: Numbering = Numbering {
    top: u32::MAX as u64,
    distance: |from, to| (to.wrapping_sub(from) as i32).into(),
    is_protected: true,
};

/// Whose frames a receiver accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Senders<'a> {
    /// Only the configuration's `source_id`.
    #[default]
    Configured,
    /// These source IDs. The receiver needs a slot for each.
    AllowList(&'a [u16]),
    /// Whoever finds a free slot.
    Any,
}

/// One channel. A sender reads only the two IDs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Config<'a> {
    /// What the messages are. 0 is an ordinary ID.
    pub data_id: u16,
    /// Who sends them. 0 is an ordinary ID.
    pub source_id: u16,
    /// Whose frames a receiver accepts.
    pub senders: Senders<'a>,
    /// Age, length and slot limits.
    pub limits: Limits,
}

impl Config<'_> {
    fn allowed(&self) -> &[u16] {
        match self.senders {
            Senders::Configured => core::slice::from_ref(&self.source_id),
            Senders::AllowList(ids) => ids,
            Senders::Any => &[],
        }
    }
}

/// Fills in headers. It is not `Clone`, because two copies would send the same counters.
#[derive(Debug)]
pub struct Sender {
    data_id: u16,
    source_id: u16,
    counter: u32,
}

impl Sender {
    /// A sender whose first counter is 1.
    pub fn new(config: &Config) -> Self {
        Self { data_id: config.data_id, source_id: config.source_id, counter: 1 }
    }

    /// Sets the counter of the next frame.
    pub fn set_counter(&mut self, counter: u32) {
        self.counter = counter;
    }

    /// Fills the first 18 bytes of `frame`, whose payload follows them.
    #[inline]
    pub fn protect(&mut self, frame: &mut [u8], now_ns: i64) -> Result<(), Error> {
        let (header, payload) = frame.split_first_chunk_mut().ok_or(Error::BufferTooSmall)?;
        self.protect_parts(header, payload, now_ns)
    }

    /// Fills `header` for a payload that lies elsewhere.
    #[inline]
    pub fn protect_parts(
        &mut self,
        header: &mut [u8; HEADER_LEN],
        payload: &[u8],
        now_ns: i64,
    ) -> Result<(), Error> {
        require(payload.len() <= MAX_PAYLOAD_LEN, Error::MessageTooLarge)?;
        let Self { data_id, source_id, counter } = *self;
        self.counter = counter.wrapping_add(1);
        Header { data_id, source_id, counter, timestamp_ns: now_ns }.write(payload, header);
        Ok(())
    }
}

impl Protect for Sender {
    fn uses_time(&self) -> bool {
        true
    }

    #[inline]
    fn protect_outgoing<'a>(
        &mut self,
        outgoing: Outgoing<'a>,
        _: &'a mut [u8; crate::wire::attachment::LEN],
        now_ns: i64,
    ) -> Result<Protected<'a>, Error> {
        let (frame, counter) = (outgoing.with_room(0, HEADER_LEN)?, self.counter.into());
        self.protect(frame, now_ns)?;
        Ok(Protected { message: Message::from(&*frame), counter })
    }
}

/// Checks frames, and follows each sender's sequence.
#[derive(Debug)]
pub struct Receiver<'a> {
    senders: stamped::Senders<'a, SLOTS, DEPARTED>,
    data_id: u16,
    first_allowed: u16,
}

impl<'a> Receiver<'a> {
    /// A receiver with one slot, which follows one sender at a time.
    pub fn new(config: &Config) -> Result<Self, Error> {
        Self::with_table(config, None)
    }

    /// A receiver that follows as many senders as `sources` has slots.
    pub fn with_sources(config: &Config, sources: &'a mut [Source]) -> Result<Self, Error> {
        Self::with_table(config, Some(sources))
    }

    fn with_table(config: &Config, table: Option<&'a mut [Source]>) -> Result<Self, Error> {
        let limits = Self::check_config(config, table.as_deref().map(<[_]>::len))?;
        let mut receiver = Self::IDLE;
        receiver.start(config, limits, table);
        Ok(receiver)
    }

    pub(crate) const IDLE: Self =
        Self { senders: stamped::Senders::IDLE, data_id: 0, first_allowed: 0 };

    pub(crate) fn check_config(config: &Config, capacity: Option<usize>) -> Result<Limits, Error> {
        require(config.senders != Senders::AllowList(&[]), Error::BadAllowList)?;
        stamped::Senders::<SLOTS, DEPARTED>::check(&config.limits, config.allowed().len(), capacity)
    }

    /// Makes an idle receiver ready where it lies. `limits` is what `check_config` gave.
    pub(crate) fn start(
        &mut self,
        config: &Config,
        limits: Limits,
        table: Option<&'a mut [Source]>,
    ) {
        self.data_id = config.data_id;
        self.first_allowed = config.allowed().first().copied().unwrap_or(0);
        self.senders.start(limits, config.allowed(), table);
    }

    /// Checks a whole frame at `now_ns`, on the clock that the sender stamps with.
    #[inline]
    pub fn validate(&mut self, frame: &[u8], now_ns: i64) -> Verdict {
        Verdict::from_check(|verdict| self.validate_message(frame.into(), now_ns, None, verdict))
    }

    /// Checks a frame whose header and payload lie apart. The verdict's payload offset is 0.
    #[inline]
    pub fn validate_parts(
        &mut self,
        header: &[u8; HEADER_LEN],
        payload: &[u8],
        now_ns: i64,
    ) -> Verdict {
        Verdict::from_check(|verdict| {
            self.check(header, payload, false, &Arrival::at(now_ns), None, verdict)
        })
    }

    #[inline(always)]
    pub(crate) fn check(
        &mut self,
        header: &[u8; HEADER_LEN],
        payload: &[u8],
        is_intact: bool,
        arrival: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        if payload.len() > MAX_PAYLOAD_LEN {
            return verdict.refuse_unread(
                Status::TooLarge,
                MAX_MESSAGE_LEN,
                HEADER_LEN + payload.len(),
            );
        }
        let computed = if is_intact { Header::read(header).1 } else { checksum(header, payload) };
        let (Header { data_id, source_id, .. }, carried) = describe(header, payload, verdict);
        if !verdict.crc_matches(computed.into(), carried.into()) {
            return diagnose(header, payload, verdict);
        }
        if data_id != self.data_id {
            return verdict.refuse(Status::WrongDataId, self.data_id.into(), data_id.into());
        }
        let message = Intact { sender: source_id.into(), payload, crc: computed.into() };
        self.senders.judge(&NUMBERING, message, arrival, type_check, verdict);
        if verdict.status == Status::WrongSource {
            verdict.expected = self.first_allowed.into();
        }
    }
}

/// Reads a header into the verdict too.
#[inline(always)]
fn describe(header: &[u8; HEADER_LEN], payload: &[u8], verdict: &mut Verdict) -> (Header, u16) {
    let (fields, crc) = Header::read(header);
    (verdict.data_id, verdict.source_id) = (fields.data_id.into(), fields.source_id.into());
    (verdict.counter, verdict.timestamp_ns) = (fields.counter.into(), fields.timestamp_ns);
    verdict.payload_len = payload.len() as u32;
    (fields, crc)
}

impl Validate for Receiver<'_> {
    fn uses_time(&self) -> bool {
        true
    }

    #[inline(always)]
    fn checks_age(&self) -> bool {
        self.senders.checks_age()
    }

    #[inline(always)]
    fn validate_arrival(
        &mut self,
        message: Message,
        arrival: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        self.recheck(message, None, arrival, type_check, verdict);
    }

    fn reset(&mut self) {
        self.senders.reset();
    }
}

impl Recheck for Receiver<'_> {
    const HAS_SHORTCUT: bool = true;

    #[inline(always)]
    fn read(&self, message: Message) -> Option<Verdict> {
        let (header, payload) = message.data.split_first_chunk()?;
        if payload.len() > MAX_PAYLOAD_LEN || checksum(header, payload) != Header::read(header).1 {
            return None;
        }
        let mut verdict =
            Verdict { payload_offset: HEADER_LEN as u32, crc_valid: 1, ..Verdict::default() };
        (describe(header, payload, &mut verdict).0.data_id == self.data_id).then_some(verdict)
    }

    #[inline(always)]
    fn pass(&mut self, arrival: &Arrival, verdict: &mut Verdict) -> bool {
        self.senders.pass((verdict.source_id as u16).into(), arrival, verdict)
    }

    #[inline(always)]
    fn recheck(
        &mut self,
        message: Message,
        preview: Option<&Verdict>,
        arrival: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        let Some((header, payload)) = message.data.split_first_chunk() else {
            return verdict.refuse_unread(Status::HeaderTooShort, HEADER_LEN, message.data.len());
        };
        verdict.payload_offset = HEADER_LEN as u32;
        self.check(header, payload, preview.is_some(), arrival, type_check, verdict);
    }
}
