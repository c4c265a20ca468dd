//! The bytes of the frame and the attachment, and what comes before the shared rules.

use crate::common::link::{FORMATS, Link, T0};
use crate::common::{flipped, hex};
use crate::finding;
use nros_safety::{
    CheckStatus, Error, Limits, MAX_MESSAGE_LEN, Status, Verdict, attachment, frame,
};

const FRAME: &str = "010002000100000015cd55f551728618b50d68656c6c6f";
const ATTACHMENT: &str =
    "0100000000000000c0d44ef55172861810000102030405060708090a0b0c0d0e0f879bda0c";
const PAYLOAD: [u8; 8] = [0, 1, 0, 0, 0x2a, 0, 0, 0];
const GID: [u8; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

fn frame_config() -> frame::Config<'static> {
    frame::Config { data_id: 1, source_id: 2, ..Default::default() }
}

fn passed() -> Verdict {
    Verdict { counter: 1, ..crate::verdict(Status::Ok) }
}

#[test]
fn a_frame_has_go_dds_bytes_whole_or_in_parts() {
    let (timestamp_ns, theirs) = (T0 + 123_456_789, hex(FRAME));
    let mut whole = [&[0xff; 18][..], b"hello"].concat();
    frame::Sender::new(&frame_config()).protect(&mut whole, timestamp_ns).unwrap();
    assert_eq!(whole, theirs);
    let mut header = [0xff; 18];
    frame::Sender::new(&frame_config()).protect_parts(&mut header, b"hello", timestamp_ns).unwrap();
    assert_eq!(header, theirs[..18]);

    let expected = Verdict { payload_len: 5, timestamp_ns, source_id: 2, data_id: 1, ..passed() };
    let receiver = || frame::Receiver::new(&frame_config()).unwrap();
    assert_eq!(receiver().validate_parts(&header, b"hello", 0), expected);
    assert_eq!(receiver().validate(&whole, 0), Verdict { payload_offset: 18, ..expected });
    assert_eq!(receiver().validate(&whole, 0).payload(&whole), Some(&b"hello"[..]));
}

#[test]
fn an_attachment_has_nano_ros_bytes() {
    let timestamp_ns = T0 + 123_000_000;
    let ours = attachment::Sender::new(GID).protect(&PAYLOAD, timestamp_ns).unwrap();
    assert_eq!(ours[..], hex(ATTACHMENT));
    let longer = [&ours[..], b"ignored"].concat();
    let verdict =
        attachment::Receiver::new(&Default::default()).unwrap().validate(&PAYLOAD, &longer, 0);
    assert_eq!(verdict, Verdict { payload_len: 8, timestamp_ns, gid: GID, ..passed() });
}

#[test]
fn a_frames_faults_are_named_in_order() {
    let check = |config: frame::Config, bytes: &[u8]| {
        frame::Receiver::new(&config).unwrap().validate(bytes, 0)
    };
    let (good, stranger) =
        (hex(FRAME), frame::Config { data_id: 9, source_id: 0, ..frame_config() });
    let short = check(stranger, &good[..17]);
    assert_eq!((finding(short), short.crc_valid), ((Status::HeaderTooShort, 18, 17), -1));
    let damaged = check(stranger, &flipped(&good, 16 * 8));
    assert_eq!((finding(damaged), damaged.crc_valid), ((Status::CrcFailure, 0x0db5, 0x0db4), 0));
    assert_eq!((damaged.check_status, damaged.payload(&good)), (CheckStatus::Error, None));
    assert_eq!(finding(check(stranger, &good)), (Status::WrongDataId, 9, 1));
    for source_id in [0, 3] {
        let verdict = check(frame::Config { source_id, ..frame_config() }, &good);
        assert_eq!(
            (finding(verdict), verdict.crc_valid),
            ((Status::WrongSource, source_id.into(), 2), 1)
        );
    }
}

#[test]
fn an_attachments_faults_are_named_in_order() {
    let check = |accept_unprotected, payload: &[u8], side: &[u8]| {
        let config = attachment::Config { accept_unprotected, ..Default::default() };
        let verdict = attachment::Receiver::new(&config).unwrap().validate(payload, side, 0);
        (finding(verdict), verdict.crc_valid)
    };
    let good = hex(ATTACHMENT);
    for accept in [false, true] {
        assert_eq!(check(accept, &PAYLOAD, &[]), ((Status::HeaderTooShort, 33, 0), -1));
        assert_eq!(check(accept, &PAYLOAD, &good[..32]), ((Status::HeaderTooShort, 33, 32), -1));
        assert_eq!(
            check(accept, &PAYLOAD, &flipped(&good[..33], 128)),
            ((Status::MalformedHeader, 16, 17), -1)
        );
        assert_eq!(check(accept, &[], &good), ((Status::CrcFailure, 0, 0x0cda_9b87), 0));
    }
    for len in 33..37 {
        assert_eq!(
            check(false, &PAYLOAD, &good[..len]),
            ((Status::Unprotected, 37, len as u64), -1)
        );
        assert_eq!(check(true, &PAYLOAD, &good[..len]), ((Status::Ok, 0, 0), -1));
    }
}

#[test]
fn a_message_past_the_limit_is_refused_and_uses_no_counter() {
    // Fresh zero pages that are never written cost no memory.
    let mut huge = vec![0; MAX_MESSAGE_LEN + 1];
    let too_large = (Status::TooLarge, 1 << 28, (1 << 28) + 1);

    let (mut tx, mut rx) =
        (frame::Sender::new(&frame_config()), frame::Receiver::new(&frame_config()).unwrap());
    assert_eq!(tx.protect(&mut huge, 0), Err(Error::MessageTooLarge));
    assert_eq!(tx.protect(&mut huge[..17], 0), Err(Error::BufferTooSmall));
    assert_eq!(finding(rx.validate(&huge, 0)), too_large);
    tx.protect(&mut huge[1..], 0).unwrap();
    let verdict = rx.validate(&huge[1..], 0);
    assert!(verdict.is_valid() && verdict.counter == 1);

    let (mut tx, mut rx) =
        (attachment::Sender::new(GID), attachment::Receiver::new(&Default::default()).unwrap());
    assert_eq!(tx.protect(&huge, 0), Err(Error::MessageTooLarge));
    let side = tx.protect(&huge[1..], 0).unwrap();
    assert_eq!(finding(rx.validate(&huge, &side, 0)), too_large);
    let verdict = rx.validate(&huge[1..], &side, 0);
    assert!(verdict.is_valid() && verdict.counter == 1);
}

#[test]
fn random_bytes_at_any_time_give_a_verdict() {
    let mut random = fastrand::Rng::with_seed(1);
    for format in FORMATS {
        let mut link =
            Link::new(format, Limits { max_age_ns: i64::MAX as u64, ..Limits::default() });
        for _ in 0..5_000 {
            let bytes: Vec<u8> = (0..random.usize(..60)).map(|_| random.u8(..)).collect();
            assert!(!link.receive(&bytes, random.i64(..)).is_usable());
            let mut time = || [i64::MIN, i64::MAX, random.i64(..)][random.usize(..3)];
            let (stamp_ns, now_ns) = (time(), time());
            assert_ne!(link.send(1, random.u64(..), stamp_ns, now_ns).status, Status::NotChecked);
        }
    }
}

#[test]
fn hamming_distances_step_down_at_the_known_lengths() {
    assert_eq!([0, 4077, 4078].map(frame::hamming_distance), [4, 4, 2].map(Ok));
    assert_eq!(frame::hamming_distance(MAX_MESSAGE_LEN - 17), Err(Error::MessageTooLarge));
    assert_eq!(frame::hamming_distance(MAX_MESSAGE_LEN - 18), Ok(2));
    let lens = [33, 34, 371, 372, 11_450, 11_451, MAX_MESSAGE_LEN];
    assert_eq!(lens.map(attachment::hamming_distance), [6, 5, 5, 4, 4, 3, 3].map(Ok));
    assert_eq!(attachment::hamming_distance(MAX_MESSAGE_LEN + 1), Err(Error::MessageTooLarge));
}

#[test]
fn every_verdict_reads_as_a_whole_sentence() {
    let say = |status, expected, received| Verdict {
        expected,
        received,
        gap: 2,
        source_id: 40,
        ..crate::verdict(status)
    };
    assert_eq!(
        say(Status::SequenceGap, 9, 11).to_string(),
        "sequence_gap: 2 lost: expected counter 9, received 11"
    );
    assert_eq!(
        say(Status::CrcFailure, 0, 0x0100_00ab).to_string(),
        "crc_failure: the CRC is 0x010000ab, but the bytes give 0x00"
    );
    assert_eq!(
        say(Status::WrongSource, 0, 0).to_string(),
        "wrong_source: sender 0x28 is not allowed"
    );
    let by_gid = Verdict { gid: GID, ..say(Status::WrongSource, 0, 0) };
    assert_eq!(
        by_gid.to_string(),
        "wrong_source: sender 000102030405060708090a0b0c0d0e0f is not allowed"
    );
    assert!(say(Status::SchemaViolation, 4, 4).to_string().contains("type check"));
    assert!(
        say(Status::SchemaViolation, 4, 5).to_string().ends_with("5 bytes, and may be at most 4")
    );

    for &status in Status::ALL {
        let longest =
            Verdict { gap: u64::MAX, gid: GID, ..say(status, u64::MAX, u64::MAX - 1) }.to_string();
        assert!(longest.starts_with(status.name()) && !longest.contains('%'), "{longest}");
        assert!(longest.len() < nros_safety::SENTENCE_CAPACITY - 1, "cut short: {longest}");
    }
    let mut random = fastrand::Rng::with_seed(2);
    for value in (0..2_000).map(|_| random.u64(..) >> random.u32(..64)).chain([0, 10, u64::MAX]) {
        assert_eq!(
            say(Status::Duplicate, 0, value).to_string(),
            format!("duplicate: counter {value} came again")
        );
    }
}

#[test]
fn a_status_with_several_causes_has_a_sentence_for_each() {
    use nros_safety::{AutosarStatus, Hint};
    let of = |status, expected, received, gap| Verdict {
        expected,
        received,
        gap,
        ..crate::verdict(status)
    };
    let hinted = |status, hint| Verdict { hint, ..of(status, 3, 1, 0) };
    let cases = [
        (of(Status::Restarted, 5, 5, 0), "has taken over a slot"),
        (of(Status::Restarted, 5, 5, 4), "the sender restarted, and 4 were lost"),
        (of(Status::Restarted, 5, 9, 4), "a clock stepped or the sender restarted"),
        (of(Status::Restarted, 9, 1, 0), "the sender restarted: expected counter 9"),
        (of(Status::SchemaViolation, 9, 1, 0), "must be at least 9"),
        (hinted(Status::Unprotected, Hint::None), "the attachment has 1 bytes"),
        (hinted(Status::WrongMethod, Hint::None), "expected method word"),
        (hinted(Status::WrongMethod, Hint::ErrorReply), "an error reply"),
        (hinted(Status::OutOfOrder, Hint::None), "lies behind a message"),
        (
            Verdict { autosar_status: AutosarStatus::Ok, ..of(Status::OutOfOrder, 3, 1, 0) },
            "among the last 64",
        ),
        (of(Status::WaitedTooLong, 3, 4, 0), "up to 4 ns"),
        (
            Verdict { crc_valid: -1, ..of(Status::LivenessChanged, 0, 0, 0) },
            ": the sender is alive",
        ),
        (Verdict { crc_valid: -1, ..of(Status::SequenceGap, 1, 2, 1) }, "; it has no CRC"),
    ];
    for (verdict, words) in cases {
        assert!(verdict.to_string().contains(words), "{verdict}");
    }
}

#[test]
fn a_padded_frame_is_named_for_each_usual_fill_and_for_any_that_repeats() {
    let config = nros_safety::frame::Config::default();
    let mut frame = *b"..................brake";
    nros_safety::frame::Sender::new(&config).protect(&mut frame, 0).unwrap();
    let once = [0x00, 0x55, 0xaa, 0xcc, 0xff].map(|fill| (fill, 1));
    for (fill, len) in (0..=255).map(|fill| (fill, 2 + u16::from(fill) % 60)).chain(once) {
        let padded = [&frame[..], &vec![fill; len.into()]].concat();
        let verdict = nros_safety::frame::Receiver::new(&config).unwrap().validate(&padded, 0);
        assert_eq!((verdict.status, verdict.padding_len), (Status::CrcFailure, len), "{fill}");
    }
}
