/* A message as the bytes of the type in octets.idl. */
#include "endpoint.h"

#include "octets.h"

static const nros_safety_cyclonedds_type octets = {.descriptor = &nros_safety_Octets_desc};

static dds_return_t to_sample(endpoint_state *state, const nros_safety_message *message) {
    if (message->attachment_len != 0) {
        return DDS_RETCODE_UNSUPPORTED;
    }
    /* dds_write serializes the sample before it returns, and does not change it. */
    const uint32_t len = (uint32_t)message->len;
    *(nros_safety_Octets *)state->sample = (nros_safety_Octets){
        {._maximum = len, ._length = len, ._buffer = (uint8_t *)message->data, ._release = false}};
    return DDS_RETCODE_OK;
}

/* Cyclone reuses the sample's buffer, and grows it as needed. */
static dds_return_t to_message(endpoint_state *state, nros_safety_message *message) {
    const nros_safety_Octets *sample = state->sample;
    *message = (nros_safety_message){.data = sample->data._buffer, .len = sample->data._length};
    return DDS_RETCODE_OK;
}

static const conversion as_octets = {to_sample, to_message};

dds_return_t nros_safety_cyclonedds_writer_open(nros_safety_cyclonedds_endpoint *writer,
                                                dds_entity_t parent, const char *topic,
                                                const dds_qos_t *qos) {
    return nros_safety_cyclonedds_open(writer, parent, topic, qos, false, &octets, as_octets);
}

dds_return_t nros_safety_cyclonedds_reader_open(nros_safety_cyclonedds_endpoint *reader,
                                                dds_entity_t parent, const char *topic,
                                                const dds_qos_t *qos) {
    return nros_safety_cyclonedds_open(reader, parent, topic, qos, true, &octets, as_octets);
}
