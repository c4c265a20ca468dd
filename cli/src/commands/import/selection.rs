//! Which of the messages that were found go into the file, and in which direction.

use super::findings::{Candidate, Findings};
use crate::words::{excerpt, list};
use nros_safety::autosar::Config;
use nros_safety::bus::{Direction, Options};
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::str::FromStr;

const MOST_NAMES_SHOWN: usize = 40;

#[derive(Clone)]
pub struct BusChoice {
    name: String,
    interface: Option<String>,
}

impl FromStr for BusChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=') {
            None => Ok(Self { name: text.into(), interface: None }),
            Some(("", _) | (_, "")) => Err("write it as in Chassis=can0"),
            Some((name, interface)) => {
                Ok(Self { name: name.into(), interface: Some(interface.into()) })
            }
        }
    }
}

pub fn apply(
    findings: &mut Findings,
    ecu: Option<&str>,
    buses: &[BusChoice],
) -> Result<(), String> {
    let known: BTreeSet<_> = findings.channels.iter().map(|channel| channel.bus.clone()).collect();
    for BusChoice { name, .. } in buses {
        find(name, &known, "bus with a protected message")?;
    }
    if let Some(ecu) = ecu {
        let parties = findings.channels.iter().flat_map(|channel| channel.parties.iter().flatten());
        findings.ecus.extend(parties.map(|(name, _)| name.clone()));
        find(ecu, &findings.ecus, "ECU")?;
    }
    let mut chosen = Vec::new();
    for mut channel in std::mem::take(&mut findings.channels) {
        let choice = buses.iter().find(|choice| choice.name.eq_ignore_ascii_case(&channel.bus));
        channel.interface = choice.and_then(|choice| choice.interface.clone());
        if (buses.is_empty() || choice.is_some()) && ecu.is_none_or(|e| direct(&mut channel, e)) {
            channel.drop_impossible_limits();
            chosen.push(channel);
        } else {
            findings.unchosen.insert(channel.name);
        }
    }
    findings.channels = merged(chosen);
    for channel in &findings.channels {
        findings.unchosen.remove(&channel.name);
    }
    name_buses(&mut findings.channels);
    findings.channels.sort_by_cached_key(|channel| {
        (
            !channel.address.is_can(),
            channel.bus.clone(),
            channel.address,
            channel.options.first_byte,
        )
    });
    Ok(())
}

fn find(name: &str, known: &BTreeSet<String>, noun: &str) -> Result<(), String> {
    if known.iter().any(|other| other.eq_ignore_ascii_case(name)) {
        return Ok(());
    }
    let shown = known.iter().take(MOST_NAMES_SHOWN).map(|name| excerpt(name));
    let rest = known.len().checked_sub(MOST_NAMES_SHOWN).filter(|&rest| rest > 0);
    let names = list(shown.chain(rest.map(|rest| format!("{rest} more"))), "and");
    let names = if known.is_empty() { "none" } else { &names };
    Err(format!("no {noun} is called {name:?}; the files have {names}"))
}

/// Says whether the channel is one of the ECU's.
fn direct(channel: &mut Candidate, ecu: &str) -> bool {
    let Some(parties) = &channel.parties else { return true };
    let own = parties.iter().filter(|(name, _)| name.eq_ignore_ascii_case(ecu));
    match own.map(|&(_, direction)| direction).reduce(joined) {
        Some(direction) => channel.options.direction = direction,
        None if parties.is_empty() => {
            channel.doubt("The files do not say who sends or receives it.")
        }
        None => return false,
    }
    true
}

fn joined(a: Direction, b: Direction) -> Direction {
    if a == b { a } else { Direction::Both }
}

/// Both ends of a connection, or two files, may describe the same message.
fn merged(channels: Vec<Candidate>) -> Vec<Candidate> {
    let (mut merged, mut places) = (Vec::<Candidate>::new(), HashMap::new());
    for mut channel in channels {
        let Options { first_byte, frame_len, .. } = channel.options;
        let on_the_wire = Config {
            max_delta_counter: 0,
            sync_counter_init: 0,
            max_no_new_or_repeated_data: 0,
            ..channel.config
        };
        let bus = channel.interface.as_ref().unwrap_or(&channel.bus).to_ascii_lowercase();
        let key = (bus, channel.address, first_byte, frame_len, format!("{on_the_wire:?}"));
        let kept = match places.entry(key) {
            Entry::Occupied(place) => &mut merged[*place.get()],
            Entry::Vacant(place) => {
                place.insert(merged.len());
                merged.push(channel);
                continue;
            }
        };
        if !receives(kept) && receives(&channel) {
            std::mem::swap(kept, &mut channel);
        }
        const DIFFERS: &str = "It is described more than once, with other times or limits.";
        let differs = receives(&channel) && limits(kept) != limits(&channel);
        if differs && !kept.doubts.iter().any(|doubt| doubt == DIFFERS) {
            kept.doubt(DIFFERS);
        }
        if kept.options.period_ms == 0 && !receives(&channel) {
            kept.options.period_ms = channel.options.period_ms;
            kept.drop_impossible_limits();
        }
        kept.options.direction = joined(kept.options.direction, channel.options.direction);
    }
    merged
}

fn receives(channel: &Candidate) -> bool {
    channel.options.direction != Direction::Send && !channel.is_senders_view
}

fn limits(channel: &Candidate) -> String {
    format!("{:?}", (channel.config, Options { direction: Direction::Both, ..channel.options }))
}

/// One CAN bus needs no name, and is then found under any.
fn name_buses(channels: &mut [Candidate]) {
    let mut on_can: Vec<_> =
        channels.iter_mut().filter(|channel| channel.address.is_can()).collect();
    if on_can.iter().any(|channel| channel.bus != on_can[0].bus) {
        for channel in &mut on_can {
            channel.interface.get_or_insert_with(|| channel.bus.clone());
        }
    }
}
