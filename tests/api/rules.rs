//! The receiver's rules for one sender, row by row, for both formats.

use crate::common::link::{FORMATS, Format, Link, MS, SECOND, T0};
use crate::finding;
use nros_safety::Status::{self, *};
use nros_safety::{CheckStatus, Error, Limits, MAX_MESSAGE_LEN};

/// Sends (counter, stamp) pairs, each arriving as the latest stamp so far, and checks the statuses.
#[track_caller]
fn expect(format: Format, history: &[(u64, i64, Status)]) {
    let (mut link, mut now_ns) = (Link::new(format, Limits::default()), T0);
    for (index, &(counter, stamp_ns, status)) in history.iter().enumerate() {
        now_ns = now_ns.max(T0 + stamp_ns);
        assert_eq!(
            link.send(1, counter, T0 + stamp_ns, now_ns).status,
            status,
            "{format:?}, message {index}"
        );
    }
}

/// The same, with each time of arrival given.
#[track_caller]
fn expect_timed(format: Format, limits: Limits, history: &[(u64, i64, i64, Status)]) {
    let mut link = Link::new(format, limits);
    for (index, &(counter, stamp_ns, now_ns, status)) in history.iter().enumerate() {
        assert_eq!(
            link.send(1, counter, stamp_ns, now_ns).status,
            status,
            "{format:?}, message {index}"
        );
    }
}

#[test]
fn each_step_in_the_sequence_fills_the_verdict() {
    for format in FORMATS {
        let mut link = Link::new(format, Limits::default());
        let mut send = |counter, stamp_ns| {
            let v = link.send(1, counter, stamp_ns, 100);
            (finding(v), v.gap, v.duplicate, v.check_status, v.is_usable(), v.is_valid())
        };
        assert_eq!(send(500, 10), ((Ok, 0, 0), 0, false, CheckStatus::Ok, true, true));
        assert_eq!(send(501, 20), ((Ok, 0, 0), 0, false, CheckStatus::Ok, true, true));
        assert_eq!(
            send(505, 30),
            ((SequenceGap, 502, 505), 3, false, CheckStatus::Ok, true, false)
        );
        assert_eq!(
            send(505, 30),
            ((Duplicate, 506, 505), 0, true, CheckStatus::Repeated, false, false)
        );
        assert_eq!(
            send(503, 25),
            ((OutOfOrder, 506, 503), 0, true, CheckStatus::WrongSequence, false, false)
        );
        assert_eq!(send(1, 40), ((Restarted, 506, 1), 0, false, CheckStatus::Ok, true, false));
        assert_eq!(send(2, 40).0.0, Ok);
    }
}

#[test]
fn counters_wrap_and_half_the_range_is_behind() {
    for format in FORMATS {
        let (top, half) = (format.top_counter(), format.top_counter() / 2 + 1);
        expect(format, &[(top, 0, Ok), (0, 0, Ok), (top, 0, OutOfOrder)]);
        expect(
            format,
            &[(0, 0, Ok), (half, 0, OutOfOrder), (half - 1, MS, SequenceGap), (half, 2 * MS, Ok)],
        );
        let mut link = Link::new(format, Limits::default());
        assert!(link.send(1, top - 1, 0, 0).is_valid());
        let verdict = link.send(1, 2, 0, 0);
        assert_eq!((verdict.gap, verdict.expected), (3, top));
    }
}

#[test]
fn a_32_bit_attachment_sequence_may_turn_negative() {
    let (last, next) = (i32::MAX as u64, i64::from(i32::MIN) as u64);
    expect(
        Format::Attachment,
        &[(last, 0, Ok), (next, 0, Ok), (last, 0, OutOfOrder), (next + 1, 0, Ok)],
    );
    expect(
        Format::Attachment,
        &[(last - 1, 0, Ok), (last + 2, 0, SequenceGap), (5, 0, OutOfOrder)],
    );
    expect(
        Format::Attachment,
        &[(5, 0, Ok), (5 + (1 << 32), MS, SequenceGap), (6, MS, OutOfOrder)],
    );
}

#[test]
fn a_restart_bars_the_run_before_it() {
    for format in FORMATS {
        let history = [(1, 0, Ok), (2, 10 * MS, Ok), (1, 20 * MS, Restarted)];
        expect(format, &[&history[..], &[(2, 10 * MS, OutOfOrder), (2, 30 * MS, Ok)]].concat());
        expect(format, &[(7, 0, Ok), (1, 0, OutOfOrder), (7, -1, Duplicate), (1, 1, Restarted)]);
    }
}

#[test]
fn a_replay_after_a_late_message_of_an_unseen_restart_is_no_restart() {
    for format in FORMATS {
        for later in [10, 30 * SECOND] {
            // Run A sends 1 and 3, run B sends 2. B's 2 must not be usable twice.
            expect(format, &[(1, 0, Ok), (2, later, Ok), (3, 1, Ok), (2, later, OutOfOrder)]);
        }
    }
}

/// Message `counter` of a run at 100 Hz that was stamped `boot_ns` and heard at `heard_ns` on its boot.
fn of_run(counter: u64, boot_ns: i64, heard_ns: i64, status: Status) -> (u64, i64, i64, Status) {
    let up_ns = counter as i64 * 10 * MS;
    (counter, boot_ns + up_ns, heard_ns + up_ns, status)
}

#[test]
fn a_reboot_without_a_lasting_clock_is_on_probation_for_four_messages() {
    for format in FORMATS {
        for (first_boot_ns, first_heard) in [(0, 1), (0, 31), (T0, 1)] {
            let mut link = Link::new(format, Limits::default());
            let mut send = |(counter, stamp_ns, now_ns, _)| link.send(1, counter, stamp_ns, now_ns);
            assert!(
                (1..=500).all(|counter| send(of_run(counter, first_boot_ns, T0, Ok)).is_valid())
            );
            let verdicts = [0, 1, 2, 3, 4, 5]
                .map(|index| send(of_run(first_heard + index, 0, T0 + 5 * SECOND, Ok)));
            assert_eq!(
                verdicts.map(|verdict| (verdict.status, verdict.gap)),
                [
                    (Probation, 0),
                    (Probation, 0),
                    (Probation, 0),
                    (Probation, 0),
                    (Restarted, 4),
                    (Ok, 0)
                ]
            );
            assert!(verdicts[0].to_string().contains("on probation after a reboot"));
        }
    }
}

#[test]
fn a_loop_is_named_and_at_most_one_pass_of_a_whole_uptime_run_is_usable() {
    for format in FORMATS {
        for (boot_ns, first, usable_again) in [(T0, 1, 0), (0, 60, 0), (0, 1, 96)] {
            let mut link = Link::new(format, Limits::default());
            let (mut now_ns, mut usable, mut last) = (T0, 0, Default::default());
            for counter in (1..=100).chain((first..=100).cycle().take(1_000 - first as usize)) {
                now_ns += 10 * MS;
                let verdict = link.send(1, counter, boot_ns + counter as i64 * 10 * MS, now_ns);
                usable += u64::from(verdict.is_usable());
                last = if counter == 100 { last } else { verdict };
            }
            assert_eq!((usable - 100, last.status), (usable_again, RepeatedRun));
            assert!(last.to_string().contains("a repeated run") && last.duplicate);
        }
    }
}

#[test]
fn a_clock_step_costs_nothing_until_there_has_been_a_reboot() {
    for format in FORMATS {
        for step_ns in [2 * SECOND, -2 * SECOND, 1 << 58, -(1 << 58)] {
            let run = |boot_ns, counters: std::ops::RangeInclusive<u64>, status| {
                counters.map(move |counter| of_run(counter, boot_ns, T0, status))
            };
            let history: Vec<_> =
                run(T0, 1..=300, Ok).chain(run(T0 + step_ns, 301..=310, Ok)).collect();
            expect_timed(format, Limits::default(), &history);

            let history: Vec<_> = std::iter::once((900, T0 - SECOND, T0 - SECOND, Ok))
                .chain(run(T0, 1..=1, Restarted))
                .chain(run(T0, 2..=300, Ok))
                .chain(run(T0 + step_ns, 301..=304, Probation))
                .chain(run(T0 + step_ns, 305..=305, Restarted))
                .collect();
            expect_timed(format, Limits::default(), &history);
        }
    }
}

#[test]
fn an_attachment_with_damage_to_both_sequence_and_stamp_does_not_lock_its_sender_out() {
    for (counter, stamp_ns) in [(1 << 40, 1 << 62), (5_000, -(1 << 62)), (1 << 20, T0 + SECOND / 2)]
    {
        let mut link = Link::new(Format::Attachment, Limits::default());
        assert!(link.send(1, counter, stamp_ns, T0).is_usable());
        let refused =
            (700..800).map(|counter| of_run(counter, T0 - 7 * SECOND, T0 - 7 * SECOND, Ok));
        let refused = refused
            .filter(|&(c, stamp_ns, now_ns, _)| !link.send(1, c, stamp_ns, now_ns).is_usable());
        assert!(refused.count() <= 8, "{counter}");
    }
}

#[test]
fn two_boards_with_one_gid_are_named() {
    let mut link = Link::new(Format::Attachment, Limits::default());
    let mut last = Default::default();
    for turn in 0..40 {
        let (now_ns, counter) =
            (T0 + turn * 5 * MS, turn as u64 / 2 + [900, 200][turn as usize % 2]);
        last = link.send(1, counter, now_ns, now_ns);
    }
    assert_eq!(last.hint, nros_safety::Hint::SharedIdentity);
    assert!(last.to_string().ends_with("do two senders share this ID?"), "{last}");
}

#[test]
fn age_and_skew_are_strict_limits() {
    for format in FORMATS {
        for (max_skew_ns, skew) in [(0, 50), (7, 7)] {
            let mut link =
                Link::new(format, Limits { max_age_ns: 50, max_skew_ns, ..Limits::default() });
            assert_eq!(finding(link.send(1, 1, T0 - 51, T0)), (StaleSample, 50, 51));
            assert_eq!(
                finding(link.send(1, 1, T0 + skew + 1, T0)),
                (FutureSample, skew as u64, skew as u64 + 1)
            );
            assert_eq!(finding(link.send(1, 1, i64::MIN, i64::MAX)), (StaleSample, 50, u64::MAX));
            assert!(link.send(1, 1, T0 - 50, T0).is_valid());
            assert!(link.send(1, 2, T0 + skew, T0).is_valid());
        }
    }
}

#[test]
fn the_length_range_comes_before_the_age() {
    for format in FORMATS {
        let limits =
            Limits { min_payload_len: 2, max_payload_len: 4, max_age_ns: 1, ..Limits::default() };
        let mut link = Link::new(format, limits);
        let mut send = |counter, len, stamp_ns| {
            finding(link.receive(&format.message(1, counter, stamp_ns, &vec![0; len]), T0))
        };
        assert_eq!(send(1, 1, 0), (SchemaViolation, 2, 1));
        assert_eq!(send(1, 5, 0), (SchemaViolation, 4, 5));
        assert_eq!([send(1, 2, T0).0, send(2, 4, T0).0], [Ok, Ok]);
    }
}

#[test]
fn bad_limits_are_named() {
    let (negative, zero) = (-1i64 as u64, Limits::default());
    let cases = [
        (Limits { max_age_ns: negative, ..zero }, Error::BadMaxAgeNs),
        (Limits { max_age_ns: 1, max_skew_ns: 1 << 63, ..zero }, Error::BadMaxSkewNs),
        (Limits { max_skew_ns: 1, ..zero }, Error::BadMaxSkewNs),
        (Limits { slot_silence_ns: negative, ..zero }, Error::BadSlotSilenceNs),
        (Limits { min_payload_len: 5, max_payload_len: 4, ..zero }, Error::BadMinPayloadLen),
        (Limits { min_payload_len: MAX_MESSAGE_LEN + 1, ..zero }, Error::BadMinPayloadLen),
        (Limits { max_payload_len: MAX_MESSAGE_LEN + 1, ..zero }, Error::BadMaxPayloadLen),
    ];
    for format in FORMATS {
        for (limits, error) in cases {
            assert_eq!(Link::with(format, limits, None, None).err(), Some(error));
        }
        let widest =
            Limits { min_payload_len: MAX_MESSAGE_LEN, max_payload_len: MAX_MESSAGE_LEN, ..zero };
        assert!(Link::with(format, widest, None, None).is_ok());
    }
    assert_eq!(
        Error::BadMaxPayloadLen.to_string(),
        "bad_max_payload_len: max_payload_len is above 256 MiB."
    );
}
