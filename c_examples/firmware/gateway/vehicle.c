#include "vehicle.h"
#include "board.h"
#include "rest_of_car.h"

enum { PERIOD = 100, SPACING = 2, LOOPED = 3, OUTAGE = 1000, LOOP = 2000 };

static const uint16_t ids[] = REST_OF_CAR_CHANNEL_IDS;
static const uint8_t lens[] = REST_OF_CAR_CHANNEL_LENS;
static void (*deliver)(uint32_t id, const uint8_t *frame, size_t len);
static volatile uint32_t time_ms;
static volatile bool is_listening = true;
static uint32_t usable_frames;

static bool is_within(uint32_t start, uint32_t duration) { return time_ms - start < duration; }

/* Keeps the last frames, or while it is stuck sends those in the place of new ones. */
static void pass_stuck_gateway(uint8_t *frame) {
    static uint8_t kept[LOOPED][REST_OF_CAR_WHEEL_SPEED_LEN];
    uint8_t *const oldest = kept[time_ms / PERIOD % LOOPED];
    for (size_t index = 0; index < sizeof *kept; index++) {
        oldest[index] = is_within(LOOP_AT, LOOP) ? oldest[index] : frame[index];
        frame[index] = oldest[index];
    }
}

static void on_timer(void) {
    static uint8_t frame[64];
    const uint32_t phase = ++time_ms % PERIOD;
    const uint32_t channel = phase / SPACING;
    if (phase % SPACING != 0 || !is_listening || is_within(SLEEP_AT, WAKE_AT - SLEEP_AT)) {
        return;
    }
    /* CAN FD has no frames of 10 bytes. */
    const size_t len = lens[channel] == 10 ? 12 : lens[channel];
    frame[4] = (uint8_t)time_ms;
    if (nros_safety_bus_protect(&rest_of_car, ids[channel], frame, len) != NROS_SAFETY_OK) {
        deliver(0x7df, frame, 8); /* The gateway sends this one, so a tester has the slot. */
        return;
    }
    if (channel == REST_OF_CAR_BRAKE_CHANNEL && is_within(DAMAGE_AT, PERIOD)) {
        frame[5] ^= 0x10;
    } else if (channel == REST_OF_CAR_STEERING_CHANNEL && is_within(OUTAGE_AT, OUTAGE)) {
        return;
    } else if (channel == REST_OF_CAR_WHEEL_SPEED_CHANNEL) {
        pass_stuck_gateway(frame);
    }
    deliver(ids[channel], frame, len);
}

void vehicle_start(void (*on_frame)(uint32_t id, const uint8_t *frame, size_t len)) {
    deliver = on_frame;
    nros_safety_bus_start(&rest_of_car, time_ms);
    board_start_timer(on_timer);
}

uint32_t vehicle_time_ms(void) { return time_ms; }

void can_enable(bool is_enabled) { is_listening = is_enabled; }

void can_send(uint32_t id, const uint8_t *frame, size_t len) {
    nros_safety_bus_outcome outcome;
    nros_safety_bus_receive(&rest_of_car, id, frame, len, time_ms, &outcome);
    usable_frames += outcome.usable;
}

uint32_t vehicle_usable_frames(void) { return usable_frames; }
