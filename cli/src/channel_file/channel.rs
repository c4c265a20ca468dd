//! From one channel's settings to its model: the rules that tie keys together.

use super::MAX_LEN;
use super::address::{self, Address, EVENT, Medium};
use super::keys::{self, Scope};
use super::model::{Channel, Checksum, Crc, Custom, Framed, Protection};
use super::refusal::{self, Refusal};
use super::settings::{Settings, Value};
use crate::remark::Remark;
use crate::words::excerpt;
use nros_safety::autosar::SomeipCoverage;
use nros_safety::autosar::{self, DataIdMode, MessageResult, MessageType, Method, Profile};
use nros_safety::bus::{Direction, Options};
use nros_safety::supervision::{StateLimits, StateMachineConfig};
use nros_safety::wire::custom::{self, CrcTable};
use nros_safety::{Limits, frame};

const LENGTHS: [&str; 3] = ["length", "min_len", "max_len"];

pub fn of(mut settings: Settings, defaults: &Settings) -> Result<Channel, Vec<Remark>> {
    let says_standard = settings.given_number("extended") == Some(0);
    inherit(&mut settings, defaults);
    let mut refusals = missing(&settings);
    let misplaced = address::misplaced(&settings, says_standard);
    refusals.extend(if misplaced.is_empty() { foreign(&settings) } else { misplaced });
    if refusals.is_empty() {
        match build(&settings) {
            Ok(channel) => return Ok(channel),
            Err(refusal) => refusals.push(refusal),
        }
    }
    let owner = settings.text("name").map(|name| format!("channel {:?}", excerpt(name)));
    Err(remarks(refusals, &settings, owner.as_deref().unwrap_or("this channel")))
}

pub fn check_defaults(defaults: &Settings) -> Vec<Remark> {
    let mut refusals = foreign(defaults);
    for key in keys::CHANNEL.iter().filter(|key| defaults.has(key.name)) {
        if keys::OWN.contains(&key.name) {
            refusals.push(Refusal::new(key.name, "has no default; give each channel its own"));
        } else if key.scope != Scope::Any && protection_key(defaults).is_none() {
            let text = "needs profile or checksum beside it, to say which channels it is for";
            refusals.push(Refusal::new(key.name, text));
        }
    }
    remarks(refusals, defaults, "[defaults]")
}

fn remarks(refusals: Vec<Refusal>, settings: &Settings, owner: &str) -> Vec<Remark> {
    let lines = settings.lines();
    refusals.into_iter().map(|refusal| refusal.remark(&lines, owner)).collect()
}

fn protection_key(settings: &Settings) -> Option<&'static str> {
    ["profile", "checksum"].into_iter().find(|key| settings.has(key))
}

/// The defaults of a protection go only to channels that have the same one.
fn inherit(settings: &mut Settings, defaults: &Settings) {
    let name = |it| profile_of(it).map(Profile::name);
    let is_alike = protection_key(settings)
        .is_none_or(|key| settings.get(key) == defaults.get(key))
        || name(settings).is_some() && name(settings) == name(defaults);
    let has_length = LENGTHS.iter().any(|key| settings.has(key));
    if is_alike {
        settings.inherit(defaults, "profile");
    }
    let medium = Medium::of(settings);
    for key in keys::CHANNEL.iter().filter(|key| medium.takes(key.name)) {
        let applies = match key.name {
            "message_type" if settings.number("method_id") >= EVENT.into() => false,
            "length" | "min_len" | "max_len" if has_length => false,
            "constant" => is_alike && !settings.has("constants"),
            "constants" => is_alike && !settings.has("constant"),
            "max_delta_counter" => false,
            _ => key.scope == Scope::Any || is_alike,
        };
        if applies {
            settings.inherit(defaults, key.name);
        }
    }
    let has_counter = settings.has("profile") || settings.number("counter_bits") > 0;
    if has_counter && medium.takes("max_delta_counter") {
        settings.inherit(defaults, "max_delta_counter");
    }
}

fn missing(settings: &Settings) -> Vec<Refusal> {
    let has_length = LENGTHS.iter().any(|key| settings.number(key) > 0);
    let medium = Medium::of(settings);
    let is_fixed = profile_of(settings).is_some_and(|profile| !refusal::length_varies(profile));
    let (has_length, length, profile) = match medium {
        Medium::Can => (
            has_length,
            "in bytes, such as length = 8",
            "such as profile = \"5\", or for a custom layout a checksum, such as checksum = \"crc8\"",
        ),
        Medium::Someip => (
            has_length || !is_fixed,
            "in the bytes that the profile covers: usually the payload's and 8",
            "such as profile = \"4\"",
        ),
        Medium::Udp => (true, "", "which is profile = \"frame\""),
    };
    let needs = [
        ("name", settings.has("name"), "such as name = \"Brake\""),
        ("length", has_length, length),
        ("profile", protection_key(settings).is_some(), profile),
    ];
    let of_address = medium.needs().iter().map(|&(key, how)| (key, settings.has(key), how));
    let unmet = needs.into_iter().chain(of_address).filter(|(_, is_met, _)| !is_met);
    unmet.map(|(key, _, how)| Refusal::new(key, format!("is missing; give one, {how}"))).collect()
}

/// The keys of the other kind of protection.
fn foreign(settings: &Settings) -> Vec<Refusal> {
    let (scope, text) = match protection_key(settings) {
        Some("profile") => (
            Scope::Custom,
            "belongs to a custom layout, and a named profile cannot be changed; \
             remove it, or describe the layout with checksum in the place of profile",
        ),
        Some(_) => (
            Scope::Profile,
            "belongs to a named profile, but checksum makes this a custom layout; \
             remove it, or use profile in the place of checksum",
        ),
        None => return Vec::new(),
    };
    let keys = keys::CHANNEL.iter().filter(|key| key.scope == scope && settings.has(key.name));
    keys.map(|key| Refusal::new(key.name, text)).collect()
}

fn build(settings: &Settings) -> Result<Channel, Refusal> {
    let address = Address::of(settings);
    let mut options = options(address, settings);
    // Only a default that was written for a network can be so long.
    let too_long = LENGTHS.into_iter().find(|key| settings.number(key) as usize > MAX_LEN);
    if let Some(key) = too_long.filter(|_| address.is_can()) {
        return Err(Refusal::new(key, format!("is above the {MAX_LEN} bytes of a CAN FD frame")));
    }
    let protection = match profile_of(settings) {
        Some(profile) if address.is_can() => {
            let config = profile_config(profile, settings, MAX_LEN)?;
            options.frame_len = settings.number("length") as usize;
            options.first_byte = byte_range(settings).0;
            Protection::Profile(config)
        }
        Some(_)
            if settings.text("profile").is_some_and(|name| name.eq_ignore_ascii_case("P05")) =>
        {
            let text = "is also vsomeip's name for a CRC with its bytes the other way round; \
                        write \"5\" for AUTOSAR's profile, or \"vsomeip_5\"";
            return Err(Refusal::new("profile", text));
        }
        Some(profile) => Protection::Profile(someip_config(profile, settings)?),
        None if settings.has("profile") => Protection::Frame(framed(settings)?),
        None => Protection::Custom(custom_layout(settings)?),
    };
    let channel = Channel {
        name: settings.text("name").unwrap_or_default().into(),
        bus: settings.text("bus").map(String::from),
        address,
        interface_version: settings.given_number("interface_version").map(|version| version as u8),
        options,
        protection,
        unconfirmed: settings.text("unconfirmed").map(String::from),
        lines: settings.lines(),
    };
    match channel.check() {
        Ok(_) => Ok(channel),
        Err(error) => Err(refusal::of(error, &channel)),
    }
}

fn profile_of(settings: &Settings) -> Option<&'static Profile> {
    settings.text("profile").and_then(Profile::by_name)
}

fn options(address: Address, settings: &Settings) -> Options {
    Options {
        direction: match settings.text("direction") {
            Some("send") => Direction::Send,
            Some("receive") => Direction::Receive,
            _ => Direction::Both,
        },
        period_ms: settings.number("period_ms"),
        timeout_ms: settings.number("timeout_ms"),
        first_timeout_ms: settings.number("first_timeout_ms"),
        state_machine: match settings.get("state_machine") {
            Some(Value::Number(0)) => None,
            Some(Value::Table(limits)) => Some(state_machine(limits)),
            _ => Some(StateMachineConfig::DEFAULT),
        },
        padded_len: settings.number("padded_length") as usize,
        ..Options::new(address.id())
    }
}

fn state_machine(settings: &Settings) -> StateMachineConfig {
    let limits = |state: &str, default: StateLimits| {
        let limit = |name: &str| settings.given_number(&format!("{name}_{state}")).map(|n| n as u8);
        StateLimits {
            window_size: limit("window_size").unwrap_or(default.window_size),
            min_ok: limit("min_ok").unwrap_or(default.min_ok),
            max_error: limit("max_error").unwrap_or(default.max_error),
        }
    };
    let default = StateMachineConfig::DEFAULT;
    StateMachineConfig {
        init: limits("init", default.init),
        valid: limits("valid", default.valid),
        invalid: limits("invalid", default.invalid),
        clear_to_invalid: settings.flag("clear_to_invalid"),
        transit_to_invalid_extended: settings.flag("transit_to_invalid_extended"),
        keep_window_on_error: settings.flag("keep_window_on_error"),
    }
}

/// The first and the last byte.
fn byte_range(settings: &Settings) -> (usize, usize) {
    match *settings.list("bytes") {
        [first, last] => (first as usize, last as usize),
        _ => (0, (settings.number("length") as usize).saturating_sub(1)),
    }
}

fn someip_config(
    profile: &'static Profile,
    settings: &Settings,
) -> Result<autosar::Config, Refusal> {
    let mut config = profile_config(profile, settings, profile.max_len())?;
    let coverage = match settings.text("someip_coverage") {
        Some("from_payload") => SomeipCoverage::FromPayload,
        _ => SomeipCoverage::FromRequestId,
    };
    config.someip = Some(coverage);
    config.offset_bits =
        settings.given_number("offset_bits").unwrap_or(address::payload_offset_bits(coverage));
    // Without a method word, only the address tells the two directions apart.
    if !refusal::has_method_word(profile) {
        config.method.message_type = MessageType::Request;
    }
    Ok(config)
}

fn framed(settings: &Settings) -> Result<Framed, Refusal> {
    let id = |key| {
        let text = |id| format!("is {id:#X}, but must be at most 0xFFFF in the frame");
        let narrowed = |id| u16::try_from(id).map_err(|_| Refusal::new(key, text(id)));
        settings.given_number(key).map(narrowed).transpose()
    };
    let (min_len, max_len) = lengths(settings)?;
    let max_key = if settings.has("length") { "length" } else { "max_len" };
    if (1..=frame::HEADER_LEN).contains(&max_len) {
        let text = format!("is {max_len}, but must be more than the header's 18 bytes");
        return Err(Refusal::new(max_key, text));
    } else if max_len != 0 && min_len > max_len {
        let text = format!("is {min_len}, but must be at most max_len ({max_len})");
        return Err(Refusal::new("min_len", text));
    }
    let limits = Limits {
        max_age_ns: u64::from(settings.number("max_age_ms")) * 1_000_000,
        min_payload_len: min_len.saturating_sub(frame::HEADER_LEN),
        max_payload_len: max_len.saturating_sub(frame::HEADER_LEN),
        ..Limits::DEFAULT
    };
    Ok(Framed { data_id: id("data_id")?.unwrap_or(0), source_id: id("source_id")?, limits })
}

/// `longest` is the default of `max_len`.
fn profile_config(
    profile: &'static Profile,
    settings: &Settings,
    longest: usize,
) -> Result<autosar::Config, Refusal> {
    fn named<T: Copy + Default>(
        all: &[T],
        name_of: fn(T) -> &'static str,
        name: Option<&str>,
    ) -> T {
        all.iter().copied().find(|&value| Some(name_of(value)) == name).unwrap_or_default()
    }
    check_nibble_places(profile, settings)?;
    let (min_len, max_len) = match lengths(settings)? {
        (min_len, 0) if refusal::length_varies(profile) => (min_len, longest),
        (len, 0) | (0, len) if !refusal::length_varies(profile) => (len, len),
        both => both,
    };
    Ok(autosar::Config {
        data_id: settings.number("data_id"),
        data_id_list: data_id_list(profile, settings)?,
        data_id_mode: named(DataIdMode::ALL, DataIdMode::name, settings.text("data_id_mode")),
        offset_bits: settings.number("offset_bits"),
        crc_offset_bits: settings.number("crc_offset_bits"),
        counter_offset_bits: settings.number("counter_offset_bits"),
        data_id_nibble_offset_bits: settings.number("data_id_nibble_offset_bits"),
        min_len,
        max_len,
        max_delta_counter: settings.number("max_delta_counter"),
        sync_counter_init: settings.number("sync_counter_init") as u8,
        max_no_new_or_repeated_data: settings.number("max_no_new_or_repeated_data") as u8,
        before_release_4_2: settings.flag("before_release_4_2"),
        invert_crc: settings.flag("invert_crc"),
        standard_receiver: settings.flag("standard_receiver"),
        method: Method {
            source_id: settings.number("source_id"),
            message_type: named(MessageType::ALL, MessageType::name, settings.text("message_type")),
            result: named(MessageResult::ALL, MessageResult::name, settings.text("message_result")),
        },
        ..autosar::Config::new(profile)
    })
}

/// The shortest and the longest part that is protected, or 0 for what is left out.
fn lengths(settings: &Settings) -> Result<(usize, usize), Refusal> {
    if settings.has("length") {
        if let Some(key) = ["min_len", "max_len"].into_iter().find(|key| settings.has(key)) {
            return Err(Refusal::new(key, "stands in the place of length; give only one of them"));
        }
        let (first, last) = byte_range(settings);
        return Ok((last + 1 - first, last + 1 - first));
    }
    if settings.has("bytes") {
        return Err(Refusal::new("bytes", "needs length in the place of min_len and max_len"));
    }
    Ok((settings.number("min_len") as usize, settings.number("max_len") as usize))
}

fn data_id_list(profile: &Profile, settings: &Settings) -> Result<[u8; 16], Refusal> {
    let (list, is_given) = (settings.list("data_id_list"), settings.has("data_id_list"));
    let text = match (refusal::has_data_id_list(profile), <[u32; 16]>::try_from(list)) {
        (false, _) if !is_given => return Ok([0; 16]),
        (false, _) => "is only for profiles 2 and 22; this one takes data_id".into(),
        (true, _) if !is_given => format!(
            "is missing; profile {} takes no data_id, but a list of 16 bytes, one for each counter value",
            profile.name()
        ),
        (true, Err(_)) => {
            format!("must have 16 entries, one for each counter value, but has {}", list.len())
        }
        (true, Ok(list)) if list == [0; 16] => {
            "is all zeros, which tells this message from no other; give the sender's 16 data IDs"
                .into()
        }
        (true, Ok(list)) => return Ok(list.map(|id| id as u8)),
    };
    Err(Refusal::new("data_id_list", text))
}

/// The library cannot tell a place that was left out from bit 0. A file can.
fn check_nibble_places(profile: &Profile, settings: &Settings) -> Result<(), Refusal> {
    let text =
        match (settings.number("crc_offset_bits"), settings.given_number("counter_offset_bits")) {
            _ if !refusal::has_movable_nibbles(profile) => return Ok(()),
            (0, Some(0)) => "is 0, which overlaps the CRC in byte 0; the usual place is 8",
            (1.., None) => {
                "is missing; once crc_offset_bits is set, the counter's place must be given too"
            }
            _ => return Ok(()),
        };
    Err(Refusal::new("counter_offset_bits", text))
}

fn custom_layout(settings: &Settings) -> Result<Custom, Refusal> {
    let bytes = |key| settings.list(key).iter().map(|&byte| byte as u8).collect();
    Ok(Custom {
        checksum: checksum(settings)?,
        prepended: bytes("prepended"),
        appended: bytes("appended"),
        constants: settings.list("constants").iter().map(|&constant| constant as u16).collect(),
        numbers: custom::Config {
            bytes: byte_range(settings),
            checksum_offset_bits: settings.number("checksum_offset_bits"),
            checksum_big_endian: settings.flag("checksum_big_endian"),
            crc_start: settings.number("crc_start") as u16,
            constant: settings.number("constant") as u16,
            counter_bits: settings.number("counter_bits"),
            counter_offset_bits: settings.number("counter_offset_bits"),
            counter_big_endian: settings.flag("counter_big_endian"),
            counter_modulus: settings.number("counter_modulus"),
            counter_step: settings.number("counter_step"),
            max_delta_counter: settings.number("max_delta_counter"),
            ..custom::Config::new(custom::Checksum::None, settings.number("length") as usize)
        },
    })
}

fn checksum(settings: &Settings) -> Result<Checksum, Refusal> {
    let is_reflected = settings.flag("reflected");
    let plain = match settings.text("checksum") {
        Some("crc8") => {
            let polynomial = polynomial(settings, 8, "0x1D")? as u8;
            let table = Box::new(CrcTable::<u8>::new(polynomial, is_reflected));
            return Ok(Checksum::Crc8(Crc { polynomial, is_reflected, table }));
        }
        Some("crc16") => {
            let polynomial = polynomial(settings, 16, "0x1021")? as u16;
            let table = Box::new(CrcTable::<u16>::new(polynomial, is_reflected));
            return Ok(Checksum::Crc16(Crc { polynomial, is_reflected, table }));
        }
        Some("xor") => custom::Checksum::Xor,
        Some("sum") => custom::Checksum::Sum,
        Some("negated_sum") => custom::Checksum::NegatedSum,
        Some("nibble_sum") => custom::Checksum::NibbleSum,
        _ => custom::Checksum::None,
    };
    match ["polynomial", "reflected"].into_iter().find(|key| settings.has(key)) {
        Some(key) => Err(Refusal::new(key, refusal::ONLY_FOR_CRCS)),
        None => Ok(Checksum::Plain(plain)),
    }
}

fn polynomial(settings: &Settings, bits: u32, example: &str) -> Result<u32, Refusal> {
    let text = match settings.given_number("polynomial") {
        None => format!("is missing; give one, such as polynomial = {example}"),
        Some(given) if given >> bits != 0 => format!(
            "is {given:#X}, but must fit into {bits} bits; leave out the top bit, as in {example}"
        ),
        Some(given) if given % 2 == 0 => format!(
            "is {given:#X}, but must be odd; write it in normal order, as in {example}, \
             and set reflected = true for a CRC that takes the lowest bit first"
        ),
        Some(given) => return Ok(given),
    };
    Err(Refusal::new("polynomial", text))
}
