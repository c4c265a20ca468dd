//! A channel: a constant description and a small state. It alone decides whether a payload is
//! released, in every format. [`runtime`](crate::runtime) puts loops and reports around it.
//!
//! ```
//! use nros_safety::autosar::{self, Config, PROFILE_05};
//! use nros_safety::channel::{Channel, Supervision};
//! use nros_safety::supervision::StateMachineConfig;
//!
//! static BRAKE: Config = Config { data_id: 0x123, max_len: 8, ..Config::new(PROFILE_05) };
//! static WATCH: Supervision = Supervision {
//!     timeout_ns: 50_000_000,
//!     state_machine: Some(StateMachineConfig::DEFAULT),
//!     ..Supervision::NONE
//! };
//!
//! let mut channel = Channel::new(autosar::ends(&BRAKE)?, &WATCH, 0)?;
//! for cycle in 1..=4 {
//!     let (mut frame, now_ns) = ([0, 0, 0, 80, 0, 0, 0, 0], cycle * 10_000_000);
//!     channel.send(&mut frame, &mut [0; _], now_ns)?;
//!     let sample = channel.receive(frame[..].into(), now_ns, now_ns);
//!     assert_eq!(sample.payload().is_some(), cycle == 4, "{sample}");
//! }
//! # Ok::<(), nros_safety::Error>(())
//! ```

pub mod attachment;
pub mod autosar;
pub(crate) mod backlog;
mod creep;
mod drain;
mod ends;
pub mod frame;
#[cfg(feature = "ffi")]
pub(crate) mod glance;
pub(crate) mod inlet;
pub(crate) mod outlet;
pub(crate) mod probe;
mod rules;
mod sample;

pub(crate) use ends::Recheck;
pub use ends::{Outgoing, Protect, Protected, Validate};
pub use rules::{Rules, Supervision};
pub use sample::Sample;

use crate::error::require;
use crate::supervision::{Copies, Machine, Timer, Window};
use crate::time::TIME_UNKNOWN;
use crate::{
    Arrival, ChannelState, Error, Health, Hint, Liveness, Message, Status, TypeCheck, Verdict,
};
use drain::Drain;

/// The sequence, the state machine and the watchdog of one message.
///
/// `ends` is a sender, a receiver, or the pair of both. All of the watchdog's times are from one
/// local monotonic clock. The state machine's windows hold up to 32 statuses.
#[derive(Debug)]
pub struct Channel<E: ?Sized, R, W = u32> {
    rules: R,
    timer: Timer<i64>,
    machine: Machine<W>,
    copies: Copies,
    drain: Drain,
    /// Whether a silence has ended before any poll told of it.
    hides_timeout: bool,
    ends: E,
}

impl<E, R: Rules> Channel<E, R> {
    /// A channel whose watchdog starts at `monotonic_ns`. The error names the field that cannot work.
    pub fn new(ends: E, rules: R, monotonic_ns: i64) -> Result<Self, Error> {
        Self::with_window(ends, rules, monotonic_ns)
    }
}

impl<E, R: Rules, W: Window> Channel<E, R, W> {
    pub(crate) fn with_window(ends: E, rules: R, monotonic_ns: i64) -> Result<Self, Error> {
        rules.supervision()?.check(W::LONGEST)?;
        let timer = Timer::new(rules.timeout_ns() != 0, monotonic_ns);
        let machine = Machine::new(rules.supervision()?.state_machine.is_some());
        let (copies, drain) = (Copies::NONE, Drain::NONE);
        Ok(Self { rules, timer, machine, copies, drain, hides_timeout: false, ends })
    }
}

impl<E: ?Sized, R: Rules, W: Window> Channel<E, R, W> {
    /// Looks at the watchdog, and says how the channel is doing. A silence is told at least once,
    /// even if a message has ended it since.
    pub fn poll(&mut self, monotonic_ns: i64) -> Health {
        let hid_timeout = core::mem::take(&mut self.hides_timeout);
        self.look(monotonic_ns);
        let health = self.health();
        let was_silent = hid_timeout && health.liveness == Liveness::Alive;
        Health { liveness: if was_silent { Liveness::Silent } else { health.liveness }, ..health }
    }

    /// How the channel was doing when the watchdog was last looked at.
    #[inline(always)]
    pub fn health(&self) -> Health {
        Health { liveness: self.timer.liveness(), state: self.machine.state() }
    }

    /// The sender or the receiver, to reset it or to set a counter.
    pub fn ends_mut(&mut self) -> &mut E {
        &mut self.ends
    }

    #[inline(always)]
    pub(crate) fn ends(&self) -> &E {
        &self.ends
    }

    #[inline(always)]
    pub(crate) fn rules(&self) -> &R {
        &self.rules
    }

    pub(crate) fn rules_mut(&mut self) -> &mut R {
        &mut self.rules
    }

    #[inline(always)]
    pub(crate) fn timer(&self) -> &Timer<i64> {
        &self.timer
    }

    /// Whether a usable message within the timeout would be released, and only feed the watchdog.
    pub(crate) fn is_calm(&self) -> bool {
        matches!(self.timer.liveness(), Liveness::Alive | Liveness::Unwatched)
            && self.machine.is_settled()
            && self.copies.is_paid_up()
    }

    /// Says whether the watchdog has tripped just now.
    #[inline(always)]
    pub(crate) fn look(&mut self, monotonic_ns: i64) -> bool {
        let trips = self.timer.look(monotonic_ns, self.rules.timeout_ns());
        if trips {
            self.machine.invalidate();
            self.drain.begin();
        }
        trips
    }

    #[inline(always)]
    fn feed(&mut self, monotonic_ns: i64) {
        if self.timer.liveness() == Liveness::Alive {
            self.drain.note_interval(self.timer.silence(monotonic_ns));
        }
        self.timer.feed(monotonic_ns);
    }

    /// Takes what no message's verdict says, or a verdict that is finished.
    #[inline(always)]
    pub(crate) fn observe(&mut self, verdict: &Verdict, monotonic_ns: i64) -> ChannelState {
        if !matches!(verdict.status, Status::Ok | Status::NoNewData) {
            self.drain.note_miss();
        }
        if verdict.is_usable() && monotonic_ns != TIME_UNKNOWN && self.rules.watches(verdict) {
            self.feed(monotonic_ns);
        }
        // Until the watched sender is back, nobody else's messages make the channel valid.
        if !self.timer.has_tripped()
            && let Some(status) = self.copies.weigh(verdict)
        {
            self.machine.step(status, || self.rules.state_machine());
        }
        self.machine.state()
    }
}

impl<E: Validate + ?Sized, R: Rules, W: Window> Channel<E, R, W> {
    /// Checks a message. `now_ns` is on the clock that the sender stamps with.
    #[inline]
    pub fn receive<'a>(
        &mut self,
        message: Message<'a>,
        now_ns: i64,
        monotonic_ns: i64,
    ) -> Sample<'a> {
        let mut verdict = Verdict::default();
        let state = self.receive_into(Ok(message), now_ns, monotonic_ns, &mut verdict);
        Sample { verdict, state, message }
    }

    /// Notes a cycle in which a message was due and none came, as AUTOSAR's cyclic receivers do.
    pub fn no_new_data(&mut self, monotonic_ns: i64) -> Sample<'static> {
        self.hides_timeout |= self.look(monotonic_ns);
        let verdict = Verdict::from_check(|verdict| self.miss(monotonic_ns, verdict));
        Sample { state: self.observe(&verdict, monotonic_ns), verdict, message: Message::default() }
    }

    fn miss(&mut self, monotonic_ns: i64, verdict: &mut Verdict) {
        self.drain.note_empty(monotonic_ns);
        self.ends.note_no_new_data(verdict);
    }

    /// An `Err` is the length of a message that is too long to be looked at.
    #[inline(always)]
    pub(crate) fn receive_into(
        &mut self,
        message: Result<Message, usize>,
        now_ns: i64,
        monotonic_ns: i64,
        verdict: &mut Verdict,
    ) -> ChannelState {
        self.hides_timeout |= self.look(monotonic_ns);
        self.judge(message, Arrival { monotonic_ns, ..Arrival::at(now_ns) }, None, verdict);
        self.observe(verdict, monotonic_ns)
    }

    /// Gives the verdict on a message, after `look` and before `observe`.
    #[inline(always)]
    pub(crate) fn judge(
        &mut self,
        message: Result<Message, usize>,
        mut arrival: Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        arrival.max_wait_ns = self.rules.timeout_ns();
        let mut is_steady = false;
        if self.timer.has_tripped() {
            let Arrival { wait, max_wait_ns, monotonic_ns, .. } = arrival;
            arrival.after_silence_ns = self.timer.silence(monotonic_ns).max(1);
            if !self.ends.uses_time() {
                (arrival.wait, is_steady) =
                    self.drain.wait(wait, arrival.after_silence_ns, max_wait_ns, monotonic_ns);
            }
        }
        let has_time = arrival.now_ns != TIME_UNKNOWN && arrival.monotonic_ns != TIME_UNKNOWN;
        match message {
            Ok(_) if !has_time && self.ends.uses_time() => {}
            Ok(message) => self.ends.validate_arrival(message, &arrival, type_check, verdict),
            Err(len) => self.ends.note_too_large(len, verdict),
        }
        let waited_ns = arrival.known_wait_ns();
        if waited_ns > arrival.max_wait_ns && arrival.max_wait_ns != 0 && verdict.is_usable() {
            verdict.refuse(Status::WaitedTooLong, arrival.max_wait_ns, waited_ns);
            verdict.hint = if is_steady { Hint::SteadyDelay } else { Hint::None };
        }
    }
}

impl<E: Protect + ?Sized, R, W> Channel<E, R, W> {
    /// Protects a message that has room for its header. An attachment goes into `attachment`.
    #[inline]
    pub fn send<'a>(
        &mut self,
        message: &'a mut [u8],
        attachment: &'a mut [u8; attachment::LEN],
        now_ns: i64,
    ) -> Result<Protected<'a>, Error> {
        require(now_ns != TIME_UNKNOWN || !self.ends.uses_time(), Error::ClockFailed)?;
        self.ends.protect_outgoing(Outgoing::InPlace(message), attachment, now_ns)
    }
}
