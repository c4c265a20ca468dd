//! A sample is a message together with its verdict, and holds the payload only if that may be used.

use super::transport::nros_safety_message;
use super::verdict;
use crate::{channel::Sample, explain::explain, ffi::prelude::*};
use core::ptr::null;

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
    /// Writes all but the verdict, which must be there already, and is all that it reads.
    #[inline(always)]
    pub(crate) unsafe fn complete(this: *mut Self, message: Message, state: ChannelState) {
        ((*this).message, (*this).transport_error) = (message.into(), 0);
        Self::release(this, &(*this).verdict, message.data, state);
    }

    /// Writes the state and the payload. `verdict` may be a copy, which is quicker to read.
    #[inline(always)]
    pub(crate) unsafe fn release(
        this: *mut Self,
        verdict: &Verdict,
        data: &[u8],
        state: ChannelState,
    ) {
        let parts = Sample::release(verdict, state, data);
        let raw = |bytes: Option<&[u8]>| bytes.map_or((null(), 0), |it| (it.as_ptr(), it.len()));
        ((*this).payload, (*this).payload_len) = raw(parts.map(|(_, payload)| payload));
        let leading = parts.map(|(leading, _)| leading).filter(|it| !it.is_empty());
        (((*this).leading, (*this).leading_len), (*this).state) = (raw(leading), state);
    }
}

/// The verdict and the state of a sample that has been in C's hands.
#[inline(always)]
unsafe fn checked<'a>(sample: *const nros_safety_sample) -> Result<(&'a Verdict, ChannelState)> {
    let verdict = check(sample).and_then(|()| verdict::checked(&raw const (*sample).verdict))?;
    Ok((verdict, byte(&raw const (*sample).state, ChannelState::from_number)?))
}

export!(
    /// Sets the payload of a sample whose verdict, message and state you have filled in yourself, by the
    /// rule that every channel uses. Without a state machine the state is NROS_SAFETY_CHANNEL_DISABLED.
    fn nros_safety_sample_release(sample: *mut nros_safety_sample) {
        check(sample)?;
        ((*sample).payload, (*sample).payload_len, (*sample).leading, (*sample).leading_len) =
            Default::default();
        let (verdict, state) = checked(sample)?;
        let data = message((*sample).message.data, (*sample).message.len)?;
        nros_safety_sample::release(sample, verdict, data, state);
        Ok(())
    }

    /// Writes the sample as a sentence: its verdict, or why its payload is withheld.
    fn nros_safety_sample_explain(
        sample: *const nros_safety_sample,
        buffer: *mut c_char,
        capacity: usize,
        len: *mut usize,
    ) {
        let ((verdict, state), code) = (checked(sample)?, (*sample).transport_error);
        put_text(buffer, capacity, len, &|text| {
            explain(verdict, state, text);
            if code != 0 {
                text.str(if code < 0 { " with -" } else { " with " })
                    .decimal(code.unsigned_abs().into());
            }
        })
    }
);
