//! Where a channel's messages are found, and the keys that say so.

use super::keys::{self, FRAME};
use super::model::EXTENDED;
use super::refusal::Refusal;
use super::settings::Settings;
use nros_safety::autosar::{MessageType, SomeipCoverage};
use std::fmt;

const HIGHEST_STANDARD_ID: u32 = 0x7ff;
/// The bit of a method ID that makes it an event's.
pub const EVENT: u16 = 0x8000;
/// The service of SOME/IP's own messages: service discovery and magic cookies.
pub const RESERVED_SERVICE: u16 = 0xffff;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Address {
    /// With `EXTENDED` for an extended ID up to 0x7FF.
    Can(u32),
    /// An event, a method's requests, or its responses.
    Someip { service_id: u16, method_id: u16, is_response: bool },
    /// The port that datagrams are sent to.
    Udp { port: u16 },
}

impl Address {
    /// The CAN ID, SOME/IP's message ID or the port. It is a channel's `options.id`.
    pub fn id(self) -> u32 {
        match self {
            Self::Can(id) => id,
            Self::Someip { service_id, method_id, .. } => {
                u32::from(service_id) << 16 | u32::from(method_id)
            }
            Self::Udp { port } => port.into(),
        }
    }

    pub fn is_can(self) -> bool {
        matches!(self, Self::Can(_))
    }

    /// Whether messages come only when a client calls.
    pub fn is_method(self) -> bool {
        matches!(self, Self::Someip { method_id, .. } if method_id & EVENT == 0)
    }

    /// The key that tells it from others of its kind.
    pub fn key(self) -> &'static str {
        match self {
            Self::Can(_) => "can_id",
            Self::Someip { .. } => "method_id",
            Self::Udp { .. } => "udp_port",
        }
    }

    /// The keys that belong to another kind of address are refused by `misplaced`.
    pub(super) fn of(settings: &Settings) -> Self {
        match Medium::of(settings) {
            Medium::Can => {
                let id = settings.number("can_id");
                let is_marked = settings.flag("extended") && id <= HIGHEST_STANDARD_ID;
                Self::Can(if is_marked { EXTENDED | id } else { id })
            }
            Medium::Someip => Self::Someip {
                service_id: settings.number("service_id") as u16,
                method_id: settings.number("method_id") as u16,
                is_response: settings.text("message_type") == Some(MessageType::Response.name()),
            },
            Medium::Udp => Self::Udp { port: settings.number("udp_port") as u16 },
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Can(id @ ..=HIGHEST_STANDARD_ID) => write!(f, "0x{id:03X}"),
            Self::Can(id) => write!(f, "0x{:08X}", id & !EXTENDED),
            Self::Someip { service_id, method_id, is_response } => {
                let way = match (self.is_method(), is_response) {
                    (_, true) => " response",
                    (true, false) => " request",
                    (false, false) => "",
                };
                write!(f, "0x{service_id:04X}.0x{method_id:04X}{way}")
            }
            Self::Udp { port } => write!(f, "UDP {port}"),
        }
    }
}

/// Where SOME/IP's own header ends, counted from the first covered byte.
pub fn payload_offset_bits(coverage: SomeipCoverage) -> u32 {
    if coverage == SomeipCoverage::FromPayload { 0 } else { 64 }
}

/// The kind of an address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Medium {
    Can,
    Someip,
    Udp,
}

impl Medium {
    pub fn of(settings: &Settings) -> Self {
        match () {
            () if settings.has("can_id") => Self::Can,
            () if settings.has("method_id") || settings.has("service_id") => Self::Someip,
            () if settings.has("udp_port") || settings.text("profile") == Some(FRAME) => Self::Udp,
            () => Self::Can,
        }
    }

    pub fn takes(self, key: &str) -> bool {
        const OF_FRAMES: &[&str] = &["profile", "data_id", "source_id", "min_len", "max_len"];
        match key {
            "can_id" | "extended" | "padded_length" | "bytes" => self == Self::Can,
            "service_id" | "method_id" | "interface_version" => self == Self::Someip,
            "udp_port" | "max_age_ms" => self == Self::Udp,
            "max_delta_counter" => self != Self::Udp,
            "message_result" => self == Self::Can,
            _ => match (self, keys::find(keys::CHANNEL, key).map(|key| key.scope)) {
                (Self::Can, _) | (_, Some(keys::Scope::Any)) => true,
                (Self::Someip, scope) => scope != Some(keys::Scope::Custom),
                (Self::Udp, _) => OF_FRAMES.contains(&key),
            },
        }
    }

    /// The keys of its address, each with an example.
    pub fn needs(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Can => &[("can_id", "such as can_id = 0x123")],
            Self::Someip => &[
                ("service_id", "such as service_id = 0x1234"),
                ("method_id", "such as method_id = 0x8001 for an event"),
            ],
            Self::Udp => &[("udp_port", "such as udp_port = 7400")],
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Can => "CAN frames",
            Self::Someip => "SOME/IP messages",
            Self::Udp => "frames over UDP",
        }
    }
}

/// The keys and values that do not go with the channel's address.
pub(super) fn misplaced(settings: &Settings, says_standard: bool) -> Vec<Refusal> {
    let (medium, address) = (Medium::of(settings), Address::of(settings));
    let given = keys::CHANNEL.iter().map(|key| key.name).filter(|key| settings.has(key));
    let text = format!("does not apply to {}; remove it", medium.noun());
    let mut refusals: Vec<_> =
        given.filter(|key| !medium.takes(key)).map(|key| Refusal::new(key, &text)).collect();
    let profile = settings.text("profile");
    let refusal = match address {
        Address::Can(_) if says_standard && settings.number("can_id") > HIGHEST_STANDARD_ID => {
            Refusal::new("extended", "is false, but a can_id above 0x7FF is extended")
        }
        Address::Can(_) if settings.flag("someip") => Refusal::new("someip", text),
        Address::Can(_) if settings.text("someip_coverage") == Some("from_payload") => {
            Refusal::new("someip_coverage", text)
        }
        Address::Can(_) if profile.is_some_and(|name| name.starts_with("vsomeip")) => Refusal::new(
            "profile",
            "is vsomeip's, which takes service_id and method_id in the place of can_id",
        ),
        Address::Udp { .. } if profile.is_some_and(|profile| profile != FRAME) => {
            Refusal::new("profile", "must be \"frame\" in a channel with udp_port")
        }
        Address::Can(_) | Address::Someip { .. } if profile == Some(FRAME) => {
            let text =
                format!("is \"frame\", which takes udp_port in the place of {}", address.key());
            Refusal::new("profile", text)
        }
        Address::Someip { service_id: RESERVED_SERVICE, .. } => {
            Refusal::new("service_id", "is 0xFFFF, which belongs to service discovery")
        }
        Address::Someip { .. } if settings.given_number("someip") == Some(0) => {
            Refusal::new("someip", "is false, but service_id makes this a SOME/IP channel")
        }
        Address::Someip { .. } if !address.is_method() && settings.has("message_type") => {
            let text = "is only for methods, and a method_id from 0x8000 is an event's; remove it";
            Refusal::new("message_type", text)
        }
        Address::Someip { .. }
            if !address.is_method() && profile.is_some_and(|name| name.ends_with('m')) =>
        {
            let text = "is for methods, and a method_id from 0x8000 is an event's; leave out the m";
            Refusal::new("profile", text)
        }
        _ => return refusals,
    };
    refusals.push(refusal);
    refusals
}
