//! Behaviour through the Rust API.

#[path = "../common/mod.rs"]
mod common;

mod autosar_config;
mod autosar_counters;
mod autosar_frames;
mod autosar_loops;
mod autosar_peer;
mod backlog;
mod bus;
mod bus_against_bare;
mod bus_tables;
mod c_subscriber;
mod calm;
mod channel;
mod creep;
mod custom;
mod manual;
mod metrics;
mod monitors;
mod profile_pace;
mod promises;
mod publisher;
mod queue;
mod replays;
mod rules;
mod senders;
mod service;
mod service_methods;
mod service_world;
mod someip;
mod state_machine;
mod subscriber;
mod user_data;
mod vsomeip;
mod wire;
mod worker;

use nros_safety::{CheckStatus, Status, Verdict};

/// A verdict such as a receiver gives, for what takes verdicts.
fn verdict(status: Status) -> Verdict {
    let check_status = match status {
        Status::Ok | Status::SequenceGap | Status::Restarted => CheckStatus::Ok,
        Status::Duplicate => CheckStatus::Repeated,
        Status::OutOfOrder => CheckStatus::WrongSequence,
        Status::NoNewData => CheckStatus::NoNewData,
        Status::NotChecked => CheckStatus::NotAvailable,
        _ => CheckStatus::Error,
    };
    Verdict { status, check_status, crc_valid: 1, ..Verdict::default() }
}

/// What a verdict says of a failure.
fn finding(verdict: Verdict) -> (Status, u64, u64) {
    (verdict.status, verdict.expected, verdict.received)
}

/// Waits for another thread, and fails instead of hanging.
#[track_caller]
fn wait_until(mut done: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !done() {
        assert!(start.elapsed().as_secs() < 60, "waited in vain");
        std::thread::yield_now();
    }
}
