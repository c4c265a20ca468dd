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
            &[(0, 0, Ok), (half, 0, OutOfOrder), (half - 1, 0, SequenceGap), (half, 0, Ok)],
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
    expect(Format::Attachment, &[(5, 0, Ok), (5 + (1 << 32), 0, SequenceGap), (6, 0, OutOfOrder)]);
}

#[test]
fn a_restart_bars_the_run_before_it() {
    for format in FORMATS {
        expect(
            format,
            &[(1, 0, Ok), (1, 10, Restarted), (2, 9, OutOfOrder), (3, 9, OutOfOrder), (2, 10, Ok)],
        );
        expect(format, &[(7, 0, Ok), (1, 0, OutOfOrder), (7, -1, Duplicate), (1, 1, Restarted)]);
    }
}

#[test]
fn only_a_frames_stamp_can_refuse_a_jump() {
    expect(Format::Frame, &[(1, 10, Ok), (5, 9, OutOfOrder), (2, 9, Ok), (5, 9, SequenceGap)]);
    expect(Format::Attachment, &[(1, 10, Ok), (5, 9, SequenceGap)]);
}

#[test]
fn a_replay_after_a_late_message_of_an_unseen_restart_is_no_restart() {
    for format in FORMATS {
        for later in [10, 30 * SECOND] {
            // Run A sends 1 and 3, run B sends 2. B's 2 must not be usable twice.
            expect(
                format,
                &[
                    (1, 0, Ok),
                    (2, later, Ok),
                    (3, 1, Ok),
                    (2, later, OutOfOrder),
                    (3, later + 1, Restarted),
                ],
            );
        }
    }
}

#[test]
fn an_attachments_wild_stamp_does_not_bar_the_future() {
    let expect = |history: &[_]| expect_timed(Format::Attachment, Limits::default(), history);
    let wild = 1 << 50;
    // The restart is remembered at the last stamp plus the time since: 100 + 50.
    expect(&[
        (9, 100, T0, Ok),
        (1, wild, T0 + 50, Restarted),
        (2, 149, T0 + 60, OutOfOrder),
        (2, 150, T0 + 60, Ok),
        (1, 151, T0 + 70, Restarted),
    ]);
    // Up to a second beyond that, a stamp is believed.
    expect(&[
        (9, 100, T0, Ok),
        (1, 150 + SECOND, T0 + 50, Restarted),
        (2, 149 + SECOND, T0 + 60, OutOfOrder),
    ]);
    expect(&[(9, 100, T0, Ok), (1, 151 + SECOND, T0 + 50, Restarted), (2, 160, T0 + 60, Ok)]);
    // So is one that fits the receiver's own clock, from a minute behind it to a second ahead.
    for (lead, old_run) in
        [(-60 * SECOND - 1, Ok), (-60 * SECOND, OutOfOrder), (SECOND, OutOfOrder), (SECOND + 1, Ok)]
    {
        let old = T0 - 100 * SECOND;
        expect(&[(1, old, T0, Ok), (1, T0 + lead, T0, Restarted), (2, old + 1, T0, old_run)]);
    }
}

#[test]
fn a_frames_stamp_is_always_believed() {
    let wild = 1 << 50;
    expect_timed(
        Format::Frame,
        Limits::default(),
        &[(9, 100, T0, Ok), (1, wild, T0, Restarted), (2, 200, T0, OutOfOrder)],
    );
    expect_timed(
        Format::Frame,
        Limits::default(),
        &[(1, wild, T0, Ok), (2, 100, T0, Ok), (1, wild, T0, OutOfOrder)],
    );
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
fn a_sender_whose_clock_restarts_needs_a_reset_or_a_configured_silence() {
    for format in FORMATS {
        expect_timed(
            format,
            Limits::default(),
            &[(3, 900, 0, Ok), (1, 5, 99 * SECOND, OutOfOrder), (4, 8, 99 * SECOND, Ok)],
        );

        let mut link = Link::new(format, Limits::default());
        assert!(link.send(1, 3, 900, 0).is_valid());
        link.receiver.reset();
        assert!(link.send(1, 1, 5, 0).is_valid());

        let limits = Limits { restart_silence_ns: 10 * MS as u64, ..Limits::default() };
        let history = [
            (3, 900, 0, Ok),
            (1, 5, 10 * MS - 1, OutOfOrder),
            (3, 900, 10 * MS, Duplicate),
            (2, 6, 10 * MS, Restarted),
            (1, 5, 11 * MS, OutOfOrder),
            (9, 7, 30 * MS, SequenceGap),
            (1, 5, 31 * MS, OutOfOrder),
        ];
        expect_timed(format, limits, &history);

        let limits = Limits { max_age_ns: 500, max_skew_ns: 1, restart_silence_ns: 100, ..limits };
        expect_timed(format, limits, &[(1, 0, 0, Ok), (2, 1, 1, Ok), (1, 0, 111, OutOfOrder)]);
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
        (Limits { restart_silence_ns: negative, ..zero }, Error::BadRestartSilenceNs),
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
