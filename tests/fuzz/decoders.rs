//! Any bytes under any configuration give a verdict, and what a sender protects is intact.
#![no_main]

use libfuzzer_sys::arbitrary::{self, Arbitrary};
use nros_safety::autosar::{self, DataIdMode, SomeipCoverage};
use nros_safety::supervision::Metrics;
use nros_safety::user_data::{Tlv, UserData};
use nros_safety::{Limits, Status, Verdict, attachment, frame};

#[allow(dead_code)]
#[path = "../common/profiles.rs"]
mod profiles;

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    profile: u8,
    mode: u8,
    offset_bits: [u8; 4],
    lens: [u8; 2],
    times: [i64; 2],
    max_age_ns: u64,
    topic: &'a str,
    side: &'a [u8],
    bytes: &'a [u8],
}

fn is_sound(verdict: Verdict, bytes: &[u8]) {
    assert_ne!(verdict.status, Status::NotChecked);
    assert_eq!(verdict.is_usable(), verdict.payload(bytes).is_some());
    assert!(!(verdict.is_usable() && verdict.crc_valid == 0));
    assert!(verdict.to_string().starts_with(verdict.status.name()));
}

fn pub_sub(input: &Input) {
    let limits = Limits { max_age_ns: input.max_age_ns >> 1, ..Limits::default() };
    let config = frame::Config { limits, ..Default::default() };
    let mut frames = frame::Receiver::new(&config).unwrap();
    let mut attachments = attachment::Receiver::new(&attachment::Config {
        accept_unprotected: true,
        limits,
        allow_list: None,
    })
    .unwrap();
    is_sound(frames.validate(input.bytes, input.times[0]), input.bytes);
    // Without a CRC in the way, the fuzzer steers the sequence rules.
    for (index, side) in input.side.chunks(33).chain([input.side]).enumerate() {
        is_sound(attachments.validate(input.bytes, side, input.times[index % 2]), input.bytes);
    }
    let mut frame = input.bytes.to_vec();
    if frame::Sender::new(&config).protect(&mut frame, input.times[1]).is_ok() {
        assert_eq!(frames.validate(&frame, input.times[0]).crc_valid, 1);
    }
}

fn profile(input: &Input) {
    let [offset_bits, crc_offset_bits, counter_offset_bits, data_id_nibble_offset_bits] =
        input.offset_bits.map(u32::from);
    let config = autosar::Config {
        data_id_mode: DataIdMode::ALL[usize::from(input.mode % 4)],
        offset_bits,
        crc_offset_bits,
        counter_offset_bits,
        data_id_nibble_offset_bits,
        min_len: input.lens[0].into(),
        max_len: input.lens[1].into(),
        ..profiles::PROFILES[usize::from(input.profile) % profiles::PROFILES.len()].config(0)
    };
    let (Ok(mut sender), Ok(mut receiver)) =
        (autosar::Sender::new(&config), autosar::Receiver::new(&config))
    else {
        return;
    };
    is_sound(receiver.validate(input.bytes), input.bytes);
    let mut frame = input.bytes.to_vec();
    sender.set_counter(3).and(receiver.set_counter(3)).unwrap();
    match sender.protect(&mut frame) {
        Ok(()) => assert!(receiver.validate(&frame).is_valid()),
        Err(_) => assert_eq!(frame, input.bytes),
    }

    let coverage = SomeipCoverage::ALL[usize::from(input.mode / 4 % 2)];
    if let Ok(verdict) = receiver.validate_someip(input.bytes, coverage) {
        is_sound(verdict, input.bytes);
    }
    let mut message = input.bytes.to_vec();
    if sender.protect_someip(&mut message, coverage).is_ok() {
        assert_eq!(message[..16], input.bytes[..16]);
        assert_eq!(receiver.validate_someip(&message, coverage).unwrap().crc_valid, 1);
    }
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    pub_sub(&input);
    profile(&input);
    for form in [Tlv::NotSecured, Tlv::Secured { data_id: input.mode }] {
        if let Ok(value) = UserData::from_tlv(input.bytes, form) {
            assert_eq!(value.as_bytes(), &input.bytes[3..][..input.bytes[2].into()]);
            assert_eq!(UserData::from_wire(&input.bytes[2..]), Ok(value));
        }
    }
    if let Ok(metrics) = Metrics::new(input.topic) {
        let parsed: serde_json::Value =
            serde_json::from_str(metrics.snapshot().to_json(&mut [0; 4096]).unwrap()).unwrap();
        assert_eq!(parsed["topic"], input.topic);
    }
});
