//! The worker: each accepted message is delivered or reported, exactly once.

use crate::wait_until;
use nros_safety::runtime::{Failure, PublishError, Publisher, Worker, WorkerStats};
use nros_safety::{Error, Message, Verdict, frame};
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::Duration;

fn sender() -> frame::Sender {
    frame::Sender::new(&Default::default())
}

/// A transport that validates each frame and passes on its verdict and payload.
fn checking(
    mut then: impl FnMut(Verdict, &[u8]) -> Result<(), ()>,
) -> impl FnMut(Message) -> Result<(), ()> {
    let mut receiver = frame::Receiver::new(&Default::default()).unwrap();
    move |message| then(receiver.validate(message.data, 0), &message.data[18..])
}

#[test]
fn four_producers_a_failing_transport_and_a_stop_in_mid_flight() {
    for round in 0..5 {
        let outcomes = Arc::new(Mutex::new(Vec::new()));
        let (delivered, reported, mut last_stamp) = (outcomes.clone(), outcomes.clone(), 0);
        let wire = checking(move |verdict, payload| {
            let in_order = verdict.is_valid()
                && verdict.timestamp_ns >= std::mem::replace(&mut last_stamp, verdict.timestamp_ns);
            match verdict.counter % 50 {
                7 => Err(()),
                13 => std::panic::resume_unwind(Box::new("transport")),
                _ => {
                    delivered.lock().unwrap().push((payload.to_vec(), in_order));
                    Ok(())
                }
            }
        });
        let on_failure = move |failure, payload: &[u8]| {
            let foreseen = matches!(
                failure,
                Failure::Panic(_) | Failure::Publish(PublishError::Transport { .. })
            );
            reported.lock().unwrap().push((payload.to_vec(), foreseen));
        };
        let worker =
            Worker::new(Publisher::new(sender(), wire, [0; 32]), 16, 8, on_failure).unwrap();
        worker.start();

        let mut accepted: Vec<Vec<u8>> = std::thread::scope(|scope| {
            let worker = &worker;
            let producers = [0, 1, 2, 3].map(|producer: u32| {
                scope.spawn(move || {
                    let mut accepted = Vec::new();
                    loop {
                        let payload =
                            [producer.to_be_bytes(), (accepted.len() as u32).to_be_bytes()]
                                .concat();
                        match worker.enqueue(&payload) {
                            Ok(()) => accepted.push(payload),
                            Err(Error::QueueFull) => std::thread::yield_now(),
                            Err(error) => return (error == Error::Stopped).then_some(accepted),
                        }
                    }
                })
            });
            wait_until(|| worker.stats().accepted > 200 + 100 * round);
            let second_stop = scope.spawn(|| worker.stop());
            assert_eq!((worker.stop(), second_stop.join().unwrap()), (Ok(()), Ok(())));
            producers.into_iter().flat_map(|producer| producer.join().unwrap().unwrap()).collect()
        });

        let (stats, outcomes) = (worker.stats(), outcomes.lock().unwrap());
        assert!(outcomes.iter().all(|&(_, as_expected)| as_expected));
        // A stable sort by producer keeps each one's own order.
        let mut finished: Vec<_> = outcomes.iter().map(|(payload, _)| payload.clone()).collect();
        finished.sort_by_key(|payload| payload[3]);
        accepted.sort();
        assert_eq!(finished, accepted);
        assert_eq!(
            (stats.accepted, stats.delivered + stats.failed, stats.pending),
            (accepted.len() as u64, stats.accepted, 0)
        );
        assert!(stats.failed >= 8);
    }
}

#[test]
fn age_counts_from_the_enqueue_and_a_refusal_uses_no_counter() {
    static NOW_NS: AtomicI64 = AtomicI64::new(0);
    let (sent, written) = mpsc::channel();
    let wire = checking(move |verdict, _| {
        sent.send((verdict.counter, verdict.timestamp_ns)).map_err(drop)
    });
    let publisher = Publisher::with_clock(sender(), wire, [0; 32], || NOW_NS.fetch_add(10, SeqCst));
    let worker = Worker::new(publisher, 2, 4, |_, _| ()).unwrap();
    let outcomes =
        [&b"a"[..], b"large", b"four", b"c"].map(|payload| worker.enqueue(payload).err());
    assert_eq!(outcomes, [None, Some(Error::MessageTooLarge), None, Some(Error::QueueFull)]);
    assert_eq!(
        worker.stats(),
        WorkerStats {
            accepted: 2,
            refused: 2,
            pending: 2,
            high_water_mark: 2,
            ..Default::default()
        }
    );

    NOW_NS.store(1_000, SeqCst);
    assert_eq!([worker.stop(), worker.stop()], [Ok(()); 2], "stop delivers, also without a start");
    assert_eq!(written.try_iter().collect::<Vec<_>>(), [(1, 0), (2, 10)]);
    assert_eq!(worker.enqueue(b"d"), Err(Error::Stopped));

    worker.start();
    worker.start();
    for (counter, stamp_ns) in [(3, 1_000), (4, 1_010)] {
        // Time for the thread to fall asleep, so that the enqueue has to wake it.
        std::thread::sleep(Duration::from_millis(5));
        worker.enqueue(b"e").unwrap();
        assert_eq!(written.recv_timeout(Duration::from_secs(60)), Ok((counter, stamp_ns)));
    }
    assert_eq!(worker.into_publisher().unwrap().publish(b"f").unwrap().counter, 5);
}

#[test]
fn what_a_timed_stop_leaves_is_delivered_later_or_reported() {
    for ending in ["drop", "stop", "start"] {
        let ((log, logged), (open, gate)) = (mpsc::channel(), mpsc::channel::<()>());
        let failures = log.clone();
        let wire = checking(move |_, payload| {
            log.send(("written", payload[0])).unwrap();
            gate.recv().or(Ok(()))
        });
        let on_failure = move |failure, payload: &[u8]| {
            failures
                .send((
                    if matches!(failure, Failure::Abandoned) { "abandoned" } else { "failed" },
                    payload[0],
                ))
                .unwrap();
        };
        let worker =
            Worker::new(Publisher::new(sender(), wire, [0; 32]), 0, 1, on_failure).unwrap();
        (0..3).for_each(|byte| worker.enqueue(&[byte]).unwrap());
        worker.start();
        assert_eq!(logged.recv_timeout(Duration::from_secs(60)), Ok(("written", 0)));
        assert_eq!(worker.stop_within(Duration::from_millis(5)), Ok(3));
        drop(open);
        wait_until(|| worker.stats().delivered == 1);
        match ending {
            "stop" => worker.stop().unwrap(),
            "start" => worker.start(),
            _ => {}
        }
        drop(worker);
        let fate = if ending == "drop" { "abandoned" } else { "written" };
        assert_eq!(logged.try_iter().collect::<Vec<_>>(), [(fate, 1), (fate, 2)]);
    }
}

#[test]
fn dropping_a_worker_delivers_what_it_accepted() {
    let (sent, written) = mpsc::channel();
    let wire = checking(move |verdict, _| sent.send(verdict.counter).map_err(drop));
    let worker = Worker::new(Publisher::new(sender(), wire, [0; 32]), 0, 1, |_, _| ()).unwrap();
    assert_eq!((0..70).filter(|_| worker.enqueue(b"x").is_ok()).count(), 64);
    drop(worker);
    assert_eq!(written.try_iter().count(), 64);
}

#[test]
fn a_callback_cannot_stop_its_own_worker_or_kill_it() {
    type Stop = Box<dyn Fn() -> Result<(), Error> + Send + Sync>;
    let stop: Arc<OnceLock<Stop>> = Arc::default();
    let (theirs, (sent, outcomes)) = (stop.clone(), mpsc::channel());
    let on_failure = move |_, _: &[u8]| {
        sent.send(theirs.get().unwrap()()).unwrap();
        std::panic::resume_unwind(Box::new("callback"));
    };
    let worker = Arc::new(
        Worker::new(Publisher::new(sender(), checking(|_, _| Err(())), [0; 32]), 0, 1, on_failure)
            .unwrap(),
    );
    let weak = Arc::downgrade(&worker);
    stop.get_or_init(|| Box::new(move || weak.upgrade().unwrap().stop()));
    (0..2).for_each(|_| worker.enqueue(b"x").unwrap());
    worker.stop().unwrap();
    assert_eq!(
        (outcomes.try_iter().collect::<Vec<_>>(), worker.stats().failed),
        (vec![Err(Error::Busy); 2], 2)
    );
}

#[test]
fn a_queue_that_cannot_be_made_is_refused() {
    let error = |depth, max_len| {
        Worker::new(
            Publisher::new(sender(), checking(|_, _| Ok(())), []),
            depth,
            max_len,
            |_, _| (),
        )
        .err()
    };
    assert_eq!(error(1, usize::MAX), Some(Error::BadQueueMaxLen));
    assert_eq!(error(usize::MAX, 1), Some(Error::BadDepth));
    assert_eq!(error(1 << 30, nros_safety::MAX_MESSAGE_LEN - 8), Some(Error::OutOfResources));
}

#[test]
fn a_stop_returns_although_a_start_keeps_the_queue_busy() {
    let ((entered, inside), (open, gate)) = (mpsc::channel(), mpsc::channel());
    let wire = checking(move |verdict, _| {
        entered.send(verdict.counter).unwrap();
        gate.recv().or(Ok(()))
    });
    let worker = Worker::new(Publisher::new(sender(), wire, [0; 32]), 0, 1, |_, _| ()).unwrap();
    (0..2).for_each(|_| worker.enqueue(b"x").unwrap());
    std::thread::scope(|scope| {
        let stop = scope.spawn(|| worker.stop());
        assert_eq!(inside.recv(), Ok(1));
        worker.start();
        worker.enqueue(b"y").unwrap();
        open.send(()).unwrap();
        assert_eq!(inside.recv(), Ok(2));
        // Time for the stop to see that one message remains, and to wait again.
        std::thread::sleep(Duration::from_millis(20));
        open.send(()).unwrap();
        // The third write does not end before the stop has.
        wait_until(|| stop.is_finished());
        drop(open);
    });
}

#[test]
fn a_stop_that_ran_out_of_time_abandons_nothing_after_a_start_that_overlapped_it() {
    let ((entered, inside), (open, gate)) = (mpsc::channel(), mpsc::channel::<()>());
    let wire = checking(move |_, _| entered.send(()).map_err(drop).and(gate.recv().or(Ok(()))));
    let worker = Worker::new(Publisher::new(sender(), wire, [0; 32]), 0, 1, |_, _| ()).unwrap();
    (0..50).for_each(|_| worker.enqueue(b"x").unwrap());
    std::thread::scope(|scope| {
        scope.spawn(|| worker.stop_within(Duration::from_millis(100)));
        wait_until(|| worker.enqueue(b"too long") == Err(Error::Stopped));
        worker.start();
    });
    // The first write ends only once the worker is being dropped.
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(20));
        drop(open);
    });
    drop(worker);
    assert_eq!(inside.try_iter().count(), 50);
}
