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

/// The lock comes first, where it is quickest to reach.
#[repr(C)]
pub(crate) struct Turns<T> {
    lock: RawLock,
    /// Where the call that has the turn is told that the object has ended.
    life: AtomicPtr<Life>,
    value: UnsafeCell<T>,
}

// SAFETY: only the call that has the turn reaches the value.
unsafe impl<T: Send> Sync for Turns<T> {}

/// One call's sole access to the value, until this is dropped or the object ends.
pub(crate) struct Turn<'a, T> {
    turns: *const Turns<T>,
    pub life: &'a Life,
}

/// Knows whether the object is still there. It lies on the stack of the call that has the turn.
#[derive(Default)]
pub(crate) struct Life {
    has_ended: Cell<bool>,
}

impl Life {
    /// [`Error::Closed`] once the object has ended, which on firmware it cannot.
    #[inline(always)]
    pub fn check(&self) -> Result<(), Error> {
        require(!cfg!(feature = "std") || !self.has_ended.get(), Error::Closed)
    }

    /// Takes a turn, or gives [`Error::Busy`].
    ///
    /// # Safety
    /// `turns` must stay valid until the turn is dropped, or until its [`end`](Turns::end). The
    /// turn must not be forgotten.
    #[inline(always)]
    pub unsafe fn take<T>(
        &self,
        turns: *const Turns<T>,
        patience: Patience,
    ) -> Result<Turn<'_, T>, Error> {
        // SAFETY: the object is valid, and no callback runs while this reference is live.
        let Turns { lock, life, .. } = unsafe { &*turns };
        let wait = || match patience {
            Patience::None => false,
            Patience::AtMost(limit) => lock.wait(Some(limit)),
            Patience::Endless => lock.wait(None),
        };
        require(lock.try_lock() || wait(), Error::Busy)?;
        if cfg!(feature = "std") {
            life.store(core::ptr::from_ref(self).cast_mut(), Relaxed);
        }
        Ok(Turn { turns, life: self })
    }
}

impl<T> Turn<'_, T> {
    /// The value, until the next callback.
    #[inline(always)]
    pub fn get(&mut self) -> Result<&mut T, Error> {
        // SAFETY: the object is still there, and its lock is held.
        self.life.check().map(|()| unsafe { &mut *(*self.turns).value.get() })
    }

    /// Ends the turn without asking whether the object lives.
    ///
    /// # Safety
    /// No callback may have run since [`get`](Self::get) last succeeded.
    #[inline(always)]
    pub unsafe fn end_unchecked(self) {
        // SAFETY: as in `get`.
        unsafe { (*core::mem::ManuallyDrop::new(self).turns).lock.unlock() };
    }
}

impl<T> Drop for Turn<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.life.check().is_ok() {
            // SAFETY: as in `get`.
            unsafe { (*self.turns).lock.unlock() };
        }
    }
}

impl<T> Turns<T> {
    pub fn new(value: T) -> Self {
        Self { lock: RawLock::biased(), life: Default::default(), value: value.into() }
    }

    pub fn is_ours(&self) -> bool {
        self.lock.is_ours()
    }

    /// Ends this thread's turn, or waits for another's. Afterwards no turn touches the value.
    #[cfg(feature = "std")]
    pub fn end(&self) -> *mut T {
        if self.is_ours() {
            // SAFETY: this thread has the turn, and `take` has pointed this at a life that outlasts it.
            unsafe { (*self.life.load(Relaxed)).has_ended.set(true) };
        } else if !self.lock.try_lock() && !self.lock.wait(None) {
            // The holder was cancelled or left behind by a fork, and will not come back.
            return self.value.get();
        }
        self.lock.unlock();
        self.value.get()
    }
}
