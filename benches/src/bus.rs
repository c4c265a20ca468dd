//! A bus that protects a frame and receives it, through each interface.

use crate::messages::Messages;
use crate::native::Native;
use crate::stopwatch::{Stopwatch, figure};
use autosar_e2e::E2EProfile;
use autosar_e2e::profile5::{Profile5, Profile5Config};
use autosar_e2e::profile11::{Profile11, Profile11Config, Profile11IdMode};
use autosar_e2e::profile22::{Profile22, Profile22Config};
use nros_safety::Status;
use nros_safety::autosar::{Config, PROFILE_05, PROFILE_11, PROFILE_22};
use nros_safety::bus::{Bus, Description, Options, OwnedTable, State};
use nros_safety::wire::custom::{self, Checksum, CrcTable};
use std::hint::black_box;
use std::ops::Range;

static J1850: CrcTable<u8> = CrcTable::<u8>::new(0x1d, false);

/// The same bus as in native/timed.toml.
fn channels() -> Vec<Description<'static>> {
    let options = |id| Options { period_ms: 10, ..Options::new(id) };
    let classic = (0..40).map(|place| {
        let config = match place % 3 {
            0 => Config { data_id: place + 1, ..Config::new(PROFILE_05) },
            1 => Config { data_id: place + 1, ..Config::new(PROFILE_11) },
            _ => Config { data_id_list: [place as u8 + 1; 16], ..Config::new(PROFILE_22) },
        };
        Description::profile(&Config { max_len: 8, ..config }, &options(100 + place * place))
    });
    let long = Config { data_id: 99, max_len: 64, ..Config::new(PROFILE_05) };
    let custom = custom::Config {
        counter_bits: 4,
        counter_offset_bits: 8,
        ..custom::Config::new(Checksum::Crc8(&J1850), 8)
    };
    let others =
        [Description::profile(&long, &options(1)), Description::custom(&custom, &options(2))];
    classic.chain(others).map(Result::unwrap).collect()
}

fn in_rust(stopwatch: &mut Stopwatch, places: Range<usize>, messages: &mut Messages) -> f64 {
    let (channels, mut state) = (channels(), State::<42>::new());
    let table = OwnedTable::new(&channels).unwrap();
    let mut bus = Bus::start(table.get(), state.slots(), 0).unwrap();
    let (mut place, mut now_ms) = (places.start, 0);
    stopwatch.time("rust bus", |calls| {
        messages.cycle(calls, |frame, _| {
            let id = table.get().rows()[place].id;
            bus.protect(id, frame).unwrap();
            assert!(black_box(&bus.receive(id, frame, now_ms)).status == Status::Ok || now_ms == 0);
            place += 1;
            if place == places.end {
                (place, now_ms) = (places.start, now_ms.wrapping_add(10));
            }
        })
    })
}

/// Protect and check alone: the crate has no look-up, timeout or state machine.
fn in_peer<P: E2EProfile>(
    stopwatch: &mut Stopwatch,
    config: P::Config,
    messages: &mut Messages,
) -> f64
where
    P::Config: Clone,
{
    let (mut sender, mut receiver) = (P::new(config.clone()).unwrap(), P::new(config).unwrap());
    stopwatch.time("autosar-e2e", |calls| {
        messages.cycle(calls, |frame, _| {
            sender.protect(frame).unwrap();
            black_box(receiver.check(frame).unwrap());
        })
    })
}

pub fn interfaces(stopwatch: &mut Stopwatch, native: &Native) {
    stopwatch.table(
        "A bus: ns to protect a frame and receive it",
        &["Channels", "Rust", "C, static", "C, shared", "C++, static", "autosar-e2e"],
    );
    let p5 = |len: u16| Profile5Config { data_length: 8 * len, ..Default::default() };
    let p11 =
        Profile11Config { mode: Profile11IdMode::Both, data_length: 64, ..Default::default() };
    let p22 = Profile22Config { data_length: 64, ..Default::default() };
    let (short, long) = (&mut Messages::hot(8), &mut Messages::hot(64));
    let classic = in_peer::<Profile5>(stopwatch, p5(8), short)
        + in_peer::<Profile11>(stopwatch, p11, short)
        + in_peer::<Profile22>(stopwatch, p22, short);
    let long = in_peer::<Profile5>(stopwatch, p5(64), long);

    for (label, case, places, len, peer) in [
        ("40 of 8 B, in profiles 5, 11 and 22", "classic", 0..40, 8, Some(classic / 3.0)),
        ("profile 5, 64 B", "long", 40..41, 64, Some(long)),
        ("a custom CRC-8, 8 B", "custom", 41..42, 8, None),
    ] {
        let messages = &mut Messages::hot(len);
        let times = [
            in_rust(stopwatch, places, messages),
            native.with_static.time(stopwatch, &format!("c bus {case}"), messages),
            native.with_shared.time(stopwatch, &format!("c bus {case}"), messages),
            native.with_static.time(stopwatch, &format!("c++ bus {case}"), messages),
        ];
        stopwatch
            .row(label, times.map(figure).into_iter().chain([peer.map_or("-".into(), figure)]));
    }
}
