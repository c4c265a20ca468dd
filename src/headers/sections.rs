//! What the header holds, in the order in which it reads.

use crate::constants;
use crate::writer::Header;
use nros_safety::ffi::autosar_profiles;
use nros_safety::supervision::Topic;
use nros_safety::{Status, attachment, bus, frame, user_data};

pub fn header() -> String {
    let mut h = Header::default();
    h.text += include_str!("preamble.h.in");
    basics(&mut h);
    h.line(
        "
#ifdef NROS_SAFETY_E2E",
    );
    bus(&mut h);
    formats(&mut h);
    supervision(&mut h);
    runtime(&mut h);
    h.line(
        "
#ifdef NROS_SAFETY_HOSTED",
    );
    hosted(&mut h);
    h.line(
        "
#endif /* NROS_SAFETY_HOSTED */",
    );
    constants::of_e2e(&mut h);
    h.line("#endif /* NROS_SAFETY_E2E */");
    without_e2e(&mut h);
    h.line(
        "
#ifdef __cplusplus
} /* extern \"C\" */
#endif

#endif /* NROS_SAFETY_H */",
    );
    h.text.replace(
        "


", "

",
    )
}

fn basics(h: &mut Header) {
    h.line("");
    h.define("VERSION", concat!('"', env!("CARGO_PKG_VERSION"), '"'), "This header's version.");
    h.define(
        "MAX_MESSAGE_LEN",
        nros_safety::MAX_MESSAGE_LEN,
        "The longest message: 256 MiB, a header inside it included.",
    );
    h.define(
        "ASSERT_SIZE(type, bytes)",
        "\\\n    typedef char type##_size_check[sizeof(type) == (bytes) ? 1 : -1]",
        "Fails to compile if the compiler gives a state another size than the library does.",
    );

    constants::types(h);
}

fn bus(h: &mut Header) {
    h.section("A CAN bus", "ffi/e2e/bus.rs")
        .line("typedef struct nros_safety_bus nros_safety_bus;");
    h.define("BUS_NO_CHANNEL", bus::NO_CHANNEL, "The channel of a frame with an unknown ID.");
    h.items(&["health.rs", "bus/outcome.rs", "ffi/e2e/bus.rs"]);
}

fn without_e2e(h: &mut Header) {
    h.section("User data", "ffi/user_data.rs");
    h.define("USER_DATA_MAX_SIZE", user_data::MAX_SIZE, "The most bytes that user data holds.");
    h.define("USER_DATA_WIRE_LEN", user_data::WIRE_LEN, "The length of the wire form.");
    h.define("USER_DATA_TLV_LEN", user_data::TLV_LEN, "The length of the time-sync sub-TLV.");
    h.items(&["ffi/user_data.rs"]);

    h.section("Queue", "ffi/queue.rs");
    h.define(
        "QUEUE_WORDS(depth, max_len)",
        format!(
            "\\\n    (((depth) == 0 ? {} : (uint64_t)(depth)) * (1 + ((uint64_t)(max_len) + 7) / 8))",
            nros_safety::queue::DEFAULT_DEPTH
        ),
        "How many uint64_t a queue needs, as a uint64_t.",
    );
    h.items(&["queue/mod.rs", "ffi/queue.rs"]);

    h.section("Results", "ffi/names.rs");
    constants::of_results(h);
    h.items(&["ffi/names.rs"]);
}

fn formats(h: &mut Header) {
    h.section("Verdicts", "ffi/e2e/verdict.rs");
    h.define("STATUS_SLOTS", Status::SLOTS, "The length of an array that a status indexes.");
    h.define(
        "SENTENCE_CAPACITY",
        nros_safety::SENTENCE_CAPACITY,
        "Room for the longest sentence and its NUL.",
    );
    h.items(&["verdict.rs", "ffi/e2e/verdict.rs"]);

    h.section("Several senders", "ffi/e2e/source.rs").items(&["ffi/e2e/source.rs"]);

    h.section("The frame", "ffi/e2e/frame.rs");
    h.define("FRAME_HEADER_LEN", frame::HEADER_LEN, "The length of the header.");
    h.items(&["ffi/e2e/frame.rs"]);

    h.section("The attachment", "ffi/e2e/attachment.rs");
    h.define("ATTACHMENT_LEN", attachment::LEN, "The length of an attachment with a CRC.");
    h.define("GID_LEN", attachment::GID_LEN, "The length of a GID.");
    h.items(&["ffi/e2e/attachment.rs"]);

    h.section("AUTOSAR: profiles", "ffi/e2e/autosar_profiles.rs");
    h.line("typedef struct nros_safety_profile nros_safety_profile;");
    for (symbol, constant) in autosar_profiles::EXPORTED {
        h.line(format!("extern const nros_safety_profile {symbol};"));
        h.line(format!("#define NROS_SAFETY_{constant} (&{symbol})"));
    }
    h.section("AUTOSAR: protect and validate", "ffi/e2e/autosar.rs");
    h.items(&["ffi/e2e/autosar.rs"]);
}

fn supervision(h: &mut Header) {
    h.section("State machine", "ffi/e2e/state_machine.rs");
    h.items(&["ffi/e2e/state_machine.rs"]);

    h.section("Watchdog", "ffi/e2e/watchdog.rs");
    h.items(&["ffi/e2e/watchdog.rs"]);

    h.section("Metrics and events", "ffi/e2e/metrics.rs");
    h.define("MAX_TOPIC_LEN", Topic::MAX_LEN, "The most bytes in a topic.");
    h.line("typedef char nros_safety_topic[NROS_SAFETY_MAX_TOPIC_LEN + 1];");
    h.items(&["supervision/metrics.rs", "supervision/events.rs", "ffi/e2e/metrics.rs"]);

    h.section("Rate monitor", "ffi/e2e/rate_monitor.rs");
    h.items(&["supervision/rate.rs", "ffi/e2e/rate_monitor.rs"]);
}

fn runtime(h: &mut Header) {
    h.section("Clocks", "ffi/e2e/time.rs");
    h.define(
        "TIME_UNKNOWN",
        "INT64_MIN",
        "What a clock gives when it cannot tell the time. A publisher then refuses the message, \
        a subscriber leaves it not_checked, and a watchdog trips.",
    );
    h.items(&["ffi/e2e/time.rs"]);
    h.section("Transports", "ffi/e2e/transport.rs").items(&["ffi/e2e/transport.rs"]);
    h.section("Samples", "ffi/e2e/sample.rs")
        .items(&["ffi/e2e/sample.rs", "ffi/e2e/bus_sample.rs"]);
    h.section("Channel", "ffi/e2e/channel.rs").items(&["ffi/e2e/channel.rs"]);
    h.section("SOME/IP service: its description", "ffi/e2e/service_tables.rs");
    h.items(&["ffi/e2e/service_tables.rs"]);
    h.section("SOME/IP service: its calls", "ffi/e2e/service.rs");
    h.items(&["service/report.rs", "ffi/e2e/service.rs"]);
    h.section("Publisher", "ffi/e2e/publisher.rs").items(&["ffi/e2e/publisher.rs"]);
    h.section("Subscriber", "ffi/e2e/subscriber.rs");
    h.items(&["ffi/e2e/subscriber_state.rs", "ffi/e2e/subscriber.rs"]);
}

fn hosted(h: &mut Header) {
    h.section("Hosted: system clocks", "ffi/e2e/system_clock.rs")
        .items(&["ffi/e2e/system_clock.rs"]);
    h.section("Hosted: worker", "ffi/e2e/worker.rs")
        .items(&["runtime/worker/mod.rs", "ffi/e2e/worker.rs"]);
    h.section("Hosted: monitor thread", "ffi/e2e/monitor_thread.rs")
        .items(&["ffi/e2e/monitor_thread.rs"]);
    h.section("Hosted: ending", "ffi/e2e/ending.rs").items(&["ffi/e2e/ending.rs"]);
}
