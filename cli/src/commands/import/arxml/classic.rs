//! The Classic Platform's two ways to protect signals: END-TO-END-PROTECTION and transformers.

use super::coverage::{self, Stated, is_group};
use super::element::Element;
use super::model::Model;
use super::parties;
use super::receivers::{Kind, Receivers};
use super::routes::{self, Carrier, Route};
use super::settings::{Settings, UsualOffset};
use crate::channel_file::{Address, has_method_word, length_varies};
use crate::commands::import::findings::{Candidate, Cause, Findings, can_address};
use crate::commands::import::layout;
use nros_safety::autosar::{MessageType, SomeipCoverage};

const PROTECTION: &str = "END-TO-END-PROTECTION";
const PROTECTED_PDU: &str = "END-TO-END-PROTECTION-I-SIGNAL-I-PDU";
const SIGNALS: [&str; 2] = ["I-SIGNAL", "I-SIGNAL-GROUP"];
pub const STARTS: [&str; 4] = [PROTECTION, PROTECTED_PDU, SIGNALS[0], SIGNALS[1]];

const DESCRIPTION: &str = "TRANSFORMATION-DESCRIPTIONS/END-TO-END-TRANSFORMATION-DESCRIPTION";

/// A protection of something in one PDU.
struct Protected<'a> {
    /// Where it is declared.
    at: Element<'a>,
    settings: Settings<'a>,
    pdu: Element<'a>,
    /// A signal or a group.
    signal: Option<Element<'a>>,
    first_byte: Option<usize>,
    doubts: Vec<String>,
}

pub fn read<'a>(model: &'a Model<'a>, receivers: &Receivers, findings: &mut Findings) {
    for protection in model.all(PROTECTION) {
        let is_unplaced = protection.all(&format!("*/{PROTECTED_PDU}")).is_empty();
        if is_unplaced && !is_switched_off(protection) {
            findings.omit(protection.origin(), protection.name(), "it names no PDU");
        }
    }
    let entries = model.all(PROTECTED_PDU).filter(|entry| !is_switched_off(entry.owner()));
    let of_entries = entries.map(|entry| (entry, of_protection(entry).map(|one| vec![one])));
    let signals = SIGNALS.into_iter().flat_map(|tag| model.all(tag));
    for (at, outcome) in of_entries.chain(signals.map(|signal| (signal, of_transformer(signal)))) {
        match outcome {
            Ok(all) => all.iter().for_each(|protected| protected.add_channels(receivers, findings)),
            Err(cause) => findings.omit(at.origin(), at.name(), cause),
        }
    }
}

fn is_switched_off(protection: Element) -> bool {
    protection.text_at("END-TO-END-PROFILE/CATEGORY") == Ok(Some("NONE"))
}

fn of_protection(entry: Element) -> Result<Protected, Cause> {
    let profiles = [entry, entry.owner()].map(|owner| owner.all("END-TO-END-PROFILE"));
    let offset = entry.number("DATA-OFFSET")?;
    Ok(Protected {
        at: entry,
        settings: Settings(profiles.concat()),
        pdu: entry.needed("I-SIGNAL-I-PDU-REF")?,
        signal: entry.targets("I-SIGNAL-GROUP-REF").next(),
        first_byte: offset.map(|bits| layout::whole_bytes(bits, "DATA-OFFSET")).transpose()?,
        doubts: Vec::new(),
    })
}

/// One for each PDU that has the signal, and none if it is not protected.
fn of_transformer(signal: Element) -> Result<Vec<Protected>, Cause> {
    let props =
        signal.all("TRANSFORMATION-I-SIGNAL-PROPSS/END-TO-END-TRANSFORMATION-I-SIGNAL-PROPS/*/*");
    let props: Vec<_> = props.into_iter().filter(|it| it.tag().ends_with("-CONDITIONAL")).collect();
    let chain = match chain(signal) {
        Err(cause) if props.is_empty() => return Err(format!("it may be protected, but {cause}")),
        chain => chain.unwrap_or_default(),
    };
    let is_e2e =
        |it: &Element| it.text_at("PROTOCOL") == Ok(Some("E2E")) || !it.all(DESCRIPTION).is_empty();
    let in_chain = chain.iter().position(is_e2e);
    let named = props.first().map(|props| props.follow("TRANSFORMER-REF")).transpose()?.flatten();
    let transformer = match named.or(in_chain.map(|place| chain[place])) {
        Some(transformer) => transformer,
        None if props.is_empty() => return Ok(Vec::new()),
        None => return Err("it names no E2E transformer".into()),
    };
    let mut doubts = Vec::new();
    if let Some(later) = in_chain.and_then(|place| chain.get(place + 1)) {
        doubts.push(format!(
            "The transformer {} comes after E2E, and may change the bytes.",
            later.name()
        ));
    }
    if props.iter().any(|props| !props.all("VARIATION-POINT").is_empty()) && props.len() > 1 {
        doubts.push("It has variants, of which the first was taken.".into());
    }
    let settings = Settings([props, transformer.all(DESCRIPTION)].concat());
    let protected = coverage::mappings(signal).map(|mapping| Protected {
        at: signal,
        settings: settings.clone(),
        pdu: mapping.outer(),
        signal: Some(signal),
        first_byte: None,
        doubts: doubts.clone(),
    });
    let protected: Vec<_> =
        protected.take_while(|_| signal.model.spend(settings.0.len())).collect();
    if protected.is_empty() { Err("no PDU in these files has it".into()) } else { Ok(protected) }
}

fn chain(signal: Element) -> Result<Vec<Element>, Cause> {
    let list = if is_group(signal) {
        "COM-BASED-SIGNAL-GROUP-TRANSFORMATIONS"
    } else {
        "DATA-TRANSFORMATIONS"
    };
    let Some(transformation) = signal.follow(&format!("{list}/*/DATA-TRANSFORMATION-REF"))? else {
        return Ok(Vec::new());
    };
    let references = transformation.all("TRANSFORMER-CHAIN-REFS/TRANSFORMER-CHAIN-REF");
    let mut chain = references.into_iter().map(Element::target).collect::<Result<Vec<_>, _>>()?;
    // Another file may repeat it.
    let repeat = chain.iter().skip(1).position(|later| later.id() == chain[0].id());
    chain.truncate(repeat.map_or(chain.len(), |place| place + 1));
    Ok(chain)
}

impl<'a> Protected<'a> {
    fn add_channels(&self, receivers: &Receivers, findings: &mut Findings) {
        for outcome in routes::of(self.pdu) {
            let channel =
                outcome.and_then(|(carrier, route)| self.channel(&carrier, route, receivers));
            findings.add(self.at.origin(), self.signal.unwrap_or(self.pdu).name(), channel);
        }
    }

    fn channel(
        &self,
        carrier: &Carrier<'a>,
        route: Route<'a>,
        receivers: &Receivers,
    ) -> Result<Candidate, Cause> {
        let mut channel = match *carrier {
            Carrier::Can { triggering, frame } => self.on_can(triggering, frame, &route)?,
            Carrier::Socket { header_id, .. } => self.on_socket(header_id, &route)?,
        };
        channel.part = self.signal.unwrap_or(self.at).name().into();
        channel.parties = Some(parties::of(carrier, &route));
        channel.doubts.extend(self.doubts.iter().chain(&route.doubts).cloned());
        if has_method_word(channel.config.profile) && self.is_response()? == Some(true) {
            channel.config.method.message_type = MessageType::Response;
        }
        if !channel.address.is_method() {
            channel.options.period_ms = period_ms(self.pdu, &mut channel.doubts)?;
        }
        let mut ports =
            self.signal.map_or(Vec::new(), |signal| parties::signal_ports(carrier, signal));
        ports.retain(|&port| parties::ecu(port).is_none_or(|ecu| receivers.is_chosen(ecu)));
        receivers.apply(&mut channel, &self.settings, &self.com_specs(receivers), &ports)?;
        Ok(channel)
    }

    fn usual_offset(&self, bits: u32) -> UsualOffset {
        UsualOffset { bits, is_guess: self.at.tag() != PROTECTED_PDU }
    }

    fn stated(&self) -> Result<Stated, Cause> {
        let [least, most] = self.settings.lengths()?;
        Ok(Stated { first_byte: self.first_byte, len: least.filter(|_| least == most) })
    }

    fn on_can(
        &self,
        triggering: Element,
        frame: Element,
        route: &Route,
    ) -> Result<Candidate, Cause> {
        let is_extended = triggering.text_at("CAN-ADDRESSING-MODE")? == Some("EXTENDED");
        let address = can_address(triggering.needed_number("IDENTIFIER")?, is_extended)?;
        let frame_len = frame.needed_number("FRAME-LENGTH")? as usize;
        let mut doubts = Vec::new();
        let config = self.settings.config(self.usual_offset(0), &mut doubts)?;
        let room = Some(frame_len.saturating_sub(route.first_byte));
        let bytes = coverage::of(self.stated()?, self.pdu, self.signal, room, &mut doubts)?;
        let bytes = route.first_byte + bytes.start..route.first_byte + bytes.end;

        let mut channel = Candidate::new(self.at.origin(), frame.name(), address, config);
        (channel.bus, channel.doubts) = (triggering.outer().outer().name().into(), doubts);
        layout::set_bytes(&mut channel, bytes.clone(), frame_len)?;
        let [least, most] = self.settings.lengths()?;
        let may_vary = length_varies(config.profile) && (least.is_none() || least != most);
        if may_vary && self.pdu.flag("HAS-DYNAMIC-LENGTH")? == Some(true) {
            if bytes != (0..frame_len) {
                return Err("its length varies, and it is only a part of its frame".into());
            }
            channel.config.min_len = least.unwrap_or(0);
            channel.config.max_len = most.unwrap_or(frame_len).min(frame_len);
            channel.options.frame_len = 0;
        }
        if !triggering.all("RX-MASK").is_empty()
            || !triggering.all("RX-IDENTIFIER-RANGE").is_empty()
        {
            channel.doubt("It is received under a range of IDs, and this channel has one.");
        }
        Ok(channel)
    }

    /// The PDU is what follows SOME/IP's length field.
    fn on_socket(&self, header_id: u32, route: &Route) -> Result<Candidate, Cause> {
        if let Some(outer) = route.pdus.get(1) {
            let name = outer.name();
            return Err(format!(
                "it lies within the PDU {name}, and a SOME/IP channel covers a message to its end"
            ));
        }
        let mut doubts = Vec::new();
        let is_serialized = self.signal.is_some_and(|signal| !is_group(signal));
        let bytes = coverage::of(self.stated()?, self.pdu, self.signal, None, &mut doubts)?;
        let pdu_len = self.pdu.number("LENGTH")?.map_or(bytes.end, |len| len as usize);
        let (coverage, offset_bits) = match bytes.start {
            0 if is_serialized || bytes.end == pdu_len => (SomeipCoverage::FromRequestId, 64),
            8 if bytes.end == pdu_len => (SomeipCoverage::FromPayload, 0),
            _ => return Err("it protects only a part of a PDU on Ethernet".into()),
        };
        let mut config = self.settings.config(self.usual_offset(offset_bits), &mut doubts)?;
        if config.offset_bits < offset_bits {
            return Err("its E2E header lies where SOME/IP has its own, so this PDU on Ethernet is no SOME/IP message".into());
        }
        config.someip = Some(coverage);
        [config.min_len, config.max_len] = match self.settings.lengths()? {
            lengths if length_varies(config.profile) => lengths.map(|len| len.unwrap_or(0)),
            _ => [bytes.len(); 2],
        };
        let (service_id, method_id) = ((header_id >> 16) as u16, header_id as u16);
        let is_method = Address::Someip { service_id, method_id, is_response: false }.is_method();
        let is_response = is_method
            && self.is_response()?.unwrap_or_else(|| {
                doubts.push("The files do not say whether it is a request or a response.".into());
                false
            });
        let address = Address::Someip { service_id, method_id, is_response };
        Ok(Candidate {
            doubts,
            ..Candidate::new(self.at.origin(), self.pdu.name(), address, config)
        })
    }

    fn system_signal(&self) -> Option<Element<'a>> {
        let paths = ["SYSTEM-SIGNAL-REF", "SYSTEM-SIGNAL-GROUP-REF"];
        paths.into_iter().find_map(|path| self.signal?.targets(path).next())
    }

    fn is_response(&self) -> Result<Option<bool>, Cause> {
        let Some(signal) = self.signal else { return Ok(None) };
        let is_mapped =
            |tag| self.system_signal().is_some_and(|it| it.referrers(tag).next().is_some());
        Ok(match signal.text_at("TRANSFORMATION-I-SIGNAL-PROPSS/*/*/*/MESSAGE-TYPE")? {
            Some(kind) => Some(matches!(kind, "RESPONSE" | "ERROR")),
            None if is_mapped("RETURN-SIGNAL-REF") => Some(true),
            None => is_mapped("CALL-SIGNAL-REF").then_some(false),
        })
    }

    fn com_specs(&self, receivers: &Receivers) -> Vec<Element<'a>> {
        let Some(signal) = self.system_signal() else { return Vec::new() };
        let data = ("DATA-ELEMENT-IREF", "TARGET-DATA-PROTOTYPE-REF");
        let operation = ("CLIENT-SERVER-OPERATION-IREF", "TARGET-OPERATION-REF");
        let kinds = [
            ("SYSTEM-SIGNAL-REF", data, Kind::Data),
            ("SIGNAL-GROUP-REF", data, Kind::Data),
            ("CALL-SIGNAL-REF", operation, Kind::Request),
            ("RETURN-SIGNAL-REF", operation, Kind::Response),
        ];
        let mut specs = Vec::new();
        for (tag, (instance, subject), kind) in kinds {
            for instance in signal.referrers(tag).flat_map(|mapping| mapping.all(instance)) {
                let ends = instance.targets("CONTEXT-PORT-REF").zip(instance.targets(subject));
                specs.extend(
                    ends.flat_map(|(port, subject)| receivers.com_specs(port, subject, kind)),
                );
            }
        }
        specs
    }
}

/// The longest time from one PDU to the next, or 0.
fn period_ms(pdu: Element, doubts: &mut Vec<String>) -> Result<u32, Cause> {
    const MODES: &str = "I-PDU-TIMING-SPECIFICATIONS/I-PDU-TIMING/TRANSMISSION-MODE-DECLARATION";
    let period = |mode| {
        pdu.milliseconds(&format!(
            "{MODES}/TRANSMISSION-MODE-{mode}-TIMING/CYCLIC-TIMING/TIME-PERIOD/VALUE"
        ))
    };
    let of_autosar_3 =
        pdu.milliseconds("I-PDU-TIMING-SPECIFICATION/CYCLIC-TIMING/REPEATING-TIME/VALUE")?;
    let filters =
        pdu.all(&format!("{MODES}/TRANSMISSION-MODE-CONDITIONS/*/DATA-FILTER/DATA-FILTER-TYPE"));
    let is_always =
        |kind| !filters.is_empty() && filters.iter().all(|filter| filter.text() == kind);
    let can_change = !filters.is_empty() && !filters.iter().any(|filter| filter.text() == "ALWAYS")
        || !pdu.all(&format!("{MODES}/MODE-DRIVEN-FALSE-CONDITIONS/*")).is_empty();
    let (when_true, when_false) = (period("TRUE")?.or(of_autosar_3), period("FALSE")?);
    let period = match (when_true, when_false) {
        _ if is_always("NEVER") => when_false,
        _ if !can_change => when_true,
        (Some(_), None) | (None, Some(_)) => {
            doubts.push(
                "It is cyclic in only one transmission mode, so it may pause without a fault."
                    .into(),
            );
            when_true.or(when_false)
        }
        _ => when_true.max(when_false),
    };
    Ok(period.unwrap_or(0))
}
