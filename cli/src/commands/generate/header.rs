//! NAME.h: the bus and the service, and each channel's constants.

use super::names::{in_comment, literal};
use super::{Bus, Parts, service_text};
use crate::channel_file::Channel;

pub fn text(parts: &Parts) -> String {
    let (first_line, name) = (parts.first_line(), parts.name);
    let declarations = parts.joined(declaration, service_text::declaration);
    let constants = parts.joined(constants, service_text::constants);
    format!(
        r#"{first_line}
#ifndef NROS_SAFETY_GENERATED_{name}_H
#define NROS_SAFETY_GENERATED_{name}_H

#ifndef NROS_SAFETY_E2E
#error "{name}.h needs NROS_SAFETY_E2E to be defined, and a library that was built with it"
#endif

#include <nros_safety.h>

#ifdef __cplusplus
extern "C" {{
#endif

{declarations}#ifdef __cplusplus
}}
#endif

{constants}#endif
"#
    )
}

fn declaration(bus: &Bus) -> String {
    format!(
        "// Give its address to nros_safety_bus_start, and then to the other nros_safety_bus_ calls.
extern const nros_safety_bus {};

",
        bus.name
    )
}

fn constants(bus: &Bus) -> String {
    let (upper, count) = (bus.name.to_ascii_uppercase(), bus.channels.len());
    let channels: String = (0..count).map(|place| channel(bus, place)).collect();
    let list = |entry: fn(&Channel) -> String| -> String {
        bus.channels.iter().map(|channel| format!("    {}, \\\n", entry(channel))).collect()
    };
    let names = list(|channel| literal(&channel.name));
    let ids = list(|channel| format!("0x{:03X}u", channel.options.id));
    let lens = list(|channel| format!("{}u", channel.len()));
    format!(
        r#"// For each channel: the ID that the calls take, the frame's length in bytes, and the place that
// `outcome.channel` gives. The Hamming distance is the fewest flipped bits that can go unnoticed
// in the bytes that the channel protects.
{channels}
#define {upper}_CHANNEL_COUNT {count}U

// The names, IDs and lengths by place. They take no flash until a program says
//     static const char *const names[] = {upper}_CHANNEL_NAMES;
#define {upper}_CHANNEL_NAMES {{ \
{names}}}
#define {upper}_CHANNEL_IDS {{ \
{ids}}}
#define {upper}_CHANNEL_LENS {{ \
{lens}}}

"#
    )
}

fn channel(bus: &Bus, place: usize) -> String {
    let (channel, facts, prefix) = (&bus.channels[place], &bus.facts[place], &bus.prefixes[place]);
    let doubt = channel
        .unconfirmed
        .as_ref()
        .map(|doubt| format!("//   unconfirmed: {}\n", in_comment(doubt)));
    format!(
        "
// {name}: {frame}
//   {protection}
//   {timeout}
//   {strength}
{doubt}\
#define {prefix}_ID 0x{id:03X}U
#define {prefix}_LEN {len}U
#define {prefix}_CHANNEL {place}U
",
        name = in_comment(&channel.name),
        frame = facts.frame,
        protection = facts.protection,
        timeout = facts.timeout,
        strength = facts.strength,
        doubt = doubt.unwrap_or_default(),
        id = channel.options.id,
        len = channel.len(),
    )
}
