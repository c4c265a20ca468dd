//! Protection that a DBC declares in attributes of a message, or of a signal for its group.

mod database;

use super::findings::{Candidate, Cause, Findings, can_address};
use super::layout::{self, USUAL_PLACES};
use super::source::Source;
use crate::channel_file::{EXTENDED, has_movable_nibbles};
use crate::remark::Failure;
use crate::words::{self, count, excerpt, list};
use database::{Attribute, Attributes, Database, Message, Signal};
use nros_safety::autosar::Config;
use nros_safety::bus::Direction;
use std::collections::BTreeSet;
use std::ops::Range;

const PROFILE: &str = "e2eprofile";
const DATA_ID: &str = "e2edataid";
const DATA_LENGTH: &str = "e2edatalength";
const CRC_SIGNAL: &str = "e2ecrcsignal";
const COUNTER_SIGNAL: &str = "e2ecountersignal";
const TIMEOUT: &str = "e2etimeout";
const KNOWN: [&str; 6] = [PROFILE, DATA_ID, DATA_LENGTH, CRC_SIGNAL, COUNTER_SIGNAL, TIMEOUT];
/// One for every two bytes of the longest frame.
const MOST_DECLARATIONS: usize = 32;
/// What a DBC writes in the place of a node.
const NO_NODE: &str = "Vector__XXX";

pub fn read(source: &Source, findings: &mut Findings) -> Result<(), Failure> {
    let database = database::parse(source)?;
    findings.ecus.extend(database.nodes.iter().map(|&node| node.into()));
    let mut lookalikes = Vec::new();
    for message in &database.messages {
        let of_signals = message.signals.iter().map(|(&name, it)| (Some(name), &it.attributes));
        let mut owners: Vec<_> = of_signals.filter(|(_, it)| declares(it)).collect();
        // Beside those of signals, a message's attributes declare nothing without a data ID.
        if declares(&message.attributes)
            && (owners.is_empty() || message.attributes.contains_key(DATA_ID))
        {
            owners.push((None, &message.attributes));
        }
        if owners.is_empty() && message.signals.keys().any(|name| is_checksum(name)) {
            lookalikes.push(message.name);
        }
        let origin = source.origin(Some(message.offset));
        if owners.len() > MOST_DECLARATIONS {
            findings.omit(origin, message.name, "too many of its signals declare a protection");
            continue;
        }
        for (signal, attributes) in owners {
            let declaration = Declaration { database: &database, message, signal, attributes };
            findings.add(origin, message.name, declaration.channel(source));
        }
    }
    for (offset, owner, Attribute { name, .. }) in &database.strays {
        if [PROFILE, DATA_ID].iter().any(|known| name.eq_ignore_ascii_case(known)) {
            let cause = format!("it has {name}, but the file has no such message or signal");
            findings.omit(source.origin(Some(*offset)), owner, cause);
        }
    }
    if !lookalikes.is_empty() {
        let text = format!(
            "no attribute declares a protection for {} with a signal that is named like a \
             checksum: {}. `nros-safety infer` can work it out from a capture",
            count(lookalikes.len(), "message"),
            list(lookalikes, "and"),
        );
        findings.notes.push((source.origin(None), text));
    }
    Ok(())
}

fn declares(attributes: &Attributes) -> bool {
    let says_something = |(key, attribute): (&String, &Attribute)| {
        let is_blank = ["", "0", "none", "no", "false", "off"];
        key.starts_with("e2e")
            && key != TIMEOUT
            && !is_blank.iter().any(|blank| attribute.value.eq_ignore_ascii_case(blank))
    };
    attributes.iter().any(says_something)
        // With a profile that is the file's default, a data ID of 0 is all that stands here.
        || attributes.contains_key(DATA_ID) && !attributes.contains_key(PROFILE)
}

fn is_checksum(signal: &str) -> bool {
    let name = signal.to_ascii_lowercase();
    ["crc", "checksum", "chksum", "chks", "cksum"].iter().any(|word| name.contains(word))
        || name.split('_').any(|word| matches!(word, "chk" | "cks"))
}

struct Declaration<'a> {
    database: &'a Database<'a>,
    message: &'a Message<'a>,
    /// The signal whose attributes these are.
    signal: Option<&'a str>,
    attributes: &'a Attributes<'a>,
}

impl Declaration<'_> {
    fn get(&self, key: &str) -> Option<Attribute<'_>> {
        let layers = [self.attributes, &self.message.attributes, &self.database.defaults];
        layers.iter().find_map(|layer| layer.get(key)).copied().filter(|it| !it.value.is_empty())
    }

    /// 0 if it is not stated.
    fn number(&self, key: &str) -> Result<u32, Cause> {
        self.get(key).map_or(Ok(0), |Attribute { name, value }| {
            // An attribute of type FLOAT may be written as 10.0.
            let (whole, fraction) = value.split_once('.').unwrap_or((value, ""));
            let is_whole = fraction.bytes().all(|digit| digit == b'0');
            layout::number(if is_whole { whole } else { value }, name)
        })
    }

    fn named_signal(&self, name: Option<&str>) -> Result<Option<&Signal<'_>>, Cause> {
        let Some(name) = name else { return Ok(None) };
        match self.message.signals.get(name) {
            None => Err(format!("it has no signal {:?}", excerpt(name))),
            Some(signal) if signal.is_multiplexed => Err(format!(
                "its signal {} is multiplexed, and a channel checks every frame of its ID",
                excerpt(name)
            )),
            signal => Ok(signal),
        }
    }

    fn channel(&self, source: &Source) -> Result<Candidate, Cause> {
        let message = self.message;
        let profile = self.get(PROFILE).filter(|it| !it.value.eq_ignore_ascii_case("none"));
        let profile = profile.ok_or("it has E2E attributes, but no E2EProfile")?;
        let mut config = Config::new(layout::profile(profile.value)?);
        // A default would give every message the same.
        let ids = self.attributes.get(DATA_ID).map_or("", |attribute| attribute.value);
        let ids = ids.split([',', ';', ' ']).filter(|id| !id.is_empty());
        let ids: Result<Vec<_>, _> = ids.map(|id| layout::number(id, "E2EDataId")).collect();
        layout::set_data_ids(&mut config, &ids?)?;

        let id = layout::number(message.id, "ID")?;
        let address = can_address(id & !EXTENDED, id & EXTENDED != 0)?;
        let origin = source.origin(Some(message.offset));
        let mut channel = Candidate::new(origin, message.name, address, config);
        channel.bus = match self.database.attributes.get("dbname") {
            Some(Attribute { value, .. }) if !value.is_empty() => excerpt(value),
            _ => source.path.file_stem().unwrap_or_default().to_string_lossy().into(),
        };
        channel.parties = Some(self.parties());
        self.set_layout(&mut channel)?;
        self.set_times(&mut channel)?;
        let unknown = self.attributes.iter().filter(|(key, _)| key.starts_with("e2e"));
        let unknown = unknown.filter(|(key, _)| !KNOWN.contains(&key.as_str())).take(16);
        let unknown =
            unknown.map(|(_, it)| format!("{} = {}", excerpt(it.name), excerpt(it.value)));
        match list(unknown, "and").as_str() {
            "" => {}
            unknown => channel.doubt(format!("Not understood, and so not applied: {unknown}.")),
        }
        Ok(channel)
    }

    fn parties(&self) -> Vec<(String, Direction)> {
        let signals = self.message.signals.values();
        let receivers: BTreeSet<_> = signals.flat_map(|signal| &signal.receivers).collect();
        let senders = self.message.senders.iter().map(|node| (node, Direction::Send));
        let all = senders.chain(receivers.into_iter().map(|node| (node, Direction::Receive)));
        all.filter(|(node, _)| **node != NO_NODE).map(|(&node, way)| (node.into(), way)).collect()
    }

    fn set_times(&self, channel: &mut Candidate) -> Result<(), Cause> {
        channel.options.period_ms = self.number("genmsgcycletime")?;
        channel.options.timeout_ms = self.number(TIMEOUT)?;
        if let Some(Attribute { value, .. }) = self.message.attributes.get("genmsgsendtype") {
            let kind = value.to_ascii_lowercase();
            let is_cyclic =
                (kind.contains("cycl") || kind.contains("period")) && !kind.contains("active");
            if channel.options.period_ms > 0 && !is_cyclic {
                let kind = excerpt(value);
                channel.doubt(format!("Its send type is {kind}, so it may pause without a fault."));
            }
        }
        Ok(())
    }

    fn set_layout(&self, channel: &mut Candidate) -> Result<(), Cause> {
        let stated = |key| self.get(key).map(|attribute| attribute.value);
        let crc = self.named_signal(stated(CRC_SIGNAL).or(self.signal))?;
        let counter = self.named_signal(stated(COUNTER_SIGNAL))?;
        let frame_len = layout::number(self.message.len, "length")? as usize;
        let bytes = self.covered(channel, frame_len)?;
        layout::set_bytes(channel, bytes.clone(), frame_len)?;
        let profile = channel.config.profile;
        let outside = || "its CRC or its counter lies outside the protected bytes".to_string();

        if has_movable_nibbles(profile) {
            let place = |signal: &Signal, bits, what| {
                let bit = signal.low_bit().filter(|bit| signal.bits == bits && bit % bits == 0);
                let bit = bit.ok_or_else(|| {
                    format!("profile {} needs a {what} of {bits} aligned bits", profile.name())
                })?;
                bit.checked_sub(8 * bytes.start as u32).ok_or_else(outside)
            };
            let crc_bit = crc.map_or(Ok(0), |crc| place(crc, 8, "CRC"))?;
            let after_crc = Ok(crc_bit.saturating_add(8));
            let counter_bit = counter.map_or(after_crc, |counter| place(counter, 4, "counter"))?;
            layout::set_places(&mut channel.config, [crc_bit, counter_bit, USUAL_PLACES[2]])?;
            if crc.is_none() || counter.is_none() {
                channel.doubt(format!(
                    "The DBC does not name both the CRC and the counter, nor the data ID's mode. \
                     Bits {crc_bit} and {counter_bit} and mode both were taken."
                ));
            }
            return Ok(());
        }
        let (crc_byte, counter_byte) = layout::header_places(profile);
        let start = |signal: &Signal, byte| signal.bytes().start.checked_sub(bytes.start + byte);
        let starts = [crc.map(|it| start(it, crc_byte)), counter.map(|it| start(it, counter_byte))];
        let offset = match starts {
            [Some(a), Some(b)] if a != b => {
                let name = profile.name();
                return Err(format!(
                    "its CRC and its counter do not lie as profile {name} has them"
                ));
            }
            [Some(start), _] | [_, Some(start)] => start.ok_or_else(outside)?,
            [None, None] => {
                channel.doubt("The DBC does not say where the header lies; byte 0 was taken.");
                0
            }
        };
        channel.config.offset_bits = 8 * offset as u32;
        // Profile 5 alone has the lowest byte first.
        if crc.is_some_and(|crc| crc.bits > 8 && crc.is_big_endian == (profile.name() == "5")) {
            let name = profile.name();
            channel.doubt(format!(
                "Its CRC signal has another byte order than profile {name}; the profile's was taken."
            ));
        }
        Ok(())
    }

    fn covered(&self, channel: &mut Candidate, frame_len: usize) -> Result<Range<usize>, Cause> {
        let len = layout::whole_bytes(self.number(DATA_LENGTH)?, "E2EDataLength")?;
        let signal = self.named_signal(self.signal)?;
        let group = signal.and_then(|signal| signal.group).map(|place| &self.message.groups[place]);
        channel.part = group.map(|group| group.name).or(self.signal).unwrap_or_default().into();
        let guess = match (group.and_then(|group| group.bytes.clone()), len) {
            _ if len == frame_len => return Ok(0..len),
            (Some(bytes), _) if len == 0 || len == bytes.len() => return Ok(bytes),
            (Some(bytes), _) => bytes.start..bytes.start + len,
            (None, 0) if signal.is_none() => return Ok(0..frame_len),
            (None, 0) => 0..frame_len,
            (None, _) => {
                let start = signal.map_or(0, |signal| signal.bytes().start);
                let start = start.min(frame_len.saturating_sub(len));
                start..start + len
            }
        };
        if guess.end <= frame_len.min(64) && !guess.is_empty() {
            let bytes = words::bytes(guess.clone());
            channel.doubt(format!(
                "No signal group confirms which bytes are protected; {bytes} were taken."
            ));
        }
        Ok(guess)
    }
}
