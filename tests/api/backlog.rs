//! A dead channel is never healthy: slow readers, paused processes, failing reads and clocks.

use crate::common::link::{MS, SECOND, T0};
use crate::common::profiles::profile;
use nros_safety::runtime::{Publisher, Reader, Subscriber};
use nros_safety::supervision::{Event, Metrics, StateMachine, Watched};
use nros_safety::{ChannelState, Liveness, Message, Protect, Status, Validate, autosar, frame};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

const PERIOD: i64 = 10 * MS;
const TIMEOUT: i64 = 100 * MS;

/// Messages whose payload is the true time at which they were sent.
#[derive(Default)]
struct Link {
    now_ns: Cell<i64>,
    sender_clock_ns: Cell<i64>,
    queue: RefCell<VecDeque<Vec<u8>>>,
    is_broken: Cell<bool>,
}

struct Port<'a>(&'a Link, Vec<u8>);

impl Reader for Port<'_> {
    type Error = ();

    fn read(&mut self) -> Result<Option<Message<'_>>, ()> {
        if self.0.is_broken.get() {
            return Err(());
        }
        let Some(next) = self.0.queue.borrow_mut().pop_front() else { return Ok(None) };
        self.1 = next;
        Ok(Some(self.1[..].into()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    Polled,
    Delivered,
    DeliveredWithArrival,
}

/// A test's hold on one publisher and one subscriber.
struct Rig<'a> {
    link: &'a Link,
    send: &'a mut dyn FnMut(),
    /// Takes one message, and gives the true age of its payload if that was released.
    take: &'a mut dyn FnMut() -> Option<Option<i64>>,
    is_stamped: bool,
    route: Route,
}

impl Rig<'_> {
    fn tick(&mut self) {
        self.link.now_ns.set(self.link.now_ns.get() + PERIOD);
        (self.send)();
    }

    fn take(&mut self) -> Option<bool> {
        let age_ns = (self.take)()?;
        assert!(
            age_ns.is_none_or(|age_ns| age_ns <= TIMEOUT),
            "{:?} released {age_ns:?}",
            self.route
        );
        Some(age_ns.is_some())
    }

    /// One take for each message, of which at most the first `bound` may be refused.
    fn keep_up(&mut self, bound: usize) {
        for index in 0..40 {
            self.tick();
            let is_released = self.take() == Some(true);
            assert!(
                is_released || index < bound,
                "{:?}, stamped {}: {index}",
                self.route,
                self.is_stamped
            );
        }
    }
}

fn run(sender: impl Protect, receiver: impl Validate, route: Route, story: &impl Fn(&mut Rig)) {
    let (link, metrics, is_stamped) =
        (&Link::default(), Metrics::new("").unwrap(), sender.uses_time());
    let write = |message: Message| {
        link.queue.borrow_mut().push_back(message.data.to_vec());
        Ok::<_, ()>(())
    };
    let sender_clock = || link.now_ns.get() + link.sender_clock_ns.get();
    let mut publisher = Publisher::with_clock(sender, write, [0; 40], sender_clock);
    let mut subscriber =
        Subscriber::with_clock(receiver, Port(link, vec![]), &metrics, || T0 + link.now_ns.get())
            .and_then(|subscriber| subscriber.with_watchdog(TIMEOUT as u64, Watched::AnySender))
            .unwrap();
    let sent_ns = |bytes: &[u8]| i64::from_le_bytes(*bytes.last_chunk().unwrap());
    let age = |payload: Option<&[u8]>| payload.map(|payload| link.now_ns.get() - sent_ns(payload));
    let mut take = || {
        if route == Route::Polled {
            return subscriber.take_validated().unwrap().map(|sample| age(sample.payload()));
        }
        let bytes = link.queue.borrow_mut().pop_front()?;
        Some(age(match route {
            Route::Delivered => subscriber.deliver(bytes[..].into()).payload(),
            _ => subscriber.deliver_at(bytes[..].into(), T0 + sent_ns(&bytes)).payload(),
        }))
    };
    let mut send = || assert!(publisher.publish(&link.now_ns.get().to_le_bytes()).is_ok());
    story(&mut Rig { link, send: &mut send, take: &mut take, is_stamped, route });
}

fn in_every_way(story: impl Fn(&mut Rig)) {
    for route in [Route::Polled, Route::Delivered, Route::DeliveredWithArrival] {
        let (frames, config) = (frame::Config::default(), profile("4").config(0));
        run(frame::Sender::new(&frames), frame::Receiver::new(&frames).unwrap(), route, &story);
        run(
            autosar::Sender::new(&config).unwrap(),
            autosar::Receiver::new(&config).unwrap(),
            route,
            &story,
        );
    }
}

#[test]
fn a_paused_process_releases_none_of_its_backlog_and_then_recovers() {
    for (pause, at_a_time) in [(15, 99), (500, 999), (500, 10)] {
        in_every_way(|rig| {
            rig.keep_up(0);
            (0..pause).for_each(|_| rig.tick());
            while (0..at_a_time).all(|_| rig.take().is_some()) {
                rig.tick();
            }
            rig.keep_up(8);
        });
    }
}

#[test]
fn a_reader_that_falls_behind_gets_no_old_payload() {
    for (taken, of) in [(1, 5), (1, 2), (9, 10)] {
        in_every_way(|rig| {
            // A profile shows no age, and such a reader never lets the watchdog trip.
            if !rig.is_stamped && rig.route != Route::DeliveredWithArrival {
                return;
            }
            rig.keep_up(0);
            for step in 0..1_000 * of {
                rig.link.now_ns.set(rig.link.now_ns.get() + PERIOD / taken);
                (step % taken == 0).then(|| (rig.send)());
                (step % of == 0).then(|| rig.take());
            }
            while rig.take().is_some() {}
            rig.keep_up(8);
        });
    }
}

#[test]
fn a_backlog_that_is_read_at_the_senders_pace_is_not_taken_for_a_slow_path() {
    in_every_way(|rig| {
        if rig.route != Route::Delivered {
            rig.keep_up(0);
            (0..200).for_each(|_| rig.tick());
            for _ in 0..300 {
                rig.tick();
                rig.take();
            }
        }
    });
}

#[test]
fn a_sender_whose_clock_was_paused_is_usable_again_within_eight_messages() {
    for (pause_ns, keeps_sending) in [(5 * SECOND, false), (300 * MS, false), (SECOND, true)] {
        in_every_way(|rig| {
            rig.keep_up(0);
            for _ in 0..pause_ns / PERIOD {
                rig.link.sender_clock_ns.set(rig.link.sender_clock_ns.get() - PERIOD);
                rig.link.now_ns.set(rig.link.now_ns.get() + PERIOD);
                keeps_sending.then(|| ((rig.send)(), rig.take()));
            }
            rig.keep_up(8);
        });
    }
}

#[test]
fn a_step_or_a_wild_reading_of_the_senders_clock_costs_nothing() {
    for step_ns in [2 * SECOND, -2 * SECOND, 1 << 58] {
        in_every_way(|rig| {
            rig.keep_up(0);
            rig.link.sender_clock_ns.set(step_ns);
            rig.tick();
            assert_eq!(rig.take(), Some(true));
            rig.link.sender_clock_ns.set(0);
            rig.keep_up(0);
            rig.link.sender_clock_ns.set(step_ns);
            rig.keep_up(0);
        });
    }
}

#[test]
fn a_slow_sender_clock_raises_no_alarm() {
    in_every_way(|rig| {
        // A crystal's error needs no more than the stamps; an oscillator's needs a look at the queue.
        let drift_ns = PERIOD / if rig.route == Route::Delivered { 1_000 } else { 50 };
        for _ in 0..20_000 {
            rig.link.sender_clock_ns.set(rig.link.sender_clock_ns.get() - drift_ns);
            rig.tick();
            assert_eq!([rig.take(), rig.take()], [Some(true), None]);
        }
    });
}

#[test]
fn a_reboot_behind_a_tripped_watchdog_costs_at_most_eight_messages() {
    let (link, metrics) = (Link::default(), Metrics::new("").unwrap());
    let mut subscriber = Subscriber::with_clock(receiver(), Port(&link, vec![]), &metrics, || {
        T0 + link.now_ns.get()
    })
    .and_then(|subscriber| subscriber.with_watchdog(TIMEOUT as u64, Watched::AnySender))
    .unwrap();
    for (run, len) in [300, 200, 100].into_iter().enumerate() {
        link.now_ns.set(link.now_ns.get() + run as i64 * SECOND);
        for counter in 1..=len {
            link.now_ns.set(link.now_ns.get() + PERIOD);
            link.queue.borrow_mut().push_back(frame(counter, counter as i64 * PERIOD));
            assert!(
                subscriber.take_validated().unwrap().unwrap().payload().is_some() || counter <= 8
            );
        }
    }
}

fn frame(counter: u64, stamp_ns: i64) -> Vec<u8> {
    crate::common::link::Format::Frame.message(1, counter, stamp_ns, b"")
}

fn receiver() -> frame::Receiver<'static> {
    let data_id = crate::common::link::DATA_ID;
    frame::Receiver::new(&frame::Config { data_id, source_id: 1, ..Default::default() }).unwrap()
}

#[test]
fn failing_reads_and_a_clock_that_runs_backwards_end_in_invalid_with_events() {
    for has_watchdog in [false, true] {
        let (link, metrics, mut events) = (Link::default(), Metrics::new("").unwrap(), Vec::new());
        let mut subscriber =
            Subscriber::with_clock(receiver(), Port(&link, vec![]), &metrics, || link.now_ns.get())
                .and_then(|made| {
                    if has_watchdog {
                        made.with_watchdog(TIMEOUT as u64, Watched::AnySender)
                    } else {
                        Ok(made)
                    }
                })
                .unwrap()
                .with_state_machine(StateMachine::new(&Default::default()).unwrap())
                .with_events(|event: &Event| {
                    events.push((event.text().to_owned(), event.time_ns, event.source_id))
                });
        (1..=9).for_each(|counter| _ = subscriber.deliver(frame(counter, 0)[..].into()));
        link.now_ns.set(50 * MS);
        assert_eq!(subscriber.health().state, ChannelState::Valid);
        link.now_ns.set(40 * MS);
        link.is_broken.set(!has_watchdog);
        (0..2).for_each(|_| _ = subscriber.take_validated());
        let health = subscriber.health();
        let liveness = if has_watchdog { Liveness::Silent } else { Liveness::Unwatched };
        assert_eq!(
            (health.liveness, health.state, metrics.snapshot().health),
            (liveness, ChannelState::Invalid, health)
        );
        drop(subscriber);
        let last = ("state_changed: the channel went from valid to invalid".to_owned(), 40 * MS, 1);
        assert_eq!(events.last(), Some(&last));
        assert_eq!(events.iter().any(|event| event.0.contains("ran backwards")), has_watchdog);
    }
}

#[test]
fn two_healthy_paths_keep_a_channel_valid_and_a_sender_that_repeats_itself_does_not() {
    let orders: [fn(u64) -> u64; 4] = [
        |at| at / 2,
        |at| (at / 2).saturating_sub(at % 2),
        |at| at / 4 * 2 + at % 2,
        |at| at / 40 * 20 + at % 20,
    ];
    for (order, loop_len) in orders.into_iter().zip([1, 1, 2, 9]) {
        let metrics = Metrics::new("").unwrap();
        let mut subscriber = Subscriber::with_clock(receiver(), (), &metrics, || T0 + 10 * SECOND)
            .unwrap()
            .with_state_machine(StateMachine::new(&Default::default()).unwrap());
        let mut deliver = |index: u64| {
            subscriber.deliver(frame(index + 1, T0 + index as i64 * MS)[..].into()).state
        };
        assert!(
            (0..2_000)
                .map(|at| deliver(order(at)))
                .skip(8)
                .all(|state| state == ChannelState::Valid)
        );
        let patience = if loop_len == 1 { 8 } else { 70 };
        assert_eq!(
            (0..patience).map(|at| deliver(999 - at % loop_len)).last(),
            Some(ChannelState::Invalid)
        );
        let snapshot = metrics.snapshot();
        assert_eq!((snapshot.count(Status::Ok), snapshot.withheld), (1_000, 3));
    }
}

#[test]
fn a_backlog_that_shrinks_or_grows_slowly_is_never_taken_for_a_slow_path() {
    for (paused, percent) in [(200, 80), (200, 95), (200, 105), (0, 110)] {
        in_every_way(|rig| {
            if rig.is_stamped || percent < 100 {
                rig.keep_up(0);
                (0..paused).for_each(|_| rig.tick());
                for step in 0..100_000 {
                    rig.link.now_ns.set(rig.link.now_ns.get() + PERIOD / 100);
                    (step % 100 == 99).then(&mut rig.send);
                    (step % percent == 0).then(|| rig.take());
                }
            }
        });
    }
}

#[test]
fn a_backlog_from_before_the_first_message_is_not_released_whatever_its_clock() {
    for sender_clock_ns in [0, T0] {
        in_every_way(|rig| {
            rig.link.sender_clock_ns.set(sender_clock_ns);
            (0..10_000).for_each(|_| rig.tick());
            while rig.take().is_some() {}
            rig.keep_up(8);
        });
    }
}

#[test]
fn a_reboot_behind_a_long_watchdog_leaves_no_delay_that_locks_the_sender_out() {
    let (link, metrics) = (Link::default(), Metrics::new("").unwrap());
    let mut subscriber = Subscriber::with_clock(receiver(), Port(&link, vec![]), &metrics, || {
        T0 + link.now_ns.get()
    })
    .and_then(|subscriber| subscriber.with_watchdog(5 * SECOND as u64, Watched::AnySender))
    .unwrap();
    let mut refused = Vec::new();
    for (index, counter) in (1..=500).chain(1..=100).enumerate() {
        link.now_ns.set(link.now_ns.get() + if counter == 1 { 2 * SECOND } else { SECOND });
        let stamp_ns = if index == 549 { 1 << 58 } else { counter as i64 * SECOND };
        link.queue.borrow_mut().push_back(frame(counter, stamp_ns));
        if subscriber.take_validated().unwrap().unwrap().payload().is_none() {
            refused.push(counter);
        }
    }
    assert_eq!(refused, [1, 2, 3, 4, 50]);
}

/// Delivers frames as (counter, stamp, time) under a watchdog, and says which were released. With
/// `arrives_as_stamped`, each is said to have arrived at its stamp, and otherwise at its time.
fn released(history: &[(u64, i64, i64)], arrives_as_stamped: Option<bool>) -> Vec<bool> {
    let (now_ns, metrics) = (Cell::new(T0), Metrics::new("").unwrap());
    let mut subscriber = Subscriber::with_clock(receiver(), (), &metrics, || now_ns.get())
        .and_then(|subscriber| subscriber.with_watchdog(TIMEOUT as u64, Watched::AnySender))
        .unwrap();
    let deliver = |&(counter, stamp_ns, time_ns): &(u64, i64, i64)| {
        let bytes = frame(counter, stamp_ns);
        now_ns.set(T0 + time_ns);
        let sample = match arrives_as_stamped {
            None => subscriber.deliver(bytes[..].into()),
            Some(true) => subscriber.deliver_at(bytes[..].into(), T0 + stamp_ns),
            Some(false) => subscriber.deliver_at(bytes[..].into(), T0 + time_ns),
        };
        sample.payload().is_some()
    };
    history.iter().map(deliver).collect()
}

#[test]
fn only_an_arrival_time_tells_a_slow_oscillator_from_a_reader_that_falls_behind() {
    // Either the sender's clock is 2% slow, or it is true and the reader takes 2% too long.
    let history: Vec<_> =
        (1..=5_000).map(|n| (n as u64, n * PERIOD, n * (PERIOD + PERIOD / 50))).collect();
    let (slow_clock, slow_reader) = (Some(false), Some(true));
    assert!(released(&history, slow_clock).iter().all(|&is_released| is_released));
    for arrival in [slow_reader, None] {
        for (is_released, (_, stamp_ns, time_ns)) in
            released(&history, arrival).iter().zip(&history)
        {
            let waited_ns = time_ns - stamp_ns;
            assert!(if *is_released { waited_ns <= TIMEOUT } else { waited_ns > TIMEOUT / 2 });
        }
    }
}

#[test]
fn a_slow_path_that_has_kept_pace_is_released_from_its_first_new_message() {
    for lag in [11, 16, 17, 18, 19, 20, 33, 400] {
        let at = |counter: i64, time: i64| (counter as u64, counter * PERIOD, time * PERIOD);
        let both = (1..=500).flat_map(|n| [at(n, n), at((n - lag).max(1), n)]);
        let history: Vec<_> = both.chain((501..=600 + lag).map(|n| at(n - lag, n))).collect();
        for arrival in [None, Some(false)] {
            let released = released(&history, arrival);
            let (copies, new) = released[1_000..].split_at(lag as usize);
            assert!(!copies.contains(&true) && !new.contains(&false), "{lag} behind");
        }
        // A pause at that moment is no part of the path.
        let pause = |&(counter, stamp_ns, time_ns): &(u64, i64, i64)| {
            (counter, stamp_ns, time_ns + if counter > 500 { 2 * TIMEOUT } else { 0 })
        };
        let paused: Vec<_> = history.iter().map(pause).collect();
        assert!(!released(&paused, None)[1_000 + lag as usize]);
    }
}

#[test]
fn a_step_of_the_senders_clock_does_not_hide_a_backlog() {
    for (step_at, step_ms) in
        [(0, 2_000), (20, 200), (20, 1_000), (20, 2_000), (20, -2_000), (250, 400)]
    {
        in_every_way(|rig| {
            rig.keep_up(0);
            for index in 0..300 {
                if index == step_at {
                    rig.link.sender_clock_ns.set(step_ms * MS);
                }
                rig.tick();
            }
            while rig.take().is_some() {}
            rig.keep_up(8);
        });
    }
}

#[test]
fn a_reboot_inside_a_backlog_costs_at_most_eight_live_messages() {
    let before = (1..=120).map(|count| (count, 3_600 * SECOND + count as i64 * PERIOD));
    let after = (1..=400).map(|count| (count, count as i64 * PERIOD));
    let arrival = |index: i64| if (100..400).contains(&index) { 400 } else { index + 1 } * PERIOD;
    let history: Vec<_> = before
        .chain(after)
        .zip(0..)
        .map(|((count, stamp_ns), index)| (count, stamp_ns, arrival(index)))
        .collect();
    let released = released(&history, None);
    assert!(
        !released[100..390].contains(&true) && !released[408..].contains(&false),
        "{released:?}"
    );
}

#[test]
fn a_profiles_sender_that_comes_back_quicker_is_usable_again() {
    for percent in [10, 40, 50, 70, 74, 76, 80, 90, 97] {
        in_every_way(|rig| {
            rig.keep_up(0);
            rig.link.now_ns.set(rig.link.now_ns.get() + 30 * PERIOD);
            let released = (0..3_000).map(|_| {
                rig.link.now_ns.set(rig.link.now_ns.get() + PERIOD * percent / 100);
                (rig.send)();
                let taken = rig.take();
                assert_eq!(rig.take(), None);
                taken
            });
            assert!(
                released.collect::<Vec<_>>()[2_500..].iter().all(|&taken| taken == Some(true)),
                "{percent}"
            );
        });
    }
}

#[test]
fn an_arrival_time_from_another_clock_releases_nothing() {
    let (config, metrics) = (profile("4").config(0), Metrics::new("").unwrap());
    let receiver = autosar::Receiver::new(&config).unwrap();
    let subscriber = Subscriber::with_clock(receiver, (), &metrics, || SECOND).unwrap();
    let mut subscriber = subscriber.with_watchdog(TIMEOUT as u64, Watched::AnySender).unwrap();
    let mut frame = [0; 16];
    autosar::Sender::new(&config).unwrap().protect(&mut frame).unwrap();
    let sample = subscriber.deliver_at(frame[..].into(), T0);
    assert!(
        sample.payload().is_none() && sample.to_string().contains("not on the monotonic clock")
    );
}
