//! The layouts that vehicles send, written bit by bit and without the library.

use fastrand::Rng;
use std::ops::Range;

pub const FAMILIES: [&str; 20] = [
    "profile 1",
    "profile 1, alt",
    "profile 1, two groups",
    "profile 2",
    "profile 5",
    "profile 5, CAN FD",
    "profile 4, 6, 7 or 8",
    "0x1D last",
    "0x1D first, over a range",
    "0x1D, short counter",
    "0x1D, counter steps by 2 or 10",
    "0x85 last",
    "CRC last, ID appended",
    "any CRC-8",
    "any CRC-16",
    "XOR",
    "XOR, constant by counter",
    "sum",
    "negated sum",
    "nibble sum",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sum {
    Crc { bits: u32, polynomial: u64, is_reflected: bool },
    Plain(&'static str),
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub sum: Sum,
    pub at: usize,
    pub bytes: Range<usize>,
    /// Its place, width, modulus and step. A width of 0 is none.
    pub counter: (usize, usize, u64, u64),
    /// The profile's name and, where the frames show all of it, the data ID.
    pub profile: Option<(&'static str, Option<u64>)>,
    is_big_endian: bool,
    start: u64,
    /// These three have an entry for each counter value, and wrap.
    before: Vec<Vec<u8>>,
    after: Vec<Vec<u8>>,
    constants: Vec<u64>,
    /// The fixed bytes of a header, and their place.
    fixed: Vec<(usize, Vec<u8>)>,
}

fn crc(bits: u32, polynomial: u64, is_reflected: bool) -> Sum {
    Sum::Crc { bits, polynomial, is_reflected }
}

/// A frame's length and its groups. `maker` decides what a make's messages have in common.
pub fn draw(family: &str, mut maker: Rng, rng: &mut Rng) -> (usize, Vec<Layout>) {
    let len = match family {
        "profile 5, CAN FD" | "profile 4, 6, 7 or 8" => [24, 32, 32, 64][rng.usize(..4)],
        "profile 1, two groups" => 8,
        _ => [8, 8, 8, 8, 7, 6, 5, 4][rng.usize(..8)],
    };
    let (id, end) = (rng.u16(1..), len * 8);
    let [low, high] = id.to_le_bytes();
    let last = Layout {
        sum: crc(8, 0x1d, false),
        at: len - 1,
        bytes: 0..len,
        counter: (end - 16 + 4 * maker.usize(..2), 4, 16, 1),
        profile: None,
        is_big_endian: false,
        start: 0xff,
        before: vec![vec![]],
        after: vec![vec![]],
        constants: vec![0xff],
        fixed: Vec::new(),
    };
    let first = Layout { at: 0, counter: (8, 4, 16, 1), ..last.clone() };
    let either = if maker.bool() { first.clone() } else { last.clone() };
    let plain =
        |name| Layout { sum: Sum::Plain(name), constants: vec![low.into()], ..either.clone() };
    let profile_1 = |bytes: Range<usize>, id: Vec<Vec<u8>>| Layout {
        at: bytes.start,
        counter: (bytes.start * 8 + 8, 4, 15, 1),
        bytes,
        profile: Some(("1", None)),
        start: 0,
        before: id,
        constants: vec![0],
        ..last.clone()
    };
    let profile_5 = Layout {
        sum: crc(16, 0x1021, false),
        counter: (16, 8, 256, 1),
        profile: Some(("5", Some(id.into()))),
        start: 0xffff,
        after: vec![vec![low, high]],
        constants: vec![0],
        ..first.clone()
    };
    let layout = match family {
        "profile 1" => profile_1(
            0..if rng.u8(..4) == 0 { rng.usize(3..=len) } else { len },
            vec![vec![low, high]],
        ),
        "profile 1, alt" => Layout {
            profile: Some(("1", (low != high).then_some(id.into()))),
            ..profile_1(0..len, vec![vec![low], vec![high]])
        },
        "profile 1, two groups" => {
            let groups = [(0..4, low), (4..8, high)];
            return (len, groups.map(|(bytes, id)| profile_1(bytes, vec![vec![id, 0]])).into());
        }
        "profile 2" => {
            let after =
                (0..16).map(|_| vec![if id % 4 == 0 { high | 1 } else { rng.u8(..) }]).collect();
            Layout { sum: crc(8, 0x2f, false), profile: Some(("2", None)), after, ..first }
        }
        "profile 5" | "profile 5, CAN FD" => profile_5,
        "profile 4, 6, 7 or 8" => with_header(profile_5, len, id, rng),
        "0x1D last" => last,
        "0x1D first, over a range" => Layout { bytes: 0..rng.usize(2..=len), ..first },
        "0x1D, short counter" => {
            let bits = rng.usize(2..=3);
            Layout {
                counter: (8 * rng.usize(..len - 1) + rng.usize(..=8 - bits), bits, 1 << bits, 1),
                ..last
            }
        }
        "0x1D, counter steps by 2 or 10" => {
            Layout { counter: (last.counter.0, 4, 16, [2, 10][rng.usize(..2)]), ..last }
        }
        "0x85 last" => Layout {
            sum: crc(8, 0x85, false),
            counter: (end - 16, 2, 4, 1),
            start: 0,
            constants: vec![0],
            ..last
        },
        "CRC last, ID appended" => Layout {
            sum: crc(8, [0x1d, 0x2f][maker.usize(..2)], false),
            after: vec![vec![low]],
            ..last
        },
        "any CRC-8" => Layout {
            sum: crc(8, maker.u64(2..256) | 1, maker.bool()),
            constants: vec![low.into()],
            ..either
        },
        "any CRC-16" => Layout {
            sum: crc(16, [0x1021, 0x8005, maker.u64(2..65536) | 1][maker.usize(..3)], maker.bool()),
            at: len - 2,
            counter: (end - 24, 4, 16, 1),
            is_big_endian: maker.bool(),
            constants: vec![id.into()],
            ..last
        },
        "XOR" if maker.u8(..4) == 0 => Layout { counter: (0, 0, 1, 1), ..plain("xor") },
        "XOR" => plain("xor"),
        "XOR, constant by counter" => {
            Layout { constants: (0..16).map(|_| rng.u64(..256)).collect(), ..plain("xor") }
        }
        "sum" => plain("sum"),
        "negated sum" => plain("negated_sum"),
        "nibble sum" => {
            let bits = [2, 4][maker.usize(..2)];
            Layout { at: len - 1, counter: (end - 4, bits, 1 << bits, 1), ..plain("nibble_sum") }
        }
        _ => panic!("{family}"),
    };
    (len, vec![layout])
}

fn with_header(profile_5: Layout, len: usize, id: u16, rng: &mut Rng) -> Layout {
    let offset = rng.usize(..2) * 4;
    let (short_len, long_len) =
        ((len as u16).to_be_bytes().to_vec(), (len as u32).to_be_bytes().to_vec());
    let (long_id, crc_32) = (u32::from(id).to_be_bytes().to_vec(), crc(32, 0xf4ac_fb13, true));
    // The counter's lowest byte is its last, and the bytes before it stay 0 here.
    let (name, sum, at, counter, fixed) = match rng.u8(..4) {
        0 => ("4", crc_32, 8, 3, vec![(0, short_len), (2, vec![0]), (4, long_id)]),
        1 => ("6", profile_5.sum, 0, 4, vec![(2, short_len)]),
        2 => (
            "7",
            crc(64, 0x42f0_e1eb_a9ea_3693, true),
            0,
            15,
            vec![(8, long_len), (12, vec![0; 3]), (16, long_id)],
        ),
        _ => ("8", crc_32, 0, 11, vec![(4, long_len), (8, vec![0; 3]), (12, long_id)]),
    };
    Layout {
        sum,
        at: offset + at,
        counter: ((offset + counter) * 8, 8, 256, 1),
        profile: Some((name, Some(id.into()))),
        is_big_endian: true,
        start: u64::MAX,
        after: vec![if name == "6" { id.to_be_bytes().into() } else { vec![] }],
        constants: vec![if name == "6" { 0 } else { u64::MAX }],
        fixed: fixed.into_iter().map(|(at, bytes)| (offset + at, bytes)).collect(),
        ..profile_5
    }
}

impl Layout {
    pub fn protect(&self, frame: &mut [u8], cycle: u64) {
        let (place, bits, modulus, step) = self.counter;
        let counter = (cycle * step % modulus) as usize;
        let mask = ((1 << bits) - 1) << (place % 8);
        frame[place / 8] = frame[place / 8] & !mask as u8 | (counter << (place % 8)) as u8;
        for (at, bytes) in &self.fixed {
            frame[*at..at + bytes.len()].copy_from_slice(bytes);
        }
        let constant = self.constants[counter % self.constants.len()];
        let own = self.at
            ..self.at + if let Sum::Crc { bits, .. } = self.sum { bits as usize / 8 } else { 1 };
        let covered = self.bytes.clone().filter(|byte| !own.contains(byte)).map(|byte| frame[byte]);
        let total = |bytes: &mut dyn Iterator<Item = u8>| bytes.map(u64::from).sum::<u64>();
        let value = match self.sum {
            Sum::Crc { bits, polynomial, is_reflected } => {
                let (before, after) = (
                    &self.before[counter % self.before.len()],
                    &self.after[counter % self.after.len()],
                );
                let mut register = self.start << (64 - bits);
                for byte in before.iter().copied().chain(covered).chain(after.iter().copied()) {
                    register ^=
                        u64::from(if is_reflected { byte.reverse_bits() } else { byte }) << 56;
                    for _ in 0..8 {
                        register =
                            (register << 1) ^ ((register >> 63) * (polynomial << (64 - bits)));
                    }
                }
                constant
                    ^ if is_reflected { register.reverse_bits() } else { register >> (64 - bits) }
            }
            Sum::Plain("xor") => covered.fold(constant, |sum, byte| sum ^ u64::from(byte)),
            Sum::Plain("sum") => constant + total(&mut { covered }),
            Sum::Plain("negated_sum") => constant.wrapping_sub(total(&mut { covered })),
            Sum::Plain(_) => {
                let high = frame[self.at] >> 4;
                let sum =
                    total(&mut covered.flat_map(|byte| [byte >> 4, byte & 0xf]).chain([high]));
                u64::from(high) << 4 | constant.wrapping_sub(sum) & 0xf
            }
        };
        frame[own.clone()].copy_from_slice(&value.to_le_bytes()[..own.len()]);
        if self.is_big_endian {
            frame[own].reverse();
        }
    }
}
