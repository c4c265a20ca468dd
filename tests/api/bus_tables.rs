//! A bus's descriptions, and the search for an ID.

use crate::bus::{ID, PERIODIC, start};
use nros_safety::autosar::{Config, PROFILE_05, PROFILE_06, SomeipCoverage};
use nros_safety::bus::{
    Bus, Description, Direction, MAX_CHANNELS, NO_CHANNEL, Options, OwnedTable, State, Table,
};
use nros_safety::supervision::{StateLimits, StateMachineConfig};
use nros_safety::wire::custom::{self, Checksum};
use nros_safety::{Error::*, Status};
use std::collections::HashMap;

const FIXED: Config = Config { max_len: 8, ..Config::new(PROFILE_05) };

const fn channel(options: Options) -> Description<'static> {
    Description::or_panic(Description::profile(&FIXED, &options))
}

#[test]
fn every_id_is_found_and_no_other() {
    let mut random = fastrand::Rng::with_seed(7);
    for (count, ids) in [(1, 0x800), (2, 4), (50, 0x800), (700, 0x800), (MAX_CHANNELS, 1 << 29)] {
        let mut places = HashMap::new();
        let mut channels = Vec::new();
        while channels.len() < count {
            places.entry(random.u32(..ids)).or_insert_with_key(|&id| {
                channels.push(channel(Options::new(id)));
                channels.len() as u16 - 1
            });
        }
        let mut bus = start(channels, 0);
        let others = (0..0x800).chain([u32::MAX]).chain((0..9_999).map(|_| random.u32(..)));
        for id in others.chain(places.keys().copied()) {
            assert_eq!(bus.receive(id, &[], 0).channel, *places.get(&id).unwrap_or(&NO_CHANNEL));
        }
    }
}

#[test]
fn a_table_can_be_a_constant() {
    const COUNT: usize = 200;
    static CHANNELS: [Description; COUNT] = {
        let (mut channels, mut place) = ([channel(PERIODIC); _], 0);
        while place < COUNT {
            channels[place] = channel(Options::new((place * place) as u32));
            place += 1;
        }
        channels
    };
    static TABLE: Table<COUNT> = {
        let (mut channels, mut place) = ([&CHANNELS[0]; _], 0);
        while place < COUNT {
            channels[place] = &CHANNELS[place];
            place += 1;
        }
        Table::or_panic(Table::new(channels))
    };
    let mut state = State::<{ TABLE.get().slot_count() }>::new();
    assert_eq!(size_of_val(&state), 24 * COUNT);
    let mut bus = Bus::start(TABLE.get(), state.slots(), 0).unwrap();
    for place in 0..COUNT as u32 {
        let mut frame = [0; 8];
        bus.protect(place * place, &mut frame).unwrap();
        let outcome = bus.receive(place * place, &frame, 0);
        assert_eq!((outcome.status, outcome.channel.into()), (Status::Ok, place));
    }
}

#[test]
fn a_bad_option_is_named() {
    let long = StateLimits { window_size: 17, min_ok: 3, max_error: 1 };
    let machine = Some(StateMachineConfig { valid: long, ..Default::default() });
    let varying = Config::new(PROFILE_06);
    for (config, options, error) in [
        (FIXED, Options { period_ms: 65_536, ..PERIODIC }, BadPeriodMs),
        (FIXED, Options { period_ms: 20_000, ..PERIODIC }, BadTimeoutMs),
        (FIXED, Options { timeout_ms: 10, ..PERIODIC }, BadTimeoutMs),
        (FIXED, Options { timeout_ms: u32::MAX, ..PERIODIC }, BadTimeoutMs),
        (FIXED, Options { first_timeout_ms: 34, ..PERIODIC }, BadFirstTimeoutMs),
        (FIXED, Options { first_timeout_ms: 34, ..Options::new(ID) }, BadFirstTimeoutMs),
        (FIXED, Options { state_machine: machine, ..PERIODIC }, BadWindowSizeValid),
        (FIXED, Options { first_byte: 1, frame_len: 8, ..PERIODIC }, BadBytes),
        (FIXED, Options { first_byte: usize::MAX, ..PERIODIC }, BadFrameLen),
        (FIXED, Options { padded_len: 7, ..PERIODIC }, BadPaddedLen),
        (varying, Options { first_byte: 1, ..PERIODIC }, BadBytes),
        (varying, Options { padded_len: 64, ..PERIODIC }, BadPaddedLen),
        (Config { data_id: 0x1_0000, ..FIXED }, PERIODIC, BadDataId),
        (Config { someip: Some(SomeipCoverage::FromPayload), ..FIXED }, PERIODIC, BadSomeip),
    ] {
        assert_eq!(Description::profile(&config, &options).err(), Some(error), "{options:?}");
    }
}

#[test]
fn channels_share_an_id_only_as_groups() {
    let group = |first_byte| channel(Options { first_byte, frame_len: 80, ..PERIODIC });
    let over_all =
        custom::Config { checksum_offset_bits: 8 * 79, ..custom::Config::new(Checksum::Sum, 80) };
    let over_all = Description::custom(&over_all, &PERIODIC).unwrap();
    let sent =
        channel(Options { first_byte: 8, frame_len: 80, direction: Direction::Send, ..PERIODIC });
    let many: Vec<_> = (0..9).map(|place| group(8 * place)).collect();
    for (channels, error) in [
        (&[group(0), group(8), over_all][..], None),
        (&many[..8], None),
        (&[], Some((0, BadChannelCount))),
        (&vec![group(0); MAX_CHANNELS + 1], Some((0, BadChannelCount))),
        (&[channel(PERIODIC), channel(PERIODIC)], Some((1, RepeatedId))),
        (&[group(0), group(7)], Some((1, RepeatedId))),
        (&[over_all, group(0)], Some((1, RepeatedId))),
        (&[channel(PERIODIC), group(8)], Some((1, RepeatedId))),
        (&[group(0), sent], Some((1, RepeatedId))),
        (&[group(0), channel(Options::new(1)), group(8)], Some((2, BadGroups))),
        (&many, Some((8, BadGroups))),
    ] {
        assert_eq!(OwnedTable::new(channels).err(), error);
    }
}
