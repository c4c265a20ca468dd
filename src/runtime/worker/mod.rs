//! A queue that many threads fill, and a thread that drains it into a publisher.

mod shared;

use super::{PublishError, Publisher, Receipt, Writer};
use crate::error::require;
use crate::queue::{self, StatsHandle};
use crate::sync::{Process, Refuse};
use crate::time::{Clock, TIME_UNKNOWN};
use crate::{Error, MAX_MESSAGE_LEN, Protect, copy_prefix};
use core::sync::atomic::Ordering::{Acquire, Release};
use core::time::Duration;
pub use shared::Failure;
use shared::Shared;
use std::thread::{self, JoinHandle};
use std::{sync::Arc, vec::Vec};

/// In the queue, the time of the enqueue comes before each payload.
const STAMP_LEN: usize = 8;

/// A worker's counts. Every accepted message is delivered, failed or still pending.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct WorkerStats {
    /// Messages that the queue took.
    pub accepted: u64,
    /// Messages that it refused: full, too long, stopped, or without a time.
    pub refused: u64,
    /// Messages that the transport took.
    pub delivered: u64,
    /// Messages that were reported as failures.
    pub failed: u64,
    /// Messages that are queued or being written.
    pub pending: u64,
    /// The most that were ever queued at once.
    pub high_water_mark: u64,
}

/// Takes messages from many threads and publishes them in order, on a thread of its own.
///
/// It owns its publisher: a direct publish in between would overtake queued messages that have
/// earlier stamps. It accepts messages from its creation, and writes them once it is started.
/// Dropping it delivers what is queued, unless the last stop ran out of time.
pub struct Worker<P, C> {
    shared: Arc<Shared>,
    queue: StatsHandle,
    clock: C,
    pub(crate) process: Process,
    thread: Option<JoinHandle<Result<P, Error>>>,
}

impl<S, W, B, C> Worker<Publisher<S, W, B, C>, C>
where
    S: Protect + Send + 'static,
    W: Writer + Send + 'static,
    B: AsMut<[u8]> + Send + 'static,
    C: Clock + Clone + Send + 'static,
{
    /// A worker for `depth` payloads (0 means 64) of up to `max_len` bytes. It allocates now and
    /// never again. `on_failure` gets each accepted payload that is not delivered.
    pub fn new(
        publisher: Publisher<S, W, B, C>,
        depth: usize,
        max_len: usize,
        on_failure: impl FnMut(Failure<W::Error>, &[u8]) + Send + 'static,
    ) -> Result<Self, Error> {
        let clock = publisher.clock().clone();
        Self::spawn(publisher, Publisher::publish_at, clock, depth, max_len, on_failure)
    }
}

impl<P, C: Clock> Worker<P, C> {
    /// Queues a copy of `payload`, whose age counts from now. A refused payload uses no counter.
    pub fn enqueue(&self, payload: &[u8]) -> Result<(), Error> {
        self.enqueue_with(Ok(payload), || self.clock.now_ns())
    }
}

impl<P, C> Worker<P, C> {
    /// A worker that hands each payload and its stamp to `publish`.
    pub(crate) fn spawn<E>(
        mut publisher: P,
        publish: impl Fn(&mut P, &[u8], i64) -> Result<Receipt, PublishError<E>> + Send + 'static,
        clock: C,
        depth: usize,
        max_len: usize,
        on_failure: impl FnMut(Failure<E>, &[u8]) + Send + 'static,
    ) -> Result<Self, Error>
    where
        P: Send + 'static,
    {
        require(max_len <= MAX_MESSAGE_LEN - STAMP_LEN, Error::BadQueueMaxLen)?;
        let (producer, consumer) = queue::owned(depth, STAMP_LEN + max_len)?;
        let (queue, mut hand) = (producer.stats_handle(), Vec::new());
        hand.try_reserve_exact(STAMP_LEN + max_len).map_err(|_| Error::OutOfResources)?;
        let shared = Arc::new(Shared::new(producer, consumer));
        let theirs = shared.clone();
        let run = move || {
            theirs.run(hand, |payload, ns| publish(&mut publisher, payload, ns), on_failure)?;
            Ok(publisher)
        };
        let thread = thread::Builder::new().name("nros-worker".into()).spawn(run);
        let thread = Some(thread.map_err(|_| Error::OutOfResources)?);
        Ok(Self { shared, queue, clock, process: Process::current(), thread })
    }

    /// A payload that is an error is counted as refused.
    pub(crate) fn enqueue_with(
        &self,
        payload: Result<&[u8], Error>,
        now_ns: impl FnOnce() -> i64,
    ) -> Result<(), Error> {
        self.process.check()?;
        let (mut intake, counts) = (self.shared.intake.lock()?, &self.shared.counts);
        let (mode, producer) = &mut *intake;
        let outcome = require(!mode.stopped && !mode.exiting, Error::Stopped).and_then(|()| {
            let (mut producer, payload) = (producer.get(), payload?);
            let mut room = producer.reserve(STAMP_LEN + payload.len())?;
            // The clock is read under the lock, so that stamps are in the queue's order.
            let now_ns = now_ns();
            require(now_ns != TIME_UNKNOWN, Error::ClockFailed)?;
            copy_prefix(&mut room, &now_ns.to_ne_bytes());
            copy_prefix(&mut room[STAMP_LEN..], payload);
            // Before the thread can see it, so that no more are ever finished than accepted.
            counts.accepted.fetch_add(1, Release);
            room.commit(STAMP_LEN + payload.len())
        });
        counts.refused.fetch_add(outcome.is_err().into(), Release);
        if mode.started && core::mem::take(&mut mode.asleep) {
            drop(intake);
            self.shared.wake_worker.notify();
        }
        outcome
    }

    /// Starts writing, and accepts messages again after a stop. Starting again does nothing.
    pub fn start(&self) {
        // It fails only in a forked child or in the clock, where every enqueue says so too.
        self.try_start().unwrap_or_default();
    }

    pub(crate) fn try_start(&self) -> Result<(), Error> {
        self.process.check()?;
        self.shared.change(|mode| (mode.stopped, mode.started, mode.gave_up) = (false, true, false))
    }

    /// Refuses further messages, and waits until each accepted one is delivered or reported. The
    /// worker's own callbacks, and a caller that one of them waits for, get [`Error::Busy`].
    pub fn stop(&self) -> Result<(), Error> {
        self.stop_within(Duration::MAX).map(drop)
    }

    /// Like [`stop`](Self::stop), for at most `limit`. Gives how many messages remain, one that is
    /// being written included. The others stay queued for the next start or stop.
    pub fn stop_within(&self, limit: Duration) -> Result<u64, Error> {
        self.may_wait()?;
        let accepted = self.shared.change(|mode| {
            (mode.stopped, mode.started, mode.stopping) = (true, false, mode.stopping + 1);
            self.shared.counts.accepted.load(Acquire)
        })?;
        let remaining = self.shared.wait_for(accepted, limit, Refuse::Waiter);
        self.shared.change(|mode| {
            (mode.stopping, mode.gave_up) = (mode.stopping - 1, remaining != Ok(0) && !mode.started)
        })?;
        remaining
    }

    /// The counts. It waits for nothing.
    pub fn stats(&self) -> WorkerStats {
        let shared::Counts { accepted, refused, delivered, failed } = &self.shared.counts;
        let [delivered, failed, accepted, refused] =
            [delivered, failed, accepted, refused].map(|count| count.load(Acquire));
        let (pending, high_water_mark) =
            (accepted - delivered - failed, self.queue.get().high_water_mark.into());
        WorkerStats { accepted, refused, delivered, failed, pending, high_water_mark }
    }

    /// Ends the worker as dropping it would, and gives the publisher back.
    pub fn into_publisher(mut self) -> Result<P, Error> {
        self.finish(Duration::MAX)?;
        self.thread.take().and_then(|thread| thread.join().ok()).ok_or(Error::Stopped)?
    }

    /// Ends the worker from inside one of its thread's callbacks, after which the thread makes no other.
    #[cfg(feature = "ffi")]
    pub(crate) fn abandon<E>(
        &self,
        mut on_failure: impl FnMut(Failure<E>, &[u8]),
    ) -> Result<(), Error> {
        self.shared.change(|mode| mode.exiting = true)?;
        while self.shared.step(&mut Vec::new(), |_, _| Err(Failure::Abandoned), &mut on_failure)? {}
        self.shared.is_mute.store(true, Release);
        Ok(())
    }

    /// Tells the thread to end, and waits until it has made its last callback. If the last stop ran
    /// out of time, a write may be stuck, and the wait lasts at most `patience`.
    pub(crate) fn finish(&self, patience: Duration) -> Result<(), Error> {
        self.may_wait()?;
        let gave_up = self.shared.change(|mode| {
            mode.exiting = true;
            mode.gave_up
        })?;
        let limit = if gave_up { patience } else { Duration::MAX };
        let refuse = if patience == Duration::MAX { Refuse::Thread } else { Refuse::Waiter };
        let accepted = self.shared.counts.accepted.load(Acquire);
        require(self.shared.wait_for(accepted, limit, refuse)? == 0, Error::Busy)
    }

    pub(crate) fn may_wait(&self) -> Result<(), Error> {
        let is_own = |ours: &JoinHandle<_>| ours.thread().id() == thread::current().id();
        self.process.check().and(require(!self.thread.as_ref().is_some_and(is_own), Error::Busy))
    }
}

impl<P, C> Drop for Worker<P, C> {
    fn drop(&mut self) {
        match self.finish(Duration::MAX) {
            Err(Error::Forked) => core::mem::forget(self.thread.take()),
            // A callback that drops the last handle leaves the thread to finish by itself.
            Err(_) => drop(self.shared.change(|mode| mode.exiting = true)),
            Ok(()) => drop(self.thread.take().map(JoinHandle::join)),
        }
    }
}
