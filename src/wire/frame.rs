//! go-DDS's frame: an 18-byte little-endian header before the payload.

use super::{field, is_blank, set_field};
use crate::crc::{self, Algorithm, Coverage, Covered, Crc16};
use crate::error::require;
use crate::{Error, Hint, MAX_MESSAGE_LEN, Verdict};

const DATA_ID: usize = 0;
const SOURCE_ID: usize = 2;
const COUNTER: usize = 4;
const TIMESTAMP: usize = 8;
/// The CRC covers the fields before it and then the payload. Its own bytes are skipped.
const CRC: usize = 16;

/// The length of the header.
pub const HEADER_LEN: usize = 18;
/// The longest payload.
pub const MAX_PAYLOAD_LEN: usize = MAX_MESSAGE_LEN - HEADER_LEN;

/// The fields of a header, apart from its CRC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// What the message is.
    pub data_id: u16,
    /// Who sent it.
    pub source_id: u16,
    /// Its place in the sender's run.
    pub counter: u32,
    /// When it was sent.
    pub timestamp_ns: i64,
}

impl Coverage for Header {
    type Crc = Crc16;
    const HEADER_LEN: usize = CRC;
}

impl Header {
    /// The fields, and the CRC that the header carries.
    #[inline(always)]
    pub fn read(bytes: &[u8; HEADER_LEN]) -> (Self, u16) {
        let header = Self {
            data_id: u16::from_le_bytes(field::<DATA_ID, _, _>(bytes)),
            source_id: u16::from_le_bytes(field::<SOURCE_ID, _, _>(bytes)),
            counter: u32::from_le_bytes(field::<COUNTER, _, _>(bytes)),
            timestamp_ns: i64::from_le_bytes(field::<TIMESTAMP, _, _>(bytes)),
        };
        (header, u16::from_le_bytes(field::<CRC, _, _>(bytes)))
    }

    /// Writes the fields, and the CRC of them and `payload`.
    #[inline(always)]
    pub fn write(&self, payload: &[u8], bytes: &mut [u8; HEADER_LEN]) {
        let mut fields = [0; CRC];
        set_field::<DATA_ID, _, _>(&mut fields, self.data_id.to_le_bytes());
        set_field::<SOURCE_ID, _, _>(&mut fields, self.source_id.to_le_bytes());
        set_field::<COUNTER, _, _>(&mut fields, self.counter.to_le_bytes());
        set_field::<TIMESTAMP, _, _>(&mut fields, self.timestamp_ns.to_le_bytes());
        set_field::<0, _, _>(bytes, fields);
        set_field::<CRC, _, _>(bytes, crc_of(fields, payload).to_le_bytes());
    }
}

#[inline(always)]
fn crc_of(header: [u8; CRC], payload: &[u8]) -> u16 {
    crc::checksum::<Header>(&Covered { header, payload, ..Covered::default() }) as u16
}

/// The CRC that this header should carry with this payload.
#[inline(always)]
pub fn checksum(header: &[u8; HEADER_LEN], payload: &[u8]) -> u16 {
    crc_of(field::<0, _, _>(header), payload)
}

/// The fewest flipped bits that can pass the CRC of a frame with this payload.
pub fn hamming_distance(payload_len: usize) -> Result<u32, Error> {
    require(payload_len <= MAX_PAYLOAD_LEN, Error::MessageTooLarge)?;
    Ok(crc::hamming_distance(Crc16::DISTANCES, CRC + payload_len))
}

/// Looks for the cause of a CRC failure, unless it is plain damage at first sight.
#[inline(always)]
pub(crate) fn diagnose(header: &[u8; HEADER_LEN], payload: &[u8], verdict: &mut Verdict) {
    let may_be_padded = match *payload {
        [.., 0x00 | 0x55 | 0xaa | 0xcc | 0xff] => true,
        [.., before, last] => before == last,
        _ => false,
    };
    if may_be_padded || matches!(header[CRC], 0 | 0xff) {
        find_cause(header, payload, verdict);
    }
}

/// Padding is found by running the CRC backwards over it.
#[cold]
fn find_cause(header: &[u8; HEADER_LEN], payload: &[u8], verdict: &mut Verdict) {
    const MOST_PADDING: u16 = 63;
    const { assert!(Crc16::PARAMETERS.polynomial == 1 << 12 | 1 << 5 | 1) };
    let mut register = verdict.expected as u16;
    if is_blank(header) {
        verdict.hint = Hint::BlankHeader;
        return;
    }
    let fill = payload.iter().rev().take_while(|&byte| Some(byte) == payload.last());
    for (count, &byte) in (1..=MOST_PADDING).zip(fill) {
        // The multiple of the polynomial that this byte added shows in the register's low byte.
        let factor = (register ^ register << 5) & 0xff;
        let low = (register ^ factor << 12 ^ factor << 5) >> 8;
        register = (factor ^ factor >> 4 ^ u16::from(byte)) << 8 | low;
        if register == verdict.received as u16 {
            return verdict.note_padding(count.into());
        }
    }
}
