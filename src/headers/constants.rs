//! Enums as integer types and named constants, since bare-metal compilers shorten C's own enums.

use crate::writer::Header;
use nros_safety::autosar::{DataIdMode, MessageResult, MessageType, SomeipCoverage};
use nros_safety::ffi::watchdog::Watch;
use nros_safety::service::{ReportKind, ReturnCode, Role};
use nros_safety::supervision::{ChannelState, Liveness};
use nros_safety::{AutosarStatus, CheckStatus, Error, Hint, Status};

macro_rules! define_values {
    ($header:expr, $enum:ty, $prefix:literal) => {
        for &value in <$enum>::ALL {
            let name = format!("{}{}", $prefix, value.name().to_uppercase());
            $header.define(&name, value as u32, value.meaning());
        }
    };
}

macro_rules! enums {
    ($($enum:ty: $name:literal, $prefix:literal;)*) => {
        pub fn types(h: &mut Header) {
            h.line("").comment("Each has named values at the end of this file.");
            h.typedef("uint32_t", "result")$(.typedef("uint8_t", $name))*;
        }

        pub fn of_e2e(h: &mut Header) {
            $(
                h.heading(concat!("Values of nros_safety_", $name), "");
                define_values!(h, $enum, $prefix);
            )*
            h.heading("SOME/IP's return codes", "");
            define_values!(h, ReturnCode, "RETURN_");
        }
    };
}

enums! {
    Status: "status", "STATUS_";
    ChannelState: "channel_state", "CHANNEL_";
    Liveness: "liveness", "LIVENESS_";
    CheckStatus: "check_status", "CHECK_STATUS_";
    AutosarStatus: "autosar_status", "AUTOSAR_STATUS_";
    Hint: "hint", "HINT_";
    DataIdMode: "data_id_mode", "DATA_ID_";
    MessageType: "message_type", "MESSAGE_TYPE_";
    MessageResult: "message_result", "MESSAGE_RESULT_";
    SomeipCoverage: "someip_coverage", "SOMEIP_";
    Watch: "watch", "WATCH_";
    Role: "service_role", "ROLE_";
    ReportKind: "report_kind", "REPORT_";
}

pub fn of_results(h: &mut Header) {
    h.define("OK", 0, "The call did its work.");
    define_values!(h, Error, "");
}
