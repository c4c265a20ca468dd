//! How many protected messages of made-up buses are found, and how many claims are false.

use crate::layouts::{self, FAMILIES, Layout, Sum};
use crate::payloads::Payload;
use crate::support::Folder;
use crate::{Keys, channels, line};
use fastrand::Rng;
use std::collections::BTreeMap;

const PROTECTED: u32 = 8;
const UNPROTECTED: u32 = 16;

#[derive(Clone, Copy)]
struct Logger {
    name: &'static str,
    cycles: u64,
    /// The percentages of the frames that it loses and damages.
    loss: u8,
    damage: u8,
}

/// Their number shares no factor with that of the families.
const LOGGERS: [Logger; 3] = [
    Logger { name: "lossy", cycles: 600, loss: 10, damage: 1 },
    Logger { name: "sparse", cycles: 600, loss: 70, damage: 1 },
    Logger { name: "short", cycles: 60, loss: 0, damage: 0 },
];

#[derive(Default, Debug)]
struct Tally {
    /// Checksum, place, range, profile and data ID are right.
    found: usize,
    /// Of those, with another counter or period.
    miscounted: usize,
    /// Of those, without a doubt about the counter.
    silently: usize,
    missed: usize,
    /// Another checksum, place or range, and `unconfirmed` says that this is open.
    doubted: usize,
    /// The same without such a doubt.
    wrong: usize,
    unprotected: usize,
    /// Channels for unprotected messages.
    invented: usize,
}

/// Its period, its groups, and which of its bytes changed.
type Sent = (u64, Vec<Layout>, Vec<bool>);

/// A bus of one make: its protected messages are of one family.
fn bus(
    family: &str,
    seed: u64,
    Logger { cycles, loss, damage, .. }: Logger,
) -> (String, Vec<Sent>) {
    let (mut rng, mut frames, mut sent) = (Rng::with_seed(seed), Vec::new(), Vec::new());
    let maker = rng.fork();
    for id in 0..PROTECTED + UNPROTECTED {
        let (len, mut groups) = layouts::draw(family, maker.clone(), &mut rng);
        groups.retain(|_| id < PROTECTED);
        let mut payload = Payload::new(len, rng.u8(..8) == 0, &mut rng);
        let (period_ms, first_cycle) = ([10, 10, 20, 50, 100][rng.usize(..5)], rng.u64(..256));
        let (mut first, mut has_changed) = (None, vec![false; len]);
        for cycle in 0..cycles {
            let mut frame = payload.next(&mut rng);
            groups.iter().for_each(|group| group.protect(&mut frame, first_cycle + cycle));
            if rng.u8(..100) < loss {
                continue;
            }
            let first = first.get_or_insert_with(|| frame.clone());
            (0..len).for_each(|byte| has_changed[byte] |= frame[byte] != first[byte]);
            frame[rng.usize(..len)] ^= u8::from(rng.u8(..100) < damage) << rng.u8(..8);
            frames.push((cycle * period_ms * 1000 + rng.u64(..period_ms * 100), id, frame));
        }
        sent.push((period_ms, groups, has_changed));
    }
    frames.sort();
    (frames.iter().map(|(time_us, id, frame)| line(*time_us, *id, frame)).collect(), sent)
}

fn has_checksum(keys: &Keys, layout: &Layout, has_changed: &[bool]) -> bool {
    let bytes = keys.bytes();
    let covers_alike = (0..has_changed.len())
        .all(|byte| !has_changed[byte] || bytes.contains(&byte) == layout.bytes.contains(&byte));
    let is_placed = keys.number("checksum_offset_bits") == Some(layout.at as u64 * 8);
    covers_alike
        && match (layout.profile, layout.sum) {
            (Some((name, id)), _) => {
                keys.text("profile") == name
                    && id.is_none_or(|id| keys.number("data_id") == Some(id))
            }
            (_, Sum::Plain(name)) => keys.text("checksum") == name && is_placed,
            (_, Sum::Crc { bits, polynomial, is_reflected }) => {
                keys.text("checksum") == format!("crc{bits}")
                    && keys.number("polynomial") == Some(polynomial)
                    && (keys.text("reflected") == "true") == is_reflected
                    && is_placed
            }
        }
}

fn has_counter(keys: &Keys, layout: &Layout) -> bool {
    let (place, bits, _, step) = layout.counter;
    // With an even step the lowest bit stands still, and the others are the counter.
    let shift = step.trailing_zeros() as usize;
    let wanted = [place + shift, bits - shift, step as usize >> shift].map(|n| Some(n as u64));
    let [place, width, step] =
        ["counter_offset_bits", "counter_bits", "counter_step"].map(|key| keys.number(key));
    layout.profile.is_some() || bits == 0 || [place, width, step.or(Some(1))] == wanted
}

fn judge(file: &str, sent: &[Sent], tally: &mut Tally) {
    let channels = channels(file);
    for (id, (period_ms, groups, has_changed)) in (0..).zip(sent) {
        let claims: Vec<_> =
            channels.iter().filter(|keys| keys.number("can_id") == Some(id)).collect();
        if groups.is_empty() {
            tally.unprotected += 1;
            tally.invented += claims.len();
            claims.iter().for_each(|keys| eprintln!("invented: {keys:?}"));
        }
        for layout in groups {
            let Some(keys) = claims.iter().find(|keys| keys.bytes().contains(&layout.at)) else {
                tally.missed += 1;
                continue;
            };
            let doubts =
                ["too little to prove", "any covered place", "fail in a row", "another polynomial"];
            if has_checksum(keys, layout, has_changed) {
                tally.found += 1;
                let is_counted =
                    has_counter(keys, layout) && keys.number("period_ms") == Some(*period_ms);
                tally.miscounted += usize::from(!is_counted);
                if !is_counted && !keys.text("unconfirmed").contains("counter") {
                    tally.silently += 1;
                    eprintln!("miscounted without a doubt: {keys:?} for {:?}", layout.counter);
                }
            } else if doubts.iter().any(|doubt| keys.text("unconfirmed").contains(doubt)) {
                tally.doubted += 1;
            } else {
                tally.wrong += 1;
                eprintln!("wrong: {keys:?} for {layout:?}");
            }
        }
    }
}

/// Prints a tally for each family and logger, and asserts the goal on their sum.
fn measure(seeds: impl Iterator<Item = u64>) {
    let (folder, mut tallies) = (Folder::new(), BTreeMap::<_, Tally>::new());
    for seed in seeds {
        let (family, logger) =
            (FAMILIES[seed as usize % FAMILIES.len()], LOGGERS[seed as usize % LOGGERS.len()]);
        let (log, sent) = bus(family, seed, logger);
        let file = crate::infer(&folder, &log);
        judge(&file, &sent, tallies.entry(family).or_default());
        judge(&file, &sent, tallies.entry(logger.name).or_default());
    }
    tallies.iter().for_each(|(name, tally)| println!("{name:32}{tally:?}"));
    let sum = |part: fn(&Tally) -> usize| {
        LOGGERS.iter().map(|logger| part(&tallies[logger.name])).sum::<usize>()
    };
    let protected = sum(|tally| tally.found + tally.missed + tally.doubted + tally.wrong);
    assert!(sum(|tally| tally.found - tally.miscounted) * 10 >= protected * 9);
    assert_eq!(sum(|tally| tally.wrong), 0);
    assert_eq!(sum(|tally| tally.invented), 0);
}

#[test]
fn nine_in_ten_are_found_on_a_bus_of_each_family() {
    measure(0..FAMILIES.len() as u64);
}

#[test]
#[ignore = "takes a minute"]
fn nine_in_ten_are_found_on_many_buses() {
    let first = std::env::var("NROS_SAFETY_SEED").map_or(400_000, |seed| seed.parse().unwrap());
    measure(first..first + 600);
}
