//! Stuck gateways and second paths, in every profile.

use crate::common::profiles::{Facts, PROFILES, frame_with_counter, profile, receiver_expecting};
use nros_safety::autosar::Config;
use nros_safety::{Status, Verdict};

/// Our verdicts for these counters, each checked against the standard receiver's.
fn verdicts(facts: &Facts, config: Config, counters: &[u64]) -> Vec<Verdict> {
    let wrapped = |counter: u64| (counter % (u64::from(facts.top_counter) + 1)) as u32;
    let mut ours = receiver_expecting(&config, wrapped(counters[0]));
    let mut standard =
        receiver_expecting(&Config { standard_receiver: true, ..config }, wrapped(counters[0]));
    let check = |&counter| {
        let frame = frame_with_counter(&config, 24, wrapped(counter));
        let (ours, standard) = (ours.validate(&frame), standard.validate(&frame));
        assert_eq!(ours.autosar_status, standard.autosar_status);
        assert!(standard.is_usable() || !ours.is_usable());
        ours
    };
    counters.iter().map(check).collect()
}

fn usable(verdicts: &[Verdict]) -> usize {
    verdicts.iter().filter(|verdict| verdict.is_usable()).count()
}

#[test]
fn at_most_one_pass_of_a_loop_is_usable_until_the_counter_leaves_it() {
    for facts in PROFILES {
        let is_wide = facts.top_counter > 255;
        for len in
            [2, 3, 4, 8, 12, 64, 65, 200].into_iter().filter(|len| len + 2 < facts.top_counter)
        {
            for (end, sync_counter_init) in [(300, 0), (309, 2 * u8::from(facts.synchronizes()))] {
                let ring = end - u64::from(len)..end;
                let looped = ring.clone().cycle().take(30 * len as usize);
                let counters: Vec<_> = (1..end).chain(looped).chain(end..end + 40).collect();
                let config = Config { sync_counter_init, ..facts.config(24) };
                let verdicts = verdicts(&facts, config, &counters);
                let (old, after) = verdicts[end as usize - 1..].split_at(30 * len as usize);
                let allowed = if is_wide && len <= 64 { 0 } else { len as usize };
                assert!(usable(old) <= allowed, "profile {}, {len} frames", facts.name);
                assert_eq!(usable(&old[len as usize..]), 0);
                assert!(old.iter().any(|verdict| verdict.status == Status::RepeatedRun));
                assert_eq!(usable(&after[20..]), 20, "profile {}, {len} frames", facts.name);
            }
        }
    }
}

#[test]
fn a_loss_inside_a_loop_does_not_hide_it() {
    for facts in PROFILES {
        let pass = [20, 21, 22, 26, 27, 28];
        let counters: Vec<_> = (1..29).chain(pass.into_iter().cycle().take(120)).collect();
        assert_eq!(usable(&verdicts(&facts, facts.config(24), &counters)[28 + 12..]), 0);
    }
}

#[test]
fn a_wide_counter_lets_none_of_the_last_64_through_twice() {
    for facts in PROFILES.iter().filter(|facts| facts.top_counter > 255) {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let first = u64::from(facts.top_counter) / 2;
            let mut counters = Vec::new();
            for burst in 0..60 {
                let start = first + 8 * burst;
                counters.extend((start..start + 8).chain((start - random.u64(..50)..).take(8)));
            }
            let config = Config {
                max_delta_counter: [0, facts.top_counter][seed as usize % 2],
                ..facts.config(24)
            };
            let mut used = std::collections::HashSet::new();
            for (counter, verdict) in counters.iter().zip(verdicts(facts, config, &counters)) {
                assert!(!verdict.is_usable() || used.insert(counter), "{counter}");
            }
            assert!(used.len() > 400);
        }
    }
}

#[test]
fn one_reboot_or_outage_costs_what_the_standard_says() {
    for facts in PROFILES.iter().filter(|facts| !facts.synchronizes()) {
        for (last, next) in [(40, 0), (40, 46), (200, 100)] {
            let counters: Vec<_> = (1..=last).chain(next..next + 300).collect();
            let verdicts = verdicts(facts, facts.config(24), &counters);
            assert_eq!(usable(&verdicts), counters.len() - 1, "profile {}", facts.name);
        }
    }
}

#[test]
fn at_most_two_passes_of_a_loop_that_is_longer_than_the_counters_range_are_usable() {
    for facts in PROFILES.into_iter().filter(|facts| facts.top_counter <= 255) {
        for len in [1, 3].map(|rounds| rounds * (facts.top_counter as usize + 1) + 5) {
            let looped = (1_000 - len as u64..1_000).cycle().take(20 * len);
            let counters: Vec<_> = (1..1_000).chain(looped).chain(1_000..1_020).collect();
            let verdicts = verdicts(&facts, facts.config(24), &counters);
            let (old, after) = verdicts[999..].split_at(20 * len);
            assert_eq!(usable(&old[2 * len..]), 0, "profile {}, {len} frames", facts.name);
            assert_eq!(usable(after), 20, "profile {}, {len} frames", facts.name);
        }
    }
}

#[test]
fn a_loop_that_loses_its_first_or_last_frame_now_and_then_is_still_a_loop() {
    for facts in PROFILES.into_iter().filter(|facts| facts.top_counter >= 255) {
        for frayed in [111..200, 110..199] {
            let passes = frayed.chain(110..200).cycle().take(2_000);
            let counters: Vec<_> = (1..200).chain(passes).collect();
            assert_eq!(usable(&verdicts(&facts, facts.config(24), &counters)[199 + 180..]), 0);
        }
    }
}

#[test]
fn two_losses_at_one_counter_are_no_loop_but_a_third_is() {
    for (name, lost) in [("5", 1), ("5", 3), ("11", 1), ("22", 2)] {
        let (config, round) = (profile(name).config(8), profile(name).top_counter + 1);
        let mut receiver = receiver_expecting(&config, 0);
        let refused_in_round = [true, true, false, true, true, true].map(|loses| {
            let counters = (0..round).filter(|counter| !loses || !(5..5 + lost).contains(counter));
            let frames = counters.map(|counter| frame_with_counter(&config, 8, counter));
            frames.filter(|frame| !receiver.validate(frame).is_usable()).count() as u32
        });
        assert_eq!(refused_in_round, [1, 1, 0, 1, 1, round - 5 - lost], "{name}");
    }
}
