//! The wire formats, and the two traits through which the runtime serves them all.

pub mod attachment;
pub mod autosar;
pub mod frame;

use crate::error::require;
use crate::{Arrival, Error, MAX_MESSAGE_LEN, TypeCheck, Verdict};

/// A message as a transport carries it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Message<'a> {
    /// A whole frame, or the unchanged payload that goes with an attachment.
    pub data: &'a [u8],
    /// Empty in every format but the attachment.
    pub attachment: &'a [u8],
}

impl<'a> From<&'a [u8]> for Message<'a> {
    fn from(data: &'a [u8]) -> Self {
        Self { data, attachment: &[] }
    }
}

/// What a publisher was given.
#[derive(Debug)]
pub enum Outgoing<'a> {
    /// A bare payload.
    Payload {
        /// The bytes to send.
        payload: &'a [u8],
        /// Where a format with a header builds the message.
        buffer: &'a mut [u8],
    },
    /// A message that has room for its header already.
    InPlace(&'a mut [u8]),
}

impl<'a> Outgoing<'a> {
    /// The whole message, with `headroom` zeros before a bare payload.
    #[inline(always)]
    pub(crate) fn with_headroom(self, headroom: usize) -> Result<&'a mut [u8], Error> {
        match self {
            Self::InPlace(message) => Ok(message),
            Self::Payload { payload, buffer } => {
                let len = headroom + payload.len();
                require(len <= MAX_MESSAGE_LEN, Error::MessageTooLarge)?;
                let message = buffer.get_mut(..len).ok_or(Error::BufferTooSmall)?;
                let (head, rest) =
                    message.split_at_mut_checked(headroom).ok_or(Error::BufferTooSmall)?;
                head.fill(0);
                crate::copy_prefix(rest, payload);
                Ok(message)
            }
        }
    }
}

/// A message that is ready for the transport.
#[derive(Clone, Copy, Debug)]
pub struct Protected<'a> {
    /// Its bytes.
    pub message: Message<'a>,
    /// The counter that it carries.
    pub counter: u64,
}

/// A sender of any format.
pub trait Protect {
    /// Whether messages carry a stamp. If not, a publisher reads no clock.
    fn uses_time(&self) -> bool;

    /// Protects one message. A refused message uses no counter.
    fn protect_outgoing<'a>(
        &mut self,
        outgoing: Outgoing<'a>,
        attachment: &'a mut [u8; attachment::LEN],
        now_ns: i64,
    ) -> Result<Protected<'a>, Error>;
}

/// A receiver of any format. Each method fills in a verdict that starts out as the default.
pub trait Validate {
    /// Whether the checks need the time. If not, a subscriber reads no clock for them.
    fn uses_time(&self) -> bool;

    /// Checks one message. One that the type check refuses leaves the sequence as it was.
    fn validate_arrival(
        &mut self,
        message: Message,
        arrival: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    );

    /// The same, where `now_ns` is all that is known of the arrival.
    #[inline(always)]
    fn validate_message(
        &mut self,
        message: Message,
        now_ns: i64,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        self.validate_arrival(message, &Arrival::at(now_ns), type_check, verdict);
    }

    /// Notes a cycle in which nothing arrived.
    fn note_no_new_data(&mut self, verdict: &mut Verdict) {
        verdict.note_no_new_data();
    }

    /// Forgets every sender's sequence.
    fn reset(&mut self);
}

/// The `N` bytes at `AT` in a header.
#[inline(always)]
fn field<const AT: usize, const N: usize, const LEN: usize>(header: &[u8; LEN]) -> [u8; N] {
    const { assert!(AT + N <= LEN) };
    let mut field = [0; N];
    field.copy_from_slice(&header[AT..AT + N]);
    field
}

#[inline(always)]
fn set_field<const AT: usize, const N: usize, const LEN: usize>(
    header: &mut [u8; LEN],
    value: [u8; N],
) {
    const { assert!(AT + N <= LEN) };
    header[AT..AT + N].copy_from_slice(&value);
}
