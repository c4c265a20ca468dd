//! `nros-safety simulate`: a channel file's messages as a capture, with chosen faults.

mod candump;
mod fault;
mod node;
mod packets;
mod pcapng;
mod sender;
mod signals;
mod stream;

use super::new_file::{self, NewFile};
use crate::capture::Progress;
use crate::channel_file::{Channel, ChannelFile};
use crate::remark::{self, Failure, Remark};
use crate::words::{excerpt, printable};
use candump::Candump;
use fastrand::Rng;
use fault::Fault;
use nros_safety::bus::{Direction, OwnedTable};
use pcapng::Pcapng;
use sender::Sender;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use stream::Stream;

const DEFAULT_PERIOD_MS: u32 = 100;

const EXAMPLE: &str = "\
Examples:
  nros-safety simulate cars.toml --duration 60 --out clean.log
  nros-safety simulate cars.toml --fault damage:Brake@1.5 --fault loss@2% | canplayer vcan0=can0
  nros-safety simulate services.toml --fault reboot:Speed@5+200ms --out bench.pcapng

CAN channels give a candump log. A file with SOME/IP or UDP channels gives pcapng, as does an
--out that ends in .pcap or .pcapng.

A fault is KIND[:CHANNEL]@WHEN[+LENGTH]. WHEN is a time, or a share of the frames such as 2%.
Without a channel it strikes each. A time is in seconds, or ends in ms, s, min or h.

  damage   one protected bit is flipped
  loss     one frame is left out
  repeat   one frame comes twice
  swap     two frames change places
  outage   the frames are left out for LENGTH, by default ten periods
  loop     the last four frames go round for LENGTH
  reboot   the sender is silent for LENGTH, and its counter starts over

The faults that were injected are listed on standard error, with time and line.";

/// Write a capture of a channel file's messages, with chosen faults
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Arguments {
    /// The channel file, in TOML
    channels: PathBuf,
    /// The capture to write [default: standard output]
    #[arg(short, long, value_name = "CAPTURE")]
    out: Option<PathBuf>,
    /// How long the bus runs
    #[arg(short, long, value_name = "TIME", default_value = "10s", value_parser = fault::microseconds)]
    duration: u64,
    /// The same seed gives the same capture
    #[arg(short, long, default_value_t = 1)]
    seed: u64,
    /// A fault to inject; give it as often as needed
    #[arg(long = "fault", value_name = "FAULT", value_parser = fault::parse)]
    faults: Vec<Fault>,
    /// How early or late a frame may be, in percent of its period
    #[arg(long, value_name = "PERCENT", default_value_t = 2, value_parser = clap::value_parser!(u8).range(..50))]
    jitter: u8,
    /// The interface of CAN channels that name no bus
    #[arg(long, value_name = "NAME", default_value = "can0", value_parser = interface)]
    interface: String,
    /// Replace the capture if it exists
    #[arg(short, long)]
    force: bool,
    /// Do not list the injected faults
    #[arg(short, long)]
    quiet: bool,
}

fn interface(name: &str) -> Result<String, String> {
    let is_word = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
    is_word
        .then(|| name.into())
        .ok_or("a log's interface is one word of ASCII, such as can0".into())
}

/// A format that messages are written in.
trait Capture {
    /// What `write` counts.
    fn unit(&self) -> &'static str;

    /// Gives the number of lines or records that the message took.
    fn write(&mut self, channel: &Channel, time_us: u64, message: &[u8]) -> io::Result<u64>;
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let path = &arguments.channels;
    let mut file = ChannelFile::read(path)?;
    // The simulation stands in for every node.
    file.channels.iter_mut().for_each(|channel| channel.options.direction = Direction::Send);
    check_names(&file, &arguments.faults).map_err(|text| Failure::new(path, text))?;

    let channels: Vec<_> = file.channels.iter().collect();
    let frames: Vec<_> =
        channels.chunk_by(|a, b| a.address.is_can() && pace(a) == pace(b)).collect();
    let descriptions: Vec<Vec<_>> = frames
        .iter()
        .map(|groups| groups.iter().map(|group| group.description()).collect())
        .collect();
    let tables = descriptions.iter().map(OwnedTable::new).collect::<Result<Vec<_>, _>>();
    let tables = tables.map_err(|(_, error)| Failure::new(path, error.meaning()))?;
    let mut streams =
        streams(&frames, &tables, arguments).map_err(|text| Failure::new(path, text))?;

    if let Some(out) = &arguments.out {
        if new_file::is_same(path, out) {
            return Err(Failure::new(out, "this is the channel file itself; choose another --out"));
        }
        if has_ending(out, &["asc", "blf", "csv", "mf4", "trc"]) {
            let text =
                "simulate writes only candump logs and pcapng; end the name in .log or .pcapng";
            return Err(Failure::new(out, text));
        }
        let mut file = NewFile::create(out, arguments.force)?;
        play(&mut streams, arguments, &mut file.out)
            .map_err(|error| new_file::unwritable(out, error))?;
        file.finish()?;
    } else if is_binary(&streams, arguments) && io::stdout().is_terminal() {
        return Err(Failure::new(path, "these channels give pcapng, which is no text; add --out"));
    } else {
        match play(&mut streams, arguments, &mut BufWriter::new(io::stdout().lock())) {
            // The reader has all that it wants.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
            played => {
                played.map_err(|error| new_file::unwritable(Path::new("standard output"), error))?
            }
        }
    }
    let unspent = streams.iter().flat_map(Stream::unspent).map(|(kind, channel)| {
        Remark::of_file(format!(
            "the capture ends before the {} of {}",
            kind.name(),
            channel.quoted()
        ))
    });
    remark::warn(path, unspent.collect());
    Ok(())
}

/// The groups of a frame go at one pace, and so do a method's requests and responses.
fn pace(channel: &Channel) -> (&'static str, u32, Option<String>) {
    let bus = channel.bus.as_deref().map(str::to_ascii_lowercase);
    (channel.address.key(), channel.address.id(), bus)
}

fn streams<'a>(
    frames: &[&[&'a Channel]],
    tables: &'a [OwnedTable],
    arguments: &'a Arguments,
) -> Result<Vec<Stream<'a>>, String> {
    let mut periods_ms = HashMap::new();
    for channel in frames.concat().into_iter().filter(|channel| channel.options.period_ms > 0) {
        periods_ms.entry(pace(channel)).or_insert(channel.options.period_ms);
    }
    let (mut random, mut clocks) = (Rng::with_seed(arguments.seed), HashMap::new());
    let stream = |(groups, table): (&&[&'a Channel], &'a OwnedTable)| {
        let (first, [signals, mut clock, dice]) = (groups[0], [(); 3].map(|()| random.fork()));
        let mut period_ms = *periods_ms.get(&pace(first)).unwrap_or(&DEFAULT_PERIOD_MS);
        if first.address.is_method() {
            clock = clocks.entry(pace(first)).or_insert(clock).clone();
        } else if !first.address.is_can() {
            // Channels that share a port have nothing else in common.
            period_ms =
                Some(first.options.period_ms).filter(|&ms| ms > 0).unwrap_or(DEFAULT_PERIOD_MS);
        }
        let sender = Sender::new(first, table.get(), signals)
            .map_err(|why| format!("channel {}: {why}", first.quoted()))?;
        Ok(Stream::new(
            groups,
            sender,
            &arguments.faults,
            (period_ms, arguments.jitter),
            [clock, dice],
        ))
    };
    frames.iter().zip(tables).map(stream).collect()
}

fn check_names(file: &ChannelFile, faults: &[Fault]) -> Result<(), String> {
    let names = || file.channels.iter().map(|channel| &channel.name);
    let mut wanted = faults.iter().filter_map(|fault| fault.channel.as_ref());
    let Some(unknown) = wanted.find(|wanted| !names().any(|name| name == *wanted)) else {
        return Ok(());
    };
    let nearest = names().min_by_key(|name| strsim::levenshtein(name, unknown));
    let hint =
        nearest.map(|name| format!("; did you mean {:?}?", excerpt(name))).unwrap_or_default();
    Err(format!("--fault names the channel {:?}, which this file lacks{hint}", excerpt(unknown)))
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    endings.iter().any(|known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known)))
}

fn is_binary(streams: &[Stream], arguments: &Arguments) -> bool {
    arguments.out.as_ref().is_some_and(|out| has_ending(out, &["pcap", "pcapng"]))
        || streams.iter().any(|stream| !stream.channel.address.is_can())
}

fn play(streams: &mut [Stream], arguments: &Arguments, out: &mut impl Write) -> io::Result<()> {
    let interface = &arguments.interface;
    match is_binary(streams, arguments) {
        true => record(streams, arguments, &mut Pcapng::new(out, interface)?)?,
        false => record(streams, arguments, &mut Candump { out, interface })?,
    }
    out.flush()
}

fn record(
    streams: &mut [Stream],
    arguments: &Arguments,
    capture: &mut dyn Capture,
) -> io::Result<()> {
    let firsts =
        streams.iter_mut().enumerate().map(|(place, stream)| Reverse((stream.schedule(), place)));
    // A bar would tear the log's lines, or the list's.
    let is_alone = arguments.out.is_some() && (arguments.quiet || arguments.faults.is_empty());
    let mut progress = is_alone.then(|| Progress::new("Simulating", arguments.duration));
    let (mut queue, mut number) = (firsts.collect::<BinaryHeap<_>>(), 1);
    while let Some(Reverse((now_us, place))) =
        queue.pop().filter(|next| next.0.0 < arguments.duration)
    {
        if let Some(progress) = &mut progress {
            progress.show(now_us);
        }
        let stream = &mut streams[place];
        let cycle = stream.cycle(now_us);
        if let Some((kind, channel, effect)) = cycle.injected.filter(|_| !arguments.quiet) {
            let text = printable(&format!("{} of {}: {effect}", kind.name(), channel.quoted()));
            let (seconds, micros, unit) = (now_us / 1_000_000, now_us % 1_000_000, capture.unit());
            _ = writeln!(io::stderr(), "{seconds}.{micros:06} s, {unit} {number}: {text}");
        }
        for frame in &cycle.frames {
            number += capture.write(stream.channel, now_us, frame)?;
        }
        queue.push(Reverse((stream.schedule(), place)));
    }
    Ok(())
}
