//! The `e2e` section of vsomeip's JSON, with the meaning that vsomeip 3 gives each key.

use super::findings::{Candidate, Cause, Findings, Origin};
use super::layout::{self, USUAL_PLACES};
use super::source::Source;
use crate::channel_file::Address;
use crate::remark::Failure;
use crate::words::{excerpt, list};
use jsonc_parser::{ast::Value, common::Ranged};
use nros_safety::autosar::{Config, DataIdMode, SomeipCoverage};
use nros_safety::autosar::{PROFILE_01, PROFILE_07, PROFILE_44};
use nros_safety::autosar::{PROFILE_VSOMEIP_05, PROFILE_VSOMEIP_CRC32};
use nros_safety::bus::Direction;
use std::collections::{BTreeSet, HashMap, HashSet};

/// vsomeip's profiles 4 and 7 write 16 bits of the length.
const LONGEST: u32 = 0xffff;

const KEYS: [&str; 13] = [
    "service_id",
    "event_id",
    "variant",
    "profile",
    "data_id",
    "data_id_mode",
    "data_id_nibble_offset",
    "data_length",
    "min_data_length",
    "max_data_length",
    "crc_offset",
    "counter_offset",
    "max_delta_counter",
];

/// vsomeip reads all files of a folder as one configuration.
pub fn read(
    sources: &[&Source],
    ecu: Option<&str>,
    findings: &mut Findings,
) -> Result<(), Failure> {
    let documents = sources.iter().map(|source| parse(source)).collect::<Result<Vec<_>, _>>()?;
    let mut instances = HashMap::<u32, BTreeSet<u32>>::new();
    for service in documents.iter().flat_map(|document| items(document, "services")) {
        if let (Ok(Some(id)), Ok(Some(instance))) =
            (number(service, "service"), number(service, "instance"))
        {
            instances.entry(id).or_default().insert(instance);
        }
    }
    let mut sections = documents.iter().flat_map(|document| members(document, "e2e"));
    let is_enabled = sections.any(|e2e| text(e2e, "e2e_enabled") == Some("true"));
    for (source, document) in sources.iter().zip(&documents) {
        let applications = items(document, "applications").filter_map(|it| text(it, "name"));
        let applications: Vec<_> = applications.map(String::from).collect();
        // The section holds for all applications of the file, so any one stands for the node.
        let chosen =
            applications.iter().find(|it| ecu.is_some_and(|ecu| it.eq_ignore_ascii_case(ecu)));
        let application = chosen.or(applications.first()).cloned();
        findings.ecus.extend(applications);
        let is_local = |service: &&Value| text(service, "unicast").is_none_or(|to| to == "local");
        let offered = items(document, "services").filter(is_local);
        let offered = offered.filter_map(|service| number(service, "service").ok()?).collect();
        let node = Node { instances: &instances, offered, application, is_enabled };
        let entries: Vec<_> =
            members(document, "e2e").flat_map(|e2e| items(e2e, "protected")).collect();
        if entries.is_empty() && source.text.to_ascii_lowercase().contains("\"event_id\"") {
            let text = "it has an event_id, but not in a list \"protected\" in an object \"e2e\" at \
                the top, where vsomeip looks for it";
            findings.notes.push((source.origin(None), text.into()));
        }
        for entry in entries {
            let origin = source.origin(Some(entry.range().start));
            match node.channels(entry, origin) {
                Ok(channels) => findings.channels.extend(channels),
                Err(cause) => {
                    findings.omit(origin, name(entry).as_deref().unwrap_or("entry"), cause)
                }
            }
        }
    }
    Ok(())
}

fn parse<'a>(source: &Source<'a>) -> Result<Value<'a>, Failure> {
    let parsed = jsonc_parser::parse_to_ast(source.text, &Default::default(), &Default::default());
    let parsed = parsed.map_err(|error| {
        source.failure(
            source.line(error.range().start),
            format!("this is not JSON: {}", error.kind()),
        )
    })?;
    parsed.value.ok_or_else(|| Failure::new(source.path, "this file is empty"))
}

/// A key may stand more than once.
fn members<'a>(object: &'a Value<'a>, key: &str) -> impl Iterator<Item = &'a Value<'a>> {
    let all = object.as_object().into_iter().flat_map(|object| &object.properties);
    all.filter(move |member| member.name.as_str() == key).map(|member| &member.value)
}

fn items<'a>(object: &'a Value<'a>, key: &str) -> impl Iterator<Item = &'a Value<'a>> {
    members(object, key).filter_map(Value::as_array).flat_map(|list| &list.elements)
}

/// vsomeip takes a value alike with and without quotes.
fn text<'a>(object: &'a Value<'a>, key: &str) -> Option<&'a str> {
    Some(match members(object, key).last()? {
        Value::StringLit(text) => &text.value,
        Value::NumberLit(number) => number.value,
        Value::BooleanLit(flag) if flag.value => "true",
        _ => "",
    })
}

fn number(object: &Value, key: &str) -> Result<Option<u32>, Cause> {
    text(object, key).map(|text| layout::number(text.trim(), key)).transpose()
}

fn number_or(object: &Value, key: &str, default: u32) -> Result<u32, Cause> {
    Ok(number(object, key)?.unwrap_or(default))
}

fn ids(entry: &Value) -> Result<[u16; 2], Cause> {
    let id = |key| {
        let id = number(entry, key)?.ok_or_else(|| format!("it has no {key}"))?;
        u16::try_from(id).map_err(|_| format!("its {key} {id:#X} has more than 16 bits"))
    };
    Ok([id("service_id")?, id("event_id")?])
}

fn name(entry: &Value) -> Result<String, Cause> {
    ids(entry).map(|[service, method]| format!("S{service:04X}_{method:04X}"))
}

struct Node<'a> {
    /// Of each service.
    instances: &'a HashMap<u32, BTreeSet<u32>>,
    offered: HashSet<u32>,
    application: Option<String>,
    is_enabled: bool,
}

impl Node<'_> {
    fn channels(&self, entry: &Value, origin: Origin) -> Result<Vec<Candidate>, Cause> {
        let [service_id, method_id] = ids(entry)?;
        let variant = text(entry, "variant").unwrap_or_default();
        let direction = match variant {
            "checker" => Direction::Receive,
            "protector" => Direction::Send,
            "both" => Direction::Both,
            _ => {
                return Err(format!(
                    "its variant is {:?}, and vsomeip does nothing unless that is \"protector\", \
                     \"checker\" or \"both\"",
                    excerpt(variant)
                ));
            }
        };
        let mut doubts = Vec::new();
        let config = self.config(entry, service_id, &mut doubts)?;
        if !self.is_enabled {
            doubts.push("vsomeip does not protect it while e2e_enabled is not \"true\".".into());
        }
        let keys = entry.as_object().into_iter().flat_map(|entry| &entry.properties);
        let unknown = keys.map(|member| member.name.as_str()).filter(|key| !KEYS.contains(key));
        match list(unknown.take(16).map(excerpt), "and").as_str() {
            "" => {}
            unknown => doubts.push(format!("vsomeip has no key {unknown}.")),
        }
        let address = |is_response| Address::Someip { service_id, method_id, is_response };
        let is_server = self.offered.contains(&service_id.into());
        let ways = match direction {
            _ if !address(false).is_method() => vec![(false, "")],
            Direction::Both => vec![(false, "_request"), (true, "_response")],
            _ => {
                let is_response = is_server == (direction == Direction::Send);
                doubts.push(format!(
                    "vsomeip does not say whether requests or responses are meant. By its list \
                     of services, this node was taken for the {}.",
                    if is_server { "server" } else { "client" }
                ));
                vec![(is_response, if is_response { "_response" } else { "_request" })]
            }
        };
        let name = name(entry)?;
        let channels = ways.into_iter().map(|(is_response, ending)| {
            let name = format!("{name}{ending}");
            let mut channel = Candidate::new(origin, &name, address(is_response), config);
            (channel.options.direction, channel.doubts) = (direction, doubts.clone());
            channel.parties = self.application.clone().map(|name| vec![(name, direction)]);
            channel
        });
        Ok(channels.collect())
    }

    fn config(
        &self,
        entry: &Value,
        service: u16,
        doubts: &mut Vec<String>,
    ) -> Result<Config, Cause> {
        let name = text(entry, "profile").unwrap_or_default();
        let profile = match name {
            "CRC8" | "P01" => return profile_1(entry, doubts),
            "CRC32" | "CSTM" => {
                return Ok(Config {
                    someip: Some(SomeipCoverage::FromPayload),
                    offset_bits: number_or(entry, "crc_offset", 0)?.saturating_mul(8),
                    ..Config::new(PROFILE_VSOMEIP_CRC32)
                });
            }
            // Profile 4 with vsomeip's longer messages.
            "P04" => PROFILE_44,
            "P05" => PROFILE_VSOMEIP_05,
            "P07" => PROFILE_07,
            _ => return Err(format!("vsomeip has no profile {:?}", excerpt(name))),
        };
        let mut config = Config {
            someip: Some(SomeipCoverage::FromRequestId),
            data_id: number_or(entry, "data_id", 0)?,
            offset_bits: number_or(entry, "crc_offset", 0)?,
            max_delta_counter: number_or(entry, "max_delta_counter", u32::MAX)?
                .min(profile.top_counter()),
            ..Config::new(profile)
        };
        if config.offset_bits < 64 {
            return Err(format!(
                "its crc_offset is {} bits from byte 8, which lies in SOME/IP's own header; the \
                 usual one is 64",
                config.offset_bits
            ));
        }
        if profile.has_fixed_length() {
            config.data_id &= 0xffff;
            doubts.push(
                "Older releases of vsomeip send the CRC's low byte first, as profile 5.".into(),
            );
            [config.min_len, config.max_len] = [shortest_len(entry, doubts)?; 2];
        } else {
            config.min_len = number_or(entry, "min_data_length", 0)? as usize;
            config.max_len = number_or(entry, "max_data_length", LONGEST)?.min(LONGEST) as usize;
        }
        if name == "P04" {
            config.data_id |= self.instance(service, doubts)? << 24;
        }
        Ok(config)
    }

    fn instance(&self, service: u16, doubts: &mut Vec<String>) -> Result<u32, Cause> {
        const WHY: &str = "vsomeip sends the service's instance as the data ID's highest byte.";
        let Some(instances) = self.instances.get(&service.into()) else {
            doubts.push(format!("{WHY} The files name none, so 1 was taken."));
            return Ok(1);
        };
        let Some(&first) = instances.first().filter(|&&first| first <= 0xff) else {
            return Err("vsomeip does not apply profile 4 to an instance above 255".into());
        };
        if instances.len() > 1 {
            let some = list(instances.iter().skip(1).take(8), "and");
            doubts.push(format!(
                "{WHY} This channel is for {first}, and refuses others, such as {some}."
            ));
        }
        Ok(first)
    }
}

/// It covers the payload, and counts its CRC's place in bytes and the other places in bits.
fn profile_1(entry: &Value, doubts: &mut Vec<String>) -> Result<Config, Cause> {
    let (crc_byte, len) = (number_or(entry, "crc_offset", 0)?, shortest_len(entry, doubts)?);
    let mut config = Config {
        someip: Some(SomeipCoverage::FromPayload),
        data_id: number_or(entry, "data_id", 0)?,
        data_id_mode: layout::data_id_mode(number_or(entry, "data_id_mode", 0)?)?,
        min_len: len,
        max_len: len,
        ..Config::new(PROFILE_01)
    };
    if config.data_id_mode == DataIdMode::Alt {
        return Err("in data_id_mode 1 vsomeip leaves the data ID out, unlike profile 1".into());
    }
    if len.checked_sub(2) == Some(crc_byte as usize) {
        return Err("with this crc_offset and data_length vsomeip leaves the last byte out of \
            the CRC, unlike profile 1"
            .into());
    }
    let [_, counter, nibble] = USUAL_PLACES;
    let nibbles = [
        number_or(entry, "counter_offset", counter)?,
        number_or(entry, "data_id_nibble_offset", nibble)?,
    ];
    layout::set_places(&mut config, [crc_byte.saturating_mul(8), nibbles[0], nibbles[1]])?;
    Ok(config)
}

fn shortest_len(entry: &Value, doubts: &mut Vec<String>) -> Result<usize, Cause> {
    let bits = number(entry, "data_length")?
        .ok_or("it has no data_length, and its profile needs a length")?;
    let len = bits as usize / 8 + 1;
    doubts.push(format!(
        "With data_length {bits}, vsomeip protects {len} bytes or more. This channel takes \
         exactly {len}."
    ));
    Ok(len)
}
