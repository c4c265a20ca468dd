//! Do messages arrive as fast as they were sent? A live sender's do, and a backlog's do not.

use crate::time::elapsed_ns;

/// The fewest intervals that a judgement rests on.
const INTERVALS: u32 = 4;

/// Compares stamps with arrival times over a window. Each window is twice as long as the one
/// before, so that one stall spoils only one, and a reader that works in batches passes a long one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    stamp_ns: i64,
    arrived_ns: i64,
    /// Messages since the first.
    count: u32,
    /// Those of them in the present window.
    len: u8,
    /// What the last window showed, which holds until the next is long enough.
    agreed: bool,
}

impl Pace {
    pub const fn new(stamp_ns: i64, arrived_ns: i64) -> Self {
        Self { stamp_ns, arrived_ns, count: 0, len: 0, agreed: false }
    }

    /// Whether the window so far is at least `span_ns` long by the stamps.
    pub fn spans(&self, stamp_ns: i64, span_ns: u64) -> bool {
        elapsed_ns(self.stamp_ns, stamp_ns) >= span_ns
    }

    /// Whether this message would be the window's first, or the stamps have gained more than
    /// `limit_ns` on the arrivals in it.
    pub fn is_new_or_outrun(&self, stamp_ns: i64, arrived_ns: i64, limit_ns: u64) -> bool {
        let passed_ns = elapsed_ns(self.arrived_ns, arrived_ns);
        self.count == 0 || self.spans(stamp_ns, passed_ns.saturating_add(limit_ns))
    }

    /// Takes the next message. Says whether the two clocks agree within one part in `2^tolerance`.
    pub fn keeps_up(&mut self, stamp_ns: i64, arrived_ns: i64, tolerance: u8) -> bool {
        (self.count, self.len) = (self.count.saturating_add(1), self.len.saturating_add(1));
        let sent_ns = elapsed_ns(self.stamp_ns, stamp_ns);
        let error_ns = sent_ns.abs_diff(elapsed_ns(self.arrived_ns, arrived_ns));
        let is_long = u32::from(self.len) >= INTERVALS;
        let agrees =
            sent_ns > 0 && if is_long { error_ns <= sent_ns >> tolerance } else { self.agreed };
        if self.count >= 2 * INTERVALS && self.count & (self.count - 1) == 0 {
            (self.stamp_ns, self.arrived_ns, self.len, self.agreed) =
                (stamp_ns, arrived_ns, 0, agrees);
        }
        agrees
    }
}
