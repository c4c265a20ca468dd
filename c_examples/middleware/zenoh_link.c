/* The listener listens on its endpoint, and the talker connects to it. Nothing is scouted. */
#include "link.h"
#include "options.h"
#include <inttypes.h>
#include <nros_safety/zenoh.h>
#include <stdio.h>

const char link_default_channel[] = "tcp/127.0.0.1:7447";
const char link_default_format[] = "attachment";

static z_owned_session_t sessions[2];
static size_t session_count = 0;
static nros_safety_zenoh_writer writer;
static nros_safety_zenoh_reader reader;
static nros_safety_zenoh_listener listener;
static size_t depth = 1024;

void link_keep_bursts(void) { depth = 100000; }

static const char *key(const char *type_hash) {
    static char text[128];
    must(nros_safety_zenoh_ros2_key(0, "/brake", "std_msgs/msg/ByteMultiArray", type_hash, text,
                                    sizeof text));
    return text;
}

static void set(z_owned_config_t *config, const char *name, const char *json) {
    must_succeed(zc_config_insert_json5(z_loan_mut(*config), name, json), "configure zenoh");
}

static const z_loaned_session_t *open_session(const char *role, const char *endpoint) {
    /* The endpoint goes into JSON, so every byte of it is escaped. */
    char endpoints[1024] = "[\"";
    size_t len = 2;
    for (; *endpoint != '\0'; endpoint++) {
        must(len + 9 <= sizeof endpoints && (unsigned char)*endpoint < 0x80
                 ? NROS_SAFETY_OK
                 : NROS_SAFETY_BAD_ARGUMENT);
        len += (size_t)snprintf(endpoints + len, 7, "\\u%04x", (unsigned)*endpoint);
    }
    snprintf(endpoints + len, 3, "\"]");

    z_owned_config_t config;
    zc_init_log_from_env_or("error");
    must_succeed(z_config_default(&config), "configure zenoh");
    set(&config, "scouting/multicast/enabled", "false");
    set(&config, "scouting/gossip/enabled", "false");
    set(&config, "transport/shared_memory/enabled", "false");
    set(&config, "listen/endpoints", "[]");
    set(&config, role, endpoints);
    z_owned_session_t *session = &sessions[session_count++];
    must_succeed(z_open(session, z_move(config), NULL), "open a zenoh session");
    return z_loan(*session);
}

nros_safety_transport link_open_writer(const char *channel) {
    const z_loaned_session_t *session = open_session("connect/endpoints", channel);
    must_succeed(nros_safety_zenoh_writer_open(&writer, session, key("TypeHashNotSupported"), NULL),
                 "publish");
    z_matching_status_t status = {false};
    while (!status.matching && !interrupted()) {
        sleep_us(10000);
        must_succeed(z_publisher_get_matching_status(z_loan(writer.publisher), &status),
                     "find a listener");
    }
    return nros_safety_zenoh_writer_transport(&writer);
}

nros_safety_transport link_open_reader(const char *channel) {
    const z_loaned_session_t *session = open_session("listen/endpoints", channel);
    must_succeed(nros_safety_zenoh_reader_open(&reader, session, key(NULL), depth), "subscribe");
    return nros_safety_zenoh_reader_transport(&reader);
}

void link_listen(const char *channel, nros_safety_subscriber *subscriber,
                 nros_safety_sample_callback on_sample) {
    const z_loaned_session_t *session = open_session("listen/endpoints", channel);
    const nros_safety_zenoh_listener_config config = {
        .subscriber = subscriber, .on_sample = on_sample, .depth = depth};
    must_succeed(nros_safety_zenoh_listener_open_with(&listener, session, key(NULL), &config),
                 "subscribe");
}

void link_explain(int32_t transport_error) {
    if (transport_error != Z_EUNAVAILABLE) {
        must_succeed(transport_error, "read");
    }
    printf("%" PRIu64 " messages dropped so far\n", nros_safety_zenoh_reader_dropped(&reader));
}

void link_make_gid(uint8_t *gid) { nros_safety_zenoh_random_gid(gid); }

void link_close(void) {
    must_succeed(nros_safety_zenoh_reader_close(&reader), "unsubscribe");
    must_succeed(nros_safety_zenoh_listener_close(&listener), "unsubscribe");
    while (session_count > 0) {
        z_drop(z_move(sessions[--session_count]));
    }
}
