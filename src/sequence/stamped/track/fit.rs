//! The first half of the rule: is this message in step with the last accepted one?

use super::super::delay::with_drift;
use super::super::past::Seen;
use super::super::{JITTER_NS, Numbering, STEP_NS, Sighting};
use super::Track;
use crate::sequence::Arrival;
use crate::time::elapsed_ns;

/// How a message follows the last accepted one.
pub(super) enum Fit {
    /// Its stamp fits the time that has passed.
    InStep,
    /// It has the next counter, and one of the two clocks has stepped.
    ClockStep,
    Break,
}

impl Track {
    pub(super) fn fit(
        &self,
        message: &Sighting,
        ahead: i64,
        seen: Seen,
        numbering: &Numbering,
        arrival: &Arrival,
    ) -> Fit {
        let point = message.point;
        let advance_ns = elapsed_ns(self.present.last_ns, point.stamp_ns);
        let passed_ns = self.delay.since_due_ns(arrival).max(0) as u64;
        let early_ns = advance_ns.saturating_sub(with_drift(passed_ns));
        // A delay that the last message had too is no sign of a copy.
        let since_heard_ns = passed_ns.min(elapsed_ns(self.heard_ns, message.arrived_ns));
        let late_ns = since_heard_ns.saturating_sub(with_drift(advance_ns));
        let has_fallen = point.stamp_ns < self.present.last_ns;
        // Where the message may be a copy, it must come just when a live one would.
        let jitter_ns = STEP_NS.min(self.present.interval_ns() + JITTER_NS);
        let is_near = late_ns <= STEP_NS || advance_ns <= STEP_NS.max(self.present.interval_ns());
        let is_punctual = early_ns <= jitter_ns && is_near;
        let undoes_damage = !numbering.is_protected
            && self.jumps > 0
            && point.counter.wrapping_sub(self.before_jump).wrapping_sub(1) < 4;

        let could_send = |count: u32, time_ns: u64| {
            self.present.can_send(count, time_ns.saturating_mul(2).saturating_add(JITTER_NS), 0)
        };

        let is_in_step = !has_fallen
            && match (ahead, seen) {
                (1, _) => early_ns <= STEP_NS && (seen == Seen::Never || is_near),
                (2.., Seen::Never) => early_ns <= STEP_NS + self.delay.learnt_ns,
                (2.., _) => is_punctual && could_send((ahead - 1) as u32, advance_ns),
                _ if advance_ns == 0 => false,
                _ if undoes_damage => is_punctual,
                (_, Seen::Never) => {
                    early_ns <= STEP_NS && could_send(point.counter.saturating_sub(1), passed_ns)
                }
                _ => false,
            };
        if seen == Seen::Dated || late_ns > 2 * jitter_ns && self.candidates.claims(message) {
            Fit::Break
        } else if is_in_step {
            Fit::InStep
        } else if ahead == 1 && !self.has_rebooted && seen <= Seen::Nearly {
            Fit::ClockStep
        } else {
            Fit::Break
        }
    }

    /// Whether the message is as fresh as the last one and yet goes on from other messages than
    /// that, as when two senders take turns under one ID.
    pub(super) fn suggests_twin(&self, message: &Sighting, ahead: i64, seen: Seen) -> bool {
        let Sighting { point, .. } = *message;
        let follows = |counter: u32| point.counter == counter.wrapping_add(1);
        ahead != 1
            && seen <= Seen::Nearly
            && (0..STEP_NS as i64).contains(&point.stamp_ns.wrapping_sub(self.present.last_ns))
            && (self.jumps > 1 && follows(self.before_jump)
                || self.was_interleaved && follows(self.last_refused))
    }
}
