//! Is a queue being drained? For a format without stamps, the pace is all there is to go by:
//! whatever was waiting when the watchdog tripped counts as having waited too long.

use crate::Wait;
use crate::time::elapsed_ns;

/// The fewest intervals that end a backlog, so that one pause in the reading proves nothing.
const WINDOW: u8 = 4;

/// A time in units of 1,024 ns, so that 32 bits hold more than an hour.
#[inline(always)]
fn coarse(time_ns: u64) -> u32 {
    u32::try_from(time_ns >> 10).unwrap_or(u32::MAX)
}

#[derive(Debug)]
pub(crate) struct Drain {
    /// When the last message came, or none did, while the watchdog had tripped.
    last_ns: i64,
    /// A running mean of the time between usable messages.
    usual: u32,
    /// The messages since the silence ended.
    count: u32,
    /// The time that the present window has taken, and its intervals.
    taken: u32,
    steps: u8,
    /// How many intervals in a row were not far quicker than usual.
    streak: u8,
    /// Whether an interval of the window was as long as usual, which none of a backlog's is, or the
    /// usual pace no longer holds.
    has_waited: bool,
    was_empty: bool,
}

impl Drain {
    pub const NONE: Self = Self {
        last_ns: 0,
        usual: 0,
        count: 0,
        taken: 0,
        steps: 0,
        streak: 0,
        has_waited: false,
        was_empty: false,
    };

    /// Takes the time from one usable message to the next.
    #[inline(always)]
    pub fn note_interval(&mut self, interval_ns: u64) {
        let interval = coarse(interval_ns);
        let usual = if self.usual == 0 { interval } else { self.usual };
        self.usual = usual - usual / 8 + interval / 8;
    }

    /// Notes that the watchdog has tripped.
    pub fn begin(&mut self) {
        (self.count, self.was_empty) = (0, false);
    }

    pub fn note_empty(&mut self, now_ns: i64) {
        (self.last_ns, self.was_empty) = (now_ns, true);
    }

    /// The wait of a message that comes after a silence of `silence_ns` has tripped the watchdog.
    /// The flag says that the pace is the usual one, although the queue was not seen to be empty.
    #[cold]
    pub fn wait(
        &mut self,
        wait: Wait,
        silence_ns: u64,
        timeout_ns: u64,
        now_ns: i64,
    ) -> (Wait, bool) {
        let silence_ns = silence_ns.max(timeout_ns + 1);
        let interval_ns = elapsed_ns(core::mem::replace(&mut self.last_ns, now_ns), now_ns);
        let was_empty = core::mem::take(&mut self.was_empty) && interval_ns <= timeout_ns;
        let keeps_pace = self.keeps_pace(coarse(interval_ns), silence_ns, timeout_ns);
        match wait {
            Wait::AtMost(most_ns) if most_ns > timeout_ns => {
                (Wait::Exactly(most_ns.min(silence_ns)), keeps_pace)
            }
            Wait::Unknown if !keeps_pace && !was_empty => (Wait::Exactly(silence_ns), false),
            _ => (wait, false),
        }
    }

    /// A backlog comes quicker than its messages were sent. The first interval may show that none is
    /// there; after that it takes a window.
    fn keeps_pace(&mut self, interval: u32, silence_ns: u64, timeout_ns: u64) -> bool {
        self.count = self.count.saturating_add(1);
        if self.count == 1 || self.steps == 2 * WINDOW {
            (self.taken, self.steps, self.has_waited) = (0, 0, false);
        }
        if self.count == 1 {
            self.streak = 0;
            return false;
        }
        // More messages than the silence can have held mean that the sender has become quicker.
        let (needed, silence) = (u64::from(self.usual) * u64::from(self.count), silence_ns >> 10);
        self.has_waited |= needed > silence + silence / 64;
        if needed > silence + silence / 8 {
            self.usual -= self.usual / 4;
        }
        let usual =
            if self.usual == 0 { coarse((timeout_ns / 256).min(1_000_000)) } else { self.usual };
        let least = usual - usual / 4;
        (self.taken, self.steps) = (self.taken.saturating_add(interval), self.steps + 1);
        self.streak = if interval > least { self.streak.saturating_add(1) } else { 0 };
        self.has_waited |= interval >= usual - usual / 64;
        let is_slow = u32::from(self.streak) >= u32::from(WINDOW).min(self.count - 1);
        let is_slow_on_average = self.taken > least.saturating_mul(self.steps.into());
        self.has_waited && (is_slow || self.steps >= WINDOW && is_slow_on_average)
    }
}
