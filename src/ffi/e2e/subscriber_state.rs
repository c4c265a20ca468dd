//! What a subscriber is made of.

use super::lent::LentReceiver;
use super::sample::nros_safety_sample;
use super::state_machine::nros_safety_state_machine_config;
use super::time::nros_safety_clock;
use super::transport::{nros_safety_message, nros_safety_transport};
use super::watchdog::nros_safety_watchdog_config;
use crate::channel::{backlog::Route, glance::Glance, inlet::Inlet, probe::Reads};
use crate::ffi::prelude::*;
use crate::supervision::{Event, EventLog, Metrics, Topic};

/// Where a subscriber's messages come from, and what watches them. Everything is optional.
#[repr(C)]
pub struct nros_safety_subscriber_config {
    /// The name in events, alerts and snapshots: up to 255 bytes of UTF-8.
    pub topic: *const c_char,
    /// Needs `read` for take_validated and dispatch.
    pub transport: nros_safety_transport,
    pub clock: nros_safety_clock,
    /// Sees each intact payload from an allowed sender. Anything but 1 makes it a schema_violation,
    /// which leaves the sequence as it was.
    pub type_check:
        Option<unsafe extern "C" fn(context: *mut c_void, payload: *const u8, len: usize) -> i32>,
    /// Gets one event for each status but ok, and for each change of state or liveness.
    pub on_event: Option<unsafe extern "C" fn(context: *mut c_void, event: *const Event<'static>)>,
    /// For type_check and on_event.
    pub context: *mut c_void,
    /// Room for a log of the same events, and the subscriber's from init on. When it is full it keeps
    /// the oldest, and the snapshot counts the others.
    pub event_log: *mut Event<'static>,
    pub event_log_capacity: usize,
    /// With a timeout, each silence is reported once, as a timeout, and makes the state machine
    /// invalid. A payload that has waited longer than the timeout is not released. Stamps show the
    /// wait beyond that of their sender's quickest message; see docs/backlogs.md.
    pub watchdog: nros_safety_watchdog_config,
    /// If set, every verdict feeds a state machine, and samples have a payload only while it is valid.
    pub state_machine: *const nros_safety_state_machine_config,
}

pub(crate) type Given = *const nros_safety_message;
pub(crate) type Out = *mut nros_safety_sample;
/// What checks a message, for each [`Route::kind`]. It completes the sample, in which the message may
/// lie, or clears it if it fails.
pub(crate) type Receivers = [unsafe fn(*const Stored, Given, Route, Out) -> Result; 4];

/// The checker borrows the metrics beside it. A read does not hold the checker up.
#[repr(C)]
pub(crate) struct Stored {
    /// It comes first, so that one register serves both.
    pub checker: Turns<Checker>,
    pub config: nros_safety_subscriber_config,
    pub metrics: Metrics,
    pub reader: Turns<Reads>,
    pub glance: Glance,
    pub receivers: Receivers,
}

pub(crate) struct Checker {
    pub inlet: Inlet<'static, LentReceiver>,
    pub log: Option<EventLog<'static, 'static>>,
}

/// Reads no further than the longest topic and its NUL.
pub(super) unsafe fn topic(name: *const c_char) -> Result<Topic> {
    if name.is_null() {
        return Ok(Topic::EMPTY);
    }
    // SAFETY: the caller vouches for a C string, and no byte after its NUL is read.
    let bytes = unsafe {
        let len = (0..=Topic::MAX_LEN)
            .find(|&index| name.add(index).read() == 0)
            .ok_or(Error::BadTopic)?;
        slice(name.cast::<u8>(), len)?
    };
    Topic::new(core::str::from_utf8(bytes).map_err(|_| Error::BadTopic)?)
}

export!(
    /// A subscriber's state. It must stay where it was initialized.
    type nros_safety_subscriber = Pinned<Stored, Words<184>, Kind<13>>;
);
