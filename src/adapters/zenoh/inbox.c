#include "inbox.h"

#include "../drop_reports.h"
#include "../inheriting_mutex.h"
#include <stdlib.h>

typedef struct {
    z_owned_sample_t sample;
    int64_t arrived_ns;
} slot;

struct nros_safety_zenoh_inbox {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    size_t depth, oldest, waiting;
    nros_safety_clock clock;
    uint64_t dropped;
    drop_reports reports;
    bool has_ended;
    slot slots[];
};

inbox *nros_safety_zenoh_inbox_new(size_t depth, nros_safety_clock clock) {
    if (depth > (SIZE_MAX - sizeof(inbox)) / sizeof(slot)) {
        return NULL;
    }
    inbox *box = calloc(1, sizeof(inbox) + depth * sizeof(slot));
    if (box != NULL) {
        init_inheriting_mutex(&box->mutex);
        pthread_cond_init(&box->changed, NULL);
        /* ThreadSanitizer does not see how zenoh hands the inbox to its threads, but it sees this.
         */
        pthread_mutex_lock(&box->mutex);
        box->depth = box->reports.depth = depth;
        box->clock = clock;
        pthread_mutex_unlock(&box->mutex);
    }
    return box;
}

static slot *slot_at(inbox *box, size_t place) {
    const size_t index = box->oldest + place;
    return &box->slots[index < box->depth ? index : index - box->depth];
}

static void remove_oldest(inbox *box, z_owned_sample_t *sample) {
    z_take(sample, z_move(slot_at(box, 0)->sample));
    box->waiting--;
    /* A reader that keeps up then touches one slot, however deep its inbox is. */
    box->oldest = box->waiting == 0 ? 0 : (size_t)(slot_at(box, 1) - box->slots);
}

void nros_safety_zenoh_inbox_free(inbox *box) {
    pthread_mutex_lock(&box->mutex);
    while (!box->has_ended) {
        pthread_cond_wait(&box->changed, &box->mutex);
    }
    pthread_mutex_unlock(&box->mutex);
    for (size_t place = 0; place < box->waiting; place++) {
        z_drop(z_move(slot_at(box, place)->sample));
    }
    pthread_cond_destroy(&box->changed);
    pthread_mutex_destroy(&box->mutex);
    free(box);
}

void nros_safety_zenoh_inbox_put(inbox *box, const z_loaned_sample_t *sample) {
    z_owned_sample_t replaced;
    pthread_mutex_lock(&box->mutex);
    const bool is_full = box->waiting == box->depth;
    if (is_full) {
        remove_oldest(box, &replaced);
        box->dropped++;
    }
    slot *newest = slot_at(box, box->waiting++);
    z_sample_clone(&newest->sample, sample);
    if (box->clock.monotonic_ns != NULL) {
        newest->arrived_ns = box->clock.monotonic_ns(box->clock.context);
    }
    pthread_mutex_unlock(&box->mutex);
    pthread_cond_signal(&box->changed);
    if (is_full) {
        z_drop(z_move(replaced));
    }
}

void nros_safety_zenoh_inbox_end(inbox *box) {
    pthread_mutex_lock(&box->mutex);
    box->has_ended = true;
    pthread_cond_broadcast(&box->changed);
    pthread_mutex_unlock(&box->mutex);
}

int32_t nros_safety_zenoh_inbox_take(inbox *box, z_owned_sample_t *sample, int64_t *arrived_ns) {
    int32_t outcome = 1;
    pthread_mutex_lock(&box->mutex);
    if (box->waiting == 0) {
        note_nothing_waits(&box->reports);
    }
    if (take_drop_report(&box->reports, box->dropped)) {
        outcome = Z_EUNAVAILABLE;
    } else if (box->waiting == 0) {
        outcome = box->has_ended ? Z_ESESSION_CLOSED : 0;
    } else {
        *arrived_ns = slot_at(box, 0)->arrived_ns;
        remove_oldest(box, sample);
        note_sample_read(&box->reports);
    }
    pthread_mutex_unlock(&box->mutex);
    return outcome;
}

void nros_safety_zenoh_inbox_wait(inbox *box) {
    pthread_mutex_lock(&box->mutex);
    while (box->waiting == 0 && !box->has_ended) {
        pthread_cond_wait(&box->changed, &box->mutex);
    }
    pthread_mutex_unlock(&box->mutex);
}

uint64_t nros_safety_zenoh_inbox_dropped(inbox *box) {
    pthread_mutex_lock(&box->mutex);
    const uint64_t dropped = box->dropped;
    pthread_mutex_unlock(&box->mutex);
    return dropped;
}
