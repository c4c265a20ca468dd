//! Every interleaving of a biased lock's owner with the threads that end its bias:
//! `RUSTFLAGS="--cfg loom" cargo test --release --test loom_bias`.
#![cfg(loom)]

#[path = "../src/sync/bias.rs"]
mod bias;

use bias::{Barrier, Bias, Delay};
use loom::sync::Arc;
use loom::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use loom::sync::atomic::{AtomicU32, fence};
use loom::{cell::UnsafeCell, thread};

/// What `membarrier` and a compiler fence promise together, or with `false` nothing.
struct Fences<const ORDERS: bool>;

impl<const ORDERS: bool> Barrier for Fences<ORDERS> {
    fn light() {
        Self::heavy();
    }

    fn heavy() -> bool {
        if ORDERS {
            fence(SeqCst);
        }
        true
    }
}

struct Lock {
    bias: Bias,
    word: AtomicU32,
    /// Loom fails if two threads reach it without one coming first.
    value: UnsafeCell<u32>,
}

impl Lock {
    /// Adds 1 if the lock is free, and says whether it was.
    fn try_add<B: Barrier>(&self, thread: u32) -> bool {
        let change = |from, to| {
            let is_due = self.word.load(Acquire) == from;
            is_due.then(|| self.word.store(to, Release)).is_some()
        };
        let exchange = |from, to| self.word.compare_exchange(from, to, AcqRel, Relaxed).is_ok();
        let is_taken = self.bias.alone::<B, _>(thread, || change(0, thread));
        if !is_taken.unwrap_or_else(|| self.bias.admit::<B>(thread).is_ok() && exchange(0, thread))
        {
            return false;
        }
        // SAFETY: the lock is held, which is what loom checks.
        self.value.with_mut(|value| unsafe { *value += 1 });
        let is_free = self.bias.alone::<B, _>(thread, || change(thread, 0));
        assert!(is_free.unwrap_or_else(|| exchange(thread, 0)));
        true
    }
}

fn explore<B: Barrier>(is_claimed: bool, others: u32) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = (others > 1).then_some(2);
    model.check(move || {
        let lock = Arc::new(Lock { bias: Bias::unclaimed(), word: 0.into(), value: 0.into() });
        let mut added = u32::from(is_claimed && lock.try_add::<B>(1));
        let spawn = |thread| {
            let lock = lock.clone();
            thread::spawn(move || lock.try_add::<B>(thread))
        };
        let threads: Vec<_> = (2..2 + others).map(spawn).collect();
        added += u32::from(lock.try_add::<B>(1));
        added += threads.into_iter().map(|it| u32::from(it.join().unwrap())).sum::<u32>();

        assert!(lock.try_add::<B>(9), "a lock that nobody uses is free");
        // SAFETY: every other thread has ended.
        assert_eq!(lock.value.with(|value| unsafe { *value }), added + 1);
    });
}

#[test]
fn one_thread_at_a_time_has_the_lock_while_its_bias_begins_and_ends() {
    for (is_claimed, others) in [(true, 1), (false, 1), (true, 2)] {
        explore::<Fences<true>>(is_claimed, others);
    }
}

#[test]
#[should_panic]
fn without_the_barrier_two_have_it() {
    explore::<Fences<false>>(true, 1);
}

#[test]
fn after_a_failed_barrier_only_the_owner_ends_the_bias() {
    struct Refused;
    impl Barrier for Refused {
        fn light() {}
        fn heavy() -> bool {
            false
        }
    }
    loom::model(|| {
        let bias = Bias::unclaimed();
        let admitted = [1, 2, 2, 1, 2].map(|thread| bias.admit::<Refused>(thread));
        assert_eq!(
            admitted,
            [Ok(()), Err(Delay::NoBarrier), Err(Delay::NoBarrier), Ok(()), Ok(())]
        );
    });
}
