//! Each feature through each interface.

use crate::messages::Messages;
use crate::native::Native;
use crate::stopwatch::{Stopwatch, figure};
use nros_safety::queue::{Queue, storage_words};
use nros_safety::runtime::{Publisher, SharedPublisher, Subscriber, Worker};
use nros_safety::supervision::{Metrics, StateMachine, Watched};
use nros_safety::time::SystemClock;
use nros_safety::{Message, Source, Validate, attachment, frame};
use std::hint::black_box;
use std::sync::mpsc;
use std::time::{Duration, Instant};

fn sender() -> frame::Sender {
    frame::Sender::new(&Default::default())
}

fn discard(message: Message) -> Result<(), ()> {
    black_box(message);
    Ok(())
}

/// The Rust side of a case that `native/features.cpp` has for C and C++.
fn in_rust(stopwatch: &mut Stopwatch, case: &str, messages: &mut Messages) -> f64 {
    let (mut tx, mut rx) = (sender(), frame::Receiver::new(&Default::default()).unwrap());
    messages.cycle(messages.slices.len() as u64, |bytes, _| tx.protect(bytes, 0).unwrap());
    let metrics = Metrics::new("bench").unwrap();
    macro_rules! time {
        ($visit:expr) => {
            stopwatch.time(&format!("rust {case}"), |calls| messages.cycle(calls, $visit))
        };
    }
    macro_rules! subscribe {
        ($clock:expr, $is_supervised:expr) => {{
            let mut subscriber = Subscriber::with_clock(rx, (), &metrics, $clock).unwrap();
            if $is_supervised {
                subscriber = subscriber.with_watchdog(1 << 40, Watched::AnySender).unwrap();
                subscriber =
                    subscriber.with_state_machine(StateMachine::new(&Default::default()).unwrap());
            }
            time!(|bytes, first| {
                if first {
                    subscriber.receiver_mut().reset();
                }
                assert!(black_box(&subscriber.deliver((&*bytes).into())).verdict.is_valid());
            })
        }};
    }
    match case {
        "protect frame" => time!(|bytes, _| tx.protect(bytes, 0).unwrap()),
        "validate frame" => time!(|bytes, first| {
            if first {
                rx.reset();
            }
            assert!(black_box(&rx.validate(bytes, 0)).is_valid());
        }),
        "publish" => {
            let publisher = SharedPublisher::new(Publisher::new(tx, discard, vec![0; 8192]));
            time!(|bytes, _| assert!(publisher.publish(bytes).is_ok()))
        }
        "subscribe" => subscribe!(SystemClock, false),
        "supervise" => subscribe!(SystemClock, true),
        "constant" => subscribe!(|| 1, true),
        "queue" => {
            let mut storage = vec![0; storage_words(4, 4096)];
            let mut queue = Queue::new(&mut storage, 4, 4096).unwrap();
            let (mut producer, mut consumer) = queue.split();
            time!(|bytes, _| assert!(producer.push(bytes).is_ok() && consumer.pop(bytes).is_ok()))
        }
        _ => {
            let mut text = [0; 4096];
            time!(|_, _| assert!(black_box(metrics.snapshot().to_json(&mut text)).is_ok()))
        }
    }
}

pub fn interfaces(stopwatch: &mut Stopwatch, native: &Native) {
    let cases = [
        ("protect", "protect frame"),
        ("validate", "validate frame"),
        ("publish for many threads, on the system clock", "publish"),
        ("subscriber with metrics, on the system clock", "subscribe"),
        ("the same with watchdog and state machine", "supervise"),
        ("the same with constant clocks", "constant"),
        ("queue push and pop, one thread", "queue"),
        ("snapshot and JSON", "json"),
    ];
    stopwatch.table(
        "Each interface, ns for a frame of 64 B / 3,001 B",
        &["Call", "Rust", "C, static", "C, shared", "C++, static"],
    );
    for (label, case) in cases {
        let [small, large] = [64, 3001].map(|len| {
            let messages = &mut Messages::hot(len);
            [
                in_rust(stopwatch, case, messages),
                native.with_static.time(stopwatch, &format!("c {case}"), messages),
                native.with_shared.time(stopwatch, &format!("c {case}"), messages),
                native.with_static.time(stopwatch, &format!("cpp {case}"), messages),
            ]
        });
        stopwatch.row(
            label,
            small
                .iter()
                .zip(large)
                .map(|(&small, large)| format!("{} / {}", figure(small), figure(large))),
        );
    }
}

/// A C subscriber's locks need atomic steps only once two threads have used it.
pub fn turns(stopwatch: &mut Stopwatch, native: &Native) {
    stopwatch.table(
        "A supervised C subscriber with constant clocks, ns for a frame of 64 B",
        &["Threads", "Deliver", "Take"],
    );
    for (label, cases) in [
        ("the process has one", ["c constant", "c take"]),
        ("it has several, and one uses the subscriber", ["c constant beside", "c take beside"]),
        ("another has asked for its health", ["c constant shared", "c take shared"]),
    ] {
        let mut time = |case| native.with_static.time(stopwatch, case, &mut Messages::hot(64));
        let times = cases.map(|case| figure(time(case)));
        stopwatch.row(label, times);
    }
}

pub fn senders(stopwatch: &mut Stopwatch, _: &Native) {
    stopwatch.table(
        "Validating a 64 B attachment from Rust, ns by number of senders",
        &["Table", "1", "10", "100", "1,000"],
    );
    for (label, spare_percent) in [("a fifth free", 25), ("full", 0)] {
        let times = [1, 10, 100, 1000].map(|count| {
            let mut random = fastrand::Rng::with_seed(3);
            let mut senders: Vec<_> = (0..count)
                .map(|_| attachment::Sender::new(random.u128(..).to_ne_bytes()))
                .collect();
            let mut table = vec![Source::VACANT; count + count * spare_percent / 100];
            let mut receiver =
                attachment::Receiver::with_sources(&Default::default(), &mut table).unwrap();
            let payload = [7; 64];
            figure(stopwatch.time_custom("senders", |calls| {
                let batches = (0..calls).step_by(500).map(|done| (calls - done).min(500));
                batches
                    .map(|len| {
                        let sides: Vec<_> = (0..len)
                            .map(|_| senders[random.usize(..count)].protect(&payload, 0).unwrap())
                            .collect();
                        let start = Instant::now();
                        assert!(sides.iter().all(|side| {
                            black_box(&receiver.validate(&payload, side, 0)).is_valid()
                        }));
                        start.elapsed()
                    })
                    .sum()
            }))
        });
        stopwatch.row(label, times);
    }
}

pub fn adapters(stopwatch: &mut Stopwatch, native: &Native) {
    let title = "One message through a middleware in one process: ns unprotected, ns protected, and the ratio";
    stopwatch.table(title, &["Middleware", "64 B", "4 KiB", "1 MiB"]);
    for middleware in ["zenoh", "cyclonedds"] {
        let cells = [64, 4096, 1 << 20].map(|len| {
            let messages = &mut Messages::hot(len);
            match ["bare", "protected"].map(|how| {
                native.with_static.try_time(stopwatch, &format!("{middleware} {how}"), messages)
            }) {
                [Some(bare), Some(protected)] => format!(
                    "{}, {} ({})",
                    figure(bare),
                    figure(protected),
                    figure(protected / bare)
                ),
                _ => "not installed".to_owned(),
            }
        });
        stopwatch.row(middleware, cells);
    }
}

pub fn worker(stopwatch: &mut Stopwatch, _: &Native) {
    let (written, arrivals) = mpsc::sync_channel(1);
    let channel_written = written.clone();
    let wire = move |_: Message| written.send(Instant::now());
    let worker = Worker::new(Publisher::new(sender(), wire, [0; 128]), 0, 64, |_, _| ()).unwrap();
    worker.start();
    let (wake, woken) = mpsc::sync_channel(1);
    std::thread::spawn(move || {
        woken.iter().try_for_each(|()| channel_written.send(Instant::now()))
    });

    let mut latency = |name, send: &dyn Fn()| {
        stopwatch.time_custom(name, |calls| {
            let once = |_| {
                // Long enough for the other thread to fall asleep.
                std::thread::sleep(Duration::from_micros(20));
                let start = Instant::now();
                send();
                arrivals.recv().unwrap() - start
            };
            (0..calls).map(once).sum()
        })
    };
    let ours = latency("worker", &|| worker.enqueue(&[7; 64]).unwrap());
    let channel = latency("channel", &|| wake.send(()).unwrap());
    stopwatch.table(
        "From enqueue to write, with the worker asleep",
        &["Bytes", "worker, ns", "waking a thread through std's channel, ns", "ratio"],
    );
    stopwatch.row("64", [ours, channel, ours / channel].map(figure));
}
