//! One sender's sequence: is this message the next, a later one, a restart, or an old one?

use crate::time::SECOND_NS;

/// How a format counts.
pub(crate) trait Numbering {
    /// Whether the CRC covers the stamp.
    const STAMP_IS_PROTECTED: bool;

    /// How far `to` is ahead of `from`. Half the counter's range and more counts as behind.
    fn distance(from: u64, to: u64) -> i64;
    fn successor(counter: u64) -> u64;
}

pub(super) struct Arrival {
    pub counter: u64,
    pub stamp_ns: i64,
    pub now_ns: i64,
}

pub(super) enum Step {
    Next,
    Gap(u64),
    Restart,
    Same,
    Earlier,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sequence {
    counter: u64,
    stamp_ns: i64,
    /// Whatever is stamped before this belongs to a run that has ended.
    restart_ns: i64,
    /// The latest stamp that an earlier one followed. A late message of a sender's former run can
    /// have just the next counter; without this, a replay after it would pass as a restart.
    peak_ns: i64,
}

/// Whether an unprotected stamp may bar other messages: it is at most a second past the stamp
/// that was expected, or it lies between a minute before and a second after the receiver's time.
#[inline(never)]
fn is_believable(past_expected_ns: u64, age_ns: i64) -> bool {
    const SECOND: i64 = SECOND_NS as i64;
    past_expected_ns <= SECOND_NS || (-SECOND..=60 * SECOND).contains(&age_ns)
}

impl Sequence {
    pub const UNUSED: Self = Self { counter: 0, stamp_ns: 0, restart_ns: 0, peak_ns: 0 };

    /// Forgets every earlier run.
    pub fn begin(&mut self) {
        (self.restart_ns, self.peak_ns) = (i64::MIN, i64::MIN);
    }

    pub fn accept(&mut self, arrival: &Arrival) {
        (self.counter, self.stamp_ns) = (arrival.counter, arrival.stamp_ns);
    }

    pub fn counter(&self) -> u64 {
        self.counter
    }

    pub fn is_last(&self, arrival: &Arrival) -> bool {
        (arrival.counter, arrival.stamp_ns) == (self.counter, self.stamp_ns)
    }

    /// Any step but `Same` and `Earlier` is taken, and must be followed by `accept`.
    #[inline(always)]
    pub fn advance<N: Numbering>(&mut self, arrival: &Arrival, silence_ns: u64) -> Step {
        let Arrival { counter, stamp_ns, now_ns } = *arrival;
        let ahead = N::distance(self.counter, counter);
        let stamp_fell = stamp_ns < self.stamp_ns;

        let step = if stamp_ns < self.restart_ns {
            return Step::Earlier;
        } else if ahead == 1 {
            Step::Next
        } else if N::STAMP_IS_PROTECTED && ahead != 0 && stamp_fell {
            return Step::Earlier;
        } else if ahead > 0 {
            Step::Gap(ahead as u64 - 1)
        } else if stamp_ns > self.stamp_ns && stamp_ns > self.peak_ns {
            self.restart_ns = stamp_ns;
            if !N::STAMP_IS_PROTECTED {
                let lead_ns = stamp_ns.wrapping_sub(self.stamp_ns) as u64;
                if !is_believable(lead_ns.saturating_sub(silence_ns), now_ns.wrapping_sub(stamp_ns))
                {
                    self.restart_ns = self.stamp_ns.wrapping_add_unsigned(silence_ns);
                }
            }
            Step::Restart
        } else if ahead == 0 {
            return Step::Same;
        } else {
            return Step::Earlier;
        };

        let fall_ns = self.stamp_ns.wrapping_sub(stamp_ns) as u64;
        if stamp_fell
            && (N::STAMP_IS_PROTECTED || is_believable(fall_ns, now_ns.wrapping_sub(self.stamp_ns)))
        {
            self.peak_ns = self.peak_ns.max(self.stamp_ns);
        }
        step
    }
}
