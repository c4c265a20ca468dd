//! Lets the kernel see who waits for a thread of ours. It finds circles of locks, but not those
//! that lead through a signal or a join, so the thread holds a lock while it runs the user's code.

use super::{RawLock, Signal, futex};
use crate::Error;
use crate::sync::Lock;
use core::cell::Cell;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use core::time::Duration;
use std::time::Instant;

std::thread_local! {
    /// The duty that this thread is performing, or NULL.
    static CURRENT: Cell<*const Duty> = const { Cell::new(core::ptr::null()) };
}

/// Who is refused when a waiter finds that the thread waits for it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Refuse {
    Waiter,
    /// For a destructor, which cannot fail.
    Thread,
}

pub(crate) struct Duty {
    lock: RawLock,
    /// Asks the thread to give up the wait that it is in.
    must_give_way: AtomicBool,
    progress: Signal,
}

/// The thread is on duty until this is dropped.
pub(crate) struct Shift<'a> {
    /// `None` if the lock was refused, which leaves waiters as blind as with a signal alone.
    held: Option<&'a RawLock>,
    not_send: core::marker::PhantomData<*mut ()>,
}

impl Duty {
    pub fn new() -> Self {
        Self { lock: RawLock::new(), must_give_way: false.into(), progress: Signal::default() }
    }

    /// For the thread, before it runs the user's code. The shift must not be forgotten.
    pub fn begin(&self) -> Shift<'_> {
        let held = (self.lock.try_lock() || self.lock.wait(None)).then_some(&self.lock);
        self.must_give_way.store(false, Relaxed);
        CURRENT.set(self);
        Shift { held, not_send: core::marker::PhantomData }
    }

    /// Makes [`wait_for`](Self::wait_for) look again.
    pub fn notify(&self) {
        self.progress.notify();
    }

    /// Waits until the present shift is over, or for `limit`. Never call it from that shift.
    pub fn wait_out(&self, limit: Duration, refuse: Refuse) -> Result<(), Error> {
        const NAP: Duration = Duration::from_millis(1);
        let start = Instant::now();
        while !self.lock.try_lock() && !self.lock.wait(Some(limit.saturating_sub(start.elapsed())))
        {
            if start.elapsed() >= limit {
                return Ok(());
            } else if refuse == Refuse::Waiter {
                return Err(Error::Busy);
            }
            self.must_give_way.store(true, Relaxed);
            futex(&AtomicU32::new(0), libc::FUTEX_WAIT, 0, Some(NAP));
        }
        self.lock.unlock();
        Ok(())
    }

    /// Waits for at most `limit` until nothing remains, and gives what does. While anyone waits,
    /// the thread must hold `state` to notify and to begin a shift.
    pub fn wait_for<T>(
        &self,
        state: &Lock<T>,
        limit: Duration,
        refuse: Refuse,
        remaining: impl Fn() -> u64,
    ) -> Result<u64, Error> {
        let start = Instant::now();
        loop {
            let (guard, remaining) = (state.lock()?, remaining());
            let left = limit.saturating_sub(start.elapsed());
            if remaining == 0 || left.is_zero() {
                return Ok(remaining);
            } else if self.lock.holder() == 0 {
                self.progress.wait(guard, Some(left));
            } else {
                drop(guard);
                self.wait_out(left, refuse)?;
            }
        }
    }
}

impl Drop for Shift<'_> {
    fn drop(&mut self) {
        CURRENT.set(core::ptr::null());
        self.held.inspect(|lock| lock.unlock());
    }
}

/// How long this thread may sleep on a lock before it asks [`must_give_way`]. The time grows,
/// because each pause costs it its place among the waiters.
pub(super) fn longest_sleep(waited: Duration) -> Duration {
    if CURRENT.get().is_null() { Duration::MAX } else { waited.max(Duration::from_millis(10)) }
}

pub(super) fn must_give_way() -> bool {
    // SAFETY: the pointer is set only while a shift on this thread borrows the duty.
    unsafe { CURRENT.get().as_ref() }.is_some_and(|duty| duty.must_give_way.swap(false, Relaxed))
}
