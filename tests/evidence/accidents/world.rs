//! A sender, a link and a receiver, with the truth about every message.

use crate::common::link::{Format, Link, MS, SECOND, T0};
use nros_safety::{Arrival, Limits, Verdict};

pub const YEAR: i64 = 365 * 86_400 * SECOND;

/// A message, and what really happened.
#[derive(Clone)]
pub struct Sent {
    pub bytes: std::rc::Rc<[u8]>,
    /// Its place among all that the sender ever sent.
    pub number: usize,
    pub id: u16,
    pub run: usize,
    pub counter: u64,
    pub stamp_ns: i64,
    pub sent_ns: i64,
    /// How long its run had lasted.
    pub into_run_ns: i64,
    /// Whether the receiver's calendar clock showed the same time as its stamp.
    pub is_on_calendar: bool,
    /// Whether it did so to within a minute.
    pub is_dated: bool,
}

impl std::fmt::Debug for Sent {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { counter, id, run, stamp_ns, .. } = self;
        write!(
            formatter,
            "counter {counter} of run {run} of sender {id}, stamped {} ms",
            stamp_ns / MS
        )
    }
}

pub struct World {
    pub random: fastrand::Rng,
    pub period_ns: i64,
    /// The true time.
    pub now_ns: i64,
    /// What each clock shows beyond the true time.
    pub sender_clock_ns: i64,
    pub receiver_clock_ns: i64,
    pub has_monotonic_clock: bool,
    pub sent: Vec<Sent>,
    pub run: usize,
    pub id: u16,
    pub link: Link<'static>,
    /// Whether to print every delivery.
    pub is_traced: bool,
    booted_ns: i64,
    counter: u64,
    /// The sender's jitter, and the link's, are each up to this.
    pub jitter_ns: i64,
    arrived_ns: i64,
}

impl World {
    pub fn new(format: Format, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let period_ns = [2, 3, 5, 10, 20, 50, 100, 250, 500, 1_000][random.usize(..10)] * MS;
        Self {
            period_ns,
            now_ns: 0,
            sender_clock_ns: [T0, 0][random.usize(..2)],
            receiver_clock_ns: T0,
            has_monotonic_clock: random.bool(),
            sent: Vec::new(),
            run: 0,
            id: 1,
            link: Link::new(format, Limits::default()),
            is_traced: false,
            booted_ns: 0,
            counter: 1,
            jitter_ns: period_ns / [1_000, 10, 3][random.usize(..3)],
            arrived_ns: 0,
            random,
        }
    }

    /// Starts a run, whose clock shows `clock_ns` if it does not last.
    pub fn reboot(&mut self, clock_ns: Option<i64>) {
        (self.run, self.counter, self.booted_ns) = (self.run + 1, 1, self.now_ns);
        self.sender_clock_ns = clock_ns.map_or(self.sender_clock_ns, |shown| shown - self.now_ns);
    }

    /// Lets one period pass, and sends.
    pub fn send(&mut self) -> Sent {
        self.now_ns += self.period_ns + self.random.i64(-self.jitter_ns..=self.jitter_ns) / 2;
        let stamp_ns = self.now_ns + self.sender_clock_ns;
        self.sent.push(Sent {
            bytes: self.link.format.message(self.id, self.counter, stamp_ns, b"brake").into(),
            number: self.sent.len(),
            id: self.id,
            run: self.run,
            counter: self.counter,
            stamp_ns,
            sent_ns: self.now_ns,
            into_run_ns: self.now_ns - self.booted_ns,
            is_dated: (self.sender_clock_ns - self.receiver_clock_ns).abs() <= 60 * SECOND
                && stamp_ns > T0 - 20 * YEAR,
            is_on_calendar: (self.sender_clock_ns - self.receiver_clock_ns).abs() < SECOND
                && stamp_ns > T0 - 20 * YEAR,
        });
        self.counter += 1;
        self.sent[self.sent.len() - 1].clone()
    }

    /// The former runs of a message's sender, cut wherever the clock stepped.
    pub fn former_lines(&self, message: &Sent) -> impl Iterator<Item = &[Sent]> {
        let clock_ns = |sent: &Sent| (sent.run, sent.stamp_ns - sent.sent_ns);
        self.sent
            .chunk_by(move |a, b| clock_ns(a) == clock_ns(b))
            .filter(|line| line[0].id == message.id && line[0].run < message.run)
    }

    /// Whether the last run's clock was set back so lately that this boot's time is one it has shown.
    pub fn boots_into_last_run(&self) -> bool {
        let boot_ns = self.booted_ns + self.sender_clock_ns;
        let last_run = self.sent.iter().rev().skip_while(|sent| sent.run == self.run);
        last_run
            .take_while(|sent| sent.run + 1 == self.run)
            .any(|sent| (1..3 * SECOND).contains(&(sent.stamp_ns - boot_ns)))
    }

    pub fn lose(&mut self, count: usize) {
        (0..count).for_each(|_| drop(self.send()));
    }

    pub fn deliver(&mut self, message: &Sent) -> Verdict {
        self.arrived_ns = self.arrived_ns.max(self.now_ns + self.random.i64(0..=self.jitter_ns));
        let mut arrival = Arrival::at(self.arrived_ns + self.receiver_clock_ns);
        if self.has_monotonic_clock {
            arrival.monotonic_ns = self.arrived_ns;
        }
        let verdict = self.link.receive_at(&message.bytes, &arrival);
        if self.is_traced {
            println!("at {} ms, {message:?}: {verdict}", self.arrived_ns / MS);
        }
        verdict
    }
}
