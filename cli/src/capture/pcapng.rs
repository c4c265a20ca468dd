//! The pcapng file: sections, each with its own byte order and interfaces.

use super::binary::{Numbers, allowed, fill};
use super::fields::MAX_TIME_US;
use super::record::{Record, Sink};
use super::{Stop, packet};
use crate::remark::Remark;
use std::io::BufRead;

const SECTION: u32 = 0x0a0d_0d0a;
const INTERFACE: u32 = 1;
const SIMPLE_PACKET: u32 = 3;
const ENHANCED_PACKET: u32 = 6;
/// A type, and the length at both ends.
const EMPTY_BLOCK_LEN: usize = 12;
const MAX_INTERFACES: usize = 4_096;

struct Interface {
    link_type: u16,
    name: Vec<u8>,
    ticks_per_second: u64,
    offset_us: i64,
}

pub fn read(input: &mut impl BufRead, sink: &mut Sink) -> Result<(), Stop> {
    (sink.summary.format, sink.summary.is_binary) = ("pcapng", true);
    let (mut buffer, mut interfaces, mut is_big_endian, mut number) =
        (Vec::new(), Vec::new(), false, 0);
    while fill(input, &mut buffer, EMPTY_BLOCK_LEN)? {
        if buffer.starts_with(&SECTION.to_le_bytes()) {
            is_big_endian = buffer[8] == 0x1a;
            interfaces.clear();
        }
        let word = |bytes: &[u8], at| Numbers { bytes, is_big_endian }.u32(at).unwrap_or(0);
        let len = allowed(word(&buffer, 4))?;
        if !fill(input, &mut buffer, len)? {
            break;
        }
        if len < EMPTY_BLOCK_LEN || word(&buffer, len - 4) as usize != len {
            sink.unreadable(number + 1, b"a block with a wrong length, which hides all after it");
            break;
        }
        let body = Numbers { bytes: &buffer[8..len - 4], is_big_endian };
        match word(&buffer, 0) {
            INTERFACE if interfaces.len() == MAX_INTERFACES => {
                let text = format!("a section may have at most {MAX_INTERFACES} interfaces");
                return Err(Stop::Refused(Remark::of_file(text)));
            }
            INTERFACE => interfaces.push(Interface::of(body, interfaces.len())),
            kind @ (SIMPLE_PACKET | ENHANCED_PACKET) => {
                number += 1;
                let (link_type, packet) =
                    packet_of(kind, body, &interfaces, &mut sink.record).unzip();
                packet::take(link_type.unwrap_or(0), packet, number, sink);
            }
            _ => {}
        }
        buffer.clear();
    }
    sink.summary.is_cut_off = !buffer.is_empty();
    Ok(())
}

/// Sets the time and the bus, and gives the link type and the packet.
fn packet_of<'a>(
    kind: u32,
    body: Numbers<'a>,
    interfaces: &[Interface],
    record: &mut Record,
) -> Option<(u16, Numbers<'a>)> {
    let interface =
        interfaces.get(if kind == SIMPLE_PACKET { 0 } else { body.u32(0)? as usize })?;
    record.set_bus(&interface.name)?;
    if kind == SIMPLE_PACKET {
        record.time_us = None;
        return Some((interface.link_type, body.from(4)?));
    }
    let ticks = u128::from(body.u32(4)?) << 32 | u128::from(body.u32(8)?);
    let time_us =
        (ticks * 1_000_000 / u128::from(interface.ticks_per_second)).min(MAX_TIME_US as u128 / 2);
    let resolution_us = 1_000_000_u64.div_ceil(interface.ticks_per_second);
    record.set_time((time_us as i64 + interface.offset_us, resolution_us as u32));
    Some((interface.link_type, body.part(20, body.u32(12)? as usize)?))
}

impl Interface {
    fn of(body: Numbers, place: usize) -> Self {
        const NAME: u16 = 2;
        const RESOLUTION: u16 = 9;
        const OFFSET: u16 = 14;
        let (link_type, name) = (body.u16(0).unwrap_or(0), place.to_string().into());
        let (mut interface, mut at) =
            (Self { link_type, name, ticks_per_second: 1_000_000, offset_us: 0 }, 8);
        while let Some(value) = body.u16(at + 2).and_then(|len| body.part(at + 4, len.into())) {
            match (body.u16(at), value.bytes) {
                (Some(NAME), name @ [1..=u8::MAX, ..]) => {
                    interface.name =
                        name.iter().copied().take_while(|&byte| byte != 0).take(255).collect();
                }
                (Some(RESOLUTION), &[exponent]) => {
                    let base: u64 = if exponent & 0x80 == 0 { 10 } else { 2 };
                    interface.ticks_per_second = base.saturating_pow((exponent & 0x7f).into());
                }
                (Some(OFFSET), _) => {
                    let offset_us = (value.u64(0).unwrap_or(0) as i64).saturating_mul(1_000_000);
                    interface.offset_us = offset_us.clamp(-MAX_TIME_US / 2, MAX_TIME_US / 2);
                }
                _ => {}
            }
            at += 4 + value.bytes.len().next_multiple_of(4);
        }
        interface
    }
}
