/* Each misuse has its own result, and changes nothing. */
#include "check.h"

static const nros_safety_frame_config good = {.data_id = 1};
static nros_safety_frame_sender tx;
static nros_safety_frame_receiver rx;
static uint8_t frame[20];

/* The result of a validate that must leave a cleared verdict. */
static nros_safety_result refused(void *receiver, const uint8_t *bytes) {
    nros_safety_verdict verdict;
    memset(&verdict, 1, sizeof verdict);
    const nros_safety_result result =
        nros_safety_frame_validate(receiver, bytes, sizeof frame, 0, &verdict);
    CHECK(verdict.status == NROS_SAFETY_STATUS_NOT_CHECKED && verdict.payload_len == 0);
    CHECK(!nros_safety_verdict_is_usable(&verdict));
    return result;
}

static void bad_state_and_buffers(void) {
    nros_safety_attachment_receiver other = {{0}};
    const nros_safety_attachment_config for_other = {0};
    nros_safety_verdict verdict;
    GIVES(refused(NULL, frame), NULL_POINTER);
    GIVES(refused(&other, frame), NOT_INITIALIZED);
    GIVES(refused((uint8_t *)&other + 1, frame), MISALIGNED_POINTER);
    OK(nros_safety_attachment_receiver_init(&other, &for_other));
    GIVES(refused(&other, frame), WRONG_TYPE);
    GIVES(refused(&rx, NULL), NULL_POINTER);
    GIVES(nros_safety_frame_validate(&rx, frame, sizeof frame, 0, NULL), NULL_POINTER);
    GIVES(nros_safety_frame_protect(&tx, frame, 17, 0), BUFFER_TOO_SMALL);
    GIVES(nros_safety_frame_protect(&tx, frame, SIZE_MAX, 0), MESSAGE_TOO_LARGE);
    GIVES(nros_safety_frame_protect_parts(&tx, NULL, frame, 1, 0), NULL_POINTER);
    GIVES(nros_safety_frame_sender_init(&tx, NULL), NULL_POINTER);
    OK(nros_safety_frame_validate(&rx, frame, SIZE_MAX, 0, &verdict));
    CHECK(verdict.status == NROS_SAFETY_STATUS_TOO_LARGE);
    OK(nros_safety_frame_validate(&rx, NULL, 0, 0, &verdict));
    CHECK(verdict.status == NROS_SAFETY_STATUS_HEADER_TOO_SHORT);
}

#define REFUSES(result, ...)                                                                       \
    do {                                                                                           \
        const nros_safety_frame_config config = {__VA_ARGS__};                                     \
        GIVES(nros_safety_frame_receiver_init(&rx, &config), result);                              \
    } while (0)

static void bad_configs(void) {
    const uint16_t ids[] = {1, 2};
    nros_safety_source sources[1] = {{{0}}};
    REFUSES(BAD_MAX_AGE_NS, .max_age_ns = (uint64_t)-5, .sources = sources, .source_capacity = 1);
    REFUSES(BAD_ANY_SOURCE, .any_source = 2);
    REFUSES(BAD_SOURCES, .source_capacity = 1);
    REFUSES(BAD_SOURCE_CAPACITY, .sources = sources);
    REFUSES(BAD_SOURCE_CAPACITY, .sources = sources, .source_capacity = SIZE_MAX);
    REFUSES(BAD_SOURCE_CAPACITY, .allow_list = ids, .allow_list_len = 2, .sources = sources,
            .source_capacity = 1);
    REFUSES(BAD_ALLOW_LIST, .allow_list_len = 1);
    REFUSES(BAD_ALLOW_LIST, .allow_list = ids);
    REFUSES(BAD_ALLOW_LIST, .any_source = 1, .allow_list = ids, .allow_list_len = 1);
    for (size_t index = 0; index < COUNT(sources[0].opaque); index++) {
        CHECK(sources[0].opaque[index] == 0);
    }
}

static void verdicts_and_names_from_nowhere(void) {
    nros_safety_verdict verdict = {.status = NROS_SAFETY_STATUS_OK};
    char text[NROS_SAFETY_SENTENCE_CAPACITY] = "x";
    size_t len = 0;
    CHECK(!nros_safety_verdict_is_usable(NULL) && !nros_safety_verdict_is_valid(NULL));
    CHECK(!nros_safety_verdict_is_usable(&verdict) && !nros_safety_verdict_is_valid(&verdict));
    verdict.status = 200;
    GIVES(nros_safety_verdict_explain(&verdict, text, sizeof text, NULL), BAD_ARGUMENT);

    const char sentence[] = "duplicate: counter 18446744073709551615 came again";
    verdict.status = NROS_SAFETY_STATUS_DUPLICATE;
    verdict.received = UINT64_MAX;
    GIVES(nros_safety_verdict_explain(&verdict, text, sizeof sentence - 1, &len), BUFFER_TOO_SMALL);
    CHECK(len == sizeof sentence - 1 && text[0] == 'x');
    OK(nros_safety_verdict_explain(&verdict, text, sizeof sentence, NULL));
    CHECK(strcmp(text, sentence) == 0);

    CHECK(strcmp(nros_safety_status_name(257), "unknown") == 0);
    CHECK(strcmp(nros_safety_result_name(9999), "unknown") == 0);
    CHECK(strcmp(nros_safety_result_name(NROS_SAFETY_OK), "ok") == 0);
    CHECK(strcmp(nros_safety_result_name(NROS_SAFETY_BAD_MAX_AGE_NS), "bad_max_age_ns") == 0);
    CHECK(strcmp(nros_safety_result_meaning(NROS_SAFETY_QUEUE_FULL), "The queue is full.") == 0);
}

void test_misuse(void) {
    OK(nros_safety_frame_sender_init(&tx, &good));
    OK(nros_safety_frame_receiver_init(&rx, &good));
    OK(nros_safety_frame_protect(&tx, frame, sizeof frame, 0));
    const nros_safety_frame_sender tx_before = tx;
    const nros_safety_frame_receiver rx_before = rx;
    uint8_t frame_before[sizeof frame];
    memcpy(frame_before, frame, sizeof frame);

    bad_state_and_buffers();
    bad_configs();
    CHECK(memcmp(&tx, &tx_before, sizeof tx) == 0 && memcmp(&rx, &rx_before, sizeof rx) == 0);
    CHECK(memcmp(frame, frame_before, sizeof frame) == 0);
    verdicts_and_names_from_nowhere();
}
