#include "drops.h"

/* Cyclone calls this under the history's lock, just before it stores a sample. */
static bool count_arrival(const dds_sample_info_t *info, void *context) {
    drops *counts = context;
    (void)info;
    counts->arrived++;
    return true;
}

dds_return_t nros_safety_cyclonedds_count_arrivals(drops *counts, dds_entity_t topic) {
    /* A filter of this kind does not deserialize the sample, and leaves the listener to the user.
     */
    const struct dds_topic_filter filter = {
        .mode = DDS_TOPIC_FILTER_SAMPLEINFO_ARG, .f.sampleinfo_arg = count_arrival, .arg = counts};
    return dds_set_topic_filter_extended(topic, &filter);
}

void nros_safety_cyclonedds_learn_history(drops *counts, const dds_qos_t *qos, bool has_key) {
    dds_history_kind_t history = DDS_HISTORY_KEEP_LAST;
    int32_t depth = 1;
    int32_t most_samples = DDS_LENGTH_UNLIMITED;
    int32_t most_instances = DDS_LENGTH_UNLIMITED;
    dds_qget_history(qos, &history, &depth);
    dds_qget_resource_limits(qos, &most_samples, &most_instances, NULL);
    /* A sample that a limit keeps out is offered again and again, so arrivals then say nothing. */
    const bool has_limit =
        most_samples != DDS_LENGTH_UNLIMITED || most_instances != DDS_LENGTH_UNLIMITED;
    counts->are_counted = history == DDS_HISTORY_KEEP_LAST && !(has_key && has_limit);
    counts->capacity = has_key ? UINT64_MAX : (uint64_t)depth;
    counts->reports.depth = (size_t)depth;
}

/* `arrived` must have been loaded before `taken` is, or the count could be too high. */
static uint64_t settle(drops *counts, uint64_t arrived, uint64_t most_waiting) {
    const uint64_t taken = counts->taken;
    uint64_t dropped = counts->dropped;
    if (!counts->are_counted || arrived <= taken || arrived - taken <= most_waiting) {
        return dropped;
    }
    const uint64_t at_least = arrived - taken - most_waiting;
    while (dropped < at_least &&
           !atomic_compare_exchange_weak(&counts->dropped, &dropped, at_least)) {
    }
    return dropped < at_least ? at_least : dropped;
}

uint64_t nros_safety_cyclonedds_count_drops(drops *counts) {
    return settle(counts, counts->arrived, counts->capacity);
}

dds_return_t nros_safety_cyclonedds_take(drops *counts, dds_entity_t reader, void *sample) {
    const uint64_t arrived = counts->arrived;
    if (take_drop_report(&counts->reports, settle(counts, arrived, counts->capacity))) {
        return DDS_RETCODE_OUT_OF_RESOURCES;
    }
    const uint64_t taken = counts->taken;
    atomic_store_explicit(&counts->taken, taken + 1, memory_order_release);
    dds_sample_info_t info;
    dds_return_t outcome = 0;
    do {
        outcome = dds_take(reader, &sample, &info, 1, 1);
    } while (outcome == 1 && !info.valid_data);
    if (outcome == 1) {
        note_sample_read(&counts->reports);
        return 1;
    }
    atomic_store_explicit(&counts->taken, taken, memory_order_release);
    if (outcome < 0) {
        return outcome;
    }
    note_nothing_waits(&counts->reports);
    return take_drop_report(&counts->reports, settle(counts, arrived, 0))
               ? DDS_RETCODE_OUT_OF_RESOURCES
               : 0;
}
