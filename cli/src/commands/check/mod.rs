//! `nros-safety check`: a capture, through the library's own receivers.

mod advice;
mod calls;
mod clock;
mod event;
mod follower;
mod held;
mod html;
mod json;
mod monitor;
mod report;
mod routes;
mod stream;
mod terminal;
mod timeline;

use crate::capture;
use crate::channel_file::{Address, Channel, ChannelFile};
use crate::remark::{self, Failure, Remark};
use event::Event;
use monitor::Monitor;
use nros_safety::bus::{Direction, Table};
use report::Report;
use std::io::{ErrorKind, Write, stderr, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const FAULTS_FOUND: u8 = 1;
const JOB_NOT_DONE: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  nros-safety check cars.toml drive.blf --html drive.html
  candump -L can0 | nros-safety check cars.toml -
  tcpdump -U -w - -i eth0 | nros-safety check services.toml -

With - it is a live monitor: it prints each fault at once, and the table on Ctrl-C.

It reads candump's log and screen forms, Vector ASC and BLF, PEAK TRC, SavvyCAN CSV, CANHacker,
and pcap and pcapng with SocketCAN, SOME/IP over UDP and TCP, or frames over UDP. The content
decides the format. docs/captures.md has more.

The exit status is 0 for a clean capture, 1 if it has faults, and 2 if it cannot be checked.";

/// Check a capture's frames against a channel file, and say why they fail
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The channel file, in TOML
    channels: PathBuf,
    /// The capture, or - for standard input
    capture: PathBuf,
    /// Print one JSON object in the place of the table
    #[arg(long)]
    json: bool,
    /// Also write one page with a timeline of each channel's state and faults
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    match count_faults(arguments) {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => FAULTS_FOUND.into(),
        Err(failure) => {
            failure.print();
            JOB_NOT_DONE.into()
        }
    }
}

fn count_faults(arguments: &Arguments) -> Result<u64, Failure> {
    let mut file = ChannelFile::read(&arguments.channels)?;
    if let Some(page) = &arguments.html {
        check_page_path(page, arguments)?;
    }
    for channel in &mut file.channels {
        channel.options.direction = Direction::Receive;
    }
    // A bus tells of only one group in a frame, so each channel gets a bus of its own.
    let descriptions = file.descriptions();
    let tables: Vec<_> =
        descriptions.iter().map(|one| Table::or_panic(Table::new([one]))).collect();

    let path = &arguments.capture;
    let is_live = path == Path::new("-");
    if is_live {
        capture::end_on_interrupt();
    }
    let print_at_once = |event: &Event| {
        let line = terminal::live_line(event);
        let written = if arguments.json {
            writeln!(stderr(), "{line}")
        } else {
            writeln!(stdout(), "{line}")
        };
        // A live input has no end, so the monitor stops when its reader has gone.
        if written.is_err() {
            std::process::exit(JOB_NOT_DONE.into());
        }
    };
    let mut monitor = Monitor::new(&file.channels, &tables, is_live.then_some(&print_at_once));
    let port = |channel: &Channel| match channel.address {
        Address::Udp { port } => Some(port),
        _ => None,
    };
    let plain_ports: Vec<_> = file.channels.iter().filter_map(port).collect();
    let summary = capture::read_all(path, &plain_ports, |item| monitor.take(item))?;
    monitor.finish(summary.last_other).map_err(|text| Failure::new(path, text))?;

    let report = Report::new(arguments, &monitor, &summary);
    let mut warnings = summary.warnings();
    warnings.extend(report.notes.iter().map(Remark::of_file));
    remark::warn(path, warnings);
    let text = if arguments.json { json::text(&report) } else { terminal::text(&report) };
    if let Err(error) = stdout().write_all(text.as_bytes())
        && error.kind() != ErrorKind::BrokenPipe
    {
        return Err(Failure::new(
            Path::new("standard output"),
            format!("cannot write it: {error}"),
        ));
    }
    if let Some(page) = &arguments.html {
        std::fs::write(page, html::text(&report))
            .map_err(|error| Failure::new(page, format!("cannot write it: {error}")))?;
    }
    Ok(report.fault_count)
}

/// Before the capture is read, since a live one cannot be read again.
fn check_page_path(page: &Path, arguments: &Arguments) -> Result<(), Failure> {
    let is_page = |input: &PathBuf| {
        input.canonicalize().is_ok_and(|input| page.canonicalize().ok() == Some(input))
    };
    if is_page(&arguments.channels) || is_page(&arguments.capture) {
        return Err(Failure::new(page, "this is an input; give --html another file"));
    }
    if page.is_file() && !html::may_replace(page) {
        return Err(Failure::new(page, "this file exists, and is no report; give --html another"));
    }
    match page.parent() {
        Some(folder) if folder != Path::new("") && !folder.is_dir() => {
            Err(Failure::new(page, "cannot write it: its folder does not exist"))
        }
        _ => Ok(()),
    }
}
