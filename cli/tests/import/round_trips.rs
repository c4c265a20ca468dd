//! A random bus is described and imported, and `check` must accept what the library sends for it.

use crate::xml::*;
use crate::{dbc, import};
use fastrand::Rng;
use nros_safety::autosar::{Config, DataIdMode, Framing, Profile};

const FRAMES: u32 = 20;

struct Group {
    config: Config,
    first_byte: usize,
}

struct Message {
    id: u32,
    len: usize,
    period_ms: u32,
    groups: Vec<Group>,
}

/// Where a header has its CRC and its counter, in bytes.
fn profiles(is_dbc: bool) -> &'static [(&'static str, u32, u32)] {
    let all = &[
        ("1", 0, 1),
        ("11", 0, 1),
        ("5", 0, 2),
        ("6", 0, 4),
        ("4", 8, 2),
        ("7", 0, 12),
        ("8", 0, 8),
        ("2", 0, 1),
        ("22", 0, 1),
    ];
    if is_dbc { &all[..7] } else { all }
}

fn group(rng: &mut Rng, first_byte: usize, room: usize, is_dbc: bool) -> Option<Group> {
    let profile = Profile::by_name(rng.choice(profiles(is_dbc))?.0)?;
    let shortest = profile.header_len().max(3);
    let len = rng.choice(shortest..room.min(30) + 1)?;
    let mut config = Config { max_len: len, data_id: rng.u32(..0x1000), ..Config::new(profile) };
    match profile.name() {
        "1" | "11" => {
            let mut bytes: Vec<_> = (0..len as u32).collect();
            rng.shuffle(&mut bytes);
            config.crc_offset_bits = 8 * bytes[0];
            config.counter_offset_bits = 8 * bytes[1] + 4 * rng.u32(..2);
            let modes = if profile.name() == "1" { DataIdMode::ALL } else { &[DataIdMode::Nibble] };
            config.data_id_mode = if is_dbc { DataIdMode::Both } else { *rng.choice(modes)? };
            if config.data_id_mode == DataIdMode::Nibble {
                config.data_id_nibble_offset_bits = 8 * bytes[2];
            }
        }
        name => {
            config.offset_bits = 8 * rng.usize(..=len - shortest) as u32;
            if matches!(name, "2" | "22") {
                config.data_id = 0;
                rng.fill(&mut config.data_id_list);
            }
        }
    }
    Some(Group { config, first_byte })
}

fn bus(rng: &mut Rng, is_dbc: bool) -> Vec<Message> {
    let message = |number: u32| {
        let len = rng.choice([8, 8, 12, 32, 64]).unwrap();
        let (mut groups, mut next) = (Vec::new(), rng.usize(..3));
        for _ in 0..4 {
            groups.extend(group(rng, next, len - next, is_dbc));
            next = groups.last().map_or(next, |last: &Group| last.first_byte + last.config.max_len);
        }
        let id = number + rng.choice([0x100, 0x8000_0000, 0x98ff_0000]).unwrap();
        Message { id, len, period_ms: rng.u32(5..200), groups }
    };
    (0..12).map(message).filter(|message| !message.groups.is_empty()).collect()
}

fn as_arxml(bus: &[Message], rng: &mut Rng) -> [String; 3] {
    let [mut wire, mut pdus, mut protections] = [const { String::new() }; 3];
    for (n, Message { id, len, period_ms, groups }) in bus.iter().enumerate() {
        let mode = if id >> 31 == 1 { "EXTENDED" } else { "STANDARD" };
        wire += &triggering(&format!("F{n}"), id << 1 >> 1, &format!("CAN-ADDRESSING-MODE={mode}"));
        let pdu_start = rng.usize(..=groups[0].first_byte);
        let mut content = period(f64::from(*period_ms) / 1000.0);
        for (place, Group { config, first_byte }) in groups.iter().enumerate() {
            let (name, profile) = (format!("G{n}_{place}"), config.profile.name());
            let (start_bit, bits) = (8 * (first_byte - pdu_start), 8 * config.max_len);
            let ids = match config.data_id_list {
                [0, 0, 0, 0, ..] => format!("DATA-ID={:#x}", config.data_id),
                list => list.map(|id| format!("DATA-ID={id} ")).concat(),
            };
            let lengths = match profile {
                "1" | "2" | "5" | "11" | "22" => format!("DATA-LENGTH={bits}"),
                _ => format!("MIN-DATA-LENGTH={bits} MAX-DATA-LENGTH={bits}"),
            };
            let own = format!("DATA-IDS{{ {ids} }} {lengths}");
            let nibbles = format!(
                "CRC-OFFSET={} COUNTER-OFFSET={} DATA-ID-NIBBLE-OFFSET={} DATA-ID-MODE=",
                config.crc_offset_bits,
                config.counter_offset_bits,
                config.data_id_nibble_offset_bits
            );
            let mode = config.data_id_mode as usize;
            if profile == "1" && rng.bool() {
                let profile = format!("CATEGORY=PROFILE_01 {own} {nibbles}{mode}");
                protections += &protection(&name, &profile, &format!("Pdu{n}"), start_bit);
                continue;
            }
            let modes = ["ALL-16-BIT", "ALTERNATING-8-BIT", "LOWER-8-BIT", "LOWER-12-BIT"];
            let places = match profile {
                "1" | "11" => nibbles + modes[mode],
                _ => format!("OFFSET={}", config.offset_bits),
            };
            protections +=
                &transformer(&name, &format!("PROFILE-NAME=PROFILE_{profile:0>2} {places}"));
            pdus += &format!(
                "I-SIGNAL#{name}All/LENGTH={bits}
                I-SIGNAL-GROUP#{name}{{ I-SIGNAL-REFS/I-SIGNAL-REF=/P/{name}All {} }} ",
                transformed(&name, &own)
            );
            let (start_bit, order) =
                if rng.bool() { (start_bit + 7, "FIRST") } else { (start_bit, "LAST") };
            let order = format!("PACKING-BYTE-ORDER=MOST-SIGNIFICANT-BYTE-{order}");
            content += &signal_mapping(&format!("{name}All"), start_bit, &order);
            content += &format!(
                "I-SIGNAL-TO-PDU-MAPPINGS/I-SIGNAL-TO-I-PDU-MAPPING#{name}/I-SIGNAL-GROUP-REF=/P/{name} "
            );
        }
        pdus += &format!("I-SIGNAL-I-PDU#Pdu{n}{{ LENGTH={} {content} }} ", len - pdu_start);
        pdus += &frame(&format!("F{n}"), *len, &format!("Pdu{n}"), 8 * pdu_start);
    }
    [cluster("Bus", &wire), pdus, protections]
}

fn as_dbc(bus: &[Message], rng: &mut Rng) -> String {
    let (mut messages, mut attributes) = (String::from(dbc::HEAD), String::new());
    for Message { id, len, period_ms, groups } in bus {
        messages += &format!("\nBO_ {id} M{id}: {len} Pedal\n");
        attributes += &format!("BA_ \"GenMsgCycleTime\" BO_ {id} {period_ms};\n");
        for (n, Group { config, first_byte }) in groups.iter().enumerate() {
            let (profile, first) = (config.profile.name(), 8 * *first_byte as u32);
            let &(_, crc, counter) = profiles(true).iter().find(|it| it.0 == profile).unwrap();
            let (crc, counter) = match profile {
                "1" | "11" => (config.crc_offset_bits, config.counter_offset_bits),
                _ => (config.offset_bits + 8 * crc, config.offset_bits + 8 * counter),
            };
            let last = 8 * config.max_len as u32 - 4;
            for (name, low, bits) in
                [("Crc", crc, 8), ("Count", counter, 4), ("A", 0, 4), ("Z", last, 4)]
            {
                let (start, order) = if rng.bool() { (low + bits - 1, 0) } else { (low, 1) };
                let place = format!("{}|{bits}@{order}+", first + start);
                messages += &format!(" SG_ {name}{n} : {place} (1,0) [0|0] \"\" Motor\n");
            }
            attributes += &format!(
                "BA_ \"E2EProfile\" SG_ {id} Crc{n} \"P{profile:0>2}\";\n\
                 BA_ \"E2EDataId\" SG_ {id} Crc{n} {};\n\
                 BA_ \"E2ECounterSignal\" SG_ {id} Crc{n} \"Count{n}\";\n\
                 SIG_GROUP_ {id} Group{n} 1 : Crc{n} Count{n} A{n} Z{n};\n",
                config.data_id
            );
        }
    }
    messages + "\n" + &attributes
}

pub fn sample() -> String {
    let rng = &mut Rng::with_seed(3);
    arxml(&as_arxml(&bus(rng, false)[..1], rng).concat())
}

fn capture(bus: &[Message], rng: &mut Rng) -> String {
    let mut lines = Vec::new();
    for Message { id, len, period_ms, groups } in bus {
        let digits = if id >> 31 == 1 { 8 } else { 3 };
        for number in 0..FRAMES * 200 / period_ms {
            let mut frame: Vec<_> = (0..*len).map(|_| rng.u8(..)).collect();
            for Group { config, first_byte } in groups {
                let counter = u64::from(number) % (u64::from(config.profile.top_counter()) + 1);
                let bytes = &mut frame[*first_byte..][..config.max_len];
                Framing::new(config).unwrap().write(bytes, counter as u32).unwrap();
            }
            let hex: String = frame.iter().map(|byte| format!("{byte:02X}")).collect();
            let (ms, id) = (number * period_ms, id << 1 >> 1);
            let time = format!("{:03}.{:03}000", ms / 1000, ms % 1000);
            lines.push(format!("({time}) can0 {id:0digits$X}##0{hex}\n"));
        }
    }
    lines.sort();
    lines.concat()
}

fn assert_accepts(files: &[String], bus: &[Message], rng: &mut Rng) {
    let imported = import(files, "--strict");
    imported.is_clean().folder.write("bus.log", capture(bus, rng));
    let run = imported.folder.nros_safety(&["check", "cars.toml", "bus.log", "--json"]);
    assert_eq!(run.code, Some(0), "{}{}", run.stdout, imported.file);
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    let checked =
        report["channels"].as_array().unwrap().iter().map(|it| it["frames"].as_u64().unwrap());
    let sent = bus.iter().map(|it| it.groups.len() as u64 * u64::from(FRAMES * 200 / it.period_ms));
    assert_eq!(checked.sum::<u64>(), sent.sum::<u64>());
    for Message { period_ms, .. } in bus {
        imported.doubts(&format!("period_ms = {period_ms}\n"));
    }
}

#[test]
fn through_arxml() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let bus = bus(rng, false);
        let mut files = as_arxml(&bus, rng).map(|elements| arxml(&elements));
        rng.shuffle(&mut files);
        assert_accepts(&files, &bus, rng);
    }
}

#[test]
fn through_dbc() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let bus = bus(rng, true);
        assert_accepts(&[as_dbc(&bus, rng)], &bus, rng);
    }
}
