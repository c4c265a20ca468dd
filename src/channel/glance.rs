//! A channel's health for a thread that must not wait for the one that is using the channel.

use super::Validate;
use super::inlet::Inlet;
use crate::supervision::{Metrics, Timer};
use crate::time::Clock;
use crate::{ChannelState, Health};
use core::sync::atomic::{AtomicI64, Ordering::Acquire, Ordering::Release};

pub(crate) struct Glance<C> {
    fed_ns: AtomicI64,
    timeout_ns: u64,
    clock: C,
}

impl<C: Clock + Copy> Glance<C> {
    pub fn new<V: Validate>(inlet: &Inlet<V, C>) -> Self {
        let (fed_ns, timeout_ns) = (inlet.channel.timer().fed(), inlet.channel.rules().timeout_ns);
        Self { fed_ns: fed_ns.into(), timeout_ns, clock: inlet.clock }
    }

    #[inline(always)]
    pub fn update<V>(&self, inlet: &Inlet<V, C>) {
        self.fed_ns.store(inlet.channel.timer().fed(), Release);
    }

    /// What a look at the watchdog would find now. Whoever has the channel reports it in due course.
    pub fn health(&self, metrics: &Metrics) -> Health {
        let Health { liveness, state } = metrics.health();
        let mut timer = Timer::resumed(liveness, self.fed_ns.load(Acquire));
        let trips = self.timeout_ns != 0 && timer.look(self.clock.monotonic_ns(), self.timeout_ns);
        let falls = trips && state != ChannelState::Disabled;
        Health {
            liveness: timer.liveness(),
            state: if falls { ChannelState::Invalid } else { state },
        }
    }
}
