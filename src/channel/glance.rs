//! A channel's health for a thread that must not wait for the one that is using the channel.

use super::inlet::Inlet;
use crate::Health;
#[cfg(feature = "std")]
use {
    crate::{ChannelState, supervision::Metrics, supervision::Timer},
    core::sync::atomic::{AtomicI64, Ordering::Acquire, Ordering::Release},
};

/// On firmware nothing runs beside a call, so there is nothing to keep.
#[cfg(not(feature = "std"))]
pub(crate) struct Glance;

#[cfg(not(feature = "std"))]
impl Glance {
    pub fn new<V>(_: &Inlet<V>) -> Self {
        Self
    }

    pub fn update<V>(&self, inlet: &Inlet<V>) -> Health {
        inlet.channel.health()
    }
}

#[cfg(feature = "std")]
pub(crate) struct Glance {
    fed_ns: AtomicI64,
    timeout_ns: u64,
}

/// What a glance has seen. It borrows nothing, so the clock may end the subscriber.
#[cfg(feature = "std")]
pub(crate) struct Seen {
    timer: Timer<i64>,
    timeout_ns: u64,
    state: ChannelState,
}

#[cfg(feature = "std")]
impl Glance {
    pub fn new<V>(inlet: &Inlet<V>) -> Self {
        let (fed_ns, timeout_ns) = (inlet.channel.timer().fed(), inlet.channel.rules().timeout_ns);
        Self { fed_ns: fed_ns.into(), timeout_ns }
    }

    /// Shows what the inlet has come to, and gives its health.
    #[inline(always)]
    pub fn update<V>(&self, inlet: &Inlet<V>) -> Health {
        self.fed_ns.store(inlet.channel.timer().fed(), Release);
        inlet.channel.health()
    }

    pub fn take(&self, metrics: &Metrics) -> Seen {
        let Health { liveness, state } = metrics.health();
        let timer = Timer::resumed(liveness, self.fed_ns.load(Acquire));
        Seen { timer, timeout_ns: self.timeout_ns, state }
    }
}

#[cfg(feature = "std")]
impl Seen {
    /// What a look at the watchdog would find now. Whoever has the channel reports it in due course.
    pub fn health(mut self, monotonic_ns: impl FnOnce() -> i64) -> Health {
        let trips = self.timeout_ns != 0 && self.timer.look(monotonic_ns(), self.timeout_ns);
        let falls = trips && self.state != ChannelState::Disabled;
        Health {
            liveness: self.timer.liveness(),
            state: if falls { ChannelState::Invalid } else { self.state },
        }
    }
}
