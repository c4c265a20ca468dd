//! Reads, validates and supervises.

use super::supervisor::Supervisor;
use super::{Health, Reader};
use crate::supervision::{ChannelState, EventSink, Metrics, StateMachine, Watchdog, Watched};
use crate::time::{Clock, TIME_UNKNOWN};
use crate::{Error, Message, Status, TypeCheck, Validate, Verdict};

/// A message together with its verdict.
#[derive(Clone, Copy, Debug)]
#[must_use = "a message may be used only if its sample gives a payload"]
pub struct Sample<'a> {
    /// What the checks found.
    pub verdict: Verdict,
    /// The channel's state after this message.
    pub state: ChannelState,
    /// The bytes as they came, whatever the verdict.
    pub message: Message<'a>,
}

impl<'a> Sample<'a> {
    /// The payload, if the verdict is usable and the state machine, if any, is valid.
    #[inline]
    pub fn payload(&self) -> Option<&'a [u8]> {
        self.state.release(&self.verdict, self.message)
    }
}

/// Receives messages of any format, and counts and reports everything that is wrong with them.
#[derive(Debug)]
pub struct Subscriber<'m, V, R, C, K = fn(&[u8]) -> bool, E = ()> {
    reader: R,
    checker: Checker<'m, V, C, K, E>,
}

/// Everything but the reader, whose message is on loan while it is checked.
#[derive(Debug)]
struct Checker<'m, V, C, K, E> {
    receiver: V,
    clock: C,
    type_check: Option<K>,
    supervisor: Supervisor<'m, E>,
}

impl<'m, V: Validate, C: Clock, K: FnMut(&[u8]) -> bool, E: EventSink<'m>> Checker<'m, V, C, K, E> {
    #[inline(always)]
    fn check(&mut self, message: Message, verdict: &mut Verdict) -> ChannelState {
        let now_ns = if self.receiver.uses_time() { self.clock.now_ns() } else { 0 };
        let type_check: TypeCheck = self.type_check.as_mut().map(|check| check as _);
        if now_ns != TIME_UNKNOWN {
            self.receiver.validate_message(message, now_ns, type_check, verdict);
        }
        self.supervisor.observe(verdict, &self.clock)
    }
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
    #[inline]
    pub fn with_clock(
        receiver: V,
        reader: R,
        metrics: &'m Metrics,
        clock: C,
    ) -> Result<Self, Error> {
        let recorder = metrics.recorder()?;
        let supervisor = Supervisor {
            recorder,
            events: (),
            watchdog: None,
            state_machine: None,
            timed_out: false,
        };
        Ok(Self { reader, checker: Checker { receiver, clock, type_check: None, supervisor } })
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
        let Checker { receiver, clock, supervisor, .. } = self.checker;
        Subscriber {
            reader: self.reader,
            checker: Checker { receiver, clock, type_check: Some(check), supervisor },
        }
    }

    /// Reports each violation to `events`.
    pub fn with_events<S: EventSink<'m>>(self, events: S) -> Subscriber<'m, V, R, C, K, S> {
        let Checker { receiver, clock, type_check, supervisor } = self.checker;
        let Supervisor { recorder, watchdog, state_machine, timed_out, .. } = supervisor;
        let supervisor = Supervisor { recorder, events, watchdog, state_machine, timed_out };
        Subscriber {
            reader: self.reader,
            checker: Checker { receiver, clock, type_check, supervisor },
        }
    }

    /// Starts a watchdog now. Each silence is reported once, as a `timeout`, and makes the state
    /// machine invalid. It is looked at by every take, delivery and [`health`](Self::health).
    pub fn with_watchdog(mut self, timeout_ns: u64, watched: Watched) -> Result<Self, Error> {
        let now_ns = self.checker.clock.monotonic_ns();
        self.checker.supervisor.watchdog = Some(Watchdog::new(timeout_ns, watched, now_ns)?);
        Ok(self)
    }

    /// Feeds every verdict to `machine`. Samples then give a payload only while it is valid.
    #[must_use]
    pub fn with_state_machine(mut self, machine: StateMachine) -> Self {
        self.checker.supervisor.state_machine = Some(machine);
        self
    }

    /// Checks a message that a transport has called back with.
    #[inline]
    pub fn deliver<'a>(&mut self, message: Message<'a>) -> Sample<'a> {
        let mut verdict = Verdict::default();
        let state = self.deliver_into(message, &mut verdict);
        Sample { verdict, state, message }
    }

    #[inline(always)]
    pub(crate) fn deliver_into(&mut self, message: Message, verdict: &mut Verdict) -> ChannelState {
        self.checker.check(message, verdict)
    }

    /// Notes a cycle in which a message was due and none came, as AUTOSAR's cyclic receivers do.
    pub fn no_new_data(&mut self) -> Sample<'static> {
        let Checker { receiver, clock, supervisor, .. } = &mut self.checker;
        let verdict = Verdict::from_check(|verdict| receiver.note_no_new_data(verdict));
        Sample { state: supervisor.observe(&verdict, clock), verdict, message: Message::default() }
    }

    /// Counts and reports a `transport_error`, for a transport that calls back and lost a message.
    pub fn note_transport_error(&mut self) {
        self.checker.supervisor.report_fault(Status::TransportError, 0, 0);
    }

    /// Looks at the watchdog, and says how the channel is doing.
    pub fn health(&mut self) -> Health {
        self.checker.supervisor.health(&self.checker.clock)
    }

    /// The receiver, to reset it or to set what it expects.
    pub fn receiver_mut(&mut self) -> &mut V {
        &mut self.checker.receiver
    }

    /// The event sink, to read a log.
    pub fn events_mut(&mut self) -> &mut E {
        &mut self.checker.supervisor.events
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
        let mut verdict = Verdict::default();
        Ok(self.take_into(&mut verdict)?.map(|(message, state)| Sample { verdict, state, message }))
    }

    #[inline(always)]
    pub(crate) fn take_into(
        &mut self,
        verdict: &mut Verdict,
    ) -> Result<Option<(Message<'_>, ChannelState)>, R::Error> {
        let checker = &mut self.checker;
        let outcome = self.reader.read();
        if let Ok(Some(message)) = outcome {
            return Ok(Some((message, checker.check(message, verdict))));
        }
        checker.supervisor.health(&checker.clock);
        outcome
            .map(|_| None)
            .inspect_err(|_| checker.supervisor.report_fault(Status::TransportError, 0, 0))
    }

    /// Hands up to `most` waiting messages to `callback`, and says how many there were.
    pub fn dispatch(
        &mut self,
        most: usize,
        mut callback: impl FnMut(&Sample),
    ) -> Result<usize, R::Error> {
        for count in 0..most {
            match self.take_validated()? {
                Some(sample) => callback(&sample),
                None => return Ok(count),
            }
        }
        Ok(most)
    }
}
