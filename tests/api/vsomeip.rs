//! The two formats that only vsomeip has, against CRCs that are computed here.

use nros_safety::autosar::*;
use nros_safety::bus::{Description, Options};
use nros_safety::{Error, Status};

fn event(payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u32 + 8).to_be_bytes();
    [&[0x12, 0x34, 0x80, 1], &length[..], &[0, 0, 0, 1, 1, 1, 2, 0], payload].concat()
}

#[test]
fn profile_5_differs_from_the_standard_only_in_the_order_of_the_crcs_bytes() {
    let mut random = fastrand::Rng::with_seed(5);
    for (len, offset) in [(3, 0), (8, 0), (8, 5), (16, 8), (300, 8)] {
        let config = |profile| Config {
            data_id: 0x122d,
            offset_bits: 8 * offset as u32,
            max_len: len,
            ..Config::new(profile)
        };
        let [ours, standard] = [PROFILE_VSOMEIP_05, PROFILE_05].map(config);
        let mut senders = [ours, standard].map(|config| Sender::new(&config).unwrap());
        let mut receiver = Receiver::new(&ours).unwrap();
        for _ in 0..300 {
            let mut frame: Vec<u8> = (0..len).map(|_| random.u8(..)).collect();
            let mut swapped = frame.clone();
            senders[0].protect(&mut frame).unwrap();
            senders[1].protect(&mut swapped).unwrap();
            swapped.swap(offset, offset + 1);
            assert_eq!(frame, swapped);
            assert!(receiver.validate(&frame).is_valid());
        }
    }
}

#[test]
fn crc32_covers_what_follows_it_and_releases_nothing_else() {
    let zlib = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    let mut random = fastrand::Rng::with_seed(32);
    for (offset, len) in (0..200).map(|len| (len % 3, len)) {
        let config = Config {
            offset_bits: 8 * offset as u32,
            max_len: offset + 4 + len,
            someip: Some(SomeipCoverage::FromPayload),
            ..Config::new(PROFILE_VSOMEIP_CRC32)
        };
        let mut message = event(&(0..config.max_len).map(|_| random.u8(..)).collect::<Vec<_>>());
        Sender::new(&config).unwrap().protect(&mut message).unwrap();
        let (crc, covered) = message[16 + offset..].split_at(4);
        assert_eq!(crc, zlib.checksum(covered).to_be_bytes());

        let mut receiver = Receiver::new(&config).unwrap();
        for _ in 0..3 {
            let verdict = receiver.validate(&message);
            assert!(verdict.is_valid(), "without a counter each message is new: {verdict}");
            assert_eq!(verdict.payload(&message), Some(covered));
            assert_eq!(verdict.leading(&message), Some(&[][..]));
        }
        let bit = random.usize(8 * (16 + offset)..8 * message.len());
        message[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(receiver.validate(&message).status, Status::CrcFailure);
    }
}

#[test]
fn settings_that_these_formats_lack_are_refused() {
    let crc32 = Config::new(Profile::by_name("VSOMEIP_CRC32").unwrap());
    assert_eq!(Config { data_id: 1, ..crc32 }.check(), Err(Error::BadDataId));
    assert_eq!(Config { max_delta_counter: 1, ..crc32 }.check(), Err(Error::BadMaxDeltaCounter));
    for profile in Profile::VSOMEIP {
        let config = Config { max_len: 8, ..Config::new(profile) };
        assert_eq!(Description::profile(&config, &Options::new(1)).err(), Some(Error::BadSomeip));
    }
}
