//! One channel's frames on one bus of the capture, and what the library has made of them.

use super::advice::Evidence;
use super::clock::Clock;
use super::event::Event;
use super::timeline::{Phase, Timeline};
use crate::capture::Frame;
use crate::channel_file::{Channel, Protection};
use nros_safety::bus::tables::Row;
use nros_safety::bus::{Bus, Outcome, TableRef};
use nros_safety::{Health, Liveness, Status};

/// Of the faults, and again of the other events.
const MOST_KEPT: usize = 10;
pub const NEVER: i64 = i64::MAX;

/// Hears of every event at once.
pub type Listener<'a> = Option<&'a dyn Fn(&Event)>;

pub struct Stream<'a> {
    pub channel: &'a Channel,
    /// From its first frame on.
    pub bus_name: Option<String>,
    pub frames: u64,
    statuses: [u64; Status::SLOTS],
    /// Frames that were missing before one that passed.
    pub lost: u64,
    pub timeouts: u64,
    pub health: Health,
    pub faults: Vec<Event<'a>>,
    /// Gaps within the limit, and the changes of state after the start.
    pub changes: Vec<Event<'a>>,
    pub timeline: Timeline,
    pub evidence: Evidence,
    /// When the timeout will have passed, on the capture's clock.
    pub due_ms: i64,
    row: &'a Row<'a>,
    bus: Bus<'a>,
    listener: Listener<'a>,
    /// What the bus's clock is behind the capture's.
    lag_ms: i64,
    last_ms: i64,
    has_had_counter: bool,
    has_started_up: bool,
}

/// The others are what a receiver that joins a running sender sees, or are within the file's limits.
pub fn is_fault(status: Status) -> bool {
    !matches!(status, Status::Ok | Status::SequenceGap | Status::Initial | Status::Synchronizing)
}

impl<'a> Stream<'a> {
    pub fn new(
        channel: &'a Channel,
        table: TableRef<'a>,
        now_ms: i64,
        listener: Listener<'a>,
    ) -> Self {
        // A bus borrows its state, and a stream lasts until the command ends.
        let slots = Box::leak(Box::new_uninit_slice(table.slot_count()));
        let mut bus = Bus::start(table, slots, now_ms as u32).expect("the slots are enough");
        let row = &table.rows()[0];
        Self {
            channel,
            bus_name: None,
            frames: 0,
            statuses: [0; Status::SLOTS],
            lost: 0,
            timeouts: 0,
            health: bus.health(0, now_ms as u32).expect("the bus has one channel"),
            faults: Vec::new(),
            changes: Vec::new(),
            timeline: Timeline::new(),
            evidence: Evidence::default(),
            due_ms: due(now_ms, row.first_timeout_ms),
            row,
            bus,
            listener,
            lag_ms: 0,
            last_ms: now_ms,
            has_had_counter: false,
            has_started_up: false,
        }
    }

    pub fn count(&self, status: Status) -> u64 {
        self.statuses[status as usize]
    }

    /// Whether rounded times could make a healthy sender look silent.
    #[inline]
    pub fn is_too_fast_for(&self, clock: &Clock) -> bool {
        let margin_us = 1_000 * u32::from(self.row.timeout_ms.saturating_sub(self.row.period_ms));
        clock.resolution_us > 1_000
            && self.row.timeout_ms != 0
            && 2 * clock.resolution_us > margin_us
    }

    #[inline]
    pub fn receive(&mut self, frame: &Frame, clock: &Clock) {
        let now_ms = clock.now_us / 1_000;
        if self.is_too_fast_for(clock) {
            self.lag_ms += now_ms - self.last_ms;
        } else if !clock.is_sure && Phase::of(self.health) == Phase::TimedOut {
            // Only frames at their own pace end a timeout, so without times they are given it.
            self.lag_ms -= i64::from(self.row.period_ms.max(1));
        }
        (self.last_ms, self.frames) = (now_ms, self.frames + 1);
        self.evidence.add_frame(frame.bytes);
        let outcome = self.bus.receive(self.row.id, frame.bytes, (now_ms - self.lag_ms) as u32);
        if outcome.usable
            && outcome.status == Status::Ok
            && self.has_started_up
            && Phase::of(self.health) == Phase::Valid
        {
            self.statuses[Status::Ok as usize] += 1;
            self.due_ms = due(now_ms, self.row.timeout_ms);
        } else {
            self.take_outcome(outcome, frame, clock);
        }
    }

    fn take_outcome(&mut self, mut outcome: Outcome, frame: &Frame, clock: &Clock) {
        if self.restarts_timeout(outcome.status) {
            self.due_ms = due(self.last_ms, self.row.timeout_ms);
        }
        let is_intact = !is_fault(outcome.status) || Evidence::is_out_of_sequence(outcome.status);
        // The capture has joined a running sender, so the first counter can be any.
        if is_intact
            && !std::mem::replace(&mut self.has_had_counter, true)
            && outcome.status != Status::Ok
        {
            (outcome.status, outcome.lost) = (Status::Initial, 0);
        }
        let status = outcome.status;
        self.statuses[status as usize] += 1;
        self.lost += u64::from(outcome.lost);
        let time_us = clock.is_sure.then_some(clock.now_us);
        if is_fault(status) {
            self.timeline.mark_fault(clock.now_us);
            self.evidence.add_fault(&outcome, self.row.format.counter.ring);
        }
        if is_fault(status) || status == Status::SequenceGap {
            self.tell(status, is_fault(status), (time_us, frame.line), |stream| {
                let sample = stream.bus.sample(&outcome, frame.bytes);
                sample.expect("the outcome is this bus's").verdict.to_string()
            });
        }
        self.look(self.last_ms, clock.now_us, (time_us, frame.line));
    }

    fn restarts_timeout(&self, status: Status) -> bool {
        let is_old = matches!(self.channel.protection, Protection::Profile(config) if config.before_release_4_2);
        !is_fault(status) && status != if is_old { Status::Synchronizing } else { Status::Initial }
    }

    /// Asks the bus at the moment when the timeout has passed, which is before the frame on `line`.
    pub fn time_out(&mut self, clock: &Clock, line: u64) {
        let due_ms = std::mem::replace(&mut self.due_ms, NEVER);
        if !self.is_too_fast_for(clock) {
            self.look(due_ms, due_ms * 1_000, (Some(due_ms * 1_000), line));
        }
    }

    fn look(&mut self, now_ms: i64, now_us: i64, place: (Option<i64>, u64)) {
        let health =
            self.bus.health(0, (now_ms - self.lag_ms) as u32).expect("the bus has one channel");
        let before = std::mem::replace(&mut self.health, health);
        let phase = Phase::of(health);
        if phase == Phase::of(before) {
            self.has_started_up |= phase == Phase::Valid;
            return;
        }
        self.timeline.enter(now_us, phase);
        self.has_started_up |= phase > Phase::Valid;
        if phase == Phase::TimedOut {
            self.timeouts += 1;
            self.timeline.mark_fault(now_us);
            self.tell(Status::Timeout, true, place, |stream| match health.liveness {
                Liveness::Silent => {
                    format!("timeout: no usable frame for more than {} ms", stream.row.timeout_ms)
                }
                _ => format!(
                    "timeout: no usable frame in the first {} ms",
                    stream.row.first_timeout_ms
                ),
            });
        }
        if health.state != before.state {
            self.tell(Status::StateChanged, false, place, |_| {
                format!(
                    "state_changed: the channel went from {} to {}",
                    before.state.name(),
                    health.state.name()
                )
            });
        } else if Phase::of(before) == Phase::TimedOut {
            self.tell(Status::LivenessChanged, false, place, |_| {
                "liveness_changed: the sender is alive".into()
            });
        }
        self.has_started_up |= phase == Phase::Valid;
    }

    /// Words an event only if somebody will read it.
    fn tell(
        &mut self,
        status: Status,
        is_fault: bool,
        (time_us, line): (Option<i64>, u64),
        cause: impl FnOnce(&Self) -> String,
    ) {
        let is_kept = match is_fault {
            true => self.faults.len() < MOST_KEPT,
            false => {
                self.changes.len() < MOST_KEPT
                    && (self.has_started_up || status != Status::StateChanged)
            }
        };
        if !is_kept && self.listener.is_none() {
            return;
        }
        let (channel, bus) =
            (self.channel.name.as_str(), self.bus_name.clone().unwrap_or_default());
        let event = Event {
            channel,
            bus,
            time_us,
            line,
            is_fault,
            status: status.name(),
            cause: cause(self),
        };
        if let Some(listener) = self.listener {
            listener(&event);
        }
        if is_kept {
            if is_fault { &mut self.faults } else { &mut self.changes }.push(event);
        }
    }
}

fn due(now_ms: i64, timeout_ms: u16) -> i64 {
    if timeout_ms == 0 { NEVER } else { now_ms + i64::from(timeout_ms) + 1 }
}
