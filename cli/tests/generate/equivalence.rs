//! The generated C, compiled and run, does exactly what the library's `Bus` does.

use crate::random;
use crate::support::{Folder, VERSION_1};
use fastrand::Rng;
use nros_safety::autosar::{self, DataIdMode, MessageResult, Method};
use nros_safety::bus::{Bus, Counts, Description, Direction, Options, OwnedTable};
use nros_safety::supervision::{StateLimits, StateMachineConfig};
use nros_safety::wire::custom::{self, Checksum, CrcTable};
use std::mem::MaybeUninit;

fn hex(frame: &[u8]) -> String {
    frame.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Runs traffic with losses, repeats, damage and outages through both. `frames` has each ID with
/// its length.
fn assert_same(file: &str, descriptions: &[Description], frames: &[(u32, usize)], rng: &mut Rng) {
    let table = OwnedTable::new(descriptions).unwrap();
    let mut slots: Vec<_> = (0..table.get().slot_count()).map(|_| MaybeUninit::uninit()).collect();
    let mut counts = vec![Counts::default(); descriptions.len()];
    let mut bus = Bus::start(table.get(), &mut slots, 0).unwrap();
    if file.contains("counts = true") {
        bus = bus.with_counts(&mut counts).unwrap();
    }
    // Each line of the driver's script, with what it must print.
    let (mut steps, mut now, mut usable) = (Vec::new(), 0, 0);
    for _ in 0..120 {
        now += if rng.u8(..25) == 0 { rng.u32(..1500) } else { rng.u32(5..15) };
        for &(id, len) in frames.iter().chain(&[(rng.u32(..), 8)]) {
            let len = if rng.u8(..20) == 0 { rng.usize(1..=64) } else { len };
            let mut frame: Vec<_> = (0..len).map(|_| rng.u8(..)).collect();
            let call = format!("p {id:x} {}", hex(&frame));
            let result = bus.protect(id, &mut frame).map_or_else(|error| error as u32, |()| 0);
            steps.push((call, format!("{result} {}", hex(&frame))));
            let fate = rng.u8(..30);
            frame[rng.usize(..len)] ^= u8::from(fate == 0) << rng.u8(..8);
            for _ in 0..1 + u8::from(fate == 1) - u8::from(fate == 2) {
                let got = bus.receive(id, &frame, now);
                usable += usize::from(got.usable);
                let (status, state) = (got.status.name(), got.state as u8);
                let printed = format!(
                    "{} {status} {} {} {state} {}",
                    got.channel,
                    got.lost,
                    u8::from(got.usable),
                    got.groups
                );
                steps.push((format!("r {id:x} {} {now}", hex(&frame)), printed));
            }
        }
        let mut changes = String::new();
        bus.poll(now, |change| {
            changes += &format!(
                "{}:{}:{} ",
                change.channel, change.health.state as u8, change.health.liveness as u8
            );
        });
        steps.push((format!("t {now}"), changes));
    }
    for channel in 0..descriptions.len() as u16 {
        let counts =
            bus.counts(channel).map(|counts| format!("{} {}", counts.usable, counts.damaged));
        steps.push((format!("c {channel}"), counts.unwrap_or_default()));
    }
    assert!(usable > 10 * frames.len(), "too little traffic was usable to show anything");

    let folder = Folder::new();
    folder.generate(file).succeeded();
    let printed =
        folder.drive(&steps.iter().map(|(call, _)| format!("{call}\n")).collect::<String>());
    assert_eq!(printed.lines().count(), steps.len());
    for (printed, (call, expected)) in printed.lines().zip(&steps) {
        assert_eq!(printed, expected, "at {call} with\n{file}");
    }
}

#[test]
fn random_files() {
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let channels: Vec<_> =
            (0..rng.u32(10..=60)).map(|n| random::channel(&mut rng, n)).collect();
        let tables: String = channels.iter().map(|channel| channel.keys.as_str()).collect();
        let file = format!("version = 1\ncounts = {}\n{tables}", seed % 2 == 0);
        let descriptions: Vec<_> = channels.iter().map(|channel| channel.description).collect();
        let frames: Vec<_> = channels.iter().map(|channel| (channel.id, channel.len)).collect();
        assert_same(&file, &descriptions, &frames, &mut rng);
    }
}

#[test]
fn the_stored_file_of_version_1_keeps_its_meaning() {
    let options = |id| Options { period_ms: 10, ..Options::new(id) };
    let profile = |name| autosar::Config {
        max_len: 8,
        max_delta_counter: 2,
        ..autosar::Config::new(autosar::Profile::by_name(name).unwrap())
    };
    let limits = |window_size, min_ok, max_error| StateLimits { window_size, min_ok, max_error };
    let (crc8, crc16) = (CrcTable::<u8>::new(0x1d, false), CrcTable::<u16>::new(0x8005, true));
    let plain =
        |checksum, constant| custom::Config { constant, ..custom::Config::new(checksum, 8) };

    let profile_1 = autosar::Config {
        data_id: 0x1a3,
        data_id_mode: DataIdMode::Nibble,
        offset_bits: 8,
        crc_offset_bits: 48,
        counter_offset_bits: 4,
        data_id_nibble_offset_bits: 8,
        sync_counter_init: 2,
        max_no_new_or_repeated_data: 3,
        before_release_4_2: true,
        invert_crc: true,
        standard_receiver: true,
        ..profile("1")
    };
    let data_id_list = 0x82b7_0eee_7f1a_5039_bef0_7ec2_3406_6ed0_u128.to_be_bytes();
    let received = Options {
        direction: Direction::Receive,
        timeout_ms: 50,
        first_timeout_ms: 2000,
        state_machine: None,
        ..options(0x8000_0001)
    };
    let method = Method::response(0x12_3456, MessageResult::Error);
    let method =
        autosar::Config { data_id: 0x0a0b_0c0d, min_len: 20, max_len: 64, method, ..profile("4m") };
    let state_machine = Some(StateMachineConfig {
        init: limits(6, 3, 2),
        valid: limits(16, 2, 4),
        invalid: limits(7, 5, 1),
        clear_to_invalid: true,
        transit_to_invalid_extended: true,
        keep_window_on_error: true,
    });
    let inner = autosar::Config { data_id: 0x1234, max_len: 5, ..profile("5") };
    let outer = custom::Config {
        crc_start: 0xff,
        checksum_offset_bits: 56,
        counter_bits: 4,
        counter_offset_bits: 52,
        max_delta_counter: 2,
        ..plain(Checksum::Crc8(&crc8), 0xff)
    };
    let wide = custom::Config {
        crc_start: 0xffff,
        checksum_big_endian: true,
        prepended: &[1, 2],
        appended: &[3],
        constants: &[0x1111, 0x2222, 0x3333, 0x4444, 0x5555],
        counter_bits: 3,
        counter_offset_bits: 39,
        counter_big_endian: true,
        counter_modulus: 5,
        counter_step: 2,
        max_delta_counter: 2,
        ..custom::Config::new(Checksum::Crc16(&crc16), 10)
    };
    let xor = custom::Config { bytes: (1, 3), ..plain(Checksum::Xor, 0) };
    let counted =
        custom::Config { counter_bits: 8, max_delta_counter: 2, ..plain(Checksum::None, 0) };
    let descriptions = [
        Description::profile(&profile_1, &options(1)),
        Description::profile(&autosar::Config { data_id_list, ..profile("2") }, &received),
        Description::profile(&method, &Options { state_machine, ..options(0x1fff_ffff) }),
        Description::profile(&inner, &Options { first_byte: 1, frame_len: 8, ..options(0x200) }),
        Description::custom(&outer, &options(0x200)),
        Description::custom(&wide, &Options { padded_len: 16, ..options(0x201) }),
        Description::custom(&xor, &Options { direction: Direction::Send, ..options(0x202) }),
        Description::custom(&plain(Checksum::Sum, 3), &options(0x203)),
        Description::custom(&plain(Checksum::NegatedSum, 0xff), &options(0x204)),
        Description::custom(&plain(Checksum::NibbleSum, 8), &options(0x205)),
        Description::custom(&counted, &options(0x206)),
    ];
    let mut frames = vec![(1, 8), (0x8000_0001, 8), (0x1fff_ffff, 24), (0x201, 16), (0x200, 8)];
    frames.extend((0x202..=0x206).map(|id| (id, 8)));
    assert_same(VERSION_1, &descriptions.map(Result::unwrap), &frames, &mut Rng::with_seed(0));
}
