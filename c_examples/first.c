#include <nros_safety.h>
#include <stdio.h>

int main(void) {
    const nros_safety_frame_config config = {.data_id = 1, .source_id = 2, .max_age_ns = 50000000};
    nros_safety_frame_sender tx;
    nros_safety_frame_receiver rx;
    if (nros_safety_frame_sender_init(&tx, &config) != NROS_SAFETY_OK ||
        nros_safety_frame_receiver_init(&rx, &config) != NROS_SAFETY_OK) {
        return 1;
    }

    uint8_t frame[NROS_SAFETY_FRAME_HEADER_LEN + 1] = {0};
    frame[NROS_SAFETY_FRAME_HEADER_LEN] = 80; /* the payload: brake at 80% */
    const int64_t now_ns = nros_safety_now_ns();
    nros_safety_frame_protect(&tx, frame, sizeof frame, now_ns);

    for (int copy = 0; copy < 2; copy++) { /* the channel delivers it twice */
        nros_safety_verdict verdict;
        nros_safety_frame_validate(&rx, frame, sizeof frame, now_ns, &verdict);
        if (nros_safety_verdict_is_usable(&verdict)) {
            printf("brake at %d%%\n", frame[verdict.payload_offset]);
        } else {
            char why[NROS_SAFETY_SENTENCE_CAPACITY];
            nros_safety_verdict_explain(&verdict, why, sizeof why, NULL);
            printf("refused: %s\n", why);
        }
    }
    return 0;
}
