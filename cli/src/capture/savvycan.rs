//! SavvyCAN's CSV, and the older one of GVRET, which has no direction.
//!
//! ```text
//! Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8
//! 100000000,000000F3,false,Rx,0,2,47,20,
//! ```

use super::fields::{MICROSECONDS, MILLISECONDS, SECONDS, after, is, number, time};
use super::record::{ERROR_FLAG, Kind, MAX_LEN, Record};
use super::text::{Dialect, lines_of};

/// No classic frame is as short as this many microseconds.
const SHORTEST_FRAME: i64 = 44;

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Time,
    Id,
    Extended,
    Direction,
    Bus,
    Len,
    Byte(usize),
    Unknown,
}

struct SavvyCan {
    separator: u8,
    columns: Vec<Column>,
    unit: usize,
    is_old: bool,
    has_short_bytes: bool,
    last_looks_cut: bool,
}

pub fn recognize(line: &[u8], ahead: &[u8]) -> Option<Box<dyn Dialect>> {
    let mut csv = b",;\t|".iter().find_map(|&separator| SavvyCan::of_header(line, separator))?;
    if csv.is_old && csv.is_too_dense_for_microseconds(ahead) {
        csv.unit = MILLISECONDS;
    }
    Some(Box::new(csv))
}

fn cells(line: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    line.split(move |&byte| byte == separator).map(|cell| match cell.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner.trim_ascii(),
        cell => cell,
    })
}

fn column(title: &[u8]) -> Column {
    let title: Vec<_> =
        title.iter().filter(|c| c.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase).collect();
    match title.as_slice() {
        b"timestamp" => Column::Time,
        b"id" => Column::Id,
        b"extended" => Column::Extended,
        b"dir" => Column::Direction,
        b"bus" => Column::Bus,
        b"len" | b"dlc" => Column::Len,
        _ => match after(&title, "d").and_then(|digits| number(digits, 10)).map(|n| n as usize) {
            Some(place @ 1..=MAX_LEN) => Column::Byte(place - 1),
            _ => Column::Unknown,
        },
    }
}

impl SavvyCan {
    fn of_header(line: &[u8], separator: u8) -> Option<Self> {
        let mut columns: Vec<_> = cells(line, separator).map(column).collect();
        if ![Column::Id, Column::Len, Column::Byte(0)].iter().all(|needed| columns.contains(needed))
        {
            return None;
        }
        // A CAN FD frame's bytes go on past the last title.
        let last = columns.iter().rposition(|&column| column != Column::Unknown)?;
        if columns[last] == Column::Byte(7) {
            columns.truncate(last + 1);
            columns.extend((8..MAX_LEN).map(Column::Byte));
        }
        let is_old = !columns.contains(&Column::Direction);
        Some(Self {
            separator,
            columns,
            unit: MICROSECONDS,
            is_old,
            has_short_bytes: false,
            last_looks_cut: false,
        })
    }

    fn is_too_dense_for_microseconds(&self, ahead: &[u8]) -> bool {
        let Some(place) = self.columns.iter().position(|&column| column == Column::Time) else {
            return false;
        };
        let time_of = |line| time(cells(line, self.separator).nth(place)?, MICROSECONDS);
        let times: Vec<_> =
            lines_of(ahead).filter_map(time_of).map(|time| time.0).take(1_000).collect();
        matches!(times[..], [first, .., last] if (last - first).abs() < SHORTEST_FRAME * (times.len() as i64 - 1))
    }

    fn frame(&mut self, line: &[u8], record: &mut Record) -> Option<Kind> {
        let (mut id, mut len, mut is_extended) = (None, None, false);
        let (mut filled, mut short) = (0_u64, 0_u64);
        record.time_us = None;
        for (cell, column) in cells(line, self.separator).zip(&self.columns) {
            match *column {
                // A spreadsheet may have rounded the time to 1.7E+15. The frame is still good.
                Column::Time => {
                    let has_fraction = cell.iter().any(|byte| matches!(byte, b'.' | b','));
                    let unit = if has_fraction && !self.is_old { SECONDS } else { self.unit };
                    time(cell, unit).into_iter().for_each(|time| record.set_time(time));
                }
                Column::Id => id = Some(hex(cell)?),
                Column::Extended => is_extended = cell == b"1" || is(cell, "true"),
                Column::Bus => record.set_bus(cell)?,
                Column::Len => len = Some(number(cell, 10)?),
                Column::Byte(place) => {
                    if let Some(Ok(byte)) = hex(cell).map(u8::try_from) {
                        record.bytes[place] = byte;
                        filled |= 1 << place;
                        short |= u64::from(cell.len() == 1) << place;
                    }
                }
                Column::Direction | Column::Unknown => {}
            }
        }
        let (id, len) = (id?, len?);
        record.set_id(id & !ERROR_FLAG, is_extended)?;
        if id & ERROR_FLAG != 0 {
            return Some(Kind::Error);
        }
        self.last_looks_cut = short != 0 && !self.has_short_bytes;
        self.has_short_bytes |= short != 0;
        record.len = len as usize;
        (len <= filled.trailing_ones()).then_some(Kind::Data)
    }
}

fn hex(cell: &[u8]) -> Option<u32> {
    number(after(cell, "0x").unwrap_or(cell), 16)
}

impl Dialect for SavvyCan {
    fn name(&self) -> &'static str {
        "SavvyCAN CSV"
    }

    fn parse(&mut self, line: &[u8], record: &mut Record) -> Option<Kind> {
        self.frame(line, record)
            .or_else(|| Self::of_header(line, self.separator).map(|_| Kind::Other))
    }

    fn last_looks_cut(&self) -> bool {
        self.last_looks_cut
    }

    fn assumption(&self) -> Option<&'static str> {
        self.is_old.then_some(match self.unit {
            MILLISECONDS => "the times have no unit; they are too dense for microseconds, so they were read as milliseconds",
            _ => "the times have no unit, and were read as microseconds; if they are milliseconds, timeouts go unnoticed",
        })
    }
}
