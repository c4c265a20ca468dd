//! Made-up traffic of IPv4 on Ethernet. Checksums are left zero, as with a card that fills them in.

use crate::packets::{Packet, pcap};
use nros_safety::autosar::{Config, Framing, PROFILE_04, SomeipCoverage};

/// The last byte of an address, and a port.
pub type End = (u8, u16);
pub const SERVER: End = (1, 30501);
pub const CLIENT: End = (2, 40000);

pub const SPEED: &str = r#"version = 1
[[channel]]
name = "Speed"
service_id = 0x1234
method_id = 0x8001
profile = "4"
data_id = 0x77
"#;

pub const SPEED_CONFIG: Config = Config {
    data_id: 0x77,
    offset_bits: 64,
    someip: Some(SomeipCoverage::FromRequestId),
    ..Config::new(PROFILE_04)
};

#[derive(Clone, Copy)]
pub struct Head {
    pub id: u32,
    pub client: u16,
    pub session: u16,
    pub kind: u8,
    pub code: u8,
}

pub const EVENT: Head = Head { id: 0x1234_8001, client: 0, session: 0, kind: 2, code: 0 };

impl Head {
    pub fn with(self, payload: &[u8]) -> Vec<u8> {
        let request_id = u32::from(self.client) << 16 | u32::from(self.session);
        let words = [self.id, 8 + payload.len() as u32, request_id].map(u32::to_be_bytes);
        [words.as_flattened(), &[1, 1, self.kind, self.code], payload].concat()
    }

    /// The payload's length includes the profile's header.
    pub fn protected(self, config: &Config, counter: u32, payload_len: usize) -> Vec<u8> {
        let mut random = fastrand::Rng::with_seed(counter.into());
        let mut message = self.with(&(0..payload_len).map(|_| random.u8(..)).collect::<Vec<_>>());
        Framing::new(config).unwrap().write(&mut message, counter).unwrap();
        message
    }
}

/// What `SPEED` describes.
pub fn speed(counter: u32, payload_len: usize) -> Vec<u8> {
    Head { session: counter as u16, ..EVENT }.protected(&SPEED_CONFIG, counter, payload_len)
}

/// `fragment` is the packet's number, and its flags with its offset.
pub fn ip(from: End, to: End, protocol: u8, fragment: [u16; 2], payload: &[u8]) -> Vec<u8> {
    let head = [0x4500, 20 + payload.len() as u16, fragment[0], fragment[1]].map(u16::to_be_bytes);
    let rest = [64, protocol, 0, 0, 10, 0, 0, from.0, 10, 0, 0, to.0];
    [&[0; 12][..], &[8, 0], head.as_flattened(), &rest, payload].concat()
}

pub fn datagram(from: End, to: End, payload: &[u8]) -> Vec<u8> {
    let head = [from.1, to.1, 8 + payload.len() as u16, 0].map(u16::to_be_bytes);
    [head.as_flattened(), payload].concat()
}

pub fn udp(from: End, to: End, payload: &[u8]) -> Vec<u8> {
    ip(from, to, 17, [0, 0], &datagram(from, to, payload))
}

pub const SYN: u8 = 0x02;
pub const ACK: u8 = 0x10;

pub fn tcp(from: End, to: End, flags: u8, numbers: [u32; 2], payload: &[u8]) -> Vec<u8> {
    let (ports, numbers) = ([from.1, to.1].map(u16::to_be_bytes), numbers.map(u32::to_be_bytes));
    let rest = [0x50, flags, 0xff, 0xff, 0, 0, 0, 0];
    ip(
        from,
        to,
        6,
        [0, 0],
        &[ports.as_flattened(), numbers.as_flattened(), &rest, payload].concat(),
    )
}

pub fn timed(step_us: u64, packets: impl IntoIterator<Item = Vec<u8>>) -> Vec<Packet> {
    (0..).map(|place| 1_000_000 + place * step_us).zip(packets).collect()
}

/// A pcap file whose packets are a millisecond apart.
pub fn ethernet(packets: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    pcap(1, &timed(1_000, packets))
}

/// The same for messages that the server sends to the client, each in a datagram.
pub fn served(messages: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    ethernet(messages.into_iter().map(|message| udp(SERVER, CLIENT, &message)))
}
