//! AUTOSAR's two counter checks, and on top of them ours: is the frame new?

use super::loops::Loops;
use super::ring::{Ring, Word};
use crate::{AutosarStatus, CheckStatus, Status, Verdict};

/// How a channel's counter is checked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CounterRule {
    pub ring: Ring,
    /// The largest usable jump, or in profiles 1 and 2 MaxDeltaCounterInit.
    pub max_delta: u32,
    /// Whether the check is that of profiles 1 and 2, which the next three are for.
    pub synchronizes: bool,
    pub sync_counter_init: u8,
    pub max_idle: u8,
    pub before_release_4_2: bool,
    /// Leaves out the check for loops and copies.
    pub is_standard: bool,
}

/// What the counter of an intact frame comes to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finding {
    pub status: Status,
    pub check_status: CheckStatus,
    pub autosar_status: AutosarStatus,
    pub gap: u32,
    pub due: u32,
}

impl Finding {
    pub fn finish(&self, verdict: &mut Verdict) {
        (verdict.autosar_status, verdict.gap) = (self.autosar_status, self.gap.into());
        match self.status {
            Status::Ok => verdict.conclude(Status::Ok, CheckStatus::Ok),
            Status::Duplicate | Status::OutOfOrder | Status::RepeatedRun => {
                verdict.refuse_sequence(self.status, self.due.into(), true);
            }
            status => verdict.off_sequence(status, self.check_status, self.due.into()),
        }
    }
}

/// A receiver's memory, in words that hold its counter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter<W> {
    /// The standard's stored counter.
    last: W,
    /// Whether the next counter would be OK and change nothing but `last`.
    is_plain: bool,
    has_data: bool,
    /// The largest jump allowed now. It grows with every cycle that adopts no counter.
    allowed: u8,
    idle: u8,
    probation: u8,
    loops: Loops<W>,
}

impl<W: Word> Counter<W> {
    pub fn new(ring: Ring) -> Self {
        Self {
            last: W::narrow(ring.top),
            is_plain: false,
            has_data: false,
            allowed: 0,
            idle: 0,
            probation: 0,
            loops: Loops::NONE,
        }
    }

    /// Makes `counter` the one that is due.
    pub fn expect(&mut self, rule: &CounterRule, counter: u32) {
        self.adopt(rule, counter.checked_sub(1).unwrap_or(rule.ring.top));
        (self.is_plain, self.loops) = (false, Loops::NONE);
    }

    /// Takes the next frame of a healthy stream. Anything else is left to [`Self::check`].
    #[inline(always)]
    pub fn pass(&mut self, ring: Ring, received: u32) -> bool {
        let passes = self.is_plain
            && received == ring.successor(self.last.into())
            && !self.loops.ends_at(self.last);
        if passes {
            self.last = W::narrow(received);
        }
        passes
    }

    /// Notes a cycle whose frame was refused before its counter was looked at.
    pub fn skip_cycle(&mut self, rule: &CounterRule) {
        if core::mem::take(&mut self.is_plain) {
            self.loops.catch_up(self.last);
        }
        if rule.synchronizes {
            grow(&mut self.allowed, rule);
        }
    }

    pub fn no_new_data(&mut self, rule: &CounterRule) {
        self.skip_cycle(rule);
        if rule.synchronizes {
            grow(&mut self.idle, rule);
        }
    }

    /// Takes the counter of a frame that passed every other check.
    pub fn check(&mut self, rule: &CounterRule, received: u32) -> Finding {
        self.skip_cycle(rule);
        let due = rule.ring.successor(self.last.into());
        let delta = rule.ring.distance(self.last.into(), received);
        let autosar_status = if rule.synchronizes {
            self.synchronize(rule, received, delta)
        } else {
            self.last = W::narrow(received);
            match delta {
                1 => AutosarStatus::Ok,
                0 => AutosarStatus::Repeated,
                _ if delta > rule.max_delta => AutosarStatus::WrongSequence,
                _ => AutosarStatus::OkSomeLost,
            }
        };

        let usable_if = |usable| if usable { CheckStatus::Ok } else { CheckStatus::WrongSequence };
        let (mut status, mut check_status, mut gap) = match autosar_status {
            AutosarStatus::Ok => (Status::Ok, CheckStatus::Ok, 0),
            AutosarStatus::Initial => (Status::Initial, usable_if(rule.before_release_4_2), 0),
            AutosarStatus::OkSomeLost => (Status::SequenceGap, CheckStatus::Ok, delta - 1),
            AutosarStatus::Sync => {
                (Status::Synchronizing, usable_if(!rule.before_release_4_2), delta - 1)
            }
            AutosarStatus::Repeated => (Status::Duplicate, CheckStatus::Repeated, 0),
            _ => (Status::WrongSequence, CheckStatus::WrongSequence, 0),
        };
        let longest_step = rule.max_delta.saturating_add(rule.synchronizes.into());
        if !rule.is_standard
            && let Some(refusal) =
                self.loops.check(rule.ring, longest_step, received, check_status == CheckStatus::Ok)
            && status != Status::Duplicate
        {
            (status, check_status, gap) = (refusal, CheckStatus::WrongSequence, 0);
        }
        self.is_plain = status == Status::Ok && self.probation == 0;
        Finding { status, check_status, autosar_status, gap, due }
    }

    #[inline(always)]
    fn adopt(&mut self, rule: &CounterRule, received: u32) {
        (self.last, self.has_data, self.allowed) =
            (W::narrow(received), true, rule.max_delta as u8);
    }

    #[inline(always)]
    fn synchronize(&mut self, rule: &CounterRule, received: u32, delta: u32) -> AutosarStatus {
        if !self.has_data {
            self.adopt(rule, received);
            return AutosarStatus::Initial;
        }
        if delta == 0 {
            grow(&mut self.idle, rule);
            return AutosarStatus::Repeated;
        }
        let idle = core::mem::take(&mut self.idle);
        if delta > self.allowed.into() {
            self.probation = rule.sync_counter_init;
            if rule.sync_counter_init > 0 {
                self.adopt(rule, received);
            }
            return AutosarStatus::WrongSequence;
        }
        self.adopt(rule, received);
        if idle > rule.max_idle {
            self.probation = rule.sync_counter_init;
            AutosarStatus::Sync
        } else if self.probation > 0 {
            self.probation -= 1;
            AutosarStatus::Sync
        } else if delta == 1 {
            AutosarStatus::Ok
        } else {
            AutosarStatus::OkSomeLost
        }
    }
}

#[inline(always)]
fn grow(count: &mut u8, rule: &CounterRule) {
    *count += u8::from(u32::from(*count) < rule.ring.top);
}
