//! go-DDS's frame in UDP datagrams.

use crate::network::{SERVER, timed, udp};
use crate::packets::pcap;
use crate::{assert_has, check, faults};
use nros_safety::wire::frame::Header;
use serde_json::json;

const POSE: &str = "version = 1\n[[channel]]\nname = 'Pose'\nudp_port = 7400\nprofile = 'frame'\n\
    period_ms = 10\ndata_id = 7\n";

/// Stamped a millisecond before the capture has it, if it is the only one in its cycle.
fn frame(data_id: u16, source_id: u16, cycle: u32) -> Vec<u8> {
    let (mut header, payload) = ([0; 18], [cycle as u8; 6]);
    let timestamp_ns = 999_000_000 + 10_000_000 * i64::from(cycle);
    Header { data_id, source_id, counter: 500 + cycle, timestamp_ns }.write(&payload, &mut header);
    udp(SERVER, (2, 7400), &[&header[..], &payload].concat())
}

fn capture(data_id: u16) -> Vec<u8> {
    pcap(1, &timed(10_000, (0..20).map(|cycle| frame(data_id, 1, cycle))))
}

#[test]
fn damage_loss_copies_and_silence() {
    assert_eq!(
        check(&format!("{POSE}max_age_ms = 5"), capture(7))["channels"][0]["statuses"],
        json!({"ok": 20})
    );

    let mut packets = timed(10_000, (0..60).map(|cycle| frame(7, 1, cycle)));
    packets.drain(40..50);
    packets.insert(20, packets[19].clone());
    packets[10].1[42 + 2] ^= 1;
    let report = check(POSE, pcap(1, &packets));
    let causes = [
        "11 crc_failure",
        "12 sequence_gap: 1 lost",
        "21 duplicate",
        "42 timeout",
        "42 sequence_gap: 10 lost",
    ];
    assert_eq!(faults(&report).len(), causes.len(), "{report}");
    faults(&report).iter().zip(causes).for_each(|(fault, cause)| assert_has(fault, cause));
    assert_eq!(report["channels"][0]["sources"].as_array().unwrap().len(), 1);
}

#[test]
fn senders_and_data_ids_share_a_port() {
    let file = format!(
        "{POSE}{}",
        POSE.replace("version = 1", "").replace("Pose", "B").replace("= 7\n", "= 8\n")
    );
    let packets =
        (0..20).flat_map(|cycle| [frame(7, 1, cycle), frame(7, 2, cycle), frame(8, 1, cycle)]);
    let report = check(&file, pcap(1, &timed(3_333, packets)));
    let channels = &report["channels"];
    assert_eq!([&report["faults"], &channels[0]["frames"], &channels[1]["frames"]], [0, 40, 20]);
    assert_eq!(channels[0]["sources"][1]["peer"], "source 0x2 > 10.0.0.2:7400");
}

#[test]
fn advice() {
    let advice = |file: &str, capture| check(file, capture)["channels"][0]["advice"].to_string();
    let with = |keys: &str| format!("{POSE}{keys}");
    assert_has(advice(POSE, capture(9)), "20 of 20 frames fail; data_id = 0x9 would fit");
    assert_has(advice(&with("source_id = 4"), capture(7)), "source_id = 0x1 would fit");
    assert_has(advice(&with("length = 30"), capture(7)), "length = 24 would fit");
    let mut late = timed(10_000, (0..20).map(|cycle| frame(7, 1, cycle)));
    late.iter_mut().for_each(|packet| packet.0 += 60_000_000);
    assert_has(advice(&with("max_age_ms = 5"), pcap(1, &late)), "their stamps break max_age_ms");
    assert_has(advice(&POSE.replace("7400", "30501"), capture(7)), "udp_port is the receiver's");
    let blank = timed(1, vec![udp(SERVER, (2, 7400), &[0; 30]); 5]);
    assert_has(advice(POSE, pcap(1, &blank)), "the header is blank");
}
