// What `nros-safety generate` fills in. The library trusts these tables, so do not write or
// change one by hand. Generated with cbindgen; do not edit.
#ifndef NROS_SAFETY_BUS_TABLES_H
#define NROS_SAFETY_BUS_TABLES_H

#include <nros_safety.h>

#ifdef __cplusplus
extern "C" {
#endif

// Tables of another version must be generated again.
#define NROS_SAFETY_BUS_TABLES_VERSION 1
// In a row's direction.
#define NROS_SAFETY_BUS_RECEIVES 128
// In a row's direction.
#define NROS_SAFETY_BUS_SENDS 64

// The state of one channel.
typedef struct {
    uint32_t opaque[6];
} nros_safety_bus_slot;

// Each is an address, so a program links only the code and CRC tables that it names.
typedef struct nros_safety_bus_engine nros_safety_bus_engine;
extern const nros_safety_bus_engine nros_safety_bus_profile_01;
extern const nros_safety_bus_engine nros_safety_bus_profile_02;
extern const nros_safety_bus_engine nros_safety_bus_profile_04;
extern const nros_safety_bus_engine nros_safety_bus_profile_04m;
extern const nros_safety_bus_engine nros_safety_bus_profile_05;
extern const nros_safety_bus_engine nros_safety_bus_profile_06;
extern const nros_safety_bus_engine nros_safety_bus_profile_07;
extern const nros_safety_bus_engine nros_safety_bus_profile_07m;
extern const nros_safety_bus_engine nros_safety_bus_profile_08;
extern const nros_safety_bus_engine nros_safety_bus_profile_08m;
extern const nros_safety_bus_engine nros_safety_bus_profile_11;
extern const nros_safety_bus_engine nros_safety_bus_profile_22;
extern const nros_safety_bus_engine nros_safety_bus_profile_44;
extern const nros_safety_bus_engine nros_safety_bus_profile_44m;
extern const nros_safety_bus_engine nros_safety_bus_classic_01;
extern const nros_safety_bus_engine nros_safety_bus_classic_02;
extern const nros_safety_bus_engine nros_safety_bus_classic_05;
extern const nros_safety_bus_engine nros_safety_bus_classic_11;
extern const nros_safety_bus_engine nros_safety_bus_classic_22;
extern const nros_safety_bus_engine nros_safety_bus_classic_01_nibble;
extern const nros_safety_bus_engine nros_safety_bus_classic_11_nibble;
extern const nros_safety_bus_engine nros_safety_bus_custom;
typedef struct nros_safety_bus_extras nros_safety_bus_extras;
extern const nros_safety_bus_extras nros_safety_bus_groups_and_counts;

// Where the search for an ID starts in an index.
struct nros_safety_bus_hash {
    // What the ID is multiplied by.
    uint32_t multiplier;
    // How many of the product's 32 bits are then shifted out.
    uint32_t shift;
    // How many places a search may have to go on from there.
    uint32_t longest_detour;
};

// The values of a counter: 0 to `top`, in steps of `step`.
struct nros_safety_bus_ring {
    // The highest value.
    uint32_t top;
    // What each message adds. Only a counter of up to 8 bits may have another step than 1. With
    // 0 there is no counter, and each message counts as the next.
    uint32_t step;
};

// How a channel's counter is checked.
struct nros_safety_bus_counter_rule {
    // Its values.
    struct nros_safety_bus_ring ring;
    // The largest usable jump in steps, or in profiles 1 and 2 MaxDeltaCounterInit.
    uint32_t max_delta;
    // 1 if the check is that of profiles 1 and 2, which the next three are for.
    uint8_t synchronizes;
    // How many frames are on probation after a break.
    uint8_t sync_counter_init;
    // The most cycles without new data that are no break.
    uint8_t max_idle;
    // 1 makes INITIAL usable and SYNC not.
    uint8_t before_release_4_2;
    // 1 leaves out the check for loops and copies.
    uint8_t is_standard;
};

// What the newest statuses must look like for the channel to count as good in one state.
struct nros_safety_bus_state_limits {
    // How many of the newest statuses count.
    uint8_t window_size;
    // At least this many of them must be OK.
    uint8_t min_ok;
    // At most this many may be errors.
    uint8_t max_error;
};

// A state machine's configuration as a constant table holds it. All zeros is no machine.
struct nros_safety_bus_state_rule {
    // For the states init, valid and invalid.
    struct nros_safety_bus_state_limits limits[3];
    // 1 empties the window on the way into the invalid state.
    uint8_t clear_to_invalid;
    // 1 also leaves the no-data and init states for invalid.
    uint8_t transit_to_invalid_extended;
    // 1 keeps the window at an error in the invalid state.
    uint8_t keep_window_on_error;
};

// A configuration's places and lengths, with the defaults filled in. They count from the start of
// what the profile covers.
struct nros_safety_bus_placement {
    // The header's first byte.
    uint32_t offset;
    // The shortest frame.
    uint32_t min_len;
    // The longest frame.
    uint32_t max_len;
    // The method word, as it is sent.
    uint32_t method;
    // Which half byte holds the counter, where that is no field of the header.
    uint16_t counter_nibble;
    // Which holds the data ID's part in mode NIBBLE.
    uint16_t data_id_nibble;
    // The number of the data ID mode.
    uint8_t data_id_mode;
    // What the CRC is XORed with at the end.
    uint8_t crc_inversion;
};

// What channels can have in common.
struct nros_safety_bus_format {
    // The frame's length, or 0 if it varies.
    uint16_t frame_len;
    // The same with padding.
    uint16_t padded_len;
    // Where the part that a profile protects starts.
    uint16_t first_byte;
    // The counter of a sender's first frame.
    uint8_t first_counter;
    // How the counter is checked.
    struct nros_safety_bus_counter_rule counter;
    // The state machine's limits.
    struct nros_safety_bus_state_rule state_machine;
    // Where a profile's header lies.
    struct nros_safety_bus_placement placement;
};

// One channel.
struct nros_safety_bus_row {
    // The frame's ID.
    uint32_t id;
    // A profile's data ID. In profiles 1 and 11 its upper half is what that adds to the CRC.
    uint32_t key;
    // The code for its profile, or for custom layouts.
    const nros_safety_bus_engine *engine;
    // Its format.
    const struct nros_safety_bus_format *format;
    // The data ID list in profiles 2 and 22, or a custom layout.
    const void *detail;
    // The time between frames, or 0.
    uint16_t period_ms;
    // The longest silence, or 0.
    uint16_t timeout_ms;
    // The same before the first usable frame.
    uint16_t first_timeout_ms;
    // A healthy frame that comes sooner than this after the last needs no closer look.
    uint16_t prompt_ms;
    // Where its state starts, in units of 8 bytes.
    uint16_t slot;
    // Whether it is sent, received or both.
    uint8_t direction;
    // How many of the next rows share its frame.
    uint8_t later_groups;
};

// A bus: its tables and its state.
struct nros_safety_bus {
    struct nros_safety_bus_hash hash;
    const uint16_t *index;
    const struct nros_safety_bus_row *rows;
    nros_safety_bus_slot *slots;
    // NULL unless the bus has counts, or groups that share a frame.
    const struct nros_safety_bus_extras *extras;
    // NULL, or one for each row.
    nros_safety_bus_counts *counts;
    uint32_t row_count;
};

// Bits in one byte, or in two that need not be in order.
struct nros_safety_bus_bit_field {
    // The byte with the lowest bit.
    uint8_t low;
    // The byte with the highest bit.
    uint8_t high;
    // The bits, as they lie in the low byte and the high byte above it.
    uint16_t mask;
    // Where the lowest lies.
    uint8_t shift;
};

// A custom layout without its tables.
struct nros_safety_bus_places {
    // The kind of checksum: none, CRC-8, reflected CRC-16, CRC-16, XOR, sum, negated sum or nibble sum.
    uint8_t kind;
    // The frame's length.
    uint8_t len;
    // The checksum covers the bytes from the first to the second, and from the third to the fourth.
    uint8_t covered[4];
    // The counter's highest value.
    uint8_t top_counter;
    // How many of `appended` count.
    uint8_t appended_len;
    // What a CRC covers after the frame.
    uint8_t appended[4];
    // A CRC's register before the frame, with the byte that leaves next lowest.
    uint16_t start;
    // The constant, unless there is one for each counter value.
    uint16_t constant;
    // Where the checksum lies.
    struct nros_safety_bus_bit_field checksum;
    // Where the counter lies.
    struct nros_safety_bus_bit_field counter;
};

// Reads and writes the frames of one custom layout.
struct nros_safety_bus_layout {
    // A CRC's 256 entries of 8 or 16 bits, as `kind` says.
    const void *table;
    // NULL, or one for each counter value.
    const uint16_t *constants;
    struct nros_safety_bus_places places;
};

#ifdef __cplusplus
} /* extern "C" */
#endif

#endif
