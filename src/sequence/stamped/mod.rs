//! The one rule for frames and attachments, from the sender's identity on.

mod candidate;
mod delay;
mod departed;
mod limits;
mod past;
mod stretch;
mod table;
mod track;

pub use limits::Limits;
pub(crate) use table::SenderId;
pub use table::{MAX_SOURCES, Source};

use super::Arrival;
use crate::error::require;
use crate::time::{SECOND_NS, elapsed_ns};
use crate::verdict::TypeCheck;
use crate::{CheckStatus, Error, Status, Verdict};
use core::hint::cold_path;
use departed::Departed;
use table::{Link, Table};

/// A stamp that is further ahead than this comes from a clock that has stepped, or from a copy.
const STEP_NS: u64 = SECOND_NS;
/// How far stamps that may be copies may run ahead in all. With the drift, it is under a second.
const LEAD_NS: u64 = SECOND_NS / 10 * 7;
/// How much quicker than the quickest so far a live message may come, beside one interval.
const JITTER_NS: u64 = SECOND_NS / 50;
/// A run that is first heard at a higher counter is not taken for a boot by that alone.
const SHORT_LOSS: u32 = 64;
/// Stamps further apart than this come from different settings of a clock.
const ERA_NS: u64 = 200 * 86_400 * SECOND_NS;

/// How a format counts.
pub(crate) struct Numbering {
    /// The counter after which the next is 0.
    pub top: u64,
    /// How far the second is ahead of the first. Half the range and more counts as behind.
    pub distance: fn(u64, u64) -> i64,
    /// Whether the CRC covers counter and stamp.
    pub is_protected: bool,
}

/// An intact message, as the rule takes it.
pub(crate) struct Intact<'a> {
    pub sender: SenderId,
    pub payload: &'a [u8],
    pub crc: u32,
}

/// What is noted of a message that is not plainly the next.
#[derive(Clone, Copy)]
struct Sighting {
    point: stretch::Point,
    arrived_ns: i64,
    fingerprint: u32,
    is_dated: bool,
}

impl Sighting {
    /// Its fingerprint if a boot may be first heard with it, or else 0.
    fn boot(&self) -> u32 {
        if self.point.counter <= SHORT_LOSS { self.fingerprint } else { 0 }
    }
}

/// Follows the senders of one channel, in `SLOTS` slots of its own or in a lent table, and
/// remembers the last `DEPARTED` that lost theirs.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Senders<'a, const SLOTS: usize, const DEPARTED: usize> {
    lent: Option<&'a mut [Source]>,
    table: Table,
    has_allow_list: bool,
    limits: Limits,
    built_in: [Source; SLOTS],
    departed: Departed<DEPARTED>,
}

impl<'a, const SLOTS: usize, const DEPARTED: usize> Senders<'a, SLOTS, DEPARTED> {
    /// All zeros, so that it can be made where it lies.
    pub const IDLE: Self = Self {
        lent: None,
        table: Table::EMPTY,
        has_allow_list: false,
        limits: Limits::DEFAULT,
        built_in: [Source::VACANT; SLOTS],
        departed: Departed::NONE,
    };

    /// An empty `allowed` admits any sender. `capacity` is that of the table to be lent, if any.
    pub fn check(
        limits: &Limits,
        allowed: usize,
        capacity: Option<usize>,
    ) -> Result<Limits, Error> {
        let limits = limits.resolved()?;
        let fits = (allowed.max(1)..=MAX_SOURCES).contains(&capacity.unwrap_or(SLOTS));
        require(fits, Error::BadSourceCapacity).map(|()| limits)
    }

    /// Takes what `check` gave. Each allowed sender gets its slot now, so the list is not kept.
    pub fn start<T: Copy + Into<SenderId>>(
        &mut self,
        limits: Limits,
        allowed: &[T],
        table: Option<&'a mut [Source]>,
    ) {
        (self.limits, self.lent, self.has_allow_list) = (limits, table, !allowed.is_empty());
        let slots = self.lent.as_deref_mut().unwrap_or(&mut self.built_in);
        self.table.clear(slots);
        for id in allowed.iter().map(|&id| id.into()) {
            if self.table.find(slots, &id).is_none() {
                self.table.add(slots, &id);
            }
        }
    }

    #[inline(always)]
    pub fn checks_age(&self) -> bool {
        self.limits.max_age_ns != 0
    }

    pub fn reset(&mut self) {
        let slots = self.lent.as_deref_mut().unwrap_or(&mut self.built_in);
        if self.has_allow_list {
            self.table.in_use(slots).for_each(|slot| slot.track.clear(false));
        } else {
            self.table.clear(slots);
            self.departed.clear();
        }
    }

    /// As [`judge`](Self::judge), for the next message of a healthy stream. Any other changes nothing.
    #[inline(always)]
    pub fn pass(&mut self, sender: SenderId, arrival: &Arrival, verdict: &mut Verdict) -> bool {
        let Verdict { counter, timestamp_ns, payload_len, .. } = *verdict;
        let slot = match &mut self.lent {
            None => self.table.latest(&mut self.built_in, &sender),
            Some(slots) => {
                cold_path();
                self.table.latest(slots, &sender)
            }
        };
        if let Some(Source { track, .. }) = slot
            && self.limits.check_length(payload_len as usize).is_ok()
            && self.limits.check_age(timestamp_ns, arrival.now_ns).is_ok()
            && track.pass(counter, timestamp_ns, arrival)
        {
            verdict.conclude(Status::Ok, CheckStatus::Ok);
            return true;
        }
        cold_path();
        false
    }

    /// Finishes the verdict of an intact message, whose header fields it already holds.
    #[inline(always)]
    pub fn judge(
        &mut self,
        numbering: &'static Numbering,
        message: Intact,
        arrival: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        let Intact { sender, payload, crc } = message;
        if type_check.is_none() && self.pass(sender, arrival, verdict) {
            return;
        }
        // Copies, so that the path above keeps both in registers.
        self.judge_fully(
            numbering,
            &Intact { sender, payload, crc },
            &{ *arrival },
            type_check,
            verdict,
        );
    }

    #[inline(never)]
    fn judge_fully(
        &mut self,
        numbering: &Numbering,
        message: &Intact,
        arrival: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        let slots = self.lent.as_deref_mut().unwrap_or(&mut self.built_in);
        let known = self.table.find(slots, &message.sender);
        if known.is_none() && self.has_allow_list {
            return verdict.refuse(Status::WrongSource, 0, verdict.source_id.into());
        }
        if let Err((status, limit, len)) = self.limits.check_length(message.payload.len()) {
            return verdict.refuse(status, limit, len);
        }
        if !verdict.type_check_passes(type_check, message.payload) {
            return;
        }
        if let Err((status, limit, age)) =
            self.limits.check_age(verdict.timestamp_ns, arrival.now_ns)
        {
            return verdict.refuse(status, limit, age);
        }
        let Some(link) = known.or_else(|| self.admit(&message.sender, arrival, verdict)) else {
            return;
        };
        let slots = self.lent.as_deref_mut().unwrap_or(&mut self.built_in);
        let Some(Source { track, .. }) = link.slot(slots) else { return };
        if track.pass(verdict.counter, verdict.timestamp_ns, arrival) {
            verdict.conclude(Status::Ok, CheckStatus::Ok);
        } else if !track.place(numbering, message.crc, arrival, verdict) {
            return;
        }
        self.table.hear(slots, link);
    }

    /// Finds a slot for a sender that has none, or refuses its message.
    #[cold]
    fn admit(&mut self, id: &SenderId, arrival: &Arrival, verdict: &mut Verdict) -> Option<Link> {
        let slots = self.lent.as_deref_mut().unwrap_or(&mut self.built_in);
        if let Some(link) = self.table.add(slots, id) {
            return Some(link);
        }
        let returning = self.departed.position(id.hash());
        if returning.is_none() && self.departed.has_forgotten(verdict.timestamp_ns) {
            verdict.refuse_sequence(Status::OutOfOrder, verdict.counter.wrapping_add(1), true);
            return None;
        }
        let capacity = slots.len() as u64;
        let Source { id: former, track, .. } = self.table.quietest.slot(slots)?;
        // Once the clock has stepped back, the quietest of several goes. An only sender's silence
        // counts from now, not from when the clock catches up.
        let has_stepped = track.heard_ns > arrival.monotonic_ns.saturating_add_unsigned(STEP_NS);
        track.heard_ns = track.heard_ns.min(arrival.monotonic_ns);
        let silence_ns = elapsed_ns(track.heard_ns, arrival.monotonic_ns);
        if silence_ns < self.limits.slot_silence_ns && !(has_stepped && capacity > 1) {
            verdict.refuse(Status::TooManySources, capacity, 0);
            return None;
        }
        let summary = returning.and_then(|index| self.departed.remove(index));
        self.departed.push(&track.summary(former.hash()));
        let link = self.table.hand_over(slots, id)?;
        if let Some(summary) = &summary {
            link.slot(slots)?.track.resume(summary);
        }
        Some(link)
    }
}
