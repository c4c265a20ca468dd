//! What holds for every format: errors, limits and the file that is written.

use crate::arxml_can::brake;
use crate::dbc::dbc;
use crate::import;
use crate::support::Folder;
use crate::vsomeip::{CRC8, P04, json};

#[test]
fn formats_mix_and_the_content_decides() {
    let imported = import(&[json(&[P04]), brake(), dbc()], "--bus someip --bus Chassis");
    assert_eq!(
        imported.run.stdout,
        "Brake: 0x123, profile 5, every 10 ms\n\
         S1234_8001: 0x1234.0x8001, profile 44, sent\n\
         Wrote cars.toml: 2 channels; 1 left out by --ecu or --bus.\n"
    );
    assert_eq!(import(&[brake()], "--quiet").run.stdout, "");
}

#[test]
fn a_file_that_cannot_be_read_stops_the_job() {
    let cases = [
        (String::new(), "b: error: this file is empty"),
        ("(0.1) can0 123#00\n".into(), "b: error: this is none of the formats"),
        ("PK\u{3}\u{4}".into(), "this is a ZIP archive"),
        ("<html/>".into(), "it starts with <html>"),
        (brake().replace("</AUTOSAR>", ""), "is the file cut off?"),
        (brake().replacen("</PROTOCOL>", "</P>", 1), "b:5: error: this is not XML"),
        (dbc().replace("0|16@1", "0|16"), "b:10: error: `SG_ Heat : 0|16+"),
        (json(&[P04]).replace("\"e2e\":", "\"e2e\""), "b:3: error: this is not JSON"),
    ];
    for (file, error) in cases {
        import(&[brake(), file], "").fails(error);
    }
    import(&["<AUTOSAR/>"], "").fails("the files declare no end-to-end protection");
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = |depth| format!("{}{}", "<A>".repeat(depth), "</A>".repeat(depth));
    let within = |depth| [brake().replace("</AUTOSAR>", &format!("{}</AUTOSAR>", nested(depth)))];
    import(&within(255), "").is_clean();
    import(&within(256), "").fails("may nest at most 256 deep");
    import(&within(100_000), "").fails("nested up to 256 deep");
    import(&["{\"a\":".repeat(100_000)], "").fails("nesting depth");

    let folder = Folder::new();
    std::fs::File::create(folder.path("huge")).unwrap().set_len((1 << 30) + 1).unwrap();
    let run = folder.nros_safety(&["import", "huge", "--out", "cars.toml"]);
    assert_eq!(run.stderr, "huge: error: the files may hold at most 1024 MiB together\n");

    let entries: Vec<_> =
        (0..4097).map(|n| P04.replace("0x8001", &(0x8000 + n).to_string())).collect();
    let entries: Vec<_> = entries.iter().map(String::as_str).collect();
    import(&[json(&entries)], "").fails("4097 channels are more than a file's 4096");
}

#[test]
fn strict_writes_only_what_is_certain_and_whole() {
    import(&[json(&[P04])], "--strict").is_clean();
    import(&[json(&[P04, CRC8])], "--strict")
        .fails("\"S1234_8002\" is unconfirmed: With data_length");
    import(&[json(&[P04, "event_id=2"])], "--strict").fails("with --strict");
}

#[test]
fn a_file_is_replaced_only_when_told_and_never_after_an_error() {
    let crate::Imported { folder, file, .. } = import(&[brake()], "");
    folder.write("b", dbc());
    folder.write("c", "<AUTOSAR/>");
    for (arguments, error) in [
        (&["b", "--out", "cars.toml"][..], "add --force"),
        (&["c", "--out", "cars.toml", "--force"], "nothing is written"),
        (&["b", "missing", "--out", "cars.toml", "--force"], "missing: error: cannot read it"),
        (&["b", "--out", "b", "--force"], "this is one of the files to import"),
    ] {
        let run = folder.nros_safety(&[&["import"], arguments].concat());
        assert!(run.code == Some(2) && run.stderr.contains(error), "{run:?}");
        assert_eq!((folder.read("cars.toml"), folder.read("b")), (file.clone(), dbc()));
    }
    folder.nros_safety(&["import", "b", "--out", "cars.toml", "--force"]).succeeded();
    folder.nros_safety(&["generate", "cars.toml", "--out", "out"]).succeeded();
    assert!(folder.read("out/cars.h").contains("CARS_WHEELS_LEFT_ID"));
}

#[test]
fn names_stay_text() {
    let name = "A\"\n[[channel]]\u{9b}2J\\";
    let file =
        brake().replace(">Brake<", &format!(">{name}<")).replace("/Brake<", &format!("/{name}<"));
    let imported = import(&[file, json(&[&CRC8.replace("CRC8", "\\n[x]\\u001b")])], "");
    assert!(imported.file.contains(r#"name = "A\"\U0000000A[[channel]]\U0000009B2J\\""#));
    let all = [imported.file, imported.run.stdout, imported.run.stderr].concat();
    assert!(!all.contains(['\u{1b}', '\u{9b}']) && !all.contains("\n[x]"), "{all}");
}
