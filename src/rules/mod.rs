//! The receiver's rules that the frame and the attachment share, from the sender's identity on.

mod sequence;
mod sources;

pub(crate) use sequence::Numbering;
pub(crate) use sources::SenderId;
pub use sources::{MAX_SOURCES, Source};

use crate::error::require;
use crate::format::{TypeCheck, type_check_passes};
use crate::time::{SECOND_NS, checked_duration, elapsed_ns};
use crate::{CheckStatus, Error, MAX_MESSAGE_LEN, Status, Verdict};
use sequence::{Arrival, Step};
use sources::Sources;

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
    /// After this long without a usable message, a sender whose counter and clock both went back
    /// starts anew. The default is never, because a replay looks exactly the same. This silence
    /// too must be longer than maximum age plus skew.
    pub restart_silence_ns: u64,
}

#[derive(Debug)]
pub(crate) struct Rules<'a> {
    sources: Sources<'a>,
    max_age_ns: u64,
    max_skew_ns: u64,
    slot_silence_ns: u64,
    restart_silence_ns: u64,
    min_payload_len: u32,
    max_payload_len: u32,
}

impl<'a> Rules<'a> {
    /// An empty `allowed` admits any sender. Nothing is written to `table` unless all is well.
    #[inline(always)]
    pub(crate) fn new<T: Copy + Into<SenderId>>(
        limits: &Limits,
        allowed: &[T],
        table: Option<&'a mut [Source]>,
    ) -> Result<Self, Error> {
        let or = |value: u64, default: u64| if value == 0 { default } else { value };
        let max_age_ns = checked_duration(limits.max_age_ns, Error::BadMaxAgeNs)?;
        let max_skew_ns =
            or(checked_duration(limits.max_skew_ns, Error::BadMaxSkewNs)?, max_age_ns);
        require(max_age_ns != 0 || max_skew_ns == 0, Error::BadMaxSkewNs)?;
        let slot_silence_ns = checked_duration(limits.slot_silence_ns, Error::BadSlotSilenceNs)?;
        let restart_silence_ns =
            checked_duration(limits.restart_silence_ns, Error::BadRestartSilenceNs)?;
        require(limits.max_payload_len <= MAX_MESSAGE_LEN, Error::BadMaxPayloadLen)?;
        let max_payload_len =
            if limits.max_payload_len == 0 { MAX_MESSAGE_LEN } else { limits.max_payload_len };
        require(limits.min_payload_len <= max_payload_len, Error::BadMinPayloadLen)?;

        // A sender is forgotten only once the age check would refuse a replay of its messages.
        let until_stale_ns = max_age_ns + max_skew_ns + 1;
        Ok(Self {
            sources: Sources::new(table, allowed)?,
            max_age_ns,
            max_skew_ns,
            slot_silence_ns: or(slot_silence_ns, SECOND_NS).max(until_stale_ns),
            restart_silence_ns: if restart_silence_ns == 0 {
                0
            } else {
                restart_silence_ns.max(until_stale_ns)
            },
            min_payload_len: limits.min_payload_len as u32,
            max_payload_len: max_payload_len as u32,
        })
    }

    pub(crate) fn reset(&mut self) {
        self.sources.reset();
    }

    /// Finishes the verdict of an intact message, whose header fields it already holds.
    #[inline(always)]
    pub(crate) fn judge<N: Numbering>(
        &mut self,
        sender: SenderId,
        payload: &[u8],
        now_ns: i64,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        let (slots, admits_newcomers) = self.sources.slots();
        let known = sources::find(slots, &sender);
        if known.is_err() && !admits_newcomers {
            return verdict.refuse(Status::WrongSource, 0, verdict.source_id.into());
        }

        let len = payload.len() as u32;
        if len < self.min_payload_len || len > self.max_payload_len {
            let limit = if len < self.min_payload_len {
                self.min_payload_len
            } else {
                self.max_payload_len
            };
            return verdict.refuse(Status::SchemaViolation, limit.into(), len.into());
        }
        if !type_check_passes(type_check, payload, verdict) {
            return;
        }

        if self.max_age_ns != 0 {
            let age_ns = elapsed_ns(verdict.timestamp_ns, now_ns);
            if age_ns > self.max_age_ns {
                return verdict.refuse(Status::StaleSample, self.max_age_ns, age_ns);
            }
            let lead_ns = elapsed_ns(now_ns, verdict.timestamp_ns);
            if lead_ns > self.max_skew_ns {
                return verdict.refuse(Status::FutureSample, self.max_skew_ns, lead_ns);
            }
        }

        let capacity = slots.len() as u64;
        let slot = match known {
            Ok(index) => slots.get_mut(index),
            Err(index) => sources::claim(slots, index, &sender, now_ns, self.slot_silence_ns),
        };
        let Some(slot) = slot else {
            return verdict.refuse(Status::TooManySources, capacity, 0);
        };
        let arrival = Arrival { counter: verdict.counter, stamp_ns: verdict.timestamp_ns, now_ns };
        follow::<N>(slot, &arrival, self.restart_silence_ns, verdict);
    }
}

/// Places a message that passed every other check in its sender's sequence.
#[inline(always)]
fn follow<N: Numbering>(
    slot: &mut Source,
    arrival: &Arrival,
    restart_silence_ns: u64,
    verdict: &mut Verdict,
) {
    let due = N::successor(slot.sequence.counter());
    let status = 'accepted: {
        let mut status = Status::Ok;
        if let Some(heard_ns) = slot.heard_ns() {
            let silence_ns = elapsed_ns(heard_ns, arrival.now_ns);
            let (refusal, check_status) = match slot.sequence.advance::<N>(arrival, silence_ns) {
                Step::Next => break 'accepted Status::Ok,
                Step::Gap(missing) => {
                    verdict.gap = missing;
                    break 'accepted Status::SequenceGap;
                }
                Step::Restart => break 'accepted Status::Restarted,
                Step::Same => (Status::Duplicate, CheckStatus::Repeated),
                Step::Earlier => (Status::OutOfOrder, CheckStatus::WrongSequence),
            };
            if restart_silence_ns == 0
                || silence_ns < restart_silence_ns
                || slot.sequence.is_last(arrival)
            {
                return verdict.off_sequence(refusal, check_status, due);
            }
            status = Status::Restarted;
        }
        slot.sequence.begin();
        status
    };
    slot.sequence.accept(arrival);
    slot.hear(arrival.now_ns);
    if status == Status::Ok {
        verdict.conclude(status, CheckStatus::Ok);
    } else {
        verdict.off_sequence(status, CheckStatus::Ok, due);
    }
}
