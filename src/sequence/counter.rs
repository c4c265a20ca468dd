//! AUTOSAR's two counter checks, and on top of them ours: is the frame new?

use super::loops::Loops;
use super::ring::{Ring, Word};
use crate::wire::autosar::Config;
use crate::{AutosarStatus, CheckStatus, Status, Verdict};

/// How a channel's counter is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct CounterRule {
    /// Its values.
    pub ring: Ring,
    /// The largest usable jump in steps, or in profiles 1 and 2 MaxDeltaCounterInit.
    pub max_delta: u32,
    /// 1 if the check is that of profiles 1 and 2, which the next three are for.
    pub synchronizes: u8,
    /// How many frames are on probation after a break.
    pub sync_counter_init: u8,
    /// The most cycles without new data that are no break.
    pub max_idle: u8,
    /// 1 makes INITIAL usable and SYNC not.
    pub before_release_4_2: u8,
    /// 1 leaves out the check for loops and copies.
    pub is_standard: u8,
}

impl CounterRule {
    pub(crate) const fn plain(ring: Ring, max_delta: u32) -> Self {
        Self {
            ring,
            max_delta: if max_delta == 0 { 1 } else { max_delta },
            synchronizes: 0,
            sync_counter_init: 0,
            max_idle: 0,
            before_release_4_2: 0,
            is_standard: 0,
        }
    }

    /// The configuration must have been checked.
    #[inline(always)]
    pub(crate) const fn of(config: &Config) -> Self {
        let (profile, max_delta) = (config.profile, config.max_delta_counter);
        let plain = Self::plain(Ring::up_to(profile.top_counter()), max_delta);
        Self {
            max_delta: if profile.synchronizes() { max_delta } else { plain.max_delta },
            synchronizes: profile.synchronizes() as u8,
            sync_counter_init: config.sync_counter_init,
            max_idle: config.max_no_new_or_repeated_data,
            before_release_4_2: config.before_release_4_2 as u8,
            is_standard: config.standard_receiver as u8,
            ..plain
        }
    }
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
    /// For a frame that was refused before its counter was looked at.
    #[inline(always)]
    pub fn refusal(status: Status) -> Self {
        let (check_status, autosar_status) = (CheckStatus::Error, AutosarStatus::None);
        Self { status, check_status, autosar_status, gap: 0, due: 0 }
    }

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    NoData,
    Wary,
    /// The next counter would be OK, and change nothing but `last`.
    Plain,
}

/// A receiver's memory, in words that hold its counter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter<W: Word> {
    /// The standard's stored counter.
    last: W,
    phase: Phase,
    /// The largest jump allowed now. It grows with every cycle that adopts no counter.
    allowed: u8,
    idle: u8,
    probation: u8,
    loops: Loops<W>,
}

impl<W: Word> Counter<W> {
    pub const NEW: Self = Self {
        last: W::ZERO,
        phase: Phase::NoData,
        allowed: 0,
        idle: 0,
        probation: 0,
        loops: Loops::NONE,
    };

    /// Makes `counter` the one that is due.
    pub fn expect(&mut self, rule: &CounterRule, counter: u32) {
        self.adopt(rule, counter.checked_sub(1).unwrap_or(rule.ring.top));
        self.loops = Loops::NONE;
    }

    /// Takes the next frame of a healthy stream. Anything else is left to [`Self::check`].
    #[inline(always)]
    pub fn pass(&mut self, ring: Ring, received: u32) -> bool {
        let passes = self.phase == Phase::Plain
            && received == ring.successor(self.last.into())
            && !self.loops.ends_at(self.last);
        if passes {
            self.last = W::narrow(received);
        }
        passes
    }

    /// Makes [`Self::pass`] leave the next frame to [`Self::check`].
    #[inline(always)]
    pub fn be_wary(&mut self) {
        if self.phase == Phase::Plain {
            self.phase = Phase::Wary;
            self.loops.catch_up(self.last);
        }
    }

    /// Notes a cycle whose frame was refused before its counter was looked at.
    #[inline(always)]
    pub fn skip_cycle(&mut self, rule: &CounterRule, synchronizes: bool) {
        self.be_wary();
        if synchronizes {
            grow(&mut self.allowed, rule);
        }
    }

    #[inline(always)]
    pub fn no_new_data(&mut self, rule: &CounterRule, synchronizes: bool) {
        self.skip_cycle(rule, synchronizes);
        if synchronizes {
            grow(&mut self.idle, rule);
        }
    }

    /// Takes the counter of a frame that passed every other check. `synchronizes` is the rule's,
    /// and apart from it so that a caller who knows it links one check only.
    #[inline(always)]
    pub fn check(&mut self, rule: &CounterRule, synchronizes: bool, received: u32) -> Finding {
        self.skip_cycle(rule, synchronizes);
        let last =
            if self.phase == Phase::NoData { rule.ring.before_zero() } else { self.last.into() };
        let (due, delta) = (rule.ring.successor(last), rule.ring.distance(last, received));
        let autosar_status = if synchronizes {
            self.synchronize(rule, received, delta)
        } else {
            (self.last, self.phase) = (W::narrow(received), Phase::Wary);
            match delta {
                1 => AutosarStatus::Ok,
                0 => AutosarStatus::Repeated,
                _ if delta > rule.max_delta => AutosarStatus::WrongSequence,
                _ => AutosarStatus::OkSomeLost,
            }
        };

        let usable_if = |usable| if usable { CheckStatus::Ok } else { CheckStatus::WrongSequence };
        let is_old = rule.before_release_4_2 != 0;
        let (mut status, mut check_status, mut gap) = match autosar_status {
            AutosarStatus::Ok => (Status::Ok, CheckStatus::Ok, 0),
            AutosarStatus::Initial => (Status::Initial, usable_if(is_old), 0),
            AutosarStatus::OkSomeLost => (Status::SequenceGap, CheckStatus::Ok, delta - 1),
            AutosarStatus::Sync => (Status::Synchronizing, usable_if(!is_old), delta - 1),
            AutosarStatus::Repeated => (Status::Duplicate, CheckStatus::Repeated, 0),
            _ => (Status::WrongSequence, CheckStatus::WrongSequence, 0),
        };
        let longest_step = rule.max_delta.saturating_add(synchronizes.into());
        let is_usable = check_status == CheckStatus::Ok;
        if rule.is_standard == 0
            && let Some(refusal) = self.loops.check(&rule.ring, longest_step, received, is_usable)
            && status != Status::Duplicate
        {
            (status, check_status, gap) = (refusal, CheckStatus::WrongSequence, 0);
        }
        if status == Status::Ok && (!synchronizes || self.probation == 0) {
            self.phase = Phase::Plain;
        }
        Finding { status, check_status, autosar_status, gap, due }
    }

    #[inline(always)]
    fn adopt(&mut self, rule: &CounterRule, received: u32) {
        (self.last, self.phase, self.allowed) =
            (W::narrow(received), Phase::Wary, rule.max_delta as u8);
    }

    #[inline(always)]
    fn synchronize(&mut self, rule: &CounterRule, received: u32, delta: u32) -> AutosarStatus {
        if self.phase == Phase::NoData {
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
