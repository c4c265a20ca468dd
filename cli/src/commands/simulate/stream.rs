//! One address's frames on their way to the capture, and the faults that strike them.

use super::fault::{Fault, Kind, When};
use super::sender::Sender;
use crate::capture::SomeipHeader;
use crate::channel_file::{Address, Channel};
use fastrand::Rng;
use std::collections::VecDeque;

/// How long a server takes to respond.
const LATENCY_US: u64 = 500;
/// How many frames a loop goes round.
const LOOP_FRAMES: usize = 4;
/// How long an outage, a loop or a reboot lasts unless a length is given.
const DEFAULT_PERIODS: u64 = 10;

/// What one cycle puts on the bus.
#[derive(Default)]
pub struct Cycle<'a> {
    pub frames: Vec<Vec<u8>>,
    /// The fault that began, its channel and what it did.
    pub injected: Option<(Kind, &'a Channel, String)>,
}

pub struct Stream<'a> {
    pub channel: &'a Channel,
    sender: Sender<'a>,
    /// Those that are still to come, each with the group that it strikes.
    faults: Vec<(&'a Fault, &'a Channel)>,
    period_us: u64,
    jitter_us: u64,
    due_us: u64,
    /// Times and faults draw apart, so that a fault changes nothing but itself.
    clock: Rng,
    dice: Rng,
    recent: VecDeque<Vec<u8>>,
    /// A frame that its successor has overtaken.
    overtaken: Option<Vec<u8>>,
    /// A fault that lasts, and its end.
    lasting: Option<(Kind, u64)>,
}

impl<'a> Stream<'a> {
    pub fn new(
        groups: &[&'a Channel],
        sender: Sender<'a>,
        faults: &'a [Fault],
        (period_ms, jitter_percent): (u32, u8),
        [mut clock, dice]: [Rng; 2],
    ) -> Self {
        let period_us = u64::from(period_ms) * 1000;
        let is_response = matches!(groups[0].address, Address::Someip { is_response: true, .. });
        let latency_us = if is_response { LATENCY_US } else { 0 };
        let aimed = faults.iter().filter_map(|fault| {
            let is_meant =
                |group: &&&Channel| fault.channel.as_ref().is_none_or(|name| *name == group.name);
            Some((fault, *groups.iter().find(is_meant)?))
        });
        let jitter_us = period_us * u64::from(jitter_percent) / 100;
        Self {
            channel: groups[0],
            sender,
            faults: aimed.collect(),
            period_us,
            jitter_us,
            due_us: latency_us + clock.u64(jitter_us..period_us - jitter_us),
            clock,
            dice,
            recent: VecDeque::new(),
            overtaken: None,
            lasting: None,
        }
    }

    /// The time of the next cycle. Jitter does not add up.
    pub fn schedule(&mut self) -> u64 {
        let time_us = self.due_us - self.jitter_us + self.clock.u64(..=2 * self.jitter_us);
        self.due_us += self.period_us;
        time_us
    }

    /// The faults that were asked for at a time, and have not struck.
    pub fn unspent(&self) -> impl Iterator<Item = (Kind, &Channel)> {
        let timed = self.faults.iter().filter(|(fault, _)| matches!(fault.when, When::At(_)));
        timed.map(|(fault, channel)| (fault.kind, *channel))
    }

    pub fn cycle(&mut self, now_us: u64) -> Cycle<'a> {
        if let Some(frame) = self.overtaken.take() {
            return Cycle { frames: vec![frame], injected: None };
        }
        if let Some((kind, _)) = self.lasting.take_if(|(_, end_us)| now_us >= *end_us) {
            self.recent.clear();
            if kind == Kind::Reboot {
                self.sender.reboot();
            }
        }
        let mut frame = self.sender.next(now_us);
        if self.lasting.is_some() {
            return Cycle { frames: self.during_fault(), injected: None };
        }
        let Some((fault, channel)) = self.draw(now_us) else {
            if self.recent.len() == LOOP_FRAMES {
                self.recent.pop_front();
            }
            self.recent.push_back(frame.clone());
            return Cycle { frames: vec![frame], injected: None };
        };
        let (frames, effect) = match fault.kind {
            Kind::Damage => {
                let mut bytes: Vec<_> =
                    (0..frame.len()).filter(|&byte| may_damage(channel, byte)).collect();
                if bytes.is_empty() {
                    bytes.extend(0..frame.len());
                }
                let (byte, bit) =
                    (bytes[self.dice.u32(..bytes.len() as u32) as usize], self.dice.u8(..8));
                frame[byte] ^= 1 << bit;
                (vec![frame], format!("bit {bit} of byte {byte} is flipped"))
            }
            Kind::Loss => (Vec::new(), "one frame is left out".into()),
            Kind::Repeat => (vec![frame.clone(), frame], "one frame comes twice".into()),
            Kind::Swap => {
                self.overtaken = Some(frame);
                (vec![self.sender.next(now_us)], "two frames change places".into())
            }
            Kind::Outage | Kind::Loop | Kind::Reboot => {
                let length_us = fault.length_us.unwrap_or(DEFAULT_PERIODS * self.period_us);
                self.lasting = Some((fault.kind, now_us + length_us));
                let effect = match fault.kind {
                    Kind::Loop => format!("the last {} frames go round", self.recent.len()),
                    Kind::Reboot => "the counter starts over after a silence".into(),
                    _ => "the frames are left out".into(),
                };
                (self.during_fault(), format!("{effect}, for {} ms", length_us / 1000))
            }
        };
        Cycle { frames, injected: Some((fault.kind, channel, effect)) }
    }

    fn during_fault(&mut self) -> Vec<Vec<u8>> {
        if !matches!(self.lasting, Some((Kind::Loop, _))) {
            return Vec::new();
        }
        let oldest = self.recent[0].clone();
        self.recent.rotate_left(1);
        vec![oldest]
    }

    /// One fault strikes at a time. One that is due waits for its turn.
    fn draw(&mut self, now_us: u64) -> Option<(&'a Fault, &'a Channel)> {
        let is_possible = |fault: &Fault| fault.kind != Kind::Loop || !self.recent.is_empty();
        let is_due = |fault: &Fault| matches!(fault.when, When::At(time_us) if time_us <= now_us);
        if let Some(place) =
            self.faults.iter().position(|(fault, _)| is_possible(fault) && is_due(fault))
        {
            return Some(self.faults.remove(place));
        }
        self.faults.iter().copied().find(|(fault, _)| {
            is_possible(fault)
                && matches!(fault.when, When::Rate(chance) if self.dice.f64() < chance)
        })
    }
}

/// Damage is to be found by the checksum, so it spares what tells whose message this is.
fn may_damage(channel: &Channel, byte: usize) -> bool {
    const DATA_AND_SOURCE_ID: usize = 4;
    match channel.address {
        Address::Can(_) => channel.protects(byte),
        Address::Someip { .. } => byte >= SomeipHeader::LEN,
        Address::Udp { .. } => byte >= DATA_AND_SOURCE_ID,
    }
}
