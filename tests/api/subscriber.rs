//! The subscriber with its type check, events, watchdog and state machine.

use crate::common::link::{DATA_ID, Format};
use crate::common::profiles::{frame_with_counter, profile};
use nros_safety::runtime::{Health, Reader, Subscriber};
use nros_safety::supervision::{
    ChannelState, Event, EventLog, Liveness, Metrics, StateMachine, Watched,
};
use nros_safety::{AutosarStatus, Message, Status, Validate, attachment, autosar, frame};
use std::cell::Cell;
use std::collections::VecDeque;

#[derive(Default)]
struct Inbox {
    waiting: VecDeque<Result<Vec<u8>, &'static str>>,
    lent: Vec<u8>,
}

impl Reader for Inbox {
    type Error = &'static str;

    fn read(&mut self) -> Result<Option<Message<'_>>, &'static str> {
        let Some(next) = self.waiting.pop_front() else { return Ok(None) };
        self.lent = next?;
        Ok(Some(self.lent[..].into()))
    }
}

pub fn receiver() -> frame::Receiver<'static> {
    frame::Receiver::new(&frame::Config { data_id: DATA_ID, source_id: 1, ..Default::default() })
        .unwrap()
}

pub fn frame(counter: u64, payload: &[u8]) -> Vec<u8> {
    Format::Frame.message(1, counter, 0, payload)
}

#[test]
fn every_message_comes_with_its_verdict_and_every_violation_is_one_event() {
    let (metrics, mut events) = (Metrics::new("brake").unwrap(), Vec::new());
    let waiting = [
        Ok(frame(1, b"a")),
        Ok(frame(2, b"bad")),
        Ok(frame(2, b"b")),
        Ok(frame(5, b"c")),
        Ok(vec![1]),
        Err("down"),
    ];
    let mut subscriber =
        Subscriber::new(receiver(), Inbox { waiting: waiting.into(), lent: vec![] }, &metrics)
            .unwrap()
            .with_type_check(|payload| payload.len() == 1)
            .with_events(|event: &Event| events.push(format!("{event:?}")));

    let first = subscriber.take_validated().unwrap().unwrap();
    assert_eq!((first.payload(), first.state), (Some(&b"a"[..]), ChannelState::Disabled));
    let mut seen = Vec::new();
    assert_eq!(
        subscriber
            .dispatch(3, |sample| seen.push((sample.verdict.status, sample.payload().is_some()))),
        Ok(3)
    );
    assert_eq!(
        seen,
        [(Status::SchemaViolation, false), (Status::Ok, true), (Status::SequenceGap, true)]
    );
    assert_eq!(subscriber.dispatch(9, |sample| assert_eq!(sample.message.data, [1])), Err("down"));
    subscriber.reader_mut().waiting.push_back(Ok(frame(6, b"d")));
    assert_eq!(subscriber.dispatch(9, |sample| assert!(sample.verdict.is_valid())), Ok(1));
    subscriber.note_transport_error();
    assert_eq!(subscriber.no_new_data().verdict.status, Status::NoNewData);
    assert_eq!(
        subscriber.health(),
        Health { liveness: Liveness::Unwatched, state: ChannelState::Disabled }
    );
    drop(subscriber);

    let expected = [
        "\"brake\" #2 schema_violation: the type check refused a payload of 3 bytes",
        "\"brake\" #5 sequence_gap: 2 lost: expected counter 3, received 5",
        "\"brake\" #0 header_too_short: the header needs 18 bytes, received 1",
        "\"brake\" #0 transport_error: reading from the transport failed",
        "\"brake\" #0 transport_error: reading from the transport failed",
        "\"brake\" #0 no_new_data: no message arrived in this cycle",
    ];
    assert_eq!(events, expected);
    let snapshot = metrics.snapshot();
    assert_eq!(
        (
            snapshot.usable,
            snapshot.lost,
            snapshot.events_dropped,
            snapshot.counts.iter().sum::<u64>()
        ),
        (4, 2, 0, 9)
    );
}

#[test]
fn a_full_log_keeps_the_oldest_events_and_counts_the_rest() {
    let (metrics, mut entries) = (Metrics::new("brake").unwrap(), [Event::EMPTY; 3]);
    let mut subscriber =
        Subscriber::new(receiver(), (), &metrics).unwrap().with_events(EventLog::new(&mut entries));
    let mut counter = 0;
    assert!(subscriber.deliver(frame(0, b"")[..].into()).verdict.is_valid());
    for (sent, kept) in [(2, 2), (5, 3), (1, 1), (3, 3)] {
        let counters: Vec<u64> = (0..sent).map(|index| counter + 2 + 2 * index).collect();
        for &next in &counters {
            counter = subscriber.deliver(frame(next, b"")[..].into()).verdict.counter;
        }
        let logged: Vec<_> = std::iter::from_fn(|| subscriber.events_mut().pop())
            .map(|event| event.counter)
            .collect();
        assert_eq!(logged, counters[..kept]);
    }
    assert_eq!((subscriber.events_mut().dropped(), metrics.snapshot().events_dropped), (2, 2));
}

#[test]
fn silence_ends_in_invalid_and_is_reported_once() {
    use {ChannelState::*, Liveness::*};
    let (metrics, now_ns, mut events) = (Metrics::new("").unwrap(), Cell::new(1_000), Vec::new());
    let mut subscriber =
        Subscriber::with_clock(receiver(), Inbox::default(), &metrics, || now_ns.get())
            .and_then(|subscriber| subscriber.with_watchdog(100, Watched::AnySender))
            .unwrap()
            .with_state_machine(StateMachine::new(&Default::default()).unwrap())
            .with_events(|event: &Event| events.push(event.text().to_owned()));
    assert_eq!(subscriber.health(), Health { liveness: Waiting, state: NoData });
    now_ns.set(1_101);
    assert!(subscriber.take_validated().unwrap().is_none());
    assert_eq!(metrics.snapshot().count(Status::Timeout), 1, "an empty take looks at the watchdog");
    assert_eq!(subscriber.health(), Health { liveness: NeverSpoke, state: Invalid });

    // Nothing says how long a sender's first message has waited, if its stamp is not calendar time.
    now_ns.set(1_200);
    assert_eq!(subscriber.deliver(frame(1, b"x")[..].into()).verdict.status, Status::WaitedTooLong);
    // The second round follows a silence that nobody polled during.
    for (first, time) in [(2, 1_200), (6, 1_350)] {
        now_ns.set(time);
        let given = [0, 1, 2, 3].map(|index| {
            subscriber.deliver(frame(first + index, b"x")[..].into()).payload().is_some()
        });
        assert_eq!(
            (given, subscriber.health()),
            ([false, false, false, true], Health { liveness: Alive, state: Valid })
        );
    }
    now_ns.set(2_000);
    assert_eq!(
        [subscriber.health(), subscriber.health()],
        [Health { liveness: Silent, state: Invalid }; 2]
    );
    drop(subscriber);
    events.retain(|text| text.starts_with("timeout"));
    assert_eq!(
        events,
        [101, 150, 650]
            .map(|ns| format!("timeout: no usable message for {ns} ns, and the limit is 100 ns"))
    );
    assert_eq!((metrics.snapshot().withheld, metrics.snapshot().usable), (6, 8));
}

#[test]
fn another_sender_cannot_revive_a_channel_whose_watched_sender_is_silent() {
    let (metrics, now_ns) = (Metrics::new("").unwrap(), Cell::new(0));
    let mut subscriber = Subscriber::with_clock(receiver(), (), &metrics, || now_ns.get())
        .and_then(|subscriber| subscriber.with_watchdog(100, Watched::SourceId(2)))
        .unwrap()
        .with_state_machine(StateMachine::new(&Default::default()).unwrap());
    now_ns.set(101);
    assert!(
        (1..20).all(|counter| subscriber.deliver(frame(counter, b"")[..].into()).state
            == ChannelState::Invalid)
    );
}

#[test]
fn each_format_gets_the_time_and_the_type_check() {
    let metrics = Metrics::new("").unwrap();
    let limits = nros_safety::Limits { max_age_ns: 5, ..Default::default() };
    let for_frames = frame::Receiver::new(&frame::Config {
        data_id: DATA_ID,
        source_id: 1,
        limits,
        ..Default::default()
    });
    let verdict = Subscriber::with_clock(for_frames.unwrap(), (), &metrics, || 6)
        .unwrap()
        .deliver(frame(1, b"")[..].into())
        .verdict;
    assert_eq!(verdict.status, Status::StaleSample);

    let receiver =
        attachment::Receiver::new(&attachment::Config { limits, ..Default::default() }).unwrap();
    let mut subscriber = Subscriber::with_clock(receiver, (), &metrics, || 1_000)
        .unwrap()
        .with_type_check(|payload| !payload.is_empty());
    let mut status = |data: &[u8]| {
        let attachment = &attachment::Sender::new([1; 16]).protect(data, 1_000).unwrap();
        subscriber.deliver(Message { data, attachment }).verdict.status
    };
    assert_eq!([status(b""), status(b"x")], [Status::SchemaViolation, Status::Ok]);
    drop(subscriber);

    let config = profile("4").config(0);
    let mut subscriber = Subscriber::with_clock(
        autosar::Receiver::new(&config).unwrap(),
        (),
        &metrics,
        || -> i64 { panic!() },
    )
    .unwrap()
    .with_type_check(|payload| payload.len() == 4);
    let refused = subscriber.deliver(frame_with_counter(&config, 17, 0)[..].into()).verdict;
    assert_eq!(
        (refused.status, refused.autosar_status),
        (Status::SchemaViolation, AutosarStatus::InputError)
    );
    for _ in 0..2 {
        assert!(
            subscriber.deliver(frame_with_counter(&config, 16, 0)[..].into()).verdict.is_valid()
        );
        subscriber.receiver_mut().reset();
    }
}

#[test]
fn a_clock_that_fails_refuses_the_message_and_trips_the_watchdog() {
    let (metrics, now_ns) = (Metrics::new("").unwrap(), Cell::new(0));
    let mut subscriber = Subscriber::with_clock(receiver(), (), &metrics, || now_ns.get())
        .and_then(|subscriber| subscriber.with_watchdog(100, Watched::AnySender))
        .unwrap();
    let mut deliver = |time| {
        now_ns.set(time);
        (subscriber.deliver(frame(1, b"")[..].into()).verdict.status, subscriber.health().liveness)
    };
    assert_eq!(
        deliver(nros_safety::time::TIME_UNKNOWN),
        (Status::NotChecked, Liveness::NeverSpoke)
    );
    assert_eq!(deliver(5), (Status::Ok, Liveness::Alive));
    let snapshot = metrics.snapshot();
    assert_eq!(
        (
            snapshot.count(Status::NotChecked),
            snapshot.count(Status::Timeout),
            snapshot.events_dropped
        ),
        (1, 1, 0)
    );
}

#[test]
fn a_payload_is_not_released_after_a_callback_that_outlasts_the_watchdog() {
    for slow_callback in ["type check", "event"] {
        let metrics = Metrics::new("brake").unwrap();
        let (now_ns, stall_ns) = (Cell::new(0), Cell::new(0));
        let stall_if = |here| {
            if here == slow_callback {
                now_ns.set(now_ns.get() + stall_ns.take());
            }
        };
        let mut subscriber = Subscriber::with_clock(receiver(), (), &metrics, || now_ns.get())
            .and_then(|subscriber| subscriber.with_watchdog(100, Watched::AnySender))
            .unwrap()
            .with_type_check(|_| {
                stall_if("type check");
                true
            })
            .with_events(|_: &Event| stall_if("event"));
        // Every second message is lost, so each raises an event.
        let statuses = [(1, 0), (3, 20), (5, 101)].map(|(counter, length_ns)| {
            stall_ns.set(length_ns);
            let message = Format::Frame.message(1, counter, now_ns.get(), b"a");
            let sample = subscriber.deliver(message[..].into());
            (sample.verdict.status, sample.payload().is_some())
        });
        assert_eq!(
            statuses,
            [(Status::Ok, true), (Status::SequenceGap, true), (Status::WaitedTooLong, false)]
        );
        let snapshot = metrics.snapshot();
        assert_eq!((snapshot.lost, snapshot.health.liveness), (2, Liveness::Silent));
    }
}
