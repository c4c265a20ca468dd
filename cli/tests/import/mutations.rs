//! Damaged descriptions end with a file or an error, never with a panic or a hang.

use crate::{arxml_can, arxml_someip, dbc, import, vsomeip};
use fastrand::Rng;

const NUMBERS: [&str; 12] = [
    "0",
    "1",
    "7",
    "8",
    "64",
    "255",
    "65536",
    "536870912",
    "4294967288",
    "4294967295",
    "-1",
    "1e99",
];

/// Most changes keep the syntax, so that they reach what lies behind the parser.
fn mutated(text: &str, rng: &mut Rng) -> String {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "/_.-".contains(c);
    let characters: Vec<_> = text.chars().collect();
    let runs = characters.chunk_by(|&a, &b| is_word(a) == is_word(b));
    let mut pieces: Vec<String> = runs.map(String::from_iter).collect();
    let places = |wanted: &dyn Fn(&str) -> bool| -> Vec<_> {
        (0..pieces.len()).filter(|&at| wanted(&pieces[at])).collect()
    };
    let numbers = places(&|piece| piece.starts_with(|c: char| c.is_ascii_digit()));
    let references = places(&|piece| piece.starts_with("/P/"));
    for _ in 0..rng.usize(1..4) {
        match (rng.u8(..10), rng.choice(&references), rng.choice(&references)) {
            (0, ..) => _ = std::mem::take(rng.choice(&mut pieces).unwrap()),
            (1..6, Some(&to), Some(&from)) => pieces[to] = pieces[from].clone(),
            _ => pieces[*rng.choice(&numbers).unwrap()] = rng.choice(NUMBERS).unwrap().into(),
        }
    }
    pieces.concat()
}

#[test]
fn damage_ends_in_a_file_or_an_error() {
    let rounds = std::env::var("NROS_SAFETY_ROUNDS").map_or(25, |rounds| rounds.parse().unwrap());
    let nibbles = "PROFILE-NAME=PROFILE_11 OFFSET=64 CRC-OFFSET=64 COUNTER-OFFSET=72 WINDOW-SIZE=5";
    let crc8 = format!("{} crc_offset=0 counter_offset=8 data_id_mode=3", vsomeip::CRC8);
    let samples = [
        arxml_can::two_buses(),
        arxml_can::nested(3, 2),
        arxml_someip::event(nibbles, "DATA-LENGTH=128"),
        arxml_someip::adaptive(),
        crate::round_trips::sample(),
        dbc::dbc(),
        vsomeip::json(&[vsomeip::P04, &crc8]),
        vsomeip::json(&[&format!("{} crc_offset=1", vsomeip::CRC32)]),
    ];
    let mut rng = Rng::with_seed(1);
    for sample in samples {
        // `import` asserts the exit status, and that a file is written only with status 0.
        let is_written = |_: &usize| !import(&[mutated(&sample, &mut rng)], "").file.is_empty();
        let written = (0..rounds).filter(is_written).count();
        assert!(0 < written && written < rounds, "{written} of {rounds}");
    }
}
