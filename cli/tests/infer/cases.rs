//! Single layouts, traps, and the handling of files.

use crate::support::{Folder, file_of};
use crate::{Keys, channels, infer, line};
use fastrand::Rng;

fn simulated(folder: &Folder, file: &str, options: &[&str]) -> String {
    folder.write("known.toml", file);
    folder.nros_safety(&[&["simulate", "known.toml"], options].concat()).succeeded().stdout
}

fn log_of(frames: impl Iterator<Item = Vec<u8>>) -> String {
    (0..).zip(frames).map(|(cycle, frame)| line(cycle * 10_000, 0x100, &frame)).collect()
}

fn only_channel(log: &str) -> Keys {
    let mut found = channels(&infer(&Folder::new(), log));
    assert_eq!(found.len(), 1, "{found:?}");
    found.remove(0)
}

#[test]
fn a_simulated_bus_gives_its_keys_back() {
    let file = file_of([
        "profile = '1'; data_id = 0x21; offset_bits = 16",
        "profile = '1'; data_id = 0x21; crc_offset_bits = 56; counter_offset_bits = 52",
        "profile = '1'; data_id = 0x1234; data_id_mode = 'alt'",
        "profile = '11'; data_id = 0x21; length = 32",
        "profile = '1'; data_id = 0x21; bytes = [2, 5]",
        "profile = '2'; offset_bits = 8; data_id_list = [1,2,3,4,5,6,7,8,9,9,9,12,13,14,15,0]",
        "profile = '5'; data_id = 0xF9A0; length = 64; offset_bits = 64",
        "profile = '4'; data_id = 0x12345678; length = 32; bytes = [8, 27]",
        "profile = '6'; data_id = 0x4321; length = 16; offset_bits = 16",
        "profile = '7'; data_id = 0x12345678; length = 48",
        "profile = '8'; data_id = 0x12345678; length = 24; extended = true",
        "checksum = 'crc16'; polynomial = 0x3D65; reflected = true; constant = 7; length = 20; \
         checksum_offset_bits = 144; checksum_big_endian = true",
        "checksum = 'crc8'; polynomial = 0x4D; constants = [3, 1, 4, 1]; counter_bits = 2; counter_offset_bits = 11",
        "checksum = 'sum'; constant = 9; counter_bits = 4; counter_offset_bits = 8; counter_modulus = 15; counter_step = 2",
        "checksum = 'crc8'; polynomial = 0x07; counter_bits = 4; counter_offset_bits = 14",
    ]);
    let folder = Folder::new();
    let log = simulated(&folder, &file, &["-d", "5", "--fault", "damage@1%", "--fault", "loss@5%"]);
    let found = channels(&infer(&folder, log));
    assert_eq!(found.len(), channels(&file).len());
    for known in channels(&file) {
        let found = found.iter().find(|keys| keys.text("can_id") == known.text("can_id")).unwrap();
        for (key, value) in known.0.iter().filter(|(key, _)| *key != "name") {
            assert_eq!(found.text(key), value, "{key} of {found:?}");
        }
        assert_eq!(found.text("period_ms"), "10");
    }
    folder.nros_safety(&["generate", "cars.toml", "--out", "out"]).succeeded();
}

#[test]
fn buses_and_groups_are_kept_apart_and_pass_the_check() {
    let file = file_of([
        "bus = 'can0'; profile = '5'; data_id = 1",
        "bus = 'can1'; profile = '1'; data_id = 2; bytes = [0, 3]",
        "bus = 'can1'; profile = '1'; data_id = 3; bytes = [4, 7]",
    ]);
    let file = file.replace("can_id = 1", "can_id = 0").replace("can_id = 2", "can_id = 0");
    let folder = Folder::new();
    let found = channels(&infer(&folder, simulated(&folder, &file, &[])));
    let found: Vec<_> =
        found.iter().map(|keys| (keys.text("bus"), keys.text("data_id"), keys.bytes())).collect();
    assert_eq!(found, [("can0", "1", 0..8), ("can1", "2", 0..4), ("can1", "3", 4..8)]);
    folder.nros_safety(&["check", "cars.toml", "bus.log"]).succeeded();
    folder.nros_safety(&["generate", "cars.toml", "--bus", "can1", "--out", "out"]).succeeded();
}

#[test]
fn a_length_that_varies() {
    let folder = Folder::new();
    let [short, long] = [16, 24].map(|len| {
        simulated(&folder, &file_of([format!("profile = '6'; data_id = 9; length = {len}")]), &[])
    });
    let lines = short.split_inclusive('\n').zip(long.split_inclusive('\n')).enumerate();
    let log: String =
        lines.map(|(n, (short, long))| if n % 3 == 0 { long } else { short }).collect();
    let found = only_channel(&log);
    assert_eq!(
        ["profile", "data_id", "min_len", "max_len"].map(|key| found.text(key)),
        ["6", "9", "16", "24"]
    );
}

#[test]
fn profile_1_gives_its_class_of_ids_and_its_other_modes() {
    let file = file_of(["profile = '11'; data_id = 0x321; data_id_mode = 'nibble'"]);
    let found = only_channel(&simulated(&Folder::new(), &file, &[]));
    for doubt in ["256 IDs fit", "Mode nibble with 0x321", "Profile 11"] {
        assert!(found.text("unconfirmed").contains(doubt), "{found:?}");
    }
}

#[test]
fn list_entries_that_were_never_seen_are_named() {
    let file = file_of(["profile = '2'; data_id_list = [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16]"]);
    let log = simulated(&Folder::new(), &file, &[]);
    let lines = log.split_inclusive('\n').enumerate();
    // The first frame carries 1.
    let found =
        only_channel(&lines.filter(|(n, _)| n % 16 != 4).map(|(_, line)| line).collect::<String>());
    assert_eq!(found.text("data_id_list"), "1 2 3 4 5 0 7 8 9 10 11 12 13 14 15 16");
    assert!(found.text("unconfirmed").contains("counter value 5 was never seen"), "{found:?}");
}

#[test]
fn a_log_without_useful_times_that_drops_most_frames() {
    let file = file_of([
        "checksum = 'crc8'; polynomial = 0x1D; counter_bits = 4; counter_offset_bits = 8",
    ]);
    let log = simulated(&Folder::new(), &file, &["-d", "30", "--fault", "loss@70%"]);
    let timeless =
        log.lines().map(|line| format!("(0.000000){}\n", line.split_once(')').unwrap().1));
    let found = only_channel(&timeless.collect::<String>());
    let keys = ["polynomial", "counter_bits", "counter_offset_bits", "period_ms"];
    assert_eq!(keys.map(|key| found.text(key)), ["29", "4", "8", ""]);
}

#[test]
fn lookalikes_are_not_claimed() {
    type Payload = fn(u8, [u8; 8]) -> Vec<u8>;
    let traps: [Payload; 8] = [
        |_, _| vec![0x12, 0x34, 0, 0, 0, 0, 0, 0x26],
        |_, noise| noise.into(),
        |_, [a, b, ..]| vec![a, b, a, b, a, b, a, b],
        |_, [a, b, c, d, ..]| vec![a, b, c, d, !a, !b, !c, !d],
        |_, [a, b, c, ..]| vec![a, b, c, 0, 0, a, b, c],
        |n, _| vec![n, 0, 0, 0, 0, 0, 0, n.wrapping_neg()],
        |n, _| vec![n & 0xf, 0, 0, n << 4, 0, 0, 0, (n & 0xf) << 2],
        // A multiplexer with a fixed byte on each page looks just like profile 2 at rest.
        |n, _| vec![Rng::with_seed((n & 0xf).into()).u8(..), n & 0xf, 0, 0, 0, 0, 0, 0],
    ];
    let mut rng = Rng::with_seed(1);
    for trap in traps {
        let log = log_of((0..1000).map(|n| trap(n as u8, rng.u64(..).to_le_bytes())));
        let file = infer(&Folder::new(), log);
        assert!(channels(&file).is_empty() && file.contains("# 0x100: "), "{file}");
    }
}

#[test]
fn a_sum_that_adds_its_carry_is_not_taken_for_a_plain_one() {
    let mut rng = Rng::with_seed(3);
    let log = log_of((0..600_u16).map(|n| {
        let signal = if (300..330).contains(&n) { rng.u8(200..) } else { rng.u8(..100) };
        let sum = 0x70 + n % 15 + u16::from(signal);
        vec![(sum + (sum >> 8)) as u8, (n % 15) as u8, signal, 0]
    }));
    assert_eq!(channels(&infer(&Folder::new(), log)), []);
}

#[test]
fn a_negated_sum_is_placed_in_the_byte_that_moves_most() {
    let mut rng = Rng::with_seed(4);
    let log = log_of((0..600_u32).map(|n| {
        let [a, b, c] = [n * 3, n / 7, n / 2].map(|slow| (slow + rng.u32(..2)) as u8);
        let mut frame = vec![a, b, c, rng.u8(..6), 0, n as u8 & 15, 0, 0];
        frame[4] = frame.iter().fold(255_u8, |sum, &byte| sum.wrapping_sub(byte));
        frame
    }));
    assert_eq!(only_channel(&log).text("checksum_offset_bits"), "32");
}

#[test]
fn a_sum_of_16_bits_is_doubted() {
    let mut rng = Rng::with_seed(5);
    let log = log_of((0..600_u16).map(|n| {
        let signal = n / 50 * 256 + rng.u16(1..250);
        let sum = signal.wrapping_add(n & 3).wrapping_neg();
        [&signal.to_be_bytes()[..], &sum.to_be_bytes(), &[n as u8 & 3]].concat()
    }));
    assert!(only_channel(&log).text("unconfirmed").contains("a sum of 16 bits"));
}

#[test]
fn a_signal_in_the_place_of_profile_1s_counter_is_not_taken_for_it() {
    let file = file_of([
        "checksum = 'crc8'; polynomial = 0x1D; counter_bits = 4; counter_offset_bits = 19",
    ]);
    let found = only_channel(&simulated(&Folder::new(), &file, &[]));
    assert_eq!([found.text("profile"), found.text("counter_offset_bits")], ["", "19"]);
}

#[test]
fn coarse_times_do_not_stretch_a_counter_to_15() {
    let log = simulated(
        &Folder::new(),
        &file_of(["profile = '1'; period_ms = 20"]),
        &["--fault", "loss@20%"],
    );
    let coarse = log.lines().map(|line| {
        let seconds: f64 = line[1..18].parse().unwrap();
        format!("({:.6}{}\n", (seconds / 0.016).floor() * 0.016, &line[18..])
    });
    assert_eq!(only_channel(&coarse.collect::<String>()).text("profile"), "1");
}

#[test]
fn a_short_range_at_rest_is_found_beside_one_that_proves_its_crc() {
    let crc = "checksum = 'crc8'; polynomial = 0x1D; counter_bits = 2; counter_offset_bits = 8";
    let resting = format!("{crc}; bytes = [0, 1]");
    let folder = Folder::new();
    let still = |line: &str| {
        line.contains(" 001#").then(|| format!("{}000000000000\n", &line[..line.len() - 12]))
    };
    let log = simulated(&folder, &file_of([crc, &resting]), &[]);
    let log: String = log.lines().map(|line| still(line).unwrap_or(format!("{line}\n"))).collect();
    let found = channels(&infer(&folder, log));
    assert_eq!(found.iter().map(Keys::bytes).collect::<Vec<_>>(), [0..8, 0..2]);
    assert!(found[1].text("unconfirmed").contains("too little to prove"), "{found:?}");
}

#[test]
fn frames_of_any_length_and_number_are_survived() {
    let mut rng = Rng::with_seed(2);
    let mut log = String::new();
    for (id, len) in (0..).zip([0, 1, 2, 3, 8, 12, 64].repeat(6)) {
        for _ in 0..[1, 2, 7, 8, 9, 40][id as usize / 7] {
            let frame: Vec<_> = (0..len).map(|_| rng.u8(..)).collect();
            log += &line(rng.u64(..1 << 40), id, &frame);
        }
    }
    let file = infer(&Folder::new(), log);
    assert!(channels(&file).is_empty(), "{file}");
    assert_eq!(file.matches("too few frames to tell").count(), 21);
}

#[test]
fn a_file_is_replaced_only_by_force_and_never_after_an_error() {
    let folder = Folder::new();
    folder.write("bus.log", simulated(&folder, crate::support::BRAKE, &["-d", "1"]));
    folder.write("notes.txt", "no capture");
    folder.write("cars.toml", "mine");
    for (arguments, reason) in [
        (&["bus.log", "-o", "cars.toml"][..], "--force"),
        (&["notes.txt", "-o", "cars.toml", "--force"], "notes.txt: error"),
        (&["notes.txt", "-o", "new.toml"], "notes.txt: error"),
        (&["bus.log", "-o", "./bus.log", "--force"], "the capture itself"),
        (&["bus.log", "-o", "nowhere/cars.toml"], "cannot write it"),
    ] {
        let run = folder.nros_safety(&[&["infer"], arguments].concat());
        assert!(run.code == Some(2) && run.stderr.contains(reason), "{run:?}");
    }
    assert_eq!(folder.read("cars.toml"), "mine");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 4);
    folder.nros_safety(&["infer", "bus.log", "-o", "cars.toml", "--force"]).succeeded();
    assert!(folder.read("cars.toml").contains("data_id = 0x1234"));
}

#[test]
fn a_name_stays_text() {
    let (folder, name) = (Folder::new(), "a\n[[channel]]\x1b.log");
    folder.write(name, simulated(&folder, crate::support::BRAKE, &["-d", "1"]));
    folder.nros_safety(&["infer", name, "-o", "cars.toml"]).succeeded();
    assert_eq!(channels(&folder.read("cars.toml")).len(), 1);
}
