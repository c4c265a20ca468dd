//! A profile inside a whole SOME/IP message.

use super::method::MethodWord;
use super::{Framing, MessageResult, MessageType, Method, Profile, SomeipCoverage};
use crate::error::require;
use crate::wire::someip::{HEADER_LEN, Header, REQUEST, REQUEST_ID, REQUEST_NO_RETURN, RESPONSE};
use crate::{AutosarStatus, Error, MAX_MESSAGE_LEN, Status, Verdict};

const LENGTH: usize = 4;

impl SomeipCoverage {
    /// The first covered byte.
    pub(super) fn start(self) -> usize {
        if self == Self::FromPayload { HEADER_LEN } else { REQUEST_ID }
    }
}

/// The channel's method word, with the result that the header reports. `None` if the header goes the
/// other way than the channel, or is no part of a method call.
fn method_word(header: &Header, profile: &Profile, configured: MethodWord) -> Option<MethodWord> {
    if !profile.layout.has_method {
        return Some(configured);
    }
    let (message_type, result) = match header.message_type {
        REQUEST | REQUEST_NO_RETURN => (MessageType::Request, MessageResult::Ok),
        _ if header.is_error() => (MessageType::Response, MessageResult::Error),
        RESPONSE => (MessageType::Response, MessageResult::Ok),
        _ => return None,
    };
    let word = MethodWord::new(Method { source_id: configured.source_id(), message_type, result });
    (word.is_request() == configured.is_request()).then_some(word)
}

pub(super) fn set_length(message: &mut [u8]) {
    let length = (message.len().saturating_sub(REQUEST_ID) as u32).to_be_bytes();
    crate::copy_prefix(message.get_mut(LENGTH..).unwrap_or_default(), &length);
}

#[inline(never)]
pub(super) fn write(
    mut framing: Framing,
    coverage: SomeipCoverage,
    message: &mut [u8],
    counter: u32,
) -> Result<(), Error> {
    require(message.len() <= MAX_MESSAGE_LEN, Error::MessageTooLarge)?;
    let header = Header::read(message).ok_or(Error::BufferTooSmall)?;
    require(header.length as usize == message.len() - REQUEST_ID, Error::MalformedSomeip)?;
    let configured = MethodWord(framing.placement.method);
    // An error must not go out as a success because the header says so.
    require(header.is_error() || !configured.is_error(), Error::MalformedSomeip)?;
    let word = method_word(&header, framing.profile, configured);
    framing.placement.method = word.ok_or(Error::MalformedSomeip)?.0;
    (framing.profile.write)(
        &framing,
        message.get_mut(coverage.start()..).unwrap_or_default(),
        counter,
    )
}

#[inline(never)]
pub(super) fn read(
    mut framing: Framing,
    coverage: SomeipCoverage,
    message: &[u8],
    verdict: &mut Verdict,
) -> bool {
    let profile = framing.profile;
    match check_header(profile, MethodWord(framing.placement.method), message) {
        Ok(word) => framing.placement.method = word.0,
        Err((status, expected, received)) => {
            verdict.autosar_status = AutosarStatus::InputError;
            verdict.refuse_unread(status, expected, received);
            return false;
        }
    }
    let start = coverage.start();
    let is_intact = (profile.read)(&framing, message.get(start..).unwrap_or_default(), verdict);
    if verdict.status == Status::HeaderTooShort
        && let Some(header) = Header::read(message).filter(|header| header.return_code != 0)
        && header.is_error()
    {
        verdict.refuse_error_reply(Status::Unprotected, header.return_code);
    }
    // What SOME/IP's own header holds is no data.
    let covered_header = (HEADER_LEN - start) as u32;
    if framing.placement.ends_with_header(&profile.layout) {
        verdict.payload_offset += covered_header;
        verdict.payload_len = verdict.payload_len.saturating_sub(covered_header);
    }
    verdict.payload_offset += start as u32;
    verdict.leading_offset = HEADER_LEN as u8;
    verdict.leading_len = verdict.leading_len.saturating_sub(covered_header);
    is_intact
}

fn check_header(
    profile: &Profile,
    configured: MethodWord,
    message: &[u8],
) -> Result<MethodWord, (Status, usize, usize)> {
    let len = message.len();
    let header = Header::read(message).ok_or((Status::HeaderTooShort, HEADER_LEN, len))?;
    if len > MAX_MESSAGE_LEN {
        return Err((Status::TooLarge, MAX_MESSAGE_LEN, len));
    }
    if header.length as usize != len - REQUEST_ID {
        return Err((Status::WrongLengthField, len - REQUEST_ID, header.length as usize));
    }
    let expected_type = if configured.is_request() { 0x00 } else { 0x80 };
    let refusal = (Status::MalformedHeader, expected_type, header.message_type.into());
    method_word(&header, profile, configured).ok_or(refusal)
}
