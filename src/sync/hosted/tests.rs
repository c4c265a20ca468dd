//! The end of a bias, on the real kernel.

use super::*;
use std::sync::mpsc::channel;
use std::{thread, vec::Vec};

/// A lock that is biased to this thread, where the kernel allows that.
fn owned() -> Option<RawLock> {
    let lock = RawLock::biased();
    assert_eq!(lock.bias.admit::<Membarrier>(thread_id()), Ok(()));
    Membarrier::is_available().then_some(lock)
}

#[test]
fn no_update_is_lost_while_biases_end() {
    const TURNS: u32 = 50;
    let locks: Vec<_> = (0..30_000).map(|_| (RawLock::biased(), AtomicU32::new(0))).collect();
    let arrivals = AtomicU32::new(0);
    let run = || {
        for (round, (lock, count)) in (1..).zip(&locks) {
            // They start together where both have a core, and go on in any case.
            arrivals.fetch_add(1, Relaxed);
            _ = (0..100_000).find(|_| arrivals.load(Relaxed) >= 2 * round);
            for _ in 0..TURNS {
                assert!(lock.try_lock() || lock.wait(None));
                count.store(count.load(Relaxed) + 1, Relaxed);
                lock.unlock();
            }
        }
    };
    thread::scope(|scope| _ = [scope.spawn(run), scope.spawn(run)]);
    assert!(locks.iter().all(|(_, count)| count.load(Relaxed) == 2 * TURNS));
}

#[test]
fn an_owner_in_its_window_keeps_others_out_until_it_leaves() {
    let Some(lock) = &owned() else { return };
    let (tell, hear) = channel();
    thread::scope(|scope| {
        let stopped = lock.bias.alone::<Membarrier, _>(thread_id(), || {
            let other = scope.spawn(move || {
                tell.send([lock.try_lock(), lock.wait(Some(Duration::from_millis(1)))]).unwrap();
                lock.wait(None).then(|| lock.unlock())
            });
            (hear.recv().unwrap(), other)
        });
        let (was_taken, other) = stopped.unwrap();
        assert_eq!((was_taken, other.join().unwrap()), ([false; 2], Some(())));
    });
}

#[test]
fn a_signal_handler_leaves_the_window_open() {
    let Some(lock) = owned() else { return };
    let seen = lock.bias.alone::<Membarrier, _>(thread_id(), || {
        lock.try_lock().then(|| lock.unlock()).unwrap();
        thread::scope(|scope| scope.spawn(|| lock.try_lock()).join().unwrap())
    });
    assert_eq!(seen, Some(false));
}

#[test]
fn nobody_waits_for_an_owner_that_ended_in_its_window() {
    let lock = RawLock::biased();
    let end_in_window = || {
        _ = lock.bias.admit::<Membarrier>(thread_id());
        lock.bias.alone::<Membarrier, _>(thread_id(), || {
            std::panic::resume_unwind(std::boxed::Box::new(()))
        })
    };
    let has_ended = thread::scope(|scope| scope.spawn(end_in_window).join().is_err());
    assert_eq!(lock.wait(None), !has_ended);
}

#[test]
fn an_owner_in_its_window_inherits_priority() {
    const URGENT: i32 = 7;
    let priority = || {
        let stat = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        stat.rsplit(')').next().unwrap().split(' ').nth(16).unwrap().parse::<i32>().unwrap()
    };
    let Some(lock) = &owned().filter(|_| kernel_hands_over()) else { return };
    let (tell, hear) = channel();
    let wait_urgently = move || {
        // SAFETY: all zeros is a `sched_param`, and the pointer is valid for the call.
        let is_urgent = unsafe {
            let mut parameters: libc::sched_param = core::mem::zeroed();
            parameters.sched_priority = URGENT;
            libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_FIFO, &parameters) == 0
        };
        tell.send(is_urgent).unwrap();
        lock.wait(None).then(|| lock.unlock()).unwrap();
    };
    let inherits = thread::scope(|scope| {
        lock.bias.alone::<Membarrier, _>(thread_id(), || {
            scope.spawn(wait_urgently);
            // Where SCHED_FIFO is refused there is nothing to inherit.
            !hear.recv().unwrap() || (0..1_000_000).any(|_| priority() == -1 - URGENT)
        })
    });
    assert_eq!(inherits, Some(true));
}
