//! Linux's priority-inheriting futex. A pthread mutex with that protocol is the same futex behind a
//! longer path, must not move, and ends the program where the kernel reports a deadlock.

use crate::Error;
use crate::error::require;
use core::cell::Cell;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::time::Duration;
use std::time::SystemTime;

std::thread_local! {
    /// This thread's ID in the kernel, or 0 until it has been asked for.
    static THREAD_ID: Cell<u32> = const { Cell::new(0) };
}

/// How many forks lie between the first process and this one.
static FORKS: AtomicU32 = AtomicU32::new(0);

#[inline(always)]
fn thread_id() -> u32 {
    match THREAD_ID.get() {
        0 => learn_thread_id(),
        id => id,
    }
}

#[cold]
fn learn_thread_id() -> u32 {
    extern "C" fn in_child() {
        THREAD_ID.set(0);
        FORKS.fetch_add(1, Relaxed);
    }
    static IS_REGISTERED: AtomicU32 = AtomicU32::new(0);
    // SAFETY: neither call has a precondition, and the handler only stores two words.
    unsafe {
        if IS_REGISTERED.swap(1, Relaxed) == 0 {
            libc::pthread_atfork(None, None, Some(in_child));
        }
        THREAD_ID.set(libc::syscall(libc::SYS_gettid) as u32);
    }
    THREAD_ID.get()
}

/// Gives the error number, or 0.
fn futex(word: &AtomicU32, operation: i32, value: u32, time: Option<Duration>) -> i32 {
    let time = time.and_then(|time| {
        // SAFETY: all zeros is a `timespec`, which has padding on some targets.
        let mut spec: libc::timespec = unsafe { core::mem::zeroed() };
        (spec.tv_sec, spec.tv_nsec) = (time.as_secs().try_into().ok()?, time.subsec_nanos() as _);
        Some(spec)
    });
    let (operation, time) = (operation | libc::FUTEX_PRIVATE_FLAG, time.as_ref());
    // SAFETY: both pointers come from references, or are NULL.
    let outcome = unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, value, time) };
    if outcome < 0 { std::io::Error::last_os_error().raw_os_error().unwrap_or(-1) } else { 0 }
}

/// 0, or the holder's thread ID and the kernel's mark for waiters.
#[derive(Debug)]
pub(super) struct RawLock(AtomicU32);

impl RawLock {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    #[inline(always)]
    pub fn try_lock(&self) -> bool {
        self.0.compare_exchange(0, thread_id(), Acquire, Relaxed).is_ok()
    }

    pub fn is_ours(&self) -> bool {
        self.0.load(Acquire) & libc::FUTEX_TID_MASK == thread_id()
    }

    /// Fails if this thread holds the lock, if the holder waits for this thread or has ended, and
    /// after `limit`.
    #[cold]
    pub fn wait(&self, limit: Option<Duration>) -> bool {
        let deadline =
            limit.and_then(|limit| SystemTime::UNIX_EPOCH.elapsed().ok()?.checked_add(limit));
        while !self.is_ours() {
            match futex(&self.0, libc::FUTEX_LOCK_PI, 0, deadline) {
                0 if self.0.load(Acquire) & libc::FUTEX_OWNER_DIED == 0 => return true,
                // The holder was cancelled in mid-call, so nobody may have the value again.
                0 => {
                    self.unlock();
                    self.0.store(libc::FUTEX_TID_MASK, Relaxed);
                    break;
                }
                libc::EINTR | libc::EAGAIN => {}
                _ => break,
            }
        }
        false
    }

    #[inline(always)]
    pub fn unlock(&self) {
        if self.0.compare_exchange(THREAD_ID.get(), 0, Release, Relaxed).is_err() {
            self.hand_over();
        }
    }

    #[cold]
    fn hand_over(&self) {
        // The kernel's store releases as well, but neither Rust's model nor a sanitizer sees it.
        self.0.fetch_or(0, Release);
        if futex(&self.0, libc::FUTEX_UNLOCK_PI, 0, None) == libc::EPERM {
            // This process was forked off inside a callback, and has no other thread.
            self.0.store(0, Release);
        }
    }
}

/// Wakes threads that wait for something to change.
#[derive(Debug, Default)]
pub(crate) struct Signal(AtomicU32);

impl Signal {
    /// Lets go of `guard`, and sleeps until the next `notify`, for at most `limit`, or for no reason.
    pub fn wait<T>(&self, guard: super::Guard<T>, limit: Option<Duration>) {
        let seen = self.0.load(Relaxed);
        drop(guard);
        futex(&self.0, libc::FUTEX_WAIT, seen, limit);
    }

    pub fn notify(&self) {
        self.0.fetch_add(1, Relaxed);
        futex(&self.0, libc::FUTEX_WAKE, i32::MAX as u32, None);
    }
}

/// The process that a thread was started in. A forked child has the object, but not the thread.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Process(u32);

impl Process {
    pub fn current() -> Self {
        thread_id();
        Self(FORKS.load(Relaxed))
    }

    pub fn check(self) -> Result<(), Error> {
        require(self.0 == FORKS.load(Relaxed), Error::Forked)
    }
}
