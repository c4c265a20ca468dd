//! Alerts when violations come too fast. It is polled with a snapshot and a monotonic time, and
//! takes each rate over the time that really passed.

use super::metrics::checked_one;
use crate::ffi::prelude::*;
use crate::supervision::{Alert, RateConfig, RateMonitor, Snapshot};
use crate::sync::Lock;

/// Takes an alert, which lasts for the call.
pub type nros_safety_alert_callback =
    Option<unsafe extern "C" fn(context: *mut c_void, alert: *const Alert)>;

export!(
    /// A rate monitor's state.
    type nros_safety_rate_monitor = Opaque<Lock<RateMonitor>, Words<56>, Kind<11>>;

    /// Makes a monitor whose first window starts with `snapshot` at `now_ns`.
    fn nros_safety_rate_monitor_init(
        monitor: *mut nros_safety_rate_monitor,
        config: *const RateConfig,
        snapshot: *const Snapshot,
        now_ns: i64,
    ) {
        state::init(monitor, || {
            RateMonitor::new(input(config)?, checked_one(snapshot)?, now_ns).map(Lock::new)
        })
    }

    /// If the interval has passed, ends the window and calls back for each kind above its threshold.
    fn nros_safety_rate_monitor_poll(
        monitor: *mut nros_safety_rate_monitor,
        snapshot: *const Snapshot,
        now_ns: i64,
        on_alert: nros_safety_alert_callback,
        context: *mut c_void,
    ) {
        let (mut turn, on_alert) =
            (state::shared(monitor)?.lock()?, on_alert.ok_or(Error::NullPointer)?);
        let (snapshot, mut ending) = (checked_one(snapshot)?, turn.clone());
        turn.poll(snapshot, now_ns, |_| ());
        // The callback runs on a copy, so that it may end the monitor.
        drop(turn);
        ending.poll(snapshot, now_ns, |alert| on_alert(context, alert));
        Ok(())
    }
);
