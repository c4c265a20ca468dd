//! A thread that runs a rate monitor on a subscriber's counts.

use super::rate_monitor::nros_safety_alert_callback;
use super::subscriber::nros_safety_subscriber;
use super::worker::Context;
use crate::ffi::nros_safety_result;
use crate::ffi::pointers::{call, input};
use crate::ffi::state::{self, state};
use crate::runtime::MonitorThread;
use crate::supervision::RateConfig;
use crate::{Error, error::require};
use core::ffi::c_void;

/// A monitor thread's state. It must stay where it was initialized.
#[repr(C)]
pub struct nros_safety_monitor_thread {
    opaque: [u64; 12],
}

// A stopped thread leaves `None`, so that stopping again succeeds.
state!(nros_safety_monitor_thread, MonitorThread, Option<MonitorThread>, pinned);

/// Starts the thread, which calls `on_alert`. The subscriber must last until the stop. Stop a
/// monitor before you initialize its storage again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_monitor_thread_init(
    monitor: *mut nros_safety_monitor_thread,
    subscriber: *const nros_safety_subscriber,
    config: *const RateConfig,
    on_alert: nros_safety_alert_callback,
    context: *mut c_void,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let (on_alert, context) = (on_alert.ok_or(Error::NullPointer)?, Context::new(context));
        let (metrics, config) = (&state::shared(subscriber)?.metrics, input(config)?);
        state::init(monitor, || {
            MonitorThread::start(metrics, config, move |alert| on_alert(context.get(), alert))
                .map(Some)
        })
    })
}

/// Stops the thread and frees it. Once this returns, no callback runs. It is safe to repeat, but not
/// from two threads at once. The callback itself gets NROS_SAFETY_BUSY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_monitor_thread_stop(
    monitor: *mut nros_safety_monitor_thread,
) -> nros_safety_result {
    // SAFETY: the header's contract. The callback, which may read the state, has ended before that
    // is changed.
    call(|| unsafe {
        if let Some(thread) = state::shared(monitor)? {
            require(!thread.is_own_thread(), Error::Busy)?;
            thread.stop();
        }
        state::exclusive(monitor).map(|thread| *thread = None)
    })
}
