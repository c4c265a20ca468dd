//! Made-up payloads, with the habits of real ones that can pass for a checksum.

use fastrand::Rng;

#[derive(Clone, Copy)]
enum Field {
    Constant,
    Flags,
    /// A byte that moves by one now and then.
    Slow,
    /// Two bytes that follow a slope.
    Word {
        slope: i16,
        is_big_endian: bool,
    },
    Noise(u8),
    Rolling {
        step: u8,
        mask: u8,
    },
    /// A page number, and then a byte for each page.
    Multiplexer([u8; 8], u8),
    /// A byte that follows an earlier one.
    Echo {
        from: usize,
        relation: fn(u8) -> u8,
    },
}

pub struct Payload {
    fields: Vec<(usize, Field)>,
    bytes: Vec<u8>,
}

impl Payload {
    /// A still one is that of a parked car: nothing in it changes.
    pub fn new(len: usize, is_still: bool, rng: &mut Rng) -> Self {
        let bytes = (0..len).map(|_| [0, 0, 0xff, rng.u8(..)][rng.usize(..4)]).collect();
        let (mut fields, mut at) = (Vec::new(), if is_still { len } else { 0 });
        while at < len {
            let has_room = at + 1 < len;
            let field = match rng.u8(..20) {
                0..3 => Field::Flags,
                3..5 => Field::Slow,
                5..9 if has_room => Field::Word { slope: 0, is_big_endian: rng.bool() },
                9 => Field::Noise([3, 0xf, 0xff][rng.usize(..3)]),
                10 => Field::Rolling {
                    step: [1, 1, 2, 0x10, 0xff][rng.usize(..5)],
                    mask: [3, 0xf, 0xff][rng.usize(..3)],
                },
                11 if has_room => Field::Multiplexer(rng.u64(..).to_le_bytes(), rng.u8(2..=8)),
                12..14 if at >= 2 && has_room => {
                    let relations: [fn(u8) -> u8; 5] =
                        [|b| b, |b| b, |b| !b, u8::wrapping_neg, |b| b.rotate_left(4)];
                    let (from, relation) = (rng.usize(..at - 1), relations[rng.usize(..5)]);
                    fields.push((at, Field::Echo { from, relation }));
                    at += 1;
                    Field::Echo { from: from + 1, relation }
                }
                _ => Field::Constant,
            };
            fields.push((at, field));
            at += if matches!(field, Field::Word { .. } | Field::Multiplexer(..)) { 2 } else { 1 };
        }
        Self { fields, bytes }
    }

    pub fn next(&mut self, rng: &mut Rng) -> Vec<u8> {
        let bytes = &mut self.bytes;
        for (at, field) in &mut self.fields {
            let at = *at;
            match field {
                Field::Constant => {}
                Field::Flags => bytes[at] ^= u8::from(rng.u8(..100) == 0) << rng.u8(..8),
                Field::Slow if rng.u8(..20) > 0 => {}
                Field::Slow => bytes[at] = bytes[at].saturating_add_signed(rng.i8(-1..=1)),
                Field::Word { slope, is_big_endian } => {
                    let (low, high) = if *is_big_endian { (at + 1, at) } else { (at, at + 1) };
                    *slope = (*slope + rng.i16(-2..=2)).clamp(-30, 30);
                    let word = u16::from_le_bytes([bytes[low], bytes[high]]);
                    [bytes[low], bytes[high]] = word.wrapping_add_signed(*slope).to_le_bytes();
                }
                Field::Noise(mask) => bytes[at] ^= rng.u8(..) & *mask,
                Field::Rolling { step, mask } => bytes[at] = bytes[at].wrapping_add(*step) & *mask,
                Field::Multiplexer(pages, count) => {
                    bytes[at] = bytes[at].wrapping_add(1) % *count;
                    bytes[at + 1] = pages[usize::from(bytes[at])];
                }
                Field::Echo { from, relation } => bytes[at] = relation(bytes[*from]),
            }
        }
        bytes.clone()
    }
}
