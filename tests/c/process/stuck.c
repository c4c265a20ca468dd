/* Waits that would never end are refused. */
#include "process.h"

static outbox *pair[2];
static nros_safety_result crossed[2];

static int32_t write_to_the_other(void *out, const nros_safety_message *message) {
    static bool has_written[2];
    const int own = out == pair[1];
    if (!has_written[own]) {
        has_written[own] = true;
        gate_pass(&held);
        crossed[own] = publish_nothing(pair[1 - own]);
    }
    return write_nowhere(out, message);
}

static void a_circle_of_waiters_is_broken(void) {
    const nros_safety_publisher_config config = {.transport.write = write_to_the_other};
    pair[0] = new_outbox(config);
    pair[1] = new_outbox(config);
    const pthread_t threads[] = {spawn(run_publish, pair[0]), spawn(run_publish, pair[1])};
    gate_await(&held);
    gate_await(&held);
    gate_open(&held);
    await_lock_waiters(1);
    gate_open(&held);
    OK(result_of(threads[0]));
    OK(result_of(threads[1]));
    CHECK(crossed[0] + crossed[1] == NROS_SAFETY_OK + NROS_SAFETY_BUSY);
    end_outbox(pair[0]);
    end_outbox(pair[1]);
}

static void close_gives_up_on_a_stuck_write(void) {
    outbox *out = new_outbox((nros_safety_publisher_config){.transport.write = write_at_gate});
    const pthread_t writer = spawn(run_publish, out);
    gate_await(&held);
    GIVES(nros_safety_publisher_close(&out->publisher, NULL), BUSY);
    GIVES(publish_nothing(out), CLOSED);
    gate_open(&held);
    OK(result_of(writer));
    OK(nros_safety_publisher_close(&out->publisher, NULL));
    end_outbox(out);
}

static void destroy_gives_up_on_a_stuck_write(void) {
    outbox *out = new_outbox((nros_safety_publisher_config){.transport.write = write_at_gate});
    uint64_t remaining = 0;
    add_worker(out, ignore_failure);
    OK(nros_safety_worker_start(&out->worker));
    OK(nros_safety_worker_enqueue(&out->worker, NULL, 0));
    gate_await(&held);
    OK(nros_safety_worker_stop_within(&out->worker, 0, &remaining));
    CHECK(remaining == 1);
    GIVES(nros_safety_worker_destroy(&out->worker), BUSY);
    gate_open(&held);
    OK(nros_safety_worker_destroy(&out->worker));
    end_outbox(out);
}

void test_stuck(void) {
    a_circle_of_waiters_is_broken();
    close_gives_up_on_a_stuck_write();
    destroy_gives_up_on_a_stuck_write();
}
