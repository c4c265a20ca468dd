//! Whole SOME/IP messages.

use crate::common::profiles::{profile, receiver_expecting};
use crate::finding;
use nros_safety::autosar::SomeipCoverage::{FromPayload, FromRequestId};
use nros_safety::autosar::*;
use nros_safety::{AutosarStatus, Error, MAX_MESSAGE_LEN, Status};

fn message(message_type: u8, return_code: u8) -> Vec<u8> {
    let header = [0x12, 0x34, 0, 1, 0, 0, 0, 32, 0, 7, 0, 1, 1, 1, message_type, return_code];
    [&header[..], &[0; 20], b"stop"].concat()
}

#[test]
fn the_covered_bytes_are_those_of_a_plain_frame() {
    for (coverage, start, offset_bits) in [(FromRequestId, 8, 64), (FromPayload, 16, 0)] {
        let config = Config { offset_bits, ..profile("7").config(0) };
        let (mut whole, mut by_hand) = (message(0x02, 0), message(0x02, 0));
        Sender::new(&config).unwrap().protect_someip(&mut whole, coverage).unwrap();
        Sender::new(&config).unwrap().protect(&mut by_hand[start..]).unwrap();
        assert_eq!(whole, by_hand);
        let verdict = Receiver::new(&config).unwrap().validate_someip(&whole, coverage).unwrap();
        assert_eq!(verdict.payload(&whole), Some(&b"stop"[..]));
    }
}

#[test]
fn a_method_profile_takes_the_result_from_the_header() {
    let config = |method| Config { offset_bits: 64, method, ..profile("8m").config(0) };
    let (request, response) =
        (config(Method::request(9)), config(Method::response(9, MessageResult::Ok)));
    let cases =
        [(0x00, 0, 0x00), (0x01, 0, 0x00), (0x80, 0, 0x40), (0x80, 1, 0x50), (0x81, 0, 0x50)];
    for (message_type, return_code, word) in cases {
        let (right, wrong) = if word == 0 { (request, response) } else { (response, request) };
        let mut bytes = message(message_type, return_code);
        assert_eq!(
            Sender::new(&wrong).unwrap().protect_someip(&mut bytes, FromRequestId),
            Err(Error::MalformedSomeip)
        );
        Sender::new(&right).unwrap().protect_someip(&mut bytes, FromRequestId).unwrap();
        assert_eq!(bytes[32..36], [word, 0, 0, 9]);
        let check =
            |config| receiver_expecting(config, 0).validate_someip(&bytes, FromRequestId).unwrap();
        assert!(check(&right).is_valid());
        assert_eq!(
            finding(check(&wrong)),
            (Status::MalformedHeader, !u64::from(message_type) & 0x80, message_type.into())
        );
    }
    let notification =
        Sender::new(&request).unwrap().protect_someip(&mut message(0x02, 0), FromRequestId);
    assert_eq!(notification, Err(Error::MalformedSomeip));
}

#[test]
fn a_header_that_would_land_in_someips_own_is_refused() {
    let low_counter =
        Config { crc_offset_bits: 64, counter_offset_bits: 60, ..profile("11").config(32) };
    for config in [Config { offset_bits: 56, ..profile("4").config(0) }, low_counter] {
        assert_eq!(
            Sender::new(&config).unwrap().protect_someip(&mut message(2, 0), FromRequestId),
            Err(Error::BadOffsetBits)
        );
        assert_eq!(
            Receiver::new(&config).unwrap().validate_someip(&message(2, 0), FromRequestId),
            Err(Error::BadOffsetBits)
        );
    }
    let clear = Config { crc_offset_bits: 72, counter_offset_bits: 64, ..low_counter };
    let mut bytes = message(2, 0);
    Sender::new(&clear).unwrap().protect_someip(&mut bytes, FromRequestId).unwrap();
    assert!(
        receiver_expecting(&clear, 0).validate_someip(&bytes, FromRequestId).unwrap().is_valid()
    );
}

#[test]
fn someips_own_length_is_checked() {
    let config = Config { offset_bits: 64, ..profile("4").config(0) };
    let mut huge = vec![0; MAX_MESSAGE_LEN + 1];
    let cases: [(&mut [u8], _, _); 3] = [
        (&mut message(2, 0)[..15], Error::BufferTooSmall, (Status::HeaderTooShort, 16, 15)),
        (&mut message(2, 0)[..39], Error::MalformedSomeip, (Status::WrongLengthField, 31, 32)),
        (&mut huge, Error::MessageTooLarge, (Status::TooLarge, 1 << 28, (1 << 28) + 1)),
    ];
    for (bytes, error, found) in cases {
        assert_eq!(Sender::new(&config).unwrap().protect_someip(bytes, FromRequestId), Err(error));
        let verdict =
            Receiver::new(&config).unwrap().validate_someip(bytes, FromRequestId).unwrap();
        assert_eq!((finding(verdict), verdict.autosar_status), (found, AutosarStatus::InputError));
    }
    let longest =
        Receiver::new(&config).unwrap().validate_someip(&huge[1..], FromRequestId).unwrap();
    assert_eq!(longest.status, Status::WrongLengthField);
}

fn bare_method() -> (Sender, Receiver, Sender, Receiver) {
    let [request, response] =
        [Method::request(1), Method::response(1, MessageResult::Ok)].map(|method| Config {
            offset_bits: 64,
            method,
            someip: Some(FromRequestId),
            ..profile("4m").config(0)
        });
    let ends = |config| (Sender::new(config).unwrap(), Receiver::new(config).unwrap());
    let ((asker, server), (answerer, client)) = (ends(&request), ends(&response));
    (asker, server, answerer, client)
}

#[test]
fn a_bare_receiver_takes_only_the_response_that_it_was_set_for_and_that_once() {
    let (mut asker, mut server, mut answerer, mut client) = bare_method();
    let responses = [0, 1, 2].map(|_| {
        let (mut request, mut response) = (message(0, 0), message(0x80, 0));
        asker.protect(&mut request).unwrap();
        answerer.respond_to(&server.validate(&request), MessageResult::Ok).unwrap();
        answerer.protect(&mut response).unwrap();
        response
    });
    assert!(client.validate(&responses[0]).to_string().contains("answers no open call"));
    client.set_counter(1).unwrap();
    assert_eq!(
        [0, 2, 1, 1, 2].map(|n| client.validate(&responses[n]).is_usable()),
        [false, false, true, false, false]
    );

    let bare_error = [0x12, 0x34, 0, 1, 0, 0, 0, 8, 0, 7, 0, 1, 1, 1, 0x81, 3];
    assert_eq!(
        client.validate(&bare_error).to_string(),
        "unprotected: an error reply with return code 0x03, which no CRC vouches for"
    );
}

#[test]
fn a_bare_sender_never_answers_an_earlier_request_again() {
    let (mut asker, mut server, mut answerer, _) = bare_method();
    let mut request = message(0, 0);
    asker.protect(&mut request).unwrap();
    let (asked, repeated) = (server.validate(&request), server.validate(&request));
    request[39] ^= 1;
    let damaged = server.validate(&request);

    answerer.respond_to(&asked, MessageResult::Ok).unwrap();
    assert_eq!(answerer.respond_to(&damaged, MessageResult::Error), Err(Error::NotAUsableRequest));
    assert_eq!(answerer.protect(&mut message(0x81, 0x0d)), Err(Error::NotAUsableRequest));

    answerer.respond_to(&repeated, MessageResult::Error).unwrap();
    assert_eq!(answerer.protect(&mut message(0x80, 0)), Err(Error::MalformedSomeip));
    assert_eq!(answerer.protect(&mut message(0x81, 0x0b)), Ok(()));
    assert_eq!(answerer.protect(&mut message(0x81, 0x0b)), Err(Error::NotAUsableRequest));
}
