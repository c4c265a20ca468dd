//! Stamps, protects and writes, in any format. On a hosted system many threads may publish at once:
//! messages leave in counter order. If the clock steps back by up to 10 ms, stamps stand still
//! until it has caught up. They follow a larger step, so that one wrong reading does not last.

use super::attachment::nros_safety_attachment_sender;
use super::autosar::nros_safety_autosar_sender;
use super::frame::nros_safety_frame_sender;
use super::lock::Lock;
use super::time::nros_safety_clock;
use super::transport::{TransportError, nros_safety_transport};
use crate::ffi::nros_safety_result;
use crate::ffi::pointers::{call, input, optional, slice, slice_mut};
use crate::ffi::state::{self, State, state};
use crate::runtime::{PublishError, Publisher, Receipt};
use crate::{Error, Outgoing, Protect, Protected, attachment, error::require};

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

// The publisher is absent while a worker has it.
state!(nros_safety_publisher, Publisher, Lock<Option<CPublisher>>, pinned);

type ProtectFn = for<'a> unsafe fn(
    *mut (),
    Outgoing<'a>,
    &'a mut [u8; attachment::LEN],
    i64,
) -> Result<Protected<'a>, Error>;

/// A sender of any format in the caller's storage. Its tag is checked at every use.
pub(crate) struct LentSender {
    storage: *mut (),
    protect: ProtectFn,
    uses_time: bool,
}

// SAFETY: the header's contract gives the publisher sole use of the sender during its calls.
unsafe impl Send for LentSender {}

unsafe fn protect<'a, S: State<Value: Protect>>(
    storage: *mut (),
    outgoing: Outgoing<'a>,
    attachment: &'a mut [u8; attachment::LEN],
    now_ns: i64,
) -> Result<Protected<'a>, Error> {
    // SAFETY: `init` has paired this function with storage of type `S`.
    unsafe { state::exclusive(storage.cast::<S>()) }?.protect_outgoing(outgoing, attachment, now_ns)
}

impl Protect for LentSender {
    #[inline(always)]
    fn uses_time(&self) -> bool {
        self.uses_time
    }

    #[inline(always)]
    fn protect_outgoing<'a>(
        &mut self,
        outgoing: Outgoing<'a>,
        attachment: &'a mut [u8; attachment::LEN],
        now_ns: i64,
    ) -> Result<Protected<'a>, Error> {
        // SAFETY: the header's contract keeps the sender alive.
        unsafe { (self.protect)(self.storage, outgoing, attachment, now_ns) }
    }
}

unsafe fn init<S: State<Value: Protect>>(
    publisher: *mut nros_safety_publisher,
    sender: *mut S,
    config: *const nros_safety_publisher_config,
) -> nros_safety_result {
    // SAFETY: passed on to the caller.
    call(|| unsafe {
        let (config, uses_time) = (input(config)?, state::shared(sender)?.uses_time());
        require(config.transport.write.is_some(), Error::BadTransport)?;
        let clock = config.clock.require_clocks(uses_time, false)?;
        let buffer = slice_mut(config.buffer, config.buffer_len)?;
        let sender = LentSender { storage: sender.cast(), protect: protect::<S>, uses_time };
        state::init(publisher, || {
            Ok(Lock::new(Some(Publisher::with_clock(sender, config.transport, buffer, clock))))
        })
    })
}

#[inline(always)]
unsafe fn send(
    publisher: *mut nros_safety_publisher,
    receipt: *mut nros_safety_receipt,
    publish: impl FnOnce(&mut CPublisher) -> Result<Receipt, PublishError<TransportError>>,
) -> nros_safety_result {
    let mut spare = nros_safety_receipt::default();
    // SAFETY: passed on to the caller.
    call(|| unsafe {
        let receipt = optional(receipt, &mut spare)?;
        state::shared(publisher)?.with(|publisher| {
            let result;
            (*receipt, result) = report(publish(publisher.as_mut().ok_or(Error::InUse)?));
            result
        })
    })
}

/// Makes a publisher of frames. It borrows the initialized `sender`, which must outlive it and may
/// be called directly only while the publisher is idle.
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

/// Protects `payload` and writes it. `receipt` may be NULL. Bytes before an AUTOSAR header are sent
/// as zeros. In profiles 1, 2, 11 and 22 the payload is the whole frame, whose header bits are
/// replaced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_publisher_publish(
    publisher: *mut nros_safety_publisher,
    payload: *const u8,
    len: usize,
    receipt: *mut nros_safety_receipt,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    unsafe { send(publisher, receipt, |publisher| publisher.publish(slice(payload, len)?)) }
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
    unsafe {
        send(publisher, receipt, |publisher| publisher.publish_in_place(slice_mut(message, len)?))
    }
}

/// Closes the transport; every later message is NROS_SAFETY_CLOSED. Closing again does nothing.
/// `transport_error` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_publisher_close(
    publisher: *mut nros_safety_publisher,
    transport_error: *mut i32,
) -> nros_safety_result {
    let mut spare = 0;
    // SAFETY: the header's contract.
    call(|| unsafe {
        let transport_error = optional(transport_error, &mut spare)?;
        state::shared(publisher)?.with(|publisher| {
            publisher.as_mut().ok_or(Error::InUse)?.close().map_err(|(code, error)| {
                *transport_error = code;
                error
            })
        })
    })
}
