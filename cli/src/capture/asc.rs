//! Vector's ASCII log.
//!
//! ```text
//! 100.000000 1  F3  Rx  d 2 47 20  Length = 214000 BitCount = 111 ID = 243
//! 100.001000 CANFD 1 Rx 12DD54E4x  Battery  1 0 9 12 A5 90 ...
//! ```

use super::fields::{SECONDS, Words, bounded, hex_byte, is, is_direction, number, time};
use super::record::{Kind, Record};
use super::text::{Dialect, lines_of};

const HEADER_WORDS: [&str; 5] = ["date", "internal", "no", "begin", "end"];

struct Asc {
    radix: u8,
    /// The time so far, if each line counts from the one before.
    running_us: Option<i64>,
    times_rise: bool,
}

pub fn recognize(line: &[u8], ahead: &[u8]) -> Option<Box<dyn Dialect>> {
    let mut asc = Asc { radix: 16, running_us: None, times_rise: false };
    if asc.read_base(Words(line)).is_none()
        && asc.event(Words(line), &mut Record::new())? == Kind::Other
    {
        return None;
    }
    // Some writers say "relative" and mean that times count from the start.
    let times: Vec<_> =
        lines_of(ahead).filter_map(|line| time(Words(line).next()?, SECONDS)).take(64).collect();
    let rises = times.windows(2).filter(|pair| pair[0].0 < pair[1].0).count();
    asc.times_rise = rises > 3.max(times.len() / 2) && times.is_sorted_by_key(|time| time.0);
    Some(Box::new(asc))
}

/// The line before the one that shows the format.
pub fn is_date(line: &[u8]) -> bool {
    Words(line).next().is_some_and(|word| is(word, "date"))
}

impl Dialect for Asc {
    fn name(&self) -> &'static str {
        "Vector ASC"
    }

    fn parse(&mut self, line: &[u8], record: &mut Record) -> Option<Kind> {
        let words = Words(line);
        self.event(words.clone(), record).or_else(|| {
            let first = words.peek()?;
            let is_header = HEADER_WORDS.iter().any(|word| is(first, word));
            (is_header || self.read_base(words).is_some()).then_some(Kind::Other)
        })
    }
}

impl Asc {
    /// `base hex  timestamps absolute`
    fn read_base(&mut self, mut words: Words) -> Option<()> {
        words.next().filter(|word| is(word, "base"))?;
        let base = words.next()?;
        self.radix = [("hex", 16), ("dec", 10)].iter().find(|(name, _)| is(base, name))?.1;
        self.running_us = (words.any(|word| is(word, "relative")) && !self.times_rise).then_some(0);
        Some(())
    }

    fn event(&mut self, mut words: Words, record: &mut Record) -> Option<Kind> {
        let (mut time_us, resolution_us) = time(words.next()?, SECONDS)?;
        if let Some(running_us) = &mut self.running_us {
            time_us = bounded(*running_us + time_us);
            *running_us = time_us;
        }
        record.set_time((time_us, resolution_us));
        let word = words.next()?;
        match number(word, 10) {
            Some(channel) => {
                record.set_bus_number(channel);
                self.classic(words, record)
            }
            None if is(word, "canfd") => self.flexible(words, record),
            None => Some(Kind::Other),
        }
    }

    fn classic(&self, mut words: Words, record: &mut Record) -> Option<Kind> {
        let id = words.next()?;
        if is(id, "errorframe") {
            return Some(Kind::Error);
        }
        let has_id = set_id(id, self.radix, record).is_some();
        match words.next() {
            Some(word) if is_direction(word) => {}
            Some(word) if !has_id || is(word, "txrq") => return Some(Kind::Other),
            _ => return None,
        }
        if !has_id {
            // A name from a database stands in its place, and the line ends with `ID = 243`.
            set_id(words.clone().skip_while(|word| !is(word, "id")).nth(2)?, 10, record)?;
        }
        match words.next()? {
            b"r" | b"R" => Some(Kind::Remote),
            b"d" | b"D" => {
                let dlc = number(words.next()?, 16)?;
                self.set_bytes(dlc.min(8), words, record)
            }
            _ => None,
        }
    }

    fn flexible(&self, mut words: Words, record: &mut Record) -> Option<Kind> {
        const REMOTE_FLAG: u32 = 0x10;
        record.set_bus_number(number(words.next()?, 10)?);
        let (direction, id) = (words.next()?, words.next()?);
        if is(id, "errorframe") {
            return Some(Kind::Error);
        } else if !is_direction(direction) {
            return Some(Kind::Other);
        }
        set_id(id, self.radix, record)?;
        // A name may come before the two flags and the DLC.
        words.find(|word| matches!(*word, b"0" | b"1"))?;
        let len = number(words.nth(2)?, 10)?;
        if len == 0
            && words
                .clone()
                .nth(2)
                .and_then(|flags| number(flags, 16))
                .is_some_and(|flags| flags & REMOTE_FLAG != 0)
        {
            return Some(Kind::Remote);
        }
        self.set_bytes(len, words, record)
    }

    fn set_bytes(&self, len: u32, words: Words, record: &mut Record) -> Option<Kind> {
        match self.radix {
            16 => record.set_bytes(len as usize, words.map(hex_byte)),
            _ => {
                record.set_bytes(len as usize, words.map(|word| number(word, 10)?.try_into().ok()))
            }
        }
    }
}

fn set_id(word: &[u8], radix: u8, record: &mut Record) -> Option<()> {
    match word {
        [digits @ .., b'x' | b'X'] => record.set_id(number(digits, radix)?, true),
        _ => record.set_id(number(word, radix)?, false),
    }
}
