#include "check.h"

enum { LEN = 29, COUNTER = 9 };
enum { PLAIN, LISTED, METHOD };

/* Computed with a bitwise CRC, apart from the library, for the configuration in `known_answer`. */
static const struct {
    const nros_safety_profile *profile;
    int kind;
    const char *frame;
} answers[] = {
    {NROS_SAFETY_PROFILE_01, PLAIN, "0126707995badf04294e7398bde2072c51769bc0e50a2f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_02, LISTED, "0126997995badf04294e7398bde2072c51769bc0e50a2f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_04, PLAIN, "0126001d00090000012369723ea0072c51769bc0e50a2f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_04M, METHOD, "0126001d0009000001233a863b6840abcdef9bc0e50a2f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_05, PLAIN, "0126430309badf04294e7398bde2072c51769bc0e50a2f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_06, PLAIN, "01264f9f001d0904294e7398bde2072c51769bc0e50a2f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_07, PLAIN, "0126749e586902ea03460000001d00000009000001232f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_07M, METHOD, "0126166df497975ec0920000001d000000090000012340abcdefc3e80d"},
    {NROS_SAFETY_PROFILE_08, PLAIN, "01268a41f6440000001d00000009000001239bc0e50a2f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_08M, METHOD, "0126e118e6c30000001d000000090000012340abcdef2f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_11, PLAIN, "0126707995badf04294e7398bde2072c51769bc0e50a2f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_22, LISTED, "0126997995badf04294e7398bde2072c51769bc0e50a2f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_44, PLAIN, "0126001d00090000012369723ea0072c51769bc0e50a2f54799ec3e80d"},
    {NROS_SAFETY_PROFILE_44M, METHOD, "0126001d0009000001233a863b6840abcdef9bc0e50a2f54799ec3e80d"},
};

static nros_safety_autosar_sender tx;
static nros_safety_autosar_receiver rx;
static nros_safety_verdict verdict;

static nros_safety_status status_of(const uint8_t *frame, size_t len) {
    OK(nros_safety_autosar_validate(&rx, frame, len, &verdict));
    return verdict.status;
}

static void known_answer(const nros_safety_profile *profile, int kind, const char *hex) {
    nros_safety_autosar_config config = {.profile = profile, .offset_bits = 16, .max_len = LEN};
    config.data_id = kind == LISTED ? 0 : 0x0123;
    config.data_id_list[COUNTER] = kind == LISTED ? 0x5a : 0;
    config.source_id = kind == METHOD ? 0xabcdef : 0;
    config.message_type = kind == METHOD ? NROS_SAFETY_MESSAGE_TYPE_RESPONSE : 0;
    config.standard_receiver = kind == METHOD;
    uint8_t expected[LEN];
    uint8_t frame[LEN];
    from_hex(hex, expected);
    for (unsigned index = 0; index < LEN; index++) {
        frame[index] = (uint8_t)(index * 37 + 1);
    }
    OK(nros_safety_autosar_sender_init(&tx, &config));
    OK(nros_safety_autosar_sender_set_counter(&tx, COUNTER));
    OK(nros_safety_autosar_protect(&tx, frame, LEN));
    check(memcmp(frame, expected, LEN) == 0, hex);

    OK(nros_safety_autosar_receiver_init(&rx, &config));
    for (size_t index = 0; index < LEN; index++) {
        frame[index] ^= 0x10;
        CHECK(status_of(frame, LEN) == NROS_SAFETY_STATUS_CRC_FAILURE);
        frame[index] ^= 0x10;
        status_of(frame, index);
        CHECK(verdict.check_status == NROS_SAFETY_CHECK_STATUS_ERROR);
    }
    OK(nros_safety_autosar_receiver_set_counter(&rx, COUNTER));
    CHECK(status_of(frame, LEN) == NROS_SAFETY_STATUS_OK && verdict.counter == COUNTER);
    CHECK(status_of(frame, LEN) == NROS_SAFETY_STATUS_DUPLICATE);
    CHECK(strcmp(nros_safety_autosar_status_name(verdict.autosar_status), "repeated") == 0);
    OK(nros_safety_autosar_no_new_data(&rx, &verdict));
    CHECK(strcmp(nros_safety_check_status_name(verdict.check_status), "no_new_data") == 0);
    OK(nros_safety_autosar_receiver_reset(&rx));
    status_of(frame, LEN);
    CHECK(verdict.check_status == NROS_SAFETY_CHECK_STATUS_WRONG_SEQUENCE);
    CHECK(nros_safety_autosar_hamming_distance(profile, LEN) >= 2);
}

static void a_method_call_over_someip(void) {
    const nros_safety_autosar_config config = {.profile = NROS_SAFETY_PROFILE_04M,
                                               .offset_bits = 64};
    const nros_safety_someip_coverage usual = NROS_SAFETY_SOMEIP_FROM_REQUEST_ID;
    uint8_t message[33] = {0x12, 0x34, 0, 1, 0, 0, 0, 25};
    OK(nros_safety_autosar_sender_init(&tx, &config));
    OK(nros_safety_autosar_receiver_init(&rx, &config));
    OK(nros_safety_autosar_sender_set_method(&tx, 77, NROS_SAFETY_MESSAGE_TYPE_REQUEST, 0));
    GIVES(nros_safety_autosar_protect_someip(&tx, message, sizeof message, 2), BAD_ARGUMENT);
    OK(nros_safety_autosar_protect_someip(&tx, message, sizeof message, usual));
    OK(nros_safety_autosar_validate_someip(&rx, message, sizeof message, usual, &verdict));
    CHECK(nros_safety_verdict_is_valid(&verdict) && verdict.source_id == 77 &&
          verdict.payload_offset == 32);

    message[14] = 0x81;
    OK(nros_safety_autosar_sender_respond_to(&tx, &verdict, NROS_SAFETY_MESSAGE_RESULT_ERROR));
    OK(nros_safety_autosar_protect_someip(&tx, message, sizeof message, usual));
    OK(nros_safety_autosar_receiver_reset(&rx));
    OK(nros_safety_autosar_receiver_set_counter(&rx, 0));
    OK(nros_safety_autosar_receiver_set_method(&rx, 77, NROS_SAFETY_MESSAGE_TYPE_RESPONSE, 0));
    OK(nros_safety_autosar_validate_someip(&rx, message, sizeof message, usual, &verdict));
    CHECK(nros_safety_verdict_is_valid(&verdict) &&
          verdict.message_result == NROS_SAFETY_MESSAGE_RESULT_ERROR);
}

#define REFUSES(result, ...)                                                                       \
    do {                                                                                           \
        const nros_safety_autosar_config config = {                                                \
            .profile = NROS_SAFETY_PROFILE_11, .max_len = 8, __VA_ARGS__};                         \
        GIVES(nros_safety_autosar_receiver_init(&rx, &config), result);                            \
    } while (0)

static void each_field_reaches_its_check(void) {
    const nros_safety_autosar_config zeroed = {0};
    GIVES(nros_safety_autosar_sender_init(&tx, &zeroed), BAD_PROFILE);
    REFUSES(BAD_DATA_ID, .data_id = 0x1000, .data_id_mode = NROS_SAFETY_DATA_ID_NIBBLE);
    REFUSES(BAD_DATA_ID_LIST, .data_id_list = {1});
    REFUSES(BAD_DATA_ID_MODE, .data_id_mode = 4);
    REFUSES(BAD_OFFSET_BITS, .offset_bits = 56);
    REFUSES(BAD_CRC_OFFSET_BITS, .crc_offset_bits = 64);
    REFUSES(BAD_COUNTER_OFFSET_BITS, .counter_offset_bits = 4);
    REFUSES(BAD_DATA_ID_NIBBLE_OFFSET_BITS, .data_id_mode = NROS_SAFETY_DATA_ID_NIBBLE,
            .counter_offset_bits = 8, .data_id_nibble_offset_bits = 8);
    REFUSES(BAD_MIN_LEN, .min_len = 7);
    REFUSES(BAD_MAX_DELTA_COUNTER, .max_delta_counter = 15);
    REFUSES(BAD_SYNC_COUNTER_INIT, .sync_counter_init = 1);
    REFUSES(BAD_MAX_NO_NEW_OR_REPEATED_DATA, .max_no_new_or_repeated_data = 1);
    REFUSES(BAD_BEFORE_RELEASE_4_2, .before_release_4_2 = 1);
    REFUSES(BAD_INVERT_CRC, .invert_crc = 2);
    REFUSES(BAD_SOURCE_ID, .source_id = 1);
    REFUSES(BAD_MESSAGE_TYPE, .message_type = 2);
    REFUSES(BAD_MESSAGE_RESULT, .message_result = 2);
    CHECK(nros_safety_autosar_hamming_distance(NULL, 8) == 0);
}

void test_autosar(void) {
    for (size_t index = 0; index < COUNT(answers); index++) {
        known_answer(answers[index].profile, answers[index].kind, answers[index].frame);
    }
    a_method_call_over_someip();
    each_field_reaches_its_check();
}
