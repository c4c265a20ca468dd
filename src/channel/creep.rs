//! Notices a reader that falls behind so slowly that its stamps look like those of a slow clock.
//!
//! A slow clock lets the transport run empty, so that a read finds nothing or has to wait. A delay
//! that grows while neither happens is our own queue's. Only timed reads are looked at.

use super::probe::TIMED_EVERY;
use crate::supervision::SenderName;
use crate::time::elapsed_ns;
use crate::{Hint, Status, Verdict};

/// After this many looks at other senders, the one that is followed has gone.
const PATIENCE: u8 = 32;

/// A read between two readings of the monotonic clock.
pub(crate) struct TimedRead {
    pub began_ns: i64,
    pub ended_ns: i64,
    /// When the transport last had nothing to read.
    pub empty_ns: i64,
}

#[derive(Debug, Default)]
pub(crate) struct Creep {
    sender: Option<SenderName>,
    misses: u8,
    looked_ns: i64,
    /// From stamp to read, at the last look.
    lag_ns: i64,
    /// How much that has grown since the transport was last empty.
    grown_ns: u64,
}

impl Creep {
    /// Refuses a usable message that has waited for too long. Its hint brings on a probe, whose
    /// second read shortens the queue.
    #[cold]
    pub fn judge(&mut self, read: &TimedRead, timeout_ns: u64, verdict: &mut Verdict) {
        let (sender, lag_ns) =
            (SenderName::of(verdict), read.ended_ns.wrapping_sub(verdict.timestamp_ns));
        let looked_ns = core::mem::replace(&mut self.looked_ns, read.ended_ns);
        // It has waited if it took more than a sixteenth of the usual time between reads.
        let waited_ns =
            elapsed_ns(read.began_ns, read.ended_ns).saturating_mul(16 * TIMED_EVERY as u64);
        if read.empty_ns >= looked_ns
            || waited_ns > elapsed_ns(looked_ns, read.ended_ns)
            || self.misses >= PATIENCE
        {
            self.sender = None;
        }
        if self.sender.is_some_and(|followed| followed != sender) {
            self.misses += 1;
            return;
        }
        // A leap is the step of a clock or a stall, which the sequence rules judge.
        let growth_ns = lag_ns.wrapping_sub(core::mem::replace(&mut self.lag_ns, lag_ns));
        let most_ns = (timeout_ns / 2).saturating_add(elapsed_ns(looked_ns, read.ended_ns) >> 8);
        let goes_on = self.sender.replace(sender).is_some() && growth_ns.unsigned_abs() <= most_ns;
        self.grown_ns = if goes_on { self.grown_ns.saturating_add_signed(growth_ns) } else { 0 };
        self.misses = 0;
        if self.grown_ns > timeout_ns - timeout_ns / 8 {
            verdict.refuse(Status::WaitedTooLong, timeout_ns, self.grown_ns.max(timeout_ns + 1));
            verdict.hint = Hint::SteadyDelay;
        }
    }
}
