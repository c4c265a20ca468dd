//! A microcontroller that resets again and again, and sends the same bytes after each boot.

use crate::common::link::{FORMATS, Link, MS, SECOND, T0};
use crate::effort;
use nros_safety::Limits;
use std::ops::RangeInclusive;

/// The counters that are heard of one run.
type Run = RangeInclusive<u64>;

/// Fifteen runs of about one kind, with a long one now and then.
fn runs(random: &mut fastrand::Rng, most_lost: u64) -> Vec<Run> {
    let usual = [100..=100, 98..=102, 1..=12, 1..=60, 20..=400][random.usize(..5)].clone();
    let run = |index| {
        let lost = random.u64(..=most_lost);
        lost + 1..=lost + random.u64(if index % 7 == 0 { 20..=500 } else { usual.clone() })
    };
    (0..15).map(run).collect()
}

/// The two rows of the limits in docs/sequence.md that a reset can meet. Equal counters mean equal
/// bytes here.
#[derive(Default)]
struct Twins {
    /// Each run's last usable counter.
    ends: Vec<u64>,
    /// Each run's first counter, and its first usable one.
    boots: Vec<u64>,
    /// Whether a run that was refused since the last usable message has passed an end.
    has_passed_an_end: bool,
    is_like_a_loop: bool,
}

impl Twins {
    /// Takes a new run, and gives the counter up to which it may be refused.
    fn begin(&mut self, run: &Run, is_lossless: bool) -> u64 {
        let Some((&last, earlier)) = self.ends.split_last() else { return 0 };
        self.is_like_a_loop |=
            (earlier.contains(&last) || self.has_passed_an_end) && self.boots.contains(run.start());
        match (self.is_like_a_loop, self.has_passed_an_end) {
            (true, _) if !is_lossless => u64::MAX,
            (false, false) => 0,
            _ => last,
        }
    }

    fn end(&mut self, run: &Run, usable: &[u64]) {
        self.boots.push(*run.start());
        self.boots.extend(usable.first());
        self.has_passed_an_end |= self.ends.iter().any(|end| run.contains(end));
        if let Some(&last) = usable.last() {
            self.ends.push(last);
            (self.has_passed_an_end, self.is_like_a_loop) = (false, false);
        }
    }
}

#[test]
fn a_reset_costs_at_most_eight_messages_unless_it_looks_like_a_loop() {
    let (mut resets, mut under_a_limit, mut failures) = (0, 0, Vec::new());
    for seed in super::seeds(effort(3_000, 12_000)) {
        let mut random = fastrand::Rng::with_seed(seed);
        let period_ns = [2, 10, 100, 1_000][random.usize(..4)] * MS;
        let downtime_ns = [0, 20 * MS, 3 * SECOND][random.usize(..3)];
        let most_lost = [0, 0, 3, 30][random.usize(..4)];
        let runs = runs(&mut random, most_lost);
        let mut link = Link::new(FORMATS[seed as usize % 2], Limits::default());
        let (mut boot_ns, mut twins) = (T0, Twins::default());
        for (index, run) in runs.iter().enumerate() {
            let excused_until = twins.begin(run, most_lost == 0);
            let (usable, refused): (Vec<_>, Vec<_>) = run.clone().partition(|&counter| {
                let stamp_ns = counter as i64 * period_ns;
                link.send(1, counter, stamp_ns, boot_ns + stamp_ns).is_usable()
            });
            twins.end(run, &usable);
            boot_ns += *run.end() as i64 * period_ns + downtime_ns;
            resets += usize::from(index > 0);
            under_a_limit += usize::from(refused.len() > 8);
            if refused.iter().filter(|&&counter| counter > excused_until).count() > 8 {
                let (count, runs) = (refused.len(), &runs[..=index]);
                failures.push(format!("seed {seed}: {count} refused of the last of {runs:?}"));
            }
        }
    }
    println!("{resets} resets, of which {under_a_limit} cost more than eight messages");
    assert_eq!(failures, [""; 0]);
}
