//! Descriptions that are not part of this repository: they lie in `captures/descriptions`, beside
//! the folder that `NROS_SAFETY_VECTORS` names.

use crate::{Imported, import};

fn imported(name: &str, options: &str) -> Imported {
    let vectors = std::env::var("NROS_SAFETY_VECTORS").expect("it names the folder of the vectors");
    import(&[std::fs::read(format!("{vectors}/../captures/descriptions/{name}")).unwrap()], options)
}

fn list_from(first: u8) -> String {
    (first..first + 16).map(|id| format!("{id:#04X}")).collect::<Vec<_>>().join(",")
}

/// cantools itself reads the same IDs, lengths, profiles, periods and senders.
#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn arxml_of_cantools() {
    imported("cantools_system-3.2.3.arxml", "").is_clean().has(&[&format!(
        "name=Status can_id=0x07B length=3 profile=2 data_id_list=[{}] period_ms=500 ?",
        list_from(0)
    )]);
    imported("cantools_system-4.2.arxml", "--ecu DJ")
        .has(&[
            &format!(
                "name=Message1 can_id=0x005 length=9 profile=2 data_id_list=[{}] direction=send ?",
                list_from(123)
            ),
            "name=Message3 can_id=0x064 length=6 bytes=[0,3] profile=5 data_id=0x0141 \
             direction=receive ?",
        ])
        .warns("\"message1Group\" is not carried over: in the container OneToContainThemAll")
        .warns("\"message3Group\" is not carried over: in the container OneToContainThemAll");
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn dbc_files() {
    imported("blobly_e2e_demo.dbc", "").is_clean().has(&[
        "name=BrakeStatus can_id=0x301 length=6 profile=1 data_id=0x1244 crc_offset_bits=32 \
         counter_offset_bits=40 period_ms=10 timeout_ms=100",
        "name=BrakeCommand can_id=0x302 length=4 profile=1 data_id=0x2201 crc_offset_bits=16 \
         counter_offset_bits=24 timeout_ms=100",
    ]);
    imported("dbc-codegen_signal_attributes.dbc", "")
        .has(&["name=Protected can_id=0x100 length=8 bytes=[2,7] profile=1 data_id=0x0175 ?"]);
    imported("vw_mqb.dbc", "").fails("for 44 messages").fails("ESP_21").fails("nros-safety infer");
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn json_of_vsomeip() {
    let rest =
        "max_len=65535 profile=44 data_id=0x100002D max_delta_counter=65535 direction=receive ?";
    imported("vsomeip_e2e_profile_04_test_client.json", "").has(&[
        &format!("name=SD025_0001_response service_id=0xD025 method_id=0x0001 message_type=response {rest}"),
        &format!("name=SD025_8001 service_id=0xD025 method_id=0x8001 {rest}"),
    ]);
    imported("vsomeip_e2e_profile_07_test_service.json", "").has(&[
        "name=SD025_0001_response service_id=0xD025 method_id=0x0001 message_type=response \
         max_len=65535 profile=7 data_id=0x002D max_delta_counter=4294967295 direction=send ?",
    ]);
    let channels = imported("vsomeip_e2e_test_client.json", "").is_clean().channels();
    let crc8 = "length=8 profile=1 data_id=0x0A73 data_id_mode=nibble someip_coverage=from_payload";
    let crc32 = "profile=vsomeip_crc32";
    assert_eq!(channels.len(), 4);
    for (channel, keys) in channels.iter().zip([crc32, crc8, crc32, crc8]) {
        assert!(channel.contains(keys), "{channel}");
    }
}
