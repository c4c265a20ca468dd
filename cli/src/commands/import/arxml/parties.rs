//! Which ECUs send and receive a message of the Classic Platform.

use super::coverage::is_group;
use super::element::Element;
use super::routes::{Carrier, Route};
use nros_safety::bus::Direction;
use std::collections::HashSet;

pub fn of(carrier: &Carrier, route: &Route) -> Vec<(String, Direction)> {
    let channel = physical_channel(carrier);
    let is_here = |triggering: &Element| channel.is_none_or(|id| triggering.outer().id() == id);
    let mut ports: Vec<_> = match carrier {
        Carrier::Can { triggering, .. } => triggering.targets("FRAME-PORT-REFS/*").collect(),
        Carrier::Socket { .. } => Vec::new(),
    };
    let triggerings = route.pdus.iter().flat_map(|pdu| pdu.referrers("I-PDU-REF")).filter(is_here);
    ports.extend(triggerings.flat_map(|triggering| triggering.targets("I-PDU-PORT-REFS/*")));
    let of_ports = ports.into_iter().filter_map(|port| Some((ecu(port)?.into(), direction(port)?)));
    let parties: Vec<_> = of_ports.collect();
    // Groups do not say on which bus, so ports come first.
    if parties.is_empty() { of_groups(route.pdus[0]) } else { parties }
}

/// The ports by which ECUs receive a signal or a group on the carrier's bus.
pub fn signal_ports<'a>(carrier: &Carrier, signal: Element<'a>) -> Vec<Element<'a>> {
    let channel = physical_channel(carrier);
    let ports = |signal: Element<'a>| {
        let tag = if is_group(signal) { "I-SIGNAL-GROUP-REF" } else { "I-SIGNAL-REF" };
        let users = signal.referrers(tag).filter(|user| user.tag() == "I-SIGNAL-TRIGGERING");
        let here = users.filter(move |user| channel.is_none_or(|id| user.outer().id() == id));
        let ports = here.flat_map(|triggering| triggering.targets("I-SIGNAL-PORT-REFS/*"));
        ports.filter(|&port| direction(port) == Some(Direction::Receive))
    };
    let own: Vec<_> = ports(signal).collect();
    if own.iter().any(|port| !port.all("TIMEOUT").is_empty()) {
        return own;
    }
    signal.targets("I-SIGNAL-REFS/I-SIGNAL-REF").flat_map(ports).chain(own).collect()
}

pub fn ecu(port: Element<'_>) -> Option<&str> {
    port.ancestors().find(|outer| super::ECUS.contains(&outer.tag())).map(Element::name)
}

fn physical_channel(carrier: &Carrier) -> Option<u32> {
    match *carrier {
        Carrier::Can { triggering, .. } => Some(triggering.outer().id()),
        Carrier::Socket { triggering, .. } => triggering.map(|it| it.outer().id()),
    }
}

fn direction(port_or_group: Element) -> Option<Direction> {
    match port_or_group.text_at("COMMUNICATION-DIRECTION").ok()?? {
        "IN" => Some(Direction::Receive),
        "OUT" => Some(Direction::Send),
        _ => None,
    }
}

fn of_groups(pdu: Element) -> Vec<(String, Direction)> {
    let users = ["I-SIGNAL-I-PDU-REF", "I-PDU-REF"].into_iter().flat_map(|tag| pdu.referrers(tag));
    let groups = users.map(Element::owner).filter(|user| user.tag().ends_with("I-PDU-GROUP"));
    let mut open: Vec<_> = groups.filter_map(|group| Some((group, direction(group)?))).collect();
    let (mut parties, mut seen) = (Vec::new(), HashSet::new());
    while let Some((group, direction)) = open.pop() {
        if seen.insert(group.id()) {
            let tags = ["ASSOCIATED-COM-I-PDU-GROUP-REF", "ASSOCIATED-I-PDU-GROUP-REF"];
            let ecus = tags.into_iter().flat_map(|tag| group.referrers(tag));
            parties.extend(ecus.map(|ecu| (ecu.name().into(), direction)));
            let tags = ["CONTAINED-I-SIGNAL-I-PDU-GROUP-REF", "CONTAINED-I-PDU-GROUP-REF"];
            let outer = tags.into_iter().flat_map(|tag| group.referrers(tag));
            open.extend(outer.map(|outer| (outer.owner(), direction)));
        }
    }
    parties
}
