//! Files that others have written. They are not part of this repository: they lie in `captures`,
//! beside the folder that `NROS_SAFETY_VECTORS` names.

use crate::support::BRAKE;
use crate::{assert_has, check, refusal};
use serde_json::json;
use std::fs;
use std::path::PathBuf;

fn path(name: &str) -> PathBuf {
    let vectors = std::env::var_os("NROS_SAFETY_VECTORS").expect("it names the folder");
    PathBuf::from(vectors).join("../captures").join(name)
}

fn read(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn every_form_of_one_bus_gives_the_same_result() {
    let file = fs::read_to_string(path("forms/channels.toml")).unwrap();
    let forms = fs::read_dir(path("forms")).unwrap().map(|entry| entry.unwrap().path());
    let forms: Vec<_> = forms.filter(|form| !form.ends_with("channels.toml")).collect();
    assert!(forms.len() >= 7);
    for form in forms {
        let report = check(&file, fs::read(&form).unwrap());
        let statuses = [0, 1, 2].map(|channel| &report["channels"][channel]["statuses"]);
        let expected = json!([149, 1, [
            {"ok": 45, "initial": 1, "crc_failure": 1, "sequence_gap": 1},
            {"ok": 47, "initial": 1},
            {"ok": 46, "sequence_gap": 1},
        ]]);
        assert_eq!(json!([report["frames"], report["faults"], statuses]), expected, "{form:?}");
    }
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn other_tools_files_give_as_many_frames_as_they_do() {
    let counts = [
        ("logfile.asc", 12),
        ("test_CanFdMessage64.asc", 2),
        ("test_CanMessage_V2_1.trc", 10),
        ("issue_1905.blf", 22),
        ("someip.pcapng", 3),
    ];
    for (name, frames) in counts {
        let report = check(BRAKE, read(&format!("formats/{name}")));
        assert_eq!([&report["frames"], &report["unreadable"]], [frames, 0], "{name}");
    }
    // Its two frames are remote ones.
    let error = refusal(BRAKE, read("formats/test_CanFdMessage64.blf"));
    assert_eq!(error, "capture: error: this capture (Vector BLF) holds no CAN frames with data\n");
    // It holds only a message's first and last segment.
    assert_has(refusal(BRAKE, read("formats/SomeIpTp.pcapng")), "a TP segment is missing");
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn real_vehicles_have_no_wrong_checksum() {
    let (dodge, honda) =
        (include_str!("../files/dodge_durango.toml"), include_str!("../files/honda_civic8.toml"));
    let logs =
        [(dodge, "dodge_durango.log"), (honda, "honda_civic8.log"), (honda, "honda_civic8.trc")];
    for (file, log) in logs {
        let report = check(file, read(&format!("vehicles/{log}")));
        for channel in report["channels"].as_array().unwrap() {
            let statuses = &channel["statuses"];
            assert!(
                statuses["ok"].is_u64() && statuses["crc_failure"].is_null(),
                "{log}: {channel}"
            );
        }
    }
}
