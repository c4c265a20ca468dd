//! A subscriber's counts: one writer and any readers, none of which waits for another.
//!
//! The writer notes the new values of each update in a small journal before it stores them. A reader
//! copies the counts, and then mends its copy from the journal. So it needs no help from a writer
//! that it has preempted, and gets one instant's counts beside a writer that keeps going.

use super::{STATUS_SLOTS, Topic, TopicInPlace};
use crate::error::require;
use crate::{ChannelState, Error, Health, Liveness, Status, Verdict};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, fence};

/// A subscriber's counts at one instant. They start at zero and stop at 2^64 - 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Snapshot {
    /// How often each status came up, indexed by the status.
    pub counts: [u64; STATUS_SLOTS],
    /// Messages whose verdict was usable.
    pub usable: u64,
    /// The sum of all gaps: messages that never arrived intact and in time.
    pub lost: u64,
    /// Usable messages that had no CRC.
    pub unprotected_accepted: u64,
    /// Usable messages that were held back because the state machine was not valid.
    pub withheld: u64,
    /// Events for which the log had no room.
    pub events_dropped: u64,
    /// The subscriber's topic.
    pub topic: TopicInPlace,
    /// The channel's health when the watchdog was last looked at.
    pub health: Health,
}

impl Snapshot {
    /// How often `status` came up.
    pub fn count(&self, status: Status) -> u64 {
        self.counts[status as usize]
    }
}

/// The counts that follow those of the statuses.
const USABLE_BUT_NOT_OK: usize = Status::SLOTS;
const LOST: usize = Status::SLOTS + 1;
const UNPROTECTED: usize = Status::SLOTS + 2;
const WITHHELD: usize = Status::SLOTS + 3;
const EVENTS_DROPPED: usize = Status::SLOTS + 4;
const COUNTS: usize = Status::SLOTS + 5;

const JOURNAL_LEN: u32 = 32;
/// The most counts that one update changes.
const LONGEST_UPDATE: u32 = 6;

/// 64 bits in two halves, since no Cortex-M has 64-bit atomics. A torn read is never too high.
#[derive(Debug, Default)]
struct Count {
    low: AtomicU32,
    high: AtomicU32,
}

impl Count {
    #[inline(always)]
    fn get(&self) -> u64 {
        u64::from(self.high.load(Acquire)) << 32 | u64::from(self.low.load(Acquire))
    }

    #[inline(always)]
    fn set(&self, value: u64) {
        self.low.store(value as u32, Release);
        self.high.store((value >> 32) as u32, Release);
    }
}

/// The live counts of one subscriber. Share it to take snapshots from other threads.
#[derive(Debug)]
pub struct Metrics {
    counts: [Count; COUNTS],
    /// How many entries have been written, and how many of those are in `counts`.
    noted: AtomicU32,
    stored: AtomicU32,
    journal_values: [Count; JOURNAL_LEN as usize],
    journal_indices: [AtomicU8; JOURNAL_LEN as usize],
    health: AtomicU16,
    has_recorder: AtomicBool,
    topic: Topic,
}

const fn packed(health: Health) -> u16 {
    u16::from_le_bytes([health.liveness as u8, health.state as u8])
}

impl Metrics {
    /// Counts at zero.
    pub fn new(topic: &str) -> Result<Self, Error> {
        Topic::new(topic).map(Self::for_topic)
    }

    #[inline(always)]
    pub(crate) fn for_topic(topic: Topic) -> Self {
        Self {
            counts: [const { Count { low: AtomicU32::new(0), high: AtomicU32::new(0) } }; _],
            noted: AtomicU32::new(0),
            stored: AtomicU32::new(0),
            journal_values: Default::default(),
            journal_indices: Default::default(),
            health: AtomicU16::new(packed(Health::UNSUPERVISED)),
            has_recorder: AtomicBool::new(false),
            topic,
        }
    }

    /// The topic.
    pub fn topic(&self) -> &Topic {
        &self.topic
    }

    /// The channel's health when the watchdog was last looked at.
    pub fn health(&self) -> Health {
        let [liveness, state] = self.health.load(Acquire).to_le_bytes();
        Health {
            liveness: Liveness::from_number(liveness).unwrap_or(Liveness::NeverSpoke),
            state: ChannelState::from_number(state).unwrap_or(ChannelState::Invalid),
        }
    }

    /// The one writer. A second is refused while the first lives.
    pub fn recorder(&self) -> Result<Recorder<'_>, Error> {
        // Pairs with the release in `Recorder::drop`. Cortex-M0 has no swap, and one core.
        #[cfg(feature = "std")]
        let taken = self.has_recorder.swap(true, Acquire);
        #[cfg(not(feature = "std"))]
        let taken = self.has_recorder.load(Acquire);
        require(!taken, Error::InUse)?;
        self.has_recorder.store(true, Relaxed);
        Ok(Recorder { metrics: self })
    }

    /// The counts at one instant. It starts again only if a dozen violations overtake it, which they
    /// cannot while the recorder is stopped or preempted.
    pub fn snapshot(&self) -> Snapshot {
        loop {
            if let Some(snapshot) = self.try_snapshot() {
                return snapshot;
            }
        }
    }

    /// The counts at one instant, or `None` if too many updates got in the way.
    pub fn try_snapshot(&self) -> Option<Snapshot> {
        let first = self.stored.load(Acquire);
        let mut counts = self.counts.each_ref().map(Count::get);
        // Whatever update the copy has seen part of was noted before that.
        for step in 0..self.noted.load(Acquire).wrapping_sub(first).min(JOURNAL_LEN) {
            let entry = (first.wrapping_add(step) % JOURNAL_LEN) as usize;
            let count = counts.get_mut(usize::from(self.journal_indices[entry].load(Acquire)))?;
            *count = self.journal_values[entry].get().max(*count);
        }
        let is_whole = self.noted.load(Acquire).wrapping_sub(first) <= JOURNAL_LEN - LONGEST_UPDATE;
        is_whole.then(|| Snapshot {
            counts: core::array::from_fn(|status| counts[status]),
            usable: counts[Status::Ok as usize].saturating_add(counts[USABLE_BUT_NOT_OK]),
            lost: counts[LOST],
            unprotected_accepted: counts[UNPROTECTED],
            withheld: counts[WITHHELD],
            events_dropped: counts[EVENTS_DROPPED],
            topic: self.topic,
            health: self.health(),
        })
    }
}

/// Writes to [`Metrics`]. A subscriber has one; code that validates by hand can take its own.
#[derive(Debug)]
pub struct Recorder<'m> {
    metrics: &'m Metrics,
}

impl<'m> Recorder<'m> {
    /// What this writes to.
    pub fn metrics(&self) -> &'m Metrics {
        self.metrics
    }

    /// Counts a verdict.
    #[inline]
    pub fn record(&mut self, verdict: &Verdict) {
        self.record_in(ChannelState::Disabled, verdict);
    }

    /// Sets what snapshots say of the channel's health.
    pub fn record_health(&mut self, health: Health) {
        self.metrics.health.store(packed(health), Release);
    }

    #[inline(always)]
    pub(crate) fn record_in(&mut self, state: ChannelState, verdict: &Verdict) {
        if verdict.status != Status::Ok || verdict.crc_valid != 1 || !state.allows_use() {
            return self.record_fully(state, verdict);
        }
        // A healthy stream changes one word a message, which needs no journal.
        let ok = &self.metrics.counts[Status::Ok as usize].low;
        match ok.load(Relaxed).checked_add(1) {
            Some(next) => ok.store(next, Release),
            None => self.record_status(Status::Ok),
        }
    }

    #[cold]
    fn record_fully(&mut self, state: ChannelState, verdict: &Verdict) {
        let usable = verdict.is_usable();
        self.add(&[
            (verdict.status as usize, 1),
            (USABLE_BUT_NOT_OK, (usable && verdict.status != Status::Ok).into()),
            (LOST, verdict.gap),
            (UNPROTECTED, (usable && verdict.crc_valid != 1).into()),
            (WITHHELD, (usable && !state.allows_use()).into()),
        ]);
    }

    #[cold]
    pub(crate) fn record_status(&mut self, status: Status) {
        self.add(&[(status as usize, 1)]);
    }

    pub(crate) fn record_dropped_event(&mut self) {
        self.add(&[(EVENTS_DROPPED, 1)]);
    }

    /// Adds to some counts in one step, as readers see it.
    fn add(&mut self, amounts: &[(usize, u64)]) {
        let metrics = self.metrics;
        let first = metrics.noted.load(Relaxed);
        // Pairs with the last load in `try_snapshot`: who sees a new entry sees how far we were.
        fence(Release);
        // With the count of `ok`, so that a reader's copy of it is no older than this update.
        let changes =
            amounts.iter().filter(|&&(_, amount)| amount != 0).chain(&[(Status::Ok as usize, 0)]);
        let mut next = first;
        for &(index, amount) in changes {
            let entry = (next % JOURNAL_LEN) as usize;
            let value = metrics.counts.get(index).map_or(0, Count::get).saturating_add(amount);
            metrics.journal_indices[entry].store(index as u8, Relaxed);
            metrics.journal_values[entry].set(value);
            next = next.wrapping_add(1);
        }
        metrics.noted.store(next, Release);
        for (count, &(_, amount)) in
            amounts.iter().filter_map(|change| Some((metrics.counts.get(change.0)?, change)))
        {
            if amount != 0 {
                count.set(count.get().saturating_add(amount));
            }
        }
        metrics.stored.store(next, Release);
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        self.metrics.has_recorder.store(false, Release);
    }
}
