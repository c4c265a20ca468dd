//! Writing and reading a header, written once and compiled for each layout.

use super::layout::{DataId, Layout, Spec};
use super::method::MethodWord;
use super::{Config, DataIdMode};
use crate::crc::{self, Covered};
use crate::error::require;
use crate::wire::is_blank;
use crate::{AutosarStatus, Error, Hint, MAX_MESSAGE_LEN, Status, Verdict, copy_prefix};

/// What the engine needs of a configuration that has been checked. Places count from the start of
/// what the profile covers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    /// The data ID list, or the data ID in little-endian order.
    data_ids: [u8; 16],
    /// The header's first byte.
    pub offset: u32,
    pub min_len: u32,
    pub max_len: u32,
    pub method: MethodWord,
    pub counter_nibble: u16,
    pub data_id_nibble: u16,
    data_id_mode: DataIdMode,
    crc_inversion: u8,
}

impl Placement {
    #[inline(always)]
    pub fn of(layout: &Layout, config: &Config) -> Self {
        let (min_len, max_len) = Self::lengths(layout, config);
        let bits =
            [config.crc_offset_bits, config.counter_offset_bits, config.data_id_nibble_offset_bits];
        let [crc, counter, data_id] =
            if bits[0] | bits[1] | bits[2] == 0 { [0, 8, 12] } else { bits };
        let data_id = if config.data_id_mode == DataIdMode::Nibble { data_id } else { counter };
        let nibble = |bits: u32| (config.offset_bits / 4 + bits / 4) as u16;
        let data_ids = u128::from_le_bytes(config.data_id_list) | u128::from(config.data_id);
        Self {
            data_ids: data_ids.to_le_bytes(),
            offset: config.offset_bits / 8 + crc / 8,
            min_len: min_len as u32,
            max_len: max_len as u32,
            method: MethodWord::new(config.method),
            counter_nibble: nibble(counter),
            data_id_nibble: nibble(data_id),
            data_id_mode: config.data_id_mode,
            crc_inversion: if config.invert_crc { 0xff } else { 0 },
        }
    }

    /// The shortest and the longest frame, with the defaults filled in.
    #[inline(always)]
    pub fn lengths(layout: &Layout, config: &Config) -> (usize, usize) {
        match (config.min_len, config.max_len) {
            (len, 0) | (0, len) if layout.has_fixed_length() => (len, len),
            (min_len, 0) => (min_len, layout.longest),
            both => both,
        }
    }

    /// Whether nothing can follow the header, so that the payload is what comes before it.
    #[inline(always)]
    pub fn ends_with_header(&self, layout: &Layout) -> bool {
        !layout.has_nibbles() && self.offset + layout.header_len() as u32 == self.max_len
    }

    #[inline(always)]
    fn data_id(&self) -> u32 {
        let [a, b, c, d, ..] = self.data_ids;
        u32::from_le_bytes([a, b, c, d])
    }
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
    matches!(S::LAYOUT.data_id, DataId::Before { .. })
        && placement.data_id_mode == DataIdMode::Nibble
}

#[inline(always)]
fn checksum<S: Spec>(
    placement: &Placement,
    counter: u32,
    prefix: &[u8],
    fields: Fields,
    payload: &[u8],
) -> u64 {
    let mut covered = Covered { prefix, header: fields.0, payload, ..Covered::default() };
    let [low, high, ..] = placement.data_ids;
    let mut inversion = 0;
    match S::LAYOUT.data_id {
        DataId::Sent => {}
        DataId::AfterLowFirst => covered.trailer = [low, high],
        DataId::AfterHighFirst => covered.trailer = [high, low],
        DataId::Listed => covered.trailer[0] = placement.data_ids[counter as usize % 16],
        DataId::Before { every_mode } => {
            // This CRC starts at zero, so a leading zero is the same as no byte.
            covered.lead = match placement.data_id_mode {
                DataIdMode::Alt if every_mode => [0, [low, high][counter as usize % 2]],
                DataIdMode::Low if every_mode => [0, low],
                DataIdMode::Nibble => [low, 0],
                _ => [low, high],
            };
            inversion = placement.crc_inversion;
        }
    }
    crc::checksum::<S>(&covered) ^ u64::from(inversion)
}

pub(super) fn write<S: Spec>(
    placement: &Placement,
    frame: &mut [u8],
    counter: u32,
) -> Result<(), Error> {
    let layout = const { &S::LAYOUT };
    let (len, offset) = (frame.len(), placement.offset as usize);
    if len < placement.min_len as usize || len > placement.max_len as usize {
        require(len <= MAX_MESSAGE_LEN, Error::MessageTooLarge)?;
        require(len >= offset + layout.header_len(), Error::BufferTooSmall)?;
        return Err(Error::WrongLength);
    }

    let mut fields = Fields::default();
    fields.set(0, layout.length_len, len as u32);
    fields.set(layout.length_len, layout.counter_len, counter);
    fields.set(layout.data_id_at(), layout.data_id_len(), placement.data_id());
    if layout.has_method {
        fields.set(layout.method_at(), 4, placement.method.0);
    }
    if layout.has_nibbles() {
        set_nibble(frame, placement.counter_nibble, counter);
    }
    if sends_data_id_nibble::<S>(placement) {
        set_nibble(frame, placement.data_id_nibble, placement.data_id() >> 8);
    }

    let (prefix, rest) = frame.split_at_mut_checked(offset).ok_or(Error::BufferTooSmall)?;
    let (header, payload) =
        rest.split_at_mut_checked(layout.header_len()).ok_or(Error::BufferTooSmall)?;
    fields.write::<S>(checksum::<S>(placement, counter, prefix, fields, payload), header);
    Ok(())
}

pub(super) fn read<S: Spec>(placement: &Placement, frame: &[u8], verdict: &mut Verdict) -> bool {
    let layout = const { &S::LAYOUT };
    let (len, offset) = (frame.len(), placement.offset as usize);
    verdict.autosar_status = AutosarStatus::InputError;
    let parts = frame
        .split_at_checked(offset)
        .and_then(|(prefix, rest)| Some((prefix, rest.split_at_checked(layout.header_len())?)))
        .filter(|_| len >= placement.min_len as usize && len <= placement.max_len as usize);
    let Some((prefix, (header, payload))) = parts else {
        refuse_length(placement, offset + layout.header_len(), len, verdict);
        return false;
    };

    let (mut fields, carried) = Fields::read::<S>(header);
    let counter = if layout.has_nibbles() {
        nibble(frame, placement.counter_nibble)
    } else {
        fields.get(layout.length_len, layout.counter_len)
    };
    let method = MethodWord(if layout.has_method { fields.get(layout.method_at(), 4) } else { 0 });
    let (data_id, expected_data_id) = if sends_data_id_nibble::<S>(placement) {
        (
            nibble(frame, placement.data_id_nibble) << 8 | placement.data_id() & 0xff,
            placement.data_id(),
        )
    } else if layout.data_id_len() > 0 {
        (fields.get(layout.data_id_at(), 4), placement.data_id())
    } else {
        (0, 0)
    };
    verdict.counter = counter.into();
    verdict.data_id = data_id;
    (verdict.payload_offset, verdict.payload_len, verdict.leading_len) = if layout.has_nibbles() {
        (0, len as u32, 0)
    } else if placement.ends_with_header(layout) {
        (0, placement.offset, 0)
    } else {
        ((len - payload.len()) as u32, payload.len() as u32, placement.offset)
    };
    if layout.has_method {
        method.describe(verdict);
    }
    if counter > layout.top_counter() {
        verdict.refuse_unread(
            Status::MalformedHeader,
            layout.top_counter() as usize,
            counter as usize,
        );
        return false;
    }

    verdict.autosar_status =
        if layout.synchronizes { AutosarStatus::WrongCrc } else { AutosarStatus::Error };
    let intact =
        verdict.crc_matches(checksum::<S>(placement, counter, prefix, fields, payload), carried);
    let length_field = fields.get(0, layout.length_len);
    if !layout.has_fixed_length() && length_field != len as u32 {
        // A frame that was cut or padded fails the CRC too. If the right length would mend the
        // CRC, the field itself was damaged, and the CRC failure stands.
        fields.set(0, layout.length_len, len as u32);
        if intact || checksum::<S>(placement, counter, prefix, fields, payload) != carried {
            verdict.refuse(Status::WrongLengthField, len as u64, length_field.into());
            if length_field as usize >= len - payload.len() {
                verdict.note_padding(len.saturating_sub(length_field as usize));
            }
        }
    } else if !intact {
        // The verdict says so already.
    } else if data_id != expected_data_id {
        verdict.refuse(Status::WrongDataId, expected_data_id.into(), data_id.into());
    } else if layout.has_method && method != placement.method.expected(method) {
        verdict.refuse(
            Status::WrongMethod,
            placement.method.expected(method).0.into(),
            method.0.into(),
        );
    } else {
        return true;
    }
    // One byte of CRC is blank by chance too often, so there the counter must be as well.
    if !intact && is_blank(header) && (!layout.has_nibbles() || counter == carried as u32 & 0xf) {
        verdict.hint = Hint::BlankHeader;
    }
    false
}

#[cold]
fn refuse_length(placement: &Placement, header_end: usize, len: usize, verdict: &mut Verdict) {
    let (status, limit) = if len < header_end {
        (Status::HeaderTooShort, header_end)
    } else if len > MAX_MESSAGE_LEN {
        (Status::TooLarge, MAX_MESSAGE_LEN)
    } else {
        (
            Status::SchemaViolation,
            len.max(placement.min_len as usize).min(placement.max_len as usize),
        )
    };
    verdict.refuse_unread(status, limit, len);
    // CAN sends only these lengths, and pads to the next.
    if matches!(len, 8 | 12 | 16 | 20 | 24 | 32 | 48 | 64) && len < limit + 16 {
        verdict.note_padding(len.saturating_sub(limit));
    }
}
