//! A verdict as a sentence.

use crate::text::Text;
use crate::{Hint, Status, Verdict};

/// Room for the longest sentence that explains a verdict, and a NUL.
pub const SENTENCE_CAPACITY: usize = 192;

/// In a template, `E` and `R` stand for the expected and the received value, `X` and `Y` for the
/// same in hexadecimal, `G` for the gap and `S` for the sender, each after a `%`.
fn template(verdict: &Verdict) -> &'static str {
    match verdict.status {
        Status::NotChecked => "nothing was checked",
        Status::Ok => "the message passed every check",
        Status::SequenceGap => "%G lost: expected counter %E, received %R",
        Status::Restarted => "the sender restarted: expected counter %E, received %R",
        Status::HeaderTooShort => "the header needs %E bytes, received %R",
        Status::MalformedHeader => "a header field holds %R where the format allows %E",
        Status::Unprotected => "the attachment has %R bytes, and one with a CRC has %E",
        Status::CrcFailure => "the CRC is %Y, but the bytes give %X",
        Status::WrongDataId => "expected data ID %E, received %R",
        Status::WrongSource => "sender %S is not allowed",
        Status::SchemaViolation if verdict.expected == verdict.received => {
            "the type check refused a payload of %R bytes"
        }
        Status::SchemaViolation | Status::TooLarge => "a length of %R bytes breaks the limit of %E",
        Status::StaleSample => "the message is %R ns old, and the limit is %E ns",
        Status::FutureSample => "the stamp is %R ns in the future, and the limit is %E ns",
        Status::TooManySources => "sender %S is new, and all %E slots are taken",
        Status::Duplicate => "counter %R came again",
        Status::OutOfOrder => "counter %R is older than a message already accepted; expected %E",
        Status::WrongLengthField => "the length field says %R bytes, but there are %E",
        Status::WrongMethod => "expected method word %X, received %Y",
        Status::WrongSequence => "the counter jumped too far: expected %E, received %R",
        Status::Initial => "counter %R is the first, so there is no sequence to check yet",
        Status::Synchronizing => "counter %R is on probation after a break in the sequence",
        Status::NoNewData => "no message arrived in this cycle",
        Status::Timeout => "no usable message for %R ns, and the limit is %E ns",
        Status::TransportError => "reading from the transport failed",
        Status::Probation => {
            "counter %R is on probation after a reboot or a clock step; expected %E"
        }
        Status::RepeatedRun => "counter %R is part of a repeated run: a gateway may be stuck",
        Status::WaitedTooLong => "the message waited too long: up to %R ns, and the limit is %E ns",
    }
}

pub(crate) fn explain(verdict: &Verdict, text: &mut Text) {
    text.str(verdict.status.name()).str(": ");
    let mut bytes = template(verdict).bytes();
    while let Some(byte) = bytes.next() {
        if byte != b'%' {
            text.byte(byte);
            continue;
        }
        match bytes.next() {
            Some(b'E') => text.decimal(verdict.expected),
            Some(b'R') => text.decimal(verdict.received),
            Some(b'X') => text.hex(verdict.expected),
            Some(b'Y') => text.hex(verdict.received),
            Some(b'G') => text.decimal(verdict.gap),
            _ if verdict.gid == [0; 16] => text.decimal(verdict.source_id.into()),
            _ => verdict.gid.iter().fold(&mut *text, |text, &byte| text.hex_byte(byte)),
        };
    }
    if verdict.hint == Hint::SharedIdentity {
        text.str("; do two senders share this ID?");
    }
}

/// The sentence, padded with NULs.
pub(crate) fn sentence(verdict: &Verdict) -> [u8; SENTENCE_CAPACITY] {
    let mut sentence = [0; SENTENCE_CAPACITY];
    let [text @ .., _nul] = &mut sentence;
    explain(verdict, &mut Text::new(text));
    sentence
}

/// The text before the first NUL.
pub(crate) fn until_nul(bytes: &[u8]) -> &str {
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    core::str::from_utf8(text).unwrap_or_default()
}

impl core::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.pad(until_nul(&sentence(self)))
    }
}
