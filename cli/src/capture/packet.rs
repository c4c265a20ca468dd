//! One packet of a pcap or pcapng file, by its link type.

use super::binary::Numbers;
use super::record::{ERROR_FLAG, Kind, MAX_ID, Record, Sink};

const LINUX_COOKED: u16 = 113;
const SOCKETCAN: u16 = 227;
const LINUX_COOKED_2: u16 = 276;
/// The protocols of a cooked packet that are CAN and CAN FD.
const CAN_PROTOCOLS: [u16; 2] = [0x0c, 0x0d];

/// The time and the bus are in the sink's record already. `packet` has the file's byte order.
pub fn take(link_type: u16, packet: Option<Numbers>, number: u64, sink: &mut Sink) {
    match packet.and_then(|packet| frame(link_type, packet, &mut sink.record)) {
        Some(kind) => sink.take(kind, number),
        None => sink.unreadable(number, b"a packet that holds no whole CAN or CAN FD frame"),
    }
}

fn frame(link_type: u16, packet: Numbers, record: &mut Record) -> Option<Kind> {
    let network = Numbers::big_endian(packet.bytes);
    match link_type {
        SOCKETCAN => socketcan(network, record),
        LINUX_COOKED if CAN_PROTOCOLS.contains(&network.u16(14)?) => {
            socketcan(packet.from(16)?, record)
        }
        LINUX_COOKED_2 if CAN_PROTOCOLS.contains(&network.u16(0)?) => {
            record.set_bus_number(network.u32(4)?);
            socketcan(packet.from(20)?, record)
        }
        _ => Some(Kind::Other),
    }
}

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
