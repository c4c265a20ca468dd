//! Stamps, protects and writes, in any format. On a hosted system many threads may publish at once:
//! messages leave in counter order. If the clock steps back by up to 10 ms, stamps stand still
//! until it has caught up. They follow a larger step, so that one wrong reading does not last.

use super::attachment::nros_safety_attachment_sender;
use super::autosar::nros_safety_autosar_sender;
use super::frame::nros_safety_frame_sender;
use super::lent::{self, LentSender};
use super::time::nros_safety_clock;
use super::transport::{TransportError, nros_safety_transport, zero_is_success};
use crate::channel::outlet::{Outlet, Receipt};
use crate::ffi::prelude::*;
use crate::runtime::PublishError;
use crate::sync::{Patience, Turns};
use crate::{MAX_MESSAGE_LEN, Outgoing};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::time::Duration;

/// Where a publisher's messages go.
#[derive(Clone, Copy)]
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

pub(crate) struct Stored {
    pub config: nros_safety_publisher_config,
    /// `None` once the transport is closed.
    outlet: Turns<Option<Outlet<LentSender>>>,
    pub has_worker: AtomicBool,
    is_closing: AtomicBool,
}

unsafe fn init<S: State<Value: Protect + 'static>>(
    publisher: *mut nros_safety_publisher,
    sender: *mut S,
    config: *const nros_safety_publisher_config,
) -> Result<(), Error> {
    #[cfg(feature = "std")]
    require(!super::registry::USES.lock()?.has(publisher), Error::InUse)?;
    let (mut config, sender) = (*input(config)?, lent::sender(sender, false)?);
    require(config.transport.write.is_some(), Error::BadTransport)?;
    config.clock = config.clock.require_clocks(sender.uses_time(), false)?;
    let buffer = slice_mut(config.buffer, config.buffer_len.min(MAX_MESSAGE_LEN))?;
    (config.buffer, config.buffer_len) = (buffer.as_mut_ptr(), buffer.len());
    let (outlet, has_worker) = (Turns::new(Some(Outlet::new(sender))), false.into());
    state::init(publisher, || Ok(Stored { config, outlet, has_worker, is_closing: false.into() }))
}

/// Protects and writes what `outgoing` makes of the buffer. Without a stamp it reads the clock.
#[inline(always)]
pub(super) unsafe fn send<'a>(
    stored: *const Stored,
    stamp_ns: Option<i64>,
    outgoing: impl FnOnce(&'a mut [u8]) -> Result<Outgoing<'a>, Error>,
) -> Result<Receipt, PublishError<TransportError>> {
    // SAFETY: the publisher lives at the start, and for as long as the turn gives its value. The
    // buffer was checked at init, and the callbacks are as the header's contract says.
    let (receipt, code) = unsafe {
        require(!(*stored).is_closing.load(Relaxed), Error::Closed)?;
        Turns::take(&raw const (*stored).outlet, Patience::Endless, |turn| {
            let uses_time = turn.get()?.as_ref().ok_or(Error::Closed)?.sender.uses_time();
            let now_ns = || if uses_time { (*stored).config.clock.now_ns() } else { 0 };
            let stamp_ns = stamp_ns.unwrap_or_else(now_ns);
            let outlet = turn.get()?.as_mut().ok_or(Error::Closed)?;
            let nros_safety_publisher_config { transport, buffer, buffer_len, .. } =
                (*stored).config;
            let (buffer, mut side) = (core::slice::from_raw_parts_mut(buffer, buffer_len), [0; _]);
            let (message, receipt) = outlet.protect(outgoing(buffer)?, &mut side, stamp_ns)?;
            let write = transport.write.ok_or(Error::BadTransport)?;
            Ok((receipt, write(transport.context, &message.into())))
        })?
    };
    zero_is_success(code)
        .map(|()| receipt)
        .map_err(|error| PublishError::Transport { error, receipt })
}

/// A publisher that no worker owns.
#[inline(always)]
pub(super) unsafe fn unowned(
    publisher: *mut nros_safety_publisher,
) -> Result<*const Stored, Error> {
    let stored = state::shared(publisher)?;
    require(!stored.has_worker.load(Relaxed), Error::InUse).map(|()| stored as _)
}

#[inline(always)]
unsafe fn publish<'a>(
    publisher: *mut nros_safety_publisher,
    receipt: *mut nros_safety_receipt,
    outgoing: impl FnOnce(&'a mut [u8]) -> Result<Outgoing<'a>, Error>,
) -> Result<(), Error> {
    put_optional(receipt, Default::default())?;
    let (made, result) = report(send(unowned(publisher)?, None, outgoing));
    put_optional(receipt, made).and(result)
}

export!(
    /// A publisher's state. It must stay where it was initialized.
    type nros_safety_publisher = Pinned<24, Stored>;

    /// Makes a publisher of frames. It borrows the initialized `sender`, which must outlive it and may
    /// be called directly only while the publisher is idle. A publisher that a worker owns is
    /// refused with NROS_SAFETY_IN_USE.
    fn nros_safety_frame_publisher_init(
        publisher: *mut nros_safety_publisher,
        sender: *mut nros_safety_frame_sender,
        config: *const nros_safety_publisher_config,
    ) {
        init(publisher, sender, config)
    }

    /// The same, for attachments.
    fn nros_safety_attachment_publisher_init(
        publisher: *mut nros_safety_publisher,
        sender: *mut nros_safety_attachment_sender,
        config: *const nros_safety_publisher_config,
    ) {
        init(publisher, sender, config)
    }

    /// The same, for an AUTOSAR profile.
    fn nros_safety_autosar_publisher_init(
        publisher: *mut nros_safety_publisher,
        sender: *mut nros_safety_autosar_sender,
        config: *const nros_safety_publisher_config,
    ) {
        init(publisher, sender, config)
    }

    /// Protects `payload` and writes it. `receipt` may be NULL. docs/autosar.md says where a profile's
    /// header goes.
    fn nros_safety_publisher_publish(
        publisher: *mut nros_safety_publisher,
        payload: *const u8,
        len: usize,
        receipt: *mut nros_safety_receipt,
    ) {
        publish(publisher, receipt, |buffer| {
            Ok(Outgoing::Payload { payload: message(payload, len)?, buffer })
        })
    }

    /// Protects and writes a message that has room for its header, without copying it.
    fn nros_safety_publisher_publish_in_place(
        publisher: *mut nros_safety_publisher,
        message: *mut u8,
        len: usize,
        receipt: *mut nros_safety_receipt,
    ) {
        publish(publisher, receipt, |_| message_mut(message, len).map(Outgoing::InPlace))
    }

    /// Closes the transport; every later message is NROS_SAFETY_CLOSED. Closing again does nothing.
    /// It waits for a write on another thread for 1 s, and then gives NROS_SAFETY_BUSY: later messages
    /// are refused, but the transport is still open. `transport_error` may be NULL.
    fn nros_safety_publisher_close(
        publisher: *mut nros_safety_publisher,
        transport_error: *mut i32,
    ) {
        let stored = put_optional(transport_error, 0).and(unowned(publisher))?;
        if !(*stored).outlet.is_ours() {
            (*stored).is_closing.store(true, Relaxed);
        }
        let (transport, patience) =
            ((*stored).config.transport, Patience::AtMost(Duration::from_secs(1)));
        let outcome = Turns::take(&raw const (*stored).outlet, patience, |turn| {
            Ok(close(transport, turn.get()?.take()))
        })?;
        outcome.or_else(|(code, error)| put_optional(transport_error, code).and(Err(error)))
    }
);

fn close(
    transport: nros_safety_transport,
    outlet: Option<Outlet<LentSender>>,
) -> Result<(), TransportError> {
    // SAFETY: the header's contract.
    zero_is_success(
        outlet.and(transport.close).map_or(0, |close| unsafe { close(transport.context) }),
    )
}

#[cfg(feature = "std")]
pub(super) unsafe fn end(publisher: *mut nros_safety_publisher) -> Result<(), Error> {
    // SAFETY: The value stays where it is when its tag has gone.
    unsafe {
        let stored = state::unseal(publisher)?;
        let outlet = (*(*stored).outlet.end()).take();
        close((*stored).config.transport, outlet).map_err(|(_, error)| error)
    }
}
