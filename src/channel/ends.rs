//! The two traits through which a channel serves every format.

use crate::error::require;
use crate::wire::attachment;
use crate::{Arrival, Error, MAX_MESSAGE_LEN, Message, Status, TypeCheck, Verdict};

/// What a publisher was given.
#[derive(Debug)]
pub enum Outgoing<'a> {
    /// A bare payload.
    Payload {
        /// The bytes to send.
        payload: &'a [u8],
        /// Where a format with a header builds the message.
        buffer: &'a mut [u8],
    },
    /// A message that has room for its header already.
    InPlace(&'a mut [u8]),
}

impl<'a> Outgoing<'a> {
    /// The whole message: a bare payload gets `room` zeros after its first `at` bytes.
    #[inline(always)]
    pub(crate) fn with_room(self, at: usize, room: usize) -> Result<&'a mut [u8], Error> {
        let (payload, buffer) = match self {
            Self::InPlace(message) => return Ok(message),
            Self::Payload { payload, buffer } => (payload, buffer),
        };
        require(room + payload.len() <= MAX_MESSAGE_LEN, Error::MessageTooLarge)?;
        let (before, after) = payload.split_at_checked(at).ok_or(Error::WrongLength)?;
        let message = buffer.get_mut(..room + payload.len()).ok_or(Error::BufferTooSmall)?;
        let (head, rest) = message.split_at_mut_checked(at + room).ok_or(Error::BufferTooSmall)?;
        head.fill(0);
        crate::copy_prefix(head, before);
        crate::copy_prefix(rest, after);
        Ok(message)
    }
}

/// A message that is ready for the transport.
#[derive(Clone, Copy, Debug)]
pub struct Protected<'a> {
    /// Its bytes.
    pub message: Message<'a>,
    /// The counter that it carries.
    pub counter: u64,
}

/// A sender of any format.
pub trait Protect {
    /// Whether messages carry a stamp. If not, a publisher reads no clock.
    fn uses_time(&self) -> bool;

    /// Whether messages travel with an attachment.
    fn has_attachment(&self) -> bool {
        false
    }

    /// Protects one message. A refused message uses no counter.
    fn protect_outgoing<'a>(
        &mut self,
        outgoing: Outgoing<'a>,
        attachment: &'a mut [u8; attachment::LEN],
        now_ns: i64,
    ) -> Result<Protected<'a>, Error>;
}

/// A receiver of any format. Each method fills in a verdict that starts out as the default.
pub trait Validate {
    /// Whether the checks need the time. If not, a subscriber reads no clock for them.
    fn uses_time(&self) -> bool;

    /// Whether they compare it with a limit. If not, a rough time will do.
    fn checks_age(&self) -> bool {
        self.uses_time()
    }

    /// Checks one message. One that the type check refuses leaves the sequence as it was.
    fn validate_arrival(
        &mut self,
        message: Message,
        arrival: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    );

    /// The same, where `now_ns` is all that is known of the arrival.
    #[inline(always)]
    fn validate_message(
        &mut self,
        message: Message,
        now_ns: i64,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        self.validate_arrival(message, &Arrival::at(now_ns), type_check, verdict);
    }

    /// Notes a cycle in which nothing arrived.
    fn note_no_new_data(&mut self, verdict: &mut Verdict) {
        verdict.note_no_new_data();
    }

    /// Notes a message of `len` bytes that was too long to be looked at.
    fn note_too_large(&mut self, len: usize, verdict: &mut Verdict) {
        verdict.refuse_unread(Status::TooLarge, MAX_MESSAGE_LEN, len);
    }

    /// Forgets every sender's sequence.
    fn reset(&mut self);
}

/// A receiver that can check a message in two steps, which together compute one CRC. A type check
/// can then run outside it, and a healthy stream needs none of its other rules.
#[cfg_attr(not(feature = "ffi"), allow(dead_code, reason = "only C subscribers take two steps"))]
pub(crate) trait Recheck: Validate {
    /// Whether `read` and `pass` do anything.
    const HAS_SHORTCUT: bool = false;
    const HAS_ATTACHMENT: bool = false;

    /// The verdict so far, if the message is intact and meant for this receiver.
    fn read(&self, _: Message) -> Option<Verdict> {
        None
    }

    /// Finishes that verdict if the message is the next of a healthy stream, or else changes nothing.
    fn pass(&mut self, _: &Arrival, _: &mut Verdict) -> bool {
        false
    }

    /// Whether a type check would be shown this message, and the verdict so far. It changes nothing.
    fn preview(&mut self, message: Message, verdict: &mut Verdict) -> bool {
        // A refusal leaves the senders of a stamped format as they were.
        self.validate_message(message, 0, Some(&mut |_| false), verdict);
        verdict.status == Status::SchemaViolation
    }

    /// Checks a message, but not its CRC if it has a preview.
    fn recheck(
        &mut self,
        message: Message,
        preview: Option<&Verdict>,
        arrival: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    );
}

/// A sender and a receiver, as the two ends of one channel.
impl<S: Protect, V> Protect for (S, V) {
    fn uses_time(&self) -> bool {
        self.0.uses_time()
    }

    fn has_attachment(&self) -> bool {
        self.0.has_attachment()
    }

    #[inline(always)]
    fn protect_outgoing<'a>(
        &mut self,
        outgoing: Outgoing<'a>,
        attachment: &'a mut [u8; attachment::LEN],
        now_ns: i64,
    ) -> Result<Protected<'a>, Error> {
        self.0.protect_outgoing(outgoing, attachment, now_ns)
    }
}

impl<S, V: Validate> Validate for (S, V) {
    fn uses_time(&self) -> bool {
        self.1.uses_time()
    }

    #[inline(always)]
    fn validate_arrival(
        &mut self,
        message: Message,
        arrival: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        self.1.validate_arrival(message, arrival, type_check, verdict);
    }

    fn note_no_new_data(&mut self, verdict: &mut Verdict) {
        self.1.note_no_new_data(verdict);
    }

    fn note_too_large(&mut self, len: usize, verdict: &mut Verdict) {
        self.1.note_too_large(len, verdict);
    }

    fn reset(&mut self) {
        self.1.reset();
    }
}
