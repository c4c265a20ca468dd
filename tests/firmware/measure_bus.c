/* Counts the instructions of each channel of a generated bus, and prints a line of JSON for each.
 */
#include "board.h"
#include "meter.h"
#include <nros_safety/bus_tables.h>

extern const nros_safety_bus measured;

enum { SETTLING_ROUNDS = 8, ROUNDS = 40, PERIOD_MS = 10 };

static uint8_t frame[64];
static uint32_t id;
static size_t len;
static uint32_t now_ms;
static nros_safety_bus_outcome outcome;

static void protect(void) { nros_safety_bus_protect(&measured, id, frame, len); }
static void receive(void) { nros_safety_bus_receive(&measured, id, frame, len, now_ms, &outcome); }
static void ignore(void *context, const nros_safety_bus_change *change) {
    (void)context;
    (void)change;
}
static void poll(void) { nros_safety_bus_poll(&measured, now_ms, ignore, NULL); }

static void fill(void) {
    static uint32_t random = 1;
    for (size_t index = 0; index < len; index++) {
        random = random * 1664525 + 1013904223;
        frame[index] = (uint8_t)(random >> 24);
    }
    now_ms += PERIOD_MS;
}

static uint32_t larger(uint32_t a, uint32_t b) { return a > b ? a : b; }

static void measure_healthy_frames(void) {
    uint32_t most[2] = {0, 0};
    for (int round = 0; round < ROUNDS; round++) {
        fill();
        const uint32_t sent = instructions(protect);
        const uint32_t received = instructions(receive);
        if (round >= SETTLING_ROUNDS) {
            most[0] = larger(most[0], sent);
            most[1] = larger(most[1], received);
            if (!outcome.usable) {
                board_exit(1);
            }
        }
    }
    print_field("protect", 0, most[0]);
    print_field("receive", 0, most[1]);
}

/* Damage, a repeat, losses of many lengths and the timeouts that the longer ones cause. */
static void measure_faults(void) {
    uint32_t most = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int sent = 0; sent <= round / 2; sent++) {
            fill();
            note_stack(protect);
        }
        frame[1] ^= round % 8 == 3;
        most = larger(most, instructions(receive));
        most = larger(most, instructions(receive));
        fill();
        protect();
        note_stack(receive);
    }
    print_field("fault", 0, most);
    print_field("stack", 0, take_deepest_stack());
}

int main(void) {
    start_meter();
    for (uint32_t channel = 0; channel < measured.row_count; channel++) {
        id = measured.rows[channel].id;
        len = measured.rows[channel].format->frame_len;
        nros_safety_bus_start(&measured, now_ms);
        board_print("{\"kind\": \"channel\"");
        print_field("id", 0, id);
        measure_healthy_frames();
        measure_faults();
        board_print("}\n");
    }

    board_print("{\"kind\": \"bus\"");
    nros_safety_bus_start(&measured, now_ms);
    print_field("poll", 0, instructions(poll));
    uint32_t most = 0;
    for (id = 0; id < 0x800; id++) {
        const uint32_t count = instructions(receive);
        most = outcome.status == NROS_SAFETY_STATUS_UNKNOWN_ID ? larger(most, count) : most;
    }
    print_field("unknown", 0, most);
    board_print("}\n");
    return 0;
}
