//! Stamps, protects and writes, in any format. On a hosted system many threads may publish at once:
//! messages leave in counter order. If the clock steps back by up to 10 ms, stamps stand still
//! until it has caught up. They follow a larger step, so that one wrong reading does not last.

use super::attachment::nros_safety_attachment_sender;
use super::autosar::nros_safety_autosar_sender;
use super::frame::nros_safety_frame_sender;
use super::lent::{self, LentSender};
use super::time::nros_safety_clock;
use super::transport::{TransportError, nros_safety_transport};
use super::turns::Turns;
use crate::ffi::nros_safety_result;
use crate::ffi::pointers::{call, input, message, message_mut, put_optional, slice_mut};
use crate::ffi::state::{self, State, state};
use crate::runtime::{PublishError, Publisher, Receipt, publisher::Given};
use crate::{Error, MAX_MESSAGE_LEN, Protect, error::require};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Where a publisher's messages go.
#[repr(C)]
pub struct nros_safety_publisher_config {
    /// Needs `write`.
    pub transport: nros_safety_transport,
    pub clock: nros_safety_clock,
    /// Where a frame is built, and the publisher's from init on. It bounds a message's length,
    /// header included. Attachments and publish_in_place need none.
    pub buffer: *mut u8,
    pub buffer_len: usize,
}

/// What became of a message.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct nros_safety_receipt {
    /// Its counter. A failed write has spent it, so receivers see the loss as a gap.
    pub counter: u64,
    /// Its stamp, or 0 in a format without one.
    pub timestamp_ns: i64,
    /// With NROS_SAFETY_TRANSPORT_FAILED, what the transport gave.
    pub transport_error: i32,
}

/// Splits an outcome into what C gets as a receipt and as a result.
#[inline(always)]
pub(crate) fn report(
    outcome: Result<Receipt, PublishError<TransportError>>,
) -> (nros_safety_receipt, Result<(), Error>) {
    let (Receipt { counter, timestamp_ns }, transport_error, result) = match outcome {
        Ok(receipt) => (receipt, 0, Ok(())),
        Err(PublishError::Transport { error: (code, error), receipt }) => {
            (receipt, code, Err(error))
        }
        Err(PublishError::Refused(error)) => return (nros_safety_receipt::default(), Err(error)),
    };
    (nros_safety_receipt { counter, timestamp_ns, transport_error }, result)
}

/// A publisher's state. It must stay where it was initialized.
#[repr(C)]
pub struct nros_safety_publisher {
    opaque: [u64; 24],
}

pub(crate) type CPublisher =
    Publisher<LentSender, nros_safety_transport, &'static mut [u8], nros_safety_clock>;

pub(crate) struct Stored {
    /// The publisher is absent while a worker has it.
    pub publisher: Turns<Option<CPublisher>>,
    is_closing: AtomicBool,
}

state!(nros_safety_publisher, Publisher, Stored, pinned);

unsafe fn init<S: State<Value: Protect + 'static>>(
    publisher: *mut nros_safety_publisher,
    sender: *mut S,
    config: *const nros_safety_publisher_config,
) -> nros_safety_result {
    // SAFETY: passed on to the caller.
    call(|| unsafe {
        #[cfg(feature = "std")]
        require(super::registry::REGISTRY.lock()?.worker_of(publisher).is_none(), Error::InUse)?;
        let (config, sender) = (input(config)?, lent::sender(sender, false)?);
        require(config.transport.write.is_some(), Error::BadTransport)?;
        let clock = config.clock.require_clocks(sender.uses_time(), false)?;
        let buffer = slice_mut(config.buffer, config.buffer_len.min(MAX_MESSAGE_LEN))?;
        let made = Turns::new(Some(Publisher::with_clock(sender, config.transport, buffer, clock)));
        state::init(publisher, || Ok(Stored { publisher: made, is_closing: false.into() }))
    })
}

#[inline(always)]
unsafe fn send<'a>(
    publisher: *mut nros_safety_publisher,
    receipt: *mut nros_safety_receipt,
    given: impl FnOnce() -> Result<Given<'a>, Error>,
) -> nros_safety_result {
    let publish = || {
        // SAFETY: passed on to the caller.
        let stored =
            unsafe { put_optional(receipt, Default::default()).and(state::shared(publisher)) }?;
        require(!stored.is_closing.load(Relaxed), Error::Closed)?;
        let (mut turn, mut attachment) = (stored.publisher.take()?, [0; _]);
        let publisher = turn.get().as_mut().ok_or(Error::InUse)?;
        let (message, receipt, &mut transport) =
            publisher.prepare(publisher.now_ns(), given()?, &mut attachment)?;
        let message = message.into();
        let written = turn.call_out(|_| transport.write_raw(&message)).0;
        written.map(|()| receipt).map_err(|error| PublishError::Transport { error, receipt })
    };
    let (made, result) = report(publish());
    // SAFETY: as above.
    call(|| unsafe { put_optional(receipt, made) }.and(result))
}

/// Makes a publisher of frames. It borrows the initialized `sender`, which must outlive it and may
/// be called directly only while the publisher is idle. A publisher that a worker owns is
/// refused with NROS_SAFETY_IN_USE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_frame_publisher_init(
    publisher: *mut nros_safety_publisher,
    sender: *mut nros_safety_frame_sender,
    config: *const nros_safety_publisher_config,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe { init(publisher, sender, config) }
}

/// The same, for attachments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_attachment_publisher_init(
    publisher: *mut nros_safety_publisher,
    sender: *mut nros_safety_attachment_sender,
    config: *const nros_safety_publisher_config,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe { init(publisher, sender, config) }
}

/// The same, for an AUTOSAR profile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_autosar_publisher_init(
    publisher: *mut nros_safety_publisher,
    sender: *mut nros_safety_autosar_sender,
    config: *const nros_safety_publisher_config,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe { init(publisher, sender, config) }
}

/// Protects `payload` and writes it. `receipt` may be NULL. docs/autosar.md says where a profile's
/// header goes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_publisher_publish(
    publisher: *mut nros_safety_publisher,
    payload: *const u8,
    len: usize,
    receipt: *mut nros_safety_receipt,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe { send(publisher, receipt, || message(payload, len).map(Given::Payload)) }
}

/// Protects and writes a message that has room for its header, without copying it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_publisher_publish_in_place(
    publisher: *mut nros_safety_publisher,
    message: *mut u8,
    len: usize,
    receipt: *mut nros_safety_receipt,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe { send(publisher, receipt, || message_mut(message, len).map(Given::InPlace)) }
}

/// Closes the transport; every later message is NROS_SAFETY_CLOSED. Closing again does nothing.
/// It waits for a write on another thread for 1 s, and then gives NROS_SAFETY_BUSY: later messages
/// are refused, but the transport is still open. `transport_error` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_publisher_close(
    publisher: *mut nros_safety_publisher,
    transport_error: *mut i32,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let Stored { publisher, is_closing } =
            put_optional(transport_error, 0).and(state::shared(publisher))?;
        let guard = publisher.lock.lock_within(core::time::Duration::from_secs(1));
        is_closing.store(
            guard.as_ref().map_or(!publisher.lock.is_held_by_this_thread(), |held| held.is_some()),
            Relaxed,
        );
        let outcome = guard?.as_mut().ok_or(Error::InUse)?.close();
        outcome.or_else(|(code, error)| put_optional(transport_error, code).and(Err(error)))
    })
}

/// Hosted: ends its worker, if it has one, closes it, and leaves its storage free. Unlike the other
/// calls it works from the worker's on_failure, and from the transport's write unless a worker made
/// that, which gives BUSY. No other thread may be in a call on this publisher.
#[cfg(feature = "std")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_publisher_end(
    publisher: *mut nros_safety_publisher,
) -> nros_safety_result {
    // SAFETY: the header's contract. A call that has the turn holds no reference to the publisher.
    call(|| unsafe {
        let worker = super::registry::REGISTRY.lock()?.worker_of(publisher);
        worker.map_or(Ok(()), |worker| super::worker::end(worker))?;
        require(state::shared(publisher)?.publisher.can_end(), Error::Busy)?;
        let turns = &(*state::unseal(publisher)?).publisher;
        turns.end();
        let ended = (*turns.lock.as_ptr()).take();
        ended.map_or(Ok(()), |mut publisher| publisher.close().map_err(|(_, error)| error))
    })
}
