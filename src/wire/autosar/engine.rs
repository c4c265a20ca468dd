//! Protect and check, written once and compiled for each layout.

use super::channel::Channel;
use super::method::MethodWord;
use super::profiles::{DataId, Spec};
use super::{DataIdMode, Receiver, Sender};
use crate::crc::{self, Covered};
use crate::error::require;
use crate::sequence::ring::Ring;
use crate::{
    AutosarStatus, CheckStatus, Error, MAX_MESSAGE_LEN, Status, TypeCheck, Verdict, copy_prefix,
};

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
fn sends_data_id_nibble<S: Spec>(channel: &Channel) -> bool {
    matches!(S::LAYOUT.data_id, DataId::Before { .. }) && channel.data_id_mode == DataIdMode::Nibble
}

#[inline(always)]
fn checksum<S: Spec>(
    channel: &Channel,
    counter: u32,
    prefix: &[u8],
    fields: Fields,
    payload: &[u8],
) -> u64 {
    let mut covered = Covered { prefix, header: fields.0, payload, ..Covered::default() };
    let [low, high, ..] = channel.data_ids;
    let mut inversion = 0;
    match S::LAYOUT.data_id {
        DataId::Sent => {}
        DataId::AfterLowFirst => covered.trailer = [low, high],
        DataId::AfterHighFirst => covered.trailer = [high, low],
        DataId::Listed => covered.trailer[0] = channel.data_ids[counter as usize % 16],
        DataId::Before { every_mode } => {
            // This CRC starts at zero, so a leading zero is the same as no byte.
            covered.lead = match channel.data_id_mode {
                DataIdMode::Alt if every_mode => [0, [low, high][counter as usize % 2]],
                DataIdMode::Low if every_mode => [0, low],
                DataIdMode::Nibble => [low, 0],
                _ => [low, high],
            };
            inversion = channel.crc_inversion;
        }
    }
    crc::checksum::<S>(&covered) ^ u64::from(inversion)
}

pub(super) fn protect<S: Spec>(sender: &mut Sender, frame: &mut [u8]) -> Result<(), Error> {
    let layout = const { &S::LAYOUT };
    let Sender { channel, counter } = sender;
    let (len, offset) = (frame.len(), channel.offset as usize);
    if len < channel.min_len as usize || len > channel.max_len as usize {
        require(len <= MAX_MESSAGE_LEN, Error::MessageTooLarge)?;
        require(len >= offset + layout.header_len(), Error::BufferTooSmall)?;
        return Err(Error::WrongLength);
    }

    let mut fields = Fields::default();
    fields.set(0, layout.length_len, len as u32);
    fields.set(layout.length_len, layout.counter_len, *counter);
    fields.set(layout.data_id_at(), layout.data_id_len(), channel.data_id());
    if layout.has_method {
        fields.set(layout.method_at(), 4, channel.method.0);
    }
    if layout.has_nibbles() {
        set_nibble(frame, channel.counter_nibble, *counter);
    }
    if sends_data_id_nibble::<S>(channel) {
        set_nibble(frame, channel.data_id_nibble, channel.data_id() >> 8);
    }

    let (prefix, rest) = frame.split_at_mut_checked(offset).ok_or(Error::BufferTooSmall)?;
    let (header, payload) =
        rest.split_at_mut_checked(layout.header_len()).ok_or(Error::BufferTooSmall)?;
    let sent = core::mem::replace(counter, layout.successor(*counter));
    fields.write::<S>(checksum::<S>(channel, sent, prefix, fields, payload), header);
    Ok(())
}

pub(super) fn check<S: Spec>(
    receiver: &mut Receiver,
    frame: &[u8],
    type_check: TypeCheck,
    verdict: &mut Verdict,
) {
    let layout = const { &S::LAYOUT };
    let Some(counter) = check_header::<S>(&receiver.channel, frame, verdict) else {
        return receiver.counter.skip_cycle(&receiver.rule);
    };
    let payload = frame.get(verdict.payload_offset as usize..).unwrap_or_default();
    if !verdict.type_check_passes(type_check, payload) {
        verdict.autosar_status = AutosarStatus::InputError;
        receiver.counter.skip_cycle(&receiver.rule);
    } else if receiver.counter.pass(Ring { top: layout.top_counter() }, counter) {
        verdict.autosar_status = AutosarStatus::Ok;
        verdict.conclude(Status::Ok, CheckStatus::Ok);
    } else {
        check_counter(receiver, counter, verdict);
    }
}

fn check_counter(receiver: &mut Receiver, counter: u32, verdict: &mut Verdict) {
    let finding = receiver.counter.check(&receiver.rule, counter);
    (verdict.autosar_status, verdict.gap) = (finding.autosar_status, finding.gap.into());
    match finding.status {
        Status::Ok => verdict.conclude(Status::Ok, CheckStatus::Ok),
        Status::Duplicate | Status::OutOfOrder | Status::RepeatedRun => {
            verdict.refuse_sequence(finding.status, finding.due.into(), true);
        }
        status => verdict.off_sequence(status, finding.check_status, finding.due.into()),
    }
}

/// The counter of a frame that is intact and meant for this channel.
#[inline(always)]
fn check_header<S: Spec>(channel: &Channel, frame: &[u8], verdict: &mut Verdict) -> Option<u32> {
    let layout = const { &S::LAYOUT };
    let (len, offset) = (frame.len(), channel.offset as usize);
    verdict.autosar_status = AutosarStatus::InputError;
    let parts = frame
        .split_at_checked(offset)
        .and_then(|(prefix, rest)| Some((prefix, rest.split_at_checked(layout.header_len())?)))
        .filter(|_| len >= channel.min_len as usize && len <= channel.max_len as usize);
    let Some((prefix, (header, payload))) = parts else {
        refuse_length(channel, offset + layout.header_len(), len, verdict);
        return None;
    };

    let (mut fields, carried) = Fields::read::<S>(header);
    let counter = if layout.has_nibbles() {
        nibble(frame, channel.counter_nibble)
    } else {
        fields.get(layout.length_len, layout.counter_len)
    };
    let method = MethodWord(if layout.has_method { fields.get(layout.method_at(), 4) } else { 0 });
    let (data_id, expected_data_id) = if sends_data_id_nibble::<S>(channel) {
        (nibble(frame, channel.data_id_nibble) << 8 | channel.data_id() & 0xff, channel.data_id())
    } else if layout.data_id_len() > 0 {
        (fields.get(layout.data_id_at(), 4), channel.data_id())
    } else {
        (0, 0)
    };
    verdict.counter = counter.into();
    verdict.data_id = data_id;
    verdict.payload_offset = layout.payload_offset(offset) as u32;
    verdict.payload_len = len as u32 - verdict.payload_offset;
    if layout.has_method {
        method.describe(verdict);
    }
    if counter > layout.top_counter() {
        verdict.refuse_unread(
            Status::MalformedHeader,
            layout.top_counter() as usize,
            counter as usize,
        );
        return None;
    }

    verdict.autosar_status =
        if layout.synchronizes { AutosarStatus::WrongCrc } else { AutosarStatus::Error };
    let intact =
        verdict.crc_matches(checksum::<S>(channel, counter, prefix, fields, payload), carried);
    let length_field = fields.get(0, layout.length_len);
    if !layout.has_fixed_length() && length_field != len as u32 {
        // A frame that was cut or padded fails the CRC too. If the right length would mend the
        // CRC, the field itself was damaged, and the CRC failure stands.
        fields.set(0, layout.length_len, len as u32);
        if intact || checksum::<S>(channel, counter, prefix, fields, payload) != carried {
            verdict.refuse(Status::WrongLengthField, len as u64, length_field.into());
        }
    } else if !intact {
        // The verdict says so already.
    } else if data_id != expected_data_id {
        verdict.refuse(Status::WrongDataId, expected_data_id.into(), data_id.into());
    } else if layout.has_method && method != channel.method.expected(method) {
        verdict.refuse(
            Status::WrongMethod,
            channel.method.expected(method).0.into(),
            method.0.into(),
        );
    } else {
        return Some(counter);
    }
    None
}

#[cold]
fn refuse_length(channel: &Channel, header_end: usize, len: usize, verdict: &mut Verdict) {
    let (status, limit) = if len < header_end {
        (Status::HeaderTooShort, header_end)
    } else if len > MAX_MESSAGE_LEN {
        (Status::TooLarge, MAX_MESSAGE_LEN)
    } else {
        (Status::SchemaViolation, len.max(channel.min_len as usize).min(channel.max_len as usize))
    };
    verdict.refuse_unread(status, limit, len);
}
