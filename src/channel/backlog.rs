//! How long can a message have lain in the transport? Its route and the empty reads say.

use crate::Wait;
use crate::time::{SECOND_NS, elapsed_ns};

/// How a message reached the subscriber.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Delivered,
    /// Delivered, with the time at which it arrived.
    Arrived(i64),
    Read,
    /// Read just after a look, so that the time of the read is known.
    Timed,
    /// Read only to see whether another lies behind it. It is not released.
    Probe,
    ReadAfterProbe,
}

impl Route {
    /// This route, whose kind is `KIND` if that is below 3, in a form that the compiler can fold.
    #[cfg(feature = "ffi")]
    #[inline(always)]
    pub fn known<const KIND: usize>(self) -> Self {
        match (KIND, self) {
            (0, _) => Self::Delivered,
            (1, Self::Arrived(_)) | (3.., _) => self,
            (1, _) => Self::Arrived(crate::time::TIME_UNKNOWN),
            (2, _) => Self::Read,
        }
    }

    /// A number below 4, which the rare routes share.
    #[cfg(feature = "ffi")]
    #[inline(always)]
    pub fn kind(self) -> usize {
        match self {
            Self::Delivered => 0,
            Self::Arrived(_) => 1,
            Self::Read => 2,
            Self::Timed | Self::Probe | Self::ReadAfterProbe => 3,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Backlog {
    /// When the transport last had nothing to read.
    pub empty_ns: i64,
    /// When the last late message came, and how long after the one before.
    last_ns: i64,
    interval_ns: u64,
}

impl Backlog {
    pub fn new(now_ns: i64) -> Self {
        Self { empty_ns: now_ns, last_ns: now_ns, interval_ns: 0 }
    }

    #[inline(always)]
    pub fn note_empty(&mut self, now_ns: i64) {
        self.empty_ns = now_ns;
    }

    pub fn note_late(&mut self, now_ns: i64) {
        self.interval_ns = elapsed_ns(core::mem::replace(&mut self.last_ns, now_ns), now_ns);
    }

    /// What the route itself says of the wait.
    #[inline(always)]
    pub fn wait(&mut self, route: Route, now_ns: i64) -> Wait {
        // A read that blocks never says "none", but one that took this long has found none at first.
        if route == Route::ReadAfterProbe && elapsed_ns(self.last_ns, now_ns) > self.interval_ns / 2
        {
            self.note_empty(now_ns);
        }
        match route {
            Route::Delivered => Wait::Unknown,
            // That time is from another clock, and says nothing.
            Route::Arrived(arrived_ns) if elapsed_ns(now_ns, arrived_ns) > SECOND_NS => {
                Wait::Exactly(u64::MAX)
            }
            Route::Arrived(arrived_ns) => Wait::Exactly(elapsed_ns(arrived_ns, now_ns)),
            Route::Probe => Wait::Exactly(elapsed_ns(self.empty_ns, now_ns)),
            Route::Read | Route::Timed | Route::ReadAfterProbe => {
                Wait::AtMost(elapsed_ns(self.empty_ns, now_ns))
            }
        }
    }
}
