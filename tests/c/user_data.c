#include "check.h"

static const uint8_t list[16] = {0, 0, 0, 0x0d};

static void every_form_has_its_known_bytes(void) {
    const uint8_t secured[] = {0x60, 5, 3, 0x11, 0x22, 0x33, 0x1a};
    const uint8_t plain[] = {0x61, 5, 3, 0x11, 0x22, 0x33, 0};
    nros_safety_user_data value;
    nros_safety_user_data read[3];
    uint8_t bytes[NROS_SAFETY_USER_DATA_TLV_LEN];
    OK(nros_safety_user_data_set(&value, &plain[3], 3));

    OK(nros_safety_user_data_to_wire(&value, bytes, 4));
    CHECK(memcmp(bytes, &plain[2], 4) == 0);
    OK(nros_safety_user_data_from_wire(&read[0], bytes, 4));
    OK(nros_safety_user_data_to_tlv(&value, bytes, 7));
    CHECK(memcmp(bytes, plain, 7) == 0);
    OK(nros_safety_user_data_from_tlv(&read[1], bytes, 7));
    OK(nros_safety_user_data_to_secured_tlv(&value, list, 19, bytes, 7));
    CHECK(memcmp(bytes, secured, 7) == 0);
    OK(nros_safety_user_data_from_secured_tlv(&read[2], list, 3, bytes, 7));
    for (size_t index = 0; index < COUNT(read); index++) {
        CHECK(memcmp(&read[index], &value, sizeof value) == 0);
    }

    GIVES(nros_safety_user_data_from_secured_tlv(&value, list, 4, secured, 7),
          USER_DATA_CRC_FAILURE);
    GIVES(nros_safety_user_data_from_secured_tlv(&value, list, 3, plain, 7), MALFORMED_USER_DATA);
    GIVES(nros_safety_user_data_from_secured_tlv(&value, NULL, 3, secured, 7), NULL_POINTER);
    GIVES(nros_safety_user_data_to_tlv(&value, bytes, 6), BUFFER_TOO_SMALL);
    const nros_safety_user_data empty = {0};
    GIVES(nros_safety_user_data_to_tlv(&empty, bytes, 7), MALFORMED_USER_DATA);
    GIVES(nros_safety_user_data_to_secured_tlv(&empty, list, 0, bytes, 7), MALFORMED_USER_DATA);
    GIVES(nros_safety_user_data_set(&value, plain, 4), USER_DATA_TOO_LARGE);
    CHECK(memcmp(&read[0], &value, sizeof value) == 0 && memcmp(bytes, secured, 7) == 0);
}

static void a_struct_filled_by_hand_is_checked(void) {
    const nros_safety_user_data dirty = {1, {7, 8, 9}};
    const nros_safety_user_data clean = {1, {7, 0, 0}};
    const nros_safety_user_data longer = {2, {7, 0, 0}};
    const nros_safety_user_data oversize = {4, {7, 0, 0}};
    uint8_t bytes[7] = {0xee, 0xee, 0xee, 0xee};
    size_t len = 9;
    bool equal = false;

    OK(nros_safety_user_data_get(&dirty, bytes, sizeof bytes, &len));
    CHECK(len == 1 && bytes[0] == 7 && bytes[1] == 0xee);
    OK(nros_safety_user_data_to_wire(&dirty, bytes, 4));
    CHECK(memcmp(bytes, &clean, 4) == 0);
    OK(nros_safety_user_data_equal(&longer, &clean, &equal));
    CHECK(!equal);
    OK(nros_safety_user_data_equal(&dirty, &clean, &equal));
    CHECK(equal);

    GIVES(nros_safety_user_data_equal(&oversize, &oversize, &equal), USER_DATA_TOO_LARGE);
    GIVES(nros_safety_user_data_get(&oversize, bytes, sizeof bytes, &len), USER_DATA_TOO_LARGE);
    GIVES(nros_safety_user_data_to_wire(&oversize, bytes, sizeof bytes), USER_DATA_TOO_LARGE);
    GIVES(nros_safety_user_data_to_tlv(&oversize, bytes, sizeof bytes), USER_DATA_TOO_LARGE);
    GIVES(nros_safety_user_data_to_secured_tlv(&oversize, list, 0, bytes, 7), USER_DATA_TOO_LARGE);
    CHECK(!equal && len == 0);
}

void test_user_data(void) {
    every_form_has_its_known_bytes();
    a_struct_filled_by_hand_is_checked();
}
