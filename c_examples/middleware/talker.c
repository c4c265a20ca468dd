/* Publishes protected messages over a middleware. -h lists the options. */
#include "link.h"
#include "options.h"
#include <inttypes.h>
#include <stdio.h>

static uint8_t payload[LONGEST_PAYLOAD];
static uint8_t buffer[LONGEST_HEADER + LONGEST_PAYLOAD];

static void init_publisher(nros_safety_publisher *publisher, const options *chosen) {
    const nros_safety_publisher_config config = {.transport = link_open_writer(chosen->channel),
                                                 .buffer = buffer,
                                                 .buffer_len = sizeof buffer};
    if (chosen->format == FRAME) {
        static nros_safety_frame_sender sender;
        const nros_safety_frame_config channel = {.data_id = DATA_ID,
                                                  .source_id = chosen->source_id};
        must(nros_safety_frame_sender_init(&sender, &channel));
        must(nros_safety_frame_publisher_init(publisher, &sender, &config));
    } else if (chosen->format == ATTACHMENT) {
        static nros_safety_attachment_sender sender;
        uint8_t gid[NROS_SAFETY_GID_LEN];
        link_make_gid(gid);
        must(nros_safety_attachment_sender_init(&sender, gid));
        must(nros_safety_attachment_publisher_init(publisher, &sender, &config));
    } else {
        static nros_safety_autosar_sender sender;
        const nros_safety_autosar_config channel = {.profile = NROS_SAFETY_PROFILE_07,
                                                    .data_id = DATA_ID};
        must(nros_safety_autosar_sender_init(&sender, &channel));
        must(nros_safety_autosar_publisher_init(publisher, &sender, &config));
    }
}

/* Every length up to 1,500 in turn, and now and then one of about 64 KiB or 1 MiB. */
static size_t mixed_len(uint64_t index) {
    const size_t less = (size_t)(index / 2500 % 4);
    return index % 2500 == 1  ? LONGEST_PAYLOAD - less
           : index % 250 == 2 ? 65538 - less
                              : (size_t)(index % 1501);
}

int main(int argc, char **argv) {
    const options chosen = parse_options(argc, argv);
    for (size_t index = 0; index < sizeof payload; index++) {
        payload[index] = (uint8_t)(index * 2654435761U >> 24);
    }
    nros_safety_publisher publisher;
    init_publisher(&publisher, &chosen);

    uint64_t sent = 0;
    uint64_t bytes = 0;
    for (; sent < chosen.count && !interrupted(); sent++) {
        const size_t len = chosen.mixed_sizes ? mixed_len(sent) : 8;
        nros_safety_receipt receipt;
        payload[0] = (uint8_t)sent;
        const nros_safety_result result =
            nros_safety_publisher_publish(&publisher, payload, len, &receipt);
        must_succeed(receipt.transport_error, "write");
        must(result);
        bytes += len;
        if (chosen.period_us != 0) {
            sleep_us(chosen.period_us);
        }
    }

    int32_t transport_error = 0;
    nros_safety_publisher_close(&publisher, &transport_error);
    must_succeed(transport_error, "deliver the last messages");
    link_close();
    printf("sent %" PRIu64 " messages, %" PRIu64 " bytes\n", sent, bytes);
    return 0;
}
