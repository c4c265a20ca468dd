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

/// Keeps each thread's own data off the other's cache lines.
#[repr(align(128))]
struct Apart<T>(T);

/// Each closure gets how many messages are left, and gives how many it moved.
fn time(
    stopwatch: &mut Stopwatch,
    name: &str,
    push: impl FnMut(usize) -> usize + Send,
    pop: impl FnMut(usize) -> usize,
) -> f64 {
    let (push, pop) = (&mut Apart(push), &mut Apart(pop));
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
            scope.spawn(|| repeat(calls as usize * BURST, &mut push.0));
            repeat(calls as usize * BURST, &mut pop.0);
        });
    }) / BURST as f64
}

/// rtrb, then ours from Rust and from C, each singly and in batches.
fn round(stopwatch: &mut Stopwatch, native: &Native) -> [f64; 5] {
    let (mut producer, mut consumer) = rtrb::RingBuffer::new(DEPTH);
    let rtrb = time(
        stopwatch,
        "rtrb",
        move |_| producer.push(*black_box(&MESSAGE)).is_ok().into(),
        move |_| consumer.pop().map(|message| _ = black_box(&message)).is_ok().into(),
    );

    let mut storage = vec![0; storage_words(DEPTH, MESSAGE.len())];
    let queue = &mut Apart(Queue::new(&mut storage, DEPTH, MESSAGE.len()).unwrap()).0;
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

    [rtrb, single, batched, c_single, c_batched]
}

/// The cores that the threads get, and so the cost of a cache line, vary from moment to moment.
pub fn between_threads(stopwatch: &mut Stopwatch, native: &Native) {
    // The times depend on where the two cores lie, so only those taken together may be compared.
    stopwatch.counts_earlier_rounds = false;
    let rounds = [(); 7].map(|()| round(stopwatch, native));
    let spread = |case: usize| {
        let mut ratios = rounds.map(|times| times[0] / times[case]);
        ratios.sort_by(f64::total_cmp);
        format!("{} ({} to {})", figure(ratios[3]), figure(ratios[0]), figure(ratios[6]))
    };
    let title = "The queue between two threads, 64 B: throughput against rtrb's, median and range of 7 rounds";
    stopwatch.table(title, &["Interface", "one at a time", "batches of 32"]);
    stopwatch.row("Rust", [1, 2].map(spread));
    stopwatch.row("C", [3, 4].map(spread));
}
