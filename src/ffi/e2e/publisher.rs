//! Stamps, protects and writes, in any format. On a hosted system many threads may publish at once:
//! messages leave in counter order. If the clock steps back by up to 10 ms, stamps stand still
//! until it has caught up. They follow a larger step, so that one wrong reading does not last.

use super::attachment::nros_safety_attachment_sender;
use super::autosar::nros_safety_autosar_sender;
use super::frame::nros_safety_frame_sender;
use super::lent::{self, LentSender};
use super::time::nros_safety_clock;
use super::transport::nros_safety_transport;
use crate::channel::outlet::{Outlet, Receipt};
use crate::ffi::prelude::*;
use crate::runtime::PublishError;
use core::{slice::from_raw_parts_mut, sync::atomic::AtomicBool};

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
pub(crate) fn report(outcome: Result<Receipt, PublishError<i32>>) -> (nros_safety_receipt, Result) {
    let (Receipt { counter, timestamp_ns }, transport_error, result) = match outcome {
        Ok(receipt) => (receipt, 0, Ok(())),
        Err(PublishError::Transport { error, receipt }) => {
            (receipt, error, Err(Error::TransportFailed))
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
) -> Result {
    #[cfg(feature = "std")]
    require(!super::registry::USES.lock()?.has(publisher), Error::InUse)?;
    let (mut config, sender) = (*input(config)?, lent::sender(sender)?);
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
    outgoing: impl FnOnce(&'a mut [u8]) -> Result<Outgoing<'a>>,
) -> Result<Receipt, PublishError<i32>> {
    require(!(*stored).is_closing.load(Relaxed), Error::Closed)?;
    // The clock may end the publisher, so after it only the turn says whether `stored` is there.
    let life = Life::default();
    let mut turn = life.take(&raw const (*stored).outlet, Patience::Endless)?;
    let uses_time = turn.get()?.as_ref().ok_or(Error::Closed)?.sender.uses_time();
    let now_ns = || if uses_time { (*stored).config.clock.now_ns() } else { 0 };
    let stamp_ns = stamp_ns.unwrap_or_else(now_ns);
    let outlet = turn.get()?.as_mut().ok_or(Error::Closed)?;
    let nros_safety_publisher_config { transport, buffer, buffer_len, .. } = (*stored).config;
    // SAFETY: the buffer was checked at init, and is ours during the turn.
    let (buffer, mut side) = (unsafe { from_raw_parts_mut(buffer, buffer_len) }, [0; _]);
    let (message, receipt) = outlet.protect(outgoing(buffer)?, &mut side, stamp_ns)?;
    match transport.write.ok_or(Error::BadTransport)?(transport.context, &message.into()) {
        0 => Ok(receipt),
        error => Err(PublishError::Transport { error, receipt }),
    }
}

/// A publisher that no worker owns.
#[inline(always)]
pub(super) unsafe fn unowned(publisher: *mut nros_safety_publisher) -> Result<*const Stored> {
    let stored = state::shared(publisher)?;
    require(!stored.has_worker.load(Relaxed), Error::InUse).map(|()| stored as _)
}

#[inline(always)]
unsafe fn publish<'a>(
    publisher: *mut nros_safety_publisher,
    receipt: *mut nros_safety_receipt,
    outgoing: impl FnOnce(&'a mut [u8]) -> Result<Outgoing<'a>>,
) -> Result {
    put_optional(receipt, Default::default())?;
    let (made, result) = report(send(unowned(publisher)?, None, outgoing));
    put_optional(receipt, made).and(result)
}

export!(
    /// A publisher's state. It must stay where it was initialized.
    type nros_safety_publisher = Pinned<Stored, Words<24>, Kind<12>>;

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
        let (life, patience) = (Life::default(), Patience::AtMost(Duration::from_secs(1)));
        let mut turn = life.take(&raw const (*stored).outlet, patience)?;
        close((*stored).config.transport, turn.get()?.take().is_some(), transport_error)
    }
);

unsafe fn close(transport: nros_safety_transport, is_open: bool, error: *mut i32) -> Result {
    let code = transport.close.filter(|_| is_open).map_or(0, |close| close(transport.context));
    put_optional(error, code).and(require(code == 0, Error::TransportFailed))
}

#[cfg(feature = "std")]
pub(super) unsafe fn end(publisher: *mut nros_safety_publisher) -> Result {
    // The value stays where it is when its tag has gone.
    let stored = state::unseal(publisher)?;
    let is_open = (*(*stored).outlet.end()).take().is_some();
    close((*stored).config.transport, is_open, core::ptr::null_mut())
}
