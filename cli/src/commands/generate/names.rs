//! From any text to C's identifiers, strings and comments.

use crate::channel_file::Channel;
use crate::remark::Remark;
use std::collections::{HashMap, HashSet};

const RESERVED: &str = include_str!("reserved_names.txt");

/// Its ASCII letters and digits, with one underscore for whatever lies between them.
fn joined_words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// cmake/generate.cmake has the same rule, since it must know the files' names beforehand.
pub fn bus_name(stem: &str) -> String {
    let name = joined_words(stem);
    let lower = name.to_ascii_lowercase();
    let mut reserved =
        RESERVED.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
    let is_from_stdint = ["int", "uint", "size", "ptrdiff", "wchar", "wint", "max_align"]
        .iter()
        .any(|start| lower.starts_with(start))
        && ["_t", "_min", "_max"].iter().any(|ending| lower.ends_with(ending));
    let is_taken =
        reserved.any(|word| word == lower) || lower.starts_with("nros_safety") || is_from_stdint;
    match name.chars().next() {
        None => "bus".into(),
        Some(first) if first.is_ascii_digit() || is_taken => format!("bus_{name}"),
        _ => name,
    }
}

pub fn checked_bus_name(name: &str) -> Result<String, String> {
    match bus_name(name) {
        made if made == name => Ok(made),
        made => Err(format!("it must be a C identifier that is not reserved, such as {made}")),
    }
}

/// BRAKE_STATUS for "BrakeStatus" and for "brake status".
fn upper_words(channel: &Channel) -> String {
    let mut spaced = String::new();
    for character in channel.name.chars() {
        if character.is_ascii_uppercase() && spaced.ends_with(|c: char| c.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    match joined_words(&spaced).to_ascii_uppercase() {
        words if words.is_empty() => format!("X{:03X}", channel.options.id),
        words => words,
    }
}

/// What each channel's constants start with. No two are alike.
pub fn prefixes(bus: &str, channels: &[Channel], warnings: &mut Vec<Remark>) -> Vec<String> {
    let bus = bus.to_ascii_uppercase();
    let mut prefixes: Vec<_> =
        channels.iter().map(|channel| format!("{bus}_{}", upper_words(channel))).collect();
    let wanted: HashSet<_> = prefixes.iter().cloned().collect();
    let mut last_numbers = HashMap::new();
    for (prefix, channel) in prefixes.iter_mut().zip(channels) {
        let number = last_numbers.entry(prefix.clone()).or_insert(0);
        *number += 1;
        if *number == 1 {
            continue;
        }
        while wanted.contains(&format!("{prefix}_{number}")) {
            *number += 1;
        }
        let text = format!(
            "channel {}: name gives {prefix} in C, as an earlier one does, so its constants start with {prefix}_{number}",
            channel.quoted()
        );
        warnings.push(Remark::at(channel.lines.of("name"), text));
        *prefix = format!("{prefix}_{number}");
    }
    prefixes
}

/// A string literal with exactly these bytes, in any source character set.
pub fn literal(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).into(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// For a `//` comment. The closing quote keeps a backslash or its trigraph from the line's end.
pub fn in_comment(text: &str) -> String {
    format!("{text:?}")
}
