//! Stamps, protects and writes.

use super::Writer;
use crate::channel::outlet::{Outlet, Receipt};
use crate::{Error, Outgoing, Protect, error::require, time::Clock};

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

type Published<W> = Result<Receipt, PublishError<<W as Writer>::Error>>;

/// Sends protected messages of any format over a transport.
///
/// A format with a header builds each message in `buffer`, which bounds its length. Attachments
/// and [`publish_in_place`](Self::publish_in_place) need none.
#[derive(Debug)]
pub struct Publisher<S, W, B, C> {
    outlet: Outlet<S>,
    writer: W,
    buffer: B,
    clock: C,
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
        Self { outlet: Outlet::new(sender), writer, buffer, clock, closed: false }
    }

    /// Protects `payload` and writes it. docs/autosar.md says where a profile's header goes.
    #[inline]
    pub fn publish(&mut self, payload: &[u8]) -> Published<W> {
        self.publish_at(payload, self.now_ns())
    }

    /// Like [`publish`](Self::publish), for a payload that was made at `timestamp_ns`.
    #[inline]
    pub fn publish_at(&mut self, payload: &[u8], timestamp_ns: i64) -> Published<W> {
        self.send(timestamp_ns, |buffer| Outgoing::Payload { payload, buffer })
    }

    /// Protects and writes a message that has room for its header, without copying it.
    #[inline]
    pub fn publish_in_place(&mut self, message: &mut [u8]) -> Published<W> {
        self.send(self.now_ns(), |_| Outgoing::InPlace(message))
    }

    /// Closes the transport, and refuses every later message. Closing again does nothing.
    pub fn close(&mut self) -> Result<(), W::Error> {
        if core::mem::replace(&mut self.closed, true) { Ok(()) } else { self.writer.close() }
    }

    /// The sender, to set a counter or a method word.
    pub fn sender_mut(&mut self) -> &mut S {
        &mut self.outlet.sender
    }

    /// The clock.
    pub fn clock(&self) -> &C {
        &self.clock
    }

    #[inline(always)]
    fn now_ns(&self) -> i64 {
        if self.outlet.sender.uses_time() { self.clock.now_ns() } else { 0 }
    }

    #[inline(always)]
    fn send<'a>(
        &'a mut self,
        timestamp_ns: i64,
        outgoing: impl FnOnce(&'a mut [u8]) -> Outgoing<'a>,
    ) -> Published<W> {
        require(!self.closed, Error::Closed)?;
        let (outgoing, mut attachment) = (outgoing(self.buffer.as_mut()), [0; _]);
        let (message, receipt) = self.outlet.protect(outgoing, &mut attachment, timestamp_ns)?;
        self.writer.write(message).map_err(|error| PublishError::Transport { error, receipt })?;
        Ok(receipt)
    }
}
