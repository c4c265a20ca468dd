//! Captures of a bus or a network, read as a stream. docs/captures.md lists the formats.

mod asc;
mod binary;
mod blf;
mod candump;
mod canhacker;
mod fields;
mod input;
mod lines;
mod network;
mod packet;
mod pcap;
mod progress;
mod record;
mod savvycan;
mod text;
mod trc;

pub use fields::is_same;
pub use input::{end_now, end_on_interrupt};
pub use network::SomeipHeader;
pub use progress::Progress;

use crate::remark::{Failure, Remark};
use crate::words::count;
use record::Sink;
use std::io::{self, BufReader, Read};
use std::net::SocketAddr;
use std::path::Path;

const WHAT_IS_READ: &str = "nros-safety reads candump's log and screen forms, Vector ASC and BLF, \
    PEAK TRC, SavvyCAN CSV, CANHacker, and pcap and pcapng with SocketCAN, SOME/IP or UDP";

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

/// A whole SOME/IP message, or the payload of a UDP datagram. The fields are a `Frame`'s.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    /// That of the packet which completed it.
    pub time_us: Option<i64>,
    pub resolution_us: u32,
    pub bus: &'a str,
    pub source: SocketAddr,
    pub destination: SocketAddr,
    pub is_tcp: bool,
    /// With SOME/IP's header. TP segments are joined to the message that they were cut from.
    pub bytes: &'a [u8],
    pub line: u64,
}

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Can(&'a Frame<'a>),
    /// Never one of service discovery.
    Someip(&'a Message<'a>, SomeipHeader),
    /// A datagram that is not SOME/IP, or what is left of one after its whole messages.
    Datagram(&'a Message<'a>),
}

/// A time and a place in a capture. The fields are a `Frame`'s.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub time_us: Option<i64>,
    pub resolution_us: u32,
    pub line: u64,
}

impl Item<'_> {
    #[inline(always)]
    pub fn moment(&self) -> Moment {
        match *self {
            Self::Can(&Frame { time_us, resolution_us, line, .. })
            | Self::Someip(&Message { time_us, resolution_us, line, .. }, _)
            | Self::Datagram(&Message { time_us, resolution_us, line, .. }) => {
                Moment { time_us, resolution_us, line }
            }
        }
    }
}

/// What a capture held.
#[derive(Debug, Default)]
pub struct Summary {
    /// The format's name, for people.
    pub format: &'static str,
    /// Whether `Frame::line` counts records.
    pub is_binary: bool,
    /// CAN's data frames only.
    pub frames: u64,
    pub someip_messages: u64,
    /// With SOME/IP's magic cookies and acknowledgements. They are not handed over.
    pub discovery_messages: u64,
    pub datagrams: u64,
    pub error_frames: u64,
    pub remote_frames: u64,
    /// The last packet, error frame or remote frame, which may come after all that was handed over.
    pub last_other: Option<Moment>,
    pub unreadable: u64,
    /// The number and the start of the first few. The text is the file's, and not escaped.
    pub first_unreadable: Vec<(u64, String)>,
    pub is_cut_off: bool,
    /// What the reader had to assume, such as the unit of the times.
    pub assumptions: Vec<String>,
}

impl Summary {
    /// All that was handed over.
    pub fn items(&self) -> u64 {
        self.frames + self.someip_messages + self.datagrams
    }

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

/// As `read_all`, for CAN's data frames alone.
pub fn read(path: &Path, mut on_frame: impl FnMut(&Frame)) -> Result<Summary, Failure> {
    read_all(path, &[], |item| {
        if let Item::Can(frame) = item {
            on_frame(frame);
        }
    })
}

/// Hands over each frame and message as soon as it is read. The path `-` is standard input.
/// A datagram to one of `plain_ports` is never taken for SOME/IP.
///
/// A capture of an unknown format, or with nothing to hand over, is a failure.
pub fn read_all(
    path: &Path,
    plain_ports: &[u16],
    on_item: impl FnMut(Item),
) -> Result<Summary, Failure> {
    let input = input::open(path)
        .map_err(|error| Failure::new(path, format!("cannot read it: {error}")))?;
    read_from(input, plain_ports, on_item).map_err(|errors| Failure { path: path.into(), errors })
}

/// The same for bytes from anywhere.
pub fn read_from(
    input: impl Read,
    plain_ports: &[u16],
    mut on_item: impl FnMut(Item),
) -> Result<Summary, Vec<Remark>> {
    let mut sink = Sink::new(plain_ports, &mut on_item);
    let outcome = read_any(input, &mut sink);
    let summary = sink.summary;
    let error = match outcome {
        Ok(()) if summary.items() > 0 => return Ok(summary),
        Ok(()) => {
            let others = match summary.format.starts_with("pcap") {
                true => ", no SOME/IP message of a service, and no other UDP datagram",
                false => "",
            };
            let text =
                format!("this capture ({}) holds no CAN frames with data{others}", summary.format);
            let mut errors = summary.warnings();
            errors.push(Remark::of_file(text));
            return Err(errors);
        }
        Err(Stop::Io(error)) => Remark::of_file(format!("cannot read it: {error}")),
        Err(Stop::Unknown(what)) => Remark::of_file(format!("{what}; {WHAT_IS_READ}")),
        Err(Stop::Refused(remark)) => remark,
    };
    Err(vec![error])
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
        | [0x4d, 0x3c, 0xb2, 0xa1] => pcap::read_classic(&mut whole, sink),
        b"\n\r\r\n" => pcap::read_sections(&mut whole, sink),
        b"MDF " | b"UnFi" => Err(Stop::Unknown("this is MDF or MF4, so export it as ASC or BLF")),
        [0x1f, 0x8b, ..] | b"PK\x03\x04" | b"\x28\xb5\x2f\xfd" | b"\xfd7zX" | b"7z\xbc\xaf" => {
            Err(Stop::Unknown("this file is compressed, so unpack it first"))
        }
        _ => text::read(&mut whole, sink),
    }
}
