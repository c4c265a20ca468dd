//! A guess at a checksum: all of it but its constants.

use super::counter::Counter;
use super::crc::Crc;
use std::ops::Range;

#[derive(Clone, PartialEq)]
pub enum Kind {
    Crc { crc: Crc, is_big_endian: bool, appended: usize },
    Xor,
    Sum,
    NegatedSum,
    NibbleSum,
}

impl Kind {
    pub fn bits(&self) -> usize {
        match self {
            Self::Crc { crc, .. } => crc.bits,
            Self::NibbleSum => 4,
            _ => 8,
        }
    }

    /// Whether the frames would fit just as well with the checksum at any other covered place.
    pub fn is_symmetric(&self) -> bool {
        matches!(self, Self::Xor | Self::NegatedSum | Self::NibbleSum)
    }
}

/// Which frames share a constant.
#[derive(Clone, Copy, PartialEq)]
pub enum Classes {
    One,
    Parity(Counter),
    Each(Counter),
}

impl Classes {
    pub fn of(&self, frame: &[u8]) -> usize {
        match self {
            Self::One => 0,
            Self::Parity(counter) => counter.read(frame) & 1,
            Self::Each(counter) => counter.read(frame),
        }
    }

    pub fn counter(&self) -> Option<Counter> {
        match self {
            Self::One => None,
            Self::Parity(counter) | Self::Each(counter) => Some(*counter),
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Shape {
    pub kind: Kind,
    pub offset_bits: usize,
    /// The covered bytes, with the checksum's own.
    pub bytes: Range<usize>,
    pub classes: Classes,
}

impl Shape {
    pub fn own_bits(&self) -> Range<usize> {
        self.offset_bits..self.offset_bits + self.kind.bits()
    }

    pub fn own_bytes(&self) -> Range<usize> {
        self.offset_bits / 8..self.own_bits().end.div_ceil(8)
    }

    pub fn overlaps(&self, other: &Range<usize>) -> bool {
        self.bytes.start < other.end && other.start < self.bytes.end
    }

    pub fn carried(&self, frame: &[u8]) -> u16 {
        let at = self.offset_bits / 8;
        match &self.kind {
            Kind::Crc { crc, is_big_endian, .. } if crc.bits == 16 => {
                let value = u16::from_le_bytes([frame[at], frame[at + 1]]);
                if *is_big_endian { value.swap_bytes() } else { value }
            }
            Kind::NibbleSum => u16::from(frame[at] >> (self.offset_bits % 8) & 0xf),
            _ => frame[at].into(),
        }
    }

    /// The constant with which this frame would be intact.
    pub fn constant(&self, frame: &[u8]) -> u16 {
        let (all, carried) = (frame[self.bytes.clone()].iter(), self.carried(frame));
        let add = |sum: u16, &byte: &u8| sum + u16::from(byte);
        match &self.kind {
            Kind::Crc { crc, appended, .. } => {
                let own = self.own_bytes();
                let parts = [
                    &frame[self.bytes.start..own.start],
                    &frame[own.end..self.bytes.end],
                    &[0; 4][..*appended],
                ];
                let feed = |sum, part: &[u8]| part.iter().fold(sum, |sum, &b| crc.step(sum, b));
                crc.value(parts.into_iter().fold(0, feed)) ^ carried
            }
            Kind::Xor => all.fold(0, |sum, &byte| sum ^ u16::from(byte)),
            Kind::Sum => (2 * carried).wrapping_sub(all.fold(0, add)) & 0xff,
            Kind::NegatedSum => all.fold(0, add) & 0xff,
            Kind::NibbleSum => all.fold(0, |sum, byte| add(sum, byte) + u16::from(byte >> 4)) & 0xf,
        }
    }

    /// The bits that it takes to single out this shape among all that are tried. A usual shape
    /// takes few, so it needs less evidence than an odd one.
    pub fn cost(&self, len: usize) -> f64 {
        let (own, any_byte) = (self.own_bytes(), (len as f64).log2() + 1.0);
        let kind = match &self.kind {
            Kind::Crc { crc, appended, .. } => {
                let usual = match crc.key() {
                    (8, 0x2f, false) => 1,
                    (16, 0x1021, false) => 2,
                    _ => 0,
                };
                crc.cost() + if *appended == usual { 0.5 } else { 3.0 + *appended as f64 / 2.0 }
            }
            Kind::NibbleSum if !self.offset_bits.is_multiple_of(8) => 3.5,
            Kind::NegatedSum => 3.2,
            _ => 3.0,
        };
        let place = match (own.end == self.bytes.end, own.start == self.bytes.start) {
            (true, _) => 1.0,
            (_, true) => 1.1,
            _ => any_byte + 1.0,
        };
        let ends = usize::from(self.bytes.start > 0) + usize::from(self.bytes.end < len);
        let classes = match self.classes {
            Classes::One => 0.5,
            Classes::Parity(_) => 2.0,
            Classes::Each(_) => 3.0,
        };
        kind + place + ends as f64 * any_byte + classes
    }
}
