//! What a worker's thread and its callers share, and the thread's loop.

use super::Failure;
use crate::Error;
use crate::queue::{OwnedConsumer, OwnedProducer};
use crate::runtime::PublishError;
use crate::sync::{Guard, Lock, Signal};
use core::panic::AssertUnwindSafe;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU64};
use core::time::Duration;
use std::{panic::catch_unwind, time::Instant, vec::Vec};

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

pub(super) struct Shared<P> {
    pub intake: Lock<(Mode, OwnedProducer)>,
    /// Held while a message is written, and not while its failure is reported.
    pub desk: Lock<(Option<P>, OwnedConsumer)>,
    pub counts: Counts,
    pub wake_worker: Signal,
    pub wake_stoppers: Signal,
    /// Tells the thread to look at the mode again before its next message.
    pub look_again: AtomicBool,
}

pub(super) type Publish<P, E> = fn(&mut P, &[u8], i64) -> Result<(), PublishError<E>>;

impl<P> Shared<P> {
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
    pub fn wait_for(&self, accepted: u64, limit: Duration) -> Result<u64, Error> {
        let start = Instant::now();
        loop {
            let intake: Guard<_> = self.intake.lock()?;
            let remaining = accepted.saturating_sub(self.finished());
            match limit.checked_sub(start.elapsed()) {
                Some(limit) if remaining > 0 => self.wake_stoppers.wait(intake, Some(limit)),
                _ => return Ok(remaining),
            }
        }
    }

    pub fn run<E>(
        &self,
        publish: Publish<P, E>,
        mut copy: Vec<u8>,
        mut on_failure: impl FnMut(Failure<E>, &[u8]),
    ) -> Result<(), Error> {
        loop {
            let mut intake = self.intake.lock()?;
            let mode = &mut intake.0;
            if mode.stopping > 0 || mode.exiting {
                self.wake_stoppers.notify();
            }
            let is_empty = self.finished() == self.counts.accepted.load(Relaxed);
            mode.asleep = is_empty || !(mode.started || mode.stopping > 0 || mode.exiting);
            if mode.asleep && mode.exiting {
                return Ok(());
            } else if mode.asleep {
                self.wake_worker.wait(intake, None);
                continue;
            }
            let publish = Some(publish).filter(|_| !(mode.exiting && mode.gave_up));
            // While a stop waits, it hears of every message: a start may keep the queue from emptying.
            self.look_again.store(mode.stopping > 0, Relaxed);
            drop(intake);
            while self.step(publish, &mut copy, &mut on_failure)? {
                if self.look_again.load(Relaxed) {
                    break;
                }
            }
        }
    }

    /// Publishes the oldest message, or abandons it, and says whether there was one.
    pub fn step<E>(
        &self,
        publish: Option<Publish<P, E>>,
        copy: &mut Vec<u8>,
        on_failure: &mut impl FnMut(Failure<E>, &[u8]),
    ) -> Result<bool, Error> {
        let mut desk = self.desk.lock()?;
        let (publisher, consumer) = &mut *desk;
        let mut consumer = consumer.get();
        let Ok(entry) = consumer.peek() else { return Ok(false) };
        let (stamp, payload) = entry.split_first_chunk().expect("every entry starts with a stamp");
        let outcome =
            publish.zip(publisher.as_mut()).map_or(Err(Failure::Abandoned), |(publish, to)| {
                catch_unwind(AssertUnwindSafe(|| publish(to, payload, i64::from_ne_bytes(*stamp))))
                    .map_err(Failure::Panic)
                    .and_then(|outcome| outcome.map_err(Failure::Publish))
            });
        let count = if outcome.is_ok() { &self.counts.delivered } else { &self.counts.failed };
        copy.clear();
        copy.extend_from_slice(if outcome.is_ok() { &[] } else { payload });
        entry.release();
        drop(desk);
        if let Err(failure) = outcome {
            // The panic hook has reported a panic in the callback, and the count still shows.
            drop(catch_unwind(AssertUnwindSafe(|| on_failure(failure, copy))));
        }
        count.fetch_add(1, Release);
        Ok(true)
    }
}
