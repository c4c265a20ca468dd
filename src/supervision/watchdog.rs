//! Notices a sender that has gone silent or never spoke.

use crate::error::require;
use crate::time::{TIME_UNKNOWN, checked_duration};
use crate::{Error, Liveness, Verdict};
use core::hint::cold_path;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Whose messages feed a watchdog. Where several senders share a topic, one watchdog for each
/// keeps a live sender from hiding a dead one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Watched {
    /// Everyone's.
    #[default]
    AnySender,
    /// Those of frames, or method words, with this source ID.
    SourceId(u32),
    /// Those of attachments with this GID.
    Gid([u8; 16]),
}

impl Watched {
    #[inline(always)]
    pub(crate) fn includes(&self, verdict: &Verdict) -> bool {
        match *self {
            Self::AnySender => true,
            Self::SourceId(source_id) => {
                cold_path();
                verdict.source_id == source_id
            }
            // As numbers, so that the verdict need not be in memory.
            Self::Gid(gid) => {
                cold_path();
                u128::from_ne_bytes(verdict.gid) == u128::from_ne_bytes(gid)
            }
        }
    }
}

/// A reading of a monotonic clock.
pub(crate) trait Instant: Copy {
    type Span: PartialOrd + Copy;

    /// The time since `earlier`, or the longest there is if the clock has failed or run backwards.
    fn since(self, earlier: Self) -> Self::Span;
}

impl Instant for i64 {
    type Span = u64;

    #[inline(always)]
    fn since(self, earlier: Self) -> u64 {
        if self < earlier || self == TIME_UNKNOWN {
            u64::MAX
        } else {
            self.wrapping_sub(earlier) as u64
        }
    }
}

/// Milliseconds that wrap, so that a time in the past is a very long silence.
impl Instant for u32 {
    type Span = u32;

    #[inline(always)]
    fn since(self, earlier: Self) -> u32 {
        self.wrapping_sub(earlier)
    }
}

/// A watchdog's memory. Once it has tripped, it stays so until it is fed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timer<T> {
    fed: T,
    liveness: Liveness,
}

impl<T: Instant> Timer<T> {
    pub fn new(is_enabled: bool, now: T) -> Self {
        Self::resumed(if is_enabled { Liveness::Waiting } else { Liveness::Unwatched }, now)
    }

    #[inline(always)]
    pub fn resumed(liveness: Liveness, fed: T) -> Self {
        Self { fed, liveness }
    }

    #[inline(always)]
    pub fn liveness(&self) -> Liveness {
        self.liveness
    }

    #[inline(always)]
    pub fn fed(&self) -> T {
        self.fed
    }

    #[inline(always)]
    pub fn has_tripped(&self) -> bool {
        matches!(self.liveness, Liveness::Silent | Liveness::NeverSpoke)
    }

    #[inline(always)]
    pub fn silence(&self, now: T) -> T::Span {
        now.since(self.fed)
    }

    /// Says whether it trips just now. A silence of exactly the timeout is still allowed.
    #[inline(always)]
    pub fn look(&mut self, now: T, timeout: T::Span) -> bool {
        let trips = matches!(self.liveness, Liveness::Waiting | Liveness::Alive)
            && self.silence(now) > timeout;
        if trips {
            self.liveness = if self.liveness == Liveness::Alive {
                Liveness::Silent
            } else {
                Liveness::NeverSpoke
            };
        }
        trips
    }

    #[inline(always)]
    pub fn feed(&mut self, now: T) {
        if self.liveness != Liveness::Unwatched {
            *self = Self { fed: now, liveness: Liveness::Alive };
        }
    }
}

/// A timeout that only usable messages feed. All its times are from one local monotonic clock.
#[derive(Debug)]
pub struct Watchdog {
    timeout_ns: u64,
    timer: Timer<i64>,
    watched: Watched,
    /// Whether the clock has run backwards since it was fed.
    has_tripped: AtomicBool,
}

impl Clone for Watchdog {
    fn clone(&self) -> Self {
        Self { has_tripped: self.has_tripped.load(Relaxed).into(), ..*self }
    }
}

impl Watchdog {
    /// A watchdog that starts waiting at `now_ns`.
    pub fn new(timeout_ns: u64, watched: Watched, now_ns: i64) -> Result<Self, Error> {
        require(checked_duration(timeout_ns, Error::BadTimeoutNs)? != 0, Error::BadTimeoutNs)?;
        Ok(Self { timeout_ns, timer: Timer::new(true, now_ns), watched, has_tripped: false.into() })
    }

    /// Restarts the timeout if the verdict is usable and from the watched sender, and says if so.
    #[inline]
    pub fn feed(&mut self, verdict: &Verdict, now_ns: i64) -> bool {
        let feeds = verdict.is_usable() && now_ns != TIME_UNKNOWN && self.watched.includes(verdict);
        if feeds {
            self.timer.feed(now_ns);
            *self.has_tripped.get_mut() = false;
        }
        feeds
    }

    /// How the sender is doing. A silence of exactly the timeout is still allowed. A time before
    /// the last feed trips it, and it stays tripped until the next.
    #[inline]
    pub fn check(&self, now_ns: i64) -> Liveness {
        let mut timer = self.timer;
        timer.look(
            if self.has_tripped.load(Relaxed) { TIME_UNKNOWN } else { now_ns },
            self.timeout_ns,
        );
        if now_ns != TIME_UNKNOWN && now_ns < timer.fed {
            self.has_tripped.store(true, Relaxed);
        }
        timer.liveness
    }

    /// The time since the last usable message, or since the start.
    #[inline]
    pub fn silence_ns(&self, now_ns: i64) -> u64 {
        self.timer.silence(now_ns)
    }

    /// The longest silence that is allowed.
    pub fn timeout_ns(&self) -> u64 {
        self.timeout_ns
    }
}
