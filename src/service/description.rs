//! What a user says about one channel of a service.

use super::{Direction, MAX_CHANNELS};
use crate::Error;
use crate::autosar::{Config, Framing, MessageResult, Method, SomeipCoverage};
use crate::bus::Options;
use crate::error::require;
use crate::named::named_enum;
use crate::supervision::{StateMachineConfig, Window};
use crate::wire::someip;

named_enum! {
    /// What a channel's messages are.
    #[derive(PartialOrd, Ord)]
    pub enum Role: u8 {
        Event = 0, "event", "Events, or a field's notifications.";
        Request = 1, "request", "A method's requests. Without a channel for its responses, nobody answers them.";
        Response = 2, "response", "A method's responses.";
    }
}

impl Role {
    pub(super) fn of(message_type: u8) -> Option<Self> {
        match message_type {
            someip::NOTIFICATION => Some(Self::Event),
            someip::REQUEST | someip::REQUEST_NO_RETURN => Some(Self::Request),
            someip::RESPONSE | someip::ERROR => Some(Self::Response),
            _ => None,
        }
    }

    pub(super) fn message_type(self) -> u8 {
        match self {
            Self::Event => someip::NOTIFICATION,
            Self::Request => someip::REQUEST,
            Self::Response => someip::RESPONSE,
        }
    }
}

/// An event, a method's requests, or its responses. A number left zero gives its default, and no
/// time may be longer than 65,535 ms.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    /// The message ID: the service ID, and below it the method ID.
    pub id: u32,
    /// What its messages are.
    pub role: Role,
    /// What this node does with them.
    pub direction: Direction,
    /// Their protection, by default from the request ID on. The service sets the method word's type
    /// and result. For requests `max_delta_counter` is by default any jump.
    pub config: Config,
    /// The version that is sent, and the only one that is taken. Without it, 1 is sent and any is taken.
    pub interface_version: Option<u8>,
    /// The time from one message to the next.
    pub period_ms: u32,
    /// The longest silence: by default three and a half periods, and no limit without a period. For
    /// responses it is how long a call waits, and without a period the default is 1 s.
    pub timeout_ms: u32,
    /// The longest silence before the first usable message. The default is a second more.
    pub first_timeout_ms: u32,
    /// Payloads are released only while it is valid. Its windows hold up to 32.
    pub state_machine: Option<StateMachineConfig>,
}

impl Description {
    /// An event in both directions, with the default state machine.
    pub const fn event(id: u32, config: Config) -> Self {
        let state_machine = Some(StateMachineConfig::DEFAULT);
        Self { role: Role::Event, state_machine, ..Self::request(id, config) }
    }

    /// A method's requests in both directions. Without a state machine, each is judged alone.
    pub const fn request(id: u32, config: Config) -> Self {
        Self {
            id,
            role: Role::Request,
            direction: Direction::Both,
            config,
            interface_version: None,
            period_ms: 0,
            timeout_ms: 0,
            first_timeout_ms: 0,
            state_machine: None,
        }
    }

    /// The same for its responses, which must have the profile of its requests.
    pub const fn response(id: u32, config: Config) -> Self {
        Self { role: Role::Response, ..Self::request(id, config) }
    }

    /// Whether the channel can work after `before`, the one before it in its service. The error
    /// names the field that cannot.
    pub fn check(&self, before: Option<&Self>) -> Result<(), Error> {
        Framing::new(&self.config_for(self.config.method.source_id))?;
        let has_method = self.config.profile.layout.has_method;
        require(has_method || self.config.method.source_id == 0, Error::BadSourceId)?;
        self.times()?;
        self.state_machine.map_or(Ok(()), |config| config.check(<u32 as Window>::LONGEST))?;

        let is_event = self.role == Role::Event;
        require(is_event == (self.id & 0x8000 != 0) && !(is_event && has_method), Error::BadRole)?;
        require(is_event || has_method || self.covers_request_id(), Error::BadMethodCoverage)?;
        let is_in_order = |before: &Self| (before.id, before.role) < (self.id, self.role);
        require(before.is_none_or(is_in_order), Error::BadChannelOrder)?;
        let is_its_request = |before: &Self| {
            before.id == self.id && before.config.profile.number == self.config.profile.number
        };
        require(
            self.role != Role::Response || before.is_some_and(is_its_request),
            Error::BadResponse,
        )
    }

    pub(super) fn covers_request_id(&self) -> bool {
        self.config.someip != Some(SomeipCoverage::FromPayload)
            && !self.config.profile.layout.is_bare_crc()
    }

    /// The config of whole messages, as the client with this source ID sends or expects them.
    pub(super) fn config_for(&self, source_id: u32) -> Config {
        let method = match self.role {
            _ if !self.config.profile.layout.has_method => Method::default(),
            Role::Response => Method::response(source_id, MessageResult::Ok),
            _ => Method::request(source_id),
        };
        Config { method, someip: Some(self.config.someip.unwrap_or_default()), ..self.config }
    }

    /// For responses: how long a call waits for one, unless it has a timeout of its own.
    pub fn call_timeout_ms(&self) -> u16 {
        match self.times() {
            Ok([_, timeout_ms, _]) if timeout_ms != 0 => timeout_ms,
            _ => 1_000,
        }
    }

    /// The period, the timeout and the first timeout, with a bus's defaults. 0 is none.
    pub fn times(&self) -> Result<[u16; 3], Error> {
        let Self { id, direction, period_ms, timeout_ms, first_timeout_ms, .. } = *self;
        Options { direction, period_ms, timeout_ms, first_timeout_ms, ..Options::new(id) }.times()
    }
}

/// Whether these channels make a service.
pub(crate) fn check_all(
    channels: impl ExactSizeIterator<Item = Result<Description, Error>>,
) -> Result<(), Error> {
    require((1..=MAX_CHANNELS).contains(&channels.len()), Error::BadChannelCount)?;
    let mut before = None;
    for channel in channels {
        let channel = channel?;
        channel.check(before.as_ref())?;
        before = Some(channel);
    }
    Ok(())
}
