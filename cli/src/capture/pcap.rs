//! Wireshark's and tcpdump's files: classic pcap, and pcapng with its sections and interfaces.

use super::Stop;
use super::binary::{Numbers, allowed};
use super::fields::MAX_TIME_US;
use super::packet::{Link, Packets};
use super::record::Sink;
use crate::remark::Remark;
use pcap_parser::nom::{Err, IResult, Needed};
use pcap_parser::{Block, InterfaceDescriptionBlock, PcapError, PcapHeader};
use std::io::BufRead;

const MAX_INTERFACES: usize = 4_096;
/// A type, and the length at both ends.
const EMPTY_BLOCK_LEN: usize = 12;

type Parsed<'a, T> = IResult<&'a [u8], T, PcapError<&'a [u8]>>;

/// What a file holds, one record after the other.
trait Records {
    const FORMAT: &str;

    /// Takes the first record of `bytes`.
    fn take<'a>(&mut self, bytes: &'a [u8], packets: &mut Packets) -> Parsed<'a, Result<(), Stop>>;
}

pub fn read_classic(input: &mut impl BufRead, sink: &mut Sink) -> Result<(), Stop> {
    read(input, sink, Classic(None))
}

pub fn read_sections(input: &mut impl BufRead, sink: &mut Sink) -> Result<(), Stop> {
    read(input, sink, Section::default())
}

/// The crate's own readers need the file's header in one read, which a pipe does not promise.
fn read<R: Records>(input: &mut impl BufRead, sink: &mut Sink, mut records: R) -> Result<(), Stop> {
    (sink.summary.format, sink.summary.is_binary) = (R::FORMAT, true);
    let (mut packets, mut buffer) = (Packets::new(sink), Vec::new());
    while let arrived @ [_, ..] = input.fill_buf()? {
        buffer.extend_from_slice(arrived);
        let len = arrived.len();
        input.consume(len);
        let mut rest = buffer.as_slice();
        let needed = loop {
            match records.take(rest, &mut packets) {
                Ok((later, outcome)) => rest = outcome.map(|()| later)?,
                Err(Err::Incomplete(Needed::Size(more))) => break more.get(),
                Err(Err::Incomplete(Needed::Unknown)) => break 1,
                Err(_) => {
                    packets.unreadable("a damaged block, which hides all that follows it");
                    packets.finish(true);
                    return Ok(());
                }
            }
        };
        allowed(u32::try_from(rest.len().saturating_add(needed)).unwrap_or(u32::MAX))?;
        buffer.drain(..buffer.len() - rest.len());
    }
    packets.finish(!buffer.is_empty());
    Ok(())
}

struct Classic(Option<PcapHeader>);

impl Records for Classic {
    const FORMAT: &str = "pcap";

    #[inline]
    fn take<'a>(&mut self, bytes: &'a [u8], packets: &mut Packets) -> Parsed<'a, Result<(), Stop>> {
        let Some(header) = &self.0 else {
            let (rest, header) = pcap_parser::parse_pcap_header(bytes)?;
            self.0 = Some(header);
            packets.sink.record.set_bus_number(0);
            return Ok((rest, Ok(())));
        };
        let is_big_endian = header.is_bigendian();
        let (rest, packet) = match is_big_endian {
            true => pcap_parser::parse_pcap_frame_be(bytes)?,
            false => pcap_parser::parse_pcap_frame(bytes)?,
        };
        let fraction_us = packet.ts_usec / if header.is_nanosecond_precision() { 1_000 } else { 1 };
        let time_us = i64::from(packet.ts_sec) * 1_000_000 + i64::from(fraction_us);
        packets.sink.record.set_time((time_us, 1));
        // The upper bits tell of the frame check sequence.
        packets.take(
            Link { kind: header.network.0 as u16, is_big_endian },
            packet.data,
            packet.origlen,
        );
        Ok((rest, Ok(())))
    }
}

#[derive(Default)]
struct Section {
    is_big_endian: bool,
    interfaces: Vec<Interface>,
}

impl Records for Section {
    const FORMAT: &str = "pcapng";

    #[inline]
    fn take<'a>(&mut self, bytes: &'a [u8], packets: &mut Packets) -> Parsed<'a, Result<(), Stop>> {
        const OBSOLETE_PACKET: u32 = 2;
        let parsed = match self.is_big_endian {
            true => pcap_parser::parse_block_be(bytes),
            false => pcap_parser::parse_block_le(bytes),
        };
        // The crate also asks for more when a whole block is too short for what it should hold.
        let is_whole = || {
            let is_section = bytes.starts_with(b"\n\r\r\n");
            let is_big_endian =
                if is_section { bytes.get(8) == Some(&0x1a) } else { self.is_big_endian };
            let len = Numbers { bytes, is_big_endian }.u32(4);
            len.is_some_and(|len| bytes.len() >= (len as usize).max(EMPTY_BLOCK_LEN))
        };
        let (rest, block) = match parsed {
            Err(Err::Incomplete(_)) if is_whole() => {
                return Err(Err::Error(PcapError::UnexpectedEof));
            }
            parsed => parsed?,
        };
        match block {
            Block::SectionHeader(header) => {
                *self = Self { is_big_endian: header.big_endian(), interfaces: Vec::new() };
            }
            Block::InterfaceDescription(_) if self.interfaces.len() == MAX_INTERFACES => {
                let text = format!("a section may have at most {MAX_INTERFACES} interfaces");
                return Ok((rest, Err(Stop::Refused(Remark::of_file(text)))));
            }
            Block::InterfaceDescription(block) => {
                self.interfaces.push(Interface::of(&block, self.interfaces.len()));
            }
            Block::EnhancedPacket(block) => {
                let ticks = u64::from(block.ts_high) << 32 | u64::from(block.ts_low);
                let data = block.data.get(..block.caplen as usize).unwrap_or(block.data);
                self.take_packet(block.if_id, Some(ticks), (data, block.origlen), packets);
            }
            Block::SimplePacket(block) => {
                let data = block.data.get(..block.origlen as usize).unwrap_or(block.data);
                self.take_packet(0, None, (data, block.origlen), packets);
            }
            Block::Unknown(block) if block.block_type == OBSOLETE_PACKET => {
                packets.unreadable("a packet block of the obsolete kind");
            }
            _ => {}
        }
        Ok((rest, Ok(())))
    }
}

impl Section {
    #[inline]
    fn take_packet(
        &self,
        place: u32,
        ticks: Option<u64>,
        (data, sent_len): (&[u8], u32),
        packets: &mut Packets,
    ) {
        let Some(interface) = self.interfaces.get(place as usize) else {
            return packets.unreadable("a packet of an interface that the file lacks");
        };
        let record = &mut packets.sink.record;
        _ = record.set_bus(interface.name.as_bytes());
        (record.interface, record.time_us) = (place, None);
        ticks.into_iter().for_each(|ticks| record.set_time(interface.time(ticks)));
        packets.take(
            Link { kind: interface.link_type, is_big_endian: self.is_big_endian },
            data,
            sent_len,
        );
    }
}

struct Interface {
    link_type: u16,
    name: String,
    ticks_per_second: u64,
    offset_us: i64,
}

impl Interface {
    fn of(block: &InterfaceDescriptionBlock, place: usize) -> Self {
        let name = block.if_name().and_then(Result::ok).and_then(|name| name.split('\0').next());
        let name =
            name.filter(|name| !name.is_empty()).map(|name| name.chars().take(255).collect());
        let base: u64 = if block.if_tsresol & 0x80 == 0 { 10 } else { 2 };
        let offset_us = block.if_tsoffset.saturating_mul(1_000_000);
        Self {
            link_type: block.linktype.0 as u16,
            name: name.unwrap_or_else(|| place.to_string()),
            ticks_per_second: base.saturating_pow((block.if_tsresol & 0x7f).into()),
            offset_us: offset_us.clamp(-MAX_TIME_US / 2, MAX_TIME_US / 2),
        }
    }

    #[inline]
    fn time(&self, ticks: u64) -> (i64, u32) {
        let (time_us, resolution_us) = match self.ticks_per_second {
            1_000_000 => (ticks.into(), 1),
            1_000_000_000 => ((ticks / 1_000).into(), 1),
            rate => {
                (u128::from(ticks) * 1_000_000 / u128::from(rate), 1_000_000_u64.div_ceil(rate))
            }
        };
        (time_us.min(MAX_TIME_US as u128 / 2) as i64 + self.offset_us, resolution_us as u32)
    }
}
