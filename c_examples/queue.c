/* The queue and user data, which a build without NROS_SAFETY_E2E has too. */
#include <nros_safety.h>
#include <stdio.h>

enum { DEPTH = 2 };

int main(void) {
    static uint64_t storage[NROS_SAFETY_QUEUE_WORDS(DEPTH, NROS_SAFETY_USER_DATA_WIRE_LEN)];
    nros_safety_queue queue;
    uint8_t wire[NROS_SAFETY_USER_DATA_WIRE_LEN];
    nros_safety_queue_init(&queue, storage, sizeof storage, DEPTH, sizeof wire);

    nros_safety_user_data user_data;
    for (uint8_t gear = 1; gear <= 3; gear++) {
        nros_safety_user_data_set(&user_data, &gear, 1);
        nros_safety_user_data_to_wire(&user_data, wire, sizeof wire);
        const nros_safety_result pushed = nros_safety_queue_push(&queue, wire, sizeof wire);
        printf("push gear %d: %s\n", gear, nros_safety_result_name(pushed));
    }

    int popped = 0;
    size_t len = 0;
    while (nros_safety_queue_pop(&queue, wire, sizeof wire, &len) == NROS_SAFETY_OK &&
           nros_safety_user_data_from_wire(&user_data, wire, len) == NROS_SAFETY_OK) {
        printf("pop gear %d\n", user_data.data[0]);
        popped++;
    }
    return popped == DEPTH ? 0 : 1;
}
