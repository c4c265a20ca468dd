/* The bare channel, and the accidents of a long life. */
#include "check.h"

#define MS INT64_C(1000000)

static const nros_safety_state_machine_config defaults = {0};
static const nros_safety_supervision watch = {.watchdog = {.timeout_ns = 35 * MS},
                                              .state_machine = &defaults};
static const nros_safety_supervision nothing = {.state_machine = NULL};
static nros_safety_channel channel;
static nros_safety_sample sample;
static int64_t now_ns;

static nros_safety_status receive(const uint8_t *data, size_t len, const uint8_t *attachment) {
    const nros_safety_message message = {data, len, attachment,
                                         attachment != NULL ? NROS_SAFETY_ATTACHMENT_LEN : 0};
    now_ns += 10 * MS;
    OK(nros_safety_channel_receive(&channel, &message, now_ns, now_ns, &sample));
    return sample.verdict.status;
}

static void a_stuck_gateway_ends_silent_and_invalid(void) {
    static const nros_safety_autosar_config at_the_end = {
        .profile = NROS_SAFETY_PROFILE_05, .offset_bits = 40, .max_len = 8};
    uint8_t frames[10][8] = {{0}};
    nros_safety_health health;
    char text[NROS_SAFETY_SENTENCE_CAPACITY];
    int released = 0;
    OK(nros_safety_autosar_channel_init(&channel, &at_the_end, &watch, now_ns));
    for (int index = 0; index < 10; index++) {
        OK(nros_safety_channel_send(&channel, frames[index], 8, NULL, 0));
        CHECK(receive(frames[index], 8, NULL) == NROS_SAFETY_STATUS_OK);
        OK(nros_safety_sample_explain(&sample, text, sizeof text, NULL));
        CHECK(index < 3 ? sample.payload == NULL && strncmp(text, "withheld", 8) == 0
                        : sample.payload == frames[index] && sample.payload_len == 5);
    }
    for (int index = 0; index < 60; index++) {
        receive(frames[7 + index % 3], 8, NULL);
        released += sample.payload != NULL;
    }
    OK(nros_safety_channel_poll(&channel, now_ns, &health));
    CHECK(released == 2 && sample.verdict.status == NROS_SAFETY_STATUS_REPEATED_RUN);
    CHECK(health.liveness == NROS_SAFETY_LIVENESS_SILENT &&
          health.state == NROS_SAFETY_CHANNEL_INVALID);
    OK(nros_safety_channel_receive(&channel, NULL, now_ns, now_ns, &sample));
    CHECK(sample.verdict.status == NROS_SAFETY_STATUS_NO_NEW_DATA);
    CHECK(receive(frames[0], SIZE_MAX, NULL) == NROS_SAFETY_STATUS_TOO_LARGE);
    GIVES(nros_safety_channel_send(&channel, frames[0], SIZE_MAX, NULL, 0), MESSAGE_TOO_LARGE);
}

/* Sends a run with an uptime clock, and gives how many of its messages were refused. */
static int refused_of_a_run(int count, uint8_t *attachment) {
    int refused = 0;
    for (int index = 1; index <= count; index++) {
        uint8_t data[NROS_SAFETY_FRAME_HEADER_LEN + 1] = {0};
        OK(nros_safety_channel_send(&channel, data, sizeof data, attachment, 10 * MS * index));
        receive(data, sizeof data, attachment);
        refused += sample.payload == NULL;
    }
    return refused;
}

static void a_frame_sender_reboots(void) {
    const nros_safety_frame_config config = {.data_id = 1};
    nros_safety_frame_sender tx;
    nros_safety_frame_receiver rx;
    uint8_t frame[NROS_SAFETY_FRAME_HEADER_LEN] = {0};
    OK(nros_safety_frame_receiver_init(&rx, &config));
    OK(nros_safety_frame_channel_init(&channel, NULL, &rx, &nothing, now_ns));
    GIVES(nros_safety_channel_send(&channel, frame, sizeof frame, NULL, 0), NOT_INITIALIZED);
    GIVES(nros_safety_frame_channel_init(&channel, NULL, NULL, &nothing, 0), NULL_POINTER);
    for (int boot = 0; boot < 3; boot++) {
        OK(nros_safety_frame_sender_init(&tx, &config));
        OK(nros_safety_frame_channel_init(&channel, &tx, &rx, &nothing, now_ns));
        CHECK(refused_of_a_run(50 - boot, NULL) == (boot == 0 ? 0 : 4));
    }
}

static void an_attachment_sender_reboots(void) {
    const nros_safety_attachment_config config = {0};
    const uint8_t gid[NROS_SAFETY_GID_LEN] = {1};
    nros_safety_attachment_sender tx;
    nros_safety_attachment_receiver rx;
    uint8_t attachment[NROS_SAFETY_ATTACHMENT_LEN];
    OK(nros_safety_attachment_receiver_init(&rx, &config));
    for (int boot = 0; boot < 3; boot++) {
        OK(nros_safety_attachment_sender_init(&tx, gid));
        OK(nros_safety_attachment_channel_init(&channel, &tx, &rx, &nothing, now_ns));
        CHECK(refused_of_a_run(50 - boot, attachment) == (boot == 0 ? 0 : 4));
    }
    GIVES(nros_safety_channel_send(&channel, attachment, 1, NULL, 0), NULL_POINTER);
}

static void a_bad_description_is_named(void) {
    static const nros_safety_autosar_config someip = {.profile = NROS_SAFETY_PROFILE_04,
                                                      .someip = 1};
    static const nros_safety_autosar_config plain = {.profile = NROS_SAFETY_PROFILE_04};
    static const nros_safety_supervision no_timeout = {
        .watchdog = {.watch = NROS_SAFETY_WATCH_GID}};
    GIVES(nros_safety_autosar_channel_init(&channel, &someip, &nothing, 0), BAD_OFFSET_BITS);
    GIVES(nros_safety_autosar_channel_init(&channel, &plain, &no_timeout, 0), BAD_TIMEOUT_NS);
    GIVES(nros_safety_autosar_channel_init(&channel, &plain, NULL, 0), NULL_POINTER);
}

void test_channel(void) {
    a_stuck_gateway_ends_silent_and_invalid();
    a_frame_sender_reboots();
    an_attachment_sender_reboots();
    a_bad_description_is_named();
}
