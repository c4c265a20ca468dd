//! The AUTOSAR E2E profiles, as data over one engine.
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

mod channel;
mod config;
mod engine;
mod method;
mod profiles;
mod someip;

pub use config::{Config, DataIdMode};
pub use method::{MessageResult, MessageType, Method};
pub use profiles::*;
pub use someip::SomeipCoverage;

use super::{Message, Outgoing, Protect, Protected, Validate};
use crate::error::require;
use crate::sequence::counter::{Counter, CounterRule};
use crate::sequence::ring::Ring;
use crate::{Arrival, Error, TypeCheck, Verdict};
use channel::Channel;

/// Fills in headers. It is not `Clone`, because two copies would send the same counters.
#[derive(Debug)]
pub struct Sender {
    channel: Channel,
    counter: u32,
}

impl Sender {
    /// A sender at the profile's first counter. The error names the field that cannot work.
    #[inline]
    pub fn new(config: &Config) -> Result<Self, Error> {
        let channel = (config.profile.resolve)(config)?;
        Ok(Self { channel, counter: config.profile.layout.first_counter() })
    }

    /// Fills in the header of `frame`.
    #[inline]
    pub fn protect(&mut self, frame: &mut [u8]) -> Result<(), Error> {
        (self.channel.profile.protect)(self, frame)
    }

    /// Sets the counter of the next frame.
    pub fn set_counter(&mut self, counter: u32) -> Result<(), Error> {
        require(counter <= self.channel.profile.layout.top_counter(), Error::BadCounter)?;
        self.counter = counter;
        Ok(())
    }

    /// Sets the method word of the frames to come.
    pub fn set_method(&mut self, method: Method) -> Result<(), Error> {
        self.channel.set_method(method)
    }

    /// Makes the next frame the response to `request`, with its counter and source ID.
    pub fn respond_to(&mut self, request: &Verdict, result: MessageResult) -> Result<(), Error> {
        let is_request = request.has_method && request.message_type == MessageType::Request as u8;
        require(is_request && request.is_usable(), Error::NotAUsableRequest)?;
        require(
            request.counter <= self.channel.profile.layout.top_counter().into(),
            Error::BadCounter,
        )?;
        self.set_method(Method {
            source_id: request.source_id,
            message_type: MessageType::Response,
            result,
        })?;
        self.counter = request.counter as u32;
        Ok(())
    }
}

impl Protect for Sender {
    fn uses_time(&self) -> bool {
        false
    }

    #[inline]
    fn protect_outgoing<'a>(
        &mut self,
        outgoing: Outgoing<'a>,
        _: &'a mut [u8; super::attachment::LEN],
        _: i64,
    ) -> Result<Protected<'a>, Error> {
        let headroom = self.channel.profile.layout.payload_offset(self.channel.offset as usize);
        let (frame, counter) = (outgoing.with_headroom(headroom)?, self.counter.into());
        self.protect(frame)?;
        Ok(Protected { message: Message::from(&*frame), counter })
    }
}

/// Checks the frames of one sender.
#[derive(Debug)]
pub struct Receiver {
    channel: Channel,
    rule: CounterRule,
    counter: Counter<u32>,
}

impl Receiver {
    /// A receiver in the profile's initial state. The error names the field that cannot work.
    #[inline]
    pub fn new(config: &Config) -> Result<Self, Error> {
        let layout = &config.profile.layout;
        let rule = CounterRule {
            ring: Ring { top: layout.top_counter() },
            max_delta: config.max_delta_counter.max((!layout.synchronizes).into()),
            synchronizes: layout.synchronizes,
            sync_counter_init: config.sync_counter_init,
            max_idle: config.max_no_new_or_repeated_data,
            before_release_4_2: config.before_release_4_2,
            is_standard: config.standard_receiver,
        };
        Ok(Self {
            channel: (config.profile.resolve)(config)?,
            rule,
            counter: Counter::new(rule.ring),
        })
    }

    /// Checks a frame. The payload is what follows the header; in profiles 1, 2, 11 and 22, whose
    /// header shares bytes with the signals, it is the whole frame.
    #[inline]
    pub fn validate(&mut self, frame: &[u8]) -> Verdict {
        Verdict::from_check(|verdict| self.validate_message(frame.into(), 0, None, verdict))
    }

    /// Notes a cycle in which nothing arrived. Profiles 1 and 2 then allow a larger jump.
    pub fn no_new_data(&mut self) -> Verdict {
        Verdict::from_check(|verdict| self.note_no_new_data(verdict))
    }

    /// Sets the method word to expect. A receiver of requests is a server, and takes any source ID.
    pub fn set_method(&mut self, method: Method) -> Result<(), Error> {
        self.channel.set_method(method)
    }

    /// Sets the counter that the next frame should carry.
    pub fn set_counter(&mut self, counter: u32) -> Result<(), Error> {
        require(counter <= self.rule.ring.top, Error::BadCounter)?;
        self.counter.expect(&self.rule, counter);
        Ok(())
    }
}

impl Validate for Receiver {
    fn uses_time(&self) -> bool {
        false
    }

    #[inline(always)]
    fn validate_arrival(
        &mut self,
        message: Message,
        _: &Arrival,
        type_check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        (self.channel.profile.check)(self, message.data, type_check, verdict);
    }

    fn note_no_new_data(&mut self, verdict: &mut Verdict) {
        self.counter.no_new_data(&self.rule);
        verdict.note_no_new_data();
        verdict.autosar_status = crate::AutosarStatus::NoNewData;
    }

    fn reset(&mut self) {
        self.counter = Counter::new(self.rule.ring);
    }
}
