//! One channel's state, and what a frame or a silence does to it.
//!
//! A frame may be received in an interrupt of the poll. So the two share only three atomics, and
//! each leaves them consistent after any one store.

use super::engine::Reading;
use super::outcome::Outcome;
use super::table::{RECEIVES, Row, SENDS};
use crate::sequence::counter::Counter;
use crate::supervision::{History, Timer};
use crate::{ChannelState, CheckStatus, Health, Liveness, Status};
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

/// Why a bus's receivers begin anew.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Restart {
    Start,
    Suspend,
    Resume,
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

    /// `slot` must be the row's, and no other call on it may be running.
    #[inline(always)]
    pub(super) unsafe fn restart(slot: *const Self, row: &Row, why: Restart, now_ms: u32) {
        // SAFETY: passed on to the caller.
        let (before, news, sent) =
            unsafe { ((*slot).standing(), (*slot).news.load(Relaxed), *(*slot).sent.get()) };
        if why == Restart::Resume && before.listens() {
            return;
        }
        let listens = if why == Restart::Suspend { 0 } else { row.direction & RECEIVES };
        let is_watched = row.timeout_ms != 0 && row.direction & RECEIVES != 0;
        let after = Standing(Standing::STARTED | listens).with(
            Timer::new(is_watched, now_ms).liveness(),
            row.format.state_machine.first_state(),
        );
        let is_start = why == Restart::Start;
        let (before, news, sent) =
            if is_start { (after, 0, row.format.first_counter) } else { (before, news, sent) };
        // SAFETY: as above.
        unsafe {
            let (fed_ms, news, sent) = (now_ms.into(), news.into(), sent.into());
            slot.cast_mut().write(Self { fed_ms, news, sent, ..Self::new() });
            (*slot).set(before, after);
            if let Some(restart) = row.format.engine.restart {
                restart(slot, is_start);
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
        self.look(row, now_ms, true);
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

    /// Takes the next frame of a healthy channel, and gives the state. No other receive may be running.
    #[inline(always)]
    pub(super) unsafe fn pass(&self, row: &Row, counter: u32, now_ms: u32) -> Option<ChannelState> {
        let standing = self.standing();
        let passes = now_ms.wrapping_sub(self.fed_ms.load(Relaxed)) < row.prompt_ms.into()
            && !standing.has_tripped()
            // SAFETY: passed on to the caller.
            && unsafe { &mut *self.counter.get() }.pass(row.format.counter.ring, counter);
        passes.then(|| {
            self.fed_ms.store(now_ms, Relaxed);
            standing.health().state
        })
    }

    /// Takes any frame of a channel that listens. `slot` must be the row's, and no other receive may
    /// be running.
    #[inline(always)]
    pub(super) unsafe fn receive(
        slot: *const Self,
        row: &Row,
        reading: Reading,
        now_ms: u32,
        outcome: &mut Outcome,
    ) {
        // SAFETY: passed on to the caller.
        let this = unsafe { &*slot };
        let before = this.look(row, now_ms, false);
        let elapsed_ms = now_ms.wrapping_sub(this.fed_ms.load(Relaxed));
        // SAFETY: as above. The check has ended before the cells are borrowed.
        let (mut finding, history, misses, cycles, counter) = unsafe {
            let finding = (row.format.engine.check)(row, slot, reading, elapsed_ms);
            let (history, misses) = (&mut *this.history.get(), &mut *this.misses.get());
            (finding, history, misses, &mut *this.cycles.get(), &mut *this.counter.get())
        };

        let Health { mut liveness, mut state } = before.health();
        if before.has_tripped() {
            *history = History::EMPTY;
            // What was waiting in a queue comes after a long pause, and then far quicker than it was sent.
            let keeps_pace =
                elapsed_ms <= row.timeout_ms.into() && 2 * elapsed_ms > row.period_ms.into();
            if finding.check_status == CheckStatus::Ok && !keeps_pace {
                (finding.status, finding.check_status) =
                    (Status::WaitedTooLong, CheckStatus::Error);
            }
        }
        let is_usable = finding.check_status == CheckStatus::Ok;
        if is_usable || before.has_tripped() {
            this.fed_ms.store(now_ms, Relaxed);
            *cycles = 0;
        }
        if is_usable && liveness != Liveness::Unwatched {
            liveness = Liveness::Alive;
        }
        if state != ChannelState::Disabled && (is_usable || !before.has_tripped()) {
            state = history.step(misses, state, finding.check_status, &row.format.state_machine);
        }
        if !is_usable || state != ChannelState::Disabled && !history.is_settled() {
            counter.be_wary();
        }
        this.set(before, before.with(liveness, state));
        outcome.conclude(&finding, state);
    }
}
