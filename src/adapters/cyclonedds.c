#include <nros_safety/cyclonedds.h>

#include "octets.h"

enum { WAITING_SAMPLES = 1024, PATIENCE_SECONDS = 5 };

typedef dds_entity_t (*create_function)(dds_entity_t, dds_entity_t, const dds_qos_t *,
                                        const dds_listener_t *);

static dds_return_t open_endpoint(nros_safety_cyclonedds_endpoint *endpoint, dds_entity_t parent,
                                  const char *name, const dds_qos_t *qos, create_function create) {
    if (endpoint == NULL) {
        return DDS_RETCODE_BAD_PARAMETER;
    }
    *endpoint = (nros_safety_cyclonedds_endpoint){0};
    const dds_entity_t participant = dds_get_participant(parent);
    const dds_entity_t topic =
        participant < 0 ? participant
                        : dds_create_topic(participant, &nros_safety_Octets_desc, name, NULL, NULL);
    if (topic < 0) {
        return topic;
    }

    dds_qos_t *lossless = dds_create_qos();
    dds_qset_reliability(lossless, DDS_RELIABILITY_RELIABLE, DDS_SECS(PATIENCE_SECONDS));
    dds_qset_history(lossless, DDS_HISTORY_KEEP_ALL, 0);
    dds_qset_resource_limits(lossless, WAITING_SAMPLES, DDS_LENGTH_UNLIMITED, WAITING_SAMPLES);
    const dds_entity_t entity = create(parent, topic, qos != NULL ? qos : lossless, NULL);
    dds_delete_qos(lossless);
    if (entity < 0) {
        dds_delete(topic);
        return entity;
    }
    endpoint->entity = entity;
    endpoint->topic = topic;
    return DDS_RETCODE_OK;
}

dds_return_t nros_safety_cyclonedds_writer_open(nros_safety_cyclonedds_endpoint *writer,
                                                dds_entity_t parent, const char *topic,
                                                const dds_qos_t *qos) {
    return open_endpoint(writer, parent, topic, qos, dds_create_writer);
}

dds_return_t nros_safety_cyclonedds_reader_open(nros_safety_cyclonedds_endpoint *reader,
                                                dds_entity_t parent, const char *topic,
                                                const dds_qos_t *qos) {
    const dds_return_t result = open_endpoint(reader, parent, topic, qos, dds_create_reader);
    if (result == DDS_RETCODE_OK) {
        /* Cyclone reuses this sample's buffer, and grows it as needed. dds_alloc zeroes or aborts.
         */
        reader->sample = nros_safety_Octets__alloc();
    }
    return result;
}

static int32_t write_message(void *context, const nros_safety_message *message) {
    const nros_safety_cyclonedds_endpoint *writer = context;
    if (writer == NULL || message->len > UINT32_MAX) {
        return DDS_RETCODE_BAD_PARAMETER;
    }
    if (message->attachment_len != 0) {
        return DDS_RETCODE_UNSUPPORTED;
    }
    /* dds_write serializes the sample before it returns, and does not change it. */
    const uint32_t len = (uint32_t)message->len;
    const nros_safety_Octets sample = {
        {._maximum = len, ._length = len, ._buffer = (uint8_t *)message->data}};
    return dds_write(writer->entity, &sample);
}

static int32_t read_message(void *context, nros_safety_message *message) {
    nros_safety_cyclonedds_endpoint *reader = context;
    if (reader == NULL || reader->sample == NULL) {
        return DDS_RETCODE_BAD_PARAMETER;
    }
    dds_sample_info_t info;
    do {
        const dds_return_t taken = dds_take(reader->entity, &reader->sample, &info, 1, 1);
        if (taken <= 0) {
            return taken;
        }
    } while (!info.valid_data);
    const nros_safety_Octets *sample = reader->sample;
    *message = (nros_safety_message){.data = sample->data._buffer, .len = sample->data._length};
    return 1;
}

static int32_t close_endpoint(void *context) { return nros_safety_cyclonedds_close(context); }

nros_safety_transport nros_safety_cyclonedds_transport(nros_safety_cyclonedds_endpoint *endpoint) {
    return (nros_safety_transport){write_message, read_message, close_endpoint, endpoint};
}

dds_return_t nros_safety_cyclonedds_close(nros_safety_cyclonedds_endpoint *endpoint) {
    if (endpoint == NULL) {
        return DDS_RETCODE_BAD_PARAMETER;
    }
    if (endpoint->entity == 0) {
        return DDS_RETCODE_OK;
    }
    dds_return_t acknowledged = DDS_RETCODE_OK;
    if (endpoint->sample != NULL) {
        nros_safety_Octets_free(endpoint->sample, DDS_FREE_ALL);
    } else {
        acknowledged = dds_wait_for_acks(endpoint->entity, DDS_SECS(PATIENCE_SECONDS));
    }
    const dds_return_t deleted = dds_delete(endpoint->entity);
    dds_delete(endpoint->topic);
    *endpoint = (nros_safety_cyclonedds_endpoint){0};
    return acknowledged != DDS_RETCODE_OK ? acknowledged : deleted;
}
