//! One bus gives one result, in whatever form it was saved.

use crate::bus::{self, BRAKE_CONFIG, Frame, brake, candump, sent};
use crate::support::BRAKE;
use crate::{assert_has, check, refusal, run};
use nros_safety::autosar::Config;
use serde_json::{Value, json};

const RADAR: &str = "[[channel]]\nname = 'Radar'\ncan_id = 0x18FF0001\nlength = 24\n\
    period_ms = 10\nprofile = 5\ndata_id = 0x1234\n";

/// Brake has a damaged frame and then a silence. Radar has CAN FD and an extended ID.
fn frames() -> Vec<Frame> {
    let mut frames = brake(40);
    frames[10].bytes[5] ^= 1;
    frames.drain(20..30);
    let radar = sent(&Config { max_len: 24, ..BRAKE_CONFIG }, 0x18ff_0001, 24, 40);
    frames.extend(radar.into_iter().map(|frame| Frame { us: frame.us + 1_000, ..frame }));
    frames.sort_by_key(|frame| frame.us);
    frames
}

/// All that does not depend on the form.
#[track_caller]
fn result(capture: impl AsRef<[u8]>) -> Value {
    let report = check(&format!("{BRAKE}{RADAR}"), capture);
    let each = |list: &str, key: &str| -> Value {
        report[list].as_array().unwrap().iter().map(|item| item[key].clone()).collect()
    };
    json!([report["frames"], each("channels", "statuses"), each("first_faults", "time")])
}

fn expected() -> Value {
    let brake = json!({"ok": 26, "initial": 1, "crc_failure": 1, "wrong_sequence": 2});
    json!([70, [brake, {"ok": 39, "initial": 1}], [0.1, 0.11, 0.226, 0.3]])
}

fn all_forms(frames: &[Frame]) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let texts = bus::texts(frames).map(|(name, text)| (name, text.into_bytes()));
    texts.into_iter().chain(bus::binaries(frames))
}

#[test]
fn the_content_decides_the_format() {
    for (name, capture) in all_forms(&frames()) {
        let report = check(BRAKE, &capture);
        assert_eq!(
            json!([report["format"], report["unreadable"], report["cut_off"]]),
            json!([name, 0, false])
        );
        assert_eq!(result(capture), expected(), "{name}");
    }
}

#[test]
fn candump_with_the_times_of_a_real_clock() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20 {
        let start_us = 1_000 * random.u64(1_000_000_000_000..9_000_000_000_000);
        let mut frames = frames();
        frames.iter_mut().for_each(|frame| frame.us += start_us);
        assert_eq!(result(candump(&frames)), expected(), "{start_us}");
    }
    let rest = ["123#0", "123#0G", "12G#00", "123##", "923456789#00", &format!("123##0{:0130}", 0)];
    let mut log = rest.map(|rest| format!("(1700000000.000000) can0 {rest}\n")).concat();
    log += "(17000:0000.000000) can0 123#00\n(1700000000.000000) can0 007#\n";
    let report = check(BRAKE, log);
    assert_eq!([&report["frames"], &report["unreadable"]], [1, 7]);
}

#[test]
fn text_as_people_save_it() {
    let utf_16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for (name, text) in bus::texts(&frames()) {
        let forms = [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into(),
            text.replace('\n', "  \n\n").into(),
            text.to_lowercase().into(),
            text.to_uppercase().into(),
            text.replace(' ', "\t").into(),
            text.replace(' ', "\u{a0}").into(),
            text.replace("123", "\x1b[1;31m123\x1b[0m").into(),
            text.trim_end().into(),
            format!("\u{feff}{text}").into(),
            format!("Test drive, 3 May\n\n{text}").into(),
            [&b"Pr\xfcffahrt\n"[..], text.as_bytes()].concat(),
            utf_16(&format!("\u{feff}{text}")),
        ];
        for (number, form) in forms.iter().enumerate() {
            assert_eq!(result(form), expected(), "{name}, form {number}");
        }
    }
    let csv = &bus::texts(&frames())[4].1;
    let quoted = format!("\"{}", csv.replace(',', "\",\"").replace('\n', "\"\n\""));
    for form in
        [csv.replace(',', ";"), csv.replace(',', "\t"), csv.replace('\n', "\n,,,\n"), quoted]
    {
        assert_eq!(result(form), expected());
    }
}

#[test]
fn a_cut_off_file_gives_what_it_has_and_says_so() {
    for (name, capture) in all_forms(&brake(30)) {
        // CANHacker's lines end with a word that is not read.
        let first_cut = if name == "CANHacker" { 11 } else { 3 };
        for cut in (first_cut..first_cut + 12).step_by(3) {
            let report = check(BRAKE, &capture[..capture.len() - cut]);
            assert_eq!(
                json!([report["cut_off"], report["faults"]]),
                json!([true, 0]),
                "{name}, {cut}"
            );
            let frames = report["frames"].as_u64().unwrap();
            assert!(frames == 29 || name == "Vector BLF" && frames >= 28, "{name}: {frames}");
        }
        let (run, _) = run(BRAKE, &capture[..capture.len() - 12], &[]);
        assert_has(run.stderr, "capture: warning: the capture is cut off");
    }
}

#[test]
fn lines_that_cannot_be_read_are_counted_and_shown() {
    let log = candump(&brake(20)).replacen('\n', "\n(1.0) can0 123#0G\n", 7);
    let report = check(BRAKE, &log);
    assert_eq!(json!([report["frames"], report["unreadable"]]), json!([20, 7]));
    assert_eq!(report["first_unreadable"][1], json!({"line": 4, "text": "(1.0) can0 123#0G"}));
    let stderr = run(BRAKE, &log, &[]).0.stderr;
    assert_has(&stderr, "capture:2: warning: cannot read this line: (1.0) can0 123#0G");
    assert_has(
        run(BRAKE, &log, &[]).0.stdout,
        "No faults in 1 channel; 7 lines could not be read.",
    );
    assert_has(&stderr, "7 lines could not be read");
}

#[test]
fn a_damaged_container_or_block_is_reported() {
    let [_, _, (_, mut pcapng), (_, mut blf)] = bus::binaries(&brake(30));
    blf[200] ^= 0xff;
    let report = check(BRAKE, blf);
    assert_has(&report["first_unreadable"], "a container that cannot be unpacked");
    assert_eq!(json!([report["frames"], report["faults"]]), json!([19, 0]));

    let tenth_from_the_end = pcapng.len() - 10 * 48;
    pcapng[tenth_from_the_end + 4] = 44;
    let report = check(BRAKE, pcapng);
    assert_has(&report["first_unreadable"], "a damaged block");
    assert_eq!(report["frames"], 20);
}

#[test]
fn error_and_remote_frames_are_counted_apart() {
    let others = [
        "(1.0) can0 20000004#0004000000000000\n(1.0) can0 123#R\n",
        " (1.0) can0 20000004 [8] 00 04 00 00 00 00 00 00 ERRORFRAME\n (1.0) can0 123 [8] remote request\n",
        " 1.0 1 ErrorFrame\n 1.0 1 123 Rx r\n",
        " 1 1000.0 ER 1 - Rx - 5 04 00 02 00 00\n 1 1000.0 RR 1 0123 Rx - 8\n",
    ];
    for ((name, text), others) in bus::texts(&brake(5)).into_iter().zip(others) {
        let report = check(BRAKE, text + others);
        let counts = ["frames", "error_frames", "remote_frames", "faults"].map(|key| &report[key]);
        assert_eq!(counts, [5, 1, 1, 0], "{name}");
    }
}

#[test]
fn an_unknown_format_is_told_what_is_read() {
    let cases: [(&[u8], &str); 5] = [
        (b"MDF     4.10    ", "this is MDF or MF4"),
        (b"\x1f\x8b\x08\0", "unpack it first"),
        (b"", "it is empty"),
        (b"time,speed\n1,2\n", "no capture of a known format"),
        (&[0xfe; 70_000], "no capture of a known format"),
    ];
    for (capture, cause) in cases {
        let error = refusal(BRAKE, capture);
        assert_has(&error, cause);
        assert_has(&error, "reads candump's log and screen forms, Vector ASC and BLF, PEAK TRC");
    }
    assert_has(refusal(BRAKE, "base hex  timestamps absolute\n"), "holds no CAN frames with data");
}
