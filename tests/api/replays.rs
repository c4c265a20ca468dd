//! Replays that reach back across a sender's earlier accidents.

use crate::common::link::{self, MS, SECOND, T0};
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
    assert_eq!(link.usable(15..=17, later_ns, PERIOD), 3);
    // Delayed messages of two runs that the receiver has not seen.
    assert_eq!(link.usable(18..=18, T0, 0) + link.usable(2..=14, T0 + 100 * MS, 0), 14);
    assert_eq!(link.usable(15..=17, later_ns, 0), 0);
}

#[test]
fn a_slow_path_that_brings_the_lost_first_messages_of_a_reboot_is_not_a_second_reboot() {
    for first_boot_ns in [0, T0] {
        let mut link = Link::new();
        assert_eq!(link.usable(1..=2_000, first_boot_ns, PERIOD), 2_000);
        link.now_ns += 30 * PERIOD;
        assert_eq!(link.usable(31..=60, MS, PERIOD), 26);
        let old = link.usable(1_950..=2_000, first_boot_ns, PERIOD);
        assert_eq!(old + link.usable(1..=60, MS, PERIOD), 0);
        assert_eq!(link.usable(61..=100, MS, PERIOD), 40);
    }
}

#[test]
fn a_real_reboot_at_that_moment_is_refused_until_it_differs_from_the_first_message_heard() {
    let mut link = Link::new();
    assert_eq!(link.usable(1..=2_000, 0, PERIOD), 2_000);
    link.now_ns += 30 * PERIOD;
    assert_eq!(link.usable(31..=60, MS, PERIOD), 26);
    assert_eq!(link.usable(1_950..=2_000, 0, PERIOD) + link.usable(1..=30, MS / 2, PERIOD), 0);
    assert_eq!(link.usable(31..=100, MS / 2, PERIOD), 70);
}

#[test]
fn a_former_run_that_is_rushed_from_the_next_counter_on_gets_less_than_a_second_ahead() {
    for interval_ns in [0, PERIOD / 10, PERIOD / 2] {
        let mut link = Link::new();
        assert_eq!(link.usable(1..=5_000, 0, PERIOD), 5_000);
        assert_eq!(link.usable(1..=1_000, -MS, PERIOD), 996);
        let usable = link.usable(1_001..=5_000, 0, interval_ns) as i64;
        assert!(usable * (PERIOD - interval_ns) < SECOND, "{usable} at {interval_ns} ns");
    }
}

#[test]
fn a_clock_that_runs_two_percent_fast_along_a_former_run_costs_nothing() {
    let mut link = Link::new();
    assert_eq!(link.usable(1..=100_000, 0, PERIOD - PERIOD / 50), 100_000);
    assert_eq!(link.usable(1..=100_000, -MS, PERIOD - PERIOD / 50), 99_996);
}

#[test]
fn a_former_run_at_its_own_pace_from_the_next_counter_on_is_no_leap_of_the_clock() {
    let mut link = Link::new();
    assert_eq!(link.usable(1..=5_000, 0, PERIOD), 5_000);
    assert_eq!(link.usable(1..=1_000, 10 * SECOND, PERIOD), 1_000);
    assert_eq!(link.usable(1_001..=5_000, 0, PERIOD), 0);
}

#[test]
fn a_correction_onto_the_calendar_times_of_a_former_run_is_refused_until_it_has_left_them() {
    // The correction sets the clock back, since the receiver's was set back too.
    let mut link = Link::new();
    assert_eq!(link.usable(1..=100, T0, PERIOD), 100);
    link.now_ns = T0;
    assert_eq!(link.usable(1..=20, T0 + 200_000_000 * SECOND, PERIOD), 16);
    // These are the very bytes and times of a replay.
    assert_eq!(link.usable(21..=100, T0, PERIOD), 0);
}

#[test]
fn a_loop_over_many_uptime_runs_releases_no_message_twice() {
    let runs = [(MS, 300), (2 * MS, 80), (3 * MS, 500), (4 * MS, 40), (5 * MS, 200), (6 * MS, 90)];
    let mut link = Link::new();
    for (boot_ns, len) in runs {
        assert!(link.usable(1..=len, -boot_ns, PERIOD) >= len as usize - 4);
    }
    for _ in 0..4 {
        for (boot_ns, len) in runs {
            let usable = link.usable(1..=len, -boot_ns, PERIOD);
            assert!(usable == 0 || boot_ns == MS && link.now_ns < T0 + 4 * SECOND, "{boot_ns}");
        }
    }
}

#[test]
fn a_copy_of_a_wild_reading_is_no_restart_when_its_time_has_come() {
    let mut link = Link::new();
    assert_eq!(link.usable(1..=50, T0, PERIOD), 50);
    let boot_ns = link.now_ns;
    assert_eq!(link.usable(1..=20, boot_ns, PERIOD), 20);
    assert_eq!(link.usable(21..=21, boot_ns + 2 * SECOND, PERIOD), 0);
    assert_eq!(link.usable(22..=100, boot_ns, PERIOD), 79);
    link.now_ns = boot_ns + 2 * SECOND + 20 * PERIOD;
    assert_eq!(link.usable(21..=21, boot_ns + 2 * SECOND, PERIOD), 0);
}

#[test]
fn boots_that_are_too_short_to_be_adopted_are_no_loop_of_the_one_that_lasts() {
    for short_boots in 1..5 {
        for len in 1..=4 {
            let mut link = Link::new();
            assert_eq!(link.usable(1..=2_000, 0, PERIOD), 2_000);
            for _ in 0..short_boots {
                assert_eq!(link.usable(1..=len, 0, PERIOD), 0);
            }
            let usable = link.usable(1..=100, 0, PERIOD);
            assert!(usable >= 92, "{usable} after {short_boots} of {len}");
        }
    }
}

#[test]
fn like_boots_are_a_loop_once_two_have_ended_alike_and_until_one_lasts_longer() {
    let mut link = Link::new();
    let usable = [100, 50, 70, 50, 40, 80, 60].map(|len| link.usable(1..=len, 0, PERIOD));
    assert_eq!(usable, [100, 46, 66, 46, 0, 30, 56]);
}

#[test]
fn boots_that_differ_in_their_payload_are_no_loop() {
    let mut link = link::Link::new(link::Format::Frame, Default::default());
    for boot in 0..20_u8 {
        let deliver = |&counter: &i64| {
            let frame = link.format.message(1, counter as u64, counter * PERIOD, &[boot]);
            link.receive(&frame, T0 + (100 * i64::from(boot) + counter) * PERIOD).is_usable()
        };
        assert!((1..=100).filter(deliver).count() >= 96, "boot {boot}");
    }
}

#[test]
fn a_leap_into_the_width_of_a_former_stretch_is_refused_only_if_it_starts_outside() {
    for (boot_ns, refused) in [(-MS, 4..5), (-40 * SECOND, 134_000..136_000)] {
        let mut link = Link::new();
        // One interval is a tenth longer, so from counter 50,000 on the stretch holds stamps that
        // are 10 s above its line.
        assert_eq!(link.usable(1..=10, 0, PERIOD), 10);
        assert_eq!(link.usable(11..=200_000, PERIOD / 10, PERIOD), 199_990);
        assert_eq!(link.usable(1..=60_000, boot_ns, PERIOD), 59_996);
        let usable = link.usable(60_001..=210_000, 10 * SECOND, PERIOD);
        assert!(refused.contains(&(150_000 - usable)), "{usable} from {boot_ns} ns");
    }
}

#[test]
fn a_copy_from_half_a_second_ahead_costs_no_more_than_that() {
    let mut link = Link::new();
    // One pause makes the former stretch wide enough to hold the live run as well.
    assert_eq!(link.usable(1..=10, 0, PERIOD), 10);
    link.now_ns += SECOND / 2;
    assert_eq!(link.usable(11..=5_000, SECOND / 2, PERIOD), 4_990);
    assert_eq!(link.usable(1..=1_000, -MS, PERIOD), 996);
    assert_eq!(link.usable(1_001..=1_001, SECOND / 2, 0), 1);
    link.usable(1_001..=1_260, -MS, PERIOD);
    assert_eq!(link.usable(1_261..=2_000, -MS, PERIOD), 740);
}

#[test]
fn a_wild_reading_of_less_than_a_second_does_not_lock_out_the_next_boot() {
    for error_ns in [30 * MS, 400 * MS, 900 * MS] {
        let mut link = Link::new();
        assert_eq!(link.usable(1..=100, T0, PERIOD), 100);
        link.usable(101..=101, T0 + error_ns, PERIOD);
        assert_eq!(link.usable(102..=104, T0, PERIOD), 3);
        assert_eq!(link.usable(1..=600, link.now_ns, PERIOD), 600, "{error_ns}");
        assert_eq!(link.usable(101..=101, T0 + error_ns, PERIOD), 0);
    }
}

#[test]
fn a_loop_that_holds_a_boot_that_did_not_last_is_usable_once_at_most() {
    let mut link = Link::new();
    assert_eq!(link.usable(1..=184, 0, PERIOD), 184);
    let boot_twice =
        |link: &mut Link| link.usable(1..=3, MS, PERIOD) + link.usable(1..=20, -MS, PERIOD);
    assert_eq!(boot_twice(&mut link), 16);
    let passes = [(); 5].map(|()| link.usable(108..=184, 0, PERIOD) + boot_twice(&mut link));
    assert_eq!(passes[1..], [0; 4]);
}

#[test]
fn a_known_loop_stays_refused_when_the_present_run_would_have_reached_its_start() {
    for (start, heard) in (100..148).flat_map(|start| (6..30).map(move |heard| (start, heard))) {
        let mut link = Link::new();
        assert_eq!(link.usable(1..=148, 0, PERIOD), 148);
        link.usable(1..=heard, MS, PERIOD);
        let pass = |()| link.usable(start..=148, 0, PERIOD) + link.usable(1..=heard, MS, PERIOD);
        // The first pass looks like a loss during which our only clock stepped back.
        assert_eq!([(); 12].map(pass)[1..], [0; 11], "{start} {heard}");
    }
}

#[test]
fn two_slow_paths_do_not_lengthen_a_probation() {
    let mut link = Link::new();
    assert_eq!(link.usable(1..=200, 0, PERIOD), 200);
    let mut live = 0;
    for counter in 1..=30 {
        for behind in [100 + counter, 150 + counter] {
            assert_eq!(link.usable(behind..=behind, 0, 0), 0);
        }
        live += link.usable(counter..=counter, MS, PERIOD);
    }
    assert_eq!(live, 26);
}
