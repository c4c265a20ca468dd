//! Sole access to an object whose callbacks may call it again, or end it and free its storage.

use crate::Error;
use crate::sync::{Guard, Lock};
use core::cell::Cell;
use core::mem::ManuallyDrop;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

pub(crate) struct Turns<T> {
    pub lock: Lock<T>,
    /// What the call that has the turn is writing to.
    pub output: AtomicPtr<()>,
    /// While that call is in a callback that may end the object: where to tell it so.
    ended: AtomicPtr<Cell<bool>>,
}

/// One call's turn. It holds no reference to the object, which may be gone after `call_out`.
pub(crate) struct Turn<'a, T> {
    guard: ManuallyDrop<Guard<'a, T>>,
    turns: *const Turns<T>,
    pub has_ended: bool,
}

impl<T> Turns<T> {
    pub fn new(value: T) -> Self {
        Self { lock: Lock::new(value), output: Default::default(), ended: Default::default() }
    }

    #[inline(always)]
    pub fn take(&self) -> Result<Turn<'_, T>, Error> {
        self.lock.lock().map(|guard| self.with(guard))
    }

    #[inline(always)]
    pub fn with<'a>(&self, guard: Guard<'a, T>) -> Turn<'a, T> {
        Turn { guard: ManuallyDrop::new(guard), turns: self, has_ended: false }
    }

    /// Whether the object can end now: no call on this thread still needs it.
    #[cfg(feature = "std")]
    pub fn can_end(&self) -> bool {
        !self.lock.is_held_by_this_thread() || !self.ended.load(Relaxed).is_null()
    }

    /// Tells a call on this thread, if there is one, to touch the object no more.
    #[cfg(feature = "std")]
    pub fn end(&self) {
        // A thread that was cancelled in a callback has left a pointer into its stack behind.
        if self.lock.is_held_by_this_thread() {
            // SAFETY: the flag is set only during `call_out`, and this thread has the turn.
            unsafe { self.ended.load(Relaxed).as_ref() }.inspect(|ended| ended.set(true));
        }
    }
}

impl<T> Turn<'_, T> {
    #[inline(always)]
    pub fn get(&mut self) -> &mut T {
        &mut self.guard
    }

    /// Runs the user's code. After [`Error::Closed`] the object has ended, and the turn with it.
    #[inline(always)]
    pub fn call_out<R>(
        &mut self,
        callback: impl FnOnce(&Cell<bool>) -> R,
    ) -> (R, Result<(), Error>) {
        let has_ended = Cell::new(false);
        // SAFETY: the object lives until the callback says otherwise.
        unsafe { (*self.turns).ended.store(core::ptr::from_ref(&has_ended).cast_mut(), Relaxed) };
        let outcome = callback(&has_ended);
        self.has_ended = has_ended.get();
        if self.has_ended {
            return (outcome, Err(Error::Closed));
        }
        // SAFETY: as above.
        unsafe { (*self.turns).ended.store(core::ptr::null_mut(), Relaxed) };
        (outcome, Ok(()))
    }
}

impl<T> Drop for Turn<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if !self.has_ended {
            // SAFETY: the object lives, and the guard is not used again.
            unsafe {
                (*self.turns).output.store(core::ptr::null_mut(), Relaxed);
                ManuallyDrop::drop(&mut self.guard);
            }
        }
    }
}
