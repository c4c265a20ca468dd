//! Puts the findings into a channel file, and onto the terminal.

use super::Arguments;
use super::findings::{Candidate, Findings, Omission, Origin};
use crate::channel_file::writer::{Entry, Writer};
use crate::channel_file::{ChannelFile, Protection};
use crate::commands::new_file::{self, NewFile};
use crate::remark::{self, Failure, Remark};
use crate::words::{count, excerpt, list, printable};
use nros_safety::bus::{Direction, MAX_CHANNELS};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const NARROW_DOWN: &str = "choose a part with --bus or --ecu";

/// A file that the channel file's reader accepts, unless no channel is left. What that reader
/// refuses becomes an omission, with its reason.
pub fn draft(findings: &mut Findings, arguments: &Arguments) -> Result<Option<NewFile>, Failure> {
    let out = &arguments.out;
    if findings.channels.len() > MAX_CHANNELS {
        let found = findings.channels.len();
        let text = format!("{found} channels are more than a file's {MAX_CHANNELS}; {NARROW_DOWN}");
        return Err(Failure::new(out, text));
    }
    loop {
        findings.omissions.sort();
        findings.omissions.dedup();
        if findings.channels.is_empty() {
            return Ok(None);
        }
        let text = text(findings, arguments);
        let mut file = NewFile::create(out, arguments.force)?;
        let written = file.out.write_all(text.as_bytes()).and_then(|()| file.out.flush());
        written.map_err(|error| new_file::unwritable(out, error))?;
        let Err(Failure { errors, .. }) = ChannelFile::read(&file.draft) else {
            return Ok(Some(file));
        };
        let lines = (1..).zip(text.lines());
        let starts: Vec<usize> =
            lines.filter(|(_, line)| *line == "[[channel]]").map(|(number, _)| number).collect();
        let mut causes = BTreeMap::new();
        for (line, text) in errors.into_iter().map(Remark::into_parts) {
            let reached = line.map_or(0, |line| starts.partition_point(|&start| start <= line));
            let Some(place) = reached.checked_sub(1) else {
                return Err(Failure::new(out, format!("{text}; {NARROW_DOWN}")));
            };
            causes.entry(place).or_insert(text);
        }
        for (place, text) in causes.into_iter().rev() {
            let Candidate { origin, name, .. } = findings.channels.remove(place);
            findings.omit(origin, &name, cause(&text, &name));
        }
    }
}

/// The reader's reason, without what refers to a draft that the user never sees.
fn cause(refusal: &str, name: &str) -> String {
    let owner = format!("channel {:?}: ", excerpt(name));
    let reason = refusal.strip_prefix(&owner).unwrap_or(refusal);
    match reason.split_once(" on line ") {
        Some((clash, _)) => format!("as a channel, its {clash}, and the two do not fit together"),
        None => format!("as a channel, its {}", reason.split("; ").next().unwrap_or(reason)),
    }
}

fn text(findings: &Findings, arguments: &Arguments) -> String {
    let place = |Origin { file, line }: Origin| {
        let name = arguments.files[file].file_name().unwrap_or_default().to_string_lossy();
        format!("{name}{}", line.map(|line| format!(":{line}")).unwrap_or_default())
    };
    let ecu = arguments.ecu.as_ref().map(|ecu| format!(" for {ecu}")).unwrap_or_default();
    let mut writer = Writer::new(&format!(
        "Imported by nros-safety{ecu}. Settle what is unconfirmed, and remove that key. Timeouts \
         and limits that the descriptions do not state are the defaults."
    ));
    for channel in &findings.channels {
        writer.blank_line();
        writer.comment(&format!("From {}", place(channel.origin)));
        writer.channel(&Entry {
            name: &channel.name,
            bus: channel.interface.as_deref(),
            address: channel.address,
            options: channel.options,
            protection: &Protection::Profile(channel.config),
            unconfirmed: &channel.doubts.join(" "),
        });
    }
    for (origin, text) in warnings(findings) {
        writer.blank_line();
        writer.comment(&format!("{}: {text}", place(origin)));
    }
    if !findings.unchosen.is_empty() {
        writer.blank_line();
        writer.comment(&format!("Left out by --ecu or --bus: {}", list(&findings.unchosen, "and")));
    }
    writer.finish()
}

fn warnings(findings: &Findings) -> impl Iterator<Item = (Origin, String)> {
    let omissions = findings.omissions.iter().map(|Omission { origin, name, cause }| {
        (*origin, format!("{:?} is not carried over: {cause}", excerpt(name)))
    });
    omissions.chain(findings.notes.iter().cloned())
}

pub fn warn(findings: &Findings, files: &[PathBuf]) {
    let mut remarks = BTreeMap::<_, Vec<_>>::new();
    for (Origin { file, line }, text) in warnings(findings) {
        remarks.entry(file).or_default().push(match line {
            Some(line) => Remark::at(line, text),
            None => Remark::of_file(text),
        });
    }
    for (file, remarks) in remarks {
        remark::warn(&files[file], remarks);
    }
}

pub fn doubt(channel: &Candidate) -> Remark {
    Remark::of_file(format!("{:?} is unconfirmed: {}", channel.name, channel.doubts.join(" ")))
}

pub fn summarize(findings: &Findings, path: &Path, out: &mut impl Write) -> io::Result<()> {
    for channel in &findings.channels {
        let Candidate { name, address, config, options, .. } = channel;
        let bus = channel.interface.as_ref().map(|bus| format!(" on {bus}")).unwrap_or_default();
        let mut line = format!("{name}: {address}{bus}, profile {}", config.profile.name());
        if options.period_ms > 0 {
            line += &format!(", every {} ms", options.period_ms);
        }
        line += match options.direction {
            Direction::Send => ", sent",
            Direction::Receive => ", received",
            Direction::Both => "",
        };
        let note = if channel.doubts.is_empty() { "" } else { "; partly unconfirmed" };
        writeln!(out, "{}{note}", printable(&line))?;
    }
    let as_described = findings.channels.iter().filter(|c| c.interface.as_ref() == Some(&c.bus));
    let buses: BTreeSet<_> = as_described.map(|channel| printable(&channel.bus)).collect();
    if let Some(first) = buses.first().filter(|_| buses.len() > 1) {
        writeln!(
            out,
            "The buses are called {}. For check, give each its name in the capture, as in \
             --bus {first}=can0.",
            list(&buses, "and")
        )?;
    }
    let doubtful = findings.channels.iter().filter(|channel| !channel.doubts.is_empty()).count();
    let rest = [
        (doubtful, "unconfirmed"),
        (findings.omissions.len(), "not carried over"),
        (findings.unchosen.len(), "left out by --ecu or --bus"),
    ];
    let rest = rest.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("; {n} {what}"));
    let (name, channels) = (printable(&path.to_string_lossy()), findings.channels.len());
    writeln!(out, "Wrote {name}: {}{}.", count(channels, "channel"), rest.collect::<String>())
}
