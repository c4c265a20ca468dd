/* A frame interrupts a poll at each of its instructions in turn. Under `-icount shift=10` an
 * instruction takes 25.6 ticks of SysTick. */
#include "../c/check.h"
#include "board.h"
#include "car.h"

#define SYSTICK ((volatile uint32_t *)0xe000e010)
enum { CONTROL, RELOAD, CURRENT, TICKS_PER_STEP = 25, STEPS = 400, MOST_CHANGES = 4 };

static uint32_t now_ms;
static volatile bool has_received;
static volatile bool is_polling;
static int hits;
static nros_safety_health changes[MOST_CHANGES];
static size_t change_count;

static void receive(uint32_t time_ms) {
    uint8_t frame[CAR_BRAKE_LEN] = {0};
    nros_safety_bus_outcome outcome;
    nros_safety_bus_protect(&car, CAR_BRAKE_ID, frame, sizeof frame);
    nros_safety_bus_receive(&car, CAR_BRAKE_ID, frame, sizeof frame, time_ms, &outcome);
}

/* The clock has moved on since the main loop read it. */
static void on_timer(void) {
    SYSTICK[CONTROL] = 0;
    if (!has_received) {
        receive(now_ms + 1);
        hits += is_polling;
    }
    has_received = true;
}

static void note(void *context, const nros_safety_bus_change *change) {
    (void)context;
    if (change->channel == CAR_BRAKE_CHANNEL) {
        changes[change_count++ % MOST_CHANGES] = change->health;
    }
}

/* Receives some frames and then waits, before a poll that one more interrupts. */
static void run(int frames, bool polls_first, uint32_t wait_ms, uint32_t step) {
    now_ms = 0;
    nros_safety_bus_start(&car, now_ms);
    for (int frame = 0; frame < frames; frame++) {
        receive(now_ms += 10);
    }
    if (polls_first) {
        nros_safety_bus_poll(&car, now_ms, note, NULL);
    }
    now_ms += wait_ms;
    change_count = 0;

    has_received = false;
    SYSTICK[RELOAD] = (step + 8) * TICKS_PER_STEP;
    SYSTICK[CURRENT] = 0;
    SYSTICK[CONTROL] = 7;
    is_polling = true;
    nros_safety_bus_poll(&car, now_ms, note, NULL);
    is_polling = false;
    while (!has_received) {
    }
    nros_safety_bus_poll(&car, now_ms + 2, note, NULL);
}

static bool is(size_t change, nros_safety_liveness liveness, nros_safety_channel_state state) {
    return changes[change].liveness == liveness && changes[change].state == state;
}

int main(void) {
    has_received = true;
    board_start_timer(on_timer);
    SYSTICK[CONTROL] = 0;
    for (uint32_t step = 0; step < STEPS; step++) {
        run(9, true, 9, step);
        CHECK(change_count == 0);

        run(3, true, 9, step);
        CHECK(change_count == 1 && is(0, NROS_SAFETY_LIVENESS_ALIVE, NROS_SAFETY_CHANNEL_VALID));

        /* The change to init is still to be reported. */
        run(3, false, 9, step);
        CHECK(change_count == 2 && is(0, NROS_SAFETY_LIVENESS_ALIVE, NROS_SAFETY_CHANNEL_INIT));
        CHECK(is(1, NROS_SAFETY_LIVENESS_ALIVE, NROS_SAFETY_CHANNEL_VALID));

        run(9, true, 100, step);
        CHECK(change_count == 1 && is(0, NROS_SAFETY_LIVENESS_SILENT, NROS_SAFETY_CHANNEL_INVALID));
    }
    /* The steps reach from the poll's start to past its end. */
    CHECK(hits > 300 && hits < 4 * STEPS - 100);
    return check_summary();
}
