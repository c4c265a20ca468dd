//! `nros-safety infer`: a channel file from a capture. docs/infer.md explains the method.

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
mod study;
mod timing;

use super::new_file::{self, NewFile};
use crate::capture::{self, Progress};
use crate::channel_file::ChannelFile;
use crate::remark::{self, Failure, Remark};
use crate::words::{count, printable};
use message::Recording;
use report::Report;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

const EXAMPLE: &str = "\
Example:
  nros-safety infer drive.log --out cars.toml
  nros-safety check cars.toml drive.log

It finds AUTOSAR profiles 1, 2, 4, 5, 6, 7, 8, 11 and 22, any CRC of 8 or 16 bits, XORs, sums and
nibble sums. Capture while the signals change: a payload that stands still proves little. What
the capture leaves open is in each channel's key `unconfirmed`. docs/infer.md has the method.

The exit status is 0 also if no protection is found. After an error nothing is written, and the
exit status is 2.";

/// Work out each CAN ID's checksum, counter and period from a capture, and write a channel file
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

type Buses = BTreeMap<String, BTreeMap<u32, Recording>>;

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { capture, out, .. } = arguments;
    if new_file::is_same(capture, out) {
        return Err(Failure::new(out, "this is the capture itself; choose another --out"));
    }
    NewFile::check(out, arguments.force)?;
    let buses = record(capture)?;
    let ids = buses.values().map(|recordings| recordings.len() as u64).sum();
    let (mut progress, mut done) = (Progress::new("Fitting", ids), 0);
    let studies = buses.iter().map(|(name, recordings)| {
        let name = Some(name.as_str()).filter(|name| buses.len() > 1 && !name.is_empty());
        let recordings = recordings.iter().inspect(|_| {
            progress.show(done);
            done += 1;
        });
        (name, study::of_bus(recordings))
    });
    let report = Report(studies.collect());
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

fn record(path: &Path) -> Result<Buses, Failure> {
    let (mut buses, mut origin) = (Buses::new(), None);
    let summary = capture::read(path, |frame| {
        let since_origin =
            |time: i64| time.saturating_sub(*origin.get_or_insert(time)) as f64 / 1e6;
        let seconds = frame.time_us.map_or(0.0, since_origin);
        let recordings = match buses.get_mut(frame.bus) {
            Some(recordings) => recordings,
            None => buses.entry(frame.bus.into()).or_default(),
        };
        recordings.entry(frame.bus_id()).or_default().push(seconds, frame.bytes);
    })?;
    remark::warn(path, summary.warnings());
    Ok(buses)
}
