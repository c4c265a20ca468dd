//! Session IDs, which go round from 1 to 65535, and the place of a request among its client's.

use crate::sequence::ring::Ring;

/// `number` modulo 2^bits - 1. The smallest cores cannot divide.
fn modulo_ones(mut number: u32, bits: u32) -> u32 {
    let ones = (1 << bits) - 1;
    while number > ones {
        number = (number >> bits) + (number & ones);
    }
    if number == ones { 0 } else { number }
}

pub(super) fn successor(session_id: u16) -> u16 {
    session_id.checked_add(1).unwrap_or(1)
}

/// Where a client's sessions of a method start. Any 65,535 runs in a row start at different ones,
/// and neighbours far apart. So do the methods of one run.
pub(super) fn first(run: u32, id: u32) -> u16 {
    // Neither factor shares a divisor with 65,535.
    let spread = |number, factor: u32| modulo_ones(modulo_ones(number, 16) * factor, 16);
    modulo_ones(spread(run, 40_504) + spread(id, 25_031), 16) as u16 + 1
}

/// What tells one request of a client from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mark {
    pub counter: u32,
    /// 0 if there is none, or the CRC does not cover it.
    pub session_id: u16,
}

impl Mark {
    /// How far `later`'s counter is ahead, by the shorter way round.
    pub fn counters_to(self, later: Self, ring: &Ring) -> i64 {
        let ahead = ring.distance(self.counter, later.counter);
        i64::from(ahead) - if ahead > ring.top / 2 { i64::from(ring.top) + 1 } else { 0 }
    }

    /// The same for sessions, if both have one.
    pub fn sessions_to(self, later: Self) -> Option<i32> {
        let ahead = i32::from(later.session_id) - i32::from(self.session_id);
        let way_round = if ahead.abs() > 0x7fff { 0xffff * ahead.signum() } else { 0 };
        (self.session_id != 0 && later.session_id != 0).then_some(ahead - way_round)
    }

    /// How many requests `later` is ahead, if it is from the same run: within one, counter and
    /// session go up together.
    pub fn steps_to(self, later: Self, ring: &Ring) -> Option<i64> {
        let Some(sessions) = self.sessions_to(later) else {
            return Some(self.counters_to(later, ring));
        };
        let counters = match ring.top {
            14 => modulo_ones((sessions + 0xffff) as u32, 4),
            top => sessions as u32 & top,
        };
        (ring.distance(self.counter, later.counter) == counters).then_some(sessions.into())
    }
}
