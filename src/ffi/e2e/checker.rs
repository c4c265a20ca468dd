//! Hands a subscriber's inlet its inputs, and calls back. Every callback may end the subscriber or
//! write to the sample that is being filled, so neither is borrowed during one.

use super::lent::LentReceiver;
use super::sample::nros_safety_sample;
use super::time::nros_safety_clock;
use super::transport::{nros_safety_message, nros_safety_transport};
use super::verdict;
use crate::channel::inlet::{Inlet, Input};
use crate::channel::{Recheck, backlog::Route};
use crate::ffi::prelude::*;
use crate::supervision::{Event, EventLog, Metrics, Report};
use crate::sync::{Patience, Turn, Turns};
use crate::{Message, TypeCheck};
use core::mem::ManuallyDrop;

/// The checker borrows the metrics beside it. A read does not hold the checker up.
pub(crate) struct Stored {
    /// [`handle`] for the receiver's format.
    pub handle: Handle,
    /// [`deliver`] with that inlined, so that the commonest call pays for no other.
    pub deliver: Deliver,
    pub hooks: Hooks,
    pub metrics: Metrics,
    /// Whether a probe is due.
    pub reader: Turns<bool>,
    pub checker: Turns<Checker>,
    #[cfg(feature = "std")]
    pub glance: crate::channel::glance::Glance,
}

#[derive(Clone, Copy)]
pub(crate) struct Hooks {
    pub transport: nros_safety_transport,
    pub clock: nros_safety_clock,
    pub type_check: Option<unsafe extern "C" fn(*mut c_void, *const u8, usize) -> i32>,
    pub on_event: Option<unsafe extern "C" fn(*mut c_void, *const Event<'static>)>,
    pub context: *mut c_void,
}

pub(crate) struct Checker {
    pub inlet: Inlet<'static, LentReceiver>,
    pub log: Option<EventLog<'static, 'static>>,
}

pub(crate) type Handle = unsafe fn(*const Stored, &Input, *mut Verdict) -> Result<Health, Error>;
pub(crate) type Deliver = unsafe fn(
    *const Stored,
    *const nros_safety_message,
    *mut nros_safety_sample,
) -> Result<(), Error>;

#[inline(always)]
pub(crate) unsafe fn deliver(
    stored: *const Stored,
    message: *const nros_safety_message,
    route: Route,
    sample: *mut nros_safety_sample,
    handle: Handle,
) -> Result<(), Error> {
    // SAFETY: The message may be the one in `sample`, so it is read first.
    unsafe {
        let message = input(message)?.load()?;
        let health = handle(stored, &Input::Message(message, route), &raw mut (*sample).verdict)?;
        nros_safety_sample::complete(sample, message.unwrap_or_default(), health.state);
    }
    Ok(())
}

/// Hands the inlet an input in a turn of its own, writes the verdict, and gives the new health.
#[cfg_attr(feature = "std", inline(always))]
pub(crate) unsafe fn handle<S: State<Value: Recheck>>(
    stored: *const Stored,
    input: &Input,
    verdict: *mut Verdict,
) -> Result<Health, Error> {
    let patience = if matches!(input, Input::Look) { Patience::None } else { Patience::Endless };
    Turns::take(&raw const (*stored).checker, patience, |turn| {
        step::<S>(stored, turn, input, verdict)
    })
}

#[inline(always)]
unsafe fn step<S: State<Value: Recheck>>(
    stored: *const Stored,
    turn: &mut Turn<Checker>,
    input: &Input,
    verdict: *mut Verdict,
) -> Result<Health, Error> {
    let life = turn.life;
    // SAFETY: the subscriber lives as long as the turn says, and the callbacks are as the header's
    // contract says.
    unsafe {
        let (clocks, clock) = (turn.get()?.inlet.clocks(input), (*stored).hooks.clock);
        let is_exact = || turn.get().is_ok_and(|it| it.inlet.channel.ends().checks_age());
        let times = clocks.read(|| clock.read_both(life, is_exact), || clock.monotonic_ns());

        let Hooks { type_check, context, .. } = life.check().map(|()| (*stored).hooks)?;
        let mut ask = type_check
            .map(|check| move |bytes: &[u8]| check(context, bytes.as_ptr(), bytes.len()) == 1);
        let (mut refuse, mut is_intact) = (|_: &[u8]| false, false);
        let type_check: TypeCheck = match (&mut ask, input) {
            // Firmware, where nothing ends, needs no rehearsal.
            (Some(ask), _) if !cfg!(feature = "std") => Some(ask),
            (Some(ask), Input::Message(Ok(message), _)) => {
                let receiver = turn.get()?.inlet.channel.ends_mut().format::<S>();
                let payload = receiver.and_then(|receiver| rehearse(receiver, *message));
                is_intact = payload.is_some();
                payload.is_some_and(|payload| !ask(payload)).then_some(&mut refuse)
            }
            _ => None,
        };

        let (inlet, mut report) = (&mut turn.get()?.inlet, None);
        if type_check.is_none() {
            let verdict = verdict::cleared(verdict)?;
            inlet.handle(
                input,
                times,
                None,
                verdict,
                &mut report,
                #[inline(always)]
                |lent, message, arrival, check, verdict| {
                    lent.validate_as::<S>(message, is_intact, arrival, check, verdict)
                },
            );
        } else {
            *verdict = Verdict::from_check(|own| {
                _ = inlet.handle_fully(input, times, type_check, own, &mut report)
            });
        }
        #[cfg(feature = "std")]
        (*stored).glance.update(inlet);
        let health = inlet.channel.health();
        if let Some(report) = &report {
            let kept = *verdict;
            _ = tell(&{ (*stored).hooks }, turn, report, &kept);
            *verdict = kept;
        }
        Ok(health)
    }
}

impl Recheck for crate::autosar::Receiver {}

/// What a type check would be shown of this message. It lets the check run outside the receiver,
/// which it may free.
#[cold]
fn rehearse<'a>(receiver: &mut impl Validate, message: Message<'a>) -> Option<&'a [u8]> {
    // A refusal leaves stamped senders as they were, but costs a profile a cycle.
    // SAFETY: a profile's receiver is plain data, and the copy is never dropped.
    let mut copy =
        (!receiver.uses_time()).then(|| ManuallyDrop::new(unsafe { core::ptr::read(receiver) }));
    let (receiver, mut is_shown) = (copy.as_deref_mut().unwrap_or(receiver), false);
    let mut refuse = |_: &[u8]| core::mem::replace(&mut is_shown, true);
    let verdict = Verdict::from_check(|verdict| {
        receiver.validate_message(message, 0, Some(&mut refuse), verdict)
    });
    message.data.get(verdict.payload_range()).filter(|_| is_shown)
}

#[cold]
fn tell(
    hooks: &Hooks,
    turn: &mut Turn<Checker>,
    report: &Report,
    verdict: &Verdict,
) -> Result<(), Error> {
    let is_heard = hooks.on_event.is_some() || turn.get()?.log.is_some();
    let now_ns = if is_heard { hooks.clock.now_ns() } else { 0 };
    let Checker { inlet, log } = turn.get()?;
    log.iter_mut().for_each(|log| inlet.tell(report, verdict, || now_ns, log));
    let Some(on_event) = hooks.on_event else { return Ok(()) };
    for notice in report.notices() {
        let topic = turn.get()?.inlet.recorder.metrics().topic();
        // SAFETY: the header's contract.
        unsafe { on_event(hooks.context, &report.event(notice, verdict, topic, now_ns)) };
    }
    Ok(())
}
