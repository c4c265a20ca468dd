//! Judges what a receiver let through, by what was really sent and when.

use super::world::{Sent, World, YEAR};
use crate::common::link::SECOND;
use std::collections::{HashMap, HashSet};

/// From this many former stretches on, a receiver keeps only a box around some of them.
const REMEMBERED: usize = 5;

/// What is true of one sender.
struct Sender {
    /// Its newest message that was usable, and when.
    newest: Sent,
    newest_ns: i64,
    /// Its message that was usable last, and when.
    last: Sent,
    used_ns: i64,
    /// The counter from which that one's run has been usable.
    first_counter: u64,
}

#[derive(Default)]
pub struct Oracle {
    senders: HashMap<u16, Sender>,
    /// The runs whose replay, in this accident, a reboot could have produced.
    like_a_reboot: HashSet<usize>,
    /// The old messages that were usable in this accident, under the exceptions of docs/sequence.md.
    excused_now: HashSet<usize>,
    pub excused: u64,
    /// Up to this counter, a reboot in this accident looks like a slow path going through the last.
    echo_until: u64,
    /// Whether a gateway has replayed messages in this accident.
    has_replayed: bool,
    /// Without a monotonic clock, a run just ahead also looks like a step back of the receiver's.
    pub has_one_clock: bool,
    /// How much the link's delay varies, which blurs how far ahead a message is.
    pub jitter_ns: i64,
}

impl Oracle {
    pub fn begin_accident(&mut self) {
        self.like_a_reboot.clear();
        self.excused_now.clear();
        (self.echo_until, self.has_replayed) = (0, false);
    }

    /// Takes a message that is replayed at its own pace.
    pub fn replayed(&mut self, message: &Sent, now_ns: i64, period_ns: i64) {
        let Some(Sender { last, used_ns, .. }) = self.senders.get(&message.id) else { return };
        let most_ns = 2 * (now_ns - used_ns + period_ns);
        let skipped = message.counter as i64 - last.counter as i64 - 1;
        let like_a_clock_step = skipped >= 0
            && (0..=2 * period_ns).contains(&(now_ns - used_ns - skipped * period_ns).abs());
        if message.into_run_ns <= most_ns || like_a_clock_step {
            self.like_a_reboot.insert(message.run);
        }
    }

    /// Takes a message that was usable.
    pub fn used(&mut self, message: &Sent, now_ns: i64) -> Result<(), String> {
        let before = self.senders.remove(&message.id);
        let first_counter = match &before {
            Some(old) if old.last.run == message.run && old.last.number < message.number => {
                old.first_counter
            }
            _ => message.counter,
        };
        let before = before.filter(|old| old.newest.number >= message.number);
        let (newest, newest_ns) = match &before {
            Some(before) => (before.newest.clone(), before.newest_ns),
            None => (message.clone(), now_ns),
        };
        let now =
            Sender { newest, newest_ns, last: message.clone(), used_ns: now_ns, first_counter };
        self.senders.insert(message.id, now);
        let Some(Sender { newest, newest_ns, last, used_ns, .. }) = before else { return Ok(()) };

        // The present run would be as much further as time has passed.
        let reach_ns = if self.has_one_clock { 5 * SECOND } else { SECOND } + self.jitter_ns;
        let is_just_ahead =
            [(&last, used_ns), (&newest, newest_ns)].iter().any(|(other, at_ns)| {
                message.run != other.run
                    && (0..reach_ns + now_ns - at_ns).contains(&(message.stamp_ns - other.stamp_ns))
            });
        let goes_on =
            last.number != newest.number && message.run == last.run && message.number > last.number;
        let is_excepted = is_just_ahead || goes_on || self.like_a_reboot.contains(&message.run);
        let is_undated = !(message.is_on_calendar && last.is_on_calendar);
        if is_undated && is_excepted && self.excused_now.insert(message.number) {
            self.excused += 1;
            return Ok(());
        }
        Err(format!("{message:?} is old, and was usable after {last:?}"))
    }

    /// Takes what a gateway has replayed. If its end kept pace, or was too short to show one, it
    /// may have been a slow path.
    pub fn replay_ended(&mut self, ring: &[Sent], kept_pace: bool) {
        self.has_replayed = true;
        let end = &ring[ring.len() - 1];
        let Sender { last, first_counter, .. } = &self.senders[&end.id];
        let refused = ring.iter().rev().take_while(|old| old.number != last.number).count();
        if refused > 0 && (kept_pace || refused < 8) {
            self.echo_until = *first_counter;
        }
    }

    /// Whether a live message has a twin that is old, so that it is to be refused.
    pub fn looks_old(&self, message: &Sent, world: &World) -> bool {
        let last = &self.senders[&message.id].last;
        let clock_ns = |sent: &Sent| sent.stamp_ns - sent.sent_ns;
        let has_leapt = message.run == last.run
            && clock_ns(message).abs_diff(clock_ns(last)) > 3 * SECOND as u64;
        let lines: Vec<_> = world.former_lines(message).collect();
        let mut retraced = lines.iter().filter(|line| has_leapt || line[0].is_dated);
        let lies_between = |first: &Sent, end: &Sent| {
            message.counter <= end.counter
                && (first.stamp_ns.min(end.stamp_ns - 2 * end.into_run_ns)..=end.stamp_ns)
                    .contains(&message.stamp_ns)
        };
        let lies_among = |first: &Sent| {
            lines
                .iter()
                .map(|line| &line[line.len() - 1])
                .any(|end| end.stamp_ns - first.stamp_ns < YEAR && lies_between(first, end))
        };
        let boot = &world.sent[message.number + 1 - message.counter as usize];
        let boots_alike = lines.iter().any(|line| line[0].bytes == boot.bytes)
            && lines.iter().any(|line| message.counter <= 2 * line[line.len() - 1].counter);
        message.counter < self.echo_until
            || boots_alike && self.has_replayed
            || retraced.any(|line| {
                lies_between(&line[0], &line[line.len() - 1])
                    || lines.len() >= REMEMBERED && lies_among(&line[0])
            })
    }

    /// Whether the receiver has followed an old message, so that live ones can look old.
    pub fn was_misled(&self, id: u16) -> bool {
        self.senders.get(&id).is_some_and(|sender| sender.newest.number != sender.last.number)
    }
}
