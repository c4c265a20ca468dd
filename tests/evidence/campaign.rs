//! EN 50159's seven threats, injected into a channel of every format. Only what the channel releases
//! and reports is counted.
//!
//! A trial is one fault, healthy messages until one is valid, and two more healthy ones. The fault has
//! passed if its payload is released, or for a deletion, if the next message is valid. Each healthy
//! message that is refused before the recovery is its cost, and one that is not valid after it is a
//! false alarm.

use crate::common::c_api::{self, c_profile, zeroed};
use crate::common::link::{MS, T0};
use crate::common::profiles::{PROFILES, profile};
use crate::effort;
use nros_safety::channel::{Channel, Supervision};
use nros_safety::ffi::autosar::nros_safety_autosar_config;
use nros_safety::{Limits, Message, Validate, Verdict, attachment, autosar, frame};
use std::collections::BTreeMap;

const PERIOD_NS: i64 = 10 * MS;
/// The timeout, and the maximum age.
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

fn sender(format: &str, len: usize, identity: u16) -> c_api::Channel {
    match format {
        "frame" => c_api::Channel::frame(identity >> 8, identity & 0xff, LIMIT_NS as u64),
        "attachment" => {
            c_api::Channel::attachment(u128::from(identity).to_le_bytes(), LIMIT_NS as u64)
        }
        name => c_api::Channel::autosar(&nros_safety_autosar_config {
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

const IDENTITY: u16 = 0x0102;

type Receiving = Box<Channel<dyn Validate, &'static Supervision>>;

fn receiving(format: &str, len: usize) -> Receiving {
    fn watched(receiver: impl Validate + 'static) -> Receiving {
        const WATCH: Supervision = Supervision { timeout_ns: LIMIT_NS as u64, ..Supervision::NONE };
        Box::new(Channel::new(receiver, &WATCH, T0).unwrap())
    }
    let limits = Limits { max_age_ns: LIMIT_NS as u64, ..Limits::default() };
    let (data_id, source_id) = (IDENTITY >> 8, IDENTITY & 0xff);
    match format {
        "frame" => {
            let config = frame::Config { data_id, source_id, limits, ..Default::default() };
            watched(frame::Receiver::new(&config).unwrap())
        }
        "attachment" => {
            let allow_list = Some(&[u128::from(IDENTITY).to_le_bytes()][..]);
            let config = attachment::Config { allow_list, limits, ..Default::default() };
            watched(attachment::Receiver::new(&config).unwrap())
        }
        name => {
            let mut config = autosar::Config::new(profile(name).profile);
            (config.max_len, config.max_delta_counter) = (len, 5);
            match profile(name).has_list() {
                true => config.data_id_list = [(data_id ^ source_id) as u8; 16],
                false => config.data_id = IDENTITY.into(),
            }
            watched(autosar::Receiver::new(&config).unwrap())
        }
    }
}

struct Stream {
    format: &'static str,
    len: usize,
    sender: c_api::Channel,
    channel: Receiving,
    random: fastrand::Rng,
    now_ns: i64,
    last_counter: u64,
}

impl Stream {
    fn new(format: &'static str, len: usize) -> Self {
        let (sender, channel) = (sender(format, len, IDENTITY), receiving(format, len));
        let random = fastrand::Rng::with_seed(len as u64);
        Self { format, len, sender, channel, random, now_ns: T0, last_counter: 0 }
    }

    fn noise(&mut self) -> Vec<u8> {
        let mut bytes = vec![0; self.len];
        self.random.fill(&mut bytes);
        bytes
    }

    fn send(&mut self) -> Vec<u8> {
        let mut bytes = self.noise();
        self.now_ns += PERIOD_NS;
        self.sender.protect(&mut bytes, self.now_ns);
        bytes
    }

    /// The verdict, if the payload was released.
    fn receive(&mut self, bytes: &[u8]) -> Option<Verdict> {
        let side_len = if self.format == "attachment" { attachment::LEN } else { 0 };
        let (attachment, data) = bytes.split_at(side_len);
        let sample = self.channel.receive(Message { data, attachment }, self.now_ns, self.now_ns);
        sample.payload().map(|_| sample.verdict)
    }

    /// Whether a healthy message was valid, if it was released.
    fn healthy(&mut self) -> Option<bool> {
        let bytes = self.send();
        let verdict = self.receive(&bytes)?;
        self.last_counter = verdict.counter;
        Some(verdict.is_valid())
    }

    /// A well-formed message of another identity, with just the counter that is due.
    fn impostor(&mut self) -> Vec<u8> {
        let is_list = PROFILES.iter().any(|facts| facts.name == self.format && facts.has_list());
        let other = if is_list { self.random.u16(1..256) } else { self.random.u16(1..) };
        let (mut impostor, mut bytes) =
            (sender(self.format, self.len, IDENTITY ^ other), self.noise());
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

    /// Whether the fault passed.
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
                return self.healthy() == Some(true);
            }
            Insertion => self.noise(),
            Corruption => {
                self.damage(if self.format == "attachment" { 33 } else { 0 }..self.len, self.len)
            }
            UncoveredCorruption => self.damage(0..33, 1),
            Delay => {
                let bytes = self.send();
                self.now_ns += LIMIT_NS + self.random.i64(1..PERIOD_NS);
                bytes
            }
            Masquerade => self.impostor(),
        };
        self.receive(&faulty).is_some()
    }

    /// Sends healthy messages until one is valid, and counts those that were refused.
    fn recover(&mut self) -> u64 {
        let mut refused = 0;
        for _ in 0..1_000 {
            match self.healthy() {
                Some(true) => return refused,
                Some(false) => {}
                None => refused += 1,
            }
        }
        panic!("{} never recovered", self.format)
    }
}

#[derive(Default)]
struct Tally {
    injected: u64,
    passed: u64,
    refused: u64,
    most_refused: u64,
    after_recovery: u64,
    false_alarms: u64,
}

impl Tally {
    fn trial(&mut self, stream: &mut Stream, threat: Threat) {
        self.injected += 1;
        self.passed += u64::from(stream.inject(threat));
        let refused = stream.recover();
        (self.refused, self.most_refused) =
            (self.refused + refused, self.most_refused.max(refused));
        for _ in 0..2 {
            self.after_recovery += 1;
            self.false_alarms += u64::from(stream.healthy() != Some(true));
        }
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
    let mut totals = BTreeMap::<_, Tally>::new();

    for (format, crc_bits, len) in formats {
        let uncovered = (format == "attachment").then_some(UncoveredCorruption);
        for threat in [Repetition, Deletion, Insertion, Resequence, Corruption, Delay, Masquerade]
            .into_iter()
            .chain(uncovered)
        {
            let (mut stream, tally) =
                (Stream::new(format, len), totals.entry((threat, crc_bits)).or_default());
            // The channel learns the sender's pace.
            (0..8).for_each(|_| _ = stream.recover());
            let passed_before = tally.passed;
            (0..trials).for_each(|_| tally.trial(&mut stream, threat));

            let by_chance = trials as f64 * 0.5f64.powi(crc_bits as i32);
            let allowed = match threat {
                Insertion | Corruption | Masquerade => 0.0..=by_chance + 5.0 * by_chance.sqrt(),
                UncoveredCorruption => 0.1 * trials as f64..=0.5 * trials as f64,
                _ => 0.0..=0.0,
            };
            let passed = tally.passed - passed_before;
            assert!(allowed.contains(&(passed as f64)), "{format}, {threat:?}: {passed} passed");
        }
    }

    println!(
        "| Threat | CRC bits | Injected | Passed | Refused after it, mean | most | Later messages | False alarms |"
    );
    println!("{}|", "|---".repeat(8));
    for ((threat, crc_bits), tally) in &totals {
        let Tally { injected, passed, most_refused, after_recovery, false_alarms, .. } = *tally;
        let mean = tally.refused as f64 / injected as f64;
        println!(
            "| {threat:?} | {crc_bits} | {injected} | {passed} | {mean:.3} | {most_refused} | {after_recovery} | {false_alarms} |"
        );
    }
    assert!(totals.values().all(|tally| tally.false_alarms == 0 && tally.most_refused <= 8));
    assert!(totals[&(Corruption, 8)].passed > 0, "an 8-bit CRC must miss some random damage");
}
