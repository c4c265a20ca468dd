//! `check` must accept SOME/IP messages with the settings that their description intends.

use crate::vsomeip::{CRC8, CRC32, P04, json};
use crate::{Imported, arxml_someip, import};
use etherparse::PacketBuilder;
use nros_safety::autosar::{
    Config, DataIdMode, Framing, PROFILE_04, PROFILE_11, PROFILE_VSOMEIP_05,
};

/// Notifications of the service 0x1234, 20 ms apart. `covered` is what follows the length field.
fn pcap(event: u16, covered: &[Vec<u8>]) -> Vec<u8> {
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let mut file = words(&[0xa1b2_c3d4, 0x0004_0002, 0, 0, 65535, 1]);
    for (number, rest) in (0..).zip(covered) {
        let start = [0x1234_0000 | u32::from(event), rest.len() as u32].map(u32::to_be_bytes);
        let builder =
            PacketBuilder::ethernet2([2; 6], [4; 6]).ipv4([127, 0, 0, 1], [127, 0, 0, 2], 1);
        let mut packet = Vec::new();
        builder
            .udp(30501, 30502)
            .write(&mut packet, &[start.as_flattened(), rest].concat())
            .unwrap();
        file.extend(words(&[0, number * 20_000, packet.len() as u32, packet.len() as u32]));
        file.extend(packet);
    }
    file
}

fn after_header(session: u8, payload: &[u8]) -> Vec<u8> {
    [&[0, 0, 0, session, 1, 1, 2, 0], payload].concat()
}

fn protected(config: Config, payload_len: usize) -> Vec<Vec<u8>> {
    let framing =
        Framing::new(&Config { offset_bits: 64, max_len: 8 + payload_len, ..config }).unwrap();
    let message = |counter: u8| {
        let mut covered = after_header(counter + 1, &vec![counter; payload_len]);
        framing.write(&mut covered, counter.into()).unwrap();
        covered
    };
    (0..10).map(message).collect()
}

#[track_caller]
fn assert_accepts(Imported { folder, .. }: Imported, event: u16, covered: &[Vec<u8>]) {
    folder.write("bus.pcap", pcap(event, covered));
    let run = folder.nros_safety(&["check", "cars.toml", "bus.pcap", "--json"]);
    let report: serde_json::Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    assert_eq!(run.code, Some(0), "{report}");
    assert_eq!(report["channels"][0]["frames"], covered.len(), "{report}");
}

#[test]
fn of_a_transformer() {
    let file = arxml_someip::event("PROFILE-NAME=PROFILE_04 OFFSET=64", "MAX-DATA-LENGTH=320");
    let config = Config { data_id: 0x77, ..Config::new(PROFILE_04) };
    assert_accepts(import(&[file], ""), 0x8001, &protected(config, 32));

    let description = "PROFILE-NAME=PROFILE_11 DATA-ID-MODE=LOWER-12-BIT
        CRC-OFFSET=64 COUNTER-OFFSET=72 DATA-ID-NIBBLE-OFFSET=76";
    let file = arxml_someip::event(description, "DATA-LENGTH=128");
    let config =
        Config { data_id: 0x77, data_id_mode: DataIdMode::Nibble, ..Config::new(PROFILE_11) };
    assert_accepts(import(&[file], ""), 0x8001, &protected(config, 8));
}

#[test]
fn of_vsomeip() {
    let config = Config { data_id: 0x0300_002d, ..Config::new(PROFILE_04) };
    assert_accepts(import(&[json(&[P04])], ""), 0x8001, &protected(config, 40));

    let p05 = "event_id=0x8001 profile=P05 variant=both crc_offset=64 data_id=7 data_length=120";
    let config = Config { data_id: 7, ..Config::new(PROFILE_VSOMEIP_05) };
    assert_accepts(import(&[json(&[p05])], ""), 0x8001, &protected(config, 8));

    // Payloads that vsomeip's own test expects under these settings.
    let cases = [
        (format!("{CRC8} crc_offset=0 data_id_mode=3"), 0x82a4_e3ff_ffff_ffff_u64),
        (CRC32.into(), 0x890e_bc80_ffff_0032),
    ];
    for (entry, payload) in cases {
        let messages = [after_header(1, &payload.to_be_bytes())];
        assert_accepts(import(&[json(&[&entry])], ""), 0x8002, &messages);
    }
}
