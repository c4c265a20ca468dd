#include "check.h"

#define STAMP_NS INT64_C(1767225600123000000)
enum { LEN = NROS_SAFETY_ATTACHMENT_LEN, GID_AT = 17 };

static const uint8_t payload[] = {0, 1, 0, 0, 0x2a, 0, 0, 0};
static nros_safety_attachment_receiver rx;
static nros_safety_verdict verdict;

static nros_safety_status status_of(const uint8_t *attachment, size_t len) {
    OK(nros_safety_attachment_validate(&rx, payload, sizeof payload, attachment, len, STAMP_NS,
                                       &verdict));
    return verdict.status;
}

void test_attachment(void) {
    nros_safety_attachment_config config = {0};
    nros_safety_attachment_sender tx;
    uint8_t theirs[LEN];
    uint8_t ours[LEN];
    from_hex("0100000000000000c0d44ef55172861810000102030405060708090a0b0c0d0e0f879bda0c", theirs);
    OK(nros_safety_attachment_sender_init(&tx, theirs + GID_AT));
    OK(nros_safety_attachment_protect(&tx, payload, sizeof payload, STAMP_NS, ours));
    CHECK(memcmp(ours, theirs, LEN) == 0);

    OK(nros_safety_attachment_receiver_init(&rx, &config));
    CHECK(status_of(NULL, 0) == NROS_SAFETY_STATUS_HEADER_TOO_SHORT && verdict.crc_valid == -1);
    CHECK(status_of(ours, 33) == NROS_SAFETY_STATUS_UNPROTECTED);
    ours[36] ^= 1;
    CHECK(status_of(ours, LEN) == NROS_SAFETY_STATUS_CRC_FAILURE && verdict.expected == 0x0cda9b87);
    ours[16] ^= 1;
    CHECK(status_of(ours, LEN) == NROS_SAFETY_STATUS_MALFORMED_HEADER);
    CHECK(status_of(theirs, LEN) == NROS_SAFETY_STATUS_OK && verdict.timestamp_ns == STAMP_NS);
    CHECK(memcmp(verdict.gid, theirs + GID_AT, NROS_SAFETY_GID_LEN) == 0);
    CHECK(status_of(theirs, LEN) == NROS_SAFETY_STATUS_DUPLICATE && verdict.duplicate);
    OK(nros_safety_attachment_sender_set_counter(&tx, (INT64_C(1) << 40) + 2));
    OK(nros_safety_attachment_protect(&tx, payload, sizeof payload, STAMP_NS, ours));
    CHECK(status_of(ours, LEN) == NROS_SAFETY_STATUS_SEQUENCE_GAP && verdict.gap == UINT64_C(1)
                                                                                        << 40);
    ours[GID_AT + 15] ^= 1;
    for (int sender = 2; sender <= 9; sender++) {
        ours[GID_AT] = (uint8_t)sender;
        CHECK(status_of(ours, LEN) ==
              (sender <= 8 ? NROS_SAFETY_STATUS_OK : NROS_SAFETY_STATUS_TOO_MANY_SOURCES));
    }
    OK(nros_safety_attachment_receiver_reset(&rx));
    CHECK(status_of(ours, LEN) == NROS_SAFETY_STATUS_OK);

    config.accept_unprotected = true;
    config.allow_list = theirs + GID_AT;
    config.allow_list_len = 1;
    OK(nros_safety_attachment_receiver_init(&rx, &config));
    CHECK(status_of(ours, LEN) == NROS_SAFETY_STATUS_WRONG_SOURCE);
    CHECK(status_of(theirs, 33) == NROS_SAFETY_STATUS_OK && verdict.crc_valid == -1);
    CHECK(nros_safety_attachment_hamming_distance(33) == 6);
}
