//! What a frame does to its channel, and whether it is usable.

use super::outcome::{NO_CHANNEL, Outcome};
use super::slot::{DOUBT, DOUBT_UNIT, PACED_FRAMES, Slot};
use super::standing::Standing;
use super::table::{RECEIVES, Row};
use crate::error::require;
use crate::sequence::counter::CounterRule;
use crate::supervision::{History, StateRule};
use crate::wire::Fault;
use crate::{ChannelState, CheckStatus, Error, Health, Liveness, Status};
use core::sync::atomic::Ordering::Relaxed;

impl Slot {
    /// Takes a frame's counter, or the check that it has failed. `passes` takes the next counter of a
    /// healthy stream. `slot` must be the row's, and no other receive may be running.
    #[inline(always)]
    pub(super) unsafe fn receive(
        slot: *const Self,
        row: &Row,
        reading: Result<u32, Fault>,
        passes: impl FnOnce(u32) -> bool,
        now_ms: u32,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        let this = unsafe { &*slot };
        match reading {
            Ok(counter) => {
                outcome.received = counter;
                let standing = this.standing();
                if now_ms.wrapping_sub(this.fed_ms.load(Relaxed)) < row.prompt_ms.into()
                    && !standing.has_tripped()
                    && passes(counter)
                {
                    this.fed_ms.store(now_ms, Relaxed);
                    outcome.pass(standing.health().state);
                    return Ok(());
                }
                outcome.status = Status::Ok;
            }
            Err(Fault { status, expected, received }) => {
                (outcome.status, outcome.expected, outcome.received) =
                    (status, expected as u32, received as u32);
            }
        }
        // SAFETY: as above.
        unsafe { Self::receive_fully(row, slot, now_ms, outcome) }
    }

    /// Whether a usable frame would leave the state machine as it is. Only a receive may ask.
    #[inline(always)]
    pub(super) unsafe fn is_calm(&self) -> bool {
        // SAFETY: only a receive writes the history.
        unsafe { &*self.history.get() }.is_settled()
    }

    /// Everything but the next frame of a healthy channel.
    #[inline(never)]
    unsafe fn receive_fully(
        row: &Row,
        slot: *const Self,
        now_ms: u32,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        let this = unsafe { &*slot };
        let before = this.look(row, now_ms, false);
        if !before.listens() {
            let (status, channel) = match row.direction & RECEIVES {
                0 => (Status::UnknownId, NO_CHANNEL),
                _ => (Status::Suspended, outcome.channel),
            };
            *outcome = Outcome { status, channel, ..Outcome::default() };
            return require(before.is_started(), Error::NotStarted);
        }
        let elapsed_ms = now_ms.wrapping_sub(this.fed_ms.load(Relaxed));
        let rule = &row.format.counter;
        // SAFETY: as above. No cell is borrowed beyond its statement.
        let doubt = unsafe {
            let doubt = *this.cycles.get() & DOUBT;
            *this.cycles.get() &= !DOUBT;
            (*this.counter.get()).be_wary();
            (row.engine.check)(row, slot, outcome, elapsed_ms);
            doubt / DOUBT_UNIT
        };
        outcome.lost = rule.gap(outcome.status, outcome.expected, outcome.received).min(255) as u8;

        // What was waiting in a queue comes after a long pause, and then far quicker than it was sent.
        let (Health { liveness, state }, is_new) = (before.health(), rule.allows(outcome.status));
        let is_overdue = elapsed_ms > row.timeout_ms.into();
        let is_first = (liveness == Liveness::Waiting)
            & !CounterRule::is_error(outcome.status)
            & ((state == ChannelState::NoData) | is_overdue & (doubt == 0));
        let is_suspect = before.has_tripped() | (doubt != 0) | is_first & is_overdue;
        let keeps_pace =
            is_new & !is_first & !is_overdue & (elapsed_ms > (row.period_ms / 2).into());
        let doubt = match (is_suspect, keeps_pace) {
            (false, _) => 0,
            (true, false) => PACED_FRAMES,
            (true, true) => doubt.wrapping_sub(1).min(PACED_FRAMES - 1),
        };
        // A state machine withholds these frames anyway, and then they are no fault.
        let is_withheld = (is_first | keeps_pace) & (state != ChannelState::Disabled);
        if is_new & (doubt != 0) & !is_withheld {
            outcome.status = Status::WaitedTooLong;
        }
        let is_usable = is_new & (doubt == 0);

        // SAFETY: as above.
        let after = unsafe {
            if is_new | is_first | before.has_tripped() {
                this.fed_ms.store(now_ms, Relaxed);
                *this.cycles.get() = 0;
            }
            *this.cycles.get() |= doubt * DOUBT_UNIT;
            if before.has_tripped() {
                *this.history.get() = History::EMPTY;
            }
            // Under suspicion the state machine stands still, and in the end takes the paced frames.
            let steps = match (is_suspect, is_usable) {
                (true, true) => PACED_FRAMES,
                (true, false) => is_first.into(),
                _ => 1,
            };
            this.observe(row, before, is_usable, outcome.status, steps)
        };
        this.set(before, after);
        outcome.state = after.health().state;
        outcome.usable = is_usable & outcome.state.allows_use();
        outcome.groups = outcome.usable.into();
        Ok(())
    }

    /// Lets the state machine take a frame's status `steps` times.
    #[inline(always)]
    unsafe fn observe(
        &self,
        row: &Row,
        before: Standing,
        is_usable: bool,
        status: Status,
        steps: u8,
    ) -> Standing {
        let Health { mut liveness, mut state } = before.health();
        if is_usable & (liveness != Liveness::Unwatched) {
            liveness = Liveness::Alive;
        }
        let status = match is_usable {
            true => CheckStatus::Ok,
            false if CounterRule::is_error(status) => CheckStatus::Error,
            false => CheckStatus::WrongSequence,
        };
        // SAFETY: passed on to the caller.
        unsafe {
            for _ in 0..steps {
                let (history, misses) = (&mut *self.history.get(), &mut *self.misses.get());
                state = step(history, misses, state, status, &row.format.state_machine);
            }
            if !self.is_calm() {
                (*self.counter.get()).be_wary();
            }
        }
        before.with(liveness, state)
    }
}

/// Without a machine, a channel is calm after each usable frame.
#[inline(never)]
fn step(
    history: &mut History<u16>,
    misses: &mut u8,
    state: ChannelState,
    status: CheckStatus,
    rule: &StateRule,
) -> ChannelState {
    if state != ChannelState::Disabled {
        return history.step(misses, state, status, rule);
    }
    *history = if status == CheckStatus::Ok { History::SETTLED } else { History::EMPTY };
    state
}
