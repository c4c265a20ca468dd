//! ARXML for CAN.

use crate::import;
use crate::xml::*;

const BRAKE: &str = "name=Brake can_id=0x123 length=8 profile=5 data_id=0x1234 period_ms=10";
const LIMITS: &str = "WINDOW-SIZE=6 MIN-OK-STATE-INIT=2 MIN-OK-STATE-VALID=1 MIN-OK-STATE-INVALID=3
    MAX-ERROR-STATE-INIT=1 MAX-ERROR-STATE-VALID=2 MAX-ERROR-STATE-INVALID=0";

/// The PDU /P/Pdu, which the protected signal /P/Data fills.
fn pdu(description: &str, more: &str) -> String {
    let props = transformed("A", "DATA-IDS/DATA-ID=0x1234 DATA-LENGTH=64");
    format!(
        "{} I-SIGNAL#Data{{ LENGTH=64 SYSTEM-SIGNAL-REF=/P/System {props} }} SYSTEM-SIGNAL#System{{ }}
        I-SIGNAL-I-PDU#Pdu{{ LENGTH=8 {} {} {more} }} ",
        transformer("A", description),
        period(0.01),
        signal_mapping("Data", 0, ""),
    )
}

fn on_bus(len: usize, outer_pdu: &str, wire: &str) -> String {
    let triggerings = "PDU-TRIGGERINGS/PDU-TRIGGERING#Inner/I-PDU-REF=/P/Pdu";
    let content = format!("{} {triggerings} {wire}", triggering("Brake", 0x123, ""));
    frame("Brake", len, outer_pdu, 0) + &cluster("Chassis", &content)
}

const PROFILE_5: &str = "PROFILE-NAME=PROFILE_05 OFFSET=0";

pub fn brake() -> String {
    arxml(&(pdu(PROFILE_5, "") + &on_bus(8, "Pdu", "")))
}

fn with_description(description: &str) -> crate::Imported {
    import(&[arxml(&(pdu(description, "") + &on_bus(8, "Pdu", "")))], "")
}

fn within(len: usize, outer: &str, props: &str) -> crate::Imported {
    import(&[arxml(&format!("{} {} {outer}", pdu(PROFILE_5, props), on_bus(len, "Outer", "")))], "")
}

#[test]
fn files_refer_to_each_other_in_any_order_and_may_repeat_each_other() {
    let (inner, outer) = (arxml(&pdu(PROFILE_5, "")), arxml(&on_bus(8, "Pdu", "")));
    import(&[&inner, &outer], "").has(&[BRAKE]).is_clean();
    import(&[&outer, &brake(), &inner], "").has(&[BRAKE]).is_clean();
    import(&[&inner], "").fails("a:11: warning: \"Data\" is not carried over: no frame or socket");
    import(&[brake(), brake().replace("0x1234", "7")], "").fails("its data IDs differ");
    import(&[brake(), brake().replace("291", "292")], "")
        .fails("its IDENTIFIER is both \"291\" and \"292\"");
    import(&[brake().replace("/P/SetA/", "/Q/")], "")
        .fails("its TRANSFORMER-REF /Q/E2E is in none of the files");
}

#[test]
fn references_may_be_relative_and_numbers_octal_or_binary() {
    let bases = xml("REFERENCE-BASES{
        REFERENCE-BASE{ SHORT-LABEL=Own IS-DEFAULT=true PACKAGE-REF=/P }
        REFERENCE-BASE{ SHORT-LABEL=Sets PACKAGE-REF@BASE:Own=SetA } }");
    let file = brake()
        .replace("<TRANSFORMER-REF>/P/SetA/", "<TRANSFORMER-REF BASE=\"Sets\">")
        .replace(">/P/", ">")
        .replace("<ELEMENTS>", &format!("{bases}<ELEMENTS>"))
        .replace(">291<", "> 0443 <")
        .replace(">64<", ">0b1000000<");
    import(&[file], "").has(&[BRAKE]).is_clean();
}

#[test]
fn a_transformer_gives_its_limits() {
    let places = "CRC-OFFSET=56 COUNTER-OFFSET=52 DATA-ID-MODE=ALTERNATING-8-BIT";
    let counting = "MAX-DELTA-COUNTER=3 SYNC-COUNTER-INIT=2 MAX-NO-NEW-OR-REPEATED-DATA=15";
    with_description(&format!(
        "PROFILE-NAME=PROFILE_01 PROFILE-BEHAVIOR=PRE--R-4--2 {places} {counting} {LIMITS}"
    ))
    .has(&["name=Brake can_id=0x123 length=8 profile=1 data_id=0x1234 data_id_mode=alt \
        crc_offset_bits=56 counter_offset_bits=52 max_delta_counter=2 sync_counter_init=2 \
        max_no_new_or_repeated_data=14 before_release_4_2=true period_ms=10 \
        window_size_init=6 min_ok_init=2 max_error_init=1 \
        window_size_valid=6 min_ok_valid=1 max_error_valid=2 \
        window_size_invalid=6 min_ok_invalid=3 max_error_invalid=0 keep_window_on_error=true"]);
    with_description(&format!("{PROFILE_5} {counting}"))
        .has(&[&BRAKE.replace("period", "max_delta_counter=3 period")]);

    let description = format!(
        "{PROFILE_5} {LIMITS} WINDOW-SIZE-INIT=4 CLEAR-FROM-VALID-TO-INVALID=true
        E-2-E-PROFILE-COMPATIBILITY-PROPS-REF=/P/New"
    );
    let props = "E-2-E-PROFILE-COMPATIBILITY-PROPS#New/TRANSIT-TO-INVALID-EXTENDED=1";
    let file = arxml(&format!("{} {} {props}", pdu(&description, ""), on_bus(8, "Pdu", "")));
    let channel = import(&[file], "").channels().remove(0);
    assert!(channel.contains("window_size_init=4"), "{channel}");
    assert!(channel.ends_with("=0 clear_to_invalid=true transit_to_invalid_extended=true"));
}

#[test]
fn what_is_assumed_is_unconfirmed() {
    let unconfirmed = format!("{BRAKE} ?");
    with_description("PROFILE-NAME=PROFILE_05").has(&[&unconfirmed]).doubts("no OFFSET; 0 was");
    with_description(&format!("{PROFILE_5} {}", LIMITS.replace("=6", "=20")))
        .has(&[&unconfirmed])
        .doubts("The state machine has the default limits");
    with_description("PROFILE-NAME=PROFILE_11")
        .doubts("no DATA-ID-MODE, CRC-OFFSET or COUNTER-OFFSET");
    import(&[brake().replace("<LENGTH>8", "<LENGTH>6")], "").doubts("beyond the LENGTH of its PDU");
    import(&[brake().replace("0.01", "30")], "")
        .has(&[&BRAKE.replace("_ms=10", "_ms=30000 timeout_ms=65535 ?")])
        .doubts("changed from period 30000 ms");
}

#[test]
fn the_period_is_that_of_the_slowest_mode_that_can_occur() {
    let with_modes = |filter: &str, when_false: &str| {
        let modes = xml(&format!(
            "TRANSMISSION-MODE-CONDITIONS/TRANSMISSION-MODE-CONDITION/DATA-FILTER/DATA-FILTER-TYPE={filter}
            TRANSMISSION-MODE-FALSE-TIMING/{when_false}"
        ));
        let start = "<TRANSMISSION-MODE-TRUE-TIMING>";
        import(&[brake().replace(start, &(modes + start))], "")
    };
    let slow = "CYCLIC-TIMING/TIME-PERIOD/VALUE=0.0995";
    with_modes("ALWAYS", slow).has(&[BRAKE]);
    with_modes("NEVER", slow).has(&[&format!("{BRAKE}0")]);
    with_modes("NEW-IS-OUTSIDE", slow).has(&[&format!("{BRAKE}0")]);
    with_modes("NEW-IS-OUTSIDE", "EVENT-CONTROLLED-TIMING=").has(&[&format!("{BRAKE} ?")]);
}

#[test]
fn a_length_varies_only_in_a_dynamic_pdu() {
    let limits = xml("MIN-DATA-LENGTH=48 MAX-DATA-LENGTH=4096");
    let file =
        brake().replace("PROFILE_05", "PROFILE_06").replace("<DATA-IDS>", &(limits + "<DATA-IDS>"));
    let fixed = BRAKE.replace("profile=5", "profile=6");
    import(&[&file], "").has(&[&fixed]);
    let dynamic = file.replace("<LENGTH>8", &(xml("HAS-DYNAMIC-LENGTH=true") + "<LENGTH>8"));
    import(&[dynamic], "").has(&[&fixed.replace("length=8", "min_len=6 max_len=8")]);
}

#[test]
fn what_cannot_be_a_channel_is_listed_with_its_cause() {
    let cases = [
        ("PROFILE_05", "PROFILE_76", "its profile \"PROFILE_76\" is none that the library has"),
        ("PROFILE_05", "PROFILE_22", "profile 22 takes data IDs up to 255"),
        ("0x1234", "0x12345", "its data_id is 0x12345, but must be at most 0xFFFF in profile 5"),
        ("0x1234", "many", "its DATA-ID is \"many\", which is no whole number"),
        ("<DATA-LENGTH>64", "<DATA-LENGTH>60", "its DATA-LENGTH is 60 bits, which is no whole"),
        ("<DATA-LENGTH>64", "<DATA-LENGTH>72", "it protects 9 bytes from byte 0, in a frame of 8"),
        ("<OFFSET>0", "<OFFSET>48", "its offset_bits is 48"),
        ("CAN-FRAME-TRIG", "LIN-FRAME-TRIG", "its frame Brake has a LIN-FRAME-TRIGGERING"),
        ("I-SIGNAL-REF", "OTHER-REF", "no PDU in these files has it"),
        (">291<", ">0x20000000<", "its ID 0x20000000 has more than 29 bits"),
    ];
    for (old, new, cause) in cases {
        import(&[brake().replace(old, new)], "").fails(cause).fails("is not carried over");
    }
}

#[test]
fn a_pdu_may_lie_within_another() {
    let inner = "/P/Chassis/Wire/Inner";
    let at = |bytes: &str| BRAKE.replace("length=8", &format!("length=16 bytes={bytes}"));
    let secured = |more| format!("SECURED-I-PDU#Outer{{ LENGTH=16 PAYLOAD-REF={inner} {more} }}");
    within(16, &secured(""), "").has(&[&at("[0,7]")]).is_clean();
    within(16, &secured("USE-SECURED-PDU-HEADER=SECURED-PDU-HEADER-16-BIT"), "")
        .has(&[&at("[2,9]")]);
    within(16, &secured("USE-AS-CRYPTOGRAPHIC-I-PDU=true"), "").fails("no frame or socket");

    let container = |kind| {
        let contained =
            format!("CONTAINED-PDU-TRIGGERING-REFS/CONTAINED-PDU-TRIGGERING-REF={inner}");
        format!("CONTAINER-I-PDU#Outer{{ {contained} HEADER-TYPE={kind} }}")
    };
    within(16, &container("NO-HEADER"), "CONTAINED-I-PDU-PROPS/OFFSET=5").has(&[&at("[5,12]")]);
    within(16, &container("SHORT-HEADER"), "").fails("in the container Outer its place changes");
    let own_props = format!(
        "CONTAINER-I-PDU#Outer{{ HEADER-TYPE=NO-HEADER
            CONTAINED-I-PDU-TRIGGERING-PROPSS/CONTAINED-I-PDU-PROPS{{
                CONTAINED-PDU-TRIGGERING-REF={inner} OFFSET=8 }} }}"
    );
    within(16, &own_props, "").has(&[&at("[8,15]")]);

    let multiplexed = |part| format!("MULTIPLEXED-I-PDU#Outer/{part}/I-PDU-REF=/P/Pdu");
    within(16, &multiplexed("STATIC-PARTS/STATIC-PART"), "").has(&[&(at("[0,7]") + " ?")]);
    within(16, &multiplexed("DYNAMIC-PART-ALTERNATIVES/DYNAMIC-PART-ALTERNATIVE"), "")
        .fails("one alternative of the multiplexed PDU Outer");
}

/// `levels` secured PDUs, each of which holds the one before in `ways` ways. The last holds itself.
pub fn nested(levels: usize, ways: usize) -> String {
    let (mut pdus, mut wire) = (String::new(), String::new());
    for level in 1..=levels {
        pdus += &format!("SECURED-I-PDU#S{level}{{ ");
        for way in 0..ways {
            let inner = if level == 1 { "Pdu".into() } else { format!("S{}", level - 1) };
            wire += &format!("PDU-TRIGGERINGS/PDU-TRIGGERING#T{level}_{way}/I-PDU-REF=/P/{inner} ");
            pdus += &format!("PAYLOAD-REF=/P/Chassis/Wire/T{level}_{way} ");
        }
        pdus += if level == levels { "PAYLOAD-REF=/P/Chassis/Wire/Last } " } else { "} " };
    }
    wire += &format!("PDU-TRIGGERINGS/PDU-TRIGGERING#Last/I-PDU-REF=/P/S{levels}");
    arxml(&format!("{} {pdus} {}", pdu(PROFILE_5, ""), on_bus(8, &format!("S{levels}"), &wire)))
}

#[test]
fn references_that_circle_or_multiply_come_to_an_end() {
    import(&[nested(2, 2)], "").has(&[BRAKE]).warns("the PDU S2 lies within itself");
    import(&[nested(9, 1)], "").fails("or 8 PDUs deep");
    import(&[nested(7, 40)], "").fails("its references multiply");
    let base = xml("REFERENCE-BASES/REFERENCE-BASE{ SHORT-LABEL=B PACKAGE-REF@BASE:B=Self }");
    let file = brake()
        .replace("<TRANSFORMER-REF>/P/", "<TRANSFORMER-REF BASE=\"B\">")
        .replace("<ELEMENTS>", &format!("{base}<ELEMENTS>"));
    import(&[file], "").fails("is in none of the files");
}

#[test]
fn groups_lie_where_their_signals_do() {
    let group = |name: &str, id: u32, more: &str| {
        format!(
            "I-SIGNAL#{name}Crc/LENGTH=8 I-SIGNAL#{name}Rest/LENGTH=20 I-SIGNAL-GROUP#{name}{{
                I-SIGNAL-REFS{{ I-SIGNAL-REF=/P/{name}Crc I-SIGNAL-REF=/P/{name}Rest }} {} }} ",
            transformed("A", &format!("DATA-IDS/DATA-ID={id} {more}"))
        )
    };
    let mappings = |name: &str, crc, rest, order| {
        let own = format!("I-SIGNAL-TO-I-PDU-MAPPING#{name}/I-SIGNAL-GROUP-REF=/P/{name}");
        let order = format!("PACKING-BYTE-ORDER=MOST-SIGNIFICANT-BYTE-{order}");
        let signals = [("Crc", crc), ("Rest", rest)]
            .map(|(signal, bit)| signal_mapping(&format!("{name}{signal}"), bit, &order));
        format!("I-SIGNAL-TO-PDU-MAPPINGS/{own} {}", signals.concat())
    };
    let description =
        "PROFILE-NAME=PROFILE_11 CRC-OFFSET=0 COUNTER-OFFSET=8 DATA-ID-MODE=ALL-16-BIT";
    let file = arxml(&format!(
        "{} {} {} I-SIGNAL-I-PDU#Pdu{{ LENGTH=8 {} {} }} {}",
        transformer("A", description),
        group("Left", 1, "DATA-LENGTH=32"),
        group("Right", 2, ""),
        mappings("Left", 0, 8, "LAST"),
        mappings("Right", 39, 43, "FIRST"),
        on_bus(8, "Pdu", ""),
    ));
    import(&[file], "").has(&[
        "name=Brake_Left can_id=0x123 length=8 bytes=[0,3] profile=11 data_id=0x0001",
        "name=Brake_Right can_id=0x123 length=8 bytes=[4,7] profile=11 data_id=0x0002 ?",
    ]);
}

#[test]
fn protections_that_clash_or_name_no_pdu_are_listed() {
    let profile = |id| format!("CATEGORY=PROFILE_05 DATA-IDS/DATA-ID={id} DATA-LENGTH=40");
    let file = arxml(&format!(
        "I-SIGNAL-I-PDU#Pdu/LENGTH=8 {} {} {} {}
        END-TO-END-PROTECTION-SET#Set/END-TO-END-PROTECTIONS/END-TO-END-PROTECTION#Inside{{ }}",
        on_bus(8, "Pdu", ""),
        protection("One", &profile(1), "Pdu", 0),
        protection("Two", &profile(2), "Pdu", 24),
        protection("Off", "CATEGORY=NONE", "Pdu", 0),
    ));
    import(&[file], "")
        .has(&["name=Brake_One can_id=0x123 length=8 bytes=[0,4] profile=5 data_id=0x0001"])
        .warns("\"Brake_Two\" is not carried over: as a channel, its can_id 0x123 is also that of")
        .warns("\"Inside\" is not carried over: it names no PDU");
}

#[test]
fn a_transformer_without_props_is_not_overlooked() {
    let chain = "DATA-TRANSFORMATION-SET#Chains/DATA-TRANSFORMATIONS/DATA-TRANSFORMATION#Chain{
        TRANSFORMER-CHAIN-REFS/TRANSFORMER-CHAIN-REF=/P/SetA/E2E }";
    let signal = "I-SIGNAL#Other/DATA-TRANSFORMATIONS/DATA-TRANSFORMATION-REF-CONDITIONAL{
        DATA-TRANSFORMATION-REF=/P/Chains/Chain }";
    let pdu = pdu(PROFILE_5, &signal_mapping("Other", 0, "")) + &on_bus(8, "Pdu", "");
    import(&[arxml(&format!("{pdu} {signal} {chain}"))], "")
        .has(&[BRAKE])
        .warns("\"Other\" is not carried over: it has no data ID");
    import(&[arxml(&format!("{pdu} {signal}"))], "").warns("it may be protected, but its");
}

#[test]
fn autosar_3() {
    let content = xml("TOP-LEVEL-PACKAGES/AR-PACKAGE#P/SUB-PACKAGES/AR-PACKAGE#Q/ELEMENTS{
        CAN-CLUSTER#Body/PHYSICAL-CHANNELS/PHYSICAL-CHANNEL#Wire/FRAME-TRIGGERINGSS{
            CAN-FRAME-TRIGGERING#T{ FRAME-REF=/P/Q/Door CAN-ADDRESSING-MODE=EXTENDED IDENTIFIER=5 } }
        FRAME#Door{ FRAME-LENGTH=4 PDU-TO-FRAME-MAPPINGS/PDU-TO-FRAME-MAPPING#M/PDU-REF=/P/Q/Pdu }
        SIGNAL-I-PDU#Pdu{ LENGTH=32 I-PDU-TIMING-SPECIFICATION/CYCLIC-TIMING/REPEATING-TIME/VALUE=0.1 }
        END-TO-END-PROTECTION-SET#Set/END-TO-END-PROTECTIONS/END-TO-END-PROTECTION#Lock{
            END-TO-END-PROFILE{ CATEGORY=PROFILE_01 DATA-IDS/DATA-ID=9 DATA-ID-MODE=2 DATA-LENGTH=32
                MAX-DELTA-COUNTER-INIT=2 CRC-OFFSET=0 COUNTER-OFFSET=8 }
            END-TO-END-PROTECTION-I-SIGNAL-I-PDUS/END-TO-END-PROTECTION-I-SIGNAL-I-PDU{
                I-SIGNAL-I-PDU-REF=/P/Q/Pdu } } }");
    import(&[format!("<AUTOSAR xmlns=\"http://autosar.org/3.2.3\">{content}</AUTOSAR>")], "").has(&[
        "name=Door can_id=0x005 extended=true length=4 profile=1 data_id=0x0009 data_id_mode=low \
         max_delta_counter=2 period_ms=100",
    ]);
}

/// Pedal sends Brake on Chassis. Motor receives it there, and Gate sends it on to Lamp on Body.
pub fn two_buses() -> String {
    let ecu = |name: &str, timeout: &str| {
        format!(
            "ECU-INSTANCE#{name}/CONNECTORS/CAN-COMMUNICATION-CONNECTOR#C/ECU-COMM-PORT-INSTANCES{{
                FRAME-PORT#In/COMMUNICATION-DIRECTION=IN FRAME-PORT#Out/COMMUNICATION-DIRECTION=OUT
                I-SIGNAL-PORT#Signal{{ COMMUNICATION-DIRECTION=IN {timeout} }} }} "
        )
    };
    let bus = |name, id, sender: &str, receivers: &[&str]| {
        let ports = |kind: &str, port| -> String {
            receivers
                .iter()
                .map(|ecu| format!("{kind}-REFS/{kind}-REF=/P/{ecu}/C/{port} "))
                .collect()
        };
        let sent = format!("FRAME-PORT-REFS/FRAME-PORT-REF=/P/{sender}/C/Out");
        let frame = triggering("Brake", id, &format!("{sent} {}", ports("FRAME-PORT", "In")));
        let signal = format!("I-SIGNAL-REF=/P/Data {}", ports("I-SIGNAL-PORT", "Signal"));
        cluster(name, &format!("{frame} I-SIGNAL-TRIGGERINGS/I-SIGNAL-TRIGGERING#S{{ {signal} }}"))
    };
    let receiver = |name: &str, overrides: &str| {
        format!(
            "APPLICATION-SW-COMPONENT-TYPE#{name}Type/PORTS/R-PORT-PROTOTYPE#In{{
                REQUIRED-COM-SPECS/NONQUEUED-RECEIVER-COM-SPEC{{ DATA-ELEMENT-REF=/P/Force/Value
                    TRANSFORMATION-COM-SPEC-PROPSS/END-TO-END-TRANSFORMATION-COM-SPEC-PROPS{{ {overrides} }} }} }}
            COMPOSITION-SW-COMPONENT-TYPE#Car{{
                COMPONENTS/SW-COMPONENT-PROTOTYPE#{name}/TYPE-TREF=/P/{name}Type
                CONNECTORS/ASSEMBLY-SW-CONNECTOR#To{name}{{
                    PROVIDER-IREF/TARGET-P-PORT-REF=/P/PedalType/Out
                    REQUESTER-IREF/TARGET-R-PORT-REF=/P/{name}Type/In }} }}
            SYSTEM#Whole/MAPPINGS/SYSTEM-MAPPING#All/SW-MAPPINGS/SWC-TO-ECU-MAPPING#{name}{{
                COMPONENT-IREFS/COMPONENT-IREF/TARGET-COMPONENT-REF=/P/Car/{name}
                ECU-INSTANCE-REF=/P/{name} }} "
        )
    };
    let software = "SENDER-RECEIVER-INTERFACE#Force/DATA-ELEMENTS/VARIABLE-DATA-PROTOTYPE#Value{ }
        APPLICATION-SW-COMPONENT-TYPE#PedalType/PORTS/P-PORT-PROTOTYPE#Out{ }
        SYSTEM#Whole/MAPPINGS/SYSTEM-MAPPING#All/DATA-MAPPINGS/SENDER-RECEIVER-TO-SIGNAL-MAPPING{
            DATA-ELEMENT-IREF{ CONTEXT-PORT-REF=/P/PedalType/Out TARGET-DATA-PROTOTYPE-REF=/P/Force/Value }
            SYSTEM-SIGNAL-REF=/P/System } ";
    arxml(
        &[
            pdu(PROFILE_5, "") + &frame("Brake", 8, "Pdu", 0) + software,
            ecu("Pedal", "") + &ecu("Gate", "TIMEOUT=0.08") + &ecu("Lamp", ""),
            ecu("Motor", "TIMEOUT=0.05 FIRST-TIMEOUT=2"),
            bus("Chassis", 0x123, "Pedal", &["Motor", "Gate"]),
            bus("Body", 0x223, "Gate", &["Lamp"]),
            receiver("Motor", "MAX-DELTA-COUNTER=4"),
            receiver("Lamp", "DISABLE-END-TO-END-STATE-MACHINE=true"),
        ]
        .concat(),
    )
}

#[test]
fn an_ecu_has_its_own_directions_timeouts_and_limits() {
    let file = [two_buses()];
    let rest = "length=8 profile=5 data_id=0x1234";
    import(&file, "--ecu motor").is_clean().has(&[&format!(
        "name=Brake can_id=0x123 {rest} max_delta_counter=4 direction=receive period_ms=10 \
         timeout_ms=50 first_timeout_ms=2000"
    )]);
    import(&file, "--ecu Lamp").has(&[&format!(
        "name=Brake can_id=0x223 {rest} direction=receive period_ms=10 state_machine=false"
    )]);
    import(&file, "--ecu Gate --bus Body=can1 --bus chassis=0").has(&[
        &format!("name=Body_Brake bus=can1 can_id=0x223 {rest} direction=send period_ms=10"),
        &format!(
            "name=Chassis_Brake bus=0 can_id=0x123 {rest} direction=receive period_ms=10 timeout_ms=80"
        ),
    ]);
    import(&file, "--bus Chassis")
        .has(&[&format!("{BRAKE} timeout_ms=50 first_timeout_ms=2000 ?")])
        .doubts("override the limits in different ways")
        .doubts("timeouts from 50 to 80 ms");
    assert!(import(&file, "").run.stdout.contains("The buses are called Body and Chassis."));
    import(&file, "--ecu Door")
        .fails("no ECU is called \"Door\"; the files have Gate, Lamp, Motor and Pedal");
    import(&[two_buses().replace("_05", "_76")], "--bus Body").fails("its profile \"PROFILE_76\"");
    import(&file, "--bus Roof").fails("the files have Body and Chassis");
    import(&[two_buses().replace("TARGET-P-PORT-REF", "OTHER")], "")
        .warns("are not applied, since no mapping leads to them");
}
