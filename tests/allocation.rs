//! Once the objects exist, no message allocates, on the thread that enqueues or on the worker's.

use nros_safety::runtime::{Publisher, Subscriber, Worker};
use nros_safety::supervision::{Event, Metrics, StateMachine, Watched};
use nros_safety::{Message, Status, frame};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

thread_local! {
    /// The test harness's own thread allocates whenever it gets to run.
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
}

struct Counting(AtomicUsize);

// SAFETY: every call goes on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(IS_WATCHED.get().into(), SeqCst);
        // SAFETY: passed on to the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATIONS: Counting = Counting(AtomicUsize::new(0));

#[test]
fn the_whole_way_of_a_message_allocates_nothing() {
    IS_WATCHED.set(true);
    let config = frame::Config::default();
    let metrics: &Metrics = Box::leak(Box::new(Metrics::new("brake").unwrap()));
    let mut subscriber = Subscriber::new(frame::Receiver::new(&config).unwrap(), (), metrics)
        .and_then(|subscriber| subscriber.with_watchdog(1 << 40, Watched::AnySender))
        .unwrap()
        .with_state_machine(StateMachine::new(&Default::default()).unwrap())
        .with_events(|event: &Event| {
            assert!(matches!(
                event.kind,
                Status::SequenceGap | Status::StateChanged | Status::LivenessChanged
            ))
        });
    let wire = move |message: Message| {
        IS_WATCHED.set(true);
        if message.data[18] == 5 { Err(()) } else { Ok(_ = subscriber.deliver(message)) }
    };
    let worker =
        Worker::new(Publisher::new(frame::Sender::new(&config), wire, [0; 32]), 0, 1, |_, _| ())
            .unwrap();
    let round = || {
        worker.start();
        (0..10).for_each(|byte| worker.enqueue(&[byte]).unwrap());
        worker.stop().unwrap();
        metrics.snapshot().to_json(&mut [0; 4096]).unwrap();
    };

    // The first round lets the worker's thread finish starting, and marks it.
    round();
    let before = ALLOCATIONS.0.load(SeqCst);
    (0..1_000).for_each(|_| round());
    assert_eq!(ALLOCATIONS.0.load(SeqCst), before);
    assert!(before > 0 && metrics.snapshot().usable == 9 * 1_001 && worker.stats().failed == 1_001);
}
