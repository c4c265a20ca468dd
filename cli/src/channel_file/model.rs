//! What a channel file says, with its defaults filled in.

use super::Address;
use crate::words::excerpt;
use nros_safety::bus::{Description, Direction, Options, Table, tables::Format};
use nros_safety::wire::{autosar, custom};
use nros_safety::{Error, Limits, frame};
use std::collections::BTreeMap;
use std::ops::Range;

/// The bit that sets an extended ID apart from the standard ID of the same number.
pub const EXTENDED: u32 = 0x8000_0000;

pub struct ChannelFile {
    /// Whether the bus counts what becomes of each channel's frames.
    pub counts: bool,
    /// In the bus's order: the file's, with the groups of a frame next to each other.
    pub channels: Vec<Channel>,
}

impl ChannelFile {
    /// Makes it the file of the other side.
    pub fn mirror(&mut self) {
        for Channel { options, .. } in &mut self.channels {
            options.direction = match options.direction {
                Direction::Send => Direction::Receive,
                Direction::Receive => Direction::Send,
                Direction::Both => Direction::Both,
            };
        }
    }

    pub fn descriptions(&self) -> Vec<Description<'_>> {
        self.channels.iter().map(Channel::description).collect()
    }
}

pub struct Channel {
    pub name: String,
    /// The interface's name or number. Without one, the channel is on any bus.
    pub bus: Option<String>,
    pub address: Address,
    /// Its `id` is that of the address.
    /// SOME/IP's, if messages must have one.
    pub interface_version: Option<u8>,
    pub options: Options,
    pub protection: Protection,
    /// What `infer` could not settle.
    pub unconfirmed: Option<String>,
    pub lines: Lines,
}

/// Where a table and its keys stand in the file.
#[derive(Default)]
pub struct Lines {
    pub table: usize,
    pub keys: BTreeMap<&'static str, usize>,
}

impl Lines {
    pub fn of(&self, key: &str) -> usize {
        *self.keys.get(key).unwrap_or(&self.table)
    }
}

pub enum Protection {
    /// In a SOME/IP channel its `someip` is set, and its lengths and places count the covered part.
    Profile(autosar::Config),
    Custom(Custom),
    Frame(Framed),
}

/// go-DDS's frame.
#[derive(Clone, Copy, Default)]
pub struct Framed {
    pub data_id: u16,
    /// Without one, any sender is followed.
    pub source_id: Option<u16>,
    pub limits: Limits,
}

impl Framed {
    pub fn config(&self) -> frame::Config<'static> {
        frame::Config {
            data_id: self.data_id,
            source_id: self.source_id.unwrap_or(0),
            senders: self.source_id.map_or(frame::Senders::Any, |_| frame::Senders::Configured),
            limits: self.limits,
        }
    }
}

/// A `custom::Config` with the tables and lists that it borrows.
pub struct Custom {
    pub checksum: Checksum,
    pub prepended: Vec<u8>,
    pub appended: Vec<u8>,
    pub constants: Vec<u16>,
    /// All other fields.
    pub numbers: custom::Config<'static>,
}

pub enum Checksum {
    Crc8(Crc<u8>),
    Crc16(Crc<u16>),
    /// One that needs no table.
    Plain(custom::Checksum<'static>),
}

pub struct Crc<R> {
    pub polynomial: R,
    pub is_reflected: bool,
    pub table: Box<custom::CrcTable<R>>,
}

impl Custom {
    pub fn config(&self) -> custom::Config<'_> {
        custom::Config {
            checksum: match &self.checksum {
                Checksum::Crc8(crc) => custom::Checksum::Crc8(&crc.table),
                Checksum::Crc16(crc) => custom::Checksum::Crc16(&crc.table),
                Checksum::Plain(checksum) => *checksum,
            },
            prepended: &self.prepended,
            appended: &self.appended,
            constants: &self.constants,
            ..self.numbers
        }
    }

    pub fn layout(&self) -> custom::Layout<'_> {
        custom::Layout::new(&self.config()).expect("the channel has been checked")
    }
}

impl Channel {
    /// Every other method asks that this has succeeded, as it has in a file that was read.
    ///
    /// Of a SOME/IP channel it describes the covered part, and of a frame over UDP only the times
    /// and the state machine.
    pub fn check(&self) -> Result<Description<'_>, Error> {
        match &self.protection {
            Protection::Profile(config) if config.someip.is_some() => {
                autosar::Framing::new(config)?;
                // No bus takes vsomeip's own profiles. Its profile 5 has the standard's places.
                let profile = match config.profile {
                    profile if profile.is_standard() => profile,
                    profile if profile.has_fixed_length() => autosar::PROFILE_05,
                    _ => return self.times_alone(),
                };
                let part = autosar::Config { profile, someip: None, ..*config };
                // Nothing pads a message, as CAN FD does a frame.
                let padded_len = if config.min_len == config.max_len { config.max_len } else { 0 };
                Description::profile(&part, &Options { padded_len, ..self.options })
            }
            Protection::Frame(framed) => {
                frame::Receiver::new(&framed.config())?;
                self.times_alone()
            }
            Protection::Profile(config) => Description::profile(config, &self.options),
            Protection::Custom(custom) => Description::custom(&custom.config(), &self.options),
        }
    }

    fn times_alone(&self) -> Result<Description<'static>, Error> {
        Description::custom(&custom::Config::new(custom::Checksum::None, 1), &self.options)
    }

    pub fn description(&self) -> Description<'_> {
        self.check().expect("the channel has been checked")
    }

    /// Its lengths and places, as the library works them out.
    pub fn format(&self) -> Format {
        let description = self.description();
        *Table::new([&description]).expect("one channel is a bus").get().rows()[0].format
    }

    /// The frame's length, or the longest if it varies.
    pub fn len(&self) -> usize {
        match &self.protection {
            Protection::Profile(config) => {
                self.options.frame_len.max(config.min_len).max(config.max_len)
            }
            Protection::Custom(custom) => custom.numbers.len,
            Protection::Frame(framed) => match framed.limits.max_payload_len {
                0 => nros_safety::MAX_MESSAGE_LEN,
                payload_len => frame::HEADER_LEN + payload_len,
            },
        }
    }

    /// What the key `bytes` says.
    pub fn bytes(&self) -> Range<usize> {
        match &self.protection {
            Protection::Profile(config) => {
                self.options.first_byte
                    ..self.options.first_byte + config.min_len.max(config.max_len)
            }
            Protection::Custom(custom) => custom.numbers.bytes.0..custom.numbers.bytes.1 + 1,
            Protection::Frame(_) => 0..self.len(),
        }
    }

    /// Whether a checksum would show damage to this byte.
    pub fn protects(&self, byte: usize) -> bool {
        match &self.protection {
            Protection::Profile(_) | Protection::Frame(_) => self.bytes().contains(&byte),
            Protection::Custom(custom) => {
                let checksum = custom.layout().places().checksum;
                checksum.mask != 0 && self.bytes().contains(&byte) || checksum.bits_in(byte) != 0
            }
        }
    }

    /// Its name in a message.
    pub fn quoted(&self) -> String {
        format!("{:?}", excerpt(&self.name))
    }
}
