//! A verdict as a sentence.

use crate::text::Text;
use crate::{AutosarStatus, ChannelState, Hint, Status, Verdict};

/// Room for the longest sentence that explains a verdict, and a NUL.
pub const SENTENCE_CAPACITY: usize = 224;

/// In a template, `E` and `R` stand for the expected and the received value, `X` and `Y` for the
/// same in hexadecimal, `A` and `B` for the same as a channel's state, `C` for the counter, `G` for
/// the gap, `P` for the padding and `S` for the sender, each after a `%`.
fn template(verdict: &Verdict) -> &'static str {
    match verdict.status {
        Status::Unprotected if verdict.hint == Hint::ErrorReply => {
            "an error reply with return code %Y, which no CRC vouches for"
        }
        Status::WrongMethod if verdict.hint == Hint::ErrorReply => {
            "an error reply with return code %Y"
        }
        Status::WrongSequence if verdict.hint == Hint::StrayResponse => {
            "the response with counter %C answers no open call: it is late, a copy or another client's"
        }
        Status::OutOfOrder if verdict.hint == Hint::Overtaken => {
            "the request with counter %R is older than one that has come already; expected %E"
        }
        Status::NotChecked => "nothing was checked",
        Status::Ok if verdict.crc_valid != 1 => {
            "the message has no CRC, and passed the other checks"
        }
        Status::Ok => "the message passed every check",
        Status::SequenceGap => "%G lost: expected counter %E, received %R",
        Status::Restarted if verdict.expected == verdict.received && verdict.gap == 0 => {
            "sender %S has taken over a slot, at counter %R"
        }
        Status::Restarted if verdict.expected == verdict.received => {
            "the sender restarted, and %G were lost before counter %R"
        }
        Status::Restarted if verdict.gap == verdict.received.wrapping_sub(verdict.expected) => {
            "a clock stepped or the sender restarted, and %G were lost before counter %R"
        }
        Status::Restarted => "the sender restarted: expected counter %E, received %R",
        Status::HeaderTooShort => "the header needs %E bytes, received %R",
        Status::MalformedHeader => "a header field holds %R where the format allows %E",
        Status::Unprotected => "the attachment has %R bytes, and one with a CRC has %E",
        Status::CrcFailure => "the CRC is %Y, but the bytes give %X",
        Status::WrongDataId => "expected data ID %X, received %Y",
        Status::WrongSource => "sender %S is not allowed",
        Status::SchemaViolation if verdict.expected == verdict.received => {
            "the type check refused a payload of %R bytes"
        }
        Status::SchemaViolation if verdict.received < verdict.expected => {
            "the length is %R bytes, and must be at least %E"
        }
        Status::SchemaViolation | Status::TooLarge => {
            "the length is %R bytes, and may be at most %E"
        }
        Status::StaleSample => "the message is %R ns old, and the limit is %E ns",
        Status::FutureSample => "the stamp is %R ns in the future, and the limit is %E ns",
        Status::TooManySources => "sender %S is new, and all %E slots are taken",
        Status::Duplicate => "counter %R came again",
        Status::OutOfOrder if verdict.autosar_status != AutosarStatus::None => {
            "counter %R is among the last 64 that were accepted"
        }
        Status::OutOfOrder => {
            "counter %R or its stamp lies behind a message already accepted; expected %E"
        }
        Status::WrongLengthField => "the length field says %R bytes, but there are %E",
        Status::WrongMethod => "expected method word %X, received %Y",
        Status::WrongSequence => "the counter jumped too far: expected %E, received %R",
        Status::Initial => "counter %C is the first, so there is no sequence to check yet",
        Status::Synchronizing => "counter %R is on probation after a break in the sequence",
        Status::NoNewData => "no message arrived in this cycle",
        Status::Timeout if verdict.received == u64::MAX => {
            "the monotonic clock failed or ran backwards"
        }
        Status::Timeout if verdict.received == 0 => "the sender has been silent for too long",
        Status::Timeout => "no usable message for %R ns, and the limit is %E ns",
        Status::TransportError => "reading from the transport failed",
        Status::Probation => {
            "counter %R is on probation after a reboot or a clock step; expected %E"
        }
        Status::RepeatedRun => "counter %R is part of a repeated run: a gateway may be stuck",
        Status::WaitedTooLong if verdict.received == u64::MAX => {
            "the wait is unknown: the arrival time is not on the monotonic clock, or that has failed"
        }
        Status::WaitedTooLong if verdict.received == 0 => {
            "the message may have waited in a queue: after a long pause, three in a row must keep their period"
        }
        Status::WaitedTooLong => "the message waited too long: up to %R ns, and the limit is %E ns",
        Status::StateChanged => "the channel went from %A to %B",
        Status::LivenessChanged if verdict.crc_valid < 0 => "the sender is alive",
        Status::LivenessChanged => "sender %S is alive",
        Status::UnknownId => "no channel receives this ID",
        Status::Suspended => "the bus is suspended",
    }
}

fn hint(verdict: &Verdict) -> &'static str {
    let top_byte = if verdict.autosar_status == AutosarStatus::None { 8 } else { 24 };
    let is_top_byte = (verdict.expected ^ verdict.received) & !(0xff << top_byte) == 0;
    match verdict.hint {
        Hint::SharedIdentity => "; do two senders share this ID?",
        Hint::BlankHeader => "; the header is blank, so the sender may not protect this message",
        Hint::Padded => "; it seems to have been padded with %P bytes",
        _ if verdict.status == Status::WrongDataId && is_top_byte => "; only the top byte differs",
        _ if verdict.is_usable() && verdict.crc_valid != 1 && verdict.status != Status::Ok => {
            "; it has no CRC"
        }
        _ => "",
    }
}

/// Explains a verdict on a channel in this state.
pub(crate) fn explain(verdict: &Verdict, state: ChannelState, text: &mut Text) {
    let state_name =
        |number: u64| ChannelState::from_number(number as u8).map_or("unknown", ChannelState::name);
    if verdict.is_usable() && !state.allows_use() {
        text.str("withheld: the channel is ").str(state.name()).str(", not valid");
        if verdict.status == Status::Ok && verdict.crc_valid == 1 {
            return;
        }
        text.str("; ");
    }
    text.str(verdict.status.name()).str(": ");
    let mut bytes = template(verdict).bytes().chain(hint(verdict).bytes());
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
            Some(b'A') => text.str(state_name(verdict.expected)),
            Some(b'B') => text.str(state_name(verdict.received)),
            Some(b'C') => text.decimal(verdict.counter),
            Some(b'G') => text.decimal(verdict.gap),
            Some(b'P') => text.decimal(verdict.padding_len.into()),
            _ if verdict.gid == [0; 16] => text.hex(verdict.source_id.into()),
            _ => verdict.gid.iter().fold(&mut *text, |text, &byte| text.hex_byte(byte)),
        };
    }
}

/// The sentence, padded with NULs.
pub(crate) fn sentence(verdict: &Verdict, state: ChannelState) -> [u8; SENTENCE_CAPACITY] {
    let mut sentence = [0; SENTENCE_CAPACITY];
    let [text @ .., _nul] = &mut sentence;
    explain(verdict, state, &mut Text::new(text));
    sentence
}

/// The text before the first NUL.
pub(crate) fn until_nul(bytes: &[u8]) -> &str {
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    core::str::from_utf8(text).unwrap_or_default()
}

impl core::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.pad(until_nul(&sentence(self, ChannelState::Disabled)))
    }
}
