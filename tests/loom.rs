//! Every interleaving of the queue's two ends:
//! `RUSTFLAGS="--cfg loom" cargo test --release --test loom`.
#![cfg(loom)]

use loom::thread;
use nros_safety::queue::{Consumer, Producer, Queue, storage_words};
use std::ops::ControlFlow;

/// Runs both ends, each of which gives the bytes that it moved. What went in must come out, during
/// the run or after it, and the counts must agree.
fn explore(
    depth: usize,
    produce: fn(&mut Producer) -> Vec<u8>,
    consume: fn(&mut Consumer) -> Vec<u8>,
) {
    loom::model(move || {
        let storage = Vec::leak(vec![0; storage_words(depth, 1)]);
        let queue = Box::leak(Box::new(Queue::new(storage, depth, 1).unwrap()));
        let (mut producer, mut consumer) = queue.split();
        let consuming = thread::spawn(move || (consume(&mut consumer), consumer));
        let accepted = produce(&mut producer);
        let (mut received, mut consumer) = consuming.join().unwrap();

        let stats = consumer.stats();
        assert_eq!(stats.len as usize, accepted.len() - received.len());
        assert!((stats.len.max(1)..=stats.depth).contains(&stats.high_water_mark));
        assert_eq!(stats.refused > 0, accepted.len() < 4);
        received.extend(pop(&mut consumer));
        assert_eq!(received, accepted);
    });
}

fn push(producer: &mut Producer) -> Vec<u8> {
    (1..=4).filter(|&byte| producer.push(&[byte]).is_ok()).collect()
}

fn pop(consumer: &mut Consumer) -> Vec<u8> {
    (0..3).filter_map(|_| Some(consumer.pop(&mut [0]).ok()?[0])).collect()
}

#[test]
fn copies_through_one_slot_and_two() {
    explore(1, push, pop);
    explore(2, push, pop);
}

#[test]
fn loans() {
    let reserve = |producer: &mut Producer| {
        let write = |&byte: &u8| {
            producer.reserve(1).is_ok_and(|mut room| {
                room[0] = byte;
                room.commit(1).is_ok()
            })
        };
        (1..=4).filter(write).collect()
    };
    let peek = |consumer: &mut Consumer| {
        let read = |_| consumer.peek().ok().map(|message| (message[0], message.release()).0);
        (0..3).filter_map(read).collect()
    };
    explore(1, reserve, peek);
}

#[test]
fn batches() {
    let push = |producer: &mut Producer| {
        [[[1], [2]], [[3], [4]]]
            .iter()
            .flat_map(|batch| batch[..producer.push_batch(batch).0].concat())
            .collect()
    };
    let pop = |consumer: &mut Consumer| {
        let mut received = Vec::new();
        for _ in 0..2 {
            consumer.pop_batch(2, |message| {
                received.push(message[0]);
                ControlFlow::Continue(())
            });
        }
        received
    };
    explore(3, push, pop);
}
