//! Channels by ID, each with its counter, its timeout and its state machine. `nros-safety generate`
//! makes a bus from a channel file: constant tables, and 24 bytes of static state for each channel.
//! Times are milliseconds that wrap. On one core, receive may run in an interrupt of poll, health and
//! sample, and protect may run beside any of those. Everything else needs a lock of yours: two calls
//! of one kind, a poll that interrupts a receive, and any call beside start, suspend or resume.

use crate::bus::raw::{EXTRAS, Extras, RawBus};
use crate::bus::{Change, Counts, Outcome, engine, tables::Engine};
use crate::ffi::prelude::*;

/// Takes a change, which lasts for the call.
pub type nros_safety_bus_change_callback =
    Option<unsafe extern "C" fn(context: *mut c_void, change: *const Change)>;

macro_rules! export_engines {
    ($($constant:ident $symbol:ident $spec:ident $form:ident,)*) => {$(
        #[unsafe(no_mangle)]
        static $symbol: Engine = engine::$constant;
    )*};
}

engine::with_engines!(export_engines);
#[unsafe(no_mangle)]
static nros_safety_bus_custom: Engine = engine::CUSTOM;
#[unsafe(no_mangle)]
static nros_safety_bus_groups_and_counts: Extras = EXTRAS;

/// A bus is a constant that the compiler has placed, so it is aligned.
#[inline(always)]
pub(super) unsafe fn open<'a>(bus: *const RawBus<'a>) -> Result<&'a RawBus<'a>, Error> {
    if bus.is_null() {
        cold_path();
        return Err(Error::NullPointer);
    }
    Ok(&*bus)
}

/// A frame whose length the channel is still to check.
#[inline(always)]
fn unchecked(frame: *mut u8, len: usize) -> Result<NonNull<[u8]>, Error> {
    let start = match NonNull::new(frame) {
        Some(start) => start,
        None => {
            cold_path();
            require(len == 0, Error::NullPointer)?;
            NonNull::dangling()
        }
    };
    Ok(NonNull::slice_from_raw_parts(start, len))
}

export!(
    /// Starts every channel's first timeout, and puts senders and counts at their beginning.
    fn nros_safety_bus_start(bus: *const RawBus, now_ms: u32) {
        open(bus).map(|bus| bus.start(now_ms))
    }

    /// Fills in the counter and the checksum of every group in the frame. An ID that the bus does not
    /// send is NROS_SAFETY_UNKNOWN_ID. A refused frame uses no counter.
    fn nros_safety_bus_protect(bus: *const RawBus, id: u32, frame: *mut u8, len: usize) {
        open(bus)?.protect(id, unchecked(frame, len)?)
    }

    /// Checks a frame. Act on it only if `outcome->usable`. An ID that the bus does not receive has the
    /// status unknown_id. `now_ms` is the time of this call, and not of the frame's arrival.
    fn nros_safety_bus_receive(
        bus: *const RawBus,
        id: u32,
        frame: *const u8,
        len: usize,
        now_ms: u32,
        outcome: *mut Outcome,
    ) {
        let outcome = preset(outcome, Outcome::default())?;
        open(bus)?.receive(id, unchecked(frame.cast_mut(), len)?, now_ms, outcome)
    }

    /// Looks at every timeout, and reports each channel whose state or liveness has changed. Of several
    /// changes since the last poll it reports the worst fall, or else the first, and then the last. Call
    /// it about once in the shortest period. `on_change` may make any call on the bus but poll.
    fn nros_safety_bus_poll(
        bus: *const RawBus,
        now_ms: u32,
        on_change: nros_safety_bus_change_callback,
        context: *mut c_void,
    ) {
        let on_change = on_change.ok_or(Error::NullPointer)?;
        open(bus)?.poll(now_ms, |change| on_change(context, change))
    }

    /// Stops the timeouts for bus sleep. Every channel goes back to having no data, and each frame has
    /// the status suspended until the resume. Sending goes on.
    fn nros_safety_bus_suspend(bus: *const RawBus, now_ms: u32) {
        open(bus)?.listen(false, now_ms)
    }

    /// Starts every channel's first timeout again. On a bus that is not suspended it does nothing.
    fn nros_safety_bus_resume(bus: *const RawBus, now_ms: u32) {
        open(bus)?.listen(true, now_ms)
    }

    /// Looks at one channel's timeout, and says how it is doing. The next poll reports a change. If the
    /// call fails, `health` says never_spoke and invalid.
    fn nros_safety_bus_health(bus: *const RawBus, channel: u16, now_ms: u32, health: *mut Health) {
        put(health, Health::UNKNOWN)?;
        put(health, open(bus)?.health(channel, now_ms)?)
    }

    /// Copies one channel's counts. A bus has them if its channel file says `counts = true`.
    fn nros_safety_bus_get_counts(bus: *const RawBus, channel: u16, counts: *mut Counts) {
        put(counts, open(bus)?.counts(channel)?)
    }
);
