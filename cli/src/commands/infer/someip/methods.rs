//! Tells profiles 4m, 7m, 8m and 44m from the plain ones. Their method word could be the start of
//! any payload, so it takes a request and a response that agree on it.

use super::traffic::Traffic;
use crate::channel_file::{Address, Protection};
use crate::commands::coverage::uncovered_len;
use crate::commands::infer::conclusion::Conclusion;
use crate::words::{count, list};
use nros_safety::autosar::{Config, MessageResult, Method, Profile};
use nros_safety::wire::autosar::Framing;
use std::collections::BTreeSet;

const SOURCE_ID_BITS: u32 = 0x0fff_ffff;
const MOST_CLIENTS_SHOWN: usize = 8;

/// Takes the directions of one method that the capture has.
pub fn settle(directions: &mut [(Conclusion, &Traffic)]) {
    let readings: Vec<_> =
        directions.iter().map(|(conclusion, traffic)| read(conclusion, traffic)).collect();
    let is_agreed = match &readings[..] {
        [Some((_, asking)), Some((_, answered))] => {
            !BTreeSet::from_iter(asking).is_disjoint(&BTreeSet::from_iter(answered))
        }
        _ => false,
    };
    let is_open = readings.len() == 1;
    for ((conclusion, _), reading) in directions.iter_mut().zip(readings) {
        let Some((config, sources)) = reading else { continue };
        let (finding, name) = (&mut conclusion.findings[0], config.profile.name());
        if is_agreed {
            (finding.protection, finding.title) =
                (Protection::Profile(config), format!("profile {name}"));
            if sources.len() > 1 {
                let shown = sources.iter().take(MOST_CLIENTS_SHOWN).map(|id| format!("{id:#X}"));
                let (clients, shown) = (count(sources.len(), "client"), list(shown, "and"));
                finding.doubts.push(format!(
                    "There are {clients}, among them {shown}; source_id is the busiest."
                ));
            }
        } else if is_open {
            finding.doubts.push(format!(
                "Profile {name} with source_id {:#X} fits too; the method's other direction would tell.",
                sources[0]
            ));
        }
    }
}

/// The config with a method word, and the clients' source IDs from the busiest, if every intact
/// message has such a word.
fn read(conclusion: &Conclusion, traffic: &Traffic) -> Option<(Config, Vec<u32>)> {
    let Protection::Profile(plain) = &conclusion.findings.first()?.protection else { return None };
    let profile = Profile::by_name(&format!("{}m", plain.profile.name()))?;
    let is_response = matches!(conclusion.address, Address::Someip { is_response: true, .. });
    let config = |source_id| {
        let response = Method::response(source_id, MessageResult::Ok);
        Config {
            profile,
            method: if is_response { response } else { Method::request(source_id) },
            ..*plain
        }
    };
    let word =
        uncovered_len(plain.someip?) + plain.offset_bits as usize / 8 + plain.profile.header_len();
    let (plain, mut sources, mut seen) = (Framing::new(plain).ok()?, Vec::new(), BTreeSet::new());
    for flow in traffic.flows() {
        let mut source = None;
        for message in flow.frames().filter(|message| plain.read(message).fault.is_none()) {
            let id = u32::from_be_bytes(*message.get(word..)?.first_chunk()?) & SOURCE_ID_BITS;
            if *source.get_or_insert(id) != id
                || Framing::new(&config(id)).ok()?.read(message).fault.is_some()
            {
                return None;
            }
        }
        sources.extend(source.filter(|&id| seen.insert(id)));
    }
    Some((config(*sources.first()?), sources))
}
