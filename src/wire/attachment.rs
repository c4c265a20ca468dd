//! nano-ros's zenoh attachment: 37 little-endian bytes beside an unchanged payload.

use super::{field, set_field};
use crate::crc::{self, Algorithm, Coverage, Covered, Crc32};
use crate::error::require;
use crate::{Error, MAX_MESSAGE_LEN};

const SEQUENCE: usize = 0;
const TIMESTAMP: usize = 8;
const GID_LENGTH: usize = 16;
const GID: usize = 17;
const CRC: usize = 33;

/// The length of an attachment with a CRC.
pub const LEN: usize = 37;
/// The length of one without, as any ROS 2 node sends it.
pub const UNPROTECTED_LEN: usize = CRC;
/// The length of a GID.
pub const GID_LEN: usize = 16;

/// A publisher's identity.
pub type Gid = [u8; GID_LEN];

/// The fields of an attachment, apart from its CRC, which covers none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// The message's place in the sender's run.
    pub sequence: i64,
    /// When it was sent.
    pub timestamp_ns: i64,
    /// Who sent it.
    pub gid: Gid,
}

/// Why bytes are no attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    /// There are fewer than 33.
    #[error("an attachment has at least 33 bytes")]
    TooShort,
    /// The GID's length is this, and not 16.
    #[error("the GID's length is {0}, and not 16")]
    GidLength(u8),
}

impl Coverage for Header {
    type Crc = Crc32;
}

impl Header {
    /// The fields, and the CRC if the attachment carries one. Bytes past the 37th are ignored.
    #[inline(always)]
    pub fn read(bytes: &[u8]) -> Result<(Self, Option<u32>), Malformed> {
        let (bytes, rest) = bytes.split_first_chunk::<CRC>().ok_or(Malformed::TooShort)?;
        if usize::from(bytes[GID_LENGTH]) != GID_LEN {
            return Err(Malformed::GidLength(bytes[GID_LENGTH]));
        }
        let header = Self {
            sequence: i64::from_le_bytes(field::<SEQUENCE, _, _>(bytes)),
            timestamp_ns: i64::from_le_bytes(field::<TIMESTAMP, _, _>(bytes)),
            gid: field::<GID, _, _>(bytes),
        };
        Ok((header, rest.first_chunk().copied().map(u32::from_le_bytes)))
    }

    /// Writes the fields, and the CRC of `payload`.
    #[inline(always)]
    pub fn write(&self, payload: &[u8], bytes: &mut [u8; LEN]) {
        set_field::<SEQUENCE, _, _>(bytes, self.sequence.to_le_bytes());
        set_field::<TIMESTAMP, _, _>(bytes, self.timestamp_ns.to_le_bytes());
        bytes[GID_LENGTH] = GID_LEN as u8;
        set_field::<GID, _, _>(bytes, self.gid);
        set_field::<CRC, _, _>(bytes, checksum(payload).to_le_bytes());
    }
}

/// The CRC that an attachment should carry for this payload.
#[inline(always)]
pub fn checksum(payload: &[u8]) -> u32 {
    crc::checksum::<Header>(&Covered { payload, ..Covered::default() }) as u32
}

/// The fewest flipped bits in this payload and its CRC that can pass. The attachment's other
/// fields have no protection.
pub fn hamming_distance(payload_len: usize) -> Result<u32, Error> {
    require(payload_len <= MAX_MESSAGE_LEN, Error::MessageTooLarge)?;
    Ok(crc::hamming_distance(Crc32::DISTANCES, payload_len))
}
