//! Warnings, and what the summary says of each channel.

use crate::support::{Folder, file_of};

fn warnings(channels: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    Folder::new().generate(file_of(channels)).succeeded().stderr.lines().map(String::from).collect()
}

const J1850: &str = "checksum = 'crc8'; polynomial = 0x1D; counter_bits = 4";
const LIST: &str = "data_id_list = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]";

#[test]
fn channels_that_accept_each_others_frames() {
    for pair in [
        ["profile = 1; data_id = 0x123", "profile = 1; data_id = 0x0A0"],
        ["profile = 1; data_id = 7", "profile = 11; data_id = 7"],
        [&format!("profile = 2; {LIST}"), &format!("profile = 22; {LIST}")],
        [
            "profile = 1; data_id = 7",
            &format!("{J1850}; counter_offset_bits = 8; prepended = [7, 0]"),
        ],
        [
            &format!("{J1850}; counter_offset_bits = 8"),
            &format!("{J1850}; counter_offset_bits = 20"),
        ],
        ["profile = 4; length = 16", "profile = 44; min_len = 12; max_len = 32"],
        [
            "profile = '4m'; length = 16; source_id = 1",
            "profile = '4m'; length = 16; source_id = 2",
        ],
        ["profile = 5; length = 10", "profile = 5; length = 12; bytes = [0, 9]"],
    ] {
        let warnings = warnings(pair);
        assert_eq!(warnings.len(), 1, "{pair:?}");
        assert!(warnings[0].contains("\"C0\" and \"C1\" would accept each other's frames"));
    }
}

#[test]
fn channels_that_tell_their_frames_apart() {
    for pair in [
        ["profile = 1; data_id = 0x123", "profile = 1; data_id = 0x124"],
        ["profile = 5; data_id = 0x123", "profile = 5; data_id = 0x0A0"],
        ["profile = 5; length = 8", "profile = 5; length = 7"],
        [&format!("profile = 2; {LIST}"), &format!("profile = 2; {}", LIST.replace("16", "17"))],
        ["checksum = 'xor'", "checksum = 'sum'"],
    ] {
        assert_eq!(warnings(pair), [""; 0], "{pair:?}");
    }
}

#[test]
fn many_channels_with_one_layout_give_one_warning() {
    let warnings = warnings(vec!["profile = 5"; 25]);
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].contains("\"C3\" and 21 more would accept"));
}

#[test]
fn one_pair_is_found_in_the_largest_bus() {
    let list = |n: u32| LIST.replace("15, 16", &format!("{}, {}", n / 256, n % 256));
    let warnings = warnings((0..4096).map(|n| format!("profile = 22; {}", list(n.min(4094)))));
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].contains("\"C4094\" and \"C4095\""));
}

#[test]
fn a_received_channel_without_a_timeout() {
    let keys = ["direction = 'send'", "direction = 'receive'", "timeout_ms = 50", ""];
    let warnings =
        warnings((0..4).map(|n| format!("profile = 5; data_id = {n}; period_ms = 0; {}", keys[n])));
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].contains("\"C1\" and \"C3\" are received with no timeout"));
}

#[test]
fn an_unconfirmed_channel() {
    let warnings = warnings(["profile = 5; unconfirmed = 'the data ID'"]);
    assert!(
        warnings[0]
            .starts_with("cars.toml:9: warning: channel \"C0\" is unconfirmed: \"the data ID\"")
    );
}

#[test]
fn the_summary_and_the_header_state_the_same_facts() {
    for (keys, fact) in [
        ("profile = 5", "timeout 35 ms, at first 1035 ms"),
        ("profile = 5", "Hamming distance 4\n"),
        ("profile = 5; bytes = [1, 4]", "nothing protects bytes 0 and 5 to 7"),
        ("checksum = 'sum'; bytes = [2, 7]", "Hamming distance 2; nothing protects byte 1\n"),
        ("checksum = 'none'", "Hamming distance 1; nothing protects bytes 0 to 7"),
        (
            "checksum = 'xor'; counter_bits = 2; counter_offset_bits = 8; constants = [0, 1, 0, 0]",
            "Hamming distance 1\n",
        ),
    ] {
        let folder = Folder::new();
        let summary = folder.generate(file_of([keys])).succeeded().stdout;
        assert!(summary.contains(fact) && folder.read("out/cars.h").contains(fact), "{summary}");
    }
}

/// The stated distance is that of a search over every pair of intact frames.
#[test]
fn the_distance_allows_for_a_counter_that_picks_the_data_id() {
    use nros_safety::autosar::{Config, DataIdMode, Framing, PROFILE_01, PROFILE_02};
    let (mut rng, mut seen) = (fastrand::Rng::with_seed(1), std::collections::BTreeSet::new());
    for round in 0..40 {
        let (data_id, data_id_list) = (rng.u32(..0x10000), [0; 16].map(|_| rng.u8(..)));
        let (config, keys) = if round % 2 == 0 {
            (
                Config { data_id_list, ..Config::new(PROFILE_02) },
                format!("profile = 2; data_id_list = {data_id_list:?}"),
            )
        } else {
            let config =
                Config { data_id, data_id_mode: DataIdMode::Alt, ..Config::new(PROFILE_01) };
            (config, format!("profile = 1; data_id_mode = 'alt'; data_id = {data_id}"))
        };
        let framing = Framing::new(&Config { max_len: 2, ..config }).unwrap();
        let intact: Vec<_> = (0..=u16::MAX)
            .filter(|bits| framing.read(&bits.to_le_bytes()).fault.is_none())
            .collect();
        let pairs =
            intact.iter().flat_map(|a| intact.iter().filter(move |b| a != *b).map(move |b| a ^ b));
        let distance = pairs
            .map(u16::count_ones)
            .min()
            .unwrap()
            .min(config.profile.hamming_distance(2).unwrap());
        let summary = Folder::new().generate(file_of([keys + "; length = 2"])).succeeded().stdout;
        assert!(summary.contains(&format!("Hamming distance {distance}")), "{distance}: {summary}");
        seen.insert(distance);
    }
    assert!(seen.len() > 1);
}

#[test]
fn settings_that_work_but_look_like_slips() {
    for (channel, words) in [
        ("profile = 5; padded_length = 13", "padded_length is no length that CAN FD has"),
        ("profile = 1; data_id = 0x1234; data_id_mode = 'low'", "data_id has a high byte"),
        ("checksum = 'crc16'; polynomial = 0xA001", "is 0x8005 in reversed order"),
    ] {
        assert!(matches!(&warnings([channel])[..], [only] if only.contains(words)), "{channel}");
    }
}
