//! Sole access to an object whose callbacks could call it again.

use crate::Error;
use crate::error::require;

/// A mutex that refuses the thread that holds it, where a plain one would hang.
#[cfg(feature = "std")]
pub(crate) struct Lock<T> {
    owner: core::sync::atomic::AtomicUsize,
    value: std::sync::Mutex<T>,
}

#[cfg(feature = "std")]
impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self { owner: 0.into(), value: value.into() }
    }

    #[inline(always)]
    pub fn with<R>(&self, body: impl FnOnce(&mut T) -> Result<R, Error>) -> Result<R, Error> {
        use core::sync::atomic::Ordering::Relaxed;
        // SAFETY: `pthread_self` has no preconditions.
        let this_thread = unsafe { libc::pthread_self() } as usize;
        // Only this thread ever stores its own ID, so a relaxed load cannot see it wrongly.
        require(self.owner.load(Relaxed) != this_thread, Error::Busy)?;
        let mut value = crate::runtime::unpoisoned(self.value.lock());
        self.owner.store(this_thread, Relaxed);
        let outcome = body(&mut value);
        self.owner.store(0, Relaxed);
        outcome
    }
}

/// A flag that refuses a callback, or an interrupt, that comes in during a call.
#[cfg(not(feature = "std"))]
pub(crate) struct Lock<T> {
    busy: core::sync::atomic::AtomicBool,
    value: core::cell::UnsafeCell<T>,
}

#[cfg(not(feature = "std"))]
impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self { busy: false.into(), value: value.into() }
    }

    #[inline(always)]
    pub fn with<R>(&self, body: impl FnOnce(&mut T) -> Result<R, Error>) -> Result<R, Error> {
        use core::sync::atomic::{Ordering, compiler_fence};
        require(!self.busy.load(Ordering::Acquire), Error::Busy)?;
        self.busy.store(true, Ordering::Relaxed);
        compiler_fence(Ordering::SeqCst);
        // SAFETY: the header's contract rules out other threads, and an interrupt that came between
        // the load and the store has finished its own call by now.
        let outcome = body(unsafe { &mut *self.value.get() });
        self.busy.store(false, Ordering::Release);
        outcome
    }
}
