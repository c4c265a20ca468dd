//! Notices a sender that has gone silent or never spoke.

use crate::error::require;
use crate::named::named_enum;
use crate::time::{TIME_UNKNOWN, checked_duration, elapsed_ns};
use crate::{Error, Verdict};

named_enum! {
    /// What a watchdog says of its sender.
    #[derive(Default)]
    pub enum Liveness: u8 {
        #[default]
        Waiting = 0, "waiting", "No usable message has come yet, and the timeout has not passed.";
        Alive = 1, "alive", "A usable message came within the timeout.";
        Silent = 2, "silent", "The last usable message is longer ago than the timeout.";
        NeverSpoke = 3, "never_spoke", "The timeout passed without any usable message.";
        Unwatched = 4, "unwatched", "The subscriber has no watchdog.";
    }
}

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

/// A timeout that only usable messages feed. All its times are from one local monotonic clock.
#[derive(Clone, Copy, Debug)]
pub struct Watchdog {
    timeout_ns: u64,
    fed_ns: i64,
    watched: Watched,
    was_fed: bool,
}

impl Watchdog {
    /// A watchdog that starts waiting at `now_ns`.
    pub fn new(timeout_ns: u64, watched: Watched, now_ns: i64) -> Result<Self, Error> {
        require(checked_duration(timeout_ns, Error::BadTimeoutNs)? != 0, Error::BadTimeoutNs)?;
        Ok(Self { timeout_ns, fed_ns: now_ns, watched, was_fed: false })
    }

    /// Restarts the timeout if the verdict is usable and from the watched sender, and says if so.
    #[inline]
    pub fn feed(&mut self, verdict: &Verdict, now_ns: i64) -> bool {
        let feeds = verdict.is_usable()
            && now_ns != TIME_UNKNOWN
            && match self.watched {
                Watched::AnySender => true,
                Watched::SourceId(source_id) => verdict.source_id == source_id,
                Watched::Gid(gid) => verdict.gid == gid,
            };
        if feeds {
            (self.fed_ns, self.was_fed) = (now_ns, true);
        }
        feeds
    }

    /// How the sender is doing. A silence of exactly the timeout is still allowed.
    #[inline]
    pub fn check(&self, now_ns: i64) -> Liveness {
        match (self.was_fed, self.silence_ns(now_ns) > self.timeout_ns) {
            (false, false) => Liveness::Waiting,
            (true, false) => Liveness::Alive,
            (true, true) => Liveness::Silent,
            (false, true) => Liveness::NeverSpoke,
        }
    }

    /// The time since the last usable message, or since the start.
    #[inline]
    pub fn silence_ns(&self, now_ns: i64) -> u64 {
        if now_ns == TIME_UNKNOWN { u64::MAX } else { elapsed_ns(self.fed_ns, now_ns) }
    }

    /// The longest silence that is allowed.
    pub fn timeout_ns(&self) -> u64 {
        self.timeout_ns
    }
}
