//! The full verdict on a frame, from its outcome and a second look at its bytes.

use super::{Outcome, raw::RawBus, table::Row};
use crate::wire::Fault;
use crate::wire::autosar::layout::refusal;
use crate::{AutosarStatus, CheckStatus, Error, Hint, Status, Verdict};

impl RawBus<'_> {
    /// The payload is the bytes that the channel protects, its header included.
    pub(crate) unsafe fn verdict(&self, outcome: &Outcome, frame: &[u8]) -> Result<Verdict, Error> {
        let mut verdict = Verdict { status: outcome.status, crc_valid: -1, ..Verdict::default() };
        if outcome.check_status() == CheckStatus::NotAvailable {
            return Ok(verdict);
        }
        // SAFETY: passed on to the caller.
        let row = unsafe { self.checked_row(outcome.channel) }?;
        let mut fault = Fault::default();
        let (status, counter) = (row.format.engine.read)(row, frame, Some(&mut fault));
        (verdict.counter, verdict.data_id) = (counter.into(), row.data_id);
        if status == Status::Ok {
            note_sequence(row, outcome, &mut verdict)?;
        } else {
            crate::error::require(status == outcome.status, Error::OtherFrame)?;
            note_fault(row, fault, &mut verdict);
        }
        if let Some(layout) = row.layout() {
            let [first, .., end] = layout.places().covered.map(u32::from);
            (verdict.payload_offset, verdict.payload_len) = (first, end.saturating_sub(first));
            verdict.autosar_status = AutosarStatus::None;
            verdict.crc_valid =
                if layout.places().checksum.mask == 0 { -1 } else { verdict.crc_valid };
        } else {
            let len = row.format.placement.max_len.min(frame.len() as u32);
            (verdict.payload_offset, verdict.payload_len) = (row.format.first_byte.into(), len);
        }
        Ok(verdict)
    }
}

fn note_sequence(row: &Row, outcome: &Outcome, verdict: &mut Verdict) -> Result<(), Error> {
    let (status, check_status) = (outcome.status, outcome.check_status());
    (verdict.crc_valid, verdict.gap) = (1, outcome.lost.into());
    verdict.autosar_status = outcome.autosar_status();
    match status {
        Status::Ok => verdict.conclude(status, check_status),
        Status::WaitedTooLong => verdict.refuse(status, u64::from(row.timeout_ms) * 1_000_000, 0),
        _ if check_status == CheckStatus::Error => return Err(Error::OtherFrame),
        Status::Duplicate | Status::OutOfOrder | Status::RepeatedRun => {
            verdict.refuse_sequence(status, outcome.due.into(), true)
        }
        _ => verdict.off_sequence(status, check_status, outcome.due.into()),
    }
    if outcome.lost == u8::MAX {
        verdict.gap = row.format.counter.ring.distance(outcome.due, verdict.counter as u32).into();
    }
    Ok(())
}

fn note_fault(row: &Row, Fault { status, expected, received }: Fault, verdict: &mut Verdict) {
    verdict.refuse(status, expected, received);
    verdict.autosar_status = refusal(status, row.format.counter.synchronizes != 0);
    verdict.crc_valid = match status {
        Status::CrcFailure => 0,
        Status::WrongDataId | Status::WrongMethod => 1,
        _ => -1,
    };
    if status == Status::CrcFailure
        && (received, verdict.counter) == (0, 0)
        && row.format.counter.ring.top > 0
    {
        verdict.hint = Hint::BlankHeader;
    } else if status == Status::SchemaViolation && received == 8 {
        verdict.note_padding(received.saturating_sub(expected) as usize);
    }
}
