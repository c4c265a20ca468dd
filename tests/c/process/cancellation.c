/* A thread that is cancelled in a callback never finishes its call. */
#include "process.h"

static void cancel(pthread_t thread) {
    void *outcome = NULL;
    pthread_cancel(thread);
    pthread_join(thread, &outcome);
    CHECK(outcome == PTHREAD_CANCELED);
}

static void a_cancelled_read_leaves_the_rest_working(void) {
    inbox *in = new_inbox((nros_safety_subscriber_config){.transport.read = read_at_gate});
    nros_safety_health health;
    nros_safety_sample sample;
    const pthread_t reader = spawn(run_take, in);
    gate_await(&held);
    cancel(reader);
    OK(nros_safety_subscriber_health(&in->subscriber, &health));
    OK(deliver_junk(in));
    GIVES(nros_safety_subscriber_take_validated(&in->subscriber, &sample), BUSY);
    end_inbox(in);
}

static void an_end_leaves_the_cancelled_threads_stack_alone(void) {
    enum { STACK_LEN = 1 << 18 };
    static uint8_t stack[STACK_LEN];
    inbox *in = new_inbox((nros_safety_subscriber_config){.transport.read = read_at_gate});
    pthread_attr_t on_our_stack;
    pthread_t reader;
    pthread_attr_init(&on_our_stack);
    pthread_attr_setstack(&on_our_stack, stack, sizeof stack);
    CHECK(pthread_create(&reader, &on_our_stack, run_take, in) == 0);
    pthread_attr_destroy(&on_our_stack);
    gate_await(&held);
    cancel(reader);
    memset(stack, 0, sizeof stack);
    end_inbox(in);
    CHECK(memchr(stack, 1, sizeof stack) == NULL);
}

/* The kernel hands the lock to the first of them, who must not pass it on as a sound one. */
static void all_who_wait_for_a_cancelled_write_are_refused(void) {
    outbox *out = new_outbox((nros_safety_publisher_config){.transport.write = write_at_gate});
    pthread_t waiters[3];
    const pthread_t writer = spawn(run_publish, out);
    gate_await(&held);
    for (size_t index = 0; index < COUNT(waiters); index++) {
        waiters[index] = spawn(run_publish, out);
    }
    await_lock_waiters(COUNT(waiters));
    cancel(writer);
    for (size_t index = 0; index < COUNT(waiters); index++) {
        GIVES(result_of(waiters[index]), BUSY);
    }
    GIVES(publish_nothing(out), BUSY);
    end_outbox(out);
}

void test_cancellation(void) {
    a_cancelled_read_leaves_the_rest_working();
    an_end_leaves_the_cancelled_threads_stack_alone();
    all_who_wait_for_a_cancelled_write_are_refused();
}
