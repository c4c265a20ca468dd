//! What would fit the messages of a SOME/IP channel, whose lengths may differ.

use super::search::{Fault, nearly_all};
use super::{SWAPPED, blank_filler, blank_header, is_swapped, length_keys, profiles, sentences};
use crate::capture::SomeipHeader;
use nros_safety::Status;
use nros_safety::autosar::{Config, Framing, SomeipCoverage};

/// The first covered byte.
pub fn start(coverage: SomeipCoverage) -> usize {
    if coverage == SomeipCoverage::FromPayload { SomeipHeader::LEN } else { 8 }
}

pub fn damage(own: &Config, messages: &[&[u8]]) -> Vec<String> {
    let first = own.someip.map_or(0, start) + own.offset_bits as usize / 8;
    let header = first..first + own.profile.header_len();
    if nearly_all(messages, |message| message.len() < header.end) {
        return vec![
            "they are too short for the profile's header, so the sender may not protect them"
                .into(),
        ];
    }
    let masks: Vec<_> = (0..header.end).map(|byte| if byte < first { 0 } else { 0xff }).collect();
    if let Some(filler) = blank_filler(&masks, messages) {
        return vec![blank_header(filler)];
    }
    let fault =
        |message: &[u8]| -> Option<Fault> { profiles::fault(own, &(0..usize::MAX), message)? };
    if nearly_all(messages, |message| fault(message).is_some_and(is_swapped)) {
        return vec![SWAPPED.into()];
    }
    sentences(messages, None, "", || profiles::someip_fits(own, messages))
}

/// The keys that let `fit` take these messages, where those of `own` would not.
pub fn lengths(own: &Config, fit: &Config, messages: &[&[u8]]) -> Vec<String> {
    let start = fit.someip.map_or(0, start);
    let lens = messages.iter().map(|message| message.len() - start);
    let as_it_is = Config { min_len: own.min_len, max_len: own.max_len, ..*fit };
    let takes = |framing: Framing| {
        let is_length = |(status, ..): Fault| status != Status::WrongMethod;
        nearly_all(messages, |message| !framing.read(message).fault.is_some_and(is_length))
    };
    if Framing::new(&as_it_is).is_ok_and(takes) { Vec::new() } else { length_keys(lens) }
}

pub fn coverage_key(own: &Config, fit: &Config) -> Option<String> {
    let coverage = fit.someip.filter(|_| fit.someip != own.someip)?;
    Some(format!("someip_coverage = {:?}", coverage.name()))
}
