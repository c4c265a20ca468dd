/* A generated service through the C API, as its own client and server. */
#include "../c/check.h"
#include "doors.h"

#define MS INT64_C(1000000)

static const nros_safety_service *const service = &doors_service;
static nros_safety_call calls[2];
static nros_safety_client clients[1];
static const nros_safety_service_config config = {.client_id = 7,
                                                  .run = 1,
                                                  .calls = calls,
                                                  .call_capacity = COUNT(calls),
                                                  .clients = clients,
                                                  .client_capacity = COUNT(clients)};
static const uint8_t door[] = {3};
static uint8_t buffer[256];
static nros_safety_datagram out = {buffer, sizeof buffer, 0};
static nros_safety_service_report report;

/* Takes the message that was added at `at`. */
static nros_safety_report_kind take(size_t at, int64_t now_ns) {
    const uint8_t *data = buffer + at;
    size_t len = out.len - at;
    OK(nros_safety_service_receive(service, &data, &len, now_ns, &report));
    CHECK(data == buffer + at + report.sample.message.len && data + len == buffer + out.len);
    return report.kind;
}

static void misuse(void) {
    nros_safety_service_config wrong = config;
    wrong.calls = NULL;
    GIVES(nros_safety_service_start(service, &wrong, 0), BAD_CALLS);
    wrong = config;
    wrong.client_capacity = 1025;
    GIVES(nros_safety_service_start(service, &wrong, 0), BAD_CLIENTS);
#ifndef NROS_SAFETY_HOSTED
    wrong = config;
    wrong.run = 0;
    GIVES(nros_safety_service_start(service, &wrong, 0), BAD_RUN);
#endif

    nros_safety_service_channel channel = service->channels[0];
    const nros_safety_service by_hand = {&channel, 1, service->slots, NULL, service->state};
    channel.direction = 3;
    GIVES(nros_safety_service_start(&by_hand, &config, 0), BAD_DIRECTION);
    channel.direction = 0;
    channel.role = 3;
    GIVES(nros_safety_service_start(&by_hand, &config, 0), BAD_ROLE);

    GIVES(nros_safety_service_poll(service, 0, &report), NOT_STARTED);
    GIVES(nros_safety_service_poll(NULL, 0, &report), NULL_POINTER);
    CHECK(report.sample.payload == NULL && report.health.state == NROS_SAFETY_CHANNEL_INVALID);
    OK(nros_safety_service_start(service, &config, 0));
    nros_safety_datagram overfull = {buffer, 8, 9};
    GIVES(nros_safety_service_notify(service, DOORS_POSITION_ID, door, 1, &overfull), BAD_ARGUMENT);
    nros_safety_service_request garbage;
    memset(&garbage, 0xff, sizeof garbage);
    GIVES(nros_safety_service_respond(service, &garbage, 0, NULL, 0, &out), BAD_ARGUMENT);
}

static void calls_end_once(void) {
    uint64_t first = 0;
    uint64_t second = 0;
    uint64_t third = 1;
    OK(nros_safety_service_call(service, DOORS_UNLOCK_ID, door, 1, 0, 0, &out, &first));
    const size_t second_at = out.len;
    OK(nros_safety_service_call(service, DOORS_UNLOCK_ID, door, 1, 0, 0, &out, &second));
    GIVES(nros_safety_service_call(service, DOORS_UNLOCK_ID, door, 1, 0, 0, &out, &third),
          TOO_MANY_CALLS);
    CHECK(first != 0 && second != first && third == 0 && out.len == 2 * second_at);

    CHECK(take(second_at, MS) == NROS_SAFETY_REPORT_REQUEST && report.sample.payload[0] == 3);
    CHECK(report.request.source_id == 7 && report.channel == DOORS_UNLOCK_CHANNEL);
    const size_t response_at = out.len;
    OK(nros_safety_service_respond(service, &report.request, 0x20, door, 1, &out));
    CHECK(take(response_at, MS) == NROS_SAFETY_REPORT_ERROR_REPLY && report.call == second);
    CHECK(report.sample.payload == NULL && report.return_code == 0x20);
    CHECK(report.error_payload_len == 1 && report.error_payload[0] == 3);
    CHECK(take(response_at, MS) == NROS_SAFETY_REPORT_STRAY_RESPONSE && report.call == 0);

    GIVES(nros_safety_service_poll(service, 50 * MS, &report), NO_EVENT);
    OK(nros_safety_service_poll(service, 51 * MS, &report));
    CHECK(report.kind == NROS_SAFETY_REPORT_TIMEOUT && report.call == first);
    GIVES(nros_safety_service_poll(service, 51 * MS, &report), NO_EVENT);
}

static void events_are_counted(void) {
    for (int cycle = 0; cycle < 2; cycle++) {
        out.len = 0;
        OK(nros_safety_service_notify(service, DOORS_POSITION_ID, door, 1, &out));
        CHECK(take(0, 60 * MS) == NROS_SAFETY_REPORT_EVENT);
        CHECK((report.sample.payload != NULL) == (cycle == 1));
    }
    static nros_safety_snapshot snapshot;
    OK(nros_safety_service_snapshot(service, DOORS_POSITION_CHANNEL, &snapshot));
    CHECK(snapshot.usable == 2 && snapshot.withheld == 1);
    CHECK(strcmp(snapshot.topic, "Position") == 0);
    GIVES(nros_safety_service_snapshot(service, DOORS_SERVICE_CHANNEL_COUNT, &snapshot),
          UNKNOWN_ID);

    const uint8_t *nothing = NULL;
    size_t len = 0;
    GIVES(nros_safety_service_receive(service, &nothing, &len, 0, &report), NO_MESSAGE);
}

int main(void) {
    misuse();
    calls_end_once();
    events_are_counted();
    return check_summary();
}
