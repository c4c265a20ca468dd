//! A receiving channel with its counts: all of a subscriber but transport, clock and sinks.

use super::backlog::{Backlog, Route};
use super::{Channel, Supervision, Validate};
use crate::error::rarely;
use crate::supervision::{
    EventSink, Metrics, Recorder, Report, SenderName, StateMachine, Timer, Watchdog, Watched,
    WideWindow,
};
use crate::time::TIME_UNKNOWN;
use crate::{
    Arrival, ChannelState, CheckStatus, Error, Health, Message, Status, TypeCheck, Verdict, Wait,
};

/// What has happened to a subscriber.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    /// An `Err` is the length of a message that is too long to be looked at.
    Message(Result<Message<'a>, usize>, Route),
    NoNewData,
    ReadFailed,
    NothingToRead,
    /// Someone asks how the channel is doing.
    Look,
}

/// The clocks that an input needs. One that nothing needs is not read.
#[derive(Clone, Copy)]
pub(crate) enum Clocks {
    None,
    Monotonic,
    Both,
}

impl Clocks {
    /// The time for stamps and the monotonic one.
    #[inline(always)]
    pub fn read(
        self,
        both: impl FnOnce() -> (i64, i64),
        monotonic_ns: impl FnOnce() -> i64,
    ) -> (i64, i64) {
        match self {
            Self::None => (0, 0),
            Self::Monotonic => (0, monotonic_ns()),
            Self::Both => both(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Inlet<'m, V> {
    pub channel: Channel<V, Supervision, WideWindow>,
    pub recorder: Recorder<'m>,
    backlog: Backlog,
    /// The latest reading of the monotonic clock.
    latest_ns: i64,
    /// The watched sender that was heard last.
    sender: SenderName,
    /// What the channel said after the last call that could change it.
    is_calm: bool,
}

impl<'m, V: Validate> Inlet<'m, V> {
    pub fn new(
        receiver: V,
        supervision: Supervision,
        metrics: &'m Metrics,
        monotonic_ns: impl FnOnce() -> i64,
    ) -> Result<Self, Error> {
        let now_ns = if supervision.timeout_ns == 0 { 0 } else { monotonic_ns() };
        let channel = Channel::with_window(receiver, supervision, now_ns)?;
        let mut recorder = metrics.recorder()?;
        recorder.record_health(channel.health());
        let (backlog, sender) = (Backlog::new(now_ns), supervision.watched.into());
        Ok(Self { channel, recorder, backlog, latest_ns: now_ns, sender, is_calm: false })
    }

    /// Starts a watchdog at `now_ns`.
    pub fn watch(&mut self, timeout_ns: u64, watched: Watched, now_ns: i64) -> Result<(), Error> {
        Watchdog::new(timeout_ns, watched, now_ns)?;
        (self.channel.rules.timeout_ns, self.channel.rules.watched) = (timeout_ns, watched);
        (self.channel.timer, self.backlog) = (Timer::new(true, now_ns), Backlog::new(now_ns));
        (self.latest_ns, self.sender) = (now_ns, watched.into());
        self.is_calm = false;
        self.recorder.record_health(self.channel.health());
        Ok(())
    }

    /// Takes over a state machine, in the state that it is in.
    pub fn run(&mut self, StateMachine { config, machine, .. }: StateMachine) {
        (self.channel.rules.state_machine, self.channel.machine) = (Some(config), machine);
        self.is_calm = false;
        self.recorder.record_health(self.channel.health());
    }

    /// Fills in the verdict, counts, and gives the new state. `report` gets what raises events.
    /// `validate` is the receiver's own, from a caller that may know its format better than `V` does.
    #[inline(always)]
    pub fn handle(
        &mut self,
        input: &Input,
        times @ (now_ns, monotonic_ns): (i64, i64),
        type_check: TypeCheck,
        verdict: &mut Verdict,
        report: &mut Option<Report>,
        validate: impl FnOnce(&mut V, Message, &Arrival, TypeCheck, &mut Verdict),
    ) -> ChannelState {
        let (timer, rules) = (*self.channel.timer(), self.channel.rules());
        let (Input::Message(Ok(message), route @ (Route::Delivered | Route::Read)), true) =
            (*input, self.is_calm)
        else {
            rarely();
            return self.handle_fully(&{ *input }, times, type_check, verdict, report);
        };
        let is_in_time = rules.timeout_ns == 0 || timer.silence(monotonic_ns) <= rules.timeout_ns;
        if !is_in_time || monotonic_ns < self.latest_ns || now_ns == TIME_UNKNOWN {
            rarely();
            return self.handle_fully(&{ *input }, times, type_check, verdict, report);
        }

        // On a calm channel a healthy message changes nothing but two times and a count.
        let (max_wait_ns, health) = (rules.timeout_ns, self.channel.health());
        let wait =
            if max_wait_ns == 0 { Wait::Unknown } else { self.backlog.wait(route, monotonic_ns) };
        let arrival = Arrival { now_ns, monotonic_ns, wait, max_wait_ns, after_silence_ns: 0 };
        self.latest_ns = monotonic_ns;
        validate(self.channel.ends_mut(), message, &arrival, type_check, verdict);
        if verdict.status != Status::Ok || !self.channel.rules().watched.includes(verdict) {
            rarely();
            self.note(verdict, monotonic_ns);
            return self.conclude(Some(verdict), [health; 2], None, monotonic_ns, report);
        }
        self.sender = SenderName::of(verdict);
        // Only a format without stamps needs the pace that `feed` learns.
        if self.channel.ends().uses_time() {
            self.channel.timer.feed(monotonic_ns);
        } else {
            self.channel.feed(monotonic_ns);
        }
        self.recorder.record_in(ChannelState::Valid, verdict);
        health.state
    }

    #[inline(never)]
    pub fn handle_fully(
        &mut self,
        input: &Input,
        (now_ns, monotonic_ns): (i64, i64),
        type_check: TypeCheck,
        verdict: &mut Verdict,
        report: &mut Option<Report>,
    ) -> ChannelState {
        let before = self.channel.health();
        // A message that ends a silence must not hide it from an application that never polls.
        let went_back = monotonic_ns < core::mem::replace(&mut self.latest_ns, monotonic_ns);
        let looked_ns = if went_back { TIME_UNKNOWN } else { monotonic_ns };
        let silence_ns =
            self.channel.look(looked_ns).then(|| self.channel.timer().silence(looked_ns));
        let between = self.channel.health();

        match *input {
            Input::Message(message, route) => {
                self.judge(message, route, (now_ns, monotonic_ns), type_check, verdict)
            }
            Input::NoNewData => self.channel.miss(monotonic_ns, verdict),
            Input::ReadFailed => verdict.refuse(Status::TransportError, 0, 0),
            Input::NothingToRead => self.backlog.note_empty(monotonic_ns),
            Input::Look => {}
        }
        let has_verdict = !matches!(input, Input::NothingToRead | Input::Look);
        self.conclude(
            has_verdict.then_some(verdict),
            [before, between],
            silence_ns,
            monotonic_ns,
            report,
        )
    }

    /// Lets the channel take the verdict, if there is one, and notes what has changed.
    #[inline(never)]
    fn conclude(
        &mut self,
        verdict: Option<&Verdict>,
        [before, between]: [Health; 2],
        silence_ns: Option<u64>,
        monotonic_ns: i64,
        report: &mut Option<Report>,
    ) -> ChannelState {
        if let Some(verdict) = verdict {
            self.recorder.record_in(self.channel.observe(verdict, monotonic_ns), verdict);
        }
        let after = self.channel.health();
        let is_violation = verdict.is_some_and(|verdict| verdict.status.is_violation());
        if is_violation || before != after || silence_ns.is_some() {
            let timeout =
                silence_ns.map(|silence_ns| (self.channel.rules().timeout_ns, silence_ns));
            let report = report.insert(Report {
                healths: [before, between, after],
                timeout,
                is_violation,
                sender: self.sender,
            });
            self.recorder.record_health(after);
            report.changes().for_each(|change| self.recorder.record_status(change.kind));
        }
        self.is_calm = self.channel.is_calm();
        after.state
    }

    #[inline(always)]
    pub fn clocks(&self, input: &Input) -> Clocks {
        if matches!(input, Input::Message(..)) && self.channel.ends().uses_time() {
            return Clocks::Both;
        }
        if self.channel.rules().timeout_ns == 0 { Clocks::None } else { Clocks::Monotonic }
    }

    #[inline(always)]
    fn judge(
        &mut self,
        message: Result<Message, usize>,
        route: Route,
        (now_ns, monotonic_ns): (i64, i64),
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        let mut arrival = Arrival { monotonic_ns, ..Arrival::at(now_ns) };
        if let Route::Arrived(arrived_ns) = route {
            arrival.monotonic_ns = arrived_ns.min(monotonic_ns);
        }
        if self.channel.rules().timeout_ns != 0 {
            arrival.wait = self.backlog.wait(route, monotonic_ns);
        }
        self.channel.judge(message, arrival, type_check, verdict);
        self.note(verdict, monotonic_ns);
    }

    /// Notes who was heard, or when a late message came.
    #[inline(always)]
    fn note(&mut self, verdict: &Verdict, monotonic_ns: i64) {
        if verdict.check_status == CheckStatus::Ok && self.channel.rules().watched.includes(verdict)
        {
            self.sender = SenderName::of(verdict);
        } else if verdict.status == Status::WaitedTooLong {
            self.backlog.note_late(monotonic_ns);
        }
    }

    /// Gives a report's events to a sink, and counts those that it has no room for.
    #[cold]
    pub fn tell(
        &mut self,
        report: &Report,
        verdict: &Verdict,
        now_ns: impl Fn() -> i64,
        events: &mut impl EventSink<'m>,
    ) {
        for notice in report.notices() {
            if !events
                .report(|| report.event(notice, verdict, self.recorder.metrics().topic(), now_ns()))
            {
                self.recorder.record_dropped_event();
            }
        }
    }
}
