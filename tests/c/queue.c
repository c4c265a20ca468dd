#include "check.h"

enum { DEPTH = 3, MAX_LEN = 5 };

static const uint8_t text[] = "brakes";
static uint64_t storage[NROS_SAFETY_QUEUE_WORDS(DEPTH, MAX_LEN)];
static nros_safety_queue queue;

static void copying(void) {
    uint8_t buffer[MAX_LEN];
    size_t len = 9;
    nros_safety_queue_stats stats;
    GIVES(nros_safety_queue_pop(&queue, buffer, sizeof buffer, &len), QUEUE_EMPTY);
    GIVES(nros_safety_queue_push(&queue, text, 6), MESSAGE_TOO_LARGE);
    GIVES(nros_safety_queue_push(&queue, text, SIZE_MAX), MESSAGE_TOO_LARGE);
    OK(nros_safety_queue_push(&queue, text, 5));
    OK(nros_safety_queue_push(&queue, NULL, 0));
    OK(nros_safety_queue_push(&queue, text, 1));
    GIVES(nros_safety_queue_push(&queue, text, 1), QUEUE_FULL);

    GIVES(nros_safety_queue_pop(&queue, buffer, 4, &len), BUFFER_TOO_SMALL);
    CHECK(len == 5);
    OK(nros_safety_queue_pop(&queue, buffer, 5, &len));
    CHECK(len == 5 && memcmp(buffer, text, 5) == 0);
    OK(nros_safety_queue_pop(&queue, NULL, 0, &len));
    OK(nros_safety_queue_get_stats(&queue, &stats));
    CHECK(stats.depth == DEPTH && stats.len == 1 && stats.high_water_mark == 3 &&
          stats.refused == 3);
}

static void lending(void) {
    uint8_t *room = NULL;
    const uint8_t *data = NULL;
    size_t len = 0;
    GIVES(nros_safety_queue_commit(&queue, 0), NOT_RESERVED);
    OK(nros_safety_queue_reserve(&queue, 4, &room));
    memcpy(room, text, 4);
    GIVES(nros_safety_queue_peek(&queue, &data, &len), QUEUE_EMPTY);
    GIVES(nros_safety_queue_commit(&queue, 5), MESSAGE_TOO_LARGE);
    OK(nros_safety_queue_commit(&queue, 3));
    GIVES(nros_safety_queue_commit(&queue, 3), NOT_RESERVED);
    OK(nros_safety_queue_reserve(&queue, 4, &room));
    OK(nros_safety_queue_push(&queue, text, 1));
    GIVES(nros_safety_queue_commit(&queue, 1), NOT_RESERVED);

    GIVES(nros_safety_queue_release(&queue), NOT_PEEKED);
    OK(nros_safety_queue_peek(&queue, &data, &len));
    CHECK(len == 3 && memcmp(data, text, 3) == 0 && (uintptr_t)data % 8 == 0);
    OK(nros_safety_queue_release(&queue));
    GIVES(nros_safety_queue_release(&queue), NOT_PEEKED);
}

static void batches(void) {
    const nros_safety_bytes messages[] = {{text, 1}, {text + 1, 2}, {text, 5}, {text, 1}};
    const nros_safety_bytes broken[] = {{NULL, 1}};
    uint8_t buffer[4][2];
    size_t lens[4];
    size_t count = 0;
    GIVES(nros_safety_queue_pop_batch(&queue, buffer[0], 2, lens, 4, &count), QUEUE_EMPTY);
    GIVES(nros_safety_queue_push_batch(&queue, broken, 1, &count), NULL_POINTER);
    GIVES(nros_safety_queue_push_batch(&queue, messages, COUNT(messages), &count), QUEUE_FULL);
    CHECK(count == 3);
    OK(nros_safety_queue_pop_batch(&queue, buffer[0], 2, lens, 4, &count));
    CHECK(count == 2 && lens[0] == 1 && lens[1] == 2 && buffer[0][0] == 'b' && buffer[1][1] == 'a');
    GIVES(nros_safety_queue_pop_batch(&queue, buffer[0], 2, lens, 4, &count), BUFFER_TOO_SMALL);
    GIVES(nros_safety_queue_pop_batch(&queue, buffer[0], SIZE_MAX, lens, 4, &count), BAD_ARGUMENT);
}

void test_queue(void) {
    void (*const tests[])(void) = {copying, lending, batches};
    GIVES(nros_safety_queue_push(&queue, text, 1), NOT_INITIALIZED);
    GIVES(nros_safety_queue_init(&queue, storage, sizeof storage - 1, DEPTH, MAX_LEN),
          BUFFER_TOO_SMALL);
    GIVES(nros_safety_queue_init(&queue, NULL, sizeof storage, DEPTH, MAX_LEN), NULL_POINTER);
    for (size_t index = 0; index < COUNT(tests); index++) {
        OK(nros_safety_queue_init(&queue, storage, sizeof storage, DEPTH, MAX_LEN));
        tests[index]();
    }
    nros_safety_queue copy = queue;
    GIVES(nros_safety_queue_push(&copy, text, 1), STATE_MOVED);
}
