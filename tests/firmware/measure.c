/* Counts each format's instructions and stack, and prints a line of JSON for each. */
#include "board.h"
#include "meter.h"
#include <nros_safety.h>

enum { LONGEST = 1024, ROUNDS = 20 };

typedef struct {
    const char *name;
    const nros_safety_profile *profile;
    void (*init)(void);
    void (*protect)(void);
    void (*validate)(void);
    void (*plain_crc)(void);
    size_t shortest, longest;
} format;

static const format *current;
static uint8_t bytes[LONGEST];
static uint8_t attachment[NROS_SAFETY_ATTACHMENT_LEN];
static size_t len;
static int64_t now_ns = INT64_C(1767225600000000000);
static nros_safety_verdict verdict;
static volatile uint64_t sink;
static union {
    nros_safety_frame_sender frame;
    nros_safety_attachment_sender attachment;
    nros_safety_autosar_sender autosar;
} tx;
static union {
    nros_safety_frame_receiver frame;
    nros_safety_attachment_receiver attachment;
    nros_safety_autosar_receiver autosar;
} rx;

static void frame_init(void) {
    const nros_safety_frame_config config = {.max_age_ns = 1000};
    nros_safety_frame_sender_init(&tx.frame, &config);
    nros_safety_frame_receiver_init(&rx.frame, &config);
}

static void attachment_init(void) {
    const nros_safety_attachment_config config = {.max_age_ns = 1000};
    nros_safety_attachment_sender_init(&tx.attachment, bytes);
    nros_safety_attachment_receiver_init(&rx.attachment, &config);
}

static void autosar_init(void) {
    const nros_safety_autosar_config config = {.profile = current->profile, .max_len = len};
    nros_safety_autosar_sender_init(&tx.autosar, &config);
    nros_safety_autosar_receiver_init(&rx.autosar, &config);
}

static void frame_protect(void) { nros_safety_frame_protect(&tx.frame, bytes, len, now_ns); }
static void frame_validate(void) {
    nros_safety_frame_validate(&rx.frame, bytes, len, now_ns, &verdict);
}
static void attachment_protect(void) {
    nros_safety_attachment_protect(&tx.attachment, bytes, len, now_ns, attachment);
}
static void attachment_validate(void) {
    nros_safety_attachment_validate(&rx.attachment, bytes, len, attachment, sizeof attachment,
                                    now_ns, &verdict);
}
static void autosar_protect(void) { nros_safety_autosar_protect(&tx.autosar, bytes, len); }
static void autosar_validate(void) {
    nros_safety_autosar_validate(&rx.autosar, bytes, len, &verdict);
}

/* The loop that everyone writes. Its instruction count does not depend on the table's contents. */
static uint64_t table[256];
#define PLAIN_CRC(name, type, register_type, step)                                                 \
    static void name(void) {                                                                       \
        const type *entries = (const void *)table;                                                 \
        __asm__("" : "+r"(entries)); /* as if it were the file's only array */                     \
        register_type crc = (type)-1;                                                              \
        for (const uint8_t *byte = bytes, *end = bytes + len; byte != end; byte++) {               \
            crc = step;                                                                            \
        }                                                                                          \
        sink = (type)crc;                                                                          \
    }
PLAIN_CRC(crc8, uint8_t, uint32_t, entries[crc ^ *byte])
PLAIN_CRC(crc16, uint16_t, uint32_t, entries[(crc >> 8 ^ *byte) & 0xff] ^ crc << 8)
PLAIN_CRC(crc32, uint32_t, uint32_t, entries[(crc ^ *byte) & 0xff] ^ crc >> 8)
PLAIN_CRC(crc64, uint64_t, uint64_t, entries[(crc ^ *byte) & 0xff] ^ crc >> 8)

#define AUTOSAR(name, crc, shortest, longest)                                                      \
    {                                                                                              \
#name, NROS_SAFETY_PROFILE_##name, autosar_init, autosar_protect, autosar_validate, crc,   \
            shortest, longest                                                                      \
    }

static const format formats[] = {
    {"frame", NULL, frame_init, frame_protect, frame_validate, crc16, 18, LONGEST},
    {"attachment", NULL, attachment_init, attachment_protect, attachment_validate, crc32, 0,
     LONGEST},
    AUTOSAR(01, crc8, 2, 30),
    AUTOSAR(02, crc8, 2, 256),
    AUTOSAR(04, crc32, 12, LONGEST),
    AUTOSAR(04M, crc32, 16, LONGEST),
    AUTOSAR(05, crc16, 3, LONGEST),
    AUTOSAR(06, crc16, 5, LONGEST),
    AUTOSAR(07, crc64, 20, LONGEST),
    AUTOSAR(07M, crc64, 24, LONGEST),
    AUTOSAR(08, crc32, 16, LONGEST),
    AUTOSAR(08M, crc32, 20, LONGEST),
    AUTOSAR(11, crc8, 2, 32),
    AUTOSAR(22, crc8, 2, 256),
    AUTOSAR(44, crc32, 12, LONGEST),
    AUTOSAR(44M, crc32, 16, LONGEST),
};

static void fill(int round) {
    static uint32_t random = 1;
    for (size_t index = 0; index < len; index++) {
        random = random * 1664525 + 1013904223;
        bytes[index] = round == 2 ? 0 : round == 3 ? 0xff : (uint8_t)(random >> 24);
    }
}

/* Gives by how much the counts differ between intact messages, the first two of a stream aside. */
static uint32_t measure_length(void) {
    uint32_t least[2] = {UINT32_MAX, UINT32_MAX};
    uint32_t most[2] = {0, 0};
    current->init();
    for (int round = 0; round < ROUNDS; round++, now_ns += 999) {
        fill(round);
        if (round < 2) {
            note_stack(current->protect);
            note_stack(current->validate);
            continue;
        }
        for (int call = 0; call < 2; call++) {
            const uint32_t count = instructions(call == 0 ? current->protect : current->validate);
            least[call] = count < least[call] ? count : least[call];
            most[call] = count > most[call] ? count : most[call];
        }
        if (!nros_safety_verdict_is_valid(&verdict)) {
            board_exit(1);
        }
    }
    print_field("protect_", len, most[0]);
    print_field("validate_", len, most[1]);
    print_field("plain_", len, instructions(current->plain_crc));

    /* The stack that a repeat takes, and damage to each byte. */
    note_stack(current->validate);
    for (size_t index = 0; index < len && index < sizeof attachment; index++) {
        uint8_t *damaged =
            current->protect == attachment_protect ? &attachment[index] : &bytes[index];
        *damaged ^= 0x40;
        note_stack(current->validate);
        *damaged ^= 0x40;
    }
    return most[0] - least[0] + most[1] - least[1];
}

int main(void) {
    const size_t lengths[] = {8, 64, LONGEST};
    start_meter();
    __asm__ volatile("" ::"r"(table) : "memory");

    for (current = formats; current != formats + sizeof formats / sizeof *formats; current++) {
        uint32_t spread = 0;
        board_print("{\"format\": \"");
        board_print(current->name);
        board_print("\"");
        for (size_t index = 0; index < 3; index++) {
            len = lengths[index];
            if (len >= current->shortest && len <= current->longest) {
                spread += measure_length();
            }
        }
        print_field("spread", 0, spread);
        print_field("stack", 0, take_deepest_stack());
        print_field("sender", 0,
                    current->profile != NULL ? sizeof tx.autosar
                    : current->shortest != 0 ? sizeof tx.frame
                                             : sizeof tx.attachment);
        print_field("receiver", 0,
                    current->profile != NULL ? sizeof rx.autosar
                    : current->shortest != 0 ? sizeof rx.frame
                                             : sizeof rx.attachment);
        print_field("slot", 0, sizeof(nros_safety_source));
        board_print("}\n");
    }
    return 0;
}
