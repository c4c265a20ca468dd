//! Reads, and hands each message to a channel and each event to a sink.

use super::Reader;
use crate::channel::backlog::Route;
use crate::channel::inlet::{Inlet, Input, refuse_if_held_up};
use crate::channel::{Sample, Supervision, probe::Reads, probe::take};
use crate::supervision::{EventSink, Metrics, StateMachine, Watched};
use crate::time::Clock;
use crate::{Error, Health, Message, Validate, Verdict};

/// Receives messages of any format, and counts and reports everything that is wrong with them.
#[derive(Debug)]
pub struct Subscriber<'m, V, R, C, K = fn(&[u8]) -> bool, E = ()> {
    reader: R,
    reads: Reads,
    checker: Checker<'m, V, C, K, E>,
}

/// Everything but the reader, whose message is on loan while it is checked.
#[derive(Debug)]
struct Checker<'m, V, C, K, E> {
    inlet: Inlet<'m, V>,
    clock: C,
    type_check: Option<K>,
    events: E,
}

impl<'m, V: Validate, C: Clock, K: FnMut(&[u8]) -> bool, E: EventSink<'m>> Checker<'m, V, C, K, E> {
    #[inline(always)]
    fn sample<'a>(&mut self, input: Input, message: Message<'a>) -> Sample<'a> {
        let Self { inlet, clock, type_check, .. } = self;
        let is_exact = || inlet.channel.ends().checks_age();
        let times =
            inlet.clocks(&input).read(|| clock.read_both(is_exact), || clock.monotonic_ns());
        let mut verdict = Verdict::default();
        let is_stamped = inlet.channel.ends().uses_time();
        let rest =
            inlet.pass(input, times, is_stamped, &mut verdict, |it, message, arrival, out| {
                it.validate_arrival(
                    message,
                    arrival,
                    type_check.as_mut().map(|check| check as _),
                    out,
                )
            });
        if rest.is_some_and(|rest| self.handle(&rest, times, &mut verdict))
            || self.type_check.is_some()
        {
            let timeout_ns = self.inlet.channel.rules().timeout_ns;
            refuse_if_held_up(&mut verdict, timeout_ns, times.1, || self.clock.monotonic_ns())
                .map(|late_ns| self.handle(&Input::Checked, (0, late_ns), &mut verdict));
        }
        Sample { verdict, state: self.inlet.channel.health().state, message }
    }

    /// Says whether there were events.
    #[inline(always)]
    fn handle(&mut self, input: &Input, times: (i64, i64), verdict: &mut Verdict) -> bool {
        let (Self { inlet, clock, type_check, events }, mut report) = (self, None);
        inlet.handle(input, times, type_check.as_mut().map(|it| it as _), verdict, &mut report);
        report.inspect(|report| inlet.tell(report, verdict, || clock.now_ns(), events)).is_some()
    }

    fn notify(&mut self, input: Input) {
        _ = self.sample(input, Message::default());
    }
}

/// Runs `take_one` up to `most` times, until it has nothing, and counts what it had.
pub(crate) fn dispatch<E>(
    most: usize,
    count: &mut usize,
    mut take_one: impl FnMut() -> Result<bool, E>,
) -> Result<(), E> {
    while *count < most && take_one()? {
        *count += 1;
    }
    Ok(())
}

#[cfg(feature = "std")]
impl<'m, V: Validate, R> Subscriber<'m, V, R, crate::time::SystemClock> {
    /// A subscriber on the system's clocks. `metrics` must have no other subscriber.
    pub fn new(receiver: V, reader: R, metrics: &'m Metrics) -> Result<Self, Error> {
        Self::with_clock(receiver, reader, metrics, crate::time::SystemClock)
    }
}

impl<'m, V: Validate, R, C: Clock> Subscriber<'m, V, R, C> {
    /// A subscriber on `clock`. `metrics` must have no other subscriber.
    pub fn with_clock(
        receiver: V,
        reader: R,
        metrics: &'m Metrics,
        clock: C,
    ) -> Result<Self, Error> {
        let inlet = Inlet::new(receiver, Supervision::NONE, metrics, || clock.monotonic_ns())?;
        let checker = Checker { inlet, clock, type_check: None, events: () };
        Ok(Self { reader, reads: Reads::default(), checker })
    }
}

impl<'m, V: Validate, R, C: Clock, K: FnMut(&[u8]) -> bool, E: EventSink<'m>>
    Subscriber<'m, V, R, C, K, E>
{
    /// Refuses as `schema_violation` each intact payload for which `check` says no.
    pub fn with_type_check<F: FnMut(&[u8]) -> bool>(
        self,
        check: F,
    ) -> Subscriber<'m, V, R, C, F, E> {
        let Self { reader, reads, checker: Checker { inlet, clock, events, .. } } = self;
        let checker = Checker { inlet, clock, type_check: Some(check), events };
        Subscriber { reader, reads, checker }
    }

    /// Reports each violation, and each change of state or liveness, to `events`.
    pub fn with_events<S: EventSink<'m>>(self, events: S) -> Subscriber<'m, V, R, C, K, S> {
        let Self { reader, reads, checker: Checker { inlet, clock, type_check, .. } } = self;
        Subscriber { reader, reads, checker: Checker { inlet, clock, type_check, events } }
    }

    /// Starts a watchdog now. Each silence is reported once, as a `timeout`, and makes the state
    /// machine invalid. It is looked at by every take, delivery and [`health`](Self::health). A
    /// payload that has waited longer than the timeout is not released.
    pub fn with_watchdog(mut self, timeout_ns: u64, watched: Watched) -> Result<Self, Error> {
        let now_ns = self.checker.clock.monotonic_ns();
        self.checker.inlet.watch(timeout_ns, watched, now_ns).map(|()| self)
    }

    /// Feeds every verdict to `machine`. Samples then give a payload only while it is valid.
    #[must_use]
    pub fn with_state_machine(mut self, machine: StateMachine) -> Self {
        self.checker.inlet.run(machine);
        self
    }

    /// Checks a message that a transport has called back with.
    #[inline]
    pub fn deliver<'a>(&mut self, message: Message<'a>) -> Sample<'a> {
        self.checker.sample(Input::Message(Ok(message), Route::Delivered), message)
    }

    /// The same for a message that has lain in a queue since `arrived_ns`, on the monotonic clock.
    #[inline]
    pub fn deliver_at<'a>(&mut self, message: Message<'a>, arrived_ns: i64) -> Sample<'a> {
        self.checker.sample(Input::Message(Ok(message), Route::Arrived(arrived_ns)), message)
    }

    /// Notes a cycle in which a message was due and none came, as AUTOSAR's cyclic receivers do.
    pub fn no_new_data(&mut self) -> Sample<'static> {
        self.checker.sample(Input::NoNewData, Message::default())
    }

    /// Counts and reports a `transport_error`, for a transport that calls back and lost a message.
    pub fn note_transport_error(&mut self) {
        self.checker.notify(Input::ReadFailed);
    }

    /// Looks at the watchdog, and says how the channel is doing.
    pub fn health(&mut self) -> Health {
        self.checker.notify(Input::Look);
        self.checker.inlet.channel.health()
    }

    /// The receiver, to reset it or to set what it expects.
    pub fn receiver_mut(&mut self) -> &mut V {
        self.checker.inlet.channel.ends_mut()
    }

    /// The event sink, to read a log.
    pub fn events_mut(&mut self) -> &mut E {
        &mut self.checker.events
    }

    /// The transport.
    pub fn reader_mut(&mut self) -> &mut R {
        &mut self.reader
    }
}

impl<'m, V: Validate, R: Reader, C: Clock, K: FnMut(&[u8]) -> bool, E: EventSink<'m>>
    Subscriber<'m, V, R, C, K, E>
{
    /// Reads one message, if there is one, and gives it with its verdict, good or bad.
    #[inline]
    pub fn take_validated(&mut self) -> Result<Option<Sample<'_>>, R::Error> {
        let (Self { reader, reads, checker }, mut sample) = (self, None);
        let message = take(reader, reads, |reader, route| {
            (route == Route::Timed).then(|| checker.notify(Input::Look));
            let read = reader.read().inspect_err(|_| checker.notify(Input::ReadFailed))?;
            let Some(message) = read else {
                checker.notify(Input::NothingToRead);
                return Ok(None);
            };
            let checked = checker.sample(Input::Message(Ok(message), route), Message::default());
            Ok(Some((message, sample.insert(checked).verdict.hint)))
        })?;
        Ok(message.zip(sample).map(|(message, sample)| Sample { message, ..sample }))
    }

    /// Hands up to `most` waiting messages to `callback`, and says how many there were.
    pub fn dispatch(
        &mut self,
        most: usize,
        mut callback: impl FnMut(&Sample),
    ) -> Result<usize, R::Error> {
        let mut count = 0;
        dispatch(most, &mut count, || Ok(self.take_validated()?.inspect(&mut callback).is_some()))?;
        Ok(count)
    }
}
