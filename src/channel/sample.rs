//! A message together with its verdict.

use crate::explain::{sentence, until_nul};
use crate::{ChannelState, Message, Verdict};
use core::hint::cold_path;

/// A message together with its verdict. It displays as a sentence.
#[derive(Clone, Copy, Debug)]
#[must_use = "a message may be used only if its sample gives a payload"]
pub struct Sample<'a> {
    /// What the checks found.
    pub verdict: Verdict,
    /// The channel's state after this message.
    pub state: ChannelState,
    /// The bytes as they came, whatever the verdict.
    pub message: Message<'a>,
}

impl<'a> Sample<'a> {
    /// The payload, if the verdict is usable and the state machine, if any, is valid.
    #[inline]
    pub fn payload(&self) -> Option<&'a [u8]> {
        Self::release(&self.verdict, self.state, self.message.data).map(|(_, payload)| payload)
    }

    /// The data before a profile's header, whenever there is a payload. It is empty unless there
    /// is data on both sides of the header.
    pub fn leading(&self) -> Option<&'a [u8]> {
        Self::release(&self.verdict, self.state, self.message.data).map(|(leading, _)| leading)
    }

    /// The one rule for releasing data: what leads, and the payload.
    #[inline(always)]
    pub(crate) fn release(
        verdict: &Verdict,
        state: ChannelState,
        data: &'a [u8],
    ) -> Option<(&'a [u8], &'a [u8])> {
        if !verdict.is_valid() {
            cold_path();
            verdict.is_usable().then_some(())?;
        }
        if !state.allows_use() {
            cold_path();
            return None;
        }
        let Some(payload) = data.get(verdict.payload_range()) else {
            cold_path();
            return None;
        };
        if verdict.leading_len == 0 {
            return Some((&[], payload));
        }
        cold_path();
        Some((data.get(verdict.leading_range()).unwrap_or_default(), payload))
    }
}

impl core::fmt::Display for Sample<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.pad(until_nul(&sentence(&self.verdict, self.state)))
    }
}
