//! The traces of CANHacker and of its successor CarBUS Analyzer, which adds a bus and flags.
//!
//! ```text
//! 40,000  0F3  2  47 20
//! 40,000000  1  00000004  0F3  2  47 20  00000000
//! ```

use super::fields::{SECONDS, Words, after, bounded, hex_byte, is, len_of_dlc, number, time};
use super::record::{Kind, Record};
use super::text::Dialect;

const MINUTE_US: i64 = 60_000_000;
/// A step back by less than this is no new minute.
const JITTER_US: i64 = 1_000_000;
const EXTENDED_FLAG: u32 = 0x1;
const REMOTE_FLAG: u32 = 0x2;
const LIN_FLAG: u32 = 0x100;

struct CanHacker {
    has_flags: bool,
    last_us: Option<i64>,
}

pub fn recognize(line: &[u8], _: &[u8]) -> Option<Box<dyn Dialect>> {
    Some(Box::new(CanHacker { has_flags: header_has_flags(line)?, last_us: None }))
}

fn header_has_flags(line: &[u8]) -> Option<bool> {
    let starts_with = |expected: &[&str]| {
        let mut words = Words(line);
        expected.iter().all(|expected| words.next().is_some_and(|word| is(word, expected)))
    };
    let has_flags = starts_with(&["@", "text", "@"]);
    (has_flags || starts_with(&["time", "id", "dlc", "data"])).then_some(has_flags)
}

impl Dialect for CanHacker {
    fn name(&self) -> &'static str {
        "CANHacker"
    }

    fn parse(&mut self, line: &[u8], record: &mut Record) -> Option<Kind> {
        self.frame(Words(line), record).or_else(|| {
            let is_marker = after(line, "---").is_some();
            (is_marker || header_has_flags(line).is_some()).then_some(Kind::Other)
        })
    }
}

impl CanHacker {
    fn frame(&mut self, mut words: Words, record: &mut Record) -> Option<Kind> {
        let (time_us, resolution_us) = time(words.next()?, SECONDS)?;
        let mut flags = 0;
        if self.has_flags {
            record.set_bus_number(number(words.next()?, 10)?);
            flags = number(words.next()?, 16)?;
        }
        if flags & LIN_FLAG != 0 {
            return Some(Kind::Other);
        }
        let id = words.next()?;
        record.set_id(number(id, 16)?, flags & EXTENDED_FLAG != 0 || id.len() == 8)?;
        let stated = words.next()?;
        record.set_time((self.unwrapped(time_us), resolution_us));
        if flags & REMOTE_FLAG != 0 || words.peek().is_some_and(|word| is(word, "rtr")) {
            return Some(Kind::Remote);
        }
        // Writers state a CAN FD length in decimal, in hexadecimal or as a DLC.
        let (decimal, hexadecimal) = (number(stated, 10), number(stated, 16)?);
        let len = match hexadecimal {
            0..=8 => hexadecimal as usize,
            _ => {
                let found = words.clone().map_while(hex_byte).count();
                let meanings = [decimal.map_or(0, |len| len as usize), len_of_dlc(hexadecimal)];
                Some(found).filter(|&found| found > 0 && meanings.contains(&found))?
            }
        };
        record.set_bytes(len, words.map(hex_byte))
    }

    /// The seconds start again each minute.
    fn unwrapped(&mut self, time_us: i64) -> i64 {
        let time_us = match self.last_us {
            Some(last_us) if time_us < MINUTE_US => {
                bounded(last_us + (time_us - last_us + JITTER_US).rem_euclid(MINUTE_US) - JITTER_US)
            }
            _ => time_us,
        };
        *self.last_us.insert(time_us)
    }
}
