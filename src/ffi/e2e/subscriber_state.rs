//! What a subscriber is made of.

use super::lock::Lock;
use super::state_machine::nros_safety_state_machine_config;
use super::subscriber::nros_safety_subscriber;
use super::time::nros_safety_clock;
use super::transport::nros_safety_transport;
use super::watchdog::nros_safety_watchdog_config;
use crate::ffi::pointers::{input, slice, slice_mut};
use crate::ffi::state::{self, State};
use crate::runtime::Subscriber;
use crate::supervision::{Event, EventLog, EventSink, Metrics, Topic, Watchdog, Watched};
use crate::{Error, Message, TypeCheck, Validate, Verdict, error::require};
use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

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
    /// Gets one event for each violation, that is, for each status but ok.
    pub on_event: Option<unsafe extern "C" fn(context: *mut c_void, event: *const Event<'static>)>,
    /// For type_check and on_event.
    pub context: *mut c_void,
    /// Room for a log of the same events, and the subscriber's from init on. When it is full it keeps
    /// the oldest, and the snapshot counts the others.
    pub event_log: *mut Event<'static>,
    pub event_log_capacity: usize,
    /// With a timeout, each silence is reported once, as a timeout, and makes the state machine
    /// invalid.
    pub watchdog: nros_safety_watchdog_config,
    /// If set, every verdict feeds a state machine, and samples have a payload only while it is valid.
    pub state_machine: *const nros_safety_state_machine_config,
}

pub(crate) type CSubscriber = Subscriber<
    'static,
    LentReceiver,
    nros_safety_transport,
    nros_safety_clock,
    fn(&[u8]) -> bool,
    Events,
>;

/// The subscriber borrows the metrics beside it.
pub(crate) struct Stored {
    pub metrics: Metrics,
    pub subscriber: Lock<CSubscriber>,
}

/// A receiver of any format in the caller's storage, with the C type check. Its tag is checked at
/// every use; if that has been overwritten, verdicts stay `not_checked`.
pub(crate) struct LentReceiver {
    storage: *mut (),
    open: unsafe fn(*mut ()) -> Option<&'static mut dyn Validate>,
    uses_time: bool,
    type_check: Option<unsafe extern "C" fn(*mut c_void, *const u8, usize) -> i32>,
    context: *mut c_void,
}

unsafe fn open<S: State<Value: Validate> + 'static>(
    storage: *mut (),
) -> Option<&'static mut dyn Validate> {
    // SAFETY: `init` has paired this function with storage of type `S`.
    Some(unsafe { state::exclusive(storage.cast::<S>()) }.ok()?)
}

impl LentReceiver {
    #[inline(always)]
    fn with(&mut self, body: impl FnOnce(&mut dyn Validate)) {
        // SAFETY: the header's contract keeps the receiver alive, and ours during the call.
        if let Some(receiver) = unsafe { (self.open)(self.storage) } {
            body(receiver);
        }
    }
}

impl Validate for LentReceiver {
    #[inline(always)]
    fn uses_time(&self) -> bool {
        self.uses_time
    }

    #[inline(always)]
    fn validate_arrival(
        &mut self,
        message: Message,
        arrival: &crate::Arrival,
        _: TypeCheck,
        verdict: &mut Verdict,
    ) {
        let context = self.context;
        let mut check = self.type_check.map(|check| {
            // SAFETY: the header's contract.

            move |payload: &[u8]| unsafe { check(context, payload.as_ptr(), payload.len()) } == 1
        });
        self.with(|receiver| {
            receiver.validate_arrival(
                message,
                arrival,
                check.as_mut().map(|check| check as _),
                verdict,
            )
        });
    }

    fn note_no_new_data(&mut self, verdict: &mut Verdict) {
        self.with(|receiver| receiver.note_no_new_data(verdict));
    }

    fn reset(&mut self) {
        self.with(|receiver| receiver.reset());
    }
}

pub(crate) struct Events {
    callback: Option<unsafe extern "C" fn(*mut c_void, *const Event<'static>)>,
    context: *mut c_void,
    log: Option<EventLog<'static, 'static>>,
}

impl Events {
    pub fn pop(&mut self) -> Option<Event<'static>> {
        self.log.as_mut()?.pop()
    }
}

impl EventSink<'static> for Events {
    fn report(&mut self, event: impl FnOnce() -> Event<'static>) -> bool {
        let Some(callback) = self.callback else {
            return self.log.as_mut().is_none_or(|log| log.report(event));
        };
        let event = event();
        // SAFETY: the header's contract.
        unsafe { callback(self.context, &event) };
        self.log.as_mut().is_none_or(|log| log.report(|| event))
    }
}

/// Reads no further than the longest topic and its NUL.
unsafe fn topic(name: *const c_char) -> Result<Topic, Error> {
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

pub(crate) unsafe fn init<S: State<Value: Validate> + 'static>(
    subscriber: *mut nros_safety_subscriber,
    receiver: *mut S,
    config: *const nros_safety_subscriber_config,
) -> Result<(), Error> {
    // SAFETY: passed on to the caller.
    unsafe {
        let (config, uses_time) = (input(config)?, state::shared(receiver)?.uses_time());
        let nros_safety_subscriber_config { type_check, context, .. } = *config;
        let receiver = LentReceiver {
            storage: receiver.cast(),
            open: open::<S>,
            uses_time,
            type_check,
            context,
        };
        assemble(subscriber, receiver, config)
    }
}

unsafe fn assemble(
    storage: *mut nros_safety_subscriber,
    receiver: LentReceiver,
    config: &nros_safety_subscriber_config,
) -> Result<(), Error> {
    // SAFETY: passed on to the caller.
    let (stored, topic, state_machine, entries) = unsafe {
        let state_machine = if config.state_machine.is_null() {
            None
        } else {
            Some(input(config.state_machine)?.build()?)
        };
        let entries =
            slice_mut(config.event_log.cast::<MaybeUninit<Event>>(), config.event_log_capacity);
        (
            state::place(storage)?,
            topic(config.topic)?,
            state_machine,
            entries.map_err(|_| Error::BadEventLog)?,
        )
    };
    require(entries.is_empty() == config.event_log.is_null(), Error::BadEventLog)?;
    let (timeout_ns, watched) = (config.watchdog.timeout_ns, config.watchdog.watched()?);
    let has_watchdog = timeout_ns != 0 || watched != Watched::AnySender;
    if has_watchdog {
        Watchdog::new(timeout_ns, watched, 0)?;
    }
    let clock = config.clock.require_clocks(receiver.uses_time, has_watchdog)?;

    // Everything has been checked, so nothing below fails after the first write.
    entries.fill(MaybeUninit::new(Event::EMPTY));
    // SAFETY: the entries have just been initialized. The metrics are written before they are
    // borrowed, and stay where they are, because the storage is pinned.
    unsafe {
        let entries = slice_mut(config.event_log, entries.len())?;
        let log = (!entries.is_empty()).then(|| EventLog::new(entries));
        (&raw mut (*stored).metrics).write(Metrics::for_topic(topic));
        let mut subscriber =
            Subscriber::with_clock(receiver, config.transport, &(*stored).metrics, clock)?
                .with_events(Events { callback: config.on_event, context: config.context, log });
        if has_watchdog {
            subscriber = subscriber.with_watchdog(timeout_ns, watched)?;
        }
        if let Some(machine) = state_machine {
            subscriber = subscriber.with_state_machine(machine);
        }
        (&raw mut (*stored).subscriber).write(Lock::new(subscriber));
        state::seal(storage);
    }
    Ok(())
}
