//! How much later than usual a sender's messages come. Stamps show this without clocks that agree.

use crate::sequence::pace::Pace;
use crate::sequence::{Arrival, Wait};
use crate::time::{SECOND_NS, elapsed_ns};

/// The limit where nothing is refused for its delay, which still decides when a delay is learnt.
const DEFAULT_LIMIT_NS: u64 = SECOND_NS / 5;
/// A longer delay is no path's, but the step of a clock.
const SLOWEST_PATH_NS: u64 = 1_000 * SECOND_NS;

/// What the delay of one message comes to.
pub(super) enum Timeliness {
    InTime,
    /// The delay, and whether it has stopped growing.
    Late(u64, bool),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Delay {
    /// When the last accepted message would have come, had it been as quick as the quickest.
    due_ns: i64,
    /// Since the first message that was over the limit.
    pace: Pace,
    /// How much of the delay has been learnt as usual. A quicker path can take it away again.
    pub learnt_ns: u64,
    is_over: bool,
    /// Whether the delay ever grew at a stroke, as it does when a clock is paused.
    has_jumped: bool,
    /// Whether the last message came far sooner than it was sent, as one from a backlog does.
    is_rushed: bool,
    /// Whether, since it went over the limit, the delay has once not shrunk and once not grown.
    has_held: [bool; 2],
}

/// A sender's clock may be slower than ours by 1 part in 512: more than crystals and NTP's slewing.
#[inline(always)]
pub(super) fn with_drift(time_ns: u64) -> u64 {
    time_ns.saturating_add(time_ns >> 9)
}

/// A delay may be a little longer than it seems, by what was taken for drift while it grew.
fn with_margin(late_ns: u64) -> u64 {
    late_ns.saturating_add(late_ns / 8)
}

#[inline(always)]
fn limit_ns(arrival: &Arrival) -> u64 {
    if arrival.max_wait_ns == 0 { DEFAULT_LIMIT_NS } else { arrival.max_wait_ns }
}

impl Delay {
    pub const fn new(due_ns: i64) -> Self {
        Self {
            due_ns,
            pace: Pace::new(0, 0),
            learnt_ns: 0,
            is_over: false,
            has_jumped: false,
            is_rushed: false,
            has_held: [false; 2],
        }
    }

    pub fn is_settled(&self) -> bool {
        !self.is_over
    }

    /// The time since the last accepted message was due. Negative if our clock went back.
    #[inline(always)]
    pub fn since_due_ns(&self, arrival: &Arrival) -> i64 {
        arrival.monotonic_ns.wrapping_sub(self.due_ns)
    }

    /// Takes a message of a settled stream, unless its delay needs a closer look. Both times are
    /// below 2^31.
    #[inline(always)]
    pub fn pass(&mut self, advance_ns: u32, since_due_ns: u32, arrival: &Arrival) -> bool {
        let waited_ns = u64::from(since_due_ns).saturating_add(arrival.known_wait_ns());
        if waited_ns > u64::from(advance_ns) + limit_ns(arrival) / 2 {
            core::hint::cold_path();
            return false;
        }
        let step_ns = since_due_ns.min(advance_ns + (advance_ns >> 9));
        self.due_ns = self.due_ns.wrapping_add(step_ns.into());
        true
    }

    /// Starts afresh after a step of either clock, from a message that is `late_ns` late.
    pub fn restart(&mut self, late_ns: u64, arrival: &Arrival) {
        *self = Self::new(arrival.monotonic_ns.saturating_sub_unsigned(late_ns));
        self.has_jumped = true;
    }

    /// Sets a lead of the stamps against the delay that was learnt, and gives what is left of it.
    pub fn take_back(&mut self, lead_ns: u64) -> u64 {
        let taken_ns = lead_ns.min(self.learnt_ns);
        self.learnt_ns -= taken_ns;
        lead_ns - taken_ns
    }

    /// Counts the pace that a run has kept on probation towards a steady delay.
    pub fn inherit(&mut self, pace: Pace) {
        (self.is_over, self.pace, self.has_held) = (true, pace, [true; 2]);
    }

    /// Moves on to a message that is stamped `advance_ns` after the last, and came `interval_ns`
    /// after it.
    pub fn advance(&mut self, advance_ns: u64, interval_ns: u64, arrival: &Arrival) {
        // A backlog is no drift, however long it takes to read.
        let late_ns =
            elapsed_ns(self.due_ns.saturating_add_unsigned(advance_ns), arrival.monotonic_ns);
        let step_ns =
            if late_ns > limit_ns(arrival) / 2 { advance_ns } else { with_drift(advance_ns) };
        self.due_ns = self.due_ns.saturating_add_unsigned(step_ns).min(arrival.monotonic_ns);
        self.is_rushed = interval_ns < advance_ns / 2;
        self.has_held[0] |= with_drift(interval_ns) >= advance_ns;
        self.has_held[1] |= with_drift(advance_ns) >= interval_ns;
        let growth_ns = interval_ns.saturating_sub(advance_ns);
        self.has_jumped |= growth_ns >= advance_ns.min(limit_ns(arrival) / 2);
        // A clock that stands still, or a new silence, is judged from its end.
        self.is_over &= advance_ns > 0 && growth_ns <= limit_ns(arrival);
    }

    /// Whether a delay that is over the limit neither grows nor shrinks. Where nothing else could show
    /// a queue, it must waver both ways, and one that crept up must stop for as long as drift takes.
    fn has_stopped(&mut self, stamp_ns: i64, arrival: &Arrival) -> bool {
        let is_blind = arrival.wait == Wait::Unknown && arrival.max_wait_ns != 0;
        let (tolerance, span_ns) = match (self.has_jumped, is_blind) {
            (true, _) => (2, 0),
            (false, false) => (5, 0),
            (false, true) => (9, arrival.max_wait_ns.saturating_mul(64)),
        };
        let is_long = self.pace.spans(stamp_ns, span_ns);
        self.pace.keeps_up(stamp_ns, arrival.monotonic_ns, tolerance)
            && is_long
            && !self.is_rushed
            && (!is_blind || self.has_held == [true; 2])
    }

    /// Judges the message that `advance` or `restart` has taken. `is_dated` says that the sender's
    /// clock is known to run true.
    pub fn judge(&mut self, stamp_ns: i64, is_dated: bool, arrival: &Arrival) -> Timeliness {
        let (arrived_ns, limit_ns) = (arrival.monotonic_ns, limit_ns(arrival));
        let late_ns = elapsed_ns(self.due_ns, arrived_ns);
        let mut is_steady = false;
        // The stamps may say that a backlog has ended only because the sender's clock has stepped.
        let is_draining = self.is_over
            && self.is_rushed
            && (arrival.wait == Wait::Unknown && arrival.max_wait_ns != 0
                || arrival.may_be_backlog());
        if is_draining && self.pace.is_new_or_outrun(stamp_ns, arrived_ns, limit_ns) {
            // The pace that counts is that after the backlog.
            self.pace = Pace::new(stamp_ns, arrived_ns);
        } else if late_ns <= limit_ns / 2 && !is_draining {
            (self.is_over, self.has_jumped) = (false, false);
        } else if self.is_over {
            is_steady = self.has_stopped(stamp_ns, arrival);
            if is_steady && !arrival.may_be_backlog() {
                let learnt_ns = if late_ns < SLOWEST_PATH_NS { late_ns } else { 0 };
                *self = Self { learnt_ns: self.learnt_ns.max(learnt_ns), ..Self::new(arrived_ns) };
            }
        } else if with_margin(late_ns) > limit_ns {
            (self.is_over, self.pace) = (true, Pace::new(stamp_ns, arrived_ns));
            self.has_held = [false; 2];
        } else if !is_dated {
            // What grew little by little, and not in our own queue, is a slow clock's doing.
            self.due_ns = match arrival.wait {
                Wait::Unknown => self.due_ns,
                Wait::AtMost(most_ns) => {
                    self.due_ns.max(arrived_ns.saturating_sub_unsigned(most_ns))
                }
                Wait::Exactly(_) => arrived_ns,
            };
        }

        let late_ns = elapsed_ns(self.due_ns, arrived_ns);
        let waited_ns = with_margin(late_ns).saturating_add(arrival.known_wait_ns());
        if arrival.max_wait_ns != 0 && waited_ns > limit_ns {
            Timeliness::Late(waited_ns, is_steady)
        } else if is_draining {
            Timeliness::Late(arrival.after_silence_ns.max(limit_ns + 1), false)
        } else {
            Timeliness::InTime
        }
    }
}
