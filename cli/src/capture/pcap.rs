//! The classic pcap file, in either byte order, with microseconds or nanoseconds.

use super::binary::{Numbers, allowed, fill};
use super::record::Sink;
use super::{Stop, packet};
use std::io::BufRead;

const FILE_HEADER_LEN: usize = 24;
const HEADER_LEN: usize = 16;

pub fn read(input: &mut impl BufRead, sink: &mut Sink) -> Result<(), Stop> {
    (sink.summary.format, sink.summary.is_binary) = ("pcap", true);
    let mut buffer = Vec::new();
    sink.summary.is_cut_off = !fill(input, &mut buffer, FILE_HEADER_LEN)?;
    let is_big_endian = buffer.starts_with(&[0xa1]);
    let word = |bytes: &[u8], at| Numbers { bytes, is_big_endian }.u32(at).unwrap_or(0);
    let ticks_per_us = if word(&buffer, 0) == 0xa1b2_3c4d { 1_000 } else { 1 };
    let link_type = word(&buffer, 20) as u16;
    sink.record.set_bus_number(0);
    for number in 1.. {
        buffer.clear();
        fill(input, &mut buffer, HEADER_LEN)?;
        let len = HEADER_LEN + allowed(word(&buffer, 8))?;
        if !fill(input, &mut buffer, len)? {
            sink.summary.is_cut_off |= !buffer.is_empty();
            break;
        }
        let time_us =
            i64::from(word(&buffer, 0)) * 1_000_000 + i64::from(word(&buffer, 4) / ticks_per_us);
        sink.record.set_time((time_us, 1));
        packet::take(
            link_type,
            Numbers { bytes: &buffer, is_big_endian }.from(HEADER_LEN),
            number,
            sink,
        );
    }
    Ok(())
}
