//! Replays that reach back across a sender's earlier accidents.

use crate::common::link::{MS, SECOND, T0};
use nros_safety::frame::{Config, HEADER_LEN, Receiver, Sender};
use std::ops::RangeInclusive;

const PERIOD: i64 = 2 * MS;

struct Link {
    receiver: Receiver<'static>,
    now_ns: i64,
}

impl Link {
    fn new() -> Self {
        Self { receiver: Receiver::new(&Config::default()).unwrap(), now_ns: T0 }
    }

    /// Delivers a piece of the run that began at `boot_ns`, and counts what was usable.
    fn usable(&mut self, counters: RangeInclusive<u32>, boot_ns: i64, interval_ns: i64) -> usize {
        let deliver = |&counter: &u32| {
            let (mut sender, mut frame) = (Sender::new(&Config::default()), [0; HEADER_LEN]);
            sender.set_counter(counter);
            sender.protect(&mut frame, boot_ns + i64::from(counter) * PERIOD).unwrap();
            self.now_ns += interval_ns;
            self.receiver.validate(&frame, self.now_ns).is_usable()
        };
        counters.filter(deliver).count()
    }
}

#[test]
fn a_loop_of_calendar_stamps_stays_refused_when_a_clock_that_was_set_back_catches_up_with_it() {
    let mut link = Link::new();
    assert_eq!(link.usable(1..=500, T0, PERIOD), 500);
    assert_eq!(link.usable(501..=600, T0 - 2 * SECOND, PERIOD), 100);
    link.now_ns += SECOND;
    assert_eq!(link.usable(1..=100, link.now_ns - 2 * SECOND, PERIOD), 100);
    for _ in 0..20 {
        link.now_ns += 100 * MS;
        assert_eq!(link.usable(401..=500, T0, PERIOD / 10), 0);
    }
}

#[test]
fn a_slow_path_that_goes_through_a_reboot_again_is_not_a_second_reboot() {
    let mut link = Link::new();
    assert_eq!(link.usable(1..=2_000, 0, PERIOD), 2_000);
    assert_eq!(link.usable(1..=60, MS, PERIOD), 56);
    assert_eq!(link.usable(1_950..=2_000, 0, PERIOD) + link.usable(1..=60, MS, PERIOD), 0);
    assert_eq!(link.usable(61..=100, MS, PERIOD), 40);
}

#[test]
fn a_copy_with_a_calendar_stamp_is_refused_even_as_the_next_counter() {
    let mut link = Link::new();
    let later_ns = T0 + SECOND / 2;
    link.now_ns = later_ns;
    assert_eq!(link.usable(5..=7, later_ns, PERIOD), 3);
    // Delayed messages of two runs that the receiver has not seen.
    assert_eq!(link.usable(8..=8, T0, 0) + link.usable(2..=4, T0 + 100 * MS, 0), 4);
    assert_eq!(link.usable(5..=7, later_ns, 0), 0);
}
