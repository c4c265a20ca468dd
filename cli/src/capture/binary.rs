//! What the binary formats share.

use super::Stop;
use crate::remark::Remark;
use std::io::{self, BufRead};

const MAX_RECORD_MIB: usize = 16;
/// Also of a SOME/IP message that comes in pieces.
pub const MAX_RECORD_LEN: usize = MAX_RECORD_MIB << 20;

/// Bytes whose numbers have one byte order. A place outside them gives `None`.
#[derive(Clone, Copy)]
pub struct Numbers<'a> {
    pub bytes: &'a [u8],
    pub is_big_endian: bool,
}

impl<'a> Numbers<'a> {
    pub fn little_endian(bytes: &'a [u8]) -> Self {
        Self { bytes, is_big_endian: false }
    }

    pub fn big_endian(bytes: &'a [u8]) -> Self {
        Self { bytes, is_big_endian: true }
    }

    pub fn from(self, at: usize) -> Option<Self> {
        Some(Self { bytes: self.bytes.get(at..)?, ..self })
    }

    pub fn part(self, at: usize, len: usize) -> Option<Self> {
        Some(Self { bytes: self.bytes.get(at..)?.get(..len)?, ..self })
    }

    pub fn u8(self, at: usize) -> Option<u8> {
        self.bytes.get(at).copied()
    }

    pub fn u16(self, at: usize) -> Option<u16> {
        self.lowest_first(at).map(u16::from_le_bytes)
    }

    pub fn u32(self, at: usize) -> Option<u32> {
        self.lowest_first(at).map(u32::from_le_bytes)
    }

    pub fn u64(self, at: usize) -> Option<u64> {
        self.lowest_first(at).map(u64::from_le_bytes)
    }

    fn lowest_first<const N: usize>(self, at: usize) -> Option<[u8; N]> {
        let mut bytes = *self.bytes.get(at..)?.first_chunk()?;
        if self.is_big_endian {
            bytes.reverse();
        }
        Some(bytes)
    }
}

/// A size that a file states, before anything is read or unpacked for it.
pub fn allowed(size: u32) -> Result<usize, Stop> {
    if size as usize <= MAX_RECORD_LEN {
        return Ok(size as usize);
    }
    Err(Stop::Refused(Remark::of_file(format!(
        "a record claims {size} bytes, but may hold at most {MAX_RECORD_MIB} MiB, also unpacked"
    ))))
}

/// Reads until `buffer` holds `len` bytes, and says whether the input had that many.
pub fn fill(input: &mut impl BufRead, buffer: &mut Vec<u8>, len: usize) -> io::Result<bool> {
    while buffer.len() < len {
        let arrived = match input.fill_buf() {
            Ok([]) => return Ok(false),
            arrived => arrived?,
        };
        let taken = arrived.len().min(len - buffer.len());
        buffer.extend_from_slice(&arrived[..taken]);
        input.consume(taken);
    }
    Ok(true)
}
