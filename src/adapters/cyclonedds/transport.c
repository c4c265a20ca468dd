#include "endpoint.h"

static void follow_discovery(peers *others) {
    if (others->needs_look) {
        nros_safety_cyclonedds_peers_look(others);
    }
}

/* How long the writer has waited for acknowledgements in all. */
static uint64_t time_throttled(const endpoint_state *state) {
    if (state->statistics == NULL) {
        return 0;
    }
    dds_refresh_statistics(state->statistics);
    const struct dds_stat_keyvalue *time = dds_lookup_statistic(state->statistics, "time_throttle");
    return time != NULL ? time->u.u64 : 0;
}

/* Cyclone's timeout means one of two things. Waiting for acknowledgements, it has sent nothing.
 * Waiting for a full reader in this process, it has already given the sample to others. */
static dds_return_t write_sample(dds_entity_t writer, endpoint_state *state) {
    const uint64_t before = time_throttled(state);
    const dds_return_t result = dds_write(writer, state->sample);
    if (result != DDS_RETCODE_TIMEOUT) {
        return result;
    }
    const uint64_t throttled = time_throttled(state) - before;
    if (throttled != 0 && throttled >= (uint64_t)state->patience) {
        return DDS_RETCODE_TIMEOUT;
    }
    state->drops.dropped++;
    return DDS_RETCODE_OK;
}

static int32_t write_message(void *context, const nros_safety_message *message) {
    const nros_safety_cyclonedds_endpoint *writer = context;
    endpoint_state *state = writer != NULL ? writer->state : NULL;
    if (state == NULL || state->is_reader || message->len > UINT32_MAX) {
        return DDS_RETCODE_BAD_PARAMETER;
    }
    follow_discovery(&state->peers);
    /* Only where the message would reach nobody, now or later. */
    if (state->peers.mismatched != 0 && state->is_volatile &&
        dds_get_matched_subscriptions(writer->entity, NULL, 0) == 0) {
        return DDS_RETCODE_INCONSISTENT_POLICY;
    }
    const dds_return_t result = state->convert.to_sample(state, message);
    return result != DDS_RETCODE_OK ? result : write_sample(writer->entity, state);
}

static int32_t read_message(void *context, nros_safety_message *message) {
    const nros_safety_cyclonedds_endpoint *reader = context;
    endpoint_state *state = reader != NULL ? reader->state : NULL;
    if (state == NULL || !state->is_reader) {
        return DDS_RETCODE_BAD_PARAMETER;
    }
    follow_discovery(&state->peers);
    const unsigned ever_mismatched = state->peers.ever_mismatched;
    if (state->peers.reported != ever_mismatched) {
        state->peers.reported = ever_mismatched;
        return DDS_RETCODE_INCONSISTENT_POLICY;
    }
    const dds_return_t outcome =
        nros_safety_cyclonedds_take(&state->drops, reader->entity, state->sample);
    if (outcome != 1) {
        /* A listener that a close is waiting for finds the reader gone, which is no fault. */
        return state->is_closing ? 0 : outcome;
    }
    const dds_return_t result = state->convert.to_message(state, message);
    return result != DDS_RETCODE_OK ? result : 1;
}

static int32_t close_endpoint(void *context) { return nros_safety_cyclonedds_close(context); }

nros_safety_transport nros_safety_cyclonedds_transport(nros_safety_cyclonedds_endpoint *endpoint) {
    return (nros_safety_transport){write_message, read_message, close_endpoint, endpoint};
}
