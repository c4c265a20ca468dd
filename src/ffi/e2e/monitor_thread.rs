//! A thread that runs a rate monitor on the counts of each of any number of subscribers.

use super::rate_monitor::nros_safety_alert_callback;
use super::registry::USES;
use super::subscriber_state::nros_safety_subscriber;
use crate::ffi::prelude::*;
use crate::supervision::{Alert, MonitorThread, RateConfig};

export!(
    /// A monitor thread's state. It must stay where it was initialized.
    type nros_safety_monitor_thread = Pinned<Option<MonitorThread>, Words<12>, Kind<15>>;

    /// Starts the thread, which calls `on_alert`. A subscriber must last until the stop, or be ended.
    /// Stop a monitor before you initialize its storage again.
    fn nros_safety_monitor_thread_init(
        monitor: *mut nros_safety_monitor_thread,
        subscriber: *const nros_safety_subscriber,
        config: *const RateConfig,
        on_alert: nros_safety_alert_callback,
        context: *mut c_void,
    ) {
        let (on_alert, context) = (on_alert.ok_or(Error::NullPointer)?, Sent(context));
        let (metrics, config) = (&state::shared(subscriber)?.metrics, input(config)?);
        let mut uses = USES.lock()?;
        require(!uses.has(monitor), Error::InUse)?;
        state::init(monitor, || {
            let alert = move |alert: &Alert<'_>| {
                // An alert may use the monitor, so it waits until the storage is sealed.
                drop(USES.lock());
                on_alert(context.get(), alert);
            };
            MonitorThread::start(metrics, config, alert).map(Some)
        })?;
        uses.add(monitor, subscriber);
        Ok(())
    }

    /// Watches one more subscriber, with thresholds of its own. An alert names its topic. One
    /// that was raised just before the subscriber was ended may still come.
    fn nros_safety_monitor_thread_watch(
        monitor: *mut nros_safety_monitor_thread,
        subscriber: *const nros_safety_subscriber,
        config: *const RateConfig,
    ) {
        let thread = state::shared(monitor)?.as_ref().ok_or(Error::Stopped)?;
        thread.watch(&state::shared(subscriber)?.metrics, input(config)?)?;
        USES.lock().map(|mut uses| uses.add(monitor, subscriber))
    }

    /// Stops the thread and frees it. Once this returns, no callback runs. It is safe to repeat, but not
    /// from two threads at once. The callback, and a caller that it waits for, get NROS_SAFETY_BUSY.
    fn nros_safety_monitor_thread_stop(monitor: *mut nros_safety_monitor_thread) {
        state::shared(monitor)?.iter().try_for_each(MonitorThread::silence)?;
        end(monitor)
    }
);

pub(super) unsafe fn unwatch_everywhere(subscriber: *mut nros_safety_subscriber) -> Result {
    let mut uses = USES.lock()?;
    for monitor in uses.users_of::<nros_safety_monitor_thread, _>(subscriber) {
        // SAFETY: a monitor lives as long as it is in the list. A forked child's watches nothing.
        let (thread, stored) = unsafe { (state::shared(monitor)?, state::shared(subscriber)?) };
        thread.iter().for_each(|thread| _ = thread.unwatch(&stored.metrics));
    }
    uses.forget(subscriber);
    Ok(())
}

pub(super) unsafe fn end(monitor: *mut nros_safety_monitor_thread) -> Result {
    // Another thread's callback, which may read the state, has ended before that is changed.
    state::shared(monitor)?.iter().for_each(MonitorThread::stop);
    USES.lock()?.forget(monitor);
    // `None`, so that stopping again succeeds.
    state::exclusive(monitor).map(|thread| *thread = None)
}
