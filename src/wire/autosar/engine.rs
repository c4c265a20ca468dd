//! Writing and reading a header, written once and compiled for each layout.

use super::layout::{DataId, Spec};
use super::method::MethodWord;
use super::{DataIdMode, Placement};
use crate::crc::{self, Covered};
use crate::error::require;
use crate::wire::Fault;
use crate::{Error, MAX_MESSAGE_LEN, Status, copy_prefix};
use core::hint::cold_path;

/// Where the engine finds a channel's data ID. It asks only for what the profile has.
pub(crate) trait DataIds: Copy {
    /// See [`Config::key`](super::Config::key).
    fn key(self) -> u32;
    /// The key's byte that the CRC starts with.
    fn lead(self, counter: u32) -> u8;
    fn listed(self, counter: u32) -> u8;
}

/// The data ID list, or the key in little-endian order.
impl DataIds for &[u8; 16] {
    #[inline(always)]
    fn key(self) -> u32 {
        let [a, b, c, d, ..] = *self;
        u32::from_le_bytes([a, b, c, d])
    }

    #[inline(always)]
    fn lead(self, counter: u32) -> u8 {
        self[2 + counter as usize % 2]
    }

    #[inline(always)]
    fn listed(self, counter: u32) -> u8 {
        self[counter as usize % 16]
    }
}

/// What a header says, whether or not it passes the checks.
#[derive(Clone, Copy, Default)]
pub(crate) struct Header {
    pub counter: u32,
    pub data_id: u32,
    pub method: u32,
    /// Whether the CRC matched, if it came to that.
    pub is_intact: Option<bool>,
}

/// A header without its CRC, as the CRC covers it.
#[derive(Clone, Copy, Default)]
struct Fields([u8; 16]);

impl Fields {
    #[inline(always)]
    fn get(&self, at: usize, len: usize) -> u32 {
        let mut bytes = [0; 4];
        bytes[4 - len..].copy_from_slice(&self.0[at..at + len]);
        u32::from_be_bytes(bytes)
    }

    #[inline(always)]
    fn set(&mut self, at: usize, len: usize, value: u32) {
        self.0[at..at + len].copy_from_slice(&value.to_be_bytes()[4 - len..]);
    }

    /// The fields and the CRC of a header.
    #[inline(always)]
    fn read<S: Spec>(header: &[u8]) -> (Self, u64) {
        let (crc_at, crc_len) = (S::LAYOUT.crc_at, S::LAYOUT.crc_len);
        let (mut fields, mut crc) = (Self::default(), [0; 8]);
        copy_prefix(&mut fields.0[..crc_at], header);
        copy_prefix(&mut fields.0[crc_at..], &header[crc_at + crc_len..]);
        if S::LAYOUT.crc_is_little_endian {
            copy_prefix(&mut crc[..crc_len], &header[crc_at..]);
            (fields, u64::from_le_bytes(crc))
        } else {
            copy_prefix(&mut crc[8 - crc_len..], &header[crc_at..]);
            (fields, u64::from_be_bytes(crc))
        }
    }

    #[inline(always)]
    fn write<S: Spec>(&self, crc: u64, header: &mut [u8]) {
        let (crc_at, crc_len) = (S::LAYOUT.crc_at, S::LAYOUT.crc_len);
        copy_prefix(header, &self.0[..crc_at]);
        copy_prefix(&mut header[crc_at + crc_len..], &self.0[crc_at..]);
        if S::LAYOUT.crc_is_little_endian {
            copy_prefix(&mut header[crc_at..], &crc.to_le_bytes()[..crc_len]);
        } else {
            copy_prefix(&mut header[crc_at..], &crc.to_be_bytes()[8 - crc_len..]);
        }
    }
}

/// A channel's nibbles lie inside its one allowed length, which is checked before these are used.
#[inline(always)]
fn nibble(frame: &[u8], index: u16) -> u32 {
    frame.get(usize::from(index / 2)).map_or(0, |&byte| u32::from(byte >> (index % 2 * 4) & 0xf))
}

#[inline(always)]
fn set_nibble(frame: &mut [u8], index: u16, value: u32) {
    if let Some(byte) = frame.get_mut(usize::from(index / 2)) {
        let shift = index % 2 * 4;
        *byte = *byte & !(0xf << shift) | (value as u8) << shift;
    }
}

#[inline(always)]
fn sends_data_id_nibble<S: Spec>(placement: &Placement) -> bool {
    matches!(S::LAYOUT.data_id, DataId::Before { .. }) && placement.has_mode(DataIdMode::Nibble)
}

#[inline(always)]
fn checksum<S: Spec, const IS_CLASSIC: bool>(
    (placement, ids): (&Placement, impl DataIds),
    counter: u32,
    prefix: &[u8],
    fields: Fields,
    payload: &[u8],
) -> u64 {
    let mut covered = Covered { prefix, header: fields.0, payload, ..Covered::default() };
    let [low, high, ..] = ids.key().to_le_bytes();
    let mut inversion = 0;
    match S::LAYOUT.data_id {
        DataId::Sent => {}
        DataId::Absent => covered.prefix = &[],
        DataId::AfterLowFirst => covered.trailer = [low, high],
        DataId::AfterHighFirst => covered.trailer = [high, low],
        DataId::Listed => covered.trailer[0] = ids.listed(counter),
        DataId::Before { .. } => {
            covered.lead[0] = ids.lead(counter);
            inversion = placement.crc_inversion;
        }
    }
    let crc =
        if IS_CLASSIC { crc::short_checksum::<S>(&covered) } else { crc::checksum::<S>(&covered) };
    crc ^ u64::from(inversion)
}

/// Fills in the header. `IS_CLASSIC` is what the placement has said of itself.
#[inline(always)]
pub(crate) fn write<S: Spec, const IS_CLASSIC: bool>(
    placement: &Placement,
    ids: impl DataIds,
    frame: &mut [u8],
    counter: u32,
) -> Result<(), Error> {
    let layout = const { &S::LAYOUT };
    let placement = if IS_CLASSIC { &placement.as_classic() } else { placement };
    let (len, offset) = (frame.len(), placement.offset as usize);
    if !placement.allows(len) {
        cold_path();
        require(len <= MAX_MESSAGE_LEN, Error::MessageTooLarge)?;
        require(len >= offset + layout.header_len(), Error::BufferTooSmall)?;
        return Err(Error::WrongLength);
    }

    let mut fields = Fields::default();
    fields.set(0, layout.length_len, len as u32);
    fields.set(layout.length_len, layout.counter_len, counter);
    fields.set(layout.data_id_at(), layout.data_id_len(), ids.key());
    if layout.has_method {
        fields.set(layout.method_at(), 4, placement.method);
    }
    if layout.has_nibbles() {
        set_nibble(frame, placement.counter_nibble, counter);
    }
    if sends_data_id_nibble::<S>(placement) {
        set_nibble(frame, placement.data_id_nibble, ids.key() >> 8 & 0xf);
    }

    let (prefix, rest) = frame.split_at_mut_checked(offset).ok_or(Error::BufferTooSmall)?;
    let (header, payload) =
        rest.split_at_mut_checked(layout.header_len()).ok_or(Error::BufferTooSmall)?;
    let crc = checksum::<S, IS_CLASSIC>((placement, ids), counter, prefix, fields, payload);
    fields.write::<S>(crc, header);
    Ok(())
}

/// What a frame's length field says, where the profile has one.
#[inline(always)]
pub(crate) fn length_field<S: Spec>(placement: &Placement, frame: &[u8]) -> Option<usize> {
    let header = frame.get(placement.offset as usize..)?.get(..S::LAYOUT.header_len())?;
    Some(Fields::read::<S>(header).0.get(0, S::LAYOUT.length_len) as usize)
}

/// Reads the header into `said`, and checks all but the counter's place in the sequence.
#[inline(always)]
pub(crate) fn read<S: Spec, const IS_CLASSIC: bool>(
    placement: &Placement,
    ids: impl DataIds,
    frame: &[u8],
    said: &mut Header,
) -> Result<(), Fault> {
    let layout = const { &S::LAYOUT };
    let placement = if IS_CLASSIC { &placement.as_classic() } else { placement };
    let (len, offset) = (frame.len(), placement.offset as usize);
    let parts = frame
        .split_at_checked(offset)
        .and_then(|(prefix, rest)| Some((prefix, rest.split_at_checked(layout.header_len())?)))
        .filter(|_| placement.allows(len));
    let Some((prefix, (header, payload))) = parts else {
        let shortest = (placement.min_len as usize).max(offset + layout.header_len());
        return Err(Fault::of_length(len, shortest, placement.max_len as usize));
    };

    let (mut fields, carried) = Fields::read::<S>(header);
    let counter = if layout.has_nibbles() {
        nibble(frame, placement.counter_nibble)
    } else {
        fields.get(layout.length_len, layout.counter_len)
    };
    let method = MethodWord(if layout.has_method { fields.get(layout.method_at(), 4) } else { 0 });
    let (data_id, is_our_data_id) = if sends_data_id_nibble::<S>(placement) {
        let nibble = nibble(frame, placement.data_id_nibble);
        (nibble << 8 | ids.key() & 0xff, nibble == ids.key() >> 8 & 0xf)
    } else if layout.data_id_len() > 0 {
        let data_id = fields.get(layout.data_id_at(), 4);
        (data_id, data_id == ids.key())
    } else {
        (0, true)
    };
    *said = Header { counter, data_id, method: method.0, is_intact: None };
    if counter > layout.top_counter() {
        return Fault::err(Status::MalformedHeader, layout.top_counter(), counter);
    }

    let computed = checksum::<S, IS_CLASSIC>((placement, ids), counter, prefix, fields, payload);
    said.is_intact = Some(computed == carried);
    let length_field = fields.get(0, layout.length_len);
    if layout.length_len > 0 && length_field != len as u32 {
        // A frame that was cut or padded fails the CRC too. If the right length would mend the
        // CRC, the field itself was damaged, and the CRC failure stands.
        fields.set(0, layout.length_len, len as u32);
        if computed == carried
            || checksum::<S, false>((placement, ids), counter, prefix, fields, payload) != carried
        {
            return Fault::err(Status::WrongLengthField, len as u32, length_field);
        }
    }
    let expected_method = MethodWord(placement.method).expected(method);
    if computed != carried {
        Fault::err(Status::CrcFailure, computed, carried)
    } else if !is_our_data_id {
        let ours = if layout.has_nibbles() { ids.key() & 0xfff } else { ids.key() };
        Fault::err(Status::WrongDataId, ours, data_id)
    } else if layout.has_method && method != expected_method {
        Fault::err(Status::WrongMethod, expected_method.0, method.0)
    } else {
        Ok(())
    }
}
