//! Alerts when violations come too fast. It is polled with a snapshot and a monotonic time, and
//! takes each rate over the time that really passed.

use super::metrics::checked_one;
use crate::ffi::prelude::*;
use crate::supervision::{Alert, RateConfig, RateMonitor, Snapshot};
use crate::sync::Lock;

/// Takes an alert, which lasts for the call.
pub type nros_safety_alert_callback =
    Option<unsafe extern "C" fn(context: *mut c_void, alert: *const Alert)>;

/// A rate monitor's state.
#[repr(C)]
pub struct nros_safety_rate_monitor {
    opaque: [u64; 56],
}

state!(nros_safety_rate_monitor, RateMonitor, Lock<RateMonitor>);

/// Makes a monitor whose first window starts with `snapshot` at `now_ns`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_rate_monitor_init(
    monitor: *mut nros_safety_rate_monitor,
    config: *const RateConfig,
    snapshot: *const Snapshot,
    now_ns: i64,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        state::init(monitor, || {
            RateMonitor::new(input(config)?, checked_one(snapshot)?, now_ns).map(Lock::new)
        })
    })
}

/// If the interval has passed, ends the window and calls back for each kind above its threshold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_rate_monitor_poll(
    monitor: *mut nros_safety_rate_monitor,
    snapshot: *const Snapshot,
    now_ns: i64,
    on_alert: nros_safety_alert_callback,
    context: *mut c_void,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let (mut turn, on_alert) =
            (state::shared(monitor)?.lock()?, on_alert.ok_or(Error::NullPointer)?);
        let (snapshot, mut ending) = (checked_one(snapshot)?, turn.clone());
        turn.poll(snapshot, now_ns, |_| ());
        // The callback runs on a copy, so that it may end the monitor.
        drop(turn);
        ending.poll(snapshot, now_ns, |alert| on_alert(context, alert));
        Ok(())
    })
}
