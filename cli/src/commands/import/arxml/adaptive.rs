//! The Adaptive Platform's protection of a service instance's events and methods.

use super::element::Element;
use super::model::Model;
use super::parties;
use super::receivers::{Kind, Receivers};
use super::settings::{Settings, UsualOffset};
use crate::channel_file::{Address, EVENT, has_method_word, length_varies};
use crate::commands::import::findings::{Candidate, Cause, Findings};
use nros_safety::autosar::{MessageType, SomeipCoverage};
use nros_safety::bus::Direction;

pub const STARTS: [&str; 2] =
    ["END-2-END-EVENT-PROTECTION-PROPS", "END-2-END-METHOD-PROTECTION-PROPS"];

pub fn read<'a>(model: &'a Model<'a>, receivers: &Receivers, findings: &mut Findings) {
    for props in STARTS.into_iter().flat_map(|tag| model.all(tag)) {
        match channels(props, receivers) {
            Ok(channels) => findings.channels.extend(channels),
            Err(cause) => findings.omit(props.origin(), props.name(), cause),
        }
    }
}

fn channels(props: Element, receivers: &Receivers) -> Result<Vec<Candidate>, Cause> {
    let instance = props.outer();
    let is_provided = match instance.tag() {
        "PROVIDED-SOMEIP-SERVICE-INSTANCE" => true,
        "REQUIRED-SOMEIP-SERVICE-INSTANCE" => false,
        _ => return Err(format!("{} is no SOME/IP service instance", instance.name())),
    };
    let is_event = props.tag() == STARTS[0];
    let (reference, id_tag) =
        if is_event { ("EVENT-REF", "EVENT-ID") } else { ("METHOD-REF", "METHOD-ID") };
    let deployment = props.follow("NOTIFIER-REF")?.map_or_else(|| props.needed(reference), Ok)?;
    // A field's notifier, getter and setter lie one level deeper.
    let is_of_field = deployment.outer().tag() == "SOMEIP-FIELD-DEPLOYMENT";
    let member = if is_of_field { deployment.outer() } else { deployment };
    let service = member.outer();
    let id = |owner: Element, tag| {
        let id = owner.needed_number(tag)?;
        u16::try_from(id).map_err(|_| format!("its {tag} {id:#X} has more than 16 bits"))
    };
    let service_id = id(service, "SERVICE-INTERFACE-ID")?;
    // An event's ID may be written without the bit that marks it.
    let method_id = id(deployment, id_tag)? | if is_event { EVENT } else { 0 };
    let subject = member.targets(if is_of_field { "FIELD-REF" } else { reference }).next();

    let settings = Settings(vec![props, props.needed("E-2-E-PROFILE-CONFIGURATION-REF")?]);
    let mut doubts = Vec::new();
    let mut config = settings.config(UsualOffset { bits: 64, is_guess: false }, &mut doubts)?;
    config.someip = Some(SomeipCoverage::FromRequestId);
    [config.min_len, config.max_len] = settings.lengths()?.map(|len| len.unwrap_or(0));
    if !length_varies(config.profile) {
        if config.min_len == 0 || config.min_len != config.max_len {
            return Err(format!(
                "it has no DATA-LENGTH, which profile {} needs",
                config.profile.name()
            ));
        }
        doubts.push(
            "Its DATA-LENGTH was taken to include the last 8 bytes of SOME/IP's header.".into(),
        );
    }
    let is_one_way = subject.is_some_and(|it| it.flag("FIRE-AND-FORGET") == Ok(Some(true)));
    let ways: &[_] = match (is_event, is_one_way) {
        (true, _) => &[(Kind::Data, "")],
        (false, true) => &[(Kind::Request, "")],
        (false, false) => &[(Kind::Request, "_request"), (Kind::Response, "_response")],
    };
    let users = || instance.referrers("SERVICE-INSTANCE-REF").map(Element::owner);
    let channel = |&(kind, ending): &(Kind, &str)| {
        let own = if is_of_field { format!("{}_", member.name()) } else { String::new() };
        let name = format!("{}_{own}{}{ending}", service.name(), deployment.name());
        let is_response = matches!(kind, Kind::Response);
        let address = Address::Someip { service_id, method_id, is_response };
        let mut channel = Candidate::new(props.origin(), &name, address, config);
        (channel.part, channel.doubts) = (instance.name().into(), doubts.clone());
        if is_response && has_method_word(config.profile) {
            channel.config.method.message_type = MessageType::Response;
        }
        if is_event {
            channel.options.period_ms = settings.milliseconds("DATA-UPDATE-PERIOD")?.unwrap_or(0);
        }
        let sends = is_provided != matches!(kind, Kind::Request);
        let direction = if sends { Direction::Send } else { Direction::Receive };
        channel.is_senders_view = sends;
        let connectors = users().flat_map(|mapping| mapping.targets("COMMUNICATION-CONNECTOR-REF"));
        let machines = connectors.filter_map(parties::ecu);
        channel.parties = Some(machines.map(|machine| (machine.into(), direction)).collect());
        let ports =
            users().flat_map(|it| it.targets("PORT-PROTOTYPE-IREF/TARGET-PORT-PROTOTYPE-REF"));
        let specs = ports.filter_map(|port| Some(receivers.com_specs(port, subject?, kind)));
        receivers.apply(&mut channel, &settings, &specs.flatten().collect::<Vec<_>>(), &[])?;
        Ok(channel)
    };
    ways.iter().map(channel).collect()
}
