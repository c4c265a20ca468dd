//! What a worker's thread and its callers share, and the thread's loop.

use crate::Error;
use crate::queue::{OwnedConsumer, OwnedProducer};
use crate::runtime::{PublishError, Receipt};
use crate::sync::{Duty, Lock, Refuse, Signal};
use core::any::Any;
use core::ops::ControlFlow;
use core::panic::AssertUnwindSafe;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU64};
use core::time::Duration;
use std::{boxed::Box, panic::catch_unwind, vec::Vec};

/// Why an accepted message was not delivered.
#[derive(Debug)]
pub enum Failure<E> {
    /// The publisher refused it, or the write failed.
    Publish(PublishError<E>),
    /// The transport panicked, with this value.
    Panic(Box<dyn Any + Send>),
    /// A stop ran out of time, and the worker was dropped before it ran again.
    Abandoned,
}

#[derive(Default)]
pub(super) struct Mode {
    pub stopped: bool,
    pub started: bool,
    /// How many stops are waiting for the queue to drain.
    pub stopping: usize,
    pub gave_up: bool,
    pub exiting: bool,
    pub asleep: bool,
}

#[derive(Default)]
pub(super) struct Counts {
    pub accepted: AtomicU64,
    pub refused: AtomicU64,
    pub delivered: AtomicU64,
    pub failed: AtomicU64,
}

pub(super) struct Shared {
    pub intake: Lock<(Mode, OwnedProducer)>,
    /// Not held during a callback, which may empty the queue.
    consumer: Lock<OwnedConsumer>,
    pub counts: Counts,
    pub wake_worker: Signal,
    duty: Duty,
    /// Tells the thread to look at the mode again before its next message.
    look_again: AtomicBool,
    /// Whether a callback has ended the worker, so that nobody is left to report to.
    pub is_mute: AtomicBool,
}

impl Shared {
    pub fn new(producer: OwnedProducer, consumer: OwnedConsumer) -> Self {
        Self {
            intake: Lock::new((Mode::default(), producer)),
            consumer: Lock::new(consumer),
            counts: Counts::default(),
            wake_worker: Signal::default(),
            duty: Duty::new(),
            look_again: false.into(),
            is_mute: false.into(),
        }
    }

    pub fn finished(&self) -> u64 {
        // Who sees a count sees what the callbacks did.
        self.counts.delivered.load(Acquire) + self.counts.failed.load(Acquire)
    }

    /// Changes the mode, and makes the thread look at it.
    pub fn change<T>(&self, change: impl FnOnce(&mut Mode) -> T) -> Result<T, Error> {
        let mut intake = self.intake.lock()?;
        let outcome = change(&mut intake.0);
        self.look_again.store(true, Relaxed);
        drop(intake);
        self.wake_worker.notify();
        Ok(outcome)
    }

    /// Waits for at most `limit` until this many messages are finished, and gives how many are not.
    pub fn wait_for(&self, accepted: u64, limit: Duration, refuse: Refuse) -> Result<u64, Error> {
        self.duty.wait_for(&self.intake, limit, refuse, || accepted.saturating_sub(self.finished()))
    }

    pub fn run<E>(
        &self,
        mut hand: Vec<u8>,
        mut publish: impl FnMut(&[u8], i64) -> Result<Receipt, PublishError<E>>,
        mut on_failure: impl FnMut(Failure<E>, &[u8]),
    ) -> Result<(), Error> {
        loop {
            let mut intake = self.intake.lock()?;
            let mode = &mut intake.0;
            if mode.stopping > 0 || mode.exiting {
                self.duty.notify();
            }
            let is_empty = self.finished() == self.counts.accepted.load(Relaxed);
            mode.asleep = is_empty || !(mode.started || mode.stopping > 0 || mode.exiting);
            if mode.asleep && mode.exiting {
                return Ok(());
            } else if mode.asleep {
                self.wake_worker.wait(intake, None);
                continue;
            }
            let abandons = mode.exiting && mode.gave_up;
            // While a stop waits, it hears of every message: a start may keep the queue from emptying.
            self.look_again.store(mode.stopping > 0, Relaxed);
            let _shift = self.duty.begin();
            drop(intake);
            let mut send = |payload: &[u8], stamp_ns| match abandons {
                true => Err(Failure::Abandoned),
                false => publish(payload, stamp_ns).map_err(Failure::Publish),
            };
            let goes_on = || !self.look_again.load(Relaxed);
            while self.step(&mut hand, &mut send, &mut on_failure)? && goes_on() {}
        }
    }

    /// Takes the oldest message in `hand` and sends it, and says whether there was one.
    pub fn step<E>(
        &self,
        hand: &mut Vec<u8>,
        send: impl FnOnce(&[u8], i64) -> Result<Receipt, Failure<E>>,
        on_failure: &mut impl FnMut(Failure<E>, &[u8]),
    ) -> Result<bool, Error> {
        hand.clear();
        self.consumer.lock()?.get().pop_batch(1, |entry| {
            hand.extend(entry);
            ControlFlow::Continue(())
        });
        let Some((stamp, payload)) = hand.split_first_chunk() else { return Ok(false) };
        let outcome = catch_unwind(AssertUnwindSafe(|| send(payload, i64::from_ne_bytes(*stamp))));
        let outcome = outcome.unwrap_or_else(|panic| Err(Failure::Panic(panic)));
        let count = if outcome.is_ok() { &self.counts.delivered } else { &self.counts.failed };
        if let (Err(failure), false) = (outcome, self.is_mute.load(Relaxed)) {
            // The panic hook has reported a panic in the callback, and the count still shows.
            drop(catch_unwind(AssertUnwindSafe(|| on_failure(failure, payload))));
        }
        count.fetch_add(1, Release);
        Ok(true)
    }
}
