//! Captures of a bus, read as a stream. docs/captures.md lists the formats.

mod asc;
mod binary;
mod blf;
mod candump;
mod canhacker;
mod fields;
mod input;
mod lines;
mod packet;
mod pcap;
mod pcapng;
mod progress;
mod record;
mod savvycan;
mod text;
mod trc;

pub use input::end_on_interrupt;
pub use progress::Progress;

use crate::remark::{Failure, Remark};
use crate::words::count;
use record::Sink;
use std::io::{self, BufReader, Read};
use std::path::Path;

const WHAT_IS_READ: &str = "nros-safety reads candump's log and screen forms, Vector ASC and BLF, \
    PEAK TRC, SavvyCAN CSV, CANHacker, and pcap and pcapng with SocketCAN";

/// One data frame of CAN or CAN FD.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// From any origin, if the capture has times. They need not rise.
    pub time_us: Option<i64>,
    /// What the time's last digit is worth.
    pub resolution_us: u32,
    /// The interface's name or number, as the capture writes it. It may be empty.
    pub bus: &'a str,
    /// Up to 29 bits, without flags.
    pub id: u32,
    pub is_extended: bool,
    /// At most 64.
    pub bytes: &'a [u8],
    /// The line, or in a binary format the record, from 1.
    pub line: u64,
}

impl Frame<'_> {
    /// The ID as a bus and `Options::id` have it, where a small extended ID has its top bit set.
    pub fn bus_id(&self) -> u32 {
        self.id | u32::from(self.is_extended && self.id <= 0x7ff) << 31
    }
}

/// What a capture held.
#[derive(Debug, Default)]
pub struct Summary {
    /// The format's name, for people.
    pub format: &'static str,
    /// Whether `Frame::line` counts records.
    pub is_binary: bool,
    /// Data frames only.
    pub frames: u64,
    pub error_frames: u64,
    pub remote_frames: u64,
    pub unreadable: u64,
    /// The number and the start of the first few. The text is the file's, and not escaped.
    pub first_unreadable: Vec<(u64, String)>,
    pub is_cut_off: bool,
    /// What the reader had to assume, such as the unit of the times.
    pub assumptions: Vec<String>,
}

impl Summary {
    /// All that a user should hear about the reading, for `remark::warn`.
    pub fn warnings(&self) -> Vec<Remark> {
        let unit = if self.is_binary { "record" } else { "line" };
        let shown = self.first_unreadable.iter().map(|(line, text)| {
            Remark::at(*line as usize, format!("cannot read this {unit}: {text}"))
        });
        let mut warnings: Vec<_> =
            shown.chain(self.assumptions.iter().map(Remark::of_file)).collect();
        if self.unreadable > self.first_unreadable.len() as u64 {
            let all = count(self.unreadable as usize, unit);
            warnings.push(Remark::of_file(format!("{all} could not be read; the first are shown")));
        }
        if self.is_cut_off {
            warnings.push(Remark::of_file("the capture is cut off; all before the cut was read"));
        }
        warnings
    }
}

/// Hands over each data frame as soon as it is read. The path `-` is standard input.
///
/// A capture of an unknown format, or without any data frame, is a failure.
pub fn read(path: &Path, mut on_frame: impl FnMut(&Frame)) -> Result<Summary, Failure> {
    let mut sink = Sink::new(&mut on_frame);
    let outcome =
        input::open(path).map_err(Stop::from).and_then(|input| read_any(input, &mut sink));
    let summary = sink.summary;
    let error = match outcome {
        Ok(()) if summary.frames > 0 => return Ok(summary),
        Ok(()) => {
            let text = format!("this capture ({}) holds no CAN frames with data", summary.format);
            let mut errors = summary.warnings();
            errors.push(Remark::of_file(text));
            return Err(Failure { path: path.into(), errors });
        }
        Err(Stop::Io(error)) => Remark::of_file(format!("cannot read it: {error}")),
        Err(Stop::Unknown(what)) => Remark::of_file(format!("{what}; {WHAT_IS_READ}")),
        Err(Stop::Refused(remark)) => remark,
    };
    Err(Failure { path: path.into(), errors: vec![error] })
}

/// Why reading has ended early.
enum Stop {
    Io(io::Error),
    /// With what is known of the file.
    Unknown(&'static str),
    Refused(Remark),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

fn read_any(mut input: impl Read, sink: &mut Sink) -> Result<(), Stop> {
    let mut magic = Vec::new();
    input.by_ref().take(4).read_to_end(&mut magic)?;
    let mut whole = BufReader::with_capacity(64 << 10, magic.as_slice().chain(input));
    match magic.as_slice() {
        [] => Err(Stop::Unknown("it is empty")),
        b"LOGG" => blf::read(&mut whole, sink),
        [0xa1, 0xb2, 0xc3, 0xd4]
        | [0xd4, 0xc3, 0xb2, 0xa1]
        | [0xa1, 0xb2, 0x3c, 0x4d]
        | [0x4d, 0x3c, 0xb2, 0xa1] => pcap::read(&mut whole, sink),
        b"\n\r\r\n" => pcapng::read(&mut whole, sink),
        b"MDF " | b"UnFi" => Err(Stop::Unknown("this is MDF or MF4, so export it as ASC or BLF")),
        [0x1f, 0x8b, ..] | b"PK\x03\x04" | b"\x28\xb5\x2f\xfd" | b"\xfd7zX" | b"7z\xbc\xaf" => {
            Err(Stop::Unknown("this file is compressed, so unpack it first"))
        }
        _ => text::read(&mut whole, sink),
    }
}
