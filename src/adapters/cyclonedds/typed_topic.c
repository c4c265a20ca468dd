/*
 * A message as a sample of the user's own type. The payload is that sample in little-endian XCDR2
 * with its header member zeroed, so both ends get the same bytes whatever DDS puts on the wire.
 */
#include "endpoint.h"

#include <string.h>

/* Cyclone's header uses GNU C's spelling. */
#define asm __asm__
#include <dds/ddsi/ddsi_cdrstream.h>

enum { XCDR2 = 2, WIDEST_ALIGNMENT = 8 };

static bool is_sound(const nros_safety_cyclonedds_type *type) {
    return type != NULL && type->descriptor != NULL && type->header_len != 0 &&
           type->header_len <= type->descriptor->m_size &&
           type->header_offset <= type->descriptor->m_size - type->header_len;
}

static uint8_t *header_of(const nros_safety_cyclonedds_type *type, void *value) {
    return (uint8_t *)value + type->header_offset;
}

static bool has_attachment(const nros_safety_cyclonedds_type *type) {
    return type->header_len == NROS_SAFETY_ATTACHMENT_LEN;
}

static void clear(const nros_safety_cyclonedds_type *type, void *value) {
    dds_sample_free(value, type->descriptor, DDS_FREE_CONTENTS);
    memset(value, 0, type->descriptor->m_size);
}

/* Fails for a value that the type does not allow, such as a sequence past its bound. */
static bool serialize(const nros_safety_cyclonedds_type *type, void *value,
                      dds_ostreamLE_t *stream) {
    memset(header_of(type, value), 0, type->header_len);
    if (dds_stream_writeLE(stream, value, type->descriptor->m_ops) == NULL) {
        /* Cyclone has freed the buffer after some failures, and does not say which. */
        dds_ostreamLE_init(stream, 0, XCDR2);
        return false;
    }
    return true;
}

dds_return_t nros_safety_cyclonedds_encode(const nros_safety_cyclonedds_type *type,
                                           const void *value, uint8_t *payload, size_t capacity,
                                           size_t *len) {
    if (!is_sound(type) || value == NULL || len == NULL || (payload == NULL && capacity != 0)) {
        return DDS_RETCODE_BAD_PARAMETER;
    }
    void *shallow_copy =
        memcpy(dds_alloc(type->descriptor->m_size), value, type->descriptor->m_size);
    dds_ostreamLE_t stream;
    dds_ostreamLE_init(&stream, 0, XCDR2);
    dds_return_t result = DDS_RETCODE_BAD_PARAMETER;
    if (serialize(type, shallow_copy, &stream)) {
        *len = stream.x.m_index;
        result = DDS_RETCODE_NOT_ENOUGH_SPACE;
        if (payload != NULL && *len <= capacity) {
            memcpy(payload, stream.x.m_buffer, *len);
            result = DDS_RETCODE_OK;
        }
    }
    dds_ostreamLE_fini(&stream);
    dds_free(shallow_copy);
    return result;
}

dds_return_t nros_safety_cyclonedds_decode(const nros_safety_cyclonedds_type *type,
                                           const uint8_t *payload, size_t len, void *value) {
    if (!is_sound(type) || value == NULL || len > NROS_SAFETY_MAX_MESSAGE_LEN) {
        return DDS_RETCODE_BAD_PARAMETER;
    }
    if (payload == NULL) {
        return DDS_RETCODE_NO_DATA;
    }
    /* Cyclone checks the bytes in place, aligned, and turns them into this machine's order. */
    char *bytes = memcpy(dds_alloc(len + 1), payload, len);
    const bool must_swap = DDSRT_ENDIAN != DDSRT_LITTLE_ENDIAN;
    const uint32_t *layout = type->descriptor->m_ops;
    uint32_t used = 0;
    const bool is_one_value =
        dds_stream_normalize_data(bytes, &used, (uint32_t)len, must_swap, XCDR2, layout) != NULL &&
        used == len;
    if (is_one_value) {
        dds_istream_t stream;
        dds_istream_init(&stream, used, bytes, XCDR2);
        dds_stream_read(&stream, memset(value, 0, type->descriptor->m_size), layout);
    }
    dds_free(bytes);
    return is_one_value ? DDS_RETCODE_OK : DDS_RETCODE_BAD_PARAMETER;
}

static dds_return_t to_sample(endpoint_state *state, const nros_safety_message *message) {
    const nros_safety_cyclonedds_type *type = &state->type;
    const size_t beside = has_attachment(type) ? type->header_len : 0;
    const size_t in_front = type->header_len - beside;
    if (message->attachment_len != beside) {
        return DDS_RETCODE_UNSUPPORTED;
    }
    clear(type, state->sample);
    if (message->len <= in_front ||
        nros_safety_cyclonedds_decode(type, message->data + in_front, message->len - in_front,
                                      state->sample) != DDS_RETCODE_OK) {
        return DDS_RETCODE_BAD_PARAMETER;
    }
    memcpy(header_of(type, state->sample), beside != 0 ? message->attachment : message->data,
           type->header_len);
    return DDS_RETCODE_OK;
}

static dds_return_t to_message(endpoint_state *state, nros_safety_message *message) {
    const nros_safety_cyclonedds_type *type = &state->type;
    /* XCDR2 aligns from the buffer's start, so the header ends on a boundary. */
    const uint32_t header_len = (uint32_t)type->header_len;
    const uint32_t start = (header_len / WIDEST_ALIGNMENT + 1) * WIDEST_ALIGNMENT;
    if (state->buffer == NULL) {
        state->buffer = dds_alloc(state->buffer_len = start);
    }
    memcpy(state->buffer + start - header_len, header_of(type, state->sample), header_len);
    dds_ostreamLE_t stream = {{.m_buffer = state->buffer,
                               .m_size = state->buffer_len,
                               .m_index = start,
                               .m_xcdr_version = XCDR2}};
    const bool is_serialized = serialize(type, state->sample, &stream);
    state->buffer = stream.x.m_buffer;
    state->buffer_len = stream.x.m_size;
    clear(type, state->sample);
    if (!is_serialized) {
        return DDS_RETCODE_ERROR;
    }

    const uint8_t *payload = state->buffer + start;
    const uint8_t *header = payload - header_len;
    const size_t len = stream.x.m_index - start;
    *message = has_attachment(type) ? (nros_safety_message){payload, len, header, header_len}
                                    : (nros_safety_message){header, header_len + len, NULL, 0};
    return DDS_RETCODE_OK;
}

static const conversion as_typed = {to_sample, to_message};

dds_return_t nros_safety_cyclonedds_typed_writer_open(nros_safety_cyclonedds_endpoint *writer,
                                                      dds_entity_t parent, const char *topic,
                                                      const nros_safety_cyclonedds_type *type,
                                                      const dds_qos_t *qos) {
    return nros_safety_cyclonedds_open(writer, parent, topic, qos, false,
                                       is_sound(type) ? type : NULL, as_typed);
}

dds_return_t nros_safety_cyclonedds_typed_reader_open(nros_safety_cyclonedds_endpoint *reader,
                                                      dds_entity_t parent, const char *topic,
                                                      const nros_safety_cyclonedds_type *type,
                                                      const dds_qos_t *qos) {
    return nros_safety_cyclonedds_open(reader, parent, topic, qos, true,
                                       is_sound(type) ? type : NULL, as_typed);
}
