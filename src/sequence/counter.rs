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

const fn set_of(statuses: &[Status]) -> u32 {
    match statuses {
        [] => 0,
        [first, others @ ..] => 1 << *first as u32 | set_of(others),
    }
}

#[inline(always)]
const fn is_among(status: Status, set: u32) -> bool {
    set >> status as u32 & 1 == 1
}

impl CounterRule {
    /// Whether the counter check finds a frame with this status usable.
    #[inline(always)]
    pub(crate) fn allows(&self, status: Status) -> bool {
        use Status::{Initial, Ok, SequenceGap, Synchronizing};
        let set = if self.before_release_4_2 == 0 {
            const { set_of(&[Ok, SequenceGap, Synchronizing]) }
        } else {
            const { set_of(&[Ok, SequenceGap, Initial]) }
        };
        is_among(status, set)
    }

    /// Whether a status says that the frame failed another check than the counter's.
    #[inline(always)]
    pub(crate) fn is_error(status: Status) -> bool {
        use Status::*;
        const OURS: u32 = set_of(&[
            Ok,
            SequenceGap,
            Duplicate,
            OutOfOrder,
            WrongSequence,
            Initial,
            Synchronizing,
            RepeatedRun,
        ]);
        !is_among(status, OURS)
    }

    /// How many frames are known to be missing before one with this status.
    #[inline(always)]
    pub(crate) fn gap(&self, status: Status, due: u32, received: u32) -> u32 {
        let has_gap = matches!(status, Status::SequenceGap | Status::Synchronizing);
        if has_gap { self.ring.distance(due, received) } else { 0 }
    }

    /// Puts what the check has found into a verdict that holds the frame's counter.
    pub(crate) fn finish(
        &self,
        (status, autosar_status): Finding,
        due: u32,
        verdict: &mut Verdict,
    ) {
        verdict.autosar_status = autosar_status;
        verdict.gap = self.gap(status, due, verdict.counter as u32).into();
        let check_status =
            if self.allows(status) { CheckStatus::Ok } else { CheckStatus::WrongSequence };
        match status {
            Status::Ok => verdict.conclude(status, check_status),
            Status::Duplicate | Status::OutOfOrder | Status::RepeatedRun => {
                verdict.refuse_sequence(status, due.into(), true);
            }
            _ => verdict.off_sequence(status, check_status, due.into()),
        }
    }
}

/// What the counter of an intact frame comes to, for us and for the standard.
pub(crate) type Finding = (Status, AutosarStatus);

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
    pub fn pass(&mut self, successor: impl FnOnce(u32) -> u32, received: u32) -> bool {
        let passes = self.phase == Phase::Plain
            && received == successor(self.last.into())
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

    #[inline(always)]
    pub fn awaits_first(&self) -> bool {
        self.phase == Phase::NoData
    }

    /// Notes a call of the check of profiles 1 and 2.
    #[inline(always)]
    pub fn note_cycle(&mut self, rule: &CounterRule, has_data: bool) {
        grow(&mut self.allowed, rule);
        if !has_data {
            grow(&mut self.idle, rule);
        }
    }

    /// Notes a cycle, with or without a frame, before any counter is looked at.
    #[inline(always)]
    pub fn begin_cycle(&mut self, rule: &CounterRule, has_data: bool) {
        self.be_wary();
        if rule.synchronizes != 0 {
            self.note_cycle(rule, has_data);
        }
    }

    /// The standard's stored counter.
    #[inline(always)]
    fn stored(&self, rule: &CounterRule) -> u32 {
        if self.awaits_first() { rule.ring.before_zero() } else { self.last.into() }
    }

    /// The counter that the next frame should carry.
    #[inline(always)]
    pub fn due(&self, rule: &CounterRule) -> u32 {
        rule.ring.successor(self.stored(rule))
    }

    /// Takes the counter of a frame that passed every other check, after [`Self::begin_cycle`].
    /// `synchronizes` is the rule's, and apart from it so that a caller who knows it links one check.
    #[inline(always)]
    pub fn check(&mut self, rule: &CounterRule, synchronizes: bool, received: u32) -> Finding {
        let delta = rule.ring.distance(self.stored(rule), received);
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
        (self.is_new(rule, received, autosar_status), autosar_status)
    }

    /// Our check, on top of the standard's.
    #[inline(never)]
    fn is_new(&mut self, rule: &CounterRule, received: u32, standard: AutosarStatus) -> Status {
        static OURS: [Status; AutosarStatus::ALL.len()] = {
            let mut ours = [Status::WrongSequence; _];
            ours[AutosarStatus::Ok as usize] = Status::Ok;
            ours[AutosarStatus::OkSomeLost as usize] = Status::SequenceGap;
            ours[AutosarStatus::Repeated as usize] = Status::Duplicate;
            ours[AutosarStatus::Initial as usize] = Status::Initial;
            ours[AutosarStatus::Sync as usize] = Status::Synchronizing;
            ours
        };
        let status = OURS[standard as usize];
        let longest_step = rule.max_delta.saturating_add(rule.synchronizes.into());
        if rule.is_standard == 0
            && let Some(refusal) =
                self.loops.check(&rule.ring, longest_step, received, rule.allows(status))
            && status != Status::Duplicate
        {
            return refusal;
        }
        if status == Status::Ok && self.probation == 0 {
            self.phase = Phase::Plain;
        }
        status
    }

    #[inline(always)]
    fn adopt(&mut self, rule: &CounterRule, received: u32) {
        (self.last, self.phase, self.allowed) =
            (W::narrow(received), Phase::Wary, rule.max_delta as u8);
    }

    #[inline(always)]
    fn synchronize(&mut self, rule: &CounterRule, received: u32, delta: u32) -> AutosarStatus {
        let mut status = if delta == 1 { AutosarStatus::Ok } else { AutosarStatus::OkSomeLost };
        if self.awaits_first() {
            // Cycles without new data before the first frame count at the second.
            status = AutosarStatus::Initial;
        } else if delta == 0 {
            grow(&mut self.idle, rule);
            return AutosarStatus::Repeated;
        } else if delta > self.allowed.into() {
            (self.idle, self.probation) = (0, rule.sync_counter_init);
            status = AutosarStatus::WrongSequence;
            if rule.sync_counter_init == 0 {
                return status;
            }
        } else if core::mem::take(&mut self.idle) > rule.max_idle {
            (self.probation, status) = (rule.sync_counter_init, AutosarStatus::Sync);
        } else if self.probation > 0 {
            (self.probation, status) = (self.probation - 1, AutosarStatus::Sync);
        }
        self.adopt(rule, received);
        status
    }
}

#[inline(always)]
fn grow(count: &mut u8, rule: &CounterRule) {
    *count += u8::from(u32::from(*count) < rule.ring.top);
}
