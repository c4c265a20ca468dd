//! Alerts when violations come too fast.

use super::{STATUS_SLOTS, Snapshot, Topic};
use crate::error::require;
use crate::time::{SECOND_NS, checked_duration, divide_up, elapsed_ns};
use crate::{Error, Status};

const DEFAULT_INTERVAL_NS: u64 = 5 * SECOND_NS;

/// When to raise an alert. Rates are in millihertz: 1000 is one event a second, 500 one in two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct RateConfig {
    /// The shortest window over which a rate is taken. The default is 5 s.
    pub interval_ns: u64,
    /// The highest rate that raises no alert, indexed by status. 0 leaves a status unwatched.
    pub thresholds_millihertz: [u32; STATUS_SLOTS],
}

impl RateConfig {
    /// The same, with a threshold for `kind`.
    #[must_use]
    pub const fn with_threshold(mut self, kind: Status, millihertz: u32) -> Self {
        self.thresholds_millihertz[kind as usize] = millihertz;
        self
    }
}

/// One kind of violation was strictly above its threshold in one window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Alert<'a> {
    /// The rate, rounded up.
    pub rate_millihertz: u64,
    /// How many violations the window had.
    pub count: u64,
    /// How long the window really was.
    pub window_ns: u64,
    /// The subscriber's topic.
    pub topic: &'a Topic,
    /// The configured limit.
    pub threshold_millihertz: u32,
    /// Which violation.
    pub kind: Status,
}

/// Compares the rate of each kind of violation with its threshold.
#[derive(Clone, Debug)]
pub struct RateMonitor {
    config: RateConfig,
    window_start_ns: i64,
    counts_at_start: [u64; Status::SLOTS],
}

impl RateMonitor {
    /// A monitor whose first window starts with `snapshot` at `now_ns`, on a monotonic clock.
    pub fn new(config: &RateConfig, snapshot: &Snapshot, now_ns: i64) -> Result<Self, Error> {
        let mut config = *config;
        if checked_duration(config.interval_ns, Error::BadIntervalNs)? == 0 {
            config.interval_ns = DEFAULT_INTERVAL_NS;
        }
        for (number, &threshold) in config.thresholds_millihertz.iter().enumerate() {
            let is_violation = Status::from_number(number as u8).is_some_and(Status::is_violation);
            require(threshold == 0 || is_violation, Error::BadThresholds)?;
        }
        Ok(Self { config, window_start_ns: now_ns, counts_at_start: snapshot.counts })
    }

    /// How long until the window may end.
    pub fn remaining_ns(&self, now_ns: i64) -> u64 {
        self.config.interval_ns.saturating_sub(elapsed_ns(self.window_start_ns, now_ns))
    }

    /// If the interval has passed, ends the window and calls `alert` for each kind above its
    /// threshold. Gives the number of alerts.
    pub fn poll(
        &mut self,
        snapshot: &Snapshot,
        now_ns: i64,
        mut alert: impl FnMut(&Alert),
    ) -> usize {
        if self.remaining_ns(now_ns) > 0 {
            return 0;
        }
        let window_ns = elapsed_ns(core::mem::replace(&mut self.window_start_ns, now_ns), now_ns);
        let mut alerts = 0;
        for &kind in Status::ALL {
            let total = snapshot.count(kind);
            let before = core::mem::replace(&mut self.counts_at_start[kind as usize], total);
            // A count that fell belongs to a subscriber that was set up anew.
            let count = total.checked_sub(before).unwrap_or(total);
            let threshold_millihertz = self.config.thresholds_millihertz[kind as usize];
            if threshold_millihertz == 0 || count == 0 {
                continue;
            }
            let rate = divide_up(u128::from(count) * u128::from(1000 * SECOND_NS), window_ns);
            if rate > threshold_millihertz.into() {
                let rate_millihertz = u64::try_from(rate).unwrap_or(u64::MAX);
                alert(&Alert {
                    rate_millihertz,
                    count,
                    window_ns,
                    topic: &snapshot.topic,
                    threshold_millihertz,
                    kind,
                });
                alerts += 1;
            }
        }
        alerts
    }
}
