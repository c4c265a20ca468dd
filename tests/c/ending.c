/* A callback ends its own object and frees it. The memory checkers see any later use. */
#include "hosted.h"

static inbox *in;
/* No other thread may be in a call on an object that ends, so its thread waits here for main. */
static gate held;
static sem_t has_ended;
static struct {
    unsigned closes, failures;
    nros_safety_result result;
} seen;

/* So that a later use also goes wrong where no checker runs. */
static void spoil_and_free(void *storage, size_t size) {
    for (size_t index = 0; index < size; index++) {
        ((volatile uint8_t *)storage)[index] = 0xa5;
    }
    free(storage);
}

static void end_subscriber(void) {
    OK(nros_safety_end(&in->subscriber));
    spoil_and_free(in, sizeof *in);
    in = NULL;
}

static int32_t end_from_read(void *context, nros_safety_message *message) {
    end_subscriber();
    return read_junk(context, message);
}

static void end_from_event(void *context, const nros_safety_event *event) {
    (void)context;
    (void)event;
    end_subscriber();
}

static void end_from_sample(void *context, const nros_safety_sample *sample) {
    (void)context;
    (void)sample;
    end_subscriber();
}

static void ignore_sample(void *context, const nros_safety_sample *sample) {
    (void)context;
    (void)sample;
}

static void a_subscriber_ends_in_its_callbacks(void) {
    const nros_safety_subscriber_config in_read = {.transport.read = end_from_read};
    const nros_safety_subscriber_config in_event = {.transport.read = read_junk,
                                                    .on_event = end_from_event};
    nros_safety_sample sample;
    nros_safety_health health = {0, 0};
    size_t count = 0;

    in = new_inbox(in_read);
    GIVES(nros_safety_subscriber_take_validated(&in->subscriber, &sample), CLOSED);
    CHECK(in == NULL);
    in = new_inbox(in_read);
    GIVES(nros_safety_subscriber_dispatch(&in->subscriber, 5, ignore_sample, NULL, NULL, NULL),
          CLOSED);
    CHECK(in == NULL);

    in = new_inbox(in_event);
    OK(deliver_junk(in));
    CHECK(in == NULL);
    in = new_inbox(in_event);
    OK(nros_safety_subscriber_take_validated(&in->subscriber, &sample));
    CHECK(in == NULL && sample.verdict.status == NROS_SAFETY_STATUS_HEADER_TOO_SHORT);
    in = new_inbox(in_event);
    OK(nros_safety_subscriber_dispatch(&in->subscriber, 5, ignore_sample, NULL, NULL, NULL));
    CHECK(in == NULL);

    /* A timeout makes two events, and the second must not come. */
    in = new_inbox(
        (nros_safety_subscriber_config){.on_event = end_from_event, .watchdog.timeout_ns = 1});
    nros_safety_result result = NROS_SAFETY_OK;
    while (in != NULL && result == NROS_SAFETY_OK) {
        result = nros_safety_subscriber_health(&in->subscriber, &health);
    }
    CHECK(in == NULL && result == NROS_SAFETY_OK &&
          health.liveness == NROS_SAFETY_LIVENESS_NEVER_SPOKE);

    in = new_inbox((nros_safety_subscriber_config){.transport.read = read_junk});
    OK(nros_safety_subscriber_dispatch(&in->subscriber, 5, end_from_sample, NULL, &count, NULL));
    CHECK(in == NULL && count <= 1);
}

static int32_t count_close(void *context) {
    (void)context;
    seen.closes++;
    return 0;
}

static void end_publisher(outbox *out) {
    seen.result = nros_safety_end(&out->publisher);
    nros_safety_end(&out->worker);
    spoil_and_free(out, sizeof *out);
}

static int32_t end_from_write(void *out, const nros_safety_message *message) {
    (void)message;
    end_publisher(out);
    return 0;
}

static void a_publisher_ends_in_its_write(void) {
    memset(&seen, 0, sizeof seen);
    OK(publish_nothing(new_outbox((nros_safety_publisher_config){.transport.write = end_from_write,
                                                                 .transport.close = count_close})));
    CHECK(seen.result == NROS_SAFETY_OK && seen.closes == 1);
}

static int32_t fail_at_gate(void *context, const nros_safety_message *message) {
    (void)context;
    (void)message;
    gate_pass(&held);
    return -1;
}

static void end_publisher_at_first_failure(void *out, const nros_safety_failure *failure) {
    (void)failure;
    if (seen.failures++ == 0) {
        end_publisher(out);
        sem_post(&has_ended);
    }
}

static void end_worker_at_first_failure(void *context, const nros_safety_failure *failure) {
    outbox *out = context;
    (void)failure;
    if (seen.failures++ == 0) {
        seen.result = nros_safety_end(&out->worker);
        memset(&out->worker, 0xa5, sizeof out->worker);
        sem_post(&has_ended);
    }
}

/* The end itself must report the two messages that are still queued. */
static outbox *fail_three_times(void (*on_failure)(void *, const nros_safety_failure *)) {
    memset(&seen, 0, sizeof seen);
    outbox *out = new_outbox((nros_safety_publisher_config){.transport.write = fail_at_gate,
                                                            .transport.close = count_close});
    add_worker(out, on_failure);
    for (int index = 0; index < 3; index++) {
        OK(nros_safety_worker_enqueue(&out->worker, NULL, 0));
    }
    OK(nros_safety_worker_start(&out->worker));
    gate_open(&held);
    sem_wait(&has_ended);
    CHECK(seen.result == NROS_SAFETY_OK && seen.failures == 3);
    return out;
}

static void a_worker_ends_in_its_failure_callback(void) {
    fail_three_times(end_publisher_at_first_failure);
    CHECK(seen.closes == 1);
    outbox *out = fail_three_times(end_worker_at_first_failure);
    gate_open(&held);
    GIVES(publish_nothing(out), TRANSPORT_FAILED);
    end_outbox(out);
}

static int32_t end_from_workers_write(void *out, const nros_safety_message *message) {
    (void)message;
    gate_pass(&held);
    end_publisher(out);
    sem_post(&has_ended);
    return -1;
}

static void count_abandoned(void *context, const nros_safety_failure *failure) {
    (void)context;
    seen.failures += failure->result == NROS_SAFETY_ABANDONED;
}

static void a_worker_ends_in_mid_write(void) {
    memset(&seen, 0, sizeof seen);
    outbox *out = new_outbox((nros_safety_publisher_config){
        .transport.write = end_from_workers_write, .transport.close = count_close});
    add_worker(out, count_abandoned);
    for (int index = 0; index < 3; index++) {
        OK(nros_safety_worker_enqueue(&out->worker, NULL, 0));
    }
    OK(nros_safety_worker_start(&out->worker));
    gate_open(&held);
    sem_wait(&has_ended);
    CHECK(seen.result == NROS_SAFETY_OK && seen.failures == 2 && seen.closes == 1);
}

static void only_what_can_end_is_ended(void) {
    nros_safety_frame_sender sender = {{0}};
    GIVES(nros_safety_end(NULL), NULL_POINTER);
    GIVES(nros_safety_end(&sender), NOT_INITIALIZED);
    OK(nros_safety_frame_sender_init(&sender, &(nros_safety_frame_config){0}));
    GIVES(nros_safety_end(&sender), WRONG_TYPE);
}

static void end_from_alert(void *monitor, const nros_safety_alert *alert) {
    (void)alert;
    gate_pass(&held);
    seen.result = nros_safety_end(&in->subscriber);
    seen.result |= nros_safety_end(monitor);
    spoil_and_free(monitor, sizeof(nros_safety_monitor_thread));
    spoil_and_free(in, sizeof *in);
    sem_post(&has_ended);
}

static void a_monitor_ends_in_its_alert(void) {
    const nros_safety_rate_config rates = alert_on_junk();
    nros_safety_monitor_thread *monitor = malloc(sizeof *monitor);
    in = new_inbox((nros_safety_subscriber_config){0});
    OK(nros_safety_monitor_thread_init(monitor, &in->subscriber, &rates, end_from_alert, monitor));
    OK(deliver_junk(in));
    gate_open(&held);
    sem_wait(&has_ended);
    OK(seen.result);
}

void test_ending(void) {
    sem_init(&has_ended, 0, 0);
    gate_init(&held);
    a_subscriber_ends_in_its_callbacks();
    a_publisher_ends_in_its_write();
    a_worker_ends_in_its_failure_callback();
    a_worker_ends_in_mid_write();
    only_what_can_end_is_ended();
    a_monitor_ends_in_its_alert();
}
