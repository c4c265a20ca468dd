/* An 8-byte CAN frame under AUTOSAR profile 11, on a channel with a watchdog and a state machine.
 */
#include <nros_safety.h>
#include <stdio.h>

#define MS INT64_C(1000000)

/* The description is constant. The CRC goes into byte 0, and the counter into half of byte 1. */
static const nros_safety_autosar_config wheel = {
    .profile = NROS_SAFETY_PROFILE_11, .data_id = 0x123, .max_len = 8, .max_delta_counter = 3};
static const nros_safety_state_machine_config default_limits = {0};
static const nros_safety_supervision watch = {.watchdog = {.timeout_ns = 50 * MS},
                                              .state_machine = &default_limits};

int main(void) {
    nros_safety_channel channel;
    if (nros_safety_autosar_channel_init(&channel, &wheel, &watch, 0) != NROS_SAFETY_OK) {
        return 1;
    }
    printf("Hamming distance: %u\n",
           (unsigned)nros_safety_autosar_hamming_distance(wheel.profile, 8));

    int used = 0;
    for (uint8_t cycle = 0; cycle < 12; cycle++) {
        const int64_t now_ns = 10 * MS * cycle;
        uint8_t frame[8] = {0, 0, (uint8_t)(5 * cycle)}; /* byte 2 is the wheel speed */
        nros_safety_channel_send(&channel, frame, sizeof frame, NULL, now_ns);
        if (cycle == 5 || cycle == 6) {
            frame[2] ^= 0x80; /* noise on the bus */
        }

        const nros_safety_message message = {frame, sizeof frame, NULL, 0};
        nros_safety_sample sample;
        nros_safety_channel_receive(&channel, &message, now_ns, now_ns, &sample);
        printf("%02x %02x %02x  ", frame[0], frame[1], frame[2]);
        if (sample.payload != NULL) {
            printf("speed %d\n", sample.payload[2]);
            used++;
        } else {
            char why[NROS_SAFETY_SENTENCE_CAPACITY];
            nros_safety_sample_explain(&sample, why, sizeof why, NULL);
            printf("%s\n", why);
        }
    }
    return used == 3 ? 0 : 1;
}
