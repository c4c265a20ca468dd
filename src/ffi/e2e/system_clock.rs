//! The system's clocks, for the calls that take the time as an argument.

use crate::ffi::export::export;
use crate::time::{Clock, SystemClock};

export!(
    /// Unix time: CLOCK_REALTIME.
    pub extern "C" fn nros_safety_now_ns() -> i64 {
        SystemClock.now_ns()
    }

    /// CLOCK_MONOTONIC.
    pub extern "C" fn nros_safety_monotonic_ns() -> i64 {
        SystemClock.monotonic_ns()
    }
);
