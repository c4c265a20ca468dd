#include "check.h"

#define STAMP_NS INT64_C(1767225600123456789)
enum { HEADER = NROS_SAFETY_FRAME_HEADER_LEN, LEN = HEADER + 5 };

static nros_safety_frame_receiver rx;
static nros_safety_verdict verdict;

static void has_go_dds_bytes_and_catches_every_flipped_bit(void) {
    const nros_safety_frame_config config = {.data_id = 1, .source_id = 2};
    nros_safety_frame_sender tx;
    uint8_t theirs[LEN];
    uint8_t ours[LEN] = {0};
    from_hex("010002000100000015cd55f551728618b50d68656c6c6f", theirs);
    memcpy(ours + HEADER, theirs + HEADER, 5);
    OK(nros_safety_frame_sender_init(&tx, &config));
    OK(nros_safety_frame_receiver_init(&rx, &config));
    OK(nros_safety_frame_protect(&tx, ours, LEN, STAMP_NS));
    CHECK(memcmp(ours, theirs, LEN) == 0);

    for (unsigned bit = 0; bit < 8 * LEN; bit++) {
        ours[bit / 8] ^= (uint8_t)(1U << bit % 8);
        OK(nros_safety_frame_validate(&rx, ours, LEN, STAMP_NS, &verdict));
        CHECK(verdict.status == NROS_SAFETY_STATUS_CRC_FAILURE && verdict.crc_valid == 0);
        ours[bit / 8] = theirs[bit / 8];
    }
    OK(nros_safety_frame_validate(&rx, ours, LEN, STAMP_NS, &verdict));
    CHECK(nros_safety_verdict_is_valid(&verdict) && verdict.payload_offset == HEADER &&
          verdict.payload_len == 5);
    CHECK(verdict.counter == 1 && verdict.timestamp_ns == STAMP_NS && verdict.source_id == 2);

    memset(ours, 0, sizeof ours);
    OK(nros_safety_frame_sender_set_counter(&tx, 1));
    OK(nros_safety_frame_protect_parts(&tx, ours, theirs + HEADER, 5, STAMP_NS));
    CHECK(memcmp(ours, theirs, HEADER) == 0);
    OK(nros_safety_frame_receiver_reset(&rx));
    OK(nros_safety_frame_validate_parts(&rx, ours, theirs + HEADER, 5, STAMP_NS, &verdict));
    CHECK(nros_safety_verdict_is_valid(&verdict) && verdict.payload_offset == 0);
    CHECK(nros_safety_frame_hamming_distance(4077) == 4 &&
          nros_safety_frame_hamming_distance(SIZE_MAX) == 0);
}

typedef struct {
    uint16_t data_id, source_id;
    uint32_t counter;
    int32_t stamp_ns, now_ns;
    size_t len;
    const char *status;
} step;

static void run(const nros_safety_frame_config *config, const step *steps, size_t count) {
    OK(nros_safety_frame_receiver_init(&rx, config));
    for (const step *next = steps; next != steps + count; next++) {
        const nros_safety_frame_config ids = {.data_id = next->data_id,
                                              .source_id = next->source_id};
        nros_safety_frame_sender tx;
        uint8_t frame[LEN] = {0};
        OK(nros_safety_frame_sender_init(&tx, &ids));
        OK(nros_safety_frame_sender_set_counter(&tx, next->counter));
        OK(nros_safety_frame_protect(&tx, frame, HEADER + next->len, STAMP_NS + next->stamp_ns));
        OK(nros_safety_frame_validate(&rx, frame, HEADER + next->len, STAMP_NS + next->now_ns,
                                      &verdict));
        check(strcmp(nros_safety_status_name(verdict.status), next->status) == 0, next->status);
    }
}

static void names_each_fault(void) {
    static const step steps[] = {
        {1, 4, UINT32_MAX, 0, 0, 2, "ok"},        {1, 4, 0, 10, 10, 2, "ok"},
        {1, 4, 0, 10, 10, 2, "duplicate"},        {1, 4, 3, 30, 30, 2, "sequence_gap"},
        {1, 4, 2, 20, 30, 2, "out_of_order"},     {2, 4, 4, 40, 40, 2, "wrong_data_id"},
        {1, 5, 4, 40, 40, 2, "wrong_source"},     {1, 0, 4, 40, 40, 2, "ok"},
        {1, 4, 4, 40, 40, 1, "schema_violation"}, {1, 4, 4, 40, 40, 5, "schema_violation"},
        {1, 4, 4, 40, 141, 2, "stale_sample"},    {1, 4, 4, 151, 140, 2, "future_sample"},
        {1, 4, 1, 150, 140, 2, "restarted"},      {1, 4, 2, 149, 150, 2, "probation"},
    };
    const uint16_t allowed[] = {4, 0};
    nros_safety_source sources[2];
    const nros_safety_frame_config config = {.data_id = 1,
                                             .max_age_ns = 100,
                                             .max_skew_ns = 10,
                                             .min_payload_len = 2,
                                             .max_payload_len = 4,
                                             .allow_list = allowed,
                                             .allow_list_len = 2,
                                             .sources = sources,
                                             .source_capacity = 2};
    run(&config, steps, COUNT(steps));
}

static void times_its_silences(void) {
    static const step steps[] = {
        {0, 1, 9, 50, 20, 0, "ok"},
        {0, 2, 1, 0, 519, 0, "too_many_sources"},
        {0, 2, 1, 0, 520, 0, "restarted"},
        {0, 1, 9, 50, 2000, 0, "duplicate"},
    };
    const nros_safety_frame_config config = {.any_source = true, .slot_silence_ns = 500};
    run(&config, steps, COUNT(steps));
}

void test_frame(void) {
    has_go_dds_bytes_and_catches_every_flipped_bit();
    names_each_fault();
    times_its_silences();
}
