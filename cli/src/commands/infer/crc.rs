//! CRCs of 8 and 16 bits that start at 0, and the polynomial that differences of frames share.

use std::sync::{Arc, LazyLock};

#[derive(Clone)]
pub struct Crc {
    pub bits: usize,
    pub polynomial: u16,
    pub is_reflected: bool,
    table: Arc<[u16; 256]>,
}

/// Width, polynomial and order of the catalogued CRCs, those that vehicles use first.
const CATALOGUE: [(usize, u16, bool); 15] = [
    (8, 0x1d, false),
    (8, 0x2f, false),
    (16, 0x1021, false),
    (8, 0x85, false),
    (8, 0x07, false),
    (8, 0x31, false),
    (8, 0x9b, false),
    (8, 0xd5, false),
    (8, 0x07, true),
    (8, 0x1d, true),
    (8, 0x31, true),
    (8, 0x9b, true),
    (16, 0x1021, true),
    (16, 0x8005, false),
    (16, 0x8005, true),
];

pub static CATALOGUED: LazyLock<[Crc; 15]> =
    LazyLock::new(|| CATALOGUE.map(|(bits, polynomial, order)| Crc::new(bits, polynomial, order)));

impl PartialEq for Crc {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Crc {
    pub fn new(bits: usize, polynomial: u16, is_reflected: bool) -> Self {
        let aligned = polynomial << (16 - bits);
        let table = std::array::from_fn(|byte| {
            let byte = if is_reflected { (byte as u8).reverse_bits() } else { byte as u8 };
            let shift = |sum: u16, _| sum << 1 ^ if sum >> 15 == 1 { aligned } else { 0 };
            let sum = (0..8).fold(u16::from(byte) << 8, shift);
            if is_reflected { sum.reverse_bits() } else { sum.swap_bytes() }
        });
        Self { bits, polynomial, is_reflected, table: Arc::new(table) }
    }

    pub fn key(&self) -> (usize, u16, bool) {
        (self.bits, self.polynomial, self.is_reflected)
    }

    /// The register holds lowest the byte that leaves it next.
    pub fn step(&self, register: u16, byte: u8) -> u16 {
        self.table[usize::from(register as u8 ^ byte)] ^ register >> 8
    }

    pub fn value(&self, register: u16) -> u16 {
        if self.bits == 16 && !self.is_reflected { register.swap_bytes() } else { register }
    }

    pub fn is_catalogued(&self) -> bool {
        CATALOGUE.contains(&self.key())
    }

    /// Whether vehicles are known to use it.
    pub fn is_usual(&self) -> bool {
        CATALOGUE[..4].contains(&self.key())
    }

    /// The bits that it takes to single out this CRC.
    pub fn cost(&self) -> f64 {
        match self.is_catalogued() {
            true if self.is_usual() => 2.0,
            true => 5.0,
            false => self.bits as f64 + 1.0,
        }
    }
}

/// Over GF(2), with the lowest word first. It holds a CAN FD frame and appended bytes.
#[derive(Clone, Copy, Default)]
pub struct Polynomial {
    words: [u64; 9],
    used: usize,
}

impl Polynomial {
    /// From bytes that start with the lowest powers.
    pub fn new(bytes: impl Iterator<Item = u8>) -> Self {
        let mut new = Self::default();
        for (index, byte) in bytes.enumerate() {
            new.words[index / 8] |= u64::from(byte) << (index % 8 * 8);
            new.used = index / 8 + 1;
        }
        new.normalize();
        new
    }

    /// Divides by x as often as it goes, since no CRC has that factor.
    fn normalize(&mut self) {
        while self.used > 0 && self.words[self.used - 1] == 0 {
            self.used -= 1;
        }
        while self.used > 0 && self.words[0] & 1 == 0 {
            let shift = self.words[0].trailing_zeros().min(63);
            let mut carry = 0;
            for word in self.words[..self.used].iter_mut().rev() {
                (*word, carry) = (*word >> shift | carry, *word << (64 - shift));
            }
            self.used -= usize::from(self.words[self.used - 1] == 0);
        }
    }

    /// One more than the degree.
    pub fn width(&self) -> usize {
        let top = self.used.checked_sub(1);
        top.map_or(0, |top| self.used * 64 - self.words[top].leading_zeros() as usize)
    }

    pub fn gcd(mut self, mut other: Self) -> Self {
        let (mut long, mut short) = (&mut self, &mut other);
        loop {
            if long.width() < short.width() {
                std::mem::swap(&mut long, &mut short);
            }
            if short.used == 0 {
                return *long;
            }
            for index in 0..short.used {
                long.words[index] ^= short.words[index];
            }
            long.normalize();
        }
    }

    /// Without its top bit, if it has this degree.
    pub fn of_degree(&self, bits: usize) -> Option<u16> {
        (self.width() == bits + 1).then(|| (self.words[0] ^ 1 << bits) as u16)
    }
}
