//! Layouts that are no AUTOSAR profile, as many vehicles send them: a checksum and a counter at
//! any place in a frame of one length. A [bus](crate::bus) follows their counters.
//!
//! ```
//! use nros_safety::wire::custom::{Checksum, Config, CrcTable, Layout};
//!
//! static J1850: CrcTable<u8> = CrcTable::<u8>::new(0x1d, false);
//! let layout = Layout::new(&Config {
//!     checksum_offset_bits: 56,
//!     crc_start: 0xff,
//!     constant: 0xff,
//!     counter_bits: 4,
//!     counter_offset_bits: 52,
//!     ..Config::new(Checksum::Crc8(&J1850), 8)
//! })?;
//! let mut frame = [1, 2, 3, 4, 5, 6, 0, 0];
//! layout.write(&mut frame, 9)?;
//! assert_eq!(layout.read(&frame), Ok(9));
//! # Ok::<(), nros_safety::Error>(())
//! ```
#![allow(unsafe_code)]

mod config;
#[cfg(feature = "std")]
mod distance;
mod places;

pub use config::{Checksum, Config, CrcTable, MAX_APPENDED, MAX_LEN};
pub use places::{BitField, Places};

use super::Fault;
use crate::error::{attempt, require};
use crate::{Error, Status};
use core::ffi::c_void;
use core::marker::PhantomData;
use core::ptr::null;
use places::kind;

/// Reads and writes the frames of one custom layout.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Layout<'a> {
    /// A CRC's 256 entries of 8 or 16 bits, as `kind` says.
    table: *const c_void,
    /// NULL, or one for each counter value.
    constants: *const u16,
    places: Places,
    tables: PhantomData<&'a ()>,
}

// SAFETY: the pointers stand for shared references to integers.
unsafe impl Send for Layout<'_> {}
// SAFETY: as above.
unsafe impl Sync for Layout<'_> {}

impl<'a> Layout<'a> {
    /// The error names the field that cannot work.
    pub const fn new(config: &Config<'a>) -> Result<Self, Error> {
        let table = match config.checksum {
            Checksum::Crc8(table) => table.entries.as_ptr().cast(),
            Checksum::Crc16(table) => table.entries.as_ptr().cast(),
            _ => null(),
        };
        let constants =
            if config.constants.is_empty() { null() } else { config.constants.as_ptr() };
        Ok(Self { table, constants, places: attempt!(Places::of(config)), tables: PhantomData })
    }

    /// Its numbers.
    pub const fn places(&self) -> &Places {
        &self.places
    }

    /// The table of a CRC-8.
    #[inline(always)]
    pub fn crc8_table(&self) -> Option<&'a [u8; 256]> {
        // SAFETY: the kind says what the table is.
        (self.places.kind == kind::CRC8).then(|| unsafe { &*self.table.cast() })
    }

    /// The table of a CRC-16.
    #[inline(always)]
    pub fn crc16_table(&self) -> Option<&'a [u16; 256]> {
        let is_crc16 = matches!(self.places.kind, kind::CRC16 | kind::REFLECTED_CRC16);
        // SAFETY: as above.
        is_crc16.then(|| unsafe { &*self.table.cast() })
    }

    /// The constant for each counter value, if it has those.
    #[inline(always)]
    pub fn constants(&self) -> Option<&'a [u16]> {
        let count = usize::from(self.places.top_counter) + 1;
        // SAFETY: a list has as many entries as the counter has values.
        (!self.constants.is_null())
            .then(|| unsafe { core::slice::from_raw_parts(self.constants, count) })
    }

    /// Fills in counter and checksum, and changes no other bit.
    #[inline]
    pub fn write(&self, frame: &mut [u8], counter: u32) -> Result<(), Error> {
        require(frame.len() == self.places.len.into(), Error::WrongLength)?;
        require(counter <= self.places.top_counter.into(), Error::BadCounter)?;
        // SAFETY: the length is the layout's.
        unsafe { self.write_whole(frame, counter) };
        Ok(())
    }

    /// Checks all but the counter's place in the sequence, and gives the counter.
    pub fn read(&self, frame: &[u8]) -> Result<u32, Fault> {
        let len = usize::from(self.places.len);
        if frame.len() != len {
            return Err(Fault::of_length(frame.len(), len, len));
        }
        // SAFETY: as in `write`.
        unsafe { self.read_whole(frame) }
    }

    /// The frame must have the layout's length, which holds all of its places.
    #[inline(always)]
    pub(crate) unsafe fn write_whole(&self, frame: &mut [u8], counter: u32) {
        // SAFETY: passed on to the caller.
        unsafe {
            self.places.counter.set(frame, counter);
            self.places.checksum.set(frame, self.checksum(frame, counter));
        }
    }

    /// As `write_whole`.
    #[inline(always)]
    pub(crate) unsafe fn read_whole(&self, frame: &[u8]) -> Result<u32, Fault> {
        // SAFETY: passed on to the caller.
        unsafe {
            let (counter, top) = (self.places.counter.get(frame), self.places.top_counter.into());
            if counter > top {
                return Fault::err(Status::MalformedHeader, top, counter);
            }
            let (computed, carried) =
                (self.checksum(frame, counter), self.places.checksum.get(frame));
            if computed == carried {
                Ok(counter)
            } else {
                Fault::err(Status::CrcFailure, computed, carried)
            }
        }
    }

    /// What the counter's bits hold, whether or not the frame is intact. It may have padding.
    pub fn counter(&self, frame: &[u8]) -> Option<u32> {
        // SAFETY: the frame has at least the layout's length.
        (frame.len() >= self.places.len.into()).then(|| unsafe { self.places.counter.get(frame) })
    }

    /// The checksum that a frame with this counter should carry. It asks what `write_whole` does.
    #[inline(never)]
    unsafe fn checksum(&self, frame: &[u8], counter: u32) -> u32 {
        let places = &self.places;
        let listed = self.constants().and_then(|constants| constants.get(counter as usize));
        let constant = u32::from(*listed.unwrap_or(&places.constant));
        macro_rules! fold {
            ($step:expr) => {
                // SAFETY: passed on to the caller.
                unsafe { places.fold(frame, $step) }
            };
        }
        if let Some(table) = self.crc8_table() {
            return fold!(|sum, byte| table[usize::from(sum as u8 ^ byte)].into()) ^ constant;
        } else if let Some(table) = self.crc16_table() {
            let sum = fold!(|sum, byte| u32::from(table[usize::from(sum as u8 ^ byte)]) ^ sum >> 8);
            let is_swapped = places.kind == kind::CRC16;
            return (if is_swapped { sum.swap_bytes() >> 16 } else { sum }) ^ constant;
        }
        match places.kind {
            kind::XOR => fold!(|sum, byte| sum ^ u32::from(byte)) ^ constant,
            kind::NIBBLE_SUM => {
                // Only the lowest four bits of the sum count, so the high nibble need not be masked.
                let sum = fold!(|sum, byte| sum + u32::from(byte) + u32::from(byte >> 4));
                // SAFETY: as above.
                (constant + unsafe { places.checksum.get(frame) }).wrapping_sub(sum) & 0xf
            }
            kind => {
                let sum = fold!(|sum, byte| sum + u32::from(byte));
                let sum = if kind == kind::NEGATED_SUM { sum.wrapping_neg() } else { sum };
                sum.wrapping_add(constant) & u32::from(places.checksum.mask)
            }
        }
    }
}
