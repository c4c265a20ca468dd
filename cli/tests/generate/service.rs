//! Files with SOME/IP channels.

use crate::support::{BRAKE, Folder, Run};
use nros_safety::autosar::*;
use nros_safety::service::{Datagram, Description, Service, Setup, Slot};

fn channel(name: &str, method_id: u16, keys: &str) -> String {
    let keys = keys.replace("; ", "\n");
    format!("[[channel]]\nname = {name:?}\nservice_id = 0x1234\nmethod_id = {method_id}\n{keys}\n")
}

/// Sends each channel's first two messages, prints them, and says what became of them.
const PROGRAM: &str = r#"
#include "cars.h"
#include <stdio.h>

int main(void) {
    const nros_safety_service_config config = {.client_id = 9, .run = 1};
    uint8_t frame[CARS_BRAKE_LEN] = {0};
    if (nros_safety_bus_start(&cars, 0) || nros_safety_bus_protect(&cars, CARS_BRAKE_ID, frame, sizeof frame) ||
        nros_safety_service_start(&cars_service, &config, 0)) {
        return 1;
    }
    for (size_t place = 0; place < 2 * CARS_SERVICE_CHANNEL_COUNT; place++) {
        const nros_safety_service_channel *channel = &cars_service.channels[place / 2];
        uint8_t buffer[64];
        uint64_t call = 0;
        nros_safety_datagram out = {buffer, sizeof buffer, 0};
        if (channel->role == NROS_SAFETY_ROLE_EVENT
                ? nros_safety_service_notify(&cars_service, channel->id, (const uint8_t *)"brake", 5, &out)
                : nros_safety_service_call(&cars_service, channel->id, (const uint8_t *)"brake", 5, 0, 0, &out, &call)) {
            return 2;
        }
        for (size_t at = 0; at < out.len; at++) {
            printf("%02x", buffer[at]);
        }
        puts("");
    }
    return 0;
}
"#;

#[test]
fn a_bus_and_a_service_from_one_file_send_what_rust_does_in_every_profile() {
    let (mut file, mut descriptions) = (String::new(), Vec::new());
    for (number, &profile) in (1..).zip(Profile::ALL.iter().chain(Profile::VSOMEIP)) {
        let name = profile.name();
        let mut config = Config { offset_bits: 64, ..Config::new(profile) };
        let mut keys = format!("profile = {name:?}; period_ms = 10; interface_version = {number}");
        match name {
            "2" | "22" => {
                config.data_id_list = std::array::from_fn(|index| index as u8 + number);
                keys += &format!("; data_id_list = {:?}", config.data_id_list);
            }
            "1" => {
                (config.data_id, config.data_id_mode, config.invert_crc) =
                    (0x123, DataIdMode::Nibble, true);
                (config.offset_bits, config.someip) = (0, Some(SomeipCoverage::FromPayload));
                (config.crc_offset_bits, config.counter_offset_bits) = (32, 4);
                config.data_id_nibble_offset_bits = 16;
                keys += "; data_id = 0x123; data_id_mode = 'nibble'; invert_crc = true; crc_offset_bits = 32; \
                         counter_offset_bits = 4; data_id_nibble_offset_bits = 16; someip_coverage = 'from_payload'";
            }
            "7m" => {
                config.method.source_id = 0xabcdef;
                keys += "; source_id = 0xabcdef";
            }
            "vsomeip_crc32" => {}
            _ => {
                config.data_id = number.into();
                keys += &format!("; data_id = {number}");
            }
        }
        if profile.has_fixed_length() {
            let room = if profile.top_counter() > 15 { profile.header_len() } else { 0 };
            config.max_len = config.offset_bits as usize / 8 + room + 5;
            keys += &format!("; length = {}", config.max_len);
        }
        let is_event = !name.ends_with('m');
        let method_id = u16::from(number) | u16::from(is_event) << 15;
        // The file's order is the reverse of the service's.
        file = channel(name, method_id, &keys) + &file;
        let describe = if is_event { Description::event } else { Description::request };
        let description = describe(0x1234_0000 | u32::from(method_id), config);
        descriptions.push(Description { interface_version: Some(number), ..description });
    }
    descriptions.sort_by_key(|description| description.id);

    let mut slots = [Slot::EMPTY; 16];
    let setup = Setup { client_id: 9, run: 1, ..Setup::default() };
    let mut service = Service::start(&descriptions, &mut slots, setup, 0).unwrap();
    let mut expected = String::new();
    for id in descriptions.iter().flat_map(|description| [description.id; 2]) {
        let mut buffer = [0; 64];
        let mut out = Datagram::new(&mut buffer);
        match id & 0x8000 {
            0 => assert_eq!(service.call(id, b"brake", 0, 0, &mut out), Ok(None)),
            _ => service.notify(id, b"brake", &mut out).unwrap(),
        }
        expected
            .extend(out.as_bytes().iter().map(|byte| format!("{byte:02x}")).chain(["\n".into()]));
    }

    let folder = Folder::new();
    let run = folder.generate(format!("{BRAKE}{file}")).succeeded();
    assert!(run.stdout.ends_with("1 channel, 24 bytes of RAM; a service with 16 channels.\n"));
    assert!(
        run.stderr.contains("\"vsomeip_crc32\" has no counter and no data ID"),
        "{}",
        run.stderr
    );
    assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
    assert_eq!(folder.run_c(PROGRAM, ""), expected);
    Run::of(&mut folder.compiler("c++ -std=c++14 -fsyntax-only -xc++ out/cars.c")).succeeded();
}

#[test]
fn a_method_has_a_state_machine_only_if_the_file_gives_it_one() {
    let method = |keys: &str| {
        let request = channel("Ask", 1, &format!("profile = '4m'; {keys}"));
        let response = channel("Tell", 1, "profile = '4m'; message_type = 'response'");
        let folder = Folder::new();
        let run = folder.generate(format!("version = 1\n{response}{request}")).succeeded();
        (run, folder.read("out/cars.c"), folder.read("out/cars.h"))
    };
    let (run, source, header) = method("");
    assert!(run.stderr.is_empty() && run.stdout.contains("a call waits 1000 ms"), "{run:?}");
    assert!(!source.contains("_limits_") && !header.contains("nros_safety_bus"));
    assert!(header.contains("CARS_ASK_ID 0x12340001U") && header.contains("CARS_TELL_CHANNEL 1U"));

    let (run, source, _) = method("state_machine = true");
    assert!(run.stderr.contains("fails calls until it is valid") && source.contains("_limits_0"));
}

#[test]
fn slips_in_a_service_get_a_warning() {
    let (event, send) =
        ("profile = 4; data_id = 5; period_ms = 10", "profile = 4; direction = 'send'");
    let response = format!("{send}; message_type = 'response'");
    for (channels, warning) in [
        ([channel("A", 0x8001, event), channel("B", 0x8002, event)], "has the data ID of \"A\""),
        ([channel("A", 1, send), channel("B", 1, &response)], "goes the same way as its requests"),
        ([channel("A", 1, event), String::new()], "an event's method_id is 0x8000 or more"),
    ] {
        let run = Folder::new().generate(format!("version = 1\n{}", channels.concat())).succeeded();
        assert!(run.stderr.contains(warning) && run.stderr.lines().count() == 1, "{}", run.stderr);
    }
}

#[test]
fn settings_that_would_fail_on_the_wire_are_refused() {
    let response = "profile = '4m'; message_type = 'response'; interface_version = 3";
    for (channels, cause) in [
        (
            channel("A", 1, "profile = '4m'") + &channel("B", 1, response),
            "another interface_version",
        ),
        (channel("A", 0x8001, "profile = 'P05'; length = 16"), "or \"vsomeip_5\""),
    ] {
        let run = Folder::new().generate(format!("version = 1\n{channels}"));
        assert!(run.code == Some(2) && run.stderr.contains(cause), "{}", run.stderr);
    }
}
