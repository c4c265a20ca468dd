//! A sender and the rule for its stamps: all of a publisher but transport and clock.

use super::{Outgoing, Protect, Protected, attachment};
use crate::error::require;
use crate::time::{TIME_UNKNOWN, elapsed_ns};
use crate::{Error, Message};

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

#[derive(Debug)]
pub(crate) struct Outlet<S> {
    pub sender: S,
    last_stamp_ns: i64,
}

impl<S: Protect> Outlet<S> {
    pub fn new(sender: S) -> Self {
        Self { sender, last_stamp_ns: i64::MIN }
    }

    /// Stamps and protects a message that was made at `timestamp_ns`.
    #[inline(always)]
    pub fn protect<'a>(
        &mut self,
        outgoing: Outgoing<'a>,
        attachment: &'a mut [u8; attachment::LEN],
        timestamp_ns: i64,
    ) -> Result<(Message<'a>, Receipt), Error> {
        require(timestamp_ns != TIME_UNKNOWN, Error::ClockFailed)?;
        let timestamp_ns = match elapsed_ns(timestamp_ns, self.last_stamp_ns) {
            _ if !self.sender.uses_time() => 0,
            1..=LONGEST_HOLD_NS => self.last_stamp_ns,
            _ => timestamp_ns,
        };
        let Protected { message, counter } =
            self.sender.protect_outgoing(outgoing, attachment, timestamp_ns)?;
        self.last_stamp_ns = timestamp_ns;
        Ok((message, Receipt { counter, timestamp_ns }))
    }
}
