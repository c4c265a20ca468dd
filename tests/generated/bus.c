/* A generated bus through the C API. */
#include "../c/check.h"
#include "car.h"

static uint32_t now_ms = 0xffffffe0U;
static uint8_t frame[32];
static nros_safety_bus_outcome outcome;
static nros_safety_bus_change last_change;

static void note(void *count, const nros_safety_bus_change *change) {
    if (change->id == CAR_BRAKE_ID) {
        last_change = *change;
        ++*(int *)count;
    }
}

static int poll_brake(void) {
    int count = 0;
    OK(nros_safety_bus_poll(&car, now_ms, note, &count));
    return count;
}

static bool is_usable(uint32_t id, size_t len, size_t damaged) {
    OK(nros_safety_bus_protect(&car, id, frame, len));
    if (damaged < len) {
        frame[damaged] ^= 1;
    }
    now_ms += 10;
    OK(nros_safety_bus_receive(&car, id, frame, len, now_ms, &outcome));
    return outcome.usable;
}

static bool becomes_usable(uint32_t id, size_t len) {
    for (int count = 0; count < 6; count++) {
        is_usable(id, len, len);
    }
    return outcome.usable;
}

static void nothing_works_before_the_start(void) {
    nros_safety_health health;
    int count = 0;
    GIVES(nros_safety_bus_protect(&car, CAR_BRAKE_ID, frame, 8), NOT_STARTED);
    GIVES(nros_safety_bus_receive(&car, CAR_LEFT_ID, frame, 32, 0, &outcome), NOT_STARTED);
    CHECK(!outcome.usable && outcome.status == NROS_SAFETY_STATUS_NOT_CHECKED);
    GIVES(nros_safety_bus_poll(&car, 0, note, &count), NOT_STARTED);
    GIVES(nros_safety_bus_suspend(&car, now_ms), NOT_STARTED);
    GIVES(nros_safety_bus_resume(&car, 0), NOT_STARTED);
    GIVES(nros_safety_bus_health(&car, 0, 0, &health), NOT_STARTED);
    CHECK(health.state == NROS_SAFETY_CHANNEL_INVALID);
}

static void misuse_leaves_no_usable_outcome(void) {
    nros_safety_sample sample;
    CHECK(becomes_usable(CAR_BRAKE_ID, CAR_BRAKE_LEN));
    const nros_safety_bus_outcome good = outcome;
    GIVES(nros_safety_bus_receive(NULL, CAR_BRAKE_ID, frame, 8, now_ms, &outcome), NULL_POINTER);
    CHECK(!outcome.usable);
    GIVES(nros_safety_bus_receive(&car, CAR_BRAKE_ID, NULL, 8, now_ms, &outcome), NULL_POINTER);
    GIVES(nros_safety_bus_receive(&car, CAR_BRAKE_ID, frame, 8, now_ms, NULL), NULL_POINTER);
    OK(nros_safety_bus_receive(&car, CAR_BRAKE_ID, NULL, 0, now_ms, &outcome));
    CHECK(outcome.status == NROS_SAFETY_STATUS_SCHEMA_VIOLATION && outcome.expected == 8);
    OK(nros_safety_bus_receive(&car, CAR_LEFT_ID, frame, SIZE_MAX, now_ms, &outcome));
    CHECK(outcome.status == NROS_SAFETY_STATUS_SCHEMA_VIOLATION);
    OK(nros_safety_bus_receive(&car, 0x7ff, frame, 8, now_ms, &outcome));
    CHECK(outcome.status == NROS_SAFETY_STATUS_UNKNOWN_ID);
    CHECK(outcome.channel == NROS_SAFETY_BUS_NO_CHANNEL);
    GIVES(nros_safety_bus_protect(&car, 0x7ff, frame, 8), UNKNOWN_ID);
    GIVES(nros_safety_bus_protect(&car, CAR_LEFT_ID, frame, SIZE_MAX), WRONG_LENGTH);
    GIVES(nros_safety_bus_poll(&car, now_ms, NULL, NULL), NULL_POINTER);

    outcome = good;
    outcome.status = 200;
    GIVES(nros_safety_bus_sample(&car, &outcome, frame, 8, &sample), BAD_ARGUMENT);
    outcome = good;
    outcome.channel = CAR_CHANNEL_COUNT;
    GIVES(nros_safety_bus_sample(&car, &outcome, frame, 8, &sample), UNKNOWN_ID);
    CHECK(sample.payload == NULL);
}

static void a_channel_lives_times_out_and_sleeps(void) {
    nros_safety_bus_counts counts;
    OK(nros_safety_bus_start(&car, now_ms));
    CHECK(becomes_usable(CAR_BRAKE_ID, CAR_BRAKE_LEN) && outcome.channel == CAR_BRAKE_CHANNEL);
    CHECK(poll_brake() == 2 && last_change.health.state == NROS_SAFETY_CHANNEL_VALID);
    CHECK(!is_usable(CAR_BRAKE_ID, CAR_BRAKE_LEN, 7) && poll_brake() == 0);
    OK(nros_safety_bus_get_counts(&car, CAR_BRAKE_CHANNEL, &counts));
    CHECK(counts.withheld == 3 && counts.usable == 3 && counts.damaged == 1);

    nros_safety_sample sample;
    char why[NROS_SAFETY_SENTENCE_CAPACITY];
    OK(nros_safety_bus_sample(&car, &outcome, frame, CAR_BRAKE_LEN, &sample));
    OK(nros_safety_sample_explain(&sample, why, sizeof why, NULL));
    CHECK(sample.payload == NULL && strncmp(why, "crc_failure: the CRC is 0x", 26) == 0);

    now_ms += 100;
    CHECK(poll_brake() == 1 && last_change.health.liveness == NROS_SAFETY_LIVENESS_SILENT);
    CHECK(poll_brake() == 0 && becomes_usable(CAR_BRAKE_ID, CAR_BRAKE_LEN) && poll_brake() == 2);
    OK(nros_safety_bus_suspend(&car, now_ms));
    now_ms += 100000;
    CHECK(poll_brake() == 1 && last_change.health.state == NROS_SAFETY_CHANNEL_NO_DATA);
    OK(nros_safety_bus_resume(&car, now_ms));
    CHECK(poll_brake() == 0 && becomes_usable(CAR_BRAKE_ID, CAR_BRAKE_LEN));
}

static void groups_are_judged_apart(void) {
    nros_safety_sample sample;
    CHECK(becomes_usable(CAR_LEFT_ID, CAR_LEFT_LEN) && outcome.groups == 3);
    OK(nros_safety_bus_sample(&car, &outcome, frame, CAR_LEFT_LEN, &sample));
    CHECK(sample.payload == frame && sample.payload_len == 16);
    CHECK(!is_usable(CAR_LEFT_ID, CAR_LEFT_LEN, 20));
    CHECK(outcome.groups == 1 && outcome.channel == CAR_RIGHT_CHANNEL);
}

int main(void) {
    nothing_works_before_the_start();
    a_channel_lives_times_out_and_sleeps();
    groups_are_judged_apart();
    OK(nros_safety_bus_start(&car, now_ms));
    misuse_leaves_no_usable_outcome();
    return check_summary();
}
