//! A sample is a message together with its verdict, and holds the payload only if that may be used.

use super::transport::nros_safety_message;
use super::verdict;
use crate::channel::Sample;
use crate::ffi::nros_safety_result;
use crate::ffi::pointers::{self, call, check};
use crate::{ChannelState, Error, Message, Verdict, explain::explain};
use core::ffi::c_char;

/// It is written on every path, and its bytes last as long as the transport's: until the next read.
#[derive(Default)]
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
    /// With a payload: the data before a profile's header, if there is data on both sides of it.
    pub leading: *const u8,
    pub leading_len: usize,
}

impl nros_safety_sample {
    /// The payload must be NULL so far.
    #[inline(always)]
    pub(crate) fn complete(&mut self, message: Message, state: ChannelState) {
        (self.message, self.state) = (message.into(), state);
        if let Some((leading, payload)) = Sample::release(&self.verdict, state, message.data) {
            (self.payload, self.payload_len) = (payload.as_ptr(), payload.len());
            (self.leading, self.leading_len) = (leading.as_ptr(), leading.len());
        }
    }
}

/// The verdict and the state of a sample that has been in C's hands.
unsafe fn checked<'a>(
    sample: *const nros_safety_sample,
) -> Result<(&'a Verdict, ChannelState), Error> {
    check(sample)?;
    // SAFETY: the caller vouches for the pointer, and the state is read as a byte.
    let (verdict, state) = unsafe {
        (
            verdict::checked(&raw const (*sample).verdict)?,
            (&raw const (*sample).state).cast::<u8>().read(),
        )
    };
    Ok((verdict, ChannelState::from_number(state).ok_or(Error::BadArgument)?))
}

/// Sets the payload of a sample whose verdict, message and state you have filled in yourself, by the
/// rule that every channel uses. Without a state machine the state is NROS_SAFETY_CHANNEL_DISABLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_sample_release(
    sample: *mut nros_safety_sample,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        check(sample)?;
        ((*sample).payload, (*sample).payload_len) = Default::default();
        ((*sample).leading, (*sample).leading_len) = Default::default();
        if let (state, Ok(message)) = (checked(sample)?.1, (*sample).message.load()?) {
            (*sample).complete(message, state);
        }
        Ok(())
    })
}

/// Writes the sample as a sentence: its verdict, or why its payload is withheld.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_sample_explain(
    sample: *const nros_safety_sample,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let (verdict, state) = checked(sample)?;
        pointers::text(buffer, capacity, len, &|text| explain(verdict, state, text))
    })
}
