/* What a listener needs of its reader. */
#ifndef READER_H
#define READER_H

#include <nros_safety/zenoh.h>

/* Opens a reader that notes each sample's arrival, if `clock` has a monotonic_ns. */
z_result_t nros_safety_zenoh_subscribe(nros_safety_zenoh_reader *reader,
                                       const z_loaned_session_t *session, const char *key,
                                       size_t depth, nros_safety_clock clock);

/* A transport's read, which also gives the sample's arrival. */
int32_t nros_safety_zenoh_read(nros_safety_zenoh_reader *reader, nros_safety_message *message,
                               int64_t *arrived_ns);

/* Lets the inbox end. What waits in it can still be read. Safe to repeat. */
z_result_t nros_safety_zenoh_unsubscribe(nros_safety_zenoh_reader *reader);

#endif
