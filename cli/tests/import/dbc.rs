//! Attributes of messages, and of signals.

use crate::import;

pub const HEAD: &str = "VERSION \"\"\n\nNS_ :\n\nBS_:\n\nBU_: Pedal Motor Lamp\n\n";

pub fn dbc() -> String {
    format!(
        r#"{HEAD}BO_ 291 Brake: 8 Pedal
 SG_ Heat : 0|16@1+ (1,0) [0|0] "°C" Motor
 SG_ Count : 55|4@0+ (1,0) [0|15] "" Motor
 SG_ Crc : 63|8@0+ (1,0) [0|255] "" Motor

BO_ 2147483653 Wheels: 12 Motor
 SG_ LeftCrc : 0|16@1+ (1,0) [0|0] "" Lamp
 SG_ Left : 23|28@0+ (1,0) [0|0] "" Lamp
 SG_ Right : 48|24@1+ (1,0) [0|0] "" Lamp
 SG_ RightCrc : 72|16@1+ (1,0) [0|0] "" Lamp
 SG_ RightCount : 88|8@1+ (1,0) [0|0] "" Lamp

BO_ 16 Plain: 2 Lamp
 SG_ Level : 0|8@1+ (1,0) [0|0] "" Vector__XXX

BA_DEF_ BO_ "GenMsgCycleTime" INT 0 65535;
BA_DEF_ SG_ "E2EProfile" ENUM "none","P01","P05";
BA_DEF_DEF_ "GenMsgCycleTime" 100;
BA_DEF_DEF_ "E2EDataId" 0;
BA_ "GenMsgCycleTime" BO_ 291 10;
BA_ "E2EProfile" BO_ 291 "PROFILE_01";
BA_ "E2EDataId" BO_ 291 68;
BA_ "E2ECrcSignal" BO_ 291 "Crc";
BA_ "E2ECounterSignal" BO_ 291 "Count";
BA_ "E2ETimeout" BO_ 291 50;
BA_ "E2EProfile" SG_ 2147483653 LeftCrc 2;
BA_ "E2EDataID" SG_ 2147483653 LeftCrc 1;
BA_ "E2EProfile" SG_ 2147483653 RightCrc 2;
BA_ "E2EDataID" SG_ 2147483653 RightCrc 2;
BA_ "E2EDataLength" SG_ 2147483653 RightCrc 48;
BA_ "E2EProfile" SG_ 16 Level 0;
SIG_GROUP_ 2147483653 Left 1 : LeftCrc Left;
SIG_GROUP_ 2147483653 Right 1 : Right RightCrc RightCount;
"#
    )
}

const CHANNELS: [&str; 3] = [
    "name=Brake can_id=0x123 length=8 profile=1 data_id=0x0044 crc_offset_bits=56 \
     counter_offset_bits=52 period_ms=10 timeout_ms=50",
    "name=Wheels_Left can_id=0x005 extended=true length=12 bytes=[0,5] profile=5 data_id=0x0001 \
     period_ms=100",
    "name=Wheels_Right can_id=0x005 extended=true length=12 bytes=[6,11] profile=5 data_id=0x0002 \
     offset_bits=24 period_ms=100",
];

#[test]
fn both_conventions_read_in_any_encoding() {
    let text = dbc().replace('\n', "\r\n");
    let windows_1252: Vec<_> = text.chars().map(|character| character as u8).collect();
    let utf_16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [dbc().into_bytes(), windows_1252, utf_16] {
        import(&[file], "").has(&CHANNELS).is_clean();
    }
}

#[test]
fn a_node_sends_and_receives() {
    let imported = import(&[dbc()], "--ecu Pedal");
    imported.has(&[&CHANNELS[0].replace("period", "direction=send period")]);
    imported.doubts("Left out by --ecu or --bus: Wheels");
    let channels = import(&[dbc() + "BO_TX_BU_ 291 : Pedal,Motor;\n"], "--ecu Motor").channels();
    assert_eq!(channels[0], CHANNELS[0]);
    assert!(channels[1].contains("direction=send"));
}

#[test]
fn each_file_is_a_bus() {
    let named = dbc() + "BA_ \"DBName\" \"Body\";\n";
    let channels = import(&[dbc(), named], "").channels();
    assert_eq!(channels.len(), 6);
    assert!(channels[0].starts_with("name=Body_Brake bus=Body "), "{channels:?}");
    assert!(channels[3].starts_with("name=a_Brake bus=a "), "{channels:?}");
}

#[test]
fn a_list_of_data_ids_is_a_text() {
    let file = dbc()
        .replace("PROFILE_01", "P22")
        .replace("291 68", &format!("291 \"0x10{}\"", ", 7".repeat(15)))
        .replace("55|4@0", "59|4@0")
        .replace("63|8@0", "55|8@0");
    let list = format!("data_id_list=[0x10{}] offset_bits=48 ", ",0x07".repeat(15));
    assert!(import(&[file], "").is_clean().channels()[0].contains(&list));
}

#[test]
fn a_long_id_without_its_flag_stays_whole() {
    let channels = import(&[dbc().replace(" 291 ", " 419365155 ")], "").channels();
    assert_eq!(channels[0], CHANNELS[0].replace("0x123", "0x18FF0123"));
}

#[test]
fn what_is_assumed_is_unconfirmed() {
    let cases = [
        ("BA_ \"E2ECounterSignal\" SG_ 16 Level \"\";", "", ""),
        ("BA_ \"E2EMode\" BO_ 291 3;", "", "not applied: E2EMode = 3"),
        ("BA_ \"GenMsgSendType\" BO_ 291 \"IfActive\";", "", "Its send type is IfActive"),
        (
            "",
            "SIG_GROUP_ 2147483653 Right 1 : Right RightCrc RightCount;",
            "No signal group confirms",
        ),
    ];
    for (added, removed, doubt) in cases {
        let imported = import(&[dbc().replace(removed, "") + added], "");
        assert_eq!(imported.doubts(doubt).file.contains("unconfirmed ="), !doubt.is_empty());
    }
    import(&[dbc().replace("LeftCrc : 0|16@1", "LeftCrc : 7|16@0")], "")
        .doubts("another byte order");
    let unnamed = dbc().replace("Signal\" BO_ 291", "Signal\" BO_ 9");
    import(&[unnamed], "").doubts("does not name both the CRC and the counter");
}

#[test]
fn what_cannot_be_a_channel_is_listed_with_its_cause() {
    let cases = [
        ("\"PROFILE_01\"", "\"sum8\"", "its profile \"sum8\" is none that the library has"),
        ("\"PROFILE_01\"", "\"P02\"", "it has 1 data ID, but profile 2 takes 16"),
        ("\"PROFILE_01\"", "\"P05\"", "its CRC and its counter do not lie as profile 5 has them"),
        ("\"PROFILE_01\"", "\"\"", "it has E2E attributes, but no E2EProfile"),
        ("BA_ \"E2EDataId\" BO_ 291 68;", "", "it has no data ID"),
        ("291 68", "291 -1", "its E2EDataId is \"-1\", which is no whole number"),
        ("291 \"Crc\"", "291 \"Sum\"", "it has no signal \"Sum\""),
        ("SG_ Crc :", "SG_ Crc m1 :", "its signal Crc is multiplexed"),
        ("55|4@0", "54|4@0", "profile 1 needs a counter of 4 aligned bits"),
    ];
    for (old, new, cause) in cases {
        let imported = import(&[dbc().replace(old, new)], "");
        imported.has(&CHANNELS[1..]).warns(&format!("\"Brake\" is not carried over: {cause}"));
        assert!(imported.run.stderr.starts_with("a:9: warning: "), "{}", imported.run.stderr);
    }
    import(&[dbc() + "BA_ \"E2EDataId\" BO_ 77 1;"], "").warns("the file has no such message");
}

#[test]
fn names_alone_give_no_channel() {
    let names =
        format!("{HEAD}BO_ 1 Gear: 8 Motor\n SG_ Gear_CRC : 0|8@1+ (1,0) [0|0] \"\" Lamp\n");
    import(&[&names], "").fails("named like a checksum: Gear. `nros-safety infer` can");
    import(&[names, dbc()], "").has(&CHANNELS).warns("named like a checksum: Gear.");
}
