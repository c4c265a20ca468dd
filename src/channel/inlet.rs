//! A receiving channel with its counts: all of a subscriber but transport, clock and sinks.

use super::backlog::{Backlog, Route};
use super::creep::{Creep, TimedRead};
use super::{Channel, Supervision, Validate};
use crate::supervision::{
    EventSink, Metrics, Recorder, Report, SenderName, StateMachine, Timer, Watchdog, Watched,
    WideWindow,
};
use crate::time::{TIME_UNKNOWN, elapsed_ns};
use crate::{Arrival, ChannelState, CheckStatus, Error, Message, Status, TypeCheck, Verdict};
use core::hint::cold_path;

/// What has happened to a subscriber.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    /// An `Err` is the length of a message that is too long to be looked at.
    Message(Result<Message<'a>, usize>, Route),
    NoNewData,
    ReadFailed,
    NothingToRead,
    /// A message that has its verdict, from [`Inlet::pass`] or [`refuse_if_held_up`], and is not healthy.
    Checked,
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

/// Refuses a usable message if the callbacks since `checked_ns` have outlasted the watchdog. It then
/// gives the time, at which the message must be handled again as [`Input::Checked`].
pub(crate) fn refuse_if_held_up(
    verdict: &mut Verdict,
    timeout_ns: u64,
    checked_ns: i64,
    monotonic_ns: impl FnOnce() -> i64,
) -> Option<i64> {
    let now_ns = (timeout_ns != 0 && verdict.is_usable()).then(monotonic_ns)?;
    let held_ns = Some(elapsed_ns(checked_ns, now_ns)).filter(|&held_ns| held_ns > timeout_ns)?;
    verdict.refuse(Status::WaitedTooLong, timeout_ns, held_ns);
    // The loss before it has been counted.
    verdict.gap = 0;
    Some(now_ns)
}

#[derive(Debug)]
pub(crate) struct Inlet<'m, V> {
    pub channel: Channel<V, Supervision, WideWindow>,
    pub recorder: Recorder<'m>,
    backlog: Backlog,
    creep: Creep,
    /// The latest reading of the monotonic clock.
    latest_ns: i64,
    /// The watched sender that was heard last.
    sender: SenderName,
    /// The channel is calm for less than this after it was fed. 0 if it is not calm.
    calm_for_ns: u64,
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
        let creep = Creep::default();
        Ok(Self { channel, recorder, backlog, creep, latest_ns: now_ns, sender, calm_for_ns: 0 })
    }

    /// Starts a watchdog at `now_ns`.
    pub fn watch(&mut self, timeout_ns: u64, watched: Watched, now_ns: i64) -> Result<(), Error> {
        Watchdog::new(timeout_ns, watched, now_ns)?;
        (self.channel.rules.timeout_ns, self.channel.rules.watched) = (timeout_ns, watched);
        (self.channel.timer, self.backlog) = (Timer::new(true, now_ns), Backlog::new(now_ns));
        (self.latest_ns, self.sender) = (now_ns, watched.into());
        self.calm_for_ns = 0;
        self.recorder.record_health(self.channel.health());
        Ok(())
    }

    /// Takes over a state machine, in the state that it is in.
    pub fn run(&mut self, StateMachine { config, machine, .. }: StateMachine) {
        (self.channel.rules.state_machine, self.channel.machine) = (Some(config), machine);
        self.calm_for_ns = 0;
        self.recorder.record_health(self.channel.health());
    }

    /// Takes a healthy message on a calm channel, which changes nothing but two times and a count.
    /// Otherwise it gives what is left for [`handle`](Self::handle). `validate` is the receiver's
    /// own, from a caller that may know its format better than `V` does. It may leave a message unchecked.
    #[inline(always)]
    pub fn pass<'a>(
        &mut self,
        input: Input<'a>,
        (now_ns, monotonic_ns): (i64, i64),
        is_stamped: bool,
        verdict: &mut Verdict,
        validate: impl FnOnce(&mut V, Message, &Arrival, &mut Verdict),
    ) -> Option<Input<'a>> {
        let Input::Message(Ok(message), route) = input else { return Some(input) };
        let is_plain = matches!(route, Route::Delivered | Route::Read | Route::Arrived(_))
            && route != Route::Arrived(TIME_UNKNOWN);
        // A calm channel's watchdog was fed no later than the latest reading.
        let silence_ns = monotonic_ns.wrapping_sub(self.channel.timer().fed()) as u64;
        if !is_plain || silence_ns >= self.calm_for_ns {
            cold_path();
            return Some(input);
        }
        if monotonic_ns < self.latest_ns {
            cold_path();
            return Some(input);
        }
        let arrival = self.arrival(route, (now_ns, monotonic_ns));
        if arrival.known_wait_ns() > arrival.max_wait_ns {
            cold_path();
            return Some(input);
        }
        self.latest_ns = monotonic_ns;
        if now_ns == TIME_UNKNOWN {
            cold_path();
            return Some(input);
        }
        validate(self.channel.ends_mut(), message, &arrival, verdict);
        if verdict.status != Status::Ok || !self.channel.rules().watched.includes(verdict) {
            cold_path();
            return Some(if verdict.status == Status::NotChecked { input } else { Input::Checked });
        }
        self.sender = SenderName::of(verdict);
        // Only a format without stamps needs the pace that `feed` learns.
        if is_stamped {
            self.channel.timer = Timer::resumed(self.channel.timer.liveness(), monotonic_ns);
        } else {
            self.channel.feed(monotonic_ns);
        }
        self.recorder.record_in(ChannelState::Valid, verdict);
        None
    }

    /// As [`pass`](Self::pass), where `format` gives the receiver as what it is, so that its code is
    /// inlined. Firmware has no room for that second copy.
    #[cfg(feature = "ffi")]
    #[inline(always)]
    pub fn pass_as<'a, R: super::Recheck>(
        &mut self,
        input: Input<'a>,
        times: (i64, i64),
        preview: Option<&Verdict>,
        verdict: &mut Verdict,
        format: impl FnOnce(&mut V) -> Option<&mut R>,
    ) -> Option<Input<'a>> {
        self.pass(
            input,
            times,
            self.channel.ends().uses_time(),
            verdict,
            #[inline(always)]
            |ends, message, arrival, verdict| {
                if !cfg!(feature = "std") {
                    ends.validate_arrival(message, arrival, None, verdict);
                } else if let Some(receiver) = format(ends) {
                    receiver.recheck(message, preview, arrival, None, verdict);
                }
            },
        )
    }

    /// The same without a call to the receiver's other rules, so that the verdict that it gives can
    /// stay in registers. `out` gets the verdict so far as soon as the message has proved intact.
    #[cfg(feature = "ffi")]
    #[inline(always)]
    pub fn shortcut<R: super::Recheck>(
        &mut self,
        message: Message,
        route: Route,
        times: (i64, i64),
        out: &mut core::mem::MaybeUninit<Verdict>,
        format: impl FnOnce(&mut V) -> Option<&mut R>,
    ) -> Option<Verdict> {
        let (input, mut verdict) = (Input::Message(Ok(message), route), Verdict::default());
        let rest = self.pass(
            input,
            times,
            true,
            &mut verdict,
            #[inline(always)]
            |ends, message, arrival, verdict| {
                if let Some(receiver) = format(ends)
                    && let Some(read) = receiver.read(message)
                {
                    let out = out.write(read);
                    *verdict = read;
                    if receiver.pass(arrival, verdict) {
                        out.conclude(verdict.status, verdict.check_status);
                    }
                }
            },
        );
        rest.is_none().then_some(verdict)
    }

    /// Fills in the verdict, and counts. `report` gets what raises events.
    #[inline(never)]
    pub fn handle(
        &mut self,
        input: &Input,
        (now_ns, monotonic_ns): (i64, i64),
        type_check: TypeCheck,
        verdict: &mut Verdict,
        report: &mut Option<Report>,
    ) {
        let before = self.channel.health();
        // A message that ends a silence must not hide it from an application that never polls.
        let began_ns = core::mem::replace(&mut self.latest_ns, monotonic_ns);
        let looked_ns = if monotonic_ns < began_ns { TIME_UNKNOWN } else { monotonic_ns };
        let silence_ns =
            self.channel.look(looked_ns).then(|| self.channel.timer().silence(looked_ns));
        let between = self.channel.health();

        match *input {
            Input::Message(message, route) => {
                let arrival = self.arrival(route, (now_ns, monotonic_ns));
                self.channel.judge(message, arrival, type_check, verdict);
                let has_stamp = verdict.is_usable() && self.channel.ends().uses_time();
                if route == Route::Timed && has_stamp && arrival.max_wait_ns != 0 {
                    let read = TimedRead {
                        began_ns,
                        ended_ns: monotonic_ns,
                        empty_ns: self.backlog.empty_ns,
                    };
                    self.creep.judge(&read, arrival.max_wait_ns, verdict);
                }
                self.note(verdict, monotonic_ns);
            }
            Input::Checked => self.note(verdict, monotonic_ns),
            Input::NoNewData => self.channel.miss(monotonic_ns, verdict),
            Input::ReadFailed => verdict.refuse(Status::TransportError, 0, 0),
            Input::NothingToRead => self.backlog.note_empty(monotonic_ns),
            Input::Look => {}
        }
        let verdict = (!matches!(input, Input::NothingToRead | Input::Look)).then_some(&*verdict);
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
        self.calm_for_ns = match self.channel.rules().timeout_ns {
            _ if !self.channel.is_calm() || monotonic_ns == TIME_UNKNOWN => 0,
            0 => u64::MAX,
            timeout_ns => timeout_ns + 1,
        };
    }

    #[inline(always)]
    pub fn clocks(&self, input: &Input) -> Clocks {
        if matches!(input, Input::Message(..)) && self.channel.ends().uses_time() {
            return Clocks::Both;
        }
        if self.channel.rules().timeout_ns == 0 { Clocks::None } else { Clocks::Monotonic }
    }

    #[inline(always)]
    fn arrival(&mut self, route: Route, (now_ns, monotonic_ns): (i64, i64)) -> Arrival {
        let max_wait_ns = self.channel.rules().timeout_ns;
        let mut arrival = Arrival { monotonic_ns, max_wait_ns, ..Arrival::at(now_ns) };
        if let Route::Arrived(arrived_ns) = route {
            arrival.monotonic_ns = arrived_ns.min(monotonic_ns);
        }
        if max_wait_ns != 0 {
            arrival.wait = self.backlog.wait(route, monotonic_ns);
        }
        arrival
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
