//! A queue that many threads fill, and a thread that drains it into a publisher. It sleeps when idle.
//! Every accepted message is delivered or reported, exactly once. Any thread may call a worker.

use super::publisher::{CPublisher, nros_safety_publisher, nros_safety_receipt, report};
use super::time::nros_safety_clock;
use crate::Error;
use crate::ffi::nros_safety_result;
use crate::ffi::pointers::{call, input, preset, put, slice};
use crate::ffi::state::{self, state};
use crate::runtime::{Failure, Worker, WorkerStats};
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
    opaque: [u64; 16],
}

pub(crate) struct Stored {
    worker: Worker<CPublisher, nros_safety_clock>,
    publisher: *mut nros_safety_publisher,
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

/// Makes a worker, which accepts messages at once and writes them once it is started. It allocates
/// its queue and its thread now, and nothing later. Until destroy the publisher is the worker's, and
/// its calls give NROS_SAFETY_IN_USE: a direct publish would hide the age of what is queued. The
/// publisher's clock is read by the threads that enqueue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_worker_init(
    worker: *mut nros_safety_worker,
    publisher: *mut nros_safety_publisher,
    config: *const nros_safety_worker_config,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let config = input(config)?;
        let (on_failure, context) =
            (config.on_failure.ok_or(Error::NullPointer)?, Context::new(config.context));
        let on_failure = move |failure, payload: &[u8]| {
            let (receipt, outcome) = match failure {
                Failure::Publish(error) => report(Err(error)),
                Failure::Panic(_) => report(Err(Error::TransportFailed.into())),
                Failure::Abandoned => report(Err(Error::Abandoned.into())),
            };
            let failure = nros_safety_failure {
                payload: payload.as_ptr(),
                payload_len: payload.len(),
                receipt,
                result: call(|| outcome),
            };
            on_failure(context.get(), &failure);
        };
        state::init(worker, || {
            let worker = state::shared(publisher)?
                .with(|slot| Worker::taking(slot, config.depth, config.max_len, on_failure))?;
            Ok(Stored { worker, publisher })
        })
    })
}

/// Starts writing, and accepts messages again after a stop. Starting again does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_worker_start(
    worker: *mut nros_safety_worker,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe { state::shared(worker) }.map(|stored| stored.worker.start()))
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
    call(|| unsafe { state::shared(worker)?.worker.enqueue(slice(payload, len)?) })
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
    call(|| unsafe { put(stats, state::shared(worker)?.worker.stats()) })
}

/// Delivers what is queued, frees the worker and gives the publisher back. If the last stop ran out
/// of time, what is queued is reported as NROS_SAFETY_ABANDONED instead. No other thread may be in a
/// call on this worker. Destroy a worker before you initialize its storage again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_worker_destroy(
    worker: *mut nros_safety_worker,
) -> nros_safety_result {
    // SAFETY: the header's contract. The callbacks, which may use the worker, have ended before it
    // is taken out of its storage.
    call(|| unsafe {
        state::shared(worker)?.worker.finish()?;
        let Stored { worker, publisher } = state::take(worker)?;
        state::shared(publisher)?
            .with(|slot| worker.into_publisher().map(|publisher| *slot = Some(publisher)))
    })
}
