//! All that the table, the JSON and the page are written from.

use super::event::{Event, seconds};
use super::monitor::{Monitor, NearMiss};
use super::stream::Stream;
use super::timeline::Phase;
use super::{Arguments, advice};
use crate::capture::Summary;
use crate::channel_file::{Address, EXTENDED};
use crate::words::{count, list};
use nros_safety::Status;

/// Of one channel's sources. The search takes its time, and would mostly say the same again.
const MOST_ADVISED: usize = 4;

pub struct Report<'a> {
    pub capture_name: String,
    pub summary: &'a Summary,
    pub duration_us: Option<i64>,
    /// For each channel, one for each bus or peer that it was seen on, and at least one.
    pub channels: Vec<Vec<Row<'a>>>,
    pub fault_count: u64,
    /// Doubts about the times and the buses.
    pub notes: Vec<String>,
}

pub struct Row<'a> {
    pub stream: &'a Stream<'a>,
    pub fault_count: u64,
    /// Why it fails throughout or never appears, and what would fit.
    pub advice: Vec<String>,
}

impl<'a> Report<'a> {
    pub fn new(arguments: &Arguments, monitor: &'a Monitor<'a>, summary: &'a Summary) -> Self {
        let has_any_channel = monitor.streams.iter().flatten().any(|stream| stream.frames > 0);
        let row = |stream: &'a Stream<'a>, near_miss: &Option<NearMiss>, advised: &mut usize| {
            let faulty =
                statuses(&[stream]).into_iter().filter(|&(status, _)| stream.is_fault(status));
            let faults = faulty.map(|(_, count)| count).sum::<u64>() + stream.timeouts;
            let advice = if stream.frames == 0 {
                vec![absence(stream, near_miss)]
            } else if *advised < MOST_ADVISED {
                advice::of(stream)
            } else {
                Vec::new()
            };
            *advised += usize::from(!advice.is_empty());
            // A check that has checked nothing must not pass.
            Row { stream, fault_count: faults.max((!has_any_channel).into()), advice }
        };
        let channels: Vec<Vec<_>> = (monitor.streams.iter().zip(&monitor.near_misses))
            .map(|(streams, near_miss)| {
                let mut advised = 0;
                streams.iter().map(|stream| row(stream, near_miss, &mut advised)).collect()
            })
            .collect();
        Self {
            capture_name: match arguments.capture.to_string_lossy().as_ref() {
                "-" => "standard input".into(),
                name => name.into(),
            },
            summary,
            duration_us: monitor.clock.has_run().then_some(monitor.clock.now_us),
            fault_count: channels.iter().flatten().map(|row| row.fault_count).sum(),
            channels,
            notes: notes(monitor, unit(summary)),
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row<'a>> {
        self.channels.iter().flatten()
    }

    /// Each with its channel's name, and once if several of its sources have the same.
    pub fn advice(&self) -> Vec<String> {
        let named = |row: &Row| -> Vec<_> {
            row.advice.iter().map(|text| format!("{}: {text}", row.stream.channel.name)).collect()
        };
        let mut lines: Vec<_> = self.rows().flat_map(named).collect();
        lines.dedup();
        lines
    }

    pub fn unit(&self) -> &'static str {
        unit(self.summary)
    }

    /// In the capture's order. Each channel gets its share, so that one cannot hide the others.
    pub fn first(
        &self,
        most: usize,
        events: impl Fn(&'a Stream<'a>) -> &'a [Event<'a>],
    ) -> Vec<&'a Event<'a>> {
        let mut ranked: Vec<_> =
            self.rows().flat_map(|row| events(row.stream).iter().enumerate()).collect();
        ranked.sort_by_key(|&(rank, event)| (rank, event.line));
        let mut first: Vec<_> = ranked.into_iter().take(most).map(|(_, event)| event).collect();
        first.sort_by_key(|event| (event.line, event.time_us));
        first
    }

    /// "candump, 149 frames in 0.472000 s, 1 error frame"
    pub fn contents(&self) -> String {
        let Summary { format, frames, error_frames, remote_frames, .. } = *self.summary;
        let Summary { someip_messages, discovery_messages, datagrams, .. } = *self.summary;
        let counted = |counts: [(u64, &str); 3]| {
            let present = counts.into_iter().filter(|&(number, _)| number > 0);
            present.map(|(number, noun)| count(number as usize, noun)).collect::<Vec<_>>()
        };
        let data =
            [(frames, "frame"), (someip_messages, "SOME/IP message"), (datagrams, "datagram")];
        let mut text = format!("{format}, {}", list(counted(data), "and"));
        text.extend(self.duration_us.map(|duration_us| format!(" in {} s", seconds(duration_us))));
        let others = [
            (error_frames, "error frame"),
            (remote_frames, "remote frame"),
            (discovery_messages, "discovery message"),
        ];
        text.extend(counted(others).iter().map(|other| format!(", {other}")));
        text
    }

    pub fn verdict(&self) -> String {
        let absent = self
            .channels
            .iter()
            .filter(|rows| rows.iter().all(|row| row.stream.frames == 0))
            .count();
        let faulty = self.channels.iter().filter(|rows| rows.iter().any(|row| row.fault_count > 0));
        let all = count(self.channels.len(), "channel");
        let faults = match self.fault_count {
            _ if absent == self.channels.len() => {
                return "No channel appears in the capture.".into();
            }
            0 => format!("No faults in {all}"),
            faults => format!("{} in {} of {all}", count(faults as usize, "fault"), faulty.count()),
        };
        let unreadable = self.summary.unreadable as usize;
        let parts = [
            Some(faults),
            (absent > 0).then(|| format!("{absent} never appeared")),
            (unreadable > 0)
                .then(|| format!("{} could not be read", count(unreadable, self.unit()))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ") + "."
    }
}

impl Row<'_> {
    pub const TITLES: [&'static str; 9] =
        ["Channel", "ID", "Source", "Frames", "Faults", "Lost", "Timeouts", "State", "Statuses"];
    pub const NUMBER_COLUMNS: std::ops::Range<usize> = 3..7;

    pub fn cells(&self) -> [String; 9] {
        let stream = self.stream;
        let mut statuses: Vec<_> = statuses(&[stream])
            .iter()
            .map(|(status, count)| format!("{} {count}", status.name()))
            .collect();
        let error_replies = stream.error_replies as usize;
        statuses.extend((error_replies > 0).then(|| format!("error_reply {error_replies}")));
        [
            stream.channel.name.clone(),
            stream.channel.address.to_string(),
            stream.source(),
            stream.frames.to_string(),
            self.fault_count.to_string(),
            stream.lost.to_string(),
            stream.timeouts.to_string(),
            match Phase::of(stream.health) {
                Phase::TimedOut => stream.health.liveness.name().into(),
                _ => stream.health.state.name().into(),
            },
            statuses.join(", "),
        ]
    }
}

/// Those that have occurred, added up.
pub fn statuses(streams: &[&Stream]) -> Vec<(Status, u64)> {
    let sum = |status| streams.iter().map(|stream| stream.count(status)).sum();
    Status::ALL
        .iter()
        .map(|&status| (status, sum(status)))
        .filter(|&(_, count)| count > 0)
        .collect()
}

fn unit(summary: &Summary) -> &'static str {
    if summary.is_binary { "record" } else { "line" }
}

fn absence(stream: &Stream, near_miss: &Option<NearMiss>) -> String {
    if stream.peer.is_some() {
        return "no response comes; the capture may hold only the way to the server".into();
    }
    let hint = match near_miss {
        None => String::new(),
        Some(NearMiss::Bus(bus)) => format!("; its ID is on bus {bus:?}"),
        Some(NearMiss::Address(seen @ Address::Udp { .. })) => {
            format!("; datagrams from its port go to {seen}, and udp_port is the receiver's")
        }
        Some(NearMiss::Address(seen)) => format!("; {seen} does"),
        Some(NearMiss::KindOfId) => match stream.channel.options.id & EXTENDED {
            0 => "; its ID is there as an extended one, which extended = true would take".into(),
            _ => "; its ID is there as a standard one, which extended = false would take".into(),
        },
    };
    format!("it never appears in the capture{hint}")
}

fn notes(monitor: &Monitor, unit: &str) -> Vec<String> {
    let mut notes = monitor.clock.notes(unit);
    let too_fast =
        monitor.streams.iter().filter(|streams| streams[0].is_too_fast_for(&monitor.clock));
    if let channels @ 1.. = too_fast.count() {
        notes.push(format!(
            "the times go in steps of {} ms, which is too coarse for the timeouts of {}; those were not checked",
            monitor.clock.resolution_us / 1_000,
            count(channels, "channel")
        ));
    }
    for streams in
        monitor.streams.iter().filter(|streams| streams.len() > 1 && streams[0].peer.is_none())
    {
        let buses =
            streams.iter().flat_map(|stream| &stream.bus_name).map(|bus| format!("{bus:?}"));
        notes.push(format!(
            "channel {} is on the buses {}, and was checked on each by itself; the key bus picks one",
            streams[0].channel.quoted(),
            list(buses, "and")
        ));
    }
    notes
}
