//! Faults, timeouts and changes of state on CAN, by the capture's own times.

use crate::bus::{Frame, brake, candump, sent};
use crate::support::BRAKE;
use crate::{assert_has, check, faults, run};
use nros_safety::autosar::{Config, Profile};
use serde_json::json;

/// Another node's frames, which keep the capture's time going.
fn with_others(mut frames: Vec<Frame>, cycles: u64) -> Vec<Frame> {
    frames.extend(brake(cycles).into_iter().map(|frame| Frame { id: 0x7, ..frame }));
    frames.sort_by_key(|frame| frame.us);
    frames
}

#[test]
fn a_capture_that_starts_in_mid_stream_is_no_fault() {
    for name in "1 2 4 4m 5 6 7 7m 8 8m 11 22 44 44m".split(' ') {
        let mut config = Config { max_len: 24, ..Config::new(Profile::by_name(name).unwrap()) };
        let mut file = BRAKE.replace("\"5\"", &format!("{name:?}")).replace("= 8", "= 24");
        if matches!(name, "2" | "22") {
            config.data_id_list = [9; 16];
            file = file.replace("data_id = 0x1234", &format!("data_id_list = {:?}", [9; 16]));
        } else {
            config.data_id = 0x1234;
        }
        let channel = &check(&file, candump(&sent(&config, 0x123, 24, 40)))["channels"][0];
        assert_eq!(channel["statuses"], json!({"initial": 1, "ok": 39}), "profile {name}");
        assert_eq!(channel["sources"][0]["state"], "valid");
    }
}

#[test]
fn the_table_and_the_first_faults() {
    let mut frames = brake(30);
    frames[10].bytes[0] ^= 1;
    frames.insert(20, frames[19].clone());
    let (run, _) = run(BRAKE, candump(&frames), &[]);
    let crc = u16::from_le_bytes([frames[10].bytes[0], frames[10].bytes[1]]);
    let expected = format!(
        "\
capture: candump, 31 frames in 0.290000 s

Channel  ID     Source  Frames  Faults  Lost  Timeouts  State  Statuses
Brake    0x123  can0        31       3     0         0  valid  ok 27, crc_failure 1, duplicate 1, wrong_sequence 1, initial 1

First faults:
Time (s)  Line  Channel  Source  Cause
0.100000    11  Brake    can0    crc_failure: the CRC is {crc:#x}, but the bytes give {:#x}
0.110000    12  Brake    can0    wrong_sequence: the counter jumped too far: expected 17, received 18
0.190000    21  Brake    can0    duplicate: counter 26 came again

3 faults in 1 of 1 channel.
",
        crc ^ 1
    );
    assert_eq!((run.code, run.stdout, run.stderr), (Some(1), expected, String::new()));
}

#[test]
fn a_gap_within_the_limit_is_reported_but_is_no_fault() {
    let mut frames = brake(20);
    frames.drain(10..12);
    let report = check(&format!("{BRAKE}max_delta_counter = 3"), candump(&frames));
    assert_eq!(json!([report["faults"], report["channels"][0]["lost"]]), json!([0, 2]));
    assert_eq!(report["first_changes"][0]["line"], 11);
}

#[test]
fn a_loss_that_profile_1_allows_is_listed_too() {
    let config =
        Config { max_len: 8, data_id: 0x1234, ..Config::new(Profile::by_name("1").unwrap()) };
    let mut frames = sent(&config, 0x123, 8, 20);
    frames.remove(10);
    let report = check(&BRAKE.replace("\"5\"", "\"1\""), candump(&frames));
    assert_eq!(json!([report["faults"], report["first_changes"][0]["line"]]), json!([0, 11]));
    assert_has(&report["first_changes"][0]["cause"], "1 lost before it");
}

#[test]
fn a_silence_is_a_timeout_and_the_channel_recovers() {
    let mut frames = brake(40);
    frames.drain(10..20);
    let report = check(BRAKE, candump(&with_others(frames, 40)));
    assert_eq!(faults(&report)[0], "24 timeout: no usable frame for more than 35 ms");
    assert_eq!(report["first_faults"][0]["time"], 0.126);
    let changes = &report["first_changes"];
    assert_has(&changes[0]["cause"], "from valid to invalid");
    assert_has(&changes[2]["cause"], "from invalid to valid");
    assert_eq!(json!([changes[0]["time"], changes[2]["time"]]), json!([0.126, 0.24]));
}

#[test]
fn a_silence_of_exactly_the_timeout_is_allowed() {
    for (delay_us, timeouts) in [(25_000, 0), (26_000, 1)] {
        let mut frames = brake(20);
        frames[10..].iter_mut().for_each(|frame| frame.us += delay_us);
        assert_eq!(check(BRAKE, candump(&frames))["channels"][0]["timeouts"], timeouts);
    }
}

#[test]
fn a_sender_that_stops_or_never_starts() {
    let report = check(BRAKE, candump(&with_others(brake(10), 20)));
    assert_eq!(report["channels"][0]["sources"][0]["liveness"], "silent");
    let only_errors_follow = candump(&brake(10)) + "(2.0) can0 20000040#0000000000000000\n";
    assert_eq!(
        faults(&check(BRAKE, only_errors_follow)),
        ["11 timeout: no usable frame for more than 35 ms"]
    );

    let report = check(BRAKE, candump(&with_others(Vec::new(), 200)));
    assert_eq!(faults(&report), ["105 timeout: no usable frame in the first 1035 ms"]);
    let too_short_to_tell = run(BRAKE, candump(&with_others(Vec::new(), 5)), &[]).0;
    assert_eq!(too_short_to_tell.code, Some(1));
    assert_has(too_short_to_tell.stdout, "No channel appears in the capture.");
}

#[test]
fn doubtful_times_are_noted_and_cause_no_timeout() {
    let with = |change: fn(&mut [Frame])| {
        let mut frames = brake(20);
        change(&mut frames);
        candump(&frames)
    };
    let without_times = with(|_| {}).lines().map(|line| line[10..].to_owned() + "\n").collect();
    let coarse =
        with(|_| {}).lines().map(|line| line[..4].to_owned() + &line[9..] + "\n").collect();
    let cases = [
        (with(|frames| frames[9].us += 9_000_000), "leaps ahead and back"),
        (with(|frames| frames[9].us = 0), "lies before an earlier one"),
        (with(|frames| frames[9..].iter_mut().for_each(|f| f.us += 1 << 50)), "more than a day"),
        (without_times, "has no times"),
        (coarse, "steps of 100 ms"),
    ];
    for (log, note) in cases {
        let report = check(BRAKE, log);
        assert_has(&report["notes"], note);
        assert_eq!(report["faults"], 0, "{note}");
    }
}

#[test]
fn each_bus_is_checked_by_itself() {
    let mut damaged = brake(20);
    damaged[10].bytes[7] ^= 1;
    let both = brake(20).into_iter().zip(damaged);
    let log: String = both.map(|(a, b)| a.candump("can0") + &b.candump("can1")).collect();
    let sources = &check(BRAKE, &log)["channels"][0]["sources"];
    assert_eq!(
        json!([sources[0]["faults"], sources[1]["faults"], sources[1]["bus"]]),
        json!([0, 2, "can1"])
    );
    for (bus, faults) in [("'CAN0'", 0), ("1", 2)] {
        let report = check(&format!("{BRAKE}bus = {bus}"), &log);
        assert_eq!(json!([report["faults"], report["channels"][0]["frames"]]), json!([faults, 20]));
    }
}

#[test]
fn the_groups_of_a_frame_are_told_apart() {
    let half = Config { max_len: 4, ..crate::bus::BRAKE_CONFIG };
    let mut frames = sent(&half, 0x123, 4, 20);
    frames.iter_mut().for_each(|frame| frame.bytes.extend_from_within(..));
    frames[19].bytes[7] ^= 1;
    let right = BRAKE.replace("version = 1", "").replace("Brake", "Right");
    let report = check(&format!("{BRAKE}bytes = [0, 3]{right}bytes = [4, 7]"), candump(&frames));
    assert_eq!([&report["channels"][0]["faults"], &report["channels"][1]["faults"]], [0, 1]);
}
