/* A gateway that receives 40 messages in an interrupt, and polls and sends 10 from its main loop.
 * gateway.toml describes the bus, and vehicle.c plays a drive with four accidents. */
#include "board.h"
#include "gateway.h"
#include "vehicle.h"

enum { RECEIVED = 40, SEND_PERIOD = 100, POLL_PERIOD = 20 };

static const char *const names[] = GATEWAY_CHANNEL_NAMES;
static const uint16_t ids[] = GATEWAY_CHANNEL_IDS;
static volatile uint32_t used[RECEIVED];
static volatile uint32_t damaged;
static uint8_t timeouts[RECEIVED];
static bool is_valid[RECEIVED];

static void must(nros_safety_result result) {
    if (result != NROS_SAFETY_OK) {
        board_print(nros_safety_result_meaning(result));
        board_exit(1);
    }
}

static void on_frame(uint32_t id, const uint8_t *frame, size_t len) {
    nros_safety_bus_outcome outcome;
    must(nros_safety_bus_receive(&gateway, id, frame, len, vehicle_time_ms(), &outcome));
    if (outcome.usable) {
        used[outcome.channel]++; /* This is where a gateway reads the frame's signals. */
    }
    damaged += outcome.status == NROS_SAFETY_STATUS_CRC_FAILURE;
}

static void on_change(void *context, const nros_safety_bus_change *change) {
    (void)context;
    const nros_safety_health health = change->health;
    const bool has_timed_out = health.liveness == NROS_SAFETY_LIVENESS_SILENT ||
                               health.liveness == NROS_SAFETY_LIVENESS_NEVER_SPOKE;
    is_valid[change->channel] = health.state == NROS_SAFETY_CHANNEL_VALID;
    timeouts[change->channel] = (uint8_t)(timeouts[change->channel] + has_timed_out);
    if (change->channel <= GATEWAY_WHEEL_SPEED_CHANNEL) {
        board_print_number(vehicle_time_ms());
        const char *const words[] = {" ms: ", names[change->channel],
                                     " is ",  nros_safety_liveness_name(health.liveness),
                                     " and ", nros_safety_channel_state_name(health.state),
                                     "\n"};
        for (size_t word = 0; word < sizeof words / sizeof *words; word++) {
            board_print(words[word]);
        }
    }
}

static void send_all(void) {
    for (size_t channel = RECEIVED; channel < GATEWAY_CHANNEL_COUNT; channel++) {
        uint8_t frame[8] = {0, 0, 0, is_valid[GATEWAY_BRAKE_CHANNEL]};
        must(nros_safety_bus_protect(&gateway, ids[channel], frame, sizeof frame));
        can_send(ids[channel], frame, sizeof frame);
    }
}

static void run(uint32_t from_ms, uint32_t until_ms, bool is_awake) {
    for (uint32_t due_ms = from_ms; due_ms < until_ms; due_ms += POLL_PERIOD) {
        while (vehicle_time_ms() < due_ms) {
            board_wait_for_interrupt();
        }
        must(nros_safety_bus_poll(&gateway, vehicle_time_ms(), on_change, NULL));
        if (is_awake && due_ms % SEND_PERIOD == 0) {
            send_all();
        }
    }
}

/* Each accident has hit its own channel alone, and all are valid again. */
static bool went_as_it_should(void) {
    bool holds = damaged == 1 && vehicle_usable_frames() > 600;
    const uint32_t undisturbed = used[GATEWAY_YAW_RATE_CHANNEL];
    for (size_t channel = 0; channel < RECEIVED; channel++) {
        const bool was_out =
            channel == GATEWAY_STEERING_CHANNEL || channel == GATEWAY_WHEEL_SPEED_CHANNEL;
        holds = holds && is_valid[channel] && timeouts[channel] == was_out;
        holds = holds && (was_out || used[channel] + 3 > undisturbed);
    }
    /* Of the loop's twenty frames, one pass at most was used. */
    return holds && used[GATEWAY_WHEEL_SPEED_CHANNEL] + 20 - 3 <= undisturbed;
}

int main(void) {
    must(nros_safety_bus_start(&gateway, 0));
    vehicle_start(on_frame);
    run(0, SLEEP_AT, true);

    can_enable(false); /* No frame may be received during a suspend or a resume. */
    must(nros_safety_bus_suspend(&gateway, vehicle_time_ms()));
    run(SLEEP_AT, WAKE_AT, false);
    must(nros_safety_bus_resume(&gateway, vehicle_time_ms()));
    can_enable(true);

    run(WAKE_AT, END_AT, true);
    return went_as_it_should() ? 0 : 1;
}
