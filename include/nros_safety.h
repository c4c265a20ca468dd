/*
 * nros-safety: end-to-end protection for messages that cross an untrusted channel.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Generated with cbindgen from src/ffi. Do not edit; see docs/development.md.
 *
 * Where to start
 *   A CAN bus             nros_safety_bus_start, _protect, _receive and _poll, which come first
 *   A SOME/IP service     nros_safety_service_start, _notify, _call, _receive, _respond and _poll
 *   A topic               nros_safety_publisher_publish and nros_safety_subscriber_take_validated
 *   A single message      nros_safety_frame_protect and _validate, or those for attachment or autosar
 *   Why it was refused    nros_safety_verdict_explain and nros_safety_sample_explain
 *   The statuses, states and results are listed at the end.
 *
 * Scope
 *   A sender adds a counter, an identity and a CRC to each message, and a receiver gives a verdict
 *   on it. This detects accidents. It does not authenticate: a CRC stops no attacker. Nothing here
 *   allocates, blocks or starts a thread, except in the sections for hosted systems and where
 *   threads take turns at a publisher or a subscriber. The header is C99 and C++14.
 *
 * Results and verdicts
 *   A result reports misuse of a call. One other than NROS_SAFETY_OK has changed no state, unless
 *   the function says so. What is wrong with a message is its verdict, with the result
 *   NROS_SAFETY_OK. A verdict is written on every path, and all zeros means "not checked".
 *
 * Pointers
 *   A pointer is NULL or is valid for its type and length. NULL is refused unless the function
 *   allows it; NULL with length 0 is an empty buffer. Byte buffers need no alignment. What a call
 *   writes must not overlap its other arguments. No message may exceed NROS_SAFETY_MAX_MESSAGE_LEN.
 *
 * State
 *   State is storage that the caller owns, of one size on all targets. Zeroed state and state of
 *   another type are refused. Do not copy it: two senders would use the same counters. Only the
 *   worker and the monitor thread need to be ended; all else may simply go out of scope.
 *
 * Configs
 *   Zero a config, then set what you need: a field left zero gives the safe default. Init copies
 *   the config, except a channel's, and its result names the field that cannot work.
 *
 * Text
 *   A call that writes text writes all of it and a NUL, or nothing and gives
 *   NROS_SAFETY_BUFFER_TOO_SMALL. Either way `len`, which may be NULL, gets the text's length.
 *
 * Threads and callbacks
 *   Different objects are independent. One object takes one call at a time, unless its section
 *   says otherwise, and none during its init. A callback runs on the thread that made the call,
 *   unless its section says otherwise. It must return: no exception, no longjmp and no
 *   cancellation of its thread. A call that would wait for itself, as one from a callback or a
 *   signal handler can, gets NROS_SAFETY_BUSY. Where threads take turns, they inherit priority.
 *   On firmware nothing waits: a publisher, a subscriber or a rate monitor that is in a call gives
 *   NROS_SAFETY_BUSY to any interrupt or task that preempts it.
 *
 * Cost
 *   Protect and validate read the message once. The size of a table of senders makes no difference.
 *
 * NROS_SAFETY_E2E
 *   Define it to get everything beyond the queue and user data. The CMake targets and the
 *   pkg-config file do so if the library was built with it.
 */
#ifndef NROS_SAFETY_H
#define NROS_SAFETY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A library for firmware comes with a check that this file is compiled for the same processor. */
#ifdef __has_include
#if __has_include(<nros_safety_target.h>)
#include <nros_safety_target.h>
#endif
#endif

/* Threads and system clocks. Define NROS_SAFETY_FREESTANDING for a library built without them. */
#if defined(__unix__) && !defined(NROS_SAFETY_FREESTANDING)
#define NROS_SAFETY_HOSTED 1
#endif

/* C lets a call to an undeclared function through with a warning. These must not get that far. */
#if !defined(NROS_SAFETY_E2E) && defined(__GNUC__)
#pragma GCC poison nros_safety_frame_protect nros_safety_frame_validate
#pragma GCC poison nros_safety_frame_protect_parts nros_safety_frame_validate_parts
#pragma GCC poison nros_safety_autosar_protect_someip nros_safety_autosar_validate_someip
#pragma GCC poison nros_safety_publisher_publish nros_safety_subscriber_take_validated
#pragma GCC poison nros_safety_attachment_protect nros_safety_attachment_validate
#pragma GCC poison nros_safety_bus_protect nros_safety_bus_receive
#pragma GCC poison nros_safety_service_call nros_safety_service_receive
#pragma GCC poison nros_safety_autosar_protect nros_safety_autosar_validate
#endif

#ifdef __cplusplus
extern "C" {
#endif

// This header's version.
#define NROS_SAFETY_VERSION "0.2.0"
// The longest message: 256 MiB, a header inside it included.
#define NROS_SAFETY_MAX_MESSAGE_LEN 268435456
// Fails to compile if the compiler gives a state another size than the library does.
#define NROS_SAFETY_ASSERT_SIZE(type, bytes) \
    typedef char type##_size_check[sizeof(type) == (bytes) ? 1 : -1]

// Each has named values at the end of this file.
typedef uint32_t nros_safety_result;
typedef uint8_t nros_safety_status;
typedef uint8_t nros_safety_channel_state;
typedef uint8_t nros_safety_liveness;
typedef uint8_t nros_safety_check_status;
typedef uint8_t nros_safety_autosar_status;
typedef uint8_t nros_safety_hint;
typedef uint8_t nros_safety_data_id_mode;
typedef uint8_t nros_safety_message_type;
typedef uint8_t nros_safety_message_result;
typedef uint8_t nros_safety_someip_coverage;
typedef uint8_t nros_safety_watch;
typedef uint8_t nros_safety_service_role;
typedef uint8_t nros_safety_report_kind;

#ifdef NROS_SAFETY_E2E

/* A CAN bus =======================================================================================
 * Channels by ID, each with its counter, its timeout and its state machine. `nros-safety
 * generate` makes a bus from a channel file: constant tables, and 24 bytes of static state for
 * each channel. Times are milliseconds that wrap. On one core, receive may run in an interrupt
 * of poll, health and sample, and protect may run beside any of those. Everything else needs a
 * lock of yours: two calls of one kind, a poll that interrupts a receive, and any call beside
 * start, suspend or resume.
 */

typedef struct nros_safety_bus nros_safety_bus;
// The channel of a frame with an unknown ID.
#define NROS_SAFETY_BUS_NO_CHANNEL 65535

// What became of a frame. All zeros means "not checked".
//
// Where groups share the frame, all but `groups` are of the first that is not usable, or else of
// the first that is not ok.
typedef struct {
    // Whether the frame may be acted on: it is intact and new, and its channel is valid.
    bool usable;
    // What the checks found. An ok frame is still not usable until the channel is valid.
    nros_safety_status status;
    // The channel's state after this frame.
    nros_safety_channel_state state;
    // One bit for each group of the frame that is usable, the first lowest.
    uint8_t groups;
    // The channel's place in the bus, or 65535 for an unknown ID.
    uint16_t channel;
    // How many frames are missing just before this one, up to 255.
    uint8_t lost;
    // What the profile's own counter check says, if it came to that.
    nros_safety_autosar_status autosar_status;
    // What a failed check wanted, as in a verdict: a CRC, a length or a counter, for example.
    uint32_t expected;
    // What it got. For every intact frame this is its counter.
    uint32_t received;
} nros_safety_bus_outcome;

// How a channel is doing.
typedef struct {
    // What the watchdog says.
    nros_safety_liveness liveness;
    // What the state machine says.
    nros_safety_channel_state state;
} nros_safety_health;

// A change of a channel's state or liveness.
typedef struct {
    // The frame's ID.
    uint32_t id;
    // The channel's place in the bus.
    uint16_t channel;
    // What it has changed to. A timeout is the liveness silent or never_spoke.
    nros_safety_health health;
} nros_safety_bus_change;

// Takes a change, which lasts for the call.
typedef void (*nros_safety_bus_change_callback)(void *context, const nros_safety_bus_change *change);

// What has become of one channel's frames since the start. Each count wraps at 2^32.
typedef struct {
    // Frames that were usable.
    uint32_t usable;
    // Frames that passed every check while the channel was not valid.
    uint32_t withheld;
    // Frames with a wrong checksum, data ID, length or other field.
    uint32_t damaged;
    // Intact frames that were not new: repeats, jumps, loops and backlogs.
    uint32_t out_of_sequence;
    // Frames that were missing before one that passed.
    uint32_t lost;
} nros_safety_bus_counts;

// Starts every channel's first timeout, and puts senders and counts at their beginning.
nros_safety_result nros_safety_bus_start(const nros_safety_bus *bus, uint32_t now_ms);

// Fills in the counter and the checksum of every group in the frame. An ID that the bus does not
// send is NROS_SAFETY_UNKNOWN_ID. A refused frame uses no counter.
nros_safety_result nros_safety_bus_protect(const nros_safety_bus *bus,
                                           uint32_t id,
                                           uint8_t *frame,
                                           size_t len);

// Checks a frame. Act on it only if `outcome->usable`. An ID that the bus does not receive has the
// status unknown_id. `now_ms` is the time of this call, and not of the frame's arrival.
nros_safety_result nros_safety_bus_receive(const nros_safety_bus *bus,
                                           uint32_t id,
                                           const uint8_t *frame,
                                           size_t len,
                                           uint32_t now_ms,
                                           nros_safety_bus_outcome *outcome);

// Looks at every timeout, and reports each channel whose state or liveness has changed. Of several
// changes since the last poll it reports the worst fall, or else the first, and then the last. Call
// it about once in the shortest period. `on_change` may make any call on the bus but poll.
nros_safety_result nros_safety_bus_poll(const nros_safety_bus *bus,
                                        uint32_t now_ms,
                                        nros_safety_bus_change_callback on_change,
                                        void *context);

// Stops the timeouts for bus sleep. Every channel goes back to having no data, and each frame has
// the status suspended until the resume. Sending goes on.
nros_safety_result nros_safety_bus_suspend(const nros_safety_bus *bus, uint32_t now_ms);

// Starts every channel's first timeout again. On a bus that is not suspended it does nothing.
nros_safety_result nros_safety_bus_resume(const nros_safety_bus *bus, uint32_t now_ms);

// Looks at one channel's timeout, and says how it is doing. The next poll reports a change. If the
// call fails, `health` says never_spoke and invalid.
nros_safety_result nros_safety_bus_health(const nros_safety_bus *bus,
                                          uint16_t channel,
                                          uint32_t now_ms,
                                          nros_safety_health *health);

// Copies one channel's counts. A bus has them if its channel file says `counts = true`.
nros_safety_result nros_safety_bus_get_counts(const nros_safety_bus *bus,
                                              uint16_t channel,
                                              nros_safety_bus_counts *counts);

/* Verdicts ========================================================================================
 * What a check finds. A message is usable if it is intact, new, fresh and from the right
 * sender, and valid if, besides, nothing was lost before it. Act on nothing that is not usable.
 */

// The length of an array that a status indexes.
#define NROS_SAFETY_STATUS_SLOTS 32
// Room for the longest sentence and its NUL.
#define NROS_SAFETY_SENTENCE_CAPACITY 224

// The outcome of checking one message. All zeros means "not checked".
//
// Unless the message is usable, the fields that come from its header may hold anything.
typedef struct {
    // What was found: the first rule that applied.
    nros_safety_status status;
    // The same, as the state machine takes it.
    nros_safety_check_status check_status;
    // The same, in the AUTOSAR profile's own terms.
    nros_safety_autosar_status autosar_status;
    // 1 if the CRC matched, 0 if it differed, -1 if there was none to check.
    int8_t crc_valid;
    // Whether the message was refused as a repeat, or as earlier than one already accepted.
    bool duplicate;
    // A method profile's message type: 0 for a request, 1 for a response.
    uint8_t message_type;
    // A method profile's result: 0 for ok, 1 for an error.
    uint8_t message_result;
    // Whether the message carried a method word.
    bool has_method;
    // Where the payload starts in the buffer that holds it.
    uint32_t payload_offset;
    // The payload's length.
    uint32_t payload_len;
    // How many messages are missing just before this one.
    uint64_t gap;
    // The message's counter. An attachment's signed sequence is given in two's complement.
    uint64_t counter;
    // When the sender stamped the message. AUTOSAR profiles have no stamp.
    int64_t timestamp_ns;
    // What the failed check wanted. Each status says what kind of value this is.
    uint64_t expected;
    // What the failed check got.
    uint64_t received;
    // The sender of an attachment.
    uint8_t gid[16];
    // The sender of a frame, or the source ID in a method word.
    uint32_t source_id;
    // The data ID in the header, where the format sends one.
    uint32_t data_id;
    // A likely cause, which the verdict's sentence names.
    nros_safety_hint hint;
    // Where the data before a profile's header starts.
    uint8_t leading_offset;
    // With the hint `padded`, by how many bytes.
    uint16_t padding_len;
    // The length of the data before a profile's header, if the payload follows the header.
    uint32_t leading_len;
} nros_safety_verdict;

// Whether the payload may be used. False for NULL.
bool nros_safety_verdict_is_usable(const nros_safety_verdict *verdict);

// Whether the payload may be used and nothing was lost before it. False for NULL.
bool nros_safety_verdict_is_valid(const nros_safety_verdict *verdict);

// Writes the verdict as a sentence, with what was expected and what came.
// NROS_SAFETY_SENTENCE_CAPACITY bytes hold any.
nros_safety_result nros_safety_verdict_explain(const nros_safety_verdict *verdict,
                                               char *buffer,
                                               size_t capacity,
                                               size_t *len);

// The name of a nros_safety_status, such as "crc_failure".
const char *nros_safety_status_name(uint32_t status);

// The name of a nros_safety_check_status.
const char *nros_safety_check_status_name(uint32_t check_status);

// The name of a nros_safety_autosar_status.
const char *nros_safety_autosar_status_name(uint32_t autosar_status);

/* Several senders =================================================================================
 * A receiver of frames or attachments follows each sender's sequence in a slot. A frame
 * receiver has one slot built in, and an attachment receiver eight; a table that the caller
 * lends takes their place. No message costs more in a large table than in a small one.
 */

// What a receiver remembers of one sender.
typedef struct {
    uint64_t opaque[75];
} nros_safety_source;
NROS_SAFETY_ASSERT_SIZE(nros_safety_source, 600);

/* The frame =======================================================================================
 * go-DDS's frame: an 18-byte header before the payload, with data ID, source ID, counter, stamp
 * and a 16-bit CRC. It has no length field, so a transport that pads the frame breaks the CRC.
 */

// The length of the header.
#define NROS_SAFETY_FRAME_HEADER_LEN 18

// A frame sender's state.
typedef struct {
    uint64_t opaque[4];
} nros_safety_frame_sender;
NROS_SAFETY_ASSERT_SIZE(nros_safety_frame_sender, 32);

// One channel. A sender reads only the two IDs.
typedef struct {
    // What the messages are. 0 is an ordinary ID.
    uint16_t data_id;
    // Who sends them. 0 is an ordinary ID. A receiver accepts only this sender, unless
    // any_source or allow_list is set.
    uint16_t source_id;
    // 1 accepts whoever finds a free slot.
    uint8_t any_source;
    // A message older than this is stale. 0 turns both age checks off.
    uint64_t max_age_ns;
    // How far in the future a stamp may lie. The default is max_age_ns.
    uint64_t max_skew_ns;
    // The shortest payload.
    size_t min_payload_len;
    // The longest payload. The default is no limit but that of a message.
    size_t max_payload_len;
    // How long a sender must be silent before a newcomer may take its slot. The default is 1 s.
    // The silence must also be longer than maximum age plus skew.
    uint64_t slot_silence_ns;
    // The source IDs to accept, in the place of source_id. Each needs a slot, and keeps it.
    const uint16_t *allow_list;
    size_t allow_list_len;
    // A table of up to 65535 slots, which is this receiver's alone from init on.
    nros_safety_source *sources;
    size_t source_capacity;
} nros_safety_frame_config;

// A frame receiver's state.
typedef struct {
    uint64_t opaque[140];
} nros_safety_frame_receiver;
NROS_SAFETY_ASSERT_SIZE(nros_safety_frame_receiver, 1120);

// Makes a sender whose first counter is 1.
nros_safety_result nros_safety_frame_sender_init(nros_safety_frame_sender *sender,
                                                 const nros_safety_frame_config *config);

// Sets the counter of the next frame.
nros_safety_result nros_safety_frame_sender_set_counter(nros_safety_frame_sender *sender,
                                                        uint32_t counter);

// Fills the first 18 bytes of `frame`, whose payload follows them. A refused call uses no counter.
nros_safety_result nros_safety_frame_protect(nros_safety_frame_sender *sender,
                                             uint8_t *frame,
                                             size_t frame_len,
                                             int64_t now_ns);

// Fills the 18 bytes at `header` for a payload that lies elsewhere, as in a loaned sample or DMA.
nros_safety_result nros_safety_frame_protect_parts(nros_safety_frame_sender *sender,
                                                   uint8_t *header,
                                                   const uint8_t *payload,
                                                   size_t payload_len,
                                                   int64_t now_ns);

// Makes a receiver that has heard nobody yet.
nros_safety_result nros_safety_frame_receiver_init(nros_safety_frame_receiver *receiver,
                                                   const nros_safety_frame_config *config);

// Forgets every sender's sequence. The next message of each counts as its first.
nros_safety_result nros_safety_frame_receiver_reset(nros_safety_frame_receiver *receiver);

// Checks a frame. `now_ns` is on the clock that the sender stamps with; it also times silences
// and pace, so pass it even without max_age_ns.
nros_safety_result nros_safety_frame_validate(nros_safety_frame_receiver *receiver,
                                              const uint8_t *frame,
                                              size_t frame_len,
                                              int64_t now_ns,
                                              nros_safety_verdict *verdict);

// Checks the 18 bytes at `header` with a payload that lies elsewhere. The payload's offset is 0.
nros_safety_result nros_safety_frame_validate_parts(nros_safety_frame_receiver *receiver,
                                                    const uint8_t *header,
                                                    const uint8_t *payload,
                                                    size_t payload_len,
                                                    int64_t now_ns,
                                                    nros_safety_verdict *verdict);

// The fewest flipped bits that can pass the CRC of a frame with this payload, or 0 if too long.
uint32_t nros_safety_frame_hamming_distance(size_t payload_len);

/* The attachment ==================================================================================
 * nano-ros's zenoh attachment: 37 bytes beside an unchanged payload, with sequence, stamp, GID
 * and a 32-bit CRC. The CRC covers the payload alone.
 */

// The length of an attachment with a CRC.
#define NROS_SAFETY_ATTACHMENT_LEN 37
// The length of a GID.
#define NROS_SAFETY_GID_LEN 16

// An attachment sender's state.
typedef struct {
    uint64_t opaque[6];
} nros_safety_attachment_sender;
NROS_SAFETY_ASSERT_SIZE(nros_safety_attachment_sender, 48);

// An attachment receiver's state.
typedef struct {
    uint64_t opaque[1032];
} nros_safety_attachment_receiver;
NROS_SAFETY_ASSERT_SIZE(nros_safety_attachment_receiver, 8256);

// What a receiver accepts. The fields without a comment are as in nros_safety_frame_config.
typedef struct {
    // 1 lets a message without a CRC, as any ROS 2 node sends it, go through the other checks.
    uint8_t accept_unprotected;
    uint64_t max_age_ns;
    uint64_t max_skew_ns;
    size_t min_payload_len;
    size_t max_payload_len;
    uint64_t slot_silence_ns;
    // The GIDs to accept, 16 bytes each, one after another. NULL accepts whoever finds a slot.
    const uint8_t *allow_list;
    // How many GIDs there are.
    size_t allow_list_len;
    nros_safety_source *sources;
    size_t source_capacity;
} nros_safety_attachment_config;

// Makes a sender whose first sequence number is 1. `gid` has 16 bytes that no other sender uses.
nros_safety_result nros_safety_attachment_sender_init(nros_safety_attachment_sender *sender,
                                                      const uint8_t *gid);

// Sets the sequence number of the next attachment.
nros_safety_result nros_safety_attachment_sender_set_counter(nros_safety_attachment_sender *sender,
                                                             int64_t sequence);

// Fills the 37 bytes at `attachment`. Send exactly those: nano-ros discards a longer attachment.
nros_safety_result nros_safety_attachment_protect(nros_safety_attachment_sender *sender,
                                                  const uint8_t *payload,
                                                  size_t payload_len,
                                                  int64_t now_ns,
                                                  uint8_t *attachment);

// Makes a receiver that has heard nobody yet.
nros_safety_result nros_safety_attachment_receiver_init(nros_safety_attachment_receiver *receiver,
                                                        const nros_safety_attachment_config *config);

// Forgets every sender's sequence. The next message of each counts as its first.
nros_safety_result nros_safety_attachment_receiver_reset(nros_safety_attachment_receiver *receiver);

// Checks a payload against its attachment, as nros_safety_frame_validate does a frame. A missing
// attachment is NULL with length 0. Bytes past the 37th are ignored.
nros_safety_result nros_safety_attachment_validate(nros_safety_attachment_receiver *receiver,
                                                   const uint8_t *payload,
                                                   size_t payload_len,
                                                   const uint8_t *attachment,
                                                   size_t attachment_len,
                                                   int64_t now_ns,
                                                   nros_safety_verdict *verdict);

// The fewest flipped bits in this payload and its CRC that can pass, or 0 if it is too long.
uint32_t nros_safety_attachment_hamming_distance(size_t payload_len);

/* AUTOSAR: profiles ===============================================================================
 * The AUTOSAR profiles. Each is an address, so a program links the code and the CRC table of
 * only those that it names.
 */

typedef struct nros_safety_profile nros_safety_profile;
extern const nros_safety_profile nros_safety_profile_01;
#define NROS_SAFETY_PROFILE_01 (&nros_safety_profile_01)
extern const nros_safety_profile nros_safety_profile_02;
#define NROS_SAFETY_PROFILE_02 (&nros_safety_profile_02)
extern const nros_safety_profile nros_safety_profile_04;
#define NROS_SAFETY_PROFILE_04 (&nros_safety_profile_04)
extern const nros_safety_profile nros_safety_profile_04m;
#define NROS_SAFETY_PROFILE_04M (&nros_safety_profile_04m)
extern const nros_safety_profile nros_safety_profile_05;
#define NROS_SAFETY_PROFILE_05 (&nros_safety_profile_05)
extern const nros_safety_profile nros_safety_profile_06;
#define NROS_SAFETY_PROFILE_06 (&nros_safety_profile_06)
extern const nros_safety_profile nros_safety_profile_07;
#define NROS_SAFETY_PROFILE_07 (&nros_safety_profile_07)
extern const nros_safety_profile nros_safety_profile_07m;
#define NROS_SAFETY_PROFILE_07M (&nros_safety_profile_07m)
extern const nros_safety_profile nros_safety_profile_08;
#define NROS_SAFETY_PROFILE_08 (&nros_safety_profile_08)
extern const nros_safety_profile nros_safety_profile_08m;
#define NROS_SAFETY_PROFILE_08M (&nros_safety_profile_08m)
extern const nros_safety_profile nros_safety_profile_11;
#define NROS_SAFETY_PROFILE_11 (&nros_safety_profile_11)
extern const nros_safety_profile nros_safety_profile_22;
#define NROS_SAFETY_PROFILE_22 (&nros_safety_profile_22)
extern const nros_safety_profile nros_safety_profile_44;
#define NROS_SAFETY_PROFILE_44 (&nros_safety_profile_44)
extern const nros_safety_profile nros_safety_profile_44m;
#define NROS_SAFETY_PROFILE_44M (&nros_safety_profile_44m)
extern const nros_safety_profile nros_safety_profile_vsomeip_05;
#define NROS_SAFETY_PROFILE_VSOMEIP_05 (&nros_safety_profile_vsomeip_05)
extern const nros_safety_profile nros_safety_profile_vsomeip_crc32;
#define NROS_SAFETY_PROFILE_VSOMEIP_CRC32 (&nros_safety_profile_vsomeip_crc32)

/* AUTOSAR: protect and validate ===================================================================
 * The buffer already has room for the header, and its length counts all of it. Protecting
 * changes header bits only. A receiver follows one sender, and starts as the standard says: a
 * first frame whose counter is not within max_delta_counter of the start is a wrong_sequence.
 */

// An AUTOSAR sender's state.
typedef struct {
    uint64_t opaque[12];
} nros_safety_autosar_sender;
NROS_SAFETY_ASSERT_SIZE(nros_safety_autosar_sender, 96);

// One channel. Sender and receiver take the same one. A field that the profile does not have must
// stay zero.
typedef struct {
    // One of NROS_SAFETY_PROFILE_*.
    const nros_safety_profile *profile;
    // 32 bits in profiles 4, 7, 8, 44 and their method forms; 12 in mode NIBBLE; otherwise 16.
    uint32_t data_id;
    // Profiles 2 and 22: the data ID for each counter value.
    uint8_t data_id_list[16];
    // Profiles 1 and 11.
    nros_safety_data_id_mode data_id_mode;
    // Where the header starts, a multiple of 8.
    uint32_t offset_bits;
    // Profiles 1 and 11, counted from offset_bits. Bit 0 is the lowest bit of byte 0. If all three
    // are zero, they are 0, 8 and 12; otherwise each is taken as it is.
    uint32_t crc_offset_bits;
    uint32_t counter_offset_bits;
    uint32_t data_id_nibble_offset_bits;
    // The shortest and the longest frame in bytes, header included. Profiles 1, 2, 5, 11 and 22
    // have one length: set either field, or both alike. In the others the default is any length
    // up to the profile's limit.
    size_t min_len;
    size_t max_len;
    // The largest counter jump that is still usable. The default is 1. In profiles 1 and 2 it is
    // MaxDeltaCounterInit, one less than that jump, and 0 means 0.
    uint32_t max_delta_counter;
    // Profiles 1 and 2: how many frames are on probation after a break.
    uint8_t sync_counter_init;
    // Profiles 1 and 2: the most cycles without new data that are no break. 0 means 0.
    uint8_t max_no_new_or_repeated_data;
    // Profiles 1 and 2: 1 makes INITIAL usable and SYNC not, as before AUTOSAR 4.2.
    uint8_t before_release_4_2;
    // Profiles 1 and 11: 1 inverts every bit of the CRC, as some deployed stacks send it.
    uint8_t invert_crc;
    // The method profiles: the client, in 28 bits, and what these messages are.
    uint32_t source_id;
    nros_safety_message_type message_type;
    nros_safety_message_result message_result;
    // 1 gives exactly the standard's receiver, without the check for loops and copies. For
    // conformance tests.
    uint8_t standard_receiver;
    // 1 makes every message a whole SOME/IP message, as the _someip calls take it.
    uint8_t someip;
    nros_safety_someip_coverage someip_coverage;
} nros_safety_autosar_config;

// An AUTOSAR receiver's state.
typedef struct {
    uint64_t opaque[15];
} nros_safety_autosar_receiver;
NROS_SAFETY_ASSERT_SIZE(nros_safety_autosar_receiver, 120);

// Makes a sender at the profile's first counter: 1 in profiles 2 and 22, otherwise 0.
nros_safety_result nros_safety_autosar_sender_init(nros_safety_autosar_sender *sender,
                                                   const nros_safety_autosar_config *config);

// Sets the counter of the next frame.
nros_safety_result nros_safety_autosar_sender_set_counter(nros_safety_autosar_sender *sender,
                                                          uint32_t counter);

// Sets the method word of the frames to come.
nros_safety_result nros_safety_autosar_sender_set_method(nros_safety_autosar_sender *sender,
                                                         uint32_t source_id,
                                                         nros_safety_message_type message_type,
                                                         nros_safety_message_result message_result);

// Makes the next frame the response to a usable request, with its counter and source ID. One that
// is intact but out of sequence can get an error. From now on, even if this call fails, each frame
// needs a call of this that has succeeded. A service does all that for many clients.
nros_safety_result nros_safety_autosar_sender_respond_to(nros_safety_autosar_sender *sender,
                                                         const nros_safety_verdict *request,
                                                         nros_safety_message_result message_result);

// Fills in the header. A length that is not allowed is NROS_SAFETY_WRONG_LENGTH, and one without
// room for the header NROS_SAFETY_BUFFER_TOO_SMALL.
nros_safety_result nros_safety_autosar_protect(nros_safety_autosar_sender *sender,
                                               uint8_t *frame,
                                               size_t frame_len);

// Protects a whole SOME/IP message, whose own header is complete. The configured lengths count
// the covered part. A method profile takes the result from SOME/IP's header.
nros_safety_result nros_safety_autosar_protect_someip(nros_safety_autosar_sender *sender,
                                                      uint8_t *message,
                                                      size_t message_len,
                                                      nros_safety_someip_coverage coverage);

// Makes a receiver in the profile's initial state.
nros_safety_result nros_safety_autosar_receiver_init(nros_safety_autosar_receiver *receiver,
                                                     const nros_safety_autosar_config *config);

// Goes back to the profile's initial state.
nros_safety_result nros_safety_autosar_receiver_reset(nros_safety_autosar_receiver *receiver);

// Sets the counter that the next frame should carry. A receiver of responses takes no other, and
// that one once: set it for each call.
nros_safety_result nros_safety_autosar_receiver_set_counter(nros_safety_autosar_receiver *receiver,
                                                            uint32_t counter);

// Sets the method word to expect.
nros_safety_result nros_safety_autosar_receiver_set_method(nros_safety_autosar_receiver *receiver,
                                                           uint32_t source_id,
                                                           nros_safety_message_type message_type,
                                                           nros_safety_message_result message_result);

// Checks a frame. The payload is what follows the header, or what comes before one that ends the
// frame. In profiles 1, 2, 11 and 22, whose header shares bytes with the signals, it is the whole.
nros_safety_result nros_safety_autosar_validate(nros_safety_autosar_receiver *receiver,
                                                const uint8_t *frame,
                                                size_t frame_len,
                                                nros_safety_verdict *verdict);

// Checks a whole SOME/IP message. The payload's offset counts from its first byte.
nros_safety_result nros_safety_autosar_validate_someip(nros_safety_autosar_receiver *receiver,
                                                       const uint8_t *message,
                                                       size_t message_len,
                                                       nros_safety_someip_coverage coverage,
                                                       nros_safety_verdict *verdict);

// Notes a cycle in which nothing arrived. Profiles 1 and 2 then allow a larger jump.
nros_safety_result nros_safety_autosar_no_new_data(nros_safety_autosar_receiver *receiver,
                                                   nros_safety_verdict *verdict);

// The fewest flipped bits that can pass the CRC of a frame of this length, header included, or 0
// if the profile has no such frame. Where the counter picks the data ID (profiles 2 and 22, and
// mode ALT), the figure holds for damage that spares the counter.
uint32_t nros_safety_autosar_hamming_distance(const nros_safety_profile *profile, size_t frame_len);

/* State machine ===================================================================================
 * AUTOSAR's E2E state machine, fed by the verdicts of any format: may this channel be trusted?
 */

// A state machine's state.
typedef struct {
    uint64_t opaque[13];
} nros_safety_state_machine;
NROS_SAFETY_ASSERT_SIZE(nros_safety_state_machine, 104);

// In each state the channel is good while, among the newest window_size statuses, at least min_ok
// are OK and at most max_error are errors. If all nine limits are zero they are 5, 3, 1 for init
// and valid, and 5, 4, 0 for invalid.
typedef struct {
    uint32_t window_size_init;
    uint32_t min_ok_init;
    uint32_t max_error_init;
    uint32_t window_size_valid;
    uint32_t min_ok_valid;
    uint32_t max_error_valid;
    uint32_t window_size_invalid;
    uint32_t min_ok_invalid;
    uint32_t max_error_invalid;
    // 1 empties the window on the way into the invalid state.
    uint8_t clear_to_invalid;
    // 1 also leaves the no-data and init states for invalid, once the init window cannot be met.
    uint8_t transit_to_invalid_extended;
    // 1 keeps the window at an error in the invalid state, as AUTOSAR 4.3 does.
    uint8_t keep_window_on_error;
} nros_safety_state_machine_config;

// Makes a machine in the no-data state. A NULL config is the default one.
nros_safety_result nros_safety_state_machine_init(nros_safety_state_machine *machine,
                                                  const nros_safety_state_machine_config *config);

// Takes one verdict; one that was not checked counts as an error, and a second path's copy of a
// frame or an attachment does not count. `state` gets the new state, or
// invalid if the call fails.
nros_safety_result nros_safety_state_machine_step(nros_safety_state_machine *machine,
                                                  const nros_safety_verdict *verdict,
                                                  nros_safety_channel_state *state);

// `state` gets the current state, or invalid if the call fails.
nros_safety_result nros_safety_state_machine_get_state(const nros_safety_state_machine *machine,
                                                       nros_safety_channel_state *state);

// Goes to the invalid state with an empty window, as a tripped watchdog calls for.
nros_safety_result nros_safety_state_machine_invalidate(nros_safety_state_machine *machine);

// Goes back to the no-data state.
nros_safety_result nros_safety_state_machine_reset(nros_safety_state_machine *machine);

// The name of a nros_safety_channel_state.
const char *nros_safety_channel_state_name(uint32_t state);

/* Watchdog ========================================================================================
 * Notices a sender that has gone silent or never spoke. Only usable messages feed it, and all
 * its times come from one local monotonic clock.
 */

// A watchdog's state.
typedef struct {
    uint64_t opaque[8];
} nros_safety_watchdog;
NROS_SAFETY_ASSERT_SIZE(nros_safety_watchdog, 64);

// What a watchdog waits for.
typedef struct {
    // The longest silence that is allowed.
    uint64_t timeout_ns;
    // Where several senders share a topic, one watchdog for each keeps a live sender from hiding
    // a dead one.
    nros_safety_watch watch;
    uint32_t source_id;
    uint8_t gid[16];
} nros_safety_watchdog_config;

// Makes a watchdog that starts waiting at `now_ns`.
nros_safety_result nros_safety_watchdog_init(nros_safety_watchdog *watchdog,
                                             const nros_safety_watchdog_config *config,
                                             int64_t now_ns);

// Restarts the timeout if the verdict is usable and from the watched sender. Check before you
// feed, or a late message hides the silence before it.
nros_safety_result nros_safety_watchdog_feed(nros_safety_watchdog *watchdog,
                                             const nros_safety_verdict *verdict,
                                             int64_t now_ns);

// `liveness` gets how the sender is doing, or never_spoke if the call fails. A time before the
// last feed trips the watchdog until the next.
nros_safety_result nros_safety_watchdog_check(const nros_safety_watchdog *watchdog,
                                              int64_t now_ns,
                                              nros_safety_liveness *liveness);

// The name of a nros_safety_liveness.
const char *nros_safety_liveness_name(uint32_t liveness);

/* Metrics and events ==============================================================================
 * A subscriber's counts and events, and the counts as text.
 */

// The most bytes in a topic.
#define NROS_SAFETY_MAX_TOPIC_LEN 255
typedef char nros_safety_topic[NROS_SAFETY_MAX_TOPIC_LEN + 1];

// A subscriber's counts at one instant. They start at zero and stop at 2^64 - 1.
typedef struct {
    // How often each status came up, indexed by the status.
    uint64_t counts[NROS_SAFETY_STATUS_SLOTS];
    // Messages whose verdict was usable.
    uint64_t usable;
    // The sum of all gaps: messages that never arrived intact and in time.
    uint64_t lost;
    // Usable messages that had no CRC.
    uint64_t unprotected_accepted;
    // Usable messages that were held back because the state machine was not valid.
    uint64_t withheld;
    // Events for which the log had no room.
    uint64_t events_dropped;
    // The subscriber's topic.
    nros_safety_topic topic;
    // The channel's health when the watchdog was last looked at.
    nros_safety_health health;
} nros_safety_snapshot;

// One violation, or one change of the channel's state or liveness.
typedef struct {
    // The message's counter, or 0 if there was none to read.
    uint64_t counter;
    // The subscriber's topic, which lives as long as the subscriber.
    const char *topic;
    // When it was reported, on the clock for stamps; where there is none, on the monotonic one.
    int64_t time_ns;
    // The sender of the message. For a timeout, the one that is watched or was heard last.
    uint8_t gid[16];
    // The same, for a frame or a method word.
    uint32_t source_id;
    // The channel's health afterwards.
    nros_safety_health health;
    // What happened.
    nros_safety_status kind;
    // The same as a sentence, ended by a NUL.
    char text[NROS_SAFETY_SENTENCE_CAPACITY];
} nros_safety_event;

// Writes one JSON object, with go-DDS's keys among ours. 4 KiB hold any snapshot.
nros_safety_result nros_safety_snapshot_to_json(const nros_safety_snapshot *snapshot,
                                                char *buffer,
                                                size_t capacity,
                                                size_t *len);

// Writes Prometheus's text format. It describes each metric once, so one call takes the snapshots
// of all subscribers, and refuses two with the same topic. 32 KiB for each hold any of them.
nros_safety_result nros_safety_snapshot_to_prometheus(const nros_safety_snapshot *snapshots,
                                                      size_t count,
                                                      char *buffer,
                                                      size_t capacity,
                                                      size_t *len);

/* Rate monitor ====================================================================================
 * Alerts when violations come too fast. It is polled with a snapshot and a monotonic time, and
 * takes each rate over the time that really passed.
 */

// A rate monitor's state.
typedef struct {
    uint64_t opaque[56];
} nros_safety_rate_monitor;
NROS_SAFETY_ASSERT_SIZE(nros_safety_rate_monitor, 448);

// When to raise an alert. Rates are in millihertz: 1000 is one event a second, 500 one in two.
typedef struct {
    // The shortest window over which a rate is taken. The default is 5 s.
    uint64_t interval_ns;
    // The highest rate that raises no alert, indexed by status. 0 leaves a status unwatched.
    uint32_t thresholds_millihertz[NROS_SAFETY_STATUS_SLOTS];
} nros_safety_rate_config;

// One kind of violation was strictly above its threshold in one window.
typedef struct {
    // The rate, rounded up.
    uint64_t rate_millihertz;
    // How many violations the window had.
    uint64_t count;
    // How long the window really was.
    uint64_t window_ns;
    // The subscriber's topic.
    const char *topic;
    // The configured limit.
    uint32_t threshold_millihertz;
    // Which violation.
    nros_safety_status kind;
} nros_safety_alert;

// Takes an alert, which lasts for the call.
typedef void (*nros_safety_alert_callback)(void *context, const nros_safety_alert *alert);

// Makes a monitor whose first window starts with `snapshot` at `now_ns`.
nros_safety_result nros_safety_rate_monitor_init(nros_safety_rate_monitor *monitor,
                                                 const nros_safety_rate_config *config,
                                                 const nros_safety_snapshot *snapshot,
                                                 int64_t now_ns);

// If the interval has passed, ends the window and calls back for each kind above its threshold.
nros_safety_result nros_safety_rate_monitor_poll(nros_safety_rate_monitor *monitor,
                                                 const nros_safety_snapshot *snapshot,
                                                 int64_t now_ns,
                                                 nros_safety_alert_callback on_alert,
                                                 void *context);

/* Clocks ==========================================================================================
 * Time is a signed count of nanoseconds. Only the publisher, the subscriber and the hosted
 * threads read a clock; everywhere else the time is an argument.
 */

// What a clock gives when it cannot tell the time. A publisher then refuses the message, a
// subscriber leaves it not_checked, and a watchdog trips.
#define NROS_SAFETY_TIME_UNKNOWN INT64_MIN

// Extends a 32-bit tick that counts up and wraps to nanoseconds, without drift or division.
typedef struct {
    uint64_t opaque[6];
} nros_safety_tick_clock;
NROS_SAFETY_ASSERT_SIZE(nros_safety_tick_clock, 48);

// The clocks of a publisher or a subscriber. On a hosted system a NULL function is the system's
// clock. On firmware, set each one that is needed. Either may give NROS_SAFETY_TIME_UNKNOWN.
typedef struct {
    // The time that stamps are made from and compared with. Peers use Unix time. The AUTOSAR
    // profiles need none.
    int64_t (*now_ns)(void *context);
    // A local time that never steps, for the watchdog, silences and pace. `health` reads it on its
    // own thread. With a now_ns of your own and no watchdog, NULL means now_ns.
    int64_t (*monotonic_ns)(void *context);
    void *context;
} nros_safety_clock;

// Makes a clock that reads 0 at `tick`.
nros_safety_result nros_safety_tick_clock_init(nros_safety_tick_clock *clock,
                                               uint32_t ticks_per_second,
                                               uint32_t tick);

// The time at `tick`, which must be within 2^31 ticks of the latest one given. An earlier tick,
// such as an arrival time that waited in a queue, gives an earlier time.
nros_safety_result nros_safety_tick_clock_time(nros_safety_tick_clock *clock,
                                               uint32_t tick,
                                               int64_t *time_ns);

/* Transports ======================================================================================
 * What a publisher writes to and a subscriber reads from.
 */

// A message as a transport carries it.
typedef struct {
    // A whole frame, or the unchanged payload that goes with an attachment.
    const uint8_t *data;
    size_t len;
    // NULL and 0 in every format but the attachment.
    const uint8_t *attachment;
    size_t attachment_len;
} nros_safety_message;

// A transport's functions. Its own error codes reach the caller unchanged, as transport_error.
typedef struct {
    // For a publisher. Sends the message, which lasts for the call, whole or not at all. Gives 0,
    // or any other value as an error.
    int32_t (*write)(void *context, const nros_safety_message *message);
    // For a subscriber that is polled. Points `message`, which starts out zeroed, at bytes that last
    // until the next read, and gives 1. Gives 0 if there is none now, or any other value as an error.
    int32_t (*read)(void *context, nros_safety_message *message);
    // Optional. Called once, when a publisher is closed. Gives 0, or an error.
    int32_t (*close)(void *context);
    void *context;
} nros_safety_transport;

/* Samples =========================================================================================
 * A sample is a message together with its verdict, and holds the payload only if that may be
 * used.
 */

// It is written on every path, and its bytes last as long as the transport's: until the next read.
typedef struct {
    // The payload if the verdict is usable and the state machine, if any, is valid. Otherwise NULL.
    const uint8_t *payload;
    size_t payload_len;
    nros_safety_verdict verdict;
    // The bytes as they came, whatever the verdict.
    nros_safety_message message;
    // With NROS_SAFETY_TRANSPORT_FAILED, what the transport gave.
    int32_t transport_error;
    // The channel's state after this message.
    nros_safety_channel_state state;
    // With a payload: the data before a profile's header, if there is data on both sides of it. Otherwise NULL.
    const uint8_t *leading;
    size_t leading_len;
} nros_safety_sample;

// Sets the payload of a sample whose verdict, message and state you have filled in yourself, by the
// rule that every channel uses. Without a state machine the state is NROS_SAFETY_CHANNEL_DISABLED.
nros_safety_result nros_safety_sample_release(nros_safety_sample *sample);

// Writes the sample as a sentence: its verdict, or why its payload is withheld.
nros_safety_result nros_safety_sample_explain(const nros_safety_sample *sample,
                                              char *buffer,
                                              size_t capacity,
                                              size_t *len);

// The full verdict behind an outcome, for nros_safety_sample_explain. `frame` must be the one that
// was received. The payload is the bytes that the channel protects, its header included.
nros_safety_result nros_safety_bus_sample(const nros_safety_bus *bus,
                                          const nros_safety_bus_outcome *outcome,
                                          const uint8_t *frame,
                                          size_t len,
                                          nros_safety_sample *sample);

/* Channel =========================================================================================
 * One message's sequence, watchdog and state machine, without transport, clock or counts. Its
 * description is not copied: it may lie in flash, and must outlast the channel unchanged.
 */

// A channel's state.
typedef struct {
    uint64_t opaque[18];
} nros_safety_channel;
NROS_SAFETY_ASSERT_SIZE(nros_safety_channel, 144);

// What watches a channel. All zeros is nothing.
typedef struct {
    // With a timeout, a silence makes the state machine invalid.
    nros_safety_watchdog_config watchdog;
    // If set, samples have a payload only while the channel is valid. Windows hold up to 32.
    const nros_safety_state_machine_config *state_machine;
} nros_safety_supervision;

// Makes a channel that sends and receives a profile. Its watchdog starts at `monotonic_ns`.
nros_safety_result nros_safety_autosar_channel_init(nros_safety_channel *channel,
                                                    const nros_safety_autosar_config *config,
                                                    const nros_safety_supervision *supervision,
                                                    int64_t monotonic_ns);

// The same for frames. It borrows the initialized sender and receiver, of which one may be NULL.
nros_safety_result nros_safety_frame_channel_init(nros_safety_channel *channel,
                                                  nros_safety_frame_sender *sender,
                                                  nros_safety_frame_receiver *receiver,
                                                  const nros_safety_supervision *supervision,
                                                  int64_t monotonic_ns);

// The same for attachments.
nros_safety_result nros_safety_attachment_channel_init(nros_safety_channel *channel,
                                                       nros_safety_attachment_sender *sender,
                                                       nros_safety_attachment_receiver *receiver,
                                                       const nros_safety_supervision *supervision,
                                                       int64_t monotonic_ns);

// Protects a message that has room for its header. An attachment goes into the 37 bytes at
// `attachment`, which the other formats let be NULL. A profile ignores `now_ns`.
nros_safety_result nros_safety_channel_send(nros_safety_channel *channel,
                                            uint8_t *message,
                                            size_t len,
                                            uint8_t *attachment,
                                            int64_t now_ns);

// Checks a message. `now_ns` is on the clock that the sender stamps with.
// A NULL message notes a cycle in which one was due and none came.
nros_safety_result nros_safety_channel_receive(nros_safety_channel *channel,
                                               const nros_safety_message *message,
                                               int64_t now_ns,
                                               int64_t monotonic_ns,
                                               nros_safety_sample *sample);

// Looks at the watchdog. It tells of each silence at least once, even one that has ended. If the
// call fails, `health` says never_spoke and invalid.
nros_safety_result nros_safety_channel_poll(nros_safety_channel *channel,
                                            int64_t monotonic_ns,
                                            nros_safety_health *health);

/* SOME/IP service: its description ================================================================
 * What `nros-safety generate` makes of a channel file's SOME/IP channels: a constant
 * description, and static state. Start checks it all, so it may also be written by hand.
 */

// An event, a method's requests, or its responses. No time may be longer than 65535 ms.
typedef struct {
    // The topic of its metrics, or NULL.
    const char *name;
    // The message ID: the service ID, and below it the method ID.
    uint32_t id;
    nros_safety_service_role role;
    // 0 if this node sends and receives it, 1 if it only sends it, and 2 if it only receives it.
    uint8_t direction;
    // With 1, interface_version is sent and no other is taken. With 0, 1 is sent and any is taken.
    uint8_t has_interface_version;
    uint8_t interface_version;
    uint32_t period_ms;
    // The longest silence: by default three and a half periods, and no limit without a period. For
    // responses it is how long a call waits, and without a period the default is 1 s.
    uint32_t timeout_ms;
    // The longest silence before the first usable message. The default is a second more.
    uint32_t first_timeout_ms;
    // If set, payloads are released only while the channel is valid. Windows hold up to 32.
    const nros_safety_state_machine_config *state_machine;
    // The service sets the method word's type and result. For requests max_delta_counter is by
    // default any jump.
    nros_safety_autosar_config config;
} nros_safety_service_channel;

// The state of one channel.
typedef struct {
    uint64_t opaque[36];
} nros_safety_service_slot;
NROS_SAFETY_ASSERT_SIZE(nros_safety_service_slot, 288);

// The counts of one channel.
typedef struct {
    uint64_t opaque[108];
} nros_safety_service_metrics;
NROS_SAFETY_ASSERT_SIZE(nros_safety_service_metrics, 864);

// Room for one call in flight.
typedef struct {
    uint64_t opaque[4];
} nros_safety_call;
NROS_SAFETY_ASSERT_SIZE(nros_safety_call, 32);

// What a server remembers of one client of one method.
typedef struct {
    uint64_t opaque[20];
} nros_safety_client;
NROS_SAFETY_ASSERT_SIZE(nros_safety_client, 160);

// The rest of a service's state.
typedef struct {
    uint64_t opaque[13];
} nros_safety_service_state;
NROS_SAFETY_ASSERT_SIZE(nros_safety_service_state, 104);

// A service. It and all that it points to must outlast its use.
typedef struct {
    // In the order of their IDs, with a method's requests before its responses.
    const nros_safety_service_channel *channels;
    size_t channel_count;
    // One for each channel.
    nros_safety_service_slot *slots;
    // NULL, or one for each channel.
    nros_safety_service_metrics *metrics;
    nros_safety_service_state *state;
} nros_safety_service;

/* SOME/IP service: its calls ======================================================================
 * SOME/IP's events and methods by message ID, for a client, a server or both. The calls add
 * whole messages to a datagram of yours, and take received datagrams apart. Times are from one
 * monotonic clock. A service takes one call at a time, but snapshot may run beside any call
 * except start.
 */

// Who this node is, and the storage that it lends to its service for good.
typedef struct {
    // A client's ID, which no other client of the service may have. It is the source ID too, unless
    // the requests' channel has one.
    uint16_t client_id;
    // A number that differs each time this client starts, such as a boot count. It keeps an answer to
    // an earlier run from passing for one to this run. A hosted library makes one from the time by
    // default. On firmware it must be set if there are calls.
    uint32_t run;
    // The longest that the network may hold a request back. The default is 1 s.
    uint64_t longest_delay_ns;
    // One for each call in flight, up to 1024.
    nros_safety_call *calls;
    size_t call_capacity;
    // One for each method of each client that this node serves, up to 1024.
    nros_safety_client *clients;
    size_t client_capacity;
} nros_safety_service_config;

// Messages on their way out. Each call adds one at `len`; a refused one leaves `len` as it was.
typedef struct {
    uint8_t *data;
    size_t capacity;
    size_t len;
} nros_safety_datagram;

// What a server needs to answer a request. It may be kept, to answer later and in any order.
typedef struct {
    // The message ID.
    uint32_t id;
    // The method word's source ID, or else the client ID. It is 0 unless the request is intact.
    uint32_t source_id;
    // The request's counter. It is 0 unless the request is intact.
    uint32_t counter;
    // As in SOME/IP's header, to be repeated in the response.
    uint16_t client_id;
    // As in SOME/IP's header.
    uint16_t session_id;
    // As in SOME/IP's header.
    uint8_t interface_version;
    // 0 if the request is usable. Otherwise the return code that tells the client why not.
    uint8_t error_code;
    // Whether it has passed the CRC, so that its answer can be protected.
    bool is_intact;
    // Whether the client waits for an answer that it has not been given. A copy of an earlier
    // request wants none, since an error could overtake the real answer.
    bool wants_answer;
} nros_safety_service_request;

// What a service says of a message, a call or a channel. Act only on `sample.payload`.
typedef struct {
    nros_safety_report_kind kind;
    // An error reply's return code.
    uint8_t return_code;
    // The channel's place in the service, or NROS_SAFETY_BUS_NO_CHANNEL.
    uint16_t channel;
    // The message ID.
    uint32_t id;
    // The handle of the call that has ended, or 0. Each call is reported once: with an answer, an
    // error reply or a timeout.
    uint64_t call;
    // How the channel is doing. In a change, what it has changed to.
    nros_safety_health health;
    // Of a request, even of a damaged or an unknown one: what is needed to answer it.
    nros_safety_service_request request;
    // An error reply's payload, if a CRC has vouched for the reply. Otherwise NULL.
    const uint8_t *error_payload;
    size_t error_payload_len;
    // The message and its verdict. nros_safety_sample_explain makes a sentence of it, whatever the kind.
    nros_safety_sample sample;
} nros_safety_service_report;

// Checks the service, starts every channel's first timeout, and forgets all calls, clients and
// counts.
nros_safety_result nros_safety_service_start(const nros_safety_service *service,
                                             const nros_safety_service_config *config,
                                             int64_t now_ns);

// Adds an event to a datagram. A refused one uses no counter.
nros_safety_result nros_safety_service_notify(const nros_safety_service *service,
                                              uint32_t id,
                                              const uint8_t *payload,
                                              size_t len,
                                              nros_safety_datagram *datagram);

// Adds a request to a datagram. `call` gets the handle that the call's one last report will have,
// or 0 for a method without responses. A timeout of 0 is that of the method's responses.
nros_safety_result nros_safety_service_call(const nros_safety_service *service,
                                            uint32_t id,
                                            const uint8_t *payload,
                                            size_t len,
                                            uint64_t timeout_ns,
                                            int64_t now_ns,
                                            nros_safety_datagram *datagram,
                                            uint64_t *call);

// Adds the response to a request to a datagram, once. With a return code other than 0 it is an
// error reply, the only kind that a request which is not usable can get. If the request is not
// intact, the reply has neither protection nor payload: nothing is known of who asked.
nros_safety_result nros_safety_service_respond(const nros_safety_service *service,
                                               nros_safety_service_request *request,
                                               uint8_t return_code,
                                               const uint8_t *payload,
                                               size_t len,
                                               nros_safety_datagram *datagram);

// Checks the first message of a datagram, and moves `*data` and `*len` past it. Call it while it
// gives NROS_SAFETY_OK: with nothing left it gives NROS_SAFETY_NO_MESSAGE. `now_ns` is the time of
// this call, and not of the datagram's arrival.
nros_safety_result nros_safety_service_receive(const nros_safety_service *service,
                                               const uint8_t **data,
                                               size_t *len,
                                               int64_t now_ns,
                                               nros_safety_service_report *report);

// Looks at the timeouts, and gives the next call that has timed out or change of a channel's health.
// Call it while it gives NROS_SAFETY_OK: with nothing left it gives NROS_SAFETY_NO_EVENT. A fall is
// reported even if the channel has recovered.
nros_safety_result nros_safety_service_poll(const nros_safety_service *service,
                                            int64_t now_ns,
                                            nros_safety_service_report *report);

// Copies one channel's counts and health. A service has them if its channel file says `counts = true`.
nros_safety_result nros_safety_service_snapshot(const nros_safety_service *service,
                                                uint16_t channel,
                                                nros_safety_snapshot *snapshot);

/* Publisher =======================================================================================
 * Stamps, protects and writes, in any format. On a hosted system many threads may publish at
 * once: messages leave in counter order. If the clock steps back by up to 10 ms, stamps stand
 * still until it has caught up. They follow a larger step, so that one wrong reading does not
 * last.
 */

// A publisher's state. It must stay where it was initialized.
typedef struct {
    uint64_t opaque[24];
} nros_safety_publisher;
NROS_SAFETY_ASSERT_SIZE(nros_safety_publisher, 192);

// Where a publisher's messages go.
typedef struct {
    // Needs `write`.
    nros_safety_transport transport;
    nros_safety_clock clock;
    // Where a frame is built, and the publisher's from init on. It bounds a message's length,
    // header included. Attachments and publish_in_place need none.
    uint8_t *buffer;
    size_t buffer_len;
} nros_safety_publisher_config;

// What became of a message.
typedef struct {
    // Its counter. A failed write has spent it, so receivers see the loss as a gap.
    uint64_t counter;
    // Its stamp, or 0 in a format without one.
    int64_t timestamp_ns;
    // With NROS_SAFETY_TRANSPORT_FAILED, what the transport gave.
    int32_t transport_error;
} nros_safety_receipt;

// Makes a publisher of frames. It borrows the initialized `sender`, which must outlive it and may
// be called directly only while the publisher is idle. A publisher that a worker owns is
// refused with NROS_SAFETY_IN_USE.
nros_safety_result nros_safety_frame_publisher_init(nros_safety_publisher *publisher,
                                                    nros_safety_frame_sender *sender,
                                                    const nros_safety_publisher_config *config);

// The same, for attachments.
nros_safety_result nros_safety_attachment_publisher_init(nros_safety_publisher *publisher,
                                                         nros_safety_attachment_sender *sender,
                                                         const nros_safety_publisher_config *config);

// The same, for an AUTOSAR profile.
nros_safety_result nros_safety_autosar_publisher_init(nros_safety_publisher *publisher,
                                                      nros_safety_autosar_sender *sender,
                                                      const nros_safety_publisher_config *config);

// Protects `payload` and writes it. `receipt` may be NULL. docs/autosar.md says where a profile's
// header goes.
nros_safety_result nros_safety_publisher_publish(nros_safety_publisher *publisher,
                                                 const uint8_t *payload,
                                                 size_t len,
                                                 nros_safety_receipt *receipt);

// Protects and writes a message that has room for its header, without copying it.
nros_safety_result nros_safety_publisher_publish_in_place(nros_safety_publisher *publisher,
                                                          uint8_t *message,
                                                          size_t len,
                                                          nros_safety_receipt *receipt);

// Closes the transport; every later message is NROS_SAFETY_CLOSED. Closing again does nothing.
// It waits for a write on another thread for 1 s, and then gives NROS_SAFETY_BUSY: later messages
// are refused, but the transport is still open. `transport_error` may be NULL.
nros_safety_result nros_safety_publisher_close(nros_safety_publisher *publisher,
                                               int32_t *transport_error);

/* Subscriber ======================================================================================
 * Reads, validates, counts and reports, in any format. Every message comes with its verdict,
 * good or bad. On a hosted system any thread may call a subscriber, and calls take turns. Only
 * take_validated and dispatch wait for a read, and health and snapshot wait for nothing.
 */

// A subscriber's state. It must stay where it was initialized.
typedef struct {
    uint64_t opaque[184];
} nros_safety_subscriber;
NROS_SAFETY_ASSERT_SIZE(nros_safety_subscriber, 1472);

// Where a subscriber's messages come from, and what watches them. Everything is optional.
typedef struct {
    // The name in events, alerts and snapshots: up to 255 bytes of UTF-8.
    const char *topic;
    // Needs `read` for take_validated and dispatch.
    nros_safety_transport transport;
    nros_safety_clock clock;
    // Sees each intact payload from an allowed sender. Anything but 1 makes it a schema_violation,
    // which leaves the sequence as it was.
    int32_t (*type_check)(void *context, const uint8_t *payload, size_t len);
    // Gets one event for each status but ok, and for each change of state or liveness.
    void (*on_event)(void *context, const nros_safety_event *event);
    // For type_check and on_event.
    void *context;
    // Room for a log of the same events, and the subscriber's from init on. When it is full it keeps
    // the oldest, and the snapshot counts the others.
    nros_safety_event *event_log;
    size_t event_log_capacity;
    // With a timeout, each silence is reported once, as a timeout, and makes the state machine
    // invalid. A payload that has waited longer than the timeout is not released. Stamps show the
    // wait beyond that of their sender's quickest message; see docs/backlogs.md.
    nros_safety_watchdog_config watchdog;
    // If set, every verdict feeds a state machine, and samples have a payload only while it is valid.
    const nros_safety_state_machine_config *state_machine;
} nros_safety_subscriber_config;

// Takes a sample, which lasts for the call.
typedef void (*nros_safety_sample_callback)(void *context, const nros_safety_sample *sample);

// Makes a subscriber of frames, and starts its watchdog. It borrows the initialized `receiver`,
// which must outlive it and may be called directly only while the subscriber is idle.
nros_safety_result nros_safety_frame_subscriber_init(nros_safety_subscriber *subscriber,
                                                     nros_safety_frame_receiver *receiver,
                                                     const nros_safety_subscriber_config *config);

// The same, for attachments.
nros_safety_result nros_safety_attachment_subscriber_init(nros_safety_subscriber *subscriber,
                                                          nros_safety_attachment_receiver *receiver,
                                                          const nros_safety_subscriber_config *config);

// The same, for an AUTOSAR profile.
nros_safety_result nros_safety_autosar_subscriber_init(nros_safety_subscriber *subscriber,
                                                       nros_safety_autosar_receiver *receiver,
                                                       const nros_safety_subscriber_config *config);

// Reads one message and checks it, or gives NROS_SAFETY_NO_MESSAGE. Either way it looks at the
// watchdog. The next read ends the sample's bytes, so one thread may take; several may dispatch.
nros_safety_result nros_safety_subscriber_take_validated(nros_safety_subscriber *subscriber,
                                                         nros_safety_sample *sample);

// Hands up to `most` waiting messages to `on_sample`. `count` gets how many there were, and
// `transport_error` what a failed read gave; both may be NULL.
nros_safety_result nros_safety_subscriber_dispatch(nros_safety_subscriber *subscriber,
                                                   size_t most,
                                                   nros_safety_sample_callback on_sample,
                                                   void *context,
                                                   size_t *count,
                                                   int32_t *transport_error);

// Checks a message that a transport has called back with.
nros_safety_result nros_safety_subscriber_deliver(nros_safety_subscriber *subscriber,
                                                  const nros_safety_message *message,
                                                  nros_safety_sample *sample);

// The same for a message that has lain in a queue since `arrived_ns`, on the monotonic clock.
nros_safety_result nros_safety_subscriber_deliver_at(nros_safety_subscriber *subscriber,
                                                     const nros_safety_message *message,
                                                     int64_t arrived_ns,
                                                     nros_safety_sample *sample);

// Notes a cycle in which a message was due and none came, as AUTOSAR's cyclic receivers do.
nros_safety_result nros_safety_subscriber_no_new_data(nros_safety_subscriber *subscriber,
                                                      nros_safety_sample *sample);

// Counts and reports a transport_error for a transport that calls back and has lost a message.
nros_safety_result nros_safety_subscriber_note_transport_error(nros_safety_subscriber *subscriber);

// Looks at the watchdog, and says how the channel is doing. Call it regularly if messages come by
// callback. Beside another thread's call it answers from what that has left, and the timeout is
// reported at the next call. If the call fails, `health` says never_spoke and invalid.
nros_safety_result nros_safety_subscriber_health(nros_safety_subscriber *subscriber,
                                                 nros_safety_health *health);

// Resets the receiver, taking its turn among the subscriber's calls. The counts stay.
nros_safety_result nros_safety_subscriber_reset_receiver(nros_safety_subscriber *subscriber);

// Takes the oldest event out of the log, or gives NROS_SAFETY_NO_EVENT.
nros_safety_result nros_safety_subscriber_next_event(nros_safety_subscriber *subscriber,
                                                     nros_safety_event *event);

// Copies the counts at one instant, from any thread, callback, signal or interrupt. It never holds
// the subscriber up. It gives NROS_SAFETY_BUSY only if a flood of violations overtakes it 100 times.
nros_safety_result nros_safety_subscriber_snapshot(const nros_safety_subscriber *subscriber,
                                                   nros_safety_snapshot *snapshot);

#ifdef NROS_SAFETY_HOSTED

/* Hosted: system clocks ===========================================================================
 * The system's clocks, for the calls that take the time as an argument.
 */

// Unix time: CLOCK_REALTIME.
int64_t nros_safety_now_ns(void);

// CLOCK_MONOTONIC.
int64_t nros_safety_monotonic_ns(void);

/* Hosted: worker ==================================================================================
 * A queue that many threads fill, and a thread that drains it into a publisher. It sleeps when
 * idle. Every accepted message is delivered or reported, exactly once. Any thread may call a
 * worker. In a forked child its calls give NROS_SAFETY_FORKED.
 */

// A worker's state. It must stay where it was initialized.
typedef struct {
    uint64_t opaque[20];
} nros_safety_worker;
NROS_SAFETY_ASSERT_SIZE(nros_safety_worker, 160);

// An accepted message that was not delivered.
typedef struct {
    // The payload, which lasts for the call.
    const uint8_t *payload;
    size_t payload_len;
    nros_safety_receipt receipt;
    // What publishing it gave, or NROS_SAFETY_ABANDONED.
    nros_safety_result result;
} nros_safety_failure;

// A worker's queue, and where its failures go.
typedef struct {
    // How many messages may wait. The default is 64.
    size_t depth;
    // The longest payload.
    size_t max_len;
    // Required. Called on the worker's thread, which then goes on.
    void (*on_failure)(void *context, const nros_safety_failure *failure);
    void *context;
} nros_safety_worker_config;

// A worker's counts. Every accepted message is delivered, failed or still pending.
typedef struct {
    // Messages that the queue took.
    uint64_t accepted;
    // Messages that it refused: full, too long, stopped, or without a time.
    uint64_t refused;
    // Messages that the transport took.
    uint64_t delivered;
    // Messages that were reported as failures.
    uint64_t failed;
    // Messages that are queued or being written.
    uint64_t pending;
    // The most that were ever queued at once.
    uint64_t high_water_mark;
} nros_safety_worker_stats;

// Makes a worker, which accepts messages at once and writes them once it is started. It allocates
// its queue and its thread now, and nothing later. Until destroy the publisher is the worker's, and
// its calls give NROS_SAFETY_IN_USE: a direct publish would overtake what is queued. The
// publisher's clock is read by the threads that enqueue.
nros_safety_result nros_safety_worker_init(nros_safety_worker *worker,
                                           nros_safety_publisher *publisher,
                                           const nros_safety_worker_config *config);

// Starts writing, and accepts messages again after a stop. Starting again does nothing.
nros_safety_result nros_safety_worker_start(nros_safety_worker *worker);

// Queues a copy of `payload`, whose age counts from now. NROS_SAFETY_QUEUE_FULL,
// NROS_SAFETY_MESSAGE_TOO_LARGE and NROS_SAFETY_STOPPED are counted, and use no counter.
nros_safety_result nros_safety_worker_enqueue(nros_safety_worker *worker,
                                              const uint8_t *payload,
                                              size_t len);

// Refuses further messages, and waits until each accepted one is delivered or reported. It is safe
// to repeat. The worker's own callbacks, and a caller that one of them waits for, get NROS_SAFETY_BUSY.
nros_safety_result nros_safety_worker_stop(nros_safety_worker *worker);

// Like stop, for at most `limit_ns`. `remaining` gets how many messages are left, one that is being
// written included. The others stay queued for the next start or stop.
nros_safety_result nros_safety_worker_stop_within(nros_safety_worker *worker,
                                                  uint64_t limit_ns,
                                                  uint64_t *remaining);

// Reads the counts.
nros_safety_result nros_safety_worker_get_stats(const nros_safety_worker *worker,
                                                nros_safety_worker_stats *stats);

// Delivers what is queued, frees the worker and gives the publisher back. If the last stop ran out
// of time, what is queued is reported as NROS_SAFETY_ABANDONED instead, and a write that is still
// stuck after 1 s gives NROS_SAFETY_BUSY: free the transport, and destroy again. No other thread
// may be in a call on this worker.
nros_safety_result nros_safety_worker_destroy(nros_safety_worker *worker);

/* Hosted: monitor thread ==========================================================================
 * A thread that runs a rate monitor on the counts of each of any number of subscribers.
 */

// A monitor thread's state. It must stay where it was initialized.
typedef struct {
    uint64_t opaque[12];
} nros_safety_monitor_thread;
NROS_SAFETY_ASSERT_SIZE(nros_safety_monitor_thread, 96);

// Starts the thread, which calls `on_alert`. A subscriber must last until the stop, or be ended.
// Stop a monitor before you initialize its storage again.
nros_safety_result nros_safety_monitor_thread_init(nros_safety_monitor_thread *monitor,
                                                   const nros_safety_subscriber *subscriber,
                                                   const nros_safety_rate_config *config,
                                                   nros_safety_alert_callback on_alert,
                                                   void *context);

// Watches one more subscriber, with thresholds of its own. An alert names its topic. One
// that was raised just before the subscriber was ended may still come.
nros_safety_result nros_safety_monitor_thread_watch(nros_safety_monitor_thread *monitor,
                                                    const nros_safety_subscriber *subscriber,
                                                    const nros_safety_rate_config *config);

// Stops the thread and frees it. Once this returns, no callback runs. It is safe to repeat, but not
// from two threads at once. The callback, and a caller that it waits for, get NROS_SAFETY_BUSY.
nros_safety_result nros_safety_monitor_thread_stop(nros_safety_monitor_thread *monitor);

/* Hosted: ending ==================================================================================
 * For objects that end in any order, or from their own callbacks, as C++'s do.
 */

// Ends a publisher, a subscriber, a worker or a monitor thread, also from any of its callbacks.
// Afterwards its storage may be freed: no callback starts, and the call that made the callback, if it
// had no result yet, gives NROS_SAFETY_CLOSED. No other thread of yours may be in a call on it.
//
// A worker ends as in destroy, but waits for a stuck write. On its own thread it reports what is
// queued as NROS_SAFETY_ABANDONED before this returns, and says nothing of a message that is being
// written. A publisher is closed, once its worker has finished in the same way; that worker accepts
// nothing more, and must still be ended. A subscriber leaves its monitor threads. A callback that waits
// for the caller gets NROS_SAFETY_BUSY, but two threads' callbacks must not end each other's thread.
nros_safety_result nros_safety_end(void *object);

#endif /* NROS_SAFETY_HOSTED */

/* Values of nros_safety_status ====================================================================
 */

// Nothing was checked.
#define NROS_SAFETY_STATUS_NOT_CHECKED 0
// Usable and valid: intact, new, fresh, from the right sender, and nothing was lost before it.
#define NROS_SAFETY_STATUS_OK 1
// Usable, but `gap` messages before it are missing. Expected and received are counters.
#define NROS_SAFETY_STATUS_SEQUENCE_GAP 2
// Usable, but the sender began a new run or took over another's slot. `gap` messages are known
// to be missing. Expected and received are counters.
#define NROS_SAFETY_STATUS_RESTARTED 3
// There are too few bytes for a header. Expected and received are lengths.
#define NROS_SAFETY_STATUS_HEADER_TOO_SHORT 4
// A field holds what the format forbids: the GID's length, counter 15 in profiles 1 and 11, or
// SOME/IP's message type or a version.
#define NROS_SAFETY_STATUS_MALFORMED_HEADER 5
// The attachment has no CRC, and expected and received are its lengths. Or SOME/IP's error
// reply has none.
#define NROS_SAFETY_STATUS_UNPROTECTED 6
// The message is damaged. Expected is the computed CRC, received the one that it carries.
#define NROS_SAFETY_STATUS_CRC_FAILURE 7
// The message is meant for another channel. Expected and received are data IDs.
#define NROS_SAFETY_STATUS_WRONG_DATA_ID 8
// The sender is not allowed. For a frame, expected is the first allowed source ID.
#define NROS_SAFETY_STATUS_WRONG_SOURCE 9
// The length, received, breaks the limit, expected. If the two are equal, the type check said
// no.
#define NROS_SAFETY_STATUS_SCHEMA_VIOLATION 10
// The message is too old. Expected is the maximum age and received its age, in nanoseconds.
#define NROS_SAFETY_STATUS_STALE_SAMPLE 11
// The stamp lies too far ahead. Expected is the allowed skew and received its lead, in
// nanoseconds.
#define NROS_SAFETY_STATUS_FUTURE_SAMPLE 12
// The sender is new and no slot is free. Expected is the number of slots.
#define NROS_SAFETY_STATUS_TOO_MANY_SOURCES 13
// The message repeats the last counter. Expected and received are counters.
#define NROS_SAFETY_STATUS_DUPLICATE 14
// A later message was accepted already. Expected and received are counters.
#define NROS_SAFETY_STATUS_OUT_OF_ORDER 15
// The message is longer than 256 MiB and was not read. Expected and received are lengths.
#define NROS_SAFETY_STATUS_TOO_LARGE 16
// AUTOSAR: the length field, received, is not the message's length, expected.
#define NROS_SAFETY_STATUS_WRONG_LENGTH_FIELD 17
// AUTOSAR: the method word's type, result or source ID differs. Expected and received are whole
// words.
#define NROS_SAFETY_STATUS_WRONG_METHOD 18
// AUTOSAR: the counter jumped further than allowed. Expected and received are counters.
#define NROS_SAFETY_STATUS_WRONG_SEQUENCE 19
// Profiles 1 and 2, and custom layouts: the first intact frame. Usable only with
// before_release_4_2.
#define NROS_SAFETY_STATUS_INITIAL 20
// Profiles 1 and 2: the counter is on probation after a break. Usable unless
// before_release_4_2.
#define NROS_SAFETY_STATUS_SYNCHRONIZING 21
// A cycle passed without a message.
#define NROS_SAFETY_STATUS_NO_NEW_DATA 22
// The watchdog tripped. A subscriber counts and reports this; no verdict carries it.
#define NROS_SAFETY_STATUS_TIMEOUT 23
// Reading from the transport failed. A subscriber counts and reports this.
#define NROS_SAFETY_STATUS_TRANSPORT_ERROR 24
// The sender has rebooted or a clock has stepped, or else this is a replay. The run is refused
// until it has kept pace for five messages. Expected and received are counters.
#define NROS_SAFETY_STATUS_PROBATION 25
// The same run of messages has come again, as from a gateway that is stuck. Expected and
// received are counters.
#define NROS_SAFETY_STATUS_REPEATED_RUN 26
// The message waited longer than the watchdog's timeout, expected. Received is how long it may
// have waited, in nanoseconds.
#define NROS_SAFETY_STATUS_WAITED_TOO_LONG 27
// The channel's state changed. A subscriber counts and reports this; no verdict carries it.
#define NROS_SAFETY_STATUS_STATE_CHANGED 28
// The sender is alive, for the first time or again. A subscriber counts and reports this; no
// verdict carries it. The opposite change is a timeout.
#define NROS_SAFETY_STATUS_LIVENESS_CHANGED 29
// The bus or the service does not receive this ID, so nothing was checked.
#define NROS_SAFETY_STATUS_UNKNOWN_ID 30
// The bus is suspended, so nothing was checked.
#define NROS_SAFETY_STATUS_SUSPENDED 31

/* Values of nros_safety_channel_state =============================================================
 */

// No intact message has come yet.
#define NROS_SAFETY_CHANNEL_NO_DATA 0
// Messages are coming, but not yet enough to judge the channel.
#define NROS_SAFETY_CHANNEL_INIT 1
// The channel may be trusted. Data may be used in this state only.
#define NROS_SAFETY_CHANNEL_VALID 2
// The channel may not be trusted.
#define NROS_SAFETY_CHANNEL_INVALID 3
// The channel has no state machine.
#define NROS_SAFETY_CHANNEL_DISABLED 4

/* Values of nros_safety_liveness ==================================================================
 */

// No usable message has come yet, and the timeout has not passed.
#define NROS_SAFETY_LIVENESS_WAITING 0
// A usable message came within the timeout.
#define NROS_SAFETY_LIVENESS_ALIVE 1
// The last usable message is longer ago than the timeout.
#define NROS_SAFETY_LIVENESS_SILENT 2
// The timeout passed without any usable message.
#define NROS_SAFETY_LIVENESS_NEVER_SPOKE 3
// The channel has no watchdog.
#define NROS_SAFETY_LIVENESS_UNWATCHED 4

/* Values of nros_safety_check_status ==============================================================
 */

// Nothing was checked.
#define NROS_SAFETY_CHECK_STATUS_NOT_AVAILABLE 0
// The message is usable.
#define NROS_SAFETY_CHECK_STATUS_OK 1
// The message is a repeat.
#define NROS_SAFETY_CHECK_STATUS_REPEATED 2
// The message is intact, but out of sequence.
#define NROS_SAFETY_CHECK_STATUS_WRONG_SEQUENCE 3
// The message failed another check.
#define NROS_SAFETY_CHECK_STATUS_ERROR 4
// Nothing arrived.
#define NROS_SAFETY_CHECK_STATUS_NO_NEW_DATA 5

/* Values of nros_safety_autosar_status ============================================================
 */

// No AUTOSAR profile checked the message.
#define NROS_SAFETY_AUTOSAR_STATUS_NONE 0
// OK: the counter is the next one.
#define NROS_SAFETY_AUTOSAR_STATUS_OK 1
// OKSOMELOST: the counter jumped, within the allowed delta.
#define NROS_SAFETY_AUTOSAR_STATUS_OK_SOME_LOST 2
// REPEATED: the counter is unchanged.
#define NROS_SAFETY_AUTOSAR_STATUS_REPEATED 3
// WRONGSEQUENCE: the counter jumped beyond the allowed delta.
#define NROS_SAFETY_AUTOSAR_STATUS_WRONG_SEQUENCE 4
// NONEWDATA: nothing arrived.
#define NROS_SAFETY_AUTOSAR_STATUS_NO_NEW_DATA 5
// ERROR: the CRC or another header field differs.
#define NROS_SAFETY_AUTOSAR_STATUS_ERROR 6
// WRONGCRC, in profiles 1 and 2: the CRC or the data ID nibble differs.
#define NROS_SAFETY_AUTOSAR_STATUS_WRONG_CRC 7
// INITIAL, in profiles 1 and 2: the first intact frame.
#define NROS_SAFETY_AUTOSAR_STATUS_INITIAL 8
// SYNC, in profiles 1 and 2: the continuity check has not finished.
#define NROS_SAFETY_AUTOSAR_STATUS_SYNC 9
// The standard's check would refuse the call, for a length or counter that is not allowed; or
// the type check said no.
#define NROS_SAFETY_AUTOSAR_STATUS_INPUT_ERROR 10

/* Values of nros_safety_hint ======================================================================
 */

// There is nothing to add.
#define NROS_SAFETY_HINT_NONE 0
// The counter goes on from a run that had ended: two senders may share one GID or source ID.
#define NROS_SAFETY_HINT_SHARED_IDENTITY 1
// The delay has stopped growing, but a queue may still hold older messages.
#define NROS_SAFETY_HINT_STEADY_DELAY 2
// The header is all zeros or all ones: the sender may not protect this message at all.
#define NROS_SAFETY_HINT_BLANK_HEADER 3
// The message seems to have `padding_len` bytes of padding at its end.
#define NROS_SAFETY_HINT_PADDED 4
// The message is SOME/IP's error reply, and received is its return code. The status is
// unprotected, or wrong_method if a CRC vouches for it.
#define NROS_SAFETY_HINT_ERROR_REPLY 5
// The response answers no open call: it is late, a copy, or meant for another client.
#define NROS_SAFETY_HINT_STRAY_RESPONSE 6
// The request is older than one of its client's that has come already.
#define NROS_SAFETY_HINT_OVERTAKEN 7

/* Values of nros_safety_data_id_mode ==============================================================
 */

// The low byte, then the high byte.
#define NROS_SAFETY_DATA_ID_BOTH 0
// The low byte at an even counter and the high byte at an odd one. Profile 1 only.
#define NROS_SAFETY_DATA_ID_ALT 1
// The low byte. Profile 1 only.
#define NROS_SAFETY_DATA_ID_LOW 2
// The low byte and a zero. Bits 11 to 8 are sent in a nibble of their own.
#define NROS_SAFETY_DATA_ID_NIBBLE 3

/* Values of nros_safety_message_type ==============================================================
 */

// From a client. Its receiver is a server, which takes any source ID and hands it back.
#define NROS_SAFETY_MESSAGE_TYPE_REQUEST 0
// From a server. Its receiver is a client, which takes only its own source ID.
#define NROS_SAFETY_MESSAGE_TYPE_RESPONSE 1

/* Values of nros_safety_message_result ============================================================
 */

// The call succeeded. A request is always ok.
#define NROS_SAFETY_MESSAGE_RESULT_OK 0
// The response reports an error.
#define NROS_SAFETY_MESSAGE_RESULT_ERROR 1

/* Values of nros_safety_someip_coverage ===========================================================
 */

// From byte 8, the usual way. offset_bits must be at least 64.
#define NROS_SAFETY_SOMEIP_FROM_REQUEST_ID 0
// From byte 16, as some stacks do it for the method profiles.
#define NROS_SAFETY_SOMEIP_FROM_PAYLOAD 1

/* Values of nros_safety_watch =====================================================================
 */

// Everyone's messages feed the watchdog.
#define NROS_SAFETY_WATCH_ANY_SENDER 0
// Those of frames, or method words, with the config's source_id.
#define NROS_SAFETY_WATCH_SOURCE_ID 1
// Those of attachments with the config's gid.
#define NROS_SAFETY_WATCH_GID 2

/* Values of nros_safety_service_role ==============================================================
 */

// Events, or a field's notifications.
#define NROS_SAFETY_ROLE_EVENT 0
// A method's requests. Without a channel for its responses, nobody answers them.
#define NROS_SAFETY_ROLE_REQUEST 1
// A method's responses.
#define NROS_SAFETY_ROLE_RESPONSE 2

/* Values of nros_safety_report_kind ===============================================================
 */

// A message that no channel receives, or bytes that are no message.
#define NROS_SAFETY_REPORT_UNKNOWN 0
// An event. Its sample says whether it is usable.
#define NROS_SAFETY_REPORT_EVENT 1
// A request. Its sample says whether it is usable.
#define NROS_SAFETY_REPORT_REQUEST 2
// The answer to a call, which ends it. Its sample has the payload, unless a state machine
// withholds it.
#define NROS_SAFETY_REPORT_ANSWER 3
// The server's error reply to a call, which ends it. Its sample has no payload.
#define NROS_SAFETY_REPORT_ERROR_REPLY 4
// A call that has had no answer in time, which ends it.
#define NROS_SAFETY_REPORT_TIMEOUT 5
// A response that is damaged, or answers no open call. It ends none.
#define NROS_SAFETY_REPORT_STRAY_RESPONSE 6
// A change of a channel's state or liveness.
#define NROS_SAFETY_REPORT_CHANGE 7

/* SOME/IP's return codes ==========================================================================
 */

// E_OK: no error.
#define NROS_SAFETY_RETURN_OK 0
// E_NOT_OK: an error without a code of its own.
#define NROS_SAFETY_RETURN_NOT_OK 1
// E_UNKNOWN_SERVICE: the server does not have this service ID.
#define NROS_SAFETY_RETURN_UNKNOWN_SERVICE 2
// E_UNKNOWN_METHOD: the service does not have this method ID.
#define NROS_SAFETY_RETURN_UNKNOWN_METHOD 3
// E_NOT_READY: the service cannot take the call now.
#define NROS_SAFETY_RETURN_NOT_READY 4
// E_NOT_REACHABLE: the system that runs the service cannot be reached.
#define NROS_SAFETY_RETURN_NOT_REACHABLE 5
// E_TIMEOUT: a timeout occurred.
#define NROS_SAFETY_RETURN_TIMEOUT 6
// E_WRONG_PROTOCOL_VERSION: the protocol version is not supported.
#define NROS_SAFETY_RETURN_WRONG_PROTOCOL_VERSION 7
// E_WRONG_INTERFACE_VERSION: the interface version differs.
#define NROS_SAFETY_RETURN_WRONG_INTERFACE_VERSION 8
// E_MALFORMED_MESSAGE: the message could not be taken apart.
#define NROS_SAFETY_RETURN_MALFORMED_MESSAGE 9
// E_WRONG_MESSAGE_TYPE: the message type was not expected.
#define NROS_SAFETY_RETURN_WRONG_MESSAGE_TYPE 10
// E_E2E_REPEATED: the request is a repeat.
#define NROS_SAFETY_RETURN_E2E_REPEATED 11
// E_E2E_WRONG_SEQUENCE: the request is out of sequence.
#define NROS_SAFETY_RETURN_E2E_WRONG_SEQUENCE 12
// E_E2E: the request failed another E2E check.
#define NROS_SAFETY_RETURN_E2E 13
// E_E2E_NOT_AVAILABLE: no E2E check was made.
#define NROS_SAFETY_RETURN_E2E_NOT_AVAILABLE 14
// E_E2E_NO_NEW_DATA: there was nothing to check.
#define NROS_SAFETY_RETURN_E2E_NO_NEW_DATA 15
#endif /* NROS_SAFETY_E2E */

/* User data =======================================================================================
 * Up to three application bytes that travel with a time base: AUTOSAR's ara::tsync::UserData.
 * Every call refuses a size above 3 with NROS_SAFETY_USER_DATA_TOO_LARGE. A sub-TLV holds 1 to
 * 3 bytes: writing or reading one of size 0 gives NROS_SAFETY_MALFORMED_USER_DATA.
 */

// The most bytes that user data holds.
#define NROS_SAFETY_USER_DATA_MAX_SIZE 3
// The length of the wire form.
#define NROS_SAFETY_USER_DATA_WIRE_LEN 4
// The length of the time-sync sub-TLV.
#define NROS_SAFETY_USER_DATA_TLV_LEN 7

// A plain value. All zeros is the empty one.
typedef struct {
    // How many bytes count.
    uint8_t size;
    // The library writes the unused ones as zero, and never reads them.
    uint8_t data[3];
} nros_safety_user_data;

// Sets the user data to `len` bytes.
nros_safety_result nros_safety_user_data_set(nros_safety_user_data *user_data,
                                             const uint8_t *bytes,
                                             size_t len);

// Copies out the bytes that count, and no others. `len` gets their number, or 0 on an error.
nros_safety_result nros_safety_user_data_get(const nros_safety_user_data *user_data,
                                             uint8_t *buffer,
                                             size_t capacity,
                                             size_t *len);

// Compares the sizes and the bytes that count. `equal` is false on an error.
nros_safety_result nros_safety_user_data_equal(const nros_safety_user_data *a,
                                               const nros_safety_user_data *b,
                                               bool *equal);

// Writes the four-byte form for use inside a payload: the size, then the bytes.
nros_safety_result nros_safety_user_data_to_wire(const nros_safety_user_data *user_data,
                                                 uint8_t *buffer,
                                                 size_t capacity);

// Reads the four-byte form at the start of `bytes`.
nros_safety_result nros_safety_user_data_from_wire(nros_safety_user_data *user_data,
                                                   const uint8_t *bytes,
                                                   size_t len);

// Writes the seven-byte time-sync sub-TLV without a CRC, type 0x61.
nros_safety_result nros_safety_user_data_to_tlv(const nros_safety_user_data *user_data,
                                                uint8_t *buffer,
                                                size_t capacity);

// Reads that sub-TLV at the start of `bytes`. Any other type is NROS_SAFETY_MALFORMED_USER_DATA.
nros_safety_result nros_safety_user_data_from_tlv(nros_safety_user_data *user_data,
                                                  const uint8_t *bytes,
                                                  size_t len);

// Writes the sub-TLV with a CRC, type 0x60, for the Follow_Up message with this sequence ID.
// `data_id_list` has 16 bytes.
nros_safety_result nros_safety_user_data_to_secured_tlv(const nros_safety_user_data *user_data,
                                                        const uint8_t *data_id_list,
                                                        uint16_t sequence_id,
                                                        uint8_t *buffer,
                                                        size_t capacity);

// Reads that sub-TLV, and checks its CRC. The type without a CRC is refused: it is one flipped
// bit away.
nros_safety_result nros_safety_user_data_from_secured_tlv(nros_safety_user_data *user_data,
                                                          const uint8_t *data_id_list,
                                                          uint16_t sequence_id,
                                                          const uint8_t *bytes,
                                                          size_t len);

/* Queue ===========================================================================================
 * A bounded FIFO of byte messages in the caller's storage. One producer (push, reserve, commit)
 * and one consumer (pop, peek, release) may run at the same time, and either may be an
 * interrupt. Both are wait-free and use 32-bit loads and stores alone.
 */

// How many uint64_t a queue needs, as a uint64_t.
#define NROS_SAFETY_QUEUE_WORDS(depth, max_len) \
    (((depth) == 0 ? 64 : (uint64_t)(depth)) * (1 + ((uint64_t)(max_len) + 7) / 8))

// A queue's state. It keeps the two ends on separate cache lines.
typedef struct {
    uint64_t opaque[32];
} nros_safety_queue;
NROS_SAFETY_ASSERT_SIZE(nros_safety_queue, 256);

// One message of a batch.
typedef struct {
    const uint8_t *data;
    size_t len;
} nros_safety_bytes;

// A queue's counts. Read from a third context while both ends run, they are approximate.
typedef struct {
    // How many messages fit.
    uint32_t depth;
    // How many are queued.
    uint32_t len;
    // The most that were ever queued at once.
    uint32_t high_water_mark;
    // How many were refused, for a full queue or for their length. It stops at 2^32 - 1.
    uint32_t refused;
} nros_safety_queue_stats;

// Makes an empty queue of exactly `depth` messages (0 means 64) of up to `max_len` bytes each.
// `storage` is an array of NROS_SAFETY_QUEUE_WORDS(depth, max_len), and the queue's from now on.
nros_safety_result nros_safety_queue_init(nros_safety_queue *queue,
                                          uint64_t *storage,
                                          size_t storage_bytes,
                                          size_t depth,
                                          size_t max_len);

// Copies a message in. NROS_SAFETY_QUEUE_FULL and NROS_SAFETY_MESSAGE_TOO_LARGE count as refusals.
nros_safety_result nros_safety_queue_push(nros_safety_queue *queue,
                                          const uint8_t *data,
                                          size_t len);

// Moves the oldest message into `buffer`, or gives NROS_SAFETY_QUEUE_EMPTY. With
// NROS_SAFETY_BUFFER_TOO_SMALL the message stays queued, and `len` says what it needs.
nros_safety_result nros_safety_queue_pop(nros_safety_queue *queue,
                                         uint8_t *buffer,
                                         size_t capacity,
                                         size_t *len);

// Pushes messages in order until one is refused, and hands them over together. The result is
// that one's, and only it counts as a refusal. `pushed` gets how many went in.
nros_safety_result nros_safety_queue_push_batch(nros_safety_queue *queue,
                                                const nros_safety_bytes *messages,
                                                size_t count,
                                                size_t *pushed);

// Pops up to `most` messages: message i goes to `buffer + i * stride`, and its length to
// `lens[i]`. It stops before one that is longer than `stride`. The result is OK if any was popped.
nros_safety_result nros_safety_queue_pop_batch(nros_safety_queue *queue,
                                               uint8_t *buffer,
                                               size_t stride,
                                               size_t *lens,
                                               size_t most,
                                               size_t *popped);

// Lends room for a message of up to `len` bytes, aligned to 8, to be written in place. Nothing is
// queued before the commit. A push or another reserve ends the loan.
nros_safety_result nros_safety_queue_reserve(nros_safety_queue *queue, size_t len, uint8_t **room);

// Queues the first `len` reserved bytes.
nros_safety_result nros_safety_queue_commit(nros_safety_queue *queue, size_t len);

// Lends the oldest message, aligned to 8, until the next release or pop.
nros_safety_result nros_safety_queue_peek(nros_safety_queue *queue,
                                          const uint8_t **data,
                                          size_t *len);

// Removes the message that was peeked at. Without a peek it refuses, so none is dropped unseen.
nros_safety_result nros_safety_queue_release(nros_safety_queue *queue);

// Reads the counts, from any context.
nros_safety_result nros_safety_queue_get_stats(const nros_safety_queue *queue,
                                               nros_safety_queue_stats *stats);

/* Results =========================================================================================
 * Results, and their names.
 */

// The call did its work.
#define NROS_SAFETY_OK 0
// A pointer that the call needs is NULL.
#define NROS_SAFETY_NULL_POINTER 1
// State or storage is not aligned for its type.
#define NROS_SAFETY_MISALIGNED_POINTER 2
// The state has not been through a successful init.
#define NROS_SAFETY_NOT_INITIALIZED 3
// The state was initialized as another type.
#define NROS_SAFETY_WRONG_TYPE 4
// The state was copied or moved after init, which its type forbids.
#define NROS_SAFETY_STATE_MOVED 5
// The buffer is too small for what must go into it.
#define NROS_SAFETY_BUFFER_TOO_SMALL 6
// The message is longer than the stated limit.
#define NROS_SAFETY_MESSAGE_TOO_LARGE 7
// The configuration does not allow a message of this length.
#define NROS_SAFETY_WRONG_LENGTH 8
// An argument holds a value that its type does not define.
#define NROS_SAFETY_BAD_ARGUMENT 9
// The object is in use by a call that this one cannot wait for.
#define NROS_SAFETY_BUSY 10
// The publisher is closed.
#define NROS_SAFETY_CLOSED 11
// A worker owns this publisher, or another subscriber or watch has these metrics or this
// receiver.
#define NROS_SAFETY_IN_USE 12
// The transport reported an error.
#define NROS_SAFETY_TRANSPORT_FAILED 13
// The transport has no message now, or the datagram has none left.
#define NROS_SAFETY_NO_MESSAGE 14
// The event log is empty, or the service's poll has nothing left to report.
#define NROS_SAFETY_NO_EVENT 15
// The system refused memory or a thread.
#define NROS_SAFETY_OUT_OF_RESOURCES 16
// The worker or the monitor thread has been stopped.
#define NROS_SAFETY_STOPPED 17
// The worker was destroyed with this message still queued.
#define NROS_SAFETY_ABANDONED 18
// C++ only: the wrapper caught an exception from a callback.
#define NROS_SAFETY_CALLBACK_THREW 19
// The queue is full.
#define NROS_SAFETY_QUEUE_FULL 20
// The queue is empty.
#define NROS_SAFETY_QUEUE_EMPTY 21
// Commit was called without a reserve before it.
#define NROS_SAFETY_NOT_RESERVED 22
// Release was called without a peek before it.
#define NROS_SAFETY_NOT_PEEKED 23
// User data has a size above 3.
#define NROS_SAFETY_USER_DATA_TOO_LARGE 30
// The sub-TLV's type or length is not the expected one, or its size is 0.
#define NROS_SAFETY_MALFORMED_USER_DATA 31
// The secured sub-TLV's CRC differs.
#define NROS_SAFETY_USER_DATA_CRC_FAILURE 32
// The SOME/IP header's length or message type does not fit the message.
#define NROS_SAFETY_MALFORMED_SOMEIP 33
// A response needs a request of its own: a usable one, or for an error an intact one.
#define NROS_SAFETY_NOT_A_USABLE_REQUEST 34
// The profile has no method word.
#define NROS_SAFETY_NOT_A_METHOD_PROFILE 35
// C++ only: the payload of a sample that is not usable was asked for.
#define NROS_SAFETY_NOT_USABLE 36
// The clock could not tell the time.
#define NROS_SAFETY_CLOCK_FAILED 37
// The object's thread belongs to the process that this one was forked from.
#define NROS_SAFETY_FORKED 38
// Two snapshots have the same topic, so their series could not be told apart.
#define NROS_SAFETY_DUPLICATE_TOPIC 39
// The bus or the service has not been started.
#define NROS_SAFETY_NOT_STARTED 40
// The bus or the service does not send this ID, or has no such channel. The other end of a link
// is generated with --mirror.
#define NROS_SAFETY_UNKNOWN_ID 41
// The bus or the service keeps no counts.
#define NROS_SAFETY_NO_COUNTS 42
// The config's array `calls` has no room for another call, or an open call of this method is
// 65535 calls old.
#define NROS_SAFETY_TOO_MANY_CALLS 50
// The request has been answered, expects no response, or is a copy.
#define NROS_SAFETY_NO_ANSWER_WANTED 51
// max_age_ns is 2^63 or more, as a negative number would be.
#define NROS_SAFETY_BAD_MAX_AGE_NS 100
// max_skew_ns is 2^63 or more, or is set without max_age_ns.
#define NROS_SAFETY_BAD_MAX_SKEW_NS 101
// slot_silence_ns is 2^63 or more.
#define NROS_SAFETY_BAD_SLOT_SILENCE_NS 102
// min_payload_len is above the longest payload allowed.
#define NROS_SAFETY_BAD_MIN_PAYLOAD_LEN 104
// max_payload_len is above 256 MiB.
#define NROS_SAFETY_BAD_MAX_PAYLOAD_LEN 105
// sources is NULL or misaligned, while source_capacity is not 0.
#define NROS_SAFETY_BAD_SOURCES 106
// source_capacity is 0 for a table, above 65535, or below the allow-list's length.
#define NROS_SAFETY_BAD_SOURCE_CAPACITY 107
// allow_list is empty, NULL with a length, or set together with any_source.
#define NROS_SAFETY_BAD_ALLOW_LIST 108
// any_source is neither 0 nor 1.
#define NROS_SAFETY_BAD_ANY_SOURCE 109
// accept_unprotected is neither 0 nor 1.
#define NROS_SAFETY_BAD_ACCEPT_UNPROTECTED 110
// profile is not set.
#define NROS_SAFETY_BAD_PROFILE 120
// data_id is wider than the profile and mode allow, or is set where data_id_list applies.
#define NROS_SAFETY_BAD_DATA_ID 121
// data_id_list is set, but the profile is neither 2 nor 22.
#define NROS_SAFETY_BAD_DATA_ID_LIST 122
// The profile does not have this data_id_mode.
#define NROS_SAFETY_BAD_DATA_ID_MODE 123
// offset_bits is not a whole byte, or puts the header past the end or into the SOME/IP header.
#define NROS_SAFETY_BAD_OFFSET_BITS 124
// crc_offset_bits is not a whole byte inside the frame, or the profile is neither 1 nor 11.
#define NROS_SAFETY_BAD_CRC_OFFSET_BITS 125
// counter_offset_bits is not a free nibble inside the frame, or the profile is neither 1 nor
// 11.
#define NROS_SAFETY_BAD_COUNTER_OFFSET_BITS 126
// data_id_nibble_offset_bits is not a free nibble inside the frame, or the profile is neither 1
// nor 11.
#define NROS_SAFETY_BAD_DATA_ID_NIBBLE_OFFSET_BITS 127
// min_len is above max_len, or differs from it in a profile of fixed length.
#define NROS_SAFETY_BAD_MIN_LEN 128
// max_len is below the header's length, above the profile's limit, or missing for a fixed
// length.
#define NROS_SAFETY_BAD_MAX_LEN 129
// max_delta_counter is above the counter's highest value.
#define NROS_SAFETY_BAD_MAX_DELTA_COUNTER 130
// sync_counter_init is set, but the profile is neither 1 nor 2.
#define NROS_SAFETY_BAD_SYNC_COUNTER_INIT 131
// max_no_new_or_repeated_data is above the counter's highest value, or the profile is neither 1
// nor 2.
#define NROS_SAFETY_BAD_MAX_NO_NEW_OR_REPEATED_DATA 132
// before_release_4_2 is neither 0 nor 1, or the profile is neither 1 nor 2.
#define NROS_SAFETY_BAD_BEFORE_RELEASE_4_2 133
// invert_crc is neither 0 nor 1, or the profile is neither 1 nor 11.
#define NROS_SAFETY_BAD_INVERT_CRC 134
// source_id is wider than 28 bits, or the profile has no method word.
#define NROS_SAFETY_BAD_SOURCE_ID 135
// message_type is not defined, or the profile has no method word.
#define NROS_SAFETY_BAD_MESSAGE_TYPE 136
// message_result is not defined, or is an error in a request.
#define NROS_SAFETY_BAD_MESSAGE_RESULT 137
// The counter is above the profile's highest value.
#define NROS_SAFETY_BAD_COUNTER 138
// standard_receiver is neither 0 nor 1.
#define NROS_SAFETY_BAD_STANDARD_RECEIVER 139
// someip is neither 0 nor 1, someip_coverage is not defined or is set without it, or a bus has
// someip or one of vsomeip's profiles.
#define NROS_SAFETY_BAD_SOMEIP 140
// window_size_init is above window_size_valid, or below min_ok_init + max_error_init.
#define NROS_SAFETY_BAD_WINDOW_SIZE_INIT 150
// window_size_valid is above 255 (32 in a bare channel, 16 on a bus), or below min_ok_valid +
// max_error_valid.
#define NROS_SAFETY_BAD_WINDOW_SIZE_VALID 151
// window_size_invalid is above window_size_valid, or below min_ok_invalid + max_error_invalid.
#define NROS_SAFETY_BAD_WINDOW_SIZE_INVALID 152
// min_ok_init is below min_ok_valid.
#define NROS_SAFETY_BAD_MIN_OK_INIT 153
// min_ok_valid is 0.
#define NROS_SAFETY_BAD_MIN_OK_VALID 154
// min_ok_invalid is below min_ok_init.
#define NROS_SAFETY_BAD_MIN_OK_INVALID 155
// max_error_init is above max_error_valid.
#define NROS_SAFETY_BAD_MAX_ERROR_INIT 156
// max_error_invalid is above max_error_init.
#define NROS_SAFETY_BAD_MAX_ERROR_INVALID 157
// clear_to_invalid is neither 0 nor 1.
#define NROS_SAFETY_BAD_CLEAR_TO_INVALID 158
// transit_to_invalid_extended is neither 0 nor 1.
#define NROS_SAFETY_BAD_TRANSIT_TO_INVALID_EXTENDED 159
// keep_window_on_error is neither 0 nor 1.
#define NROS_SAFETY_BAD_KEEP_WINDOW_ON_ERROR 160
// depth is above 2^30.
#define NROS_SAFETY_BAD_DEPTH 170
// The queue's max_len is above 256 MiB.
#define NROS_SAFETY_BAD_QUEUE_MAX_LEN 171
// topic is longer than 255 bytes, holds a NUL, or is not UTF-8.
#define NROS_SAFETY_BAD_TOPIC 172
// The transport lacks the function that the call needs.
#define NROS_SAFETY_BAD_TRANSPORT 173
// clock lacks a function that is needed, and this target has no system clock.
#define NROS_SAFETY_BAD_CLOCK 174
// timeout_ns is 0, or 2^63 or more.
#define NROS_SAFETY_BAD_TIMEOUT_NS 175
// interval_ns is 2^63 or more.
#define NROS_SAFETY_BAD_INTERVAL_NS 176
// A threshold is set for a status that is no violation.
#define NROS_SAFETY_BAD_THRESHOLDS 177
// event_log is NULL or misaligned while it has a capacity, or is set without one.
#define NROS_SAFETY_BAD_EVENT_LOG 178
// ticks_per_second is 0.
#define NROS_SAFETY_BAD_TICKS_PER_SECOND 179
// watch is not defined, or source_id or gid is set without being watched.
#define NROS_SAFETY_BAD_WATCH 180
// The frame's length is 0, or above 255 in a custom layout or 65535 in a profile.
#define NROS_SAFETY_BAD_FRAME_LEN 190
// The protected bytes do not lie inside a frame of one length, or hold nothing but the
// checksum.
#define NROS_SAFETY_BAD_BYTES 191
// The padded length is below the frame's or above 65535, or the frame's length varies.
#define NROS_SAFETY_BAD_PADDED_LEN 192
// period_ms is above 65535.
#define NROS_SAFETY_BAD_PERIOD_MS 193
// timeout_ms, by default three and a half periods, is above 65535 or not above the period.
#define NROS_SAFETY_BAD_TIMEOUT_MS 194
// first_timeout_ms is below the timeout or above 65535, or there is no timeout.
#define NROS_SAFETY_BAD_FIRST_TIMEOUT_MS 195
// A bus or a service has no channel, or more than 4096.
#define NROS_SAFETY_BAD_CHANNEL_COUNT 196
// Two channels have one ID, but differ in length or direction, or the later writes into the
// earlier's bytes.
#define NROS_SAFETY_REPEATED_ID 197
// More than 8 channels share a frame, or they do not follow each other.
#define NROS_SAFETY_BAD_GROUPS 198
// checksum_offset_bits is not a whole byte inside the frame, or for a nibble sum a nibble among
// the covered bytes.
#define NROS_SAFETY_BAD_CHECKSUM_OFFSET_BITS 199
// checksum_big_endian is set, but the checksum is no 16-bit CRC.
#define NROS_SAFETY_BAD_CHECKSUM_BIG_ENDIAN 200
// crc_start is wider than the CRC, or the checksum is no CRC.
#define NROS_SAFETY_BAD_CRC_START 201
// prepended is set, but the checksum is no CRC.
#define NROS_SAFETY_BAD_PREPENDED 202
// appended has more than 4 bytes, or the checksum is no CRC.
#define NROS_SAFETY_BAD_APPENDED 203
// constant is wider than the checksum.
#define NROS_SAFETY_BAD_CONSTANT 204
// constants does not have one entry of the checksum's width for each counter value, or constant
// is set too.
#define NROS_SAFETY_BAD_CONSTANTS 205
// counter_bits is not from 2 to 8, although the counter has other settings.
#define NROS_SAFETY_BAD_COUNTER_BITS 206
// counter_offset_bits puts the counter outside the covered bytes, or onto the checksum.
#define NROS_SAFETY_BAD_COUNTER_PLACE 207
// counter_modulus is below 2, or above what counter_bits holds.
#define NROS_SAFETY_BAD_COUNTER_MODULUS 208
// counter_step is not below the modulus.
#define NROS_SAFETY_BAD_COUNTER_STEP 209
// role is not defined, or does not fit the ID or the profile: events have method IDs from
// 0x8000, and no method word.
#define NROS_SAFETY_BAD_ROLE 220
// direction is not defined.
#define NROS_SAFETY_BAD_DIRECTION 221
// A service's channels are not in the order of their IDs with requests before responses, or one
// comes twice.
#define NROS_SAFETY_BAD_CHANNEL_ORDER 222
// A method's responses have no channel for its requests, or another profile than those.
#define NROS_SAFETY_BAD_RESPONSE 223
// Nothing under the CRC ties a response to its call: the profile has no method word, and does
// not cover the request ID.
#define NROS_SAFETY_BAD_METHOD_COVERAGE 224
// run is 0, although there is room for calls.
#define NROS_SAFETY_BAD_RUN 225
// calls has room for more than 1024, or is NULL or misaligned with a capacity.
#define NROS_SAFETY_BAD_CALLS 226
// clients has room for more than 1024, or is NULL or misaligned with a capacity.
#define NROS_SAFETY_BAD_CLIENTS 227
// longest_delay_ns is 2^63 or more.
#define NROS_SAFETY_BAD_LONGEST_DELAY_NS 228
// has_interface_version is neither 0 nor 1, or interface_version is set without it.
#define NROS_SAFETY_BAD_INTERFACE_VERSION 229

// The result's name, such as "bad_max_age_ns", or "unknown". Like every name, it is a static
// string and never NULL.
const char *nros_safety_result_name(nros_safety_result result);

// What the result means, as a sentence.
const char *nros_safety_result_meaning(nros_safety_result result);

// The version of the library that is linked, such as "0.2.0".
const char *nros_safety_version(void);

#ifdef __cplusplus
} /* extern "C" */
#endif

#endif /* NROS_SAFETY_H */
