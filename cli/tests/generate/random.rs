//! Random channels, each as TOML and as the library's description. The two are made side by side,
//! so that no code of the command has a part in what the tests expect.

use fastrand::Rng;
use nros_safety::autosar::{self, DataIdMode, MessageResult, MessageType, Profile};
use nros_safety::bus::{Description, Direction, Options};
use nros_safety::supervision::{StateLimits, StateMachineConfig};
use nros_safety::wire::custom::{self, Checksum, CrcTable};
use std::fmt::Debug;

pub struct Channel {
    pub keys: String,
    pub description: Description<'static>,
    pub id: u32,
    pub len: usize,
}

struct Draft<'a> {
    rng: &'a mut Rng,
    keys: String,
}

/// Drafts are thrown away until the library takes one.
pub fn channel(rng: &mut Rng, number: u32) -> Channel {
    let profile = rng.bool().then(|| rng.choice(Profile::ALL.iter().copied()).unwrap());
    let checksum = rng.usize(..7);
    loop {
        let mut draft = Draft { rng, keys: format!("[[channel]]\nname = 'C{number}'\n") };
        let options = draft.options(number);
        let len = if draft.rng.bool() { 8 } else { draft.rng.usize(1..=64) };
        let description = match profile {
            Some(profile) => draft.profile(profile, len, options),
            None => draft.custom(checksum, len, options),
        };
        if let Some(description) = description {
            return Channel { keys: draft.keys, description, id: options.id, len };
        }
    }
}

impl Draft<'_> {
    fn set<T: Debug>(&mut self, key: &str, value: T) -> T {
        self.keys += &format!("{key} = {value:?}\n");
        value
    }

    /// Mostly leaves the key out.
    fn maybe<T: Debug + Default>(&mut self, key: &str, value: impl FnOnce(&mut Rng) -> T) -> T {
        let value = (self.rng.u8(..3) == 0).then(|| value(self.rng));
        value.map(|value| self.set(key, value)).unwrap_or_default()
    }

    fn number(&mut self, key: &str, range: std::ops::Range<u32>, factor: u32) -> u32 {
        let number = self.rng.u32(range) * factor;
        self.set(key, number)
    }

    fn choose<T: Copy>(&mut self, key: &str, choices: &[(&str, T)]) -> T {
        let (name, value) = *self.rng.choice(choices).unwrap();
        self.set(key, name);
        value
    }

    fn bytes(&mut self, len: usize) -> (usize, usize) {
        let first = self.rng.usize(..len);
        let range = [first, self.rng.usize(first..len)];
        if self.rng.u8(..3) == 0 { self.set("bytes", range).into() } else { (0, len - 1) }
    }

    fn options(&mut self, number: u32) -> Options {
        let is_short = self.rng.bool();
        let id = number + 64 * self.rng.u32(if is_short { 0..32 } else { 32..1 << 23 });
        self.set("can_id", id);
        let is_marked = is_short && self.maybe("extended", Rng::bool);
        let both = ("both", Direction::Both);
        Options {
            direction: self.choose(
                "direction",
                &[both, both, both, ("send", Direction::Send), ("receive", Direction::Receive)],
            ),
            period_ms: self.maybe("period_ms", |rng| rng.u32(1..30)),
            timeout_ms: self.maybe("timeout_ms", |rng| rng.u32(1..100)),
            first_timeout_ms: self.maybe("first_timeout_ms", |rng| rng.u32(1..300)),
            padded_len: self.maybe("padded_length", |rng| rng.usize(1..=64)),
            state_machine: match self.rng.u8(..3) {
                0 => self.set("state_machine", false).then_some(StateMachineConfig::DEFAULT),
                1 => Some(self.state_machine()),
                _ => Some(StateMachineConfig::DEFAULT),
            },
            ..Options::new(id | u32::from(is_marked) << 31)
        }
    }

    fn state_machine(&mut self) -> StateMachineConfig {
        let mut limits = |state: &str, window_size, min_ok, max_error| {
            let mut limit =
                |name, range| self.number(&format!("state_machine.{name}_{state}"), range, 1) as u8;
            StateLimits {
                window_size: limit("window_size", window_size),
                min_ok: limit("min_ok", min_ok),
                max_error: limit("max_error", max_error),
            }
        };
        StateMachineConfig {
            init: limits("init", 5..9, 2..4, 1..3),
            valid: limits("valid", 8..17, 1..3, 2..4),
            invalid: limits("invalid", 6..9, 3..6, 0..2),
            clear_to_invalid: self.maybe("state_machine.clear_to_invalid", Rng::bool),
            transit_to_invalid_extended: self
                .maybe("state_machine.transit_to_invalid_extended", Rng::bool),
            keep_window_on_error: self.maybe("state_machine.keep_window_on_error", Rng::bool),
        }
    }

    fn profile(
        &mut self,
        profile: &'static Profile,
        len: usize,
        mut options: Options,
    ) -> Option<Description<'static>> {
        let name = self.set("profile", profile.name());
        let mut config = autosar::Config::new(profile);
        if self.rng.u8(..3) == 0 {
            config.min_len = self.number("min_len", 1..len as u32 + 1, 1) as usize;
            config.max_len = self.set("max_len", len);
        } else {
            let (first, last) = self.bytes(len);
            (options.frame_len, options.first_byte) = (self.set("length", len), first);
            (config.min_len, config.max_len) = (last + 1 - first, last + 1 - first);
        }
        config.offset_bits = self.maybe("offset_bits", |rng| 8 * rng.u32(..8));
        config.max_delta_counter = self.maybe("max_delta_counter", |rng| rng.u32(..5));
        config.standard_receiver = self.maybe("standard_receiver", Rng::bool);
        if matches!(name, "2" | "22") {
            let list = [0; 16].map(|_| self.rng.u8(1..));
            config.data_id_list = self.set("data_id_list", list);
        } else {
            let bits = self.rng.u32(8..32);
            config.data_id = self.number("data_id", 0..1 << bits, 1);
        }
        if matches!(name, "1" | "11") {
            let modes: Vec<_> = DataIdMode::ALL.iter().map(|&mode| (mode.name(), mode)).collect();
            config.data_id_mode = self.choose("data_id_mode", &modes);
            config.invert_crc = self.maybe("invert_crc", Rng::bool);
            if self.rng.bool() {
                config.crc_offset_bits = self.number("crc_offset_bits", 0..8, 8);
                config.counter_offset_bits = self.number("counter_offset_bits", 1..16, 4);
                config.data_id_nibble_offset_bits =
                    self.number("data_id_nibble_offset_bits", 0..16, 4);
            }
        }
        if profile.synchronizes() {
            config.sync_counter_init = self.maybe("sync_counter_init", |rng| rng.u8(..4));
            config.max_no_new_or_repeated_data =
                self.maybe("max_no_new_or_repeated_data", |rng| rng.u8(..15));
            config.before_release_4_2 = self.maybe("before_release_4_2", Rng::bool);
        }
        if name.ends_with('m') {
            config.method.source_id = self.number("source_id", 0..1 << 28, 1);
            config.method.message_type = self.choose(
                "message_type",
                &[("request", MessageType::Request), ("response", MessageType::Response)],
            );
            config.method.result = self.choose(
                "message_result",
                &[("ok", MessageResult::Ok), ("error", MessageResult::Error)],
            );
        }
        Description::profile(&config, &options).ok()
    }

    fn checksum(&mut self, kind: usize) -> Checksum<'static> {
        self.set(
            "checksum",
            ["crc8", "crc16", "xor", "sum", "negated_sum", "nibble_sum", "none"][kind],
        );
        if kind >= 2 {
            return [
                Checksum::Xor,
                Checksum::Sum,
                Checksum::NegatedSum,
                Checksum::NibbleSum,
                Checksum::None,
            ][kind - 2];
        }
        let polynomial = self.rng.u16(..=[0xff, 0xffff][kind]) | 1;
        self.set("polynomial", polynomial);
        let is_reflected = self.maybe("reflected", Rng::bool);
        match kind {
            0 => Checksum::Crc8(Box::leak(
                CrcTable::<u8>::new(polynomial as u8, is_reflected).into(),
            )),
            _ => Checksum::Crc16(Box::leak(CrcTable::<u16>::new(polynomial, is_reflected).into())),
        }
    }

    fn custom(
        &mut self,
        kind: usize,
        len: usize,
        options: Options,
    ) -> Option<Description<'static>> {
        let mut config = custom::Config::new(self.checksum(kind), self.set("length", len));
        let (bits, frame_bits) = (config.checksum.bits(), 8 * len as u32);
        let widest = ((1_u32 << bits) - 1) as u16;
        config.bytes = self.bytes(len);
        if bits > 0 {
            config.checksum_offset_bits =
                self.number("checksum_offset_bits", 0..frame_bits / bits.min(8), bits.min(8));
        }
        if kind < 2 {
            let bytes = |rng: &mut Rng| (0..rng.u8(..5)).map(|_| rng.u8(..)).collect::<Vec<_>>();
            config.prepended = self.maybe("prepended", bytes).leak();
            config.appended = self.maybe("appended", bytes).leak();
            config.crc_start = self.maybe("crc_start", |rng| rng.u16(..=widest));
            config.checksum_big_endian = self.maybe("checksum_big_endian", Rng::bool);
        }
        if self.rng.u8(..8) > 0 {
            config.counter_bits = self.number("counter_bits", 2..9, 1);
            let values = 1 << config.counter_bits;
            config.counter_offset_bits = self.number("counter_offset_bits", 0..frame_bits, 1);
            config.counter_big_endian = self.maybe("counter_big_endian", Rng::bool);
            config.counter_modulus = self.maybe("counter_modulus", |rng| rng.u32(2..=values));
            config.counter_step = self.maybe("counter_step", |rng| rng.u32(1..4));
            config.max_delta_counter = self.maybe("max_delta_counter", |rng| rng.u32(..4));
            let count = if config.counter_modulus == 0 { values } else { config.counter_modulus };
            config.constants = self
                .maybe("constants", |rng| {
                    (0..count).map(|_| rng.u16(..=widest)).collect::<Vec<_>>()
                })
                .leak();
        }
        config.constant = self.maybe("constant", |rng| rng.u16(..=widest));
        Description::custom(&config, &options).ok()
    }
}
