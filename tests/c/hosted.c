#include "hosted.h"

static const nros_safety_frame_config channel = {0};
static const uint8_t junk_bytes[3] = {1, 2, 3};
const nros_safety_message junk = {.data = junk_bytes, .len = sizeof junk_bytes};

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
    }
}

void gate_init(gate *self) {
    sem_init(&self->reached, 0, 0);
    sem_init(&self->opened, 0, 0);
}

void gate_pass(gate *self) {
    sem_post(&self->reached);
    wait_for(&self->opened);
}

void gate_await(gate *self) { wait_for(&self->reached); }

void gate_open(gate *self) { sem_post(&self->opened); }

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (memory == NULL) {
        abort();
    }
    return memory;
}

inbox *new_inbox(nros_safety_subscriber_config config) {
    inbox *in = allocate(sizeof *in);
    OK(nros_safety_frame_receiver_init(&in->receiver, &channel));
    OK(nros_safety_frame_subscriber_init(&in->subscriber, &in->receiver, &config));
    return in;
}

outbox *new_outbox(nros_safety_publisher_config config) {
    outbox *out = allocate(sizeof *out);
    memset(&out->worker, 0, sizeof out->worker);
    config.buffer = out->buffer;
    config.buffer_len = sizeof out->buffer;
    config.transport.context = out;
    OK(nros_safety_frame_sender_init(&out->sender, &channel));
    OK(nros_safety_frame_publisher_init(&out->publisher, &out->sender, &config));
    return out;
}

void add_worker(outbox *out, void (*on_failure)(void *, const nros_safety_failure *)) {
    const nros_safety_worker_config config = {
        .max_len = 8, .on_failure = on_failure, .context = out};
    OK(nros_safety_worker_init(&out->worker, &out->publisher, &config));
}

void end_inbox(inbox *in) {
    OK(nros_safety_end(&in->subscriber));
    free(in);
}

void end_outbox(outbox *out) {
    OK(nros_safety_end(&out->publisher));
    nros_safety_end(&out->worker);
    free(out);
}

nros_safety_result deliver_junk(inbox *in) {
    nros_safety_sample sample;
    return nros_safety_subscriber_deliver(&in->subscriber, &junk, &sample);
}

nros_safety_result publish_nothing(outbox *out) {
    return nros_safety_publisher_publish(&out->publisher, NULL, 0, NULL);
}

int32_t read_junk(void *context, nros_safety_message *message) {
    (void)context;
    *message = junk;
    return 1;
}

int32_t write_nowhere(void *context, const nros_safety_message *message) {
    (void)context;
    (void)message;
    return 0;
}

void ignore_failure(void *context, const nros_safety_failure *failure) {
    (void)context;
    (void)failure;
}

void deliver_after_gap(inbox *in, nros_safety_frame_sender *sender) {
    uint8_t frame[NROS_SAFETY_FRAME_HEADER_LEN];
    const nros_safety_message message = {.data = frame, .len = sizeof frame};
    nros_safety_sample sample;
    nros_safety_frame_protect(sender, frame, sizeof frame, nros_safety_now_ns());
    nros_safety_frame_protect(sender, frame, sizeof frame, nros_safety_now_ns());
    nros_safety_subscriber_deliver(&in->subscriber, &message, &sample);
}

bool gaps_add_up(const nros_safety_snapshot *snapshot) {
    const uint64_t gaps = snapshot->counts[NROS_SAFETY_STATUS_SEQUENCE_GAP];
    /* A frame that went stale while its thread was off the processor widens the next gap. */
    const uint64_t stale = snapshot->counts[NROS_SAFETY_STATUS_STALE_SAMPLE];
    return snapshot->lost >= gaps && snapshot->lost <= gaps + 2 * stale;
}

nros_safety_rate_config alert_on_junk(void) {
    nros_safety_rate_config rates = {.interval_ns = 1000000};
    rates.thresholds_millihertz[NROS_SAFETY_STATUS_HEADER_TOO_SHORT] = 1;
    return rates;
}

pthread_t spawn(void *(*run)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) != 0) {
        abort();
    }
    return thread;
}

static void *boxed(nros_safety_result result) {
    return memcpy(allocate(sizeof result), &result, sizeof result);
}

void *run_deliver_junk(void *in) { return boxed(deliver_junk(in)); }

void *run_take(void *in) {
    nros_safety_sample sample;
    return boxed(nros_safety_subscriber_take_validated(&((inbox *)in)->subscriber, &sample));
}

void *run_publish(void *out) { return boxed(publish_nothing(out)); }

nros_safety_result result_of(pthread_t thread) {
    void *box = NULL;
    pthread_join(thread, &box);
    const nros_safety_result result = *(nros_safety_result *)box;
    free(box);
    return result;
}
