//! The engine for a [`Framing`], with all that it finds put into a verdict.

use super::engine::{self, Header};
use super::layout::{Layout, Spec, refusal};
use super::method::MethodWord;
use super::{Framing, Placement};
use crate::wire::{Fault, is_blank};
use crate::{Error, Hint, MAX_MESSAGE_LEN, Status, Verdict};

pub(super) fn write<S: Spec>(
    framing: &Framing,
    frame: &mut [u8],
    counter: u32,
) -> Result<(), Error> {
    let Framing { placement, data_ids, .. } = framing;
    if S::LAYOUT.has_classic_form() && framing.is_classic {
        engine::write::<S, true>(placement, data_ids, frame, counter)
    } else {
        engine::write::<S, false>(placement, data_ids, frame, counter)
    }
}

/// Says whether the frame is intact and meant for this channel. If not, the verdict is finished.
pub(super) fn read<S: Spec>(framing: &Framing, frame: &[u8], verdict: &mut Verdict) -> bool {
    if S::LAYOUT.has_classic_form() && framing.is_classic {
        read_as::<S, true>(framing, frame, verdict)
    } else {
        read_as::<S, false>(framing, frame, verdict)
    }
}

#[inline(always)]
fn read_as<S: Spec, const IS_CLASSIC: bool>(
    framing: &Framing,
    frame: &[u8],
    verdict: &mut Verdict,
) -> bool {
    let (layout, mut header) = (const { &S::LAYOUT }, Header::default());
    let outcome =
        engine::read::<S, IS_CLASSIC>(&framing.placement, &framing.data_ids, frame, &mut header);
    if !outcome.is_err_and(|fault| fault.status == Status::SchemaViolation) {
        let placement =
            if IS_CLASSIC { &framing.placement.as_classic() } else { &framing.placement };
        describe(layout, placement, &header, frame.len() as u32, verdict);
    }
    verdict.crc_valid = header.is_intact.map_or(-1, i8::from);
    if let Err(Fault { status, expected, received }) = outcome {
        verdict.refuse(status, expected, received);
        verdict.autosar_status = refusal(status, layout.synchronizes);
        // A CRC that is not blank has no cause that the frame's looks could show.
        if status != Status::CrcFailure || matches!(received as u8, 0 | 0xff) {
            find_cause(framing, frame, verdict);
        }
    }
    outcome.is_ok()
}

#[inline(always)]
fn describe(
    layout: &Layout,
    placement: &Placement,
    header: &Header,
    len: u32,
    verdict: &mut Verdict,
) {
    let header_end = placement.offset + layout.header_len() as u32;
    (verdict.counter, verdict.data_id) = (header.counter.into(), header.data_id);
    (verdict.payload_offset, verdict.payload_len, verdict.leading_len) = if layout.has_nibbles() {
        (0, len, 0)
    } else if placement.ends_with_header(layout) {
        (0, placement.offset, 0)
    } else {
        (header_end, len - header_end, if layout.is_bare_crc() { 0 } else { placement.offset })
    };
    if layout.has_method {
        MethodWord(header.method).describe(verdict);
    }
}

/// Adds what the frame's looks suggest.
#[cold]
#[inline(never)]
fn find_cause(framing: &Framing, frame: &[u8], verdict: &mut Verdict) {
    let (layout, offset, len) =
        (&framing.profile.layout, framing.placement.offset as usize, frame.len());
    let header_end = offset + layout.header_len();
    if verdict.status == Status::SchemaViolation {
        if len < header_end {
            (verdict.status, verdict.expected) = (Status::HeaderTooShort, header_end as u64);
        } else if len > MAX_MESSAGE_LEN {
            (verdict.status, verdict.expected) = (Status::TooLarge, MAX_MESSAGE_LEN as u64);
        }
        // CAN sends only these lengths, and pads to the next.
        let limit = verdict.expected as usize;
        if matches!(len, 8 | 12 | 16 | 20 | 24 | 32 | 48 | 64) && len < limit + 16 {
            verdict.note_padding(len.saturating_sub(limit));
        }
    } else if verdict.status == Status::WrongLengthField && verdict.received >= header_end as u64 {
        verdict.note_padding(len.saturating_sub(verdict.received as usize));
    }
    // One byte of CRC is blank by chance too often, so there the counter must be as well.
    let has_blank_counter = !layout.has_nibbles() || verdict.counter == verdict.received & 0xf;
    if verdict.crc_valid == 0
        && has_blank_counter
        && frame.get(offset..header_end).is_some_and(is_blank)
    {
        verdict.hint = Hint::BlankHeader;
    }
}
