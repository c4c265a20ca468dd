//! The C constants as C++ enum classes.

use crate::writer::Header;
use nros_safety::autosar::{DataIdMode, MessageResult, MessageType, SomeipCoverage};
use nros_safety::service::ReportKind;
use nros_safety::supervision::{ChannelState, Liveness};
use nros_safety::{AutosarStatus, CheckStatus, Error, Hint, Status};

fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

macro_rules! enum_class {
    ($header:expr, $enum:ty, $name:literal: $c_type:literal, $prefix:literal $(, $extra:literal)?) => {{
        $header.line(format!("enum class {} : nros_safety_{} {{", $name, $c_type));
        $($header.line(concat!("    ", $extra));)?
        for name in <$enum>::ALL.iter().map(|value| value.name()) {
            let constant = format!("NROS_SAFETY_{}{}", $prefix, name.to_uppercase());
            $header.line(format!("    k{} = {constant},", camel_case(name)));
        }
        $header.line("};\n");
    }};
}

pub fn header() -> String {
    let mut h = Header::default();
    h.comment(
        "The constants of nros_safety.h, which says what each means. Generated; do not edit.",
    );
    h.line("#ifndef NROS_SAFETY_ENUMS_HPP\n#define NROS_SAFETY_ENUMS_HPP\n\n#include <nros_safety.h>\n");
    h.line("namespace nros {\nnamespace safety {\n");
    enum_class!(h, Error, "Errc": "result", "", "kOk = NROS_SAFETY_OK,");
    h.line("#ifdef NROS_SAFETY_E2E\n");
    enum_class!(h, Status, "Status": "status", "STATUS_");
    enum_class!(h, Hint, "Hint": "hint", "HINT_");
    enum_class!(h, AutosarStatus, "AutosarStatus": "autosar_status", "AUTOSAR_STATUS_");
    enum_class!(h, CheckStatus, "ProfileCheckStatus": "check_status", "CHECK_STATUS_", "kCheckDisabled = 255, // ara::com's name; no check here can be disabled");
    enum_class!(h, ChannelState, "SMState": "channel_state", "CHANNEL_", "kStateMDisabled = NROS_SAFETY_CHANNEL_DISABLED, // ara::com's name");
    enum_class!(h, Liveness, "Liveness": "liveness", "LIVENESS_");
    enum_class!(h, DataIdMode, "DataIdMode": "data_id_mode", "DATA_ID_");
    enum_class!(h, MessageType, "MessageType": "message_type", "MESSAGE_TYPE_");
    enum_class!(h, MessageResult, "MessageResult": "message_result", "MESSAGE_RESULT_");
    enum_class!(h, SomeipCoverage, "SomeipCoverage": "someip_coverage", "SOMEIP_");
    enum_class!(h, ReportKind, "ReportKind": "report_kind", "REPORT_");
    h.line("#endif // NROS_SAFETY_E2E\n\n} // namespace safety\n} // namespace nros\n\n#endif");
    h.text
}
