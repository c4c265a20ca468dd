//! The first half of the rule: is this message in step with the last accepted one?

use super::super::delay::with_drift;
use super::super::past::Seen;
use super::super::stretch::{FEW, Stretch};
use super::super::{JITTER_NS, LEAD_NS, Numbering, STEP_NS, Sighting};
use super::Track;
use crate::sequence::Arrival;
use crate::time::elapsed_ns;

/// How a message follows the last accepted one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    /// Its stamp fits the time that has passed.
    InStep,
    /// It has the next counter, and one of the two clocks has stepped.
    ClockStep,
    /// It comes just when a live one would, but also goes on from a run that was refused.
    Contested,
    Break,
}

impl Track {
    /// How far the stamps have run ahead of our clock, with one that is `advance_ns` further after
    /// `passed_ns`. What an oscillator gains, 1 part in 32, does not add up. The answer
    /// holds for times of [`Self::PLAIN_BITS`].
    #[inline(always)]
    pub(super) fn lead_after(&self, advance_ns: u32, passed_ns: u32) -> u32 {
        self.lead_ns.wrapping_add(advance_ns).saturating_sub(passed_ns.wrapping_add(passed_ns >> 5))
    }

    /// Also gives the lead that the stamps would have with this message.
    pub(super) fn fit(
        &self,
        message: &Sighting,
        ahead: i64,
        seen: Seen,
        numbering: &Numbering,
        arrival: &Arrival,
    ) -> (Fit, u64) {
        let point = message.point;
        let advance_ns = elapsed_ns(self.present.last_ns, point.stamp_ns);
        let passed_ns = self.delay.since_due_ns(arrival).max(0) as u64;
        // After a long silence, the room for drift would take in much of a former run.
        let most_drift_ns = if seen == Seen::Never { u64::MAX } else { STEP_NS - LEAD_NS };
        let with_drift = |time_ns| with_drift(time_ns).min(time_ns.saturating_add(most_drift_ns));
        let early_ns = advance_ns.saturating_sub(with_drift(passed_ns));
        let lead_ns = match (advance_ns | passed_ns) >> Self::PLAIN_BITS {
            0 => self.lead_after(advance_ns as u32, passed_ns as u32).into(),
            _ => early_ns,
        };
        // A delay that the last message had too is no sign of a copy.
        let since_heard_ns = passed_ns.min(elapsed_ns(self.heard_ns, message.arrived_ns));
        let jitter_ns = LEAD_NS.min(self.present.interval_ns() + JITTER_NS);
        let keeps_delay = advance_ns <= since_heard_ns.saturating_add(jitter_ns);
        let late_ns = if keeps_delay { since_heard_ns } else { passed_ns }
            .saturating_sub(with_drift(advance_ns));
        let is_on_time = early_ns.max(late_ns) <= jitter_ns;
        // A message that may be a copy may be a little late too, but not after a gap in a loop.
        let is_near =
            late_ns <= STEP_NS || advance_ns <= STEP_NS.max(2 * self.present.interval_ns());
        let is_credible = lead_ns <= LEAD_NS + self.delay.learnt_ns
            && (is_on_time
                || is_near && (ahead == 1 || !self.has_seen_loop && seen != Seen::Merged));
        let is_punctual = is_credible && early_ns <= jitter_ns;
        let undoes_damage = !numbering.is_protected
            && self.jumps > 0
            && point.counter.wrapping_sub(self.before_jump).wrapping_sub(1) < 4;

        let could_send = |count: u32| {
            let time_ns = advance_ns.min(passed_ns.saturating_add(jitter_ns));
            self.present.can_send(count, time_ns.saturating_mul(2).saturating_add(JITTER_NS), 0)
        };
        let could_restart = could_send(point.counter.saturating_sub(1));

        let is_of_this_run = || {
            let is_before = |stretch: &&Stretch| stretch.last_counter < self.present.first_counter;
            self.has_stepped
                && self
                    .past
                    .stretches()
                    .iter()
                    .filter(is_before)
                    .any(|stretch| stretch.holds(point))
        };
        let is_among_copies = self.has_seen_loop || self.candidates.latest().count > 2;
        // A few dated messages may be late ones, of runs that lie between those we have seen.
        let is_established = !self.present.is_dated || self.present.len() >= FEW;
        let is_known = ahead != 1
            && (self.past.has_ended_at(point)
                || self.past.has_begun_at(point)
                || self.past.has_booted_with(message.boot()));
        let is_in_step = point.stamp_ns >= self.present.last_ns
            && !is_known
            && match (ahead, seen) {
                (1, Seen::Never) => early_ns <= STEP_NS,
                (1, _) => is_credible && early_ns <= LEAD_NS.max(self.present.interval_ns()),
                (2.., Seen::Never) => early_ns <= STEP_NS + self.delay.learnt_ns,
                (2.., _) => {
                    is_punctual && could_send((ahead - 1) as u32)
                        || is_on_time && is_established && (could_restart || seen == Seen::Nearly)
                }
                _ if advance_ns == 0 => false,
                _ if undoes_damage => is_punctual,
                (_, Seen::Never) if !is_among_copies => early_ns <= STEP_NS && could_restart,
                (_, Seen::Never) => is_on_time && could_restart,
                _ => {
                    is_on_time
                        && could_restart
                        && seen != Seen::Merged
                        && !self.present.is_dated
                        && !is_of_this_run()
                }
            };
        let is_claimed = (seen != Seen::Never || !is_on_time)
            && self.candidates.claims(message, ahead, is_on_time);
        let fit = if seen == Seen::Dated {
            Fit::Break
        } else if is_claimed {
            // If a copy has drawn us ahead, the live messages seem that much later.
            let is_due = point.stamp_ns >= self.present.last_ns
                && early_ns.max(late_ns.saturating_sub(self.lead_ns.into())) <= jitter_ns;
            let drawn_ns =
                advance_ns.saturating_add(u64::from(self.lead_ns) + jitter_ns).saturating_mul(2);
            let has_caught_up = ahead > 0 && self.present.can_send((ahead - 1) as u32, drawn_ns, 0);
            if is_due && (is_in_step || has_caught_up) { Fit::Contested } else { Fit::Break }
        } else if is_in_step {
            Fit::InStep
        } else if ahead == 1 && !self.has_rebooted && seen <= Seen::Nearly {
            Fit::ClockStep
        } else {
            Fit::Break
        };
        (fit, lead_ns)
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
