//! Writes ARXML from a short form.

/// `A{ ... }` and `A=text` are elements, `A/B` nests them, `A#Name{` gives one a short name and
/// `A@BASE:x=text` an attribute.
pub fn xml(short: &str) -> String {
    let (mut text, mut ends) = (String::new(), Vec::<String>::new());
    for word in short.split_whitespace() {
        if word == "}" {
            text += &ends.pop().unwrap();
            continue;
        }
        let (path, value) = word.split_once('=').unwrap_or((word.trim_end_matches('{'), "\n"));
        let mut end = String::from("\n");
        for step in path.split('/') {
            let (tag, name) = step.split_once('#').unwrap_or((step, ""));
            let (tag, base) = tag.split_once("@BASE:").unwrap_or((tag, ""));
            text += &match (name, base) {
                ("", "") => format!("<{tag}>"),
                ("", _) => format!("<{tag} BASE=\"{base}\">"),
                _ => format!("<{tag}><SHORT-NAME>{name}</SHORT-NAME>"),
            };
            end.insert_str(0, &format!("</{tag}>"));
        }
        text += value;
        if word.ends_with('{') { ends.push(end) } else { text += &end }
    }
    assert!(ends.is_empty());
    text
}

/// A file with these elements in the package /P.
pub fn arxml(elements: &str) -> String {
    let packages = xml(&format!("AR-PACKAGES/AR-PACKAGE#P/ELEMENTS{{ {elements} }}"));
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <AUTOSAR xmlns=\"http://autosar.org/schema/r4.0\">\n{packages}</AUTOSAR>\n"
    )
}

/// The CAN cluster `name`, with the physical channel /P/`name`/Wire.
pub fn cluster(name: &str, content: &str) -> String {
    format!(
        "CAN-CLUSTER#{name}/CAN-CLUSTER-VARIANTS/CAN-CLUSTER-CONDITIONAL/PHYSICAL-CHANNELS{{
            CAN-PHYSICAL-CHANNEL#Wire{{ {content} }} }} "
    )
}

pub fn triggering(frame: &str, id: u32, more: &str) -> String {
    format!(
        "FRAME-TRIGGERINGS/CAN-FRAME-TRIGGERING#Of{frame}{{
            FRAME-REF=/P/{frame} IDENTIFIER={id} {more} }} "
    )
}

pub fn frame(name: &str, len: usize, pdu: &str, start_bit: usize) -> String {
    format!(
        "CAN-FRAME#{name}{{ FRAME-LENGTH={len} PDU-TO-FRAME-MAPPINGS/PDU-TO-FRAME-MAPPING#M{{
            PDU-REF=/P/{pdu} START-POSITION={start_bit} }} }} "
    )
}

pub fn period(seconds: f64) -> String {
    format!(
        "I-PDU-TIMING-SPECIFICATIONS/I-PDU-TIMING/TRANSMISSION-MODE-DECLARATION{{
            TRANSMISSION-MODE-TRUE-TIMING/CYCLIC-TIMING/TIME-PERIOD/VALUE={seconds} }} "
    )
}

/// The transformer /P/Set`name`/E2E.
pub fn transformer(name: &str, description: &str) -> String {
    format!(
        "DATA-TRANSFORMATION-SET#Set{name}/TRANSFORMATION-TECHNOLOGYS/TRANSFORMATION-TECHNOLOGY#E2E{{
            PROTOCOL=E2E
            TRANSFORMATION-DESCRIPTIONS/END-TO-END-TRANSFORMATION-DESCRIPTION{{ {description} }} }} "
    )
}

/// What makes a signal or a group use that transformer.
pub fn transformed(name: &str, props: &str) -> String {
    const PROPS: &str = "END-TO-END-TRANSFORMATION-I-SIGNAL-PROPS";
    format!(
        "TRANSFORMATION-I-SIGNAL-PROPSS/{PROPS}/{PROPS}-VARIANTS/{PROPS}-CONDITIONAL{{
            TRANSFORMER-REF=/P/Set{name}/E2E {props} }} "
    )
}

pub fn protection(name: &str, profile: &str, pdu: &str, offset_bits: usize) -> String {
    format!(
        "END-TO-END-PROTECTION-SET#Set{name}/END-TO-END-PROTECTIONS/END-TO-END-PROTECTION#{name}{{
            END-TO-END-PROFILE{{ {profile} }}
            END-TO-END-PROTECTION-I-SIGNAL-I-PDUS/END-TO-END-PROTECTION-I-SIGNAL-I-PDU{{
                DATA-OFFSET={offset_bits} I-SIGNAL-I-PDU-REF=/P/{pdu} }} }} "
    )
}

pub fn signal_mapping(signal: &str, start_bit: usize, more: &str) -> String {
    format!(
        "I-SIGNAL-TO-PDU-MAPPINGS/I-SIGNAL-TO-I-PDU-MAPPING#{signal}{{
            I-SIGNAL-REF=/P/{signal} START-POSITION={start_bit} {more} }} "
    )
}
