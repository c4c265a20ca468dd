//! The outcome of checking one message.

use crate::{AutosarStatus, CheckStatus, Hint, Status};
use core::ops::Range;

/// An application's own test of an intact payload.
pub type TypeCheck<'a> = Option<&'a mut dyn FnMut(&[u8]) -> bool>;

/// The outcome of checking one message. All zeros means "not checked".
///
/// Unless the message is usable, the fields that come from its header may hold anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use = "a message may be used only if its verdict says so"]
#[repr(C)]
pub struct Verdict {
    /// What was found: the first rule that applied.
    pub status: Status,
    /// The same, as the state machine takes it.
    pub check_status: CheckStatus,
    /// The same, in the AUTOSAR profile's own terms.
    pub autosar_status: AutosarStatus,
    /// 1 if the CRC matched, 0 if it differed, -1 if there was none to check.
    pub crc_valid: i8,
    /// Whether the message was refused as a repeat, or as earlier than one already accepted.
    pub duplicate: bool,
    /// A method profile's message type: 0 for a request, 1 for a response.
    pub message_type: u8,
    /// A method profile's result: 0 for ok, 1 for an error.
    pub message_result: u8,
    /// Whether the message carried a method word.
    pub has_method: bool,
    /// Where the payload starts in the buffer that holds it.
    pub payload_offset: u32,
    /// The payload's length.
    pub payload_len: u32,
    /// How many messages are missing just before this one.
    pub gap: u64,
    /// The message's counter. An attachment's signed sequence is given in two's complement.
    pub counter: u64,
    /// When the sender stamped the message. AUTOSAR profiles have no stamp.
    pub timestamp_ns: i64,
    /// What the failed check wanted. Each status says what kind of value this is.
    pub expected: u64,
    /// What the failed check got.
    pub received: u64,
    /// The sender of an attachment.
    pub gid: [u8; 16],
    /// The sender of a frame, or the source ID in a method word.
    pub source_id: u32,
    /// The data ID in the header, where the format sends one.
    pub data_id: u32,
    /// A likely cause, which the verdict's sentence names.
    pub hint: Hint,
    /// Where the data before a profile's header starts.
    pub leading_offset: u8,
    /// With the hint `padded`, by how many bytes.
    pub padding_len: u16,
    /// The length of the data before a profile's header, if the payload follows the header.
    pub leading_len: u32,
}

impl Verdict {
    /// Whether the payload is intact, new, fresh and from the right sender.
    #[inline]
    pub fn is_usable(&self) -> bool {
        use Status::{Initial, Ok, Restarted, SequenceGap, Synchronizing};
        self.check_status == CheckStatus::Ok
            && matches!(self.status, Ok | SequenceGap | Restarted | Initial | Synchronizing)
    }

    /// Whether the payload is usable and nothing was lost before it.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.status == Status::Ok && self.check_status == CheckStatus::Ok
    }

    /// The payload inside `data`, the buffer that was checked, if it is usable.
    #[inline]
    pub fn payload<'a>(&self, data: &'a [u8]) -> Option<&'a [u8]> {
        data.get(self.payload_range()).filter(|_| self.is_usable())
    }

    /// The data before a profile's header, if the message is usable. It is as well protected as
    /// the payload, and empty unless there is data on both sides of the header.
    pub fn leading<'a>(&self, data: &'a [u8]) -> Option<&'a [u8]> {
        data.get(self.leading_range()).filter(|_| self.is_usable())
    }

    #[inline(always)]
    pub(crate) fn payload_range(&self) -> Range<usize> {
        let start = self.payload_offset as usize;
        start..start.wrapping_add(self.payload_len as usize)
    }

    #[inline(always)]
    pub(crate) fn leading_range(&self) -> Range<usize> {
        let start = usize::from(self.leading_offset);
        start..start.wrapping_add(self.leading_len as usize)
    }

    pub(crate) fn note_padding(&mut self, len: usize) {
        if let Ok(len @ 1..) = u16::try_from(len) {
            (self.hint, self.padding_len) = (Hint::Padded, len);
        }
    }

    /// Checks fill a verdict in place, so that the C API can hand them the caller's.
    #[inline(always)]
    pub(crate) fn from_check(check: impl FnOnce(&mut Self)) -> Self {
        let mut verdict = Self::default();
        check(&mut verdict);
        verdict
    }

    #[inline(always)]
    pub(crate) fn conclude(&mut self, status: Status, check_status: CheckStatus) {
        self.status = status;
        self.check_status = check_status;
    }

    pub(crate) fn note_no_new_data(&mut self) {
        self.crc_valid = -1;
        self.conclude(Status::NoNewData, CheckStatus::NoNewData);
    }

    /// Refuses the message for anything but its place in the sequence.
    #[cold]
    #[cfg_attr(not(feature = "std"), inline(never))]
    pub(crate) fn refuse(&mut self, status: Status, expected: u64, received: u64) {
        self.conclude(status, CheckStatus::Error);
        self.expected = expected;
        self.received = received;
    }

    /// Refuses the message before its CRC is looked at.
    #[cold]
    pub(crate) fn refuse_unread(&mut self, status: Status, expected: usize, received: usize) {
        self.crc_valid = -1;
        self.refuse(status, expected as u64, received as u64);
    }

    /// Refuses an intact response that no call waits for.
    #[cold]
    pub(crate) fn refuse_stray_response(&mut self) {
        self.off_sequence(Status::WrongSequence, CheckStatus::WrongSequence, self.counter);
        (self.autosar_status, self.hint) = (AutosarStatus::WrongSequence, Hint::StrayResponse);
    }

    /// Refuses SOME/IP's error reply, so that nobody takes it for a result.
    #[cold]
    pub(crate) fn refuse_error_reply(&mut self, status: Status, return_code: u8) {
        self.refuse(status, 0, return_code.into());
        self.hint = Hint::ErrorReply;
    }

    /// Records how the CRCs compare, and refuses the message if they differ.
    #[inline(always)]
    pub(crate) fn crc_matches(&mut self, computed: u64, carried: u64) -> bool {
        if computed == carried {
            self.crc_valid = 1;
        } else {
            self.refuse(Status::CrcFailure, computed, carried);
        }
        computed == carried
    }

    /// Records a counter that is not the one that was due.
    #[inline(always)]
    pub(crate) fn off_sequence(&mut self, status: Status, check_status: CheckStatus, due: u64) {
        self.conclude(status, check_status);
        self.expected = due;
        self.received = self.counter;
    }

    /// Refuses the message for its place in the sequence. `is_known` says that it may be a copy.
    #[inline(always)]
    pub(crate) fn refuse_sequence(&mut self, status: Status, due: u64, is_known: bool) {
        let is_repeat = status == Status::Duplicate;
        let check_status =
            if is_repeat { CheckStatus::Repeated } else { CheckStatus::WrongSequence };
        self.off_sequence(status, check_status, due);
        self.duplicate = is_known || is_repeat || status == Status::OutOfOrder;
    }

    /// Refuses the payload if the application's own test says no.
    #[inline(always)]
    pub(crate) fn type_check_passes(&mut self, type_check: TypeCheck, payload: &[u8]) -> bool {
        let passes = type_check.is_none_or(|check| check(payload));
        if !passes {
            self.refuse(Status::SchemaViolation, payload.len() as u64, payload.len() as u64);
        }
        passes
    }
}
