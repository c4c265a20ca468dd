/*
 * Counts what a reader's history drops, which Cyclone does not: every sample that has arrived, was
 * not taken and cannot still be waiting.
 */
#ifndef DROPS_H
#define DROPS_H

#include "../drop_reports.h"
#include <dds/dds.h>
#include <stdatomic.h>

typedef struct {
    _Atomic uint64_t arrived;
    /* With the one that a take may be about to get. */
    _Atomic uint64_t taken;
    _Atomic uint64_t dropped;
    /* The most samples that can wait, or UINT64_MAX if that is not known. */
    uint64_t capacity;
    bool are_counted;
    drop_reports reports;
} drops;

/* Before the reader is created, on a topic entity that is that reader's alone. */
dds_return_t nros_safety_cyclonedds_count_arrivals(drops *counts, dds_entity_t topic);

/* After it, with the QoS that the reader has got. */
void nros_safety_cyclonedds_learn_history(drops *counts, const dds_qos_t *qos, bool has_key);

/* Gives 1 with a sample that has data, 0 if there is none, DDS_RETCODE_OUT_OF_RESOURCES to report
 * drops, or Cyclone's error. */
dds_return_t nros_safety_cyclonedds_take(drops *counts, dds_entity_t reader, void *sample);

/* From any thread. */
uint64_t nros_safety_cyclonedds_count_drops(drops *counts);

#endif
