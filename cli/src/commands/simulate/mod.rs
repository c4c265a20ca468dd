//! `nros-safety simulate`: a channel file's bus as a candump log, with chosen faults.

mod fault;
mod random;
mod sender;
mod signals;
mod stream;

use super::new_file::{self, NewFile};
use crate::capture::Progress;
use crate::channel_file::{Channel, ChannelFile, EXTENDED};
use crate::remark::{self, Failure, Remark};
use crate::words::{excerpt, printable};
use fault::Fault;
use nros_safety::bus::{Direction, OwnedTable};
use random::Random;
use sender::Sender;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use stream::Stream;

const EXAMPLE: &str = "\
Examples:
  nros-safety simulate cars.toml --duration 60 --out clean.log
  nros-safety simulate cars.toml --fault damage:Brake@1.5 --fault loss@2% | canplayer vcan0=can0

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

/// Write a candump log of a channel file's bus, with chosen faults
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Arguments {
    /// The channel file, in TOML
    channels: PathBuf,
    /// The log to write [default: standard output]
    #[arg(short, long, value_name = "LOG")]
    out: Option<PathBuf>,
    /// How long the bus runs
    #[arg(short, long, value_name = "TIME", default_value = "10s", value_parser = fault::microseconds)]
    duration: u64,
    /// The same seed gives the same log
    #[arg(short, long, default_value_t = 1)]
    seed: u64,
    /// A fault to inject; give it as often as needed
    #[arg(long = "fault", value_name = "FAULT", value_parser = fault::parse)]
    faults: Vec<Fault>,
    /// How early or late a frame may be, in percent of its period
    #[arg(long, value_name = "PERCENT", default_value_t = 2, value_parser = clap::value_parser!(u8).range(..50))]
    jitter: u8,
    /// The interface of channels that name no bus
    #[arg(long, value_name = "NAME", default_value = "can0", value_parser = interface)]
    interface: String,
    /// Replace the log if it exists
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

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let path = &arguments.channels;
    let mut file = ChannelFile::read(path)?;
    file.refuse_networks(path, "simulate")?;
    // The simulation stands in for every node.
    file.channels.iter_mut().for_each(|channel| channel.options.direction = Direction::Send);
    check_names(&file, &arguments.faults).map_err(|text| Failure::new(path, text))?;

    let channels: Vec<_> = file.channels.iter().collect();
    let place = |channel: &Channel| {
        (channel.options.id, channel.bus.as_deref().map(str::to_ascii_lowercase))
    };
    let frames: Vec<_> = channels.chunk_by(|a, b| place(a) == place(b)).collect();
    let descriptions: Vec<Vec<_>> = frames
        .iter()
        .map(|groups| groups.iter().map(|group| group.description()).collect())
        .collect();
    let tables = descriptions.iter().map(OwnedTable::new).collect::<Result<Vec<_>, _>>();
    let tables = tables.map_err(|(_, error)| Failure::new(path, error.meaning()))?;
    let mut streams = Vec::new();
    for (number, (groups, table)) in (0..).zip(frames.iter().zip(&tables)) {
        let [signals, clock, dice] = [0, 1, 2].map(|n| Random::new(arguments.seed, 3 * number + n));
        let sender = Sender::new(groups, table.get(), signals)
            .map_err(|why| Failure::new(path, format!("channel {}: {why}", groups[0].quoted())))?;
        streams.push(Stream::new(
            groups,
            sender,
            &arguments.faults,
            arguments.jitter,
            [clock, dice],
        ));
    }

    if let Some(out) = &arguments.out {
        if new_file::is_same(path, out) {
            return Err(Failure::new(out, "this is the channel file itself; choose another --out"));
        }
        let mut log = NewFile::create(out, arguments.force)?;
        play(&mut streams, arguments, &mut log.out)
            .map_err(|error| new_file::unwritable(out, error))?;
        log.finish()?;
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
        Remark::of_file(format!("the log ends before the {} of {}", kind.name(), channel.quoted()))
    });
    remark::warn(path, unspent.collect());
    Ok(())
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

fn play(streams: &mut [Stream], arguments: &Arguments, log: &mut impl Write) -> io::Result<()> {
    let interfaces: Vec<_> =
        streams.iter().map(|stream| interface_of(stream.channel, &arguments.interface)).collect();
    let firsts =
        streams.iter_mut().enumerate().map(|(place, stream)| Reverse((stream.schedule(), place)));
    // A bar would tear the log's lines, or the list's.
    let is_alone = arguments.out.is_some() && (arguments.quiet || arguments.faults.is_empty());
    let mut progress = is_alone.then(|| Progress::new("Simulating", arguments.duration));
    let (mut queue, mut line) = (firsts.collect::<BinaryHeap<_>>(), 1);
    while let Some(Reverse((now_us, place))) =
        queue.pop().filter(|next| next.0.0 < arguments.duration)
    {
        let (stream, seconds, micros) =
            (&mut streams[place], now_us / 1_000_000, now_us % 1_000_000);
        if let Some(progress) = &mut progress {
            progress.show(now_us);
        }
        let cycle = stream.cycle(now_us);
        if let Some((kind, channel, effect)) = cycle.injected.filter(|_| !arguments.quiet) {
            let text = format!("{} of {}: {effect}", kind.name(), channel.quoted());
            _ = writeln!(
                io::stderr(),
                "{seconds}.{micros:06} s, line {line}: {}",
                printable(&text)
            );
        }
        for frame in &cycle.frames {
            write!(log, "({seconds:010}.{micros:06}) {} ", interfaces[place])?;
            write_frame(log, stream.channel, frame)?;
            line += 1_u64;
        }
        queue.push(Reverse((stream.schedule(), place)));
    }
    log.flush()
}

fn interface_of(channel: &Channel, default: &str) -> String {
    match &channel.bus {
        None => default.into(),
        Some(number) if number.bytes().all(|byte| byte.is_ascii_digit()) => format!("can{number}"),
        Some(name) => name.replace(|character: char| !character.is_ascii_graphic(), "_"),
    }
}

fn write_frame(log: &mut impl Write, channel: &Channel, frame: &[u8]) -> io::Result<()> {
    let id = channel.options.id;
    let digits = if id > 0x7ff { 8 } else { 3 };
    // A CAN FD frame has a second # and a digit of flags.
    write!(log, "{:0digits$X}#{}", id & !EXTENDED, if frame.len() > 8 { "#0" } else { "" })?;
    for byte in frame {
        log.write_all(
            &[byte >> 4, byte & 0xf].map(|digit| b"0123456789ABCDEF"[usize::from(digit)]),
        )?;
    }
    writeln!(log)
}
