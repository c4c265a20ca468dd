//! Linux's priority-inheriting futex. A pthread mutex with that protocol is the same futex behind a
//! longer path, must not move, and ends the program where the kernel reports a deadlock.

mod duty;
#[cfg(all(test, feature = "ffi"))]
mod tests;

pub(crate) use duty::{Duty, Refuse};

use super::bias::{Barrier, Bias, Delay};
use crate::Error;
use crate::error::require;
use core::cell::Cell;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, compiler_fence};
use core::time::Duration;
use std::time::{Instant, SystemTime};

std::thread_local! {
    /// This thread's ID in the kernel, or 0 until it has been asked for.
    static THREAD_ID: Cell<u32> = const { Cell::new(0) };
}

/// The ID of the process's only thread, or 0. In a shared library, a thread's own variable takes a call.
static ONLY_THREAD_ID: AtomicU32 = AtomicU32::new(0);

/// How many forks lie between the first process and this one.
static FORKS: AtomicU32 = AtomicU32::new(0);

/// glibc's note that the process has never had a second thread, once it has been found.
static IS_ALONE: AtomicPtr<AtomicU8> = AtomicPtr::new((&raw const NOT_KNOWN).cast_mut());
static NOT_KNOWN: AtomicU8 = AtomicU8::new(0);

/// Like glibc's own locks, ours need no atomic step in a process with one thread.
#[inline(always)]
fn is_alone() -> bool {
    // SAFETY: it points to a static, ours or glibc's.
    unsafe { &*IS_ALONE.load(Relaxed) }.load(Relaxed) != 0
}

/// Changes `word` from `from` to `to` where only a signal can come between, and that leaves the word
/// as it found it.
#[inline(always)]
fn change_plainly(word: &AtomicU32, from: u32, to: u32) -> bool {
    let is_due = word.load(Acquire) == from;
    if is_due {
        word.store(to, Release);
        compiler_fence(SeqCst);
    }
    is_due
}

/// Linux's `membarrier`, which makes every running thread of the process pass a full fence.
struct Membarrier;

impl Membarrier {
    fn command(command: libc::c_int) -> bool {
        // SAFETY: the call takes no pointer.
        unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
    }

    #[cfg(feature = "ffi")]
    fn is_available() -> bool {
        static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
        // A forked child inherits the registration.
        if !IS_REGISTERED.load(Acquire)
            && Self::command(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)
        {
            IS_REGISTERED.store(Self::heavy(), Release);
        }
        IS_REGISTERED.load(Acquire)
    }
}

impl Barrier for Membarrier {
    #[inline(always)]
    fn light() {
        compiler_fence(SeqCst);
    }

    fn heavy() -> bool {
        Self::command(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED)
    }
}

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
        ONLY_THREAD_ID.store(0, Relaxed);
        FORKS.fetch_add(1, Relaxed);
    }
    static IS_REGISTERED: AtomicU32 = AtomicU32::new(0);
    // SAFETY: the name is a C string, and the handler only stores two words.
    unsafe {
        if IS_REGISTERED.swap(1, Relaxed) == 0 {
            libc::pthread_atfork(None, None, Some(in_child));
            // Looked up, because other C libraries and glibc before 2.32 lack it.
            let note = libc::dlsym(libc::RTLD_DEFAULT, c"__libc_single_threaded".as_ptr());
            if !note.is_null() {
                IS_ALONE.store(note.cast(), Relaxed);
            }
        }
        THREAD_ID.set(libc::syscall(libc::SYS_gettid) as u32);
    }
    if is_alone() {
        ONLY_THREAD_ID.store(THREAD_ID.get(), Relaxed);
    }
    THREAD_ID.get()
}

fn last_error() -> i32 {
    std::io::Error::last_os_error().raw_os_error().unwrap_or(-1)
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
    if outcome < 0 { last_error() } else { 0 }
}

fn deadline(limit: Duration) -> Option<Duration> {
    SystemTime::UNIX_EPOCH.elapsed().ok()?.checked_add(limit)
}

/// Waits in the kernel for a lock, and gives the error number, or 0.
fn lock_within(word: &AtomicU32, limit: Duration) -> i32 {
    /// Its deadline is on the monotonic clock. Linux has it since 5.14.
    const FUTEX_LOCK_PI2: i32 = 13;
    if limit == Duration::MAX {
        return futex(word, libc::FUTEX_LOCK_PI, 0, None);
    }
    // SAFETY: all zeros is a `timespec`, and the call writes nothing else.
    let now = unsafe {
        let mut now: libc::timespec = core::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now);
        Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
    };
    match futex(word, FUTEX_LOCK_PI2, 0, now.checked_add(limit)) {
        libc::ENOSYS | libc::EPERM => futex(word, libc::FUTEX_LOCK_PI, 0, deadline(limit)),
        outcome => outcome,
    }
}

fn is_gone(thread: u32) -> bool {
    // SAFETY: signal 0 is not sent. It only asks whether this process has such a thread.
    let outcome = unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), thread, 0) };
    outcome < 0 && last_error() == libc::ESRCH
}

/// Whether the kernel hands locks over. A sandbox may refuse to, and under an emulator it may write
/// the word in the other byte order, so it is tried on a spare one.
fn kernel_hands_over() -> bool {
    const UNKNOWN: u32 = 2;
    static ANSWER: AtomicU32 = AtomicU32::new(UNKNOWN);
    if ANSWER.load(Relaxed) == UNKNOWN {
        let spare = AtomicU32::new(0);
        let works =
            futex(&spare, libc::FUTEX_LOCK_PI, 0, None) == 0 && spare.load(Relaxed) == thread_id();
        // The first answer stands, since waiters of the two kinds cannot share a lock.
        _ = ANSWER.compare_exchange(UNKNOWN, works.into(), Relaxed, Relaxed);
    }
    ANSWER.load(Relaxed) == 1
}

#[derive(Debug)]
pub(super) struct RawLock {
    /// 0, or the holder's thread ID and the mark for waiters.
    word: AtomicU32,
    /// A holder was cancelled in mid-call, so nobody may have the value again.
    is_abandoned: AtomicBool,
    bias: Bias,
}

impl RawLock {
    pub const fn new() -> Self {
        Self { word: AtomicU32::new(0), is_abandoned: AtomicBool::new(false), bias: Bias::none() }
    }

    /// A lock that needs no atomic step until a second thread uses it.
    #[cfg(feature = "ffi")]
    pub fn biased() -> Self {
        let bias = if Membarrier::is_available() { Bias::unclaimed() } else { Bias::none() };
        Self { bias, ..Self::new() }
    }

    #[inline(always)]
    pub fn try_lock(&self) -> bool {
        if let (true, thread @ 1..) = (is_alone(), ONLY_THREAD_ID.load(Relaxed)) {
            // It takes a second thread to find a lock abandoned.
            return change_plainly(&self.word, 0, thread);
        }
        let thread = thread_id();
        let take = || change_plainly(&self.word, 0, thread);
        self.bias.alone::<Membarrier, _>(thread, take).unwrap_or_else(|| {
            self.bias.admit::<Membarrier>(thread).is_ok()
                && self.word.compare_exchange(0, thread, Acquire, Relaxed).is_ok()
        }) && self.keep()
    }

    /// Lets go of a lock that has just been taken, if it is abandoned.
    #[inline(always)]
    fn keep(&self) -> bool {
        let is_abandoned = self.is_abandoned.load(Relaxed);
        if is_abandoned {
            self.hand_over();
        }
        !is_abandoned
    }

    fn holder(&self) -> u32 {
        self.word.load(Acquire) & libc::FUTEX_TID_MASK
    }

    pub fn is_ours(&self) -> bool {
        self.holder() == thread_id()
    }

    /// Whether the holder has ended, or was left behind by a fork.
    fn holder_is_gone(&self) -> bool {
        let holder = self.holder();
        is_gone(holder) && self.holder() == holder
    }

    /// Waits until the bias has ended, which it cannot while its owner is preempted in its window.
    fn wait_for_admission(&self, limit: Option<Duration>) -> bool {
        const NAP: Duration = Duration::from_micros(100);
        let (start, mut was_gone) = (Instant::now(), false);
        loop {
            match self.bias.admit::<Membarrier>(thread_id()) {
                Err(Delay::Window(owner))
                    if !was_gone && limit.is_none_or(|it| start.elapsed() < it) =>
                {
                    was_gone = is_gone(owner);
                    // Waiting for a spare word in the owner's name lends it our priority.
                    let spare = AtomicU32::new(owner);
                    if was_gone
                        || !kernel_hands_over()
                        || futex(&spare, libc::FUTEX_LOCK_PI, 0, deadline(NAP)) != libc::ETIMEDOUT
                    {
                        futex(&AtomicU32::new(0), libc::FUTEX_WAIT, 0, Some(NAP));
                    }
                }
                admission => return admission.is_ok(),
            }
        }
    }

    /// Fails if this thread holds the lock, if the holder waits for this thread or is gone, if
    /// this thread must give way to one that ends it, and after `limit`.
    #[cold]
    pub fn wait(&self, limit: Option<Duration>) -> bool {
        if self.is_ours() || self.is_abandoned.load(Relaxed) || !self.wait_for_admission(limit) {
            return false;
        } else if !kernel_hands_over() {
            return self.wait_plainly(limit);
        } else if FORKS.load(Relaxed) != 0 && self.holder_is_gone() {
            // The kernel would wait for the parent's thread, which never frees the child's copy.
            return false;
        }
        let start = Instant::now();
        let left = || limit.map_or(Duration::MAX, |limit| limit.saturating_sub(start.elapsed()));
        loop {
            match lock_within(&self.word, left().min(duty::longest_sleep(start.elapsed()))) {
                0 => {
                    if self.word.load(Acquire) & libc::FUTEX_OWNER_DIED != 0 {
                        self.is_abandoned.store(true, Relaxed);
                    }
                    return self.keep();
                }
                libc::EINTR | libc::EAGAIN => {}
                libc::ETIMEDOUT if !left().is_zero() && !duty::must_give_way() => {}
                _ => return false,
            }
        }
    }

    /// Waits without the kernel's help, so it lends no priority and sees no circle of waiters.
    fn wait_plainly(&self, limit: Option<Duration>) -> bool {
        const LOOK_FOR_HOLDER: Duration = Duration::from_millis(100);
        let start = Instant::now();
        while !self.try_lock() {
            let left = limit.unwrap_or(Duration::MAX).saturating_sub(start.elapsed());
            if left.is_zero() || self.holder_is_gone() {
                return false;
            }
            let seen = self.word.load(Relaxed);
            let marked = seen | libc::FUTEX_WAITERS;
            if seen != 0 && self.word.compare_exchange(seen, marked, Relaxed, Relaxed).is_ok() {
                futex(&self.word, libc::FUTEX_WAIT, marked, Some(left.min(LOOK_FOR_HOLDER)));
            }
        }
        true
    }

    #[inline(always)]
    pub fn unlock(&self) {
        if is_alone() {
            return self.word.store(0, Release);
        }
        let thread = THREAD_ID.get();
        // An atomic step needs no admission here: an owner stores nothing in a word that another holds.
        let is_free =
            self.bias.alone::<Membarrier, _>(thread, || change_plainly(&self.word, thread, 0));
        if !is_free
            .unwrap_or_else(|| self.word.compare_exchange(thread, 0, Release, Relaxed).is_ok())
        {
            self.hand_over();
        }
    }

    #[cold]
    fn hand_over(&self) {
        if !kernel_hands_over() {
            self.word.store(0, Release);
            // All of them, because the mark that stood for the others is gone.
            futex(&self.word, libc::FUTEX_WAKE, i32::MAX as u32, None);
            return;
        }
        // The kernel's store releases as well, but neither Rust's model nor a sanitizer sees it.
        self.word.fetch_or(0, Release);
        if futex(&self.word, libc::FUTEX_UNLOCK_PI, 0, None) == libc::EPERM {
            // This process was forked off inside a callback, and has no other thread.
            self.word.store(0, Release);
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
