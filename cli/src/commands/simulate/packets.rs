//! The packets that carry a message: Ethernet with UDP, or SocketCAN.

use crate::capture::SomeipHeader;
use crate::channel_file::{Address, EXTENDED};
use etherparse::PacketBuilder;

/// The most that SOME/IP puts behind its header in one datagram.
const MOST_IN_DATAGRAM: usize = 1400;
/// The largest multiple of 16 that fits there with a segment's own header.
const SEGMENT_LEN: usize = 1392;

/// The last byte of its addresses, and its port.
type Host = (u8, u16);
const SERVER: Host = (1, 30501);
const CLIENT: Host = (2, 40001);

pub fn of(address: Address, message: &[u8]) -> Vec<Vec<u8>> {
    match address {
        Address::Can(id) => vec![socketcan(id, message)],
        Address::Udp { port } => vec![datagram(SERVER, (CLIENT.0, port), message)],
        Address::Someip { is_response, .. } => {
            let is_request = address.is_method() && !is_response;
            let (from, to) = if is_request { (CLIENT, SERVER) } else { (SERVER, CLIENT) };
            segments(message).iter().map(|segment| datagram(from, to, segment)).collect()
        }
    }
}

fn socketcan(id: u32, frame: &[u8]) -> Vec<u8> {
    const FD_FLAG: u8 = 4;
    let id = if id > 0x7ff { id | EXTENDED } else { id };
    let (flags, room) = if frame.len() > 8 { (FD_FLAG, 64) } else { (0, 8) };
    let mut packet = [&id.to_be_bytes(), &[frame.len() as u8, flags, 0, 0], frame].concat();
    packet.resize(8 + room, 0);
    packet
}

/// The hosts have addresses that are set aside for examples.
fn datagram(from: Host, to: Host, payload: &[u8]) -> Vec<u8> {
    let mut packet = Vec::new();
    PacketBuilder::ethernet2([2, 0, 0, 0, 0, from.0], [2, 0, 0, 0, 0, to.0])
        .ipv4([192, 0, 2, from.0], [192, 0, 2, to.0], 64)
        .udp(from.1, to.1)
        .write(&mut packet, payload)
        .expect("the payload fits a datagram");
    packet
}

/// A long message is cut up by SOME/IP-TP, after it has been protected.
fn segments(message: &[u8]) -> Vec<Vec<u8>> {
    const SEGMENT_FLAG: u8 = 0x20;
    let (header, payload) = message.split_at(SomeipHeader::LEN);
    if payload.len() <= MOST_IN_DATAGRAM {
        return vec![message.into()];
    }
    let segment = |(number, part): (usize, &[u8])| {
        let offset = number * SEGMENT_LEN;
        let word = offset as u32 | u32::from(offset + part.len() < payload.len());
        let mut segment = [header, &word.to_be_bytes(), part].concat();
        let length = segment.len() as u32 - 8;
        segment[4..8].copy_from_slice(&length.to_be_bytes());
        segment[14] |= SEGMENT_FLAG;
        segment
    };
    payload.chunks(SEGMENT_LEN).enumerate().map(segment).collect()
}
