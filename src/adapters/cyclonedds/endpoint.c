#include "endpoint.h"

enum { DEFAULT_DEPTH = 1024, CLOSING_SECONDS = 5 };

/* A participant refuses a second topic entity of one name unless it has the first one's QoS. */
static dds_entity_t create_topic(dds_entity_t parent, const dds_topic_descriptor_t *type,
                                 const char *name) {
    const dds_entity_t participant = dds_get_participant(parent);
    if (participant < 0) {
        return participant;
    }
    dds_entity_t topic = dds_create_topic(participant, type, name, NULL, NULL);
    if (topic == DDS_RETCODE_INCONSISTENT_POLICY) {
        const dds_entity_t first =
            dds_find_topic(DDS_FIND_SCOPE_PARTICIPANT, participant, name, NULL, 0);
        dds_qos_t *qos = dds_create_qos();
        if (first > 0) {
            dds_get_qos(first, qos);
            const dds_entity_t second = dds_create_topic(participant, type, name, qos, NULL);
            topic = second > 0 ? second : topic;
            dds_delete(first);
        }
        dds_delete_qos(qos);
    }
    return topic;
}

static dds_entity_t create_entity(endpoint_state *state, dds_entity_t parent,
                                  const dds_qos_t *qos) {
    /* Cyclone retries a full reader that keeps all on its receive thread, which stops every topic.
     * One that keeps the last is never full, and a writer that does so never waits for one. */
    dds_qos_t *newest = dds_create_qos();
    dds_qset_reliability(newest, DDS_RELIABILITY_RELIABLE, 0);
    dds_qset_history(newest, DDS_HISTORY_KEEP_LAST, DEFAULT_DEPTH);
    qos = qos != NULL ? qos : newest;
    dds_entity_t entity = 0;
    if (!state->is_reader) {
        entity = dds_create_writer(parent, state->topic, qos, NULL);
    } else {
        entity = nros_safety_cyclonedds_count_arrivals(&state->drops, state->topic);
        entity = entity < 0 ? entity : dds_create_reader(parent, state->topic, qos, NULL);
    }
    dds_delete_qos(newest);
    return entity;
}

static void learn_qos(endpoint_state *state, dds_entity_t entity, const dds_qos_t *qos) {
    if (state->is_reader) {
        nros_safety_cyclonedds_learn_history(&state->drops, qos,
                                             state->type.descriptor->m_nkeys != 0);
        return;
    }
    dds_durability_kind_t durability = DDS_DURABILITY_VOLATILE;
    dds_history_kind_t history = DDS_HISTORY_KEEP_LAST;
    dds_qget_durability(qos, &durability);
    dds_qget_history(qos, &history, NULL);
    dds_qget_reliability(qos, NULL, &state->patience);
    state->is_volatile = durability == DDS_DURABILITY_VOLATILE;
    if (history == DDS_HISTORY_KEEP_ALL) {
        state->statistics = dds_create_statistics(entity);
    }
}

/* Only once the entity is gone, since until then a listener may be reading. */
static void free_state(endpoint_state *state) {
    nros_safety_cyclonedds_peers_close(&state->peers);
    if (state->topic > 0) {
        dds_delete(state->topic);
    }
    dds_sample_free(state->sample, state->type.descriptor, DDS_FREE_ALL);
    dds_free(state->buffer);
    dds_delete_statistics(state->statistics);
    dds_free(state);
}

dds_return_t nros_safety_cyclonedds_open(nros_safety_cyclonedds_endpoint *endpoint,
                                         dds_entity_t parent, const char *topic,
                                         const dds_qos_t *qos, bool is_reader,
                                         const nros_safety_cyclonedds_type *type,
                                         conversion convert) {
    if (endpoint != NULL) {
        *endpoint = (nros_safety_cyclonedds_endpoint){0};
    }
    if (endpoint == NULL || type == NULL) {
        return DDS_RETCODE_BAD_PARAMETER;
    }
    /* dds_alloc zeroes or aborts. */
    endpoint_state *state = dds_alloc(sizeof *state);
    state->is_reader = is_reader;
    state->type = *type;
    state->convert = convert;
    state->sample = dds_alloc(type->descriptor->m_size);
    state->topic = create_topic(parent, type->descriptor, topic);
    const dds_entity_t entity = state->topic < 0 ? state->topic : create_entity(state, parent, qos);
    if (entity < 0) {
        free_state(state);
        return entity;
    }
    dds_qos_t *granted = dds_create_qos();
    dds_get_qos(entity, granted);
    learn_qos(state, entity, granted);
    const dds_return_t result = nros_safety_cyclonedds_peers_open(&state->peers, entity, is_reader,
                                                                  topic, type->descriptor, granted);
    if (result != DDS_RETCODE_OK) {
        dds_delete(entity);
        free_state(state);
        return result;
    }
    *endpoint = (nros_safety_cyclonedds_endpoint){entity, state};
    return DDS_RETCODE_OK;
}

dds_return_t nros_safety_cyclonedds_close(nros_safety_cyclonedds_endpoint *endpoint) {
    if (endpoint == NULL) {
        return DDS_RETCODE_BAD_PARAMETER;
    }
    endpoint_state *state = endpoint->state;
    if (state == NULL) {
        return DDS_RETCODE_OK;
    }
    const dds_return_t acknowledged =
        state->is_reader ? DDS_RETCODE_OK
                         : dds_wait_for_acks(endpoint->entity, DDS_SECS(CLOSING_SECONDS));
    state->is_closing = true;
    /* This waits for a listener that is running. */
    const dds_return_t deleted = dds_delete(endpoint->entity);
    free_state(state);
    *endpoint = (nros_safety_cyclonedds_endpoint){0};
    return acknowledged != DDS_RETCODE_OK ? acknowledged : deleted;
}

uint64_t nros_safety_cyclonedds_dropped(const nros_safety_cyclonedds_endpoint *endpoint) {
    if (endpoint == NULL || endpoint->state == NULL) {
        return 0;
    }
    return nros_safety_cyclonedds_count_drops(&endpoint->state->drops);
}

bool nros_safety_cyclonedds_explain_mismatch(const nros_safety_cyclonedds_endpoint *endpoint,
                                             char *text, size_t capacity) {
    if (text == NULL) {
        capacity = 0;
    } else if (capacity != 0) {
        text[0] = '\0';
    }
    return endpoint != NULL && endpoint->state != NULL &&
           nros_safety_cyclonedds_peers_explain(&endpoint->state->peers, text, capacity);
}
