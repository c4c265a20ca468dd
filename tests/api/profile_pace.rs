//! After a timeout, only their pace tells a profile's live frames from a backlog.

use crate::common::link::{MS, SECOND};
use crate::common::profiles::profile;
use nros_safety::autosar;
use nros_safety::channel::{Channel, Supervision};

const PERIOD: i64 = 10 * MS;
const WATCH: Supervision = Supervision { timeout_ns: 35 * MS as u64, ..Supervision::NONE };

/// Sends `count` frames at an interval, and says how many were released. `is_lost` drops them.
type Send<'a> = &'a mut dyn FnMut(usize, i64, bool) -> usize;
const LOST: bool = true;
const HEARD: bool = false;

fn after_a_healthy_start(story: impl FnOnce(Send)) {
    let config = profile("5").config(8);
    let mut channel = Channel::new(autosar::ends(&config).unwrap(), &WATCH, 0).unwrap();
    let mut now_ns = 0;
    let mut send = |count, interval_ns, is_lost: bool| {
        let cycle = |_: &_| {
            now_ns += interval_ns;
            let (mut bytes, mut side) = ([7; 8], [0; _]);
            let message = channel.send(&mut bytes, &mut side, now_ns).unwrap().message;
            !is_lost && channel.receive(message, now_ns, now_ns).payload().is_some()
        };
        (0..count).filter(cycle).count()
    };
    assert_eq!(send(100, PERIOD, HEARD), 100);
    story(&mut send);
}

#[test]
fn losses_and_hiccups_before_an_outage_do_not_lengthen_it() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        after_a_healthy_start(|send| {
            for _ in 0..random.usize(1..10) {
                send(random.usize(2..20), PERIOD, HEARD);
                match random.bool() {
                    true => send(1, PERIOD, LOST),
                    false => send(1, random.i64(PERIOD..2 * PERIOD), HEARD),
                };
            }
            send(random.usize(2..20), PERIOD, HEARD);
            send(random.usize(5..3_000), PERIOD, LOST);
            assert!(send(100, PERIOD, HEARD) >= 92, "seed {seed}");
        });
    }
}

#[test]
fn a_pause_of_the_reader_behind_a_tripped_watchdog_releases_no_backlog() {
    for pause_ns in [16 * MS, 25 * MS, 60 * MS, SECOND] {
        after_a_healthy_start(|send| {
            let released =
                send(1, SECOND, HEARD) + send(1, pause_ns, HEARD) + send(90, 2_000, HEARD);
            assert_eq!(released, 0, "{pause_ns}");
            assert!(send(20, PERIOD, HEARD) >= 12);
        });
    }
}
