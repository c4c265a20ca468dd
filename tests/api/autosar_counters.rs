//! The two counter checks.

use crate::common::profiles::{PROFILES, frame_with_counter, profile, receiver_expecting};
use nros_safety::AutosarStatus::{self, *};
use nros_safety::autosar::{Config, Receiver, Sender};
use nros_safety::{CheckStatus, Status, Validate};

#[test]
fn every_pair_of_short_counters_and_the_edges_of_long_ones() {
    for facts in PROFILES {
        let top = facts.top_counter;
        let counters: Vec<u32> =
            if top <= 255 { (0..=top).collect() } else { (0..5).chain(top - 4..=top).collect() };
        for (max_delta_counter, limit) in [(0, 1), (3, 3)] {
            // Profiles 1 and 2 allow one more, since their limit grows before each check.
            let limit = if facts.synchronizes() { u64::from(max_delta_counter) + 1 } else { limit };
            let config = Config { max_delta_counter, standard_receiver: true, ..facts.config(24) };
            let frames: Vec<_> =
                counters.iter().map(|&counter| frame_with_counter(&config, 24, counter)).collect();
            for (&last, last_frame) in counters.iter().zip(&frames) {
                for (&received, frame) in counters.iter().zip(&frames) {
                    let mut receiver = receiver_expecting(&config, last);
                    assert!(receiver.validate(last_frame).is_valid());
                    let range = u64::from(top) + 1;
                    let expected = match (u64::from(received) + range - u64::from(last)) % range {
                        0 => (Repeated, Status::Duplicate, CheckStatus::Repeated, 0),
                        1 => (Ok, Status::Ok, CheckStatus::Ok, 0),
                        delta if delta <= limit => {
                            (OkSomeLost, Status::SequenceGap, CheckStatus::Ok, delta - 1)
                        }
                        _ => (WrongSequence, Status::WrongSequence, CheckStatus::WrongSequence, 0),
                    };
                    let v = receiver.validate(frame);
                    assert_eq!(
                        (v.autosar_status, v.status, v.check_status, v.gap),
                        expected,
                        "{}: {last}, {received}",
                        facts.name
                    );
                    if !v.is_valid() {
                        assert_eq!(
                            (v.expected, v.received),
                            ((u64::from(last) + 1) % range, received.into())
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn senders_and_receivers_start_and_wrap_as_the_standard_says() {
    for facts in PROFILES {
        let config = facts.config(24);
        let (mut sender, mut receiver) =
            (Sender::new(&config).unwrap(), Receiver::new(&config).unwrap());
        let mut next = |receiver: &mut Receiver, counter: Option<u32>| {
            counter.into_iter().for_each(|counter| sender.set_counter(counter).unwrap());
            let mut frame = [0; 24];
            sender.protect(&mut frame).unwrap();
            let verdict = receiver.validate(&frame);
            (verdict.counter as u32, verdict.autosar_status)
        };
        let first = match facts.name {
            "1" => (0, Initial),
            "2" => (1, Initial),
            "22" => (1, WrongSequence),
            _ => (0, Ok),
        };
        assert_eq!(next(&mut receiver, Option::None), first);
        assert_eq!(
            next(&mut receiver, Option::None),
            (first.0 + 1, Ok),
            "also after a wrong sequence"
        );
        receiver.reset();
        assert_eq!(next(&mut receiver, Some(first.0)), first);
        receiver.set_counter(facts.top_counter).unwrap();
        assert_eq!(next(&mut receiver, Some(facts.top_counter)), (facts.top_counter, Ok));
        assert_eq!(next(&mut receiver, Option::None), (0, Ok));
        let idle = receiver.no_new_data();
        assert_eq!(
            (idle.status, idle.autosar_status, idle.check_status, idle.crc_valid),
            (Status::NoNewData, NoNewData, CheckStatus::NoNewData, -1)
        );
    }
}

/// The check of profiles 1 and 2, transcribed step by step from its description.
#[derive(Default)]
struct Model {
    last: Option<u32>,
    max_delta: u32,
    idle: u32,
    sync: u32,
}

enum Input {
    Nothing,
    Damaged,
    Counter(u32),
}

impl Model {
    fn check(&mut self, config: &Config, top: u32, input: &Input) -> (AutosarStatus, u32) {
        let max_idle = config.max_no_new_or_repeated_data.into();
        self.max_delta = (self.max_delta + 1).min(top);
        let received = match *input {
            Input::Nothing => {
                self.idle = (self.idle + 1).min(top);
                return (NoNewData, 0);
            }
            Input::Damaged => return (WrongCrc, 0),
            Input::Counter(counter) => counter,
        };
        let adopted = (Some(received), config.max_delta_counter);
        let Some(last) = self.last else {
            (self.last, self.max_delta) = adopted;
            return (Initial, 0);
        };
        let delta = (received + top + 1 - last) % (top + 1);
        if delta == 0 {
            self.idle = (self.idle + 1).min(top);
            return (Repeated, 0);
        }
        if delta > self.max_delta {
            (self.idle, self.sync) = (0, config.sync_counter_init.into());
            if self.sync > 0 {
                (self.last, self.max_delta) = adopted;
            }
            return (WrongSequence, 0);
        }
        (self.last, self.max_delta) = adopted;
        let status = match (self.idle > max_idle, self.sync, delta) {
            (true, ..) => (config.sync_counter_init.into(), Sync),
            (false, 1.., _) => (self.sync - 1, Sync),
            (false, 0, 1) => (0, Ok),
            (false, 0, _) => (0, OkSomeLost),
        };
        (self.sync, self.idle) = (status.0, 0);
        (status.1, delta - 1)
    }
}

#[test]
fn profiles_1_and_2_synchronize_like_the_model() {
    let mut seen = std::collections::HashSet::new();
    for seed in 0..200 {
        let (facts, mut random) =
            (profile(["1", "2"][seed % 2]), fastrand::Rng::with_seed(seed as u64));
        let top = facts.top_counter;
        let config = Config {
            max_delta_counter: [0, 2, top][random.usize(..3)],
            sync_counter_init: random.u8(..3),
            max_no_new_or_repeated_data: [0, 1, 2, top as u8 - 1][random.usize(..4)],
            before_release_4_2: random.bool(),
            standard_receiver: true,
            ..facts.config(8)
        };
        let (mut receiver, mut model, mut counter) =
            (Receiver::new(&config).unwrap(), Model::default(), 0);
        for step in 0..150 {
            counter =
                (counter + [0, 1, 1, 1, 2, random.u32(..=top)][random.usize(..6)]) % (top + 1);
            let mut frame = frame_with_counter(&config, 8, counter);
            let (input, verdict) = match if (60..80).contains(&step) { 0 } else { random.u8(..8) } {
                0 => (Input::Nothing, receiver.no_new_data()),
                1 => {
                    frame[7] ^= 1;
                    (Input::Damaged, receiver.validate(&frame))
                }
                _ => (Input::Counter(counter), receiver.validate(&frame)),
            };
            let (status, lost) = model.check(&config, top, &input);
            assert_eq!(
                (verdict.autosar_status, verdict.gap),
                (status, lost.into()),
                "seed {seed}, step {step}"
            );
            let on_probation = if config.before_release_4_2 { Initial } else { Sync };
            assert_eq!(verdict.is_usable(), [Ok, OkSomeLost, on_probation].contains(&status));
            assert_eq!(verdict.is_valid(), status == Ok);
            seen.insert((status, verdict.status));
        }
    }
    assert!(
        seen.len() == 8
            && seen.contains(&(Sync, Status::Synchronizing))
            && seen.contains(&(Initial, Status::Initial))
    );
}
