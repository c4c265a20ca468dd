#include "check.h"

#define SECOND INT64_C(1000000000)

static const nros_safety_verdict usable = {
    .status = NROS_SAFETY_STATUS_OK, .check_status = NROS_SAFETY_CHECK_STATUS_OK, .source_id = 3};
static const nros_safety_verdict unchecked = {0};

static void state_machine(void) {
    nros_safety_state_machine_config config = {1, 1, 0, 256, 1, 1, 2, 2, 0, 0, 0, 0};
    nros_safety_state_machine machine = {{0}};
    nros_safety_channel_state state = NROS_SAFETY_CHANNEL_VALID;
    GIVES(nros_safety_state_machine_init(&machine, &config), BAD_WINDOW_SIZE_VALID);
    GIVES(nros_safety_state_machine_step(&machine, &usable, &state), NOT_INITIALIZED);
    CHECK(state == NROS_SAFETY_CHANNEL_INVALID && NROS_SAFETY_CHANNEL_VALID != 0);
    config.window_size_valid = 255;
    OK(nros_safety_state_machine_init(&machine, &config));

    const char *const states[] = {"init", "valid", "valid", "invalid", "invalid", "valid"};
    for (size_t step = 0; step < COUNT(states); step++) {
        OK(nros_safety_state_machine_step(&machine, step / 2 == 1 ? &unchecked : &usable, &state));
        CHECK(strcmp(nros_safety_channel_state_name(state), states[step]) == 0);
    }
    OK(nros_safety_state_machine_invalidate(&machine));
    OK(nros_safety_state_machine_get_state(&machine, &state));
    CHECK(state == NROS_SAFETY_CHANNEL_INVALID);
    OK(nros_safety_state_machine_reset(&machine));
    OK(nros_safety_state_machine_get_state(&machine, &state));
    CHECK(state == NROS_SAFETY_CHANNEL_NO_DATA);
}

static void watchdog(void) {
    nros_safety_watchdog_config config = {.timeout_ns = 10, .source_id = 3};
    nros_safety_watchdog dog;
    nros_safety_liveness liveness = 0;
    GIVES(nros_safety_watchdog_init(&dog, &config, 0), BAD_WATCH);
    config.watch = NROS_SAFETY_WATCH_SOURCE_ID;
    OK(nros_safety_watchdog_init(&dog, &config, 0));
    OK(nros_safety_watchdog_feed(&dog, &unchecked, 5));
    OK(nros_safety_watchdog_check(&dog, 11, &liveness));
    CHECK(strcmp(nros_safety_liveness_name(liveness), "never_spoke") == 0);
    OK(nros_safety_watchdog_feed(&dog, &usable, 20));
    OK(nros_safety_watchdog_check(&dog, 30, &liveness));
    CHECK(liveness == NROS_SAFETY_LIVENESS_ALIVE);
}

static void note_alert(void *rate, const nros_safety_alert *alert) {
    CHECK(alert->kind == NROS_SAFETY_STATUS_DUPLICATE && strcmp(alert->topic, "a\"b") == 0);
    *(uint64_t *)rate = alert->rate_millihertz;
}

static void rates_and_text(void) {
    static nros_safety_snapshot snapshot = {.topic = "a\"b"};
    static char text[4000];
    nros_safety_rate_config config = {0};
    nros_safety_rate_monitor monitor;
    uint64_t rate = 0;
    config.thresholds_millihertz[NROS_SAFETY_STATUS_DUPLICATE] = 250;
    OK(nros_safety_rate_monitor_init(&monitor, &config, &snapshot, 0));
    snapshot.counts[NROS_SAFETY_STATUS_DUPLICATE] = 2;
    OK(nros_safety_rate_monitor_poll(&monitor, &snapshot, 6 * SECOND, note_alert, &rate));
    CHECK(rate == 334);

    OK(nros_safety_snapshot_to_json(&snapshot, text, sizeof text, NULL));
    CHECK(strstr(text, "{\"topic\":\"a\\\"b\",") == text &&
          strstr(text, "\"duplicate\":2,") != NULL);
    OK(nros_safety_snapshot_to_prometheus(&snapshot, 1, text, sizeof text, NULL));
    CHECK(strstr(text, "{topic=\"a\\\"b\",status=\"duplicate\"} 2\n") != NULL);
    snapshot.topic[0] = '\xff';
    GIVES(nros_safety_snapshot_to_json(&snapshot, text, sizeof text, NULL), BAD_TOPIC);
    memset(snapshot.topic, 'x', sizeof snapshot.topic);
    GIVES(nros_safety_snapshot_to_json(&snapshot, text, sizeof text, NULL), BAD_TOPIC);
}

static void tick_clock(void) {
    nros_safety_tick_clock clock;
    int64_t time_ns = 0;
    OK(nros_safety_tick_clock_init(&clock, 32768, UINT32_MAX - 5));
    for (uint32_t step = 1; step <= 10; step++) {
        OK(nros_safety_tick_clock_time(&clock, UINT32_MAX - 5 + step * (1U << 30), &time_ns));
        CHECK(time_ns == step * SECOND * 32768);
    }
}

void test_supervision(void) {
    state_machine();
    watchdog();
    rates_and_text();
    tick_clock();
}
