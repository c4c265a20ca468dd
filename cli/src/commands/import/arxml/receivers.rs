//! What the ports of software components override: limits and timeouts.

use super::element::Element;
use super::model::{Model, PathId};
use super::settings::Settings;
use crate::commands::import::findings::{Candidate, Cause, Findings};
use crate::words::list;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

pub const OVERRIDES: &str = "END-TO-END-TRANSFORMATION-COM-SPEC-PROPS";
const PORTS_OF_CONNECTORS: [&str; 3] = ["TARGET-P-PORT-REF", "TARGET-R-PORT-REF", "OUTER-PORT-REF"];

pub struct Receivers<'a> {
    pub ecu: Option<&'a str>,
    /// The ports that some message has led to.
    reached: RefCell<HashSet<PathId>>,
}

/// Which com specs receive a message.
#[derive(Clone, Copy)]
pub enum Kind {
    Data,
    Request,
    Response,
}

impl<'a> Receivers<'a> {
    pub fn new(ecu: Option<&'a str>) -> Self {
        Self { ecu, reached: RefCell::default() }
    }

    pub fn is_chosen(&self, ecu: &str) -> bool {
        self.ecu.is_none_or(|chosen| chosen.eq_ignore_ascii_case(ecu))
    }

    /// The com specs for a data element or an operation, in this port and all that it is connected to.
    pub fn com_specs<'m>(
        &self,
        port: Element<'m>,
        subject: Element,
        kind: Kind,
    ) -> Vec<Element<'m>> {
        let (ending, reference) = match kind {
            Kind::Data => ("RECEIVER-COM-SPEC", "DATA-ELEMENT-REF"),
            Kind::Request => ("SERVER-COM-SPEC", "OPERATION-REF"),
            Kind::Response => ("CLIENT-COM-SPEC", "OPERATION-REF"),
        };
        let ports = connected(port);
        self.reached.borrow_mut().extend(ports.iter().map(|port| port.id()));
        let specs = ports.into_iter().filter(|&port| self.may_be_on_ecu(port)).flat_map(|port| {
            [port.all("REQUIRED-COM-SPECS/*"), port.all("PROVIDED-COM-SPECS/*")].concat()
        });
        let is_meant = |spec: &Element| spec.targets(reference).any(|it| it.id() == subject.id());
        specs.filter(|spec| spec.tag().ends_with(ending)).filter(is_meant).collect()
    }

    fn may_be_on_ecu(&self, port: Element) -> bool {
        if self.ecu.is_none() {
            return true;
        }
        let uses =
            port.outer().referrers("TYPE-TREF").flat_map(|it| it.referrers("TARGET-COMPONENT-REF"));
        let ecus: Vec<_> = uses.flat_map(|user| user.owner().targets("ECU-INSTANCE-REF")).collect();
        ecus.is_empty() || ecus.iter().any(|ecu| self.is_chosen(ecu.name()))
    }

    /// `signal_ports` have the timeouts of the communication stack.
    pub fn apply<'m>(
        &self,
        channel: &mut Candidate,
        settings: &Settings<'m>,
        com_specs: &[Element<'m>],
        signal_ports: &[Element<'m>],
    ) -> Result<(), Cause> {
        let mut wishes = Vec::new();
        for &spec in com_specs {
            let mut layers = spec.all(&format!("TRANSFORMATION-COM-SPEC-PROPSS/{OVERRIDES}"));
            // A composition only passes the data on.
            if layers.is_empty() && spec.outer().tag() == "COMPOSITION-SW-COMPONENT-TYPE" {
                continue;
            }
            // A com spec's own limits are those of END-TO-END-PROTECTION.
            layers.extend(
                settings.0.iter().any(|it| it.tag() == "END-TO-END-PROFILE").then_some(spec),
            );
            layers.extend(&settings.0);
            let mut doubts = Vec::new();
            wishes.push((Settings(layers).limits(&mut doubts)?, doubts));
        }
        wishes.dedup();
        let hint = if self.ecu.is_none() { " --ecu chooses one." } else { "" };
        let limits = match wishes.as_slice() {
            [(limits, doubts)] => {
                channel.doubts.extend_from_slice(doubts);
                *limits
            }
            [] => settings.limits(&mut channel.doubts)?,
            _ => {
                channel.doubt(format!(
                    "Its receivers override the limits in different ways, so none of that was applied.{hint}"
                ));
                settings.limits(&mut channel.doubts)?
            }
        };
        limits.apply(channel);

        let times = |owners: &[Element], tag| -> Result<BTreeSet<u32>, Cause> {
            owners.iter().filter_map(|owner| owner.milliseconds(tag).transpose()).collect()
        };
        let mut timeouts = times(signal_ports, "TIMEOUT")?;
        if timeouts.is_empty() {
            timeouts = times(com_specs, "ALIVE-TIMEOUT")?;
        }
        if let (Some(&shortest), Some(&longest)) = (timeouts.first(), timeouts.last()) {
            channel.options.timeout_ms = shortest;
            if longest > shortest {
                channel.doubt(format!(
                    "Its receivers have timeouts from {shortest} to {longest} ms; the shortest was taken.{hint}"
                ));
            }
        }
        channel.options.first_timeout_ms =
            times(signal_ports, "FIRST-TIMEOUT")?.pop_first().unwrap_or(0);
        Ok(())
    }

    pub fn note_unused<'m>(&self, model: &'m Model<'m>, findings: &mut Findings) {
        let reached = self.reached.borrow();
        let unused: Vec<_> =
            model.all(OVERRIDES).filter(|it| !reached.contains(&it.id())).collect();
        if let Some(first) = unused.first() {
            let ports: BTreeSet<_> =
                unused.iter().map(|it| format!("{}/{}", it.outer().name(), it.name())).collect();
            let text = format!(
                "the E2E limits of these ports are not applied, since no mapping leads to them from \
                 a message that is carried over: {}",
                list(ports, "and")
            );
            findings.notes.push((first.origin(), text));
        }
    }
}

fn connected(port: Element) -> Vec<Element> {
    let (mut ports, mut seen, mut next) = (vec![port], HashSet::from([port.id()]), 0);
    while let Some(&port) = ports.get(next) {
        next += 1;
        let users = PORTS_OF_CONNECTORS.iter().flat_map(|tag| port.referrers(tag));
        for connector in users.map(Element::owner).filter(|it| it.tag().ends_with("SW-CONNECTOR")) {
            let ends = [
                "PROVIDER-IREF/TARGET-P-PORT-REF",
                "REQUESTER-IREF/TARGET-R-PORT-REF",
                "INNER-PORT-IREF/*/TARGET-P-PORT-REF",
                "INNER-PORT-IREF/*/TARGET-R-PORT-REF",
                "OUTER-PORT-REF",
            ];
            let ends = ends.iter().flat_map(|path| connector.targets(path));
            ports.extend(ends.filter(|end| seen.insert(end.id())));
        }
    }
    ports
}
