//! A piece of a sender's line through counters and stamps.

use super::{ERA_NS, JITTER_NS};
use crate::time::{SECOND_NS, elapsed_ns};

/// A message's place. Memory keeps the low half of an attachment's counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Point {
    pub counter: u32,
    pub stamp_ns: i64,
}

impl Point {
    /// Tells this message from others. Its CRC as `salt` tells apart those of two like boots.
    #[inline(never)]
    pub fn fingerprint(self, salt: u32) -> u32 {
        [self.counter, self.stamp_ns as u32, (self.stamp_ns >> 32) as u32]
            .into_iter()
            .fold(salt, |hash, word| (hash ^ word).wrapping_mul(0x9e37_79b9).rotate_left(15))
    }
}

/// Whether a stamp is calendar time by the receiver's own clock. Such a stamp never comes back.
pub(super) fn is_dated(stamp_ns: i64, now_ns: i64) -> bool {
    const YEAR_2000_NS: i64 = 946_684_800 * SECOND_NS as i64;
    now_ns > YEAR_2000_NS && stamp_ns.abs_diff(now_ns) <= 60 * SECOND_NS
}

/// Intervals are kept in units of 1,024 ns, so that 32 bits hold more than an hour.
const UNIT: u32 = 10;
/// The interval of stretches that were merged, which may have had any shape.
const MERGED: u32 = u32::MAX;
/// Fewer than `2^n` messages beyond an end count as part of a stretch: more than a gateway buffers.
const MOST_UNSEEN: u32 = 13;
/// About as far as a link reorders.
pub(super) const FEW: u32 = 8;

/// Messages whose counters and stamps rose together, and how many more may lie beyond each end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub first_ns: i64,
    pub last_ns: i64,
    pub first_counter: u32,
    pub last_counter: u32,
    /// The longest time from one counter to the next, rounded down.
    interval: u32,
    /// Both are bit lengths: fewer than `2^n` messages were missed there.
    unseen_before: u8,
    unseen_after: u8,
    pub is_dated: bool,
}

impl Stretch {
    pub const NONE: Self = Self::new(Point { counter: 0, stamp_ns: 0 }, 0, false);

    pub const fn new(point: Point, unseen_before: u32, is_dated: bool) -> Self {
        Self {
            first_ns: point.stamp_ns,
            last_ns: point.stamp_ns,
            first_counter: point.counter,
            last_counter: point.counter,
            interval: 0,
            unseen_before: bit_length(unseen_before),
            unseen_after: 0,
            is_dated,
        }
    }

    pub fn first(&self) -> Point {
        Point { counter: self.first_counter, stamp_ns: self.first_ns }
    }

    pub fn last(&self) -> Point {
        Point { counter: self.last_counter, stamp_ns: self.last_ns }
    }

    pub fn len(&self) -> u32 {
        self.last_counter.wrapping_sub(self.first_counter)
    }

    pub fn interval_ns(&self) -> u64 {
        (u64::from(self.interval) + 1) << UNIT
    }

    /// Adds the next counter, stamped `advance_ns` later, which is below 2^31.
    #[inline(always)]
    pub fn push_next(&mut self, point: Point, advance_ns: u64) {
        if (advance_ns >> UNIT) as u32 > self.interval {
            core::hint::cold_path();
            self.interval = (advance_ns >> UNIT) as u32;
        }
        (self.last_counter, self.last_ns) = (point.counter, point.stamp_ns);
    }

    pub fn can_push(&self, point: Point) -> bool {
        point.counter > self.last_counter && point.stamp_ns >= self.last_ns
    }

    /// Whether a gap has taken far longer than its messages explain.
    pub fn has_paused_before(&self, point: Point) -> bool {
        let steps = point.counter.wrapping_sub(self.last_counter);
        let beyond_ns = elapsed_ns(self.last_ns, point.stamp_ns).saturating_sub(SECOND_NS);
        steps > 1 && self.len() >= FEW && beyond_ns >> UNIT >> 1 > self.reach(steps)
    }

    /// Whether a calendar stamp has run ahead of both the counter and the `passed_ns` on our clock.
    /// It would widen the stretch over times that are still to come.
    pub fn has_leapt_to(&self, point: Point, passed_ns: i64) -> bool {
        let steps = point.counter.wrapping_sub(self.last_counter);
        let beyond_ns = elapsed_ns(self.last_ns, point.stamp_ns).saturating_sub(JITTER_NS);
        self.is_dated
            && self.len() >= FEW
            && beyond_ns > passed_ns.max(0) as u64
            && beyond_ns >> UNIT > self.reach(steps)
    }

    /// Whether a gap was long enough for the sender to reboot and count up to `point` again.
    pub fn may_have_restarted_before(&self, point: Point, silence_ns: u64) -> bool {
        let time_ns = elapsed_ns(self.last_ns, point.stamp_ns).max(silence_ns);
        point.counter.wrapping_sub(self.last_counter) > 1
            && self.len() > 0
            && self.can_send(
                point.counter.saturating_sub(1),
                time_ns.saturating_add(time_ns / 8),
                0,
            )
    }

    /// Adds a later message. Those in a gap are taken to be evenly spaced.
    pub fn push(&mut self, point: Point) {
        let (steps, advance_ns) =
            (point.counter - self.last_counter, elapsed_ns(self.last_ns, point.stamp_ns));
        // Doubling takes the place of a division, which small cores lack.
        while self.interval != MERGED && self.reach(steps) < advance_ns >> UNIT {
            self.interval = self.interval.saturating_add(self.interval / 4 + 1);
        }
        (self.last_counter, self.last_ns) = (point.counter, point.stamp_ns);
    }

    /// Notes that the sender may have gone on unheard for `silence_ns`, or for `most` messages.
    pub fn close(&mut self, silence_ns: u64, most: u32) {
        let mut unseen = 1;
        while unseen < 1 << MOST_UNSEEN && self.reach(unseen) / 2 < silence_ns >> UNIT {
            unseen *= 2;
        }
        self.unseen_after = bit_length(unseen.min(most));
    }

    /// Whether the message can be one of the stretch's, or of those missed just before it.
    pub fn holds(&self, point: Point) -> bool {
        let Point { counter, stamp_ns } = point;
        let is_within = |steps, from_ns, to_ns| {
            from_ns <= to_ns
                && (self.interval == MERGED
                    || elapsed_ns(from_ns, to_ns) >> UNIT <= self.reach(steps))
        };
        if counter < self.first_counter {
            let steps = self.first_counter - counter;
            return self.extends(self.unseen_before, steps, stamp_ns, self.first_ns);
        }
        counter <= self.last_counter
            && is_within(counter - self.first_counter, self.first_ns, stamp_ns)
            && is_within(self.last_counter - counter, stamp_ns, self.last_ns)
    }

    /// Whether the message can be one of those missed just after it, or one that it overtook.
    pub fn borders(&self, point: Point) -> bool {
        let Point { counter, stamp_ns } = point;
        // So few messages may even be of two runs, and say little of what lay around them.
        if self.len() < FEW && stamp_ns <= self.last_ns {
            let was_overtaken = (1..FEW).contains(&self.first_counter.wrapping_sub(counter))
                && self.first_ns.wrapping_sub(stamp_ns) < ERA_NS as i64;
            return was_overtaken || stamp_ns >= self.first_ns;
        }
        let steps = counter.saturating_sub(self.last_counter);
        steps > 0 && self.extends(self.unseen_after, steps, self.last_ns, stamp_ns)
    }

    /// Whether `count` messages at the stretch's mean pace take no longer than `time_ns`. Until it
    /// has a pace of its own, it is given `interval_ns`.
    pub fn can_send(&self, count: u32, time_ns: u64, interval_ns: u64) -> bool {
        let (steps, span_ns) = match self.len() {
            0 => (1, interval_ns),
            steps => (steps, elapsed_ns(self.first_ns, self.last_ns)),
        };
        span_ns.saturating_mul(count.into()) <= time_ns.saturating_mul(steps.into())
    }

    /// How far apart two stretches are in time.
    pub fn distance_ns(&self, other: &Self) -> u64 {
        elapsed_ns(self.last_ns.min(other.last_ns), self.first_ns.max(other.first_ns))
    }

    /// The box around both.
    pub fn merged(&self, other: &Self) -> Self {
        let lowest =
            |stretch: &Self| stretch.first_counter.saturating_sub((1 << stretch.unseen_before) - 1);
        Self {
            first_ns: self.first_ns.min(other.first_ns),
            last_ns: self.last_ns.max(other.last_ns),
            first_counter: lowest(self).min(lowest(other)),
            last_counter: self.last_counter.max(other.last_counter),
            interval: MERGED,
            unseen_before: 0,
            unseen_after: 0,
            is_dated: self.is_dated && other.is_dated,
        }
    }

    pub fn is_merged(&self) -> bool {
        self.interval == MERGED
    }

    /// The longest time that `steps` counters take, in units.
    fn reach(&self, steps: u32) -> u64 {
        u64::from(steps) * (u64::from(self.interval) + 1)
    }

    /// Whether messages that nobody saw could have taken this time, at about the stretch's pace.
    fn extends(&self, unseen: u8, steps: u32, from_ns: i64, to_ns: i64) -> bool {
        let time = elapsed_ns(from_ns, to_ns) >> UNIT;
        // A single message shows no pace, so any up to a second will do.
        let (least, most) = if self.len() == 0 {
            (0, u64::from(steps) * (SECOND_NS >> UNIT))
        } else {
            (self.reach(steps) / 4, self.reach(steps))
        };
        steps >> unseen == 0 && from_ns <= to_ns && least <= time && time / 2 <= most
    }
}

const fn bit_length(count: u32) -> u8 {
    (if count.bit_width() < MOST_UNSEEN { count.bit_width() } else { MOST_UNSEEN }) as u8
}
