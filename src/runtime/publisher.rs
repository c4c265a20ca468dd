//! Stamps, protects and writes.

use super::Writer;
use crate::error::require;
use crate::time::{Clock, TIME_UNKNOWN, elapsed_ns};
use crate::{Error, Message, Outgoing, Protect, Protected, attachment};

/// The largest step back of the clock that stamps sit out.
const LONGEST_HOLD_NS: u64 = 10_000_000;

/// What a published message carried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// Its counter.
    pub counter: u64,
    /// Its stamp, or 0 in a format without one.
    pub timestamp_ns: i64,
}

/// Why a message was not published.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PublishError<E> {
    /// The message was refused, and used no counter.
    #[error(transparent)]
    Refused(#[from] Error),
    /// The write failed. Its counter is spent, so receivers see the loss as a gap.
    #[error("the transport failed to write counter {}: {error}", receipt.counter)]
    Transport {
        /// What the transport said.
        error: E,
        /// What the message carried.
        receipt: Receipt,
    },
}

pub(crate) enum Given<'a> {
    Payload(&'a [u8]),
    InPlace(&'a mut [u8]),
}

/// Sends protected messages of any format over a transport.
///
/// A format with a header builds each message in `buffer`, which bounds its length. Attachments
/// and [`publish_in_place`](Self::publish_in_place) need none.
#[derive(Debug)]
pub struct Publisher<S, W, B, C> {
    sender: S,
    writer: W,
    buffer: B,
    clock: C,
    last_stamp_ns: i64,
    closed: bool,
}

#[cfg(feature = "std")]
impl<S: Protect, W: Writer, B: AsMut<[u8]>> Publisher<S, W, B, crate::time::SystemClock> {
    /// A publisher that stamps with the system's time.
    pub fn new(sender: S, writer: W, buffer: B) -> Self {
        Self::with_clock(sender, writer, buffer, crate::time::SystemClock)
    }
}

impl<S: Protect, W: Writer, B: AsMut<[u8]>, C: Clock> Publisher<S, W, B, C> {
    /// A publisher that stamps with `clock`. If that steps back by up to 10 ms, stamps stand still
    /// until it has caught up. They follow a larger step, so that one wrong reading does not last.
    pub fn with_clock(sender: S, writer: W, buffer: B, clock: C) -> Self {
        Self { sender, writer, buffer, clock, last_stamp_ns: i64::MIN, closed: false }
    }

    /// Protects `payload` and writes it. docs/autosar.md says where a profile's header goes.
    #[inline]
    pub fn publish(&mut self, payload: &[u8]) -> Result<Receipt, PublishError<W::Error>> {
        self.publish_at(payload, self.now_ns())
    }

    /// Like [`publish`](Self::publish), for a payload that was made at `timestamp_ns`.
    #[inline]
    pub fn publish_at(
        &mut self,
        payload: &[u8],
        timestamp_ns: i64,
    ) -> Result<Receipt, PublishError<W::Error>> {
        self.send(timestamp_ns, Given::Payload(payload))
    }

    /// Protects and writes a message that has room for its header, without copying it.
    #[inline]
    pub fn publish_in_place(
        &mut self,
        message: &mut [u8],
    ) -> Result<Receipt, PublishError<W::Error>> {
        self.send(self.now_ns(), Given::InPlace(message))
    }

    /// Closes the transport, and refuses every later message. Closing again does nothing.
    pub fn close(&mut self) -> Result<(), W::Error> {
        if core::mem::replace(&mut self.closed, true) { Ok(()) } else { self.writer.close() }
    }

    /// The sender, to set a counter or a method word.
    pub fn sender_mut(&mut self) -> &mut S {
        &mut self.sender
    }

    /// The clock.
    pub fn clock(&self) -> &C {
        &self.clock
    }

    #[inline(always)]
    pub(crate) fn now_ns(&self) -> i64 {
        if self.sender.uses_time() { self.clock.now_ns() } else { 0 }
    }

    #[inline(always)]
    fn send(&mut self, timestamp_ns: i64, given: Given) -> Result<Receipt, PublishError<W::Error>> {
        let mut attachment = [0; attachment::LEN];
        let (message, receipt, writer) = self.prepare(timestamp_ns, given, &mut attachment)?;
        writer
            .write(message)
            .map(|()| receipt)
            .map_err(|error| PublishError::Transport { error, receipt })
    }

    /// All of a publish but the write.
    #[inline(always)]
    pub(crate) fn prepare<'a>(
        &'a mut self,
        timestamp_ns: i64,
        given: Given<'a>,
        attachment: &'a mut [u8; attachment::LEN],
    ) -> Result<(Message<'a>, Receipt, &'a mut W), Error> {
        require(!self.closed, Error::Closed)?;
        require(timestamp_ns != TIME_UNKNOWN, Error::ClockFailed)?;
        let timestamp_ns = match elapsed_ns(timestamp_ns, self.last_stamp_ns) {
            _ if !self.sender.uses_time() => 0,
            1..=LONGEST_HOLD_NS => self.last_stamp_ns,
            _ => timestamp_ns,
        };
        let outgoing = match given {
            Given::Payload(payload) => Outgoing::Payload { payload, buffer: self.buffer.as_mut() },
            Given::InPlace(message) => Outgoing::InPlace(message),
        };
        let Protected { message, counter } =
            self.sender.protect_outgoing(outgoing, attachment, timestamp_ns)?;
        self.last_stamp_ns = timestamp_ns;
        Ok((message, Receipt { counter, timestamp_ns }, &mut self.writer))
    }
}
