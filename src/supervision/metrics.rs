//! A subscriber's counts: one writer that never waits, and readers that never see a torn state.

use super::Topic;
use crate::error::require;
use crate::{Error, Status, Verdict};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU32, fence};

/// A subscriber's counts at one instant. They start at zero and stop at 2^64 - 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Snapshot {
    /// How often each status came up, indexed by the status.
    pub counts: [u64; 32],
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
    pub topic: Topic,
}

impl Snapshot {
    /// How often `status` came up.
    pub fn count(&self, status: Status) -> u64 {
        self.counts[status as usize]
    }
}

/// 64 bits in two halves, since no Cortex-M has 64-bit atomics.
#[derive(Debug, Default)]
struct Count {
    low: AtomicU32,
    high: AtomicU32,
}

impl Count {
    #[inline(always)]
    fn get(&self) -> u64 {
        u64::from(self.high.load(Relaxed)) << 32 | u64::from(self.low.load(Relaxed))
    }

    #[inline(always)]
    fn add(&self, amount: u64) {
        if amount != 0 {
            let sum = self.get().saturating_add(amount);
            self.low.store(sum as u32, Relaxed);
            self.high.store((sum >> 32) as u32, Relaxed);
        }
    }
}

/// The live counts of one subscriber. Share it to take snapshots from other threads.
#[derive(Debug)]
pub struct Metrics {
    /// Odd while the recorder changes more than one word.
    version: AtomicU32,
    has_recorder: AtomicBool,
    counts: [Count; Status::SLOTS],
    usable_but_not_ok: Count,
    lost: Count,
    unprotected_accepted: Count,
    withheld: Count,
    events_dropped: Count,
    topic: Topic,
}

impl Metrics {
    /// Counts at zero.
    pub fn new(topic: &str) -> Result<Self, Error> {
        Topic::new(topic).map(Self::for_topic)
    }

    #[inline(always)]
    pub(crate) fn for_topic(topic: Topic) -> Self {
        Self {
            version: AtomicU32::new(0),
            has_recorder: AtomicBool::new(false),
            counts: Default::default(),
            usable_but_not_ok: Count::default(),
            lost: Count::default(),
            unprotected_accepted: Count::default(),
            withheld: Count::default(),
            events_dropped: Count::default(),
            topic,
        }
    }

    /// The topic.
    pub fn topic(&self) -> &Topic {
        &self.topic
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

    /// The counts at one instant. It waits for a recorder that is in mid-update, so an interrupt
    /// that can preempt the subscriber must use [`Self::try_snapshot`].
    pub fn snapshot(&self) -> Snapshot {
        loop {
            if let Some(snapshot) = self.try_snapshot() {
                return snapshot;
            }
            #[cfg(feature = "std")]
            std::thread::yield_now();
        }
    }

    /// The counts at one instant, or `None` if an update got in the way.
    pub fn try_snapshot(&self) -> Option<Snapshot> {
        // Pairs with the release store that ends `Recorder::update`.
        let version = self.version.load(Acquire);
        let counts = self.counts.each_ref().map(Count::get);
        let [other_usable, lost, unprotected_accepted, withheld, events_dropped] = [
            &self.usable_but_not_ok,
            &self.lost,
            &self.unprotected_accepted,
            &self.withheld,
            &self.events_dropped,
        ]
        .map(Count::get);
        // Pairs with the fence in `Recorder::update`: who saw a new count sees the odd version.
        fence(Acquire);
        (version.is_multiple_of(2) && self.version.load(Relaxed) == version).then(|| Snapshot {
            counts,
            usable: counts[Status::Ok as usize].saturating_add(other_usable),
            lost,
            unprotected_accepted,
            withheld,
            events_dropped,
            topic: self.topic,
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
        self.record_with(verdict, false, false);
    }

    #[inline(always)]
    pub(crate) fn record_with(&mut self, verdict: &Verdict, withheld: bool, event_dropped: bool) {
        // A healthy stream changes one word a message, so readers never have to retry for it.
        let ok = &self.metrics.counts[Status::Ok as usize].low;
        match ok.load(Relaxed).checked_add(1) {
            Some(next) if verdict.status == Status::Ok && verdict.crc_valid == 1 && !withheld => {
                // Pairs with the fence in `try_snapshot`: who sees this sees the updates before it.
                ok.store(next, Release);
            }
            _ => self.update(verdict, withheld, event_dropped),
        }
    }

    fn update(&mut self, verdict: &Verdict, withheld: bool, event_dropped: bool) {
        let (metrics, usable) = (self.metrics, verdict.is_usable());
        let version = metrics.version.load(Relaxed);
        metrics.version.store(version.wrapping_add(1), Relaxed);
        fence(Release);
        metrics.counts[verdict.status as usize].add(1);
        metrics.usable_but_not_ok.add((usable && verdict.status != Status::Ok).into());
        metrics.lost.add(verdict.gap);
        metrics.unprotected_accepted.add((usable && verdict.crc_valid != 1).into());
        metrics.withheld.add(withheld.into());
        metrics.events_dropped.add(event_dropped.into());
        metrics.version.store(version.wrapping_add(2), Release);
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        self.metrics.has_recorder.store(false, Release);
    }
}
