//! Refused messages, followed in case they are the sender's new run.

use super::stretch::{FEW, Point, Stretch};
use super::{JITTER_NS, SHORT_LOSS, STEP_NS, Sighting};
use crate::sequence::pace::Pace;
use crate::time::elapsed_ns;

/// Stamps and arrivals may differ by a quarter: room for jitter, but not for half or double speed.
const TOLERANCE: u8 = 2;
/// A candidate has ended once this many other messages have been refused in a row.
const LONGEST_IDLE: u8 = 8;
/// A run of no more messages than this cannot show its pace.
pub(super) const TOO_SHORT: u16 = 4;

/// What the sender must have done while it was silent, if a candidate is its run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Alibi {
    pub silence_ns: u64,
    /// How many messages it sent unheard, if it started again at 1.
    pub since_boot: u32,
    /// The same, if it went on counting. `u32::MAX` if the counter is not ahead.
    pub since_last: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub stretch: Stretch,
    pub alibi: Alibi,
    pub pace: Pace,
    heard_ns: i64,
    /// The fingerprint of its first message.
    opening: u32,
    /// How many messages it has had. 0 marks an unused candidate.
    pub count: u16,
    /// How many refused messages have come since its last one.
    idle: u8,
    /// It began as a run that has been through here before.
    pub is_loop: bool,
    /// It held the very message with which a dated stretch ended.
    pub is_replay: bool,
    /// Its last message was not behind the last accepted one, and so no copy from that one's stretch.
    pub is_other_run: bool,
    /// It had the message at which a former stretch ended.
    pub has_met_end: bool,
    /// It began right after such a run, and may be the present stretch once more.
    pub is_echo: bool,
    /// It was going on while other messages were usable.
    pub was_interleaved: bool,
    /// It had a message that came just when a live one would.
    pub was_on_time: bool,
    /// It had the last accepted message, so that what follows is new.
    pub has_met_last: bool,
    pub keeps_pace: bool,
}

impl Candidate {
    const NONE: Self = Self {
        stretch: Stretch::NONE,
        alibi: Alibi { silence_ns: 0, since_boot: 0, since_last: 0 },
        pace: Pace::new(0, 0),
        heard_ns: 0,
        opening: 0,
        count: 0,
        idle: 0,
        is_loop: false,
        is_replay: false,
        is_other_run: false,
        has_met_end: false,
        is_echo: false,
        was_interleaved: false,
        was_on_time: false,
        has_met_last: false,
        keeps_pace: false,
    };

    /// The fingerprint of its first message if a boot may be first heard with that, or else 0.
    pub fn boot(&self) -> u32 {
        if self.stretch.first_counter <= SHORT_LOSS { self.opening } else { 0 }
    }

    /// Takes a message that came just when a live one would. A long run's pace is judged from there.
    pub fn note_on_time(&mut self) {
        if !core::mem::replace(&mut self.was_on_time, true) && u32::from(self.count) > FEW {
            self.doubt();
        }
    }

    /// Whether it has kept pace all along, as a slow path does. Its alibi counts from `due_ns`.
    pub fn has_kept_pace(&self, due_ns: i64) -> bool {
        let sent_ns = elapsed_ns(self.stretch.first_ns, self.stretch.last_ns);
        sent_ns.abs_diff(elapsed_ns(due_ns, self.heard_ns).saturating_sub(self.alibi.silence_ns))
            <= (sent_ns >> TOLERANCE) + self.stretch.interval_ns()
            && self.stretch.len().saturating_add(1) >= u32::from(self.count)
    }

    /// Starts the probation again at this message.
    pub fn doubt(&mut self) {
        (self.pace, self.keeps_pace) = (Pace::new(self.stretch.last_ns, self.heard_ns), false);
    }

    /// Whether `count` messages at the candidate's pace fit the silence, with half as much to spare.
    /// Until it has a pace of its own, it is given `interval_ns`.
    pub fn fits(&self, count: u32, slack_ns: u64, interval_ns: u64) -> bool {
        let silence_ns = self.alibi.silence_ns;
        let allowed_ns = silence_ns.saturating_add(silence_ns / 2).saturating_add(slack_ns);
        count != u32::MAX && self.stretch.can_send(count, allowed_ns, interval_ns)
    }

    /// How many counters past the candidate's last message this one is, if it can belong to it.
    fn distance_to(&self, point: Point, arrived_ns: i64) -> Option<u32> {
        let steps = point.counter.wrapping_sub(self.stretch.last_counter);
        let belongs =
            steps == 1 || point == self.stretch.last() || self.is_in_step(point, arrived_ns);
        (self.count > 0 && self.idle < LONGEST_IDLE && belongs).then_some(steps)
    }

    fn is_in_step(&self, point: Point, arrived_ns: i64) -> bool {
        let passed_ns = elapsed_ns(self.heard_ns, arrived_ns);
        let advance_ns = elapsed_ns(self.stretch.last_ns, point.stamp_ns);
        let is_close = point.counter.wrapping_sub(self.stretch.last_counter) < FEW;
        self.stretch.can_push(point)
            && advance_ns.saturating_sub(passed_ns) <= self.stretch.interval_ns() + JITTER_NS
            && (is_close || passed_ns.saturating_sub(advance_ns) <= STEP_NS)
    }

    fn push(&mut self, message: &Sighting) {
        let Sighting { point, arrived_ns, is_dated, .. } = *message;
        let advance_ns = elapsed_ns(self.stretch.last_ns, point.stamp_ns);
        let error_ns = advance_ns.abs_diff(elapsed_ns(self.heard_ns, arrived_ns));
        let clocks_stepped =
            !self.stretch.can_push(point) || error_ns > STEP_NS || arrived_ns < self.heard_ns;
        // The first few may have been all that was heard of a boot that did not last.
        let may_be_next_boot = match point.counter.wrapping_sub(self.stretch.last_counter) {
            1 => self.count <= TOO_SHORT && error_ns > advance_ns,
            _ => u32::from(self.count) <= 2 * FEW && error_ns > advance_ns >> TOLERANCE,
        };
        (self.heard_ns, self.count) = (arrived_ns, self.count.saturating_add(1));
        if clocks_stepped {
            self.stretch = Stretch::new(point, 0, is_dated);
            self.doubt();
        } else {
            self.stretch.push(point);
            // A few scattered copies can keep pace by chance.
            let is_enough = self.stretch.len() < FEW || u32::from(self.count) >= FEW;
            self.keeps_pace =
                self.pace.keeps_up(point.stamp_ns, arrived_ns, TOLERANCE) && is_enough;
            if may_be_next_boot {
                self.doubt();
            }
        }
    }

    /// Whether it may be a boot that did not last, so that the same break again shows no loop.
    fn is_false_start(&self) -> bool {
        u32::from(self.count) <= FEW
            && self.boot() != 0
            && !(self.is_loop | self.has_met_last | self.has_met_end)
    }

    /// Which of two candidates is worth more: one that is going on, and otherwise the fresher.
    fn worth(&self) -> (bool, bool, u8) {
        (self.count > 0, self.count > 1 && self.idle < LONGEST_IDLE, !self.idle)
    }
}

/// Two, so that a second path's copies do not push out the run that is on probation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidates([Candidate; 2]);

impl Candidates {
    pub const NONE: Self = Self([Candidate::NONE; 2]);

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|candidate| candidate.count = 0);
    }

    /// Whether the message goes on from a run that is known not to be the present one. It is `ahead`
    /// counters past the last accepted one.
    pub fn claims(&self, message: &Sighting, ahead: i64, is_on_time: bool) -> bool {
        self.0.iter().any(|candidate| {
            let Candidate { count, is_loop, is_other_run, .. } = *candidate;
            // A few copies by chance do not outweigh a message that is on time.
            let is_enough = if is_on_time && ahead > 0 {
                count > 3 && (is_loop || is_other_run) || ahead > 1 && is_loop && is_other_run
            } else {
                is_loop || count > 2 && is_other_run
            };
            let steps = candidate.distance_to(message.point, message.arrived_ns);
            is_enough && !candidate.has_met_last && matches!(steps, Some(1..4))
        })
    }

    /// The run that the message is the next of, without a pause.
    pub fn before(&self, message: &Sighting) -> Option<&Candidate> {
        let goes_on = |candidate: &&Candidate| {
            let Candidate { stretch, heard_ns, count, .. } = candidate;
            *count > 1
                && message.point.counter.wrapping_sub(stretch.last_counter) == 1
                && elapsed_ns(*heard_ns, message.arrived_ns) <= 2 * stretch.interval_ns()
                && candidate.is_in_step(message.point, message.arrived_ns)
        };
        self.0.iter().find(goes_on)
    }

    /// The run of the last refused message. Its count is 0 if one has been accepted since.
    pub fn latest(&self) -> &Candidate {
        let [a, b] = &self.0;
        if a.idle == 0 { a } else { b }
    }

    /// Adds the message to the candidate that it continues, or begins one with it.
    pub fn follow(&mut self, message: &Sighting, alibi: Alibi, is_loop: bool) -> &mut Candidate {
        let Sighting { point, arrived_ns, fingerprint, is_dated } = *message;
        let [a, b] = &mut self.0;
        (a.idle, b.idle) = (a.idle.saturating_add(1), b.idle.saturating_add(1));
        let rank = |c: &Candidate| {
            let distance = c.distance_to(point, arrived_ns).unwrap_or(u32::MAX);
            // A run that goes on with this message is preferred to one that has had it.
            (distance.max(1), !c.is_in_step(point, arrived_ns), c.is_loop, c.idle)
        };
        let began_here = |c: &Candidate| c.count > 0 && c.opening == fingerprint;

        let (rank_a, rank_b) = (rank(a), rank(b));
        if rank_a.min(rank_b).0 != u32::MAX {
            let candidate = if rank_a <= rank_b { a } else { b };
            if point != candidate.stretch.last() {
                candidate.push(message);
            } else if candidate.count == 1 {
                // The first may have been a stray copy, which says nothing of this run's pace.
                candidate.heard_ns = arrived_ns;
                candidate.doubt();
            }
            candidate.idle = 0;
            return candidate;
        }

        let is_loop = is_loop || [&*a, &*b].iter().any(|c| began_here(c) && !c.is_false_start());
        // A loop's next pass takes the place of its last.
        let worth = |c: &Candidate| (!(c.is_loop && began_here(c)), c.worth());
        let candidate = if worth(a) <= worth(b) { a } else { b };
        *candidate = Candidate {
            stretch: Stretch::new(
                point,
                point.counter.saturating_sub(1).min(alibi.since_last),
                is_dated,
            ),
            alibi,
            pace: Pace::new(point.stamp_ns, arrived_ns),
            heard_ns: arrived_ns,
            opening: fingerprint,
            count: 1,
            is_loop,
            ..Candidate::NONE
        };
        candidate
    }
}
