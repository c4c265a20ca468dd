//! A queue that many threads fill, and a thread that drains it into a publisher. It sleeps when idle.
//! Every accepted message is delivered or reported, exactly once. Any thread may call a worker. In
//! a forked child its calls give NROS_SAFETY_FORKED.

use super::publisher::{self, nros_safety_publisher, nros_safety_receipt, report};
use super::registry::USES;
use super::time::nros_safety_clock;
use crate::ffi::prelude::*;
use crate::runtime::{Failure, Worker, WorkerStats};
use std::sync::Arc;

/// An accepted message that was not delivered.
#[repr(C)]
pub struct nros_safety_failure {
    /// The payload, which lasts for the call.
    pub payload: *const u8,
    pub payload_len: usize,
    pub receipt: nros_safety_receipt,
    /// What publishing it gave, or NROS_SAFETY_ABANDONED.
    pub result: nros_safety_result,
}

/// A worker's queue, and where its failures go.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct nros_safety_worker_config {
    /// How many messages may wait. The default is 64.
    pub depth: usize,
    /// The longest payload.
    pub max_len: usize,
    /// Required. Called on the worker's thread, which then goes on.
    pub on_failure:
        Option<unsafe extern "C" fn(context: *mut c_void, failure: *const nros_safety_failure)>,
    pub context: *mut c_void,
}

/// It is shared, because a callback may end the worker while another thread waits for it.
pub(crate) struct Running {
    worker: Worker<Sent<*const publisher::Stored>, ()>,
    /// A turn covers reading it and queueing, so that stamps are in the queue's order.
    clock: Turns<Sent<nros_safety_clock>>,
    config: Sent<nros_safety_worker_config>,
    publisher: Sent<*mut nros_safety_publisher>,
}

impl nros_safety_worker_config {
    fn report(self, failure: Failure<i32>, bytes: &[u8]) {
        let (receipt, outcome) = report(Err(match failure {
            Failure::Publish(error) => error,
            Failure::Panic(_) => Error::TransportFailed.into(),
            Failure::Abandoned => Error::Abandoned.into(),
        }));
        let (payload, payload_len, result) = (bytes.as_ptr(), bytes.len(), call(|| outcome));
        let failure = nros_safety_failure { payload, payload_len, receipt, result };
        // SAFETY: the header's contract.
        self.on_failure.inspect(|on_failure| unsafe { on_failure(self.context, &failure) });
    }
}

export!(
    /// A worker's state. It must stay where it was initialized.
    type nros_safety_worker = Pinned<Arc<Running>, Words<20>, Kind<14>>;

    /// Makes a worker, which accepts messages at once and writes them once it is started. It allocates
    /// its queue and its thread now, and nothing later. Until destroy the publisher is the worker's, and
    /// its calls give NROS_SAFETY_IN_USE: a direct publish would overtake what is queued. The
    /// publisher's clock is read by the threads that enqueue.
    fn nros_safety_worker_init(
        worker: *mut nros_safety_worker,
        publisher: *mut nros_safety_publisher,
        config: *const nros_safety_worker_config,
    ) {
        let (config, mut uses) = (Sent(*input(config)?), USES.lock()?);
        require(!uses.has(worker), Error::InUse)?;
        require(config.0.on_failure.is_some(), Error::NullPointer)?;
        let stored = Sent(publisher::unowned(publisher)?);
        let publish = |stored: &mut Sent<_>, payload: &[u8], stamp_ns| {
            publisher::send(stored.0, Some(stamp_ns), |buffer| {
                Ok(Outgoing::Payload { payload, buffer })
            })
        };
        let (depth, max_len) = (config.0.depth, config.0.max_len);
        let report = move |failure, bytes: &[u8]| config.get().report(failure, bytes);
        state::init(worker, || {
            let worker = Worker::spawn(stored, publish, (), depth, max_len, report)?;
            let clock = Turns::new(Sent((*stored.0).config.clock));
            Ok(Running { worker, clock, config, publisher: Sent(publisher) }.into())
        })?;
        (*stored.0).has_worker.store(true, Relaxed);
        uses.add(worker, publisher);
        Ok(())
    }

    /// Starts writing, and accepts messages again after a stop. Starting again does nothing.
    fn nros_safety_worker_start(worker: *mut nros_safety_worker) {
        find(worker)?.worker.try_start()
    }

    /// Queues a copy of `payload`, whose age counts from now. NROS_SAFETY_QUEUE_FULL,
    /// NROS_SAFETY_MESSAGE_TOO_LARGE and NROS_SAFETY_STOPPED are counted, and use no counter.
    fn nros_safety_worker_enqueue(worker: *mut nros_safety_worker, payload: *const u8, len: usize) {
        slice(payload, len.min(1))?;
        let running = Arc::as_ptr(state::shared(worker)?);
        (*running).worker.process.check()?;
        let life = Life::default();
        let mut turn = life.take(&raw const (*running).clock, Patience::Endless)?;
        let now_ns = turn.get()?.0.now_ns();
        life.check()?;
        (*running).worker.enqueue_with(message(payload, len), || now_ns)
    }

    /// Refuses further messages, and waits until each accepted one is delivered or reported. It is safe
    /// to repeat. The worker's own callbacks, and a caller that one of them waits for, get NROS_SAFETY_BUSY.
    fn nros_safety_worker_stop(worker: *mut nros_safety_worker) {
        find(worker)?.worker.stop()
    }

    /// Like stop, for at most `limit_ns`. `remaining` gets how many messages are left, one that is being
    /// written included. The others stay queued for the next start or stop.
    fn nros_safety_worker_stop_within(
        worker: *mut nros_safety_worker,
        limit_ns: u64,
        remaining: *mut u64,
    ) {
        let remaining = preset(remaining, 0)?;
        *remaining = find(worker)?.worker.stop_within(Duration::from_nanos(limit_ns))?;
        Ok(())
    }

    /// Reads the counts.
    fn nros_safety_worker_get_stats(worker: *const nros_safety_worker, stats: *mut WorkerStats) {
        let worker = &state::shared(worker)?.worker;
        worker.process.check().and_then(|()| put(stats, worker.stats()))
    }

    /// Delivers what is queued, frees the worker and gives the publisher back. If the last stop ran out
    /// of time, what is queued is reported as NROS_SAFETY_ABANDONED instead, and a write that is still
    /// stuck after 1 s gives NROS_SAFETY_BUSY: free the transport, and destroy again. No other thread
    /// may be in a call on this worker.
    fn nros_safety_worker_destroy(worker: *mut nros_safety_worker) {
        let running = find(worker)?;
        require(!running.clock.is_ours(), Error::Busy)?;
        running.worker.finish(Duration::from_secs(1)).and_then(|()| free(worker))
    }
);

unsafe fn find(worker: *mut nros_safety_worker) -> Result<Arc<Running>> {
    // SAFETY: the lock keeps the worker from leaving meanwhile.
    USES.lock().and_then(|_held| unsafe { state::shared(worker) }.cloned())
}

pub(super) unsafe fn end(worker: *mut nros_safety_worker) -> Result {
    find(worker)?.halt().and_then(|()| free(worker))
}

/// Makes the worker that has this publisher, if there is one, let go of it for good.
pub(super) fn halt_user_of(publisher: *mut nros_safety_publisher) -> Result {
    let uses = USES.lock()?;
    let worker = uses.users_of::<nros_safety_worker, _>(publisher).next();
    // SAFETY: a worker lives as long as it is in the list.
    let running = worker.map(|worker| unsafe { state::shared(worker) }.cloned());
    drop(uses);
    running.map_or(Ok(()), |running| running?.halt())?;
    USES.lock().map(|mut uses| uses.forget(publisher))
}

impl Running {
    fn halt(&self) -> Result {
        self.clock.end();
        if self.worker.may_wait() == Err(Error::Busy) {
            return self.worker.abandon(|failure, bytes| self.config.0.report(failure, bytes));
        }
        self.worker.finish(Duration::MAX)
    }
}

/// Frees a worker that has finished, and gives back its publisher, unless that has ended.
unsafe fn free(worker: *mut nros_safety_worker) -> Result {
    let mut uses = USES.lock()?;
    // SAFETY: without its tag the value is never read again, and a listed publisher lives.
    unsafe {
        let running = state::unseal(worker)?.read();
        if uses.users_of(running.publisher.0).any(|user| user == worker) {
            state::shared(running.publisher.0)?.has_worker.store(false, Relaxed);
        }
        uses.forget(worker);
        // The thread is joined next, which must not hold up the list.
        drop(uses);
    }
    Ok(())
}
