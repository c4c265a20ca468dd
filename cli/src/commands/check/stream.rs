//! One channel's frames on one bus or from one peer, and what the library has made of them.

use super::advice::Evidence;
use super::calls::{self, Call};
use super::clock::Clock;
use super::event::Event;
use super::follower::Follower;
use super::timeline::{Phase, Timeline};
use crate::capture::{Frame, Message, SomeipHeader};
use crate::channel_file::{Address, Channel, Protection};
use nros_safety::bus::tables::Row;
use nros_safety::bus::{Bus, Outcome, TableRef};
use nros_safety::{Health, Liveness, Status, Verdict};

/// Of the faults, and again of the other events.
const MOST_KEPT: usize = 10;
/// How long a call waits for its response, unless the channel says.
const CALL_TIMEOUT_MS: u16 = 1_000;
pub const NEVER: i64 = i64::MAX;

/// Hears of every event at once.
pub type Listener<'a> = Option<&'a dyn Fn(&Event)>;

/// A time since the capture's start, and a line.
type Place = (Option<i64>, u64);

pub struct Stream<'a> {
    pub channel: &'a Channel,
    /// From its first frame on.
    pub bus_name: Option<String>,
    /// On a network, the two ends and the client.
    pub peer: Option<String>,
    pub frames: u64,
    statuses: [u64; Status::SLOTS],
    /// Frames that were missing before one that passed.
    pub lost: u64,
    pub timeouts: u64,
    pub error_replies: u64,
    pub health: Health,
    /// That of `health`, once the timeline has it.
    phase: Phase,
    pub faults: Vec<Event<'a>>,
    /// Gaps within the limit, and the changes of state after the start.
    pub changes: Vec<Event<'a>>,
    pub timeline: Timeline,
    pub evidence: Evidence,
    /// When the timeout will have passed, on the capture's clock.
    pub due_ms: i64,
    row: &'a Row<'a>,
    engine: Engine<'a>,
    listener: Listener<'a>,
    /// What the bus's clock is behind the capture's.
    lag_ms: i64,
    last_ms: i64,
    has_had_counter: bool,
    has_started_up: bool,
}

enum Engine<'a> {
    Can(Bus<'a>),
    Network(Box<Follower>),
}

/// What a frame or a message has turned out to be.
struct Finding {
    status: Status,
    lost: u64,
    counter: u32,
    line: u64,
}

impl<'a> Stream<'a> {
    pub fn new(
        channel: &'a Channel,
        table: TableRef<'a>,
        now_ms: i64,
        listener: Listener<'a>,
    ) -> Self {
        let row = &table.rows()[0];
        let mut engine = if channel.address.is_can() {
            // A bus borrows its state, and a stream lasts until the command ends.
            let slots = Box::leak(Box::new_uninit_slice(table.slot_count()));
            Engine::Can(Bus::start(table, slots, now_ms as u32).expect("the slots are enough"))
        } else {
            Engine::Network(Follower::new(channel, row, now_ms).into())
        };
        Self {
            channel,
            bus_name: None,
            peer: None,
            frames: 0,
            statuses: [0; Status::SLOTS],
            lost: 0,
            timeouts: 0,
            error_replies: 0,
            health: engine.health(now_ms),
            phase: Phase::NoData,
            faults: Vec::new(),
            changes: Vec::new(),
            timeline: Timeline::new(),
            evidence: Evidence::default(),
            due_ms: if is_response(channel) { NEVER } else { due(now_ms, row.first_timeout_ms) },
            row,
            engine,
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

    /// The others are what a receiver that joins a running sender sees, or are within the file's
    /// limits. A frame over UDP has no limit that would allow a gap.
    pub fn is_fault(&self, status: Status) -> bool {
        match status {
            Status::Ok | Status::Initial | Status::Synchronizing => false,
            Status::SequenceGap => matches!(self.channel.protection, Protection::Frame(_)),
            _ => true,
        }
    }

    /// The bus or the peer, for people.
    pub fn source(&self) -> String {
        let bus = self.bus_name.as_ref().or(self.channel.bus.as_ref());
        match (&self.peer, bus) {
            (Some(peer), Some(bus)) if bus != "0" => format!("{bus} {peer}"),
            (peer, bus) => peer.as_ref().or(bus).cloned().unwrap_or_default(),
        }
    }

    pub fn timeout_ms(&self) -> u16 {
        match self.row.timeout_ms {
            0 if is_response(self.channel) => CALL_TIMEOUT_MS,
            timeout_ms => timeout_ms,
        }
    }

    /// Whether rounded times could make a healthy sender look silent.
    #[inline]
    pub fn is_too_fast_for(&self, clock: &Clock) -> bool {
        let margin_us =
            || 1_000 * u32::from(self.row.timeout_ms.saturating_sub(self.row.period_ms));
        clock.resolution_us > 1_000
            && self.row.timeout_ms != 0
            && 2 * clock.resolution_us > margin_us()
    }

    /// Counts a frame, and gives the time for the library.
    #[inline(always)]
    fn arrive(&mut self, clock: &Clock) -> i64 {
        if self.is_too_fast_for(clock) {
            self.lag_ms += clock.now_ms - self.last_ms;
        } else if !clock.is_sure && self.phase == Phase::TimedOut {
            // Only frames at their own pace end a timeout, so without times they are given it.
            self.lag_ms -= i64::from(self.row.period_ms.max(1));
        }
        let gap_ms = clock.now_ms - self.last_ms;
        if 2 * gap_ms <= self.row.period_ms.into() && clock.is_sure {
            self.evidence.add_haste(gap_ms);
        }
        (self.last_ms, self.frames) = (clock.now_ms, self.frames + 1);
        clock.now_ms - self.lag_ms
    }

    #[inline(always)]
    pub fn receive_frame(&mut self, frame: &Frame, clock: &Clock) {
        let now_ms = self.arrive(clock);
        self.evidence.add_frame(frame.bytes);
        let Engine::Can(bus) = &mut self.engine else { return };
        let outcome = bus.receive(self.row.id, frame.bytes, now_ms as u32);
        if outcome.usable
            && outcome.status == Status::Ok
            && self.has_started_up
            && self.phase == Phase::Valid
        {
            self.statuses[Status::Ok as usize] += 1;
            self.due_ms = due(clock.now_ms, self.row.timeout_ms);
        } else {
            self.take_outcome(outcome, frame, clock);
        }
    }

    #[inline(never)]
    fn take_outcome(&mut self, outcome: Outcome, frame: &Frame, clock: &Clock) {
        let Outcome { status, lost, received: counter, .. } = outcome;
        let is_old = matches!(self.channel.protection, Protection::Profile(config) if config.before_release_4_2);
        if !self.is_fault(status)
            && status != if is_old { Status::Synchronizing } else { Status::Initial }
        {
            self.due_ms = due(self.last_ms, self.row.timeout_ms);
        }
        let finding = Finding { status, lost: lost.into(), counter, line: frame.line };
        self.record(finding, clock, |stream| {
            let Engine::Can(bus) = &stream.engine else { unreachable!("only a bus has outcomes") };
            bus.sample(&outcome, frame.bytes)
                .expect("the outcome is this bus's")
                .verdict
                .to_string()
        });
    }

    /// Gives the verdict, unless it is a fault.
    pub fn receive_message(&mut self, message: &Message, clock: &Clock) -> Option<Verdict> {
        let now_ms = self.arrive(clock);
        let Engine::Network(follower) = &mut self.engine else { return None };
        let arrival_us = message.time_us.or(clock.latest_us).unwrap_or(0);
        let verdict = follower.receive(message, arrival_us, now_ms);
        self.due_ms = match follower.calls() {
            Some(calls) => calls.next_due_ms().unwrap_or(NEVER),
            None if verdict.is_usable() => due(clock.now_ms, self.row.timeout_ms),
            None => self.due_ms,
        };
        let Verdict { status, gap: lost, counter, .. } = verdict;
        // Messages can be long, so only those are kept that need advice.
        if self.is_fault(status)
            && !Evidence::is_out_of_sequence(status)
            && status != Status::Unprotected
        {
            self.evidence.add_frame(message.bytes);
        }
        let response = SomeipHeader::read(message.bytes).filter(|_| is_response(self.channel));
        let finding = Finding { status, lost, counter: counter as u32, line: message.line };
        let is_fault = self.record(finding, clock, |_| {
            let cause = response.and_then(|header| calls::cause(&verdict, &header));
            cause.unwrap_or_else(|| verdict.to_string())
        });
        if let Some(header) = response.filter(SomeipHeader::is_error)
            && (!is_fault || status == Status::Unprotected)
        {
            self.error_replies += 1;
            if !is_fault {
                self.tell("error_reply", false, (clock.time_us(), message.line), |_| {
                    format!("error_reply: the server replied {}", calls::return_code(&header))
                });
            }
        }
        (!is_fault).then_some(verdict)
    }

    pub fn expect_response(
        &mut self,
        session_id: u16,
        request: &Verdict,
        line: u64,
        clock: &Clock,
    ) {
        let (Verdict { counter, source_id, .. }, due_ms) =
            (*request, due(clock.now_ms, self.timeout_ms()));
        if let Some(calls) = self.engine.calls() {
            calls.open(Call { session_id, counter, source_id, line, due_ms });
            self.due_ms = calls.next_due_ms().unwrap_or(NEVER);
        }
    }

    /// Says whether it was a fault.
    fn record(
        &mut self,
        Finding { mut status, mut lost, counter, line }: Finding,
        clock: &Clock,
        cause: impl FnOnce(&Self) -> String,
    ) -> bool {
        let is_intact = !self.is_fault(status) || Evidence::is_out_of_sequence(status);
        // The capture has joined a running sender, so the first counter can be any.
        if is_intact
            && !std::mem::replace(&mut self.has_had_counter, true)
            && status != Status::Ok
            && !is_response(self.channel)
        {
            (status, lost) = (Status::Initial, 0);
        }
        self.statuses[status as usize] += 1;
        self.lost += lost;
        let (is_fault, place) = (self.is_fault(status), (clock.time_us(), line));
        if is_fault {
            self.timeline.mark_fault(clock.now_us);
            self.evidence.add_fault(status, (self.frames, counter), self.row.format.counter.ring);
        }
        if is_fault || lost > 0 {
            self.tell(status.name(), is_fault, place, |stream| match status {
                Status::RepeatedRun => cause(stream) + ", or the same counters are skipped again",
                Status::Synchronizing => format!("{}; {lost} lost before it", cause(stream)),
                _ => cause(stream),
            });
        }
        self.look(self.last_ms, clock.now_us, place);
        is_fault
    }

    /// Asks the library at the moment when the timeout has passed, which is before `line`.
    pub fn time_out(&mut self, clock: &Clock, line: u64) {
        while self.due_ms <= clock.now_ms {
            let due_ms = std::mem::replace(&mut self.due_ms, NEVER);
            let place = (Some(due_ms * 1_000), line);
            if let Some(calls) = self.engine.calls() {
                let request = calls.give_up_oldest().map_or(0, |call| call.line);
                self.due_ms = calls.next_due_ms().unwrap_or(NEVER);
                self.count_timeout(due_ms * 1_000, place, |stream| {
                    let timeout_ms = stream.timeout_ms();
                    format!("the request in record {request} got no response in {timeout_ms} ms")
                });
            } else if !self.is_too_fast_for(clock) {
                self.look(due_ms, due_ms * 1_000, place);
            }
        }
    }

    fn count_timeout(&mut self, now_us: i64, place: Place, cause: impl FnOnce(&Self) -> String) {
        self.timeouts += 1;
        self.timeline.mark_fault(now_us);
        self.tell(Status::Timeout.name(), true, place, |stream| {
            format!("timeout: {}", cause(stream))
        });
    }

    fn look(&mut self, now_ms: i64, now_us: i64, place: Place) {
        let health = self.engine.health(now_ms - self.lag_ms);
        let before = std::mem::replace(&mut self.health, health);
        let phase = Phase::of(health);
        let earlier = std::mem::replace(&mut self.phase, phase);
        if phase == earlier {
            self.has_started_up |= phase == Phase::Valid;
            return;
        }
        self.timeline.enter(now_us, phase);
        self.has_started_up |= phase > Phase::Valid;
        if phase == Phase::TimedOut {
            self.count_timeout(now_us, place, |stream| match health.liveness {
                Liveness::Silent => {
                    format!("no usable frame for more than {} ms", stream.row.timeout_ms)
                }
                _ => format!("no usable frame in the first {} ms", stream.row.first_timeout_ms),
            });
        }
        if health.state != before.state {
            self.tell(Status::StateChanged.name(), false, place, |_| {
                let (from, to) = (before.state.name(), health.state.name());
                format!("state_changed: the channel went from {from} to {to}")
            });
        } else if earlier == Phase::TimedOut {
            self.tell(Status::LivenessChanged.name(), false, place, |_| {
                "liveness_changed: the sender is alive".into()
            });
        }
        self.has_started_up |= phase == Phase::Valid;
    }

    /// Words an event only if somebody will read it.
    fn tell(
        &mut self,
        status: &'static str,
        is_fault: bool,
        (time_us, line): Place,
        cause: impl FnOnce(&Self) -> String,
    ) {
        let is_kept = match is_fault {
            true => self.faults.len() < MOST_KEPT,
            false => {
                self.changes.len() < MOST_KEPT
                    && (self.has_started_up || status != Status::StateChanged.name())
            }
        };
        if !is_kept && self.listener.is_none() {
            return;
        }
        let (channel, source) = (self.channel.name.as_str(), self.source());
        let event = Event { channel, source, time_us, line, is_fault, status, cause: cause(self) };
        if let Some(listener) = self.listener {
            listener(&event);
        }
        if is_kept {
            if is_fault { &mut self.faults } else { &mut self.changes }.push(event);
        }
    }
}

impl Engine<'_> {
    fn health(&mut self, now_ms: i64) -> Health {
        match self {
            Self::Can(bus) => bus.health(0, now_ms as u32).expect("the bus has one channel"),
            Self::Network(follower) => follower.health(now_ms),
        }
    }

    fn calls(&mut self) -> Option<&mut calls::Calls> {
        if let Self::Network(follower) = self { follower.calls() } else { None }
    }
}

fn is_response(channel: &Channel) -> bool {
    matches!(channel.address, Address::Someip { is_response: true, .. })
}

fn due(now_ms: i64, timeout_ms: u16) -> i64 {
    if timeout_ms == 0 { NEVER } else { now_ms + i64::from(timeout_ms) + 1 }
}
