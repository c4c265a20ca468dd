/* A timer interrupt stands in for a bus: it queues each frame with its arrival time. The main loop
 * hands the frames to a channel, which runs the watchdog and the state machine. */
#include "board.h"
#include <nros_safety.h>

#define MS INT64_C(1000000)
/* Close to the wrap, to show that the wrap does no harm. */
#define FIRST_TICK 0xffffffc0U
enum { TICKS_PER_SECOND = 1000, PERIOD = 10, FRAMES = 12, DAMAGED_FRAME = 6, DEPTH = 4 };

typedef struct {
    uint32_t tick;
    uint8_t frame[NROS_SAFETY_FRAME_HEADER_LEN + 2];
} arrival;

static const nros_safety_frame_config brake = {.data_id = 1, .source_id = 2, .max_age_ns = 5 * MS};
static const nros_safety_state_machine_config default_limits = {0};
static const nros_safety_supervision watch = {.watchdog = {.timeout_ns = 35 * MS},
                                              .state_machine = &default_limits};
static uint64_t storage[NROS_SAFETY_QUEUE_WORDS(DEPTH, sizeof(arrival))];
static nros_safety_queue queue;
static nros_safety_frame_sender remote_sender;
static volatile uint32_t tick = FIRST_TICK;

static void must(nros_safety_result result) {
    if (result != NROS_SAFETY_OK) {
        board_print(nros_safety_result_meaning(result));
        board_exit(1);
    }
}

/* The remote sender has one frame damaged on the way, and falls silent after its twelfth. */
static void on_timer(void) {
    const uint32_t elapsed = ++tick - FIRST_TICK;
    if (elapsed % PERIOD != 0 || elapsed > FRAMES * PERIOD) {
        return;
    }
    arrival received = {.tick = tick};
    must(nros_safety_frame_protect(&remote_sender, received.frame, sizeof received.frame,
                                   elapsed * MS));
    received.frame[NROS_SAFETY_FRAME_HEADER_LEN] ^= elapsed == DAMAGED_FRAME * PERIOD;
    /* If the queue is full it counts the refusal, and the receiver sees a gap. */
    nros_safety_queue_push(&queue, (const uint8_t *)&received, sizeof received);
}

static void report(const char *what, nros_safety_channel_state state) {
    board_print(what);
    board_print(", channel ");
    board_print(nros_safety_channel_state_name(state));
    board_print("\n");
}

int main(void) {
    nros_safety_tick_clock clock;
    nros_safety_frame_receiver receiver;
    nros_safety_channel channel;
    must(nros_safety_queue_init(&queue, storage, sizeof storage, DEPTH, sizeof(arrival)));
    must(nros_safety_tick_clock_init(&clock, TICKS_PER_SECOND, tick));
    must(nros_safety_frame_sender_init(&remote_sender, &brake));
    must(nros_safety_frame_receiver_init(&receiver, &brake));
    must(nros_safety_frame_channel_init(&channel, NULL, &receiver, &watch, 0));
    board_start_timer(on_timer);

    int commands = 0;
    nros_safety_health health = {NROS_SAFETY_LIVENESS_WAITING, NROS_SAFETY_CHANNEL_NO_DATA};
    while (health.liveness == NROS_SAFETY_LIVENESS_WAITING ||
           health.liveness == NROS_SAFETY_LIVENESS_ALIVE) {
        board_wait_for_interrupt();
        int64_t time_ns = 0;
        arrival received;
        size_t len = 0;
        while (nros_safety_queue_pop(&queue, (uint8_t *)&received, sizeof received, &len) ==
               NROS_SAFETY_OK) {
            const nros_safety_message message = {received.frame, sizeof received.frame, NULL, 0};
            nros_safety_sample sample;
            must(nros_safety_tick_clock_time(&clock, received.tick, &time_ns));
            must(nros_safety_channel_receive(&channel, &message, time_ns, time_ns, &sample));
            report(nros_safety_status_name(sample.verdict.status), sample.state);
            commands += sample.payload != NULL;
        }
        must(nros_safety_tick_clock_time(&clock, tick, &time_ns));
        must(nros_safety_channel_poll(&channel, time_ns, &health));
    }

    report(nros_safety_liveness_name(health.liveness), health.state);
    /* All but the damaged frame, and the three that it took to trust the channel. */
    return commands == FRAMES - 4 ? 0 : 1;
}
