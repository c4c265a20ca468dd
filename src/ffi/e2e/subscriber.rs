//! Reads, validates, counts and reports, in any format. Every message comes with its verdict, good or
//! bad. On a hosted system any thread may call a subscriber, and calls take turns. Only take_validated
//! and dispatch wait for a read, and health and snapshot wait for nothing.

use super::attachment::nros_safety_attachment_receiver;
use super::autosar::nros_safety_autosar_receiver;
use super::frame::nros_safety_frame_receiver;
use super::sample::nros_safety_sample;
use super::subscriber_state::{Stored, handle, init, nros_safety_subscriber_config};
use super::transport::{TransportError, nros_safety_message, nros_safety_transport};
use super::turns::{Turn, Turns};
use crate::channel::{backlog::Route, inlet::Input};
use crate::ffi::nros_safety_result;
use crate::ffi::pointers::{call, check, input, preset, put, put_optional};
use crate::ffi::state::{self, state};
use crate::runtime::subscriber::{dispatch, take};
use crate::supervision::{Event, Snapshot};
use crate::{Error, Health, Validate, Verdict, error::require};
use core::ffi::c_void;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// Takes a sample, which lasts for the call.
pub type nros_safety_sample_callback =
    Option<unsafe extern "C" fn(context: *mut c_void, sample: *const nros_safety_sample)>;

/// A subscriber's state. It must stay where it was initialized.
#[repr(C)]
pub struct nros_safety_subscriber {
    opaque: [u64; 176],
}

state!(nros_safety_subscriber, Subscriber, Stored, pinned);

/// Takes a turn, and only then clears the sample: a callback's may be the one that is being filled.
#[inline(always)]
unsafe fn begin<'a, T>(
    subscriber: *mut nros_safety_subscriber,
    part: fn(&Stored) -> &Turns<T>,
    sample: *mut nros_safety_sample,
) -> Result<(*const Stored, Turn<'a, T>, &'a mut nros_safety_sample), Error> {
    // SAFETY: passed on to the caller.
    unsafe {
        let stored = state::initialized(subscriber)
            .or_else(|error| put(sample, Default::default()).and(Err(error)))?;
        let (Stored { reader, checker, .. }, turns) = (&*stored, part(&*stored));
        let turn = turns.take();
        let is_filled =
            |output: &AtomicPtr<()>| !sample.is_null() && output.load(Relaxed) == sample.cast();
        require(!is_filled(&reader.output) && !is_filled(&checker.output), Error::Busy)?;
        let sample = preset(sample, Default::default())?;
        turn.inspect(|_| turns.output.store(core::ptr::from_mut(sample).cast(), Relaxed))
            .map(|turn| (stored.cast_const(), turn, sample))
    }
}

#[inline(always)]
unsafe fn received<'a>(
    message: *const nros_safety_message,
    route: Route,
) -> Result<Input<'a>, Error> {
    // SAFETY: passed on to the caller.
    unsafe { input(message)?.load() }.map(|message| Input::Message(message, route))
}

/// Hands the checker a message, or the lack of one.
#[inline(always)]
unsafe fn submit(
    subscriber: *mut nros_safety_subscriber,
    input: Result<Input, Error>,
    sample: *mut nros_safety_sample,
) -> nros_safety_result {
    // SAFETY: passed on to the caller.
    call(
        #[inline(always)]
        || unsafe {
            let (stored, mut turn, sample) = begin(subscriber, |stored| &stored.checker, sample)?;
            let state = handle(stored, &mut turn, input?, &mut sample.verdict).0;
            sample.complete(
                if let Ok(Input::Message(Ok(message), _)) = input {
                    message
                } else {
                    Default::default()
                },
                state,
            );
            Ok(())
        },
    )
}

/// Reads into `sample`, and says whether there was a message. Any callback may end the subscriber.
#[inline(always)]
unsafe fn take_one(
    stored: *const Stored,
    turn: &mut Turn<(nros_safety_transport, bool)>,
    sample: &mut nros_safety_sample,
) -> Result<bool, TransportError> {
    let (transport, mut is_probe_due) = *turn.get();
    require(transport.read.is_some(), Error::BadTransport).map_err(|error| (0, error))?;
    let (taken, lives) = turn.call_out(|has_ended| {
        let lives = || require(!has_ended.get(), Error::Closed).map_err(|error| (0, error));
        take(
            &mut (),
            |()| lives().and_then(|()| transport.read_one()),
            &mut is_probe_due,
            &mut sample.verdict,
            |input, verdict| {
                lives()?;
                // SAFETY: the subscriber lives.
                unsafe {
                    (*stored)
                        .checker
                        .take()
                        .map(|mut turn| handle(stored, &mut turn, input, verdict).0)
                }
                .map_err(|error| (0, error))
            },
        )
        .map(|taken| taken.map(|(message, state)| sample.complete(message, state)).is_some())
    });
    if lives.is_ok() {
        turn.get().1 = is_probe_due;
    }
    taken.inspect_err(|&(code, _)| sample.transport_error = code)
}

/// Makes a subscriber of frames, and starts its watchdog. It borrows the initialized `receiver`,
/// which must outlive it and may be called directly only while the subscriber is idle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_frame_subscriber_init(
    subscriber: *mut nros_safety_subscriber,
    receiver: *mut nros_safety_frame_receiver,
    config: *const nros_safety_subscriber_config,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe { init(subscriber, receiver, config) }
}

/// The same, for attachments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_attachment_subscriber_init(
    subscriber: *mut nros_safety_subscriber,
    receiver: *mut nros_safety_attachment_receiver,
    config: *const nros_safety_subscriber_config,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe { init(subscriber, receiver, config) }
}

/// The same, for an AUTOSAR profile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_autosar_subscriber_init(
    subscriber: *mut nros_safety_subscriber,
    receiver: *mut nros_safety_autosar_receiver,
    config: *const nros_safety_subscriber_config,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe { init(subscriber, receiver, config) }
}

/// Reads one message and checks it, or gives NROS_SAFETY_NO_MESSAGE. Either way it looks at the
/// watchdog. The next read ends the sample's bytes, so one thread may take; several may dispatch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_take_validated(
    subscriber: *mut nros_safety_subscriber,
    sample: *mut nros_safety_sample,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let (stored, mut turn, sample) = begin(subscriber, |stored| &stored.reader, sample)?;
        require(take_one(stored, &mut turn, sample).map_err(|(_, error)| error)?, Error::NoMessage)
    })
}

/// Hands up to `most` waiting messages to `on_sample`. `count` gets how many there were, and
/// `transport_error` what a failed read gave; both may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_dispatch(
    subscriber: *mut nros_safety_subscriber,
    most: usize,
    on_sample: nros_safety_sample_callback,
    context: *mut c_void,
    count: *mut usize,
    transport_error: *mut i32,
) -> nros_safety_result {
    let (mut taken, mut code) = (0, 0);
    // SAFETY: the header's contract.
    call(|| unsafe {
        put_optional(count, 0).and(put_optional(transport_error, 0))?;
        let (on_sample, stored) =
            (on_sample.ok_or(Error::NullPointer)?, state::initialized(subscriber)?);
        let mut turn = (*stored).reader.take()?;
        let outcome = dispatch(most, &mut taken, || {
            let mut sample = Default::default();
            let has_one = take_one(stored, &mut turn, &mut sample)? && !turn.has_ended;
            Ok(has_one && turn.call_out(|_| on_sample(context, &sample)).1.is_ok())
        });
        let outcome = outcome
            .inspect_err(|error: &TransportError| code = error.0)
            .map_err(|(_, error)| error);
        put_optional(count, taken).and(put_optional(transport_error, code)).and(outcome)
    })
}

/// Checks a message that a transport has called back with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_deliver(
    subscriber: *mut nros_safety_subscriber,
    message: *const nros_safety_message,
    sample: *mut nros_safety_sample,
) -> nros_safety_result {
    // SAFETY: the header's contract. The message may be the one in `sample`, so it is read first.
    unsafe { submit(subscriber, received(message, Route::Delivered), sample) }
}

/// The same for a message that has lain in a queue since `arrived_ns`, on the monotonic clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_deliver_at(
    subscriber: *mut nros_safety_subscriber,
    message: *const nros_safety_message,
    arrived_ns: i64,
    sample: *mut nros_safety_sample,
) -> nros_safety_result {
    // SAFETY: as in `deliver`.
    unsafe { submit(subscriber, received(message, Route::Arrived(arrived_ns)), sample) }
}

/// Notes a cycle in which a message was due and none came, as AUTOSAR's cyclic receivers do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_no_new_data(
    subscriber: *mut nros_safety_subscriber,
    sample: *mut nros_safety_sample,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe { submit(subscriber, Ok(Input::NoNewData), sample) }
}

/// Counts and reports a transport_error for a transport that calls back and has lost a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_note_transport_error(
    subscriber: *mut nros_safety_subscriber,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe { submit(subscriber, Ok(Input::ReadFailed), &mut Default::default()) }
}

/// Looks at the watchdog, and says how the channel is doing. Call it regularly if messages come by
/// callback. Beside another thread's call it answers from what that has left, and the timeout is
/// reported at the next call. If the call fails, `health` says never_spoke and invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_health(
    subscriber: *mut nros_safety_subscriber,
    health: *mut Health,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let stored = put(health, Health::UNKNOWN).and(state::initialized(subscriber))?;
        let checker = &(*stored).checker;
        let mut turn = match checker.lock.try_lock() {
            Ok(guard) => checker.with(guard),
            #[cfg(feature = "std")]
            Err(_) if !checker.lock.is_held_by_this_thread() => {
                return put(health, (*stored).watch.health(&(*stored).metrics));
            }
            Err(error) => return Err(error),
        };
        handle(stored, &mut turn, Input::Look, &mut Verdict::default()).1?;
        put(health, turn.get().inlet.channel.health())
    })
}

/// Resets the receiver, taking its turn among the subscriber's calls. The counts stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_reset_receiver(
    subscriber: *mut nros_safety_subscriber,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let mut checker = state::shared(subscriber)?.checker.lock.lock()?;
        checker.inlet.channel.ends_mut().reset();
        Ok(())
    })
}

/// Takes the oldest event out of the log, or gives NROS_SAFETY_NO_EVENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_next_event(
    subscriber: *mut nros_safety_subscriber,
    event: *mut Event<'static>,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        check(event)?;
        let mut checker = state::shared(subscriber)?.checker.lock.lock()?;
        put(event, checker.log.as_mut().and_then(|log| log.pop()).ok_or(Error::NoEvent)?)
    })
}

/// Copies the counts at one instant, from any thread, callback, signal or interrupt. It never holds
/// the subscriber up. It gives NROS_SAFETY_BUSY only if a flood of violations overtakes it 100 times.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_snapshot(
    subscriber: *const nros_safety_subscriber,
    snapshot: *mut Snapshot,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let metrics = &state::shared(subscriber)?.metrics;
        put(snapshot, (0..100).find_map(|_| metrics.try_snapshot()).ok_or(Error::Busy)?)
    })
}

/// Hosted: takes it out of every monitor thread, and leaves its storage free. Unlike the other calls
/// it works from the transport's read, on_event and on_sample. No other thread may be in a call on
/// this subscriber.
#[cfg(feature = "std")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_end(
    subscriber: *mut nros_safety_subscriber,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let Stored { metrics, reader, checker, .. } = state::shared(subscriber)?;
        require(reader.can_end() && checker.can_end(), Error::Busy)?;
        super::monitor_thread::unwatch_everywhere(metrics)?;
        reader.end();
        checker.end();
        state::unseal(subscriber).map(drop)
    })
}
