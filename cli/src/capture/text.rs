//! What the text formats share: finding out which one it is, and the lines that are no frames.

use super::lines::{self, Line};
use super::record::{Kind, Record, Sink};
use super::{Stop, asc, candump, canhacker, savvycan, trc};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::Read;

/// A file that shows no known format within this many lines has none.
const MOST_TITLE_LINES: u64 = 1_000;
const UNKNOWN: Stop = Stop::Unknown("this is no capture of a known format");

pub trait Dialect {
    fn name(&self) -> &'static str;

    /// `None` if the line cannot be read.
    fn parse(&mut self, line: &[u8], record: &mut Record) -> Option<Kind>;

    /// Whether the frame just read may be the start of a longer one.
    fn last_looks_cut(&self) -> bool {
        false
    }

    fn assumption(&self) -> Option<&'static str> {
        None
    }
}

/// Takes a line and what follows it. The dialect is then given that same line first.
type Recognize = fn(&[u8], &[u8]) -> Option<Box<dyn Dialect>>;

const DIALECTS: &[Recognize] = &[
    candump::recognize,
    asc::recognize,
    trc::recognize,
    savvycan::recognize,
    canhacker::recognize,
];

/// The whole lines of what a dialect is shown ahead.
pub fn lines_of(ahead: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    ahead[..ahead.iter().rposition(is_end).unwrap_or(0)].split(is_end)
}

pub fn read(input: &mut impl Read, sink: &mut Sink) -> Result<(), Stop> {
    let mut decoded =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let mut dialect: Option<Box<dyn Dialect>> = None;
    let outcome = lines::for_each(&mut decoded, |line| {
        if dialect.is_none() {
            dialect = DIALECTS.iter().find_map(|recognize| recognize(line.text, line.ahead));
        }
        match &mut dialect {
            Some(dialect) => take(dialect.as_mut(), &line, sink),
            None if line.number > MOST_TITLE_LINES => return Err(UNKNOWN),
            None if is_blank_or_comment(line.text) || asc::is_date(line.text) => {}
            None => sink.unreadable(line.number, line.text),
        }
        Ok(())
    });
    match (dialect, outcome) {
        (Some(dialect), outcome) => {
            sink.summary.format = dialect.name();
            sink.summary.assumptions.extend(dialect.assumption().map(String::from));
            outcome
        }
        (None, Err(Stop::Io(error))) => Err(Stop::Io(error)),
        (None, _) => Err(UNKNOWN),
    }
}

#[inline(always)]
fn take(dialect: &mut dyn Dialect, line: &Line, sink: &mut Sink) {
    match dialect.parse(line.text, &mut sink.record) {
        Some(Kind::Data) if !line.has_end && dialect.last_looks_cut() => {
            sink.summary.is_cut_off = true
        }
        Some(kind) => sink.take(kind, line.number),
        None if is_blank_or_comment(line.text) => {}
        None if line.has_end => sink.unreadable(line.number, line.text),
        None => sink.summary.is_cut_off = true,
    }
}

/// A spreadsheet writes an empty row as its separators, and DOS ends a file with Ctrl-Z.
fn is_blank_or_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'#' | b';', ..] | [b'/', b'/', ..])
        || line.iter().all(|byte| b" \t,|\"\x1a".contains(byte))
}
