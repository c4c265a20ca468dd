//! Frames made by other implementations, through the C API. They are not part of this repository:
//! `NROS_SAFETY_VECTORS=<folder> cargo test --test conformance -- --ignored` runs them.

mod common;

use common::c_api::{Channel, c_profile, zeroed};
use common::hex;
use nros_safety::autosar::DataIdMode;
use nros_safety::ffi::autosar::nros_safety_autosar_config;
use serde_json::Value;

fn lines(file: &str) -> Vec<String> {
    let folder =
        std::env::var("NROS_SAFETY_VECTORS").expect("NROS_SAFETY_VECTORS names the folder");
    let text = std::fs::read_to_string(std::path::Path::new(&folder).join(file)).unwrap();
    let lines: Vec<_> = text.lines().map(String::from).collect();
    assert!(!lines.is_empty(), "{file} is empty");
    lines
}

fn cases(file: &str) -> impl Iterator<Item = Value> {
    lines(file).into_iter().map(|line| serde_json::from_str(&line).unwrap())
}

fn bytes(value: &Value) -> Vec<u8> {
    hex(value.as_str().unwrap())
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn go_dds_frames_validate_and_are_reproduced() {
    for line in lines("go_dds_frames.hex") {
        let theirs = hex(&line);
        let id = |at: usize| u16::from_le_bytes([theirs[at], theirs[at + 1]]);
        let mut channel = Channel::frame(id(0), id(2), 0);
        let verdict = channel.validate(&theirs, 0);
        assert!(verdict.is_valid(), "{line}: {verdict}");

        let mut ours = [&[0xee; 18], verdict.payload(&theirs).unwrap()].concat();
        channel.set_sender_counter(verdict.counter);
        channel.protect(&mut ours, verdict.timestamp_ns);
        assert_eq!(ours, theirs);
    }
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn autosar_frames_are_reproduced_and_validate() {
    for case in cases("autosar.jsonl") {
        let number = |key: &str| case["config"][key].as_u64().unwrap_or(0) as u32;
        let mode = case["config"]["data_id_mode"].as_str().unwrap_or("both").to_lowercase();
        let list = case["config"]["data_id_list"].as_array();
        let mut channel = Channel::autosar(&nros_safety_autosar_config {
            profile: c_profile(case["profile"].as_str().unwrap()),
            data_id: number("data_id"),
            data_id_list: std::array::from_fn(|index| {
                list.map_or(0, |list| list[index].as_u64().unwrap() as u8)
            }),
            data_id_mode: *DataIdMode::ALL.iter().find(|known| known.name() == mode).unwrap() as u8,
            offset_bits: number("offset"),
            crc_offset_bits: number("crc_offset"),
            counter_offset_bits: number("counter_offset"),
            data_id_nibble_offset_bits: number("data_id_nibble_offset"),
            max_len: number("data_length") as usize / 8,
            source_id: number("source_id"),
            message_type: number("message_type") as u8,
            message_result: number("message_result") as u8,
            ..zeroed()
        });
        let mut frame = bytes(&case["input_hex"]);
        channel.start_at(case["counter"].as_u64().unwrap());
        channel.protect(&mut frame, 0);
        assert_eq!(frame, bytes(&case["frame_hex"]), "{case}");
        assert!(channel.validate(&frame, 0).is_valid(), "{case}");
    }
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn volkswagen_frames_validate_and_are_reproduced() {
    for case in cases("vw_profile2.jsonl") {
        let frames: Vec<_> = case["frames"].as_array().unwrap().iter().map(bytes).collect();
        for profile in ["2", "22"] {
            let mut channel = Channel::autosar(&nros_safety_autosar_config {
                profile: c_profile(profile),
                data_id_list: bytes(&case["data_id_list"]).try_into().unwrap(),
                max_len: frames[0].len(),
                ..zeroed()
            });
            channel.start_at((frames[0][1] & 15).into());
            for theirs in &frames {
                assert!(channel.validate(theirs, 0).is_valid(), "{case}");
                let mut ours = theirs.clone();
                (ours[0], ours[1]) = (!ours[0], ours[1] ^ 15);
                channel.protect(&mut ours, 0);
                assert_eq!(&ours, theirs);
            }
        }
    }
}
