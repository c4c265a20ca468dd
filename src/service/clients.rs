//! Is this request new? A server's memory of each client, which outlasts the client's restarts.
//!
//! AUTOSAR's check would fail the call after each loss, and could not tell a restart from old copies.
//! The session ID can: see [`Mark::steps_to`].

use super::session::Mark;
use crate::Status;
use crate::sequence::ring::Ring;
use crate::time::elapsed_ns;

/// How many of a client's ended runs are remembered.
const FORMER_RUNS: usize = 4;
/// A run may lose this many requests at its start, and still be taken at once.
const FIRST_COUNTERS: u32 = 64;
/// Some stacks count sessions across all methods. Within this many, they are still the same run.
const NEAR_SESSIONS: i32 = 256;

/// Whose requests, for which method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key {
    pub channel: u16,
    /// 0 if the CRC does not cover it.
    pub client_id: u16,
    pub source_id: u32,
}

/// Room for what a server remembers of one client of one method.
#[derive(Clone, Copy, Debug)]
pub struct Client(Option<Followed>);

impl Client {
    /// Room that holds nothing yet.
    pub const EMPTY: Self = Self(None);
}

#[derive(Clone, Copy, Debug)]
struct Followed {
    key: Key,
    heard_ns: i64,
    newest: Mark,
    /// One bit for each request up to the newest that has come, the newest lowest.
    seen: u32,
    /// Whether its sessions have been seen to count otherwise than its counter.
    drifts: bool,
    /// The last request of each ended run and when it ended, the latest first.
    former: [Option<(Mark, i64)>; FORMER_RUNS],
    /// Requests that seem old, but keep counting up: the last of them, and when the first came.
    doubted: Option<(Mark, i64)>,
}

/// What a request is judged by.
pub(super) struct Limits {
    pub ring: Ring,
    pub longest_jump: u32,
    pub longest_delay_ns: u64,
}

/// What a request comes to, the counter that was due, and how many requests are missing before it.
pub(super) type Finding = (Status, u32, u32);

/// Takes an intact request. `None` means that there is no room for a new client.
pub(super) fn judge(
    clients: &mut [Client],
    (key, mark): (Key, Mark),
    limits: &Limits,
    now_ns: i64,
) -> Option<Finding> {
    let mut followed = clients.iter_mut().filter_map(|client| client.0.as_mut());
    if let Some(client) = followed.find(|client| client.key == key) {
        return Some(client.judge(mark, limits, now_ns));
    }
    // A client is forgotten only once no copy of its requests can be under way.
    let (mut room, mut longest_ns) = (None, limits.longest_delay_ns);
    // Not `max_by_key`, which divides to count a slice.
    for client in clients {
        let silence_ns = client.0.map_or(u64::MAX, |client| elapsed_ns(client.heard_ns, now_ns));
        if silence_ns > longest_ns {
            (room, longest_ns) = (Some(client), silence_ns);
        }
    }
    room?.0 = Some(Followed {
        key,
        heard_ns: now_ns,
        newest: mark,
        seen: 1,
        drifts: false,
        former: [None; _],
        doubted: None,
    });
    Some((Status::Ok, mark.counter, 0))
}

/// Where a request lies.
enum Place {
    Ahead(u32),
    NewRun,
    Copy,
    Behind,
}

impl Followed {
    fn judge(&mut self, mark: Mark, limits: &Limits, now_ns: i64) -> Finding {
        let silence_ns = elapsed_ns(core::mem::replace(&mut self.heard_ns, now_ns), now_ns);
        let may_drift = self.drifts || silence_ns <= limits.longest_delay_ns;
        let due = limits.ring.successor(self.newest.counter);
        let place = match self.place(mark, &limits.ring, may_drift) {
            Place::Copy | Place::Behind if self.outlasts_copies(mark, limits, now_ns) => {
                Place::NewRun
            }
            place => place,
        };
        let (status, steps, gap) = match place {
            Place::Copy => return (Status::Duplicate, due, 0),
            Place::Behind => return (Status::OutOfOrder, due, 0),
            Place::NewRun => (Status::Restarted, u32::MAX, 0),
            Place::Ahead(1) => (Status::Ok, 1, 0),
            Place::Ahead(steps) if steps > limits.longest_jump => (Status::WrongSequence, steps, 0),
            Place::Ahead(steps) => (Status::SequenceGap, steps, steps - 1),
        };
        let is_in_step = self.newest.steps_to(mark, &limits.ring).is_some();
        let is_far = self.newest.sessions_to(mark).is_some_and(|ahead| ahead > NEAR_SESSIONS);
        if status == Status::Restarted || is_far && !is_in_step {
            let [first, second, third, oldest] = self.former;
            // A copy from a run that was forgotten too soon would pass for another restart.
            if oldest.is_some_and(|(_, ns)| elapsed_ns(ns, now_ns) <= limits.longest_delay_ns) {
                return (Status::OutOfOrder, due, 0);
            }
            self.former = [Some((self.newest, now_ns)), first, second, third];
        }
        self.drifts = status != Status::Restarted && (self.drifts || !is_in_step);
        self.seen = self.seen.checked_shl(steps).unwrap_or(0) | 1;
        (self.newest, self.doubted) = (mark, None);
        (status, due, gap)
    }

    fn place(&self, mark: Mark, ring: &Ring, may_drift: bool) -> Place {
        let has_come = |back: u64| back < 32 && self.seen >> back & 1 == 1;
        match self.newest.steps_to(mark, ring) {
            Some(steps @ 1..) => return Place::Ahead(steps as u32),
            Some(steps) if has_come(steps.unsigned_abs()) => return Place::Copy,
            Some(_) => return Place::Behind,
            None => {}
        }
        if self.former.iter().flatten().any(|(last, _)| last.steps_to(mark, ring).is_some()) {
            return Place::Behind;
        }
        match (self.newest.counters_to(mark, ring), self.newest.sessions_to(mark).unwrap_or(0)) {
            (counters @ 1.., 0..) => Place::Ahead(counters as u32),
            (_, sessions) if may_drift && (-NEAR_SESSIONS..=0).contains(&sessions) => Place::Behind,
            _ if mark.counter < FIRST_COUNTERS => Place::NewRun,
            _ => Place::Behind,
        }
    }

    /// Whether requests that seem old have counted up for longer than copies can be under way. They
    /// then come from a client that has restarted with the sessions that it had before.
    fn outlasts_copies(&mut self, mark: Mark, limits: &Limits, now_ns: i64) -> bool {
        let ahead = self.doubted.map(|(last, since)| (last.counters_to(mark, &limits.ring), since));
        let (goes_on, since_ns) = match ahead {
            Some((ahead @ 0.., since_ns)) => (ahead > 0, since_ns),
            _ => (false, now_ns),
        };
        self.doubted = Some((mark, since_ns));
        goes_on && elapsed_ns(since_ns, now_ns) > limits.longest_delay_ns
    }
}
