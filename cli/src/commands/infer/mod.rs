//! `nros-safety infer`: a channel file from a capture. docs/infer.md explains the method.

mod conclusion;
mod counter;
mod crc;
mod custom;
mod evidence;
mod finding;
mod fit;
mod headers;
mod message;
mod profiles;
mod report;
mod search;
mod shape;
mod siblings;
mod someip;
mod study;
mod timing;

use super::new_file::{self, NewFile};
use crate::capture::{self, Item, Progress};
use crate::channel_file::{Address, ChannelFile};
use crate::remark::{self, Failure, Remark};
use crate::words::{count, printable};
use message::Recording;
use report::Report;
use someip::Traffic;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

const EXAMPLE: &str = "\
Examples:
  nros-safety infer drive.log --out cars.toml
  nros-safety infer bench.pcapng --out services.toml

It finds the AUTOSAR profiles with their data IDs, and on CAN also other CRCs of 8 or 16 bits,
XORs, sums and nibble sums. Capture while the signals change: a payload that stands still proves
little. What the capture leaves open is in each channel's key `unconfirmed`.

The exit status is 0 also if no protection is found. After an error nothing is written, and the
exit status is 2.";

/// Work out the protection of each CAN ID or SOME/IP message in a capture, and write a channel file
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Arguments {
    /// The capture, or - for standard input. Its content decides the format
    capture: PathBuf,
    /// The channel file to write
    #[arg(short, long, value_name = "CHANNELS")]
    out: PathBuf,
    /// Replace that file if it exists
    #[arg(short, long)]
    force: bool,
    /// Print no summary
    #[arg(short, long)]
    quiet: bool,
}

/// By the name of the bus or interface, and then by ID.
type Buses<Id, Frames> = BTreeMap<String, BTreeMap<Id, Frames>>;

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { capture, out, .. } = arguments;
    if new_file::is_same(capture, out) {
        return Err(Failure::new(out, "this is the capture itself; choose another --out"));
    }
    NewFile::check(out, arguments.force)?;
    let (buses, networks) = record(capture)?;
    let ids = buses.values().map(BTreeMap::len).chain(networks.values().map(BTreeMap::len));
    let (mut progress, mut done) = (Progress::new("Fitting", ids.sum::<usize>() as u64), 0);
    let mut advance = || {
        progress.show(done);
        done += 1;
    };
    let mut report = Report(Vec::new());
    for (name, ids) in named(&buses) {
        report.0.push((name, study::of_bus(ids.iter().inspect(|_| advance()))));
    }
    for (name, ids) in named(&networks) {
        report.0.push((name, someip::of_network(ids.iter().inspect(|_| advance()))));
    }
    drop(progress);

    let text = report.file(&capture.file_name().unwrap_or_default().to_string_lossy());
    let mut file = NewFile::create(out, arguments.force)?;
    let written = file.out.write_all(text.as_bytes()).and_then(|()| file.out.flush());
    written.map_err(|error| new_file::unwritable(out, error))?;
    if report.channel_count() == 0 {
        remark::warn(
            capture,
            vec![Remark::of_file("no protection was found, so the file has no channel")],
        );
    } else {
        // What the other commands would refuse is not worth writing.
        ChannelFile::read(&file.draft)
            .map_err(|failure| Failure { path: out.clone(), ..failure })?;
    }
    file.finish()?;
    if !arguments.quiet {
        // The job is done, whether or not anybody still reads.
        let mut stdout = std::io::stdout().lock();
        _ = report.summarize(&mut stdout);
        let (name, channels) = (printable(&out.to_string_lossy()), report.channel_count());
        _ = writeln!(stdout, "Wrote {name}: {}.", count(channels, "channel"));
    }
    Ok(())
}

/// The only bus of its kind needs no name.
fn named<Id, Frames>(
    buses: &Buses<Id, Frames>,
) -> impl Iterator<Item = (Option<&str>, &BTreeMap<Id, Frames>)> {
    buses.iter().map(|(name, ids)| {
        (Some(name.as_str()).filter(|name| buses.len() > 1 && !name.is_empty()), ids)
    })
}

/// The CAN buses and the SOME/IP networks of a capture.
type Recorded = (Buses<u32, Recording>, Buses<Address, Traffic>);

fn record(path: &Path) -> Result<Recorded, Failure> {
    let (mut buses, mut networks, mut origin) = (Buses::new(), Buses::new(), None);
    let mut seconds = |time_us: Option<i64>| {
        time_us.map_or(0.0, |us| us.saturating_sub(*origin.get_or_insert(us)) as f64 / 1e6)
    };
    let summary = capture::read_all(path, &[], |item| match item {
        Item::Can(frame) => {
            let recording: &mut Recording = entry(&mut buses, frame.bus, frame.bus_id());
            recording.push(seconds(frame.time_us), frame.bytes);
        }
        Item::Someip(message, header) => {
            let (service_id, method_id) = (header.service_id, header.method_id);
            let request = Address::Someip { service_id, method_id, is_response: false };
            let is_response = request.is_method() && header.is_response();
            let address = Address::Someip { service_id, method_id, is_response };
            let traffic: &mut Traffic = entry(&mut networks, message.bus, address);
            traffic.push(seconds(message.time_us), message, header);
        }
        Item::Datagram(_) => {}
    })?;
    let mut warnings = summary.warnings();
    if summary.datagrams > 0 {
        let datagrams = count(summary.datagrams as usize, "UDP datagram");
        warnings
            .push(Remark::of_file(format!("{datagrams} without SOME/IP had to be passed over")));
    }
    remark::warn(path, warnings);
    Ok((buses, networks))
}

fn entry<'a, Id: Ord, Frames: Default>(
    buses: &'a mut Buses<Id, Frames>,
    bus: &str,
    id: Id,
) -> &'a mut Frames {
    // Only a bus's first frame pays for a copy of its name.
    if !buses.contains_key(bus) {
        buses.insert(bus.into(), BTreeMap::new());
    }
    buses.get_mut(bus).expect("it was just added").entry(id).or_default()
}
