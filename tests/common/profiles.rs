//! The AUTOSAR profiles, with the facts that the tests check them against.

use nros_safety::autosar::*;

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub name: &'static str,
    pub profile: &'static Profile,
    pub crc_bits: u32,
    /// The whole bytes up to the header's end, or in the nibble profiles the CRC's one.
    pub header_len: usize,
    pub top_counter: u32,
    pub longest: usize,
}

const fn facts(
    name: &'static str,
    profile: &'static Profile,
    crc_bits: u32,
    header_len: usize,
    top_counter: u32,
    longest: usize,
) -> Facts {
    Facts { name, profile, crc_bits, header_len, top_counter, longest }
}

pub const PROFILES: [Facts; 14] = [
    facts("1", PROFILE_01, 8, 1, 14, 30),
    facts("2", PROFILE_02, 8, 1, 15, 256),
    facts("4", PROFILE_04, 32, 12, 0xffff, 4096),
    facts("4m", PROFILE_04M, 32, 16, 0xffff, 4096),
    facts("5", PROFILE_05, 16, 3, 0xff, 4096),
    facts("6", PROFILE_06, 16, 5, 0xff, 4096),
    facts("7", PROFILE_07, 64, 20, u32::MAX, 256 << 20),
    facts("7m", PROFILE_07M, 64, 24, u32::MAX, 256 << 20),
    facts("8", PROFILE_08, 32, 16, u32::MAX, 256 << 20),
    facts("8m", PROFILE_08M, 32, 20, u32::MAX, 256 << 20),
    facts("11", PROFILE_11, 8, 1, 14, 32),
    facts("22", PROFILE_22, 8, 1, 15, 256),
    facts("44", PROFILE_44, 32, 12, 0xffff, 65_535),
    facts("44m", PROFILE_44M, 32, 16, 0xffff, 65_535),
];

pub fn profile(name: &str) -> Facts {
    *PROFILES.iter().find(|facts| facts.name == name).unwrap()
}

impl Facts {
    pub fn has_list(&self) -> bool {
        self.top_counter == 15
    }

    pub fn has_fixed_length(&self) -> bool {
        self.crc_bits == 8 || self.name == "5"
    }

    pub fn synchronizes(&self) -> bool {
        matches!(self.name, "1" | "2")
    }

    /// A channel for frames of `len` bytes, and of others where the profile allows.
    pub fn config(&self, len: usize) -> Config {
        let mut config = Config::new(self.profile);
        if self.has_list() {
            config.data_id_list = [0x5a; 16];
        } else {
            config.data_id = 0x0123;
        }
        if self.has_fixed_length() {
            config.max_len = len;
        }
        config
    }
}

pub fn frame_with_counter(config: &Config, len: usize, counter: u32) -> Vec<u8> {
    let mut sender = Sender::new(config).unwrap();
    sender.set_counter(counter).unwrap();
    let mut frame: Vec<u8> = (0..len).map(|index| (index * 37) as u8).collect();
    sender.protect(&mut frame).unwrap();
    frame
}

/// A receiver for which `counter` is the next.
pub fn receiver_expecting(config: &Config, counter: u32) -> Receiver {
    let mut receiver = Receiver::new(config).unwrap();
    receiver.set_counter(counter).unwrap();
    receiver
}
