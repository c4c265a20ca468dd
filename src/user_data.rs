//! Up to three application bytes that travel with a time base: AUTOSAR's `ara::tsync::UserData`.

use crate::Error;
use crate::crc::{Coverage, Covered, Crc8H2f, portable_checksum};
use crate::error::require;

/// The most bytes that user data holds.
pub const MAX_SIZE: usize = 3;
/// The length of the wire form: the size, then three bytes.
pub const WIRE_LEN: usize = 4;
/// The length of the time-sync sub-TLV.
pub const TLV_LEN: usize = 7;

const TLV_SECURED: u8 = 0x60;
const TLV_NOT_SECURED: u8 = 0x61;
const TLV_VALUE_LEN: u8 = 5;

/// Up to three bytes. The unused ones are zero and never handed out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct UserData {
    size: u8,
    data: [u8; MAX_SIZE],
}

/// Which form of the sub-TLV to write or to expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tlv {
    /// Type 0x60, with a CRC.
    Secured {
        /// The entry `sequenceId mod 16` of the time base's DataIDList.
        data_id: u8,
    },
    /// Type 0x61, without one.
    NotSecured,
}

impl Tlv {
    /// The secured form for a Follow_Up message with this sequence ID.
    pub fn secured(data_id_list: &[u8; 16], sequence_id: u16) -> Self {
        Self::Secured { data_id: data_id_list[usize::from(sequence_id % 16)] }
    }

    #[inline(always)]
    fn type_and_crc(self, wire: &[u8; WIRE_LEN]) -> (u8, u8) {
        match self {
            Self::Secured { data_id } => {
                let covered =
                    Covered { payload: wire, trailer: [data_id, 0], ..Covered::default() };
                (TLV_SECURED, portable_checksum::<Self>(&covered) as u8)
            }
            Self::NotSecured => (TLV_NOT_SECURED, 0),
        }
    }
}

impl Coverage for Tlv {
    type Crc = Crc8H2f;
    const TRAILER_LEN: usize = 1;
}

impl UserData {
    /// Holds `bytes`, of which there may be at most three.
    pub fn new(bytes: &[u8]) -> Result<Self, Error> {
        require(bytes.len() <= MAX_SIZE, Error::UserDataTooLarge)?;
        let data = core::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0));
        Ok(Self { size: bytes.len() as u8, data })
    }

    /// The bytes that count.
    pub fn as_bytes(&self) -> &[u8] {
        self.data.get(..self.size.into()).unwrap_or_default()
    }

    /// The form for use inside a payload.
    pub fn to_wire(&self) -> [u8; WIRE_LEN] {
        let [a, b, c] = self.data;
        [self.size, a, b, c]
    }

    /// Reads the wire form at the start of `bytes`. What the unused bytes hold is dropped.
    pub fn from_wire(bytes: &[u8]) -> Result<Self, Error> {
        let [size, data @ ..] = bytes.first_chunk::<WIRE_LEN>().ok_or(Error::BufferTooSmall)?;
        Self::new(data.get(..usize::from(*size)).ok_or(Error::UserDataTooLarge)?)
    }

    /// The sub-TLV of AUTOSAR's Ethernet Follow_Up message. Empty user data has none.
    pub fn to_tlv(&self, form: Tlv) -> Result<[u8; TLV_LEN], Error> {
        let wire @ [size, a, b, c] = self.to_wire();
        require(size != 0, Error::MalformedUserData)?;
        let (kind, crc) = form.type_and_crc(&wire);
        Ok([kind, TLV_VALUE_LEN, size, a, b, c, crc])
    }

    /// Reads the sub-TLV at the start of `bytes`. It must have the given form: the two types differ
    /// in one bit, so accepting either would let one flipped bit switch the CRC off.
    pub fn from_tlv(bytes: &[u8], form: Tlv) -> Result<Self, Error> {
        let [kind, len, wire @ .., crc] =
            bytes.first_chunk::<TLV_LEN>().ok_or(Error::BufferTooSmall)?;
        let (expected_kind, expected_crc) = form.type_and_crc(wire);
        require(*kind == expected_kind && *len == TLV_VALUE_LEN, Error::MalformedUserData)?;
        require(form == Tlv::NotSecured || *crc == expected_crc, Error::UserDataCrcFailure)?;
        require(wire[0] != 0, Error::MalformedUserData)?;
        Self::from_wire(wire)
    }
}

impl TryFrom<&[u8]> for UserData {
    type Error = Error;

    fn try_from(bytes: &[u8]) -> Result<Self, Error> {
        Self::new(bytes)
    }
}

impl AsRef<[u8]> for UserData {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}
