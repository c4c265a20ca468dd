//! From a PDU outwards to the frames and sockets that carry it.

use super::element::Element;
use crate::commands::import::findings::Cause;
use crate::words::excerpt;

/// How many PDUs may lie one within the other.
const MOST_DEPTH: usize = 8;
/// What a channel costs, in the steps of a search.
const STEPS_PER_ROUTE: usize = 200;

#[derive(Clone)]
pub struct Route<'a> {
    /// The protected PDU, and then those that it lies in.
    pub pdus: Vec<Element<'a>>,
    /// Where the protected PDU starts in the last of them, or at the end in the frame.
    pub first_byte: usize,
    pub doubts: Vec<String>,
}

pub enum Carrier<'a> {
    Can { triggering: Element<'a>, frame: Element<'a> },
    Socket { triggering: Option<Element<'a>>, header_id: u32 },
}

pub type Outcome<'a> = Result<(Carrier<'a>, Route<'a>), Cause>;

/// Gives at least one.
pub fn of(pdu: Element) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    Route { pdus: Vec::new(), first_byte: 0, doubts: Vec::new() }.go_on(pdu, &mut outcomes);
    outcomes
}

impl<'a> Route<'a> {
    fn go_on(mut self, pdu: Element<'a>, outcomes: &mut Vec<Outcome<'a>>) {
        let (name, before) = (pdu.name(), outcomes.len());
        if self.pdus.len() == MOST_DEPTH || self.pdus.iter().any(|inner| inner.id() == pdu.id()) {
            pdu.model.spend(STEPS_PER_ROUTE);
            let cause = format!("the PDU {name} lies within itself, or {MOST_DEPTH} PDUs deep");
            return outcomes.push(Err(cause));
        }
        self.pdus.push(pdu);
        for user in pdu.referrers("PDU-REF") {
            match user.tag() {
                "PDU-TO-FRAME-MAPPING" => self.to_frames(user, outcomes),
                _ => outcomes.extend(self.to_socket(user, None)),
            }
        }
        for user in pdu.referrers("I-PDU-REF") {
            match user.tag() {
                "PDU-TRIGGERING" => self.through_triggering(user, outcomes),
                "STATIC-PART" => {
                    let doubt = "It is the static part of a multiplexed PDU, whose other bits were \
                        taken to lie outside the protected bytes.";
                    self.within(user.owner(), Ok((0, Some(doubt))), outcomes);
                }
                "DYNAMIC-PART-ALTERNATIVE" => outcomes.push(Err(format!(
                    "it is one alternative of the multiplexed PDU {}, and a channel checks every \
                     frame of its ID",
                    user.name()
                ))),
                _ => {}
            }
        }
        if pdu.referrers("TP-SDU-REF").next().is_some() {
            outcomes
                .push(Err(format!("a transport protocol cuts the PDU {name} into several frames")));
        }
        if outcomes.len() == before {
            outcomes.push(Err(format!("no frame or socket in these files carries the PDU {name}")));
        }
        pdu.model.spend(STEPS_PER_ROUTE * (outcomes.len() - before));
    }

    fn through_triggering(&self, triggering: Element<'a>, outcomes: &mut Vec<Outcome<'a>>) {
        // SOME/IP-TP's segments go under the message's own ID, and `check` joins them.
        let segments =
            triggering.referrers("TP-SDU-REF").flat_map(|it| it.targets("TRANSPORT-PDU-REF"));
        for sent in segments.chain([triggering]) {
            let users = sent.referrers("PDU-TRIGGERING-REF");
            outcomes.extend(users.filter_map(|user| self.to_socket(user, Some(triggering))));
        }
        for secured in triggering.referrers("PAYLOAD-REF") {
            // Such a PDU has only the authenticator, and the payload travels by itself.
            if secured.flag("USE-AS-CRYPTOGRAPHIC-I-PDU") != Ok(Some(true)) {
                self.within(secured, secured_header_len(secured).map(|len| (len, None)), outcomes);
            }
        }
        for user in triggering.referrers("CONTAINED-PDU-TRIGGERING-REF") {
            let inner = self.pdus[self.pdus.len() - 1];
            let own = inner.all("CONTAINED-I-PDU-PROPS").first().copied();
            let props = if user.tag() == "CONTAINED-I-PDU-PROPS" { Some(user) } else { own };
            self.within(user.owner(), place_in_container(user.owner(), props), outcomes);
        }
    }

    fn within(&self, outer: Element<'a>, place: Placement, outcomes: &mut Vec<Outcome<'a>>) {
        match place {
            Ok((byte, doubt)) => {
                let mut route = Self { first_byte: self.first_byte + byte, ..self.clone() };
                route.doubts.extend(doubt.map(String::from));
                route.go_on(outer, outcomes);
            }
            Err(cause) => outcomes.push(Err(cause)),
        }
    }

    fn to_frames(&self, mapping: Element<'a>, outcomes: &mut Vec<Outcome<'a>>) {
        let frame = mapping.outer();
        let outcome = |triggering: Element<'a>| {
            if triggering.tag() != "CAN-FRAME-TRIGGERING" {
                let (name, kind) = (frame.name(), excerpt(triggering.tag()));
                return Err(format!(
                    "its frame {name} has a {kind}, and only CAN and SOME/IP are read"
                ));
            }
            let first_byte = self.first_byte + start_byte(mapping)?.unwrap_or(0);
            let mut route = Self { first_byte, ..self.clone() };
            if !mapping.all("UPDATE-INDICATION-BIT-POSITION").is_empty() {
                route.doubts.push(UPDATE_BIT.into());
            }
            Ok((Carrier::Can { triggering, frame }, route))
        };
        outcomes.extend(frame.referrers("FRAME-REF").map(outcome));
    }

    fn to_socket(&self, user: Element<'a>, triggering: Option<Element<'a>>) -> Option<Outcome<'a>> {
        let is_socket =
            matches!(user.tag(), "SOCKET-CONNECTION-IPDU-IDENTIFIER" | "SO-CON-I-PDU-IDENTIFIER");
        is_socket.then(|| {
            let header_id = user.needed_number("HEADER-ID")?;
            Ok((Carrier::Socket { triggering, header_id }, self.clone()))
        })
    }
}

const UPDATE_BIT: &str = "Its PDU has an update bit, which a channel does not look at.";

/// The byte at which one PDU starts within another, and a doubt about it.
type Placement = Result<(usize, Option<&'static str>), Cause>;

/// Of something that fills whole bytes. If it is big-endian, its position is that of a highest bit.
pub fn start_byte(mapping: Element) -> Result<Option<usize>, Cause> {
    match mapping.number("START-POSITION")? {
        Some(bit) if !matches!(bit % 8, 0 | 7) => {
            Err(format!("{} starts at bit {bit}, in the middle of a byte", mapping.name()))
        }
        bit => Ok(bit.map(|bit| bit as usize / 8)),
    }
}

fn secured_header_len(secured: Element) -> Result<usize, Cause> {
    match secured.text_at("USE-SECURED-PDU-HEADER")? {
        None | Some("NO-HEADER") => Ok(0),
        Some("SECURED-PDU-HEADER-08-BIT") => Ok(1),
        Some("SECURED-PDU-HEADER-16-BIT") => Ok(2),
        Some("SECURED-PDU-HEADER-32-BIT") => Ok(4),
        Some(other) => Err(format!("its SecOC header {:?} is unknown", excerpt(other))),
    }
}

fn place_in_container(container: Element, props: Option<Element>) -> Placement {
    let name = container.name();
    if container.text_at("HEADER-TYPE")? != Some("NO-HEADER") {
        return Err(format!(
            "in the container {name} its place changes from frame to frame, and a channel needs \
             a fixed one"
        ));
    }
    let props = props.ok_or_else(|| format!("it has no OFFSET in the container {name}"))?;
    let has_update_bit = !props.all("UPDATE-INDICATION-BIT-POSITION").is_empty();
    Ok((props.needed_number("OFFSET")? as usize, has_update_bit.then_some(UPDATE_BIT)))
}
