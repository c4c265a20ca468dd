//! Frames made by other implementations, through the C API. They are not part of this repository:
//! `NROS_SAFETY_VECTORS=<folder> cargo test --test conformance -- --ignored` runs them.

mod common;

use common::c_api::{Channel, c_profile, zeroed};
use common::hex;
use nros_safety::autosar::DataIdMode;
use nros_safety::ffi::{autosar::*, state_machine::*};
use nros_safety::supervision::ChannelState;
use nros_safety::{CheckStatus, Status, Verdict};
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
fn vsomeips_profile_5_validates_and_is_reproduced() {
    let mut channel = Channel::autosar(&nros_safety_autosar_config {
        profile: c_profile("vsomeip_5"),
        data_id: 0x2d,
        offset_bits: 64,
        max_len: 16,
        someip: 1,
        ..zeroed()
    });
    for line in lines("vsomeip_profile5.hex") {
        let theirs = hex(&line);
        let verdict = channel.validate(&theirs, 0);
        assert!(verdict.is_valid(), "{line}: {verdict}");

        let mut ours = [&theirs[..16], &[0xee; 3], verdict.payload(&theirs).unwrap()].concat();
        channel.protect(&mut ours, 0);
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

/// Steps a state machine with the limits of a history, which are in the order of the C config.
fn machine(limits: &Value) -> impl FnMut(&Verdict) -> ChannelState {
    let at = |index: usize| limits[index].as_u64().unwrap() as u32;
    let config = nros_safety_state_machine_config {
        window_size_init: at(0),
        min_ok_init: at(1),
        max_error_init: at(2),
        window_size_valid: at(3),
        min_ok_valid: at(4),
        max_error_valid: at(5),
        window_size_invalid: at(6),
        min_ok_invalid: at(7),
        max_error_invalid: at(8),
        clear_to_invalid: at(9) as u8,
        transit_to_invalid_extended: at(10) as u8,
        keep_window_on_error: at(11) as u8,
    };
    let mut machine = zeroed();
    // SAFETY: both pointers come from references.
    assert_eq!(unsafe { nros_safety_state_machine_init(&mut machine, &config) }, 0);
    move |verdict| {
        let mut state = ChannelState::NoData;
        // SAFETY: every pointer comes from a reference.
        assert_eq!(unsafe { nros_safety_state_machine_step(&mut machine, verdict, &mut state) }, 0);
        state
    }
}

fn replay_profile(case: &Value, standard_receiver: u8) {
    let number = |key: &str| case["config"][key].as_u64().unwrap() as u32;
    let list = bytes(&case["config"]["data_id_list"]);
    let name = case["config"]["profile"].as_str().unwrap().trim_start_matches('0').to_lowercase();
    let mut channel = Channel::autosar(&nros_safety_autosar_config {
        profile: c_profile(&name),
        data_id: number("data_id"),
        data_id_list: list.try_into().unwrap_or_default(),
        data_id_mode: number("data_id_mode") as u8,
        offset_bits: number("offset_bits"),
        crc_offset_bits: number("crc_offset_bits"),
        counter_offset_bits: number("counter_offset_bits"),
        data_id_nibble_offset_bits: number("data_id_nibble_offset_bits"),
        min_len: number("min_len") as usize,
        max_len: number("max_len") as usize,
        max_delta_counter: number("max_delta_counter"),
        sync_counter_init: number("sync_counter_init") as u8,
        max_no_new_or_repeated_data: number("max_no_new_or_repeated_data") as u8,
        before_release_4_2: number("before_release_4_2") as u8,
        invert_crc: number("invert_crc") as u8,
        source_id: number("source_id"),
        message_type: number("message_type") as u8,
        message_result: number("message_result") as u8,
        standard_receiver,
        ..zeroed()
    });
    let mut step_machine = machine(&case["machine"]);
    for (index, step) in case["steps"].as_array().unwrap().iter().enumerate() {
        let verdict = match &step[1] {
            Value::Null => channel.no_new_data(),
            frame => channel.validate(&bytes(frame), 0),
        };
        assert_eq!(verdict.autosar_status.name(), step[2], "step {index} of {}", case["config"]);
        let state = step_machine(&verdict);
        assert!(standard_receiver == 0 || state.name() == step[3], "step {index} of {case}");
    }
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn histories_of_autosars_own_library_give_the_same_statuses_and_states() {
    for case in cases("reference_histories.jsonl") {
        if case["kind"] == "profile" {
            replay_profile(&case, 1);
            // Our receiver of responses takes only the counter of a request, and these have none.
            if case["config"]["message_type"] != 1 {
                replay_profile(&case, 0);
            }
            continue;
        }
        let mut step = machine(&case["machine"]);
        let letter = |letter| {
            let (status, check_status) = match letter {
                'O' => (Status::Ok, CheckStatus::Ok),
                'R' => (Status::Duplicate, CheckStatus::Repeated),
                'W' => (Status::WrongSequence, CheckStatus::WrongSequence),
                'E' => (Status::CrcFailure, CheckStatus::Error),
                _ => (Status::NoNewData, CheckStatus::NoNewData),
            };
            ['n', 'i', 'V', 'X']
                [step(&Verdict { status, check_status, ..Verdict::default() }) as usize]
        };
        let states: String = case["statuses"].as_str().unwrap().chars().map(letter).collect();
        assert_eq!(states, case["states"], "{case}");
    }
}
