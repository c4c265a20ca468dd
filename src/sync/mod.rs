//! A lock that refuses where a plain one would hang, and that inherits priority on a host.
#![allow(unsafe_code)]

#[cfg(feature = "std")]
mod bias;
#[cfg(not(feature = "std"))]
mod firmware;
#[cfg(feature = "std")]
mod hosted;
#[cfg(feature = "ffi")]
mod turns;

#[cfg(not(feature = "std"))]
use firmware::RawLock;
#[cfg(feature = "std")]
use hosted::RawLock;
#[cfg(feature = "std")]
pub(crate) use hosted::{Duty, Process, Refuse, Signal};
#[cfg(feature = "ffi")]
pub(crate) use turns::{Life, Patience, Turn, Turns};

use crate::Error;
use core::cell::UnsafeCell;
use core::marker::PhantomData;

#[derive(Debug)]
pub(crate) struct Lock<T> {
    raw: RawLock,
    value: UnsafeCell<T>,
}

// SAFETY: only the one guard reaches the value.
unsafe impl<T: Send> Sync for Lock<T> {}

/// Sole access to a value, until this is dropped. It stays on the thread that took it.
#[derive(Debug)]
pub struct Guard<'a, T> {
    lock: &'a Lock<T>,
    not_send: PhantomData<*mut T>,
}

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self { raw: RawLock::new(), value: UnsafeCell::new(value) }
    }

    /// Waits for the lock. [`Error::Busy`] means that the wait would never end; on firmware, that
    /// there would be one.
    #[inline(always)]
    pub fn lock(&self) -> Result<Guard<'_, T>, Error> {
        let is_taken = self.raw.try_lock() || self.raw.wait(None);
        is_taken.then(|| Guard { lock: self, not_send: PhantomData }).ok_or(Error::Busy)
    }
}

impl<T> core::ops::Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the lock is held.
        unsafe { &*self.lock.value.get() }
    }
}

impl<T> core::ops::DerefMut for Guard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { &mut *self.lock.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.lock.raw.unlock();
    }
}
