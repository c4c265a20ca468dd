//! A channel that fails throughout is told what would fit, and that does fit.

use crate::bus::{BRAKE_CONFIG, Frame, brake, candump, sent};
use crate::network::{EVENT, Head, SPEED, SPEED_CONFIG, served, speed};
use crate::support::BRAKE;
use crate::{assert_has, check};
use nros_safety::autosar::{Config, Profile, SomeipCoverage};

#[track_caller]
fn advice(file: &str, capture: impl AsRef<[u8]>) -> String {
    check(file, capture)["channels"][0]["advice"][0].as_str().unwrap_or_default().into()
}

/// With the keys in the place of the file's own, the capture is clean.
#[track_caller]
fn assert_fits(file: &str, capture: impl AsRef<[u8]>, keys: &str) {
    assert_has(advice(file, &capture), &format!("frames fail; {keys} would fit"));
    let keys = keys.replace(", ", "\n").replace(" and ", "\n");
    let name = |line: &str| line.split(' ').next().map(String::from);
    let kept = file.lines().filter(|line| keys.lines().all(|key| name(key) != name(line)));
    let cured: Vec<_> = kept.chain(keys.lines()).collect();
    assert_eq!(check(&cured.join("\n"), capture)["faults"], 0, "{cured:?}");
}

fn profile(name: &str) -> &'static Profile {
    Profile::by_name(name).unwrap()
}

#[test]
fn another_data_id_offset_profile_or_length() {
    let cases = [
        (Config { data_id: 0x4321, ..BRAKE_CONFIG }, "data_id = 0x4321"),
        (Config { offset_bits: 40, ..BRAKE_CONFIG }, "offset_bits = 40"),
        (Config { profile: profile("6"), ..BRAKE_CONFIG }, "profile = \"6\""),
        (Config { max_len: 6, ..BRAKE_CONFIG }, "length = 6"),
        (
            Config { data_id: 9, offset_bits: 8, ..BRAKE_CONFIG },
            "offset_bits = 8 and data_id = 0x9",
        ),
    ];
    for (config, keys) in cases {
        assert_fits(BRAKE, candump(&sent(&config, 0x123, config.max_len, 40)), keys);
    }
}

#[test]
fn another_constant_of_a_custom_layout() {
    let file = BRAKE.replace("profile = \"5\"\ndata_id = 0x1234", "checksum = 'xor'");
    let mut frames = brake(40);
    for Frame { bytes, .. } in &mut frames {
        bytes[0] = bytes[1..].iter().fold(0x5a, |sum, byte| sum ^ byte);
    }
    assert_fits(&file, candump(&frames), "constant = 0x5A");
}

#[test]
fn causes_that_lie_with_the_sender_or_the_logger() {
    type Change = fn(&mut Vec<Frame>);
    let cases: [(Change, &str); 7] = [
        (|all| all.iter_mut().for_each(|f| f.bytes.swap(0, 1)), "the sender has its bytes swapped"),
        (|all| all.iter_mut().for_each(|f| f.bytes[..3].fill(0xff)), "blank, always 0xFF"),
        (|all| all.iter_mut().for_each(|f| f.bytes[0] = f.bytes[4] / 3), "no other data ID"),
        (|all| all.retain(|f| f.us % 20_000 == 0), "steps by 2; max_delta_counter = 2 would fit"),
        (|all| *all = all.iter().flat_map(|f| [f.clone(), f.clone()]).collect(), "come twice"),
        (|all| *all = vec![all[0].clone(); 40], "the counter stands still"),
        (|all| all[5].bytes[3] ^= 1, ""),
    ];
    for (change, cause) in cases {
        let mut frames = brake(40);
        change(&mut frames);
        let advice = advice(BRAKE, candump(&frames));
        assert!(advice.contains(cause) && advice.is_empty() == cause.is_empty(), "{advice}");
    }
}

#[test]
fn a_channel_that_never_appears_is_told_what_came_near() {
    let log = candump(&brake(5));
    assert_has(advice(&format!("{BRAKE}bus = 'can1'"), &log), "its ID is on bus \"can0\"");
    assert_has(advice(BRAKE, log.replace(" 123#", " 00000123#")), "extended = true would take");
    let events = served((0..5).map(|counter| speed(counter, 20)));
    assert_has(advice(&SPEED.replace("0x8001", "1"), events), "0x1234.0x8001 does");
}

#[test]
fn someip_with_lengths_that_vary() {
    let from_payload = Some(SomeipCoverage::FromPayload);
    let cases = [
        (Config { data_id: 0xdead_beef, ..SPEED_CONFIG }, "data_id = 0xDEADBEEF"),
        (Config { offset_bits: 96, ..SPEED_CONFIG }, "offset_bits = 96"),
        (Config { profile: profile("7"), ..SPEED_CONFIG }, "profile = \"7\""),
        (
            Config { profile: profile("6"), data_id: 5, ..SPEED_CONFIG },
            "profile = \"6\" and data_id = 0x5",
        ),
        (
            Config { someip: from_payload, offset_bits: 0, ..SPEED_CONFIG },
            "offset_bits = 0 and someip_coverage = \"from_payload\"",
        ),
    ];
    let capture =
        |config: Config| served((0..30).map(|n| EVENT.protected(&config, n, 30 + n as usize)));
    for (config, keys) in cases {
        assert_fits(SPEED, capture(config), keys);
    }
    assert_fits(
        &format!("{SPEED}max_len = 30"),
        capture(SPEED_CONFIG),
        "min_len = 38 and max_len = 67",
    );

    let fixed = Config { profile: profile("5"), max_len: 20, ..SPEED_CONFIG };
    let capture = served((0..30).map(|counter| EVENT.protected(&fixed, counter, 12)));
    assert_fits(SPEED, capture, "profile = \"5\" and length = 20");
}

#[test]
fn vsomeips_profiles_and_another_interface_version() {
    let cases = [
        ("vsomeip_5", 0x77, "profile = \"vsomeip_5\" and length = 28"),
        ("vsomeip_crc32", 0, "profile = \"vsomeip_crc32\" and data_id = 0x0"),
    ];
    for (name, data_id, keys) in cases {
        let config = Config { profile: profile(name), data_id, max_len: 28, ..SPEED_CONFIG };
        let event = |n: u32| {
            let counter = n.min(config.profile.top_counter());
            Head { session: n as u16, ..EVENT }.protected(&config, counter, 20)
        };
        assert_fits(SPEED, served((0..30).map(event)), keys);
    }
    let events = served((0..30).map(|counter| speed(counter, 20)));
    assert_fits(&format!("{SPEED}interface_version = 2"), events, "interface_version = 1");
}

#[test]
fn someip_that_is_not_protected_as_it_should_be() {
    let events =
        |payload: &[u8]| served((0..9).map(|session| Head { session, ..EVENT }.with(payload)));
    assert_has(advice(SPEED, events(&[0; 20])), "the header is blank, always 0x00");
    assert_has(advice(SPEED, events(&[1, 2])), "too short for the profile's header");
    let swapped = (0..9).map(|counter| {
        let mut message = speed(counter, 20);
        message[24..28].reverse();
        message
    });
    assert_has(advice(SPEED, served(swapped)), "the sender has its bytes swapped");
}

#[test]
fn a_counter_that_wraps_early_or_counts_down() {
    let healthy = brake(256);
    let with = |place: fn(usize) -> usize| {
        let frame = |n: usize| Frame { us: healthy[n].us, ..healthy[place(n)].clone() };
        advice(BRAKE, candump(&(0..200).map(frame).collect::<Vec<_>>()))
    };
    assert_has(with(|n| n % 16), "the sender wraps it early");
    assert_has(with(|n| 255 - n), "counts down");
}

#[test]
fn a_period_that_is_far_too_long_is_named_before_it_locks_the_sender_out() {
    let capture = candump(&brake(100));
    let with_period = |ms| BRAKE.replace("period_ms = 10", &format!("period_ms = {ms}"));
    for period_ms in [20, 100] {
        assert_has(advice(&with_period(period_ms), &capture), "period_ms = 10 would fit");
    }
    assert_eq!(advice(&with_period(19), &capture), "");
    assert_eq!(advice(&with_period(100), candump(&brake(10))), "");
}
