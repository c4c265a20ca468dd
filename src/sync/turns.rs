//! A lock for an object whose callbacks may end it and free its storage.
//!
//! One rule makes that sound: no reference into the object is live during a callback. So the calls
//! here take pointers, and whoever has the turn asks for the value anew after each callback.

use super::RawLock;
use crate::Error;
use crate::error::require;
use core::cell::{Cell, UnsafeCell};
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use core::time::Duration;

/// How long to wait for another thread's turn.
#[derive(Clone, Copy)]
pub(crate) enum Patience {
    None,
    AtMost(Duration),
    Endless,
}

pub(crate) struct Turns<T> {
    lock: RawLock,
    /// Where the call that has the turn is told that the object has ended.
    has_ended: AtomicPtr<Cell<bool>>,
    value: UnsafeCell<T>,
}

// SAFETY: only the call that has the turn reaches the value.
unsafe impl<T: Send> Sync for Turns<T> {}

/// One call's sole access to the value.
pub(crate) struct Turn<'a, T> {
    value: *mut T,
    pub life: Life<'a>,
}

/// Knows whether the object is still there.
#[derive(Clone, Copy)]
pub(crate) struct Life<'a>(&'a Cell<bool>);

impl Life<'_> {
    /// [`Error::Closed`] once the object has ended, which on firmware it cannot.
    #[inline(always)]
    pub fn check(self) -> Result<(), Error> {
        require(!cfg!(feature = "std") || !self.0.get(), Error::Closed)
    }
}

impl<T> Turn<'_, T> {
    /// The value, until the next callback.
    #[inline(always)]
    pub fn get(&mut self) -> Result<&mut T, Error> {
        // SAFETY: the object is still there, and its lock is held.
        self.life.check().map(|()| unsafe { &mut *self.value })
    }
}

impl<T> Turns<T> {
    pub fn new(value: T) -> Self {
        Self { lock: RawLock::new(), has_ended: Default::default(), value: value.into() }
    }

    pub fn is_ours(&self) -> bool {
        self.lock.is_ours()
    }

    /// Runs `body` in a turn, or gives [`Error::Busy`].
    ///
    /// # Safety
    /// `this` must stay valid unless `body` leads to [`end`](Self::end).
    #[inline(always)]
    pub unsafe fn take<R>(
        this: *const Self,
        patience: Patience,
        body: impl FnOnce(&mut Turn<T>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        // SAFETY: the object is valid up to `body`, and is used after it only if it has not ended.
        unsafe {
            let wait = || match patience {
                Patience::None => false,
                Patience::AtMost(limit) => (*this).lock.wait(Some(limit)),
                Patience::Endless => (*this).lock.wait(None),
            };
            require((*this).lock.try_lock() || wait(), Error::Busy)?;
            let has_ended = Cell::new(false);
            if cfg!(feature = "std") {
                (*this).has_ended.store((&raw const has_ended).cast_mut(), Relaxed);
            }
            let life = Life(&has_ended);
            let outcome = body(&mut Turn { value: (*this).value.get(), life });
            if life.check().is_ok() {
                (*this).lock.unlock();
            }
            outcome
        }
    }

    /// Ends this thread's turn, or waits for another's. Afterwards no turn touches the value.
    #[cfg(feature = "std")]
    pub fn end(&self) -> *mut T {
        if self.is_ours() {
            // SAFETY: this thread is inside `take`, which has pointed this at its own flag.
            unsafe { (*self.has_ended.load(Relaxed)).set(true) };
        } else if !self.lock.try_lock() && !self.lock.wait(None) {
            // The holder was cancelled or left behind by a fork, and will not come back.
            return self.value.get();
        }
        self.lock.unlock();
        self.value.get()
    }
}
