//! Files that say the same give the same code.

use crate::support::{BRAKE, Folder, ROOT, VERSION_1, VERSION_1_NETWORK, file_of};

#[track_caller]
fn code(file: impl AsRef<[u8]>) -> String {
    let folder = Folder::new();
    folder.generate(file).succeeded();
    folder.read("out/cars.h") + &folder.read("out/cars.c")
}

#[test]
fn a_file_as_people_save_it() {
    let marked = format!("\u{feff}{}", BRAKE.replace('\n', "\r\n"));
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let shouted = BRAKE.to_uppercase().replace("0X", "0x").replace("BRAKE", "Brake");
    let spelled = |profile| BRAKE.replace("\"5\"", profile).into_bytes();
    let clean = code(BRAKE);
    for file in [
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        marked.clone().into(),
        shouted.into(),
        spelled("5"),
        spelled("'PROFILE_05'"),
    ] {
        assert_eq!(code(file), clean);
    }
    assert_eq!(code(BRAKE.replace("length", "max_len")), clean);
    assert_eq!(code(format!("{BRAKE}direction = 'Both'\nextended = 0")), clean);
}

#[test]
fn defaults_go_to_the_channels_that_can_have_them() {
    let defaults =
        "max_delta_counter = 2\nchecksum = 'crc8'\npolynomial = 7\nconstant = 1\n[[channel]]";
    let short =
        ["", "checksum = 'crc8'; constant = 2", "checksum = 'xor'", "profile = 6; max_len = 20"];
    let spelled_out = [
        "checksum = 'crc8'; polynomial = 7; constant = 1",
        "checksum = 'crc8'; polynomial = 7; constant = 2",
        "checksum = 'xor'",
        "profile = 6; max_len = 20; max_delta_counter = 2",
    ];
    assert_eq!(
        code(file_of(short).replacen("[[channel]]", defaults, 1)),
        code(file_of(spelled_out))
    );
}

#[test]
fn groups_are_joined_and_an_inner_one_is_protected_first() {
    let code = code(VERSION_1);
    assert!(code.contains("CARS_INNER_CHANNEL 3U") && code.contains("CARS_OUTER_CHANNEL 4U"));
}

#[test]
fn the_examples_in_the_docs_give_no_error_or_warning() {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/channels.md")).unwrap();
    let examples: Vec<_> =
        page.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() >= 3);
    for example in examples.into_iter().chain([VERSION_1_NETWORK]) {
        let run = Folder::new().generate(example);
        if !example.contains("udp_port") {
            assert_eq!(run.succeeded().stderr, "", "{example}");
        } else {
            assert!(run.stderr.contains("generate takes only CAN and SOME/IP"), "{}", run.stderr);
        }
    }
}

#[test]
fn the_stored_file_and_the_docs_have_every_key() {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/channels.md")).unwrap();
    for unknown in ["zzz = 1", "state_machine.zzz = 1"] {
        let advice = Folder::new().generate(file_of([unknown])).stderr;
        for key in advice
            .trim()
            .split_once("the keys here are ")
            .unwrap()
            .1
            .replace(" and", ",")
            .split(", ")
        {
            let is_stored = |file: &&str| file.contains(&format!("\n{key} = "));
            assert!(
                [VERSION_1, VERSION_1_NETWORK].iter().any(is_stored),
                "{key} is in no stored file"
            );
            assert!(page.contains(&format!("`{key}`")), "{key} is not in the docs");
        }
    }
}
