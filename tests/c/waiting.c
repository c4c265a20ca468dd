/* Which calls take turns, and which wait for nothing. */
#include "hosted.h"
#include <sched.h>

enum { THREADS = 4, EACH = 500 };

static gate held;
static int64_t monotonic_ns;

static int64_t read_monotonic(void *context) {
    (void)context;
    return monotonic_ns;
}

static int32_t read_at_gate(void *context, nros_safety_message *message) {
    (void)context;
    (void)message;
    gate_pass(&held);
    return 0;
}

static void hear_junk_at_gate(void *context, const nros_safety_event *event) {
    (void)context;
    if (event->kind == NROS_SAFETY_STATUS_HEADER_TOO_SHORT) {
        gate_pass(&held);
    }
}

/* The watchdog must trip for a caller even while `run` is stuck in a callback. */
static void health_and_snapshot_answer_beside(void *(*run)(void *), nros_safety_result expected) {
    nros_safety_health health;
    nros_safety_snapshot snapshot;
    monotonic_ns = 0;
    inbox *in = new_inbox((nros_safety_subscriber_config){.transport.read = read_at_gate,
                                                          .on_event = hear_junk_at_gate,
                                                          .clock.monotonic_ns = read_monotonic,
                                                          .watchdog.timeout_ns = 100});
    const pthread_t stuck = spawn(run, in);
    gate_await(&held);
    OK(nros_safety_subscriber_health(&in->subscriber, &health));
    CHECK(health.liveness == NROS_SAFETY_LIVENESS_WAITING);
    monotonic_ns = 200;
    OK(nros_safety_subscriber_health(&in->subscriber, &health));
    CHECK(health.liveness == NROS_SAFETY_LIVENESS_NEVER_SPOKE);
    OK(nros_safety_subscriber_snapshot(&in->subscriber, &snapshot));
    gate_open(&held);
    CHECK(result_of(stuck) == expected);

    OK(nros_safety_subscriber_health(&in->subscriber, &health));
    OK(nros_safety_subscriber_snapshot(&in->subscriber, &snapshot));
    CHECK(snapshot.counts[NROS_SAFETY_STATUS_TIMEOUT] == 1);
    end_inbox(in);
}

typedef struct {
    inbox *own, *other;
    nros_safety_result health_of_other;
} neighbor;

static void ask_the_other(void *context, const nros_safety_event *event) {
    neighbor *self = context;
    nros_safety_health health;
    (void)event;
    gate_pass(&held);
    self->health_of_other = nros_safety_subscriber_health(&self->other->subscriber, &health);
}

static void two_callbacks_ask_for_each_others_health(void) {
    neighbor pair[2];
    for (int index = 0; index < 2; index++) {
        pair[index].health_of_other = NROS_SAFETY_NO_EVENT;
        pair[index].own = pair[1 - index].other = new_inbox(
            (nros_safety_subscriber_config){.on_event = ask_the_other, .context = &pair[index]});
    }
    const pthread_t threads[] = {spawn(run_deliver_junk, pair[0].own),
                                 spawn(run_deliver_junk, pair[1].own)};
    gate_await(&held);
    gate_await(&held);
    gate_open(&held);
    gate_open(&held);
    OK(result_of(threads[0]));
    OK(result_of(threads[1]));
    for (int index = 0; index < 2; index++) {
        OK(pair[index].health_of_other);
        end_inbox(pair[index].own);
    }
}

static void *deliver_many_gaps(void *in) {
    nros_safety_frame_sender sender;
    nros_safety_frame_sender_init(&sender, &(nros_safety_frame_config){0});
    for (int index = 0; index < THREADS * EACH; index++) {
        deliver_after_gap(in, &sender);
    }
    return run_deliver_junk(in);
}

static void a_snapshot_is_of_one_instant(void) {
    inbox *in = new_inbox((nros_safety_subscriber_config){0});
    const pthread_t thread = spawn(deliver_many_gaps, in);
    nros_safety_snapshot snapshot = {.lost = 0};
    nros_safety_health health;
    unsigned surprises = 0;
    while (snapshot.counts[NROS_SAFETY_STATUS_HEADER_TOO_SHORT] == 0) {
        const nros_safety_result result =
            nros_safety_subscriber_snapshot(&in->subscriber, &snapshot);
        surprises +=
            result == NROS_SAFETY_OK ? !gaps_add_up(&snapshot) : result != NROS_SAFETY_BUSY;
        surprises += nros_safety_subscriber_health(&in->subscriber, &health) != NROS_SAFETY_OK;
    }
    OK(result_of(thread));
    CHECK(surprises == 0 && snapshot.lost > 0);
    end_inbox(in);
}

static struct { unsigned writes, overlaps; } wire;

/* Gives the processor away in mid-write, so that the other publishers have to wait. */
static int32_t write_slowly(void *context, const nros_safety_message *message) {
    const unsigned before = wire.writes;
    (void)context;
    (void)message;
    sched_yield();
    wire.overlaps += wire.writes++ != before;
    return 0;
}

static void *publish_many(void *out) {
    for (int index = 1; index < EACH; index++) {
        publish_nothing(out);
    }
    return run_publish(out);
}

static void publishers_take_turns(void) {
    outbox *out = new_outbox((nros_safety_publisher_config){.transport.write = write_slowly});
    pthread_t threads[THREADS];
    for (int index = 0; index < THREADS; index++) {
        threads[index] = spawn(publish_many, out);
    }
    for (int index = 0; index < THREADS; index++) {
        OK(result_of(threads[index]));
    }
    CHECK(wire.writes == THREADS * EACH && wire.overlaps == 0);
    end_outbox(out);
}

void test_waiting(void) {
    gate_init(&held);
    health_and_snapshot_answer_beside(run_take, NROS_SAFETY_NO_MESSAGE);
    health_and_snapshot_answer_beside(run_deliver_junk, NROS_SAFETY_OK);
    two_callbacks_ask_for_each_others_health();
    a_snapshot_is_of_one_instant();
    publishers_take_turns();
}
