/* A stream of brake commands crosses a channel that does everything wrong. Time is simulated. */
#include <nros_safety.h>
#include <stdio.h>
#include <stdlib.h>

#define MS INT64_C(1000000)

typedef struct {
    uint8_t bytes[NROS_SAFETY_FRAME_HEADER_LEN + 1];
} frame;

static const nros_safety_frame_config brake = {.data_id = 1, .source_id = 2, .max_age_ns = 50 * MS};
static nros_safety_frame_receiver receiver;
static int64_t now_ns = 0;
static int surprises = 0;

static void must(nros_safety_result result) {
    if (result != NROS_SAFETY_OK) {
        fprintf(stderr, "%s\n", nros_safety_result_meaning(result));
        exit(1);
    }
}

/* The next command, 10 ms after the last. */
static frame next_from(nros_safety_frame_sender *sender) {
    frame message = {{0}};
    message.bytes[NROS_SAFETY_FRAME_HEADER_LEN] = 80;
    now_ns += 10 * MS;
    must(nros_safety_frame_protect(sender, message.bytes, sizeof message.bytes, now_ns));
    return message;
}

static frame from_stranger(uint16_t data_id, uint16_t source_id) {
    const nros_safety_frame_config config = {.data_id = data_id, .source_id = source_id};
    nros_safety_frame_sender stranger;
    must(nros_safety_frame_sender_init(&stranger, &config));
    return next_from(&stranger);
}

static void deliver(const char *treatment, frame message, nros_safety_status foreseen) {
    nros_safety_verdict verdict;
    char why[NROS_SAFETY_SENTENCE_CAPACITY];
    must(nros_safety_frame_validate(&receiver, message.bytes, sizeof message.bytes, now_ns,
                                    &verdict));
    must(nros_safety_verdict_explain(&verdict, why, sizeof why, NULL));
    printf("%7u  %-24s  %-6s  %s\n", (unsigned)verdict.counter, treatment,
           nros_safety_verdict_is_usable(&verdict) ? "yes" : "no", why);
    surprises += verdict.status != foreseen;
}

int main(void) {
    nros_safety_frame_sender sender;
    must(nros_safety_frame_sender_init(&sender, &brake));
    must(nros_safety_frame_receiver_init(&receiver, &brake));
    printf("%7s  %-24s  %-6s  %s\n", "counter", "what the channel did", "usable", "status");

    frame message = next_from(&sender);
    deliver("nothing", message, NROS_SAFETY_STATUS_OK);
    deliver("repeated it", message, NROS_SAFETY_STATUS_DUPLICATE);

    message = next_from(&sender);
    message.bytes[NROS_SAFETY_FRAME_HEADER_LEN] ^= 0x40;
    deliver("flipped a bit", message, NROS_SAFETY_STATUS_CRC_FAILURE);
    deliver("nothing", next_from(&sender), NROS_SAFETY_STATUS_SEQUENCE_GAP);

    next_from(&sender);
    next_from(&sender);
    deliver("dropped the two before", next_from(&sender), NROS_SAFETY_STATUS_SEQUENCE_GAP);

    message = next_from(&sender);
    deliver("let it overtake", next_from(&sender), NROS_SAFETY_STATUS_SEQUENCE_GAP);
    deliver("let it be overtaken", message, NROS_SAFETY_STATUS_OUT_OF_ORDER);

    deliver("misrouted another topic", from_stranger(9, 2), NROS_SAFETY_STATUS_WRONG_DATA_ID);
    deliver("misrouted another sender", from_stranger(1, 7), NROS_SAFETY_STATUS_WRONG_SOURCE);

    message = next_from(&sender);
    now_ns += 80 * MS;
    deliver("delayed it by 80 ms", message, NROS_SAFETY_STATUS_STALE_SAMPLE);

    message = next_from(&sender);
    must(nros_safety_frame_sender_init(&sender, &brake));
    deliver("restarted the sender", next_from(&sender), NROS_SAFETY_STATUS_RESTARTED);
    deliver("kept it from before that", message, NROS_SAFETY_STATUS_OUT_OF_ORDER);
    deliver("nothing", next_from(&sender), NROS_SAFETY_STATUS_OK);

    return surprises == 0 ? 0 : 1;
}
