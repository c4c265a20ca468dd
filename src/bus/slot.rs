//! One channel's state, and what a start, a sleep or a silence does to it.
//!
//! A frame may be received in an interrupt of the poll. So the two share only three atomics, and
//! each leaves them consistent after any one store.

use super::standing::Standing;
use super::table::Row;
use crate::sequence::counter::Counter;
use crate::supervision::{History, Timer};
use crate::{ChannelState, Health, Liveness};
use core::cell::UnsafeCell;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU8, AtomicU32, compiler_fence};

/// So many frames in a row must keep their period before a backlog counts as gone.
pub(super) const PACED_FRAMES: u8 = 3;
/// The bits of a slot's `cycles` that say how many of those are still to come.
pub(super) const DOUBT: u8 = 0xc0;
pub(super) const DOUBT_UNIT: u8 = 0x40;

/// The state of one channel: 24 bytes.
#[derive(Debug)]
#[repr(C)]
pub struct Slot {
    /// When the last usable frame came. While a backlog is suspected, when the last frame came.
    pub(super) fed_ms: AtomicU32,
    pub(super) history: UnsafeCell<History<u16>>,
    standing: AtomicU8,
    /// The first standing that no poll has reported yet, or else the worst fall. 0 is none.
    news: AtomicU8,
    /// The next counter to send.
    pub(super) sent: UnsafeCell<u8>,
    pub(super) misses: UnsafeCell<u8>,
    /// The cycles since `fed_ms` that the counter check has been told of, and the `DOUBT`.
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
    pub(super) fn set(&self, before: Standing, after: Standing) {
        self.standing.store(after.0, Relaxed);
        let (news, has_changed) =
            (self.news.load(Relaxed), (before.0 ^ after.0) & !Standing::LISTENS != 0);
        let is_fall = after.has_tripped() | (after.health().state == ChannelState::Invalid);
        if has_changed & ((news == 0) | is_fall) {
            self.news.store(news.max(after.0 | Standing::LISTENS), Relaxed);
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
                ((*slot).look(row, now_ms, true), (*slot).news.load(Relaxed), *(*slot).sent.get());
            if !(listens && before.listens()) {
                Self::restart(
                    slot,
                    row,
                    (if listens { row.direction } else { 0 }, now_ms),
                    sent,
                    false,
                );
                (*slot).news.store(news, Relaxed);
                // Frames from before the sleep may still lie in the driver.
                *(*slot).cycles.get() =
                    if row.timeout_ms == 0 { 0 } else { PACED_FRAMES * DOUBT_UNIT };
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
    pub(super) fn look(&self, row: &Row, now_ms: u32, may_be_later: bool) -> Standing {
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

    /// Looks at the timeout, and reports the news and then the standing, if that differs.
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
}
