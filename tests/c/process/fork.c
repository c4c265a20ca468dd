/* A forked child has the parent's objects, but none of its other threads. */
#include "process.h"
#include <sys/wait.h>
#include <unistd.h>

static bool holds_in_a_child(bool (*test)(outbox *), outbox *out) {
    int status = -1;
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(!test(out));
    }
    return waitpid(child, &status, 0) == child && status == 0;
}

static bool worker_says_forked(outbox *out) {
    uint64_t remaining = 0;
    nros_safety_worker_stats stats;
    return nros_safety_worker_get_stats(&out->worker, &stats) == NROS_SAFETY_FORKED &&
           nros_safety_worker_enqueue(&out->worker, NULL, 0) == NROS_SAFETY_FORKED &&
           nros_safety_worker_start(&out->worker) == NROS_SAFETY_FORKED &&
           nros_safety_worker_stop(&out->worker) == NROS_SAFETY_FORKED &&
           nros_safety_worker_stop_within(&out->worker, 1, &remaining) == NROS_SAFETY_FORKED &&
           nros_safety_worker_destroy(&out->worker) == NROS_SAFETY_FORKED &&
           nros_safety_end(&out->worker) == NROS_SAFETY_FORKED;
}

static bool a_new_worker_delivers(outbox *out) {
    nros_safety_worker_stats stats;
    add_worker(out, ignore_failure);
    return nros_safety_worker_enqueue(&out->worker, NULL, 0) == NROS_SAFETY_OK &&
           nros_safety_worker_stop(&out->worker) == NROS_SAFETY_OK &&
           nros_safety_worker_get_stats(&out->worker, &stats) == NROS_SAFETY_OK &&
           stats.delivered == 1;
}

static bool publisher_says_busy(outbox *out) { return publish_nothing(out) == NROS_SAFETY_BUSY; }

static void a_worker_stays_with_the_parent(void) {
    outbox *out = new_outbox((nros_safety_publisher_config){.transport.write = write_nowhere});
    CHECK(holds_in_a_child(a_new_worker_delivers, out));
    add_worker(out, ignore_failure);
    OK(nros_safety_worker_start(&out->worker));
    CHECK(holds_in_a_child(worker_says_forked, out));
    OK(nros_safety_worker_enqueue(&out->worker, NULL, 0));
    end_outbox(out);
}

static void a_child_does_not_wait_for_the_parents_thread(void) {
    outbox *out = new_outbox((nros_safety_publisher_config){.transport.write = write_at_gate});
    const pthread_t writer = spawn(run_publish, out);
    gate_await(&held);
    CHECK(holds_in_a_child(publisher_says_busy, out));
    gate_open(&held);
    OK(result_of(writer));
    end_outbox(out);
}

void test_fork(void) {
    a_worker_stays_with_the_parent();
    a_child_does_not_wait_for_the_parents_thread();
}
