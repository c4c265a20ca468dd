//! Logs that are not part of this repository: they lie in `captures`, beside the folder that
//! `NROS_SAFETY_VECTORS` names.

use crate::support::Folder;
use crate::{Keys, channels, infer};
use fastrand::Rng;

fn capture(name: &str) -> Vec<u8> {
    let vectors =
        std::env::var("NROS_SAFETY_VECTORS").expect("NROS_SAFETY_VECTORS names the folder");
    std::fs::read(format!("{vectors}/../captures/{name}")).unwrap()
}

fn inferred(name: &str) -> Vec<Keys> {
    channels(&infer(&Folder::new(), capture(name)))
}

/// The known file leaves to its defaults what most channels have.
fn assert_agrees(log: &str, known: &str, defaults: &[(&str, &str)]) {
    let (found, known) = (inferred(log), channels(known));
    assert_eq!(found.len(), known.len());
    for (found, known) in found.iter().zip(&known) {
        // With a counter to 14, SAE J1850's CRC is also profile 1's under some data ID.
        if known.text("counter_modulus") == "15" {
            assert_eq!([found.text("profile"), found.text("crc_offset_bits")], ["1", "56"]);
            continue;
        }
        for (key, default) in defaults {
            let wanted = Some(known.text(key)).filter(|text| !text.is_empty()).unwrap_or(default);
            assert_eq!(found.text(key), wanted, "{key} of {found:?}");
        }
    }
}

const COMMON: [(&str, &str); 5] = [
    ("can_id", ""),
    ("length", "8"),
    ("bytes", ""),
    ("checksum_offset_bits", "56"),
    ("counter_modulus", ""),
];

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn a_dodge_durango() {
    let crc = [("polynomial", "29"), ("crc_start", "255"), ("constant", "255")];
    let defaults = [&COMMON[..], &crc, &[("counter_bits", "4"), ("counter_offset_bits", "52")]];
    assert_agrees(
        "vehicles/dodge_durango.log",
        include_str!("../files/dodge_durango.toml"),
        &defaults.concat(),
    );
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn a_honda_civic() {
    let own = [
        ("checksum", "nibble_sum"),
        ("constant", ""),
        ("counter_bits", "2"),
        ("counter_offset_bits", "60"),
    ];
    assert_agrees(
        "vehicles/honda_civic8.log",
        include_str!("../files/honda_civic8.toml"),
        &[&COMMON[..], &own].concat(),
    );
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn a_chevrolet_camaro() {
    assert_eq!(inferred("vehicles/chevrolet_camaro.log"), []);
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn parts_of_real_logs_give_no_other_claim_than_the_whole() {
    let claim = |keys: &Keys| {
        let either = |[custom, profile]: [&str; 2]| keys.number(custom).or(keys.number(profile));
        let place = either(["checksum_offset_bits", "crc_offset_bits"]);
        let is_open = keys.text("unconfirmed").contains("counter");
        let counter =
            (keys.number("counter_offset_bits"), keys.number("counter_bits").unwrap_or(4));
        ((keys.number("can_id"), place), Some(counter).filter(|(at, _)| at.is_some() && !is_open))
    };
    let (folder, mut rng) = (Folder::new(), Rng::with_seed(1));
    for car in ["dodge_durango", "honda_civic8", "chevrolet_camaro"] {
        let log = String::from_utf8(capture(&format!("vehicles/{car}.log"))).unwrap();
        let whole = channels(&infer(&folder, &log));
        let lines: Vec<_> = log.split_inclusive('\n').collect();
        let mut parts: Vec<_> = lines.chunks(lines.len() / 4 + 1).map(<[_]>::concat).collect();
        parts.push(lines.iter().copied().filter(|_| rng.u8(..5) == 0).collect());
        for part in parts {
            let found = channels(&infer(&folder, part));
            println!("{car}: {} of {}", found.len(), whole.len());
            for keys in &found {
                let (checksum, counter) = claim(keys);
                let known = whole.iter().map(claim).find(|known| known.0 == checksum);
                let agrees =
                    |(_, known): (_, Option<_>)| known.zip(counter).is_none_or(|(a, b)| a == b);
                assert!(known.is_some_and(agrees), "{keys:?}");
            }
        }
    }
}

/// Each message has one frame for each counter value, which can test only a list of equal IDs.
#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn volkswagens_frames() {
    let (mut log, mut provable) = (String::new(), Vec::new());
    for text in String::from_utf8(capture("../vectors/vw_profile2.jsonl")).unwrap().lines() {
        let message: serde_json::Value = serde_json::from_str(text).unwrap();
        let [id, list] = ["can_id", "data_id_list"].map(|key| message[key].as_str().unwrap());
        for (n, frame) in message["frames"].as_array().unwrap().iter().enumerate() {
            log += &format!("(0.{n:02}0000) can0 {id}#{}\n", frame.as_str().unwrap());
        }
        if list == list[..2].repeat(16) {
            let [id, entry] = [id, &list[..2]].map(|hex| u64::from_str_radix(hex, 16).unwrap());
            provable.push((Some(id), vec![entry.to_string(); 16].join(" ")));
        }
    }
    provable.sort();
    let found = channels(&infer(&Folder::new(), log));
    let lists = found.iter().map(|keys| (keys.number("can_id"), keys.text("data_id_list").into()));
    assert_eq!(lists.collect::<Vec<_>>(), provable);
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn a_short_log_in_every_form() {
    let known = channels(&String::from_utf8(capture("forms/channels.toml")).unwrap());
    let forms = [
        "clean.log",
        "candump_screen.txt",
        "canhacker.trc",
        "german.asc",
        "savvycan.csv",
        "savvycan_old.csv",
        "terminal_capture.log",
    ];
    for form in forms {
        let found = inferred(&format!("forms/{form}"));
        let [steering, torque, battery] = &found[..] else { panic!("{form}: {found:?}") };
        assert_eq!([torque, battery, steering].map(|keys| keys.text("profile")), ["1", "2", "5"]);
        assert!(torque.text("unconfirmed").contains("0x01A3"), "{form}");
        assert_eq!(battery.text("data_id_list"), known[1].text("data_id_list"));
        assert_eq!(steering.text("data_id"), known[2].text("data_id"));
    }
}
