//! Configurations that cannot work are refused, by the name of the field.

use crate::common::profiles::{PROFILES, profile};
use nros_safety::Error::{self, *};
use nros_safety::autosar::*;

#[track_caller]
fn expect(name: &str, change: impl FnOnce(&mut Config), error: Option<Error>) {
    let mut config = profile(name).config(8);
    change(&mut config);
    assert_eq!(
        (Sender::new(&config).err(), Receiver::new(&config).err()),
        (error, error),
        "{name}"
    );
}

#[test]
fn each_profile_has_its_limits() {
    for facts in PROFILES {
        let (name, nibbles) = (facts.name, usize::from(facts.crc_bits == 8));
        let shortest = facts.header_len + nibbles;
        assert_eq!(
            (facts.profile.header_len(), facts.profile.max_len()),
            (facts.header_len, facts.longest)
        );
        expect(name, |c| c.max_len = facts.longest, None);
        expect(name, |c| c.max_len = facts.longest + 1, Some(BadMaxLen));
        expect(name, |c| c.max_len = shortest, None);
        expect(name, |c| c.max_len = shortest - 1, Some(BadMaxLen));
        expect(name, |c| (c.min_len, c.max_len) = (30, 30), None);
        expect(name, |c| (c.min_len, c.max_len) = (30, 29), Some(BadMinLen));
        expect(
            name,
            |c| (c.min_len, c.max_len) = (1, 30),
            facts.has_fixed_length().then_some(BadMinLen),
        );
        expect(name, |c| c.max_len = 0, facts.has_fixed_length().then_some(BadMaxLen));
        expect(name, |c| (c.offset_bits, c.max_len) = (40, shortest + 5), None);
        expect(name, |c| (c.offset_bits, c.max_len) = (48, shortest + 5), Some(BadOffsetBits));
        expect(name, |c| c.offset_bits = 4, Some(BadOffsetBits));
        expect(name, |c| c.offset_bits = u32::MAX - 7, Some(BadOffsetBits));
        expect(name, |c| c.max_delta_counter = facts.top_counter, None);
        if let Some(beyond) = facts.top_counter.checked_add(1) {
            expect(name, |c| c.max_delta_counter = beyond, Some(BadMaxDeltaCounter));
            assert_eq!(Sender::new(&facts.config(8)).unwrap().set_counter(beyond), Err(BadCounter));
            assert_eq!(
                Receiver::new(&facts.config(8)).unwrap().set_counter(beyond),
                Err(BadCounter)
            );
        }
    }
}

#[test]
fn a_setting_that_the_profile_lacks_is_refused() {
    for facts in PROFILES {
        let name = facts.name;
        let unless = |has: bool, error| (!has).then_some(error);
        let (is_1_or_11, has_method) = (facts.top_counter == 14, name.ends_with('m'));
        expect(name, |c| c.data_id = 0xffff, unless(!facts.has_list(), BadDataId));
        expect(name, |c| c.data_id = 0x1_0000, unless(facts.crc_bits >= 32, BadDataId));
        expect(name, |c| c.data_id_list[15] = 1, unless(facts.has_list(), BadDataIdList));
        expect(name, |c| c.data_id_mode = DataIdMode::Nibble, unless(is_1_or_11, BadDataIdMode));
        expect(name, |c| c.data_id_mode = DataIdMode::Alt, unless(name == "1", BadDataIdMode));
        expect(name, |c| c.data_id_mode = DataIdMode::Low, unless(name == "1", BadDataIdMode));
        expect(name, |c| c.crc_offset_bits = 16, unless(is_1_or_11, BadCrcOffsetBits));
        expect(name, |c| c.counter_offset_bits = 16, unless(is_1_or_11, BadCounterOffsetBits));
        expect(
            name,
            |c| c.data_id_nibble_offset_bits = 16,
            Some(if is_1_or_11 { BadCounterOffsetBits } else { BadDataIdNibbleOffsetBits }),
        );
        expect(name, |c| c.invert_crc = true, unless(is_1_or_11, BadInvertCrc));
        expect(name, |c| c.sync_counter_init = 1, unless(facts.synchronizes(), BadSyncCounterInit));
        expect(
            name,
            |c| c.before_release_4_2 = true,
            unless(facts.synchronizes(), BadBeforeRelease42),
        );
        expect(
            name,
            |c| c.max_no_new_or_repeated_data = 14,
            unless(facts.synchronizes(), BadMaxNoNewOrRepeatedData),
        );
        expect(name, |c| c.max_no_new_or_repeated_data = 16, Some(BadMaxNoNewOrRepeatedData));
        expect(name, |c| c.method.source_id = (1 << 28) - 1, unless(has_method, BadSourceId));
        expect(name, |c| c.method.source_id = 1 << 28, Some(BadSourceId));
        expect(
            name,
            |c| c.method.message_type = MessageType::Response,
            unless(has_method, BadMessageType),
        );
        expect(name, |c| c.method.result = MessageResult::Error, Some(BadMessageResult));
        let outcome = Sender::new(&facts.config(8)).unwrap().set_method(Method::request(1));
        assert_eq!(outcome.err(), unless(has_method, NotAMethodProfile));
    }
}

#[test]
fn nibbles_must_lie_apart_and_inside_the_frame() {
    for name in ["1", "11"] {
        let places = |offset, crc, counter, nibble, error| {
            let change = |c: &mut Config| {
                (c.data_id_mode, c.offset_bits) = (DataIdMode::Nibble, offset);
                (c.crc_offset_bits, c.counter_offset_bits, c.data_id_nibble_offset_bits) =
                    (crc, counter, nibble);
            };
            expect(name, change, error);
        };
        places(0, 56, 0, 4, None);
        places(0, 0, 60, 56, None);
        places(24, 32, 28, 0, None);
        places(24, 40, 28, 0, Some(BadCrcOffsetBits));
        places(24, 0, 40, 8, Some(BadCounterOffsetBits));
        places(0, 4, 16, 20, Some(BadCrcOffsetBits));
        places(0, 8, 8, 0, Some(BadCounterOffsetBits));
        places(0, 8, 12, 0, Some(BadCounterOffsetBits));
        places(0, 0, 10, 12, Some(BadCounterOffsetBits));
        places(0, 0, 64, 12, Some(BadCounterOffsetBits));
        places(0, 8, 0, 8, Some(BadDataIdNibbleOffsetBits));
        places(0, 0, 8, 8, Some(BadDataIdNibbleOffsetBits));
        places(0, 0, 8, u32::MAX - 3, Some(BadDataIdNibbleOffsetBits));
        expect(name, |c| (c.data_id_mode, c.data_id) = (DataIdMode::Nibble, 0xfff), None);
        expect(
            name,
            |c| (c.data_id_mode, c.data_id) = (DataIdMode::Nibble, 0x1000),
            Some(BadDataId),
        );
    }
}

#[test]
fn hamming_distances_count_the_implicit_id_and_not_the_crc() {
    let steps = [
        ("1", 29, 3, 2),
        ("11", 29, 3, 2),
        ("2", 14, 4, 2),
        ("5", 4093, 4, 2),
        ("6", 4093, 4, 2),
        ("44", 4096, 6, 4),
        ("8m", 8191, 4, 2),
        ("7", 15_845, 6, 4),
    ];
    for (name, last_len, before, after) in steps {
        let distances =
            [last_len, last_len + 1].map(|len| profile(name).profile.hamming_distance(len));
        assert_eq!(distances, [Ok(before), Ok(after)], "{name}");
    }
    assert_eq!(
        [1, 2, 256, 257].map(|len| PROFILE_22.hamming_distance(len).ok()),
        [None, Some(4), Some(2), None]
    );
    assert_eq!([11, 12].map(|len| PROFILE_04.hamming_distance(len)), [Err(WrongLength), Ok(6)]);
}
