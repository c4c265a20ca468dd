//! Accidents composed at random, several in one history, and judged in both directions: nothing old
//! is usable, and nothing healthy stays refused past its bound.
//! `NROS_SAFETY_SEED=<seed>` prints one history, `NROS_SAFETY_FIRST_SEED=<seed>` runs another range,
//! and `NROS_SAFETY_ACCIDENTS=<count>` sets the most accidents in a history.

mod oracle;
mod regressions;
mod resets;
mod world;

use crate::common::link::{FORMATS, Format, MS, SECOND};
use crate::effort;
use oracle::Oracle;
use std::collections::BTreeMap;
use world::{Sent, World, YEAR};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Accident {
    Outage,
    RebootWithLastingClock,
    RebootWithUptimeClock,
    RebootYearsAheadAndCorrection,
    SenderClockStep,
    ReceiverClockStep,
    WildReading,
    NewGids,
    Copies,
    Loop,
    SlowSecondPath,
    DroppedBacklog,
    SlowPathThroughReboot,
    ReplayFromNextCounter,
}

use Accident::*;

const ACCIDENTS: [Accident; 14] = [
    Outage,
    RebootWithLastingClock,
    RebootWithUptimeClock,
    RebootYearsAheadAndCorrection,
    SenderClockStep,
    ReceiverClockStep,
    WildReading,
    NewGids,
    Copies,
    Loop,
    SlowSecondPath,
    DroppedBacklog,
    SlowPathThroughReboot,
    ReplayFromNextCounter,
];

const MOST_ACCIDENTS: usize = 8;

type Outcome = Result<(), String>;

struct History {
    seed: u64,
    world: World,
    oracle: Oracle,
    /// The most live messages that one accident has cost.
    refused: usize,
    /// The most that were refused, if that was more than the bound because they had old twins.
    lockout: usize,
    /// Whether accidents may come sooner than 3 s and 64 messages after one another.
    is_crowded: bool,
}

impl History {
    fn new(seed: u64, is_crowded: bool) -> Self {
        let world = World::new(FORMATS[seed as usize % 2], seed);
        let mut oracle = Oracle::default();
        (oracle.has_one_clock, oracle.jitter_ns) = (!world.has_monotonic_clock, world.jitter_ns);
        Self { seed, world, oracle, refused: 0, lockout: 0, is_crowded }
    }

    /// Notes in `worst` the most live messages that each accident has cost.
    fn run(&mut self, most_accidents: usize, worst: &mut BTreeMap<Accident, usize>) -> Outcome {
        let mut story = Vec::new();
        let outcome = self.recover(0).and_then(|()| {
            (0..self.world.random.usize(1..most_accidents + 1)).try_for_each(|_| {
                let accident = ACCIDENTS[self.world.random.usize(..ACCIDENTS.len())];
                story.push(accident);
                self.befall(accident)?;
                let most = worst.entry(accident).or_default();
                *most = std::mem::take(&mut self.refused).max(*most);
                Ok(())
            })
        });
        let World { period_ns, has_monotonic_clock, .. } = self.world;
        let (seed, period_ms) = (self.seed, period_ns / MS);
        outcome.map_err(|error| {
            format!(
                "seed {seed}, {period_ms} ms, monotonic {has_monotonic_clock}, {story:?}: {error}"
            )
        })
    }

    fn deliver(&mut self, message: &Sent) -> Result<bool, String> {
        let verdict = self.world.deliver(message);
        if verdict.is_usable() {
            self.oracle
                .used(message, self.world.now_ns)
                .map_err(|error| format!("{error}: {verdict}"))?;
        }
        Ok(verdict.is_usable())
    }

    /// Live messages, of which only the first `bound` may be refused.
    /// The bound starts again after each that has an old twin, and more are sent to see it end.
    fn live(&mut self, mut count: usize, mut bound: usize) -> Outcome {
        let (usual_bound, mut index) = (bound, 0);
        while index < count {
            let message = self.world.send();
            let verdict = self.world.deliver(&message);
            if verdict.is_usable() {
                self.oracle.used(&message, self.world.now_ns)?;
            } else {
                if self.oracle.looks_old(&message, &self.world) {
                    (bound, count) =
                        (bound.max(index + 9), if count > 1 { count.max(index + 21) } else { 1 });
                }
                if index >= bound {
                    return Err(format!("live message {index} after the accident: {verdict}"));
                } else if index >= usual_bound {
                    self.lockout = self.lockout.max(index + 1);
                } else if bound == usual_bound {
                    self.refused = self.refused.max(index + 1);
                }
            }
            index += 1;
        }
        Ok(())
    }

    fn recover(&mut self, bound: usize) -> Outcome {
        let count = [12, 40, 300][self.world.random.usize(..3)];
        let count = count + self.world.random.usize(..count);
        let count = count
            + if self.is_crowded { 0 } else { 64 + (3 * SECOND / self.world.period_ns) as usize };
        self.live(count, bound)
    }

    fn downtime(&mut self) {
        self.world.now_ns += [0, 20 * MS, 3 * SECOND, 3_600 * SECOND][self.world.random.usize(..4)];
    }

    /// A step that keeps a clock within 30 years of where it began.
    fn step(&mut self, clock_ns: i64) -> i64 {
        let size = [2 * SECOND, 10 * YEAR][self.world.random.usize(..2)];
        let is_up = match clock_ns / YEAR {
            ..-15 => true,
            70.. => false,
            _ => self.world.random.bool(),
        };
        if is_up { size } else { -size }
    }

    fn befall(&mut self, accident: Accident) -> Outcome {
        self.oracle.begin_accident();
        if self.world.is_traced {
            println!("{accident:?}");
        }
        let lost = [0, 0, 1, 3, 30][self.world.random.usize(..5)];
        let has_rebooted = self.world.run > 0;
        match accident {
            Outage => {
                let count = self.world.random.usize(1..2_000);
                self.world.lose(count);
                self.recover(0)
            }
            RebootWithLastingClock => {
                self.downtime();
                self.world.reboot(None);
                self.world.lose(lost);
                self.recover(if self.world.boots_into_last_run() { 8 } else { 0 })
            }
            RebootWithUptimeClock => {
                self.downtime();
                let boot_ns =
                    [0, self.world.random.i64(0..2 * SECOND)][self.world.random.usize(..2)];
                self.world.reboot(Some(boot_ns));
                self.world.lose(lost);
                self.recover(8)
            }
            RebootYearsAheadAndCorrection => {
                self.downtime();
                let right_ns = self.world.now_ns + self.world.receiver_clock_ns;
                self.world.reboot(Some(right_ns + 7 * YEAR));
                self.recover(8)?;
                self.world.sender_clock_ns -= 7 * YEAR;
                self.recover(8)
            }
            SenderClockStep | ReceiverClockStep => {
                if accident == SenderClockStep {
                    self.world.sender_clock_ns += self.step(self.world.sender_clock_ns);
                } else {
                    self.world.receiver_clock_ns += self.step(self.world.receiver_clock_ns);
                }
                self.world.lose(lost);
                self.recover(if lost == 0 && !has_rebooted { 0 } else { 8 })
            }
            WildReading => {
                let error_ns = self.step(self.world.sender_clock_ns);
                self.world.sender_clock_ns += error_ns;
                self.live(1, 1)?;
                self.world.sender_clock_ns -= error_ns;
                self.recover(7)
            }
            NewGids => self.new_gids(),
            Copies => self.copies(),
            Loop => self.stuck_gateway(),
            SlowSecondPath => self.slow_path(),
            SlowPathThroughReboot => self.slow_path_through_reboot(lost),
            ReplayFromNextCounter => self.replay_from_next_counter(),
            DroppedBacklog => {
                let queued: Vec<_> = (0..20).map(|_| self.world.send()).collect();
                self.world.lose(100 * lost);
                queued.iter().try_for_each(|message| self.deliver(message).map(drop))?;
                self.recover(8)
            }
        }
    }

    fn new_gids(&mut self) -> Outcome {
        for _ in 0..self.world.random.usize(1..10) {
            if self.world.link.format == Format::Frame || self.world.id == 30 {
                break;
            }
            let has_uptime = self.world.sender_clock_ns + self.world.now_ns < YEAR;
            self.world.id += 1;
            self.world.reboot(has_uptime.then_some(0));
            self.live((SECOND / 2 / self.world.period_ns).max(1) as usize, 0)?;
        }
        self.recover(0)
    }

    fn copies(&mut self) -> Outcome {
        for _ in 0..50 {
            for _ in 0..self.world.random.usize(1..4) {
                let sent = &self.world.sent;
                let reach = [3, 300, sent.len()][self.world.random.usize(..3)].min(sent.len());
                let copy = sent[sent.len() - 1 - self.world.random.usize(..reach)].clone();
                self.deliver(&copy)?;
            }
            if self.oracle.was_misled(self.world.id) {
                return self.catch_up();
            }
            self.live(1, 0)?;
        }
        Ok(())
    }

    /// After a message from up to a second ahead, the live ones look old for that long.
    fn catch_up(&mut self) -> Outcome {
        let bound = 8 + (SECOND / self.world.period_ns) as usize;
        let refused = self.refused;
        self.live(bound + 12, bound).map(|()| self.refused = refused)
    }

    /// The sender dies, the gateway loops, and at last the sender is switched on again.
    fn stuck_gateway(&mut self) -> Outcome {
        let world = &mut self.world;
        let len = [1, 2, 3, 8, 50, 500, 5_000][world.random.usize(..7)].min(world.sent.len());
        let ring = world.sent[world.sent.len() - len..].to_vec();
        self.replay(&ring, 4)
    }

    /// The sender dies, and a gateway goes on with the messages that a former run had from there.
    fn replay_from_next_counter(&mut self) -> Outcome {
        let sent = &self.world.sent;
        let last = &sent[sent.len() - 1];
        let Some(next) =
            sent.iter().rfind(|old| old.id == last.id && old.counter == last.counter + 1)
        else {
            return Ok(());
        };
        let rest = sent[next.number..].iter().take_while(|old| old.run == next.run);
        self.replay(&rest.take(2_000).cloned().collect::<Vec<_>>(), 1)
    }

    fn replay(&mut self, ring: &[Sent], passes: usize) -> Outcome {
        let sent = self.oracle.excused;
        let pace = [0.0, 0.1, 0.5, 1.0, 1.0, 1.0, 2.0, 10.0][self.world.random.usize(..8)];
        for _ in 0..passes {
            for (index, message) in ring.iter().enumerate() {
                let before = index.checked_sub(1).map(|before| ring[before].sent_ns);
                let interval_ns = before.map_or(self.world.period_ns, |at| message.sent_ns - at);
                self.world.now_ns +=
                    (interval_ns.min(self.world.period_ns * 50) as f64 * pace) as i64;
                if pace == 1.0 {
                    self.oracle.replayed(message, self.world.now_ns, self.world.period_ns);
                }
                self.deliver(message)?;
            }
        }
        self.oracle.replay_ended(ring, pace == 1.0);
        self.downtime();
        let has_uptime = self.world.sender_clock_ns + self.world.now_ns < YEAR;
        self.world.reboot(has_uptime.then_some(0));
        let may_look_old = self.oracle.excused > sent || self.world.boots_into_last_run();
        self.recover(if has_uptime || may_look_old { 8 } else { 0 })
    }

    /// A second path lags behind the first, which then dies for a while.
    fn slow_path(&mut self) -> Outcome {
        let lag = [1, 5, 40, 400][self.world.random.usize(..4)];
        // Further back lies another accident, and right after a boot this is the first exception.
        self.live(3 * lag, 0)?;
        for step in 0..2 * lag + 30 {
            let newest = self.world.send();
            if step < 10 && !self.deliver(&newest)? {
                return Err("the fast path was refused".into());
            }
            let slow = self.world.sent[newest.number - lag].clone();
            if self.deliver(&slow)? != (step >= 10 + lag) {
                return Err(format!("the slow path's message {step}, {lag} behind, was misjudged"));
            }
        }
        self.recover(8)
    }

    /// The fast path loses the first messages of a reboot, and dies before the slow one gets there.
    fn slow_path_through_reboot(&mut self, lost: usize) -> Outcome {
        let lag = lost + [20, 40, 400][self.world.random.usize(..3)];
        self.live(3 * lag, 0)?;
        self.world.reboot(Some(0));
        for step in 0..2 * lag + 30 {
            let newest = self.world.send();
            if (lost..lost + 12).contains(&step) {
                self.deliver(&newest)?;
            }
            let slow = self.world.sent[newest.number - lag].clone();
            if !self.deliver(&slow)? && step >= lag + lost + 12 + 8 {
                return Err(format!("the slow path's message {step}, {lag} behind, was refused"));
            }
        }
        self.recover(8)
    }
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap())
}

fn seeds(count: u64) -> std::ops::Range<u64> {
    let first = setting("NROS_SAFETY_FIRST_SEED").unwrap_or(0);
    setting("NROS_SAFETY_SEED").map_or(first..first + count, |seed| seed..seed + 1)
}

/// Runs the histories, prints what each accident cost, and gives those that broke a bound.
fn failures(histories: u64, is_crowded: bool) -> Vec<String> {
    let (mut worst, mut failures) = (BTreeMap::new(), Vec::new());
    let (mut messages, mut excused, mut locked_out, mut longest) = (0, 0, 0, 0);
    let traced = setting("NROS_SAFETY_SEED");
    let most_accidents =
        setting("NROS_SAFETY_ACCIDENTS").map_or(MOST_ACCIDENTS, |most| most as usize);
    for seed in seeds(histories) {
        let mut history = History::new(seed, is_crowded);
        history.world.is_traced = traced.is_some();
        failures.extend(history.run(most_accidents, &mut worst).err());
        messages += history.world.sent.len();
        excused += history.oracle.excused;
        locked_out += u64::from(history.lockout > 0);
        longest = history.lockout.max(longest);
    }
    println!("| Accident | Most live messages refused |\n|---|---|");
    worst.iter().for_each(|(accident, most)| println!("| {accident:?} | {most} |"));
    println!("{histories} histories, {messages} messages, {excused} old ones under an exception");
    println!(
        "in {locked_out} histories live ones were refused under an exception, {longest} at most"
    );
    println!("{} histories broke a bound:\n{}", failures.len(), failures.join("\n"));
    assert!(traced.is_some() || worst.len() == ACCIDENTS.len());
    failures
}

#[test]
fn accidents_let_nothing_old_in_and_lock_no_sender_out() {
    assert_eq!(failures(effort(3_000, 100_000), false), [""; 0]);
}

#[test]
fn so_do_those_that_follow_one_another_within_a_dozen_messages() {
    assert_eq!(failures(effort(3_000, 100_000), true), [""; 0]);
}
