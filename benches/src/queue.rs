//! 64-byte messages from one thread to another.

use crate::messages::Messages;
use crate::native::Native;
use crate::stopwatch::{Stopwatch, figure};
use nros_safety::queue::{Queue, storage_words};
use std::hint::{black_box, spin_loop};
use std::ops::ControlFlow;

const DEPTH: usize = 1024;
const BATCH: usize = 32;
/// Messages for each of criterion's calls, here and in C, so that starting a thread does not count.
const BURST: usize = 100_000;
const MESSAGE: [u8; 64] = [7; 64];

/// Each closure gets how many messages are left, and gives how many it moved.
fn time(
    stopwatch: &mut Stopwatch,
    name: &str,
    mut push: impl FnMut(usize) -> usize + Send,
    mut pop: impl FnMut(usize) -> usize,
) -> f64 {
    fn repeat(mut left: usize, step: &mut impl FnMut(usize) -> usize) {
        while left > 0 {
            match step(left) {
                0 => spin_loop(),
                moved => left -= moved,
            }
        }
    }
    stopwatch.time(name, |calls| {
        std::thread::scope(|scope| {
            scope.spawn(|| repeat(calls as usize * BURST, &mut push));
            repeat(calls as usize * BURST, &mut pop);
        });
    }) / BURST as f64
}

pub fn between_threads(stopwatch: &mut Stopwatch, native: &Native) {
    let (mut producer, mut consumer) = rtrb::RingBuffer::new(DEPTH);
    let rtrb = time(
        stopwatch,
        "rtrb",
        move |_| producer.push(*black_box(&MESSAGE)).is_ok().into(),
        move |_| consumer.pop().map(|message| _ = black_box(&message)).is_ok().into(),
    );

    let mut storage = vec![0; storage_words(DEPTH, MESSAGE.len())];
    let mut queue = Queue::new(&mut storage, DEPTH, MESSAGE.len()).unwrap();
    let (mut producer, mut consumer) = queue.split();
    let mut buffer = [0; 64];
    let single = time(
        stopwatch,
        "rust queue",
        move |_| producer.push(black_box(&MESSAGE)).is_ok().into(),
        move |_| black_box(consumer.pop(&mut buffer)).is_ok().into(),
    );
    let (mut producer, mut consumer) = queue.split();
    let batched = time(
        stopwatch,
        "rust batches",
        move |left| producer.push_batch((0..left.min(BATCH)).map(|_| black_box(&MESSAGE))).0,
        move |_| {
            consumer.pop_batch(BATCH, |message| {
                buffer.copy_from_slice(message);
                black_box(&buffer);
                ControlFlow::Continue(())
            })
        },
    );
    let [c_single, c_batched] = ["c threads single", "c threads batched"].map(|case| {
        native.with_static.time(stopwatch, case, &mut Messages::hot(64)) / BURST as f64
    });

    let title = format!(
        "The queue between two threads, 64 B: ns, and throughput against rtrb's {} ns",
        figure(rtrb)
    );
    stopwatch.table(&title, &["Interface", "one at a time (1)", "batches of 32 (2)"]);
    for (interface, times) in [("Rust", [single, batched]), ("C", [c_single, c_batched])] {
        stopwatch.row(
            interface,
            times.map(|time| format!("{} ({})", figure(time), figure(rtrb / time))),
        );
    }
}
