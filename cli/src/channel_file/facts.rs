//! What a reviewer wants to know about each channel, in words.

use super::model::{Channel, ChannelFile, Checksum, Custom, EXTENDED, Protection};
use super::refusal::has_data_id_list;
use crate::words::{self, count};
use nros_safety::autosar::{Config, DataIdMode, Framing, Placement};
use nros_safety::bus::Direction;
use nros_safety::bus::tables::Row;
use nros_safety::frame;
use nros_safety::wire::custom::{self, CrcTable, Layout, Places};
use std::collections::HashMap;

pub struct Facts {
    /// Its ID, its length and its direction.
    pub frame: String,
    pub protection: String,
    pub timeout: String,
    /// Its Hamming distance, and what nothing protects.
    pub strength: String,
}

impl ChannelFile {
    /// `rows` are those of its table.
    pub fn facts(&self, rows: &[Row]) -> Vec<Facts> {
        let (mut facts, mut distances) = (Vec::new(), HashMap::new());
        for groups in self.channels.chunk_by(|a, b| a.address == b.address) {
            for channel in groups {
                let row = &rows[facts.len()];
                let (protection, distance) = match &channel.protection {
                    Protection::Profile(config) => {
                        (of_profile(config), profile_distance(config, &row.format.placement))
                    }
                    Protection::Custom(custom) => {
                        (of_custom(custom), custom_distance(custom, &mut distances))
                    }
                    Protection::Frame(framed) => {
                        let payload_len = channel.len() - frame::HEADER_LEN;
                        let distance = frame::hamming_distance(payload_len);
                        let distance = distance.expect("the length is the channel's own");
                        (
                            format!("the frame with data ID {:#X}", framed.data_id),
                            distance.to_string(),
                        )
                    }
                };
                let is_partial = channel.bytes().len() < channel.len();
                let part = is_partial.then(|| format!(", over {}", words::bytes(channel.bytes())));
                facts.push(Facts {
                    frame: frame(channel, row),
                    protection: protection + &part.unwrap_or_default(),
                    timeout: timeout(channel, row),
                    strength: format!("Hamming distance {distance}{}", unprotected(groups)),
                });
            }
        }
        facts
    }
}

fn frame(channel: &Channel, row: &Row) -> String {
    let id = match row.id {
        ..=0x7ff => format!("ID 0x{:03X}", row.id),
        _ => format!("extended ID {:#X}", row.id & !EXTENDED),
    };
    let len = count(channel.len(), "byte");
    let len = match (row.format.frame_len, row.format.placement.min_len) {
        (0, 0) => format!("up to {len}"),
        (0, min_len) => format!("{min_len} to {len}"),
        (own, _) if own == row.format.padded_len => len,
        _ => format!("{len} padded to {}", row.format.padded_len),
    };
    let direction = match channel.options.direction {
        Direction::Both => "sent and received",
        Direction::Send => "sent",
        Direction::Receive => "received",
    };
    format!("{id}, {len}, {direction}")
}

fn timeout(channel: &Channel, row: &Row) -> String {
    let machine = if channel.options.state_machine.is_some() { "" } else { ", no state machine" };
    match (channel.options.direction, row.timeout_ms) {
        (Direction::Send, _) => "not supervised".into(),
        (_, 0) => format!("no timeout{machine}"),
        (_, timeout) => {
            format!("timeout {timeout} ms, at first {} ms{machine}", row.first_timeout_ms)
        }
    }
}

fn unprotected(groups: &[Channel]) -> String {
    let is_bare = |&byte: &usize| !groups.iter().any(|group| group.protects(byte));
    let bare: Vec<_> = (0..groups[0].len()).filter(is_bare).collect();
    if bare.is_empty() {
        String::new()
    } else {
        format!("; nothing protects {}", words::bytes(bare))
    }
}

fn of_profile(config: &Config) -> String {
    let data_id = match config.data_id_mode {
        _ if has_data_id_list(config.profile) => "a data ID list".into(),
        DataIdMode::Both => format!("data ID {:#X}", config.data_id),
        mode => format!("data ID {:#X} in mode {}", config.data_id, mode.name()),
    };
    format!("profile {} with {data_id}", config.profile.name())
}

fn of_custom(custom: &Custom) -> String {
    let order = |is_reflected| if is_reflected { "reflected " } else { "" };
    let checksum = match &custom.checksum {
        Checksum::Crc8(crc) => format!("{}CRC-8 0x{:02X}", order(crc.is_reflected), crc.polynomial),
        Checksum::Crc16(crc) => {
            format!("{}CRC-16 0x{:04X}", order(crc.is_reflected), crc.polynomial)
        }
        Checksum::Plain(custom::Checksum::Xor) => "byte XOR".into(),
        Checksum::Plain(custom::Checksum::Sum) => "byte sum".into(),
        Checksum::Plain(custom::Checksum::NegatedSum) => "negated byte sum".into(),
        Checksum::Plain(custom::Checksum::NibbleSum) => "nibble sum".into(),
        Checksum::Plain(_) => "no checksum".into(),
    };
    match custom.numbers.counter_bits {
        0 => format!("{checksum} and no counter (repeats and losses go unnoticed)"),
        bits => format!("{checksum} and a counter of {bits} bits"),
    }
}

/// The search is slow, so layouts that differ only in what cannot change its result share it.
fn custom_distance(custom: &Custom, known: &mut HashMap<String, u32>) -> String {
    let layout = custom.layout();
    let places = Places { start: 0, constant: 0, appended: [0; _], ..*layout.places() };
    let shape = format!("{} {places:?} {:?}", of_custom(custom), custom.constants);
    known.entry(shape).or_insert_with(|| layout.hamming_distance()).to_string()
}

fn profile_distance(config: &Config, placement: &Placement) -> String {
    let of_crc = config.profile.hamming_distance(placement.max_len as usize);
    let of_crc = of_crc.expect("the length is the channel's own");
    let counter_picks_id =
        has_data_id_list(config.profile) || config.data_id_mode == DataIdMode::Alt;
    match counter_picks_id.then(|| distance_with_counter(config, placement)) {
        Some(overall) if overall < of_crc => {
            format!("{overall}, or {of_crc} for damage that spares the counter")
        }
        _ => of_crc.to_string(),
    }
}

/// A data ID that the counter picks can hide damage to the counter. Such a profile is a CRC-8 with a
/// constant for each counter value, whose exact distance the library knows.
fn distance_with_counter(config: &Config, placement: &Placement) -> u32 {
    const SAME: &str = "the profile has been checked, and this layout has its places";
    let (polynomial, appended): (u8, &[u8]) =
        if has_data_id_list(config.profile) { (0x2f, &[0]) } else { (0x1d, &[]) };
    let (table, len) = (CrcTable::<u8>::new(polynomial, false), placement.max_len as usize);
    let plain = custom::Config {
        checksum_offset_bits: 8 * placement.offset,
        appended,
        counter_bits: 4,
        counter_offset_bits: 4 * u32::from(placement.counter_nibble),
        counter_modulus: config.profile.top_counter() + 1,
        ..custom::Config::new(custom::Checksum::Crc8(&table), len)
    };
    let (framing, layout) = (Framing::new(config).expect(SAME), Layout::new(&plain).expect(SAME));
    let constant = |counter| {
        let (mut theirs, mut ours) = (vec![0; len], vec![0; len]);
        framing.write(&mut theirs, counter).and(layout.write(&mut ours, counter)).expect(SAME);
        u16::from(theirs[placement.offset as usize] ^ ours[placement.offset as usize])
    };
    let constants: Vec<_> = (0..plain.counter_modulus).map(constant).collect();
    Layout::new(&custom::Config { constants: &constants, ..plain }).expect(SAME).hamming_distance()
}
