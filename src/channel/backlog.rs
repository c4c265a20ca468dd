//! How long has this message lain in a queue? For a format without stamps, this is all there is to
//! go by: whatever was waiting when the watchdog tripped counts as having waited too long.

use crate::Wait;
use crate::supervision::Timer;
use crate::time::elapsed_ns;

/// How a message reached the subscriber.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Delivered,
    /// Delivered, with the time at which it arrived.
    Arrived(i64),
    Read,
    /// Read only to see whether another lies behind it. It is not released.
    Probe,
    ReadAfterProbe,
}

#[derive(Debug)]
pub(crate) struct Backlog {
    /// When the transport last had nothing to read.
    empty_ns: i64,
    /// When the last message came while the watchdog had tripped or messages were late, and how
    /// long after the one before.
    last_ns: i64,
    interval_ns: u64,
    /// A running mean of the time between usable messages.
    usual_ns: u64,
    /// The messages since the silence ended, and the one at which the present window began.
    count: u32,
    window: (u32, i64),
    /// How many of them in a row came no quicker than usual.
    streak: u32,
}

impl Backlog {
    pub fn new(now_ns: i64) -> Self {
        Self {
            empty_ns: now_ns,
            last_ns: now_ns,
            interval_ns: 0,
            usual_ns: 0,
            count: 0,
            window: (0, 0),
            streak: 0,
        }
    }

    #[inline(always)]
    pub fn note_empty(&mut self, now_ns: i64) {
        self.empty_ns = now_ns;
    }

    /// Takes the time from one usable message to the next.
    #[inline(always)]
    pub fn note_interval(&mut self, interval_ns: u64) {
        let usual_ns = if self.usual_ns == 0 { interval_ns } else { self.usual_ns };
        (self.usual_ns, self.count) = (usual_ns - usual_ns / 8 + interval_ns / 8, 0);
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
            Route::Arrived(arrived_ns) => Wait::Exactly(elapsed_ns(arrived_ns, now_ns)),
            Route::Probe => Wait::Exactly(elapsed_ns(self.empty_ns, now_ns)),
            Route::Read | Route::ReadAfterProbe => Wait::AtMost(elapsed_ns(self.empty_ns, now_ns)),
        }
    }

    /// The wait of a message without a stamp while the watchdog has tripped, and whether messages
    /// come at their usual pace again.
    #[cold]
    pub fn wait_after_trip(
        &mut self,
        wait: Wait,
        timer: &Timer<i64>,
        timeout_ns: u64,
        now_ns: i64,
    ) -> (Wait, bool) {
        let silence_ns = timer.silence(now_ns).max(timeout_ns + 1);
        match wait {
            Wait::AtMost(most_ns) if most_ns > timeout_ns => (
                Wait::Exactly(most_ns.min(silence_ns)),
                self.keeps_pace(silence_ns, timeout_ns, now_ns),
            ),
            Wait::Unknown if !self.keeps_pace(silence_ns, timeout_ns, now_ns) => {
                (Wait::Exactly(silence_ns), false)
            }
            _ => (wait, false),
        }
    }

    /// A backlog comes quicker than its messages were sent. The first interval may show that none is
    /// there; after that it takes four, so that one pause in the reading proves nothing.
    fn keeps_pace(&mut self, silence_ns: u64, timeout_ns: u64, now_ns: i64) -> bool {
        const WINDOW: u32 = 4;
        if self.count == 0 {
            (self.count, self.window, self.streak) = (1, (1, now_ns), 0);
            return false;
        }
        self.count = self.count.saturating_add(1);
        // More messages than the silence can have held mean that the sender has become quicker.
        if self.usual_ns.saturating_mul(self.count.into())
            > silence_ns.saturating_add(silence_ns / 8)
        {
            self.usual_ns -= self.usual_ns / 4;
        }
        let usual_ns =
            if self.usual_ns == 0 { (timeout_ns / 256).min(1_000_000) } else { self.usual_ns };
        let (steps, taken_ns) = (self.count - self.window.0, elapsed_ns(self.window.1, now_ns));
        if steps >= 2 * WINDOW {
            self.window = (self.count, now_ns);
        }
        let is_slow = elapsed_ns(self.last_ns, now_ns) > usual_ns - usual_ns / 4;
        self.streak = if is_slow { self.streak.saturating_add(1) } else { 0 };
        let is_slow_on_average = taken_ns > (usual_ns - usual_ns / 4).saturating_mul(steps.into());
        self.streak >= WINDOW.min(self.count - 1) || steps >= WINDOW && is_slow_on_average
    }
}
