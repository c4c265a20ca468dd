//! A queue that many threads fill, and a thread that drains it into a publisher. It sleeps when idle.
//! Every accepted message is delivered or reported, exactly once. Any thread may call a worker. In
//! a forked child its calls give NROS_SAFETY_FORKED.

use super::publisher::{CPublisher, nros_safety_publisher, nros_safety_receipt, report};
use super::registry::REGISTRY;
use super::time::nros_safety_clock;
use super::transport::TransportError;
use crate::ffi::nros_safety_result;
use crate::ffi::pointers::{call, input, preset, put, slice};
use crate::ffi::state::{self, state};
use crate::runtime::{Failure, Worker, WorkerStats};
use crate::{Error, error::require};
use core::ffi::c_void;
use core::time::Duration;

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

/// A worker's state. It must stay where it was initialized.
#[repr(C)]
pub struct nros_safety_worker {
    opaque: [u64; 20],
}

pub(crate) struct Stored {
    worker: Worker<CPublisher, nros_safety_clock>,
    publisher: *mut nros_safety_publisher,
    config: nros_safety_worker_config,
}

state!(nros_safety_worker, Worker, Stored, pinned);

/// A callback's context on its way to the thread that calls back.
pub(crate) struct Context(*mut c_void);

// SAFETY: the header's contract says on which thread the callback runs.
unsafe impl Send for Context {}

impl Context {
    pub fn new(context: *mut c_void) -> Self {
        Self(context)
    }

    pub fn get(&self) -> *mut c_void {
        self.0
    }
}

impl nros_safety_worker_config {
    fn reporter(&self) -> Result<impl FnMut(Failure<TransportError>, &[u8]) + use<>, Error> {
        let (on_failure, context) =
            (self.on_failure.ok_or(Error::NullPointer)?, Context::new(self.context));
        Ok(move |failure, bytes: &[u8]| {
            let (receipt, outcome) = report(Err(match failure {
                Failure::Publish(error) => error,
                Failure::Panic(_) => Error::TransportFailed.into(),
                Failure::Abandoned => Error::Abandoned.into(),
            }));
            let (payload, payload_len, result) = (bytes.as_ptr(), bytes.len(), call(|| outcome));
            // SAFETY: the header's contract.
            unsafe {
                on_failure(
                    context.get(),
                    &nros_safety_failure { payload, payload_len, receipt, result },
                )
            };
        })
    }
}

/// Makes a worker, which accepts messages at once and writes them once it is started. It allocates
/// its queue and its thread now, and nothing later. Until destroy the publisher is the worker's, and
/// its calls give NROS_SAFETY_IN_USE: a direct publish would overtake what is queued. The
/// publisher's clock is read by the threads that enqueue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_worker_init(
    worker: *mut nros_safety_worker,
    publisher: *mut nros_safety_publisher,
    config: *const nros_safety_worker_config,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let (config, mut registry) = (*input(config)?, REGISTRY.lock()?);
        require(registry.workers.iter().all(|known| known.1 != worker), Error::InUse)?;
        let on_failure = config.reporter()?;
        state::init(worker, || {
            let mut slot = state::shared(publisher)?.publisher.lock.lock()?;
            Ok(Stored {
                worker: Worker::taking(&mut slot, config.depth, config.max_len, on_failure)?,
                publisher,
                config,
            })
        })?;
        registry.workers.push((publisher, worker));
        Ok(())
    })
}

/// Starts writing, and accepts messages again after a stop. Starting again does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_worker_start(
    worker: *mut nros_safety_worker,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe { state::shared(worker) }?.worker.try_start())
}

/// Queues a copy of `payload`, whose age counts from now. NROS_SAFETY_QUEUE_FULL,
/// NROS_SAFETY_MESSAGE_TOO_LARGE and NROS_SAFETY_STOPPED are counted, and use no counter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_worker_enqueue(
    worker: *mut nros_safety_worker,
    payload: *const u8,
    len: usize,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        slice(payload, len.min(1))?;
        state::shared(worker)?.worker.enqueue_lent(len, || slice(payload, len).unwrap_or_default())
    })
}

/// Refuses further messages, and waits until each accepted one is delivered or reported. It is safe
/// to repeat. The worker's own callbacks get NROS_SAFETY_BUSY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_worker_stop(
    worker: *mut nros_safety_worker,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe { state::shared(worker) }?.worker.stop())
}

/// Like stop, for at most `limit_ns`. `remaining` gets how many messages are left, one that is being
/// written included. The others stay queued for the next start or stop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_worker_stop_within(
    worker: *mut nros_safety_worker,
    limit_ns: u64,
    remaining: *mut u64,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let remaining = preset(remaining, 0)?;
        *remaining = state::shared(worker)?.worker.stop_within(Duration::from_nanos(limit_ns))?;
        Ok(())
    })
}

/// Reads the counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_worker_get_stats(
    worker: *const nros_safety_worker,
    stats: *mut WorkerStats,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let worker = &state::shared(worker)?.worker;
        worker.process.check().and_then(|()| put(stats, worker.stats()))
    })
}

/// Delivers what is queued, frees the worker and gives the publisher back. If the last stop ran out
/// of time, what is queued is reported as NROS_SAFETY_ABANDONED instead, and a write that is still
/// stuck after 1 s gives NROS_SAFETY_BUSY: free the transport, and destroy again. No other thread may be in a
/// call on this worker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_worker_destroy(
    worker: *mut nros_safety_worker,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        state::shared(worker)?
            .worker
            .finish(Duration::from_secs(1))
            .and_then(|()| give_back(worker))
    })
}

/// The same, but it waits for a stuck write, and also works from on_failure, which may then be called
/// again from inside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_worker_end(
    worker: *mut nros_safety_worker,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe { end(worker) })
}

pub(super) unsafe fn end(storage: *mut nros_safety_worker) -> Result<(), Error> {
    // SAFETY: passed on to the caller.
    let Stored { worker, config, .. } = unsafe { state::shared(storage) }?;
    match worker.may_wait() {
        Err(Error::Busy) => worker.finish_here(config.reporter()?)?,
        _ => worker.finish(Duration::MAX)?,
    }
    // SAFETY: as above.
    unsafe { give_back(storage) }
}

unsafe fn give_back(storage: *mut nros_safety_worker) -> Result<(), Error> {
    REGISTRY.lock()?.workers.retain(|known| known.1 != storage);
    // SAFETY: the callbacks, which may use the worker, have ended, and without its tag the value is
    // never read again.
    let (Stored { worker, .. }, slot) = unsafe {
        let stored = state::unseal(storage)?.read();
        let slot = state::shared(stored.publisher);
        (stored, slot?)
    };
    worker
        .take_publisher()
        .and_then(|publisher| slot.publisher.lock.lock().map(|mut slot| *slot = Some(publisher)))
}
