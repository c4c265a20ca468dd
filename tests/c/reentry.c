/* Calls on an object that is already in use: by the caller's own callback, or by a worker. */
#include "hosted.h"

static inbox *in;
static outbox *out;
static nros_safety_sample sample;
static unsigned calls;

static void call_with_the_same_sample(void) {
    nros_safety_subscriber *own = &in->subscriber;
    GIVES(nros_safety_subscriber_deliver(own, &junk, &sample), BUSY);
    GIVES(nros_safety_subscriber_deliver_at(own, &junk, 0, &sample), BUSY);
    GIVES(nros_safety_subscriber_no_new_data(own, &sample), BUSY);
    GIVES(nros_safety_subscriber_take_validated(own, &sample), BUSY);
    calls++;
}

static void reenter_from_event(void *context, const nros_safety_event *event) {
    nros_safety_snapshot snapshot;
    (void)context;
    (void)event;
    call_with_the_same_sample();
    GIVES(deliver_junk(in), BUSY);
    OK(nros_safety_subscriber_snapshot(&in->subscriber, &snapshot));
}

static int32_t reenter_from_read(void *context, nros_safety_message *message) {
    GIVES(nros_safety_subscriber_take_validated(&in->subscriber, &sample), BUSY);
    calls++;
    return read_junk(context, message);
}

static bool sample_is_of_junk(void) {
    return sample.verdict.status == NROS_SAFETY_STATUS_HEADER_TOO_SHORT &&
           sample.message.data == junk.data && sample.message.len == junk.len;
}

static void a_callback_cannot_spoil_the_sample(void) {
    in = new_inbox((nros_safety_subscriber_config){.transport.read = reenter_from_read,
                                                   .on_event = reenter_from_event});
    OK(nros_safety_subscriber_deliver(&in->subscriber, &junk, &sample));
    CHECK(calls == 1 && sample_is_of_junk());
    OK(nros_safety_subscriber_take_validated(&in->subscriber, &sample));
    CHECK(calls == 3 && sample_is_of_junk());
    end_inbox(in);
}

static int64_t reenter_from_clock(void *context) {
    nros_safety_worker_stats stats;
    (void)context;
    OK(nros_safety_worker_get_stats(&out->worker, &stats));
    GIVES(nros_safety_worker_enqueue(&out->worker, NULL, 0), BUSY);
    GIVES(nros_safety_worker_destroy(&out->worker), BUSY);
    calls++;
    return 1;
}

static void a_workers_clock_may_call_it(void) {
    out = new_outbox((nros_safety_publisher_config){.transport.write = write_nowhere,
                                                    .clock.now_ns = reenter_from_clock});
    add_worker(out, ignore_failure);
    calls = 0;
    OK(nros_safety_worker_enqueue(&out->worker, NULL, 0));
    end_outbox(out);
    CHECK(calls == 1);
}

static void a_workers_publisher_is_not_initialized_again(void) {
    const nros_safety_publisher_config config = {.transport.write = write_nowhere};
    const uint8_t gid[NROS_SAFETY_GID_LEN] = {1};
    nros_safety_attachment_sender other;
    OK(nros_safety_attachment_sender_init(&other, gid));
    out = new_outbox(config);
    add_worker(out, ignore_failure);
    GIVES(nros_safety_frame_publisher_init(&out->publisher, &out->sender, &config), IN_USE);
    OK(nros_safety_worker_stop(&out->worker));
    GIVES(nros_safety_attachment_publisher_init(&out->publisher, &other, &config), IN_USE);
    GIVES(publish_nothing(out), IN_USE);
    OK(nros_safety_worker_destroy(&out->worker));
    OK(nros_safety_attachment_publisher_init(&out->publisher, &other, &config));
    OK(publish_nothing(out));
    end_outbox(out);
}

void test_reentry(void) {
    a_callback_cannot_spoil_the_sample();
    a_workers_clock_may_call_it();
    a_workers_publisher_is_not_initialized_again();
}
