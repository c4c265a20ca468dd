//! A thread that runs a rate monitor on the counts of each of any number of subscribers.

use super::rate_monitor::nros_safety_alert_callback;
use super::registry::REGISTRY;
use super::subscriber::nros_safety_subscriber;
use super::worker::Context;
use crate::ffi::nros_safety_result;
use crate::ffi::pointers::{call, input};
use crate::ffi::state::{self, state};
use crate::runtime::MonitorThread;
use crate::supervision::{Alert, Metrics, RateConfig};
use crate::{Error, error::require};
use core::ffi::c_void;

/// A monitor thread's state. It must stay where it was initialized.
#[repr(C)]
pub struct nros_safety_monitor_thread {
    opaque: [u64; 12],
}

// A stopped thread leaves `None`, so that stopping again succeeds.
state!(nros_safety_monitor_thread, MonitorThread, Option<MonitorThread>, pinned);

/// Starts the thread, which calls `on_alert`. A subscriber must last until the stop, or be ended.
/// Stop a monitor before you initialize its storage again.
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
        let mut registry = REGISTRY.lock()?;
        require(!registry.monitors.contains(&monitor), Error::InUse)?;
        state::init(monitor, || {
            let alert = move |alert: &Alert<'_>| {
                // An alert may use the monitor, so it waits until the storage is sealed.
                drop(REGISTRY.lock());
                on_alert(context.get(), alert);
            };
            MonitorThread::start(metrics, config, alert).map(Some)
        })?;
        registry.monitors.push(monitor);
        Ok(())
    })
}

/// Watches one more subscriber, with thresholds of its own. An alert names its topic. One
/// that was raised just before the subscriber was ended may still come.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_monitor_thread_watch(
    monitor: *mut nros_safety_monitor_thread,
    subscriber: *const nros_safety_subscriber,
    config: *const RateConfig,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let thread = state::shared(monitor)?.as_ref().ok_or(Error::Stopped)?;
        thread.watch(&state::shared(subscriber)?.metrics, input(config)?)
    })
}

pub(super) fn unwatch_everywhere(metrics: &Metrics) -> Result<(), Error> {
    for &monitor in &REGISTRY.lock()?.monitors {
        // SAFETY: a monitor lives as long as it is in the registry. A forked child's watches nothing.
        unsafe { state::shared(monitor) }?.iter().for_each(|thread| _ = thread.unwatch(metrics));
    }
    Ok(())
}

/// Stops the thread and frees it. Once this returns, no callback runs. It is safe to repeat, but not
/// from two threads at once. The callback itself gets NROS_SAFETY_BUSY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_monitor_thread_stop(
    monitor: *mut nros_safety_monitor_thread,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe {
        match state::shared(monitor) {
            Ok(Some(thread)) if thread.is_own_thread() => Error::Busy as nros_safety_result,
            _ => nros_safety_monitor_thread_end(monitor),
        }
    }
}

/// The same, and also from the callback, after which the storage is not touched again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_monitor_thread_end(
    monitor: *mut nros_safety_monitor_thread,
) -> nros_safety_result {
    // SAFETY: the header's contract. Another thread's callback, which may read the state, has ended
    // before that is changed.
    call(|| unsafe {
        state::shared(monitor)?.iter().for_each(MonitorThread::stop);
        REGISTRY.lock()?.monitors.retain(|&known| known != monitor);
        state::exclusive(monitor).map(|thread| *thread = None)
    })
}
