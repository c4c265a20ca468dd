//! EN 50159's seven threats, injected into every format through the C API.
//!
//! Each trial is a healthy message, one fault, and healthy messages until the stream has settled.
//! A fault is detected if its message is not usable; for a deletion, if the next is not valid; for
//! a delay, also if the watchdog trips. A false alarm is a settled, healthy message that is not valid.

use crate::common::c_api::{Channel, c_profile, zeroed};
use crate::common::link::{MS, T0};
use crate::common::profiles::{PROFILES, profile};
use crate::effort;
use nros_safety::Verdict;
use nros_safety::ffi::{autosar::nros_safety_autosar_config, watchdog::*};
use nros_safety::supervision::Liveness;
use std::collections::BTreeMap;

const LIMIT_NS: i64 = 50 * MS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Threat {
    Repetition,
    Deletion,
    Insertion,
    Resequence,
    Corruption,
    Delay,
    Masquerade,
    /// Corruption of an attachment's sequence, stamp or GID, which no CRC covers.
    UncoveredCorruption,
}

use Threat::*;

fn channel(format: &str, len: usize, identity: u16) -> Channel {
    match format {
        "frame" => Channel::frame(identity >> 8, identity & 0xff, LIMIT_NS as u64),
        "attachment" => Channel::attachment(u128::from(identity).to_le_bytes(), LIMIT_NS as u64),
        name => Channel::autosar(&nros_safety_autosar_config {
            profile: c_profile(name),
            data_id: if profile(name).has_list() { 0 } else { identity.into() },
            data_id_list: [if profile(name).has_list() {
                (identity >> 8) as u8 ^ identity as u8
            } else {
                0
            }; 16],
            max_len: len,
            max_delta_counter: 5,
            ..zeroed()
        }),
    }
}

struct Stream {
    format: &'static str,
    len: usize,
    channel: Channel,
    watchdog: nros_safety_watchdog,
    random: fastrand::Rng,
    now_ns: i64,
    last_counter: u64,
    messages: u64,
}

const IDENTITY: u16 = 0x0102;

impl Stream {
    fn new(format: &'static str, len: usize) -> Self {
        let mut watchdog = zeroed();
        let config = nros_safety_watchdog_config { timeout_ns: LIMIT_NS as u64, ..zeroed() };
        // SAFETY: both pointers come from references.
        assert_eq!(unsafe { nros_safety_watchdog_init(&mut watchdog, &config, T0) }, 0);
        let mut channel = channel(format, len, IDENTITY);
        channel.start_at(1);
        Self {
            format,
            len,
            channel,
            watchdog,
            random: fastrand::Rng::with_seed(len as u64),
            now_ns: T0,
            last_counter: 0,
            messages: 0,
        }
    }

    fn noise(&mut self) -> Vec<u8> {
        let mut bytes = vec![0; self.len];
        self.random.fill(&mut bytes);
        bytes
    }

    fn send(&mut self) -> Vec<u8> {
        let mut bytes = self.noise();
        self.now_ns += MS;
        self.channel.protect(&mut bytes, self.now_ns);
        bytes
    }

    /// The verdict, and whether the watchdog had tripped before it.
    fn receive(&mut self, bytes: &[u8]) -> (Verdict, bool) {
        let (verdict, mut liveness) =
            (self.channel.validate(bytes, self.now_ns), Liveness::Waiting);
        // SAFETY: every pointer comes from a reference.
        let results = unsafe {
            [
                nros_safety_watchdog_check(&self.watchdog, self.now_ns, &mut liveness),
                nros_safety_watchdog_feed(&mut self.watchdog, &verdict, self.now_ns),
            ]
        };
        assert_eq!(results, [0, 0]);
        self.messages += 1;
        (verdict, liveness == Liveness::Silent)
    }

    fn healthy(&mut self) -> bool {
        let bytes = self.send();
        let (verdict, tripped) = self.receive(&bytes);
        self.last_counter = verdict.counter;
        verdict.is_valid() && !tripped
    }

    /// A well-formed message of another identity, with just the counter that is due.
    fn impostor(&mut self) -> Vec<u8> {
        let is_list = PROFILES.iter().any(|facts| facts.name == self.format && facts.has_list());
        let other = if is_list { self.random.u16(1..256) } else { self.random.u16(1..) };
        let (mut impostor, mut bytes) =
            (channel(self.format, self.len, IDENTITY ^ other), self.noise());
        impostor.set_sender_counter(self.last_counter);
        (0..2).for_each(|_| impostor.protect(&mut bytes, self.now_ns));
        bytes
    }

    /// Replaces a random stretch inside `range` with other bytes.
    fn damage(&mut self, range: std::ops::Range<usize>, longest: usize) -> Vec<u8> {
        let original = self.send();
        let mut bytes = original.clone();
        while bytes == original {
            let start = self.random.usize(range.clone());
            self.random.fill(&mut bytes[start..range.end.min(start + longest)]);
        }
        bytes
    }

    /// Whether the fault was detected.
    fn inject(&mut self, threat: Threat) -> bool {
        let faulty = match threat {
            Repetition | Resequence => {
                let first = self.send();
                let before = if threat == Repetition { first.clone() } else { self.send() };
                _ = self.receive(&before);
                first
            }
            Deletion => {
                (0..self.random.u8(1..=3)).for_each(|_| drop(self.send()));
                return !self.healthy();
            }
            Insertion => self.noise(),
            Corruption => {
                self.damage(if self.format == "attachment" { 33 } else { 0 }..self.len, self.len)
            }
            UncoveredCorruption => self.damage(0..33, 1),
            Delay => {
                let bytes = self.send();
                self.now_ns += LIMIT_NS + self.random.i64(1..10 * MS);
                bytes
            }
            Masquerade => self.impostor(),
        };
        let (verdict, tripped) = self.receive(&faulty);
        !verdict.is_usable() || tripped
    }

    /// Profiles 1 and 2 follow a counter that was accepted wrongly only as their limit grows, and an
    /// attachment's damaged stamp can bar others for as long as the allowed skew.
    fn settle(&mut self) {
        assert!((0..60).any(|_| self.healthy()), "{} never recovered", self.format);
    }
}

#[test]
fn each_threat_is_detected_as_often_as_theory_says() {
    let trials = effort(3_000, 260_000);
    let mut formats = vec![("frame", 16, 40), ("attachment", 32, 60)];
    formats.extend(
        PROFILES
            .map(|facts| (facts.name, facts.crc_bits, if facts.crc_bits == 8 { 8 } else { 40 })),
    );
    let (mut messages, mut totals) = (0, BTreeMap::<_, [u64; 3]>::new());

    for (format, crc_bits, len) in formats {
        let uncovered = (format == "attachment").then_some(UncoveredCorruption);
        for threat in [Repetition, Deletion, Insertion, Resequence, Corruption, Delay, Masquerade]
            .into_iter()
            .chain(uncovered)
        {
            let mut stream = Stream::new(format, len);
            let (mut undetected, mut false_alarms) = (0, 0);
            for _ in 0..trials {
                false_alarms += u64::from(!stream.healthy());
                undetected += u64::from(!stream.inject(threat));
                stream.settle();
            }
            println!(
                "{format:>10} {threat:?}: {trials} injected, {undetected} undetected, {false_alarms} false alarms"
            );

            let by_chance = trials as f64 * 0.5f64.powi(crc_bits as i32);
            let allowed = match threat {
                Insertion | Corruption | Masquerade => 0.0..=by_chance + 5.0 * by_chance.sqrt(),
                UncoveredCorruption => 0.1 * trials as f64..=0.5 * trials as f64,
                _ => 0.0..=0.0,
            };
            assert!(
                allowed.contains(&(undetected as f64)) && false_alarms == 0,
                "{format}, {threat:?}"
            );
            messages += stream.messages;
            let total = totals.entry((threat, crc_bits)).or_default();
            *total = [total[0] + trials, total[1] + undetected, total[2] + false_alarms];
        }
    }

    println!(
        "| Threat | CRC bits | Injected | Detected | Undetected | False alarms |\n|---|---|---|---|---|---|"
    );
    for ((threat, crc_bits), [injected, undetected, false_alarms]) in &totals {
        println!(
            "| {threat:?} | {crc_bits} | {injected} | {} | {undetected} | {false_alarms} |",
            injected - undetected
        );
    }
    println!("{messages} messages were validated");
    assert!(totals[&(Corruption, 8)][1] > 0, "an 8-bit CRC must miss some random damage");
    assert!(messages >= effort(1_000_000, 100_000_000));
}
