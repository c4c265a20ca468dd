//! A reader that falls behind very slowly, and the slow clock that it must not be mistaken for.

use crate::common::link::{DATA_ID, Format, MS, SECOND, T0};
use nros_safety::runtime::{Reader, Subscriber};
use nros_safety::supervision::{Metrics, Watched};
use nros_safety::{Message, Source, Status, frame};
use std::cell::Cell;

const TIMEOUT: i64 = 50 * MS;

/// Senders that take turns, with a message every `period_ns`. Its payload is the true time.
struct Wire<'a> {
    now_ns: &'a Cell<i64>,
    period_ns: i64,
    /// What their clock says has passed in a period.
    stamp_step_ns: i64,
    senders: i64,
    blocks: bool,
    read: i64,
    lent: Vec<u8>,
}

impl Reader for Wire<'_> {
    type Error = ();

    fn read(&mut self) -> Result<Option<Message<'_>>, ()> {
        let sent_ns = T0 + self.read * self.period_ns;
        if sent_ns > self.now_ns.get() && !self.blocks {
            return Ok(None);
        }
        self.now_ns.set(self.now_ns.get().max(sent_ns) + 2_000);
        let (sender, counter) =
            ((self.read % self.senders) as u16, (self.read / self.senders) as u64);
        let stamp_ns = T0 + self.read * self.stamp_step_ns;
        self.lent = Format::Frame.message(sender, counter + 1, stamp_ns, &sent_ns.to_le_bytes());
        self.read += 1;
        Ok(Some(self.lent[..].into()))
    }
}

/// Takes 30,000 times, with `pause_ns` between takes, and gives the age of the oldest payload and
/// the number of refusals. A reader that does not block keeps to its own timer.
fn read_on(pause_ns: i64, stamp_step_ns: i64, senders: i64, blocks: bool) -> (i64, u64) {
    let (now_ns, metrics) = (Cell::new(T0), Metrics::new("").unwrap());
    let period_ns = 10 * MS;
    let wire =
        Wire { now_ns: &now_ns, period_ns, stamp_step_ns, senders, blocks, read: 0, lent: vec![] };
    let config =
        frame::Config { data_id: DATA_ID, senders: frame::Senders::Any, ..Default::default() };
    let mut table = [Source::VACANT; 3];
    let receiver = frame::Receiver::with_sources(&config, &mut table).unwrap();
    let subscriber = Subscriber::with_clock(receiver, wire, &metrics, || now_ns.get()).unwrap();
    let mut subscriber = subscriber.with_watchdog(TIMEOUT as u64, Watched::AnySender).unwrap();
    let mut oldest_ns = 0;
    for take in 1..=30_000 {
        if let Some(payload) = subscriber.take_validated().unwrap().and_then(|it| it.payload()) {
            oldest_ns =
                oldest_ns.max(now_ns.get() - i64::from_le_bytes(payload.try_into().unwrap()));
        }
        now_ns.set(if blocks { now_ns.get() + pause_ns } else { T0 + take * pause_ns });
    }
    assert!(now_ns.get() - T0 > 299 * SECOND);
    (oldest_ns, metrics.snapshot().count(Status::WaitedTooLong))
}

#[test]
fn a_reader_whose_cycle_is_a_little_too_long_gets_no_old_payload_and_loses_few() {
    for (senders, blocks) in [(1, false), (1, true), (3, false)] {
        for excess_ns in [3_000, 15_000] {
            let (oldest_ns, refused) = read_on(10 * MS + excess_ns, 10 * MS, senders, blocks);
            // It must drop what it has no time for, and each of those costs a second message.
            let behind = (30_000 * (excess_ns + 2_000) / (10 * MS)) as u64;
            assert!(oldest_ns <= TIMEOUT, "{senders} {blocks} {excess_ns}: {oldest_ns}");
            assert!(
                (1..=2 * behind).contains(&refused),
                "{senders} {blocks} {excess_ns}: {refused}"
            );
        }
    }
}

#[test]
fn a_slow_clock_costs_a_reader_that_keeps_up_nothing() {
    for senders in [1, 3] {
        for (pause_ns, blocks) in [(10 * MS - 15_000, false), (0, true), (9 * MS, true)] {
            let stamp_step_ns = 10 * MS - 15_000;
            assert_eq!(read_on(pause_ns, stamp_step_ns, senders, blocks).1, 0, "{pause_ns}");
        }
    }
}
