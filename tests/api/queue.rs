//! The queue, against a `VecDeque` and between two threads.

use nros_safety::queue::{MAX_DEPTH, Queue, QueueStats, storage_words};
use nros_safety::{Error, MAX_MESSAGE_LEN};
use std::collections::VecDeque;
use std::ops::ControlFlow;

#[test]
fn every_operation_agrees_with_a_model() {
    for (depth, max_len) in [(1, 0), (2, 1), (3, 8), (5, 13), (0, 9)] {
        let mut random = fastrand::Rng::with_seed(depth as u64);
        let mut storage = vec![0; storage_words(depth, max_len)];
        let mut queue = Queue::new(&mut storage, depth, max_len).unwrap();
        let (mut producer, mut consumer) = queue.split();
        let mut stats = QueueStats {
            depth: if depth == 0 { 64 } else { depth as u32 },
            ..QueueStats::default()
        };
        let mut model = VecDeque::<Vec<u8>>::new();

        for step in 0..6_000 {
            let messages: Vec<Vec<u8>> =
                (0..3).map(|_| vec![random.u8(..); random.usize(..=max_len + 1)]).collect();
            let mut admit = |message: &Vec<u8>| {
                let error = if message.len() > max_len {
                    Error::MessageTooLarge
                } else if model.len() == stats.depth as usize {
                    Error::QueueFull
                } else {
                    model.push_back(message.clone());
                    return Ok(());
                };
                stats.refused += 1;
                Err(error)
            };
            // Alternating phases fill and drain the queue.
            match random.usize(..3) + if random.u8(..4) < [1, 3][step / 1_000 % 2] { 0 } else { 3 }
            {
                0 => assert_eq!(producer.push(&messages[0]), admit(&messages[0])),
                1 => {
                    let mut count = 0;
                    let outcome =
                        messages.iter().try_for_each(|message| admit(message).map(|()| count += 1));
                    assert_eq!(producer.push_batch(&messages), (count, outcome));
                }
                2 => {
                    let message = &messages[0];
                    let written =
                        producer.reserve(message.len().max(max_len)).and_then(|mut room| {
                            assert_eq!(room.len(), max_len);
                            room[..message.len()].copy_from_slice(message);
                            room.commit(message.len())
                        });
                    assert_eq!(written, admit(message));
                }
                3 => {
                    let mut buffer = messages[0].clone();
                    let expected = match model.front() {
                        None => Err(Error::QueueEmpty),
                        Some(front) if front.len() > buffer.len() => Err(Error::BufferTooSmall),
                        Some(_) => Ok(model.pop_front().unwrap()),
                    };
                    assert_eq!(consumer.pop(&mut buffer).map(<[u8]>::to_vec), expected);
                }
                4 => {
                    let (most, wanted, mut taken) =
                        (random.usize(..4), random.usize(..4), Vec::new());
                    let count = consumer.pop_batch(most, |message| {
                        if taken.len() == wanted {
                            return ControlFlow::Break(());
                        }
                        taken.push(message.to_vec());
                        ControlFlow::Continue(())
                    });
                    assert_eq!(count, most.min(wanted).min(model.len()));
                    assert_eq!(taken, model.drain(..count).collect::<Vec<_>>());
                }
                _ => {
                    assert_eq!(consumer.peek().ok().as_deref(), model.front().map(Vec::as_slice));
                    if model.pop_front().is_some() {
                        consumer.peek().unwrap().release();
                    }
                }
            }
            stats.len = model.len() as u32;
            stats.high_water_mark = stats.high_water_mark.max(stats.len);
            assert_eq!((producer.stats(), consumer.stats()), (stats, stats));
        }
        assert_eq!(stats.high_water_mark, stats.depth);
    }
}

#[test]
fn a_commit_past_the_reservation_is_refused() {
    let mut storage = [0; storage_words(1, 8)];
    let mut queue = Queue::new(&mut storage, 1, 8).unwrap();
    assert_eq!(queue.split().0.reserve(4).unwrap().commit(5), Err(Error::MessageTooLarge));
    assert_eq!(queue.stats(), QueueStats { depth: 1, refused: 1, ..QueueStats::default() });
}

#[test]
fn storage_and_limits_are_checked() {
    assert_eq!(
        [storage_words(3, 9), storage_words(0, 0), storage_words(usize::MAX, 8)],
        [9, 64, usize::MAX]
    );
    let error = |depth, max_len| Queue::new(&mut [0; 8], depth, max_len).err();
    assert_eq!(error(3, 9), Some(Error::BufferTooSmall));
    assert_eq!(error(MAX_DEPTH, MAX_MESSAGE_LEN), Some(Error::BufferTooSmall));
    assert_eq!(error((1 << 30) + 1, 0), Some(Error::BadDepth));
    assert_eq!(error(1, MAX_MESSAGE_LEN + 1), Some(Error::BadQueueMaxLen));
}

#[test]
fn messages_cross_threads_whole_and_in_order() {
    let message = |index: usize| vec![index as u8; index % 41];
    let mut storage = [0; storage_words(7, 40)];
    let mut queue = Queue::new(&mut storage, 7, 40).unwrap();
    let (mut producer, mut consumer) = queue.split();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for index in 0..5_000 {
                crate::wait_until(|| producer.push(&message(index)).is_ok());
            }
        });
        for index in 0..5_000 {
            crate::wait_until(|| {
                consumer.pop(&mut [0; 40]).map(|popped| assert_eq!(popped, message(index))).is_ok()
            });
        }
    });
}
