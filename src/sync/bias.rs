//! Spares a lock its atomic steps for as long as only one thread has used it.
//!
//! That thread is the owner, and changes the lock's word with a plain load and store inside a short
//! window. The first other thread ends the bias for good, by Dekker's rule: the owner opens its
//! window and then looks for a request, and the other makes its request and then looks at the
//! window. The fence that each needs in between is paid for by the other alone, with a [`Barrier`].
//! The word means the same throughout, so waiting, priorities and ending know nothing of this.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
#[cfg(not(all(loom, test)))]
use core::sync::atomic::{AtomicBool, AtomicU32};
#[cfg(all(loom, test))]
use loom::sync::atomic::{AtomicBool, AtomicU32};

/// Two fences that together order as two full ones do.
pub(super) trait Barrier {
    /// The owner's, which costs nothing.
    fn light();
    /// The other thread's. Says whether it worked.
    fn heavy() -> bool;
}

const UNCLAIMED: u32 = 0;
/// Set beside the owner's thread ID, which has 30 bits.
const REQUESTED: u32 = 1 << 31;
const SHARED: u32 = u32::MAX;

/// Why a thread may not use the word yet.
#[derive(Debug, PartialEq)]
pub(super) enum Delay {
    /// This thread, the owner, is in its window.
    Window(u32),
    /// The barrier has failed. The owner's next call ends the bias.
    NoBarrier,
}

#[derive(Debug)]
pub(super) struct Bias {
    owner: AtomicU32,
    is_in_window: AtomicBool,
}

impl Bias {
    #[cfg(not(all(loom, test)))]
    pub const fn none() -> Self {
        Self { owner: AtomicU32::new(SHARED), is_in_window: AtomicBool::new(false) }
    }

    /// A bias to the first thread that comes.
    #[cfg(any(feature = "ffi", test))]
    pub fn unclaimed() -> Self {
        Self { owner: UNCLAIMED.into(), is_in_window: false.into() }
    }

    /// Runs `step` if `thread` is the owner. No other thread takes the word meanwhile.
    #[inline(always)]
    pub fn alone<B: Barrier, R>(&self, thread: u32, step: impl FnOnce() -> R) -> Option<R> {
        // A signal handler may have interrupted the window, and must not close it.
        if self.owner.load(Relaxed) != thread || self.is_in_window.load(Relaxed) {
            return None;
        }
        self.is_in_window.store(true, Relaxed);
        B::light();
        let outcome = (self.owner.load(Relaxed) == thread).then(step);
        self.is_in_window.store(false, Release);
        outcome
    }

    /// Lets `thread` use the word with atomic steps. It never waits for the owner.
    #[inline(always)]
    pub fn admit<B: Barrier>(&self, thread: u32) -> Result<(), Delay> {
        if self.owner.load(Acquire) == SHARED { Ok(()) } else { self.claim_or_end::<B>(thread) }
    }

    #[cold]
    fn claim_or_end<B: Barrier>(&self, thread: u32) -> Result<(), Delay> {
        let owner = match self.owner.compare_exchange(UNCLAIMED, thread, Acquire, Acquire) {
            Err(owner) if owner != thread && owner != SHARED => owner & !REQUESTED,
            _ => return Ok(()),
        };
        if owner != thread {
            self.owner.fetch_or(REQUESTED, Relaxed);
            if !B::heavy() {
                return Err(Delay::NoBarrier);
            }
        }
        if !self.is_in_window.load(Acquire) {
            self.owner.store(SHARED, Release);
        } else if owner != thread {
            return Err(Delay::Window(owner));
        }
        Ok(())
    }
}
