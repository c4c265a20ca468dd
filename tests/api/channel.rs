//! The bare channel, the wire layer, and what a sample says of itself.

use crate::common::link::{Format, MS};
use crate::common::profiles::{PROFILES, frame_with_counter, profile};
use nros_safety::autosar::{self, Config, Framing, Profile, SomeipCoverage};
use nros_safety::channel::{Channel, Supervision};
use nros_safety::runtime::{Publisher, Subscriber};
use nros_safety::supervision::{Metrics, StateMachineConfig};
use nros_safety::time::TIME_UNKNOWN;
use nros_safety::{
    ChannelState, Error, Liveness, Message, Protect, Status, Validate, attachment, frame, wire,
};

static WATCH: Supervision = Supervision {
    timeout_ns: 50_000_000,
    state_machine: Some(StateMachineConfig::DEFAULT),
    ..Supervision::NONE
};

fn lives_through_a_silence<E: Protect + Validate>(ends: E) {
    let mut channel = Channel::new(ends, &WATCH, 0).unwrap();
    let exchange = |channel: &mut Channel<E, &Supervision>, now_ns| {
        let (mut bytes, mut side) = ([7; 24], [0; _]);
        let message = channel.send(&mut bytes, &mut side, now_ns).unwrap().message;
        let sample = channel.receive(message, now_ns, now_ns);
        (sample.payload().is_some(), sample.to_string())
    };
    let samples: Vec<_> = (1..=6).map(|cycle| exchange(&mut channel, cycle * 10 * MS)).collect();
    assert_eq!(samples[2], (false, "withheld: the channel is init, not valid".into()));
    assert_eq!(samples[5], (true, "ok: the message passed every check".into()));
    assert!(!exchange(&mut channel, 111 * MS).0 && !exchange(&mut channel, 121 * MS).0);
    let polls = [0, 1].map(|_| channel.poll(122 * MS));
    assert_eq!(polls.map(|health| health.liveness), [Liveness::Silent, Liveness::Alive]);
    assert_eq!(polls[1].state, ChannelState::Invalid);
    assert_eq!(channel.no_new_data(123 * MS).verdict.status, Status::NoNewData);
}

#[test]
fn one_send_and_one_receive_serve_every_format() {
    let config = frame::Config::default();
    lives_through_a_silence((frame::Sender::new(&config), frame::Receiver::new(&config).unwrap()));
    lives_through_a_silence((
        attachment::Sender::new([1; 16]),
        attachment::Receiver::new(&Default::default()).unwrap(),
    ));
    PROFILES
        .iter()
        .for_each(|facts| lives_through_a_silence(autosar::ends(&facts.config(24)).unwrap()));

    let mut wide = StateMachineConfig::DEFAULT;
    wide.valid.window_size = 33;
    let rules = Supervision { state_machine: Some(wide), ..WATCH };
    assert_eq!(Channel::new((), &rules, 0).err(), Some(Error::BadWindowSizeValid));
}

/// Publishes, and gives the bytes that were sent and the data that a subscriber released.
fn round_trip(config: Config, payload: &[u8]) -> (Vec<u8>, Vec<u8>, Vec<u8>) {
    let (metrics, mut sent) = (Metrics::new("").unwrap(), Vec::new());
    let write = |message: Message| {
        sent.extend(message.data);
        Ok::<_, ()>(())
    };
    Publisher::new(autosar::Sender::new(&config).unwrap(), write, [0xee; 64])
        .publish(payload)
        .unwrap();
    let mut subscriber =
        Subscriber::new(autosar::Receiver::new(&config).unwrap(), (), &metrics).unwrap();
    let sample = subscriber.deliver(sent[..].into());
    let (leading, payload) =
        (sample.leading().unwrap().to_vec(), sample.payload().unwrap().to_vec());
    (sent, leading, payload)
}

#[test]
fn data_before_a_header_is_payload_too() {
    let at = |offset_bits| Config { offset_bits, ..profile("5").config(8) };
    let (sent, leading, payload) = round_trip(at(40), &[1, 2, 3, 4, 5]);
    assert_eq!(
        (&sent[..5], &leading[..], &payload[..]),
        (&[1, 2, 3, 4, 5][..], &[][..], &[1, 2, 3, 4, 5][..])
    );
    let (_, leading, payload) = round_trip(at(16), &[1, 2, 3, 4, 5]);
    assert_eq!((leading, payload), (vec![1, 2], vec![3, 4, 5]));
    let (_, leading, payload) = round_trip(at(16), &[3, 4, 5]);
    assert_eq!((leading, payload), (vec![0, 0], vec![3, 4, 5]));
}

#[test]
fn a_publisher_and_a_subscriber_take_whole_someip_messages() {
    let message = [0x12, 0x34, 0x80, 1, 0, 0, 0, 10, 0, 0, 0, 1, 1, 1, 2, 0, 0xaa, 0xbb];
    for (coverage, offset_bits) in
        [(SomeipCoverage::FromRequestId, 64), (SomeipCoverage::FromPayload, 0)]
    {
        let plain = Config { offset_bits, ..profile("4").config(0) };
        let (sent, leading, payload) =
            round_trip(Config { someip: Some(coverage), ..plain }, &message);
        assert_eq!((sent.len(), sent[7], leading, payload), (30, 22, vec![], vec![0xaa, 0xbb]));
        assert!(
            autosar::Receiver::new(&plain)
                .unwrap()
                .validate_someip(&sent, coverage)
                .unwrap()
                .is_valid()
        );
    }
    let overlapping =
        Config { someip: Some(SomeipCoverage::FromRequestId), ..profile("4").config(0) };
    assert_eq!(Framing::new(&overlapping).err(), Some(Error::BadOffsetBits));
}

#[test]
fn the_wire_layer_reads_any_message_on_its_own() {
    for facts in PROFILES {
        assert_eq!(Profile::by_name(facts.name).map(Profile::name), Some(facts.name));
        let (config, mut bytes) = (facts.config(24), frame_with_counter(&facts.config(24), 24, 9));
        let framing = Framing::new(&config).unwrap();
        assert!(
            (0..2)
                .map(|_| framing.read(&bytes))
                .all(|fields| (fields.fault, fields.counter) == (None, 9))
        );
        bytes[23] ^= 1;
        assert!(matches!(
            framing.read(&bytes).fault,
            Some((Status::CrcFailure | Status::WrongMethod, ..))
        ));
    }
    let names = ["PROFILE_04m", "P07", "44M", "3", "x4", ""]
        .map(|name| Profile::by_name(name).map(Profile::name));
    assert_eq!(names, [Some("4m"), Some("7"), Some("44m"), None, None, None]);

    let bytes = Format::Frame.message(3, 9, 77, b"brake");
    let (head, payload) = bytes.split_first_chunk().unwrap();
    let (header, crc) = wire::frame::Header::read(head);
    assert_eq!(
        (header.source_id, header.counter, header.timestamp_ns, crc),
        (3, 9, 77, wire::frame::checksum(head, payload))
    );
    let (header, crc) =
        wire::attachment::Header::read(&Format::Attachment.message(3, 9, 77, b"brake")).unwrap();
    assert_eq!((header.sequence, crc), (9, Some(wire::attachment::checksum(b"brake"))));
}

#[test]
fn an_explanation_names_the_likely_cause() {
    let explain = |config: &Config, bytes: &[u8]| {
        autosar::Receiver::new(config).unwrap().validate(bytes).to_string()
    };
    let (four, five) = (profile("4").config(0), profile("5").config(10));
    let theirs = frame_with_counter(&Config { data_id: 0x0100_0123, ..four }, 16, 0);
    assert_eq!(
        explain(&four, &theirs),
        "wrong_data_id: expected data ID 0x0123, received 0x01000123; only the top byte differs"
    );
    assert!(
        explain(&four, &[0; 16]).contains("the header is blank")
            && explain(&five, &[0xff; 10]).contains("blank")
    );
    let padded = |bytes: Vec<u8>, fill, len| [bytes, vec![fill; len]].concat();
    assert!(
        explain(&four, &padded(frame_with_counter(&four, 14, 0), 0xcc, 2))
            .ends_with("padded with 2 bytes")
    );
    assert!(
        explain(&five, &padded(frame_with_counter(&five, 10, 0), 0xcc, 2))
            .ends_with("padded with 2 bytes")
    );
    let one = profile("1").config(8);
    assert!(explain(&one, &frame_with_counter(&one, 8, 7)).starts_with("initial: counter 7 is"));

    let mut receiver = frame::Receiver::new(&Default::default()).unwrap();
    for (fill, len) in [(0, 1), (0, 3), (0xcc, 15)] {
        let bytes = padded(Format::Frame.message(0, 1, 5, b"brake"), fill, len);
        assert!(
            receiver.validate(&bytes, 0).to_string().ends_with(&format!("padded with {len} bytes"))
        );
    }
    let config = attachment::Config { accept_unprotected: true, ..Default::default() };
    let verdict = attachment::Receiver::new(&config).unwrap().validate(
        b"x",
        &Format::Attachment.message(1, 1, 0, b"")[..33],
        0,
    );
    assert_eq!(verdict.to_string(), "ok: the message has no CRC, and passed the other checks");
}

#[test]
fn a_profiles_channel_releases_no_backlog_and_takes_a_missed_cycle_for_an_empty_queue() {
    let config = profile("5").config(24);
    let watch = Supervision { state_machine: None, ..WATCH };
    let mut channel = Channel::new(autosar::ends(&config).unwrap(), &watch, 0).unwrap();
    let mut now_ns = 0;
    let mut released = |count, interval_ns, is_missed| {
        let cycle = |_: &_| {
            now_ns += interval_ns;
            let (mut bytes, mut side) = ([7; 24], [0; _]);
            if is_missed {
                return channel.no_new_data(now_ns).payload().is_some();
            }
            let message = channel.send(&mut bytes, &mut side, now_ns).unwrap().message;
            channel.receive(message, now_ns, now_ns).payload().is_some()
        };
        (0..count).filter(cycle).count()
    };
    assert_eq!(released(10, 10 * MS, false), 10);
    for drain_ns in [1_000, 9 * MS] {
        assert_eq!(released(1, 39_000 * MS, false) + released(100, drain_ns, false), 0);
        assert!(released(20, 10 * MS, false) >= 12);
    }
    assert_eq!((released(20, 10 * MS, true), released(5, 10 * MS, false)), (0, 5));
    // An empty queue long ago says nothing of now.
    assert_eq!(released(20, 10 * MS, true) + released(1, 39_000 * MS, false), 0);
}

#[test]
fn a_channel_goes_by_its_own_limits_and_tells_a_silence_that_an_empty_cycle_has_found() {
    let mut limits = StateMachineConfig::DEFAULT;
    (limits.init.min_ok, limits.valid.min_ok) = (1, 1);
    let watch = Supervision { state_machine: Some(limits), ..WATCH };
    let config = profile("5").config(8);
    let mut channel = Channel::new(autosar::ends(&config).unwrap(), &watch, 0).unwrap();
    let exchange = |channel: &mut Channel<_, &Supervision>, now_ns| {
        let (mut bytes, mut side) = ([7; 8], [0; _]);
        // A profile needs no time for stamps.
        let message = channel.send(&mut bytes, &mut side, TIME_UNKNOWN).unwrap().message;
        channel.receive(message, TIME_UNKNOWN, now_ns).payload().is_some()
    };
    assert_eq!([10, 20].map(|ms| exchange(&mut channel, ms * MS)), [false, true]);
    _ = channel.no_new_data(100 * MS);
    exchange(&mut channel, 101 * MS);
    assert_eq!(
        [0, 1].map(|_| channel.poll(102 * MS).liveness),
        [Liveness::Silent, Liveness::Alive]
    );
}

#[test]
fn a_channel_of_frames_needs_both_times_and_measures_silences_on_the_monotonic_one() {
    let config = frame::Config::default();
    let ends = (frame::Sender::new(&config), frame::Receiver::new(&config).unwrap());
    let mut channel = Channel::new(ends, &WATCH, 0).unwrap();
    let (mut bytes, mut side) = ([7; 24], [0; _]);
    assert_eq!(channel.send(&mut bytes, &mut side, TIME_UNKNOWN).err(), Some(Error::ClockFailed));
    for cycle in 1..20 {
        let message = channel.send(&mut bytes, &mut side, cycle * MS).unwrap().message;
        assert_eq!(
            channel.receive(message, TIME_UNKNOWN, cycle * MS).verdict.status,
            Status::NotChecked
        );
        // The receiver's calendar is set forward by an hour.
        let now_ns = cycle * MS + cycle / 10 * 3_600_000 * MS;
        assert_eq!(channel.receive(message, now_ns, cycle * MS).verdict.status, Status::Ok);
    }
    channel.ends_mut().reset();
    assert_eq!(channel.receive(bytes[..].into(), 0, 20 * MS).verdict.status, Status::Ok);
}
