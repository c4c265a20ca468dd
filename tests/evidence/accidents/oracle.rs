//! Judges what a receiver let through, by what was really sent and when.

use super::world::Sent;
use crate::common::link::SECOND;
use std::collections::{HashMap, HashSet};

/// What is true of one sender.
struct Sender {
    /// The number of its newest message that was usable.
    newest: usize,
    /// Its message that was usable last, and when.
    last: Sent,
    used_ns: i64,
}

#[derive(Default)]
pub struct Oracle {
    senders: HashMap<u16, Sender>,
    /// The runs whose replay, in this accident, a reboot could have produced.
    like_a_reboot: HashSet<usize>,
    /// The old messages that were usable in this accident, under the exceptions of docs/sequence.md.
    excused_now: HashSet<usize>,
    pub excused: u64,
    /// Without a monotonic clock, a run just ahead also looks like a step back of the receiver's.
    pub has_one_clock: bool,
}

impl Oracle {
    pub fn begin_accident(&mut self) {
        self.like_a_reboot.clear();
        self.excused_now.clear();
    }

    /// Takes a message that is replayed at its own pace.
    pub fn replayed(&mut self, message: &Sent, now_ns: i64, period_ns: i64) {
        let silence_ns = self.senders.get(&message.id).map_or(0, |sender| now_ns - sender.used_ns);
        if message.into_run_ns <= 2 * (silence_ns + period_ns) {
            self.like_a_reboot.insert(message.run);
        }
    }

    /// Takes a message that was usable.
    pub fn used(&mut self, message: &Sent, now_ns: i64) -> Result<(), String> {
        let mut now = Sender { newest: message.number, last: message.clone(), used_ns: now_ns };
        let before = self.senders.remove(&message.id).filter(|old| old.newest >= message.number);
        now.newest = before.as_ref().map_or(now.newest, |before| before.newest);
        self.senders.insert(message.id, now);
        let Some(Sender { newest, last, used_ns }) = before else { return Ok(()) };

        // The present run would be as much further as time has passed.
        let ahead_ns = message.stamp_ns - last.stamp_ns;
        let reach_ns = if self.has_one_clock { 5 * SECOND } else { SECOND };
        let is_just_ahead =
            message.run != last.run && (0..reach_ns + now_ns - used_ns).contains(&ahead_ns);
        let goes_on =
            last.number != newest && message.run == last.run && message.number > last.number;
        let is_excepted = is_just_ahead || goes_on || self.like_a_reboot.contains(&message.run);
        let is_undated = !(message.is_on_calendar && last.is_on_calendar);
        if is_undated && is_excepted && self.excused_now.insert(message.number) {
            self.excused += 1;
            return Ok(());
        }
        Err(format!("{message:?} is old, and was usable after {last:?}"))
    }

    /// Whether the receiver has followed an old message, so that live ones can look old.
    pub fn was_misled(&self, id: u16) -> bool {
        self.senders.get(&id).is_some_and(|sender| sender.newest != sender.last.number)
    }
}
