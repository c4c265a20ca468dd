//! A bus and the bare sender, receiver and state machine agree on every frame.

use crate::bus::{ID, start};
use crate::common::profiles::{Facts, PROFILES};
use fastrand::Rng;
use nros_safety::autosar::{Config, DataIdMode, Receiver, Sender};
use nros_safety::bus::{Description, Options};
use nros_safety::supervision::{StateLimits, StateMachine, StateMachineConfig};

fn draw_config(random: &mut Rng, facts: &Facts) -> Config {
    loop {
        let len = if random.bool() { 8.max(facts.header_len) } else { random.usize(2..=64) };
        let mut config = Config { min_len: len, max_len: len, ..facts.config(len) };
        config.offset_bits = if random.bool() { 0 } else { 8 * random.u32(..len as u32) };
        config.max_delta_counter = random.u32(0..4);
        if facts.has_list() {
            random.fill(&mut config.data_id_list);
        } else {
            config.data_id = random.u32(..0x1000);
        }
        if facts.top_counter == 14 {
            config.data_id_mode = *random.choice(DataIdMode::ALL).unwrap();
            config.invert_crc = random.bool();
        }
        if facts.synchronizes() {
            (config.sync_counter_init, config.before_release_4_2) =
                (random.u8(0..3), random.bool());
            config.max_no_new_or_repeated_data = random.u8(0..3);
        }
        if config.check().is_ok() {
            return config;
        }
    }
}

fn draw_machine(random: &mut Rng) -> StateMachineConfig {
    loop {
        let mut limits = || StateLimits {
            window_size: random.u8(1..=16),
            min_ok: random.u8(1..6),
            max_error: random.u8(0..3),
        };
        let config = StateMachineConfig {
            init: limits(),
            valid: limits(),
            invalid: limits(),
            clear_to_invalid: random.bool(),
            transit_to_invalid_extended: random.bool(),
            keep_window_on_error: random.bool(),
        };
        if StateMachine::new(&config).is_ok() {
            return config;
        }
    }
}

#[test]
fn random_channels_with_random_faults() {
    let (mut random, mut usable, mut refused) = (Rng::with_seed(14), 0, 0);
    for facts in PROFILES.iter().cycle().take(14 * 60) {
        let (config, limits) = (draw_config(&mut random, facts), draw_machine(&mut random));
        let first_byte = if random.u8(..4) == 0 { random.usize(..9) } else { 0 };
        let options = Options { state_machine: Some(limits), first_byte, ..Options::new(ID) };
        let mut bus = start(vec![Description::profile(&config, &options).unwrap()], 0);
        let (mut sender, mut receiver) =
            (Sender::new(&config).unwrap(), Receiver::new(&config).unwrap());
        let (mut machine, mut sent) = (StateMachine::new(&limits).unwrap(), Vec::<Vec<u8>>::new());
        let (calm, mut place) = (random.u32(4..80), 0);

        for now_ms in 0..400 {
            match random.u32(..calm) {
                0 => place += random.usize(1..5),
                1 => place -= random.usize(1..5).min(place),
                _ => {}
            }
            while sent.len() <= place {
                let mut frame = vec![0; first_byte + config.max_len];
                random.fill(&mut frame);
                let mut bare = frame.clone();
                bus.protect(ID, &mut frame).unwrap();
                sender.protect(&mut bare[first_byte..]).unwrap();
                assert_eq!(frame, bare, "{config:?}");
                sent.push(frame);
            }
            let mut frame = sent[place].clone();
            place += 1;
            if random.u32(..calm) == 0 {
                *random.choice(&mut frame).unwrap() ^= 1 << random.u8(..8);
            }

            let (outcome, theirs) =
                (bus.receive(ID, &frame, now_ms), receiver.validate(&frame[first_byte..]));
            let (ours, state) = (bus.sample(&outcome, &frame).unwrap(), machine.step(&theirs));
            let facts_of = |verdict: &nros_safety::Verdict| {
                let values = (verdict.expected as u32, verdict.received as u32, verdict.gap);
                (
                    verdict.status,
                    verdict.check_status,
                    verdict.autosar_status,
                    verdict.duplicate,
                    values,
                )
            };
            assert_eq!(
                (facts_of(&ours.verdict), ours.state),
                (facts_of(&theirs), state),
                "{config:?}"
            );
            assert_eq!(outcome.usable, theirs.is_usable() && state.allows_use());
            assert_eq!(u64::from(outcome.lost), theirs.gap);
            assert_eq!(ours.payload(), outcome.usable.then_some(&frame[first_byte..]));
            *(if outcome.usable { &mut usable } else { &mut refused }) += 1;
        }
    }
    assert!(usable > 100_000 && refused > 30_000, "{usable}, {refused}");
}
