/* Prints the verdict of each message from a middleware, and at the end the snapshot. -h lists the
 * options. */
#include "link.h"
#include "options.h"
#include <inttypes.h>
#include <stdio.h>

enum { SENDERS = 16 };

static options chosen;
static uint64_t usable_bytes = 0;

static void print_sample(void *context, const nros_safety_sample *sample) {
    (void)context;
    usable_bytes += sample->payload_len;
    if (!chosen.quiet && nros_safety_verdict_is_valid(&sample->verdict)) {
        printf("#%" PRIu64 " ok: %zu bytes%s\n", sample->verdict.counter, sample->payload_len,
               sample->verdict.crc_valid == 1 ? "" : ", without a CRC");
    }
}

static void print_event(void *context, const nros_safety_event *event) {
    (void)context;
    printf("#%" PRIu64 " %s\n", event->counter, event->text);
}

static void init_subscriber(nros_safety_subscriber *subscriber, nros_safety_transport transport) {
    static nros_safety_source sources[SENDERS];
    const uint64_t max_age_ns = chosen.max_age_ms * MS;
    const nros_safety_subscriber_config config = {.topic = "brake",
                                                  .transport = transport,
                                                  .on_event = print_event,
                                                  .watchdog.timeout_ns = chosen.timeout_ms * MS};
    if (chosen.format == FRAME) {
        static nros_safety_frame_receiver receiver;
        const nros_safety_frame_config channel = {.data_id = DATA_ID,
                                                  .any_source = true,
                                                  .max_age_ns = max_age_ns,
                                                  .sources = sources,
                                                  .source_capacity = SENDERS};
        must(nros_safety_frame_receiver_init(&receiver, &channel));
        must(nros_safety_frame_subscriber_init(subscriber, &receiver, &config));
    } else if (chosen.format == ATTACHMENT) {
        static nros_safety_attachment_receiver receiver;
        const nros_safety_attachment_config channel = {.accept_unprotected =
                                                           chosen.accept_unprotected,
                                                       .max_age_ns = max_age_ns,
                                                       .sources = sources,
                                                       .source_capacity = SENDERS};
        must(nros_safety_attachment_receiver_init(&receiver, &channel));
        must(nros_safety_attachment_subscriber_init(subscriber, &receiver, &config));
    } else {
        static nros_safety_autosar_receiver receiver;
        const nros_safety_autosar_config channel = {
            .profile = NROS_SAFETY_PROFILE_07, .data_id = DATA_ID, .max_delta_counter = 10};
        must(nros_safety_autosar_receiver_init(&receiver, &channel));
        must(nros_safety_autosar_subscriber_init(subscriber, &receiver, &config));
    }
}

static uint64_t messages_in(const nros_safety_snapshot *snapshot) {
    uint64_t statuses = 0;
    for (size_t status = 0; status < NROS_SAFETY_STATUS_SLOTS; status++) {
        statuses += snapshot->counts[status];
    }
    return statuses - snapshot->counts[NROS_SAFETY_STATUS_TIMEOUT] -
           snapshot->counts[NROS_SAFETY_STATUS_TRANSPORT_ERROR];
}

int main(int argc, char **argv) {
    chosen = parse_options(argc, argv);
    nros_safety_subscriber subscriber;
    if (chosen.by_callback) {
        init_subscriber(&subscriber, (nros_safety_transport){0});
        link_listen(chosen.channel, &subscriber, print_sample);
    } else {
        init_subscriber(&subscriber, link_open_reader(chosen.channel));
    }
    printf("listening on %s\n", chosen.channel);

    nros_safety_snapshot snapshot = {0};
    while (messages_in(&snapshot) < chosen.count && !interrupted()) {
        size_t taken = 0;
        if (chosen.by_callback) {
            nros_safety_health health;
            must(nros_safety_subscriber_health(&subscriber, &health));
        } else {
            const uint64_t left = chosen.count - messages_in(&snapshot);
            int32_t transport_error = 0;
            const nros_safety_result result =
                nros_safety_subscriber_dispatch(&subscriber, left < 1000 ? (size_t)left : 1000,
                                                print_sample, NULL, &taken, &transport_error);
            if (result == NROS_SAFETY_TRANSPORT_FAILED) {
                link_explain(transport_error);
            } else {
                must(result);
            }
        }
        if (taken == 0) {
            sleep_us(200);
        }
        must(nros_safety_subscriber_snapshot(&subscriber, &snapshot));
    }
    link_close();

    char json[4096];
    must(nros_safety_subscriber_snapshot(&subscriber, &snapshot));
    must(nros_safety_snapshot_to_json(&snapshot, json, sizeof json, NULL));
    printf("used %" PRIu64 " bytes\n%s\n", usable_bytes, json);
    return 0;
}
