//! A sample is a message together with its verdict, and holds the payload only if that may be used.

use super::transport::nros_safety_message;
use super::verdict;
use crate::channel::Sample;
use crate::ffi::prelude::*;
use crate::{Message, explain::explain};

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
    /// With a payload: the data before a profile's header, if there is data on both sides of it. Otherwise NULL.
    pub leading: *const u8,
    pub leading_len: usize,
}

impl nros_safety_sample {
    /// Writes all but the verdict, which must be there already.
    #[inline(always)]
    pub(crate) unsafe fn complete(this: *mut Self, message: Message, state: ChannelState) {
        // SAFETY: the caller vouches for the pointer, and only the verdict is read.
        unsafe {
            ((*this).message, (*this).state, (*this).transport_error) = (message.into(), state, 0);
            Self::withhold(this);
            Self::release(this, state, message.data);
        }
    }

    #[inline(always)]
    unsafe fn withhold(this: *mut Self) {
        // SAFETY: the caller vouches for the pointer.
        unsafe {
            ((*this).payload, (*this).payload_len, (*this).leading, (*this).leading_len) =
                Default::default()
        };
    }

    #[inline(always)]
    unsafe fn release(this: *mut Self, state: ChannelState, data: &[u8]) {
        // SAFETY: the caller vouches for the pointer and for the verdict.
        unsafe {
            if let Some((leading, payload)) = Sample::release(&(*this).verdict, state, data) {
                ((*this).payload, (*this).payload_len) = (payload.as_ptr(), payload.len());
                if !leading.is_empty() {
                    ((*this).leading, (*this).leading_len) = (leading.as_ptr(), leading.len());
                }
            }
        }
    }
}

/// The state of a sample that has been in C's hands.
#[inline(always)]
unsafe fn state_of(sample: *const nros_safety_sample) -> Result<ChannelState, Error> {
    // SAFETY: the caller vouches for the pointer, and the state is read as a byte.
    let state =
        check(sample).map(|()| unsafe { (&raw const (*sample).state).cast::<u8>().read() })?;
    ChannelState::from_number(state).ok_or(Error::BadArgument)
}

export!(
    /// Sets the payload of a sample whose verdict, message and state you have filled in yourself, by the
    /// rule that every channel uses. Without a state machine the state is NROS_SAFETY_CHANNEL_DISABLED.
    fn nros_safety_sample_release(sample: *mut nros_safety_sample) {
        check(sample).map(|()| nros_safety_sample::withhold(sample))?;
        let state =
            verdict::checked(&raw const (*sample).verdict).and_then(|_| state_of(sample))?;
        nros_safety_sample::release(
            sample,
            state,
            message((*sample).message.data, (*sample).message.len)?,
        );
        Ok(())
    }

    /// Writes the sample as a sentence: its verdict, or why its payload is withheld.
    fn nros_safety_sample_explain(
        sample: *const nros_safety_sample,
        buffer: *mut c_char,
        capacity: usize,
        len: *mut usize,
    ) {
        let (state, verdict) = (state_of(sample)?, verdict::checked(&raw const (*sample).verdict)?);
        let code = (*sample).transport_error;
        put_text(buffer, capacity, len, &|text| {
            explain(verdict, state, text);
            if code != 0 {
                text.str(if code < 0 { " with -" } else { " with " })
                    .decimal(code.unsigned_abs().into());
            }
        })
    }
);
