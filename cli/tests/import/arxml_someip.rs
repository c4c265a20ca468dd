//! ARXML for SOME/IP, Classic and Adaptive.

use crate::import;
use crate::xml::*;

const PROFILE_4: &str = "PROFILE-NAME=PROFILE_04 OFFSET=64 UPPER-HEADER-BITS-TO-SHIFT=64";
const LENGTHS: &str = "MIN-DATA-LENGTH=160 MAX-DATA-LENGTH=2048";
const SOCKET: &str = "SO-AD-CONFIG/CONNECTION-BUNDLES/SOCKET-CONNECTION-BUNDLE#Bundle/PDUS\
    /SOCKET-CONNECTION-IPDU-IDENTIFIER";

/// A serialized signal in the PDU `name`, whose triggering is /P/Net/Wire/`name`.
fn message(name: &str, props: &str, more: &str) -> String {
    format!(
        "I-SIGNAL#{name}Data{{ LENGTH=2048 {} {more} }} I-SIGNAL-I-PDU#{name}{{ LENGTH=256 {} {} }} {}",
        transformed("A", &format!("DATA-IDS/DATA-ID=0x77 {props}")),
        period(0.02),
        signal_mapping(&format!("{name}Data"), 0, "PACKING-BYTE-ORDER=OPAQUE"),
        wire(&format!("PDU-TRIGGERINGS/PDU-TRIGGERING#{name}/I-PDU-REF=/P/{name}")),
    )
}

fn wire(content: &str) -> String {
    format!("ETHERNET-CLUSTER#Net/PHYSICAL-CHANNELS/ETHERNET-PHYSICAL-CHANNEL#Wire{{ {content} }} ")
}

fn identifier(name: &str, header_id: u32) -> String {
    format!(
        "SOCKET-CONNECTION-IPDU-IDENTIFIER-SET#Ids/I-PDU-IDENTIFIERS/SO-CON-I-PDU-IDENTIFIER#{name}{{
            HEADER-ID={header_id} PDU-TRIGGERING-REF=/P/Net/Wire/{name} }} "
    )
}

pub fn event(description: &str, props: &str) -> String {
    let socket =
        format!("{SOCKET}{{ HEADER-ID=0x12348001 PDU-TRIGGERING-REF=/P/Net/Wire/Speed }} ");
    arxml(
        &(transformer("A", description) + &message("Speed", props, "") + &wire(&socket.repeat(2))),
    )
}

#[test]
fn an_event_has_its_ids_from_the_header_id() {
    let start = "name=Speed service_id=0x1234 method_id=0x8001";
    import(&[event(PROFILE_4, LENGTHS)], "")
        .is_clean()
        .has(&[&format!("{start} min_len=20 max_len=256 profile=4 data_id=0x0077 period_ms=20")]);
    let nibbles = "PROFILE-NAME=PROFILE_11 DATA-ID-MODE=LOWER-12-BIT UPPER-HEADER-BITS-TO-SHIFT=64
        CRC-OFFSET=64 COUNTER-OFFSET=72 DATA-ID-NIBBLE-OFFSET=76";
    import(&[event(nibbles, "DATA-LENGTH=128")], "").has(&[&format!(
        "{start} length=16 profile=11 data_id=0x0077 data_id_mode=nibble period_ms=20"
    )]);
    import(&[event("PROFILE-NAME=PROFILE_04 OFFSET=0", LENGTHS)], "").fails("no SOME/IP message");
}

#[test]
fn segments_go_under_the_id_of_their_transport_pdu() {
    let transport = wire("PDU-TRIGGERINGS/PDU-TRIGGERING#Segment{ }")
        + "SOMEIP-TP-CONFIG#Tp/TP-CONNECTIONS/SOMEIP-TP-CONNECTION{
            TP-SDU-REF=/P/Net/Wire/Map TRANSPORT-PDU-REF=/P/Net/Wire/Segment } ";
    let elements = [
        transformer("A", "PROFILE-NAME=PROFILE_07 OFFSET=64"),
        message("Map", "MAX-DATA-LENGTH=800000", ""),
        identifier("Segment", 0x0042_8002),
        transport,
    ];
    import(&[arxml(&elements.concat())], "").has(&[
        "name=Map service_id=0x0042 method_id=0x8002 max_len=100000 profile=7 data_id=0x0077 period_ms=20",
    ]);
}

#[test]
fn a_method_has_a_channel_for_each_way() {
    const PROPS: &str = "SOMEIP-TRANSFORMATION-I-SIGNAL-PROPS";
    let props = format!("{LENGTHS} SOURCE-ID=5");
    let request = format!(
        "TRANSFORMATION-I-SIGNAL-PROPSS/{PROPS}/{PROPS}-VARIANTS/{PROPS}-CONDITIONAL/MESSAGE-TYPE=REQUEST"
    );
    let elements = [
        transformer("A", &PROFILE_4.replace("04", "04m")),
        message("Call", &props, &request) + &identifier("Call", 0x0042_0001),
        message("Answer", &props, "SYSTEM-SIGNAL-REF=/P/Result") + &identifier("Answer", 0x0042_0001),
        message("Vague", &props, "") + &identifier("Vague", 0x0042_0002),
        "SYSTEM-SIGNAL#Result{ } SYSTEM#S/CLIENT-SERVER-TO-SIGNAL-MAPPING/RETURN-SIGNAL-REF=/P/Result".into(),
    ];
    let rest = "min_len=20 max_len=256 profile=4m data_id=0x0077 source_id=0x5";
    import(&[arxml(&elements.concat())], "").has(&[
        &format!("name=Call service_id=0x0042 method_id=0x0001 message_type=request {rest}"),
        &format!("name=Answer service_id=0x0042 method_id=0x0001 message_type=response {rest}"),
        &format!("name=Vague service_id=0x0042 method_id=0x0002 message_type=request {rest} ?"),
    ]);
}

/// The machine Front provides the service Radar, and Rear requires it.
pub fn adaptive() -> String {
    let instance = |kind: &str, machine: &str| {
        let props = |kind, name, id, reference| {
            format!(
                "E-2-E-{kind}-PROTECTION-PROPSS/END-2-END-{kind}-PROTECTION-PROPS#{name}{{
                    DATA-IDS/DATA-ID={id} DATA-UPDATE-PERIOD=0.05 MAX-DATA-LENGTH=800
                    E-2-E-PROFILE-CONFIGURATION-REF=/P/Profiles/Four {kind}-REF=/P/Radar/{reference} }} "
            )
        };
        format!(
            "{kind}-SOMEIP-SERVICE-INSTANCE#On{machine}{{ {} {} {} {} }}
            MACHINE-DESIGN#{machine}/COMMUNICATION-CONNECTORS/ETHERNET-COMMUNICATION-CONNECTOR#C{{ }}
            SOMEIP-SERVICE-INSTANCE-TO-MACHINE-MAPPING#To{machine}{{
                COMMUNICATION-CONNECTOR-REF=/P/{machine}/C
                SERVICE-INSTANCE-REFS/SERVICE-INSTANCE-REF=/P/On{machine} }} ",
            props("EVENT", "A", 1, "Objects"),
            props("EVENT", "B", 2, "Mode/Changed"),
            props("METHOD", "C", 3, "Adjust"),
            props("METHOD", "D", 4, "Reset"),
        )
    };
    let rest = "E-2-E-PROFILE-CONFIGURATION-SET#Profiles/E-2-E-PROFILE-CONFIGURATIONS{
            E-2-E-PROFILE-CONFIGURATION#Four{ MAX-DELTA-COUNTER=2 PROFILE-NAME=PROFILE_04 } }
        SERVICE-INTERFACE#Service{ EVENTS/VARIABLE-DATA-PROTOTYPE#Objects{ }
            METHODS/CLIENT-SERVER-OPERATION#Reset/FIRE-AND-FORGET=true }
        SOMEIP-SERVICE-INTERFACE-DEPLOYMENT#Radar{ SERVICE-INTERFACE-ID=0x42
            EVENT-DEPLOYMENTS/SOMEIP-EVENT-DEPLOYMENT#Objects{ EVENT-REF=/P/Service/Objects EVENT-ID=1 }
            FIELD-DEPLOYMENTS/SOMEIP-FIELD-DEPLOYMENT#Mode/NOTIFIER#Changed/EVENT-ID=0x8002
            METHOD-DEPLOYMENTS{ SOMEIP-METHOD-DEPLOYMENT#Adjust/METHOD-ID=1
                SOMEIP-METHOD-DEPLOYMENT#Reset{ METHOD-REF=/P/Service/Reset METHOD-ID=2 } } }
        ADAPTIVE-APPLICATION-SW-COMPONENT-TYPE#App/PORTS/R-PORT-PROTOTYPE#In{
            REQUIRED-COM-SPECS/QUEUED-RECEIVER-COM-SPEC{ DATA-ELEMENT-REF=/P/Service/Objects
                TRANSFORMATION-COM-SPEC-PROPSS/END-TO-END-TRANSFORMATION-COM-SPEC-PROPS/MAX-DELTA-COUNTER=9 } }
        SERVICE-INSTANCE-TO-PORT-PROTOTYPE-MAPPING#Port{
            PORT-PROTOTYPE-IREF/TARGET-PORT-PROTOTYPE-REF=/P/App/In SERVICE-INSTANCE-REF=/P/OnRear }";
    arxml(&(instance("PROVIDED", "Front") + &instance("REQUIRED", "Rear") + rest))
}

#[test]
fn service_instances_of_the_adaptive_platform() {
    let channels = |[to_server, to_client]: [&str; 2], delta| {
        let channel = |name, method, id, delta, end: &str| {
            format!(
                "name=Radar_{name} service_id=0x0042 method_id={method} max_len=100 profile=4 \
                 data_id=0x000{id} max_delta_counter={delta}{end}"
            )
        };
        let cyclic = format!("{to_client} period_ms=50");
        [
            channel("Adjust_request", "0x0001 message_type=request", 3, 2, to_server),
            channel("Adjust_response", "0x0001 message_type=response", 3, 2, to_client),
            channel("Reset", "0x0002 message_type=request", 4, 2, to_server),
            channel("Objects", "0x8001", 1, delta, &cyclic),
            channel("Mode_Changed", "0x8002", 2, 2, &cyclic),
        ]
    };
    let (send, receive) = (" direction=send", " direction=receive");
    assert_eq!(import(&[adaptive()], "").is_clean().channels(), channels(["", ""], 9));
    assert_eq!(import(&[adaptive()], "--ecu Rear").channels(), channels([send, receive], 9));
    assert_eq!(import(&[adaptive()], "--ecu Front").channels(), channels([receive, send], 2));
    import(&[adaptive().replace("PROVIDED-SOMEIP", "PROVIDED-DDS")], "")
        .warns("\"A\" is not carried over: OnFront is no SOME/IP service instance");
    import(&[adaptive().replacen("<DATA-ID>1<", "<DATA-ID>9<", 1)], "")
        .warns("\"Radar_Objects_OnRear\" is not carried over: as a channel, its method_id 0x8001");
}
