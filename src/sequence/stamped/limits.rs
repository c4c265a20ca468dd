//! What a receiver of frames or attachments accepts, apart from the sequence.

use crate::error::require;
use crate::time::{SECOND_NS, checked_duration, elapsed_ns};
use crate::{Error, MAX_MESSAGE_LEN, Status};
use core::hint::cold_path;

/// The status of a refusal, the limit, and the value that is past it.
type Breach = (Status, u64, u64);

/// What a receiver of frames or attachments accepts. A field left zero gives its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// A message older than this is stale. 0 turns both age checks off.
    pub max_age_ns: u64,
    /// How far in the future a stamp may lie. The default is `max_age_ns`.
    pub max_skew_ns: u64,
    /// The shortest payload.
    pub min_payload_len: usize,
    /// The longest payload. The default is [`MAX_MESSAGE_LEN`].
    pub max_payload_len: usize,
    /// How long a sender must be silent before a newcomer may take its slot. The default is 1 s.
    /// The silence must also be longer than maximum age plus skew.
    pub slot_silence_ns: u64,
}

impl Limits {
    /// The defaults, for a constant.
    pub const DEFAULT: Self = Self {
        max_age_ns: 0,
        max_skew_ns: 0,
        min_payload_len: 0,
        max_payload_len: 0,
        slot_silence_ns: 0,
    };

    /// The same with the defaults filled in. The error names the field that cannot work.
    pub(crate) fn resolved(&self) -> Result<Self, Error> {
        let or = |value: u64, default: u64| if value == 0 { default } else { value };
        let max_age_ns = checked_duration(self.max_age_ns, Error::BadMaxAgeNs)?;
        let max_skew_ns = or(checked_duration(self.max_skew_ns, Error::BadMaxSkewNs)?, max_age_ns);
        require(max_age_ns != 0 || max_skew_ns == 0, Error::BadMaxSkewNs)?;
        let slot_silence_ns = checked_duration(self.slot_silence_ns, Error::BadSlotSilenceNs)?;
        require(self.max_payload_len <= MAX_MESSAGE_LEN, Error::BadMaxPayloadLen)?;
        let max_payload_len =
            if self.max_payload_len == 0 { MAX_MESSAGE_LEN } else { self.max_payload_len };
        require(self.min_payload_len <= max_payload_len, Error::BadMinPayloadLen)?;
        // A sender loses its slot only once the age check would refuse a replay of its messages.
        let slot_silence_ns = or(slot_silence_ns, SECOND_NS).max(max_age_ns + max_skew_ns + 1);
        Ok(Self { max_skew_ns, max_payload_len, slot_silence_ns, ..*self })
    }

    #[inline(always)]
    pub(super) fn check_length(&self, len: usize) -> Result<(), Breach> {
        let Self { min_payload_len, max_payload_len, .. } = *self;
        if len.wrapping_sub(min_payload_len) <= max_payload_len - min_payload_len {
            return Ok(());
        }
        cold_path();
        let limit = len.max(min_payload_len).min(max_payload_len);
        Err((Status::SchemaViolation, limit as u64, len as u64))
    }

    #[inline(always)]
    pub(super) fn check_age(&self, stamp_ns: i64, now_ns: i64) -> Result<(), Breach> {
        if self.max_age_ns == 0 {
            return Ok(());
        }
        cold_path();
        let (age_ns, lead_ns) = (elapsed_ns(stamp_ns, now_ns), elapsed_ns(now_ns, stamp_ns));
        if age_ns > self.max_age_ns {
            Err((Status::StaleSample, self.max_age_ns, age_ns))
        } else if lead_ns > self.max_skew_ns {
            Err((Status::FutureSample, self.max_skew_ns, lead_ns))
        } else {
            Ok(())
        }
    }
}
