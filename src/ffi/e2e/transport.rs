//! What a publisher writes to and a subscriber reads from.

use crate::ffi::prelude::*;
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

    /// The message, if it has data, and an attachment just when the format has.
    #[inline(always)]
    pub(crate) unsafe fn load_usual<'a>(&self, has_attachment: bool) -> Option<Message<'a>> {
        if self.data.is_null() || (self.attachment_len != 0) != has_attachment {
            cold_path();
            return None;
        }
        self.load().ok()?.ok()
    }

    /// The inner `Err` is the length of a message past the limit, which never becomes a slice.
    #[inline(always)]
    pub(crate) unsafe fn load<'a>(&self) -> Result<Result<Message<'a>, usize>> {
        if self.len > MAX_MESSAGE_LEN || self.attachment_len > MAX_MESSAGE_LEN {
            cold_path();
            return Ok(Err(self.len.max(self.attachment_len)));
        }
        let attachment = if self.attachment_len == 0 {
            &[]
        } else {
            slice(self.attachment, self.attachment_len)?
        };
        Ok(Ok(Message { data: slice(self.data, self.len)?, attachment }))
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
