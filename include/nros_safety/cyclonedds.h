/*
 * The adapter for Cyclone DDS, CMake target nros_safety::cyclonedds. It carries a frame or any
 * AUTOSAR profile in a topic of the type in octets.idl. For C and C++.
 *
 * A dds_return_t is Cyclone's own, here and as a transport_error. An open endpoint must stay where
 * it is; one that failed to open needs no close.
 */
#ifndef NROS_SAFETY_CYCLONEDDS_H
#define NROS_SAFETY_CYCLONEDDS_H

#include <dds/dds.h>
#include <nros_safety.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    /* The DDS writer or reader: yours to query, and to attach to a waitset or a listener. */
    dds_entity_t entity;
    /* Private. */
    dds_entity_t topic;
    void *sample;
} nros_safety_cyclonedds_endpoint;

/*
 * Creates the topic and a writer of it. `parent` is a participant, or a DDS publisher. With a NULL
 * QoS it is reliable and keeps all samples, where DDS's default would keep only the last.
 */
dds_return_t nros_safety_cyclonedds_writer_open(nros_safety_cyclonedds_endpoint *writer,
                                                dds_entity_t parent, const char *topic,
                                                const dds_qos_t *qos);

/*
 * The same for a reader, whose `parent` may be a DDS subscriber. With a NULL QoS up to 1024 samples
 * wait, and beyond that writers are held up.
 */
dds_return_t nros_safety_cyclonedds_reader_open(nros_safety_cyclonedds_endpoint *reader,
                                                dds_entity_t parent, const char *topic,
                                                const dds_qos_t *qos);

/*
 * For a publisher's or a subscriber's config. A read does not wait, and passes over samples without
 * data, such as that of a writer going away. The topic has no place for an attachment, so a write
 * of one is DDS_RETCODE_UNSUPPORTED. Closing the publisher closes the writer.
 */
nros_safety_transport nros_safety_cyclonedds_transport(nros_safety_cyclonedds_endpoint *endpoint);

/*
 * A writer first waits up to 5 s for its readers to acknowledge everything, and gives
 * DDS_RETCODE_TIMEOUT if they did not. It is closed either way. Safe to repeat, but not during a
 * read or a write.
 */
dds_return_t nros_safety_cyclonedds_close(nros_safety_cyclonedds_endpoint *endpoint);

#ifdef __cplusplus
}
#endif

#endif
