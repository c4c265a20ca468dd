//! Custom layouts, against a model that works bit by bit and takes its CRCs from the `crc` crate.

use crate::bus::{PERIODIC, Rig};
use crate::common::flipped;
use fastrand::Rng;
use nros_safety::bus::{Description, Options};
use nros_safety::wire::custom::{Checksum, Config, CrcTable, Layout};
use nros_safety::{Error::*, Status};

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// A layout that works, with its CRC's polynomial and whether that is reflected.
fn draw(random: &mut Rng, longest: usize) -> (Config<'static>, u16, bool) {
    loop {
        let (polynomial, is_reflected, len) =
            (random.u16(..) | 1, random.bool(), random.usize(1..=longest));
        let checksum = match random.u8(..8) {
            0 | 1 => Checksum::Crc8(leak(CrcTable::<u8>::new(polynomial as u8, is_reflected))),
            2 | 3 => Checksum::Crc16(leak(CrcTable::<u16>::new(polynomial, is_reflected))),
            kind => [Checksum::Xor, Checksum::Sum, Checksum::NegatedSum, Checksum::NibbleSum]
                [usize::from(kind) - 4],
        };
        let (bits, mut config) = (checksum.bits(), Config::new(checksum, len));
        let value = |random: &mut Rng| random.u32(..1 << bits) as u16;
        if random.bool() {
            config.bytes = (random.usize(..len), random.usize(..len));
        }
        config.checksum_offset_bits = 4 * random.u32(..2 * len as u32);
        config.checksum_big_endian = bits == 16 && random.bool();
        if let Checksum::Crc8(_) | Checksum::Crc16(_) = checksum {
            let bytes = leak(random.u32(..).to_le_bytes());
            (config.prepended, config.appended) =
                (&bytes[..random.usize(..3)], &bytes[..random.usize(..5)]);
            config.crc_start = value(random);
        }
        if random.u8(..5) > 0 {
            (config.counter_bits, config.counter_offset_bits) =
                (random.u32(2..=8), random.u32(..8 * len as u32));
            (config.counter_modulus, config.counter_big_endian) =
                (random.u32(2..=1 << config.counter_bits), random.bool());
        }
        if config.counter_bits > 0 && random.u8(..3) == 0 {
            config.constants =
                (0..config.counter_modulus).map(|_| value(random)).collect::<Vec<_>>().leak();
        } else {
            config.constant = value(random);
        }
        if Layout::new(&config).is_ok() {
            return (config, polynomial, is_reflected);
        }
    }
}

/// The frame's bits that hold a field, the lowest first.
fn bits_of(offset: u32, bits: u32, goes_back: bool) -> Vec<usize> {
    let place = |bit: u32| if goes_back && bit / 8 > offset / 8 { bit - 16 } else { bit };
    (offset..offset + bits).map(|bit| place(bit) as usize).collect()
}

fn checksum_bits(config: &Config) -> Vec<usize> {
    let lowest = config.checksum_offset_bits + if config.checksum_big_endian { 8 } else { 0 };
    bits_of(lowest, config.checksum.bits(), config.checksum_big_endian)
}

fn put(frame: &mut [u8], bits: &[usize], value: u32) {
    for (place, bit) in bits.iter().enumerate() {
        frame[bit / 8] =
            frame[bit / 8] & !(1 << (bit % 8)) | ((value >> place & 1) as u8) << (bit % 8);
    }
}

fn model((config, polynomial, is_reflected): (Config, u16, bool), frame: &mut [u8], counter: u32) {
    let (own, width) = (checksum_bits(&config), config.checksum.bits());
    put(
        frame,
        &bits_of(config.counter_offset_bits, config.counter_bits, config.counter_big_endian),
        counter,
    );
    put(frame, &own, 0);
    let covered =
        (config.bytes.0..=config.bytes.1).filter(|byte| width == 4 || !own.contains(&(8 * byte)));
    let covered: Vec<u8> = covered.map(|byte| frame[byte]).collect();
    let constant = u32::from(*config.constants.get(counter as usize).unwrap_or(&config.constant));
    let sum = |part: fn(&u8) -> u8| covered.iter().map(part).map(u32::from).sum::<u32>();
    let checksum = match config.checksum {
        Checksum::Xor => covered.iter().fold(constant, |sum, &byte| sum ^ u32::from(byte)),
        Checksum::Sum => constant + sum(|&byte| byte),
        Checksum::NegatedSum => constant.wrapping_sub(sum(|&byte| byte)),
        Checksum::NibbleSum => constant.wrapping_sub(sum(|byte| byte % 16 + byte / 16)),
        _ => crc::Crc::<u32, crc::NoTable>::new(leak(crc::Algorithm {
            width: width as u8,
            poly: u32::from(polynomial) % (1 << width),
            init: config.crc_start.into(),
            refin: is_reflected,
            refout: is_reflected,
            xorout: constant,
            check: 0,
            residue: 0,
        }))
        .checksum(&[config.prepended, &covered, config.appended].concat()),
    };
    put(frame, &own, checksum);
}

#[test]
fn random_layouts_give_the_models_bytes() {
    let mut random = Rng::with_seed(3);
    for _ in 0..5_000 {
        let drawn @ (config, ..) = draw(&mut random, 20);
        let (layout, mut frame) = (Layout::new(&config).unwrap(), vec![0; config.len]);
        random.fill(&mut frame);
        let (mut expected, counter) = (frame.clone(), random.u32(..config.counter_modulus.max(1)));
        layout.write(&mut frame, counter).unwrap();
        model(drawn, &mut expected, counter);
        assert_eq!((&frame, layout.read(&frame)), (&expected, Ok(counter)), "{config:?}");
        let damaged = flipped(&frame, *random.choice(&checksum_bits(&config)).unwrap());
        assert_eq!(layout.read(&damaged).unwrap_err().status, Status::CrcFailure);
    }
}

#[test]
fn the_hamming_distance_is_that_of_the_closest_two_intact_frames() {
    let (mut random, mut seen) = (Rng::with_seed(5), std::collections::BTreeSet::new());
    for _ in 0..150 {
        let (config, ..) = draw(&mut random, 3);
        let (layout, (first, last)) = (Layout::new(&config).unwrap(), config.bytes);
        let own = checksum_bits(&config);
        let data: Vec<_> = (8 * first..8 * last + 8).filter(|bit| !own.contains(bit)).collect();
        if data.len() > 12 {
            continue;
        }
        let intact: Vec<u32> = (0..1 << data.len())
            .filter_map(|value| {
                let mut frame = [0; 4];
                put(&mut frame, &data, value);
                let counter = layout.counter(&frame).unwrap();
                layout
                    .write(&mut frame[..config.len], counter)
                    .ok()
                    .map(|()| u32::from_le_bytes(frame))
            })
            .collect();
        let pairs = intact
            .iter()
            .enumerate()
            .flat_map(|(place, a)| intact[..place].iter().map(move |b| a ^ b));
        let closest = pairs.map(u32::count_ones).min().unwrap();
        assert_eq!(layout.hamming_distance(), closest, "{config:?}");
        seen.insert(closest);
    }
    assert!(seen.len() >= 5 && seen.contains(&1), "{seen:?}");
}

#[test]
fn known_distances() {
    let (j1850, ccitt) = (CrcTable::<u8>::new(0x1d, false), CrcTable::<u16>::new(0x1021, false));
    let distance =
        |checksum, len| Layout::new(&Config::new(checksum, len)).unwrap().hamming_distance();
    assert_eq!([8, 31, 32].map(|len| distance(Checksum::Crc8(&j1850), len)), [3, 3, 2]);
    assert_eq!(distance(Checksum::Crc16(&ccitt), 64), 4);
    assert_eq!(
        [Checksum::Xor, Checksum::NibbleSum, Checksum::None].map(|kind| distance(kind, 8)),
        [2, 2, 1]
    );
}

const COUNTED: Config =
    Config { counter_bits: 4, counter_offset_bits: 8, ..Config::new(Checksum::Xor, 4) };

#[test]
fn a_counter_runs_in_its_steps_and_a_loop_of_it_is_seen() {
    for (counter_modulus, counter_step, values) in
        [(16, 1, 16), (15, 1, 15), (16, 2, 8), (15, 2, 15), (16, 10, 8), (16, 15, 16)]
    {
        let config = Config { counter_modulus, counter_step, max_delta_counter: 2, ..COUNTED };
        let options = Options { state_machine: None, timeout_ms: 60_000, ..PERIODIC };
        let mut rig = Rig::of(vec![Description::custom(&config, &options).unwrap()], 4);
        for count in 0..2 * values {
            let frame = rig.frame();
            assert_eq!(u32::from(frame[1] & 0xf), count * counter_step % counter_modulus);
            assert_eq!(rig.take(&frame, 10).status, Status::Ok);
        }
        let frames: Vec<_> = (0..8).map(|_| rig.frame()).collect();
        let found = [1, 1, 4, 5, 6, 7]
            .map(|place| rig.take(&frames[place], 10))
            .map(|outcome| (outcome.status, outcome.lost));
        assert_eq!(
            found[..4],
            [
                (Status::SequenceGap, 1),
                (Status::Duplicate, 0),
                (Status::WrongSequence, 0),
                (Status::Ok, 0)
            ]
        );
        let usable =
            frames[5..].iter().cycle().take(300).filter(|frame| rig.take(frame, 10).usable);
        assert!(usable.count() <= 6, "{config:?}");
    }
}

#[test]
fn a_counter_off_its_steps_is_refused_and_then_followed() {
    let config = Config { counter_step: 2, max_delta_counter: 3, ..COUNTED };
    let mut rig = Rig::of(vec![Description::custom(&config, &PERIODIC).unwrap()], 4);
    let statuses = [6, 8, 11, 13].map(|counter| {
        let mut frame = [0; 4];
        Layout::new(&config).unwrap().write(&mut frame, counter).unwrap();
        rig.take(&frame, 10).status
    });
    assert_eq!(statuses, [Status::Initial, Status::Ok, Status::WrongSequence, Status::Ok]);
}

#[test]
fn without_a_counter_every_intact_frame_is_new() {
    for checksum in [Checksum::Sum, Checksum::None] {
        let mut rig =
            Rig::of(vec![Description::custom(&Config::new(checksum, 4), &PERIODIC).unwrap()], 4);
        assert_eq!(rig.run(600).iter().filter(|&&usable| usable).count(), 597);
    }
}

#[test]
fn a_bad_layout_is_named() {
    let table = CrcTable::<u16>::new(0x1021, false);
    let crc = Config { counter_offset_bits: 16, checksum: Checksum::Crc16(&table), ..COUNTED };
    for (config, error) in [
        (Config::new(Checksum::Xor, 0), BadFrameLen),
        (Config::new(Checksum::Xor, 256), BadFrameLen),
        (Config::new(Checksum::Xor, 1), BadBytes),
        (Config { bytes: (1, 4), ..COUNTED }, BadBytes),
        (Config { bytes: (2, 1), ..COUNTED }, BadBytes),
        (Config { checksum_offset_bits: 4, ..COUNTED }, BadChecksumOffsetBits),
        (Config { checksum_offset_bits: 24, ..crc }, BadChecksumOffsetBits),
        (Config { checksum: Checksum::NibbleSum, bytes: (1, 3), ..COUNTED }, BadChecksumOffsetBits),
        (Config { checksum_big_endian: true, ..COUNTED }, BadChecksumBigEndian),
        (Config { crc_start: 1, ..COUNTED }, BadCrcStart),
        (Config { prepended: &[1], ..COUNTED }, BadPrepended),
        (Config { appended: &[1; 5], ..crc }, BadAppended),
        (Config { constant: 256, ..COUNTED }, BadConstant),
        (Config { constants: &[0; 15], ..COUNTED }, BadConstants),
        (Config { constants: &[256; 16], ..COUNTED }, BadConstants),
        (Config { counter_bits: 0, ..COUNTED }, BadCounterBits),
        (Config { counter_bits: 9, ..COUNTED }, BadCounterBits),
        (Config { counter_offset_bits: 5, ..COUNTED }, BadCounterPlace),
        (Config { counter_offset_bits: 29, ..COUNTED }, BadCounterPlace),
        (Config { counter_offset_bits: u32::MAX, ..COUNTED }, BadCounterPlace),
        (Config { bytes: (2, 3), ..COUNTED }, BadCounterPlace),
        (Config { counter_modulus: 17, ..COUNTED }, BadCounterModulus),
        (Config { counter_step: 16, ..COUNTED }, BadCounterStep),
        (Config { counter_step: 4, max_delta_counter: 4, ..COUNTED }, BadMaxDeltaCounter),
    ] {
        assert_eq!(Layout::new(&config).err(), Some(error), "{config:?}");
    }
}
