//! The system's clocks, for the calls that take the time as an argument.

use crate::time::{Clock, SystemClock};

/// Unix time: CLOCK_REALTIME.
#[unsafe(no_mangle)]
pub extern "C" fn nros_safety_now_ns() -> i64 {
    SystemClock.now_ns()
}

/// CLOCK_MONOTONIC.
#[unsafe(no_mangle)]
pub extern "C" fn nros_safety_monotonic_ns() -> i64 {
    SystemClock.monotonic_ns()
}
