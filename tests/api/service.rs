//! A service's events, datagrams and descriptions.

use crate::common::service::*;
use nros_safety::autosar::*;
use nros_safety::service::{Description, *};
use nros_safety::{ChannelState, Error, Health, Liveness, Status};

fn event(config: Config) -> Description {
    Description { period_ms: 10, ..Description::event(EVENT, config) }
}

fn pair(channels: &[Description]) -> [Node; 2] {
    [1, 2].map(|id| Node::start(channels, (id, 1), 4, 0))
}

#[test]
fn events_are_supervised_and_every_fall_is_reported() {
    use {ChannelState::*, Liveness::*};
    let [mut server, mut client] = pair(&[event(config(PROFILE_04, 1))]);
    let healths = |reports: Vec<Report>| -> Vec<_> {
        let health = |Report { health: Health { liveness, state }, .. }| (liveness, state);
        reports.into_iter().map(health).collect()
    };
    assert!(client.poll(1_035 * MS).is_empty(), "the sender has a second to boot");
    let mut cycle = |client: &mut Node, now_ms: i64| {
        client.take(&server.notify(b"stop"), now_ms * MS).sample.payload() == Some(b"stop")
    };
    assert_eq!(
        [1_035, 1_045, 1_055, 1_065].map(|ms| cycle(&mut client, ms)),
        [false, false, false, true]
    );
    assert_eq!(healths(client.poll(1_100 * MS)), [(Alive, Valid)]);

    // What has piled up during a stall is not released, and the stall is told after the recovery.
    assert!((0..8).all(|_| !cycle(&mut client, 2_000)));
    assert!((1..20).map(|step| cycle(&mut client, 2_000 + 10 * step)).collect::<Vec<_>>()[18]);
    assert_eq!(healths(client.poll(2_190 * MS)), [(Silent, Invalid), (Alive, Valid)]);
    let silence = client.poll(2_226 * MS);
    assert_eq!(silence[0].sample.to_string(), "timeout: the sender has been silent for too long");

    let counts = client.metrics[0].snapshot();
    assert_eq!((counts.count(Status::Timeout), counts.health), (2, silence[0].health));
    assert_eq!(counts.usable + counts.count(Status::WaitedTooLong), 4 + 8 + 19);
    assert_eq!(healths(server.poll(1_036 * MS)), [(NeverSpoke, Invalid)]);
}

#[test]
fn an_event_of_each_profile_gives_back_its_payload_and_nothing_else() {
    for &profile in Profile::ALL.iter().chain(Profile::VSOMEIP).filter(|p| !p.name().ends_with('m'))
    {
        let channel = Description { state_machine: None, ..event(config(profile, 0)) };
        let [mut server, mut client] = pair(&[channel]);
        for round in 0..300 {
            let message = server.notify(&[0, 0, 7, round as u8]);
            let payload = client.take(&message, round * 10 * MS).sample.payload();
            // Where the header shares bytes with the signals, it has replaced the first two.
            let signals = payload.map(|payload| &payload[2..]);
            assert!(round == 0 || signals == Some(&[7, round as u8]), "{profile:?}: {payload:?}");
        }
    }
}

#[test]
fn profile_1_follows_a_loss_by_the_cycles_that_it_has_missed() {
    let config = Config { max_no_new_or_repeated_data: 5, ..config(PROFILE_01, 1) };
    let [mut server, mut client] = pair(&[event(config)]);
    let statuses = [0, 1, 2, 3, 4, 5].map(|cycle| {
        let message = server.notify(b"stop");
        (cycle != 2 && cycle != 3)
            .then(|| client.take(&message, cycle * 10 * MS).sample.verdict.status)
    });
    assert_eq!(statuses[4..], [Some(Status::SequenceGap), Some(Status::Ok)]);
}

#[test]
fn a_datagram_is_split_and_what_is_left_over_is_reported() {
    let [request, response] = method(METHOD, config(PROFILE_04M, 2));
    let [mut sender, mut receiver] = pair(&[request, response, event(config(PROFILE_05, 1))]);
    let mut unknown = sender.notify(b"stop");
    unknown[3] = 9;
    let whole = [sender.call(METHOD, b"", 0).1, unknown, sender.notify(b"stop")].concat();
    let told = |report: &Report| (report.kind, report.channel, report.sample.verdict.status);
    let reports = receiver.receive(&whole, 0);
    assert_eq!(told(&reports[0]), (ReportKind::Request, 0, Status::Ok));
    assert_eq!(told(&reports[1]), (ReportKind::Unknown, NO_CHANNEL, Status::UnknownId));
    assert_eq!(told(&reports[2]), (ReportKind::Event, 2, Status::WrongSequence));

    for len in 0..whole.len() {
        let reports = receiver.receive(&whole[..len], 0);
        let parts: Vec<_> = reports.iter().map(|report| report.sample.message.data).collect();
        assert_eq!(parts.concat(), whole[..len]);
        let is_cut = ![0, 32, 55].contains(&len);
        assert!(!is_cut || reports.last().unwrap().sample.verdict.crc_valid == -1, "{len}");
    }
}

#[test]
fn another_version_and_a_segment_are_refused_although_they_are_intact() {
    let config = Config {
        someip: Some(SomeipCoverage::FromPayload),
        offset_bits: 0,
        ..config(PROFILE_04, 1)
    };
    let channel = Description { interface_version: Some(3), state_machine: None, ..event(config) };
    let [mut server, mut client] = pair(&[channel]);
    for (at, expected, received) in [(12, 1, 2), (13, 3, 4), (14, 0x02, 0x22)] {
        let mut message = server.notify(b"stop");
        message[at] = received;
        let sample = client.take(&message, 0).sample;
        assert_eq!(
            crate::finding(sample.verdict),
            (Status::MalformedHeader, expected, received.into())
        );
        assert_eq!(sample.payload(), None);
    }
}

#[test]
fn a_refused_message_uses_no_counter_and_no_room() {
    let received = Description {
        id: EVENT + 1,
        direction: Direction::Receive,
        ..event(config(PROFILE_04, 2))
    };
    let [mut server, mut client] = pair(&[event(config(PROFILE_05, 1)), received]);
    let mut buffer = [0; 40];
    let mut datagram = Datagram::new(&mut buffer);
    let mut notify = |id, payload: &[u8]| server.service.notify(id, payload, &mut datagram);
    assert_eq!(notify(EVENT, b"sto"), Err(Error::WrongLength));
    assert_eq!(notify(EVENT, b"stopp"), Err(Error::WrongLength));
    assert_eq!(notify(EVENT + 1, b"stop"), Err(Error::UnknownId));
    assert_eq!(notify(EVENT, b"stop"), Ok(()));
    assert_eq!(notify(EVENT, b"stop"), Err(Error::BufferTooSmall));
    for message in [datagram.as_bytes(), &server.notify(b"stop")] {
        assert_eq!(client.take(message, 0).sample.verdict.status, Status::Ok);
    }
}

#[test]
fn what_cannot_work_is_refused_at_the_start() {
    let start = |channels: &[Description], run| {
        let (mut slots, mut calls) = ([Slot::EMPTY; 2], [Call::EMPTY]);
        Service::start(
            channels,
            &mut slots,
            Setup { run, calls: &mut calls, ..Setup::default() },
            0,
        )
        .err()
    };
    let (plain, with_word) = (config(PROFILE_04, 1), config(PROFILE_04M, 1));
    let uncovered = Config { someip: Some(SomeipCoverage::FromPayload), ..plain };
    let [request, response] = method(METHOD, with_word);
    let cases: [(&[Description], _); 11] = [
        (&[], Error::BadChannelCount),
        (&[request, response, event(plain)], Error::BufferTooSmall),
        (&[event(plain), request], Error::BadChannelOrder),
        (&[request, request], Error::BadChannelOrder),
        (&[response], Error::BadResponse),
        (&[request, Description::response(METHOD, plain)], Error::BadResponse),
        (&[event(with_word)], Error::BadRole),
        (&[Description::event(METHOD, plain)], Error::BadRole),
        (&method(METHOD, uncovered), Error::BadMethodCoverage),
        (&[event(Config { offset_bits: 0, ..plain })], Error::BadOffsetBits),
        (&[Description { timeout_ms: 5, ..event(plain) }], Error::BadTimeoutMs),
    ];
    for (channels, error) in cases {
        assert_eq!(start(channels, 1), Some(error));
    }
    assert_eq!([0, 1].map(|run| start(&[request, response], run)), [Some(Error::BadRun), None]);
}

#[test]
fn an_event_that_the_node_only_sends_is_not_received() {
    let channel = Description {
        direction: nros_safety::bus::Direction::Send,
        ..event(config(PROFILE_04, 1))
    };
    let [mut server, mut other] = pair(&[channel]);
    assert_eq!(other.take(&server.notify(b"stop"), 0).sample.verdict.status, Status::UnknownId);
}

#[test]
fn a_first_timeout_may_be_set_and_a_fall_between_two_polls_is_told() {
    let [mut server, mut client] =
        pair(&[Description { first_timeout_ms: 50, ..event(config(PROFILE_04, 1)) }]);
    assert_eq!(server.poll(51 * MS)[0].health.liveness, Liveness::NeverSpoke);
    for cycle in 1..30 {
        let mut message = server.notify(b"stop");
        *message.last_mut().unwrap() ^= u8::from(cycle == 11 || cycle == 12);
        _ = client.take(&message, cycle * 10 * MS);
        if cycle == 10 {
            assert_eq!(client.poll(100 * MS).len(), 1);
        }
    }
    let told: Vec<_> =
        client.poll(290 * MS).iter().map(|report| (report.id, report.sample.to_string())).collect();
    let change = |from, to| (EVENT, format!("state_changed: the channel went from {from} to {to}"));
    assert_eq!(told, [change("valid", "invalid"), change("invalid", "valid")]);
    assert_eq!(client.service.health(0).map(|health| health.state), Ok(ChannelState::Valid));
}
