//! One sender's sequence: does this message go on from the last, or is it a break?

mod fit;
mod probation;
mod summary;

pub(super) use summary::Summary;

use super::candidate::Candidates;
use super::delay::{Delay, Timeliness};
use super::past::{Past, Seen};
use super::stretch::{Point, Stretch, is_dated};
use super::{JITTER_NS, Numbering, Sighting};
use crate::sequence::{Arrival, Wait};
use crate::time::elapsed_ns;
use crate::{CheckStatus, Hint, Status, Verdict};
use fit::Fit;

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
    /// How far the stamps have lately run ahead of our clock.
    lead_ns: u32,
    /// The counter of the last refused message, and whether one has been accepted since.
    last_refused: u32,
    was_interleaved: bool,
    /// Whether a loop has shown since the last accepted message, and whether it holds a boot.
    has_seen_loop: bool,
    loops_boots: bool,
    /// Whether the present stretch began with a step of a clock, which may be taken back.
    has_stepped: bool,
    /// Whether the next usable message must say that the sender has started anew.
    owes_restart: bool,
    past: Past,
    candidates: Candidates,
}

impl Track {
    /// The plain path takes intervals of fewer bits than this, in nanoseconds: up to 2 s.
    const PLAIN_BITS: u32 = 31;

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
        owes_restart: false,
        was_interleaved: false,
        last_refused: 0,
        lead_ns: 0,
        has_seen_loop: false,
        loops_boots: false,
        has_stepped: false,
        past: Past::NONE,
        candidates: Candidates::NONE,
    };

    /// Forgets the sender. `was_used` says that the slot has been another's.
    pub fn clear(&mut self, was_used: bool) {
        (self.is_plain, self.has_heard, self.has_rebooted) = (false, false, false);
        (self.jumps, self.unreported, self.owes_restart) = (0, 0, was_used);
        (self.last_refused, self.lead_ns) = (u32::MAX, 0);
        (self.has_seen_loop, self.loops_boots, self.has_stepped) = (false, false, false);
        self.past.clear();
        self.candidates.clear();
    }

    /// Takes the next message of a healthy stream. Anything else is left to [`Self::place`].
    #[inline(always)]
    pub fn pass(&mut self, counter: u64, stamp_ns: i64, arrival: &Arrival) -> bool {
        if !self.is_plain || counter != self.counter.wrapping_add(1) || counter as u32 == 0 {
            return false;
        }
        let advance_ns = stamp_ns.wrapping_sub(self.present.last_ns) as u64;
        let since_due_ns = self.delay.since_due_ns(arrival) as u64;
        if (advance_ns | since_due_ns) >> Self::PLAIN_BITS != 0 {
            return false;
        }
        let lead_ns = self.lead_after(advance_ns as u32, since_due_ns as u32);
        let passes = lead_ns <= JITTER_NS as u32
            && self.delay.pass(advance_ns as u32, since_due_ns as u32, arrival);
        if passes {
            self.lead_ns = lead_ns;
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
            let (fit, lead_ns) = self.fit(&message, ahead, seen, numbering, arrival);
            match fit {
                Fit::InStep => self.go_on(&message, ahead, seen, arrival),
                Fit::ClockStep => self.step_clock(&message, arrival),
                Fit::Contested | Fit::Break => {
                    if let Err(status) = self.probation(&message, ahead, seen, fit, arrival) {
                        self.note_refusal(&message, ahead, status);
                        verdict.refuse_sequence(status, due, seen > Seen::Nearly);
                        return false;
                    }
                }
            }
            let lead_ns = if fit == Fit::InStep { self.delay.take_back(lead_ns) } else { 0 };
            self.lead_ns = if seen == Seen::Never { 0 } else { lead_ns as u32 };
        }

        self.jumps = if ahead == 1 { 0 } else { self.jumps.saturating_add(1) };
        self.before_jump = self.counter as u32;
        (self.counter, self.heard_ns) = (verdict.counter, arrival.monotonic_ns);
        self.has_rebooted |= ahead <= 0;
        (self.was_interleaved, self.has_seen_loop, self.loops_boots) = (true, false, false);
        self.candidates.clear();
        self.release(due, arrival, verdict);
        true
    }

    fn note_refusal(&mut self, message: &Sighting, ahead: i64, status: Status) {
        // It may be a wild reading, whose copy must not pass when its time has come.
        if ahead == 1 && self.was_interleaved {
            self.past.mark_end(message.point);
        }
        if status == Status::RepeatedRun {
            self.has_seen_loop = true;
            self.loops_boots |= self.past.has_booted_with(message.boot());
        }
        (self.is_plain, self.was_interleaved) = (false, false);
        self.last_refused = message.point.counter;
    }

    /// Takes a sender's first message. Nothing says yet how long its messages usually take, so after
    /// a silence that tripped the watchdog it counts as late as it can be.
    fn begin(&mut self, message: &Sighting, arrival: &Arrival) {
        let age_ns = message.is_dated.then(|| elapsed_ns(message.point.stamp_ns, arrival.now_ns));
        let late_ns = match arrival.wait {
            Wait::AtMost(most_ns) => age_ns.unwrap_or(most_ns).min(most_ns),
            Wait::Unknown => age_ns.unwrap_or(u64::MAX),
            Wait::Exactly(_) => 0,
        };
        self.delay.restart(late_ns.min(arrival.after_silence_ns), arrival);
        self.present = Stretch::new(message.point, message.point.counter, message.is_dated);
        self.has_heard = true;
        self.past.mark_boot(message.boot());
    }

    fn go_on(&mut self, message: &Sighting, ahead: i64, seen: Seen, arrival: &Arrival) {
        let (point, interval_ns) = (message.point, elapsed_ns(self.heard_ns, message.arrived_ns));
        let has_leapt = self.present.has_leapt_to(point, self.delay.since_due_ns(arrival));
        // Stamps that have never moved come from a sender without a clock, and show no delay.
        if point.stamp_ns == self.present.first_ns && self.past.stretches().is_empty() {
            self.delay.restart(0, arrival);
        }
        self.delay.advance(elapsed_ns(self.present.last_ns, point.stamp_ns), interval_ns, arrival);
        if let Some(candidate) = self.candidates.before(message) {
            self.delay.inherit(candidate.pace);
        }
        // A former run that takes over unnoticed must be known when a loop brings it again.
        let refused = self.candidates.latest();
        if refused.count > 0
            && refused.is_other_run
            && refused.stretch.last_counter.wrapping_add(1) == point.counter
            && seen > Seen::Nearly
        {
            self.past.mark_end(self.present.last());
            self.past.mark_boot(refused.boot());
        }
        let missed = ahead.max(1) as u64 - 1;
        let is_same_run = ahead > 0 && !self.present.may_have_restarted_before(point, interval_ns);
        let boot = message.boot();
        let is_straight = !has_leapt && !self.present.has_paused_before(point);
        if is_same_run && self.present.can_push(point) && is_straight {
            if ahead > 1 && seen > Seen::Nearly {
                self.past.mark_boot(boot);
            }
            self.present.push(point);
        } else {
            let unseen = if is_same_run { missed as u32 } else { u32::MAX };
            let stretch = Stretch::new(point, unseen.min(point.counter), message.is_dated);
            self.turn(
                &stretch,
                boot,
                interval_ns,
                if ahead > 0 { missed as u32 } else { u32::MAX },
            );
        }
        self.unreported = self.unreported.saturating_add(missed);
        self.owes_restart |= ahead <= 0;
        self.has_stepped &= ahead > 0;
    }

    /// The stamp says nothing of the delay here, so that is taken to be what it was.
    fn step_clock(&mut self, message: &Sighting, arrival: &Arrival) {
        let since_due_ns = self.delay.since_due_ns(arrival).max(0) as u64;
        let interval_ns = elapsed_ns(self.heard_ns, message.arrived_ns);
        let usual_ns = if arrival.after_silence_ns == 0 { interval_ns } else { 0 };
        self.delay.restart(since_due_ns.saturating_sub(usual_ns), arrival);
        self.has_stepped = true;
        self.turn(&Stretch::new(message.point, 0, message.is_dated), message.boot(), 0, 0);
    }

    /// Ends the present stretch, after which up to `most_unseen` messages in `silence_ns` may have
    /// been missed, and goes on with `next`.
    fn turn(&mut self, next: &Stretch, boot: u32, silence_ns: u64, most_unseen: u32) {
        self.past.mark_end(self.present.last());
        self.past.mark_boot(boot);
        self.present.close(silence_ns, most_unseen);
        self.past.push(&self.present, next.last_ns);
        self.present = *next;
    }

    /// Gives the verdict on a new message, which is usable unless it has waited too long.
    fn release(&mut self, due: u64, arrival: &Arrival, verdict: &mut Verdict) {
        let timeliness = self.delay.judge(self.present.last_ns, self.present.is_dated, arrival);
        let may_meet_copy = self.present.is_dated && self.past.lies_ahead_of(self.present.last());
        self.is_plain = self.delay.is_settled() && self.jumps == 0 && !may_meet_copy;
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
