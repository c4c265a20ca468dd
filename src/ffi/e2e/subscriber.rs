//! Reads, validates, counts and reports, in any format. Every message comes with its verdict, good or
//! bad. On a hosted system any thread may call a subscriber; calls take turns, except for snapshots.

use super::attachment::nros_safety_attachment_receiver;
use super::autosar::nros_safety_autosar_receiver;
use super::frame::nros_safety_frame_receiver;
use super::subscriber_config::{CSubscriber, Stored, init, nros_safety_subscriber_config};
use super::transport::nros_safety_message;
use crate::ffi::nros_safety_result;
use crate::ffi::pointers::{call, check, input, optional, preset, put};
use crate::ffi::state::{self, state};
use crate::runtime::Health;
use crate::supervision::{ChannelState, Event, Liveness, Snapshot};
use crate::{Error, Message, Validate, Verdict, error::require};
use core::ffi::c_void;

/// A message together with its verdict. It is written on every path, and its bytes last as long as
/// the transport's: until the next read.
#[repr(C)]
pub struct nros_safety_sample {
    /// The payload if the verdict is usable and the state machine, if any, is valid. Otherwise NULL.
    pub payload: *const u8,
    pub payload_len: usize,
    pub verdict: Verdict,
    /// The bytes as they came, whatever the verdict.
    pub message: nros_safety_message,
    /// With NROS_SAFETY_TRANSPORT_FAILED, what the transport gave.
    pub transport_error: i32,
    /// The channel's state after this message.
    pub state: ChannelState,
}

impl nros_safety_sample {
    #[inline(always)]
    fn unchecked() -> Self {
        Self {
            payload: core::ptr::null(),
            payload_len: 0,
            verdict: Verdict::default(),
            message: nros_safety_message::NONE,
            transport_error: 0,
            state: ChannelState::NoData,
        }
    }

    #[inline(always)]
    fn complete(&mut self, message: Message, state: ChannelState) {
        (self.message, self.state) = (message.into(), state);
        if let Some(payload) = state.release(&self.verdict, message) {
            (self.payload, self.payload_len) = (payload.as_ptr(), payload.len());
        }
    }

    #[inline(always)]
    fn take_from(&mut self, subscriber: &mut CSubscriber) -> Result<(), Error> {
        require(subscriber.reader_mut().read.is_some(), Error::BadTransport)?;
        match subscriber.take_into(&mut self.verdict) {
            Ok(taken) => {
                taken.map(|(message, state)| self.complete(message, state)).ok_or(Error::NoMessage)
            }
            Err((code, error)) => {
                self.transport_error = code;
                Err(error)
            }
        }
    }
}

/// Takes a sample, which lasts for the call.
pub type nros_safety_sample_callback =
    Option<unsafe extern "C" fn(context: *mut c_void, sample: *const nros_safety_sample)>;

/// A subscriber's state. It must stay where it was initialized.
#[repr(C)]
pub struct nros_safety_subscriber {
    opaque: [u64; 128],
}

state!(nros_safety_subscriber, Subscriber, Stored, pinned);

#[inline(always)]
unsafe fn with(
    subscriber: *mut nros_safety_subscriber,
    body: impl FnOnce(&mut CSubscriber) -> Result<(), Error>,
) -> Result<(), Error> {
    // SAFETY: passed on to the caller.
    unsafe { state::shared(subscriber) }?.subscriber.with(body)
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
    call(|| unsafe { init(subscriber, receiver, config) })
}

/// The same, for attachments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_attachment_subscriber_init(
    subscriber: *mut nros_safety_subscriber,
    receiver: *mut nros_safety_attachment_receiver,
    config: *const nros_safety_subscriber_config,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe { init(subscriber, receiver, config) })
}

/// The same, for an AUTOSAR profile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_autosar_subscriber_init(
    subscriber: *mut nros_safety_subscriber,
    receiver: *mut nros_safety_autosar_receiver,
    config: *const nros_safety_subscriber_config,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe { init(subscriber, receiver, config) })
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
        let sample = preset(sample, nros_safety_sample::unchecked())?;
        with(subscriber, |subscriber| sample.take_from(subscriber))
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
    let mut spare = (0, 0);
    // SAFETY: the header's contract.
    call(|| unsafe {
        let (count, transport_error) =
            (optional(count, &mut spare.0)?, optional(transport_error, &mut spare.1)?);
        let on_sample = on_sample.ok_or(Error::NullPointer)?;
        with(subscriber, |subscriber| {
            while *count < most {
                let mut sample = nros_safety_sample::unchecked();
                match sample.take_from(subscriber) {
                    Ok(()) => on_sample(context, &sample),
                    Err(Error::NoMessage) => break,
                    Err(error) => {
                        *transport_error = sample.transport_error;
                        return Err(error);
                    }
                }
                *count += 1;
            }
            Ok(())
        })
    })
}

/// Checks a message that a transport has called back with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_deliver(
    subscriber: *mut nros_safety_subscriber,
    message: *const nros_safety_message,
    sample: *mut nros_safety_sample,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        // The message may be the one in `sample`, so it is read before that is cleared.
        let message = input(message).and_then(|message| message.load());
        let (sample, message) = (preset(sample, nros_safety_sample::unchecked())?, message?);
        with(subscriber, |subscriber| {
            let state = subscriber.deliver_into(message, &mut sample.verdict);
            sample.complete(message, state);
            Ok(())
        })
    })
}

/// Notes a cycle in which a message was due and none came, as AUTOSAR's cyclic receivers do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_no_new_data(
    subscriber: *mut nros_safety_subscriber,
    sample: *mut nros_safety_sample,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let sample = preset(sample, nros_safety_sample::unchecked())?;
        with(subscriber, |subscriber| {
            let noted = subscriber.no_new_data();
            (sample.verdict, sample.state) = (noted.verdict, noted.state);
            Ok(())
        })
    })
}

/// Counts and reports a transport_error for a transport that calls back and has lost a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_note_transport_error(
    subscriber: *mut nros_safety_subscriber,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        with(subscriber, |subscriber| {
            subscriber.note_transport_error();
            Ok(())
        })
    })
}

/// Looks at the watchdog, and says how the channel is doing. Call it regularly if messages come by
/// callback. If the call fails, `health` says never_spoke and invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_health(
    subscriber: *mut nros_safety_subscriber,
    health: *mut Health,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let health = preset(
            health,
            Health { liveness: Liveness::NeverSpoke, state: ChannelState::Invalid },
        )?;
        with(subscriber, |subscriber| {
            *health = subscriber.health();
            Ok(())
        })
    })
}

/// Resets the receiver, taking its turn among the subscriber's calls. The counts stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_reset_receiver(
    subscriber: *mut nros_safety_subscriber,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        with(subscriber, |subscriber| {
            subscriber.receiver_mut().reset();
            Ok(())
        })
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
        with(subscriber, |subscriber| {
            put(event, subscriber.events_mut().pop().ok_or(Error::NoEvent)?)
        })
    })
}

/// Copies the counts at one instant, from any thread or callback, and never holds the subscriber
/// up. On firmware it gives NROS_SAFETY_BUSY if an update got in the way; try again later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_subscriber_snapshot(
    subscriber: *const nros_safety_subscriber,
    snapshot: *mut Snapshot,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let metrics = &state::shared(subscriber)?.metrics;
        let taken =
            if cfg!(feature = "std") { Some(metrics.snapshot()) } else { metrics.try_snapshot() };
        put(snapshot, taken.ok_or(Error::Busy)?)
    })
}
