/* An 8-byte CAN frame under AUTOSAR profile 11, with the state machine judging the channel. */
#include <nros_safety.h>
#include <stdio.h>

int main(void) {
    /* The CRC goes into byte 0 and the counter into the low half of byte 1. */
    const nros_safety_autosar_config config = {
        .profile = NROS_SAFETY_PROFILE_11, .data_id = 0x123, .max_len = 8, .max_delta_counter = 3};
    nros_safety_autosar_sender tx;
    nros_safety_autosar_receiver rx;
    nros_safety_state_machine machine;
    if (nros_safety_autosar_sender_init(&tx, &config) != NROS_SAFETY_OK ||
        nros_safety_autosar_receiver_init(&rx, &config) != NROS_SAFETY_OK ||
        nros_safety_state_machine_init(&machine, NULL) != NROS_SAFETY_OK) {
        return 1;
    }
    printf("Hamming distance: %u\n",
           (unsigned)nros_safety_autosar_hamming_distance(config.profile, 8));

    int used = 0;
    for (uint8_t cycle = 0; cycle < 12; cycle++) {
        uint8_t frame[8] = {0, 0, (uint8_t)(5 * cycle)}; /* byte 2 is the wheel speed */
        nros_safety_autosar_protect(&tx, frame, sizeof frame);
        if (cycle == 5 || cycle == 6) {
            frame[2] ^= 0x80; /* noise on the bus */
        }

        nros_safety_verdict verdict;
        nros_safety_channel_state state;
        nros_safety_autosar_validate(&rx, frame, sizeof frame, &verdict);
        nros_safety_state_machine_step(&machine, &verdict, &state);
        printf("%02x %02x %02x  %-12s  %-7s", frame[0], frame[1], frame[2],
               nros_safety_status_name(verdict.status), nros_safety_channel_state_name(state));
        if (nros_safety_verdict_is_usable(&verdict) && state == NROS_SAFETY_CHANNEL_VALID) {
            printf("  speed %d", frame[2]);
            used++;
        }
        printf("\n");
    }
    return used == 3 ? 0 : 1;
}
