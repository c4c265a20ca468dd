//! One sender's sequence: does this message go on from the last, or is it a break?

use super::candidate::{Alibi, Candidates};
use super::delay::{Delay, Timeliness, with_drift};
use super::past::{Past, Seen};
use super::stretch::{Point, Stretch, is_dated};
use super::{JITTER_NS, Numbering, STEP_NS, Sighting};
use crate::sequence::{Arrival, Wait};
use crate::time::elapsed_ns;
use crate::{CheckStatus, Hint, Status, Verdict};

/// A run that nothing explains is believed at this length at the latest: no gateway loops as many.
const LONGEST_LOOP: u32 = 8_192;
/// Where memory is coarse, only a run that misses fewer counters than this gets the benefit of it.
const SHORT_LOSS: u32 = 64;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Track {
    /// Whether the next counter, in step, is all that there is to check.
    is_plain: bool,
    has_heard: bool,
    /// Whether the counter has ever gone back, so that a former run can hold the next one.
    has_rebooted: bool,
    /// How many of the last accepted messages in a row did not have the next counter.
    jumps: u8,
    /// The counter before the last accepted message.
    before_jump: u32,
    counter: u64,
    /// When the last accepted message came.
    pub heard_ns: i64,
    present: Stretch,
    delay: Delay,
    /// Messages that were missed or came too late since the last usable one.
    unreported: u64,
    /// The fingerprint of the present stretch's first message.
    opening: u32,
    /// Whether the next usable message must say that the sender has started anew.
    owes_restart: bool,
    /// Whether a message has been accepted since the last that was refused, and that one's counter.
    was_interleaved: bool,
    last_refused: u32,
    past: Past,
    candidates: Candidates,
}

/// What is kept of a sender that has lost its slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    /// The boxes around its dated stretches, and around the others.
    pub dated: Option<Stretch>,
    undated: Option<Stretch>,
    counter: u64,
    stamp_ns: i64,
    heard_ns: i64,
    opening: u16,
    has_looped: bool,
}

impl Summary {
    pub const NONE: Self = Self {
        dated: None,
        undated: None,
        counter: 0,
        stamp_ns: 0,
        heard_ns: 0,
        opening: 0,
        has_looped: false,
    };
}

/// How a message follows the last accepted one.
enum Fit {
    /// Its stamp fits the time that has passed.
    InStep,
    /// It has the next counter, and one of the two clocks has stepped.
    ClockStep,
    Break,
}

impl Track {
    pub const UNHEARD: Self = Self {
        is_plain: false,
        has_heard: false,
        has_rebooted: false,
        jumps: 0,
        before_jump: 0,
        counter: 0,
        heard_ns: 0,
        present: Stretch::NONE,
        delay: Delay::new(0),
        unreported: 0,
        opening: 0,
        owes_restart: false,
        was_interleaved: false,
        last_refused: 0,
        past: Past::NONE,
        candidates: Candidates::NONE,
    };

    /// Forgets the sender. `was_used` says that the slot has been another's.
    pub fn clear(&mut self, was_used: bool) {
        (self.is_plain, self.has_heard, self.has_rebooted) = (false, false, false);
        (self.jumps, self.unreported, self.owes_restart) = (0, 0, was_used);
        self.last_refused = u32::MAX;
        self.past.clear();
        self.candidates.clear();
    }

    pub fn summary(&self) -> Summary {
        let all = |is_dated| {
            let stretches = self.past.stretches().iter().chain([&self.present]).copied();
            stretches.filter(|stretch| stretch.is_dated == is_dated).reduce(|a, b| a.merged(&b))
        };
        Summary {
            dated: all(true),
            undated: all(false),
            counter: self.counter,
            stamp_ns: self.present.last_ns,
            heard_ns: self.heard_ns,
            opening: self.opening as u16,
            has_looped: self.past.has_ended_at(self.end()),
        }
    }

    /// Takes up a sender that has been here before.
    pub fn resume(&mut self, summary: &Summary) {
        let last = Point { counter: summary.counter as u32, stamp_ns: summary.stamp_ns };
        (self.has_heard, self.counter, self.heard_ns) = (true, summary.counter, summary.heard_ns);
        (self.delay, self.opening) = (Delay::new(summary.heard_ns), summary.opening.into());
        self.present = Stretch::new(last, 0, false);
        for stretch in [summary.dated, summary.undated].iter().flatten() {
            if stretch.last() == last && !stretch.is_merged() {
                self.present = *stretch;
            } else {
                self.past.push(stretch, last.stamp_ns);
                self.has_rebooted = true;
            }
        }
        self.past.mark(if summary.has_looped { self.end() } else { 0 }, self.opening);
    }

    /// Takes the next message of a healthy stream. Anything else is left to [`Self::place`].
    #[inline(always)]
    pub fn pass(&mut self, counter: u64, stamp_ns: i64, arrival: &Arrival) -> bool {
        let advance_ns = stamp_ns.wrapping_sub(self.present.last_ns) as u64;
        let since_due_ns = self.delay.since_due_ns(arrival) as u64;
        let passes = self.is_plain
            && counter == self.counter.wrapping_add(1)
            && counter as u32 != 0
            && (advance_ns | since_due_ns) >> 41 == 0
            && advance_ns <= since_due_ns + STEP_NS
            && self.delay.pass(advance_ns, since_due_ns, arrival);
        if passes {
            self.present.push_next(Point { counter: counter as u32, stamp_ns }, advance_ns);
            (self.counter, self.heard_ns) = (counter, arrival.monotonic_ns);
        }
        passes
    }

    /// Finishes the verdict of an intact message, and says whether the sequence has moved on to it.
    pub fn place(
        &mut self,
        numbering: &Numbering,
        crc: u32,
        arrival: &Arrival,
        verdict: &mut Verdict,
    ) -> bool {
        let point = Point { counter: verdict.counter as u32, stamp_ns: verdict.timestamp_ns };
        let message = Sighting {
            point,
            arrived_ns: arrival.monotonic_ns,
            fingerprint: point.fingerprint(crc),
            is_dated: is_dated(point.stamp_ns, arrival.now_ns),
        };
        let due = self.counter.wrapping_add(1) & numbering.top;
        let (ahead, due) = if self.has_heard {
            ((numbering.distance)(self.counter, verdict.counter), due)
        } else {
            (1, verdict.counter)
        };

        if !self.has_heard {
            self.begin(&message, arrival);
        } else {
            // Our own clock may have been set since the stretch began.
            let last_due_ns = arrival.now_ns.wrapping_sub(self.delay.since_due_ns(arrival));
            self.present.is_dated |= is_dated(self.present.last_ns, last_due_ns);
            let seen = self.past.seen(point).max(Seen::on(&self.present, point));
            if self.suggests_twin(&message, ahead, seen) {
                verdict.hint = Hint::SharedIdentity;
            }
            match self.fit(&message, ahead, seen, numbering, arrival) {
                Fit::InStep => self.go_on(&message, ahead, arrival),
                Fit::ClockStep => self.step_clock(&message, arrival),
                Fit::Break => {
                    if let Err(status) = self.probation(&message, ahead, seen, arrival) {
                        (self.is_plain, self.was_interleaved) = (false, false);
                        self.last_refused = point.counter;
                        verdict.refuse_sequence(status, due, seen > Seen::Nearly);
                        return false;
                    }
                }
            }
        }

        self.jumps = if ahead == 1 { 0 } else { self.jumps.saturating_add(1) };
        self.before_jump = self.counter as u32;
        (self.counter, self.heard_ns) = (verdict.counter, arrival.monotonic_ns);
        self.has_rebooted |= ahead <= 0;
        self.was_interleaved = true;
        self.candidates.clear();
        self.release(due, arrival, verdict);
        true
    }

    fn end(&self) -> u32 {
        self.present.last().fingerprint(0)
    }

    /// Whether the message is as fresh as the last one and yet goes on from other messages than
    /// that, as when two senders take turns under one ID.
    fn suggests_twin(&self, message: &Sighting, ahead: i64, seen: Seen) -> bool {
        let Sighting { point, .. } = *message;
        let follows = |counter: u32| point.counter == counter.wrapping_add(1);
        ahead != 1
            && seen <= Seen::Nearly
            && (0..STEP_NS as i64).contains(&point.stamp_ns.wrapping_sub(self.present.last_ns))
            && (self.jumps > 1 && follows(self.before_jump)
                || self.was_interleaved && follows(self.last_refused))
    }

    fn fit(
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
        let late_ns = passed_ns.saturating_sub(with_drift(advance_ns));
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
        if late_ns > 2 * jitter_ns && self.candidates.claims(message) {
            Fit::Break
        } else if is_in_step {
            Fit::InStep
        } else if ahead == 1 && !self.has_rebooted && seen <= Seen::Nearly {
            Fit::ClockStep
        } else {
            Fit::Break
        }
    }

    /// Takes a sender's first message. Nothing says yet how long its messages usually take, so after
    /// a silence that tripped the watchdog it counts as late as it can be.
    fn begin(&mut self, message: &Sighting, arrival: &Arrival) {
        let age_ns = message.is_dated.then(|| elapsed_ns(message.point.stamp_ns, arrival.now_ns));
        let late_ns = match arrival.wait {
            Wait::AtMost(most_ns) => age_ns.unwrap_or(most_ns).min(most_ns),
            Wait::Unknown => age_ns.unwrap_or(0),
            Wait::Exactly(_) => 0,
        };
        self.delay.restart(late_ns.min(arrival.after_silence_ns), arrival);
        self.present = Stretch::new(message.point, message.point.counter, message.is_dated);
        (self.has_heard, self.opening) = (true, message.fingerprint);
        self.past.mark(0, self.opening);
    }

    fn go_on(&mut self, message: &Sighting, ahead: i64, arrival: &Arrival) {
        let (point, interval_ns) = (message.point, elapsed_ns(self.heard_ns, message.arrived_ns));
        // Stamps that have never moved come from a sender without a clock, and show no delay.
        if point.stamp_ns == self.present.first_ns && self.past.stretches().is_empty() {
            self.delay.restart(0, arrival);
        }
        self.delay.advance(elapsed_ns(self.present.last_ns, point.stamp_ns), interval_ns, arrival);
        let missed = ahead.max(1) as u64 - 1;
        if ahead > 0 && self.present.can_push(point) && !self.present.has_paused_before(point) {
            self.present.push(point);
        } else {
            let unseen = if ahead > 0 { missed as u32 } else { u32::MAX };
            let stretch = Stretch::new(point, unseen.min(point.counter), message.is_dated);
            self.turn(&stretch, message.fingerprint, interval_ns, unseen);
        }
        self.unreported = self.unreported.saturating_add(missed);
        self.owes_restart |= ahead <= 0;
    }

    /// The stamp says nothing of the delay here, so that is taken to be what it was.
    fn step_clock(&mut self, message: &Sighting, arrival: &Arrival) {
        let since_due_ns = self.delay.since_due_ns(arrival).max(0) as u64;
        let interval_ns = elapsed_ns(self.heard_ns, message.arrived_ns);
        let usual_ns = if arrival.after_silence_ns == 0 { interval_ns } else { 0 };
        self.delay.restart(since_due_ns.saturating_sub(usual_ns), arrival);
        self.turn(&Stretch::new(message.point, 0, message.is_dated), message.fingerprint, 0, 0);
    }

    /// Ends the present stretch, after which up to `most_unseen` messages in `silence_ns` may have
    /// been missed, and goes on with `next`.
    fn turn(&mut self, next: &Stretch, opening: u32, silence_ns: u64, most_unseen: u32) {
        self.past.mark(self.end(), opening);
        self.present.close(silence_ns, most_unseen);
        self.past.push(&self.present, next.last_ns);
        (self.present, self.opening) = (*next, opening);
    }

    /// Follows a break, and adopts its run once that has shown itself to be live.
    fn probation(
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
        let is_loop =
            self.past.has_ended_at(self.end()) && self.past.has_opened_with(message.fingerprint);
        let candidate = self.candidates.follow(message, alibi, is_loop);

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

        let (stretch, opening) = (candidate.stretch, candidate.opening);
        let refused = u64::from(candidate.count) - 1;
        let missed = if went_on { refused + u64::from(since_last) } else { refused };
        self.unreported = self.unreported.saturating_add(missed);
        (self.owes_restart, self.has_rebooted) = (true, self.has_rebooted || rebooted && !went_on);
        self.turn(&stretch, opening, silence_ns, if went_on { since_last } else { u32::MAX });
        // Its pace has shown that it is not being read in a rush, but not that nothing waits.
        let was_late = !self.delay.is_settled() || arrival.after_silence_ns != 0;
        let late_ns = if was_late && arrival.may_be_backlog() { silence_ns } else { 0 };
        self.delay.restart(late_ns, arrival);
        Ok(())
    }

    /// Gives the verdict on a new message, which is usable unless it has waited too long.
    fn release(&mut self, due: u64, arrival: &Arrival, verdict: &mut Verdict) {
        let timeliness = self.delay.judge(self.present.last_ns, self.present.is_dated, arrival);
        self.is_plain = self.delay.is_settled() && self.jumps == 0;
        if let Timeliness::Late(waited_ns, is_steady) = timeliness {
            (self.is_plain, self.unreported) = (false, self.unreported.saturating_add(1));
            verdict.refuse(Status::WaitedTooLong, arrival.max_wait_ns, waited_ns);
            verdict.hint = if is_steady { Hint::SteadyDelay } else { Hint::None };
            return;
        }
        verdict.gap = core::mem::take(&mut self.unreported);
        if core::mem::take(&mut self.owes_restart) {
            verdict.off_sequence(Status::Restarted, CheckStatus::Ok, due);
        } else if verdict.gap > 0 {
            let first_missing =
                if due == verdict.counter { due.wrapping_sub(verdict.gap) } else { due };
            verdict.off_sequence(Status::SequenceGap, CheckStatus::Ok, first_missing);
        } else {
            verdict.conclude(Status::Ok, CheckStatus::Ok);
        }
    }
}
