//! Every key of the file, and the values that it can have whatever the others say.

use super::{MAX_LEN, VERSION};
use crate::words::list;

pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    pub scope: Scope,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Number(u32, u32),
    /// The same, for what people write in hexadecimal.
    Hex(u32),
    /// A number of bytes, from this one up to the longest frame.
    Length(u32),
    /// A bit's place in the longest frame.
    Bit,
    Flag,
    /// Up to this many bytes.
    Text(usize),
    Choice(&'static [&'static str]),
    Profile,
    /// An interface's name or number.
    Bus,
    /// Numbers up to this one.
    List(u32),
    ByteRange,
    StateMachine,
    /// Read by the caller.
    Section,
}

/// Which channels can have a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Any,
    Profile,
    Custom,
    /// Both kinds of protection, in senses of their own.
    Protection,
}

/// What the key `profile` calls go-DDS's frame.
pub const FRAME: &str = "frame";
const PROFILES: &str =
    "1, 2, 4, 4m, 5, 6, 7, 7m, 8, 8m, 11, 22, 44, 44m, vsomeip_5 or vsomeip_crc32";
const CHECKSUMS: &[&str] = &["crc8", "crc16", "xor", "sum", "negated_sum", "nibble_sum", "none"];
const BIT: Kind = Kind::Bit;
const TIME: Kind = Kind::Number(0, u16::MAX as u32);
const LIMIT: Kind = Kind::Number(0, 16);

const fn any(name: &'static str, kind: Kind) -> Key {
    Key { name, kind, scope: Scope::Any }
}

const fn profile(name: &'static str, kind: Kind) -> Key {
    Key { name, kind, scope: Scope::Profile }
}

const fn custom(name: &'static str, kind: Kind) -> Key {
    Key { name, kind, scope: Scope::Custom }
}

pub const TOP: &[Key] = &[
    any("version", Kind::Number(1, VERSION)),
    any("counts", Kind::Flag),
    any("defaults", Kind::Section),
    any("channel", Kind::Section),
];

/// What tells one channel from another, and so has no default.
pub const OWN: &[&str] = &["name", "can_id", "method_id", "data_id", "data_id_list", "unconfirmed"];

pub const CHANNEL: &[Key] = &[
    any("name", Kind::Text(255)),
    any("can_id", Kind::Hex(0x1fff_ffff)),
    any("service_id", Kind::Hex(0xffff)),
    any("method_id", Kind::Hex(0xffff)),
    any("interface_version", Kind::Number(0, 255)),
    any("udp_port", Kind::Number(1, 0xffff)),
    any("bus", Kind::Bus),
    any("extended", Kind::Flag),
    any("length", Kind::Length(1)),
    any("padded_length", Kind::Length(0)),
    any("direction", Kind::Choice(&["both", "send", "receive"])),
    any("period_ms", TIME),
    any("timeout_ms", TIME),
    any("first_timeout_ms", TIME),
    any("state_machine", Kind::StateMachine),
    any("bytes", Kind::ByteRange),
    any("unconfirmed", Kind::Text(4096)),
    any("max_delta_counter", Kind::Number(0, u32::MAX)),
    Key { name: "counter_offset_bits", kind: BIT, scope: Scope::Protection },
    profile("profile", Kind::Profile),
    profile("data_id", Kind::Hex(u32::MAX)),
    profile("data_id_list", Kind::List(0xff)),
    profile("data_id_mode", Kind::Choice(&["both", "alt", "low", "nibble"])),
    profile("offset_bits", BIT),
    profile("crc_offset_bits", BIT),
    profile("data_id_nibble_offset_bits", BIT),
    profile("min_len", Kind::Length(0)),
    profile("max_len", Kind::Length(0)),
    profile("sync_counter_init", Kind::Number(0, 255)),
    profile("max_no_new_or_repeated_data", Kind::Number(0, 15)),
    profile("before_release_4_2", Kind::Flag),
    profile("invert_crc", Kind::Flag),
    profile("source_id", Kind::Hex(0x0fff_ffff)),
    profile("message_type", Kind::Choice(&["request", "response"])),
    profile("message_result", Kind::Choice(&["ok", "error"])),
    profile("standard_receiver", Kind::Flag),
    profile("someip", Kind::Flag),
    profile("someip_coverage", Kind::Choice(&["from_request_id", "from_payload"])),
    profile("max_age_ms", TIME),
    custom("checksum", Kind::Choice(CHECKSUMS)),
    custom("polynomial", Kind::Hex(u32::MAX)),
    custom("reflected", Kind::Flag),
    custom("checksum_offset_bits", BIT),
    custom("checksum_big_endian", Kind::Flag),
    custom("crc_start", Kind::Hex(0xffff)),
    custom("prepended", Kind::List(0xff)),
    custom("appended", Kind::List(0xff)),
    custom("constant", Kind::Hex(0xffff)),
    custom("constants", Kind::List(0xffff)),
    custom("counter_bits", Kind::Number(0, 8)),
    custom("counter_big_endian", Kind::Flag),
    custom("counter_modulus", Kind::Number(0, 256)),
    custom("counter_step", Kind::Number(1, 255)),
];

pub const STATE_MACHINE: &[Key] = &[
    any("window_size_init", LIMIT),
    any("min_ok_init", LIMIT),
    any("max_error_init", LIMIT),
    any("window_size_valid", LIMIT),
    any("min_ok_valid", LIMIT),
    any("max_error_valid", LIMIT),
    any("window_size_invalid", LIMIT),
    any("min_ok_invalid", LIMIT),
    any("max_error_invalid", LIMIT),
    any("clear_to_invalid", Kind::Flag),
    any("transit_to_invalid_extended", Kind::Flag),
    any("keep_window_on_error", Kind::Flag),
];

/// What other tools call our keys.
const SYNONYMS: &[(&str, &str)] = &[
    ("id", "can_id"),
    ("event_id", "method_id"),
    ("port", "udp_port"),
    ("interface", "bus"),
    ("len", "length"),
    ("dlc", "length"),
    ("size", "length"),
    ("data_length", "length"),
    ("cycle_time", "period_ms"),
    ("crc", "checksum"),
    ("init", "crc_start"),
    ("xorout", "constant"),
    ("final_xor", "constant"),
    ("message", "channel"),
];

impl Kind {
    /// Completes "it must be", where a frame has at most `longest` bytes.
    pub fn allowed(self, longest: usize) -> String {
        match self {
            Self::Number(least, most) if least == most => least.to_string(),
            Self::Number(least, most) => format!("a whole number from {least} to {most}"),
            Self::Hex(most) => format!("a whole number from 0 to {most:#X}"),
            Self::Length(_) => format!("a number of bytes from 1 to {longest}"),
            Self::Bit => format!("a whole number from 0 to {}", 8 * longest - 1),
            Self::Flag => "true or false".into(),
            Self::Text(longest) => format!("text in quotes, of 1 to {longest} bytes"),
            Self::Choice(names) => list(names.iter().map(|name| format!("{name:?}")), "or"),
            Self::Profile => format!("one of {PROFILES}, in quotes, or \"{FRAME}\" for UDP"),
            Self::Bus => "an interface's name in quotes, such as \"can0\", or its number".into(),
            Self::List(most) => format!("a list in [ ] of whole numbers from 0 to {most:#X}"),
            Self::ByteRange => {
                format!("[first, last], two byte numbers from 0 to {} in rising order", MAX_LEN - 1)
            }
            Self::StateMachine => "true, false or a table of limits".into(),
            Self::Section => "a table".into(),
        }
    }
}

pub fn find(keys: &'static [Key], name: &str) -> Option<&'static Key> {
    keys.iter().find(|key| key.name.eq_ignore_ascii_case(name))
}

/// What to say of a key that is none of `keys`.
pub fn advice(keys: &'static [Key], unknown: &str) -> String {
    let unknown = unknown.to_ascii_lowercase();
    let homes = [
        (TOP, "at the top of the file, before the first table"),
        (CHANNEL, "under [[channel]]"),
        (STATE_MACHINE, "in a channel's state_machine table"),
    ];
    if let Some((_, home)) = homes.iter().find(|(keys, _)| find(keys, &unknown).is_some()) {
        return format!("it belongs {home}");
    }
    let synonym = SYNONYMS.iter().find(|(theirs, _)| *theirs == unknown);
    let likeness = |key: &&Key| (strsim::jaro_winkler(&unknown, key.name) * 1000.0) as u32;
    let nearest = || keys.iter().max_by_key(likeness).filter(|key| likeness(key) >= 800);
    match synonym.and_then(|(_, ours)| find(keys, ours)).or_else(nearest) {
        Some(key) => format!("did you mean {}?", key.name),
        None => format!("the keys here are {}", list(keys.iter().map(|key| key.name), "and")),
    }
}
