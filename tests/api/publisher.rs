//! The publisher, in every format.

use crate::common::profiles::{PROFILES, receiver_expecting};
use nros_safety::runtime::{PublishError, Publisher, Receipt, SharedPublisher, Writer};
use nros_safety::{Error, Message, Protect, Validate, Verdict, attachment, autosar, frame};
use std::cell::Cell;

/// Publishes "brake" by copy and then in place, and checks what a receiver makes of both.
fn round_trip(sender: impl Protect, mut receiver: impl Validate, headroom: usize, first: Receipt) {
    let mut verdicts = Vec::new();
    let wire = |message: Message| {
        let mut verdict = Verdict::default();
        receiver.validate_message(message, 0, None, &mut verdict);
        assert!(verdict.is_valid() && verdict.payload(message.data) == Some(b"brake"), "{verdict}");
        verdicts.push(Receipt { counter: verdict.counter, timestamp_ns: verdict.timestamp_ns });
        Ok::<_, ()>(())
    };
    let mut publisher = Publisher::with_clock(sender, wire, vec![0xff; headroom + 5], || 42);
    let receipts = [
        publisher.publish(b"brake"),
        publisher.publish_in_place(&mut [&vec![0; headroom][..], b"brake"].concat()),
    ];
    let expected = [first, Receipt { counter: first.counter + 1, ..first }];
    assert_eq!((receipts, &verdicts[..]), (expected.map(Ok), &expected[..]));
}

#[test]
fn what_is_published_is_what_the_receiver_gets() {
    let (config, stamped) = (frame::Config::default(), Receipt { counter: 1, timestamp_ns: 42 });
    round_trip(frame::Sender::new(&config), frame::Receiver::new(&config).unwrap(), 18, stamped);
    round_trip(
        attachment::Sender::new([1; 16]),
        attachment::Receiver::new(&Default::default()).unwrap(),
        0,
        stamped,
    );
    for facts in PROFILES.iter().filter(|facts| facts.crc_bits > 8) {
        let config = autosar::Config { offset_bits: 16, ..facts.config(facts.header_len + 7) };
        let sender = autosar::Sender::new(&config).unwrap();
        round_trip(
            sender,
            receiver_expecting(&config, 0),
            facts.header_len + 2,
            Receipt { counter: 0, timestamp_ns: 0 },
        );
    }
}

#[test]
fn an_autosar_publisher_reads_no_clock_and_leaks_no_old_bytes() {
    let config = autosar::Config { offset_bits: 16, ..autosar::Config::new(autosar::PROFILE_06) };
    let wire = |message: Message| if message.data[..2] == [0, 0] { Ok(()) } else { Err(()) };
    let mut publisher = Publisher::with_clock(
        autosar::Sender::new(&config).unwrap(),
        wire,
        [0xff; 9],
        || -> i64 { panic!() },
    );
    assert!(publisher.publish(b"ok").is_ok());
}

#[derive(Default)]
struct Wire {
    fails: Cell<bool>,
    closes: Cell<u32>,
}

impl Writer for &Wire {
    type Error = &'static str;

    fn write(&mut self, _: Message) -> Result<(), &'static str> {
        if self.fails.get() { Err("unplugged") } else { Ok(()) }
    }

    fn close(&mut self) -> Result<(), &'static str> {
        self.closes.set(self.closes.get() + 1);
        Err("busy")
    }
}

#[test]
fn a_refusal_uses_no_counter_a_failed_write_does_and_stamps_never_fall() {
    let (wire, now_ns) = (Wire::default(), Cell::new(500));
    let mut publisher =
        Publisher::with_clock(frame::Sender::new(&Default::default()), &wire, [0; 20], || {
            now_ns.get()
        });
    assert_eq!(publisher.publish(b"abc"), Err(Error::BufferTooSmall.into()));
    assert_eq!(
        publisher.publish(&vec![0; frame::MAX_PAYLOAD_LEN + 1]),
        Err(Error::MessageTooLarge.into())
    );
    now_ns.set(nros_safety::time::TIME_UNKNOWN);
    assert_eq!(publisher.publish(b""), Err(Error::ClockFailed.into()));
    now_ns.set(100);
    wire.fails.set(true);
    let receipt = Receipt { counter: 1, timestamp_ns: 100 };
    assert_eq!(
        publisher.publish(b"ab"),
        Err(PublishError::Transport { error: "unplugged", receipt })
    );
    now_ns.set(99);
    wire.fails.set(false);
    assert_eq!(publisher.publish(b""), Ok(Receipt { counter: 2, timestamp_ns: 100 }));
    publisher.sender_mut().set_counter(9);
    assert_eq!(publisher.publish_at(b"", 101), Ok(Receipt { counter: 9, timestamp_ns: 101 }));

    assert_eq!([publisher.close(), publisher.close()], [Err("busy"), Ok(())]);
    assert_eq!((publisher.publish(b""), wire.closes.get()), (Err(Error::Closed.into()), 1));
}

#[test]
fn messages_from_many_threads_leave_in_order() {
    let mut receiver = frame::Receiver::new(&Default::default()).unwrap();
    let mut last = Verdict::default();
    let wire = |message: Message| {
        let verdict = receiver.validate(message.data, 0);
        let in_order = verdict.is_valid() && verdict.timestamp_ns >= last.timestamp_ns;
        last = verdict;
        if in_order { Ok(()) } else { Err(()) }
    };
    let publisher = SharedPublisher::new(Publisher::new(
        frame::Sender::new(&Default::default()),
        wire,
        [0; 32],
    ));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..2_000).for_each(|_| assert!(publisher.publish(b"brake").is_ok())));
        }
    });
    assert_eq!(last.counter, 8_000);
}
