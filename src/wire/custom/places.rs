//! A custom layout's numbers: checked, and in the form that the engine wants.

use super::{Checksum, Config, MAX_APPENDED, MAX_LEN};
use crate::Error;
use crate::error::{attempt, ensure};

/// The values of [`Places::kind`].
pub(super) mod kind {
    pub const NONE: u8 = 0;
    pub const CRC8: u8 = 1;
    pub const REFLECTED_CRC16: u8 = 2;
    pub const CRC16: u8 = 3;
    pub const XOR: u8 = 4;
    pub const SUM: u8 = 5;
    pub const NEGATED_SUM: u8 = 6;
    pub const NIBBLE_SUM: u8 = 7;
}

/// Bits in one byte, or in two that need not be in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct BitField {
    /// The byte with the lowest bit.
    pub low: u8,
    /// The byte with the highest bit.
    pub high: u8,
    /// The bits, as they lie in the low byte and the high byte above it.
    pub mask: u16,
    /// Where the lowest lies.
    pub shift: u8,
}

impl BitField {
    const fn new(offset_bits: u32, bits: u32, goes_back: bool, len: usize) -> Option<Self> {
        let (low, shift) = (offset_bits as usize / 8, offset_bits % 8);
        let high = match (shift + bits > 8, goes_back) {
            (false, _) => low,
            (true, false) => low + 1,
            (true, true) => low.wrapping_sub(1),
        };
        if low >= len || high >= len {
            return None;
        }
        let mask = (((1_u32 << bits) - 1) << shift) as u16;
        Some(Self { low: low as u8, high: high as u8, mask, shift: shift as u8 })
    }

    /// Its bits in one byte of the frame.
    pub const fn bits_in(&self, byte: usize) -> u8 {
        let [low, high] = self.mask.to_le_bytes();
        (if byte == self.low as usize { low } else { 0 })
            | (if byte == self.high as usize { high } else { 0 })
    }

    const fn lies_within(&self, (first, last): (usize, usize)) -> bool {
        let (low, high) = (self.low as usize, self.high as usize);
        first <= low && low <= last && first <= high && high <= last
    }

    /// Its bytes must lie inside the frame.
    #[inline(always)]
    pub(super) unsafe fn get(&self, frame: &[u8]) -> u32 {
        // SAFETY: passed on to the caller. A shift is within a byte.
        unsafe {
            core::hint::assert_unchecked(self.shift < 8);
            let byte = |at: u8| u32::from(*frame.get_unchecked(usize::from(at)));
            ((byte(self.low) | byte(self.high) << 8) & u32::from(self.mask)) >> self.shift
        }
    }

    /// As `get`.
    #[inline(always)]
    pub(super) unsafe fn set(&self, frame: &mut [u8], value: u32) {
        // SAFETY: as in `get`.
        unsafe {
            core::hint::assert_unchecked(self.shift < 8);
            let (mask, value) = (u32::from(self.mask), value << self.shift);
            let mut merge = |at: u8, value: u32, mask: u32| {
                let byte = frame.get_unchecked_mut(usize::from(at));
                *byte ^= (*byte ^ value as u8) & mask as u8;
            };
            merge(self.low, value, mask);
            if mask > 0xff {
                merge(self.high, value >> 8, mask >> 8);
            }
        }
    }
}

/// A custom layout without its tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Places {
    /// The kind of checksum: none, CRC-8, reflected CRC-16, CRC-16, XOR, sum, negated sum or nibble sum.
    pub kind: u8,
    /// The frame's length.
    pub len: u8,
    /// The checksum covers the bytes from the first to the second, and from the third to the fourth.
    pub covered: [u8; 4],
    /// The counter's highest value.
    pub top_counter: u8,
    /// How many of `appended` count.
    pub appended_len: u8,
    /// What a CRC covers after the frame.
    pub appended: [u8; 4],
    /// A CRC's register before the frame, with the byte that leaves next lowest.
    pub start: u16,
    /// The constant, unless there is one for each counter value.
    pub constant: u16,
    /// Where the checksum lies.
    pub checksum: BitField,
    /// Where the counter lies.
    pub counter: BitField,
}

impl Places {
    /// Runs `step` over what the checksum covers. The frame must have its length.
    #[inline(always)]
    pub(super) unsafe fn fold(&self, frame: &[u8], step: impl Fn(u32, u8) -> u32) -> u32 {
        let [first, gap, after_gap, end] = self.covered.map(usize::from);
        let fold = |sum, bytes: &[u8]| bytes.iter().fold(sum, |sum, &byte| step(sum, byte));
        // SAFETY: both ranges are in order and inside the frame, and so is the appended bytes' number.
        unsafe {
            let sum = fold(self.start.into(), frame.get_unchecked(first..gap));
            let sum = fold(sum, frame.get_unchecked(after_gap..end));
            fold(sum, self.appended.get_unchecked(..self.appended_len.into()))
        }
    }

    pub(super) const fn of(config: &Config) -> Result<Self, Error> {
        let (len, (first, last)) = (config.len, config.bytes);
        ensure!(1 <= len && len <= MAX_LEN, BadFrameLen);
        ensure!(first <= last && last < len, BadBytes);
        let checksum = attempt!(config.checksum_field());
        let (counter, modulus) = attempt!(config.counter_field(&checksum));
        attempt!(config.check_constants(modulus));

        let (low, high) = (checksum.low as usize, checksum.high as usize);
        let (own_first, own_end) = if low < high { (low, high + 1) } else { (high, low + 1) };
        let end = last + 1;
        let covered = if config.checksum.bits() < 8 || own_end <= first || own_first >= end {
            [first, end, end, end]
        } else {
            [first, max(first, own_first), end - end.saturating_sub(own_end), end]
        };
        ensure!(covered[0] < covered[1] || covered[2] < covered[3], BadBytes);

        let mut appended = [0; MAX_APPENDED];
        appended.split_at_mut(config.appended.len()).0.copy_from_slice(config.appended);
        Ok(Self {
            kind: config.kind(),
            len: len as u8,
            covered: [covered[0] as u8, covered[1] as u8, covered[2] as u8, covered[3] as u8],
            top_counter: (modulus - 1) as u8,
            appended_len: config.appended.len() as u8,
            appended,
            start: config.first_register(),
            constant: config.constant,
            checksum,
            counter,
        })
    }
}

const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

impl Config<'_> {
    const fn kind(&self) -> u8 {
        match self.checksum {
            Checksum::None => kind::NONE,
            Checksum::Crc8(_) => kind::CRC8,
            Checksum::Crc16(table) if table.is_reflected => kind::REFLECTED_CRC16,
            Checksum::Crc16(_) => kind::CRC16,
            Checksum::Xor => kind::XOR,
            Checksum::Sum => kind::SUM,
            Checksum::NegatedSum => kind::NEGATED_SUM,
            Checksum::NibbleSum => kind::NIBBLE_SUM,
        }
    }

    const fn checksum_field(&self) -> Result<BitField, Error> {
        let (bits, offset_bits) = (self.checksum.bits(), self.checksum_offset_bits);
        ensure!(bits == 16 || !self.checksum_big_endian, BadChecksumBigEndian);
        ensure!(offset_bits.is_multiple_of(if bits > 8 { 8 } else { bits }), BadChecksumOffsetBits);
        let lowest = offset_bits.saturating_add(if self.checksum_big_endian { 8 } else { 0 });
        match BitField::new(lowest, bits, self.checksum_big_endian, self.len) {
            Some(field) if bits != 4 || field.lies_within(self.bytes) => Ok(field),
            _ => Err(Error::BadChecksumOffsetBits),
        }
    }

    /// The counter, and its modulus.
    const fn counter_field(&self, checksum: &BitField) -> Result<(BitField, u32), Error> {
        let bits = self.counter_bits;
        let has_settings = self.counter_big_endian
            || self.counter_offset_bits | self.counter_modulus | self.counter_step != 0
            || self.max_delta_counter != 0;
        ensure!(2 <= bits && bits <= 8 || bits == 0 && !has_settings, BadCounterBits);
        let modulus = if self.counter_modulus == 0 { 1 << bits } else { self.counter_modulus };
        ensure!(bits == 0 || 2 <= modulus && modulus <= 1 << bits, BadCounterModulus);
        ensure!(self.counter_step < modulus, BadCounterStep);
        let mut steps = 1;
        while self.counter_step > 1 && !(steps * self.counter_step).is_multiple_of(modulus) {
            steps += 1;
        }
        let values = if self.counter_step > 1 { steps } else { modulus };
        ensure!(self.max_delta_counter < values, BadMaxDeltaCounter);

        let field =
            BitField::new(self.counter_offset_bits, bits, self.counter_big_endian, self.len);
        let Some(field) = field else { return Err(Error::BadCounterPlace) };
        let (low, high) = (field.low as usize, field.high as usize);
        let shared = field.bits_in(low) & checksum.bits_in(low)
            | field.bits_in(high) & checksum.bits_in(high);
        ensure!(bits == 0 || shared == 0 && field.lies_within(self.bytes), BadCounterPlace);
        Ok((field, modulus))
    }

    const fn check_constants(&self, modulus: u32) -> Result<(), Error> {
        let limit = 1 << self.checksum.bits();
        let is_crc = matches!(self.checksum, Checksum::Crc8(_) | Checksum::Crc16(_));
        ensure!((self.crc_start as u32) < if is_crc { limit } else { 1 }, BadCrcStart);
        ensure!(is_crc || self.prepended.is_empty(), BadPrepended);
        ensure!(self.appended.len() <= if is_crc { MAX_APPENDED } else { 0 }, BadAppended);
        ensure!((self.constant as u32) < limit, BadConstant);
        let count = self.constants.len();
        let is_complete = count == modulus as usize && count > 1 && self.constant == 0;
        ensure!(count == 0 || is_complete, BadConstants);
        let mut index = 0;
        while index < count {
            ensure!((self.constants[index] as u32) < limit, BadConstants);
            index += 1;
        }
        Ok(())
    }

    /// A CRC's register after its start value and the prepended bytes.
    const fn first_register(&self) -> u16 {
        let start = self.crc_start;
        let mut register = match self.checksum {
            Checksum::Crc8(table) if table.is_reflected => start.reverse_bits() >> 8,
            Checksum::Crc16(table) if table.is_reflected => start.reverse_bits(),
            Checksum::Crc16(_) => start.swap_bytes(),
            _ => start,
        };
        let mut index = 0;
        while index < self.prepended.len() {
            let place = (register as u8 ^ self.prepended[index]) as usize;
            register = match self.checksum {
                Checksum::Crc8(table) => table.entries[place] as u16,
                Checksum::Crc16(table) => table.entries[place] ^ register >> 8,
                _ => register,
            };
            index += 1;
        }
        register
    }
}
