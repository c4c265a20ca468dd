//! The second half of the rule: when is a run of refused messages adopted?

use super::super::candidate::Alibi;
use super::super::past::Seen;
use super::super::stretch::Stretch;
use super::super::{STEP_NS, Sighting};
use super::Track;
use crate::Status;
use crate::sequence::Arrival;

/// A run that nothing explains is believed at this length at the latest: no gateway loops as many.
const LONGEST_LOOP: u32 = 8_192;
/// Where memory is coarse, only a run that misses fewer counters than this gets the benefit of it.
const SHORT_LOSS: u32 = 64;

impl Track {
    /// Follows a break, and adopts its run once that has shown itself to be live.
    pub(super) fn probation(
        &mut self,
        message: &Sighting,
        ahead: i64,
        seen: Seen,
        arrival: &Arrival,
    ) -> Result<(), Status> {
        let (point, present) = (message.point, &self.present);
        let since_due_ns = self.delay.since_due_ns(arrival);
        let silence_ns = u64::try_from(since_due_ns).unwrap_or(u64::MAX);
        let is_since_boot = u64::try_from(point.stamp_ns).is_ok_and(|up_ns| up_ns <= silence_ns);
        let alibi = Alibi {
            silence_ns,
            since_boot: if is_since_boot { 0 } else { point.counter.saturating_sub(1) },
            since_last: u32::try_from(ahead.wrapping_sub(1)).unwrap_or(u32::MAX),
        };
        // A slower path goes through the breaks that the sender went through, and so does a loop.
        let is_echo = self.refused_an_end && !self.was_interleaved;
        let is_loop = (is_echo || self.past.has_ended_at(self.end()))
            && self.past.has_opened_with(message.fingerprint);
        // A loop may hold several stretches. Only a reboot gets out of it along a former one.
        let is_further =
            seen > Seen::Nearly && point.counter > SHORT_LOSS && self.candidates.is_in_loop();
        let candidate = self.candidates.follow(message, alibi, is_loop || is_further);

        let ends_here = |stretch: &Stretch| stretch.is_dated && stretch.last() == point;
        candidate.is_replay |= ends_here(present) || self.past.stretches().iter().any(ends_here);
        candidate.is_other_run |= ahead == 0 && point != present.last();
        candidate.has_met_last |= point == present.last();
        if seen == Seen::Dated {
            candidate.doubt();
        }
        let Alibi { silence_ns, since_boot, since_last } = candidate.alibi;
        let interval_ns = present.interval_ns() / 2;
        // If our only clock has stepped back a little, the silence was longer than it seems.
        let may_have_stepped =
            arrival.monotonic_ns == arrival.now_ns && point.stamp_ns > present.last_ns;
        let slack_ns = if may_have_stepped { 3 * STEP_NS } else { 0 };
        let went_on =
            candidate.fits(since_last, slack_ns + 3 * self.delay.learnt_ns / 2, interval_ns);
        let rebooted = candidate.fits(since_boot, 0, interval_ns);
        let never_paused = silence_ns
            <= (u64::from(since_last) + 2)
                .saturating_mul(present.interval_ns())
                .saturating_add(self.delay.learnt_ns);
        let outlasts = u32::from(candidate.count) > present.len().min(LONGEST_LOOP) + 4;
        let is_plausible = match seen {
            Seen::Never if point.stamp_ns > present.last_ns => true,
            Seen::Never | Seen::Nearly => went_on || rebooted || outlasts,
            Seen::Undated => rebooted || went_on && (never_paused || may_have_stepped),
            Seen::Merged => went_on && never_paused && since_last < SHORT_LOSS,
            Seen::Dated => false,
        } && !candidate.is_replay;

        if point == present.last() && ahead == 0 {
            return Err(Status::Duplicate);
        } else if candidate.is_loop && seen != Seen::Never {
            return Err(Status::RepeatedRun);
        } else if !is_plausible {
            return Err(if ahead == 0 { Status::Duplicate } else { Status::OutOfOrder });
        } else if !candidate.keeps_pace {
            return Err(Status::Probation);
        }

        let (stretch, opening, pace) = (candidate.stretch, candidate.opening, candidate.pace);
        let refused = u64::from(candidate.count) - 1;
        let missed = if went_on { refused + u64::from(since_last) } else { refused };
        self.unreported = self.unreported.saturating_add(missed);
        (self.owes_restart, self.has_rebooted) = (true, self.has_rebooted || rebooted && !went_on);
        self.turn(&stretch, opening, silence_ns, if went_on { since_last } else { u32::MAX });
        // Its pace has shown that it is not being read in a rush, but not that nothing waits.
        let was_late = !self.delay.is_settled() || arrival.after_silence_ns != 0;
        let late_ns = if was_late && arrival.may_be_backlog() { silence_ns } else { 0 };
        self.delay.restart(late_ns, arrival);
        self.delay.inherit(pace);
        Ok(())
    }
}
