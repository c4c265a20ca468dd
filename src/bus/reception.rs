//! What a frame does to its channel, and whether it is usable.

use super::outcome::{NO_CHANNEL, Outcome};
use super::slot::Slot;
use super::standing::Standing;
use super::table::{RECEIVES, Row};
use crate::error::require;
use crate::sequence::counter::CounterRule;
use crate::supervision::{History, StateRule};
use crate::wire::Fault;
use crate::{ChannelState, CheckStatus, Error, Health, Liveness, Status};
use core::sync::atomic::Ordering::Relaxed;

/// The first intact frame came more than a timeout after the start, and none has been usable since.
const BEGAN_LATE: u8 = 0x80;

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
        let began_late = unsafe {
            let began_late = *this.cycles.get() & BEGAN_LATE != 0;
            *this.cycles.get() &= !BEGAN_LATE;
            (*this.counter.get()).be_wary();
            (row.engine.check)(row, slot, outcome, elapsed_ms);
            began_late
        };
        outcome.lost = rule.gap(outcome.status, outcome.expected, outcome.received).min(255) as u8;

        // What was waiting in a queue comes after a long pause, and then far quicker than it was sent.
        let (Health { liveness, state }, is_new) = (before.health(), rule.allows(outcome.status));
        let is_overdue = elapsed_ms > row.timeout_ms.into();
        let begins_late = (liveness == Liveness::Waiting)
            & is_overdue
            & !began_late
            & !CounterRule::is_error(outcome.status);
        let keeps_pace = !is_overdue & (elapsed_ms > (row.period_ms / 2).into());
        let is_usable = is_new & (keeps_pace | !(before.has_tripped() | began_late | begins_late));
        // A state machine withholds a first frame anyway, so a sender that was slow to boot is no fault.
        if is_new & !is_usable & (!begins_late | (state == ChannelState::Disabled)) {
            outcome.status = Status::WaitedTooLong;
        }
        // SAFETY: as above.
        let after = unsafe {
            if is_new | before.has_tripped() | begins_late {
                this.fed_ms.store(now_ms, Relaxed);
                *this.cycles.get() = 0;
            }
            *this.cycles.get() |= BEGAN_LATE * u8::from((began_late | begins_late) & !is_usable);
            let after = this.observe(row, before, is_usable, outcome.status);
            if !this.is_calm() {
                (*this.counter.get()).be_wary();
            }
            after
        };
        this.set(before, after);
        outcome.state = after.health().state;
        outcome.usable = is_usable & outcome.state.allows_use();
        outcome.groups = outcome.usable.into();
        Ok(())
    }

    /// Lets the state machine take a frame, unless a timeout lasts.
    #[inline(always)]
    unsafe fn observe(
        &self,
        row: &Row,
        before: Standing,
        is_usable: bool,
        status: Status,
    ) -> Standing {
        let Health { mut liveness, mut state } = before.health();
        // SAFETY: passed on to the caller.
        let (history, misses) = unsafe { (&mut *self.history.get(), &mut *self.misses.get()) };
        if before.has_tripped() {
            *history = History::EMPTY;
            if !is_usable {
                return before;
            }
        }
        if is_usable & (liveness != Liveness::Unwatched) {
            liveness = Liveness::Alive;
        }
        let status = match is_usable {
            true => CheckStatus::Ok,
            false if CounterRule::is_error(status) => CheckStatus::Error,
            false => CheckStatus::WrongSequence,
        };
        state = step(history, misses, state, status, &row.format.state_machine);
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
