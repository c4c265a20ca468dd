//! One channel's state, and what a frame or a silence does to it.
//!
//! A frame may be received in an interrupt of the poll. So the two share only three atomics, and
//! each leaves them consistent after any one store.

use super::outcome::{NO_CHANNEL, Outcome};
use super::table::{RECEIVES, Row, SENDS};
use crate::error::require;
use crate::sequence::counter::{Counter, CounterRule};
use crate::supervision::{History, StateRule, Timer};
use crate::wire::Fault;
use crate::{ChannelState, CheckStatus, Error, Health, Liveness, Status};
use core::cell::UnsafeCell;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU8, AtomicU32, compiler_fence};

/// A channel's health in one byte. Of two for one channel, the worse is the larger.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Standing(u8);

impl Standing {
    const STARTED: u8 = SENDS;
    /// The channel is received, and the bus is not suspended.
    const LISTENS: u8 = RECEIVES;

    #[inline(always)]
    fn with(self, liveness: Liveness, state: ChannelState) -> Self {
        Self(self.0 & (Self::STARTED | Self::LISTENS) | (liveness as u8) << 3 | state as u8)
    }

    #[inline(always)]
    pub fn health(self) -> Health {
        // SAFETY: a slot holds zero or what `with` has made, and zero is a value of both.
        unsafe {
            Health {
                liveness: core::mem::transmute::<u8, Liveness>(self.0 >> 3 & 7),
                state: core::mem::transmute::<u8, ChannelState>(self.0 & 7),
            }
        }
    }

    #[inline(always)]
    pub fn is_started(self) -> bool {
        self.0 & Self::STARTED != 0
    }

    #[inline(always)]
    pub fn may_send(self, row: &Row) -> bool {
        self.0 & row.direction & SENDS != 0
    }

    #[inline(always)]
    pub fn listens(self) -> bool {
        self.0 & Self::LISTENS != 0
    }

    #[inline(always)]
    fn has_tripped(self) -> bool {
        const BIT: u8 = Liveness::Silent as u8 & Liveness::NeverSpoke as u8;
        const _: () = assert!((Liveness::Alive as u8 | Liveness::Unwatched as u8) & BIT == 0);
        self.0 & BIT << 3 != 0
    }
}

/// The state of one channel: 24 bytes.
#[derive(Debug)]
#[repr(C)]
pub struct Slot {
    /// When the last usable frame came. After a timeout, when the last frame of any kind came.
    fed_ms: AtomicU32,
    history: UnsafeCell<History<u16>>,
    standing: AtomicU8,
    /// The worst standing that no poll has reported yet, or 0.
    news: AtomicU8,
    /// The next counter to send.
    pub(super) sent: UnsafeCell<u8>,
    misses: UnsafeCell<u8>,
    /// The cycles since `fed_ms` that the counter check has been told of.
    pub(super) cycles: UnsafeCell<u8>,
    pub(super) counter: UnsafeCell<Counter<u8>>,
}

/// What a counter of more than 8 bits needs. It lies in the slots after the channel's own.
pub(super) struct WideCounters {
    pub sent: UnsafeCell<u32>,
    pub counter: UnsafeCell<Counter<u32>>,
}

const _: () = assert!(size_of::<Slot>() == 24 && align_of::<WideCounters>() <= align_of::<Slot>());

impl WideCounters {
    pub const SLOTS: usize = size_of::<Self>().div_ceil(size_of::<Slot>());

    /// `slot` must be that of a wide channel which has been started.
    #[inline(always)]
    pub unsafe fn after<'a>(slot: *const Slot) -> &'a Self {
        // SAFETY: the table has set the next slots aside for this.
        unsafe { &*slot.add(1).cast() }
    }

    pub unsafe fn restart(slot: *const Slot, with_sender: bool) {
        // SAFETY: as above. Nothing is read, so the slots may hold anything so far.
        unsafe {
            let wide = slot.add(1).cast::<Self>();
            UnsafeCell::raw_get(&raw const (*wide).counter).write(Counter::NEW);
            if with_sender {
                UnsafeCell::raw_get(&raw const (*wide).sent).write(0);
            }
        }
    }
}

impl Slot {
    const fn new() -> Self {
        Self {
            fed_ms: AtomicU32::new(0),
            history: UnsafeCell::new(History::EMPTY),
            standing: AtomicU8::new(0),
            news: AtomicU8::new(0),
            sent: UnsafeCell::new(0),
            misses: UnsafeCell::new(0),
            cycles: UnsafeCell::new(0),
            counter: UnsafeCell::new(Counter::NEW),
        }
    }

    #[inline(always)]
    pub(super) fn standing(&self) -> Standing {
        Standing(self.standing.load(Relaxed))
    }

    /// Takes a new standing, and leaves it for the poll if the health has changed.
    #[inline(never)]
    fn set(&self, before: Standing, after: Standing) {
        self.standing.store(after.0, Relaxed);
        if (before.0 ^ after.0) & !Standing::LISTENS != 0 {
            self.news.store(self.news.load(Relaxed).max(after.0 | Standing::LISTENS), Relaxed);
        }
    }

    /// Puts sender and receiver at their beginning. `slot` must be the row's, and no other call on it
    /// may be running.
    #[inline(always)]
    pub(super) unsafe fn start(slot: *mut Self, row: &Row, now_ms: u32) {
        // SAFETY: passed on to the caller.
        unsafe { Self::restart(slot, row, (row.direction, now_ms), row.format.first_counter, true) }
    }

    /// Puts the receiver at its beginning, and lets it listen or not. It asks what `start` does.
    #[inline(always)]
    pub(super) unsafe fn listen(slot: *mut Self, row: &Row, listens: bool, now_ms: u32) {
        // SAFETY: passed on to the caller.
        unsafe {
            let (before, news, sent) =
                ((*slot).standing(), (*slot).news.load(Relaxed), *(*slot).sent.get());
            if !(listens && before.listens()) {
                Self::restart(
                    slot,
                    row,
                    (if listens { row.direction } else { 0 }, now_ms),
                    sent,
                    false,
                );
                (*slot).news.store(news, Relaxed);
                (*slot).set(before, (*slot).standing());
            }
        }
    }

    #[inline(always)]
    unsafe fn restart(
        slot: *mut Self,
        row: &Row,
        (direction, now_ms): (u8, u32),
        sent: u8,
        with_sender: bool,
    ) {
        let liveness = Timer::new(row.timeout_ms != 0, now_ms).liveness();
        let Standing(standing) = Standing(Standing::STARTED | direction)
            .with(liveness, row.format.state_machine.first_state());
        // SAFETY: passed on to the caller.
        unsafe {
            slot.write(Self::new());
            ((*slot).fed_ms, (*slot).standing, (*slot).sent) =
                (now_ms.into(), standing.into(), sent.into());
            if let Some(restart) = row.engine.restart {
                restart(slot, with_sender);
            }
        }
    }

    /// Looks at the timeout, and gives the standing. A frame that `may_be_later` than `now_ms` by up
    /// to a timeout is no sign of a clock that runs backwards.
    #[inline(never)]
    fn look(&self, row: &Row, now_ms: u32, may_be_later: bool) -> Standing {
        let before = self.standing();
        // A frame that comes in between can only make the time later than the standing says.
        compiler_fence(SeqCst);
        let Health { liveness, state } = before.health();
        let is_first = liveness == Liveness::Waiting;
        let timeout_ms = u32::from(if is_first { row.first_timeout_ms } else { row.timeout_ms });
        let slack_ms = if may_be_later { timeout_ms } else { 0 };
        let mut timer = Timer::resumed(liveness, self.fed_ms.load(Relaxed));
        if !before.listens() || !timer.look(now_ms.wrapping_add(slack_ms), timeout_ms + slack_ms) {
            return before;
        }
        let state = if state == ChannelState::Disabled { state } else { ChannelState::Invalid };
        let after = before.with(timer.liveness(), state);
        self.set(before, after);
        after
    }

    /// Looks at the timeout, and says how the channel is doing.
    #[inline(always)]
    pub(super) fn health(&self, row: &Row, now_ms: u32) -> Health {
        self.look(row, now_ms, true).health()
    }

    /// Looks at the timeout, and reports the worst change since the last poll and then the last.
    #[inline(always)]
    pub(super) fn poll(&self, row: &Row, now_ms: u32, mut report: impl FnMut(Health)) {
        if now_ms.wrapping_sub(self.fed_ms.load(Relaxed)) > row.timeout_ms.into() {
            self.look(row, now_ms, true);
        }
        while let news @ 1.. = self.news.load(Relaxed) {
            self.news.store(0, Relaxed);
            compiler_fence(SeqCst);
            let latest = self.standing().0 | Standing::LISTENS;
            if latest != news && self.news.load(Relaxed) == 0 {
                self.news.store(latest, Relaxed);
            }
            report(Standing(news).health());
        }
    }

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
        unsafe {
            (*this.counter.get()).be_wary();
            (row.engine.check)(row, slot, outcome, elapsed_ms);
        }
        outcome.lost = rule.gap(outcome.status, outcome.expected, outcome.received).min(255) as u8;

        // What was waiting in a queue comes after a long pause, and then far quicker than it was sent.
        let keeps_pace =
            (elapsed_ms <= row.timeout_ms.into()) & (elapsed_ms > (row.period_ms / 2).into());
        let mut is_usable = rule.allows(outcome.status);
        if is_usable & before.has_tripped() & !keeps_pace {
            (outcome.status, is_usable) = (Status::WaitedTooLong, false);
        }
        // SAFETY: as above.
        let after = unsafe {
            let after = this.observe(row, before, is_usable, outcome.status, now_ms);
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

    /// Lets the timeout and the state machine take a frame.
    #[inline(always)]
    unsafe fn observe(
        &self,
        row: &Row,
        before: Standing,
        is_usable: bool,
        status: Status,
        now_ms: u32,
    ) -> Standing {
        let Health { mut liveness, mut state } = before.health();
        // SAFETY: passed on to the caller.
        let (history, misses) = unsafe { (&mut *self.history.get(), &mut *self.misses.get()) };
        if is_usable | before.has_tripped() {
            self.fed_ms.store(now_ms, Relaxed);
            // SAFETY: as above.
            unsafe { *self.cycles.get() = 0 };
        }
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
