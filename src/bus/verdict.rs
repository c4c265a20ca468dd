//! The full verdict on a frame, from its outcome.

use super::{Outcome, raw::RawBus, table::Row};
use crate::sequence::counter::CounterRule;
use crate::wire::autosar::layout::refusal;
use crate::{AutosarStatus, Error, Hint, Status, Verdict};

impl RawBus<'_> {
    /// The payload is the bytes that the channel protects, its header included.
    pub(crate) unsafe fn verdict(&self, outcome: &Outcome, frame: &[u8]) -> Result<Verdict, Error> {
        let Outcome { status, autosar_status, expected, received, .. } = *outcome;
        let mut verdict = Verdict { status, crc_valid: -1, ..Verdict::default() };
        if matches!(status, Status::NotChecked | Status::UnknownId | Status::Suspended) {
            return Ok(verdict);
        }
        // SAFETY: passed on to the caller.
        let row = unsafe { self.checked_row(outcome.channel) }?;
        let rule = &row.format.counter;
        if status == Status::WaitedTooLong {
            (verdict.crc_valid, verdict.counter) = (1, received.into());
            verdict.autosar_status = autosar_status;
            verdict.refuse(status, u64::from(row.timeout_ms) * 1_000_000, 0);
        } else if CounterRule::is_error(status) {
            verdict.refuse(status, expected.into(), received.into());
            find_cause(row, frame, &mut verdict);
        } else {
            (verdict.crc_valid, verdict.counter) = (1, received.into());
            rule.finish((status, autosar_status), expected, &mut verdict);
        }

        (verdict.payload_offset, verdict.payload_len) = if let Some(layout) = row.layout() {
            verdict.autosar_status = AutosarStatus::None;
            if layout.places().checksum.mask == 0 {
                verdict.crc_valid = -1;
            }
            let [first, .., end] = layout.places().covered.map(u32::from);
            (first, end.saturating_sub(first))
        } else {
            (row.format.first_byte.into(), protected_len(row, frame))
        };
        Ok(verdict)
    }
}

/// The length of a profile's part of an intact frame, without padding.
fn protected_len(row: &Row, frame: &[u8]) -> u32 {
    let placement = &row.format.placement;
    // Only short frames are padded, so the length field's last byte holds all of it.
    let field = (placement.offset as usize + usize::from(row.engine.length_end)).wrapping_sub(1);
    match frame.get(field) {
        _ if row.format.frame_len != 0 => placement.max_len,
        Some(&len) if frame.len() <= 64 => len.into(),
        _ => frame.len() as u32,
    }
}

fn find_cause(row: &Row, frame: &[u8], verdict: &mut Verdict) {
    let (format, status) = (row.format, verdict.status);
    verdict.autosar_status = refusal(status, format.counter.synchronizes != 0);
    verdict.crc_valid = match status {
        Status::CrcFailure => 0,
        Status::WrongDataId | Status::WrongMethod => 1,
        _ => -1,
    };
    // One byte of CRC is blank by chance too often, so there the counter must be as well.
    let has_blank_counter = match row.layout() {
        Some(layout) => format.counter.ring.top > 0 && layout.counter(frame) == Some(0),
        None => {
            let nibble =
                2 * usize::from(format.first_byte) + usize::from(format.placement.counter_nibble);
            let counter = frame.get(nibble / 2).map(|byte| byte >> (nibble % 2 * 4) & 0xf);
            format.counter.ring.top > 0xf || counter == Some(0)
        }
    };
    if status == Status::CrcFailure && verdict.received == 0 && has_blank_counter {
        verdict.hint = Hint::BlankHeader;
    } else if status == Status::SchemaViolation && verdict.received == 8 {
        verdict.note_padding(verdict.received.saturating_sub(verdict.expected) as usize);
    }
}
