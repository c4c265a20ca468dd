//! Writes CAN frames as candump logs them, which is what canplayer reads.

use super::Capture;
use crate::channel_file::{Channel, EXTENDED};
use std::io::{self, Write};

pub struct Candump<'a> {
    pub out: &'a mut dyn Write,
    /// For channels that name no bus.
    pub interface: &'a str,
}

impl Capture for Candump<'_> {
    fn unit(&self) -> &'static str {
        "line"
    }

    fn write(&mut self, channel: &Channel, time_us: u64, frame: &[u8]) -> io::Result<u64> {
        let interface = match &channel.bus {
            None => self.interface.into(),
            Some(number) if number.bytes().all(|byte| byte.is_ascii_digit()) => {
                format!("can{number}")
            }
            Some(name) => name.replace(|character: char| !character.is_ascii_graphic(), "_"),
        };
        let (seconds, micros, id) = (time_us / 1_000_000, time_us % 1_000_000, channel.options.id);
        let digits = if id > 0x7ff { 8 } else { 3 };
        // A CAN FD frame has a second # and a digit of flags.
        let flags = if frame.len() > 8 { "#0" } else { "" };
        write!(
            self.out,
            "({seconds:010}.{micros:06}) {interface} {:0digits$X}#{flags}",
            id & !EXTENDED
        )?;
        frame.iter().try_for_each(|byte| write!(self.out, "{byte:02X}"))?;
        writeln!(self.out).map(|()| 1)
    }
}
