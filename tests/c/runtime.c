/* A publisher and a subscriber over a wire that holds one message. */
#include "check.h"

static struct {
    uint8_t data[40];
    uint8_t attachment[NROS_SAFETY_ATTACHMENT_LEN];
    nros_safety_message message;
    int32_t waiting;
    int32_t write_error;
    int64_t now_ns;
    int events;
    int samples;
} wire;

static const uint8_t brake[] = {8, 0, 0};
static nros_safety_publisher publisher;
static nros_safety_subscriber subscriber;
static nros_safety_sample sample;

static int32_t write_wire(void *context, const nros_safety_message *message) {
    CHECK(context == &wire);
    GIVES(nros_safety_publisher_publish(&publisher, brake, 1, NULL), BUSY);
    memcpy(wire.data, message->data, message->len);
    if (message->attachment != NULL) {
        memcpy(wire.attachment, message->attachment, message->attachment_len);
    }
    wire.message =
        (nros_safety_message){wire.data, message->len, wire.attachment, message->attachment_len};
    wire.waiting = wire.write_error == 0;
    return wire.write_error;
}

static int32_t read_wire(void *context, nros_safety_message *message) {
    const int32_t outcome = wire.waiting;
    CHECK(context == &wire);
    *message = wire.message;
    wire.waiting = 0;
    return outcome;
}

static int32_t close_wire(void *context) { return context == &wire ? -7 : 0; }

static int64_t read_clock(void *now_ns) { return *(int64_t *)now_ns; }

static int32_t is_short(void *context, const uint8_t *payload, size_t len) {
    return context == &wire && len == 2 && payload[0] == brake[0];
}

static void count_event(void *context, const nros_safety_event *event) {
    nros_safety_health health;
    CHECK(context == &wire && strcmp(event->topic, "brake") == 0);
    GIVES(nros_safety_subscriber_health(&subscriber, &health), BUSY);
    wire.events++;
}

static void count_sample(void *count, const nros_safety_sample *taken) {
    *(int *)count += taken->payload != NULL;
}

static uint8_t buffer[40];
static const nros_safety_publisher_config talking = {
    {write_wire, NULL, close_wire, &wire}, {read_clock, NULL, &wire.now_ns}, buffer, sizeof buffer};
static const nros_safety_subscriber_config listening = {
    .topic = "brake",
    .transport = {NULL, read_wire, NULL, &wire},
    .clock = {read_clock, read_clock, &wire.now_ns},
    .type_check = is_short,
    .on_event = count_event,
    .context = &wire};

/* The same story in every format. */
static void exchange(void) {
    nros_safety_receipt receipt;
    nros_safety_snapshot snapshot;
    int32_t error = 0;
    size_t count = 0;
    static const char failed[] = "transport_error: reading from the transport failed with -3";
    char sentence[sizeof failed];
    memset(&wire, 0, sizeof wire);

    OK(nros_safety_publisher_publish(&publisher, brake, 2, &receipt));
    OK(nros_safety_subscriber_take_validated(&subscriber, &sample));
    CHECK(sample.payload_len == 2 && sample.payload[0] == 8 &&
          sample.verdict.counter == receipt.counter);
    OK(nros_safety_subscriber_deliver(&subscriber, &sample.message, &sample));
    CHECK(sample.payload == NULL && sample.verdict.duplicate && sample.message.data == wire.data);
    GIVES(nros_safety_subscriber_take_validated(&subscriber, &sample), NO_MESSAGE);
    CHECK(sample.verdict.status == NROS_SAFETY_STATUS_NOT_CHECKED);

    OK(nros_safety_publisher_publish(&publisher, brake, 3, NULL));
    OK(nros_safety_subscriber_take_validated(&subscriber, &sample));
    CHECK(sample.payload == NULL && sample.verdict.status == NROS_SAFETY_STATUS_SCHEMA_VIOLATION);
    wire.write_error = 5;
    GIVES(nros_safety_publisher_publish(&publisher, brake, 2, &receipt), TRANSPORT_FAILED);
    CHECK(receipt.transport_error == 5);
    wire.write_error = 0;
    OK(nros_safety_publisher_publish(&publisher, brake, 2, NULL));
    OK(nros_safety_subscriber_dispatch(&subscriber, 9, count_sample, &wire.samples, &count, NULL));
    CHECK(count == 1 && wire.samples == 1);
    wire.waiting = -3;
    GIVES(nros_safety_subscriber_dispatch(&subscriber, 9, count_sample, NULL, NULL, &error),
          TRANSPORT_FAILED);
    CHECK(error == -3);
    wire.waiting = -3;
    GIVES(nros_safety_subscriber_take_validated(&subscriber, &sample), TRANSPORT_FAILED);
    OK(nros_safety_sample_explain(&sample, sentence, sizeof sentence, NULL));
    CHECK(memcmp(sentence, failed, sizeof failed) == 0);
    OK(nros_safety_subscriber_note_transport_error(&subscriber));
    OK(nros_safety_subscriber_no_new_data(&subscriber, &sample));

    OK(nros_safety_subscriber_snapshot(&subscriber, &snapshot));
    CHECK(snapshot.usable == 2 && snapshot.lost == 2 &&
          snapshot.counts[NROS_SAFETY_STATUS_TRANSPORT_ERROR] == 3);
    CHECK(wire.events == 7);
    GIVES(nros_safety_publisher_close(&publisher, &error), TRANSPORT_FAILED);
    CHECK(error == -7);
    OK(nros_safety_publisher_close(&publisher, NULL));
    GIVES(nros_safety_publisher_publish_in_place(&publisher, buffer, sizeof buffer, NULL), CLOSED);
}

#define EXCHANGE(format, for_sender, for_receiver)                                                 \
    do {                                                                                           \
        nros_safety_##format##_sender tx;                                                          \
        nros_safety_##format##_receiver rx;                                                        \
        OK(nros_safety_##format##_sender_init(&tx, for_sender));                                   \
        OK(nros_safety_##format##_receiver_init(&rx, for_receiver));                               \
        OK(nros_safety_##format##_publisher_init(&publisher, &tx, &talking));                      \
        OK(nros_safety_##format##_subscriber_init(&subscriber, &rx, &listening));                  \
        exchange();                                                                                \
    } while (0)

static const nros_safety_frame_config frame = {.data_id = 1};

static void supervision_and_the_log(void) {
    const nros_safety_state_machine_config defaults = {0};
    nros_safety_frame_sender tx;
    nros_safety_frame_receiver rx;
    nros_safety_event log[1];
    nros_safety_event event;
    nros_safety_health health;
    nros_safety_subscriber_config config = listening;
    config.event_log = log;
    config.event_log_capacity = COUNT(log);
    config.watchdog.timeout_ns = 100;
    config.state_machine = &defaults;
    OK(nros_safety_frame_sender_init(&tx, &frame));
    OK(nros_safety_frame_receiver_init(&rx, &frame));
    OK(nros_safety_frame_publisher_init(&publisher, &tx, &talking));
    OK(nros_safety_frame_subscriber_init(&subscriber, &rx, &config));

    for (int index = 0; index < 4; index++) {
        uint8_t message[NROS_SAFETY_FRAME_HEADER_LEN + 2] = {[NROS_SAFETY_FRAME_HEADER_LEN] = 8};
        OK(nros_safety_publisher_publish_in_place(&publisher, message, sizeof message, NULL));
        OK(nros_safety_subscriber_take_validated(&subscriber, &sample));
        CHECK(nros_safety_verdict_is_valid(&sample.verdict) &&
              (sample.payload != NULL) == (index == 3));
    }
    wire.now_ns += 101;
    OK(nros_safety_subscriber_health(&subscriber, &health));
    CHECK(health.liveness == NROS_SAFETY_LIVENESS_SILENT &&
          health.state == NROS_SAFETY_CHANNEL_INVALID);
    OK(nros_safety_subscriber_reset_receiver(&subscriber));
    OK(nros_safety_subscriber_deliver_at(&subscriber, &wire.message, wire.now_ns, &sample));
    CHECK(sample.verdict.status == NROS_SAFETY_STATUS_OK);

    memset(&rx, 0, sizeof rx);
    OK(nros_safety_subscriber_deliver(&subscriber, &wire.message, &sample));
    CHECK(sample.verdict.status == NROS_SAFETY_STATUS_NOT_CHECKED && sample.payload == NULL);
    OK(nros_safety_subscriber_next_event(&subscriber, &event));
    CHECK(strcmp(event.text, "liveness_changed: sender 0x00 is alive") == 0 &&
          event.health.liveness == NROS_SAFETY_LIVENESS_ALIVE);
    GIVES(nros_safety_subscriber_next_event(&subscriber, &event), NO_EVENT);
}

#define REFUSES(result, ...)                                                                       \
    do {                                                                                           \
        const nros_safety_subscriber_config config = {__VA_ARGS__};                                \
        GIVES(nros_safety_frame_subscriber_init(&subscriber, &rx, &config), result);               \
    } while (0)

static void a_bad_config_leaves_the_subscriber_as_it_was(void) {
    static nros_safety_subscriber before;
    const nros_safety_publisher_config no_transport = {0};
    nros_safety_frame_sender tx;
    nros_safety_frame_receiver rx;
    OK(nros_safety_frame_sender_init(&tx, &frame));
    OK(nros_safety_frame_receiver_init(&rx, &frame));
    before = subscriber;
    GIVES(nros_safety_subscriber_take_validated(&before, &sample), STATE_MOVED);
    /* A real state has padding, which valgrind does not let anyone compare. */
    memset(&subscriber, 0x5a, sizeof subscriber);
    before = subscriber;
    GIVES(nros_safety_frame_publisher_init(&publisher, &tx, &no_transport), BAD_TRANSPORT);
    REFUSES(BAD_TOPIC, .topic = "\xff");
    REFUSES(BAD_EVENT_LOG, .event_log_capacity = 1);
    REFUSES(BAD_TIMEOUT_NS, .watchdog = {.watch = NROS_SAFETY_WATCH_GID});
#ifndef NROS_SAFETY_HOSTED
    REFUSES(BAD_CLOCK, .topic = "");
    REFUSES(BAD_CLOCK, .clock = {.now_ns = read_clock}, .watchdog = {.timeout_ns = 1});
#endif
    CHECK(memcmp(&before, &subscriber, sizeof before) == 0);
}

void test_runtime(void) {
    const nros_safety_attachment_config attachment = {0};
    const nros_safety_autosar_config autosar = {.profile = NROS_SAFETY_PROFILE_06,
                                                .max_delta_counter = 3};
    EXCHANGE(frame, &frame, &frame);
    EXCHANGE(attachment, buffer, &attachment);
    EXCHANGE(autosar, &autosar, &autosar);
    supervision_and_the_log();
    a_bad_config_leaves_the_subscriber_as_it_was();
}
