//! Which bytes of its PDU a protection covers.

use super::element::Element;
use super::routes::start_byte;
use crate::commands::import::findings::Cause;
use crate::commands::import::layout;
use crate::words::count;
use std::ops::Range;

/// What the description says outright.
pub struct Stated {
    pub first_byte: Option<usize>,
    pub len: Option<usize>,
}

/// `signal` is a signal or a group. The PDU has at most `room` bytes in its frame.
pub fn of(
    stated: Stated,
    pdu: Element,
    signal: Option<Element>,
    room: Option<usize>,
    doubts: &mut Vec<String>,
) -> Result<Range<usize>, Cause> {
    // AUTOSAR 3 may state a PDU's length in bits, which is then more than there is room for.
    let lens = [pdu.number("LENGTH")?.map(|len| len as usize), room];
    let pdu_len = lens.into_iter().flatten().min().unwrap_or(0);
    let own_mapping = signal.and_then(|signal| mapping(signal, pdu));
    let first_byte = match (stated.first_byte, own_mapping) {
        (None, Some(mapping)) => start_byte(mapping)?,
        (first_byte, _) => first_byte,
    };
    let occupied = match signal {
        Some(group) if is_group(group) => {
            let members = group.targets("I-SIGNAL-REFS/I-SIGNAL-REF").map(|it| bytes(it, pdu));
            layout::span(members.collect::<Result<Vec<_>, _>>()?.into_iter().flatten())
        }
        Some(signal) => bytes(signal, pdu)?,
        None => None,
    };
    let guess = match (first_byte, stated.len, occupied) {
        (Some(first), Some(len), _) if lens[0].is_some_and(|own| own > 0 && first + len > own) => {
            doubts.push("Its protected bytes reach beyond the LENGTH of its PDU.".into());
            return Ok(first..first + len);
        }
        (Some(first), Some(len), _) => return Ok(first..first + len),
        (None, Some(len), _) if len == pdu_len => return Ok(0..len),
        (None, Some(len), Some(bytes)) if len == bytes.len() => return Ok(bytes),
        (None, Some(len), bytes) => {
            let first = bytes.map_or(0, |bytes| bytes.start).min(pdu_len.saturating_sub(len));
            first..first + len
        }
        // A transformer writes all of a single signal, and nothing else.
        (_, None, Some(bytes)) if !signal.is_some_and(is_group) => return Ok(bytes),
        (None | Some(0), None, Some(bytes)) if bytes == (0..pdu_len) => return Ok(bytes),
        (first, None, Some(bytes)) if group_count(pdu) > 1 => {
            first.unwrap_or(bytes.start)..bytes.end
        }
        (first, None, _) => first.unwrap_or(0)..pdu_len,
    };
    doubts.push(format!(
        "The files do not say exactly what is protected; {} from the PDU's byte {} were taken.",
        count(guess.len(), "byte"),
        guess.start
    ));
    Ok(guess)
}

pub fn is_group(signal: Element) -> bool {
    signal.tag() == "I-SIGNAL-GROUP"
}

/// Those that put it into any PDU.
pub fn mappings(signal: Element) -> impl Iterator<Item = Element> {
    let tag = if is_group(signal) { "I-SIGNAL-GROUP-REF" } else { "I-SIGNAL-REF" };
    signal.referrers(tag).filter(|user| user.tag() == "I-SIGNAL-TO-I-PDU-MAPPING")
}

fn mapping<'a>(signal: Element<'a>, pdu: Element) -> Option<Element<'a>> {
    mappings(signal).find(|mapping| mapping.outer().id() == pdu.id())
}

fn group_count(pdu: Element) -> usize {
    pdu.all("I-SIGNAL-TO-PDU-MAPPINGS/*/I-SIGNAL-GROUP-REF").len()
}

fn bytes(signal: Element, pdu: Element) -> Result<Option<Range<usize>>, Cause> {
    let Some(mapping) = mapping(signal, pdu) else { return Ok(None) };
    let is_big_endian =
        mapping.text_at("PACKING-BYTE-ORDER")? == Some("MOST-SIGNIFICANT-BYTE-FIRST");
    let place = mapping.number("START-POSITION")?.zip(signal.number("LENGTH")?);
    Ok(place.map(|(start, bits)| layout::signal_bytes(start, bits, is_big_endian)))
}
