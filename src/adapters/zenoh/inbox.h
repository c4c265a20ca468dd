/* The samples that wait for one reader. A put never waits: in a full inbox it replaces the oldest.
 */
#ifndef INBOX_H
#define INBOX_H

#include <nros_safety/zenoh.h>

typedef struct nros_safety_zenoh_inbox inbox;

/* It notes arrivals if `clock` has a monotonic_ns. NULL if there is no memory for that depth. */
inbox *nros_safety_zenoh_inbox_new(size_t depth, nros_safety_clock clock);

/* Waits until the inbox has ended. */
void nros_safety_zenoh_inbox_free(inbox *box);

/* From any thread. */
void nros_safety_zenoh_inbox_put(inbox *box, const z_loaned_sample_t *sample);

/* Says that no put is running or will follow. */
void nros_safety_zenoh_inbox_end(inbox *box);

/* Gives 1 with the oldest sample, 0 if there is none, Z_EUNAVAILABLE to report drops, and
 * Z_ESESSION_CLOSED once it has ended and is empty. */
int32_t nros_safety_zenoh_inbox_take(inbox *box, z_owned_sample_t *sample, int64_t *arrived_ns);

/* Waits until a sample waits, or the inbox has ended. */
void nros_safety_zenoh_inbox_wait(inbox *box);

uint64_t nros_safety_zenoh_inbox_dropped(inbox *box);

#endif
