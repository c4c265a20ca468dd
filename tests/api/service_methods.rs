//! A service's calls, from both sides.

use crate::common::service::*;
use nros_safety::autosar::*;
use nros_safety::service::{Description, *};
use nros_safety::supervision::StateMachineConfig;
use nros_safety::time::TIME_UNKNOWN;
use nros_safety::{Error, Status};

fn channels() -> [Description; 2] {
    method(METHOD, config(PROFILE_04M, 0x77))
}

fn client(id: u16, run: u32) -> Node {
    Node::start(&channels(), (id, run), 0, 0)
}

fn server(clients: usize) -> Node {
    Node::start(&channels(), (0, 1), clients, 0)
}

fn status(server: &mut Node, request: &[u8], now_ms: i64) -> Status {
    server.take(request, now_ms * MS).sample.verdict.status
}

fn requests<const N: usize>(client: &mut Node) -> [Vec<u8>; N] {
    std::array::from_fn(|_| {
        client.poll(TIME_UNKNOWN);
        client.call(METHOD, b"stop", 0).1
    })
}

/// A request as another stack would number it.
fn foreign(counter: u32, session_id: u16) -> Vec<u8> {
    let [high, low] = session_id.to_be_bytes();
    let mut message =
        [&[0x12, 0x34, 0, 1, 0, 0, 0, 24, 0, 5, high, low, 1, 1, 0, 0], &[0; 16][..]].concat();
    let config = Config { someip: Some(SomeipCoverage::FromRequestId), ..channels()[0].config };
    Framing::new(&config).unwrap().write(&mut message, counter).unwrap();
    message
}

#[test]
fn one_lost_request_fails_one_call() {
    let (mut client, mut server) = (client(1, 1), server(1));
    let calls = [b"a", b"b", b"c"].map(|payload| client.call(METHOD, payload, 0));
    for (handle, request) in [&calls[0], &calls[2]] {
        let response = server.echo(request, MS);
        let report = client.take(&response, 1_000 * MS);
        assert_eq!((report.call, report.sample.payload()), (Some(*handle), Some(&request[32..])));
    }
    assert_eq!(server.metrics[0].snapshot().lost, 1);
    assert!(client.poll(1_000 * MS).is_empty());
    let [timeout] = client.poll(1_000 * MS + 1)[..] else { panic!() };
    assert_eq!((timeout.kind, timeout.call), (ReportKind::Timeout, Some(calls[1].0)));
    assert_eq!(client.metrics[1].snapshot().count(Status::Timeout), 1);
}

#[test]
fn an_answer_past_the_timeout_is_not_used_although_no_poll_has_come() {
    let (mut client, mut server) = (client(1, 1), server(1));
    let (handle, request) = client.call(METHOD, b"a", 0);
    assert!(client.poll(-MS).is_empty(), "a poll's time may be from just before the call");
    let response = server.echo(&request, 0);
    let late = client.take(&response, 1_001 * MS);
    assert_eq!(
        (late.kind, late.call, late.sample.payload()),
        (ReportKind::StrayResponse, None, None)
    );
    assert_eq!(client.poll(1_001 * MS)[0].call, Some(handle));
}

#[test]
fn calls_go_on_past_the_wrap_of_counter_and_session() {
    for profile in [PROFILE_04M, PROFILE_06, PROFILE_11] {
        let channels = method(METHOD, config(profile, 0x77));
        let [mut client, mut server] = [1, 2].map(|id| Node::start(&channels, (id, 1), 1, 0));
        let mut first = None;
        for round in 0..66_000 {
            let (handle, request) = client.call(METHOD, b"stop", 0);
            let response = server.echo(&request, 0);
            if let Some(first) =
                first.as_deref().filter(|_| round != 65_535 || profile.name() == "4m")
            {
                assert_eq!(client.take(first, 0).call, None, "{profile:?} in round {round}");
            }
            let report = client.take(&response, 0);
            assert_eq!((report.kind, report.call), (ReportKind::Answer, Some(handle)));
            first.get_or_insert(response);
        }
        assert_eq!(server.metrics[0].snapshot().count(Status::Ok), 66_000);
    }
}

#[test]
fn a_call_is_refused_without_room_or_while_its_session_is_still_open() {
    let (mut client, mut server) = (client(1, 1), server(1));
    let refusal = |client: &mut Node| {
        client.service.call(METHOD, b"", 0, 0, &mut Datagram::new(&mut [0; 64])).err()
    };
    client.call(METHOD, b"", 0);
    for _ in 1..65_535 {
        let response = server.echo(&client.call(METHOD, b"", 0).1, 0);
        _ = client.take(&response, 0);
    }
    assert_eq!(refusal(&mut client), Some(Error::TooManyCalls));
    assert_eq!(client.poll(2_000 * MS).len(), 1);
    assert!((0..8).all(|_| refusal(&mut client).is_none()));
    assert_eq!(refusal(&mut client), Some(Error::TooManyCalls));
}

#[test]
fn an_error_reply_ends_its_call_and_is_never_a_result() {
    let (mut client, mut server) = (client(1, 1), server(1));
    let (handle, request) = client.call(METHOD, b"a", 0);
    let mut ticket = server.take(&request, 0).request;
    let reply = server.respond(&mut ticket, 0x21, b"why");
    let report = client.take(&reply, 0);
    assert_eq!(
        (report.kind, report.call, report.return_code),
        (ReportKind::ErrorReply, Some(handle), 0x21)
    );
    assert_eq!((report.sample.payload(), report.error_payload), (None, Some(&b"why"[..])));
    let again = server.service.respond(&mut ticket, 0, b"", &mut Datagram::new(&mut [0; 64]));
    assert_eq!(again, Err(Error::NoAnswerWanted));

    for (at, code) in
        [(32, ReturnCode::E2e), (3, ReturnCode::UnknownMethod), (0, ReturnCode::UnknownService)]
    {
        let (handle, mut request) = client.call(METHOD, b"a", 0);
        request[at] ^= 0x10;
        let mut ticket = server.take(&request, 0).request;
        let answer = server.service.respond(&mut ticket, 0, b"", &mut Datagram::new(&mut [0; 64]));
        assert_eq!((answer, ticket.source_id), (Err(Error::NotAUsableRequest), 0));
        let mut reply = server.echo(&request, 0);
        assert_eq!(reply[4..], [&[0, 0, 0, 8], &request[8..14], &[0x81, code as u8]].concat());
        reply[..4].copy_from_slice(&METHOD.to_be_bytes());
        let report = client.take(&reply, 0);
        assert_eq!(
            (report.call, report.return_code, report.error_payload),
            (Some(handle), code as u8, None)
        );
    }
}

#[test]
fn an_error_reply_is_filled_up_to_a_fixed_length() {
    let channels = method(METHOD, config(PROFILE_VSOMEIP_05, 0x77));
    let [mut client, mut server] = [1, 2].map(|id| Node::start(&channels, (id, 1), 1, 0));
    let mut ticket = server.take(&client.call(METHOD, b"stop", 0).1, 0).request;
    let reply = server.respond(&mut ticket, 1, b"!");
    assert_eq!(client.take(&reply, 0).error_payload, Some(&b"!\0\0\0"[..]));
}

#[test]
fn a_restarted_client_is_served_at_once_and_its_former_runs_never() {
    let mut server = server(1);
    let runs: Vec<[_; 3]> = (1..=5).map(|run| requests(&mut client(1, run))).collect();
    for (number, run) in runs.iter().enumerate() {
        assert_eq!(
            status(&mut server, &run[0], 0),
            if number == 0 { Status::Ok } else { Status::Restarted }
        );
        for old in runs[..number].iter().flatten() {
            assert_eq!(status(&mut server, old, 0), Status::OutOfOrder);
        }
        assert_eq!(status(&mut server, &run[1], 0), Status::Ok);
    }
}

#[test]
fn a_client_in_a_crash_loop_has_no_request_carried_out_twice() {
    for period_ms in [1, 30, 240, 260] {
        let (mut server, mut served) = (server(1), Vec::<(i64, Vec<u8>)>::new());
        for run in 1..=60 {
            let now_ms = i64::from(run) * period_ms;
            let [request] = requests(&mut client(1, run));
            if server.take(&request, now_ms * MS).sample.payload().is_some() {
                served.push((now_ms, request));
            }
            for (_, copy) in served.iter().filter(|(sent_ms, _)| now_ms - sent_ms <= 1_000) {
                assert_eq!(server.take(copy, now_ms * MS).sample.payload(), None, "{period_ms}");
            }
        }
        assert_eq!(served.len() == 60, period_ms > 250);
        let [request] = requests(&mut client(1, 61));
        assert_eq!(status(&mut server, &request, 60 * period_ms + 1_001), Status::Restarted);
    }
}

#[test]
fn an_error_reply_never_has_the_code_of_success() {
    let someip = Some(SomeipCoverage::FromPayload);
    let channels = method(METHOD, Config { offset_bits: 0, someip, ..config(PROFILE_04M, 7) });
    let [mut client, mut server] = [0, 1].map(|room| Node::start(&channels, (1, 1), room, 0));
    let mut request = server.take(&client.call(METHOD, b"stop", 0).1, 0).request;
    let mut reply = server.respond(&mut request, 0x20, b"");
    reply[15] ^= 0x20;
    let report = client.take(&reply, 0);
    assert_eq!((report.kind, report.return_code), (ReportKind::ErrorReply, 1));
}

#[test]
fn a_client_that_restarts_with_its_old_sessions_is_served_once_no_copy_can_be_left() {
    let mut server = server(1);
    let mut ask =
        |counter: u32, now_ms| status(&mut server, &foreign(counter, counter as u16 + 1), now_ms);
    assert!((0..100).all(|counter| ask(counter, 0) == Status::Ok));
    assert!((0..50).all(|counter| ask(counter, 5_000) == Status::OutOfOrder), "a burst of copies");
    assert_eq!(ask(100, 5_000), Status::Ok);
    let statuses =
        [(0, 6_000), (1, 7_000), (2, 7_001), (3, 7_002)].map(|(counter, ms)| ask(counter, ms));
    assert_eq!(statuses, [Status::OutOfOrder, Status::OutOfOrder, Status::Restarted, Status::Ok]);
}

#[test]
fn a_client_may_count_its_sessions_across_methods_or_not_at_all() {
    for sessions in [[1, 4, 5, 9, 700], [0; 5], [1; 5]] {
        let mut server = server(1);
        let mut ask =
            |counter: usize| status(&mut server, &foreign(counter as u32, sessions[counter]), 0);
        let statuses = [0, 1, 3, 2, 4].map(&mut ask);
        assert_eq!(
            statuses,
            [Status::Ok, Status::Ok, Status::SequenceGap, Status::OutOfOrder, Status::Ok]
        );
        assert!(
            [4, 3].map(ask).iter().all(|old| matches!(old, Status::Duplicate | Status::OutOfOrder))
        );
    }
}

#[test]
fn a_new_client_gets_the_room_of_one_that_has_long_been_silent() {
    let (mut server, mut newcomer) = (server(2), client(3, 1));
    for (id, now_ms) in [(1, 0), (2, 500)] {
        assert_eq!(status(&mut server, &client(id, 1).call(METHOD, b"", 0).1, now_ms), Status::Ok);
    }
    for (now_ms, code) in [(1_000, ReturnCode::NotReady), (1_001, ReturnCode::Ok)] {
        let (handle, request) = newcomer.call(METHOD, b"", 0);
        let reply = server.echo(&request, now_ms * MS);
        let report = newcomer.take(&reply, 0);
        assert_eq!((report.call, report.return_code), (Some(handle), code as u8));
    }
    assert_eq!(status(&mut server, &client(2, 1).call(METHOD, b"", 0).1, 1_002), Status::Duplicate);
}

#[test]
fn a_limit_on_jumps_and_a_state_machine_apply_if_they_are_set() {
    let [mut request, response] = channels();
    (request.config.max_delta_counter, request.state_machine) =
        (2, Some(StateMachineConfig::DEFAULT));
    let mut server = Node::start(&[request, response], (0, 1), 1, 0);
    let requests: [_; 10] = requests(&mut client(1, 1));
    let codes =
        [0, 1, 2, 3, 5, 8, 9].map(|number| server.take(&requests[number], 0).request.error_code);
    assert_eq!(codes, [0x0d, 0x0d, 0x0d, 0, 0, 0x0c, 0]);
}

#[test]
fn a_method_without_responses_has_no_call_and_wants_no_answer() {
    let [mut client, mut server] = [1, 2].map(|id| Node::start(&channels()[..1], (id, 1), 1, 0));
    let mut buffer = [0; 64];
    let mut datagram = Datagram::new(&mut buffer);
    assert_eq!(client.service.call(METHOD, b"go", 0, 0, &mut datagram), Ok(None));
    let report = server.take(datagram.as_bytes(), 0);
    assert_eq!((report.sample.payload(), report.request.wants_answer), (Some(&b"go"[..]), false));
    assert!(client.poll(9_000 * MS).is_empty());
}

#[test]
fn each_refusal_of_an_intact_request_has_its_own_status_code_and_sentence() {
    use nros_safety::AutosarStatus::{Ok, OkSomeLost, Repeated, WrongSequence};
    let (mut server, sent) = (server(1), requests::<3>(&mut client(1, 1)));
    let mut take = |index: usize| {
        let Report { request, sample, .. } = server.take(&sent[index], 0);
        let is_overtaken = sample.to_string().contains("older than one that has come already");
        (sample.verdict.autosar_status, request.error_code, request.wants_answer, is_overtaken)
    };
    let [repeated, wrong] =
        [ReturnCode::E2eRepeated, ReturnCode::E2eWrongSequence].map(|it| it as u8);
    assert_eq!([take(0), take(2)], [(Ok, 0, true, false), (OkSomeLost, 0, true, false)]);
    assert_eq!([take(2), take(0)], [(Repeated, repeated, false, false); 2]);
    assert_eq!(take(1), (WrongSequence, wrong, true, true));
}

#[test]
fn a_request_that_is_not_usable_cannot_get_a_result() {
    let (mut server, sent) = (server(1), requests::<2>(&mut client(1, 1)));
    assert_eq!(status(&mut server, &sent[1], 0), Status::Ok);
    let Report { mut request, .. } = server.take(&sent[0], 0);
    let outcome = server.service.respond(&mut request, 0, b"", &mut Datagram::new(&mut [0; 64]));
    assert_eq!(outcome, Err(Error::NotAUsableRequest));
}

#[test]
fn a_call_waits_for_its_channels_timeout_and_its_report_says_how_long_it_was() {
    let [request, response] = channels();
    let mut client =
        Node::start(&[request, Description { timeout_ms: 20, ..response }], (1, 1), 0, 0);
    client.call(METHOD, b"", 0);
    assert!(client.poll(20 * MS).is_empty());
    let [Report { id, channel, sample, .. }] = client.poll(25 * MS)[..] else { panic!() };
    let times = (sample.verdict.expected as i64, sample.verdict.received as i64);
    assert_eq!((id, channel, sample.verdict.crc_valid, times), (METHOD, 1, -1, (20 * MS, 25 * MS)));
}
