//! The second half of the rule: when is a run of refused messages adopted?

use super::super::candidate::{Alibi, Candidate, TOO_SHORT};
use super::super::past::Seen;
use super::super::stretch::Stretch;
use super::super::{SHORT_LOSS, STEP_NS, Sighting};
use super::Track;
use super::fit::Fit;
use crate::Status;
use crate::sequence::Arrival;
use crate::time::elapsed_ns;

/// A run that nothing explains is believed at this length at the latest: no gateway loops as many.
const LONGEST_LOOP: u32 = 8_192;
/// A clock that is off by no more than this has been adjusted rather than set.
const SMALL_STEP_NS: u64 = 3 * STEP_NS;

/// What a candidate says that the sender has done.
struct Story {
    went_on: bool,
    rebooted: bool,
    has_stepped: bool,
    is_plausible: bool,
}

impl Track {
    /// Follows a break, and adopts its run once that has shown itself to be live.
    pub(super) fn probation(
        &mut self,
        message: &Sighting,
        ahead: i64,
        seen: Seen,
        fit: Fit,
        arrival: &Arrival,
    ) -> Result<(), Status> {
        let (point, last) = (message.point, self.present.last());
        let since_due_ns = self.delay.since_due_ns(arrival);
        let step_ns = point.stamp_ns.abs_diff(last.stamp_ns.saturating_add(since_due_ns));
        // How far the sender's clock must have stepped, beyond what an oscillator drifts.
        let step_ns = step_ns.saturating_sub(since_due_ns.max(0) as u64 >> 5);
        self.follow(message, ahead, seen, fit, step_ns, since_due_ns);
        let candidate = self.candidates.latest();
        let Story { went_on, rebooted, has_stepped, is_plausible } =
            self.story(candidate, seen, step_ns, arrival);

        let is_echo = candidate.is_echo && ahead < 0 && point.stamp_ns <= last.stamp_ns;
        if point == last && ahead == 0 {
            return Err(Status::Duplicate);
        } else if is_echo || candidate.is_loop && seen != Seen::Never {
            return Err(Status::RepeatedRun);
        } else if !is_plausible {
            return Err(if ahead == 0 { Status::Duplicate } else { Status::OutOfOrder });
        } else if !candidate.keeps_pace {
            return Err(Status::Probation);
        }

        let Alibi { silence_ns, since_last, .. } = candidate.alibi;
        let refused = u64::from(candidate.count) - 1;
        let missed = if went_on { refused + u64::from(since_last) } else { refused };
        self.unreported = self.unreported.saturating_add(missed);
        (self.owes_restart, self.has_stepped) = (true, has_stepped);
        self.has_rebooted |= rebooted && !went_on;
        let most_unseen = if went_on { since_last } else { u32::MAX };
        let (stretch, boot, pace) = (candidate.stretch, candidate.boot(), candidate.pace);
        self.turn(&stretch, boot, silence_ns, most_unseen);
        // Its pace has shown that it is not being read in a rush, but not that nothing waits.
        let was_late = !self.delay.is_settled() || arrival.after_silence_ns != 0;
        let late_ns = if was_late && arrival.may_be_backlog() { silence_ns } else { 0 };
        self.delay.restart(late_ns, arrival);
        self.delay.inherit(pace);
        Ok(())
    }

    /// Adds the message to its candidate, and notes what it shows of that.
    fn follow(
        &mut self,
        message: &Sighting,
        ahead: i64,
        seen: Seen,
        fit: Fit,
        step_ns: u64,
        since_due_ns: i64,
    ) {
        let (point, present, past) = (message.point, &self.present, &self.past);
        let silence_ns = u64::try_from(since_due_ns).unwrap_or(u64::MAX);
        // A clock that has risen through zero shows no uptime.
        let is_since_boot =
            (point.stamp_ns | present.first_ns) >= 0 && point.stamp_ns as u64 <= silence_ns;
        let alibi = Alibi {
            silence_ns,
            since_boot: if is_since_boot { 0 } else { point.counter.saturating_sub(1) },
            since_last: u32::try_from(ahead.wrapping_sub(1)).unwrap_or(u32::MAX),
        };

        // A slower path goes through the breaks that the sender went through, and so does a loop.
        let before = self.candidates.latest();
        let is_past_an_end = before.count > 0 && before.has_met_end && !before.has_met_last;
        let was_replay = past.has_ended_at(present.last());
        let boots_again = (is_past_an_end || was_replay || self.loops_boots)
            && past.has_booted_with(message.boot());
        // A loop may hold several stretches. Only a reboot gets out of it along a former one.
        let stays_in_loop = (was_replay
            || self.has_seen_loop
            || point == present.first()
            || past.has_begun_at(point))
            && seen > Seen::Nearly
            && point.counter > SHORT_LOSS
            && step_ns > u64::from(self.lead_ns) + present.interval_ns();
        // A slower path also brings the first messages of a boot that the quicker one has lost.
        let is_echo = is_past_an_end
            && past.stretches().last().is_some_and(|latest| before.stretch.holds(latest.last()))
            && before.has_kept_pace(message.arrived_ns.wrapping_sub(since_due_ns))
            && (point.counter.saturating_add(1)..=SHORT_LOSS).contains(&present.first_counter)
            && present.holds(point);

        let candidate = self.candidates.follow(message, alibi, boots_again || stays_in_loop);
        let is_last = point == present.last();
        let ends_here = |stretch: &Stretch| stretch.is_dated && stretch.last() == point;
        candidate.is_replay |= ends_here(present) || past.stretches().iter().any(ends_here);
        candidate.is_other_run = !is_last && (ahead >= 0 || point.stamp_ns > present.last_ns);
        candidate.has_met_last |= is_last;
        candidate.has_met_end |= !is_last && past.has_ended_at(point);
        candidate.is_echo |= is_echo && candidate.count == 1;
        candidate.is_echo &=
            point.counter != present.first_counter || point.stamp_ns == present.first_ns;
        candidate.was_interleaved |=
            self.was_interleaved && point.counter == self.last_refused.wrapping_add(1);
        if fit == Fit::Contested {
            candidate.note_on_time();
        } else if seen == Seen::Dated {
            candidate.doubt();
        }
        // Even if it is refused now, it may pass for a boot on a loop's next pass, after more silence.
        if candidate.count == TOO_SHORT + 1 && seen == Seen::Undated {
            self.past.mark_boot(candidate.boot());
        }
    }

    /// Whether the sender can have got from the last accepted message to the candidate.
    fn story(&self, candidate: &Candidate, seen: Seen, step_ns: u64, arrival: &Arrival) -> Story {
        let (present, stamp_ns) = (&self.present, candidate.stretch.last_ns);
        let Alibi { silence_ns, since_boot, since_last } = candidate.alibi;
        let advance_ns = elapsed_ns(present.last_ns, candidate.stretch.first_ns);
        // The silence was longer than it seems if our only clock has stepped back a little, or if a
        // quicker path has taken a delay away.
        let we_may_have_stepped = arrival.monotonic_ns == arrival.now_ns
            && !candidate.was_interleaved
            && (1..=silence_ns.saturating_add(SMALL_STEP_NS)).contains(&advance_ns);
        let learnt_ns = 3 * self.delay.learnt_ns.min(advance_ns) / 2;
        let is_small_step = step_ns <= SMALL_STEP_NS + learnt_ns;
        let learnt_ns = if is_small_step { learnt_ns } else { 0 };
        let slack_ns = if we_may_have_stepped { SMALL_STEP_NS } else { 0 } + learnt_ns;
        let went_on = candidate.fits(since_last, slack_ns, present.interval_ns() / 2);
        let rebooted = candidate.fits(since_boot, 0, present.interval_ns() / 2);
        let never_paused = silence_ns
            <= (u64::from(since_last) + 2)
                .saturating_mul(present.interval_ns())
                .saturating_add(self.delay.learnt_ns);
        // A clock's first leap, from a line of its own right onto a former one, is taken for a replay.
        let may_be_step =
            is_small_step || self.has_stepped || self.past.seen(present.last()) > Seen::Nearly;
        let is_our_time = stamp_ns.abs_diff(arrival.now_ns) <= STEP_NS;
        let outlasts = u32::from(candidate.count) > present.len().min(LONGEST_LOOP) + 4
            && !candidate.has_met_end;

        let is_explained = match seen {
            Seen::Never if stamp_ns > present.last_ns => true,
            Seen::Never | Seen::Nearly => went_on || rebooted || outlasts,
            Seen::Undated => {
                rebooted || went_on && (never_paused && may_be_step || we_may_have_stepped)
            }
            Seen::Merged => went_on && never_paused && since_last < SHORT_LOSS && is_our_time,
            Seen::Dated => false,
        };
        let is_plausible =
            (is_explained || candidate.was_on_time && seen != Seen::Dated) && !candidate.is_replay;
        Story { went_on, rebooted, has_stepped: went_on && step_ns > learnt_ns, is_plausible }
    }
}
