//! A service's part of NAME.h and of NAME.c. Its structs are those of nros_safety.h, with their
//! fields in that header's order.

use super::names::{in_comment, literal};
use super::service::Service;
use super::structs::{block, braced, fields, hex};
use nros_safety::autosar::{Config, Profile, SomeipCoverage};
use nros_safety::service::{Description, Direction};
use nros_safety::supervision::{StateLimits, StateMachineConfig};

pub fn declaration(service: &Service) -> String {
    format!(
        "// Give its address to nros_safety_service_start, and then to the other nros_safety_service_ calls.
extern const nros_safety_service {}_service;

",
        service.name
    )
}

pub fn constants(service: &Service) -> String {
    let mut text = String::from(
        "// For each channel of the service: the message ID that the calls take, and the place that\n\
         // `report.channel` gives.\n",
    );
    for (place, (channel, prefix)) in service.channels.iter().zip(service.prefixes).enumerate() {
        let ([what, protection], id) = (service.facts(place), channel.options.id);
        text += &format!("\n// {}: {what}\n//   {protection}\n", in_comment(&channel.name));
        if let Some(doubt) = &channel.unconfirmed {
            text += &format!("//   unconfirmed: {}\n", in_comment(doubt));
        }
        text += &format!("#define {prefix}_ID 0x{id:08X}U\n#define {prefix}_CHANNEL {place}U\n");
    }
    let (upper, count) = (service.name.to_ascii_uppercase(), service.channels.len());
    text + &format!("\n#define {upper}_SERVICE_CHANNEL_COUNT {count}U\n\n")
}

pub fn definitions(service: &Service) -> String {
    let (name, channel_count) = (format!("{}_service", service.name), service.channels.len());
    let (mut text, mut rows, mut machines) = (String::new(), String::new(), Vec::new());
    for (channel, description) in service.channels.iter().zip(&service.descriptions) {
        let machine = description.state_machine.map_or("NULL".into(), |limits| {
            let number = machines.iter().position(|&known| known == limits).unwrap_or_else(|| {
                text += &format!(
                    "\nstatic const nros_safety_state_machine_config {name}_limits_{} = {};\n",
                    machines.len(),
                    state_machine(limits)
                );
                machines.push(limits);
                machines.len() - 1
            });
            format!("&{name}_limits_{number}")
        });
        let row = row(&literal(&channel.name), description, &machine);
        rows += &format!("    {},\n", row.replace('\n', "\n    "));
    }
    let [channels, slots, metrics, state] =
        ["channels", "slots", "metrics", "state"].map(|part| format!("{name}_{part}"));
    text += &format!("\nstatic const nros_safety_service_channel {channels}[] = {{\n{rows}}};\n\n");
    text += &format!("static nros_safety_service_slot {slots}[{channel_count}];\n");
    if service.has_counts {
        text += &format!("static nros_safety_service_metrics {metrics}[{channel_count}];\n");
    }
    text += &format!("static nros_safety_service_state {state};\n");
    let (metrics, state) =
        (if service.has_counts { &metrics } else { "NULL" }, format!("&{state}"));
    let value = block(fields![channels, channel_count, slots, metrics, state]);
    text + &format!("\nconst nros_safety_service {name} = {value};\n")
}

fn row(name: &str, description: &Description, state_machine: &str) -> String {
    let Description {
        id,
        role,
        direction,
        config,
        interface_version,
        period_ms,
        timeout_ms,
        first_timeout_ms,
        state_machine: _,
    } = *description;
    let (id, role) = (hex(id), format!("NROS_SAFETY_ROLE_{}", role.name().to_ascii_uppercase()));
    let direction = match direction {
        Direction::Both => 0,
        Direction::Send => 1,
        Direction::Receive => 2,
    };
    let (has_interface_version, interface_version) =
        (u8::from(interface_version.is_some()), interface_version.unwrap_or(0));
    let config = self::config(config);
    block(fields![
        name,
        id,
        role,
        direction,
        has_interface_version,
        interface_version,
        period_ms,
        timeout_ms,
        first_timeout_ms,
        state_machine,
        config
    ])
}

/// NROS_SAFETY_PROFILE_04M for "4m".
fn profile(profile: &Profile) -> String {
    let name = profile.name().to_ascii_uppercase();
    let (maker, own) = name.split_at(name.find('_').map_or(0, |at| at + 1));
    let zero = if own.trim_end_matches('M').len() == 1 { "0" } else { "" };
    format!("NROS_SAFETY_PROFILE_{maker}{zero}{own}")
}

fn config(config: Config) -> String {
    let Config {
        profile,
        data_id,
        data_id_list,
        data_id_mode,
        offset_bits,
        crc_offset_bits,
        counter_offset_bits,
        data_id_nibble_offset_bits,
        min_len,
        max_len,
        max_delta_counter,
        sync_counter_init,
        max_no_new_or_repeated_data,
        before_release_4_2,
        invert_crc,
        standard_receiver,
        method,
        someip,
    } = config;
    let (profile, data_id, source_id) =
        (self::profile(profile), hex(data_id), hex(method.source_id));
    let data_id_list =
        if data_id_list == [0; 16] { "{0}".into() } else { braced(data_id_list.map(hex)) };
    let max_delta_counter = format!("{max_delta_counter}U");
    let [before_release_4_2, invert_crc, standard_receiver] =
        [before_release_4_2, invert_crc, standard_receiver].map(u8::from);
    let (message_type, message_result) = (method.message_type as u8, method.result as u8);
    let (data_id_mode, someip_coverage) =
        (data_id_mode as u8, someip.unwrap_or(SomeipCoverage::FromRequestId) as u8);
    let someip = u8::from(someip.is_some());
    block(fields![
        profile,
        data_id,
        data_id_list,
        data_id_mode,
        offset_bits,
        crc_offset_bits,
        counter_offset_bits,
        data_id_nibble_offset_bits,
        min_len,
        max_len,
        max_delta_counter,
        sync_counter_init,
        max_no_new_or_repeated_data,
        before_release_4_2,
        invert_crc,
        source_id,
        message_type,
        message_result,
        standard_receiver,
        someip,
        someip_coverage
    ])
}

fn state_machine(config: StateMachineConfig) -> String {
    let StateMachineConfig {
        init,
        valid,
        invalid,
        clear_to_invalid,
        transit_to_invalid_extended,
        keep_window_on_error,
    } = config;
    let [init, valid, invalid] =
        [init, valid, invalid].map(|StateLimits { window_size, min_ok, max_error }| {
            format!("{window_size}, {min_ok}, {max_error}")
        });
    let [clear_to_invalid, transit_to_invalid_extended, keep_window_on_error] =
        [clear_to_invalid, transit_to_invalid_extended, keep_window_on_error].map(u8::from);
    block(fields![
        init,
        valid,
        invalid,
        clear_to_invalid,
        transit_to_invalid_extended,
        keep_window_on_error
    ])
}
