//! A subscriber whose stream has long been healthy takes a shorter path, and must miss nothing on it.

use crate::common::link::{DATA_ID, Format};
use crate::subscriber::{frame, receiver};
use nros_safety::runtime::Subscriber;
use nros_safety::supervision::{
    Event, Metrics, StateLimits, StateMachine, StateMachineConfig, Watched,
};
use nros_safety::{Liveness, Message, Status, Validate, attachment, autosar, frame};
use std::cell::Cell;

struct FailingMonotonic<'a>(&'a Cell<i64>);

impl nros_safety::time::Clock for FailingMonotonic<'_> {
    fn now_ns(&self) -> i64 {
        0
    }

    fn monotonic_ns(&self) -> i64 {
        self.0.get()
    }
}

#[test]
fn no_message_is_checked_without_a_monotonic_time_however_healthy_the_stream_was() {
    const UNKNOWN: i64 = nros_safety::time::TIME_UNKNOWN;
    let (metrics, monotonic_ns) = (Metrics::new("").unwrap(), Cell::new(0));
    let clock = FailingMonotonic(&monotonic_ns);
    let mut subscriber = Subscriber::with_clock(receiver(), (), &metrics, clock).unwrap();
    for counter in 1..=40 {
        assert!(subscriber.deliver(frame(counter, b"a")[..].into()).verdict.is_valid());
    }
    let next = frame(41, b"a");
    assert_eq!(subscriber.deliver_at(next[..].into(), UNKNOWN).verdict.status, Status::NotChecked);
    monotonic_ns.set(UNKNOWN);
    for _ in 0..3 {
        assert_eq!(subscriber.deliver(next[..].into()).verdict.status, Status::NotChecked);
    }
}

#[test]
fn a_healthy_stream_may_wait_for_the_timeout_and_no_longer() {
    let (metrics, now_ns) = (Metrics::new("").unwrap(), Cell::new(0));
    let config = autosar::Config { max_len: 8, ..autosar::Config::new(autosar::PROFILE_05) };
    let (mut sender, receiver) = autosar::ends(&config).unwrap();
    let subscriber = Subscriber::with_clock(receiver, (), &metrics, || now_ns.get()).unwrap();
    let mut subscriber = subscriber.with_watchdog(1000, Watched::AnySender).unwrap();
    for (waited_ns, count, status) in [(1000, 40, Status::Ok), (1001, 1, Status::WaitedTooLong)] {
        for _ in 0..count {
            let mut frame = [0; 8];
            sender.protect(&mut frame).unwrap();
            now_ns.set(now_ns.get() + 10);
            let sample = subscriber.deliver_at(frame[..].into(), now_ns.get() - waited_ns);
            assert_eq!(sample.verdict.status, status);
        }
    }
}

/// Gives a frame subscriber 100 healthy frames from sender 1, one each microsecond, and then runs `story`.
fn after_a_calm_start(
    watched: Watched,
    limits: StateMachineConfig,
    story: impl FnOnce(&mut dyn FnMut(u16, u64, i64) -> bool),
) -> Vec<(Status, u32, u64)> {
    let (metrics, now_ns, mut events) = (Metrics::new("").unwrap(), Cell::new(0), Vec::new());
    let config =
        frame::Config { data_id: DATA_ID, senders: frame::Senders::Any, ..Default::default() };
    let mut table = [nros_safety::Source::VACANT; 2];
    let receiver = frame::Receiver::with_sources(&config, &mut table).unwrap();
    let mut subscriber = Subscriber::with_clock(receiver, (), &metrics, || now_ns.get())
        .and_then(|subscriber| subscriber.with_watchdog(5_000, watched))
        .unwrap()
        .with_state_machine(StateMachine::new(&limits).unwrap())
        .with_events(|event: &Event| events.push((event.kind, event.source_id, event.counter)));
    let mut deliver = |sender, counter, at_ns| {
        now_ns.set(at_ns);
        let message = Format::Frame.message(sender, counter, at_ns, b"a");
        subscriber.deliver(message[..].into()).payload().is_some()
    };
    (1..=100).for_each(|counter| _ = deliver(1, counter, counter as i64 * 1_000));
    story(&mut deliver);
    drop(subscriber);
    events
}

#[test]
fn another_senders_healthy_stream_does_not_hide_the_silence_of_the_watched_one() {
    let events = after_a_calm_start(Watched::SourceId(1), Default::default(), |deliver| {
        let released: Vec<_> =
            (1..=7).map(|step| deliver(2, step, 100_000 + step as i64 * 1_000)).collect();
        assert_eq!(released, [true, true, true, true, true, false, false]);
    });
    use Status::{LivenessChanged, StateChanged, Timeout};
    let start = [(LivenessChanged, 1, 1), (StateChanged, 1, 1), (StateChanged, 1, 4)];
    assert_eq!(events, [&start[..], &[(Timeout, 1, 0), (StateChanged, 1, 0)]].concat());
}

#[test]
fn the_timeout_of_a_sender_that_never_spoke_names_that_sender() {
    let events = after_a_calm_start(Watched::SourceId(9), Default::default(), |_| ());
    assert!(events.contains(&(Status::Timeout, 9, 0)), "{events:?}");

    let (metrics, now_ns, mut named) = (Metrics::new("").unwrap(), Cell::new(0), Vec::new());
    let receiver = attachment::Receiver::new(&Default::default()).unwrap();
    let mut subscriber = Subscriber::with_clock(receiver, (), &metrics, || now_ns.get())
        .and_then(|subscriber| subscriber.with_watchdog(5, Watched::Gid([9; 16])))
        .unwrap()
        .with_events(|event: &Event| named.push(event.gid));
    now_ns.set(6);
    assert_eq!(subscriber.health().liveness, Liveness::NeverSpoke);
    drop(subscriber);
    assert_eq!(named, [[9; 16]]);
}

#[test]
fn a_healthy_stream_may_pause_for_the_timeout_and_no_longer() {
    after_a_calm_start(Watched::AnySender, Default::default(), |deliver| {
        assert!(deliver(1, 101, 105_000));
        assert!(!deliver(1, 102, 110_001));
    });
}

#[test]
fn a_state_machine_with_long_windows_sees_every_message_of_a_healthy_stream() {
    let limits = StateLimits { window_size: 200, min_ok: 150, max_error: 0 };
    let limits =
        StateMachineConfig { init: limits, valid: limits, invalid: limits, ..Default::default() };
    after_a_calm_start(Watched::AnySender, limits, |deliver| {
        let first = (101..300).find(|&counter| deliver(1, counter, counter as i64 * 1_000));
        assert_eq!(first, Some(151));
    });
}

#[test]
fn a_type_check_that_outlasts_the_timeout_costs_a_healthy_stream_its_payload() {
    let (metrics, now_ns) = (Metrics::new("").unwrap(), Cell::new(0));
    let slow_check = |payload: &[u8]| {
        now_ns.set(now_ns.get() + i64::from(payload[0]));
        true
    };
    let subscriber = Subscriber::with_clock(receiver(), (), &metrics, || now_ns.get()).unwrap();
    let mut subscriber =
        subscriber.with_watchdog(100, Watched::AnySender).unwrap().with_type_check(slow_check);
    let mut deliver = |counter, check_ns| {
        let message = Format::Frame.message(1, counter, now_ns.get(), &[check_ns]);
        subscriber.deliver(message[..].into()).verdict.status
    };
    assert!((1..=40).all(|counter| deliver(counter, 0) == Status::Ok));
    assert_eq!([deliver(41, 100), deliver(42, 101)], [Status::Ok, Status::WaitedTooLong]);
}

/// Notes whether it was asked for the exact time, and cannot tell the time for stamps if `now_ns` says so.
struct Asked<'a>(&'a Cell<Option<bool>>, &'a Cell<i64>);

impl nros_safety::time::Clock for Asked<'_> {
    fn now_ns(&self) -> i64 {
        self.1.get()
    }

    fn monotonic_ns(&self) -> i64 {
        0
    }

    fn read_both(&self, is_exact: impl FnOnce() -> bool) -> (i64, i64) {
        self.0.set(Some(is_exact()));
        (self.now_ns(), 0)
    }
}

#[test]
fn the_time_for_stamps_is_exact_under_an_age_limit_and_nothing_is_checked_without_it() {
    fn run(receiver: impl Validate, format: Format) -> Option<bool> {
        let (metrics, is_exact, now_ns) =
            (Metrics::new("").unwrap(), Cell::new(None), Cell::new(0));
        let mut subscriber =
            Subscriber::with_clock(receiver, (), &metrics, Asked(&is_exact, &now_ns)).unwrap();
        for counter in 1..=41 {
            now_ns.set(if counter == 41 { nros_safety::time::TIME_UNKNOWN } else { 0 });
            let bytes = format.message(0, counter, 0, b"a");
            let (attachment, data) =
                bytes.split_at(if format == Format::Frame { 0 } else { attachment::LEN });
            let status = subscriber.deliver(Message { data, attachment }).verdict.status;
            assert_eq!(status, if counter == 41 { Status::NotChecked } else { Status::Ok });
        }
        is_exact.get()
    }
    for max_age_ns in [0, 1] {
        let limits = nros_safety::Limits { max_age_ns, ..Default::default() };
        let frames =
            frame::Receiver::new(&frame::Config { data_id: DATA_ID, limits, ..Default::default() });
        let attachments =
            attachment::Receiver::new(&attachment::Config { limits, ..Default::default() });
        assert_eq!(run(frames.unwrap(), Format::Frame), Some(max_age_ns != 0));
        assert_eq!(run(attachments.unwrap(), Format::Attachment), Some(max_age_ns != 0));
    }
}
