/*
 * When a read reports that its reader has dropped samples. A report takes the place of a sample and
 * ends a dispatch, so a reader that overflows all the time gets a queue's worth between two
 * reports.
 */
#ifndef DROP_REPORTS_H
#define DROP_REPORTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t depth;
    uint64_t reported;
    size_t samples_owed;
} drop_reports;

/* Whether this read is a report, now that `dropped` samples have been dropped in all. */
static inline bool take_drop_report(drop_reports *reports, uint64_t dropped) {
    /* A depth of 1 asks for the newest sample alone, so replacing it is no error. */
    if (dropped == reports->reported || reports->samples_owed != 0 || reports->depth == 1) {
        return false;
    }
    reports->reported = dropped;
    reports->samples_owed = reports->depth;
    return true;
}

static inline void note_sample_read(drop_reports *reports) {
    reports->samples_owed -= reports->samples_owed != 0;
}

static inline void note_nothing_waits(drop_reports *reports) { reports->samples_owed = 0; }

#endif
