//! Writes channel files, with only the keys that differ from their defaults.

use super::VERSION;
use super::address::{Address, payload_offset_bits};
use super::keys::FRAME;
use super::model::{Checksum, Custom, EXTENDED, Framed, Protection};
use super::refusal::length_varies;
use crate::words::printable;
use nros_safety::autosar::{self, DataIdMode, MessageResult, MessageType, SomeipCoverage};
use nros_safety::bus::{Direction, Options};
use nros_safety::frame;
use nros_safety::supervision::StateMachineConfig;
use nros_safety::wire::custom;
use std::fmt::Display;

const WIDTH: usize = 100;

/// A channel to write. Its address stands for the `id` of its options.
pub struct Entry<'a> {
    pub name: &'a str,
    pub bus: Option<&'a str>,
    pub address: Address,
    pub options: Options,
    pub protection: &'a Protection,
    pub unconfirmed: &'a str,
}

pub struct Writer(String);

impl Writer {
    pub fn new(title: &str) -> Self {
        let mut writer = Self(String::new());
        writer.comment(title);
        writer.key("version", VERSION);
        writer
    }

    pub fn finish(self) -> String {
        self.0
    }

    pub fn blank_line(&mut self) {
        self.0.push('\n');
    }

    pub fn comment(&mut self, text: &str) {
        for line in wrapped(&printable(text), WIDTH - 2) {
            self.0 += &format!("# {}\n", line.trim_end());
        }
    }

    pub fn channel(&mut self, entry: &Entry) {
        let options = &entry.options;
        self.0 += "[[channel]]\n";
        self.key("name", format!("\"{}\"", escaped(entry.name)));
        if let Some(bus) = entry.bus {
            self.key("bus", format!("\"{}\"", escaped(bus)));
        }
        self.address(entry.address);
        match entry.protection {
            Protection::Profile(config) => self.profile(config, entry),
            Protection::Frame(framed) => self.frame(framed),
            Protection::Custom(layout) => self.custom(layout),
        }
        self.number("padded_length", options.padded_len as u32);
        match options.direction {
            Direction::Both => {}
            Direction::Send => self.choice("direction", "send"),
            Direction::Receive => self.choice("direction", "receive"),
        }
        self.number("period_ms", options.period_ms);
        self.number("timeout_ms", options.timeout_ms);
        self.number("first_timeout_ms", options.first_timeout_ms);
        match wrapped(&escaped(entry.unconfirmed), WIDTH - 18).as_slice() {
            [] => {}
            [line] => self.key("unconfirmed", format!("\"{line}\"")),
            lines => {
                self.key("unconfirmed", format!("\"\"\"\\\n    {}\"\"\"", lines.join("\\\n    ")))
            }
        }
        match &options.state_machine {
            None => self.key("state_machine", false),
            Some(config) if *config == StateMachineConfig::DEFAULT => {}
            Some(config) => self.state_machine(config),
        }
    }

    fn address(&mut self, address: Address) {
        match address {
            Address::Can(id) => {
                self.key("can_id", format!("{:#05X}", id & !EXTENDED));
                self.flag("extended", id & EXTENDED != 0);
            }
            Address::Someip { service_id, method_id, is_response } => {
                self.key("service_id", hex(service_id, 16));
                self.key("method_id", hex(method_id, 16));
                if address.is_method() {
                    self.choice("message_type", if is_response { "response" } else { "request" });
                }
            }
            Address::Udp { port } => self.key("udp_port", port),
        }
    }

    /// It is a table of its own, so it comes last. The limits of a state stand together.
    fn state_machine(&mut self, config: &StateMachineConfig) {
        self.0 += "[channel.state_machine]\n";
        let states = [("init", config.init), ("valid", config.valid), ("invalid", config.invalid)];
        for (state, limits) in states {
            self.key(&format!("window_size_{state}"), limits.window_size);
            self.key(&format!("min_ok_{state}"), limits.min_ok);
            self.key(&format!("max_error_{state}"), limits.max_error);
        }
        self.flag("clear_to_invalid", config.clear_to_invalid);
        self.flag("transit_to_invalid_extended", config.transit_to_invalid_extended);
        self.flag("keep_window_on_error", config.keep_window_on_error);
    }

    fn frame(&mut self, Framed { data_id, source_id, limits }: &Framed) {
        self.choice("profile", FRAME);
        self.key("data_id", hex(*data_id, 16));
        if let Some(source_id) = source_id {
            self.key("source_id", hex(*source_id, 16));
        }
        let lens = [("min_len", limits.min_payload_len), ("max_len", limits.max_payload_len)];
        for (key, payload_len) in lens.into_iter().filter(|&(_, len)| len > 0) {
            self.key(key, frame::HEADER_LEN + payload_len);
        }
        self.number("max_age_ms", (limits.max_age_ns / 1_000_000) as u32);
    }

    fn profile(&mut self, config: &autosar::Config, entry: &Entry) {
        let Options { first_byte: first, frame_len, .. } = entry.options;
        let len = config.min_len.max(config.max_len);
        let is_fixed = !length_varies(config.profile) || config.min_len == config.max_len;
        if frame_len > 0 {
            self.extent(frame_len, (first, first + len - 1));
        } else if is_fixed && len > 0 {
            self.key("length", len);
        } else {
            self.number("min_len", config.min_len as u32);
            self.number("max_len", config.max_len as u32);
        }
        self.choice("profile", config.profile.name());
        if config.data_id_list == [0; 16] {
            self.key("data_id", format!("{:#06X}", config.data_id));
        } else {
            self.list("data_id_list", config.data_id_list.map(u16::from), 8);
        }
        if config.data_id_mode != DataIdMode::Both {
            self.choice("data_id_mode", config.data_id_mode.name());
        }
        if config.someip == Some(SomeipCoverage::FromPayload) {
            self.choice("someip_coverage", SomeipCoverage::FromPayload.name());
        }
        if config.offset_bits != config.someip.map_or(0, payload_offset_bits) {
            self.key("offset_bits", config.offset_bits);
        }
        if config.crc_offset_bits | config.counter_offset_bits != 0 {
            self.key("crc_offset_bits", config.crc_offset_bits);
            self.key("counter_offset_bits", config.counter_offset_bits);
        }
        self.number("data_id_nibble_offset_bits", config.data_id_nibble_offset_bits);
        self.flag("invert_crc", config.invert_crc);
        self.number("max_delta_counter", config.max_delta_counter);
        self.number("sync_counter_init", config.sync_counter_init.into());
        self.number("max_no_new_or_repeated_data", config.max_no_new_or_repeated_data.into());
        self.flag("before_release_4_2", config.before_release_4_2);
        self.flag("standard_receiver", config.standard_receiver);
        if config.method.source_id != 0 {
            self.key("source_id", format!("{:#X}", config.method.source_id));
        }
        // In SOME/IP the address has the type, and each message its own result.
        if entry.address.is_can() && config.method.message_type == MessageType::Response {
            self.choice("message_type", MessageType::Response.name());
            if config.method.result == MessageResult::Error {
                self.choice("message_result", MessageResult::Error.name());
            }
        }
    }

    fn custom(&mut self, layout: &Custom) {
        let (numbers, bits) = (&layout.numbers, layout.config().checksum.bits() as usize);
        self.extent(numbers.len, numbers.bytes);
        let (name, crc) = match &layout.checksum {
            Checksum::Crc8(crc) => ("crc8", Some((crc.polynomial.into(), crc.is_reflected))),
            Checksum::Crc16(crc) => ("crc16", Some((crc.polynomial, crc.is_reflected))),
            Checksum::Plain(custom::Checksum::Xor) => ("xor", None),
            Checksum::Plain(custom::Checksum::Sum) => ("sum", None),
            Checksum::Plain(custom::Checksum::NegatedSum) => ("negated_sum", None),
            Checksum::Plain(custom::Checksum::NibbleSum) => ("nibble_sum", None),
            Checksum::Plain(_) => ("none", None),
        };
        self.choice("checksum", name);
        if let Some((polynomial, is_reflected)) = crc {
            self.key("polynomial", hex(polynomial, bits));
            self.flag("reflected", is_reflected);
        }
        if numbers.crc_start != 0 {
            self.key("crc_start", hex(numbers.crc_start, bits));
        }
        self.list("prepended", layout.prepended.iter().map(|&byte| byte.into()), 8);
        self.list("appended", layout.appended.iter().map(|&byte| byte.into()), 8);
        self.list("constants", layout.constants.iter().copied(), bits);
        if bits > 0 {
            if layout.constants.is_empty() {
                self.key("constant", hex(numbers.constant, bits));
            }
            self.key("checksum_offset_bits", numbers.checksum_offset_bits);
        }
        self.flag("checksum_big_endian", numbers.checksum_big_endian);
        if numbers.counter_bits > 0 {
            self.key("counter_bits", numbers.counter_bits);
            self.key("counter_offset_bits", numbers.counter_offset_bits);
        }
        self.flag("counter_big_endian", numbers.counter_big_endian);
        self.number("counter_modulus", numbers.counter_modulus);
        self.number("counter_step", numbers.counter_step);
        self.number("max_delta_counter", numbers.max_delta_counter);
    }

    fn extent(&mut self, len: usize, (first, last): (usize, usize)) {
        self.key("length", len);
        if (first, last + 1) != (0, len) {
            self.key("bytes", format!("[{first}, {last}]"));
        }
    }

    fn key(&mut self, key: &str, value: impl Display) {
        self.0 += &format!("{key} = {value}\n");
    }

    fn choice(&mut self, key: &str, name: &str) {
        self.key(key, format!("\"{name}\""));
    }

    fn number(&mut self, key: &str, number: u32) {
        if number != 0 {
            self.key(key, number);
        }
    }

    fn flag(&mut self, key: &str, is_set: bool) {
        if is_set {
            self.key(key, true);
        }
    }

    fn list(&mut self, key: &str, values: impl IntoIterator<Item = u16>, bits: usize) {
        let values: Vec<_> = values.into_iter().map(|value| hex(value, bits)).collect();
        let rows: Vec<_> = values.chunks(8).map(|row| row.join(", ")).collect();
        match rows.as_slice() {
            [] => {}
            [row] => self.key(key, format!("[{row}]")),
            rows => self.key(key, format!("[\n    {},\n]", rows.join(",\n    "))),
        }
    }
}

fn hex(value: u16, bits: usize) -> String {
    format!("0x{value:0digits$X}", digits = bits / 4)
}

/// For the inside of a TOML string.
fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\'' => character.into(),
        _ if character.escape_debug().len() > 1 => format!("\\U{:08X}", u32::from(character)),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}

/// The lines keep their last space, so that they join to the text again.
fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split_inclusive(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() <= width || word == " " => *line += word,
            _ => lines.push(word.into()),
        }
    }
    lines
}
