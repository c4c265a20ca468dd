//! nano-ros's zenoh attachment: 37 little-endian bytes beside an unchanged payload.
//!
//! The CRC covers the payload alone, so any value can turn up in sequence, timestamp and GID.

use super::{Outgoing, Protect, Protected, Recheck, Validate};
use crate::error::require;
use crate::sequence::stamped::{self, Intact, Numbering};
use crate::wire::attachment::{Header, Malformed, checksum};
use crate::{Arrival, Error, Limits, MAX_MESSAGE_LEN, Message, Source, Status, TypeCheck, Verdict};

pub use crate::wire::attachment::{GID_LEN, Gid, LEN, UNPROTECTED_LEN, hamming_distance};

/// How many senders a receiver follows without a table.
pub const SLOTS: usize = 8;
/// How many senders it remembers after they have lost their slots.
const DEPARTED: usize = 32;

static NUMBERING: Numbering = Numbering { top: u64::MAX, distance, is_protected: false };

/// On 32-bit parts nano-ros counts in 32 bits and extends the sign.
fn distance(from: u64, to: u64) -> i64 {
    let fits_32_bits = |counter: u64| i32::try_from(counter as i64).is_ok();
    let distance = to.wrapping_sub(from) as i64;
    if distance != 1 && fits_32_bits(from) && fits_32_bits(to) {
        (distance as i32).into()
    } else {
        distance
    }
}

/// What a receiver accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Config<'a> {
    /// Lets a message without a CRC go through the other checks.
    pub accept_unprotected: bool,
    /// Only these senders, each of which needs a slot. `None` admits whoever finds a free slot.
    pub allow_list: Option<&'a [Gid]>,
    /// Age, length and slot limits.
    pub limits: Limits,
}

/// Makes attachments. It is not `Clone`, because two copies would send the same counters.
#[derive(Debug)]
pub struct Sender {
    gid: Gid,
    sequence: i64,
}

impl Sender {
    /// A sender whose first sequence number is 1.
    pub fn new(gid: Gid) -> Self {
        Self { gid, sequence: 1 }
    }

    /// Sets the sequence number of the next attachment.
    pub fn set_counter(&mut self, sequence: i64) {
        self.sequence = sequence;
    }

    /// The attachment to send with `payload`.
    #[inline]
    pub fn protect(&mut self, payload: &[u8], now_ns: i64) -> Result<[u8; LEN], Error> {
        let mut attachment = [0; LEN];
        self.protect_into(payload, now_ns, &mut attachment).map(|()| attachment)
    }

    #[inline(always)]
    pub(crate) fn protect_into(
        &mut self,
        payload: &[u8],
        now_ns: i64,
        attachment: &mut [u8; LEN],
    ) -> Result<(), Error> {
        require(payload.len() <= MAX_MESSAGE_LEN, Error::MessageTooLarge)?;
        let Self { gid, sequence } = *self;
        self.sequence = sequence.wrapping_add(1);
        Header { sequence, timestamp_ns: now_ns, gid }.write(payload, attachment);
        Ok(())
    }
}

impl Protect for Sender {
    fn has_attachment(&self) -> bool {
        true
    }

    fn uses_time(&self) -> bool {
        true
    }

    #[inline]
    fn protect_outgoing<'a>(
        &mut self,
        outgoing: Outgoing<'a>,
        attachment: &'a mut [u8; LEN],
        now_ns: i64,
    ) -> Result<Protected<'a>, Error> {
        let data = match outgoing {
            Outgoing::Payload { payload, .. } => payload,
            Outgoing::InPlace(payload) => payload,
        };
        let counter = self.sequence as u64;
        self.protect_into(data, now_ns, attachment)?;
        Ok(Protected { message: Message { data, attachment }, counter })
    }
}

/// Checks payloads against their attachments, and follows each sender's sequence.
#[derive(Debug)]
pub struct Receiver<'a> {
    senders: stamped::Senders<'a, SLOTS, DEPARTED>,
    accept_unprotected: bool,
}

impl<'a> Receiver<'a> {
    /// A receiver that follows up to [`SLOTS`] senders.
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
        Self { senders: stamped::Senders::IDLE, accept_unprotected: false };

    pub(crate) fn check_config(config: &Config, capacity: Option<usize>) -> Result<Limits, Error> {
        require(config.allow_list.is_none_or(|gids| !gids.is_empty()), Error::BadAllowList)?;
        let allowed = config.allow_list.map_or(0, <[_]>::len);
        stamped::Senders::<SLOTS, DEPARTED>::check(&config.limits, allowed, capacity)
    }

    /// Makes an idle receiver ready where it lies. `limits` is what `check_config` gave.
    pub(crate) fn start(
        &mut self,
        config: &Config,
        limits: Limits,
        table: Option<&'a mut [Source]>,
    ) {
        self.accept_unprotected = config.accept_unprotected;
        self.senders.start(limits, config.allow_list.unwrap_or_default(), table);
    }

    /// Checks a message at `now_ns`, on the clock that the sender stamps with. A missing
    /// attachment is an empty one, and bytes past the 37th are ignored.
    #[inline]
    pub fn validate(&mut self, payload: &[u8], attachment: &[u8], now_ns: i64) -> Verdict {
        let message = Message { data: payload, attachment };
        Verdict::from_check(|verdict| self.validate_message(message, now_ns, None, verdict))
    }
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
    const HAS_ATTACHMENT: bool = true;

    #[inline(always)]
    fn read(&self, Message { data, attachment }: Message) -> Option<Verdict> {
        let carried = Header::read(attachment).ok()?.1?;
        if data.len() > MAX_MESSAGE_LEN || checksum(data) != carried {
            return None;
        }
        let Header { sequence, timestamp_ns, gid } = Header::read(attachment).ok()?.0;
        let (counter, payload_len) = (sequence as u64, data.len() as u32);
        Some(Verdict {
            counter,
            timestamp_ns,
            gid,
            payload_len,
            crc_valid: 1,
            ..Verdict::default()
        })
    }

    #[inline(always)]
    fn pass(&mut self, arrival: &Arrival, verdict: &mut Verdict) -> bool {
        self.senders.pass(verdict.gid.into(), arrival, verdict)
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
        let Message { data: payload, attachment } = message;
        if payload.len() > MAX_MESSAGE_LEN {
            return verdict.refuse_unread(Status::TooLarge, MAX_MESSAGE_LEN, payload.len());
        }
        verdict.payload_len = payload.len() as u32;
        let (Header { sequence, timestamp_ns, gid }, crc) = match Header::read(attachment) {
            Ok(fields) => fields,
            Err(Malformed::TooShort) => {
                return verdict.refuse_unread(
                    Status::HeaderTooShort,
                    UNPROTECTED_LEN,
                    attachment.len(),
                );
            }
            Err(Malformed::GidLength(len)) => {
                return verdict.refuse_unread(Status::MalformedHeader, GID_LEN, len.into());
            }
        };
        (verdict.counter, verdict.timestamp_ns, verdict.gid) = (sequence as u64, timestamp_ns, gid);

        if let Some(carried) = crc {
            let computed = if preview.is_some() { carried } else { checksum(payload) };
            if !verdict.crc_matches(computed.into(), carried.into()) {
                return;
            }
        } else if self.accept_unprotected {
            verdict.crc_valid = -1;
        } else {
            return verdict.refuse_unread(Status::Unprotected, LEN, attachment.len());
        }
        let message = Intact { sender: gid.into(), payload, crc: crc.unwrap_or(0) };
        self.senders.judge(&NUMBERING, message, arrival, type_check, verdict);
    }
}
