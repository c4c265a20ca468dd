// Runs the generated bus `cars` on a script, and prints what each call gives. A line is
// "p ID FRAME" to protect, "r ID FRAME NOW" to receive, "t NOW" to poll, or "c CHANNEL" for counts.
#include "cars.h"

#include <stdio.h>

static size_t read_frame(unsigned *id, uint8_t *frame) {
    char hex[161];
    size_t len = 0;
    unsigned byte = 0;
    if (scanf("%x %160s", id, hex) != 2) {
        return 0;
    }
    while (sscanf(&hex[2 * len], "%2x", &byte) == 1) {
        frame[len++] = (uint8_t)byte;
    }
    return len;
}

static unsigned read_number(void) {
    unsigned number = 0;
    return scanf("%u", &number) == 1 ? number : 0;
}

static void protect(void) {
    uint8_t frame[80];
    unsigned id = 0;
    const size_t len = read_frame(&id, frame);
    printf("%u ", (unsigned)nros_safety_bus_protect(&cars, id, frame, len));
    for (size_t at = 0; at < len; at++) {
        printf("%02x", frame[at]);
    }
}

static void receive(void) {
    uint8_t frame[80];
    unsigned id = 0;
    const size_t len = read_frame(&id, frame);
    nros_safety_bus_outcome outcome;
    if (nros_safety_bus_receive(&cars, id, frame, len, read_number(), &outcome) == NROS_SAFETY_OK) {
        printf("%u %s %u %u %u %u", outcome.channel, nros_safety_status_name(outcome.status),
               outcome.lost, outcome.usable, outcome.state, outcome.groups);
    }
}

static void print_change(void *context, const nros_safety_bus_change *change) {
    (void)context;
    printf("%u:%u:%u ", change->channel, change->health.state, change->health.liveness);
}

static void print_counts(void) {
    nros_safety_bus_counts counts;
    if (nros_safety_bus_get_counts(&cars, (uint16_t)read_number(), &counts) == NROS_SAFETY_OK) {
        printf("%u %u", (unsigned)counts.usable, (unsigned)counts.damaged);
    }
}

int main(void) {
    char call = 0;
    nros_safety_result result = nros_safety_bus_start(&cars, 0);
    while (result == NROS_SAFETY_OK && scanf(" %c", &call) == 1) {
        if (call == 'p') {
            protect();
        } else if (call == 'r') {
            receive();
        } else if (call == 'c') {
            print_counts();
        } else {
            result = nros_safety_bus_poll(&cars, read_number(), print_change, NULL);
        }
        putchar('\n');
    }
    return result != NROS_SAFETY_OK;
}
