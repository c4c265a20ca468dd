//! A queue that many threads fill, and a thread that drains it into a publisher.

use super::{PublishError, Publisher, Writer, unpoisoned};
use crate::error::require;
use crate::queue::{self, OwnedConsumer, OwnedProducer};
use crate::time::{Clock, TIME_UNKNOWN};
use crate::{Error, MAX_MESSAGE_LEN, Protect, copy_prefix};
use core::any::Any;
use core::panic::AssertUnwindSafe;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU64};
use core::time::Duration;
use std::boxed::Box;
use std::panic::catch_unwind;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};

/// In the queue, the time of the enqueue comes before each payload.
const STAMP_LEN: usize = 8;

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

struct State {
    producer: OwnedProducer,
    accepting: bool,
    started: bool,
    /// How many stops are waiting for the queue to drain.
    stopping: usize,
    gave_up: bool,
    exiting: bool,
    asleep: bool,
    accepted: u64,
    refused: u64,
}

struct Shared {
    state: Mutex<State>,
    wake_worker: Condvar,
    wake_stoppers: Condvar,
    /// Tells the thread to look at the state again before its next message.
    look_again: AtomicBool,
    delivered: AtomicU64,
    failed: AtomicU64,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        unpoisoned(self.state.lock())
    }

    fn finished(&self) -> u64 {
        // Pairs with the release in `count`: who sees the count sees what the callbacks did.
        self.delivered.load(Acquire) + self.failed.load(Acquire)
    }

    fn tell_to_exit(&self) -> MutexGuard<'_, State> {
        let mut state = self.lock();
        (state.accepting, state.exiting) = (false, true);
        self.state_changed();
        state
    }

    fn state_changed(&self) {
        self.look_again.store(true, Relaxed);
        self.wake_worker.notify_one();
    }
}

/// Takes messages from many threads and publishes them in order, on a thread of its own.
///
/// It owns its publisher: a direct publish in between would force queued stamps forward and so
/// hide their age. It accepts messages from its creation, and writes them once it is started.
/// Dropping it delivers what is queued, unless the last stop ran out of time.
pub struct Worker<P, C> {
    shared: Arc<Shared>,
    clock: C,
    thread: Option<JoinHandle<P>>,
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
        Self::taking(&mut Some(publisher), depth, max_len, on_failure)
    }

    /// Like `new`, but leaves the publisher where it is on an error.
    pub(crate) fn taking(
        publisher: &mut Option<Publisher<S, W, B, C>>,
        depth: usize,
        max_len: usize,
        mut on_failure: impl FnMut(Failure<W::Error>, &[u8]) + Send + 'static,
    ) -> Result<Self, Error> {
        let clock = publisher.as_ref().ok_or(Error::InUse)?.clock().clone();
        require(max_len <= MAX_MESSAGE_LEN - STAMP_LEN, Error::BadQueueMaxLen)?;
        let (producer, consumer) = queue::owned(depth, STAMP_LEN + max_len)?;
        let shared = Arc::new(Shared {
            state: Mutex::new(State {
                producer,
                accepting: true,
                started: false,
                stopping: 0,
                gave_up: false,
                exiting: false,
                asleep: false,
                accepted: 0,
                refused: 0,
            }),
            wake_worker: Condvar::new(),
            wake_stoppers: Condvar::new(),
            look_again: AtomicBool::new(false),
            delivered: AtomicU64::new(0),
            failed: AtomicU64::new(0),
        });

        let handover = Arc::new(Mutex::new(publisher.take()));
        let (theirs, their_handover) = (shared.clone(), handover.clone());
        let spawned = thread::Builder::new().name("nros-worker".into()).spawn(move || {
            let mut publisher = unpoisoned(their_handover.lock()).take().expect("handed over once");
            run(&theirs, consumer, &mut on_failure, |payload, stamp_ns| {
                publisher.publish_at(payload, stamp_ns).map(drop)
            });
            publisher
        });
        let thread = spawned.map_err(|_| {
            *publisher = unpoisoned(handover.lock()).take();
            Error::OutOfResources
        })?;
        Ok(Self { shared, clock, thread: Some(thread) })
    }
}

impl<P, C: Clock> Worker<P, C> {
    /// Queues a copy of `payload`, whose age counts from now. A refused payload uses no counter.
    pub fn enqueue(&self, payload: &[u8]) -> Result<(), Error> {
        let mut state = self.shared.lock();
        let outcome = require(state.accepting, Error::Stopped).and_then(|()| {
            let (mut producer, len) = (state.producer.get(), STAMP_LEN + payload.len());
            let mut room = producer.reserve(len)?;
            // The clock is read under the lock, so that stamps are in the queue's order.
            let now_ns = self.clock.now_ns();
            require(now_ns != TIME_UNKNOWN, Error::ClockFailed)?;
            copy_prefix(&mut room, &now_ns.to_ne_bytes());
            copy_prefix(&mut room[STAMP_LEN..], payload);
            room.commit(len)
        });
        *if outcome.is_ok() { &mut state.accepted } else { &mut state.refused } += 1;
        if state.started && core::mem::take(&mut state.asleep) {
            drop(state);
            self.shared.wake_worker.notify_one();
        }
        outcome
    }
}

impl<P, C> Worker<P, C> {
    /// Starts writing, and accepts messages again after a stop. Starting again does nothing.
    pub fn start(&self) {
        let mut state = self.shared.lock();
        (state.accepting, state.started, state.gave_up) = (!state.exiting, true, false);
        self.shared.state_changed();
    }

    /// Refuses further messages, and waits until each accepted one is delivered or reported. The
    /// worker's own callbacks would wait for themselves, and get [`Error::Busy`].
    pub fn stop(&self) -> Result<(), Error> {
        self.stop_within(Duration::MAX).map(drop)
    }

    /// Like [`stop`](Self::stop), for at most `limit`. Gives how many messages remain, one that is
    /// being written included. The others stay queued for the next start or stop.
    pub fn stop_within(&self, limit: Duration) -> Result<u64, Error> {
        require(!self.is_own_thread(), Error::Busy)?;
        let shared = &*self.shared;
        let mut state = shared.lock();
        (state.accepting, state.started) = (false, false);
        state.stopping += 1;
        shared.state_changed();

        let accepted = state.accepted;
        (state, _) = unpoisoned(
            shared.wake_stoppers.wait_timeout_while(state, limit, |_| shared.finished() < accepted),
        );
        let remaining = accepted.saturating_sub(shared.finished());
        state.stopping -= 1;
        state.gave_up = remaining > 0 && !state.started;
        shared.state_changed();
        Ok(remaining)
    }

    /// The counts.
    pub fn stats(&self) -> WorkerStats {
        let mut state = self.shared.lock();
        let (delivered, failed) =
            (self.shared.delivered.load(Acquire), self.shared.failed.load(Acquire));
        WorkerStats {
            accepted: state.accepted,
            refused: state.refused,
            delivered,
            failed,
            pending: state.accepted - delivered - failed,
            high_water_mark: state.producer.get().stats().high_water_mark.into(),
        }
    }

    /// Ends the worker as dropping it would, and gives the publisher back.
    pub fn into_publisher(mut self) -> Result<P, Error> {
        self.finish()?;
        self.thread.take().and_then(|thread| thread.join().ok()).ok_or(Error::Stopped)
    }

    /// Tells the thread to end, and waits until it has made its last callback.
    pub(crate) fn finish(&self) -> Result<(), Error> {
        require(!self.is_own_thread(), Error::Busy)?;
        let shared = &*self.shared;
        let mut state = shared.tell_to_exit();
        state.stopping += 1;
        drop(shared.wake_stoppers.wait_while(state, |state| shared.finished() < state.accepted));
        Ok(())
    }

    fn is_own_thread(&self) -> bool {
        self.thread.as_ref().is_some_and(|ours| ours.thread().id() == thread::current().id())
    }
}

impl<P, C> Drop for Worker<P, C> {
    fn drop(&mut self) {
        drop(self.shared.tell_to_exit());
        // A callback that drops the last handle leaves the thread to finish by itself.
        if !self.is_own_thread() {
            drop(self.thread.take().map(JoinHandle::join));
        }
    }
}

fn run<E>(
    shared: &Shared,
    mut consumer: OwnedConsumer,
    on_failure: &mut impl FnMut(Failure<E>, &[u8]),
    mut publish: impl FnMut(&[u8], i64) -> Result<(), PublishError<E>>,
) {
    let count = |count: &AtomicU64| count.store(count.load(Relaxed) + 1, Release);
    let mut consumer = consumer.get();
    loop {
        let mut state = shared.lock();
        if state.stopping > 0 {
            shared.wake_stoppers.notify_all();
        }
        while consumer.peek().is_err() || !(state.started || state.stopping > 0 || state.exiting) {
            if state.exiting {
                return;
            }
            state.asleep = true;
            state = unpoisoned(shared.wake_worker.wait(state));
        }
        state.asleep = false;
        let abandon = state.exiting && state.gave_up;
        // While a stop waits, it hears of every message: a start may keep the queue from emptying.
        shared.look_again.store(state.stopping > 0, Relaxed);
        drop(state);

        while let Ok(entry) = consumer.peek() {
            let (stamp, payload) =
                entry.split_first_chunk().expect("every entry starts with a stamp");
            let outcome = if abandon {
                Err(Failure::Abandoned)
            } else {
                catch_unwind(AssertUnwindSafe(|| publish(payload, i64::from_ne_bytes(*stamp))))
                    .map_err(Failure::Panic)
                    .and_then(|outcome| outcome.map_err(Failure::Publish))
            };
            let counter = if outcome.is_ok() { &shared.delivered } else { &shared.failed };
            if let Err(failure) = outcome {
                // The panic hook has reported a panic in the callback, and the count still shows.
                drop(catch_unwind(AssertUnwindSafe(|| on_failure(failure, payload))));
            }
            entry.release();
            count(counter);
            if shared.look_again.load(Relaxed) {
                break;
            }
        }
    }
}
