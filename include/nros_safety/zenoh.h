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

/* With NULL options a congested link blocks the write, where zenoh's default would drop it. */
z_result_t nros_safety_zenoh_writer_open(nros_safety_zenoh_writer *writer,
                                         const z_loaned_session_t *session, const char *key,
                                         z_publisher_options_t *options);

/* For a publisher's config. Closing the publisher closes the writer. */
nros_safety_transport nros_safety_zenoh_writer_transport(nros_safety_zenoh_writer *writer);

/* Safe to repeat. */
z_result_t nros_safety_zenoh_writer_close(nros_safety_zenoh_writer *writer);

/* ---- Subscribing, polled ---- */

/* A sample's bytes in one piece. Private. */
typedef struct {
    z_owned_slice_t joined;
    uint8_t attachment[NROS_SAFETY_ATTACHMENT_LEN];
} nros_safety_zenoh_bytes;

/* Its fields are private. */
typedef struct {
    z_owned_subscriber_t subscriber;
    z_owned_fifo_handler_sample_t waiting;
    z_owned_sample_t lent;
    nros_safety_zenoh_bytes bytes;
} nros_safety_zenoh_reader;

/* Up to `depth` samples wait (0 means 64). Beyond that zenoh's delivery blocks; none is dropped. */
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
    z_owned_subscriber_t zenoh_subscriber;
    nros_safety_subscriber *subscriber;
    nros_safety_sample_callback on_sample;
    void *context;
    pthread_mutex_t turn;
    pthread_cond_t ended;
    bool zenoh_may_call;
    bool is_open;
} nros_safety_zenoh_listener;

/*
 * Delivers each sample to `subscriber`, and then calls `on_sample`: on zenoh's threads, one call at
 * a time, in the order of the verdicts. Call nros_safety_subscriber_health regularly, or a silence
 * shows only when it ends.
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
