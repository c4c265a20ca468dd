//! Protect and validate for a whole SOME/IP message.

use super::method::MethodWord;
use super::{Channel, MessageResult, MessageType, Method, Receiver, Sender};
use crate::error::require;
use crate::named::named_enum;
use crate::{AutosarStatus, Error, MAX_MESSAGE_LEN, Status, Validate, Verdict};

const HEADER_LEN: usize = 16;
/// SOME/IP's length counts from here.
const REQUEST_ID: usize = 8;

named_enum! {
    /// Which part of a SOME/IP message a profile covers.
    #[derive(Default)]
    pub enum SomeipCoverage: u8 {
        #[default]
        FromRequestId = 0, "from_request_id", "From byte 8, the usual way. offset_bits must be at least 64.";
        FromPayload = 1, "from_payload", "From byte 16, as some stacks do it for the method profiles.";
    }
}

impl SomeipCoverage {
    /// The first covered byte, if the channel's header then stays clear of SOME/IP's.
    fn start(self, channel: &Channel) -> Result<usize, Error> {
        let start = if self == Self::FromPayload { HEADER_LEN } else { REQUEST_ID };
        let first_nibble = channel.counter_nibble.min(channel.data_id_nibble);
        let mut first_byte = channel.offset as usize;
        if channel.profile.layout.has_nibbles() {
            first_byte = first_byte.min(usize::from(first_nibble / 2));
        }
        require(start + first_byte >= HEADER_LEN, Error::BadOffsetBits).map(|()| start)
    }
}

struct Header {
    length: u32,
    message_type: u8,
    return_code: u8,
}

impl Header {
    fn read(message: &[u8]) -> Option<Self> {
        let &[_, _, _, _, a, b, c, d, .., message_type, return_code] =
            message.first_chunk::<HEADER_LEN>()?;
        Some(Self { length: u32::from_be_bytes([a, b, c, d]), message_type, return_code })
    }

    /// The channel's method word, with the result that this header reports. `None` if the header
    /// goes the other way than the channel, or is no part of a method call.
    fn method_word(&self, channel: &Channel) -> Option<MethodWord> {
        const REQUEST: u8 = 0x00;
        const REQUEST_NO_RETURN: u8 = 0x01;
        const RESPONSE: u8 = 0x80;
        const ERROR: u8 = 0x81;
        if !channel.profile.layout.has_method {
            return Some(channel.method);
        }
        let (message_type, result) = match (self.message_type, self.return_code) {
            (REQUEST | REQUEST_NO_RETURN, _) => (MessageType::Request, MessageResult::Ok),
            (RESPONSE, 0) => (MessageType::Response, MessageResult::Ok),
            (RESPONSE | ERROR, _) => (MessageType::Response, MessageResult::Error),
            _ => return None,
        };
        let word =
            MethodWord::new(Method { source_id: channel.method.source_id(), message_type, result })
                .ok()?;
        (word.is_request() == channel.method.is_request()).then_some(word)
    }
}

impl Sender {
    /// Protects a whole SOME/IP message, whose own header is complete. The configured lengths count
    /// the covered part. A method profile takes the result from SOME/IP's header.
    pub fn protect_someip(
        &mut self,
        message: &mut [u8],
        coverage: SomeipCoverage,
    ) -> Result<(), Error> {
        let start = coverage.start(&self.channel)?;
        require(message.len() <= MAX_MESSAGE_LEN, Error::MessageTooLarge)?;
        let header = Header::read(message).ok_or(Error::BufferTooSmall)?;
        require(header.length as usize == message.len() - REQUEST_ID, Error::MalformedSomeip)?;
        let word = header.method_word(&self.channel).ok_or(Error::MalformedSomeip)?;

        let configured = core::mem::replace(&mut self.channel.method, word);
        let outcome = self.protect(message.get_mut(start..).unwrap_or_default());
        self.channel.method = configured;
        outcome
    }
}

impl Receiver {
    /// Checks a whole SOME/IP message. The verdict's payload offset counts from its first byte.
    /// The error is for a configuration that does not fit `coverage`.
    pub fn validate_someip(
        &mut self,
        message: &[u8],
        coverage: SomeipCoverage,
    ) -> Result<Verdict, Error> {
        let start = coverage.start(&self.channel)?;
        let mut verdict = Verdict::default();
        match self.check_someip_header(message) {
            Ok(word) => {
                let configured = core::mem::replace(&mut self.channel.method, word);
                self.validate_message(
                    message.get(start..).unwrap_or_default().into(),
                    0,
                    None,
                    &mut verdict,
                );
                self.channel.method = configured;
                verdict.payload_offset += start as u32;
            }
            Err((status, expected, received)) => {
                self.counter.skip_cycle(&self.rule);
                verdict.autosar_status = AutosarStatus::InputError;
                verdict.refuse_unread(status, expected, received);
            }
        }
        Ok(verdict)
    }

    fn check_someip_header(&self, message: &[u8]) -> Result<MethodWord, (Status, usize, usize)> {
        let len = message.len();
        let header = Header::read(message).ok_or((Status::HeaderTooShort, HEADER_LEN, len))?;
        if len > MAX_MESSAGE_LEN {
            return Err((Status::TooLarge, MAX_MESSAGE_LEN, len));
        }
        if header.length as usize != len - REQUEST_ID {
            return Err((Status::WrongLengthField, len - REQUEST_ID, header.length as usize));
        }
        let expected_type = if self.channel.method.is_request() { 0x00 } else { 0x80 };
        header.method_word(&self.channel).ok_or((
            Status::MalformedHeader,
            expected_type,
            header.message_type.into(),
        ))
    }
}
