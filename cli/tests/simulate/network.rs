//! Captures of SOME/IP and of frames over UDP.

use crate::support::Folder;
use etherparse::{SlicedPacket, TransportSlice};
use pcap_parser::Block;

const FILE: &str = "version = 1
defaults = { period_ms = 10 }
channel = [
    { name = 'Speed', service_id = 7, method_id = 0x8001, profile = '4', data_id = 1 },
    { name = 'Map', service_id = 7, method_id = 0x8002, profile = '7', length = 3000 },
    { name = 'Ask', service_id = 7, method_id = 1, profile = '4m', source_id = 5 },
    { name = 'Answer', service_id = 7, method_id = 1, profile = '4m', source_id = 5, message_type = 'response' },
    { name = 'Pose', udp_port = 7400, profile = 'frame', data_id = 1, max_age_ms = 50 },
    { name = 'Twist', udp_port = 7400, profile = 'frame', data_id = 2, period_ms = 20 },
    { name = 'Brake', can_id = 0x123, profile = '5', length = 12 },
]";

fn simulate(folder: &Folder, options: &[&str]) -> String {
    folder.write("cars.toml", FILE);
    let arguments = [&["simulate", "cars.toml", "-d", "1", "-fo", "cars.pcapng"], options].concat();
    folder.nros_safety(&arguments).succeeded().stderr
}

fn statuses(folder: &Folder) -> Vec<(String, serde_json::Value)> {
    let run = folder.nros_safety(&["check", "cars.toml", "cars.pcapng", "--json"]);
    let report: serde_json::Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let channels = report["channels"].as_array().unwrap().iter();
    channels.map(|one| (one["name"].as_str().unwrap().into(), one["statuses"].clone())).collect()
}

#[test]
fn every_kind_of_channel_passes_the_check() {
    let folder = Folder::new();
    simulate(&folder, &[]);
    folder.nros_safety(&["check", "cars.toml", "cars.pcapng"]).succeeded();
    for (name, statuses) in statuses(&folder) {
        let sent = if name == "Twist" { 50 } else { 100 };
        assert!(
            (sent - 2..=sent).contains(&statuses["ok"].as_u64().unwrap()),
            "{name}: {statuses}"
        );
    }
}

#[test]
fn the_check_finds_just_the_faults_that_are_listed() {
    let folder = Folder::new();
    for (fault, status) in [("damage@5%", "crc_failure"), ("repeat@5%", "duplicate")] {
        let listed = simulate(&folder, &["--fault", fault]);
        assert!(listed.lines().count() > 20);
        for (name, statuses) in statuses(&folder) {
            let injected = listed.matches(&format!("of \"{name}\"")).count() as u64;
            assert_eq!(statuses[status].as_u64().unwrap_or(0), injected, "{name}: {statuses}");
        }
    }
}

#[test]
fn responses_follow_their_requests_and_long_messages_are_segmented() {
    let folder = Folder::new();
    simulate(&folder, &["--jitter", "40"]);
    let file = std::fs::read(folder.path("cars.pcapng")).unwrap();
    let (mut rest, mut calls, mut segments) = (&file[..], Vec::new(), Vec::new());
    while !rest.is_empty() {
        let block;
        (rest, block) = pcap_parser::parse_block_le(rest).unwrap();
        if let Block::EnhancedPacket(packet) = block
            && let Ok(SlicedPacket { transport: Some(TransportSlice::Udp(udp)), .. }) =
                SlicedPacket::from_ethernet(packet.data)
        {
            match udp.payload() {
                call @ [0, 7, 0, 1, ..] => calls.push([call[9], call[11], call[14]]),
                segment @ [0, 7, 0x80, 2, ..] => segments.push((segment.len(), segment[14])),
                _ => {}
            }
        }
    }
    let wanted = (1..100).flat_map(|session| [[5, session, 0], [5, session, 0x80]]);
    assert!(calls.starts_with(&wanted.collect::<Vec<_>>()), "{calls:?}");
    assert_eq!(segments[..3], [(1412, 0x22), (1412, 0x22), (228, 0x22)]);
}

#[test]
fn a_message_that_is_too_long_is_refused() {
    let folder = Folder::new();
    folder.write("cars.toml", FILE.replace("data_id = 2,", "data_id = 2, length = 70000,"));
    let run = folder.nros_safety(&["simulate", "cars.toml", "-o", "cars.pcapng"]);
    assert!(run.code == Some(2) && run.stderr.contains("at most 65507"), "{run:?}");
    assert!(!folder.path("cars.pcapng").exists());
}
