//! What a publisher writes to and a subscriber reads from.

use crate::ffi::pointers::slice;
use crate::runtime::{Writer, subscriber::Read};
use crate::{Error, MAX_MESSAGE_LEN, Message};
use core::ffi::c_void;
use core::ptr::null;

/// A message as a transport carries it.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct nros_safety_message {
    /// A whole frame, or the unchanged payload that goes with an attachment.
    pub data: *const u8,
    pub len: usize,
    /// NULL and 0 in every format but the attachment.
    pub attachment: *const u8,
    pub attachment_len: usize,
}

impl nros_safety_message {
    #[inline(always)]
    pub(crate) fn of(data: *const u8, len: usize) -> Self {
        Self { data, len, ..Self::default() }
    }

    /// The inner `Err` is the length of a message past the limit, which never becomes a slice.
    #[inline(always)]
    pub(crate) unsafe fn load<'a>(&self) -> Result<Result<Message<'a>, usize>, Error> {
        let longest = self.len.max(self.attachment_len);
        if longest > MAX_MESSAGE_LEN {
            return Ok(Err(longest));
        }
        // SAFETY: passed on to the caller.
        let (data, attachment) =
            unsafe { (slice(self.data, self.len)?, slice(self.attachment, self.attachment_len)?) };
        Ok(Ok(Message { data, attachment }))
    }
}

impl From<Message<'_>> for nros_safety_message {
    #[inline(always)]
    fn from(Message { data, attachment }: Message) -> Self {
        Self {
            data: data.as_ptr(),
            len: data.len(),
            attachment: if attachment.is_empty() { null() } else { attachment.as_ptr() },
            attachment_len: attachment.len(),
        }
    }
}

/// A transport's functions. Its own error codes reach the caller unchanged, as transport_error.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct nros_safety_transport {
    /// For a publisher. Sends the message, which lasts for the call, whole or not at all. Gives 0,
    /// or any other value as an error.
    pub write: Option<
        unsafe extern "C" fn(context: *mut c_void, message: *const nros_safety_message) -> i32,
    >,
    /// For a subscriber that is polled. Points `message`, which starts out zeroed, at bytes that last
    /// until the next read, and gives 1. Gives 0 if there is none now, or any other value as an error.
    pub read: Option<
        unsafe extern "C" fn(context: *mut c_void, message: *mut nros_safety_message) -> i32,
    >,
    /// Optional. Called once, when a publisher is closed. Gives 0, or an error.
    pub close: Option<unsafe extern "C" fn(context: *mut c_void) -> i32>,
    pub context: *mut c_void,
}

// SAFETY: the header's contract says from which threads the functions are called.
unsafe impl Send for nros_safety_transport {}

/// The transport's own code, and the result that goes with it.
pub(crate) type TransportError = (i32, Error);

#[inline(always)]
fn zero_is_success(code: i32) -> Result<(), TransportError> {
    if code == 0 { Ok(()) } else { Err((code, Error::TransportFailed)) }
}

impl Writer for nros_safety_transport {
    type Error = TransportError;

    #[inline(always)]
    fn write(&mut self, message: Message) -> Result<(), TransportError> {
        self.write_raw(&message.into())
    }

    fn close(&mut self) -> Result<(), TransportError> {
        // SAFETY: the header's contract.
        self.close.map_or(Ok(()), |close| zero_is_success(unsafe { close(self.context) }))
    }
}

impl nros_safety_transport {
    #[inline(always)]
    pub(crate) fn write_raw(self, message: &nros_safety_message) -> Result<(), TransportError> {
        let write = self.write.ok_or((0, Error::BadTransport))?;
        // SAFETY: the header's contract.
        zero_is_success(unsafe { write(self.context, message) })
    }

    #[inline(always)]
    pub(crate) fn read_one<'a>(self) -> Read<'a, TransportError> {
        let read = self.read.ok_or((0, Error::BadTransport))?;
        let mut message = nros_safety_message::default();
        // SAFETY: the header's contract.
        match unsafe { read(self.context, &mut message) } {
            // SAFETY: as above.
            1 => unsafe { message.load() }.map(Some).map_err(|error| (0, error)),
            code => zero_is_success(code).map(|()| None),
        }
    }
}
