//! A lock that refuses where a plain one would hang, and that inherits priority on a host.
#![allow(unsafe_code)]

#[cfg(not(feature = "std"))]
mod firmware;
#[cfg(feature = "std")]
mod hosted;

#[cfg(not(feature = "std"))]
use firmware::RawLock;
#[cfg(feature = "std")]
use hosted::RawLock;
#[cfg(feature = "std")]
pub(crate) use hosted::{Process, Signal};

use crate::Error;
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::ptr::NonNull;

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
    /// Not a reference, because a callback may free a lock whose guard is then forgotten.
    lock: NonNull<Lock<T>>,
    lifetime: PhantomData<&'a mut T>,
}

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self { raw: RawLock::new(), value: UnsafeCell::new(value) }
    }

    /// Waits for the lock. [`Error::Busy`] means that the wait would never end; on firmware, that
    /// there would be one.
    #[inline(always)]
    pub fn lock(&self) -> Result<Guard<'_, T>, Error> {
        self.guard(self.raw.try_lock() || self.raw.wait(None))
    }

    #[cfg(feature = "ffi")]
    #[inline(always)]
    pub fn try_lock(&self) -> Result<Guard<'_, T>, Error> {
        self.guard(self.raw.try_lock())
    }

    #[cfg(feature = "ffi")]
    pub fn lock_within(&self, limit: core::time::Duration) -> Result<Guard<'_, T>, Error> {
        self.guard(self.raw.try_lock() || self.raw.wait(Some(limit)))
    }

    #[cfg(feature = "ffi")]
    pub fn is_held_by_this_thread(&self) -> bool {
        self.raw.is_ours()
    }

    #[cfg(all(feature = "ffi", feature = "std"))]
    pub fn as_ptr(&self) -> *mut T {
        self.value.get()
    }

    #[inline(always)]
    fn guard(&self, is_taken: bool) -> Result<Guard<'_, T>, Error> {
        is_taken.then(|| Guard { lock: self.into(), lifetime: PhantomData }).ok_or(Error::Busy)
    }
}

impl<T> core::ops::Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the lock outlives its guard, and is held.
        unsafe { &*self.lock.as_ref().value.get() }
    }
}

impl<T> core::ops::DerefMut for Guard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { &mut *self.lock.as_ref().value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: as in `deref`.
        unsafe { self.lock.as_ref() }.raw.unlock();
    }
}
