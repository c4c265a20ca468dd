//! The packets of a pcap or pcapng file, by their link type.

use super::binary::Numbers;
use super::network::Network;
use super::record::{ERROR_FLAG, Kind, MAX_ID, Record, Sink};
use crate::words::count;
use etherparse::{EtherType, SlicedPacket};

const BSD_LOOPBACK: [u16; 2] = [0, 108];
const ETHERNET: u16 = 1;
const RAW_IP: [u16; 5] = [12, 14, 101, 228, 229];
const LINUX_COOKED: u16 = 113;
const SOCKETCAN: u16 = 227;
const LINUX_COOKED_2: u16 = 276;
/// The protocols of a cooked packet that are CAN and CAN FD.
const CAN_PROTOCOLS: [u16; 2] = [0x0c, 0x0d];

#[derive(Clone, Copy)]
pub struct Link {
    pub kind: u16,
    /// The byte order of the machine that captured.
    pub is_big_endian: bool,
}

pub struct Packets<'a, 'b> {
    pub sink: &'a mut Sink<'b>,
    network: Network,
    /// The first link type that is not known, and how many packets had such a one.
    foreign: Option<(u16, usize)>,
}

impl<'a, 'b> Packets<'a, 'b> {
    pub fn new(sink: &'a mut Sink<'b>) -> Self {
        Self { sink, network: Network::default(), foreign: None }
    }

    /// The time and the bus are in the sink's record already.
    #[inline]
    pub fn take(&mut self, link: Link, bytes: &[u8], sent_len: u32) {
        self.sink.record.number += 1;
        self.sink.note_time(self.sink.record.number);
        if self.read(link, bytes).is_none() {
            let why = match bytes.len() < sent_len as usize {
                true => "a packet that the capture's snapshot length has cut",
                false => "a packet whose lengths do not fit",
            };
            self.sink.unreadable(self.sink.record.number, why.as_bytes());
        }
    }

    pub fn unreadable(&mut self, why: &str) {
        self.sink.record.number += 1;
        self.sink.unreadable(self.sink.record.number, why.as_bytes());
    }

    pub fn finish(self, is_cut_off: bool) {
        self.network.finish(self.sink);
        self.sink.summary.is_cut_off = is_cut_off;
        self.sink.summary.assumptions.extend(self.foreign.map(|(kind, packets)| {
            let packets = count(packets, "packet");
            format!("{packets} of link type {kind} or other unknown ones had to be passed over")
        }));
    }

    #[inline]
    fn read(&mut self, link: Link, bytes: &[u8]) -> Option<()> {
        let numbers = Numbers::big_endian(bytes);
        let packet = match link.kind {
            SOCKETCAN => return self.take_can(numbers),
            ETHERNET => SlicedPacket::from_ethernet(bytes),
            kind if RAW_IP.contains(&kind) => SlicedPacket::from_ip(bytes),
            kind if BSD_LOOPBACK.contains(&kind) => SlicedPacket::from_ip(bytes.get(4..)?),
            LINUX_COOKED | LINUX_COOKED_2 => {
                let (protocol, bytes) = if link.kind == LINUX_COOKED {
                    (numbers.u16(14)?, bytes.get(16..)?)
                } else {
                    let record = &mut self.sink.record;
                    record.interface = numbers.u32(4)?;
                    record.set_bus_number(record.interface);
                    (numbers.u16(0)?, bytes.get(20..)?)
                };
                if CAN_PROTOCOLS.contains(&protocol) {
                    return self.take_can(Numbers { bytes, is_big_endian: link.is_big_endian });
                }
                SlicedPacket::from_ether_type(EtherType(protocol), bytes)
            }
            kind => {
                self.foreign.get_or_insert((kind, 0)).1 += 1;
                return Some(());
            }
        };
        self.network.take(&packet.ok()?, self.sink)
    }

    #[inline]
    fn take_can(&mut self, frame: Numbers) -> Option<()> {
        let kind = socketcan(frame, &mut self.sink.record)?;
        self.sink.take(kind, self.sink.record.number);
        Some(())
    }
}

#[inline]
fn socketcan(frame: Numbers, record: &mut Record) -> Option<Kind> {
    const REMOTE_FLAG: u32 = 0x4000_0000;
    let (id, len) = (frame.u32(0)?, frame.u8(4)?.into());
    if id & ERROR_FLAG != 0 {
        return Some(Kind::Error);
    } else if id & REMOTE_FLAG != 0 {
        return Some(Kind::Remote);
    }
    record.set_id(id & MAX_ID, id >> 31 != 0)?;
    record.set_bytes(len, frame.from(8)?.bytes.iter().copied().map(Some))
}
