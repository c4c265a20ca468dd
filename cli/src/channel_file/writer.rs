//! Writes channel files, with only the keys that differ from their defaults.

use super::VERSION;
use super::model::{Checksum, Custom, EXTENDED, Protection};
use crate::words::printable;
use nros_safety::autosar::{self, DataIdMode};
use nros_safety::bus::Options;
use nros_safety::wire::custom;
use std::fmt::Display;

const WIDTH: usize = 100;

/// A channel to write. Of its options, the ID, the period and the place in the frame count.
pub struct Entry<'a> {
    pub name: &'a str,
    pub bus: Option<&'a str>,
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
        let Options { id, period_ms, first_byte, frame_len, .. } = entry.options;
        self.0 += "[[channel]]\n";
        self.key("name", format!("\"{}\"", escaped(entry.name)));
        if let Some(bus) = entry.bus {
            self.key("bus", format!("\"{}\"", escaped(bus)));
        }
        self.key("can_id", format!("{:#05X}", id & !EXTENDED));
        self.flag("extended", id & EXTENDED != 0);
        match entry.protection {
            Protection::Profile(config) => self.profile(config, first_byte, frame_len),
            Protection::Custom(layout) => self.custom(layout),
        }
        self.number("period_ms", period_ms);
        match wrapped(&escaped(entry.unconfirmed), WIDTH - 18).as_slice() {
            [] => {}
            [line] => self.key("unconfirmed", format!("\"{line}\"")),
            lines => {
                self.key("unconfirmed", format!("\"\"\"\\\n    {}\"\"\"", lines.join("\\\n    ")))
            }
        }
    }

    fn profile(&mut self, config: &autosar::Config, first: usize, frame_len: usize) {
        if frame_len == 0 {
            self.key("min_len", config.min_len);
            self.key("max_len", config.max_len);
        } else {
            self.extent(frame_len, (first, first + config.max_len - 1));
        }
        self.key("profile", format!("\"{}\"", config.profile.name()));
        if config.data_id_list == [0; 16] {
            self.key("data_id", format!("{:#06X}", config.data_id));
        } else {
            self.list("data_id_list", config.data_id_list.map(u16::from), 8);
        }
        if config.data_id_mode != DataIdMode::Both {
            self.key("data_id_mode", format!("\"{}\"", config.data_id_mode.name()));
        }
        self.number("offset_bits", config.offset_bits);
        if config.crc_offset_bits | config.counter_offset_bits != 0 {
            self.key("crc_offset_bits", config.crc_offset_bits);
            self.key("counter_offset_bits", config.counter_offset_bits);
        }
        self.number("data_id_nibble_offset_bits", config.data_id_nibble_offset_bits);
        self.flag("invert_crc", config.invert_crc);
        self.number("max_delta_counter", config.max_delta_counter);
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
        self.key("checksum", format!("\"{name}\""));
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
