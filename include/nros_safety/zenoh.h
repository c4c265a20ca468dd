/*
 * The adapter for zenoh-c 1.x, CMake target nros_safety::zenoh. It publishes the payload unchanged,
 * with the attachment beside it. For C and C++.
 *
 * A z_result_t is zenoh's own, here and as a transport_error. The session must outlive what is
 * opened on it. An open object must stay where it is; one that failed to open needs no close.
 */
#ifndef NROS_SAFETY_ZENOH_H
#define NROS_SAFETY_ZENOH_H

#include <nros_safety.h>
#include <pthread.h>
#include <zenoh.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fills NROS_SAFETY_GID_LEN bytes with a fresh random GID. */
void nros_safety_zenoh_random_gid(uint8_t *gid);

/*
 * Writes the key of a ROS 2 topic: <domain>/<topic>/<type>/<type_hash>. The type may be spelled
 * "std_msgs/msg/String" or "std_msgs::msg::dds_::String_". A NULL hash is `*`, which matches every
 * distribution. A name that ROS 2 would not allow, such as one with a wildcard, is
 * NROS_SAFETY_BAD_ARGUMENT.
 */
nros_safety_result nros_safety_zenoh_ros2_key(uint32_t domain, const char *topic, const char *type,
                                              const char *type_hash, char *key, size_t capacity);

/* ---- Publishing ---- */

typedef struct {
    z_owned_publisher_t publisher; /* yours to query, for its matching status say */
} nros_safety_zenoh_writer;

/*
 * With NULL options a congested link blocks the write, where zenoh's default would drop the
 * message. After 5 s of that (the session's wait_before_close) zenoh closes the link, and the write
 * still succeeds. Only the subscriber learns of such a loss, from its watchdog and from the next
 * gap.
 */
z_result_t nros_safety_zenoh_writer_open(nros_safety_zenoh_writer *writer,
                                         const z_loaned_session_t *session, const char *key,
                                         z_publisher_options_t *options);

/* For a publisher's config. Closing the publisher closes the writer. */
nros_safety_transport nros_safety_zenoh_writer_transport(nros_safety_zenoh_writer *writer);

/* Safe to repeat. */
z_result_t nros_safety_zenoh_writer_close(nros_safety_zenoh_writer *writer);

/* ---- Subscribing, polled ---- */

/* Its fields are private. */
typedef struct {
    z_owned_subscriber_t subscriber;
    z_owned_closure_sample_t enqueue;
    z_owned_fifo_handler_sample_t dequeue;
    z_owned_sample_t lent;
    z_owned_slice_t joined;
    uint8_t attachment[NROS_SAFETY_ATTACHMENT_LEN];
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    size_t depth, waiting;
    bool is_open, is_closing, zenoh_may_call, has_overflowed;
} nros_safety_zenoh_reader;

/*
 * Up to `depth` samples wait (0 means 64). When that many do, zenoh's delivery is held up for at
 * most a second, which keeps the link open. Then samples are dropped until the next read, which
 * gives Z_EUNAVAILABLE; the gap after them says how many.
 */
z_result_t nros_safety_zenoh_reader_open(nros_safety_zenoh_reader *reader,
                                         const z_loaned_session_t *session, const char *key,
                                         size_t depth);

/* For a subscriber's config. A read does not wait. Once the session is closed it gives
 * Z_ESESSION_CLOSED. */
nros_safety_transport nros_safety_zenoh_reader_transport(nros_safety_zenoh_reader *reader);

/* Safe to repeat, but not during a read. */
z_result_t nros_safety_zenoh_reader_close(nros_safety_zenoh_reader *reader);

/* ---- Subscribing, by callback ---- */

/* Its fields are private. */
typedef struct {
    nros_safety_zenoh_reader reader;
    nros_safety_subscriber *subscriber;
    nros_safety_sample_callback on_sample;
    void *context;
    bool is_draining;
} nros_safety_zenoh_listener;

/*
 * Delivers each sample to `subscriber`, and then calls `on_sample`: on zenoh's threads, one call at
 * a time, in the order of the verdicts. Samples that come meanwhile wait as in a reader, and an
 * overflow is a transport_error. Call nros_safety_subscriber_health regularly, or a silence shows
 * only when it ends.
 */
z_result_t nros_safety_zenoh_listener_open(nros_safety_zenoh_listener *listener,
                                           const z_loaned_session_t *session, const char *key,
                                           nros_safety_subscriber *subscriber,
                                           nros_safety_sample_callback on_sample, void *context);

/* Waits until no callback runs, so it must not be called from one. Safe to repeat. */
z_result_t nros_safety_zenoh_listener_close(nros_safety_zenoh_listener *listener);

#ifdef __cplusplus
}
#endif

#endif
