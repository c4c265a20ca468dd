//! The command's capture readers, on edited samples of each format and on made-up network traffic.
#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../../cli/tests/check/bus.rs"]
mod bus;
#[path = "../../cli/src/capture/mod.rs"]
mod capture;
#[path = "../../cli/tests/check/network.rs"]
mod network;
#[path = "../../cli/tests/check/packets.rs"]
mod packets;
#[path = "../../cli/src/remark.rs"]
mod remark;
#[path = "../../cli/src/words.rs"]
mod words;

use capture::{Item, SomeipHeader};
use libfuzzer_sys::arbitrary::{self, Arbitrary};
use libfuzzer_sys::fuzz_target;
use network::{CLIENT, EVENT, Head, SERVER};
use std::io::{self, Read};
use std::sync::LazyLock;

static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut frames = bus::brake(3);
    frames.push(bus::Frame { us: 1_700_000_000_000_000, id: 0x18ff_0001, bytes: vec![7; 12] });
    let texts = bus::texts(&frames).map(|(_, text)| text.into_bytes());
    let older = [
        "  1)  3.9  Rx  018E  3  00 04 1C\n  2)  4.1 1  Rx  0190 -  1  RTR\n",
        "Time ID DLC Data\n40,000 0F3 2 47 20\n",
        "(2024-01-31 12:00:00.123456) can0 RX - - 123 [2] 47 20\n",
        "Time Stamp,ID,Extended,Bus,LEN,D1,D2\n100,f3,0,1,2,47,20\n",
    ];
    let others = bus::binaries(&frames).map(|(_, bytes)| bytes);
    texts.into_iter().chain(older.map(Vec::from)).chain(others).chain([Vec::new()]).collect()
});

#[derive(Arbitrary, Debug)]
enum Input<'a> {
    File {
        sample: u8,
        edits: Vec<Edit<'a>>,
    },
    /// Edits would only break the checksum of a packed container.
    BlfObjects(&'a [u8], &'a [u8]),
    Traffic(Vec<Packet<'a>>, Option<Edit<'a>>),
}

#[derive(Arbitrary, Debug)]
struct Edit<'a> {
    place: u16,
    removed: u8,
    inserted: &'a [u8],
}

#[derive(Arbitrary, Debug)]
enum Packet<'a> {
    Datagram(&'a [u8]),
    Segment {
        session: bool,
        word: u8,
        bytes: &'a [u8],
    },
    Fragment {
        number: bool,
        offset: u8,
        has_more: bool,
        len: u8,
    },
    /// A part of an endless stream of messages, or else `other`.
    Tcp {
        is_back: bool,
        flags: u8,
        numbers: [u8; 2],
        len: u8,
        other: Option<&'a [u8]>,
    },
}

impl Edit<'_> {
    fn apply(&self, bytes: &mut Vec<u8>) {
        let start = usize::from(self.place) % (bytes.len() + 1);
        // Half of the edits keep the length, and so the records after them.
        let removed =
            if self.removed < 128 { self.inserted.len() } else { usize::from(self.removed % 16) };
        bytes.splice(start..bytes.len().min(start + removed), self.inserted.iter().copied());
    }
}

impl Packet<'_> {
    fn bytes(&self) -> Vec<u8> {
        let stream = |start: usize, len: u8| -> Vec<u8> {
            EVENT.with(&[1; 8]).into_iter().cycle().skip(start).take(len.into()).collect()
        };
        match *self {
            Self::Datagram(bytes) => network::udp(SERVER, CLIENT, bytes),
            Self::Segment { session, word, bytes } => {
                let head = Head { session: session.into(), kind: 0x22, ..EVENT };
                network::udp(SERVER, CLIENT, &head.with(&[&[0, 0, 0, word], bytes].concat()))
            }
            Self::Fragment { number, offset, has_more, len } => {
                let whole = network::datagram(SERVER, CLIENT, &stream(0, 48));
                let bytes: Vec<_> =
                    whole.into_iter().skip(8 * usize::from(offset)).take(len.into()).collect();
                let place = u16::from(offset) | u16::from(has_more) << 13;
                network::ip(SERVER, CLIENT, 17, [number.into(), place], &bytes)
            }
            Self::Tcp { is_back, flags, numbers, len, other } => {
                let (from, to) = if is_back { (CLIENT, SERVER) } else { (SERVER, CLIENT) };
                let bytes = other.map_or_else(|| stream(numbers[0].into(), len), Vec::from);
                network::tcp(
                    from,
                    to,
                    flags,
                    numbers.map(|n| u32::from(n).wrapping_sub(99)),
                    &bytes,
                )
            }
        }
    }
}

impl Input<'_> {
    fn file(&self) -> Vec<u8> {
        let (mut file, edits) = match self {
            Self::File { sample, edits } => {
                (SAMPLES[usize::from(*sample) % SAMPLES.len()].clone(), &edits[..])
            }
            Self::BlfObjects(first, second) => {
                let container = |bytes: &[u8]| bus::blf_container(bytes, bytes.len() as u32);
                let first = [b"LOBJ\x20\0\x01\0", *first].concat();
                (bus::blf_file(&[container(&first), container(second)].concat()), &[][..])
            }
            Self::Traffic(sent, edit) => (
                packets::pcap(1, &network::timed(200_000, sent.iter().map(Packet::bytes))),
                edit.as_slice(),
            ),
        };
        edits.iter().for_each(|edit| edit.apply(&mut file));
        file
    }
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(self.1);
        self.0.read(&mut buffer[..len])
    }
}

fn items(input: impl Read) -> Vec<Vec<u8>> {
    let mut items = Vec::new();
    let outcome = capture::read_from(input, &[], |item| {
        items.push(match item {
            Item::Can(frame) => {
                assert!(frame.bytes.len() <= 64 && frame.id >> 29 == 0);
                assert!(frame.is_extended || frame.id <= 0x7ff);
                [&frame.id.to_le_bytes(), frame.bytes].concat()
            }
            Item::Someip(message, header) => {
                let own = SomeipHeader::read(message.bytes).unwrap();
                assert_eq!([own.len, header.len], [message.bytes.len(); 2]);
                message.bytes.into()
            }
            Item::Datagram(message) => message.bytes.into(),
        });
        assert!(item.moment().time_us.is_none_or(|time_us| time_us.unsigned_abs() <= 1 << 61));
    });
    assert!(outcome.ok().is_none_or(|summary| summary.items() == items.len() as u64));
    items
}

fuzz_target!(|input: Input| {
    let file = input.file();
    assert_eq!(items(&file[..]), items(Trickle(&file, 1 + file.len() % 61)));
});
