/*
 * The adapter for Cyclone DDS, CMake target nros_safety::cyclonedds. It carries a frame or any
 * AUTOSAR profile in a topic of the type in octets.idl, or a header in a type of your own. For C
 * and C++.
 *
 * A dds_return_t is Cyclone's own, here and as a transport_error. An open endpoint must stay where
 * it is; one that failed to open needs no close.
 */
#ifndef NROS_SAFETY_CYCLONEDDS_H
#define NROS_SAFETY_CYCLONEDDS_H

#include <dds/dds.h>
#include <nros_safety.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    /* The DDS writer or reader: yours to query, and to attach to a waitset or a listener. A sample
     * that you take from it yourself counts as dropped. */
    dds_entity_t entity;
    /* Private. */
    struct nros_safety_cyclonedds_state *state;
} nros_safety_cyclonedds_endpoint;

/*
 * Creates the topic and a writer of it. `parent` is a participant, or a DDS publisher. With a NULL
 * QoS it is reliable and never waits: it can send its last 1024 samples again, and a reader that is
 * further behind sees a gap.
 */
dds_return_t nros_safety_cyclonedds_writer_open(nros_safety_cyclonedds_endpoint *writer,
                                                dds_entity_t parent, const char *topic,
                                                const dds_qos_t *qos);

/*
 * The same for a reader, whose `parent` may be a DDS subscriber. With a NULL QoS it is reliable,
 * the newest 1024 samples wait, and older ones are dropped. A reliable reader whose QoS keeps all
 * within a resource limit stops every topic in the process while it is full.
 */
dds_return_t nros_safety_cyclonedds_reader_open(nros_safety_cyclonedds_endpoint *reader,
                                                dds_entity_t parent, const char *topic,
                                                const dds_qos_t *qos);

/*
 * For a publisher's or a subscriber's config. Closing the publisher closes the writer. A read does
 * not wait, and passes over samples without data, such as that of a writer going away. After an
 * error the next read goes on with what waits. A write that fails has reached nobody.
 *
 * DDS_RETCODE_OUT_OF_RESOURCES     A read: samples were dropped. Up to the history's depth in
 * samples come between two reports. A depth of 1 gives none. DDS_RETCODE_INCONSISTENT_POLICY  A
 * read: a writer with another type or QoS has appeared. A volatile write: there are only such
 * readers. DDS_RETCODE_UNSUPPORTED          A write: the type has no place for this format's
 * header.
 */
nros_safety_transport nros_safety_cyclonedds_transport(nros_safety_cyclonedds_endpoint *endpoint);

/*
 * How many samples an open reader that keeps the last has dropped. It is never too high, and is
 * exact after a read that found nothing. For a writer, how many were sent
 * but missed readers in this process, because one of them was full. From any thread.
 */
uint64_t nros_safety_cyclonedds_dropped(const nros_safety_cyclonedds_endpoint *endpoint);

/*
 * Whether a peer on the topic, in a partition of ours, has a type or QoS that does not match. If
 * so, `text` gets as much as fits of a sentence with both types and the cause. From any thread.
 * While a peer is unmatched the adapter reads, and so resets, the entity's incompatible QoS status.
 */
bool nros_safety_cyclonedds_explain_mismatch(const nros_safety_cyclonedds_endpoint *endpoint,
                                             char *text, size_t capacity);

/*
 * A writer first waits up to 5 s for its readers to acknowledge everything, and gives
 * DDS_RETCODE_TIMEOUT if they did not. It is closed either way. A reader waits for its DDS listener
 * to return, so that must not call this. Safe to repeat, but not during any other read or write.
 */
dds_return_t nros_safety_cyclonedds_close(nros_safety_cyclonedds_endpoint *endpoint);

/* ---- A type of your own, with Cyclone DDS 0.10 ---- */

/*
 * An IDL struct with a member for the header: an array of octets, exactly as long as the format's
 * header, that is no key. 37 octets mean the attachment.
 */
typedef struct {
    const dds_topic_descriptor_t *descriptor;
    size_t header_offset, header_len;
} nros_safety_cyclonedds_type;

/* Its initializer, from the struct's name in idlc's C and the member's. Only an array compiles. */
/* NOLINTBEGIN(bugprone-macro-parentheses): offsetof allows none */
#define NROS_SAFETY_CYCLONEDDS_TYPE(name, member)                                                  \
    { &name##_desc, offsetof(name, member[0]), sizeof(((name *)0)->member) }
/* NOLINTEND(bugprone-macro-parentheses) */

/* As writer_open and reader_open. Their payloads are those of encode and decode, and a write of any
 * other is DDS_RETCODE_BAD_PARAMETER. */
dds_return_t nros_safety_cyclonedds_typed_writer_open(nros_safety_cyclonedds_endpoint *writer,
                                                      dds_entity_t parent, const char *topic,
                                                      const nros_safety_cyclonedds_type *type,
                                                      const dds_qos_t *qos);
dds_return_t nros_safety_cyclonedds_typed_reader_open(nros_safety_cyclonedds_endpoint *reader,
                                                      dds_entity_t parent, const char *topic,
                                                      const nros_safety_cyclonedds_type *type,
                                                      const dds_qos_t *qos);

/*
 * Makes the payload to publish for `value`, whose header member is ignored. `len` gets its length,
 * also with DDS_RETCODE_NOT_ENOUGH_SPACE.
 */
dds_return_t nros_safety_cyclonedds_encode(const nros_safety_cyclonedds_type *type,
                                           const void *value, uint8_t *payload, size_t capacity,
                                           size_t *len);

/*
 * Overwrites `value` from a sample's payload. Free its strings and sequences with dds_sample_free
 * and DDS_FREE_CONTENTS. A sample without a payload gives DDS_RETCODE_NO_DATA, and no error changes
 * `value`.
 */
dds_return_t nros_safety_cyclonedds_decode(const nros_safety_cyclonedds_type *type,
                                           const uint8_t *payload, size_t len, void *value);

#ifdef __cplusplus
}
#endif

#endif
