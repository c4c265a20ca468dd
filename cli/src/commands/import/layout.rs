//! From what descriptions say about a profile to the library's settings.

use super::findings::{Candidate, Cause};
use crate::channel_file::has_data_id_list;
use crate::words::{count, excerpt};
use nros_safety::autosar::{Config, DataIdMode, Profile};
use std::ops::Range;

/// Of profiles 1 and 11: the CRC, the counter and the data ID's nibble.
pub const USUAL_PLACES: [u32; 3] = [0, 8, 12];

pub fn profile(name: &str) -> Result<&'static Profile, Cause> {
    let is_prefixed = name.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("autosar_"));
    Profile::by_name(if is_prefixed { &name[8..] } else { name }).ok_or_else(|| {
        format!(
            "its profile {:?} is none that the library has; \
             `nros-safety infer` may find its layout in a capture",
            excerpt(name)
        )
    })
}

/// A decimal number, or a hexadecimal one with 0x.
pub fn number(text: &str, what: &str) -> Result<u32, Cause> {
    let parsed = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text.parse(),
    };
    parsed.map_err(|_| no_number(text, what))
}

pub fn no_number(text: &str, what: &str) -> Cause {
    format!("its {what} is {:?}, which is no whole number of up to 32 bits", excerpt(text))
}

pub fn whole_bytes(bits: u32, what: &str) -> Result<usize, Cause> {
    match bits % 8 {
        0 => Ok(bits as usize / 8),
        _ => Err(format!("its {what} is {bits} bits, which is no whole number of bytes")),
    }
}

/// The bytes that a signal touches. A big-endian one starts at its highest bit.
pub fn signal_bytes(start_bit: u32, bits: u32, is_big_endian: bool) -> Range<usize> {
    let before = if is_big_endian { 7 - start_bit % 8 } else { start_bit % 8 };
    let first = start_bit as usize / 8;
    first..first + (u64::from(before) + u64::from(bits)).div_ceil(8) as usize
}

pub fn span(ranges: impl IntoIterator<Item = Range<usize>>) -> Option<Range<usize>> {
    ranges.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

pub fn set_data_ids(config: &mut Config, ids: &[u32]) -> Result<(), Cause> {
    let (name, given) = (config.profile.name(), count(ids.len(), "data ID"));
    match ids {
        [] => return Err("it has no data ID".into()),
        _ if has_data_id_list(config.profile) => {
            let bytes: Result<Vec<_>, _> = ids.iter().map(|&id| u8::try_from(id)).collect();
            let bytes = bytes.map_err(|_| format!("profile {name} takes data IDs up to 255"))?;
            config.data_id_list = (bytes.try_into())
                .map_err(|_| format!("it has {given}, but profile {name} takes 16"))?;
            if config.data_id_list == [0; 16] {
                return Err("its data IDs are all zero, which tells it from no other".into());
            }
        }
        [first, rest @ ..] if rest.iter().all(|id| id == first) => config.data_id = *first,
        _ => return Err(format!("it has {given}, but profile {name} takes one")),
    }
    Ok(())
}

/// By the numbers of AUTOSAR's C library.
pub fn data_id_mode(number: u32) -> Result<DataIdMode, Cause> {
    let mode = DataIdMode::ALL.iter().find(|&&mode| mode as u32 == number);
    mode.copied().ok_or_else(|| format!("its data ID mode is {number}, but only 0 to 3 exist"))
}

/// Takes places in the order of `USUAL_PLACES`, once the mode is set.
pub fn set_places(config: &mut Config, [crc, counter, nibble]: [u32; 3]) -> Result<(), Cause> {
    let has_nibble = config.data_id_mode == DataIdMode::Nibble;
    if crc == counter {
        return Err(format!("its CRC and its counter both lie at bit {crc}"));
    }
    if [crc, counter, if has_nibble { nibble } else { USUAL_PLACES[2] }] != USUAL_PLACES {
        config.crc_offset_bits = crc;
        config.counter_offset_bits = counter;
        config.data_id_nibble_offset_bits = if has_nibble { nibble } else { 0 };
    }
    Ok(())
}

/// Where the CRC and the counter start in the header, in bytes.
pub fn header_places(profile: &Profile) -> (usize, usize) {
    match profile.name().trim_end_matches('m') {
        "4" | "44" => (8, 2),
        "5" => (0, 2),
        "6" => (0, 4),
        "7" => (0, 12),
        "8" => (0, 8),
        _ => (0, 1),
    }
}

/// Makes it a profile over these bytes of a CAN frame.
pub fn set_bytes(
    channel: &mut Candidate,
    bytes: Range<usize>,
    frame_len: usize,
) -> Result<(), Cause> {
    if bytes.is_empty() || bytes.end > frame_len {
        let (len, first) = (count(bytes.len(), "byte"), bytes.start);
        return Err(format!("it protects {len} from byte {first}, in a frame of {frame_len}"));
    }
    (channel.config.min_len, channel.config.max_len) = (bytes.len(), bytes.len());
    (channel.options.first_byte, channel.options.frame_len) = (bytes.start, frame_len);
    Ok(())
}
