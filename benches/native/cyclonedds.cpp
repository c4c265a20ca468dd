// One participant on loopback, which delivers locally, so that nothing hides the cost of
// protection.
#include "cases.hpp"
#include <nros_safety/cyclonedds.h>

namespace {

struct Domain {
    Domain() {
        Require(domain > 0);
        const dds_entity_t participant = dds_create_participant(44, nullptr, nullptr);
        Require(nros_safety_cyclonedds_reader_open(&reader, participant, "bench", nullptr) == 0);
        Require(nros_safety_cyclonedds_writer_open(&writer, participant, "bench", nullptr) == 0);
    }
    ~Domain() {
        nros_safety_cyclonedds_close(&reader);
        nros_safety_cyclonedds_close(&writer);
        dds_delete(domain);
    }
    nros_safety_transport Out() { return nros_safety_cyclonedds_transport(&writer); }
    nros_safety_transport In() { return nros_safety_cyclonedds_transport(&reader); }

    dds_entity_t domain = dds_create_domain(
        44, "<General><Interfaces><NetworkInterface address=\"127.0.0.1\"/></Interfaces>"
            "<AllowMulticast>false</AllowMulticast></General>");
    nros_safety_cyclonedds_endpoint reader{};
    nros_safety_cyclonedds_endpoint writer{};
};

[[maybe_unused]] const bool registered = RegisterMiddleware<Domain>(
    "cyclonedds",
    [] {
        return nros::safety::FrameSender({0, 0});
    },
    [] {
        return nros::safety::FrameReceiver({0, 0});
    });

} // namespace
