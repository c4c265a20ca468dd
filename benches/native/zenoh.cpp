// One session that opens no socket, so that nothing hides the cost of protection.
#include "cases.hpp"
#include <nros_safety/zenoh.h>

namespace {

struct Session {
    Session() {
        z_owned_config_t config;
        Require(zc_config_from_str(&config,
                                   "{listen: {endpoints: []}, scouting: {multicast: "
                                   "{enabled: false}, gossip: {enabled: false}}}") == Z_OK);
        Require(z_open(&session, z_move(config), nullptr) == Z_OK);
        Require(nros_safety_zenoh_reader_open(&reader, z_loan(session), "bench", 0) == Z_OK);
        Require(nros_safety_zenoh_writer_open(&writer, z_loan(session), "bench", nullptr) == Z_OK);
    }
    ~Session() {
        nros_safety_zenoh_writer_close(&writer);
        nros_safety_zenoh_reader_close(&reader);
        z_drop(z_move(session));
    }
    nros_safety_transport Out() { return nros_safety_zenoh_writer_transport(&writer); }
    nros_safety_transport In() { return nros_safety_zenoh_reader_transport(&reader); }

    z_owned_session_t session{};
    nros_safety_zenoh_reader reader{};
    nros_safety_zenoh_writer writer{};
};

[[maybe_unused]] const bool registered = RegisterMiddleware<Session>(
    "zenoh", [] { return nros::safety::AttachmentSender(nros::safety::Gid{}); },
    [] { return nros::safety::AttachmentReceiver(); });

} // namespace
