//! What a profile writes into a frame, and what it finds wrong with one.

use crate::common::flipped;
use crate::common::profiles::{PROFILES, frame_with_counter, profile, receiver_expecting};
use crate::finding;
use nros_safety::autosar::*;
use nros_safety::{AutosarStatus, Error, MAX_MESSAGE_LEN, Status};

#[test]
fn protecting_changes_header_bits_only_and_the_verdict_finds_the_payload() {
    for facts in PROFILES {
        for offset in [0, 3] {
            let config = Config { offset_bits: 8 * offset as u32, ..facts.config(30) };
            let mut frame = [0xff; 30];
            let mut sender = Sender::new(&config).unwrap();
            sender.set_counter(0).unwrap();
            sender.protect(&mut frame).unwrap();
            let (end, mut rest) = (offset + facts.header_len, frame);
            rest[offset..end].fill(0xff);
            if facts.crc_bits == 8 {
                rest[end] ^= 0x0f;
            }
            assert_eq!(rest, [0xff; 30], "{}", facts.name);

            let verdict = receiver_expecting(&config, 0).validate(&frame);
            assert_eq!(
                verdict.payload(&frame),
                Some(&frame[if facts.crc_bits == 8 { 0 } else { end }..])
            );
            assert_eq!(verdict.data_id, if facts.crc_bits >= 32 { 0x123 } else { 0 });
            assert_eq!(verdict.has_method, facts.name.ends_with('m'));
        }
    }
}

#[test]
fn every_flipped_bit_is_a_crc_failure_and_leaves_the_counter() {
    for facts in PROFILES {
        let config = Config { offset_bits: 16, ..facts.config(28) };
        let (frame, mut receiver) =
            (frame_with_counter(&config, 28, 2), receiver_expecting(&config, 2));
        let standard =
            if facts.synchronizes() { AutosarStatus::WrongCrc } else { AutosarStatus::Error };
        for bit in 0..8 * frame.len() {
            let verdict = receiver.validate(&flipped(&frame, bit));
            assert_eq!(
                (verdict.status, verdict.autosar_status, verdict.crc_valid),
                (Status::CrcFailure, standard, 0)
            );
        }
        assert!(receiver.validate(&frame).is_valid(), "{}", facts.name);
    }
}

#[test]
fn every_length_at_every_offset_gives_its_own_cause() {
    for facts in PROFILES {
        for offset in 0..5 {
            let min_len = if facts.has_fixed_length() { 30 } else { 20 };
            let config =
                Config { offset_bits: 8 * offset as u32, min_len, max_len: 30, ..facts.config(30) };
            let end = offset + facts.header_len;
            for len in 0..33 {
                let mut frame = vec![0; len];
                let mut sender = Sender::new(&config).unwrap();
                sender.set_counter(0).unwrap();
                let outcome = sender.protect(&mut frame);
                let verdict = receiver_expecting(&config, 0).validate(&frame);
                let (error, status, limit) = match len {
                    _ if len < end => (Error::BufferTooSmall, Status::HeaderTooShort, end),
                    _ if len < min_len => (Error::WrongLength, Status::SchemaViolation, min_len),
                    31.. => (Error::WrongLength, Status::SchemaViolation, 30),
                    _ => {
                        assert!(outcome.is_ok() && verdict.is_valid(), "{}: {verdict}", facts.name);
                        continue;
                    }
                };
                assert_eq!(
                    (outcome, finding(verdict)),
                    (Err(error), (status, limit as u64, len as u64))
                );
                assert_eq!(
                    (verdict.autosar_status, frame),
                    (AutosarStatus::InputError, vec![0; len])
                );
            }
        }
    }
    let (mut huge, config) = (vec![0; MAX_MESSAGE_LEN + 1], Config::new(PROFILE_04));
    assert_eq!(Sender::new(&config).unwrap().protect(&mut huge), Err(Error::MessageTooLarge));
    assert_eq!(Sender::new(&config).unwrap().protect(&mut huge[1..]), Err(Error::WrongLength));
    assert_eq!(Receiver::new(&config).unwrap().validate(&huge).status, Status::TooLarge);
    assert_eq!(
        Receiver::new(&config).unwrap().validate(&huge[1..]).status,
        Status::SchemaViolation
    );
}

#[test]
fn a_cut_or_padded_frame_is_a_wrong_length_field() {
    for facts in PROFILES.iter().filter(|facts| !facts.has_fixed_length()) {
        let config = facts.config(40);
        let mut frame = frame_with_counter(&config, 40, 0);
        let mut receiver = Receiver::new(&config).unwrap();
        assert_eq!(finding(receiver.validate(&frame[..39])), (Status::WrongLengthField, 39, 40));
        frame.push(0);
        assert_eq!(finding(receiver.validate(&frame)), (Status::WrongLengthField, 41, 40));
    }
    // A sender that put the wrong length under a right CRC.
    let mut frame = [0, 17, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4];
    let covered = [&frame[..8], &frame[12..]].concat();
    frame[8..12].copy_from_slice(
        &crc::Crc::<u32>::new(&crc::CRC_32_AUTOSAR).checksum(&covered).to_be_bytes(),
    );
    let verdict = Receiver::new(&Config::new(PROFILE_04)).unwrap().validate(&frame);
    assert_eq!((finding(verdict), verdict.crc_valid), ((Status::WrongLengthField, 16, 17), 1));
}

#[test]
fn another_channels_frame_is_named_where_the_id_is_sent() {
    for facts in PROFILES.iter().filter(|facts| !facts.has_list()) {
        let frame = frame_with_counter(&Config { data_id: 0x0223, ..facts.config(30) }, 30, 0);
        let verdict = Receiver::new(&facts.config(30)).unwrap().validate(&frame);
        if facts.crc_bits >= 32 {
            assert_eq!(
                (finding(verdict), verdict.autosar_status),
                ((Status::WrongDataId, 0x123, 0x223), AutosarStatus::Error)
            );
        } else {
            assert_eq!(verdict.status, Status::CrcFailure);
        }
    }
    let nibble = Config { data_id_mode: DataIdMode::Nibble, ..profile("11").config(8) };
    let frame = frame_with_counter(&Config { data_id: 0xa23, ..nibble }, 8, 0);
    assert_eq!(
        finding(Receiver::new(&nibble).unwrap().validate(&frame)),
        (Status::WrongDataId, 0x123, 0xa23)
    );
}

#[test]
fn profile_1_covers_the_id_bytes_of_each_mode_wherever_the_fields_lie() {
    const CRC: crc::Crc<u8> =
        crc::Crc::<u8>::new(&crc::Algorithm { init: 0, xorout: 0, ..crc::CRC_8_SAE_J1850 });
    let modes: [(_, [&[u8]; 2]); 4] = [
        (DataIdMode::Both, [&[0xbc, 0x0a]; 2]),
        (DataIdMode::Alt, [&[0xbc], &[0x0a]]),
        (DataIdMode::Low, [&[0xbc]; 2]),
        (DataIdMode::Nibble, [&[0xbc, 0]; 2]),
    ];
    for (data_id_mode, id_bytes) in modes {
        for (counter, invert_crc, len) in [(4, false, 8), (7, true, 8), (7, false, 30)] {
            let config = Config {
                data_id: 0xabc,
                data_id_mode,
                offset_bits: 8,
                crc_offset_bits: 32,
                counter_offset_bits: 4,
                data_id_nibble_offset_bits: 16,
                invert_crc,
                ..profile("1").config(len)
            };
            let frame = frame_with_counter(&config, len, counter);
            assert_eq!(frame[1], (counter as u8) << 4 | 37 & 15);
            assert_eq!(frame[3], if data_id_mode == DataIdMode::Nibble { 0x6a } else { 0x6f });
            let crc =
                CRC.checksum(&[id_bytes[counter as usize % 2], &frame[..5], &frame[6..]].concat());
            assert_eq!(frame[5], if invert_crc { !crc } else { crc });
            assert!(receiver_expecting(&config, counter).validate(&frame).is_valid());
        }
    }
}

#[test]
fn counter_15_is_an_input_error_in_profiles_1_and_11() {
    for name in ["1", "11"] {
        let verdict =
            Receiver::new(&profile(name).config(8)).unwrap().validate(&[0, 15, 0, 0, 0, 0, 0, 0]);
        assert_eq!(
            (finding(verdict), verdict.autosar_status),
            ((Status::MalformedHeader, 14, 15), AutosarStatus::InputError)
        );
    }
}

#[test]
fn a_server_takes_any_client_and_a_client_only_its_own_response() {
    for facts in PROFILES.iter().filter(|facts| facts.name.ends_with('m')) {
        let with = |method| Config { method, ..facts.config(30) };
        let (ok, error) = (MessageResult::Ok, MessageResult::Error);
        let request = frame_with_counter(&with(Method::request(0x0abc_def1)), 30, 77);
        let asked = receiver_expecting(&with(Method::request(2)), 77).validate(&request);
        assert!(
            asked.is_valid()
                && (asked.source_id, asked.message_type, asked.message_result)
                    == (0x0abc_def1, 0, 0)
        );

        let (mut server, mut response) = (Sender::new(&facts.config(30)).unwrap(), [0; 30]);
        server.respond_to(&asked, error).unwrap();
        server.protect(&mut response).unwrap();
        let client_sees = |method| {
            let mut client = receiver_expecting(&facts.config(30), 77);
            client.set_method(method).unwrap();
            client.validate(&response)
        };
        let answer = client_sees(Method::response(0x0abc_def1, error));
        assert!(answer.is_valid() && (answer.message_type, answer.message_result) == (1, 1));
        for (method, word) in [
            (Method::response(3, error), 0x5000_0003),
            (Method::response(0x0abc_def1, ok), 0x4abc_def1),
            (Method::request(0), 0x0abc_def1),
        ] {
            assert_eq!(finding(client_sees(method)), (Status::WrongMethod, word, 0x5abc_def1));
        }

        let refused = Receiver::new(&facts.config(30)).unwrap().validate(&request);
        for verdict in [answer, refused, crate::verdict(Status::Ok)] {
            assert_eq!(server.respond_to(&verdict, ok), Err(Error::NotAUsableRequest));
        }
        let beyond = nros_safety::Verdict { counter: u64::from(facts.top_counter) + 1, ..asked };
        assert_eq!(server.respond_to(&beyond, ok), Err(Error::BadCounter));
    }
}
