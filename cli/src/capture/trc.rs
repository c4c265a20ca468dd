//! PEAK's trace, in the versions 1.0 to 1.3 and from 2.0 on.
//!
//! ```text
//! 1)   3.9  Rx  018E  3  00 04 1C
//! 1    3.900 DT 1  018E Rx -  3  00 04 1C
//! ```

use super::fields::{
    MILLISECONDS, Words, after, hex_byte, is, is_direction, len_of_dlc, number, time,
};
use super::record::{Kind, Record};
use super::text::Dialect;

/// Version 2.0 has these if it names none.
const USUAL_COLUMNS: &[u8] = b"NOTIdlD";

struct Trc {
    /// A letter for each, from version 2.0 on.
    columns: Vec<u8>,
}

pub fn recognize(line: &[u8], _: &[u8]) -> Option<Box<dyn Dialect>> {
    let is_trace = after(line.trim_ascii_start(), ";$fileversion").is_some()
        || version_1(Words(line), &mut Record::new()) == Some(Kind::Data);
    is_trace.then(|| Box::new(Trc { columns: USUAL_COLUMNS.into() }) as _)
}

impl Dialect for Trc {
    fn name(&self) -> &'static str {
        "PEAK TRC"
    }

    fn parse(&mut self, line: &[u8], record: &mut Record) -> Option<Kind> {
        let line = line.trim_ascii_start();
        if let Some(columns) = after(line, ";$columns") {
            self.columns = columns.iter().copied().filter(u8::is_ascii_alphabetic).collect();
            // `l` is a length and `L` a DLC, unless the whole file has been put into one case.
            let is_mixed = [u8::is_ascii_lowercase, u8::is_ascii_uppercase]
                .map(|is| self.columns.iter().any(is));
            if is_mixed != [true; 2] {
                let lengths =
                    self.columns.iter_mut().filter(|column| matches!(column, b'l' | b'L'));
                lengths.for_each(|column| *column = b'?');
            }
            return Some(Kind::Other);
        }
        match Words(line).next()?.ends_with(b")") {
            true => version_1(Words(line), record),
            false => self.version_2(Words(line), record),
        }
    }
}

/// Each of its four forms shows by its words which columns it has.
fn version_1(mut words: Words, record: &mut Record) -> Option<Kind> {
    let is_type = |word| is_direction(word) || is(word, "error") || is(word, "warng");
    number(words.next()?.strip_suffix(b")")?, 10)?;
    record.set_time(time(words.next()?, MILLISECONDS)?);
    let mut word = words.next()?;
    let bus =
        if is_type(words.peek()?) { std::mem::replace(&mut word, words.next()?) } else { b"1" };
    record.set_bus(bus)?;
    if is(word, "error") {
        return Some(Kind::Error);
    } else if is(word, "warng") || is(word, "ffffffff") {
        return Some(Kind::Other);
    } else if is_direction(word) {
        word = words.next()?;
    }
    set_id(word, record)?;
    let dlc = number(words.find(|&word| word != b"-")?, 10)?;
    match words.peek() {
        Some(word) if is(word, "rtr") => Some(Kind::Remote),
        Some(word) if is(word, "error") => Some(Kind::Error),
        _ => record.set_bytes(dlc.min(8) as usize, words.map(hex_byte)),
    }
}

impl Trc {
    fn version_2(&self, mut words: Words, record: &mut Record) -> Option<Kind> {
        let (mut is_classic, mut id, mut len, mut bus) = (true, None, None, &b"1"[..]);
        // The data is the last column.
        for column in self.columns.split_last()?.1 {
            let word = words.next()?;
            match column {
                b'O' | b'o' => record.set_time(time(word, MILLISECONDS)?),
                b'T' | b't' => {
                    match &<[u8; 2]>::try_from(word).ok()?.map(|c| c.to_ascii_uppercase()) {
                        b"DT" => {}
                        b"FD" | b"FB" | b"FE" | b"BI" => is_classic = false,
                        b"RR" => return Some(Kind::Remote),
                        b"ER" => return Some(Kind::Error),
                        b"ST" | b"EC" | b"EV" => return Some(Kind::Other),
                        _ => return None,
                    }
                }
                b'B' | b'b' => bus = word,
                b'I' | b'i' => id = Some(word),
                b'l' => len = Some(number(word, 10)? as usize),
                b'L' | b'?' if is_classic => len = Some(number(word, 10)?.min(8) as usize),
                b'L' => len = Some(len_of_dlc(number(word, 10)?)),
                b'?' => {
                    let stated = number(word, 10)?;
                    let is_length = words.clone().count() == stated as usize;
                    len = Some(if is_length { stated as usize } else { len_of_dlc(stated) });
                }
                _ => {}
            }
        }
        record.set_bus(bus)?;
        set_id(id?, record)?;
        record.set_bytes(len?, words.map(hex_byte))
    }
}

fn set_id(word: &[u8], record: &mut Record) -> Option<()> {
    record.set_id(number(word, 16)?, word.len() > 4)
}
