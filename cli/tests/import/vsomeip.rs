//! The `e2e` section of vsomeip's JSON.

use crate::import;

/// A node that offers instance 3 of the service 0x1234. Each entry is `key=value` after spaces.
pub fn json(entries: &[&str]) -> String {
    let entry = |entry: &&str| {
        let pairs = entry.split(' ').map(|pair| format!("\"{}\"", pair.replace('=', "\": \"")));
        format!("{{ \"service_id\": \"0x1234\", {} }}", pairs.collect::<Vec<_>>().join(", "))
    };
    format!(
        r#"{{ "applications": [{{ "name": "radar" }}],
  "services": [{{ "service": "0x1234", "instance": 3 }}], // offered
  "e2e": {{ "e2e_enabled": "true", "protected": [
{}
] }} }}"#,
        entries.iter().map(entry).collect::<Vec<_>>().join(",\n")
    )
}

pub const P04: &str = "event_id=0x8001 profile=P04 variant=protector crc_offset=64 data_id=0x2d";
pub const CRC32: &str = "event_id=0x8002 profile=CRC32 variant=checker";
pub const CRC8: &str = "event_id=0x8002 profile=CRC8 variant=checker data_length=56 data_id=0xA73";

#[test]
fn each_profile_has_vsomeips_offsets_and_defaults() {
    let p07 = "event_id=32771 profile=P07 variant=both crc_offset=96 data_id=10 \
        min_data_length=40 max_data_length=100000 max_delta_counter=2";
    let crc8 =
        format!("{CRC8} data_id_mode=3 crc_offset=7 counter_offset=4 data_id_nibble_offset=8");
    import(&[json(&[P04, &crc8, p07])], "").is_clean().has(&[
        "name=S1234_8001 service_id=0x1234 method_id=0x8001 max_len=65535 profile=44 \
         data_id=0x300002D max_delta_counter=65535 direction=send",
        "name=S1234_8002 service_id=0x1234 method_id=0x8002 length=8 profile=1 data_id=0x0A73 \
         data_id_mode=nibble someip_coverage=from_payload crc_offset_bits=56 counter_offset_bits=4 \
         data_id_nibble_offset_bits=8 direction=receive ?",
        "name=S1234_8003 service_id=0x1234 method_id=0x8003 min_len=40 max_len=65535 profile=7 \
         data_id=0x000A offset_bits=96 max_delta_counter=2",
    ]);
}

#[test]
fn crc32_counts_its_offset_in_bytes() {
    let channel = import(&[json(&[&format!("{CRC32} crc_offset=2")])], "").channels().remove(0);
    assert!(channel.contains("profile=vsomeip_crc32 "), "{channel}");
    assert!(channel.contains("someip_coverage=from_payload offset_bits=16 "), "{channel}");
}

#[test]
fn a_method_goes_by_the_nodes_role() {
    let ways = |file: String| {
        let channels = import(&[file], "").channels();
        channels.iter().map(|it| (it.contains("=response"), it.ends_with('?'))).collect::<Vec<_>>()
    };
    let server = json(&[&P04.replace("0x8001", "1")]);
    assert_eq!(ways(server.clone()), [(true, true)]);
    assert_eq!(ways(server.replace("protector", "checker")), [(false, true)]);
    assert_eq!(ways(server.replace(": 3", ": 3, \"unicast\": \"127.0.0.2\"")), [(false, true)]);
    assert_eq!(ways(server.replace("protector", "both")), [(false, false), (true, false)]);
}

#[test]
fn the_files_of_both_ends_make_one_channel() {
    let client = json(&[&P04.replace("protector", "checker")]).replace("radar", "brake");
    let files = [json(&[P04]), client.replace("services", "other")];
    let both = "name=S1234_8001 service_id=0x1234 method_id=0x8001 max_len=65535 profile=44 \
        data_id=0x300002D max_delta_counter=65535";
    import(&files, "").has(&[both]);
    import(&[format!("// The radar\n{}", files[0])], "").has(&[&format!("{both} direction=send")]);
    import(&files, "--ecu brake").has(&[&format!("{both} direction=receive")]);
    import(&files[1..], "").doubts("data_id = 0x100002D").doubts("The files name none");
}

#[test]
fn what_vsomeip_would_not_apply_is_unconfirmed() {
    import(&[json(&[P04]).replace("\"true\"", "false")], "").doubts("while e2e_enabled is not");
    import(&[json(&[P04]).replace("data_id", "Data_ID")], "").doubts("vsomeip has no key Data_ID");
    import(&[json(&[P04]).replace("protected", "Protected")], "")
        .fails("where vsomeip looks for it");
}

#[test]
fn what_cannot_be_a_channel_is_listed_with_its_cause() {
    let cases = [
        (format!("{CRC8} data_id_mode=1"), "in data_id_mode 1 vsomeip leaves the data ID out"),
        (format!("{CRC8} crc_offset=6"), "with this crc_offset and data_length vsomeip leaves"),
        (CRC8.replace("CRC8", "P06"), "vsomeip has no profile \"P06\""),
        (CRC8.replace("CRC8", "P07"), "its crc_offset is 0 bits from byte 8"),
        (CRC8.replace("checker", "Checker"), "its variant is \"Checker\""),
        (CRC8.replace("0xA73", "A73"), "its data_id is \"A73\", which is no whole number"),
    ];
    for (entry, cause) in cases {
        let imported = import(&[json(&[P04, &entry])], "");
        imported.warns(&format!("\"S1234_8002\" is not carried over: {cause}"));
        assert!(imported.run.stderr.starts_with("a:5: "), "{}", imported.run.stderr);
    }
    import(&[json(&[P04]).replace(": 3", ": 256")], "").fails("to an instance above 255");
}
