//! What a receiver is told about a message besides its bytes.

/// How long a message lay in a queue on this side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wait {
    /// Nobody knows.
    #[default]
    Unknown,
    /// The queue was empty this many nanoseconds ago.
    AtMost(u64),
    /// It has waited this many nanoseconds since it arrived.
    Exactly(u64),
}

/// When a message came, and how long it may have waited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arrival {
    /// The time on the clock that the sender stamps with, for the age check.
    pub now_ns: i64,
    /// When it arrived, on a clock that never steps. Silences and pace are measured on this.
    pub monotonic_ns: i64,
    /// How long it has waited since.
    pub wait: Wait,
    /// A message that has waited longer is refused. 0 sets no limit.
    pub max_wait_ns: u64,
    /// The length of the silence before it, if that has tripped a watchdog. Otherwise 0.
    pub after_silence_ns: u64,
}

impl Arrival {
    /// An arrival at `now_ns`, where that is the only clock.
    #[inline(always)]
    pub const fn at(now_ns: i64) -> Self {
        Self {
            now_ns,
            monotonic_ns: now_ns,
            wait: Wait::Unknown,
            max_wait_ns: 0,
            after_silence_ns: 0,
        }
    }

    /// The part of the wait that is certain.
    #[inline(always)]
    pub(crate) fn known_wait_ns(&self) -> u64 {
        if let Wait::Exactly(waited_ns) = self.wait { waited_ns } else { 0 }
    }

    /// Whether a queue on this side may hold messages that are too old.
    pub(crate) fn may_be_backlog(&self) -> bool {
        self.max_wait_ns != 0
            && matches!(self.wait, Wait::AtMost(most_ns) | Wait::Exactly(most_ns) if most_ns > self.max_wait_ns)
    }
}
