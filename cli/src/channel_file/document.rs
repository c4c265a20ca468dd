//! From a file's text to its channels.

use super::model::{Channel, ChannelFile};
use super::settings::{Reader, Settings, number};
use super::{MAX_LEN, MAX_NETWORK_LEN, VERSION, channel, groups, keys};
use crate::remark::Remark;
use crate::words::excerpt;
use nros_safety::bus::MAX_CHANNELS;
use std::collections::HashMap;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub fn parse(text: &str) -> Result<ChannelFile, Vec<Remark>> {
    let mut reader = Reader::new(text);
    let top = DeTable::parse(text).map_err(|error| vec![syntax_error(&reader, text, &error)])?;
    let top = top.get_ref();

    match entry(top, "version").map(|value| (number(value.get_ref()), reader.line(value.span()))) {
        // Nothing else in such a file can be judged.
        Some((Some(version), line)) if version > VERSION => {
            let text = format!(
                "version is {version}, but nros-safety {} reads only up to version {VERSION}; \
                 use a newer nros-safety",
                env!("CARGO_PKG_VERSION")
            );
            return Err(vec![Remark::at(line, text)]);
        }
        Some(_) => {}
        None => {
            reader.refuse(1, format!("version is missing; start the file with version = {VERSION}"))
        }
    }
    let counts = reader.settings(top, 1, keys::TOP).flag("counts");
    let tables = channel_tables(&mut reader, top);
    reader.longest = tables.iter().map(|(table, _)| longest_frame(table)).max().unwrap_or(MAX_LEN);
    let defaults = defaults(&mut reader, top);
    let channels = channels(&mut reader, &tables, defaults.as_ref());
    let channels = groups::arrange(channels, &mut reader.errors);
    if reader.errors.is_empty() { Ok(ChannelFile { counts, channels }) } else { Err(reader.errors) }
}

fn entry<'a, 'i>(table: &'a DeTable<'i>, key: &str) -> Option<&'a Spanned<DeValue<'i>>> {
    table.iter().find(|(name, _)| name.get_ref().eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

fn longest_frame(channel: &DeTable) -> usize {
    let has = |key| entry(channel, key).is_some();
    let is_on_network = ["service_id", "method_id", "udp_port"].into_iter().any(has)
        || entry(channel, "profile")
            .and_then(|profile| profile.get_ref().as_str())
            .is_some_and(|name| name.eq_ignore_ascii_case(keys::FRAME));
    if is_on_network { MAX_NETWORK_LEN } else { MAX_LEN }
}

fn syntax_error(reader: &Reader, text: &str, error: &toml::de::Error) -> Remark {
    let line = reader.line(error.span().unwrap_or_default());
    let written = text.lines().nth(line - 1).unwrap_or_default().trim();
    let hint = match written.chars().next() {
        _ if written.contains(['\u{a0}', '“', '”']) => "; use plain spaces and straight quotes",
        Some('[') if error.message().contains("duplicate") => {
            "; each channel starts with [[channel]]"
        }
        None | Some('[' | '#') => "",
        _ if !written.contains('=') => "; a line that is no `key = value` needs a # in front",
        _ if error.message().contains("leading zero") => "; a hexadecimal number starts with 0x",
        _ => "",
    };
    Remark::at(line, format!("`{}` is not TOML: {}{hint}", excerpt(written), error.message()))
}

/// `None` if they have a mistake.
fn defaults(reader: &mut Reader, top: &DeTable) -> Option<Settings> {
    let Some(value) = entry(top, "defaults") else { return Some(Settings::default()) };
    let (line, errors_before) = (reader.line(value.span()), reader.errors.len());
    let Some(table) = value.get_ref().as_table() else {
        reader.refuse(line, "defaults must be one table, which starts with [defaults]");
        return None;
    };
    let defaults = reader.settings(table, line, keys::CHANNEL);
    if reader.errors.len() == errors_before {
        reader.errors.extend(channel::check_defaults(&defaults));
    }
    (reader.errors.len() == errors_before).then_some(defaults)
}

/// Those that have no mistake of their own.
fn channels(
    reader: &mut Reader,
    tables: &[(&DeTable, usize)],
    defaults: Option<&Settings>,
) -> Vec<Channel> {
    let (mut channels, mut name_lines) = (Vec::new(), HashMap::new());
    for &(table, line) in tables {
        reader.longest = longest_frame(table);
        let errors_before = reader.errors.len();
        let settings = reader.settings(table, line, keys::CHANNEL);
        let name_line = settings.lines().of("name");
        // What follows from a refused key would only mislead.
        if let Some(defaults) = defaults.filter(|_| reader.errors.len() == errors_before) {
            match channel::of(settings.clone(), defaults) {
                Ok(channel) => channels.push(channel),
                Err(errors) => reader.errors.extend(errors),
            }
        }
        if let Some(name) = settings.text("name")
            && let Some(earlier) = name_lines.insert(name.to_owned(), name_line)
        {
            let name = excerpt(name);
            let text =
                format!("name {name:?} is used on line {earlier} too; each channel needs its own");
            reader.refuse(name_line, text);
        }
    }
    channels
}

/// Each with its line.
fn channel_tables<'a, 'i>(
    reader: &mut Reader,
    top: &'a DeTable<'i>,
) -> Vec<(&'a DeTable<'i>, usize)> {
    let Some(value) = entry(top, "channel") else {
        reader.refuse(1, "there is no channel; each starts with a line [[channel]]");
        return Vec::new();
    };
    let tables: Option<Vec<_>> = value.get_ref().as_array().and_then(|items| {
        items
            .iter()
            .map(|item| Some((item.get_ref().as_table()?, reader.line(item.span()))))
            .collect()
    });
    match tables {
        Some(tables) if tables.len() > MAX_CHANNELS => {
            let text = format!("this channel is one too many; a bus has at most {MAX_CHANNELS}");
            reader.refuse(tables[MAX_CHANNELS].1, text);
        }
        Some(tables) if !tables.is_empty() => return tables,
        _ => {
            let text = "each channel must start with a line [[channel]], in double brackets";
            reader.refuse(reader.line(value.span()), text);
        }
    }
    Vec::new()
}
