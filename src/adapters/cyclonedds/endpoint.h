/* An endpoint, whatever its topic's type. */
#ifndef ENDPOINT_H
#define ENDPOINT_H

#include "drops.h"
#include "peers.h"
#include <dds/ddsc/dds_statistics.h>

typedef struct nros_safety_cyclonedds_state endpoint_state;

/* How a message lies in a sample of the topic's type. */
typedef struct {
    dds_return_t (*to_sample)(endpoint_state *state, const nros_safety_message *message);
    dds_return_t (*to_message)(endpoint_state *state, nros_safety_message *message);
} conversion;

struct nros_safety_cyclonedds_state {
    bool is_reader;
    atomic_bool is_closing;
    dds_entity_t topic;
    nros_safety_cyclonedds_type type;
    conversion convert;
    /* The one being written or read. */
    void *sample;
    /* A conversion's own, from dds_alloc. */
    uint8_t *buffer;
    uint32_t buffer_len;
    peers peers;
    drops drops;

    /* A writer's. It has statistics only if it can be made to wait for acknowledgements. */
    bool is_volatile;
    dds_duration_t patience;
    struct dds_statistics *statistics;
};

dds_return_t nros_safety_cyclonedds_open(nros_safety_cyclonedds_endpoint *endpoint,
                                         dds_entity_t parent, const char *topic,
                                         const dds_qos_t *qos, bool is_reader,
                                         const nros_safety_cyclonedds_type *type,
                                         conversion convert);

#endif
