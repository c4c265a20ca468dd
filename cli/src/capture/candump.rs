//! can-utils' candump: the log form of `-L`, and the screen form, which terminal loggers imitate.
//!
//! ```text
//! (1700000100.000000) can0 0F3#47208C47
//! (1700000100.000000)  can0  0F3   [4]  47 20 8C 47
//! ```

use super::fields::{
    SECONDS, Words, eight_digits, hex_byte, hex_digit, is, is_direction, number, split_at_byte,
    time,
};
use super::record::{ERROR_FLAG, Kind, Record};
use super::text::Dialect;

const REMEMBERED_IDS: usize = 2048;

pub struct Candump {
    /// The log form states no length, so only an earlier frame can show that the last was cut.
    lens: Box<[(u32, u8); REMEMBERED_IDS]>,
    is_shorter_than_before: bool,
    is_in_error_frame: bool,
}

pub fn recognize(line: &[u8], _: &[u8]) -> Option<Box<dyn Dialect>> {
    let lens = Box::new([(0, 0); REMEMBERED_IDS]);
    let mut candump = Candump { lens, is_shorter_than_before: false, is_in_error_frame: false };
    candump.frame(line, &mut Record::new())?;
    Some(Box::new(candump))
}

impl Dialect for Candump {
    fn name(&self) -> &'static str {
        "candump"
    }

    fn parse(&mut self, line: &[u8], record: &mut Record) -> Option<Kind> {
        if usual_line(line, record).is_some() {
            self.note_len(record);
            self.is_in_error_frame = false;
            return Some(Kind::Data);
        }
        let kind = self.frame(line, record);
        // With -e, indented lines explain an error frame.
        if kind.is_none() && self.is_in_error_frame && line.starts_with(b"\t") {
            return Some(Kind::Other);
        }
        self.is_in_error_frame = kind == Some(Kind::Error);
        kind
    }

    fn last_looks_cut(&self) -> bool {
        self.is_shorter_than_before
    }
}

impl Candump {
    #[inline(never)]
    fn frame(&mut self, line: &[u8], record: &mut Record) -> Option<Kind> {
        let mut words = Words(line.trim_ascii_start());
        record.time_us = None;
        if let Some(rest) = words.0.strip_prefix(b"(") {
            let (stamp, rest) = rest.split_at(memchr::memchr(b')', rest)?);
            record.set_time(time(stamp, SECONDS).or_else(|| date_and_time(stamp))?);
            words.0 = &rest[1..];
        }
        record.set_bus(words.next()?)?;
        self.is_shorter_than_before = false;
        let rest = words.0.trim_ascii_start();
        match split_at_byte(&rest[..rest.len().min(9)], b'#') {
            Some((id, _)) => self.log_form(id, &rest[id.len() + 1..], record),
            None => screen_form(words, record),
        }
    }

    #[inline]
    fn log_form(&mut self, id: &[u8], data: &[u8], record: &mut Record) -> Option<Kind> {
        if set_id(id, record)? == Kind::Error {
            return Some(Kind::Error);
        }
        let data = match data {
            [b'R' | b'r', ..] => return Some(Kind::Remote),
            [b'#', flags, data @ ..] if flags.is_ascii_hexdigit() => data,
            _ => data,
        };
        let mut len = 0;
        for (byte, digits) in record.bytes.iter_mut().zip(data.as_chunks::<2>().0) {
            let Some(value) = hex_byte(digits) else { break };
            (*byte, len) = (value, len + 1);
        }
        // A direction or a DLC above 8 may follow.
        if !matches!(data[2 * len..], [] | [b' ' | b'\t' | b'_', ..])
            || Words(&data[2 * len..]).any(|word| word.len() > 2 || hex_byte(word).is_some())
        {
            return None;
        }
        record.len = len;
        self.note_len(record);
        Some(Kind::Data)
    }

    #[inline(always)]
    fn note_len(&mut self, record: &Record) {
        let len = record.len;
        let before = &mut self.lens[record.id as usize % REMEMBERED_IDS];
        self.is_shorter_than_before = before.0 == record.id && len < before.1.into();
        *before = (record.id, len as u8);
    }
}

/// A data frame exactly as `-L` writes it, where every field has its place. That is twice as fast
/// to read, and any other line is left to `frame`.
#[inline(always)]
fn usual_line(line: &[u8], record: &mut Record) -> Option<()> {
    let (stamp, rest) = line.split_first_chunk::<20>()?;
    let &[b'(', .., tens, ones, b'.', a, b, c, d, e, f, b')', b' '] = stamp else { return None };
    let upper = eight_digits(*stamp[1..].first_chunk()?)?;
    let time_us = upper * 100_000_000 + eight_digits([tens, ones, a, b, c, d, e, f])?;
    let (bus, rest) =
        rest.split_at(rest.iter().position(|&byte| byte <= b' ').filter(|&len| len > 0)?);
    let (id, is_extended, data) = match rest {
        [b' ', a, b, c, b'#', data @ ..] => {
            let (high, low) = (hex_digit(*a)?, hex_byte(&[*b, *c])?);
            (u16::from_be_bytes([high, low]).into(), false, data)
        }
        [b' ', _, _, _, _, _, _, _, _, b'#', data @ ..] => (number(&rest[1..9], 16)?, true, data),
        _ => return None,
    };
    let data = match data {
        [b'#', flags, data @ ..] if flags.is_ascii_hexdigit() => data,
        _ => data,
    };
    let (pairs, []) = data.as_chunks::<2>() else { return None };
    for (byte, pair) in record.bytes.get_mut(..pairs.len())?.iter_mut().zip(pairs) {
        *byte = hex_byte(pair)?;
    }
    record.len = pairs.len();
    record.set_time((time_us, 1));
    record.set_id(id, is_extended)?;
    record.set_bus(bus)
}

#[inline]
fn set_id(word: &[u8], record: &mut Record) -> Option<Kind> {
    let id = number(word, 16)?;
    record.set_id(id & !ERROR_FLAG, word.len() == 8)?;
    Some(if id & ERROR_FLAG == 0 { Kind::Data } else { Kind::Error })
}

fn screen_form(mut words: Words, record: &mut Record) -> Option<Kind> {
    let mut id = words.next()?;
    // With -x, the direction and two flags come first.
    if is_direction(id) {
        id = words.nth(2)?;
    }
    let kind = set_id(id, record)?;
    let ([b'[', len @ .., b']'] | [b'{', len @ .., b'}']) = words.next()? else { return None };
    // With -8, braces hold a classic frame's DLC.
    let len = number(len, 10).or_else(|| number(len, 16).filter(|&dlc| dlc < 16).map(|_| 8))?;
    match words.peek() {
        _ if kind == Kind::Error => Some(kind),
        Some(word) if is(word, "remote") => Some(Kind::Remote),
        _ => record.set_bytes(len as usize, words.map(hex_byte)),
    }
}

/// What `-t A` writes: `2024-01-31 12:00:00.123456`.
#[cold]
fn date_and_time(stamp: &[u8]) -> Option<(i64, u32)> {
    let mut parts = stamp.trim_ascii().split(|byte| b"- :".contains(byte));
    let mut next = || number(parts.next()?, 10).filter(|&part| part < 10_000).map(i64::from);
    let (year, month, day, hour, minute) = (next()?, next()?, next()?, next()?, next()?);
    let (seconds, resolution) = time(parts.next()?, SECONDS).filter(|time| time.0 < 61_000_000)?;
    // Years that start in March end with their leap day.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    const DAYS_TO_1970: i64 = 719_469;
    Some(((((days - DAYS_TO_1970) * 24 + hour) * 60 + minute) * 60_000_000 + seconds, resolution))
}
