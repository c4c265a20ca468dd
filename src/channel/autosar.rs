//! The AUTOSAR E2E profiles.
//!
//! A buffer already has room for its header, and its length counts all of it. Protecting changes
//! header bits only.
//!
//! ```
//! use nros_safety::autosar::{Config, PROFILE_04, Receiver, Sender};
//!
//! let config = Config { data_id: 0x0a0b_0c0d, ..Config::new(PROFILE_04) };
//! let mut frame = [0; 16];
//! Sender::new(&config)?.protect(&mut frame)?;
//! assert!(Receiver::new(&config)?.validate(&frame).is_valid());
//! # Ok::<(), nros_safety::Error>(())
//! ```

pub use crate::wire::autosar::*;

use super::{Outgoing, Protect, Protected, Recheck, Validate};
use crate::error::require;
use crate::sequence::counter::{Counter, CounterRule};
use crate::wire::attachment;
use crate::{
    Arrival, AutosarStatus, CheckStatus, Error, MAX_MESSAGE_LEN, Message, Status, TypeCheck,
    Verdict,
};
use core::borrow::Borrow;

/// Where a sender or a receiver finds its configuration: in a copy of its own, which is quickest,
/// or in a constant, which takes no RAM.
pub trait Description {
    #[doc(hidden)]
    fn resolved(&self) -> impl Borrow<Resolved>;
}

/// A configuration with its defaults filled in.
#[derive(Clone, Copy, Debug)]
pub struct Resolved {
    framing: Framing,
    rule: CounterRule,
}

impl Resolved {
    /// The configuration must have passed [`Framing::new`].
    #[inline(always)]
    pub(crate) fn of_checked(config: &Config) -> Self {
        Self::of(Framing::of_checked(config), config)
    }

    #[inline(always)]
    fn of(framing: Framing, config: &Config) -> Self {
        let mut rule = CounterRule::of(config);
        // Without a counter, each message counts as the next.
        rule.ring.step = (rule.ring.top != 0).into();
        Self { framing, rule }
    }

    #[inline(never)]
    fn new(config: &Config) -> Result<Self, Error> {
        Framing::new(config).map(|framing| Self::of(framing, config))
    }

    fn within_someip(&self, coverage: SomeipCoverage) -> Result<Self, Error> {
        Ok(Self { framing: self.framing.within_someip(coverage)?, ..*self })
    }

    #[inline(always)]
    fn successor(&self, counter: u32) -> u32 {
        if counter == self.rule.ring.top { 0 } else { counter + 1 }
    }

    #[inline(always)]
    fn protect(&self, counter: &mut u32, frame: &mut [u8]) -> Result<(), Error> {
        self.framing.write_valid(frame, *counter)?;
        *counter = self.successor(*counter);
        Ok(())
    }

    #[inline(always)]
    fn validate(
        &self,
        counter: &mut Counter<u32>,
        frame: &[u8],
        preview: Option<&Verdict>,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        let payload = |verdict: &Verdict| frame.get(verdict.payload_range()).unwrap_or_default();
        let is_intact = preview.map(|read| *verdict = *read).is_some();
        if !is_intact && !self.framing.read_into(frame, verdict) {
            counter.begin_cycle(&self.rule, true);
        } else if type_check.is_some() && !verdict.type_check_passes(type_check, payload(verdict)) {
            verdict.autosar_status = AutosarStatus::InputError;
            counter.begin_cycle(&self.rule, true);
        } else if counter.pass(|last| self.successor(last), verdict.counter as u32) {
            verdict.autosar_status = AutosarStatus::Ok;
            verdict.conclude(Status::Ok, CheckStatus::Ok);
        } else {
            check(self, counter, verdict);
        }
    }
}

#[inline(never)]
fn check(Resolved { framing, rule }: &Resolved, counter: &mut Counter<u32>, verdict: &mut Verdict) {
    let (due, synchronizes) = (counter.due(rule), rule.synchronizes != 0);
    // A response is new only if it has the counter that was set for it. So none ever takes `pass`.
    if framing.is_for_responses() && rule.is_standard == 0 {
        if counter.awaits_first() || verdict.counter != due.into() {
            return verdict.refuse_stray_response();
        }
        *counter = Counter::NEW;
        return rule.finish((Status::Ok, AutosarStatus::Ok), due, verdict);
    }
    counter.begin_cycle(rule, true);
    rule.finish(counter.check(rule, synchronizes, verdict.counter as u32), due, verdict);
}

impl Description for Resolved {
    #[inline(always)]
    fn resolved(&self) -> impl Borrow<Resolved> {
        self
    }
}

impl Description for &Config {
    #[inline(always)]
    fn resolved(&self) -> impl Borrow<Resolved> {
        Resolved::of_checked(self)
    }
}

/// Fills in headers. It is not `Clone`, because two copies would send the same counters.
#[derive(Debug)]
pub struct Sender<D = Resolved> {
    description: D,
    counter: u32,
    duty: Duty,
}

/// What a sender's next frame is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Duty {
    Next,
    /// The response to one request.
    Response,
    /// Nothing: it would go to the client of an earlier request.
    None,
}

impl Duty {
    #[inline(always)]
    fn run(&mut self, protect: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        require(*self != Self::None, Error::NotAUsableRequest)?;
        protect()?;
        if *self == Self::Response {
            *self = Self::None;
        }
        Ok(())
    }
}

impl Sender {
    /// A sender at the profile's first counter. The error names the field that cannot work.
    #[inline]
    pub fn new(config: &Config) -> Result<Self, Error> {
        Resolved::new(config).map(Self::described_by)
    }

    /// Sets the method word of the frames to come.
    pub fn set_method(&mut self, method: Method) -> Result<(), Error> {
        self.description.framing.set_method(method).map(|()| self.duty = Duty::Next)
    }

    /// Makes the next frame the response to `request`, with its counter and source ID. A request that
    /// is intact but out of sequence can get an error. From now on each frame needs a call of this that
    /// has succeeded. A [`service`](crate::service) does all that for many clients.
    pub fn respond_to(&mut self, request: &Verdict, result: MessageResult) -> Result<(), Error> {
        require(self.description.framing.profile().layout.has_method, Error::NotAMethodProfile)?;
        self.duty = Duty::None;
        let is_request = request.has_method && request.message_type == MessageType::Request as u8;
        let is_intact =
            matches!(request.check_status, CheckStatus::Repeated | CheckStatus::WrongSequence);
        let may_answer = request.is_usable() || is_intact && result == MessageResult::Error;
        require(is_request && may_answer, Error::NotAUsableRequest)?;
        require(request.counter <= self.description.rule.ring.top.into(), Error::BadCounter)?;
        self.set_method(Method::response(request.source_id, result))?;
        (self.counter, self.duty) = (request.counter as u32, Duty::Response);
        Ok(())
    }

    /// Protects a whole SOME/IP message, whose own header is complete. The configured lengths count
    /// the covered part. A method profile takes the result from SOME/IP's header.
    pub fn protect_someip(
        &mut self,
        message: &mut [u8],
        coverage: SomeipCoverage,
    ) -> Result<(), Error> {
        let resolved = self.description.within_someip(coverage)?;
        self.duty.run(|| resolved.protect(&mut self.counter, message))
    }
}

impl<D: Description> Sender<D> {
    /// The description must have been checked.
    #[inline]
    pub(crate) fn described_by(description: D) -> Self {
        let counter = description.resolved().borrow().framing.profile().first_counter();
        Self { description, counter, duty: Duty::Next }
    }

    /// Fills in the header of `frame`.
    #[inline]
    pub fn protect(&mut self, frame: &mut [u8]) -> Result<(), Error> {
        self.duty.run(|| self.description.resolved().borrow().protect(&mut self.counter, frame))
    }

    /// Sets the counter of the next frame.
    pub fn set_counter(&mut self, counter: u32) -> Result<(), Error> {
        require(counter <= self.description.resolved().borrow().rule.ring.top, Error::BadCounter)?;
        self.counter = counter;
        Ok(())
    }
}

impl<D: Description> Protect for Sender<D> {
    fn uses_time(&self) -> bool {
        false
    }

    #[inline]
    fn protect_outgoing<'a>(
        &mut self,
        outgoing: Outgoing<'a>,
        _: &'a mut [u8; attachment::LEN],
        _: i64,
    ) -> Result<Protected<'a>, Error> {
        let (resolved, counter) = (self.description.resolved(), self.counter.into());
        let resolved = resolved.borrow();
        let frame = match outgoing {
            Outgoing::InPlace(frame) => frame,
            Outgoing::Payload { payload, .. } => {
                let (at, room) = resolved.framing.room(payload.len());
                let frame = outgoing.with_room(at, room)?;
                resolved.framing.note_growth(frame);
                frame
            }
        };
        self.duty.run(|| resolved.protect(&mut self.counter, frame))?;
        Ok(Protected { message: Message::from(&*frame), counter })
    }
}

/// Checks the frames of one sender.
#[derive(Debug)]
pub struct Receiver<D = Resolved> {
    description: D,
    counter: Counter<u32>,
}

impl Receiver {
    /// A receiver in the profile's initial state. The error names the field that cannot work.
    #[inline]
    pub fn new(config: &Config) -> Result<Self, Error> {
        Resolved::new(config).map(Self::described_by)
    }

    /// Sets the method word to expect. A receiver of requests is a server, and takes any source ID.
    pub fn set_method(&mut self, method: Method) -> Result<(), Error> {
        self.description.framing.set_method(method).map(|()| self.counter.be_wary())
    }

    pub(crate) fn framing(&self) -> &Framing {
        &self.description.framing
    }

    /// Checks a whole SOME/IP message. The verdict's payload offset counts from its first byte.
    /// The error is for a configuration that does not fit `coverage`.
    pub fn validate_someip(
        &mut self,
        message: &[u8],
        coverage: SomeipCoverage,
    ) -> Result<Verdict, Error> {
        let resolved = self.description.within_someip(coverage)?;
        Ok(Verdict::from_check(|verdict| {
            resolved.validate(&mut self.counter, message, None, None, verdict)
        }))
    }
}

impl<D: Description> Receiver<D> {
    /// The description must have been checked.
    #[inline]
    pub(crate) fn described_by(description: D) -> Self {
        Self { description, counter: Counter::NEW }
    }

    /// Checks a frame. The payload is what follows the header, or what comes before one that ends
    /// the frame. In profiles 1, 2, 11 and 22, whose header shares bytes with the signals, it is
    /// the whole frame.
    #[inline]
    pub fn validate(&mut self, frame: &[u8]) -> Verdict {
        Verdict::from_check(|verdict| self.validate_message(frame.into(), 0, None, verdict))
    }

    /// Notes a cycle in which nothing arrived. Profiles 1 and 2 then allow a larger jump.
    pub fn no_new_data(&mut self) -> Verdict {
        Verdict::from_check(|verdict| self.note_no_new_data(verdict))
    }

    /// Sets the counter that the next frame should carry. A receiver of responses takes no other, and
    /// that one once: set it for each call.
    pub fn set_counter(&mut self, counter: u32) -> Result<(), Error> {
        let rule = self.rule();
        require(counter <= rule.ring.top, Error::BadCounter)
            .map(|()| self.counter.expect(&rule, counter))
    }

    pub(crate) fn rule(&self) -> CounterRule {
        self.description.resolved().borrow().rule
    }
}

impl<D: Description> Validate for Receiver<D> {
    fn uses_time(&self) -> bool {
        false
    }

    #[inline(always)]
    fn validate_arrival(
        &mut self,
        message: Message,
        arrival: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        self.recheck(message, None, arrival, type_check, verdict);
    }

    fn note_no_new_data(&mut self, verdict: &mut Verdict) {
        self.counter.begin_cycle(&self.rule(), false);
        verdict.note_no_new_data();
        verdict.autosar_status = AutosarStatus::NoNewData;
    }

    fn note_too_large(&mut self, len: usize, verdict: &mut Verdict) {
        self.counter.begin_cycle(&self.rule(), true);
        verdict.refuse_unread(Status::TooLarge, MAX_MESSAGE_LEN, len);
        verdict.autosar_status = AutosarStatus::InputError;
    }

    fn reset(&mut self) {
        self.counter = Counter::NEW;
    }
}

impl<D: Description> Recheck for Receiver<D> {
    /// A refusal would cost a profile a cycle, so this reads only the header.
    fn preview(&mut self, message: Message, verdict: &mut Verdict) -> bool {
        self.description.resolved().borrow().framing.read_into(message.data, verdict)
    }

    #[inline(always)]
    fn recheck(
        &mut self,
        message: Message,
        preview: Option<&Verdict>,
        _: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        let resolved = self.description.resolved();
        resolved.borrow().validate(&mut self.counter, message.data, preview, type_check, verdict);
    }
}

/// A sender and a receiver that borrow `config`, for a [`Channel`](super::Channel). The error names
/// the field that cannot work.
pub fn ends(config: &Config) -> Result<(Sender<&Config>, Receiver<&Config>), Error> {
    Framing::new(config).map(|_| (Sender::described_by(config), Receiver::described_by(config)))
}
