//! Events and calls of SOME/IP.

use crate::network::{CLIENT, EVENT, End, Head, SERVER, SPEED, SPEED_CONFIG};
use crate::network::{ethernet, served, speed, timed, udp};
use crate::packets::pcap;
use crate::{assert_has, check, faults, run};
use nros_safety::autosar::{Config, MessageResult, Method, PROFILE_04M};
use serde_json::json;

fn unlock(profile: &str) -> String {
    let channel = |kind| {
        format!(
            "[[channel]]\nname = '{kind}'\nmethod_id = 2\nmessage_type = '{kind}'\ndata_id = 0x77\n"
        )
    };
    format!(
        "version = 1\n[defaults]\nservice_id = 0x1234\nprofile = '{profile}'\n{}{}",
        channel("request"),
        channel("response")
    )
}

/// A client's source ID is its client ID, and its session ID follows its counter.
fn head(client: u16, counter: u32, kind: u8) -> Head {
    Head { id: 0x1234_0002, client, session: counter as u16 + 1, kind, code: 0 }
}

fn method_config(method: Method) -> Config {
    Config { profile: PROFILE_04M, method, ..SPEED_CONFIG }
}

fn request(client: u16, counter: u32) -> Vec<u8> {
    let config = method_config(Method::request(client.into()));
    udp(CLIENT, SERVER, &head(client, counter, 0).protected(&config, counter, 20))
}

fn reply(head: Head, source_id: u32, counter: u32) -> Vec<u8> {
    let config = method_config(Method::response(source_id, MessageResult::Ok));
    udp(SERVER, CLIENT, &head.protected(&config, counter, 20))
}

fn response(client: u16, counter: u32) -> Vec<u8> {
    reply(head(client, counter, 0x80), client.into(), counter)
}

fn discovery() -> Vec<u8> {
    udp((1, 30490), (2, 30490), &Head { id: 0xffff_8100, ..EVENT }.with(&[0; 12]))
}

#[test]
fn an_events_faults_are_those_of_a_frame() {
    let mut events: Vec<_> = (100..130).map(|counter| speed(counter, 20)).collect();
    events[5][30] ^= 1;
    events[10] = events[9].clone();
    events[20][7] += 1;
    let report = check(&format!("{SPEED}max_delta_counter = 2"), served(events));
    let channel = &report["channels"][0];
    let statuses = json!({
        "initial": 1, "ok": 23, "sequence_gap": 3, "crc_failure": 1, "duplicate": 1, "wrong_length_field": 1
    });
    assert_eq!(
        json!([channel["id"], channel["lost"], channel["statuses"]]),
        json!([0x1234_8001, 3, statuses])
    );
    assert_eq!(faults(&report)[1], "11 duplicate: counter 109 came again");
}

#[test]
fn each_sender_and_each_receiver_is_followed_apart() {
    let ways: [(End, End, u32); 3] =
        [(SERVER, CLIENT, 0), (SERVER, (3, 40000), 0), ((4, 30501), CLIENT, 500)];
    let packets =
        (0..20).flat_map(|n| ways.map(|(from, to, first)| udp(from, to, &speed(first + n, 20))));
    let report = check(SPEED, ethernet(packets));
    let sources = report["channels"][0]["sources"].as_array().unwrap();
    assert_eq!((&report["faults"], sources.len()), (&json!(0), 3));
    assert_eq!(sources[2]["peer"], "10.0.0.4:30501 > 10.0.0.2:40000");
}

#[test]
fn service_discovery_only_lets_time_pass() {
    let events = (0..10).map(|counter| udp(SERVER, CLIENT, &speed(counter, 20)));
    let capture = pcap(1, &timed(10_000, events.chain(vec![discovery(); 5])));
    let report = check(&format!("{SPEED}period_ms = 10"), capture);
    assert_eq!([&report["frames"], &report["discovery_messages"]], [10, 5]);
    assert_eq!(faults(&report), ["15 timeout: no usable frame for more than 35 ms"]);
    assert_eq!(report["first_faults"][0]["time"], 0.126);
}

#[test]
fn an_event_times_out_and_recovers() {
    let mut packets = timed(10_000, (0..30).map(|n| udp(SERVER, CLIENT, &speed(n, 20))));
    packets[10..].iter_mut().for_each(|packet| packet.0 += 100_000);
    let report = check(&format!("{SPEED}period_ms = 10"), pcap(1, &packets));
    assert_eq!(faults(&report), ["11 timeout: no usable frame for more than 35 ms"]);
    let change = |place: usize| {
        json!([report["first_changes"][place]["time"], report["first_changes"][place]["cause"]])
    };
    assert_eq!(change(0), json!([0.126, "state_changed: the channel went from valid to invalid"]));
    assert_eq!(report["channels"][0]["sources"][0]["state"], "valid");
}

#[test]
fn clients_are_followed_apart_and_responses_may_come_in_any_order() {
    let packets = (0..10).flat_map(|n| {
        let (a, b) = (2 * n, 900 + n);
        [
            request(1, a),
            request(2, b),
            request(1, a + 1),
            response(1, a + 1),
            response(2, b),
            response(1, a),
        ]
    });
    let report = check(&unlock("4m"), ethernet(packets));
    let (requests, responses) = (&report["channels"][0], &report["channels"][1]);
    assert_eq!(json!([report["faults"], requests["lost"], responses["lost"]]), json!([0, 0, 0]));
    assert_eq!(responses["statuses"], json!({"ok": 30}));
    assert_eq!(requests["sources"][1]["peer"], "10.0.0.2:40000 > 10.0.0.1:30501 client 0x2");
}

#[test]
fn a_server_that_counts_for_all_clients_loses_nothing() {
    let call = |n: u32| {
        let message =
            |kind, counter| head(n as u16 % 3, n / 3, kind).protected(&SPEED_CONFIG, counter, 20);
        [udp(CLIENT, SERVER, &message(0, n / 3)), udp(SERVER, CLIENT, &message(0x80, 50 + n))]
    };
    let report = check(&unlock("4"), ethernet((0..30).flat_map(call)));
    assert_eq!(
        json!([report["faults"], report["channels"][1]["statuses"]]),
        json!([0, {"ok": 30}])
    );
}

#[test]
fn a_response_is_held_against_its_request() {
    let packets = [
        response(1, 0),
        request(1, 1),
        reply(head(1, 1, 0x80), 1, 7),
        request(1, 2),
        reply(head(1, 2, 0x80), 9, 2),
        request(1, 3),
        response(1, 3),
        response(1, 3),
        request(1, 4),
        request(1, 4),
        request(1, 7),
        response(1, 7),
        discovery(),
    ];
    let mut packets = timed(1_000, packets);
    packets[12].0 += 2_000_000;
    let report = check(&unlock("4m"), pcap(1, &packets));
    let expected = [
        "3 wrong_sequence: the response has counter 7, but its request had 1",
        "5 wrong_method: the response is for source ID 0x9, but 0x1 has called",
        "8 duplicate: counter 3 came again",
        "10 duplicate: counter 4 came again",
        "13 timeout: the request in record 9 got no response in 1000 ms",
    ];
    assert_eq!(faults(&report), expected);
    assert_eq!(report["channels"][0]["lost"], 2);
}

#[test]
fn a_damaged_client_id_makes_no_new_client() {
    let mut requests: Vec<_> = (0..9).map(|counter| request(1, counter)).collect();
    requests[4][42 + 8] ^= 0x40;
    let channel = &check(&unlock("4m"), ethernet(requests))["channels"][0];
    assert_eq!((channel["sources"].as_array().unwrap().len(), &channel["faults"]), (1, &json!(1)));
}

#[test]
fn error_replies_are_reported_as_such() {
    let error = |counter, code| Head { code, ..head(1, counter, 0x81) };
    let capture = ethernet([
        request(1, 0),
        reply(error(0, 0x21), 1, 0),
        request(1, 1),
        udp(SERVER, CLIENT, &error(1, 0x0d).with(&[])),
    ]);
    let report = check(&unlock("4m"), &capture);
    assert_eq!(
        faults(&report),
        ["4 unprotected: the server replied E_E2E (return code 0x0D) without an E2E header"]
    );
    assert_has(
        &report["first_changes"],
        "error_reply: the server replied an error (return code 0x21)",
    );
    assert_eq!(
        json!([report["channels"][1]["error_replies"], report["channels"][1]["advice"]]),
        json!([2, []])
    );
    assert_has(run(&unlock("4m"), &capture, &[]).0.stdout, "0x1234.0x0002 response");
}
